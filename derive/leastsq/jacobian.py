"""A model's derivative in one parameter, as a student would work it out."""

from derive.kernel import Context
from derive.leastsq.forms.products import Products, size
from derive.leastsq.model import Model
from derive.steps.calculus import proposed_derivative
from derive.terms import Add, Div, Mul, Neg, Sym, Term, mul, power, sub


def worked_derivative(model: Model, parameter: Sym) -> list[tuple[Term, str]]:
    """The derivative by the rules of calculus, then in lowest terms, each with its reason."""
    formula, products = model.formula, Products(model.written, signed=model.written)

    def d(term: Term) -> Term:
        return proposed_derivative(term, parameter, Context())

    def times(first: Term, second: Term) -> Term:
        return products.tidied(mul(first, second))

    raw = d(formula)
    tidy = products.written(products.simplest(products.of(raw)))
    if isinstance(formula, Div) and parameter in formula.top.free & formula.bottom.free:
        top, bottom = formula.children
        raw = Div(sub(times(d(top), bottom), times(top, d(bottom))), power(bottom, 2))
    if size(tidy)[0] < size(raw)[0]:
        return [(raw, _rule(formula, parameter)), (tidy, "collect terms and cancel")]
    return [(tidy, _rule(formula, parameter))]


def _rule(term: Term, parameter: Sym) -> str:
    """The outermost rule of calculus that the derivative needs."""
    varying = [child for child in term.children if parameter in child.free]
    match term:
        case Sym():
            return "the rest is constant"
        case Div(_, bottom) if parameter in bottom.free:
            return "quotient rule"
        case Add() | Neg() | Mul() | Div() if len(varying) == 1:
            return _rule(varying[0], parameter)
        case Add() | Mul():
            return "product rule" if isinstance(term, Mul) else "term by term"
    return "chain rule"

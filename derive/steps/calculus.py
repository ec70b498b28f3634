"""Derivatives as they are written by hand."""

from collections.abc import Callable

from derive.kernel import Context, differentiate
from derive.steps.arithmetic import Arithmetic, Monomial, around, replaced, whole
from derive.terms import (
    ONE,
    ZERO,
    Add,
    Call,
    Div,
    E,
    Entry,
    Mul,
    Neg,
    Num,
    Pow,
    Sum,
    Sym,
    Term,
    factors,
    mul,
    power,
    rewrite,
    substitute,
)

Variable = Sym | Entry


def proposed_derivative(term: Term, variable: Variable, context: Context) -> Term:
    """SymPy's derivative, which is the one that a handout prints."""
    from derive.steps import proposals

    return derivative(term, variable, context, proposals.derivative)


def derivative(
    term: Term,
    variable: Variable,
    context: Context,
    by: Callable[[Term, Variable], Term] = differentiate,
) -> Term:
    """The derivative, tidied, in the names and functions of the term where they are constants."""
    arithmetic = Arithmetic(context)

    def opened(part: Term) -> Term | None:
        if part == variable or not _varies(part, variable, context):
            return part
        longer = context.meaning.expansion(part)
        return None if longer is None else replaced(longer, opened)

    def shown(part: Term) -> Term:
        match part:
            case Call("exp", (exponent,)) if E in term.walk():
                return Pow(E, exponent)
            case Pow(base, exponent) if exponent in (ZERO, ONE):
                return base if exponent == ONE else ONE
            case Sum(over, body):
                # Of a₀, a₁, … only the one that is the variable is left.
                product = Monomial.of(body)
                for base, _ in product.powers:
                    match base:
                        case Call("delta", (index, row)) if index == over.index:
                            rest = arithmetic.written(product / Monomial.of(base))
                            return substitute(rest, {over.index: row})
        return part

    return arithmetic.collect(rewrite(by(replaced(term, opened), variable), shown))


def chain_rule(term: Term, variable: Variable, context: Context) -> Term:
    """The derivative, with each power of a bracket followed by the bracket's own derivative."""

    def d(part: Term) -> Term:
        varying = [child for child in part.children if _varies(child, variable, context)]
        match part:
            case Add() | Neg():
                return around(part, map(d, part.children))
            case Sum(over, body) if isinstance(variable, Sym) or over.index not in variable.free:
                if varying and any(map(is_composite, body.walk())):
                    return Sum(over, d(body))
            case Div(top, bottom) if varying == [top] and any(map(is_composite, top.walk())):
                return Div(d(top), bottom)
            case Mul(args) if len(varying) == 1 and any(map(is_composite, varying[0].walk())):
                found = [f for arg in args for f in (factors(d(arg)) if arg in varying else [arg])]
                return Mul(tuple(sorted(found, key=lambda factor: not isinstance(factor, Num))))
            case Pow(base, exponent) if varying and is_composite(part):
                outer = mul(exponent, power(base, whole(exponent) - 1))
                inner = proposed_derivative(base, variable, context)
                return outer if inner == ONE else Mul((*factors(outer), inner))
        return (
            proposed_derivative(part, variable, context) if varying or not part.children else ZERO
        )

    return d(term)


def is_composite(term: Term) -> bool:
    """Whether this is a whole power of a bracket."""
    if not (isinstance(term, Pow) and isinstance(term.base, Add)):
        return False
    return isinstance(term.exponent, Num) and not term.exponent.places and term.exponent.value > 1


def _varies(term: Term, variable: Variable, context: Context) -> bool:
    name = variable.name if isinstance(variable, Entry) else variable
    return name in term.free or name in context.unfold(term).free

"""Equations between indefinite integrals, which say that both sides have the same derivative."""

from collections.abc import Callable
from functools import lru_cache

from derive.kernel.limits import Rejected
from derive.terms import ZERO, Add, Call, Derivative, Div, Mul, Neg, Sym, Term


@lru_cache(maxsize=1 << 14)
def holds_antiderivative(term: Term) -> bool:
    """Whether one is added or scaled in it."""
    if isinstance(term, Add | Neg | Mul | Div):
        return any(map(holds_antiderivative, term.children))
    return isinstance(term, Call) and term.name == "antiderivative"


def slope(term: Term, unfold: Callable[[Term], Term]) -> Term:
    """The derivative of a term in which indefinite integrals have constant coefficients."""
    integrals = (t for t in term.walk() if isinstance(t, Call) and t.name == "antiderivative")
    x, *others = {integral.args[1] for integral in integrals}
    if others:
        raise Rejected("the indefinite integrals are in different variables")

    def varies(part: Term) -> bool:
        return holds_antiderivative(part) or x in unfold(part).free

    def d(part: Term) -> Term:
        match part:
            case _ if not holds_antiderivative(part):
                is_constant = (
                    isinstance(part, Sym) and part not in term.children and not varies(part)
                )
                return ZERO if is_constant else Derivative(part, (x,), partial=False)
            case Call(_, (body, _)):
                return body
            case Add() | Neg():
                return part.rebuilt(map(d, part.children))
            case Mul(args) if sum(map(varies, args)) == 1:
                return Mul(tuple(d(arg) if varies(arg) else arg for arg in args))
            case Div(top, bottom) if not varies(bottom):
                return Div(d(top), bottom)
        raise Rejected("an indefinite integral can only be multiplied by a constant")

    return d(term)

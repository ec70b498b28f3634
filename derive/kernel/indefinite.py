"""Equations between indefinite integrals, which say that both sides have the same derivative."""

from collections.abc import Callable
from functools import lru_cache

from derive.kernel.limits import Rejected
from derive.terms import ZERO, Add, Call, Derivative, Div, Mul, Neg, Term


@lru_cache(maxsize=1 << 14)
def holds_antiderivative(term: Term) -> bool:
    """Whether one is added or scaled in it."""
    if isinstance(term, Add | Neg | Mul | Div):
        return any(map(holds_antiderivative, term.children))
    return isinstance(term, Call) and term.name == "antiderivative"


def slope(term: Term, unfold: Callable[[Term], Term]) -> Term:
    """The derivative of two sides, in which indefinite integrals have constant coefficients."""
    integrals = (t for t in term.walk() if isinstance(t, Call) and t.name == "antiderivative")
    x, *others = {integral.args[1] for integral in integrals}
    if others:
        raise Rejected("the indefinite integrals are in different variables")

    def varies(part: Term) -> bool:
        return holds_antiderivative(part) or x in unfold(part).free

    for side in term.children:
        if side.free and not varies(side):
            raise Rejected(f"nothing says how {side} depends on {x}")

    def d(part: Term) -> Term:
        match part:
            case _ if not holds_antiderivative(part):
                return Derivative(part, (x,), partial=False) if varies(part) else Mul((ZERO, part))
            case Call(_, (body, _)):
                return body
            case Add() | Neg():
                return part.mapped(d)
            case Mul(args) if sum(map(varies, args)) == 1:
                return Mul(tuple(d(arg) if varies(arg) else arg for arg in args))
            case Div(top, bottom) if not varies(bottom):
                return Div(d(top), bottom)
        raise Rejected("an indefinite integral can only be multiplied by a constant")

    return d(term)

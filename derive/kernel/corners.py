"""Slopes that divide by nothing, and so are right wherever there is a derivative.

At a corner it is the mean of the two slopes, and at a joint that of the point's own piece.

>>> from derive.reading import read_term
>>> print(AtCorners().unfold(read_term("d/dx |3 x|")))
(3 x/(|3 x| + δ_{3 x, 0})) · 3
"""

from derive.kernel.algebra import Algebra
from derive.kernel.calculus import Slope, differentiate
from derive.kernel.evaluation import exact
from derive.kernel.limits import Rejected
from derive.kernel.meaning import Meaning
from derive.kernel.piecewise import JUMPS
from derive.terms import (
    ONE,
    TWO,
    ZERO,
    Add,
    Block,
    Call,
    Div,
    Entry,
    Mul,
    Pow,
    Product,
    Sum,
    Sym,
    Term,
    add,
    at_row,
    call,
    fresh,
    mul,
    number,
    rewrite,
    shape,
    sub,
    subterms,
    with_index,
)


class Unclear(Rejected):
    """There may be a derivative where the usual formula has no value, and no other is known."""


class AtCorners(Meaning):
    @staticmethod
    def differentiate(term: Term, variable: Sym | Entry) -> Term:
        name = variable.name if isinstance(variable, Entry) else variable
        joints = [part for part in subterms(Call, term) if part.name == ">" and name in part.free]
        if joints[1:]:  # together they may leave a piece with only one point
            raise Unclear(f"{term} has several joints")
        return differentiate(term, variable, _slope)


def _slope(term: Term, d: Slope) -> Term | None:
    match term:
        case Call("abs", (body,)):
            return Mul((Meaning().unfold(call("sgn", body)), _smoothly(body, d)))
        case Pow(Call("abs", (body,)) as size, exponent) if (k := exact(exponent) or 0) >= 2:
            return Mul((exponent, body, Pow(size, number(k - 2)), _smoothly(body, d)))
        case Pow(base, exponent) if 0 < (k := exact(exponent) or 0) < 1:
            if k.denominator % 2:
                raise Unclear(f"{term} is steep at 0")
            slope = _smoothly(base, d)
            return _over(Mul((exponent, slope)), base, number(1 - k)) if _may_rest(slope) else None
        case Call("arcsin", (body,)) if _may_rest(slope := _smoothly(body, d)):
            return _over(slope, sub(ONE, Pow(body, TWO)), Div(ONE, TWO))
        case Pow(base, exponent) if base.free and d(exponent) != ZERO:  # 0ˣ is flat
            by_base = mul(exponent, Pow(base, sub(exponent, ONE)), d(base))
            logarithm = call("ln", Add((base, call("delta", base, ZERO))))
            return add(by_base, mul(term, logarithm, d(exponent)))
        case Call(">", (a, b)) if _is_crossed(sub(a, b), d):
            return ZERO
        case Call("det", (Block(rows),)) if not any(map(shape, term.children[0].children)):
            turns = ((*rows[:k], tuple(map(d, row)), *rows[k + 1 :]) for k, row in enumerate(rows))
            return Add(tuple(call("det", Block(each)) for each in turns))
        case Call("delta" | ">" | "det"):
            raise Unclear(f"the slope of {term} has a case of its own")
        case Product(over):
            outer = with_index(term, fresh(term.free | term.body.free | {over.index}, "pq"))
            here = call("delta", over.index, row := outer.over.index)
            others = Product(over, Add((Mul((term.body, sub(ONE, here))), here)))
            slope = d(at_row(term, row))
            return ZERO if slope == ZERO else Sum(outer.over, Mul((slope, others)))
    return None


def _smoothly(term: Term, d: Slope) -> Term:
    """The slope of what stands inside a corner. A corner within a corner has no mean slope."""
    for part in term.walk():
        is_root = isinstance(part, Pow) and 0 < (exact(part.exponent) or 0) < 1
        if (is_root or part.label in {"abs", "arcsin", *JUMPS}) and d(part) != ZERO:
            raise Unclear(f"{part} is inside another corner")
    return d(term)


def _may_rest(slope: Term) -> bool:
    """A radicand that cannot rest goes on below 0, so its root has no slope there."""
    return 0 in Algebra().evident(slope)


def _over(top: Term, radicand: Term, exponent: Term) -> Term:
    return Div(top, Add((Pow(radicand, exponent), call("delta", radicand, ZERO))))


def _is_crossed(gap: Term, d: Slope) -> bool:
    """Whether each piece goes on from the joint: that of |u| > c does, but not that of |u| > 0."""
    inside = rewrite(gap, _unsigned)
    return not _may_rest(d(inside)) and (inside == gap or len(Algebra().evident(gap)) == 3)


def _unsigned(term: Term) -> Term:
    return term.children[0] if term.label == "abs" else term

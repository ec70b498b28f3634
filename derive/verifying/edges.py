"""Points at which a formula has a value, though the kernel's conditions leave them out.

The kernel gives a real power a positive base, a sum a range that is not backwards, and a slope no
corner and no factor that vanishes. Yet (−2)³, an empty sum and the slope of x|x| at 0 have values.
A theorem under such a condition is true, but is not all that was claimed if the claim fails there.
"""

from contextlib import suppress
from functools import partial
from typing import cast

from derive.errors import DeriveError
from derive.kernel import Context, Meaning, Slope, budget, differentiate, is_whole
from derive.search.deciding import WORK
from derive.search.describe import assignments
from derive.search.layout import made_whole
from derive.search.points import DEGENERATE, Points
from derive.search.subterms import subterms
from derive.terms import (
    ONE,
    ZERO,
    Add,
    Binder,
    Bound,
    Call,
    Const,
    Derivative,
    Integral,
    Mul,
    Pow,
    Product,
    Relation,
    Sum,
    Term,
    at_row,
    call,
    fresh,
    sub,
    with_index,
)


def _at_corners(term: Term, d: Slope) -> Term | None:
    """The slopes that divide by nothing. At a true corner, this is the mean of its two slopes."""
    match term:
        case Call("abs", (body,)):
            return Mul((Meaning().unfold(call("sgn", body)), d(body)))
        case Call("delta"):
            return ZERO
        case Product(over):
            outer = with_index(term, fresh(term.free | term.body.free | {over.index}, "pq"))
            row = outer.over.index
            here = call("delta", over.index, row)
            others = Product(over, Add((Mul((term.body, sub(ONE, here))), here)))
            return Sum(outer.over, Mul((d(at_row(term, row)), others)))
    return None


class _Wider(Meaning):
    differentiate = staticmethod(partial(differentiate, first=_at_corners))


def failure_on_an_edge(statement: Relation, context: Context) -> str | None:
    """The words for a point where everything written has a value, and the statement fails."""
    with suppress(DeriveError), budget(WORK // 10):
        if _has_edges(statement, context):
            wider = cast(Context, _Loose(context))
            for trial in Points(wider, statement).trials(DEGENERATE):
                if trial.fails:
                    where = assignments(trial.point)
                    return f"it is proved only away from an edge, and fails with {where}"
    return None


def _has_edges(statement: Relation, context: Context) -> bool:
    written = [statement, *context.hypotheses, *context.definitions]
    cores = [context.meaning.relation(statement), *context.facts]
    if subterms(Derivative, *written):
        calls = {part.name for part in subterms(Call, *cores)}
        if calls & {"abs", ">"} or subterms(Product, *cores):
            return True
    binders = subterms(Binder, *cores)
    ranges = [*(b.over for b in binders), *(row for core in cores for row in core.rows)]
    whole = context.counts.union(over.index for over in ranges)
    bound = {x for b in subterms(Bound, *cores) for x in b.variables}  # these get no conditions
    whole = whole.union(
        *(b.variables for b in subterms(Bound, *cores) if not isinstance(b, Integral))
    )
    powers = (p for p in subterms(Pow, *cores) if p.base.free and bound.isdisjoint(p.base.free))
    return any(b.over.lower.free for b in binders) or any(
        not is_whole(p.exponent, whole) and (p.exponent.free or isinstance(p.exponent, Const))
        for p in powers
    )


class _Loose:
    """The context as the search for points sees it, without its conditions. It makes no theorem.

    Each defined name still needs a value, and each factorial a whole number from 0.
    """

    def __init__(self, context: Context) -> None:
        self._context, self.meaning = context, _Wider((*context.definitions, *context.data))
        named = [Relation(s, "=", s) if isinstance(s, Term) else s for s in context.subjects]
        valued = [r for r in named if r.left == r.right]
        calls = subterms(Call, *context.subjects, *context.definitions)
        sizes = {context.unfold(c.args[-1]) for c in calls if c.name in ("factorial", "binom")}
        kept = [c for c in context.conditions if made_whole(c) or c.left in sizes]
        self.facts = [*kept, *map(self.meaning.relation, (*valued, *context.hypotheses))]

    def __getattr__(self, name: str) -> object:
        return getattr(self._context, name)

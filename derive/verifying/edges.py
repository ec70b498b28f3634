"""Points at which a formula has a value, though the kernel's conditions leave them out.

The kernel gives a real power a positive base, a sum a range that is not backwards, and a slope no
corner and no factor that vanishes. Yet (−2)³, an empty sum and the slope of x|x| at 0 have values.
A theorem under such a condition is true, but is not all that was claimed if the claim fails there.
"""

import contextvars
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import cast

from derive.kernel import (
    Algebra,
    Context,
    Domain,
    Exhausted,
    Meaning,
    Rejected,
    Sign,
    Slope,
    budget,
    difference,
    differentiate,
    pack,
    spend,
)
from derive.search.deciding import SECONDS, WORK
from derive.search.describe import assignments
from derive.search.layout import made_whole
from derive.search.points import DEGENERATE, Points
from derive.search.subterms import subterms
from derive.terms import (
    ONE,
    ZERO,
    Add,
    Apply,
    Call,
    Const,
    Derivative,
    Mul,
    Pow,
    Product,
    Range,
    Relation,
    Sum,
    Sym,
    Term,
    at_row,
    call,
    fresh,
    rewrite,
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


def failures_on_an_edge(statement: Relation, context: Context) -> list[str]:
    """The words for a point where everything written has a value, and the statement fails.

    A proof is not complete without this, so it has a budget of its own, whatever is left of the
    caller's. It raises `Exhausted` if that is not enough.
    """
    return contextvars.Context().run(_search, statement, context)


def _search(statement: Relation, context: Context) -> list[str]:
    with budget(WORK, SECONDS):
        try:
            if not _has_edges(statement, context):
                return []
            points = Points(cast(Context, _Loose(context)), statement)
        except Rejected as error:
            return [f"it is proved only away from an edge, at which {error}"]
        for trial in points.trials(DEGENERATE):
            with suppress(Exhausted, Rejected), budget(points.trial_work):
                if trial.fails:
                    where = assignments(trial.point)
                    return [f"it is proved only away from an edge, and fails with {where}"]
        spend(points.trial_work)  # so each trial has had its full share
    return []


def _has_edges(statement: Relation, context: Context) -> bool:
    """Whether a condition goes beyond what the others and the givens evidently ensure."""
    relation = context.meaning.relation
    core = relation(statement)
    if core.left == core.right:
        return False
    if subterms(Derivative, statement, *context.hypotheses, *context.definitions):
        calls = {part.name for part in subterms(Call, core, *context.facts)}
        if calls & {"abs", ">"} or subterms(Product, core, *context.facts):
            return True
    written = (statement, *context.subjects)
    terms = [pack(relation(s)) if isinstance(s, Relation) else context.unfold(s) for s in written]
    strict, natural = Domain(Meaning()), _Natural(Meaning())

    def conditions(domain: Domain, *terms: Term) -> dict[Relation, None]:
        return {c: None for term in terms for c in domain.conditions(term, context.counts)}

    needed = conditions(natural, *terms)
    if not (beyond := [c for c in conditions(strict, *terms) if c not in needed]):
        return False
    facts = [*needed, *(fact for fact in context.facts if fact not in context.conditions)]
    facts += map(relation, context.hypotheses)
    plain = [f for f in facts if conditions(strict, pack(f)).keys() <= needed.keys()]
    algebra = Algebra(map(relation, plain), context.counts, values=context.values)
    if not (beyond := [c for c in beyond if not algebra.holds(relation(c))]):
        return False
    # The equation may hold whatever such powers are worth.
    opaque = replace(core, left=rewrite(difference(core), _unknown), right=ZERO)
    is_plain = conditions(strict, pack(opaque)).keys().isdisjoint(beyond)
    return not (opaque.op == "=" and is_plain and algebra.holds(opaque))


def _unknown(term: Term) -> Term:
    is_real = isinstance(term, Pow) and _may_be_whole(*term.children)
    return Apply(Sym("power"), term.children) if is_real else term


def _may_be_whole(base: Term, exponent: Term) -> bool:
    return bool(base.free and (exponent.free or isinstance(exponent, Const)))


class _Natural(Domain):
    """Conditions that are needed for a value, also with a base of any sign and any range."""

    def of_power(self, base: Term, exponent: Term, whole: frozenset[Sym]) -> Iterator[Sign]:
        if _may_be_whole(base, exponent):
            return self.of_whole_power(base, exponent)
        return super().of_power(base, exponent, whole)

    def of_range(self, over: Range) -> Iterator[Relation]:
        return iter(()) if over.lower.free else super().of_range(over)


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

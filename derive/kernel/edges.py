"""The cases in which a formula has a value, though a context's conditions leave them out.

The rules give a real power a positive base, a slope no corner, and a count a value from 1. Yet
(−2)³, the slope of x|x| at 0 and a sum from 0 to 0 have values. So a claim needs a theorem for each
of its `cases` too.

>>> from derive.reading import read_relation
>>> claim = read_relation("x^a x^b = x^{a + b}")
>>> for case in cases(Context().about(claim), claim):
...     print(case.words, *(statement for _, statement in case.ways), sep="\\n")
where x > 0 fails
exp(a Log(x)) exp(b Log(x)) = exp((a + b) Log(x))
power(x, a) power(x, b) = power(x, a + b)
x^a x^b = x^(a + b)
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple, TypeGuard

from derive.kernel import laws
from derive.kernel.algebra import Algebra, difference
from derive.kernel.context import Context
from derive.kernel.corners import AtCorners, Unclear
from derive.kernel.domain import Domain, Sign, integrality, is_whole
from derive.kernel.evaluation import exact
from derive.kernel.limits import Rejected
from derive.kernel.meaning import Meaning, pack, with_values
from derive.kernel.signs import ALLOWED
from derive.terms import (
    ONE,
    ZERO,
    Add,
    Apply,
    Binder,
    Definition,
    Derivative,
    Div,
    Entry,
    Given,
    Matrix,
    Mul,
    Neg,
    Pow,
    Range,
    Relation,
    Series,
    Sum,
    Sym,
    Term,
    call,
    number,
    rewrite,
    sub,
    subterms,
    summands,
)

LOG, POWER = Sym("Log", bold=True), Sym("power", bold=True)  # unknown functions


class Case(NamedTuple):
    """It is covered by a theorem for any one of its `ways`, which need no witness."""

    words: str
    ways: list[tuple[Context, Relation]]
    is_exact: bool = False  # its one way is the claim itself, and no wider one


def cases(context: Context, statement: Relation, beside: Sequence[Relation] = ()) -> Iterator[Case]:
    """What a theorem in the context leaves open. The statements `beside` it have values too.

    In these, a whole number from 0, such as the k of k!, is either 0 or a count.
    """
    naturals = _naturals(context, statement)
    zeros = {n for n in context.counts if _may_be_zero(n, statement, context)}
    yield from (edges := list(_edges(_counting(context, naturals), statement, beside)))
    names = sorted(zeros | naturals, key=str) if zeros or edges else []
    for chosen in (c for k in range(len(names)) for c in combinations(names, k + 1)):
        named = [Definition(count, ZERO) for count in chosen]
        there = Context([*context.definitions, *context.data, *named, *context.laws])
        there = _counting(there, naturals.difference(chosen))
        there = there.about(*context.hypotheses, statement, *beside).given(*context.hypotheses)
        if not _is_absurd(there):
            words = "at " + " and ".join(map(str, named))
            if not zeros.isdisjoint(chosen):
                yield Case(words, [(there, statement)], is_exact=True)
            for case in _edges(there, statement, beside):
                yield case._replace(words=f"{words}, {case.words}")


def _naturals(context: Context, statement: Relation) -> set[Sym]:
    """The names that are no counts, but have to be whole numbers from 0."""
    needs = _Needs(context.meaning, context.counts)
    needed = set(needs.conditions(pack(context.meaning.plain(statement)), context.counts))
    needed.update(context.hypotheses)
    fixed = (name for name in statement.free - context.meaning.names if not name.random)
    return {k for k in fixed if {integrality(k), Relation(k, "≥", ZERO)} <= needed}


def _counting(context: Context, names: Iterable[Sym]) -> Context:
    return context.about(*(Sum(Range(Sym("□"), ONE, name), ZERO) for name in names))


def _may_be_zero(count: Sym, statement: Relation, context: Context) -> bool:
    """Whether a given bounds it from below, as n ≥ 0 does, or it only ends sums that start at 0."""
    for given in context.hypotheses:
        if given.free == {count}:
            if not _fails(given, count, 0) and _fails(given, count, -1000):
                return True
        elif not given.rows:
            greater = [given.left] * (given.op in "=>≥") + [given.right] * (given.op in "=<≤")
            if any(count in summands(side) for side in greater):
                return True
    written: list[Given] = [statement, *context.hypotheses, *context.definitions]
    parts = [part for item in written for part in item.walk()]
    ranges = [part.over for part in parts if isinstance(part, Binder)]
    ranges += [row for item in written if isinstance(item, Relation) for row in item.rows]
    starts = {over.lower for over in ranges if count in over.upper.free}
    places = (
        place for part in parts if isinstance(part, Entry | Matrix) for place in part.children
    )
    return starts == {ZERO} and not any(count in place.free for place in places)


def _fails(given: Relation, count: Sym, value: int) -> bool:
    with suppress(Rejected):
        return _is_absurd(Context([with_values(given, {count: number(value)})]))
    return True


def _is_absurd(context: Context) -> bool:
    """Whether a fact is evidently false. Each is defined if those before it hold."""
    bare = Algebra(counts=context.counts, values=context.values)
    facts = (fact for fact in context.facts if not fact.rows)
    return any(not bare.evident(difference(fact)) & ALLOWED[fact.op] for fact in facts)


def _edges(context: Context, statement: Relation, beside: Sequence[Relation]) -> Iterator[Case]:
    """One wider claim, which does without the conditions that are not sure to hold."""
    core, meaning = context.meaning.relation(statement), context.meaning
    if core.left == core.right or not context.conditions:
        return
    items = dict.fromkeys([*context.subjects, *context.hypotheses, statement, *beside])
    if subterms(Derivative, *items, *context.definitions):
        meaning = AtCorners((*context.definitions, *context.data))
    needs = _Needs(meaning, context.counts)
    terms = (pack(meaning.plain(item)) if isinstance(item, Relation) else item for item in items)
    needed = dict.fromkeys(c for term in terms for c in needs.conditions(term, context.counts))
    if not (edges := [c for c in context.written_conditions if c not in needed]):
        return
    facts = [*needed, *context.hypotheses]
    sure = _grown(context, facts, edges)
    if not (edges := [c for c in edges if context.meaning.relation(c) not in sure.facts]):
        return

    def widely(relation: Relation) -> Relation:
        with suppress(Unclear):
            return meaning.relation(relation)
        return context.meaning.relation(relation)

    cores, core = list(map(widely, facts)), widely(statement)
    bases = {context.unfold(edge.left) for edge in edges if edge.op in ">≥"}
    ways = list(_ways(sure, cores, core, _Powers(core, context.counts, bases)))
    ways = [way for way in ways if way[0].counts <= context.counts]  # (5 − k)! would make k one
    yield Case(f"where {' or '.join(map(str, edges))} fails", ways)


def _grown(context: Context, facts: list[Relation], edges: list[Relation]) -> Context:
    """The facts that need no edge, then the edges that are evident from those, and so on."""
    sure = _counting(Context([*context.definitions, *context.data]), context.counts)
    left: list[Relation | laws.Chance] = [*facts, *context.laws, *edges]

    def is_sure(given: Relation | laws.Chance) -> bool:
        if isinstance(given, Relation):
            return _has_value(sure, given) and (given in facts or _holds(sure, given))
        return all(_has_value(sure, part) for part in laws.written(given))

    while found := list(filter(is_sure, left)):
        sure, left = sure.given(*found), [given for given in left if given not in found]
    return sure


def _has_value(context: Context, relation: Relation) -> bool:
    return all(_holds(context, condition) for condition in context.conditions_of(relation))


def _holds(context: Context, relation: Relation) -> bool:
    core = context.meaning.relation(relation)
    return core in context.facts or context.algebra.holds(core)


class _Powers:
    """The real powers whose bases may not be positive, in terms that have a value anyway."""

    def __init__(self, core: Relation, counts: frozenset[Sym], bases: set[Term]) -> None:
        self.bases, self.whole = bases, counts.union(b.over.index for b in subterms(Binder, core))
        self.whole |= {series.variables[0] for series in subterms(Series, core)}
        self.written = [t for t in subterms(Pow, core) if t.free <= core.free and self.is_loose(t)]

    def is_loose(self, term: Term) -> TypeGuard[Pow]:
        is_real = isinstance(term, Pow) and not is_whole(term.exponent, self.whole)
        return is_real and term.children[0] in self.bases

    def unknown(self, term: Term) -> Term:
        """An odd root has the sign of its base. Of a power with names in it, nothing is said."""
        if not (self.is_loose(term) and _takes_any_base(term.exponent, self.whole)):
            return term
        if (value := exact(term.exponent)) is None:
            return Apply(POWER, term.children)
        size = Pow(call("abs", term.base), term.exponent)
        sign = Meaning().unfold(call("sgn", term.base))
        return Mul((sign, size)) if value.numerator % 2 else size

    def exponential(self, term: Term) -> Term:
        """bᵉ is exp(e Log b), where Log b is complex if b < 0, and tends to −∞ if b is 0.

        An equation that `is_analytic` in Log b, and holds for each real value of it, holds for
        those too. First, bᵉ⁺ᵏ is bᵏ bᵉ if bᵉ is written, and (a/b)ᵉ is aᵉ/bᵉ if those have values.
        """
        if not self.is_loose(term):
            return term
        base, exponent = term.children
        parts = [Pow(part, exponent) for part in base.children if isinstance(base, Mul | Div)]
        if parts and all(map(self._has_value, parts)):
            return base.rebuilt(map(self.exponential, parts))
        for other in (other for other in self.written if other.base == base):
            if (k := _whole(sub(exponent, other.exponent)) or 0) > 0:
                return Mul((Pow(base, number(k)), self.exponential(other)))
        return call("exp", Mul((exponent, Apply(LOG, (base,)))))

    def _has_value(self, power: Pow) -> bool:
        """Whether the base is a positive number, or has a written power that is as whole."""
        others = [other.exponent for other in self.written if other.base == power.base]
        gaps = (Add((power.exponent, side)) for other in others for side in (other, Neg(other)))
        return (exact(power.base) or 0) > 0 or any(_whole(gap) is not None for gap in gaps)

    def is_analytic(self, term: Term) -> bool:
        """Whether such powers are only added, multiplied and divided."""
        is_whole_power = isinstance(term, Pow) and is_whole(term.exponent, frozenset())
        if is_whole_power or isinstance(term, Add | Neg | Mul | Div | Binder):
            return all(map(self.is_analytic, term.children))
        return not any(self.is_loose(part) for child in term.children for part in child.walk())


def _ways(
    sure: Context, facts: list[Relation], core: Relation, powers: _Powers
) -> Iterator[tuple[Context, Relation]]:
    def way(kept: Iterable[Relation], change: Callable[[Term], Term]) -> tuple[Context, Relation]:
        def changed(r: Relation) -> Relation:
            return replace(r, left=rewrite(r.left, change), right=rewrite(r.right, change))

        context = sure
        for fact in map(changed, kept):
            context = context.given(fact) if _has_value(context, fact) else context
        return context, changed(core)

    if powers.bases and core.op == "=" and powers.is_analytic(pack(core)):
        yield way(
            (f for f in facts if f.op == "≠" and powers.is_analytic(pack(f))), powers.exponential
        )
    if powers.bases:
        yield way(facts, powers.unknown)
    yield way(facts, lambda term: term)  # the rest may imply the edges, though not evidently


def _whole(term: Term) -> int | None:
    value = Algebra().form(term).value
    return int(value) if value is not None and value.denominator == 1 else None


def _takes_any_base(exponent: Term, whole: frozenset[Sym]) -> bool:
    """Whether the rules ask for a positive base, though the power may have a value without."""
    value = exact(exponent)
    return not is_whole(exponent, whole) and (value is None or value.denominator % 2 == 1)


class _Needs(Domain):
    """The conditions without which a term has no value."""

    def conditions(self, term: Term, whole: frozenset[Sym]) -> tuple[Relation, ...]:
        with suppress(Unclear):
            return super().conditions(term, whole)
        return self.conditions(term.body, whole) if isinstance(term, Derivative) else ()

    def of_power(self, base: Term, exponent: Term, whole: frozenset[Sym]) -> Iterator[Sign]:
        if not _takes_any_base(exponent, whole):
            yield from super().of_power(base, exponent, whole)
        elif (exact(exponent) or 0) < 0:
            yield base, "≠"

    def of_range(self, over: Range, whole: frozenset[Sym]) -> Iterator[Relation]:
        """A range that moves with an outer row may be backwards in some rows, and is then empty."""
        ends = Add((over.lower, over.upper))
        if ends.free <= self.counts or not is_whole(ends, whole):
            yield from super().of_range(over, whole)

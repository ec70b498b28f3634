"""Probability spaces, in which a problem about random variables is one about numbers.

A space has a table of `outcomes`. The variables that have a named law stay out of it: they are
independent of it and of each other, and the table of `laws` gives their moments. In a `tied` space,
those that need not be independent are multiples of one variable if they are normal, and otherwise
copies of one. Bernoulli variables are then among the outcomes.
"""

from collections.abc import Hashable, Iterator
from dataclasses import replace
from functools import lru_cache

from derive.kernel import laws
from derive.kernel.algebra import Algebra, difference
from derive.kernel.chance import expected, has_chance
from derive.kernel.context import Context
from derive.kernel.evaluation import Evaluator, exact
from derive.kernel.givens import Groups
from derive.kernel.independence import Group
from derive.kernel.limits import Rejected
from derive.kernel.outcomes import (
    CHANCE,
    EVERY,
    MARK,
    OUTCOME,
    Place,
    at_every_outcome,
    independent_laws,
    key,
    lowered,
    same,
)
from derive.kernel.variables import Variables, named
from derive.terms import (
    ONE,
    TWO,
    ZERO,
    Data,
    Entry,
    Law,
    Matrix,
    Pow,
    Range,
    Relation,
    Sum,
    Sym,
    Term,
    number,
    shape,
    sub,
    substitute,
)
from derive.terms.chance import is_random

TIED = Sym(MARK, "tied")  # a point has this cell to choose a tied space
SQUARED = Sym(MARK, "squared")  # a failure has this row if its sides are E[(left − right)²] and 0


class Space:
    """A context with random names, and the `plain` one that a point has to meet in its place."""

    def __init__(self, context: Context, tied: bool) -> None:
        if any(name.base == MARK or MARK in name.sup for name in context.names):
            raise Rejected(f"the mark {MARK} is kept for probability spaces")
        reader = Algebra(counts=context.counts, laws=context.core_laws).moments
        self.independences, self.laws = reader.independence.givens, list[Law]()
        needs = list(context.facts)
        for law in reader.tabled.laws:
            if tied and law.name == "Bernoulli":  # that X² = X is among the facts
                mean = expected(law.subject, law.conditions)
                needs.append(Relation(mean, "=", law.parameters[0], law.rows))
            else:
                needs += self._admit(law)
        self.drawn = {_family(law).name for law in self.laws}
        sure = [fact for fact in context.facts if not any(map(has_chance, fact.terms))]
        sure += (context.meaning.relation(f) for law in self.laws for f in laws.implied(law))
        apart = {f.name for g in self.independences for subject in g.subjects for f in subject}
        loose = [law for law in self.laws if tied and _family(law).name not in apart]
        self.tied = [law for law in loose if law.name == "N" and not shape(law.subject)]
        self.copies = _copies([law for law in loose if law.name != "N" and not law.rows])
        for law, first in self.copies.items():
            needs += map(_equal, law.parameters, first.parameters)
            sure.append(Relation(law.subject, "=", first.subject))
        own = [law for law in self.laws if law not in self.copies]
        self.algebra = Algebra(sure, context.counts, laws=own)
        self.algebra.moments.independence.groupings.append(self._group)
        self.algebra.moments.tabled.free, self.algebra.moments.tabled.tied = True, self.tied
        for term in context.averaged:  # it has a normal form only if its moments are finite
            if not laws.is_tame(term, self.drawn):
                self.algebra.form(term)
        facts = [Relation(Entry(CHANCE, (OUTCOME,)), ">", ZERO, (EVERY,))]
        facts += [Relation(lowered(expected(ONE)), "=", ONE), *filter(None, map(self._fact, needs))]
        data = (Data(d.name, tuple(map(context.unfold, d.values))) for d in context.data)
        sizes = (Sum(replace(EVERY, upper=n), ZERO) for n in context.counts)
        self.plain = Context(data).about(*sizes, *facts).given(*facts)

    def _admit(self, law: Law) -> Iterator[Relation]:
        """Take a law into the space, and say what that needs. Its conditions are held constant."""
        if law.name not in laws.LAWS or not isinstance(law.subject, Sym | Entry | Matrix):
            raise Rejected(f"no space is known in which {law}")
        mine = _family(law)
        if any(row.index not in mine.args for row in law.rows):
            raise Rejected(f"no space is known in which {law} in every row")
        for term in filter(is_random, (*law.parameters, *law.conditions)):
            yield _equal(term, expected(term), law.rows)
        yield from (Relation(p, "=", p, law.rows) for p in law.parameters if not shape(p))
        for other in self.laws:
            if (other.subject, other.name, other.rows) == (law.subject, law.name, law.rows):
                pairs = zip(other.parameters, law.parameters, strict=True)
                yield from (_equal(a, b, law.rows) for a, b in pairs)
                return
            gaps = map(exact, map(sub, mine.args, _family(other).args))
            if mine.name == _family(other).name and not any(gaps):
                raise Rejected(f"no space is known in which {other} and {law}")
        self.laws.append(law)

    def _group(self, one: Variables) -> Group | None:
        if one.name not in self.drawn:
            return Group("the table")
        moments = self.algebra.moments
        if not (found := moments.tabled.drawn(one)):
            return None
        if found.law in self.tied:
            return Group("tied")
        return Group(found.law, one.forms(self.algebra, found.law.rows, found.rows))

    def _fact(self, fact: Relation) -> Relation | None:
        if (found := self._integrated(fact)) is None and not self.algebra.holds(fact):
            raise Rejected(f"the table of laws does not show that {fact}")
        return found and at_every_outcome(found)

    def relation(self, core: Relation) -> Relation:
        """A plain relation that fails at a point only if this one does."""
        if (found := self._integrated(core)) is None and core.op == "=":
            square = expected(Pow(difference(core), TWO))
            if found := self._integrated(Relation(square, "=", ZERO, core.rows)):
                found = replace(found, rows=(*found.rows, Range(SQUARED, ONE, ONE)))
        if found is None:
            raise Rejected(f"the table of laws does not give the sides of {core}")
        return at_every_outcome(found)

    def _integrated(self, core: Relation) -> Relation | None:
        """The same without the variables that have a named law, if the table can remove them."""
        if self.drawn.isdisjoint(core.free):
            return core
        core, rows = self.algebra.at_any_row(core)
        left, right = (self.algebra.form(side).term for side in (core.left, core.right))
        found = Relation(left, core.op, right, rows)
        return found if self.drawn.isdisjoint(found.free) else None

    def members(self, groups: Groups, evaluator: Evaluator) -> list[list[Place]]:
        """The variables of each of the groups that have to be independent."""
        if not groups.exact:
            raise Rejected("no space is known in which such terms are independent")
        return [
            [
                (f.name, tuple(evaluator.whole(a, inner) for a in f.args if f.kind is Entry))
                for f in subject
                for inner in evaluator.each(f.rows[len(groups.rows) :], rows)
            ]
            for rows in evaluator.each(groups.rows, {})
            for subject in groups.subjects
        ]

    def require_independence(self, evaluator: Evaluator) -> None:
        """The groups are independent in the table, and no two share a draw from a named law."""
        for groups in self.independences:
            members = self.members(groups, evaluator)
            tabled = [[place for place in own if place[0] not in self.drawn] for own in members]
            masses = independent_laws(evaluator, tabled)
            sources = [[self._source(place, evaluator) for place in own] for own in members]
            draws = [draw for own in sources for draw in {source[0] for source in own if source}]
            if len(set(draws)) < len(draws):
                raise Rejected("one draw from a law is in two independent groups")
            kinds = [[source and source[1] for source in own] for own in sources]
            if groups.identical and not (masses[1:] == masses[:-1] and kinds[1:] == kinds[:-1]):
                raise Rejected("the variables do not have one law at the point")

    def _source(self, place: Place, evaluator: Evaluator) -> tuple[Hashable, Hashable] | None:
        """Which draw from a named law the variable is a part of, and what its law is."""
        name, subscripts = place
        for law in self.laws if name in self.drawn else ():
            family = _family(law)
            if family.name != name or len(family.args) != len(subscripts):
                continue
            pairs = list(zip(family.args, subscripts, strict=True))
            rows = {a: number(k) for a, k in pairs if isinstance(a, Sym) and family.varies(a)}
            if all(evaluator.whole(substitute(a, rows), {}) == k for a, k in pairs):
                values = [substitute(lowered(p), rows | {OUTCOME: ONE}) for p in law.parameters]
                if shape(law.subject):
                    return (name, subscripts[:-1]), (law, subscripts[-1], *values)
                return place, (law.name, *(key(evaluator, value) for value in values))
        if name in self.drawn:
            raise Rejected(f"a row of {name} has no law")
        return None


@lru_cache(maxsize=8)
def space(context: Context, tied: bool) -> Space:
    return Space(context, tied)


def _family(law: Law) -> Variables:
    if not (families := named(law.subject, law.rows)):
        raise Rejected(f"no space is known in which {law}")
    return families[0]


def _copies(loose: list[Law]) -> dict[Law, Law]:
    """Each law but the first of its name, with that one."""
    firsts = {law: next(other for other in loose if other.name == law.name) for law in loose}
    return {law: first for law, first in firsts.items() if law != first}


def _equal(a: Term, b: Term, rows: tuple[Range, ...] = ()) -> Relation:
    return Relation(same(a, b), "=", ONE, rows) if shape(a) else Relation(a, "=", b, rows)

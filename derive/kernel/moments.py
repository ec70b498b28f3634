"""Normal forms of expectations.

An expectation is split by linearity, as a sum is, and sums come out from beneath it. What remains
is the moment of a monomial. That is an atom, unless a given, independence, a law or the tower rule
says what it is.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations, product
from math import prod
from typing import TYPE_CHECKING

from derive.kernel import givens, sorts
from derive.kernel.chance import expected
from derive.kernel.independence import Independence
from derive.kernel.laws import Chance, is_tame
from derive.kernel.limits import Rejected, spend
from derive.kernel.ring import Atom, Form
from derive.kernel.tabled import Tabled
from derive.kernel.variables import (
    Rows,
    Variables,
    in_range,
    named,
    place,
    read,
    replaced,
    threshold,
)
from derive.terms import (
    ONE,
    Add,
    Call,
    Independent,
    Law,
    Mul,
    Range,
    Relation,
    Sum,
    Sym,
    Term,
    at_row,
    call,
    shape,
    substitute,
)
from derive.terms.chance import is_random
from derive.terms.sorts import sizes

if TYPE_CHECKING:
    from derive.kernel.algebra import Algebra

Conditions = tuple[Term, ...]


@dataclass(frozen=True)
class Moment:
    """E[body | given], for a monomial body, in the case that none of the gaps `apart` is zero."""

    body: Form
    given: Conditions = ()
    apart: frozenset[Form] = frozenset()

    @property
    def term(self) -> Term:
        return expected(self.body.term, self.given)

    @property
    def powers(self) -> list[tuple[Form, int]]:
        return self.body.factors[1]


class Moments:
    """`found` keeps each moment that was worked out, with its value and the way to it."""

    def __init__(self, algebra: Algebra, facts: Iterable[Relation], laws: Iterable[Chance]) -> None:
        self.algebra, self.ring, self._facts, self._laws = algebra, algebra.ring, facts, laws
        self.found: dict[Moment, tuple[Form, str]] = {}
        self._open: dict[Moment, bool] = {}  # each with whether it has been met again
        self._read: dict[tuple[Term, frozenset[Sym]], list[Variables | None]] = {}

    @cached_property
    def formulas(self) -> list[givens.Formula]:
        return list(givens.formulas(self.algebra, self._facts))

    @cached_property
    def models(self) -> list[tuple[Variables, Term]]:
        return list(givens.models(self._facts))

    @cached_property
    def tabled(self) -> Tabled:
        laws = (law for law in self._laws if isinstance(law, Law))
        return Tabled(self, [givens.law_of_variable(self.algebra, law) for law in laws])

    @cached_property
    def independence(self) -> Independence:
        stated = (given for given in self._laws if isinstance(given, Independent))
        return Independence(self, (givens.groups(self.algebra, given) for given in stated))

    def form(self, term: Call) -> Form:
        body, *conditions = term.args
        given = self.conditions(conditions)
        if isinstance(body, Add):
            return self.ring.total(self.algebra.inner(expected(part, given)) for part in body.args)
        return self.of(self.algebra.inner(body), given)

    def of(self, body: Form, given: Conditions) -> Form:
        """Whatever the conditions determine is a constant, and comes out."""
        powers = body.denominator.factors[1]
        if varying := [p**k for p, k in powers if not self.determined(p.term, given)]:
            inside = prod(varying, start=body**0)  # (bS + u)/S is b + u/S
            if whole := Form(self.ring, body.top // inside.top) * inside / body.denominator:
                return self.of(whole, given) + self.of(body - whole, given)
        for known in (self.algebra.inner(term) for term in given if isinstance(term, Add)):
            # Given W = X + U, the body is written in W and X.
            atom = max(known.atoms, key=lambda a: (is_random(a.term), a.number))
            low, *slope = known.coefficients(atom)
            is_linear = known.is_polynomial and len(slope) == 1 and slope[0].value
            if is_linear and body.is_polynomial and body.degree(atom):
                rest = body.replaced(atom, -low / slope[0])
                return self.of(rest, given) + known * self.of((body - rest) / known, given)
        parts = body.split(lambda term: not self.determined(term, given))
        return self.ring.total(c * self._piece(m, given) for c, m in parts)

    def conditions(self, terms: Iterable[Term]) -> Conditions:
        """Only what is random tells anything, and neither the order nor a number added matters."""
        found = set()
        for term in terms:
            if not shape(term):
                form = self.algebra.inner(term)
                is_plain = form and form.is_polynomial
                term = ((form - form.offset) / form.lead if is_plain else form).term
            found.add(term)
        return tuple(sorted(filter(is_random, found), key=str))

    def reads(self, *terms: Term, beside: frozenset[Sym] = frozenset()) -> list[Variables | None]:
        taken = beside.union(*(term.free for term in terms))
        for term in terms:
            if (term, taken) not in self._read:
                self._read[term, taken] = list(read(self.algebra, term, taken))
        return [one for term in terms for one in self._read[term, taken]]

    def determined(self, term: Term, given: Conditions) -> bool:
        """Whether the term is evidently a function of the conditions."""
        if term in given or not is_random(term):
            return True
        if term.label == "E" and all(self.determined(part, given) for part in term.children[1:]):
            return True
        known = [family for condition in given for family in named(condition)]
        beside = frozenset[Sym]().union(*(condition.free for condition in given))
        return bool(known) and all(
            any(place(self.algebra, family, one) is not None for family in known)
            for one in self.reads(term, beside=beside)
        )

    def _piece(self, body: Form, given: Conditions) -> Form:
        if body.value is not None:
            return body
        moment = Moment(body, given)
        if moment in self._open:  # the givens may lead round in a circle
            self._open[moment] = True
            return self._atom(moment)
        is_finite = self.algebra.integrable.is_finite(moment)
        self._open[moment] = False
        try:  # if it is not known to be finite, its parts or its law may yet show that
            with self.algebra.integrable.trusting(is_finite):
                for way in (self._out_of_sums, self._pinned, self._known):
                    if (found := way(moment)) is not None:
                        if self._open[moment]:
                            self.algebra.forget(self._atom(moment).atoms[0])
                        return found.reduced()
        finally:
            del self._open[moment]
        # E[X exp(Y³)] is not 0 for independent normal X and Y, though E[X] is.
        drawn = {family.name for law in self.tabled.laws for family in named(law.subject)}
        if not is_tame(body.term, drawn):
            raise Rejected(f"the table of laws does not show that {moment.term} is finite")
        return self._atom(moment)

    def _atom(self, moment: Moment) -> Form:
        if not self.algebra.integrable.is_finite(moment):
            raise Rejected(f"it needs {moment.term} to be finite, which no given says")
        return self.ring.atom("moment", (moment.body,), lambda: moment.term, moment.given)

    def _out_of_sums(self, moment: Moment) -> Form | None:
        """E[u Σ vᵢ] = Σ E[u vᵢ]."""
        for atom in moment.body.numerator.atoms:
            if opened := self.as_sum(atom, moment.term.free, moment.given):
                ranges, each = opened
                term = expected(Mul(((moment.body / self.ring.of(atom)).term, each)), moment.given)
                for over in reversed(ranges):
                    term = Sum(over, term)
                return self.algebra.inner(term)
        return None

    def as_sum(
        self, atom: Atom, taken: frozenset[Sym], given: Conditions
    ) -> tuple[list[Range], Term] | None:
        """Its ranges and its term. A product of matrices is a sum over one factor's entries."""
        term = atom.term
        if isinstance(term, Sum) and not any(map(is_random, term.children[:2])):
            index = self.algebra.index(term.over, taken)
            return [replace(term.over, index=index)], at_row(term, index)
        if atom.kind not in ("matmul", "trace"):
            return None
        word = term.children[0] if atom.kind == "trace" else term
        letters = list(word.children if word.label == "matmul" else [word])
        places = [k for k, part in enumerate(letters) if not self.determined(part, given)]
        if not places or any(part.label == "inverse" for k in places for part in letters[k].walk()):
            return None
        letter = letters[places[0]]
        rows, columns = sizes(letter)
        i, j = self.algebra.matrices.tables.indices(*self.algebra.matrices.sizes(letter), taken)
        if (rows == ONE) != (i == ONE) or (columns == ONE) != (j == ONE):
            return None
        letters[places[0]] = sorts.table(
            (rows, columns), lambda a, b: Mul((call("delta", a, i), call("delta", b, j))), i, j
        )
        rest = call("matmul", *letters) if letters[1:] else letters[0]
        each = Mul((sorts.entry(letter, i, j), call("trace", rest) if shape(rest) else rest))
        return [Range(k, ONE, n) for k, n in ((i, rows), (j, columns)) if isinstance(k, Sym)], each

    def _pinned(self, moment: Moment) -> Form | None:
        """Beside the event X = c, X is c."""
        for atom in moment.body.numerator.atoms:
            if atom.kind == "delta" and (solved := threshold(self.algebra, atom)):
                (variable, _, value), rest = solved, moment.body / self.ring.of(atom)
                pinned = replaced(self.algebra, rest.term, {variable: value.term})
                if pinned is not None and pinned != rest:
                    return self.of((pinned * self.ring.of(atom)).reduced(), moment.given)
        return None

    def _known(self, moment: Moment) -> Form | None:
        spend(50)
        first = self.tabled.moment, self._given, self.independence.factored, self._through
        for way in (*first, self.independence.alike, self._by_rows, self._modelled):
            if (found := way(moment)) is not None:
                self.found[moment] = found, way.__name__.strip("_")
                return found
        return None

    def differ(self, gap: Form, moment: Moment) -> bool:
        return bool(gap) and (gap / gap.lead in moment.apart or 0 not in self.algebra.signs(gap))

    def _subscripts(self, moment: Moment, position: int | None = None) -> list[Term]:
        """The rows of its variables: all of them, or those that stand at one place."""
        ones = filter(None, self.reads(moment.body.term, *moment.given))
        args = ((one, k, arg) for one in ones for k, arg in enumerate(one.args))
        found = (arg for one, k, arg in args if position in (None, k) and not one.varies(arg))
        return list(dict.fromkeys(self.algebra.inner(arg).term for arg in found))

    def instances(self, ranges: tuple[Range, ...], moment: Moment) -> Iterator[Rows]:
        """The ways to give the indices of a given the rows that the moment mentions."""
        for chosen in product(self._subscripts(moment) if ranges else (), repeat=len(ranges)):
            spend(10)
            rows = {over.index: row for over, row in zip(ranges, chosen, strict=True)}
            if in_range(self.algebra, ranges, rows):
                yield rows

    def _given(self, moment: Moment) -> Form | None:
        inner, names = self.algebra.inner, _random_names(moment.term)
        for formula in self.formulas:
            if _random_names(formula.body, *formula.conditions) != names:
                continue
            for rows in self.instances(formula.rows, moment):
                if (
                    all(self.differ(inner(substitute(t, rows)), moment) for t in formula.unless)
                    and inner(substitute(formula.body, rows)) == moment.body
                    and self.at(formula.conditions, rows) == moment.given
                ):
                    with self.algebra.integrable.trusting():  # the given writes it
                        value = inner(substitute(formula.value, rows))
                    if not (value.atom and value.atom.term == moment.term):
                        return value
        return None

    def _modelled(self, moment: Moment) -> Form | None:
        for (family, value), atom in product(self.models, moment.body.numerator.atoms):
            for one in named(atom.term) if atom.term not in moment.given else ():
                if (rows := place(self.algebra, family, one)) is not None:
                    body = moment.body.replaced(atom, self.algebra.inner(substitute(value, rows)))
                    return self.of(body.reduced(), moment.given)
        return None

    def at(self, conditions: Conditions, rows: Rows) -> Conditions:
        return self.conditions(substitute(term, rows) for term in conditions)

    def _through(self, moment: Moment) -> Form | None:
        """The tower rule: E[U | G] = E[E[U | H] | G], where H determines G."""
        body, given = moment.body, moment.given
        if not self.algebra.integrable.is_finite(moment):
            return None

        def finer(others: Conditions) -> bool:
            return others != given and all(self.determined(term, others) for term in given)

        inner = [atom for atom in body.numerator.atoms if atom.kind == "moment"]
        for atom in inner:
            if finer(others := atom.term.children[1:]):
                if (closer := self.of(body, others)) != body:
                    return self.of(closer, given)
                if sum(body.degree(a) for a in inner if a.term.children[1:] == others) == 1:
                    return self.of((body / self.ring.of(atom) * atom.args[0]).reduced(), given)
        sources: list[givens.Formula | Law] = [*self.formulas, *self.tabled.laws]
        for source in sources:
            names = frozenset[Sym]().union(*(term.free for term in source.conditions))
            ranges = source.rows if any(over.index in names for over in source.rows) else ()
            for rows in self.instances(ranges, moment) if source.conditions else ():
                if finer(others := self.at(source.conditions, rows)):
                    closer = self.of(body, others)
                    unknown = (a for a in closer.atoms if a.kind == "moment" and is_random(a.term))
                    stuck = any(self.determined((body / a.args[0]).term, others) for a in unknown)
                    if closer != body and not stuck:
                        return self.of(closer, given)
        return None

    def _by_rows(self, moment: Moment) -> Form | None:
        """Two rows are the same or not, and the givens may speak of each case."""
        if not (self.independence.groupings or any(formula.unless for formula in self.formulas)):
            return None
        ones = filter(None, self.reads(moment.body.term, *moment.given))
        places = range(max((len(one.args) for one in ones), default=0))
        rows = (map(self.algebra.inner, self._subscripts(moment, k)) for k in places)
        for a, b in (pair for own in rows for pair in combinations(own, 2)):
            gap = (a - b) / (a - b).lead
            if self.differ(gap, moment) or not self.algebra.is_integer(gap):
                continue
            slopes = ((atom, gap.coefficients(atom)) for atom in reversed(gap.atoms))
            for atom, (low, *slope) in slopes:
                if len(slope) == 1 and slope[0].value in (1, -1) and isinstance(atom.term, Sym):
                    same = substitute(moment.term, {atom.term: (-low / slope[0]).term})
                    other = self._known(replace(moment, apart=moment.apart | {gap}))
                    if other is None or not self.algebra.is_defined(same):
                        return None
                    delta = self.algebra.functions.delta(gap)
                    return delta * self.algebra.inner(same) + (-delta + 1) * other
        return None


def _random_names(*terms: Term) -> set[Sym]:
    return {name for term in terms for name in term.free if name.random}

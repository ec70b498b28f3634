"""Contexts, which hold what is given, and theorems, which hold in them."""

from __future__ import annotations

from collections.abc import Iterable, KeysView
from copy import copy
from dataclasses import InitVar, dataclass, field
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from types import MappingProxyType
from typing import TypeVar

from derive.kernel import laws
from derive.kernel.algebra import INDEX, Algebra
from derive.kernel.chance import has_moment, require_fixed, require_sorted
from derive.kernel.domain import Domain, counts, is_whole
from derive.kernel.evaluation import Cell, exact
from derive.kernel.limits import Rejected
from derive.kernel.meaning import Meaning, at, pack, parameters
from derive.kernel.unknowns import applications
from derive.terms import (
    ONE,
    ZERO,
    Bound,
    Data,
    Definition,
    Given,
    Independent,
    Law,
    Neg,
    Range,
    Relation,
    Sum,
    Sym,
    Term,
    at_row,
)
from derive.terms.analysis import infinite

T = TypeVar("T", bound=Term)
SEAL = object()  # held by the rules and the judge, and by nothing outside the kernel


@dataclass(frozen=True, eq=False)
class Theorem:
    """Wherever everything in the context holds, the statement is defined and true."""

    context: Context
    statement: Relation
    rule: str
    premises: tuple[Theorem, ...] = field(repr=False)
    certificate: tuple[Term, ...] = field(repr=False)
    seal: InitVar[object]

    def __post_init__(self, seal: object) -> None:
        if seal is not SEAL:
            raise Rejected("only the kernel's rules make theorems")

    def steps(self) -> list[Theorem]:
        """This theorem, and each that it rests on."""
        found, stack = dict[Theorem, None](), [self]
        while stack:
            if (step := stack.pop()) not in found:
                found[step] = None
                stack += step.premises
        return list(found)

    def __str__(self) -> str:
        return str(self.statement)

    def _repr_latex_(self) -> str:
        return self.statement._repr_latex_()


class Context:
    """Definitions, data, hypotheses, and the conditions under which what is written is defined.

    What a context assumes never changes. Each method that adds to it returns another.

    >>> from derive.reading import read_term
    >>> context = Context().about(read_term("ln(a)/b"))
    >>> [str(condition) for condition in context.conditions]
    ['a > 0', 'b ≠ 0']
    """

    definitions: tuple[Definition, ...] = ()
    data: tuple[Data, ...] = ()
    hypotheses: tuple[Relation, ...] = ()
    laws: tuple[Law | Independent, ...] = ()
    conditions: tuple[Relation, ...] = ()  # core relations
    written_conditions: tuple[Relation, ...] = ()  # the same, in the names as written
    averaged: frozenset[Term] = frozenset()  # the core terms whose moments are taken to be finite
    counts: frozenset[Sym] = frozenset()
    rows: tuple[Range, ...] = ()  # each index stands for one row of its range
    rewrites: tuple[Theorem, ...] = ()
    meaning: Meaning
    _domain: Domain
    _lemmas: dict[Relation, None]  # what has been proved here and is worth keeping
    subjects: tuple[Term | Relation, ...] = ()

    def __init__(self, givens: Iterable[Given] = ()) -> None:
        vars(self).update(meaning=(meaning := Meaning()), _domain=Domain(meaning), _lemmas={})
        vars(self).update(vars(self.given(*givens)))

    def __setattr__(self, name: str, value: object) -> None:
        raise Rejected("a context cannot be changed")

    def _but(self, **changes: object) -> Context:
        other = copy(self)
        for cached in ("algebra", "facts", "values", "names", "core_laws"):
            vars(other).pop(cached, None)
        vars(other).update({"_lemmas": dict(self._lemmas)} | changes)
        return other

    def given(self, *givens: Given) -> Context:
        """With more definitions, data or hypotheses. A hypothesis is assumed to be defined."""
        old = {*self.definitions, *self.data, *self.hypotheses, *self.laws}
        new = [given for given in dict.fromkeys(givens) if given not in old]
        if drawn := tuple(given for given in new if isinstance(given, Law | Independent)):
            context = self.given(*(given for given in new if given not in drawn))
            return context._but(laws=context.laws + drawn).about(*laws.written(*drawn))
        hypotheses = tuple(given for given in new if isinstance(given, Relation))
        context = self._but(hypotheses=self.hypotheses + hypotheses) if new else self
        if len(new) > len(hypotheses):
            context = context._defining([g for g in new if isinstance(g, Definition | Data)])
        return context.about(*hypotheses)

    def _defining(self, new: list[Definition | Data]) -> Context:
        """A new definition can change what earlier terms mean, so they are all read again."""
        named = [*self.definitions, *self.data, *new]
        if self.rows or self.rewrites:
            raise Rejected("nothing can be defined inside a proof")
        _require_plain(frozenset().union(*(given.free for given in new)))
        for given in new:
            require_sorted(given)
        if len({given.name for given in named}) < len(named):
            raise Rejected("a name is defined twice")
        try:
            TopologicalSorter({given.name: _needs(given) for given in named}).prepare()
        except CycleError as error:
            raise Rejected(f"{error.args[1][0]} is defined in terms of itself") from None
        definitions = tuple(given for given in named if isinstance(given, Definition))
        data = tuple(given for given in named if isinstance(given, Data))
        meaning, cells = Meaning(named), (value for column in data for value in column.values)
        return self._but(
            definitions=definitions, data=data, meaning=meaning, _domain=Domain(meaning),
            counts=counts(meaning, definitions), conditions=(), subjects=(), _lemmas={},
            written_conditions=(), averaged=frozenset(),
        ).about(*self.subjects, *self.hypotheses, *cells, *laws.written(*self.laws))  # fmt: skip

    def about(self, *items: Term | Relation) -> Context:
        """Also assuming that these are defined."""
        more = counts(self.meaning, items).difference(self.counts, (r.index for r in self.rows))
        if any(theorem.statement.left in more for theorem in self.rewrites):
            raise Rejected("a name that has been replaced cannot become a count")
        context = self._but(counts=self.counts | more) if more else self
        written = tuple(c for item in items for c in context.conditions_of(item))
        conditions = tuple(dict.fromkeys([*self.conditions, *map(self.meaning.relation, written)]))
        # The claim E[X²] < ∞ cannot vouch for itself.
        assumed = (i for i in items if i in self.hypotheses or not _is_about_infinity(i))
        averaged = self.averaged.union(filter(has_moment, map(self._as_term, assumed)))
        if not more and len(conditions) == len(self.conditions) and averaged == self.averaged:
            return self
        return context._but(
            conditions=conditions, averaged=averaged, subjects=self.subjects + items,
            written_conditions=tuple(dict.fromkeys(self.written_conditions + written)),
        )  # fmt: skip

    def fixing(self, row: Range) -> Context:
        """With a new letter for any one row of a range."""
        if row.index in self.names | row.lower.free | row.upper.free:
            raise Rejected(f"the letter {row.index} is in use")
        _require_plain(row.lower.free | row.upper.free | {row.index})
        row = Range(row.index, self.unfold(row.lower), self.unfold(row.upper))
        for part in (row.index, row.lower, row.upper):
            require_fixed(part, "count rows")
        for condition in self._domain.integral((row.lower, row.upper), self.whole):
            self._require(condition, row.index)
        sums = (term for term in self.averaged if isinstance(term, Sum))
        alike = (s for s in sums if (s.over.lower, s.over.upper) == (row.lower, row.upper))
        averaged = self.averaged.union(at_row(term, row.index) for term in alike)
        return self._but(rows=(*self.rows, row), averaged=averaged)

    def rewriting(self, theorem: Theorem) -> Context:
        """The same context, where normal forms replace a name by what a theorem says it equals."""
        equation = self.use(theorem)
        name, replaced = equation.left, {t.statement.left for t in self.rewrites}
        if equation.op != "=" or equation.rows or not isinstance(name, Sym):
            raise Rejected("only an equation for one name can rewrite")
        if name in replaced or not equation.right.free.isdisjoint({name, *replaced}):
            raise Rejected("rewriting would go round in circles")
        if name in self.whole and not (
            name in self.counts and is_whole(equation.right, frozenset())
        ):
            raise Rejected("a count can be replaced only by a whole number")
        if equation.right != theorem.statement.right or name != theorem.statement.left:
            raise Rejected("a rewrite is stated in core terms")
        return self._but(rewrites=(*self.rewrites, theorem))

    def granting(self) -> Context:
        """Without the conditions on an integral, a series, a limit or an extreme that has names."""
        kept = tuple(c for c in self.conditions if not (c.free and _has_bound(c)))
        return self if kept == self.conditions else self._but(conditions=kept, _lemmas={})

    @property
    def knows_of_bounds(self) -> bool:
        """Whether something has been learnt about such a term."""
        return any(map(_has_bound, self._lemmas))

    def unfold(self, term: Term) -> Term:
        """The core term: definitions, bars and derivatives removed."""
        return self.meaning.unfold(term)

    def _as_term(self, item: Term | Relation) -> Term:
        return (
            pack(self.meaning.relation(item)) if isinstance(item, Relation) else self.unfold(item)
        )

    def core(self, term: Term, kind: type[T]) -> T:
        """The core term, which has to be of this kind."""
        if not isinstance(core := self.unfold(term), kind):
            raise Rejected(f"this rule is not about {term}")
        return core

    def conditions_of(self, item: Term | Relation) -> tuple[Relation, ...]:
        """The conditions under which it is defined, in the names as written."""
        more = counts(self.meaning, [item]) - self.whole
        return self._conditions(item, self.counts | more)

    def _conditions(self, item: Term | Relation, counts: frozenset[Sym]) -> tuple[Relation, ...]:
        term = pack(self.meaning.plain(item)) if isinstance(item, Relation) else item
        _require_plain(term.free)
        found = self._domain.conditions(term, self.whole | counts)
        return tuple(c for c in found if not _is_idle(c, counts))

    @property
    def whole(self) -> frozenset[Sym]:
        return self.counts.union(row.index for row in self.rows)

    @cached_property
    def names(self) -> frozenset[Sym]:
        """Every symbol that the context says something about."""
        statements: tuple[Given, ...] = (*self.data, *self.hypotheses, *self.conditions, *self.laws)
        return self.whole.union(self.meaning.names, *(statement.free for statement in statements))

    @cached_property
    def facts(self) -> KeysView[Relation]:
        """The conditions and hypotheses as core relations, and those at each fixed row."""
        facts = [*self.conditions, *map(self.meaning.relation, self.hypotheses)]
        implied = (f for law in self.core_laws if isinstance(law, Law) for f in laws.implied(law))
        facts += map(self.meaning.relation, implied)
        for row in self.rows:
            limits = row.lower, row.upper
            over = [f for f in facts if f.rows and (f.rows[0].lower, f.rows[0].upper) == limits]
            facts += [self.meaning.relation(at(fact, row.index)) for fact in over]
        return dict.fromkeys(facts).keys()

    @cached_property
    def core_laws(self) -> tuple[Law | Independent, ...]:
        return tuple(laws.core(given, self.unfold) for given in self.laws)

    @cached_property
    def values(self) -> MappingProxyType[Cell, Term]:
        """The cells that data and rewrites fix."""
        cells: dict[Cell, Term] = {
            (column.name, (row,)): self.unfold(value)
            for column in self.data
            for row, value in enumerate(column.values, 1)
        }
        names = ((t.statement.left, t.statement.right) for t in self.rewrites)
        return MappingProxyType(cells | {k: value for k, value in names if isinstance(k, Sym)})

    @cached_property
    def algebra(self) -> Algebra:
        facts = self._lemmas | dict.fromkeys(self.facts)
        return Algebra(facts, self.counts, self.rows, self.values, self.core_laws, self.averaged)

    def learn(self, theorem: Theorem) -> None:
        """Let the theorem count as evident from now on, here and in contexts made from this one."""
        if (core := self.use(theorem)) not in self._lemmas:
            self.algebra.learn(core)
            self._lemmas[core] = None

    def require_defined(self, *items: Term | Relation) -> None:
        for item in items:
            for condition in self._conditions(item, self.counts):
                self._require(condition, item)
            if has_moment(core := self._as_term(item)):
                self.algebra.integrable.require(core)

    def _require(self, condition: Relation, item: Term | Relation) -> None:
        core = self.meaning.relation(condition)
        if core not in self.facts and not self.algebra.holds(core):
            raise Rejected(f"{item} is defined only if {condition}")

    def includes(self, other: Context) -> bool:
        """Whether it names the same things, and assumes all that the other does."""
        mine, theirs = ({*c.definitions, *c.data, *c.laws} for c in (self, other))
        same = mine == theirs and other.averaged <= self.averaged
        return same and other.counts <= self.counts and other.facts <= self.facts

    def use(self, theorem: Theorem) -> Relation:
        """The core statement of a theorem, provided that its context is a part of this one."""
        if type(theorem) is not Theorem:
            raise Rejected("only the kernel's rules make theorems")
        home = theorem.context
        core = home.meaning.relation(theorem.statement)
        if home is self:
            return core
        needs, offers = ({*c.definitions, *c.data, *c.rows, *c.laws} for c in (home, self))
        if not needs <= offers:
            raise Rejected(f"{theorem} rests on other definitions")
        if len(self.definitions) > len(home.definitions):
            # An unknown function was taken to be smooth, and a name beneath ∫ to be constant.
            said = core, *home.facts
            bounds = (part for fact in said for part in fact.walk() if isinstance(part, Bound))
            names = {term.name for term in applications(*said)}.union(*(b.free for b in bounds))
            if self.meaning.definitions.keys() & names:
                raise Rejected(f"{theorem} is about a name that was unknown")
        if not core.free.isdisjoint(self.meaning.definitions):
            # What holds for any value of a name holds for the value that it was given later.
            self.require_defined(core)
            core = self.meaning.relation(core)
        for count in home.counts - self.counts:
            value = exact(self.unfold(count))
            if value is None or value < 1 or value.denominator > 1:
                raise Rejected(f"{theorem} needs {count} to be a positive integer")
        for term in home.averaged - self.averaged:
            self.algebra.integrable.require(self.unfold(term))
        for fact in home.facts:
            if fact not in self.facts and (needed := self.meaning.relation(fact)) not in self.facts:
                self.require_defined(fact)
                if not self.algebra.holds(needed):
                    raise Rejected(f"{theorem} needs {fact}")
        return core


def _is_about_infinity(item: Term | Relation) -> bool:
    return isinstance(item, Relation) and any(map(infinite, item.terms))


def _has_bound(relation: Relation) -> bool:
    return any(isinstance(part, Bound) for part in relation.walk())


def _is_idle(condition: Relation, counts: frozenset[Sym]) -> bool:
    """Whether it says no more than that a count, or a size that is a number, is positive."""
    left, op, right = condition.left, condition.op, condition.right
    least = 1 if left in counts else exact(left)
    return op == "≥" and right in (ONE, ZERO, Neg(ONE)) and (least or 0) >= 1 and not condition.rows


def _require_plain(names: frozenset[Sym]) -> None:
    if any(name.base == INDEX for name in names):
        raise Rejected(f"the name {INDEX} is kept for the indices of normal forms")


def _needs(given: Definition | Data) -> frozenset[Sym]:
    if isinstance(given, Data):
        return frozenset().union(*(value.free for value in given.values))
    return given.body.free.difference(parameters(given.head))

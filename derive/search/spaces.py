"""The search for a small probability space that meets a context, or in which a statement fails.

A design says how many outcomes there are, and writes each variable's value at each outcome in a few
parameters. Those are then drawn and solved for, as the fixed names are.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import count, product

from derive.kernel import Context, Counterexample, Exhausted, Rejected, Witness, budget, judge
from derive.kernel.algebra import Algebra
from derive.kernel.chance import has_chance
from derive.kernel.evaluation import Cell, Evaluator, Rows, Value
from derive.kernel.ring import Atom, Form
from derive.kernel.signs import NULL
from derive.kernel.spaces import (
    CHANCE,
    MARK,
    OUTCOME,
    OUTCOMES,
    TIED,
    Place,
    Space,
    at_outcome,
    lowered,
    space,
)
from derive.search.analysing import solution
from derive.search.ideal import within
from derive.search.layout import Check, Layout, Values, lay_out
from derive.search.points import DEGENERATE, ORDINARY, Effort, Points, Trial
from derive.terms import (
    ONE,
    ZERO,
    Entry,
    Relation,
    Sym,
    Term,
    add,
    constant,
    mul,
    number,
    sub,
    substitute,
)

MAX_OUTCOMES = 64
PARAMETER = "□p"

# Sources of randomness: the chance of each outcome, and columns of mean 0 that span the rest.
Source = tuple[Sequence[Fraction], Sequence[Sequence[Fraction | int]]]
COIN: Source = [Fraction(1, 2)] * 2, [(-1, 1)]
SKEWED: Source = [Fraction(4, 5), Fraction(1, 5)], [(Fraction(-1, 2), 2)]
THREE: Source = [Fraction(1, 3)] * 3, [(-1, 0, 1), (1, -2, 1)]
FOUR: Source = [Fraction(1, 4)] * 4, [(-1, -1, 1, 1), (-1, 1, -1, 1), (1, -1, -1, 1)]
SURE: Source = [Fraction(1)], []


@dataclass(frozen=True)
class Design:
    """`apart`: each variable has a source to itself, and not only if it has to be independent.

    `listed`: the parameters are the values themselves. `loaded`: so are the chances.
    """

    source: Source
    apart: bool = False
    listed: bool = False
    loaded: bool = False


CERTAIN = Design(SURE)
PLAIN = Design(COIN, listed=True), Design(COIN, apart=True), Design(COIN), Design(FOUR)
RICHER = (
    Design(THREE, listed=True),
    Design(SKEWED, apart=True),
    Design(FOUR, listed=True),
    Design(COIN, listed=True, loaded=True),
    Design(THREE),
    Design(FOUR, listed=True, loaded=True),
)


def needs_space(context: Context, statement: Relation) -> bool:
    relations = context.meaning.relation(statement), *context.facts
    return bool(context.laws) or any(has_chance(t) for r in relations for t in r.terms)


class Sampler(Evaluator):
    """Evaluates terms about random names, at the first outcome."""

    def value(self, term: Term, rows: Rows | None = None) -> Value:
        return super().value(lowered(term), {OUTCOME: 1} | (rows or {}))


class Spaces:
    """As `Points`, over one design after another."""

    def __init__(self, context: Context, statement: Relation, counts: Values) -> None:
        self.context, self.statement, self._counts = context, statement, counts
        self.trial_work = 400_000
        self._searches: dict[tuple[int, bool, bool], _Points] = {}

    @property
    def met(self) -> list[Trial]:
        trials = (trial for points in self._searches.values() for trial in points.met)
        varied = sorted(trials, key=lambda trial: trial.layout.counts[OUTCOMES] == ONE)
        return [replace(trial, evaluator=Sampler(trial.evaluator.point)) for trial in varied]

    def _each(self, designs: Iterable[Design], refuting: bool, ties: bool) -> Iterator[_Points]:
        """A search for each design that differs from the others."""
        with suppress(Rejected):
            for tied in (False, True) if ties and space(self.context, True).tied else (False,):
                found = space(self.context, tied)
                names = (name for name in self.context.names | self._core.free if name.random)
                tabled = not found.drawn.issuperset(
                    set(names) - set(self.context.meaning.definitions)
                )
                for design in designs if tabled else [CERTAIN]:
                    if (key := (id(design), refuting, tied)) not in self._searches:
                        self._searches[key] = _Points(self, found, design, refuting, tied)
                    yield self._searches[key]

    @property
    def _core(self) -> Relation:
        return self.context.meaning.relation(self.statement)

    def witness(self) -> Witness | None:
        designs = CERTAIN, *PLAIN, *RICHER
        for effort in (Effort((2, 3), (0,)), Effort((2, 3, 1, 4), (1, 2, 4, 3, 5))):
            for points in self._each(designs, refuting=False, ties=True):
                with suppress(Exhausted), budget(self.trial_work):
                    for trial in points.trials(effort):
                        with suppress(Rejected):
                            return judge.witness(self.context, points.point(trial), solution)
        return None

    def counterexample(self, effort: Effort) -> Counterexample | None:
        if effort is ORDINARY:
            designs, effort = PLAIN, Effort((2, 3), (0, 1))
        elif effort is DEGENERATE:
            designs, effort = (*RICHER, *PLAIN, CERTAIN), Effort((2, 3), (1, 3, 2, 9, 4))
        else:
            designs, effort = (*PLAIN, *RICHER), Effort((1, 2, 3, 4, 5), range(13), edges=True)
        for points in self._each(designs, refuting=True, ties=True):
            with suppress(Exhausted), budget(self.trial_work):
                if found := points.counterexample(effort):
                    return found
        return None

    def counterexample_downhill(self) -> Counterexample | None:
        searches = self._each([RICHER[0]], refuting=True, ties=False)
        return next(filter(None, (points.counterexample_downhill() for points in searches)), None)


class _Points(Points):
    """The points of one design."""

    def __init__(self, owner: Spaces, found: Space, design: Design, refuting: bool, tied: bool):
        claim = found.relation(owner._core) if refuting else Relation(ZERO, "=", ZERO)
        fixed: Values = {OUTCOMES: ONE} | ({TIED: ONE} if tied else {})
        super().__init__(found.plain.about(claim), claim, owner._counts | fixed)
        self.owner, self.space, self.design = owner, found, design
        self.trial_work *= 2
        self._designed: dict[int, Layout | None] = {}

    def point(self, trial: Trial) -> Values:
        """Without the parameters."""
        algebra = Algebra(values=trial.point)
        return {
            cell: algebra.form(value).term
            if value.free and isinstance(cell, Sym | tuple)
            else value
            for cell, value in trial.point.items()
            if not (isinstance(cell, Sym) and cell.base == PARAMETER)
        }

    def _judged(self, trial: Trial) -> Counterexample:
        return judge.counterexample(
            self.owner.context, self.owner.statement, self.point(trial), solution
        )

    def _layout(self, size: int, turn: int) -> Layout | None:
        """From the layout with one outcome, which shows the variables that are read."""
        if not (bare := super()._layout(size, turn)):
            return None
        if id(bare) not in self._designed:
            self._designed[id(bare)] = None
            if table := self._table(bare):
                layout = lay_out(
                    self.context, self.core, bare.counts | table, count(2), self.closed
                )
                self._designed[id(bare)] = layout and _simplified(layout, self.context.values)
        return self._designed[id(bare)]

    def _table(self, bare: Layout) -> Values | None:
        """The number of outcomes, their chances, and each variable's values, in parameters."""
        read = [c for c in bare.cells if isinstance(c, tuple) and c[0].sup.endswith(MARK)]
        places = [(replace(name, random=True, sup=name.sup[:-1]), rows[1:]) for name, rows in read]
        evaluator = Evaluator(bare.counts | self.context.values)
        groups: dict[Place, list[int]] = {place: [] for place in places}
        model: dict[Place, Place] = {}  # whose law a variable copies
        for given in self.space.independences:
            members = self.space.members(given, evaluator)
            members = [[p for p in ps if p[0] not in self.space.drawn] for ps in members]
            for own in members:
                for place, first in zip(own, members[0] if given.identical else own, strict=False):
                    model[place] = (
                        model.get(first, first) if given.identical else model.get(place, place)
                    )
                    groups.setdefault(place, [])
            for place, marks in groups.items():
                marks.append(next((k for k, own in enumerate(members) if place in own), 0))
        depth = max(map(len, groups.values()), default=0)
        keys = {
            p: p if self.design.apart else (0,) * (depth - len(m)) + tuple(m)
            for p, m in groups.items()
        }
        sources = list(dict.fromkeys(keys.values()))
        chances, columns = self.design.source
        if len(chances) ** len(sources) > MAX_OUTCOMES:
            return None
        outcomes = list(product(range(len(chances)), repeat=len(sources)))
        names: dict[object, Sym] = {}

        def parameter(*key: object) -> Term:
            return names.setdefault(key, Sym(PARAMETER, str(len(names))))

        def chance(source: object, side: int) -> Term:
            if not self.design.loaded:
                return number(chances[side])
            first = next(model.get(p, p) for p in keys if keys[p] == source)
            weights = [parameter("weight", first, k) for k in range(1, len(chances))]
            return weights[side - 1] if side else sub(ONE, add(*weights))

        def value(place: Place, side: int) -> Term:
            own = model.get(place, place)
            if self.design.listed:
                return parameter(own, side)
            # The k-th variable of a source takes k columns, as in a Cholesky factor.
            rank = [model.get(p, p) for p in keys if keys[p] == keys[place]].index(own)
            used = enumerate(columns[: rank + 1] if self.design.source is FOUR else columns, 1)
            return add(
                parameter(own, 0), *(mul(number(c[side]), parameter(own, k)) for k, c in used)
            )

        table: Values = {OUTCOMES: number(len(outcomes))}
        for k, sides in enumerate(outcomes, 1):
            table[CHANCE, (k,)] = mul(*map(chance, sources, sides))
            table |= {at_outcome(p, k): value(p, sides[sources.index(keys[p])]) for p in keys}
        return table


def _simplified(layout: Layout, data: Values) -> Layout | None:
    """With each equation in normal form, and those that can be solved once and for all solved."""
    fixed, facts = dict(layout.counts), [c for c in layout.facts if c.allowed != NULL]
    algebra = Algebra(values=fixed | data)
    waiting = [
        algebra.form(substitute(c.gap, {index: number(k) for index, k in c.rows.items()}))
        for c in layout.facts
        if c.allowed == NULL
    ]
    waiting = list(dict.fromkeys(form / form.lead for form in waiting if form))
    while solved := min(_solutions(waiting), key=lambda s: s[0], default=None):
        _, atom, value = solved
        fixed[_cell(atom.term)] = value.term
        waiting = [new for form in waiting if (new := form.replaced(atom, value))]
    if any(not form.free for form in waiting):
        return None

    def cells(found: Iterable[Cell]) -> list[Cell]:
        inner = (cells(_read(fixed[c])) if c in fixed else [c] for c in found)
        return list(dict.fromkeys(cell for part in inner for cell in part))

    facts += (Check(form.term, {}, NULL, _read(form.term)) for form in waiting)
    facts = [replace(check, cells=cells(check.cells)) for check in facts]
    if any(not check.passes(Evaluator(fixed | data)) for check in facts if not check.cells):
        return None
    every = cells([*layout.cells, *(c for value in fixed.values() for c in _parameters(value))])
    return Layout(fixed, [check for check in facts if check.cells], layout.claims, every)


def _solutions(equations: list[Form]) -> Iterator[tuple[object, Atom, Form]]:
    """The ways to solve an equation for a cell, each with its cost. A factor may be chosen."""
    buried = {
        a for form in equations for atom in form.atoms for arg in atom.args for a in within(arg)
    }
    buried |= {atom for form in equations for atom in form.denominator.atoms}
    for form in equations:
        factors = [p for p, k in form.factors[1] if k > 0]
        for p in factors:
            if len(factors) > 1 and len(p) == 1:
                continue  # a choice between names is left to chance
            for atom in p.atoms:
                if atom.kind in ("name", "entry") and atom not in buried and p.degree(atom) == 1:
                    low, slope = p.coefficients(atom)
                    if slope.value:
                        own = isinstance(atom.term, Sym) and atom.term.base == PARAMETER
                        cost = (
                            len(factors) > 1,
                            len(p) > 2,
                            not own,
                            len(p),
                            p.lead != -low.lead if low else False,
                        )
                        yield cost, atom, -low / slope


def _cell(term: Term) -> Cell:
    if isinstance(term, Entry):
        return term.name, tuple(int(constant(arg) or 0) for arg in term.args)
    assert isinstance(term, Sym)
    return term


def _read(term: Term) -> list[Cell]:
    """The cells of a term whose subscripts are numbers."""
    return [_cell(part) for part in term.walk() if isinstance(part, Sym | Entry)]


def _parameters(term: Term) -> list[Cell]:
    return sorted((name for name in term.free if name.base == PARAMETER), key=str)

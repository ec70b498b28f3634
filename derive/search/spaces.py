"""The search for a small probability space that meets a context, or in which a statement fails.

It takes one design of `sources` after another. The design's parameters are then drawn and solved
for, as the fixed names are.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import count

from derive.kernel import Context, Counterexample, Exhausted, Rejected, Witness, budget, judge
from derive.kernel.algebra import Algebra
from derive.kernel.chance import has_chance
from derive.kernel.evaluation import Cell, Evaluator, Rows, Value
from derive.kernel.outcomes import MARK, OUTCOME, OUTCOMES, lowered
from derive.kernel.ring import Atom, Form
from derive.kernel.signs import NULL
from derive.kernel.spaces import TIED, space
from derive.search.ideal import within
from derive.search.layout import Check, Layout, Values, counting_entry, lay_out
from derive.search.outcomes import merged
from derive.search.pinned import solution
from derive.search.points import DEGENERATE, LONG, ORDINARY, Effort, Points, Trial
from derive.search.sources import (
    CERTAIN,
    EVENTS,
    NAMED,
    PARAMETER,
    PLAIN,
    RICHER,
    Design,
    Tabulation,
)
from derive.terms import (
    ONE,
    ZERO,
    Apply,
    Call,
    Entry,
    Matrix,
    Relation,
    Sym,
    Term,
    constant,
    number,
    substitute,
    subterms,
)
from derive.terms.chance import is_moment, is_random

DESIGN_WORK = 250_000


def needs_space(context: Context, statement: Relation) -> bool:
    relations = context.meaning.relation(statement), *context.facts
    return bool(context.laws) or any(has_chance(t) for r in relations for t in r.terms)


def _levels(*relations: Relation) -> dict[Sym, list[Term]]:
    """The values that events such as X = 1 name for each variable: at least two."""
    names = frozenset[Sym]().union(*(relation.free for relation in relations))
    found: dict[Sym, list[Term]] = {}
    for event in (t for t in subterms(Call, *relations) if t.name == "delta"):
        value, variable = sorted(event.args, key=is_random)
        name = variable.name if isinstance(variable, Entry | Apply) else variable
        is_fixed = value.free <= names and not (is_random(value) or subterms(Entry, value))
        if isinstance(name, Sym) and name.random and is_fixed:
            found[name] = list(dict.fromkeys([*found.get(name, ()), value]))
    for values in found.values():
        values += [] if values[1:] else [ONE if values[0] == ZERO else ZERO]
    return found


class Sampler(Evaluator):
    """Evaluates terms about random names, at the first outcome."""

    def value(self, term: Term, rows: Rows | None = None) -> Value:
        return super().value(lowered(term), {OUTCOME: 1} | (rows or {}))


class Spaces:
    """As `Points` is, for a problem with random names."""

    trial_work = DESIGN_WORK

    def __init__(self, context: Context, statement: Relation, counts: Values) -> None:
        self.context, self.statement, self.counts = context, statement, counts
        self.core = context.meaning.relation(statement)
        moments = (t for t in subterms(Call, self.core, *context.facts) if t.name == "E")
        self.conditions = {name for m in moments for given in m.args[1:] for name in given.free}
        # A conditional moment costs the square of the number of outcomes.
        self._sizes: tuple[int, ...] = (1, 2) if self.conditions else (2, 3)
        if subterms(Matrix, self.core, *context.facts):
            self._sizes = (1, 2, 3)
        # Where the givens are all chances of events, it is the chances that have to be solved for.
        said = subterms(Call, *context.hypotheses)
        is_of_events = {t.name for t in said if is_moment(t)} == {"P"} and not context.laws
        self.levels = _levels(self.core, *context.facts)
        self._first = [EVENTS if is_of_events else NAMED] * bool(self.levels)
        self._searches: dict[tuple[Design, bool, bool], _Points] = {}

    @property
    def met(self) -> list[Trial]:
        trials = (trial for points in self._searches.values() for trial in points.met)
        varied = sorted(
            trials, key=lambda trial: (trial.turn, trial.layout.counts[OUTCOMES] == ONE)
        )
        return [replace(trial, evaluator=Sampler(trial.evaluator.point)) for trial in varied]

    def _each(self, designs: Iterable[Design], refuting: bool = True) -> Iterator[_Points]:
        """A search for each design. One is enough if every random name has a named law."""
        names = {name for r in (self.core, *self.context.facts) for name in r.free if name.random}
        with suppress(Rejected):
            drawn: set[Sym] = set()
            for tied in (False, True):
                found = space(self.context, tied)
                if tied and not (found.tied or found.copies or found.drawn != drawn):
                    return
                drawn = found.drawn
                for design in designs if names - found.drawn else [CERTAIN]:
                    if (key := (design, refuting, tied)) not in self._searches:
                        self._searches[key] = _Points(self, *key)
                    yield self._searches[key]

    def witness(self) -> Witness | None:
        for effort in (Effort(self._sizes[:2], (0, 13)), Effort((2, 3, 1, 4), (1, 2, 4, 3, 5))):
            for points in self._each((*self._first, CERTAIN, *PLAIN, *RICHER), refuting=False):
                with suppress(Exhausted), budget(DESIGN_WORK):
                    for trial in points.trials(effort):
                        with suppress(Rejected):
                            return judge.witness(self.context, points.point(trial), solution)
        return None

    def ordinary(self) -> list[Trial]:
        """A few points with nothing special about them."""
        for points in self._each(PLAIN):
            with suppress(Exhausted), budget(DESIGN_WORK // 2):
                list(points.trials(Effort(self._sizes[1:2], (0, 1))))
        return self.met

    def counterexample(self, effort: Effort, plainly: bool = True) -> Counterexample | None:
        designs: Iterable[Design] = (*RICHER, *PLAIN, CERTAIN)
        if effort is ORDINARY:
            designs, effort = (
                (*self._first, *PLAIN),
                Effort(self._sizes, (0, 1, 13, 14, 26)[: 3 + len(self.context.counts)]),
            )
        elif effort is DEGENERATE:
            effort = Effort(self._sizes, (1, 3, 2, 9))
        elif effort is LONG:
            designs, effort = PLAIN, Effort((3, 4, 5), (0, 1))
        else:
            effort = Effort((1, 2, 3, 4), range(13), edges=True)
        for size in effort.sizes:
            for points in self._each(designs):
                with suppress(Exhausted), budget(DESIGN_WORK):
                    if found := points.counterexample(replace(effort, sizes=[size]), plainly):
                        return found
        return None

    def counterexample_downhill(self) -> Counterexample | None:
        found = (points.counterexample_downhill() for points in self._each(RICHER[:3:2]))
        return next(filter(None, found), None)


class _Points(Points):
    """The points of one design."""

    def __init__(self, owner: Spaces, design: Design, refuting: bool, tied: bool) -> None:
        self.owner, self.space, self.design = owner, space(owner.context, tied), design
        claim = self.space.relation(owner.core) if refuting else Relation(ZERO, "=", ZERO)
        fixed: Values = {OUTCOMES: ONE, TIED: ONE} if tied else {OUTCOMES: ONE}
        plain = self.space.plain
        # A variable that is whole is no size, which the search would choose before all else.
        kept = [h for h in plain.hypotheses if not (counting_entry(h) and OUTCOME in h.left.free)]
        if len(kept) < len(plain.hypotheses):
            plain = Context(plain.data).about(*plain.subjects).given(*kept)
        super().__init__(plain.about(claim), claim, owner.counts | fixed)
        self.trial_work *= 2
        self._designed: dict[int, Layout | None] = {}

    def point(self, trial: Trial) -> Values:
        """Without the parameters, and with outcomes that look the same taken together."""
        algebra = Algebra(values=trial.point)
        return merged({
            cell: value if isinstance(cell, Apply) or not value.free else algebra.form(value).term
            for cell, value in trial.point.items()
            if not (isinstance(cell, Sym) and cell.base == PARAMETER)
        })  # fmt: skip

    def _judged(self, trial: Trial) -> Counterexample:
        context, statement = self.owner.context, self.owner.statement
        return judge.counterexample(context, statement, self.point(trial), solution)

    def _layout(self, size: int, turn: int) -> Layout | None:
        """From the layout with one outcome, which shows the variables that are read."""
        if not (bare := super()._layout(size, turn)):
            return None
        if id(bare) not in self._designed:
            self._designed[id(bare)] = None
            cells = [c for c in bare.cells if isinstance(c, tuple) and c[0].sup.endswith(MARK)]
            places = [(replace(n, random=True, sup=n.sup[:-1]), rows[1:]) for n, rows in cells]
            tabulation = Tabulation(self.design, places, self.owner.conditions)
            tabulation.separate(self.space, Evaluator(bare.counts | self.context.values))
            levels = self.owner.levels
            if table := tabulation.joint_table(levels) if self.design.named else tabulation.table():
                layout = lay_out(
                    self.context, self.core, bare.counts | table, count(2), self.closed
                )
                self._designed[id(bare)] = layout and _simplified(layout, self.context)
        return self._designed[id(bare)]


def _simplified(layout: Layout, context: Context) -> Layout | None:
    """With the equations between moments in normal form, and solved once and for all if need be."""
    fixed = dict(layout.counts)
    moments = [c for c in layout.facts if c.allowed == NULL and OUTCOMES in c.gap.free]
    facts, algebra = (
        [c for c in layout.facts if c not in moments],
        Algebra(values=fixed | context.values),
    )
    gaps = (substitute(c.gap, {index: number(k) for index, k in c.rows.items()}) for c in moments)
    waiting = list(dict.fromkeys(form / form.lead for form in map(algebra.form, gaps) if form))
    while solved := min(_solutions(waiting), key=lambda found: found[0], default=None):
        _, atom, value = solved
        fixed[_cell(atom.term)] = value.term
        waiting = [new for form in waiting if (new := form.replaced(atom, value))]

    def cells(found: Iterable[Cell]) -> list[Cell]:
        known = fixed | context.values
        inner = (cells(_read(known[cell])) if cell in known else [cell] for cell in found)
        return list(dict.fromkeys(cell for part in inner for cell in part))

    facts += (Check(form.term, {}, NULL, _read(form.term)) for form in waiting)
    facts = [replace(check, cells=cells(check.cells)) for check in facts]
    if not all(check.cells or check.passes(Evaluator(fixed | context.values)) for check in facts):
        return None
    parameters = {name for value in fixed.values() for name in value.free if name.base == PARAMETER}
    every = cells([*layout.cells, *sorted(parameters, key=str)])
    return Layout(fixed, [check for check in facts if check.cells], layout.claims, every)


def _solutions(equations: list[Form]) -> Iterator[tuple[tuple[int, ...], Atom, Form]]:
    """The ways to solve an equation, or a factor of it, for a cell. Each comes with its cost."""
    buried = {atom for form in equations for atom in form.denominator.atoms}
    buried |= {
        a
        for form in equations
        for top in form.atoms
        for a in within(form.ring.of(top))
        if a is not top
    }
    for form in equations:
        factors = [p for p, k in form.factors[1] if k > 0]
        for p in factors:
            if len(factors) > 1 and len(p) == 1:
                continue  # a choice between names is left to chance
            for atom in p.atoms:
                if atom.kind in ("name", "entry") and atom not in buried and p.degree(atom) == 1:
                    low, slope = p.coefficients(atom)
                    if slope.value:
                        value = -low / slope
                        own = isinstance(atom.term, Sym) and atom.term.base == PARAMETER
                        negative = bool(value) and value.lead < 0
                        yield (len(factors) > 1, len(p) > 2, not own, len(p), negative), atom, value


def _cell(term: Term) -> Cell:
    if isinstance(term, Entry):
        return term.name, tuple(int(constant(arg) or 0) for arg in term.args)
    assert isinstance(term, Sym)
    return term


def _read(term: Term) -> list[Cell]:
    """The cells of a term whose subscripts are numbers."""
    return [_cell(part) for part in term.walk() if isinstance(part, Sym | Entry)]

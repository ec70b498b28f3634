"""The search for points that meet a context, and among them for one where a statement fails."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from itertools import chain, cycle, groupby
from random import Random

from derive.kernel import (
    Context,
    Counterexample,
    Exhausted,
    Rejected,
    Witness,
    applications,
    budget,
    judge,
)
from derive.kernel.algebra import difference
from derive.kernel.evaluation import Cell, Evaluator
from derive.kernel.signs import NULL
from derive.search.descent import downhill
from derive.search.designs import Designer
from derive.search.drawing import (
    CONTRASTS,
    FLAT,
    FRACTIONS,
    IDENTITIES,
    KINDS,
    MIXED,
    PLAIN,
    POSITIVE,
    SMALL,
    ZEROS,
    Kind,
)
from derive.search.layout import Check, Layout, Values, counting_entry, lay_out, made_whole
from derive.search.pinned import Valuer, solution, valued
from derive.search.solving import solve
from derive.search.unknowns import filled, polynomials, vanishing
from derive.terms import Bound, Num, Relation, Sym, Term, constant, number, subterms

TRIAL_WORK = 80_000
MAX_COUNT = 300
GROUPS = (2, 1, 3), (1, 2), (1,), (0, 2), (4, 3, 5)  # for the entries that count rows


@dataclass(frozen=True)
class Effort:
    """The numbers of rows to try, and the turns at each. A turn picks a kind of values."""

    sizes: Sequence[int]
    turns: Sequence[int]
    edges: bool = False  # also move some trials to the edge of an inequality


ORDINARY = Effort((3, 2, 1), (0, 1, 5))
DEGENERATE = Effort((1, 2, 3, 4), range(2, len(KINDS)), edges=True)
LONG = Effort((5, 13, 40), (1, 5, 6, 7))
LARGE = Effort((2, 3, 4, 5, 6, 8, 11, 13, 17, 24, 40), range(3 * len(KINDS)), edges=True)


@dataclass(frozen=True)
class Trial:
    """Values that meet the context, as far as the search can tell."""

    layout: Layout
    values: Values
    evaluator: Evaluator
    turn: int

    @property
    def size(self) -> int:
        return max((int(constant(k) or 0) for k in self.layout.counts.values()), default=0)

    @property
    def point(self) -> Values:
        return filled(self.layout.counts | self.values)

    @property
    def fails(self) -> bool:
        return any(claim.passes(self.evaluator) is False for claim in self.layout.claims)

    @property
    def clutter(self) -> int:
        """How far the values are from plain."""
        sizes = map(constant, self.values.values())
        return sum(
            99 if v is None else abs(v.numerator) + 2 * (v.denominator + (v < 0)) for v in sizes
        )


class Points:
    """A seeded stream of trials. `met` collects them. `counts` are known to be forced."""

    def __init__(self, context: Context, statement: Relation, counts: Values | None = None) -> None:
        self.context, self.statement = context, statement
        self.core = context.meaning.relation(statement)
        self.random = Random(0)
        self.met: list[Trial] = []
        self._integers = {s for s in map(made_whole, context.facts) if isinstance(s, Sym)}
        whole = context.counts | self._integers
        equations = (fact for fact in context.facts if fact.op == "=" and fact.left in whole)
        self._given_counts: Values = (counts or {}) | {
            e.left: e.right for e in equations if isinstance(e.left, Sym) and not e.right.free
        }
        self._counts = sorted(whole - self._given_counts.keys(), key=str)
        self._applications = applications(self.core, *context.facts)
        self._grouped = any(map(counting_entry, context.facts))
        rows = sum(int(constant(count) or 0) for count in self._given_counts.values())
        self.trial_work = TRIAL_WORK + 3000 * (rows + len(context.values))
        self.closed = Valuer(context)
        self._bounds = bounds = subterms(Bound, self.core, *context.facts)
        self.trial_work += 5 * TRIAL_WORK * bool(bounds)
        self._vanishing = vanishing(bounds)
        self._layouts: dict[object, Layout | None] = {}

    @cached_property
    def _designer(self) -> Designer:
        return Designer(self.context, self.random)

    def witness(self) -> Witness | None:
        first = self._trials(
            [*[2] * bool(self._designer.matrices), 3, 4, 2, 1, 6, 13, *self._large],
            (5, 4, 0, 1) if self._given_counts else (0, 5, 4, 1),
        )
        is_design = self._counts and sum(fact.op == "=" for fact in self.context.facts) > 2
        designed = self._trials([4] if is_design else [], [KINDS.index(CONTRASTS)])
        last = self._trials(range(1, 6), DEGENERATE.turns)
        small = self._trials((1, 2) if self._bounds else (), (0, 2))  # their values are dear
        quick = chain(self.met.copy(), self._identities(), self._fractions())
        for trial in chain(quick, small, designed, first, last):
            with suppress(Rejected):
                return judge.witness(self.context, trial.point, solution)
        return None

    def _identities(self) -> Iterator[Trial]:
        """They meet most that is said of matrices, with nothing to solve for."""
        if self._designer.matrices and (layout := self._layout(2, 0)):
            values = IDENTITIES.draw(layout.cells, list, self.random)
            yield Trial(layout, values, Evaluator(values | layout.counts | self.context.values), 0)

    def _fractions(self) -> Iterator[Trial]:
        """An unknown function is often a probability, as is a small constant."""
        return self._trials([1] if self._applications else [], [KINDS.index(FRACTIONS)] * 2)

    def ordinary(self) -> list[Trial]:
        """A few points with nothing special about them."""
        return list(self._trials((3, 4), (0, 1)))

    def counterexample(self, effort: Effort, plainly: bool = True) -> Counterexample | None:
        return self._first_failure(self.trials(effort), plainly)

    def trials(self, effort: Effort) -> Iterator[Trial]:
        sizes = [*effort.sizes, *self._large] if effort in (LONG, LARGE) else effort.sizes
        trials = self._trials(
            sizes if self._counts else sizes[: 2 if effort is ORDINARY else 4], effort.turns
        )
        if effort is ORDINARY:
            trials = chain(trials, self._fractions())
        if effort.edges:
            trials = (t for trial in trials for t in (trial, *self._on_an_edge(trial)))
        return trials

    def counterexample_downhill(self) -> Counterexample | None:
        """For an inequality, from a few ordinary points."""
        starts = self._trials((3, 4), (0, 1))
        return self._first_failure(lower for trial in starts for lower in self._below(trial))

    def _below(self, trial: Trial) -> Iterator[Trial]:
        fixed = trial.layout.counts | self.context.values
        for values in downhill(trial.layout, trial.values, fixed):
            yield replace(trial, values=values, evaluator=Evaluator(values | fixed))

    def _first_failure(
        self, trials: Iterable[Trial], plainly: bool = True
    ) -> Counterexample | None:
        for trial in trials:
            with suppress(Exhausted, Rejected), budget(10 * self.trial_work):
                if trial.fails:
                    found = self._judged(trial)
                    with suppress(Exhausted, Rejected):
                        found = self._judged(self._plainest(trial)) if plainly else found
                    return found
        return None

    def _judged(self, trial: Trial) -> Counterexample:
        return judge.counterexample(self.context, self.statement, trial.point, solution)

    @cached_property
    def _numerals(self) -> list[Fraction]:
        gaps = map(difference, (*self.context.facts, self.core))
        return sorted({numeral.value for numeral in subterms(Num, *gaps)})

    @cached_property
    def _near(self) -> list[Term]:
        """The values that the problem's own numbers suggest."""
        near = (v + d for v in self._numerals for d in (0, 1, -1, v / 100, -v / 100, v, -2 * v))
        return [*map(number, near)] or MIXED

    @property
    def _large(self) -> list[int]:
        """The sizes that they suggest."""
        whole = (int(v) for v in self._numerals if 2 < v < MAX_COUNT and self._counts)
        return [v + d for v in whole for d in (0, 1)][-8:]

    def _trials(self, sizes: Iterable[int], turns: Sequence[int]) -> Iterator[Trial]:
        for size in sizes:
            for turn in turns if size < 7 else turns[:8]:
                trial = None
                with suppress(Exhausted, Rejected), budget(self.trial_work):
                    if layout := self._layout(size, turn):
                        values = _kind(turn).draw(layout.cells, lambda: self._near, self.random)
                        trial = self._repaired(layout, values, turn)
                if trial:
                    self.met.append(trial)
                    yield trial
                    if not (trial.values or self._grouped):
                        break

    def _layout(self, size: int, turn: int) -> Layout | None:
        """With counts of about this size that meet the facts about counts."""
        several, grouped = len(self._counts) > 1 or bool(self._integers), self._grouped
        functions = polynomials(size, self._applications, self._vanishing)
        for attempt in range(30 if several or grouped else 1):
            least = 1 if several and (attempt or turn) else size
            below = least - (3 if turn else 0)  # for a whole number that is no count
            key = tuple(
                self.random.randint(below if name in self._integers else least, size + attempt // 8)
                for name in self._counts
            )
            groups = GROUPS[(turn + attempt) % len(GROUPS)] if grouped else ()
            if (slot := (key, groups, *functions.values())) not in self._layouts:
                self._layouts[slot] = None
                counts = self._given_counts | dict(zip(self._counts, map(number, key), strict=True))
                counts |= functions
                self._layouts[slot] = lay_out(
                    self.context, self.core, counts, cycle(groups), self.closed
                )
            if layout := self._layouts[slot]:
                return layout
        return None

    def _repaired(self, layout: Layout, values: Values, turn: int) -> Trial | None:
        """Draw again a cell of each fact that fails, a few times over."""
        if self._designer.matrices:
            values = self._designer.improved(layout, values)
            trial = Trial(
                layout, values, Evaluator(values | layout.counts | self.context.values), turn
            )
            if all(check.passes(trial.evaluator) for check in layout.facts):
                return trial
        for attempt in range(1 if self._designer.matrices else 8):
            trial, failing = self._solved(layout, values, turn + attempt)
            if not failing:
                return trial
            for check in failing:
                pool = self.random.choice((POSITIVE, POSITIVE, SMALL, MIXED, MIXED, self._near))
                values[self.random.choice(check.cells)] = self.random.choice(pool)
        return None

    def _solved(
        self, layout: Layout, values: Values, turn: int, *edges: Check
    ) -> tuple[Trial, list[Check]]:
        """The values with one cell changed for each equation, and the facts that they break."""
        equations = [*(check for check in layout.facts if check.allowed == NULL), *edges]
        fixed, tied = layout.counts | self.context.values, _kind(turn) is FLAT
        orderly = tied or _kind(turn) in (ZEROS, CONTRASTS)
        unknowns, taken = list[Cell](), set[Cell]()
        for stage in _stages(equations) if orderly else [equations]:
            start = len(unknowns)
            for check in sorted(stage, key=lambda check: len(check.cells)):
                if free := [cell for cell in check.cells if cell not in taken]:
                    names = [c for c in free if isinstance(c, Sym) and (orderly or turn % 2 == 0)]
                    by_row = orderly and not names
                    unknowns.append(
                        _first_row(free) if by_row else self.random.choice(names or free)
                    )
                    taken.add(unknowns[-1])
            if unknowns[start:]:
                values = valued(solve(stage, values, unknowns[start:], fixed, self.random, tied))
        trial = Trial(layout, values, Evaluator(values | fixed, self.closed), turn)
        for facts in layout.by_cost:
            if failing := [check for check in facts if not check.passes(trial.evaluator)]:
                return trial, failing
        return trial, []

    def _on_an_edge(self, trial: Trial) -> list[Trial]:
        """A claim may fail only at its own edge, or at the edge of a given."""
        edges = [claim.edge() for claim in trial.layout.claims if claim.allowed != NULL]
        edges += [fact for fact in trial.layout.facts if fact.is_weak]
        if edges and len(self.met) % 3 == 0 and len(trial.values) < 30:
            with suppress(Exhausted, Rejected), budget(TRIAL_WORK // 4):
                turn, edge = self.random.randrange(2), self.random.choice(edges)
                moved, failing = self._solved(trial.layout, trial.values, turn, edge)
                return [] if failing else [moved]
        return []

    def _plainest(self, trial: Trial) -> Trial:
        """The same failure with fewer rows, then with plainer numbers, equal ones together."""
        with suppress(Exhausted), budget(TRIAL_WORK):
            smaller = self._trials(range(1, min(trial.size, 4)), range(2))
            trial = next((other for other in smaller if other.fails), trial)
            for size in range(trial.size - 1, 3, -1):
                if not (other := next(self._trials([size], [trial.turn]), None)) or not other.fails:
                    break
                trial = other
        equal: dict[Term, list[Cell]] = {}
        for cell in trial.layout.cells:
            equal.setdefault(trial.values[cell], []).append(cell)
        together = [cells for cells in equal.values() if len(cells) > 2]
        with suppress(Exhausted), budget(TRIAL_WORK):
            for cells in (*together, *([cell] for cell in trial.layout.cells)):
                trial = self._plainer(trial, cells)
        return trial

    def _plainer(self, trial: Trial, cells: list[Cell]) -> Trial:
        value = trial.values[cells[0]]
        for plain in PLAIN[: PLAIN.index(value) if value in PLAIN else 4]:
            values = trial.values | dict.fromkeys(cells, plain)
            other, failing = self._solved(trial.layout, values, 0)
            if not failing and other.clutter < trial.clutter and other.fails:
                return other
        return trial


def _kind(turn: int) -> Kind:
    return KINDS[turn % len(KINDS)]


def _columns(cells: Iterable[Cell]) -> list[Sym]:
    return sorted({cell[0] for cell in cells if isinstance(cell, tuple)}, key=str)


def _stages(equations: list[Check]) -> list[list[Check]]:
    """One column at a time, and the names last: Σx and Σx², then Σy and Σxy, then the slope."""

    def stage(check: Check) -> tuple[bool, str]:
        has_name = any(isinstance(cell, Sym) for cell in check.cells)
        return has_name, "" if has_name else str(_columns(check.cells)[-1])

    return [list(checks) for _, checks in groupby(sorted(equations, key=stage), stage)]


def _first_row(cells: list[Cell]) -> Cell:
    """The earliest cell of the last column, so that columns vary in the same few rows."""
    return next(cell for cell in cells if _columns([cell]) == _columns(cells)[-1:])

"""The search for points that meet a context, and among them for one where a statement fails."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache
from random import Random

from derive.kernel import Context, Counterexample, Exhausted, Rejected, Witness, budget, judge
from derive.kernel.algebra import difference
from derive.kernel.evaluation import ANY, Cell, Evaluator, Rows, Signs, Undefined, signs
from derive.kernel.signs import ALLOWED, NULL
from derive.search.solving import solve
from derive.terms import Binder, Entry, Num, Relation, Sym, Term, add, constant, number

Pool = Sequence[Term]
Values = dict[Cell, Term]


def _pool(text: str) -> Pool:
    return [number(Fraction(word)) for word in text.split()]


PLAIN = _pool("0 1 2 -1 3")
POSITIVE = _pool("1 2 3 4 5 7 8 11")
MIXED = _pool("-7 -5 -3 -2 -1 0 1 2 3 4 6 1/2 -1/2 1/3 3/2")
SMALL = _pool("1/2 1/3 2/3 1/4 3/4 1/5 1/10 9/10")
WIDE = _pool("1/1000 -1/1000 1/30 99/100 101/100 30 -30 1000 -1000 1 -1")
POOLS = POSITIVE, MIXED, SMALL, PLAIN[:2], PLAIN[:1], POSITIVE, WIDE, MIXED, PLAIN
TRIAL_WORK = 60_000
MAX_COUNT = 300


@dataclass(frozen=True, eq=False)
class _Test:
    """One row of a relation: the signs allowed for its gap, and the cells that it reads."""

    gap: Term
    rows: Rows
    allowed: Signs
    cells: list[Cell]

    def signs(self, evaluator: Evaluator) -> Signs | None:
        try:
            return signs(evaluator.value(self.gap, self.rows))
        except Undefined:
            return None

    @property
    def is_weak(self) -> bool:
        return len(self.allowed) == 2 and 0 in self.allowed

    def just_failing(self) -> _Test:
        """The gap that is zero just past the edge of an inequality."""
        return replace(self, gap=add(self.gap, number(Fraction(sum(self.allowed), 10**9))))

    def met(self, evaluator: Evaluator) -> bool:
        found = self.signs(evaluator)
        return found is not None and (found <= self.allowed or (found == ANY and 0 in self.allowed))


@dataclass(frozen=True)
class _Table:
    """The problem at one value of each count."""

    counts: Values
    facts: list[_Test]
    claims: list[_Test]
    cells: list[Cell]


class Points:
    """A seeded stream of trials. `met` collects the points that satisfied the context."""

    def __init__(self, context: Context, statement: Relation) -> None:
        self.context, self.statement = context, statement
        self.core = context.meaning.relation(statement)
        self.random = Random(0)
        self.met: list[tuple[_Table, Values, Evaluator]] = []
        self._tables: dict[tuple[int, ...], _Table | None] = {}
        terms = (t for fact in (*context.facts, self.core) for t in difference(fact).walk())
        self._numerals = sorted({t.value for t in terms if isinstance(t, Num)})
        near = [v + d for v in self._numerals for d in (0, 1, -1, v / 100, -v / 100, v, -2 * v)]
        self._near = [number(v) for v in near] or MIXED
        self._counts = sorted(context.counts, key=str)

    def witness(self) -> Witness | None:
        trials = self._trials([3, 4, 2, 1, 6, *self._large()], 2), self._trials(range(1, 9), 12)
        for found in (self.met.copy(), *trials):
            for table, values, _ in found:
                with suppress(Rejected):
                    return judge.witness(self.context, values | table.counts)
        return None

    def counterexample(self, thorough: bool) -> Counterexample | None:
        sizes = [1, 2, 3, 4, 5, 6, 8, 11, 13, 17, 24, 40] if thorough else [3, 2, 1, 5]
        rounds = (30 if thorough else 3) if self._counts else (10 if thorough else 3)
        for table, values, evaluator in self._trials(sizes + self._large() * thorough, rounds):
            if found := self._refutes(table, values, evaluator):
                return self._plainest(table, values, found)
        return None

    def _large(self) -> list[int]:
        """The sizes that the problem's own numbers suggest."""
        whole = (int(v) for v in self._numerals if 2 < v < MAX_COUNT and self._counts)
        return [v + d for v in whole for d in (0, 1)][-8:]

    def _trials(
        self, sizes: Sequence[int], rounds: int
    ) -> Iterator[tuple[_Table, Values, Evaluator]]:
        for size in sizes:
            for turn in range(rounds if size < 7 else min(rounds, 6)):
                with suppress(Exhausted, Rejected):
                    with budget(TRIAL_WORK * (1 + len(self.context.values) // 50)):
                        table = self._table(size, turn)
                        found = table and self._meet(table, self._draw(table, turn), turn)
                    if found:
                        self.met.append(found)
                        yield found
                if table and not table.cells:
                    break

    def _table(self, size: int, turn: int) -> _Table | None:
        """Counts of about this size that meet the facts about counts."""
        several = len(self._counts) > 1
        for attempt in range(30 if several else 1):
            spread = several and (attempt or turn)
            key = tuple(
                self.random.randint(1, size + attempt // 8) if spread else size
                for _ in self._counts
            )
            if key not in self._tables:
                self._tables[key] = None
                self._tables[key] = self._lay_out(
                    dict(zip(self._counts, map(number, key), strict=True))
                )
            if table := self._tables[key]:
                return table
        return None

    def _lay_out(self, counts: Values) -> _Table | None:
        fixed = counts | self.context.values
        evaluator = Evaluator(fixed)
        read = _reader(evaluator, fixed)

        def tests(relation: Relation) -> Iterator[_Test]:
            gap = relation.left if constant(relation.right) == 0 else difference(relation)
            for rows in evaluator.each(relation.rows, {}):
                yield _Test(gap, rows, ALLOWED[relation.op], list(read(gap, rows)))

        facts = []
        for test in (test for fact in self.context.facts for test in tests(fact)):
            if test.cells:
                facts.append(test)
            elif not test.met(evaluator):
                return None
        claims = list(tests(self.core))
        return _Table(counts, facts, claims, list({c: 0 for t in facts + claims for c in t.cells}))

    def _draw(self, table: _Table, turn: int) -> Values:
        """Values of one kind. Later turns make columns constant, equal, or zero but for one row."""
        choose, values = self.random.choice, {}
        pool = (*POOLS, self._near)[turn % (len(POOLS) + 1)]
        shapes: dict[Sym, int] = {}
        shared: dict[object, Term] = {}
        for cell in table.cells:
            values[cell] = choose(pool)
            if turn > 3 and not isinstance(cell, Sym):
                name, rows = cell
                key = (cell, cell, name, rows, (name, rows[0] == 1))[
                    shapes.setdefault(name, 2 if turn == 5 else self.random.randrange(5))
                ]
                values[cell] = shared.setdefault(key, values[cell])
        return values

    def _meet(
        self, table: _Table, values: Values, turn: int, repairs: int = 8
    ) -> tuple[_Table, Values, Evaluator] | None:
        """Solve the equations, and draw again a cell of each fact that still fails."""
        equations = [test for test in table.facts if test.allowed == NULL]
        if turn % 3 == 2:  # a strict claim may fail only on its edge, or on the edge of a given
            edges = [t for t in table.claims if 0 not in t.allowed]
            edges += [t.just_failing() for t in table.claims if turn > 6 and t.is_weak]
            edges += [t for t in table.facts if turn > 2 and t.is_weak]
            equations += self.random.sample(edges, min(len(edges), 1))
        for attempt in range(repairs + 1):
            solved = self._solved(table, values, equations, turn + attempt)
            evaluator = Evaluator(solved | table.counts | self.context.values)
            failing = [test for test in table.facts if not test.met(evaluator)]
            if not failing:
                return table, solved, evaluator
            for test in failing:
                pool = self.random.choice((POSITIVE, POSITIVE, SMALL, MIXED, self._near))
                values[self.random.choice(test.cells)] = self.random.choice(pool)
        return None

    def _solved(self, table: _Table, values: Values, equations: list[_Test], turn: int) -> Values:
        unknowns: list[Cell] = []
        for test in equations:
            if free := [cell for cell in test.cells if cell not in unknowns]:
                names = [cell for cell in free if isinstance(cell, Sym) and turn % 2 == 0]
                unknowns.append(self.random.choice(names or free))
        if not unknowns:
            return dict(values)
        fixed = table.counts | self.context.values
        gaps = [(test.gap, test.rows) for test in equations]
        return solve(gaps, values, unknowns, fixed, self.random, tied=turn > 3 and turn % 2 == 1)

    def _refutes(
        self, table: _Table, values: Values, evaluator: Evaluator
    ) -> Counterexample | None:
        with suppress(Exhausted, Rejected), budget(10 * TRIAL_WORK):
            if self._fails(table, evaluator):
                return judge.counterexample(self.context, self.statement, values | table.counts)
        return None

    def _fails(self, table: _Table, evaluator: Evaluator) -> bool:
        found = ((test.signs(evaluator), test.allowed) for test in table.claims)
        return any(
            s and (not s & allowed or (s == ANY and 0 not in allowed)) for s, allowed in found
        )

    def _plainest(self, table: _Table, values: Values, found: Counterexample) -> Counterexample:
        """The same failure with fewer rows, then with plainer numbers."""
        with suppress(Exhausted), budget(TRIAL_WORK):
            largest = max((int(constant(k) or 0) for k in table.counts.values()), default=0)
            for smaller, others, evaluator in self._trials(range(1, min(largest, 4)), 2):
                if self._fails(smaller, evaluator):
                    table, values = smaller, others
                    break
            for cell in table.cells:
                for plain in PLAIN[: PLAIN.index(values[cell]) if values[cell] in PLAIN else 3]:
                    with suppress(Rejected):
                        trial = self._meet(table, values | {cell: plain}, 0, repairs=0)
                        if (
                            trial
                            and _size(trial[1]) < _size(values)
                            and self._fails(table, trial[2])
                        ):
                            values = trial[1]
                            break
        with suppress(Exhausted, Rejected):
            return judge.counterexample(self.context, self.statement, values | table.counts)
        return found


def _size(values: Values) -> float:
    """How far the values are from plain."""
    sizes = (constant(value) for value in values.values())
    return sum(
        1000 if v is None else abs(v.numerator) + 2 * v.denominator + 2 * (v < 0) for v in sizes
    )


def _reader(evaluator: Evaluator, fixed: Values) -> Callable[[Term, Rows], dict[Cell, None]]:
    """A function that lists the cells which a term reads, other than the fixed ones."""

    @cache
    def cells(term: Term, at: tuple[tuple[Sym, int], ...]) -> dict[Cell, None]:
        rows = dict(at)
        if isinstance(term, Sym | Entry):
            cell: Cell = term if isinstance(term, Sym) else (
                term.name, tuple(evaluator.whole(arg, rows) for arg in term.args)
            )  # fmt: skip
            return {} if cell in rows else read(fixed[cell], {}) if cell in fixed else {cell: None}
        if isinstance(term, Binder):
            parts = [read(term.body, inner) for inner in evaluator.each((term.over,), rows)]
        else:
            parts = [read(child, rows) for child in term.children]
        return {cell: None for part in parts for cell in part}

    def read(term: Term, rows: Rows) -> dict[Cell, None]:
        return cells(term, tuple(pair for pair in rows.items() if pair[0] in term.free))

    return read

"""Matrices that meet the givens: drawn symmetric, orthonormal and so on, or solved for."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from random import Random
from typing import Any

from flint import fmpq, fmpq_mat

from derive.kernel import Context, Exhausted, Rejected, budget
from derive.kernel.arrays import array
from derive.kernel.evaluation import Evaluator, name_of
from derive.kernel.ring import as_fraction
from derive.kernel.signs import NULL
from derive.search.drawing import MIXED, POSITIVE, SMALL
from derive.search.layout import Check, Layout, Values
from derive.search.solving import solve
from derive.terms import ONE, Call, Matrix, Sym, Term, call, number, shape, subterms

Array = Any  # fmpq_mat
ATTEMPTS = 5
SOLVING = 30_000


def _table(rows: int, columns: int, cell: Callable[[int, int], object]) -> Array:
    return fmpq_mat([[cell(i, j) for j in range(columns)] for i in range(rows)])


def general(rows: int, columns: int, random: Random) -> Array:
    return _table(rows, columns, lambda i, j: random.randint(-2, 3))


def identity(rows: int, columns: int, random: Random) -> Array:
    return _table(rows, columns, lambda i, j: int(i == j))


def diagonal(rows: int, columns: int, random: Random) -> Array:
    return _table(rows, columns, lambda i, j: random.randint(1, 3) * (i == j))


def definite(rows: int, columns: int, random: Random) -> Array:
    size = max(rows, columns)
    root = _table(size, size, lambda i, j: random.randint(-1, 2) if i < j else int(i == j))
    whole = root.transpose() * root
    return _table(rows, columns, lambda i, j: whole[i, j])


def orthonormal(rows: int, columns: int, random: Random) -> Array:
    """A corner of Cayley's rotation (I − S)(I + S)⁻¹, for a skew S."""
    size = max(rows, columns)
    upper = _table(size, size, lambda i, j: random.randint(0, 2) * (i < j))
    skew, unit = upper - upper.transpose(), identity(size, size, random)
    whole = (unit - skew) * (unit + skew).inv()
    return _table(rows, columns, lambda i, j: whole[i, j])


def projection(rows: int, columns: int, random: Random) -> Array:
    line = [random.randint(1, 2) for _ in range(max(rows, columns))]
    return _table(rows, columns, lambda i, j: fmpq(line[i] * line[j], sum(v * v for v in line)))


def oblique(rows: int, columns: int, random: Random) -> Array:
    """A projection that is not symmetric."""
    return _table(rows, columns, lambda i, j: 0 if i else random.randint(1, 2) if j else 1)


def triangular(rows: int, columns: int, random: Random) -> Array:
    return _table(rows, columns, lambda i, j: random.randint(1, 2) * (i < j))


DESIGNS = [definite, orthonormal, projection, oblique, triangular, diagonal, identity]


class Designer:
    """Changes one matrix at a time, and keeps each change that breaks no more givens."""

    def __init__(self, context: Context, random: Random) -> None:
        self.context, self.random = context, random
        found = subterms(Matrix, *context.facts, *(context.unfold(t) for t in _sides(context)))
        self.matrices = {m.name: m for m in found if isinstance(m.head, Sym)}
        self.solved = list(self._solved_forms())

    def _solved_forms(self) -> Iterator[tuple[Matrix, Term]]:
        """The givens that say what one matrix is: A = …, Aᵀ = … or A⁻¹ = …"""
        for given in self.context.hypotheses:
            if given.op == "=" and not given.rows and shape(given.left):
                sides = self.context.unfold(given.left), self.context.unfold(given.right)
                for side, value in (sides, sides[::-1]):
                    while isinstance(side, Call) and side.name in ("inverse", "transpose"):
                        value, side = call(side.name, value), side.args[0]
                    if isinstance(side, Matrix) and side.name not in value.free:
                        yield side, value

    def improved(self, layout: Layout, values: Values) -> Values:
        fixed = layout.counts | self.context.values
        failing = _failing(layout, values | fixed)
        for _ in range(ATTEMPTS):
            if not failing:
                break
            check = self.random.choice(failing)
            for changed in self._changes(layout, values, fixed, check):
                with suppress(Rejected):
                    for matrix, value in self.solved:
                        entries = array(Evaluator(changed | fixed), value, {})
                        changed = changed | _cells(matrix, entries, values)
                if not check.passes(Evaluator(changed | fixed)):
                    continue
                others = _failing(layout, changed | fixed)
                before, after = ({c.gap for c in checks} for checks in (failing, others))
                if check.gap not in after and len(after) <= len(before):
                    values, failing = changed, others
                    break
        return values

    def _changes(
        self, layout: Layout, values: Values, fixed: Values, check: Check
    ) -> Iterator[Values]:
        """Solve for the vectors and numbers; draw a matrix again; solve for a matrix."""
        names = sorted({name_of(cell) for cell in check.cells}, key=str)
        self.random.shuffle(names)
        tables = [n for n in names if n in self.matrices and ONE not in self._size(n)]
        others = [name for name in names if name not in tables]
        if self.solved:
            yield values
        if check.allowed == NULL:
            for chosen in [others, *([name] for name in others[1:])] if others else ():
                yield self._solved_for(set(chosen), layout, values, fixed)
        turn = self.random.randrange(4)
        designs = DESIGNS[turn:4] + DESIGNS[:turn] + DESIGNS[4:]  # the plainest stay last
        for name in tables or [name for name in names if name in self.matrices]:
            rows, columns = (Evaluator(fixed).whole(side, {}) for side in self._size(name))
            for design in designs if check.allowed == NULL else (general, definite, general):
                yield values | _cells(
                    self.matrices[name], design(rows, columns, self.random), values
                )
        for name in tables if check.allowed == NULL else ():
            yield self._solved_for({name}, layout, values, fixed)
        for name in others if check.allowed != NULL else ():
            for pool in (POSITIVE, SMALL, MIXED):
                cells = (cell for cell in check.cells if name_of(cell) == name)
                yield values | {cell: self.random.choice(pool) for cell in cells}

    def _solved_for(self, names: set[Sym], layout: Layout, values: Values, fixed: Values) -> Values:
        equations = [c for c in layout.facts if c.allowed == NULL]
        equations = [c for c in equations if not names.isdisjoint(map(name_of, c.cells))]
        unknowns = [cell for cell in values if name_of(cell) in names]
        with suppress(Exhausted), budget(SOLVING):
            return solve(equations, values, unknowns, fixed, self.random, tied=False)
        return values

    def _size(self, name: Sym) -> tuple[Term, Term]:
        return self.matrices[name].rows, self.matrices[name].columns


def _sides(context: Context) -> Iterator[Term]:
    plain = (context.meaning.plain(given) for given in context.hypotheses if not given.rows)
    return (side for given in plain for side in given.terms)


def _failing(layout: Layout, point: Values) -> list[Check]:
    evaluator = Evaluator(point)
    return [check for check in layout.facts if not check.passes(evaluator)]


def _cells(matrix: Matrix, entries: Array, values: Values) -> Values:
    if not isinstance(entries, fmpq_mat):
        raise Rejected("a point is exact")
    keep = matrix.rows != ONE, matrix.columns != ONE
    cells = {
        (matrix.name, tuple(k + 1 for k, kept in zip((i, j), keep, strict=True) if kept)): cell
        for i, row in enumerate(entries.tolist())
        for j, cell in enumerate(row)
    }
    return {key: number(as_fraction(cell)) for key, cell in cells.items() if key in values}

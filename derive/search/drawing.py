"""The kinds of values that the search for points draws, from ordinary to degenerate."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from random import Random

from derive.kernel.evaluation import Cell
from derive.search.layout import Values
from derive.terms import Sym, Term, number


def _pool(text: str) -> list[Term]:
    return [number(Fraction(word)) for word in text.split()]


PLAIN = _pool("0 1 2 -1 3")
POSITIVE = _pool("1 2 3 4 5 7 8 11")
MIXED = _pool("-7 -5 -3 -2 -1 0 1 2 3 4 6 1/2 -1/2 1/3 3/2")
SMALL = _pool("1/2 1/3 2/3 1/4 3/4 1/5 1/10 9/10")
WIDE = _pool("1/1000 -1/1000 1/30 99/100 101/100 30 -30 1000 -1000 1 -1")

# A column's shape maps its cells to keys. Cells with the same key share their value.
Shape = Callable[[Sym, tuple[int, ...]], Hashable]


def varied(name: Sym, rows: tuple[int, ...]) -> Hashable:
    return name, rows


def flat(name: Sym, rows: tuple[int, ...]) -> Hashable:
    return name


def like_the_others(name: Sym, rows: tuple[int, ...]) -> Hashable:
    return rows


def one_outlier(name: Sym, rows: tuple[int, ...]) -> Hashable:
    return name, "first" if rows[0] == 1 else "other"


def alternating(name: Sym, rows: tuple[int, ...]) -> Hashable:
    return name, "odd" if rows[0] % 2 else "even"


ANY_SHAPE = flat, like_the_others, one_outlier, varied, varied


@dataclass(frozen=True)
class Kind:
    """A pool of values, or none for those near the problem's own, and the shapes of columns."""

    pool: Sequence[Term] | None
    shapes: Sequence[Shape] = (varied,)

    def draw(
        self, cells: Iterable[Cell], near: Callable[[], Sequence[Term]], random: Random
    ) -> Values:
        pool = self.pool or near()
        values = {cell: random.choice(pool) for cell in cells}
        shapes: dict[Sym, Shape] = {}
        shared: dict[Hashable, Term] = {}
        for name, rows in (cell for cell in values if isinstance(cell, tuple)):
            if name not in shapes:
                shapes[name] = random.choice(self.shapes) if self.shapes[1:] else self.shapes[0]
            values[name, rows] = shared.setdefault(shapes[name](name, rows), values[name, rows])
        return values


class Contrasts(Kind):
    """Columns of ±1 which, on four rows, are centred, standardised and orthogonal (Walsh)."""

    def draw(
        self, cells: Iterable[Cell], near: Callable[[], Sequence[Term]], random: Random
    ) -> Values:
        values = super().draw(cells, near, random)
        patterns: dict[Hashable, int] = {}
        for name, rows in (cell for cell in values if isinstance(cell, tuple)):
            pattern = patterns.setdefault((name, rows[1:]), len(patterns) % 3 + 1)
            values[name, rows] = number((-1) ** (pattern & rows[0]).bit_count())
        return values


class Identities(Kind):
    """Each table is the identity, which is symmetric, orthogonal, definite and idempotent."""

    def draw(
        self, cells: Iterable[Cell], near: Callable[[], Sequence[Term]], random: Random
    ) -> Values:
        values = super().draw(cells, near, random)
        tables = (cell for cell in values if isinstance(cell, tuple) and len(cell[1]) == 2)
        return values | {cell: number(int(len(set(cell[1])) == 1)) for cell in tables}


FLAT, ZEROS, CONTRASTS = Kind(POSITIVE, [flat]), Kind(PLAIN[:1]), Contrasts(POSITIVE)
FRACTIONS, IDENTITIES = Kind(SMALL), Identities(PLAIN[1:2])
KINDS = (
    Kind(POSITIVE),
    Kind(MIXED),
    FRACTIONS,
    Kind(PLAIN[:2]),
    ZEROS,
    FLAT,
    Kind(MIXED, [one_outlier]),
    Kind(_pool("1 -1 2 -2"), [alternating]),
    Kind(MIXED, [like_the_others]),
    Kind(PLAIN, ANY_SHAPE),
    Kind(None, ANY_SHAPE),
    Kind(WIDE, ANY_SHAPE),
    CONTRASTS,
)

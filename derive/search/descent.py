"""A walk downhill to where an inequality fails, for those that fail only in a narrow valley.

"This line is the best" is such a claim: most other lines are worse, and the better ones are near.
"""

from collections.abc import Iterator
from fractions import Fraction
from math import inf

from flint import arb

from derive.kernel.evaluation import Cell, Evaluator, Undefined
from derive.kernel.signs import NULL
from derive.search.layout import Layout, Values
from derive.terms import Sym, constant, number

MAX_CELLS = 8
MAX_MOVES = 12  # of one length
STEPS = [Fraction(4, 2**k) for k in range(10)]


def downhill(layout: Layout, values: Values, fixed: Values) -> Iterator[Values]:
    """Values that meet the facts, each with less to spare in the claim than the one before."""
    cells = _movable(layout, values)

    def slack(at: Values) -> float:
        evaluator = Evaluator(at | fixed)
        if not all(fact.passes(evaluator) for fact in layout.facts if fact.allowed != NULL):
            return inf
        gaps = (sum(c.allowed) * arb(evaluator.value(c.gap, c.rows)) for c in layout.claims)
        try:
            return min(map(float, gaps), default=inf)
        except Undefined:
            return inf

    least = slack(values)
    for step in STEPS:
        for _ in range(MAX_MOVES):
            before = least
            for cell, change in ((cell, sign * step) for cell in cells for sign in (1, -1)):
                moved = values | {cell: number((constant(values[cell]) or 0) + change)}
                if (found := slack(moved)) < least:
                    values, least = moved, found
                    yield values
            if least == before:
                break


def _movable(layout: Layout, values: Values) -> list[Cell]:
    """The cells that no equation ties: the names among them, or else the data."""
    tied = {cell for fact in layout.facts if fact.allowed == NULL for cell in fact.cells}
    free = [c for c in layout.cells if c not in tied and constant(values[c]) is not None]
    names: list[Cell] = [cell for cell in free if isinstance(cell, Sym)]
    return (names or free)[:MAX_CELLS]

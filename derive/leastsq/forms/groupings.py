"""The ways to read a sum as two or three terms, each a constant times a function of the data.

Set out as a table, with a row for each product of data and a column for each product of constants,
the sum has a rank. Each choice of that many independent rows, or columns, is a grouping.
"""

from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

from flint import fmpq, fmpq_mat

from derive.kernel.limits import spend
from derive.kernel.ring import as_fraction
from derive.leastsq.forms.products import Parts, Test
from derive.steps.arithmetic import Monomial


class Group(NamedTuple):
    """`Σ coefficient · Σ data`."""

    coefficient: Parts
    data: Parts


def groupings(parts: Parts, is_data: Test) -> Iterator[list[Group]]:
    pairs = [part.split(is_data) for part in parts]
    columns = list({c.kind: Monomial(powers=c.powers) for c, _ in pairs}.values())
    rows = list({d.kind: d for _, d in pairs}.values())
    cells = {(d.kind, c.kind): fmpq(*c.coefficient.as_integer_ratio()) for c, d in pairs}
    table = fmpq_mat([[cells.get((d.kind, c.kind), 0) for c in columns] for d in rows])
    if table.rank() in (2, 3):
        yield from ([Group(*pair) for pair in basis] for basis in _bases(table, rows, columns))
        for basis in _bases(table.transpose(), columns, rows):
            yield [Group(coefficient, data) for data, coefficient in basis]
    if len(rows) == 3 > table.rank() > 1:
        # With one parameter, two of three terms may share a coefficient: 1/u + 1/v = 1/f.
        yield [
            Group(_sum(line, columns), [row])
            for line, row in zip(table.tolist(), rows, strict=True)
        ]


def _bases(table: fmpq_mat, rows: Parts, columns: Parts) -> Iterator[list[tuple[Parts, Parts]]]:
    """Independent rows, each with the multiples of it that the table's rows hold."""
    lines, rank = table.tolist(), table.rank()
    directions: dict[tuple[fmpq, ...], list[fmpq]] = {}
    for line in lines:  # multiples of one row would give the same groupings
        lead = next(filter(None, line))
        directions.setdefault(tuple(cell / lead for cell in line), line)
    for chosen in combinations(directions.values(), rank):
        spend(100 * len(lines))
        basis = fmpq_mat(chosen)
        if basis.rank() == rank:
            shares = (basis * basis.transpose()).solve(basis * table.transpose()).tolist()
            yield [(_sum(a, columns), _sum(b, rows)) for a, b in zip(chosen, shares, strict=True)]


def _sum(weights: list[fmpq], products: Parts) -> Parts:
    pairs = zip(weights, products, strict=True)
    return [Monomial(as_fraction(w), product.powers) for w, product in pairs if w]

"""The ways to read a sum as two or three terms, each a constant times a function of the data.

Set out as a table, with a row for each product of data and a column for each product of constants,
the sum has a rank. Each choice of that many independent rows, or columns, is a grouping,
which SymPy works out.
"""

from collections.abc import Iterator
from fractions import Fraction
from itertools import combinations
from typing import Any, NamedTuple

import sympy

from derive.kernel import spend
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
    cells = {(d.kind, c.kind): sympy.Rational(c.coefficient) for c, d in pairs}
    spend(30 * len(rows) * len(columns) * min(len(rows), len(columns)))
    table = sympy.Matrix([[cells.get((d.kind, c.kind), 0) for c in columns] for d in rows])
    table = table.to_DM(sympy.QQ)
    if table.rank() in (2, 3):
        yield from ([Group(*pair) for pair in basis] for basis in _bases(table, rows, columns))
        for basis in _bases(table.transpose(), columns, rows):
            yield [Group(coefficient, data) for data, coefficient in basis]
    if len(rows) == 3 > table.rank() > 1:
        # With one parameter, two of three terms may share a coefficient: 1/u + 1/v = 1/f.
        yield [
            Group(_sum(line, columns), [row])
            for line, row in zip(table.to_list(), rows, strict=True)
        ]


def _bases(table: Any, rows: Parts, columns: Parts) -> Iterator[list[tuple[Parts, Parts]]]:
    """Independent rows, each with the multiples of it that the table's rows hold."""
    lines, rank = table.to_list(), table.rank()
    directions: dict[tuple[Any, ...], list[Any]] = {}
    for line in lines:  # multiples of one row would give the same groupings
        lead = next(filter(None, line))
        directions.setdefault(tuple(cell / lead for cell in line), line)
    for chosen in combinations(directions.values(), rank):
        spend(100 * len(lines))
        basis = table.from_list(list(chosen), sympy.QQ)
        if basis.rank() == rank:
            shares = (basis * basis.transpose()).lu_solve(basis * table.transpose()).to_list()
            yield [(_sum(a, columns), _sum(b, rows)) for a, b in zip(chosen, shares, strict=True)]


def _sum(weights: list[Any], products: Parts) -> Parts:
    pairs = zip(weights, products, strict=True)
    return [
        Monomial(Fraction(int(w.numerator), int(w.denominator)), product.powers)
        for w, product in pairs
        if w
    ]

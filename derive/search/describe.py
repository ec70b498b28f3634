"""A counterexample in words, and as plain values."""

import re
from fractions import Fraction
from itertools import groupby
from typing import Any

from flint import arb, fmpq

from derive.kernel import Counterexample
from derive.kernel.evaluation import Evaluator, Point, Value, precision
from derive.kernel.indefinite import holds_antiderivative
from derive.kernel.outcomes import MARK, OUTCOME, OUTCOMES
from derive.kernel.ring import as_fraction
from derive.kernel.spaces import SQUARED
from derive.search import outcomes, unknowns
from derive.search.tidying import plain
from derive.terms import LOG_BASE, Add, Apply, Block, Entry, Sym, Term, constant, number
from derive.terms.analysis import infinite

MAX_ROWS = 40  # of a column in a sentence


def _grouped(point: Point) -> dict[Term, Term | tuple[Term, ...]]:
    """Scalars, and columns. A column that does not run on from row 1 is given cell by cell."""
    groups: dict[Term, Term | tuple[Term, ...]] = {}
    if OUTCOMES in point:
        point, table = outcomes.split(point)
        return _grouped(point) | table
    columns: dict[Sym, dict[tuple[int, ...], Term]] = {}
    for cell, value in point.items():
        if isinstance(cell, Sym):
            groups[cell] = value
        elif isinstance(cell, Apply):
            groups.update([unknowns.written(cell, value)])
        elif isinstance(cell, tuple):
            columns.setdefault(cell[0], {})[cell[1]] = value
    for name, cells in sorted(columns.items(), key=lambda column: column[0].name):
        rows = sorted(cells)
        if rows == [(k + 1,) for k in range(len(rows))] and name not in groups:
            groups[name] = tuple(cells[row] for row in rows)
        elif len(rows[-1]) == 2 and rows == _grid(*rows[-1]) and name not in groups:
            lines = groupby(rows, key=lambda row: row[0])
            groups[name] = Block(tuple(tuple(cells[row] for row in line) for _, line in lines))
        else:
            groups |= {Entry(name, tuple(map(number, row))): cells[row] for row in rows}
    return groups


def _grid(height: int, width: int) -> list[tuple[int, ...]]:
    return [(i + 1, j + 1) for i in range(height) for j in range(width)]


def values(found: Counterexample) -> dict[str, Any]:
    """By plain name: fractions, or terms where a value is not rational."""

    def exact(value: Term) -> Fraction | Term:
        return plain(value) if (fraction := constant(value)) is None else fraction

    def name(term: Term) -> str:
        if isinstance(term, Entry):
            return "_".join([term.name.name, *map(str, term.args)])
        return term.name if isinstance(term, Sym) else str(term)

    return {
        name(term): tuple(map(exact, value)) if isinstance(value, tuple) else exact(value)
        for term, value in _grouped(found.point).items()
    }


def assignments(point: Point) -> str:
    return ", ".join(
        f"{'the base of log' if name == LOG_BASE else name} = " + _written(value)
        for name, value in _grouped(point).items()
    )


def sentence(found: Counterexample) -> str:
    """Such as: with x = (0, 1), n = 2: the left side is 1, the right side 2."""
    parts = [words] if (words := assignments(found.point)) else []
    if OUTCOMES in found.point:
        parts = list(outcomes.phrases(found, assignments, _written))
    rows = [(index, row) for index, row in found.rows.items() if index.base != MARK]
    written = len(found.statement.rows)
    parts += [f"{index} = {row}" for index, row in rows[:written]]
    digits = next((k for k in (6, 12, 30) if _digits(found.left, k) != _digits(found.right, k)), 6)
    left, right = (_shown(side, digits) for side in (found.left, found.right))
    sides = f"the left side is {left}, the right side {right}"
    if holds_antiderivative(Add(found.statement.terms)):
        sides = f"the left side has the derivative {left}, the right side {right}"
    if any(map(infinite, found.statement.terms)):  # the kernel has compared their arctangents
        angle = found.right if infinite(found.statement.left) else found.left
        size = arb(angle).tan()
        sides = (
            f"the limit is {_shown(size, 6) if size.is_finite() else '∞' if angle > 0 else '−∞'}"
        )
    if entry := ", ".join(str(row) for _, row in rows[written:]):
        sides = f"in entry ({entry}), {sides}"
    if found.statement.left.label == "definiteness":
        strictly = "definite" if found.statement.op == ">" else "semidefinite"
        sides = f"left − right is not symmetric and positive {strictly}"
    if SQUARED in found.rows:
        sides = f"the mean square of left − right is {left}, and not 0"
    if OUTCOME in found.rows:
        sides = f"at outcome {found.rows[OUTCOME]}, {sides}"
    return f"with {', '.join(parts)}: {sides}" if parts else sides


def _written(value: Term | tuple[Term, ...]) -> str:
    if isinstance(value, tuple):
        runs = ([_written(cell)] * len(list(run)) for cell, run in groupby(value))
        cells = [
            cell
            for run in runs
            for cell in (run if len(run) < 5 else [f"{run[0]} in {len(run)} rows"])
        ]
        return f"({', '.join(cells[:MAX_ROWS])}{', …' * (len(cells) > MAX_ROWS)})"
    if isinstance(value, Block):
        return "[" + "; ".join(", ".join(map(_written, row)) for row in value.rows) + "]"
    text = str(plain(value))
    short = len(text) < 20 and text.count("√") < 2
    return text if short or value.free else _shown(Evaluator({}).value(value), 6)


def _digits(value: Value, digits: int) -> str:
    with precision(4 * digits + 64):
        ball = arb(value)
        return "0" if 0 in ball else str(ball.str(digits, radius=False))


def _shown(value: Value, digits: int) -> str:
    """A short fraction as it is, and anything else to this many digits."""
    if isinstance(value, fmpq) and (
        value.height_bits() < 12 or (value.q == 1 and abs(value) < 10**12)
    ):
        return str(value).replace("-", "−")
    text = _digits(value, digits)
    known = isinstance(value, fmpq) and "e" not in text and Fraction(text) == as_fraction(value)
    if known or (isinstance(value, arb) and value.is_integer() and "e" not in text):
        return re.sub(r"\.0*$|(\.\d*[1-9])0+$", r"\1", text).replace("-", "−")
    return "about " + text.replace("-", "−")

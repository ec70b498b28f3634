"""Data that a text lists in a table or as points, written as the givens that say the same."""

import re
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import pairwise

_NUMBER = r"[-−]?\d{1,15}(?:\.\d{1,15})?"
_NAME = re.compile(r"(?:[A-Za-z]{2,},? +){0,4}(\\?[A-Za-zα-ω]+(?:_\{?\w+\}?)?)(?: ?[(\[/].*)?")
_TOTAL = re.compile(r"(?i)sum|total|Σ|∑|\\Sigma|mean|average")


def from_table(rows: Sequence[Sequence[str]]) -> list[str]:
    """Each column, or else each row, that has a letter for its header and numbers after it."""
    if len({len(row) for row in rows}) != 1:
        return []
    return list(_columns(rows)) or list(_columns(list(zip(*rows, strict=True))))


def _columns(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    header, *body = rows
    body = [row for row in body if not any(_TOTAL.search(cell) for cell in row)]
    columns = {
        name[1]: [cell.replace("−", "-") for cell in cells]
        for title, *cells in zip(header, *body, strict=True)
        if (name := _NAME.fullmatch(title)) and not re.fullmatch(r"[ij]|[A-Za-z]{2}.*", name[1])
        if all(re.fullmatch(_NUMBER, cell) for cell in cells)
    }
    # A last row of totals need not say that it is one.
    totals = all(
        cells and sum(map(Fraction, cells[:-1])) == Fraction(cells[-1])
        for cells in columns.values()
    )
    for letter, cells in columns.items():
        if len(cells) - totals > 1:
            yield f"{letter} = ({', '.join(cells[: len(cells) - totals])})"


def from_points(sentence: str) -> list[str]:
    """x and y, from three or more points such as (1, 2)."""
    plain = re.sub(r"\\left|\\right|\\[, ]", "", sentence)
    points = list(re.finditer(rf"\( ?({_NUMBER}) ?, ?({_NUMBER}) ?\)", plain))
    gaps = (plain[a.end() : b.start()] for a, b in pairwise(points))
    if len(points) < 3 or not all(re.fullmatch(r"[ ,⟦⟧]*(and)?[ ⟦]*", gap) for gap in gaps):
        return []
    columns = zip("xy", zip(*(point.groups() for point in points), strict=True), strict=True)
    return [f"{letter} = ({', '.join(values)})" for letter, values in columns]

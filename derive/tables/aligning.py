"""A header whose cells do not stand above their columns."""

import re

from derive.tables.delimited import Delimited
from derive.tables.numerals import Cell, is_missing, is_number, value

_LABELS = r"(sample|name|id|label|well|group|run|date|time|no|nr)\b.*"


def aligned(grid: Delimited, index: int, rows: dict[int, list[Cell]]) -> list[Cell] | None:
    """The cells of a header, each above its column in these rows. None if that cannot be told."""
    cells, first = grid.row(index), next(iter(rows.values()))
    width = len(first)
    splits = [cells]
    if cells[0] in ("#", "%", "//"):
        splits.append(cells[1:])
    if grid.delimiter == " ":
        splits.append(grid.phrases(index))
    elif len(cells) == 1 and str(cells[0]).startswith("#"):
        splits.append([*str(cells[0])[1:].split()])
    if fitting := [split for split in splits if len(split) == width]:
        return fitting[0]
    unsure = None if grid.delimiter == " " else cells
    if not 1 < len(cells) == width - 1 or any(len(row) != width for row in rows.values()):
        return unsure
    # One name is lacking. R writes none above its row names, but people forget the last one.
    names = [row[0] for row in rows.values()]
    if len({*names}) < len(names) or not any(row[-1] for row in rows.values()):
        return unsure
    numbers = [value(name, ".") for name in names]
    whole = all(number is not None and number % 1 == 0 for number in numbers)
    if not whole and any(map(is_number, names)):
        return unsure
    if re.fullmatch(_LABELS, str(cells[0]), re.IGNORECASE) and not whole:
        return unsure
    if all(map(grid.starts_quoted, rows)) and (whole or grid.starts_quoted(index)):
        return ["", *cells]
    if not any(is_number(row[-1]) or is_missing(row[-1]) for row in rows.values()):
        return unsure  # remarks
    if grid.delimiter == "," and whole and "." not in str([*rows.values()]):
        return unsure  # decimal commas, which reading the rows will report
    return ["", *cells] if not whole or are_counts(numbers[:50]) else None


def are_counts(numbers: list[float | None]) -> bool:
    """Whether they count up from 0 or from 1."""
    return any(numbers == [*range(first, first + len(numbers))] for first in (0, 1))

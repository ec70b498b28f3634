"""From a file or columns in memory to the rows that are data."""

import os
import re
from dataclasses import replace
from typing import Any

import numpy as np

from derive.errors import DeriveError
from derive.files import STDIN, as_path, read_bytes, read_text
from derive.tables.delimited import TEXT_LIMIT, Delimited
from derive.tables.grids import Columns, Grid, Rows
from derive.tables.layout import Layout, blocks, find_layout, row_list
from derive.tables.summaries import summaries
from derive.tables.table import Table
from derive.tables.workbooks import WORKBOOKS, sheets

_SPAN = re.compile(r"\s*([1-9]\d{0,9})?\s*(?:([-:–])\s*([1-9]\d{0,9})?\s*)?")
MOST_SUMMARIES = 200  # more rows with such labels are samples that bear them


def read_table(
    data: Any,
    sheet: str | None = None,
    rows: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
) -> Table:
    """The table in a file, a mapping of columns or a data frame.

    >>> table = read_table({"t (s)": [0, 1], "y": ["2,5", "NA"]})
    >>> table.headers[0].unit, table.numbers([table.column("y")])
    ('s', array([[2.5, nan]]))
    """
    grid = _grid(data, sheet, encoding)
    chosen, named = (None, None) if rows is None else _chosen_rows(rows, len(grid))
    if isinstance(grid, Columns):
        layout = Layout([[*grid.headers]], np.arange(len(grid)) if chosen is None else chosen, [])
    else:
        layout = find_layout(grid, chosen)
    if not len(layout.rows):
        raise DeriveError(f"{grid.source}: found no rows of numbers")
    table = Table(grid, layout.header, layout.rows, layout.notes, decimal)
    return _without_summaries(table, layout.statistics, named) if layout.statistics else table


def _grid(data: Any, sheet: str | None, encoding: str | None) -> Grid:
    path = as_path(data) if isinstance(data, str | os.PathLike) else None
    zipped = path == STDIN and read_bytes(STDIN, TEXT_LIMIT).startswith(b"PK\3\4")
    if path and (zipped or path.suffix.lower() in WORKBOOKS):
        grids = sheets(path, sheet)
        full = [g for g in grids if any(len(b.clean) > 1 for b in blocks(g))] or grids[:1]
        if len(full) > 1:
            names = ", ".join(grid.source.removeprefix(f"{path}, sheet ") for grid in full)
            raise DeriveError(f"{path}: several sheets have a table; choose with --sheet: {names}")
        return full[0]
    if sheet is not None:
        raise DeriveError("only a workbook has sheets")
    if not path:
        return Columns(data)
    source = "standard input" if path == STDIN else str(path)
    return Delimited(source, read_text(path, TEXT_LIMIT, encoding))


def _chosen_rows(spans: str, count: int) -> tuple[Rows, Rows]:
    """The rows of `3-10,12,20-`, counted from 0, and those of them in a span that has an end."""
    chosen = np.zeros((2, count), bool)
    for span in spans.split(","):
        match = _SPAN.fullmatch(span)
        if not match or not span.strip() or int(match[1] or 1) > int(match[3] or 10**10):
            raise DeriveError(f"rows are written as 3-10,12,20- and count from 1, not {spans!r}")
        end = match[3] if match[2] else match[1]
        chosen[: 2 if end else 1, int(match[1] or 1) - 1 : int(end or count)] = True
    return np.flatnonzero(chosen[0]), np.flatnonzero(chosen[1])


def _is_a_standard(label: str) -> bool:
    return bool(re.match(r"std\W+\w\b", label, re.IGNORECASE))


def _without_summaries(table: Table, labelled: dict[int, str], named: Rows | None) -> Table:
    """The table less its totals and statistics, unless the user has asked for those very rows."""
    places = np.flatnonzero(np.isin(table.rows, [*labelled]))
    if len(places) in (0, len(table.rows)) or len(places) > MOST_SUMMARIES:
        return table
    columns = [header for header in table.numeric if not table.is_index(header)]
    labels = {int(place): labelled[table.rows[place]] for place in places}
    found = table.rows[[*summaries(table.numbers(columns, strict=False), labels)]]
    dropped = found if named is None else np.setdiff1d(found, named)
    notes: dict[str, Rows | list[int]] = {
        "Left out as a total or a statistic of the other rows: {}.": dropped,
        "Kept, as --rows asks, though a total or a statistic: {}.": np.setdiff1d(found, dropped),
        "Kept as data, since the numbers are not the statistic that the label suggests: {}.": (
            [k for k in table.rows[places] if k not in found and not _is_a_standard(labelled[k])]
        ),
    }
    said = [note.format(row_list(rows)) for note, rows in notes.items() if len(rows)]
    return replace(table, rows=np.setdiff1d(table.rows, dropped), notes=table.notes + said)

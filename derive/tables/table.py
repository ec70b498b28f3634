"""A table with its headers, whose columns are read as numbers when they are asked for."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any
from unicodedata import normalize

import numpy as np

from derive.errors import DeriveError
from derive.files import read_text
from derive.tables import numerals
from derive.tables.delimited import TEXT_LIMIT, Delimited
from derive.tables.grids import WORKBOOKS, Columns, Floats, Grid, Rows, cell_at, sheets
from derive.tables.headers import Header, read_headers
from derive.tables.layout import Layout, blocks, find_layout, is_comment
from derive.tables.numerals import Cell

BLOCK = 2048  # rows read at once; an odd row slows only its own block


@dataclass
class Table:
    grid: Grid
    header: list[list[Cell]]
    rows: Rows  # counted from 0
    notes: list[str] = field(default_factory=list)

    @cached_property
    def _glimpse(self) -> list[list[Cell]]:
        """Rows from all over the table."""
        rows = map(self.grid.row, self.rows[:: len(self.rows) // 400 + 1])
        return [row for row in rows if any(cell != "" for cell in row)]

    @property
    def _blocks(self) -> list[Rows]:
        return np.split(self.rows, range(BLOCK, len(self.rows), BLOCK))

    @cached_property
    def width(self) -> int:
        """How many cells a row should have."""
        if self.header and self.grid.delimiter == ",":
            return max(map(len, self.header))
        lengths = Counter(map(len, self._glimpse))
        return max(lengths, key=lengths.__getitem__, default=0)

    @cached_property
    def headers(self) -> list[Header]:
        return read_headers(self.header, max(map(len, self.header + self._glimpse), default=0))

    @cached_property
    def numeric(self) -> list[Header]:
        """The columns that are mostly numbers, apart from notes beside the table."""
        counts = {}
        for header in self.headers:
            cells = self._some_cells(header)
            count = sum(isinstance(cell, float) or numerals.is_number(cell) for cell in cells)
            if count and 2 * count >= len(cells):
                counts[header] = count
        enough = min(sorted(counts.values())[-2:], default=0) / 2
        return [
            header
            for header, count in counts.items()
            if count > enough or (header.text and self.headers[header.index - 1] in counts)
        ]

    def listing(self) -> str:
        """The columns, for a message."""
        shown = [
            str(h) if h in self.numeric else f"{h} (text, such as {_quoted(cells[0])})"
            for h in self.headers[:40]
            if (cells := self._some_cells(h))
        ]
        return ", ".join(shown[:20]) + ", …" * (len(shown) > 20)

    def column(self, key: str) -> Header:
        """The column with this header, name, letter or position."""
        key = key.strip()
        for named in (
            lambda h: h.text == key,
            lambda h: key in (h.name, h.symbol),
            lambda h: key == h.letter,
            lambda h: key.casefold() in map(str.casefold, (h.text, h.name, h.above)),
            lambda h: key in (h.letter.lower(), str(h.index + 1)),
        ):
            if len(found := list(filter(named, self.headers))) == 1:
                return found[0]
            if found:
                letters = ", ".join(header.letter for header in found)
                raise self.error(f"columns {letters} are all called {key!r}; give a letter")
        raise self.error(f"no column {key!r}; it has {self.listing()}")

    def where(self, header: Header, wanted: str, decimal: str | None) -> "Table":
        """The rows that have this text or number in the column."""
        cells = [
            c for rows in self._blocks for c in self.grid.column(rows, header.index, self.width)
        ]
        mark, kinds = self.mark(header, decimal) or ".", dict.fromkeys(cells)
        goal = _meaning(wanted, "." if numerals.value(wanted, ".") is not None else mark)
        same = {cell for cell in kinds if _meaning(cell, mark) == goal}
        rest = [_quoted(cell) for cell in kinds if cell not in same and cell != ""]
        others = ", ".join(rest[:8]) + ", …" * (len(rest) > 8) or "nothing"
        if not same:
            raise self.error(f"no row has {wanted!r} in column {header}, which has {others}")
        notes = self.notes + [f"Left out: the rows with {others} in column {header}."] * bool(rest)
        return Table(self.grid, self.header, self.rows[[c in same for c in cells]], notes)

    def mark(self, header: Header, decimal: str | None) -> str:
        """The decimal mark that the column's cells, or else the other columns, show. Or none."""
        if decimal:
            return decimal
        if not (cells := self._some_texts(header)):
            return ""
        if shown := numerals.marks_shown(cells):
            return max(shown, key=lambda m: sum(numerals.value(c, m) is not None for c in cells))
        doubtful = list(filter(numerals.is_ambiguous, cells))
        if doubtful and all("." in cell for cell in doubtful) and self.grid.delimiter == ",":
            return "."
        others = numerals.marks_shown(c for h in self.numeric[:20] for c in self._some_texts(h))
        if len(others) == 1:
            return others.pop()
        # Beside 750, 1.250 may well be a whole number: why else would it keep its last zero?
        foreign = self.grid.delimiter == ";" or any(cell.endswith("0") for cell in doubtful)
        whole = foreign and any(re.fullmatch(r"\d\d\d?", cell) for cell in cells)
        return "" if not doubtful or whole or "," in "".join(doubtful) else "."

    def numbers(self, headers: list[Header], decimal: str | None) -> Floats:
        """A row of values for each header, with NaN for an empty cell."""
        marks = [self.mark(header, decimal) for header in headers]
        columns = [header.index for header in headers]
        common = set(marks) - {""} or {"."}
        doubt = any(
            numerals.is_ambiguous(cell)
            for header, mark in zip(headers, marks, strict=True)
            if not mark
            for cell in self._some_texts(header)
        )
        values = np.full((len(headers), len(self.rows)), np.nan)
        for k, rows in enumerate(self._blocks if len(common) == 1 and not doubt else ()):
            if (block := self.grid.plain(rows, columns, min(common), self.width)) is not None:
                values[:, k * BLOCK : (k + 1) * BLOCK] = block
        for odd in np.flatnonzero(~np.isfinite(values).all(axis=0)):
            values[:, odd] = list(self._read(self.rows[odd], headers, marks))
        return values

    def place(self, index: int, header: Header) -> str:
        if isinstance(self.grid, Columns):
            return f"{header.text}, row {index + 1} (index {index})"
        return f"cell {header.letter}{index + 1} (row {index + 1}, column {header})"

    def error(self, message: str) -> DeriveError:
        return DeriveError(f"{self.grid.source}: {message}")

    def _some_cells(self, header: Header) -> list[Cell]:
        return [cell for row in self._glimpse if (cell := cell_at(row, header.index)) != ""]

    def _some_texts(self, header: Header) -> list[str]:
        return [cell for cell in self._some_cells(header) if isinstance(cell, str)]

    def _read(self, index: int, headers: list[Header], marks: list[str]) -> Iterator[float]:
        cells = self.grid.row(index)
        if self.grid.delimiter and is_comment(cells) and not self._is_labelled:
            cells = []
        shifted = {
            ",": any(map(numerals.is_number, cells[self.width :])),
            " ": len(cells) not in (0, 1, self.width),
        }
        if shifted.get(self.grid.delimiter):
            raise self.error(
                f"row {index + 1} has {len(cells)} cells where {self.width} are expected, so its "
                "columns cannot be told; put quotation marks round a cell with a comma or a space"
            )
        for header, mark in zip(headers, marks, strict=True):
            cell = cell_at(cells, header.index)
            number = np.nan if cell == "" else numerals.value(cell, mark or ".")
            if number is None or (not mark and numerals.is_ambiguous(cell)):
                raise self.error(f"{self.place(index, header)}: {_fault(cell, mark)}")
            yield number

    @cached_property
    def _is_labelled(self) -> bool:
        """Whether the first column is text, in which `#1` is a label and no comment."""
        return self.headers[0] not in self.numeric


def read_table(data: Any, sheet: str | None = None, rows: str | None = None) -> Table:
    """The table in a file, a mapping of columns or a data frame."""
    grid = _grid(data, sheet)
    chosen = None if rows is None else _chosen_rows(rows, len(grid))
    if isinstance(grid, Columns):
        layout = Layout([[*grid.headers]], np.arange(len(grid)) if chosen is None else chosen, [])
    else:
        layout = find_layout(grid, chosen)
    if not len(layout.rows):
        raise DeriveError(f"{grid.source}: found no rows of numbers")
    return Table(grid, layout.header, layout.rows, layout.notes)


def _grid(data: Any, sheet: str | None) -> Grid:
    path = Path(data) if isinstance(data, str | os.PathLike) else None
    if path and path.suffix.lower() in WORKBOOKS:
        grids = sheets(path, sheet)
        full = [g for g in grids if any(len(b.clean) > 1 for b in blocks(g))] or grids[:1]
        if len(full) > 1:
            names = ", ".join(grid.source.removeprefix(f"{path}, sheet ") for grid in full)
            raise DeriveError(f"{path}: several sheets have a table; choose with --sheet: {names}")
        return full[0]
    if sheet is not None:
        raise DeriveError("only a workbook has sheets")
    return Delimited(str(path), read_text(path, TEXT_LIMIT)) if path else Columns(data)


def _chosen_rows(spans: str, count: int) -> Rows:
    """The rows of `3-10,12,20-`, counted from 0."""
    chosen = np.zeros(count, bool)
    for span in spans.split(","):
        match = re.fullmatch(r"\s*([1-9]\d{0,9})?\s*(?:([-:–])\s*([1-9]\d{0,9})?\s*)?", span)
        if not match or not span.strip() or int(match[1] or 1) > int(match[3] or 10**10):
            raise DeriveError(f"rows are written as 3-10,12,20- and count from 1, not {spans!r}")
        chosen[int(match[1] or 1) - 1 : int((match[3] if match[2] else match[1]) or count)] = True
    return np.flatnonzero(chosen)


def _meaning(cell: Cell, mark: str) -> Cell:
    """A cell's number, or its text without regard to case and spacing."""
    number = numerals.value(cell, mark)
    return " ".join(normalize("NFKC", str(cell)).casefold().split()) if number is None else number


def _quoted(cell: Cell) -> str:
    return repr(cell[:40]) if isinstance(cell, str) else f"{cell:.15g}"


def _fault(cell: Cell, mark: str) -> str:
    if not numerals.is_number(cell):
        return f"{_quoted(cell)} is not a finite number; correct it or leave the row out (--rows)"
    if mark:
        return f"{_quoted(cell)} is not a number where {mark!r} is the decimal mark"
    return f"cannot tell the decimal mark of {_quoted(cell)}; give --decimal point or comma"

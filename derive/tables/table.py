"""A table with its headers, whose columns are read as numbers when they are asked for."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, compress, count
from unicodedata import normalize

import numpy as np

from derive.errors import DeriveError
from derive.tables import moments, numerals
from derive.tables.aligning import are_counts
from derive.tables.grids import Columns, Floats, Grid, Rows, cell_at
from derive.tables.headers import Header, read_headers
from derive.tables.layout import is_comment, row_list
from derive.tables.moments import Elapsed, is_moment
from derive.tables.numerals import Cell

BLOCK = 2048  # rows read at once; an odd row slows only its own block
_INDEX = r"|#|long name|index|row|obs|n[or]\.?|\.\.\.1"


@dataclass
class Table:
    grid: Grid
    header: list[list[Cell]]
    rows: Rows  # counted from 0
    notes: list[str] = field(default_factory=list)
    decimal: str | None = None

    @cached_property
    def _glimpse(self) -> list[list[Cell]]:
        """Rows from all over the table."""
        rows = map(self.grid.row, self.rows[:: len(self.rows) // 400 + 1])
        return [row for row in rows if any(cell != "" for cell in row)]

    @property
    def _blocks(self) -> list[Rows]:
        return [self.rows[k : k + BLOCK] for k in range(0, len(self.rows), BLOCK)]

    @cached_property
    def width(self) -> int:
        """How many cells a row should have."""
        if self.header and self.grid.delimiter in ("", ","):
            return max(map(len, self.header))
        lengths = Counter(map(len, self._glimpse))
        return max(lengths, key=lengths.__getitem__, default=0)

    @cached_property
    def headers(self) -> list[Header]:
        rows = self.header + ([] if isinstance(self.grid, Columns) else self._glimpse)
        return [*read_headers(max(map(len, rows), default=0), *map(tuple, self.header))]

    @cached_property
    def numeric(self) -> list[Header]:
        """The columns that are mostly numbers, apart from notes beside the table."""
        if all(self.grid.is_numeric(header.index) for header in self.headers):
            return self.headers
        counts = {}
        for header in self.headers:
            cells = [cell_at(row, header.index) for row in self._glimpse]
            found = sum(map(_is_meant_as_number, cells))
            if found and 2 * found >= len(self._some_cells(header)):
                counts[header] = found
        enough = min(sorted(counts.values())[-2:], default=0) / 2
        return [
            header
            for header, found in counts.items()
            if found > enough or (header.text and self.headers[header.index - 1] in counts)
        ]

    @cached_property
    def dated(self) -> list[Header]:
        """The columns of dates or times. A date and the time of day beside it count as one."""
        found = [h for h in self.headers if h not in self.numeric and self._is_mostly(h, is_moment)]
        return [h for h in found if not any(self._clock_beside(other) == h for other in found)]

    def is_index(self, header: Header) -> bool:
        """Whether the column only numbers the rows, as pandas and R write it."""
        if header.text == "Unnamed: 0":
            return True
        if header.index or not (self.header and re.fullmatch(_INDEX, header.name, re.IGNORECASE)):
            return False
        counts = [numerals.value(cell_at(self.grid.row(k), 0), ".") for k in self.rows[:50]]
        return are_counts(counts) or self.grid.starts_quoted(self.rows[0])

    def listing(self) -> str:
        """The columns, for a message."""
        shown = []
        for header in self.headers[:40]:
            cells = self._some_cells(header)
            if unsaved := [cell for cell in cells if isinstance(cell, numerals.Unsaved)]:
                shown.append(f"{header} ({_fault(unsaved[0], '')})")
            elif header in self.numeric:
                shown.append(str(header))
            elif cells:
                kind = "dates or times" if is_moment(cells[0]) else "text"
                shown.append(f"{header} ({kind}, such as {_quoted(cells[0])})")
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

    def cells(self, header: Header) -> Iterator[Cell]:
        blocks = (self.grid.column(rows, header.index, self.width) for rows in self._blocks)
        return chain.from_iterable(blocks)

    def _distinct(self, header: Header) -> tuple[list[Cell], Rows]:
        """The column's different cells, and which of them each row has."""
        places = defaultdict[Cell, int](count().__next__)
        which = np.fromiter(map(places.__getitem__, self.cells(header)), np.intp, len(self.rows))
        return [*places], which

    def where(self, header: Header, wanted: str) -> "Table":
        """The rows that have this text or number in the column."""
        mark, (kinds, which) = self.mark(header) or ".", self._distinct(header)
        goal = _meaning(wanted, "." if numerals.value(wanted, ".") is not None else mark)
        same = {cell for cell in kinds if _meaning(cell, mark) == goal}
        rest = [_quoted(cell) for cell in kinds if cell not in same and cell != ""]
        others = ", ".join(rest[:8]) + ", …" * (len(rest) > 8) or "nothing"
        if not same:
            raise self.error(f"no row has {wanted!r} in column {header}, which has {others}")
        notes = self.notes + [f"Left out: the rows with {others} in column {header}."] * bool(rest)
        return replace(
            self, rows=self.rows[np.array([c in same for c in kinds])[which]], notes=notes
        )

    def mark(self, header: Header) -> str:
        """The decimal mark that the column's cells, or else the other columns, show. Or none."""
        if header not in self._marks:
            self._marks[header] = self.decimal or self._mark_shown(header)
        return self._marks[header]

    @cached_property
    def _marks(self) -> dict[Header, str]:
        return {}

    def _mark_shown(self, header: Header) -> str:
        if not (cells := self._some_texts(header)):
            return ""
        if shown := numerals.marks_shown(cells):
            if len(shown) == 1:
                return shown.pop()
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

    def numbers(self, headers: list[Header], strict: bool = True) -> Floats:
        """A row of values for each header, with NaN for a missing one. Text is an error or NaN."""
        values = self.grid.arrays(self.rows, [header.index for header in headers])
        if values is None:
            values = self._plain_numbers(headers)
        if np.count_nonzero(finite := np.isfinite(values)) < values.size:
            marks = [self.mark(header) for header in headers]
            for odd in np.flatnonzero(~finite.all(axis=0)):
                values[:, odd] = list(self._read(self.rows[odd], headers, marks, strict))
        return values

    def _plain_numbers(self, headers: list[Header]) -> Floats:
        """The cells that can be read a block at a time, and NaN for the rest."""
        marks = [self.mark(header) for header in headers]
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
        return values

    def typed(self, header: Header) -> dict[float, str]:
        """The first numbers in a text file with the digits given, such as `1.50e-3` for 0.0015."""
        if not self.grid.delimiter:
            return {}
        cells, mark = (
            (cell_at(self.grid.row(k), header.index) for k in self.rows[:50]),
            self.mark(header),
        )
        spellings = filter(None, (numerals.plain(str(cell), mark or ".") for cell in cells))
        return {float(text): text for text in spellings}

    def elapsed(self, header: Header, order: str | None) -> Elapsed:
        """A column of dates or times as numbers, with NaN for a missing one."""
        cells = [*self.cells(header)]
        present = np.array([not numerals.is_missing(cell) for cell in cells])
        if clock := self._clock_beside(header):
            times = [*self.cells(clock)]
            present &= [not numerals.is_missing(time) for time in times]
            cells = [f"{day} {time}" for day, time in zip(cells, times, strict=True)]
        present &= [not (self.grid.delimiter and is_comment([cell])) for cell in cells]
        texts = [str(cell) for cell in compress(cells, present)]
        try:
            found = moments.elapsed(texts, header.text, order)
        except moments.Unreadable as error:
            k, fault = error.args
            place = self.place(self.rows[present][k], header)
            raise self.error(f"{place}: {_quoted(texts[k])} {fault}") from None
        values = np.full(len(cells), np.nan)
        values[present] = found.values
        return found._replace(values=values)

    def groups(self, header: Header) -> tuple[Rows, list[str]]:
        """For each row the place of its label, or -1 if it has none, and the labels in order."""
        mark = (self.mark(header) if header in self.numeric else "") or "."
        kinds, which = self._distinct(header)
        places, labels = [-1] * len(kinds), dict[Cell, tuple[int, str]]()
        for k, cell in enumerate(kinds):
            # `None` may well name a treatment.
            if cell == "None" or not numerals.is_missing(cell):
                label = cell if isinstance(cell, str) else f"{cell:.15g}"
                places[k] = labels.setdefault(_meaning(cell, mark), (len(labels), label))[0]
        return np.array(places)[which], [label for _, label in labels.values()]

    def gaps(self, rows: Rows, headers: list[Header], singly: bool = False) -> list[str]:
        """Notes on rows that lack a value, and are left out whole or `singly` by the reading."""
        empty, named = [], {}
        for index in rows:
            cells = self.grid.row(index)
            marks = [
                c for h in headers if (c := cell_at(cells, h.index)) and numerals.is_missing(c)
            ]
            if marks:
                named[index] = str(marks[0])
            elif any(cell != "" for cell in cells):
                empty.append(index)
        kinds = ", ".join(list(dict.fromkeys(named.values()))[:8])
        causes = {"an empty cell": empty, f"a missing value ({kinds})": [*named]}
        verb = "Readings left out" if singly else "Left out"
        return [f"{verb} for {cause}: {row_list(some)}." for cause, some in causes.items() if some]

    def place(self, index: int, header: Header) -> str:
        if isinstance(self.grid, Columns):
            return f"{header.text}, row {index + 1} (index {index})"
        return f"cell {header.letter}{index + 1} (row {index + 1}, column {header})"

    def error(self, message: str) -> DeriveError:
        return DeriveError(f"{self.grid.source}: {message}")

    def _some_cells(self, header: Header) -> list[Cell]:
        cells = (cell_at(row, header.index) for row in self._glimpse)
        return [cell for cell in cells if not numerals.is_missing(cell)]

    def _some_texts(self, header: Header) -> list[str]:
        if self.grid.is_numeric(header.index):
            return []
        return [cell for cell in self._some_cells(header) if isinstance(cell, str)]

    def _is_mostly(self, header: Header, test: Callable[[Cell], bool]) -> bool:
        cells = self._some_cells(header)
        return 2 * sum(map(test, cells)) > len(cells)

    def _clock_beside(self, header: Header) -> Header | None:
        """The column with the times of day, if this one has only the days."""
        days = self._is_mostly(header, lambda cell: is_moment(cell) and ":" not in str(cell))
        beside = self.headers[header.index + 1 : header.index + 2] if days else []
        return next((h for h in beside if self._is_mostly(h, moments.is_clock)), None)

    def _read(
        self, index: int, headers: list[Header], marks: list[str], strict: bool
    ) -> Iterator[float]:
        cells = self.grid.row(index)
        if self.grid.delimiter and is_comment(cells) and not self._is_labelled:
            cells = []
        shifted = {
            ",": any(map(numerals.is_number, cells[self.width :])),
            " ": len(cells) not in (0, 1, self.width),
            "\t": len(cells) < self.width and any(map(_holds_several, cells)),
        }
        if strict and shifted.get(self.grid.delimiter):
            raise self.error(
                f"row {index + 1} has {len(cells)} cells where {self.width} are expected, so its "
                "columns cannot be told; put quotation marks round a cell with a comma or a space"
            )
        for header, mark in zip(headers, marks, strict=True):
            cell = cell_at(cells, header.index)
            number = np.nan if numerals.is_missing(cell) else numerals.value(cell, mark or ".")
            if strict and (number is None or (not mark and numerals.is_ambiguous(cell))):
                raise self.error(f"{self.place(index, header)}: {_fault(cell, mark)}")
            yield np.nan if number is None else number

    @cached_property
    def _is_labelled(self) -> bool:
        """Whether the first column is text, in which `#1` is a label and no comment."""
        return self.headers[0] not in (*self.numeric, *self.dated)


def _is_meant_as_number(cell: Cell) -> bool:
    broken = isinstance(cell, float | numerals.Unsaved) or numerals.is_error(cell)
    return broken or numerals.is_number(cell)


def _holds_several(cell: Cell) -> bool:
    words = str(cell).split()
    return len(words) > 1 and all(map(numerals.is_number, words)) and not numerals.is_number(cell)


def _meaning(cell: Cell, mark: str) -> Cell:
    """A cell's number, or its text without regard to case and spacing."""
    number = numerals.value(cell, mark)
    return " ".join(normalize("NFKC", str(cell)).casefold().split()) if number is None else number


def _quoted(cell: Cell) -> str:
    return repr(cell[:40]) if isinstance(cell, str) else f"{cell:.15g}"


def _fault(cell: Cell, mark: str) -> str:
    if isinstance(cell, numerals.Unsaved):
        return f"the formula {cell[:40]} has no saved value; open the workbook and save it again"
    if not numerals.is_number(cell):
        return f"{_quoted(cell)} is not a finite number; correct it or leave the row out (--rows)"
    if mark:
        return f"{_quoted(cell)} is not a number where {mark!r} is the decimal mark"
    return f"cannot tell the decimal mark of {_quoted(cell)}; give --decimal point or comma"

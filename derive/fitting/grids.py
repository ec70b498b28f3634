"""Cells in rows, from delimited text, from a sheet of a workbook, or from columns in memory."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from derive.errors import DeriveError
from derive.fitting.numerals import Cell, is_number

Floats = NDArray[np.float64]
Rows = NDArray[np.intp]

TEXT_LIMIT = 400 * 10**6
WORKBOOK_LIMIT = 50 * 10**6
WORKBOOKS = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}


class Grid:
    """Rows of cells. A cell is a number or stripped text, and rows may differ in length."""

    delimiter = ""

    def __init__(self, source: str, rows: Sequence[Any]) -> None:
        self.source, self._rows = source, rows

    def __len__(self) -> int:
        return len(self._rows)

    def row(self, index: int) -> list[Cell]:
        return [_cell(item) for item in self._rows[index]]

    def plain(self, rows: Rows, columns: list[int], mark: str, width: int) -> Floats | None:
        """These cells all at once, if they are plain numbers in rows of `width` cells."""
        return None


class Delimited(Grid):
    """Lines of text, split into cells only when they are asked for."""

    def __init__(self, source: str, text: str) -> None:
        if "\r" in text:
            text = text.replace("\r\n", "\n").replace("\r", "\n")
        lines = text.lstrip("\ufeff").removesuffix("\x1a").split("\n")
        self.delimiter = _delimiter(lines[:: len(lines) // 200 + 1])
        if '"' in text and any(line.count('"') % 2 for line in lines):
            lines = self._records(source, lines)
        super().__init__(source, lines)

    def _records(self, source: str, lines: list[str]) -> list[str]:
        """The lines, with those of a quoted cell joined."""
        ended = (line + "\n" for line in [*lines, ""])
        reader = csv.reader(ended, delimiter=self.delimiter, skipinitialspace=True)
        records: list[str] = []
        start = opened = 0
        with suppress(csv.Error):
            for _ in reader:
                if start == len(lines):
                    return records
                records.append(" ".join(lines[start : reader.line_num]))
                start, opened = reader.line_num, start
        line = start if start < len(lines) else opened
        raise DeriveError(f"{source}: a quotation mark in line {line + 1} is never closed")

    def row(self, index: int) -> list[Cell]:
        line = self._rows[index]
        if _RULE.fullmatch(line):
            return []
        if self.delimiter == " ":
            return [word.strip('"') for word in _WORD.findall(line)]
        try:
            cells = next(csv.reader([line], delimiter=self.delimiter, skipinitialspace=True))
        except csv.Error as error:
            raise DeriveError(f"{self.source}, row {index + 1}: {error}") from error
        return [cell.strip() for cell in cells]

    def phrases(self, index: int) -> list[Cell]:
        """A row of aligned text, split only at its wider gaps."""
        return list(re.split(r"\s{2,}|\t", self._rows[index].strip()))

    def plain(self, rows: Rows, columns: list[int], mark: str, width: int) -> Floats | None:
        run = rows[-1] - rows[0] + 1 == len(rows)
        lines = self._rows[rows[0] : rows[-1] + 1] if run else [self._rows[i] for i in rows]
        if mark == "," and self.delimiter != ",":
            lines = "\n".join(lines).replace(".", "?").replace(",", ".").split("\n")
        # Every cell gets a field, so that a row of another width fails.
        fields = np.dtype([(str(j), "f8" if j in columns else "U1") for j in range(width)])
        if (mark == "," == self.delimiter) or max(columns) >= width or not lines[0].strip():
            return None
        try:
            delimiter = self.delimiter if self.delimiter != " " else None
            read = np.loadtxt(lines, fields, None, delimiter, quotechar='"', ndmin=1)
        except ValueError:
            return None
        return np.array([read[str(j)] for j in columns]) if len(read) == len(rows) else None


class Columns(Grid):
    """A mapping of columns or a data frame."""

    def __init__(self, data: Any) -> None:
        fields = getattr(getattr(data, "dtype", None), "names", None)
        if hasattr(data, "items"):
            pairs = list(data.items())
        elif names := getattr(data, "columns", fields):
            pairs = [(name, data[name]) for name in names]
        else:
            raise DeriveError('data is a path, a data frame, or columns: {"x": [...], "y": [...]}')
        self.headers = [str(name) for name, _ in pairs]
        self._columns = [_array(str(name), column) for name, column in pairs]
        if len({len(column) for column in self._columns}) != 1:
            sizes = (f"{h} has {len(c)}" for h, c in zip(self.headers, self._columns, strict=True))
            raise DeriveError(f"the columns need one length: {', '.join(sizes) or 'none given'}")
        super().__init__("the data", range(len(self._columns[0])))

    def row(self, index: int) -> list[Cell]:
        return [_cell(column[index]) for column in self._columns]

    def plain(self, rows: Rows, columns: list[int], mark: str, width: int) -> Floats | None:
        if any(self._columns[j].dtype.kind not in "biuf" for j in columns):
            return None
        return np.array([self._columns[j][rows] for j in columns], dtype=float)


def sheets(path: Path, wanted: str | None) -> list[Grid]:
    """The sheet with that name or number, or else every visible sheet."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        if path.stat().st_size > WORKBOOK_LIMIT:
            raise DeriveError(f"{path}: larger than the limit of {WORKBOOK_LIMIT // 10**6} MB")
        with CalamineWorkbook.from_path(path) as book:
            names = book.sheet_names
            if wanted is None:
                shown = SheetVisibleEnum.Visible
                chosen = [sheet.name for sheet in book.sheets_metadata if sheet.visible == shown]
            else:
                chosen = [name for name in names if name.casefold() == wanted.casefold()]
                chosen = chosen or [name for k, name in enumerate(names, 1) if str(k) == wanted]
            if not chosen:
                raise DeriveError(f"{path}: no sheet {wanted!r}; it has {', '.join(names)}")
            found = (book.get_sheet_by_name(name, load_merged_cells=False) for name in chosen)
            return [Grid(f"{path}, sheet {s.name}", s.to_python(False)) for s in found]
    except OSError as error:
        raise DeriveError(f"{path}: {error.strerror or error}") from error
    except CalamineError as error:
        raise DeriveError(f"{path}: not a workbook that can be read: {error}") from error


# A line that only draws a border, and a cell of aligned text: a word with its unit in brackets.
_RULE = re.compile(r"\s*|[\s|+:]*[-=_]{3}[-=_\s|+:]*")
_WORD = re.compile(r'"[^"]*"|(?:[#%]\s*)?\S+(?:\s/\s\S+|\s\([^()]*\)|\s\[[^][]*\])?')


def _delimiter(lines: list[str]) -> str:
    """The delimiter of the commonest kind of line that has numbers in it."""

    def outline(line: str) -> str:
        words = line.split()
        if len(words) > 1 and "\t" not in line.strip() and all(map(is_number, words)):
            return " "  # any commas here are inside the numbers
        return "".join(sorted(set(re.sub(r'"[^"]*"', "", line.strip())) & set("\t;|,"))) or " "

    outlines = Counter(outline(line) for line in lines if re.search(r"\d\D+\d", line[:1000]))
    sniffer = csv.Sniffer()
    sniffer.preferred = list("\t;|, ")  # a comma beside any of the others is a decimal mark
    return sniffer.sniff(max(outlines, key=outlines.__getitem__, default=",")).delimiter


def _cell(item: object) -> Cell:
    if isinstance(item, Real | np.bool_) and not isinstance(item, bool):
        with suppress(OverflowError):
            return float(item)
    return str(item).strip()


def _array(name: str, column: Any) -> NDArray[Any]:
    if np.ma.is_masked(column):
        column = column.astype(object).filled("masked")
    with suppress(ValueError):
        if (array := np.asarray([*column] if isinstance(column, Iterator) else column)).ndim == 1:
            return array
    raise DeriveError(f"the data: {name} is not a column, with one value a row")

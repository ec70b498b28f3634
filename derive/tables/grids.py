"""Cells in rows, from a sheet of a workbook or from columns in memory."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import timedelta
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from derive.errors import DeriveError
from derive.tables.numerals import Cell, Unsaved

Floats = NDArray[np.float64]
Rows = NDArray[np.intp]


class Grid:
    """Rows of cells. A cell is a number or stripped text, and rows may differ in length."""

    delimiter = ""

    def __init__(self, source: str, rows: Sequence[Any]) -> None:
        self.source, self._rows = source, rows

    def __len__(self) -> int:
        return len(self._rows)

    def row(self, index: int) -> list[Cell]:
        return [_cell(item) for item in self._rows[index]]

    def column(self, rows: Rows, column: int, width: int) -> list[Cell]:
        """The cells of one column, in rows that usually have `width` cells."""
        return [cell_at(self.row(index), column) for index in rows]

    def plain(self, rows: Rows, columns: list[int], mark: str, width: int) -> Floats | None:
        """These cells all at once, if each row has `width` cells. NaN where not a plain number."""
        return None

    def arrays(self, rows: Rows, columns: list[int]) -> Floats | None:
        """A copy of these cells, if they are stored as numbers and need no reading."""
        return None

    def is_numeric(self, column: int) -> bool:
        """Whether the column is known to hold only numbers, without a look at its cells."""
        return False

    def starts_quoted(self, index: int) -> bool:
        return False


class Columns(Grid):
    """A mapping of columns or a data frame."""

    def __init__(self, data: Any) -> None:
        fields = getattr(getattr(data, "dtype", None), "names", None)
        if hasattr(data, "items"):
            pairs = list(data.items())
        elif (names := getattr(data, "columns", fields)) is not None and not callable(names):
            pairs = [(name, data[name]) for name in names]
        else:
            raise DeriveError('data is a path, a data frame, or columns: {"x": [...], "y": [...]}')
        self.headers = [str(name) for name, _ in pairs]
        self._columns = [_array(str(name), column) for name, column in pairs]
        if len({len(column) for column in self._columns}) != 1:
            sizes = (f"{h} has {len(c)}" for h, c in zip(self.headers, self._columns, strict=True))
            raise DeriveError(f"the columns need one length: {', '.join(sizes) or 'none given'}")
        super().__init__("the table", range(len(self._columns[0])))

    def row(self, index: int) -> list[Cell]:
        return [_cell(column[index]) for column in self._columns]

    def column(self, rows: Rows, column: int, width: int) -> list[Cell]:
        values = self._columns[column][rows]
        if values.dtype.kind in "biu" or (self.is_numeric(column) and not np.isnan(values).any()):
            return list(values.astype(float).tolist())
        return [item.strip() if type(item) is str else _cell(item) for item in values]

    def is_numeric(self, column: int) -> bool:
        return self._columns[column].dtype.kind in "biuf"

    def arrays(self, rows: Rows, columns: list[int]) -> Floats | None:
        if not all(map(self.is_numeric, columns)):
            return None
        picked = slice(None) if len(rows) == len(self) else rows
        return np.array([self._columns[j][picked] for j in columns], dtype=float)


def cell_at(cells: list[Cell], column: int) -> Cell:
    return cells[column] if column < len(cells) else ""


def _cell(item: Any) -> Cell:
    if isinstance(item, Unsaved):
        return item
    if isinstance(item, timedelta | np.timedelta64):
        seconds = item / np.timedelta64(1, "s")
        if seconds != seconds:
            return "NaT"
        minutes, rest = divmod(seconds % 86400, 60)
        return f"{seconds // 86400:.0f} days {minutes // 60:.0f}:{minutes % 60:02.0f}:{rest:09.6f}"
    if isinstance(item, float | Real | np.bool_) and not isinstance(item, bool):
        with suppress(OverflowError):
            return float(item) if item == item else "NaN"
    return str(getattr(item, "value", item) if type(item).__name__ == "CellError" else item).strip()


def _array(name: str, column: Any) -> NDArray[Any]:
    if type(column) is np.ndarray and column.ndim == 1:
        return column
    if hasattr(column, "filled") and np.ma.is_masked(column):  # numpy.ma is slow to import
        column = column.astype(object).filled("masked")
    with suppress(ValueError):
        if (array := np.asarray([*column] if isinstance(column, Iterator) else column)).ndim == 1:
            return array
    raise DeriveError(f"{name} is not a column, with one value a row")

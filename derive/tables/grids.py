"""Cells in rows, from a sheet of a workbook or from columns in memory."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from derive.errors import DeriveError
from derive.tables.numerals import Cell

Floats = NDArray[np.float64]
Rows = NDArray[np.intp]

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

    def column(self, rows: Rows, column: int, width: int) -> list[Cell]:
        """The cells of one column, in rows that usually have `width` cells."""
        return [cell_at(self.row(index), column) for index in rows]

    def plain(self, rows: Rows, columns: list[int], mark: str, width: int) -> Floats | None:
        """These cells all at once, if each row has `width` cells. NaN where not a plain number."""
        return None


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
        super().__init__("the table", range(len(self._columns[0])))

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
        advice = "If it is text, give it a name that ends in .csv"
        raise DeriveError(f"{path}: not a workbook that can be read ({error}). {advice}") from error


def cell_at(cells: list[Cell], column: int) -> Cell:
    return cells[column] if column < len(cells) else ""


def _cell(item: object) -> Cell:
    if isinstance(item, Real | np.bool_) and not isinstance(item, bool):
        with suppress(OverflowError):
            return float(item)
    return str(item).strip()


def _array(name: str, column: Any) -> NDArray[Any]:
    if hasattr(column, "filled") and np.ma.is_masked(column):  # numpy.ma is slow to import
        column = column.astype(object).filled("masked")
    with suppress(ValueError):
        if (array := np.asarray([*column] if isinstance(column, Iterator) else column)).ndim == 1:
            return array
    raise DeriveError(f"{name} is not a column, with one value a row")

"""Numbers as people write them: with a decimal point or comma, and with grouped thousands."""

import re
from collections.abc import Iterable
from functools import lru_cache
from math import isfinite

from fastnumbers import check_float

Cell = str | float

# As R, pandas, Origin, Stata, SQL and NumPy write a value that was not measured.
_MISSING = {
    "", "NA", "N/A", "n/a", "n.a.", "na", "<NA>", "NaN", "nan", "NAN", "-nan", "NaT", "None",
    "NULL", "null", "masked", "missing", "--", ".",
}  # fmt: skip
_ERROR = re.compile(r"#(N/A|NV|N/D|[A-ZΑ-Ω¡¿/0_]+[!?])")  # a spreadsheet's, such as #DIV/0!

_SPELLINGS = str.maketrans(
    "−–－＋．’\u00a0\u202f\u2009０１２３４５６７８９", "---+.'   0123456789", "\u200b\ufeff"
)
_OTHER = {".": ",", ",": "."}
_NUMERALS = {
    mark: re.compile(
        rf"""[-+]? (?=\{mark}?\d)
        ( \d* | [1-9]\d{{0,2}} (?P<group>[{other} ']) \d{{3}} ((?P=group)\d{{3}})*
              | [1-9]\d? (,\d\d)+ ,\d{{3}} )  # lakhs and crores
        (\{mark}\d+ | \.)? ([eE][-+]?\d+ | (?<=\d) D[-+]\d+)?""",
        re.VERBOSE | re.ASCII,
    )
    for mark, other in _OTHER.items()
}


class Unsaved(str):
    """A workbook's formula whose value was never computed."""


def is_missing(cell: Cell) -> bool:
    return isinstance(cell, str) and (cell in _MISSING or is_error(cell))


def is_error(cell: Cell) -> bool:
    return isinstance(cell, str) and cell[:1] == "#" and bool(_ERROR.fullmatch(cell))


def plain(text: str, mark: str) -> str | None:
    """The numeral as a program would write it, if it is one where `mark` is the decimal mark."""
    if mark == "." and text.isascii() and check_float(text):
        return text
    if text[:1].isalpha() or not _NUMERALS[mark].fullmatch(text := text.translate(_SPELLINGS)):
        return None
    return re.sub(f"[{_OTHER[mark]} ']", "", text).replace(mark, ".").replace("D", "e")


def value(cell: Cell, mark: str) -> float | None:
    """The cell's finite number, if it is one."""
    number = float(plain(cell, mark) or "nan") if isinstance(cell, str) else cell
    return number if isfinite(number) else None


def is_number(cell: Cell) -> bool:
    if isinstance(cell, str) and not (cell.isascii() and check_float(cell)):
        return _is_numeral(cell)
    return isfinite(float(cell))


@lru_cache(maxsize=4096)
def _is_numeral(cell: Cell) -> bool:
    return value(cell, ".") is not None or value(cell, ",") is not None


def marks_shown(cells: Iterable[Cell]) -> set[str]:
    """The decimal marks that some cell proves: `1,25` proves a comma, and `1,250` nothing."""
    readings = ([mark for mark in _OTHER if value(cell, mark) is not None] for cell in set(cells))
    return {marks[0] for marks in readings if len(marks) == 1}


def is_ambiguous(cell: Cell) -> bool:
    """Whether the cell is one number with a decimal point and another with a decimal comma."""
    readings = {value(cell, mark) for mark in _OTHER}
    return len(readings) == 2 and None not in readings

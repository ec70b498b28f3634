"""The sheets of a workbook, with what the reader would hide: errors and unsaved formulas."""

import re
import zlib
from collections.abc import Callable, Iterator
from html import unescape
from io import BytesIO
from pathlib import Path
from typing import Any
from xml.etree import ElementTree
from zipfile import BadZipFile, ZipFile

from derive.errors import DeriveError
from derive.files import read_bytes
from derive.tables.grids import Grid
from derive.tables.headers import Header
from derive.tables.numerals import Unsaved

WORKBOOKS = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
WORKBOOK_LIMIT = 50 * 10**6
SHEET_LIMIT = 600 * 10**6  # bytes of XML
# The reader builds the whole rectangle round a sheet's cells, however few they are.
BLANK_LIMIT = 5 * 10**6

_CELL = r'<(?:\w+:)?c [^>]*?\br="([A-Z]{1,3})(\d{1,9})"'
_FILLED = re.compile(rf"{_CELL}[^>]*(?<!/)>".encode())
# A formula that gave empty text has the type `str`.
_UNSAVED = re.compile(
    rf"""{_CELL}(?![^>]*t="str")[^>]*>\s*<(?:\w+:)?f\b[^>]*(?:/>|>([^<]*)</[\w:]+>)\s*"""
    r"(?:<(?:\w+:)?v\s*(?:/>|></[\w:]+>)\s*)?</(?:\w+:)?c>".encode()
)
_ODS_PART = re.compile(rb"<table:(?:covered-)?table-(row|cell)(?=[\s/>])([^>]*)>")
_REPEATS = re.compile(rb'repeated="(\d{1,18})"')


def sheets(path: Path, wanted: str | None) -> list[Grid]:
    """The sheet with that name or number, or else every visible sheet."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    raw = read_bytes(path, WORKBOOK_LIMIT)
    try:
        part = _parts(raw, path)
        for table in part("content.xml").split(b"<table:table ")[1:]:  # all are built on opening
            _require_compact(str(path), *_ods_extent(table))
        with CalamineWorkbook.from_filelike(BytesIO(raw)) as book:
            names = book.sheet_names
            if wanted is None:
                shown = SheetVisibleEnum.Visible
                chosen = [sheet.name for sheet in book.sheets_metadata if sheet.visible == shown]
            else:
                chosen = [name for name in names if name.casefold() == wanted.casefold()]
                chosen = chosen or [name for k, name in enumerate(names, 1) if str(k) == wanted]
            if not chosen:
                raise DeriveError(f"{path}: no sheet {wanted!r}; it has {', '.join(names)}")
            grids = []
            for name in chosen:
                source = f"{path}, sheet {name}"
                xml = _sheet_xml(part, name)
                _require_compact(source, *_xlsx_extent(xml))
                sheet = book.get_sheet_by_name(name, load_merged_cells=False)
                rows = sheet.to_python(False, preserve_errors=True)
                grids.append(Grid(source, _completed(rows, xml)))
            return grids
    except BaseException as error:
        # A panic in the reader is no Exception, and its class cannot be imported.
        broken = CalamineError, BadZipFile, ElementTree.ParseError, zlib.error
        if not (isinstance(error, broken) or type(error).__name__ == "PanicException"):
            raise
        advice = "If it is text, give it a name that ends in .csv"
        raise DeriveError(f"{path}: not a workbook that can be read ({error}). {advice}") from error


def _parts(raw: bytes, path: Path) -> Callable[[str], bytes]:
    """A reader of the parts of a zipped workbook, which gives nothing for those that it lacks."""
    if not raw.startswith(b"PK"):
        return lambda _: b""
    package = ZipFile(BytesIO(raw))
    if any(part.file_size > SHEET_LIMIT for part in package.filelist):
        raise DeriveError(f"{path}: unpacked, past the limit of {SHEET_LIMIT // 10**6} MB")
    names = {name.lower(): name for name in package.namelist()}
    return lambda name: package.read(names[name]) if name in names else b""


def _sheet_xml(part: Callable[[str], bytes], name: str) -> bytes:
    """The sheet of an Office Open XML workbook. Other formats have none."""

    def elements(name: str) -> Iterator[dict[str, str]]:
        tree = ElementTree.fromstring(part(name) or b"<none/>")
        return ({k.rpartition("}")[2]: v for k, v in e.attrib.items()} for e in tree.iter())

    keys = [e["id"] for e in elements("xl/workbook.xml") if e.get("name") == name and "id" in e]
    for link in elements("xl/_rels/workbook.xml.rels"):
        if link.get("Id") in keys:
            return part("xl/" + link.get("Target", "").lower().lstrip("/").removeprefix("xl/"))
    return b""


def _xlsx_extent(xml: bytes) -> tuple[int, int, int]:
    """The last row and column that have a value, and the number of cells."""
    cells = _FILLED.findall(xml)
    height = max((int(row) for _, row in cells), default=0)
    return height, max(map(_column, {letters for letters, _ in cells}), default=0) + 1, len(cells)


def _ods_extent(xml: bytes) -> tuple[int, int, int]:
    row = column = height = width = count = 0
    for kind, attributes in _ODS_PART.findall(xml):
        repeats = int(found[1]) if (found := _REPEATS.search(attributes)) else 1
        row, column = (row + repeats, 0) if kind == b"row" else (row, column + repeats)
        if b"value-type" in attributes:
            height, width, count = row, max(width, column), count + 1
    return height, width, count


def _require_compact(source: str, height: int, width: int, count: int) -> None:
    if height * width > BLANK_LIMIT + 3 * count:
        raise DeriveError(
            f"{source}: its cells reach to row {height} and column {Header(width - 1).letter}, "
            f"past the limit of {BLANK_LIMIT:,} empty cells. Delete the stray cells out there"
        )


def _completed(rows: list[list[Any]], xml: bytes) -> list[list[Any]]:
    """The rows, with each formula that has no saved value."""
    for letters, number, formula in _UNSAVED.findall(xml) if b"f>" in xml else ():
        rows += [[] for _ in range(int(number) - len(rows))]
        row, column = rows[int(number) - 1], _column(letters)
        row += [""] * (column + 1 - len(row))
        row[column] = Unsaved("=" + unescape(formula.decode(errors="replace")))
    return rows


def _column(letters: bytes) -> int:
    return sum((code - 64) * 26**k for k, code in enumerate(reversed(letters))) - 1

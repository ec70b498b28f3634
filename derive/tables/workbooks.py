"""The sheets of a workbook, with what the reader would hide: errors and unsaved formulas."""

import re
from collections.abc import Iterator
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


def sheets(path: Path, wanted: str | None) -> list[Grid]:
    """The sheet with that name or number, or else every visible sheet."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    raw = read_bytes(path, WORKBOOK_LIMIT)
    try:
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
                xml = _xml(raw, name, source)
                _require_compact(source, _FILLED.findall(xml))
                sheet = book.get_sheet_by_name(name, load_merged_cells=False)
                rows = sheet.to_python(False, preserve_errors=True)
                grids.append(Grid(source, _completed(rows, xml)))
            return grids
    except BaseException as error:
        # A panic in the reader is no Exception, and its class cannot be imported.
        broken = CalamineError, BadZipFile, ElementTree.ParseError
        if not (isinstance(error, broken) or type(error).__name__ == "PanicException"):
            raise
        advice = "If it is text, give it a name that ends in .csv"
        raise DeriveError(f"{path}: not a workbook that can be read ({error}). {advice}") from error


def _xml(raw: bytes, name: str, source: str) -> bytes:
    """The sheet's part of an Office Open XML workbook. Other formats have none."""
    if not raw.startswith(b"PK"):
        return b""
    with ZipFile(BytesIO(raw)) as package:
        if any(part.file_size > SHEET_LIMIT for part in package.filelist):
            raise DeriveError(f"{source}: unpacked, past the limit of {SHEET_LIMIT // 10**6} MB")
        parts = {part.lower(): part for part in package.namelist()}

        def elements(part: str) -> Iterator[dict[str, str]]:
            tree = ElementTree.fromstring(package.read(parts[part]) if part in parts else b"<a/>")
            return ({k.rpartition("}")[2]: v for k, v in e.attrib.items()} for e in tree.iter())

        keys = [e["id"] for e in elements("xl/workbook.xml") if e.get("name") == name and "id" in e]
        for link in elements("xl/_rels/workbook.xml.rels"):
            target = "xl/" + link.get("Target", "").lower().lstrip("/").removeprefix("xl/")
            if link.get("Id") in keys and target in parts:
                return package.read(parts[target])
    return b""


def _require_compact(source: str, cells: list[tuple[bytes, bytes]]) -> None:
    height = max((int(row) for _, row in cells), default=0)
    width = max(map(_column, {letters for letters, _ in cells}), default=0) + 1
    if height * width > BLANK_LIMIT + 3 * len(cells):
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

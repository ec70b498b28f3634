"""CSV, TSV and pasted columns. The text stays whole, and is cut up only where it is read."""

import csv
import re
from collections import defaultdict
from contextlib import suppress

import numpy as np
from fastnumbers import try_array

from derive.errors import DeriveError
from derive.tables.grids import Floats, Grid, Rows
from derive.tables.numerals import Cell, is_number

TEXT_LIMIT = 400 * 10**6

# A line that only draws a border, and a cell of aligned text: a word with its unit in brackets.
_RULE = re.compile(r"\s*+|[\s|+:]*+[-=_]{3}[-=_\s|+:]*+")
_WORD = re.compile(r'"[^"]*"|(?:[#%]\s*)?\S+(?:\s/\s\S+|\s\([^()]*\)|\s\[[^][]*\])?')


class Delimited(Grid):
    def __init__(self, source: str, text: str) -> None:
        if "\r" in text:
            text = text.replace("\r\n", "\n").replace("\r", "\n")
        self._text = text = text.removesuffix("\x1a").replace("\n\ufeff", "\n")  # joined files
        self._breaks = np.concatenate([[-1], _positions(text, "\n"), [len(text)]])
        super().__init__(source, range(len(self._breaks) - 1))
        self.delimiter = _delimiter([self._lines(i) for i in self._rows[:: len(self) // 200 + 1]])
        if '"' in text and (_positions(text, '"').searchsorted(self._breaks) % 2).any():
            self._breaks = self._breaks[self._record_ends()]
            self._rows = range(len(self._breaks) - 1)

    def row(self, index: int) -> list[Cell]:
        line = self._lines(index)
        if _RULE.fullmatch(line):
            return []
        if self.delimiter == " ":
            return [word.strip('"') for word in _WORD.findall(line)]
        if '"' not in line:
            return [*map(str.strip, line.split(self.delimiter))]
        try:
            cells = next(csv.reader([line], delimiter=self.delimiter, skipinitialspace=True))
        except csv.Error as error:
            raise DeriveError(f"{self.source}, row {index + 1}: {error}") from error
        return [cell.strip() for cell in cells]

    def phrases(self, index: int) -> list[Cell]:
        """A row of aligned text, split only at its wider gaps."""
        return list(re.split(r"\s{2,}|\t", self._lines(index).strip()))

    def starts_quoted(self, index: int) -> bool:
        return self._lines(index).lstrip().startswith('"')

    def column(self, rows: Rows, column: int, width: int) -> list[Cell]:
        if column >= width or not (cells := self._split(rows, width, ".")):
            return super().column(rows, column, width)
        return [*map(str.strip, cells[column :: width + 1])]

    def plain(self, rows: Rows, columns: list[int], mark: str, width: int) -> Floats | None:
        if max(columns) >= width or not (cells := self._split(rows, width, mark)):
            return None
        picked = (cells[j :: width + 1] for j in columns)
        return np.array(
            [try_array(_ascii(column, self._text), on_fail=np.nan) for column in picked]
        )

    def _split(self, rows: Rows, width: int, mark: str) -> list[str]:
        """All the cells of these rows, with points for decimal marks, or none if a row is odd.

        With a cell for each line's end, one split does for all the lines and shows their widths.
        """
        run, gap = rows[-1] - rows[0] + 1 == len(rows), self.delimiter
        text = self._lines(rows[0], len(rows)) if run else "\n".join(map(self._lines, rows))
        parts = text.replace("\n", f"{gap}\0{gap}").split('"')
        if gap in "".join(parts[1::2]) or "#" in text or gap == mark:
            return []
        text = "".join(parts)
        if mark == ",":
            text = text.replace(".", "?").replace(",", ".")
        cells = text.split(gap if gap != " " else None)
        ends = cells[width :: width + 1].count("\0")
        return cells if ends == len(rows) - 1 and len(cells) == width * len(rows) + ends else []

    def _lines(self, first: int, count: int = 1) -> str:
        return self._text[self._breaks.item(first) + 1 : self._breaks.item(first + count)]

    def _record_ends(self) -> list[int]:
        """After how many lines each row ends, since a quoted cell may span several."""
        lines = [*(self._lines(index) + "\n" for index in self._rows), "\n"]
        reader, ends = csv.reader(lines, delimiter=self.delimiter, skipinitialspace=True), [0]
        with suppress(csv.Error):
            for _ in reader:
                if reader.line_num == len(self):
                    return [*ends, len(self)]
                ends += [reader.line_num] * (reader.line_num < len(self))
        raise DeriveError(f"{self.source}: a quotation mark in line {ends[-1] + 1} is never closed")


def _ascii(cells: list[str], text: str) -> list[str]:
    """The cells, less those such as ① and ½, which fastnumbers would take for numbers."""
    return cells if text.isascii() else [cell if cell.isascii() else "" for cell in cells]


def _positions(text: str, character: str) -> Rows:
    """Where an ASCII character stands. Any other is one byte too in this encoding."""
    size, found = 2**18, []
    for start in range(0, len(text) + 1, size):
        codes = np.frombuffer(text[start : start + size].encode("ascii", "replace"), np.uint8)
        found.append(start + np.flatnonzero(codes == ord(character)))
    return np.concatenate(found)


def _delimiter(lines: list[str]) -> str:
    """The delimiter of the lines that are mostly digits, which outvote titles and settings."""
    votes: defaultdict[str, float] = defaultdict(float)
    for line in (line[:1000].strip() for line in lines if not line.startswith("# ")):
        if re.search(r"\d\D+\d", line):
            digits, letters = sum(map(str.isdigit, line)), sum(map(str.isalpha, line))
            votes[_gap(line)] += (digits / (digits + letters)) ** 4
    return max(votes, key=votes.__getitem__, default=",")


def _gap(line: str) -> str:
    """A comma beside another delimiter is a decimal mark, as in `1,5 2,5`, which sniffers miss."""
    words, unquoted = line.split(), re.sub(r'"[^"]*"', "", line)
    spaced = len(words) > 1 and all(map(is_number, words))
    if spaced and not all(is_number(cell.strip() or "0") for cell in line.split("\t")):
        return " "  # tabs and spaces, mixed
    return next((gap for gap in ("\t" if spaced else "\t;|,") if gap in unquoted), " ")

"""Where the table stands in a grid: its header and its rows, between the titles and the totals."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from math import inf

import numpy as np

from derive.errors import DeriveError
from derive.tables.delimited import Delimited
from derive.tables.grids import Grid, Rows
from derive.tables.headers import has_units
from derive.tables.numerals import Cell, is_number

# Titles and footers are looked for this far from the ends. Between them, a stray cell is an error.
REACH = 1000

COLUMN_LIMIT = 2000

# Labels of rows that sum others up. A statistic such as `average` or `max` could also name a
# sample, so it counts only at the foot.
_TOTAL = r"(sub|grand\ )?totals?|sums?|summe|somme|suma|gesamt|totale|totaal|∑|合计|合計|mean"
_STATISTIC = rf"""{_TOTAL}|average|avg|median|min(imum)?|max(imum)?|count|variance|σ|s\.?d|sem|rsd
    |cv|std|st(an)?d?(ard)?\.?\ ?(dev|err)\w*|slope|intercept|r\^?[2²]
    |mittelwert|moyenne|promedio"""


@dataclass
class Line:
    """A row that is not blank, with the columns in which it has numbers and text."""

    index: int
    cells: list[Cell]

    @cached_property
    def numbers(self) -> set[int]:
        return {j for j, cell in enumerate(self.cells) if is_number(cell)}

    @cached_property
    def texts(self) -> set[int]:
        return {j for j, cell in enumerate(self.cells) if cell != ""} - self.numbers

    def begins(self, words: str) -> bool:
        """Whether it is labelled like `Total:` or `Mean mass (n = 5)`, but not like `Std 3`."""
        if not self.texts:
            return False
        label = str(self.cells[min(self.texts)])
        pattern = rf"({words})(?!\w)[^\d(]*(\(.*\))?"
        return bool(re.fullmatch(pattern, label, re.IGNORECASE | re.VERBOSE))

    def heads(self, columns: set[int]) -> bool:
        """Whether it could be the header of these columns."""
        labels = {self.cells[j] for j in self.texts & columns}
        return len(labels) >= min(2, len(columns))


@dataclass
class Block:
    """Rows that have numbers, beneath rows that have only labels."""

    labels: list[Line]
    lines: list[Line]
    least: int  # numbers that make a row of data

    @cached_property
    def core(self) -> set[int]:
        """The columns that hold numbers in most rows."""
        rows = [line.numbers for line in self.lines if len(line.numbers) >= self.least]
        counts = Counter(j for numbers in rows for j in numbers)
        return {j for j, count in counts.items() if 2 * count > len(rows)}

    @cached_property
    def clean(self) -> list[Line]:
        """The rows that are data beyond doubt."""
        clean = [
            line
            for line in self.lines
            if len(line.numbers & self.core) >= self.least and not line.texts & self.core
        ]
        foot = [*takewhile(lambda line: line.begins(f"{_STATISTIC}|n|range"), reversed(clean))]
        start = min((line.index for line in foot if line.begins(_STATISTIC)), default=inf)
        return clean if len(foot) == len(clean) > 2 else [x for x in clean if x.index < start]

    @cached_property
    def totals(self) -> list[int]:
        """The rows among the data that sum others up, unless all are labelled so."""
        totals = [line.index for line in self.clean if line.begins(_TOTAL)]
        return totals if 2 * len(totals) < len(self.clean) else []

    @property
    def is_metadata(self) -> bool:
        """Whether it looks like settings, each of which is a name and some values."""
        return not self.header and all(0 in line.texts for line in self.clean)

    @cached_property
    def header(self) -> list[Line]:
        """The rows of names, units and groups, from the top down."""
        above = [line for line in self.lines if line.index < self.clean[0].index]
        labels = [line for line in self.labels[-4:] if line.texts & self.core]
        names = [line for line in labels if line.heads(self.core)]
        names = [line for line in names if not is_comment(line.cells)] or names[-1:]
        if names and (not above or above[-1].index - self.labels[-1].index == len(above)):
            # Units may be the same in every column, or missing in some.
            units = [x for x in labels if x.index == names[-1].index + 1 and has_units(x.cells)]
            return [line for line in names if names[-1].index - line.index < 3] + units
        named = [line for line in above or labels if line.texts & self.core][-1:]
        # Some names may be numbers or missing, but a lone cell on the left is a title.
        return [line for line in named if max(line.texts | line.numbers) > min(self.core)]

    @cached_property
    def first(self) -> int:
        start = self.header[-1].index if self.header else -1
        return next(
            line.index
            for line in self.lines
            if line.index > start and (self.header or not line.texts & self.core) and line.numbers
        )

    @cached_property
    def last(self) -> int:
        """Spoilt rows at the end still belong to the table, so that their cells get named."""
        last = self.clean[-1].index
        for line in self.lines:
            if line.index > last:
                joined = line.index == last + 1 or min(self.core) in line.numbers
                if not (joined and line.numbers) or line.begins(_STATISTIC):
                    break
                last = line.index
        return last


@dataclass
class Layout:
    header: list[list[Cell]]
    rows: Rows
    notes: list[str]


def is_comment(cells: list[Cell]) -> bool:
    """Whether a row starts with `#`, `%` or `//`, and not with an error such as `#N/A`."""
    return bool(cells and re.match(r"#(?![A-Z/0]+[!?]$|N/A$)|%|//", str(cells[0])))


def blocks(grid: Grid, least: int = 2) -> list[Block]:
    """The grid's candidates for a table, with at least `least` columns of numbers."""
    head = _lines(grid, range(len(grid)))
    tail = _lines(grid, range(len(grid) - 1, head[-1].index, -1))[::-1] if head else []
    if len(tail) == REACH:
        # The rows between go unseen, so the table has to run on through them.
        before, after = (set().union(*(x.numbers for x in part)) for part in (head[-9:], tail[:9]))
        if before - after and len(before & after) < least <= len(before):
            raise DeriveError(f"{grid.source}: past the limit of {REACH} rows below the table")
    runs = [Block([], [], least)]
    for line in head + tail:
        if line.numbers and not re.match(r"(#|%|//)\s", str(line.cells[0])):
            runs[-1].lines.append(line)
        else:
            if runs[-1].lines:
                runs.append(Block([], [], least))
            runs[-1].labels.append(line)
    found: list[Block] = []
    for run in runs:
        core = run.core or (found[-1].core if found else set())
        if found and found[-1].core >= core and not any(x.heads(core) for x in run.labels):
            above = found.pop()  # those labels were only remarks between rows
            run = Block(above.labels, above.lines + run.labels + run.lines, least)
        if run.clean:
            found.append(run)
    return found


def find_layout(grid: Grid, chosen: Rows | None) -> Layout:
    """The grid's one table, or the one that has the `chosen` rows."""
    # A lone column of numbers cannot be fitted, but finding it lets a message list the others.
    found = blocks(grid) or sorted(blocks(grid, least=1), key=lambda b: len(b.clean))[-1:]
    if not found:
        raise DeriveError(f"{grid.source}: found no rows of numbers")
    if chosen is None:
        block = _only_table(grid, found)
        rows = np.arange(block.first, block.last + 1)
    else:
        met = [b for b in found if ((b.first <= chosen) & (chosen <= b.last)).any()]
        if not met:
            raise DeriveError(f"{grid.source}: the data are in rows {_extents(found)}")
        block = met[0]
        rows = chosen[(block.first <= chosen) & (chosen <= met[-1].last)]
    totals = [index for index in block.totals if index in rows]
    below = [line.index for line in _lines(grid, range(block.last + 1, len(grid)))]
    above = [
        line.index for b in found if b.last < block.first and not b.is_metadata for line in b.clean
    ]
    notes = [f"Left out as a total: {row_list(totals)}."] * bool(totals)
    if chosen is None and above + below:
        notes.append(f"Left out as no part of the table: {row_list(above + below)}.")
    if block.header and block.header[-1].numbers & block.core:
        notes.append(f"Row {block.header[-1].index + 1} is taken as the header.")
    header = [_aligned(grid, line, block) for line in block.header]
    return Layout(
        [cells for cells in header if cells], np.delete(rows, rows.searchsorted(totals)), notes
    )


def row_list(indices: Rows | list[int]) -> str:
    """`row 3` or `rows 3, 7-9`, counted from 1, and shortened if it is long."""
    rows = np.asarray(indices) + 1
    starts, ends = rows[np.diff(rows, prepend=-1) > 1], rows[np.diff(rows, append=-1) != 1]
    spans = [f"{a}-{b}" if a < b else f"{a}" for a, b in zip(starts[:8], ends, strict=False)]
    more = f", … ({len(rows)} in all)" if len(starts) > 8 else ""
    return f"row{'s' * (len(rows) > 1)} {', '.join(spans)}{more}"


def _lines(grid: Grid, indices: range) -> list[Line]:
    """The first rows among these that are not blank."""
    lines = []
    for index in indices:
        if any((cells := grid.row(index))[COLUMN_LIMIT:]):
            raise DeriveError(f"{grid.source}: wider than the limit of {COLUMN_LIMIT} columns")
        if set(cells) - {""}:
            lines.append(Line(index, cells))
            if len(lines) == REACH:
                break
    return lines


def _only_table(grid: Grid, found: list[Block]) -> Block:
    """The longest block, unless another might be the table too."""
    last = max((b.first for b in found if b.header and len(b.clean) > 1), default=0)
    found = [block for block in found if not (block.is_metadata and block.first < last)]
    main = max(found, key=lambda block: len(block.clean))

    def rivals(block: Block) -> bool:
        upper, lower = sorted((block, main), key=lambda b: b.first)
        touching = bool(lower.labels) and lower.labels[0].index == upper.last + 1
        if block.core == main.core:
            return len(block.clean) > 1 or touching
        return len(block.clean) > 2 and bool(block.header)

    tables = [block for block in found if block is main or rivals(block)]
    if len(tables) > 1:
        raise DeriveError(
            f"{grid.source}: text in row {tables[1].first} divides the numbers into tables; "
            f"choose with --rows from {_extents(tables)}"
        )
    return main


def _extents(found: list[Block]) -> str:
    return ", ".join(f"{block.first + 1}-{block.last + 1}" for block in found[:8])


def _aligned(grid: Grid, line: Line, block: Block) -> list[Cell]:
    """A header's cells, each above its column, or none if that cannot be told."""
    width = len(block.clean[0].cells)
    if isinstance(grid, Delimited) and grid.delimiter == " ":
        # R writes no name above its row names.
        splits = (line.cells, grid.phrases(line.index), ["", *line.cells])
        return next((cells for cells in splits if len(cells) == width), [])
    return line.cells

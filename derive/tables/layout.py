"""Where the table stands in a grid: its header and its rows, between the titles and the totals."""

import re
from collections import Counter
from collections.abc import Set
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import chain

import numpy as np

from derive.errors import DeriveError
from derive.tables import summaries
from derive.tables.aligning import aligned
from derive.tables.delimited import Delimited
from derive.tables.grids import Grid, Rows
from derive.tables.headers import has_units
from derive.tables.moments import is_moment
from derive.tables.numerals import Cell, Unsaved, is_error, is_missing, is_number

# Titles and footers are looked for this far from the ends. Between them, a stray cell is an error.
REACH = 1000

COLUMN_LIMIT = 2000
_REMARK = re.compile(r"(#|%|//)\s")


@lru_cache(maxsize=256, typed=True)
def _kind(cell: Cell) -> str:
    if is_number(cell) or isinstance(cell, Unsaved):
        return "number"
    return "" if is_missing(cell) else "date" if is_moment(cell) else "text"


@lru_cache(maxsize=64)
def _columns(*kinds: str) -> list[frozenset[int]]:
    """Those with numbers, those with any text, and those with dates. Most rows are alike."""
    wanted = ("number",), ("text", "date"), ("date",)
    return [frozenset(j for j, kind in enumerate(kinds) if kind in each) for each in wanted]


class Line:
    """A row that is not blank, with the columns in which it has numbers, dates and text."""

    def __init__(self, index: int, cells: list[Cell]) -> None:
        self.index, self.cells = index, cells
        self.numbers, self.texts, self.dates = _columns(*map(_kind, cells))

    @property
    def statistic(self) -> str:
        """Its label, if that could name a statistic."""
        label = str(self.cells[min(self.texts)]) if self.texts else ""
        return label if label and summaries.names(summaries.WORDS, label) else ""

    def heads(self, columns: Set[int]) -> bool:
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
        counts = Counter(chain.from_iterable(rows))
        return {j for j, count in counts.items() if 2 * count > len(rows)}

    @cached_property
    def clean(self) -> list[Line]:
        """The rows that are data beyond doubt."""
        return [
            line
            for line in self.lines
            if len(line.numbers & self.core) >= self.least and not line.texts & self.core
        ]

    @property
    def is_metadata(self) -> bool:
        """Whether it looks like settings, each of which is a name and some values."""
        return not self.header and all(0 in line.texts for line in self.clean)

    @cached_property
    def header(self) -> list[Line]:
        """The rows of names, units and groups, from the top down."""
        above = self.lines[: self.lines.index(self.clean[0])]
        labels = [line for line in self.labels[-4:] if line.texts & self.core]
        names = [line for line in labels if line.heads(self.core)]
        commented = names[-2:] if names and has_units(names[-1].cells) else names[-1:]
        names = [line for line in names if not is_comment(line.cells)] or commented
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
                if not (joined and line.numbers) or line.statistic:
                    break
                last = line.index
        return last


@dataclass
class Layout:
    header: list[list[Cell]]
    rows: Rows
    notes: list[str]
    statistics: dict[int, str] = field(default_factory=dict)  # rows that are labelled like one


def is_comment(cells: list[Cell]) -> bool:
    """Whether a row starts with `#`, `%` or `//`, and not with an error such as `#N/A`."""
    return bool(cells and re.match("#|%|//", str(cells[0])) and not is_error(cells[0]))


def blocks(grid: Grid, least: int = 2) -> list[Block]:
    """The grid's candidates for a table, with at least `least` columns of numbers."""
    head = _lines(grid, range(len(grid)))
    tail = _lines(grid, range(len(grid) - 1, head[-1].index, -1))[::-1] if head else []
    _count_dates(head + tail)
    if len(tail) == REACH:
        # The rows between go unseen, so the table has to run on through them.
        before, after = (set().union(*(x.numbers for x in part)) for part in (head[-9:], tail[:9]))
        if before - after and len(before & after) < least <= len(before):
            raise DeriveError(f"{grid.source}: past the limit of {REACH} rows below the table")
    runs = [Block([], [], least)]
    for line in head + tail:
        if line.numbers and not (0 in line.texts and _REMARK.match(str(line.cells[0]))):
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
    below = [line.index for line in _lines(grid, range(block.last + 1, len(grid)))]
    above = [
        line.index for b in found if b.last < block.first and not b.is_metadata for line in b.clean
    ]
    notes = _align(grid, block) if isinstance(grid, Delimited) else []
    if chosen is None and above + below:
        notes.append(f"Left out as no part of the table: {row_list(above + below)}.")
    if block.header and block.header[-1].numbers & block.core:
        notes.append(f"Row {block.header[-1].index + 1} is taken as the header.")
    labelled = {x.index: label for b in found for x in b.clean if (label := x.statistic)}
    return Layout([line.cells for line in block.header if line.cells], rows, notes, labelled)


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
        if len(cells := grid.row(index)) > COLUMN_LIMIT and any(cells[COLUMN_LIMIT:]):
            raise DeriveError(f"{grid.source}: wider than the limit of {COLUMN_LIMIT} columns")
        if cells.count("") < len(cells):
            lines.append(Line(index, cells))
            if len(lines) == REACH:
                break
    return lines


def _count_dates(lines: list[Line]) -> None:
    """Dates are numbers in a column of dates. Elsewhere they are titles, or names of columns."""
    if not (counts := Counter(j for line in lines for j in line.dates)):
        return
    counts.subtract(j for line in lines for j in line.numbers)
    for line in lines:
        line.numbers |= {j for j in line.dates if counts[j] > 0}
        line.texts -= line.numbers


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


def _align(grid: Delimited, block: Block) -> list[str]:
    """Put the block's names above their columns, and say what that assumed."""
    rows, notes = {line.index: line.cells for line in block.clean}, []
    header = []
    for line in block.header or block.labels[-1:]:
        cells = aligned(grid, line.index, rows)
        if cells is None and block.header:
            notes.append(f"Row {line.index + 1} does not have one name for each column.")
        elif cells is not None and (block.header or cells != line.cells):
            header.append(Line(line.index, cells))
            if cells == ["", *line.cells]:
                notes.append("The header is one name short, so column A is taken as row names.")
    block.header = header
    return notes

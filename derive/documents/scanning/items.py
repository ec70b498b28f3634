"""What a document is made of, whatever its format."""

from dataclasses import dataclass
from enum import Enum, StrEnum, auto
from pathlib import Path
from typing import NamedTuple

DEFINES, DEFINED, SETS = "≔", "≕", "≐"  # `:=`, `=:`, and an = with "!" or "set" over it


class Place(NamedTuple):
    """A line of a file, or of a notebook's cell. Both count from 1."""

    file: Path
    line: int = 1
    cell: int | None = None

    def __str__(self) -> str:
        cell = "" if self.cell is None else f"cell {self.cell}:"
        return f"{self.file}:{cell}{self.line}"

    def after(self, text: str) -> "Place":
        lines = text.count("\n")
        return Place(self.file, self.line + lines, self.cell) if lines else self


@dataclass
class Side:
    """What stands between two signs. `sign` is the one before it."""

    sign: str
    latex: str
    place: Place
    directive: str = ""  # the word of a `derive:` comment
    remark: str = ""  # what is written over the sign, or beside the row


class Joint(StrEnum):
    """How a chain stands to the one before it in its formula."""

    FIRST = ""
    ROW = "row"
    IMPLIES = "implies"
    BESIDE = "beside"


@dataclass
class Chain:
    """`a = b ≤ c`, or a lone `x_i`. With an empty first side, it goes on from the chain before."""

    sides: list[Side]
    display: bool = False
    fault: str = ""  # why it cannot be read, such as a macro that calls itself
    joint: Joint = Joint.FIRST


class Table(NamedTuple):
    """The text of each cell, without its dollar signs. The cells' own items follow."""

    rows: list[list[str]]
    place: Place


class Directive(NamedTuple):
    """A comment such as `% derive: assume`."""

    word: str
    latex: str
    place: Place


class Break(Enum):
    PARAGRAPH = auto()


class Heading(NamedTuple):
    """Its title follows, up to the next break. The highest level is 1."""

    level: int
    place: Place


class Block(StrEnum):
    THEOREM = auto()
    DEFINITION = auto()
    ASSUMPTION = auto()
    EXAMPLE = auto()  # or an exercise
    PROOF = auto()  # or a solution
    REMARK = auto()
    ITEM = auto()  # of a list, or a row of a table
    ASIDE = auto()  # a footnote or a caption


class Begin(NamedTuple):
    """Each has its `End`, and blocks nest."""

    kind: Block
    place: Place


class End(NamedTuple):
    kind: Block


Item = str | Chain | Table | Directive | Break | Heading | Begin | End

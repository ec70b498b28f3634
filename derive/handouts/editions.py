"""What an edition keeps of a document, and how what it keeps is numbered."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import cycle
from typing import NamedTuple

from derive.errors import DeriveError
from derive.handouts.document import (
    Block,
    Chain,
    Deduction,
    Detail,
    Document,
    Figure,
    Paragraph,
    Part,
    Room,
    Step,
    Table,
    Tag,
    inlines,
    walk,
)

_MOST = 10  # lines of room, so that a page holds at least two parts


def for_students(document: Document, room: int | None = None) -> Document:
    """Everything outside the parts, and room to work in place of each solution."""

    def emptied(part: Part) -> Part:
        return replace(part, solution=[Room(_lines(part) if room is None else room, part.solution)])

    return _each_part(document, emptied)


def without_hints(document: Document) -> Document:
    return _each_part(document, lambda part: replace(part, hint=""))


def marked(document: Document, marks: int | str | Sequence[int] | None) -> Document:
    """With the same marks for each part, or a list of them, or `auto`: by the lines of working."""
    parts = [block for block in document.blocks if isinstance(block, Part)]
    if marks is None:
        return document
    if marks == "auto":
        marks = [part.marks or _lines(part) // 2 for part in parts]
    words = marks.split(",") if isinstance(marks, str) else marks
    listed = [str(k).strip() for k in (words if isinstance(words, Sequence) else [words])]
    if not all(k.isascii() and k.isdigit() and len(k) < 4 for k in listed):
        raise DeriveError("marks are whole numbers, as in 5 or 2,3,5, or else auto")
    if len(listed) not in (1, len(parts)):
        raise DeriveError(f"there are {len(listed)} marks for {len(parts)} parts")
    each = cycle(map(int, listed))
    return _each_part(document, lambda part: replace(part, marks=next(each)))


def with_marks(document: Document) -> Document:
    """The marks in print: each part's after its question, and the total at the top."""

    def counted(marks: int) -> str:
        return f"{marks}\N{NO-BREAK SPACE}mark{'s' * (marks != 1)}"

    def printed(part: Part) -> Part:
        marks = f" [{counted(part.marks)}]" * bool(part.marks)
        match part.details:
            case [*before, Paragraph(words)]:
                return replace(part, details=[*before, Paragraph((*inlines(words), marks))])
            case [_, *_] if marks:  # after a list or a formula, they would seem to be its own
                return replace(part, question=(marks[1:], " ", *inlines(part.question)))
        return replace(part, question=(*inlines(part.question), *filter(None, [marks])))

    if not (total := sum(b.marks for b in document.blocks if isinstance(b, Part))):
        return document
    blocks = [Paragraph(f"Total: {counted(total)}."), *_each_part(document, printed).blocks]
    return replace(document, blocks=blocks)


def _each_part(document: Document, change: Callable[[Part], Part]) -> Document:
    blocks = [change(block) if isinstance(block, Part) else block for block in document.blocks]
    return replace(document, blocks=blocks)


def _lines(part: Part) -> int:
    lines = sum(
        len(shown(block.steps, Detail.NORMAL)) if isinstance(block, Chain | Deduction)
        else len(block.rows) if isinstance(block, Table)
        else 6 if isinstance(block, Figure)
        else 1
        for block in part.solution
    )  # fmt: skip
    return min(max(lines or _MOST, 4), _MOST)  # a quiz has no solution to go by


def shown(steps: Sequence[Step], detail: Detail, keep_first: bool = False) -> list[Step]:
    """The steps to print. One that is left out hands its reason to the next, so that stays true."""
    kept, reasons = [], []
    for k, step in enumerate(steps, 1):
        reasons.append(inlines(step.reason))
        needed = k == len(steps) or (keep_first and k == 1) or step.statement.op != "="
        if needed or step.detail <= detail:
            joined = [p for reason in dict.fromkeys(reasons) if reason for p in ("; ", *reason)]
            kept.append(replace(step, reason=tuple(joined[1:])))
            reasons = []
    return kept


class Number(NamedTuple):
    """A block's place among those of its kind: `equation`, `table`, `figure` or `part`."""

    kind: str
    place: int
    tag: str = ""

    @property
    def mark(self) -> str:
        """`3`, or for a part `c`."""
        if self.kind != "part":
            return self.tag or str(self.place)
        rounds, letter = divmod(self.place - 1, 26)
        return chr(ord("a") + letter) * (rounds + 1)

    @property
    def anchor(self) -> str:
        return f"tag-{self.place}" if self.tag else f"{self.kind}-{self.mark}"

    def cited(self, mark: str, space: str = "\N{NO-BREAK SPACE}") -> str:
        """How the text refers to it, round its mark in some format."""
        if self.kind in ("table", "figure"):
            return self.kind.title() + space + mark
        return f"part{space}({mark})" if self.kind == "part" else f"({mark})"


def numbered_as(block: Block) -> str:
    """The kind of its number, if it has one."""
    if isinstance(block, Part | Figure) or (isinstance(block, Table) and block.numbered):
        return type(block).__name__.lower()
    return "equation" if getattr(block, "label", "") else ""


class Numbering:
    """Every part, table and figure has a number, and so has each display with a label.

    Those of displays come after the `last_tag`, so that none is the same as one of the author's.
    """

    def __init__(self, document: Document) -> None:
        printed = [*walk(document.blocks)]
        withheld = walk(b for room in printed if isinstance(room, Room) for b in room.withheld)
        labels = (getattr(block, "label", "") for block in (*printed, *withheld))
        self.last_tag = max(
            (int(k) for k in labels if isinstance(k, Tag) and k.isdigit()), default=0
        )
        self._counts = Counter(equation=self.last_tag)
        self._labelled: dict[str, Number] = {}
        for block in printed:
            if (number := self.take(block)) and (label := getattr(block, "label", "")):
                if label in self._labelled:
                    raise DeriveError(f"the label {label!r} is used twice")
                self._labelled[label] = number
        self._counts = Counter(equation=self.last_tag)

    def take(self, block: Block) -> Number | None:
        """The block's number. Blocks have to be taken in order."""
        for skipped in walk(block.withheld) if isinstance(block, Room) else ():
            self.take(skipped)
        if not (kind := numbered_as(block)):
            return None
        if isinstance(label := getattr(block, "label", ""), Tag):
            self._counts["tag"] += 1
            return Number("equation", self._counts["tag"], label)
        self._counts[kind] += 1
        return Number(kind, self._counts[kind])

    def last(self, kind: str) -> int:
        """The latest number of this kind that has been taken."""
        return self._counts[kind]

    def __getitem__(self, label: str) -> Number:
        if label not in self._labelled:
            raise DeriveError(f"the text refers to {label!r}, but this edition has no such label")
        return self._labelled[label]

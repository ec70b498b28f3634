"""A handout as data. Every format is drawn from this, and every step in it is a kernel theorem."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from hashlib import sha256
from itertools import pairwise
from typing import TYPE_CHECKING, Literal, NamedTuple

from derive.errors import DeriveError
from derive.handouts.written import Written
from derive.kernel import Theorem
from derive.terms import (
    Data,
    Declaration,
    Definition,
    Given,
    Pow,
    Relation,
    Statement,
    Term,
    number,
)
from derive.terms.nodes import Printed

if TYPE_CHECKING:
    from derive.handouts.formats.breaking import Breakable


@dataclass(frozen=True)
class Ref:
    """The number of the block with this label: `(3)`, `Table 1`, `Figure 2` or `part (b)`."""

    label: str


class Tag(str):
    """A label that its author has chosen as the number in print."""


class Givens(NamedTuple):
    definitions: Sequence[Definition]
    data: Sequence[Data]
    laws: Sequence[Given]
    hypotheses: Sequence[Relation]


@dataclass(frozen=True, eq=False)
class Recorded:
    """What is left of a theorem in a pickled handout. It prints alike, but proves nothing."""

    statement: Relation
    context: Givens

    @staticmethod
    def givens_of(theorem: Theorem) -> Givens:
        return Givens(*(getattr(theorem.context, name) for name in Givens._fields))

    def __str__(self) -> str:
        return str(self.statement)


@dataclass(frozen=True)
class Measured(Printed):
    """`name = (value ± error) · 10^power unit`. Without an error, = only if it is `exact`."""

    name: Term
    value: Term
    error: Term | None
    power: int
    unit: str
    exact: bool = True

    def drawn(self, draw: Breakable) -> str:
        size = draw(self.value)
        if self.error:
            size = draw.row([size, draw.operator("±"), draw(self.error)])
            size = draw.fenced(size) if self.power or self.unit else size
        pieces = [draw(self.name), draw.operator("=" if self.exact else "≈"), size]
        pieces += [draw.operator("·"), draw(Pow(number(10), number(self.power)))] * bool(self.power)
        return draw.row(pieces + [draw.words("\N{NO-BREAK SPACE}" + self.unit)] * bool(self.unit))

    def __str__(self) -> str:
        from derive.handouts.formats.terminal import TextDisplay

        return self.drawn(TextDisplay())


Style = Literal["emphasis", "strong", "code"]


@dataclass(frozen=True)
class Styled:
    style: Style
    words: Prose

    def __str__(self) -> str:
        return plain(self.words)


# A string is always plain text, whatever characters it holds.
Inline = str | Ref | Styled | Term | Statement | Theorem | Written
Prose = str | tuple[Inline, ...]


def prose(template: str, *items: Inline | Sequence[Inline]) -> tuple[Inline, ...]:
    """The template with an item, or a run of them, in place of each `{}`."""
    first, *rest = template.split("{}")
    pieces: list[Inline] = [first]
    for item, words in zip(items, rest, strict=True):
        pieces += [*item, words] if isinstance(item, list | tuple) else [item, words]  # type: ignore[list-item]
    return tuple(piece for piece in pieces if piece != "")


def inlines(words: Prose) -> tuple[Inline, ...]:
    return words if isinstance(words, tuple) else (words,) if words else ()


def plain(words: Prose) -> str:
    """The words as Unicode text, without their references."""
    return "".join(str(piece) for piece in inlines(words) if not isinstance(piece, Ref))


def series(
    items: Iterable[Inline | tuple[Inline, ...]], last: str = " and ", gap: str = ", "
) -> tuple[Inline, ...]:
    """`a`, `a and b`, or `a, b and c`."""
    pieces = [piece for item in items for piece in (gap, item)][1:]
    if len(pieces) > 1:
        pieces[-2] = last
    return prose("{}" * len(pieces), *pieces)


class Detail(IntEnum):
    """The least `--detail` at which a step is shown."""

    KEY = 1
    NORMAL = 2
    FULL = 3


@dataclass(frozen=True)
class Step:
    """One checked line, with the reason that stands beside it."""

    theorem: Theorem
    reason: Prose = ""
    detail: Detail = Detail.NORMAL

    def __post_init__(self) -> None:
        _require_theorems([self.theorem])

    @property
    def statement(self) -> Relation:
        return self.theorem.statement


@dataclass(frozen=True)
class Paragraph:
    words: Prose


@dataclass(frozen=True)
class Heading:
    words: Prose
    level: int = 1


@dataclass(frozen=True)
class Items:
    """A list, with bullets or with numbers from `start`."""

    items: Sequence[Sequence[Block]]
    start: int | None = None


@dataclass(frozen=True)
class Code:
    text: str


@dataclass(frozen=True)
class Picture:
    """The author's own image."""

    content: bytes
    kind: Literal["png", "jpg"]
    description: str
    width: int = 0  # per cent of the line, or else it is 5 cm high

    @property
    def name(self) -> str:
        """The file that a .tex handout looks for."""
        return f"picture-{sha256(self.content).hexdigest()[:10]}.{self.kind}"


@dataclass(frozen=True)
class Let:
    """Definitions on display, side by side where they fit. A label gives them one number."""

    definitions: Sequence[Definition | Data | Declaration]
    label: str = ""


@dataclass(frozen=True)
class Assume:
    """A model, hypotheses or conditions on display: taken as given, not claimed."""

    relations: Sequence[Given | Written]
    label: str = ""


@dataclass(frozen=True)
class Result:
    """Theorems on display."""

    theorems: Sequence[Theorem]
    label: str = ""
    boxed: bool = True

    def __post_init__(self) -> None:
        _require_theorems(self.theorems)


@dataclass(frozen=True)
class Estimates:
    """The end of a worked example, as a laboratory reports it."""

    estimates: Sequence[Measured]
    label: str = ""
    boxed: bool = True


@dataclass(frozen=True)
class Chain:
    """`a = b = c ≤ d`, a line a step: each step's left side is the right side of the one before."""

    steps: Sequence[Step]
    label: str = ""
    boxed: bool = False

    def __post_init__(self) -> None:
        for before, step in pairwise(self.steps):
            if before.statement.right != step.statement.left:
                raise DeriveError(f"{step.statement} does not continue {before.statement}")


@dataclass(frozen=True)
class Deduction:
    """A whole relation a line, as when both sides are divided. The last line has the label."""

    steps: Sequence[Step]
    label: str = ""
    boxed: bool = False


@dataclass(frozen=True)
class Table:
    """A cell is prose. `None` for a row stands for rows left out; `totals` go under a rule.

    The first `stub` columns name the rows, so each piece of a wide table has them.
    """

    header: Sequence[Prose]
    rows: Sequence[Sequence[Prose] | None]
    caption: Prose = ""
    label: str = ""
    totals: Sequence[Prose] = ()
    numbered: bool = True
    stub: int = 1


Point = tuple[float, float]


@dataclass(frozen=True)
class Series:
    """Marks in a plot. `segments` joins the points two by two, and `contour` is a thin line."""

    style: Literal["points", "line", "segments", "contour"]
    points: Sequence[Point]
    name: Prose = ""


@dataclass(frozen=True)
class Plot:
    x_label: Prose
    y_label: Prose
    series: Sequence[Series]
    title: Prose = ""
    y_range: tuple[float, float] | None = None

    @property
    def description(self) -> str:
        """What a reader who cannot see the plot is told."""
        return f"{plain(self.title) or 'Plot'}: {plain(self.y_label)} against {plain(self.x_label)}"


@dataclass(frozen=True)
class Figure:
    """One plot, or several set two abreast."""

    plots: Sequence[Plot]
    caption: Prose = ""
    label: str = ""


@dataclass(frozen=True)
class Part:
    """A lettered question. Students get the question, the hint and room to work."""

    question: Prose
    solution: Sequence[Block] = ()
    hint: Prose = ""
    label: str = ""
    marks: int = 0
    details: Sequence[Block] = ()  # the rest of a long question


@dataclass(frozen=True)
class Room:
    """Blank space for a student's work, in lines of handwriting.

    The `withheld` solution is never drawn. It uses up its numbers, so that both editions agree.
    """

    lines: int
    withheld: Sequence[Block] = ()


Display = Let | Assume | Result | Estimates | Chain | Deduction
Text = Paragraph | Heading | Items | Code | Picture | Written
Block = Text | Display | Table | Figure | Part | Room


@dataclass(frozen=True)
class Document:
    """`bare_sums` prints Σ without limits where it runs over all rows, except in definitions."""

    title: Prose
    blocks: Sequence[Block]
    course: str = ""
    author: str = ""
    bare_sums: bool = True
    decimal_comma: bool = False
    transpose: str = "⊤"

    def theorems(self) -> Iterator[Theorem]:
        """Every theorem on display, in order."""
        for block in walk(self.blocks):
            yield from theorems_of(block)


def theorems_of(block: object) -> Sequence[Theorem]:
    if isinstance(block, Chain | Deduction):
        return [step.theorem for step in block.steps]
    return block.theorems if isinstance(block, Result) else ()


def walk(blocks: Iterable[Block]) -> Iterator[Block]:
    """Each block, followed by those inside it."""
    for block in blocks:
        yield block
        if isinstance(block, Part):
            yield from walk([*block.details, *block.solution])
        elif isinstance(block, Items):
            yield from walk(inner for item in block.items for inner in item)


def _require_theorems(theorems: Iterable[object]) -> None:
    if not all(isinstance(theorem, Theorem | Recorded) for theorem in theorems):
        raise DeriveError("a step or a result has to be a theorem made by the kernel")

"""What all formats share: the walk over a document, its numbers, and the layout of its displays."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from textwrap import indent
from typing import Any, ClassVar, Literal, cast
from unicodedata import category

from derive.handouts.document import (
    Block,
    Code,
    Detail,
    Display,
    Document,
    Figure,
    Heading,
    Inline,
    Items,
    Paragraph,
    Part,
    Picture,
    Prose,
    Recorded,
    Ref,
    Room,
    Style,
    Styled,
    Table,
    inlines,
    plain,
)
from derive.handouts.editions import Number, Numbering
from derive.handouts.formats.breaking import Breakable, Formula, Ruler, accustomed
from derive.handouts.formats.displays import Aligned, Displayed, Page, Row, even_runs
from derive.handouts.written import Written
from derive.kernel import Theorem
from derive.terms import Term

Paper = Literal["a4", "letter"]

LINE = 0.9  # cm: the height of a line of handwriting
_OVERRATED = 1.06  # the ruler errs on the wide side, and a table's outer columns need no gap


class Renderer(ABC):
    """Draws one edition of a document, once."""

    width = 41.0  # ems: 16 cm at 11 pt, on either paper
    notation: ClassVar[type[Breakable]]

    def __init__(self, document: Document, detail: Detail, paper: Paper, edition: str) -> None:
        self.document, self.detail, self.paper = document, detail, paper
        self.byline = [words for words in (document.course, document.author, edition) if words]
        self.numbering = Numbering(document)
        self.drawing: Any = accustomed(self.notation, document.decimal_comma, document.transpose)
        self.draw: Breakable = self.drawing(document.bare_sums)

    def render(self) -> str | bytes:
        return self.source()

    def source(self) -> str:
        return self.page(self.blocks(self.document.blocks))

    @abstractmethod
    def page(self, body: str) -> str:
        """The whole file."""

    @abstractmethod
    def escaped(self, text: str) -> str:
        """Text that prints as itself."""

    @abstractmethod
    def math(self, item: Formula) -> str:
        """A formula in a sentence."""

    @abstractmethod
    def heading(self, words: str, level: int) -> str: ...

    @abstractmethod
    def items(self, items: Sequence[str], start: int | None) -> str: ...

    @abstractmethod
    def code(self, text: str) -> str: ...

    @abstractmethod
    def picture(self, picture: Picture) -> str: ...

    @abstractmethod
    def written(self, formula: Written, number: Number | None) -> str:
        """A display of the author's own."""

    @abstractmethod
    def question(self, words: str, number: Number) -> str: ...

    @abstractmethod
    def display(self, block: Display, number: Number | None) -> str: ...

    @abstractmethod
    def table(self, table: Table, number: Number | None) -> str: ...

    @abstractmethod
    def figure(self, figure: Figure, number: Number) -> str: ...

    @abstractmethod
    def room(self, lines: int) -> str: ...

    def styled(self, style: Style, words: str) -> str:
        return words

    def reference(self, number: Number) -> str:
        return number.cited(number.mark)

    def paragraph(self, words: str) -> str:
        return words

    def hint(self, words: str) -> str:
        return self.paragraph(words)

    def solution(self, blocks: Sequence[Block]) -> str:
        """A sentence or a list would seem to go on with the question, so it says what it starts."""
        label = Styled("emphasis", "Solution.")
        match blocks:
            case [Paragraph(words), *rest]:
                blocks = [Paragraph((label, " ", *inlines(words))), *rest]
            case [Written() | Items(), *_]:
                blocks = [Paragraph((label,)), *blocks]
        return self.blocks(blocks)

    def part(self, part: Part, number: Number) -> str:
        question = self.question(self.sentence(part.question), number)
        hint = self.sentence(part.hint)
        hint = hint and self.hint(f"{self.styled('emphasis', 'Hint.')} {hint}")
        return self.joined(
            [question, self.blocks(part.details), hint, self.solution(part.solution)]
        )

    def joined(self, drawn: Iterable[str]) -> str:
        return "\n\n".join(filter(None, drawn))

    def blocks(self, blocks: Iterable[Block]) -> str:
        return self.joined(map(self.block, blocks))

    def block(self, block: Block) -> str:
        match block, self.numbering.take(block):
            case Paragraph(words), _:
                return self.paragraph(self.sentence(words))
            case Heading(words, level), _:
                return self.heading(self.sentence(words), level)
            case Items(items, start), _:
                return self.items([self.blocks(item) for item in items], start)
            case Code(text), _:
                return self.code("\n".join(map(_one_line, text.expandtabs(4).splitlines())))
            case Picture() as picture, _:
                return self.picture(picture)
            case Written() as formula, number:
                return self.written(formula, number)
            case Room(lines), _:
                return self.room(lines) if lines else ""
            case Part() as part, Number() as number:
                return self.part(part, number)
            case Table() as table, number:
                return self.table(table, number)
            case Figure() as figure, Number() as number:
                return self.figure(figure, number)
            case display, number:
                return self.display(cast(Display, display), number)

    def words(self, words: Prose) -> str:
        return "".join(map(self.inline, inlines(words)))

    def cells(self, table: Table) -> list[list[str]]:
        """The header, the rows and any totals, drawn."""
        rows = filter(None, [table.header, *body_rows(table), table.totals])
        return [list(map(self.words, row)) for row in rows]

    def sentence(self, words: Prose) -> str:
        """Prose in the body of the text, where a format may have more to say about formulas."""
        return self.words(words)

    def inline(self, piece: Inline) -> str:
        match piece:
            case str():
                return self.escaped(_one_line(piece))
            case Styled(style, words):
                return self.styled(style, self.words(words))
            case Ref(label):
                return self.reference(self.numbering[label])
        return self.math(_formula(piece))

    def measure(self, words: Prose) -> float:
        """The width of some prose, in ems."""
        ruler = Ruler(self.document.bare_sums)
        return sum(
            0.5 * len(str(piece)) if isinstance(piece, str | Styled)
            else 0.5 * len(self.numbering[piece.label].cited("00")) if isinstance(piece, Ref)
            else ruler.size(ruler.inline(_formula(piece)))
            for piece in inlines(words)
        )  # fmt: skip

    def widths(self, table: Table) -> list[float]:
        """Of each column, with the space beside it."""
        rows = filter(None, [table.header, *table.rows, table.totals])
        return [max(map(self.measure, column)) + 1.1 for column in zip(*rows, strict=True)]

    def slices(self, table: Table) -> Iterator[Table]:
        """The table in as many pieces as fit the page."""
        widths, k = self.widths(table), table.stub
        for run in even_runs(widths[k:] or [0], self.width * _OVERRATED - sum(widths[:k])):
            header, totals, *rows = (
                row and [*row[:k], *row[k:][run]]
                for row in (table.header, table.totals, *table.rows)
            )
            yield replace(table, header=header or (), rows=rows, totals=totals or ())


class Paged(Renderer):
    """A format whose lines have a fixed width, so that displays are broken in advance."""

    notation: ClassVar[type[Displayed]]
    reason_scale = 0.9
    kept_rows = 25  # a table that is no longer stays on one page

    @abstractmethod
    def aligned(self, display: Aligned, number: Number | None) -> str: ...

    def written(self, formula: Written, number: Number | None) -> str:
        return self.aligned(Aligned([Row("", "", [self.draw(formula)])]), number)

    def small(self, reason: Prose) -> float:
        """The width of a reason, which is set in smaller type."""
        return self.reason_scale * self.measure(reason)

    def display(self, block: Display, number: Number | None) -> str:
        return self.joined(self.displays(block, number))

    def displays(self, block: Display, number: Number | None) -> list[str]:
        page = Page(self.width, self.drawing, self.document.bare_sums, self.small)
        *before, last = page.fit(block, self.detail)
        return [*(self.aligned(a, None) for a in before), self.aligned(last, number)]


def bulleted(items: Sequence[str], start: int | None, bullet: str) -> str:
    """A list in plain text, with each item's further lines indented."""
    marks = (f"{bullet} " if start is None else f"{start + k}. " for k in range(len(items)))
    gap = "\n\n" if any("\n\n" in item for item in items) else "\n"
    return gap.join(
        m + indent(item, " " * len(m)).lstrip() for m, item in zip(marks, items, strict=True)
    )


def alignments(table: Table) -> str:
    """`r` for each column of numbers, and `l` for any other."""
    rows = [row for row in table.rows if row]
    return "".join(
        "r" if any(_is_number(row[k]) for row in rows) else "l" for k in range(len(table.header))
    )


def body_rows(table: Table) -> list[Sequence[Prose]]:
    """The rows, with dots for those left out."""
    return [row or ["⋮"] * len(table.header) for row in table.rows]


def _formula(piece: Formula | Theorem) -> Formula:
    return piece.statement if isinstance(piece, Theorem | Recorded) else piece


def _is_number(cell: Prose) -> bool:
    match inlines(cell):
        case [Term() as term]:
            return not term.free
    return bool(re.fullmatch(r"[-−+]?\d[\d.,]*%?", plain(cell)))


def _one_line(text: str) -> str:
    """Line ends and control characters mean something in most formats, so each becomes a space."""
    return "".join(" " if category(c) in ("Cc", "Cs", "Zl", "Zp") else c for c in text)

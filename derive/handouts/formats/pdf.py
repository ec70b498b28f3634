"""PDF with no TeX installed: the document as Typst, set by the typst wheel."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import pairwise
from typing import cast

from derive.errors import DeriveError
from derive.handouts.document import (
    Block,
    Display,
    Figure,
    Part,
    Picture,
    Prose,
    Room,
    Style,
    Table,
    plain,
    walk,
)
from derive.handouts.editions import Number
from derive.handouts.formats import plots
from derive.handouts.formats.breaking import Formula
from derive.handouts.formats.displays import Aligned, Row
from derive.handouts.formats.renderer import LINE, Paged, alignments, body_rows
from derive.handouts.formats.typst import FONT, TypstDisplay, string, typeset
from derive.handouts.written import Written

PREAMBLE = (
    FONT
    + """
#set par(justify: true, spacing: 1em)
#show math.equation.where(block: true): set block(spacing: 1.45em)
#show math.equation.where(block: true): set par(leading: 0.8em)
#show heading: set text(size: 12.5pt)
#show heading.where(level: 2): set text(size: 11pt)
#show heading: set block(above: 1.8em, below: 1em)
#set table(stroke: none, inset: (x: 0.55em, y: 0.42em))
#let why(width: auto, body) = box(width: width, {
  set par(justify: false, leading: 0.45em)
  set text(font: "New Computer Modern", size: 9.5pt, fill: luma(70), hyphenate: false)
  align(left, body)
})
#let boxed(body) = box(stroke: 0.5pt, inset: 0.45em, {
  set text(top-edge: "bounds", bottom-edge: "bounds")
  body
})
#let caption(name, body) = block(width: 90%, {
  set par(justify: false)
  text(size: 10pt)[*#name.* #body]
})
#let question(mark, body) = block(above: 1.9em, sticky: true)[*(#mark)*#h(0.6em)#body]
#let narrowed(body) = block(spacing: 1.45em, width: 100%, layout(room => {
  let share = calc.min(1, room.width / calc.max(1pt, measure(body).width))
  align(center, scale(share * 100%, reflow: true, box(width: measure(body).width, body)))
}))
#let steps(go-on, ..lines) = context {
  let (lines, count) = (lines.pos(), lines.pos().len())
  let width(body) = measure(math.equation(block: true, body)).width
  let sizes = lines.map(((left, right, why, ..)) => (
    width(left), width(left + right) - width(left), width(why)))
  let gap(k, column) = h(calc.max(..sizes.map(size => size.at(column))) - sizes.at(k).at(column))
  for (k, (left, right, why, alt, line)) in lines.enumerate() {
    let (first, last) = (k == 0, k == count - 1)
    set math.equation(alt: alt)
    let spacing(at-end) = if at-end { 1.45em } else { 0.8em }
    block(
      width: 100%, above: spacing(first), below: spacing(last),
      sticky: if last { go-on } else { first or k == count - 2 },
      line(gap(k, 0) + left + right + gap(k, 1) + why + gap(k, 2)))
  }
}
#let numbered(body, mark) = block(spacing: 1.45em,
  grid(columns: (3em, 1fr, 3em), [], body, align(right + horizon, mark)))
"""
    + plots.PRELUDE
)
_MARGINS = 2.4, 1.7, 3.0  # cm, above and below: the usual one first
_FILLED = "#context assert(here().page() == 1 or here().position().y > 11cm)"
# What follows may break, but starts only where 4 cm of it fit.
_UNDER_WAY = "#block(breakable: false, height: 4cm, spacing: 1.45em)#v(-4cm - 1.45em)"


class Pdf(Paged):
    notation = TypstDisplay
    kept_rows = 12

    @cached_property
    def typst(self) -> TypstDisplay:
        return cast(TypstDisplay, self.draw)

    def render(self) -> bytes:
        """A last page that is nearly empty is saved by longer pages, or filled by shorter ones."""
        body = self.blocks(self.document.blocks)
        for margin in _MARGINS:
            with suppress(DeriveError):
                return self.typeset(self.page(body, margin) + _FILLED)
        return self.typeset(self.page(body))

    def typeset(self, source: str) -> bytes:
        pictures = (block for block in walk(self.document.blocks) if isinstance(block, Picture))
        return typeset(source, "pdf", {p.name: p.content for p in pictures})

    @property
    def metadata(self) -> str:
        title = string(plain(self.document.title) or "Handout")
        return f"#set document(title: {title}, date: none)"

    def page(self, body: str, margin: float = _MARGINS[0]) -> str:
        paper, side = ("a4", 2.5) if self.paper == "a4" else ("us-letter", 2.8)
        title = self.words(self.document.title)
        byline = " #h(0.4em) · #h(0.4em) ".join(map(self.words, self.byline))
        return f"""{self.metadata}
#set page(paper: "{paper}", margin: (x: {side}cm, y: {margin}cm), numbering: "1")
{PREAMBLE}
#align(center, block(below: 1.8em, {{
  set par(justify: false)
  par(text(size: 17pt, weight: "bold", hyphenate: false)[{title}])
  [{byline}]
}}))

{body}
"""

    def escaped(self, text: str) -> str:
        ligatures = "text(ligatures: false, {})" if "--" in text else "{}"
        return f"#{ligatures.format(string(text))};"

    def math(self, item: Formula) -> str:
        drawn = self.typst.equation(item)
        return f"#box[{drawn}];" if len(str(item)) < 30 else drawn

    def styled(self, style: Style, words: str) -> str:
        opening = {"emphasis": "emph", "strong": "strong", "code": 'text(font: "DejaVu Sans Mono")'}
        return f"#{opening[style]}[{words}];"

    def items(self, items: Sequence[str], start: int | None) -> str:
        opening = "list(" if start is None else f"enum(start: {start}, "
        return f"#{opening}indent: 1em, {', '.join(f'[{item}]' for item in items)})"

    def code(self, text: str) -> str:
        return f"#raw(block: true, {string(text)})"

    def picture(self, picture: Picture) -> str:
        alt = string(picture.description)
        size = f"width: {0.16 * picture.width:.1f}cm" if picture.width else "height: 5cm"
        return f"#narrowed(image({string(picture.name)}, alt: {alt}, {size}))"

    def written(self, formula: Written, number: Number | None) -> str:
        options = f"block: true, alt: {string(str(formula))}"
        drawn = f"narrowed(math.equation({options}, ${self.draw(formula)}$.body))"
        if not number:
            return f"#{drawn}"
        return f"#numbered({drawn})[({number.mark})] {self.anchor(number)}"

    def reference(self, number: Number) -> str:
        return f"#link(<{number.anchor}>)[{self.escaped(number.cited(number.mark))}];"

    def anchor(self, number: Number) -> str:
        return f"<{number.anchor}>"

    def revealed(self, line: str, starts_a_step: bool) -> str:
        """One line of a display, which a slide shows only when its turn comes."""
        return line

    def heading(self, words: str, level: int) -> str:
        return f"#heading(level: {level})[{words}]"

    def paragraph(self, words: str) -> str:
        """A sentence that leads into a display stays on the page with it."""
        return (
            words if words.rstrip("];").endswith(('."', '?"')) else f"#block(sticky: true)[{words}]"
        )

    def hint(self, words: str) -> str:
        return f"#block(sticky: true, below: 1.3em, text(size: 10pt)[{words}])"

    def question(self, words: str, number: Number) -> str:
        return f'#question("{number.mark}")[{words}] {self.anchor(number)}'

    def blocks(self, blocks: Iterable[Block]) -> str:
        kept = "#block(sticky: true, width: 100%, spacing: 1.5em)[{}]"
        return self.joined(
            (kept if self._belongs_with(block, after) else "{}").format(self.block(block))
            for block, after in pairwise([*blocks, None]) if block
        )  # fmt: skip

    def _belongs_with(self, block: Block, after: Block | None) -> bool:
        """Data stay with the question about them, if one page holds both and the room to work."""
        match block, after:
            case Table() as table, Part(solution=[Room(lines)]):
                return lines + sum(2 + len(piece.rows) for piece in self.slices(table)) <= 20
        return False

    def part(self, part: Part, number: Number) -> str:
        drawn = super().part(part, number)
        if any(isinstance(block, Room) for block in part.solution):
            return f"#block(breakable: false, width: 100%, above: 1.9em)[{drawn}]"
        return drawn + "\n\n#v(1.7em, weak: true)"

    def display(self, block: Display, number: Number | None) -> str:
        """No first or last line stands alone on a page, and steps stay with their boxed result."""
        *before, last = self.displays(block, number)
        return self.joined(
            [*(f"#steps(true, {lines})" for lines in before), f"#steps(false, {last})"]
        )

    def aligned(self, display: Aligned, number: Number | None) -> str:
        """The arguments of `steps`. Each line is an equation, with its own alternative text."""
        cells = [
            (row, *cell) for row in display.rows for cell in enumerate(self._cells(row, display))
        ]
        lines = []
        for place, (row, k, pieces) in enumerate(cells, 1):
            own = number if place == len(cells) else None
            mark = f', numbering: _ => "({own.mark})"' if own else ""
            line = f"#math.equation(block: true{mark}, body){self.anchor(own) if own else ''}"
            drawn = ", ".join(f"$ {piece} $.body" if piece else "[]" for piece in pieces)
            alt = string("continued" if k else row.spoken)
            lines.append(f"({drawn}, {alt}, body => [{self.revealed(line, k == 0)}])")
        return ",\n".join(lines)

    def _cells(self, row: Row, display: Aligned) -> list[list[str]]:
        """Each line's left side, its right side from the sign on, and its reason."""
        cells = [[left, right, ""] for left, right in row.halves()]
        if row.op and not row.left:  # a sign gets its space only after something
            cells[0][0] = 'class("normal", zws)'
        if row.reason:
            width = display.reason_width or self.width * 0.6
            wrap = f"(width: {width:.1f}em)" if self.small(row.reason) > width else ""
            why = f"wide #why{wrap}[{self.words(row.reason)}]"
            if display.reason_width:
                cells[-1][2] = why
            else:
                cells.append(["", why, ""])
        return cells

    def table(self, table: Table, number: Number | None) -> str:
        caption = f"#block(sticky: true)[{self._caption(table.caption, number)}]" if number else ""
        first, *rest = map(self._grid, self.slices(table))
        pieces = [[caption, first], *([grid] for grid in rest)]
        long = len(table.rows) > self.kept_rows
        return self.joined(_UNDER_WAY * long + self._centred(piece, long) for piece in pieces)

    def _grid(self, table: Table) -> str:
        def cells(row: Sequence[Prose]) -> str:
            return ", ".join(f"[{self.words(cell)}]" for cell in row)

        heavy, light = "table.hline(stroke: 0.8pt)", "table.hline(stroke: 0.4pt)"
        sides = "".join(f"{'right' if s == 'r' else 'left'} + horizon, " for s in alignments(table))
        lines = [
            f"columns: {len(table.header)}, align: ({sides})",
            f"table.header({heavy}, {cells(table.header)}, {light})",
            *map(cells, body_rows(table)),
            *([light, cells(table.totals)] if table.totals else []),
            heavy,
        ]
        return "#table(" + ",\n".join(lines) + ")"

    def figure(self, figure: Figure, number: Number) -> str:
        """Two plots a row. The page may end between rows, but not before the caption."""
        drawn = [plots.drawing(plot, plots.size_of(figure), self.typst) for plot in figure.plots]
        *rows, last = (" ".join(drawn[k : k + 2]) for k in range(0, len(drawn) or 1, 2))
        pieces = [*([row] for row in rows), [last, self._caption(figure.caption, number)]]
        return self.joined(self._centred(piece, breakable=False) for piece in pieces)

    def _caption(self, caption: Prose, number: Number) -> str:
        return (
            f'#caption("{number.cited(number.mark)}")[{self.words(caption)}] {self.anchor(number)}'
        )

    def _centred(self, pieces: Sequence[str], breakable: bool) -> str:
        options = f"breakable: {str(breakable).lower()}, width: 100%, spacing: 1.5em"
        return f"#block({options}, align(center)[{self.joined(pieces)}])"

    def room(self, lines: int) -> str:
        return f"#block(height: {lines * LINE:g}cm)"

"""PDF with no TeX installed: the document as Typst, set by the typst wheel."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from typing import cast

from derive.errors import DeriveError
from derive.handouts.document import (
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
from derive.handouts.formats.displays import Aligned, spoken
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
#let numbered(body, mark) = block(spacing: 1.45em,
  grid(columns: (3em, 1fr, 3em), [], body, align(right + horizon, mark)))
"""
    + plots.PRELUDE
)
_MARGIN, _LEAST_MARGIN = 2.4, 1.7  # cm, above and below
_FILLED = "#context assert(here().page() == 1 or here().position().y > 11cm)"


def _under_way(cm: int) -> str:
    """What follows may break, but starts only where so much of it fits."""
    return f"#block(breakable: false, height: {cm}cm, spacing: 1.45em)#v(-{cm}cm - 1.45em)"


def _stuck(display: str) -> str:
    """The display, kept on the page with what follows unless it is long enough to break."""
    sticky = f"#block(sticky: true, width: 100%, spacing: 1.45em)[{display}]"
    return display if "breakable: true" in display else sticky


class Pdf(Paged):
    notation = TypstDisplay
    kept_lines = 4  # or a page would end early
    kept_rows = 12

    @cached_property
    def typst(self) -> TypstDisplay:
        return cast(TypstDisplay, self.draw)

    def render(self) -> bytes:
        """A last page that is nearly empty is saved, if slightly longer pages can save it."""
        body = self.blocks(self.document.blocks)
        for margin in (_MARGIN, _LEAST_MARGIN):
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

    def page(self, body: str, margin: float = _MARGIN) -> str:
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

    def equation_number(self, number: Number) -> str:
        return f"({number.mark})"

    def reference(self, number: Number) -> str:
        return f"#link(<{number.anchor}>)[{self.escaped(number.cited(number.mark))}];"

    def anchor(self, number: Number) -> str:
        return f"<{number.anchor}>"

    def revealed(self, cells: Sequence[str], starts_a_step: bool) -> Sequence[str]:
        """The pieces of one line of a display, which a slide shows only when its turn comes."""
        return cells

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

    def part(self, part: Part, number: Number) -> str:
        drawn = super().part(part, number)
        if any(isinstance(block, Room) for block in part.solution):
            return f"#block(breakable: false, width: 100%, above: 1.9em)[{drawn}]"
        return drawn + "\n\n#v(1.7em, weak: true)"

    def display(self, block: Display, number: Number | None) -> str:
        """Steps stay on the page with their boxed result."""
        *before, last = self.displays(block, number)
        drawn = self.joined([*map(_stuck, before), last])
        return f"#[#set math.equation(alt: {string(spoken(block, self.detail))})\n{drawn}]"

    def aligned(self, display: Aligned, number: Number | None) -> str:
        rows = []
        for row in display.rows:
            for k, halves in enumerate(row.halves()):
                rows.append(" & ".join(self.revealed(halves, starts_a_step=k == 0)))
            if row.reason:
                width = display.reason_width or self.width * 0.6
                wrap = f"(width: {width:.1f}em)" if self.small(row.reason) > width else ""
                rows[-1] += " && wide " if display.reason_width else " \\\n & wide "
                rows[-1] += self.revealed([f"#why{wrap}[{self.words(row.reason)}]"], False)[0]
        formula = "$ " + " \\\n".join(rows) + " $"
        if len(rows) > self.kept_lines:
            # Typst's own number would stand on each page of a broken equation.
            place = "#place(bottom + right, dy: -0.3em)"
            tag = f"{place}[{self.equation_number(number)}] {self.anchor(number)}" if number else ""
            rule = "#show math.equation: set block(breakable: true)"
            return f"{_under_way(2)}#block(width: 100%, spacing: 1.45em)[{rule}\n{formula}{tag}]"
        if not number:
            return formula
        place = "horizon" if len(rows) == 1 else "bottom"
        numbering = f"numbering: _ => [{self.equation_number(number)}], number-align: {place}"
        return f"#[#set math.equation({numbering})\n{formula} {self.anchor(number)}]"

    def table(self, table: Table, number: Number | None) -> str:
        caption = f"#block(sticky: true)[{self._caption(table.caption, number)}]" if number else ""
        first, *rest = map(self._grid, self.slices(table))
        pieces = [[caption, first], *([grid] for grid in rest)]
        long = len(table.rows) > self.kept_rows
        return self.joined(_under_way(4) * long + self._centred(piece, long) for piece in pieces)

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

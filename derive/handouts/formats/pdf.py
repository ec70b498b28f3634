"""PDF with no TeX installed: the document as Typst, set by the typst wheel."""

import re
from collections.abc import Sequence

from derive.handouts.document import Assume, Display, Figure, Let, Part, Prose, Room, Table
from derive.handouts.editions import Number
from derive.handouts.formats.breaking import BREAK, Formula
from derive.handouts.formats.layout import Aligned, Displayed
from derive.handouts.formats.plots import picture, size_of
from derive.handouts.formats.renderer import LINE, Paged, alignments, body_rows
from derive.terms import Term, Text

_PREAMBLE = """
#set text(font: "New Computer Modern", size: 11pt)
#set par(justify: true, spacing: 1em)
#show math.equation.where(block: true): set block(spacing: 1.45em)
#show math.equation.where(block: true): set par(leading: 0.8em)
#show heading: set text(size: 12.5pt)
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
"""
_ACCENTS = {"bar": "macron", "check": "caron", "ddot": "dot.double"}
_OPERATORS = {"Σ": "sum", "Π": "product", "·": "dot.op", "/": "slash", ",": r"\,", "|": r"\|"}


def _string(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", " ") + '"'


def _stuck(display: str) -> str:
    """The display, kept on the page with what follows unless it is long enough to break."""
    sticky = f"#block(sticky: true, width: 100%, spacing: 1.45em)[{display}]"
    return display if display.startswith("#block") else sticky


class TypstDisplay(Displayed):
    def numeral(self, digits: str) -> str:
        return digits

    def letters(self, letters: str, upright: bool = False) -> str:
        if upright:
            return f"upright({self.letters(letters)})"
        marks = {"'": "prime", "*": "ast", " ": "space"}
        clusters = re.findall(r".[\u0300-\u036f]*", letters)
        drawn = " ".join(marks.get(c) or (c if c[0].isalnum() else "\\" + c) for c in clusters)
        return f"upright({drawn})" if letters.startswith("[") else drawn

    def operator(self, sign: str) -> str:
        return _OPERATORS.get(sign, sign)

    def function(self, name: str) -> str:
        return f'op("{name}")'

    def row(self, pieces: Sequence[str]) -> str:
        return " ".join(pieces)

    def scripts(self, base: str, below: str = "", above: str = "") -> str:
        before, mark, last = base.rpartition(BREAK)
        scripts = "".join(f", {side}: {s}" for side, s in (("b", below), ("t", above)) if s)
        return f"{before}{mark} attach({last}{scripts})".lstrip() if scripts else base

    def accent(self, name: str, base: str, wide: bool = False) -> str:
        return f"{'overline' if wide and name == 'bar' else _ACCENTS.get(name, name)}({base})"

    def fraction(self, top: Term | str, bottom: Term | str) -> str:
        return f"frac({self.drawn(top)}, {self.drawn(bottom)})"

    def radical(self, body: str, degree: str = "") -> str:
        return f"root({degree}, {body})" if degree else f"sqrt({body})"

    def binomial(self, top: str, bottom: str) -> str:
        return f"binom({top}, {bottom})"

    def fenced(self, body: str, fence: str = "()", tall: bool = False) -> str:
        left, right = ("" if side == "." else "\\" + side for side in fence)
        if BREAK in body:
            left, right = (f"lr({s}, size: #{2.3 if tall else 1.2}em)" for s in (left, right))
        elif tall or "|" in fence:
            return f"lr({left} {body} {right})"
        return f"{left} {body} {right}"

    def abreast(self, items: Sequence[Formula]) -> str:
        return r"\, wide ".join(map(self, items))

    def boxed(self, lines: Sequence[tuple[str, str]]) -> list[str]:
        rows = " \\ ".join(f"{left} & {right}" for left, right in lines)
        return [f"#boxed($display({rows})$)"]

    def indented(self, line: str) -> str:
        return r'wide class("normal", zws) ' + line


class Pdf(Paged):
    notation = TypstDisplay

    def render(self) -> bytes:
        import typst

        source = self.source()
        # The wheel's own fonts give the same file everywhere, but have no scripts past Cyrillic.
        foreign = any(c.isalpha() and c >= "\u0530" and not "ᴀ" <= c <= "⅏" for c in source)
        return typst.compile(source.encode(), ignore_system_fonts=not foreign)

    def page(self, body: str) -> str:
        paper, margin = ("a4", 2.5) if self.paper == "a4" else ("us-letter", 2.8)
        title = self.words(self.document.title)
        byline = " #h(0.4em) · #h(0.4em) ".join(map(self.words, self.byline))
        return f"""#set document(title: [{title}], date: none)
#set page(paper: "{paper}", margin: (x: {margin}cm, y: 2.4cm), numbering: "1")
{_PREAMBLE}
#align(center, block(below: 1.8em, {{
  set par(justify: false)
  par(text(size: 17pt, weight: "bold", hyphenate: false)[{title}])
  [{byline}]
}}))

{body}
"""

    def escaped(self, text: str) -> str:
        ligatures = "text(ligatures: false, {})" if "--" in text else "{}"
        return f"#{ligatures.format(_string(text))};"

    def math(self, item: Formula) -> str:
        drawn = f"${TypstDisplay(self.document.bare_sums).inline(item)}$"
        return f"#box[{drawn}];" if len(Text(True)(item)) < 30 else drawn

    def emphasis(self, words: str) -> str:
        return f"#emph[{words}];"

    def reference(self, number: Number) -> str:
        return f"#link(<{number.anchor}>)[{self.escaped(number.cited(number.mark))}];"

    def heading(self, words: str) -> str:
        return f"#heading[{words}]"

    def paragraph(self, words: str) -> str:
        """A sentence that leads into a display stays on the page with it."""
        return words if words.endswith('.";') else f"#block(sticky: true)[{words}]"

    def hint(self, words: str) -> str:
        return f"#block(sticky: true, below: 1.3em, text(size: 10pt)[{words}])"

    def question(self, words: str, number: Number) -> str:
        return f'#question("{number.mark}")[{words}] <{number.anchor}>'

    def part(self, part: Part, number: Number) -> str:
        drawn = super().part(part, number)
        if any(isinstance(block, Room) for block in part.solution):
            return f"#block(breakable: false, width: 100%, above: 1.9em)[{drawn}]"
        return drawn + "\n\n#v(1.7em, weak: true)"

    def display(self, block: Display, number: Number | None) -> str:
        """Steps stay on the page with their boxed result, and what is given with what follows."""
        *before, last = self.displays(block, number)
        given = isinstance(block, Let | Assume)
        return self.joined([*map(_stuck, before), _stuck(last) if given else last])

    def aligned(self, display: Aligned, number: Number | None) -> str:
        rows = []
        for row in display.rows:
            rows += [f"{left} & {rest}" for left, rest in row.halves()]
            if row.reason:
                width = display.reason_width or self.width * 0.6
                wrap = f"(width: {width:.1f}em)" if self.small(row.reason) > width else ""
                rows[-1] += " && wide " if display.reason_width else " \\\n & wide "
                rows[-1] += f"#why{wrap}[{self.words(row.reason)}]"
        formula = "$ " + " \\\n".join(rows) + " $"
        if len(rows) > self.kept_lines:
            # Typst's own number would stand on each page of a broken equation.
            place = "#place(bottom + right, dy: -0.3em)"
            tag = f"{place}[({number.mark})] <{number.anchor}>" if number else ""
            rule = "#show math.equation: set block(breakable: true)"
            return f"#block(width: 100%, spacing: 1.45em)[{rule}\n{formula}{tag}]"
        if not number:
            return formula
        place = "horizon" if len(rows) == 1 else "bottom"
        numbering = f'numbering: _ => "({number.mark})", number-align: {place}'
        return f"#[#set math.equation({numbering})\n{formula} <{number.anchor}>]"

    def table(self, table: Table, number: Number) -> str:
        caption = f"#block(sticky: true)[{self._caption(table.caption, number)}]"
        first, *rest = map(self._grid, self.slices(table))
        pieces = [[caption, first], *([grid] for grid in rest)]
        long = len(table.rows) > self.kept_rows
        return self.joined(self._centred(piece, breakable=long) for piece in pieces)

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
        size = size_of(figure)
        images = " ".join(
            f'#box(image(bytes({_string(picture(plot, size).decode())}), format: "svg"))'
            for plot in figure.plots
        )
        grid = f"#par(justify: false)[{images}]"
        return self._centred([grid, self._caption(figure.caption, number)], breakable=False)

    def _caption(self, caption: Prose, number: Number) -> str:
        return f'#caption("{number.cited(number.mark)}")[{self.words(caption)}] <{number.anchor}>'

    def _centred(self, pieces: Sequence[str], breakable: bool) -> str:
        options = f"breakable: {str(breakable).lower()}, width: 100%, spacing: 1.5em"
        return f"#block({options}, align(center)[{self.joined(pieces)}])"

    def room(self, lines: int) -> str:
        return f"#block(height: {lines * LINE:g}cm)"

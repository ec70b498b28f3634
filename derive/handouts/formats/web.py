"""One HTML file that needs no network and no script. The browser breaks its lines."""

from collections.abc import Sequence
from importlib.resources import files

from derive.handouts.document import (
    Block,
    Chain,
    Deduction,
    Detail,
    Display,
    Figure,
    Let,
    Prose,
    Room,
    Table,
    plain,
)
from derive.handouts.editions import Number
from derive.handouts.formats.breaking import BREAK, Formula
from derive.handouts.formats.displays import GAP, Line, lines_of, statements_of
from derive.handouts.formats.html import Html, tag
from derive.handouts.formats.mathml import MathMl
from derive.handouts.formats.plots import plot_uri, size_of
from derive.handouts.formats.renderer import LINE
from derive.handouts.written import Written

PHONE = 13.0  # ems: anything wider is cut into pieces that the browser may wrap


def _mark(number: Number | None) -> str:
    return tag("span", f"({number.mark})", "number") if number else ""


class Web(Html):
    notation = MathMl

    def page(self, body: str) -> str:
        style = files(__package__).joinpath("web.css").read_text(encoding="utf-8")
        byline = tag("p", " · ".join(map(self.words, self.byline)), "byline")
        return f"""<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{self.words(plain(self.document.title))}</title>
<style>
@page {{ size: {self.paper}; margin: 2.4cm; }}
{style}</style>
</head>
<body>
<header><h1>{self.words(self.document.title)}</h1>{byline}</header>
<main>
{body}
</main>
</body>
</html>
"""

    def math(self, item: Formula) -> str:
        pieces = self.drawing(self.document.bare_sums, PHONE).inline(item).split(BREAK)
        return "<wbr>".join(f"<math>{piece}</math>" for piece in pieces)

    def written(self, formula: Written, number: Number | None) -> str:
        drawn = tag("div", f'<math display="block">{self.draw(formula)}</math>', "list")
        return tag("div", drawn + _mark(number), "display statements", number)

    def reference(self, number: Number) -> str:
        return f'<a href="#{number.anchor}">{number.cited(number.mark)}</a>'

    def solution(self, blocks: Sequence[Block]) -> str:
        drawn = self.blocks(blocks)
        if all(isinstance(block, Room) for block in blocks):
            return drawn
        return f'<details class="solution" open><summary>Solution</summary>\n{drawn}\n</details>'

    def display(self, block: Display, number: Number | None) -> str:
        mark = _mark(number)
        if isinstance(block, Chain | Deduction):
            brief, full = lines_of(block, self.detail), lines_of(block, Detail.FULL)
            drawn = self._steps(brief, mark)
            if len(full) > len(brief):
                summary = tag("summary", f"Every step ({len(full)} lines)")
                drawn += tag("details", summary + self._steps(full, mark), "more")
            return tag("div", drawn, "display", number)
        bare = self.document.bare_sums and not isinstance(block, Let)
        items = "".join(
            tag("span", self._pieces(item, bare), "formula") for item in statements_of(block)
        )
        drawn = tag("span", items, "list" + " boxed" * getattr(block, "boxed", False))
        return tag("div", tag("div", drawn, "list") + mark, "display statements", number)

    def _steps(self, lines: Sequence[Line], mark: str) -> str:
        bare, draw = self.document.bare_sums, MathMl(self.document.bare_sums)
        left = max(draw.width(line.left) if line.left else 0 for line in lines)
        right = max(draw.width(line.right) for line in lines) + GAP
        rows = []
        for k, line in enumerate(lines, 1):
            whole, part = (" boxed" * (line.boxed and bool(line.left) == b) for b in (True, False))
            sides = tag("span", self._pieces(line.left, bare) if line.left else "", "left")
            sides += tag(
                "span", self._pieces(line.right, bare, draw.operator(line.op)), "right" + part
            )
            cells = tag("div", tag("div", sides, "sides" + whole), "line")
            cells += tag("span", self.words(line.reason), "reason") + mark * (k == len(lines))
            rows.append(tag("div", cells, "step"))
        kind = "steps" + " long" * (left > PHONE / 2) + " longer" * (left + right > 2.4 * PHONE)
        widths = f"--left: {left:.1f}em; --right: {right:.1f}em"
        return f'<div class="{kind}" style="{widths}">\n' + "\n".join(rows) + "\n</div>"

    def table(self, table: Table, number: Number | None) -> str:
        grids = "".join(tag("div", self.grid(piece), "scroll") for piece in self.slices(table))
        caption = self._caption(table.caption, number) if number else ""
        return tag("figure", caption + grids, number=number)

    def figure(self, figure: Figure, number: Number) -> str:
        size, commas = size_of(figure), self.document.decimal_comma
        images = "".join(
            f'<img alt="{self.words(plot.description)}" src="{plot_uri(plot, size, commas)}">'
            for plot in figure.plots
        )
        return tag("figure", images + self._caption(figure.caption, number), number=number)

    def _caption(self, caption: Prose, number: Number) -> str:
        return tag("figcaption", self.caption(caption, number))

    def room(self, lines: int) -> str:
        return f'<div style="height: {lines * LINE:g}cm"></div>'

    def _pieces(self, item: Formula, bare_sums: bool, sign: str = "") -> str:
        pieces = (sign + self.drawing(bare_sums, PHONE)(item)).split(BREAK)
        return "<wbr>".join(f'<math displaystyle="true">{piece}</math>' for piece in pieces)

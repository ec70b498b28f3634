"""HTML for a quiz system's own page, which sets the LaTeX between \\( \\) and \\[ \\] itself."""

import re
from html import escape

from derive.handouts.document import Figure, Table
from derive.handouts.editions import Number
from derive.handouts.formats.breaking import Formula
from derive.handouts.formats.displays import Aligned
from derive.handouts.formats.html import Html, tag
from derive.handouts.formats.renderer import Paged
from derive.handouts.formats.tex import LatexDisplay

_JOINER = "\N{WORD JOINER}"


class Embedded(Html, Paged):
    """It draws a worked example's numbers, whose lines have no reasons, and no plots."""

    notation = LatexDisplay
    width = 45.0

    def page(self, body: str) -> str:
        return body

    def escaped(self, text: str) -> str:
        """Parted from what follows, a sign starts no formula, answer box or other code."""
        return escape(re.sub(r"[\\$\[{@]", rf"\g<0>{_JOINER}", text))

    def math(self, item: Formula) -> str:
        return rf"\({escape(self.draw.inline(item))}\)"

    def aligned(self, display: Aligned, number: Number | None) -> str:
        rows = r" \\ ".join(f"{a} & {b}" for row in display.rows for a, b in row.halves())
        return tag("p", escape(rf"\[\begin{{aligned}} {rows} \end{{aligned}}\]"))

    def table(self, table: Table, number: Number | None) -> str:
        grid = self.grid(table).replace('style="', 'style="padding: 0.2em 0.6em; ')
        return (tag("p", self.caption(table.caption, number)) if number else "") + grid

    def figure(self, figure: Figure, number: Number) -> str:
        return ""

    def room(self, lines: int) -> str:
        return ""

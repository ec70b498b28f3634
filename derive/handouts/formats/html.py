"""Text and tables as HTML, for the web page and for Word."""

from collections.abc import Sequence
from html import escape

from derive.handouts.document import Prose, Table
from derive.handouts.editions import Number
from derive.handouts.formats.renderer import Renderer, alignments, body_rows


def tag(name: str, inside: str, kind: str = "", number: Number | None = None) -> str:
    attributes = f' class="{kind}"' * bool(kind) + (f' id="{number.anchor}"' if number else "")
    return f"<{name}{attributes}>{inside}</{name}>"


class Html(Renderer):
    def escaped(self, text: str) -> str:
        return escape(text)

    def emphasis(self, words: str) -> str:
        return tag("em", words)

    def heading(self, words: str) -> str:
        return tag("h2", words)

    def caption(self, caption: Prose, number: Number) -> str:
        return f"<b>{number.cited(number.mark)}.</b> {self.words(caption)}"

    def grid(self, table: Table, columns: str = "") -> str:
        sides = ["right" if side == "r" else "left" for side in alignments(table)]

        def row(cells: Sequence[Prose], name: str = "td") -> str:
            drawn = zip(sides, map(self.words, cells), strict=True)
            line = "".join(f'<{name} style="text-align: {s}">{cell}</{name}>' for s, cell in drawn)
            return tag("tr", line) + "\n"

        head = columns + tag("thead", row(table.header, "th"))
        foot = tag("tfoot", row(table.totals)) if table.totals else ""
        return tag("table", head + tag("tbody", "".join(map(row, body_rows(table)))) + foot)

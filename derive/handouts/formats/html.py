"""Text and tables as HTML, for the web page and for Word."""

from collections.abc import Sequence
from html import escape

from derive.handouts.document import Picture, Prose, Style, Table
from derive.handouts.editions import Number
from derive.handouts.formats.plots import data_uri
from derive.handouts.formats.renderer import Renderer, alignments, body_rows


def tag(name: str, inside: str, kind: str = "", number: Number | None = None) -> str:
    attributes = f' class="{kind}"' * bool(kind) + (f' id="{number.anchor}"' if number else "")
    return f"<{name}{attributes}>{inside}</{name}>"


class Html(Renderer):
    def escaped(self, text: str) -> str:
        return escape(text)

    def styled(self, style: Style, words: str) -> str:
        return tag("em" if style == "emphasis" else style, words)

    def paragraph(self, words: str) -> str:
        return tag("p", words)

    def question(self, words: str, number: Number) -> str:
        return tag("p", f"<b>({number.mark})</b> {words}", "question", number)

    def heading(self, words: str, level: int) -> str:
        return tag(f"h{level + 1}", words)

    def items(self, items: Sequence[str], start: int | None) -> str:
        drawn = "".join(tag("li", item) for item in items)
        return tag("ul", drawn) if start is None else f'<ol start="{start}" type="1">{drawn}</ol>'

    def code(self, text: str) -> str:
        return tag("pre", tag("code", escape(text)))

    def picture(self, picture: Picture) -> str:
        source = data_uri(picture.content, picture.kind)
        size = f' style="width: {picture.width}%"' * bool(picture.width)
        return tag("figure", f'<img alt="{self.words(picture.description)}" src="{source}"{size}>')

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

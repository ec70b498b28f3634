"""Markdown with dollar mathematics, as GitHub, Jupyter and pandoc read it."""

import re
from collections.abc import Sequence

from derive.handouts.document import Figure, Picture, Prose, Ref, Style, Table, inlines
from derive.handouts.editions import Number
from derive.handouts.formats.breaking import Formula
from derive.handouts.formats.cues import Cued
from derive.handouts.formats.displays import Aligned
from derive.handouts.formats.plots import data_uri, plot_uri, size_of
from derive.handouts.formats.renderer import alignments, bulleted
from derive.handouts.formats.tex import LatexDisplay, in_text


class Markdown(Cued):
    notation = LatexDisplay
    width = 50.0

    def page(self, body: str) -> str:
        byline = " · ".join(map(self.words, self.byline))
        return self.joined([f"# {self.sentence(self.document.title)}", byline, body]) + "\n"

    def cued(self, cues: Sequence[str], formula: str, inline: bool) -> str:
        return ("" if inline else "\n\n").join([*(f"<!-- {cue} -->" for cue in cues), formula])

    def paragraph(self, words: str) -> str:
        """A line that starts with a comment is not read as Markdown, so those stand apart."""
        return re.sub(r"^(<!--.*?-->)+", "\\g<0>\n\n", words.lstrip())

    def escaped(self, text: str) -> str:
        text = re.sub(r"[\\`*_\[\]<>#$&|~^@]|^ *[-+=:]", lambda m: f"{m[0][:-1]}\\{m[0][-1]}", text)
        return re.sub(r"^( *\d+)([.)])", r"\1\\\2", text)

    def math(self, item: Formula) -> str:
        drawn = self.draw.inline(item).replace(r"\|", r"\Vert ")
        return "$" + drawn.replace("|", r"\vert ").strip() + "$"  # a bar would end a table's cell

    def styled(self, style: Style, words: str) -> str:
        ends = {"emphasis": ("*", "*"), "strong": ("**", "**"), "code": ("<code>", "</code>")}
        return words.join(ends[style])

    def heading(self, words: str, level: int) -> str:
        return f"#{'#' * level} {words}"

    def items(self, items: Sequence[str], start: int | None) -> str:
        return bulleted(items, start, "-")

    def code(self, text: str) -> str:
        fence = "```" + max(re.findall("`+", text), key=len, default="")
        return f"{fence}\n{text}\n{fence}"

    def picture(self, picture: Picture) -> str:
        return f"![{self.words(picture.description)}]({data_uri(picture.content, picture.kind)})"

    def question(self, words: str, number: Number) -> str:
        return f"**({number.mark})** {words}"

    def aligned(self, display: Aligned, number: Number | None) -> str:
        rows: list[str] = []
        for row in display.rows:
            rows += [f"{left} &{rest}".strip() for left, rest in row.halves()]
            if row.reason:
                # Under a chain with no left column, a reason would read as a row of the chain.
                beside = display.reason_width or rows[0].startswith("&")
                rows[-1] += " && " if beside else " \\\\\n&\\qquad "
                rows[-1] += self._reason(row.reason)
        formula = "\n".join([r"\begin{aligned}", " \\\\\n".join(rows), r"\end{aligned}"])
        if len(rows) == 1 and not display.rows[0].reason:
            formula = " ".join(display.rows[0].halves()[0]).strip()
        return f"$$\n{formula}" + (rf" \tag{{{number.mark}}}" if number else "") + "\n$$"

    def _reason(self, reason: Prose) -> str:
        """Prose inside a formula."""
        inside = ""
        for piece in inlines(reason):
            if isinstance(piece, str | Ref):
                text = re.sub(r"\\(.)", r"\1", self.inline(piece))
                inside += in_text(text)
            else:
                inside += self.inline(piece)
        return rf"\text{{{inside}}}"

    def table(self, table: Table, number: Number | None) -> str:
        caption = self._caption(table.caption, number) if number else ""
        return self.joined([caption, self._grid(table)])

    def _grid(self, table: Table) -> str:
        rule = ["--:" if side == "r" else ":--" for side in alignments(table)]
        cells = self.cells(table)
        return "\n".join(f"| {' | '.join(row)} |" for row in (cells[0], rule, *cells[1:]))

    def figure(self, figure: Figure, number: Number) -> str:
        size, commas = size_of(figure), self.document.decimal_comma
        images = (
            f"![{self.words(p.description)}]({plot_uri(p, size, commas)})" for p in figure.plots
        )
        return self.joined(["\n".join(images), self._caption(figure.caption, number)])

    def _caption(self, caption: Prose, number: Number) -> str:
        return f"**{number.cited(number.mark)}.** {self.sentence(caption)}"

    def room(self, lines: int) -> str:
        return "<br>" * lines

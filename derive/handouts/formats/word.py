"""Word with native equations: HTML with LaTeX in it through pandoc, then a textbook's styles."""

import re
from collections.abc import Sequence
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from derive.errors import DeriveError
from derive.handouts.document import Figure, Prose, Table
from derive.handouts.editions import Number
from derive.handouts.formats.breaking import BREAK, Formula
from derive.handouts.formats.displays import TAG, Aligned
from derive.handouts.formats.html import Html, tag
from derive.handouts.formats.plots import plot_uri, size_of
from derive.handouts.formats.renderer import Paged
from derive.handouts.formats.tex import LatexDisplay
from derive.handouts.written import Written

_PAPERS = {"a4": (11906, 16838), "letter": (12240, 15840)}  # in twentieths of a point
_TEXT_WIDTH = 9072  # 16 cm
_BORDERS = "".join(
    f'<w:{side} w:val="single" w:sz="4" w:space="3"/>'
    for side in ("top", "left", "bottom", "right")
)
_STYLES = {
    "Boxed": f'<w:pPr><w:pBdr>{_BORDERS}</w:pBdr><w:spacing w:before="60" w:after="60"/>'
    '<w:ind w:left="80" w:right="80"/></w:pPr>',
    "Reason": '<w:pPr><w:spacing w:before="40" w:after="40"/></w:pPr>'
    '<w:rPr><w:color w:val="555555"/><w:sz w:val="19"/></w:rPr>',
    "Centred": '<w:pPr><w:jc w:val="center"/></w:pPr>',
    "Above": '<w:pPr><w:keepNext/><w:jc w:val="center"/></w:pPr>',
    "Lead": "<w:pPr><w:keepNext/></w:pPr>",
    "Room": '<w:pPr><w:spacing w:before="0" w:after="0" w:line="510" w:lineRule="exact"/></w:pPr>',
}
_BOX = "\1"
# LibreOffice shows an error for a sign or a sum with nothing beside it, and pandoc drops `{}`.
_NOTHING = "\\text{\N{ZERO WIDTH SPACE}}"
_SPACE = "\N{NO-BREAK SPACE}"  # which pandoc keeps at the end of a text
_OPERAND = re.compile(r"(?![ΣΠ])[\w()[\]]")
_KEPT_ROWS = 12
_LITERAL = {*"|()[]{}#$%&_\\^"}  # as signs, they would be taken for syntax


class WordDisplay(LatexDisplay):
    """LaTeX that both Word and LibreOffice draw well, once pandoc has converted it."""

    def __call__(self, item: Formula) -> str:
        """An author's formula is drawn anew, as LibreOffice fails on a bracket with no partner."""
        if not isinstance(item, Written):
            return super().__call__(item)
        text = str(item)
        before, after = (_NOTHING * (not _OPERAND.match(end)) for end in (text[:1], text[-1:]))
        return f"{before} {item.drawn(self)} {after}"

    def words(self, text: str) -> str:
        return super().words(text.replace(" ", _SPACE)) if text else _NOTHING

    def letters(self, letters: str, upright: bool = False) -> str:
        """LibreOffice slants whatever is not text."""
        is_word = upright and letters.isascii() and letters.isalpha()
        return self.words(letters) if is_word else super().letters(letters, upright)

    def function(self, name: str) -> str:
        if name.startswith("lim"):  # which LibreOffice would take for the start of its own syntax
            return self.words(name)
        return re.sub(r"(?<=\{) | (?=\})", _SPACE, super().function(name))

    def operator(self, sign: str) -> str:
        if sign not in _LITERAL:
            return super().operator(sign)
        return rf"\text{{\{sign}}}" if sign in "#$%&_{}" else self.words(sign)

    def scripts(self, base: str, below: str = "", above: str = "") -> str:
        return super().scripts(base or _NOTHING, *map(_closed, (below, above)))

    def limits(self, base: str, below: str = "", above: str = "") -> str:
        for command, script in ((r"\underset", below), (r"\overset", above)):
            base = f"{command}{{{script}}}{{{_NOTHING} {base} {_NOTHING}}}" if script else base
        return base

    def marked(self, mark: str, body: str) -> str:
        return rf"\{'boxed' if mark == 'box' else mark}{{{body}}}"

    def array(self, rows: Sequence[Sequence[str]]) -> str:
        width = max(map(len, rows))
        full = ([*row, *[""] * (width - len(row))] for row in rows)
        return super().array([[f"{_NOTHING} {cell} {_NOTHING}" for cell in row] for row in full])

    def rows(self, rows: Sequence[Sequence[str]]) -> str:
        sides = "l" * max(map(len, rows))  # of `rl` pandoc makes what LibreOffice misreads
        cells = self.array(rows).removeprefix(r"\begin{matrix}").removesuffix(r"\end{matrix}")
        return rf"\begin{{array}}{{{sides}}}{cells}\end{{array}}"

    def fenced(self, body: str, fence: str = "()", tall: bool = False) -> str:
        if BREAK in body:
            return rf"\text{{{fence[0]}}} {body} \text{{{fence[1]}}}"
        if fence == "‖‖":  # pandoc takes \| for "parallel"
            return rf"\left\lVert {body} \right\rVert"
        return super().fenced(body or _NOTHING, fence, tall=True)

    def accent(self, name: str, base: str, wide: bool = False) -> str:
        return super().accent(name, base, wide or name == "bar")

    def abreast(self, items: Sequence[Formula]) -> str:
        return (",\\text{" + _SPACE * 6 + "}").join(map(self, items))

    def boxed(self, lines: Sequence[tuple[str, str]]) -> list[str]:
        """LibreOffice does not draw a box inside an equation, so the paragraph gets one."""
        rows = r" \\ ".join(f"{_NOTHING} {left} {right}" for left, right in lines)
        return [_BOX + (rows if len(lines) == 1 else rf"\begin{{array}}{{l}}{rows}\end{{array}}")]


class Word(Html, Paged):
    notation = WordDisplay
    width = 34.0  # Cambria is wider than Computer Modern

    def render(self) -> bytes:
        try:
            import pypandoc
        except ImportError:
            raise DeriveError("Word files need an extra: pip install pypandoc-binary") from None
        with TemporaryDirectory() as folder:
            path = Path(folder, "handout.docx")
            pypandoc.convert_text(self.source(), "docx", "html", outputfile=path)
            with ZipFile(path) as draft, ZipFile(file := BytesIO(), "w") as final:
                for name in draft.namelist():
                    content = self._restyled(name, draft.read(name))
                    final.writestr(ZipInfo(name), content, ZIP_DEFLATED)
        return file.getvalue()

    def _restyled(self, name: str, content: bytes) -> bytes:
        width, height = _PAPERS[self.paper]
        side = (width - _TEXT_WIDTH) // 2
        section = (
            f'<w:sectPr><w:pgSz w:w="{width}" w:h="{height}"/><w:pgMar w:top="1360" '
            f'w:right="{side}" w:bottom="1360" w:left="{side}" w:header="0" w:footer="0" '
            'w:gutter="0"/></w:sectPr>'
        )
        edits = {
            "word/document.xml": {
                r"<w:sectPr.*</w:sectPr>": section,
                # An equation takes the alignment of its cell, where pandoc would centre it.
                r'(w:val="(\w+)" ?/></w:pPr><m:oMathPara><m:oMathParaPr><m:jc m:val=")\w+': r"\1\2",
                r"<w:tcPr ?/>": '<w:tcPr><w:vAlign w:val="center"/></w:tcPr>',
                r"<w:tblW [^>]*>": r'\g<0><w:jc w:val="center"/>',
            },
            "word/styles.xml": {
                r"<w:rFonts w:asciiTheme[^>]*>": '<w:rFonts w:ascii="Cambria" w:hAnsi="Cambria"/>',
                r"<w:color [^>]*themeColor[^>]*>": "",
                r'(<w:rPrDefault>.*?<w:sz w:val=")24': r"\g<1>22",
                r'(<w:sz w:val=")56': r"\g<1>36",
                **{f'(w:styleId="{s}".*?)(</w:style>)': rf"\1{x}\2" for s, x in _STYLES.items()},
            },
            "docProps/core.xml": {r"<dcterms:created.*</dcterms:modified>": ""},
        }
        for pattern, replacement in edits.get(name, {}).items():
            content = re.sub(pattern.encode(), replacement.encode(), content, flags=re.DOTALL)
        return re.sub(rb"(?s)<w:tbl>.*?</w:tbl>", _kept_together, content)

    def page(self, body: str) -> str:
        byline = " · ".join(map(self.words, self.byline))
        title = _styled("Title", self.words(self.document.title))
        return self.joined([title, _styled("Centred", byline), body])

    def math(self, item: Formula) -> str:
        return f'<script type="math/tex">{self.draw.inline(item)}</script>'

    def written(self, formula: Written, number: Number | None) -> str:
        drawn = _displayed(self.draw(formula))
        if not number:
            return tag("p", drawn)
        cells = f'<td></td><td align="center">{drawn}</td><td align="right">({number.mark})</td>'
        side = TAG / self.width
        return tag("table", _columns([side, 1 - 2 * side, side]) + tag("tr", cells))

    def paragraph(self, words: str) -> str:
        """A sentence that leads into a display stays on the page with it."""
        return tag("p", words) if words.endswith(".") else _styled("Lead", words)

    def hint(self, words: str) -> str:
        return _styled("Lead", words)

    def question(self, words: str, number: Number) -> str:
        return _styled("Lead", f"<b>({number.mark})</b> {words}")

    def aligned(self, display: Aligned, number: Number | None) -> str:
        """A table without rules: Word has no other way to set reasons and numbers beside lines."""
        rows: list[list[str]] = []
        for row in display.rows:
            rows += [["", *map(_displayed, halves), "", ""] for halves in row.halves()]
            last, reason = rows[-1], _styled("Reason", self.words(row.reason))
            if display.reason_width:
                last[3] = reason
            elif reason:
                rows.append(["", "", reason, "", ""])
        last[4] = f"({number.mark})" if number else ""
        widths = [w and 1.12 * w + 2 for w in (*display.widths, display.reason_width)]
        margin = max(0, self.width - sum(widths)) / 2
        widths = [max(0, min(margin, 2 * margin - TAG)), *widths, max(margin, TAG)]
        used = [k for k, width in enumerate(widths) if width]
        sides = ["left", "right", "left", "left", "right"]
        columns = _columns([widths[k] / sum(widths) for k in used])
        cells = ("".join(f'<td align="{sides[k]}">{row[k]}</td>' for k in used) for row in rows)
        return tag("table", columns + "".join(tag("tr", c) for c in cells))

    def table(self, table: Table, number: Number | None) -> str:
        grids = (
            self.grid(piece, _columns([width / self.width for width in self.widths(piece)]))
            for piece in self.slices(table)
        )
        return self.joined([self._caption(table.caption, number) if number else "", *grids])

    def figure(self, figure: Figure, number: Number) -> str:
        size, commas = size_of(figure), self.document.decimal_comma
        images = " ".join(
            f'<img alt="{self.words(plot.description)}" '
            f'src="{plot_uri(plot, size, commas, "png")}" width="{size[0] - 0.8:g}cm">'
            for plot in figure.plots
        )
        return self.joined([_styled("Above", images), self._caption(figure.caption, number)])

    def _caption(self, caption: Prose, number: Number) -> str:
        style = "Above" if number.kind == "table" else "Centred"
        return _styled(style, self.caption(caption, number))

    def room(self, lines: int) -> str:
        return _styled("Room", "&nbsp;") * lines


def _closed(script: str) -> str:
    """With something on each side of a last sign, such as a charge or a star."""
    ends_in_a_sign = re.search(r"([-+*∗]|\\(ast|pm|star))\s*$", script)
    return f"{_NOTHING} {script} {_NOTHING}" if ends_in_a_sign else script


def _kept_together(table: re.Match[bytes]) -> bytes:
    """In a short table or display, each row stays on the page of the next."""
    rows, start, last = table[0].rpartition(b"<w:tr>")
    if rows.count(start) < _KEPT_ROWS:
        rows = re.sub(rb"<w:pStyle [^>]*>", rb"\g<0><w:keepNext/>", rows)
    return rows + start + last


def _columns(shares: Sequence[float]) -> str:
    return tag("colgroup", "".join(f'<col style="width: {share:.1%}">' for share in shares))


def _displayed(formula: str) -> str:
    tex = f"{_NOTHING} {formula.replace(_BOX, '')} {_NOTHING}"
    drawn = formula and f'<script type="math/tex; mode=display">{tex}</script>'
    return _styled("Boxed", drawn) if _BOX in formula else drawn


def _styled(style: str, words: str) -> str:
    return words and f'<div data-custom-style="{style}"><p>{words}</p></div>'

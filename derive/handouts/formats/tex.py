"""LaTeX that a teacher can edit: standard packages, and figures drawn by pgfplots."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import cycle

from derive.errors import DeriveError
from derive.handouts.document import (
    Figure,
    Part,
    Picture,
    Plot,
    Prose,
    Room,
    Series,
    Style,
    Table,
    walk,
)
from derive.handouts.editions import Number, numbered_as
from derive.handouts.formats.axes import Axis, axes_of
from derive.handouts.formats.breaking import BREAK, Formula
from derive.handouts.formats.cues import Cued
from derive.handouts.formats.displays import Aligned, Displayed
from derive.handouts.formats.plots import COLOURS, size_of
from derive.handouts.formats.renderer import LINE, alignments, body_rows
from derive.handouts.written import Written
from derive.terms import Latex

_PREAMBLE = r"""\documentclass[11pt,PAPERpaper]{article}
\usepackage[T1]{fontenc}
\usepackage{lmodern}
\usepackage[textwidth=16cm,vmargin=2.4cm]{geometry}
\usepackage{amsmath,amssymb,booktabs,float,graphicx,longtable,parskip,xcolor}
\usepackage[font=small,labelfont=bf,labelsep=period]{caption}
\addtolength{\jot}{3pt}
\setlength{\emergencystretch}{6em}
\newcommand{\why}{\small\leavevmode\color{darkgray}}
\newcounter{question}
\renewcommand{\thequestion}{\alph{question}}
\newcommand{\question}{\par\medskip\pagebreak[2]\refstepcounter{question}\textbf{(\thequestion)}\enspace}
"""
_NEEDED = {r"\\.?cancel": r"\usepackage{cancel}", r"\\x[a-z]+harpoon": r"\usepackage{mathtools}"}
_PLOTS = r"""\usepackage{pgfplots}
\pgfplotsset{compat=1.16, every axis/.append style={
  font=\small, scaled ticks=false, max space between ticks=45,
  /pgf/number format/fixed, /pgf/number format/precision=6, /pgf/number format/1000 sep={},
  legend style={draw=none, font=\footnotesize, at={(0.5,1.02)}, anchor=south, column sep=4pt}}}
"""
_SPECIAL = {c: "\\" + c for c in "#$%&_{}"} | {
    "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}",
    "<": r"\textless{}", ">": r"\textgreater{}", "`": r"\textasciigrave{}", "[": "{[}", "]": "{]}",
    "\N{NO-BREAK SPACE}": "~", "⋮": r"$\vdots$", "−": "$-$",
    "′": "$'$",
}  # fmt: skip
_KEPT_LINES = 10  # a display that is no longer stays on one page
_BREAKABLE = r"{\allowdisplaybreaks"
_DASHES = ("solid", "dashed", "dashdotted", "densely dotted")


def escaped(text: str) -> str:
    pieces = map(_character, unicodedata.normalize("NFC", text))
    return "".join(pieces).replace("--", "-{}-").replace("--", "-{}-")


def _character(c: str) -> str:
    if c in _SPECIAL or c < "Ħ" or c in "ıŁłŃńŇňŐőŒœŘřŚśŞşŠšŤťŮůŰűŸŹźŻżŽž–—‘’“”„…€‰":
        return _SPECIAL.get(c, c)
    kind, *codes = unicodedata.decomposition(c).split() or [""]
    if kind in ("<super>", "<sub>"):
        return rf"\text{kind[1:-1]}script{{{escaped(''.join(chr(int(k, 16)) for k in codes))}}}"
    from pylatexenc.latexencode import get_builtin_uni2latex_dict

    command = get_builtin_uni2latex_dict().get(ord(c), "")
    if command.startswith(r"\ensuremath") or (command and "LATIN" in unicodedata.name(c)):
        return f"{{{command}}}"
    if command.isalpha():  # a Greek capital that looks like a Latin one
        return str(command)
    raise DeriveError(f"pdflatex cannot set {c!r}: write .pdf, .html, .md or .docx instead")


# Outside \text, as only there do MathJax and KaTeX agree on these. None may read as a relation.
_SYMBOLS = {c: "\\" + c for c in "#$%&_{}"} | {
    "\\": r"\backslash ", "^": r"\hat{}", "~": r"\tilde{}",
}  # fmt: skip


def in_text(text: str) -> str:
    r"""For the inside of a \text, in a formula that a browser or Word sets."""
    text = re.sub(r"<(?! )", "< ", text)  # so that it opens no tag
    return "".join(f"}}{_SYMBOLS[c]}\\text{{" if c in _SYMBOLS else c for c in text)


class LatexDisplay(Displayed, Latex):
    comma = "{,}"

    def __call__(self, item: Formula) -> str:
        return item.latex if isinstance(item, Written) else super().__call__(item)

    def words(self, text: str) -> str:
        return rf"\text{{{in_text(text)}}}"

    def operator(self, sign: str) -> str:
        return {"±": r"\pm", "′": r"\prime"}.get(sign) or super().operator(sign)

    def fenced(self, body: str, fence: str = "()", tall: bool = False) -> str:
        if BREAK not in body:
            return super().fenced(body, fence, tall)
        # \left and \right cannot span lines.
        return rf"\biggl{fence[0]} {body} \biggr{fence[1]}" if tall else fence[0] + body + fence[1]

    def abreast(self, items: Sequence[Formula]) -> str:
        return rf"{self.operator(',')} \qquad ".join(map(self, items))

    def boxed(self, lines: Sequence[tuple[str, str]]) -> list[str]:
        if len(lines) == 1:
            return [rf"\boxed{{{' '.join(lines[0]).strip()}}}"]
        rows = " \\\\\n".join(f"    {left} &{right}" for left, right in lines)
        return [f"\\boxed{{\\begin{{aligned}}\n{rows}\n  \\end{{aligned}}}}"]

    def indented(self, line: str) -> str:
        return r"\qquad " + line


class TexDisplay(LatexDisplay):
    def words(self, text: str) -> str:
        return rf"\text{{{escaped(text)}}}"


class Tex(Cued):
    notation = TexDisplay

    def page(self, body: str) -> str:
        preamble = _PREAMBLE.replace("PAPER", self.paper)
        preamble += "".join(f"{line}\n" for sign, line in _NEEDED.items() if re.search(sign, body))
        if first := self.numbering.last_tag:
            preamble += f"\\setcounter{{equation}}{{{first}}}\n"
        if r"\begin{axis}" in body:
            colours = (rf"\definecolor{{ink{k}}}{{HTML}}{{{c[1:]}}}" for k, c in enumerate(COLOURS))
            commas = [r"\pgfkeys{/pgf/number format/dec sep={{,}}}"] * self.document.decimal_comma
            preamble += _PLOTS + "\n".join([*colours, *commas]) + "\n"
        title = rf"  {{\LARGE\bfseries\boldmath {self.sentence(self.document.title)}\par}}"
        byline = r" \enspace\textperiodcentered\enspace ".join(map(self.words, self.byline))
        head = _environment("center", [title, *([rf"  \medskip {byline}"] if byline else [])])
        return f"{preamble}\n\\begin{{document}}\n\n{head}\n\n{body}\n\n\\end{{document}}\n"

    def cued(self, cues: Sequence[str], formula: str, inline: bool) -> str:
        return "%\n" * inline + "".join(f"% {cue}\n" for cue in cues) + formula

    def sentence(self, words: Prose) -> str:
        return re.sub(r"(?<!\\) %\n", "\n", super().sentence(words)).removeprefix("%\n")

    def escaped(self, text: str) -> str:
        return escaped(text)

    def math(self, item: Formula) -> str:
        return f"${self.draw.inline(item)}$"

    def styled(self, style: Style, words: str) -> str:
        command = {"emphasis": "emph", "strong": "textbf", "code": "texttt"}[style]
        return rf"\{command}{{{words}}}"

    def items(self, items: Sequence[str], start: int | None) -> str:
        marks = ("" if start is None else f"[{start + k}.]" for k in range(len(items)))
        lines = [rf"\item{mark} {item}" for mark, item in zip(marks, items, strict=True)]
        return _environment("itemize", lines)

    def code(self, text: str) -> str:
        lines = (rf"\mbox{{{escaped(line).replace(' ', '~')}}}\\" for line in text.splitlines())
        return _environment("flushleft", [r"\ttfamily\small", *lines])

    def picture(self, picture: Picture) -> str:
        options = r"width=\linewidth, height=5cm, keepaspectratio"
        options = rf"width={picture.width / 100}\linewidth" if picture.width else options
        return _environment("center", [rf"\includegraphics[{options}]{{{picture.name}}}"])

    def reference(self, number: Number) -> str:
        if number.kind == "equation":
            return rf"\eqref{{{number.anchor}}}"
        return number.cited(rf"\ref{{{number.anchor}}}", "~")

    def heading(self, words: str, level: int) -> str:
        return rf"\{'sub' * level}section*{{\boldmath {words}}}"

    def part(self, part: Part, number: Number) -> str:
        drawn = super().part(part, number) + "\n\n\\medskip"
        rooms = (block for block in part.solution if isinstance(block, Room))
        skipped = (b for room in rooms for b in walk(room.withheld))
        kinds = dict.fromkeys(filter(None, map(numbered_as, skipped)))
        return drawn + "".join(f"\n\\setcounter{{{k}}}{{{self.numbering.last(k)}}}" for k in kinds)

    def hint(self, words: str) -> str:
        return rf"{{\small {words}\par}}\nopagebreak"

    def question(self, words: str, number: Number) -> str:
        return f"\\question\\label{{{number.anchor}}}%\n{words}\\nopagebreak"

    def joined(self, drawn: Iterable[str]) -> str:
        """No empty line before a display, which would leave a gap above it."""
        text = ""
        for piece in filter(None, drawn):
            code = next((line for line in piece.splitlines() if line[:1] != "%"), "")
            attached = code.startswith((r"\begin{align", r"\begin{equation", _BREAKABLE))
            text += ("\n" if attached else "\n\n") * bool(text) + piece
        return text

    def aligned(self, display: Aligned, number: Number | None) -> str:
        rows: list[str] = []
        single = len(display.rows) == 1 == len(display.rows[0].right)
        single = single and bool(display.reason_width or not display.rows[0].reason)
        for row in display.rows:
            rows += [f"{left} {'' if single else '&'}{rest}".strip() for left, rest in row.halves()]
            last = len(rows) - 1
            if row.reason and display.reason_width:
                rows[-1] += r" \qquad " if single else " && "
                rows[-1] += self._reason(row.reason, display.reason_width)
            elif row.reason:
                rows.append(r"&\qquad " + self._reason(row.reason, self.width * 0.6))
        if number:
            label = rf" \tag{{{number.tag}}}" * bool(number.tag) + rf" \label{{{number.anchor}}}"
            rows = [row + (label if k == last else r" \notag") for k, row in enumerate(rows)]
        name = ("equation" if single else "align") + ("" if number else "*")
        drawn = _environment(name, ["  " + " \\\\\n  ".join(rows)])
        return drawn if len(rows) <= _KEPT_LINES else f"{_BREAKABLE}\n{drawn}}}"

    def _reason(self, reason: Prose, width: float) -> str:
        words = rf"\why {self.words(reason)}"
        if self.small(reason) <= width:
            return rf"\text{{{words}}}"
        return rf"\text{{\parbox[t]{{{width:.0f}em}}{{\raggedright{words}}}}}"

    def table(self, table: Table, number: Number | None) -> str:
        caption = self._caption(table.caption, number) if number else ""
        drawn = []
        for piece in self.slices(table):
            head = [r"\toprule", self._cells(piece.header), r"\midrule"]
            totals = [r"\midrule", self._cells(piece.totals)] if piece.totals else []
            body = [*map(self._cells, body_rows(piece)), *totals, r"\bottomrule"]
            columns = f"{{{alignments(piece)}}}"
            if len(piece.rows) <= self.kept_rows:
                grid = _environment("tabular", head + body, columns)
                drawn.append(_environment("table", [r"\centering", caption, grid], "[H]"))
            else:
                first = [caption and caption + r" \\", *head, r"\endfirsthead", *head, r"\endhead"]
                uncounted = "" if caption else "\n\\addtocounter{table}{-1}"
                drawn.append(_environment("longtable", first + body, columns) + uncounted)
            caption = ""
        return self.joined(drawn)

    def _cells(self, row: Sequence[Prose]) -> str:
        line = " & ".join(map(self.words, row))
        return "  " + ("{}" if line.startswith("*") else "") + line + r" \\"  # not `\\*`

    def _caption(self, caption: Prose, number: Number) -> str:
        return rf"\caption{{{self.sentence(caption)}}}\label{{{number.anchor}}}"

    def figure(self, figure: Figure, number: Number) -> str:
        lines = [r"\centering"]
        for k, plot in enumerate(figure.plots):
            lines += [r"\hfill" if k % 2 else r"\par\medskip"] * bool(k)
            axis = "\n".join(self._axis(plot, size_of(figure)))
            lines.append(_environment("tikzpicture", [axis], "[baseline]"))
        return _environment("figure", [*lines, self._caption(figure.caption, number)], "[H]")

    def _axis(self, plot: Plot, size: tuple[float, float]) -> Iterator[str]:
        x, y = axes_of(plot)
        texts = {"xlabel": x.label, "ylabel": y.label, "title": plot.title}
        options = [f"width={size[0] - 0.6:g}cm", f"height={size[1]:g}cm", "legend columns=3"]
        options += [f"{key}={{{self.words(words)}}}" for key, words in texts.items() if words]
        if plot.title and any(series.name for series in plot.series):
            options.append("title style={yshift=1em}")
        options += [f"{k}min={a.low:.8g}, {k}max={a.high:.8g}" for k, a in (("x", x), ("y", y))]
        yield rf"\begin{{axis}}[{', '.join(options)}]"
        lines = zip(cycle(range(len(COLOURS))), cycle(_DASHES))
        for series in plot.series:
            style = {
                "points": "only marks, mark=*, mark size=1.6pt",
                "segments": "ink1, semithick",
                "contour": "gray, thin",
            }.get(series.style) or "ink{}, {}, thick".format(*next(lines))
            legend = "" if series.name else ", forget plot"
            yield rf"\addplot[{style}{legend}] coordinates {{{_coordinates(series, x, y)}}};"
            if series.name:
                yield rf"\addlegendentry{{{self.words(series.name)}}}"
        yield r"\end{axis}"

    def room(self, lines: int) -> str:
        return rf"\nopagebreak\rule{{0pt}}{{{lines * LINE:g}cm}}"


def _environment(name: str, lines: Sequence[str], options: str = "") -> str:
    return "\n".join([rf"\begin{{{name}}}{options}", *filter(None, lines), rf"\end{{{name}}}"])


def _coordinates(series: Series, *axes: Axis) -> str:
    """An empty line lifts the pen. TeX's lengths overflow far outside the frame, as at a pole."""

    def shown(axis: Axis, value: float) -> str:
        reach = 9 * (axis.high - axis.low)
        return f"{min(max(axis.shown(value), axis.low - reach), axis.high + reach):.8g}"

    points = [f"({','.join(map(shown, axes, point))})" for point in series.points]
    size, gap = (2, "\n\n  ") if series.style == "segments" else (4, "\n  ")
    return "\n  " + gap.join(" ".join(points[k : k + size]) for k in range(0, len(points), size))

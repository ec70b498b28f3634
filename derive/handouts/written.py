"""Mathematics that prints as its author typed it, without being read as a term."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from html import unescape
from typing import TYPE_CHECKING
from xml.etree.ElementTree import Element

from derive.errors import DeriveError
from derive.terms.nodes import Printed

if TYPE_CHECKING:
    from derive.handouts.formats.breaking import Breakable

_ACCENTS = {
    "^": "hat", "~": "tilde", "˜": "tilde", "¯": "bar", "―": "bar", "˘": "breve", "˙": "dot",
    "¨": "ddot", "ˇ": "check", "→": "vec",
}  # fmt: skip
_BIG = {"∑": "Σ", "∏": "Π"}
_SCRIPTED = ("msub", "msup", "msubsup")
_ROWS = r"\\(begin|end)\{(?:align(?:ed)?|split|eqnarray|gather(?:ed)?)\*?\}"
_IDLE = r"\\(?:begin|end)\{equation\*?\}|\\label\{[^}]*\}|\\no(?:tag|number)\b|(?<!\\)%.*"


@dataclass(frozen=True)
class Written(Printed):
    r"""LaTeX of which every command is known, so that each format can draw it.

    >>> print(Written(r"H_0: \beta_1 = 0"))
    H₀: β₁ = 0
    """

    source: str

    def __post_init__(self) -> None:
        for element in self.tree.iter():
            if unknown := re.search(r"\\[a-zA-Z]+|\^\^|#", _text(element)):
                raise DeriveError(f"${self.source}$: {unknown[0]} cannot be printed")

    @cached_property
    def latex(self) -> str:
        """On one line, and fit to stand inside a formula."""
        bare = re.sub(_ROWS, r"\\\1{aligned}", re.sub(_IDLE, "", self.source))
        bare = re.sub(r"\\bm\b", r"\\boldsymbol", " ".join(bare.split()))
        return re.sub(r"\\tag\{([^}]*)\}", r"\\qquad (\\text{\1})", bare).replace("</", "< /")

    @cached_property
    def tree(self) -> Element:
        from latex2mathml.converter import convert_to_element

        braces = re.sub(r"\\.", "", self.latex)
        try:
            if braces.count("{") != braces.count("}"):
                raise ValueError
            return convert_to_element(self.latex.replace("{aligned}", "{align*}") or "{}")
        except Exception:  # its faults have no class in common
            raise DeriveError(f"${self.source}$ is not a whole formula in LaTeX") from None

    def drawn(self, draw: "Breakable") -> str:
        return _row(draw, self.tree)

    def __str__(self) -> str:
        from derive.handouts.formats.terminal import WrittenText

        return self.drawn(WrittenText())

    def _repr_latex_(self) -> str:
        return f"${self.latex}$"


def _text(element: Element) -> str:
    return unescape(element.text or "")


def _row(draw: "Breakable", elements: Iterable[Element]) -> str:
    """Side by side, with each pair of brackets drawn as one fence."""
    levels: list[tuple[str, list[Element], list[str]]] = [("", [], [])]

    def close(right: str) -> None:
        left, inside, pieces = levels.pop()
        tall = any(e.tag in ("mfrac", "mtable") for part in inside for e in part.iter())
        levels[-1][1].extend(inside)
        levels[-1][2].append(draw.fenced(draw.row(pieces) if pieces else "", left + right, tall))

    for element in elements:
        sign, form = _text(element) if element.tag == "mo" else "", element.get("form")
        if len(sign) == 1 and (sign in "([{⟨" or form == "prefix"):
            levels.append((sign, [], []))
        elif len(sign) == 1 and len(levels) > 1 and (sign in ")]}⟩" or form == "postfix"):
            close(sign)
        elif element.tag in _SCRIPTED and len(levels) > 1 and _text(element[0]) in (*")]}⟩",):
            close(_text(element[0]))  # the scripts are on the whole bracket
            pieces, scripts = levels[-1][2], [_drawn(draw, child) for child in element[1:]]
            pieces[-1] = draw.scripts(pieces[-1], *[""] * (element.tag == "msup"), *scripts)
        elif piece := _drawn(draw, element):
            levels[-1][1].append(element)
            levels[-1][2].append(piece)
    while len(levels) > 1:
        close(".")
    return draw.row(levels[0][2]) if levels[0][2] else ""


def _drawn(draw: "Breakable", element: Element) -> str:
    if element.tag in ("mi", "mo", "mn", "mtext"):
        return _token(draw, element)
    if element.tag == "mtable":
        cells = [[_row(draw, cell) for cell in row] for row in element]
        return draw.rows(cells) if element.get("displaystyle") else draw.array(cells)
    if element.tag == "mspace":
        return draw.words("\N{EM SPACE}") if element.get("width") in ("1em", "2em") else ""
    if element.tag in ("mrow", "mstyle", "mpadded", "menclose", "msqrt"):
        body = _row(draw, element)
        return draw.radical(body) if element.tag == "msqrt" else body
    parts = [_drawn(draw, child) or draw.words("") for child in element]
    match element.tag, parts:
        case "mfrac", [top, bottom]:
            stacked = element.get("linethickness") == "0"
            return draw.array([[top], [bottom]]) if stacked else draw.over(top, bottom)
        case "mroot", [body, degree]:
            return draw.radical(body, degree)
        case "mover", [base, _] if _text(element[1]) in _ACCENTS:
            return draw.accent(_ACCENTS[_text(element[1])], base, _text(element[1]) == "―")
        case "msub" | "munder", [base, below]:
            return draw.scripts(base, below)
        case "msup" | "mover", [base, above]:
            return draw.scripts(base, above=above)
        case "msubsup" | "munderover", [base, below, above]:
            return draw.scripts(base, below, above)
    return ""  # a phantom


def _token(draw: "Breakable", element: Element) -> str:
    text, variant = _text(element), element.get("mathvariant", "")
    if element.tag == "mtext" or not text:
        return text and draw.words(re.sub(r"\\(.)", r"\1", text))
    if element.tag == "mn":
        return draw.numeral(text)
    if len(text) > 1:
        return draw.function(text) if text.isalpha() else draw.words(text)
    if not text.isalnum():
        return draw.operator(_BIG.get(text, text))
    if "BOLD" in unicodedata.name(text, "") or "bold" in variant:
        return draw.bold(draw.letters(unicodedata.normalize("NFKC", text)))
    return draw.letters(text, variant == "normal")

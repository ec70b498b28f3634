"""Mathematics that prints as its author typed it, without being read as a term."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from html import unescape
from itertools import groupby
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
_MARKS = {
    ("menclose", "box"): "box", ("menclose", "updiagonalstrike"): "cancel",
    ("menclose", "downdiagonalstrike"): "cancel", ("munder", "⏟"): "underbrace",
    ("mover", "⏞"): "overbrace", ("munder", "―"): "underline",
}  # fmt: skip
_SIGNS = {"∑": "Σ", "∏": "Π", "~": "∼"}
_SCRIPTED = ("msub", "msup", "msubsup")
_PARTS = {"msub": 2, "msup": 2, "munder": 2, "mover": 2, "msubsup": 3, "munderover": 3}
_OPENING, _CLOSING, _BARS = (*"([{⟨",), (*")]}⟩",), ("|", "‖")
_ROWS = r"\\(begin|end)\{(?:align(?:ed)?|split|eqnarray|gather(?:ed)?)\*?\}"
# What needs a package of its own, in the words of those that every format has.
_COMMON = {
    r"\\bm\b": r"\\boldsymbol", r"\\math(bbm|ds)\b": r"\\mathbf", r"\\mathscr\b": r"\\mathcal",
    r"\\coloneqq\b": ":=", r"\\not ?=": r"\\ne ", r"\\(standardstate|plimsoll)\b": r"\\ominus",
    r"\\degree\b": r"^\\circ", r"\\([RNZQ])(?![a-zA-Z])": r"\\mathbb{\1}",
    r"\{ ?\\cal (\w) ?\}": r"{\\mathcal{\1}}",
}  # fmt: skip
# Where latex2mathml reads otherwise than TeX does.
_SPELT_OUT = {
    r"\\arg\b": r"\\operatorname{arg}",
    r"\\mathrm\{(\w)\}": r"\\mathrm{{\1}}",
    r"\\text\{([^{}$]*)\$([^$]+)\$": r"\\text{\1}{\2}\\text{",
    r"\\(?:mathbf|boldsymbol)\{(\d)\}": r"\\textbf{\1}",
    r"\{aligned\}": "{align*}",
    r"(\d+)\{,\}(\d+)": r"\\text{\1,\2}",
}
_IDLE = r"\\(?:begin|end)\{equation\*?\}|\\label\{[^}]*\}|\\no(?:tag|number)\b|(?<!\\)%.*"


@dataclass(frozen=True)
class Written(Printed):
    r"""LaTeX of which every command is known, so that each format can draw it.

    >>> print(Written(r"H_0: \beta_1 = 0"))
    H₀: β₁ = 0
    """

    source: str
    label: str = ""  # which gives a display its number

    def __post_init__(self) -> None:
        for element in self.tree.iter():
            if unknown := re.search(r"\\[a-zA-Z]+|\^\^", _text(element)):
                raise DeriveError(f"${self.source}$: {unknown[0]} cannot be printed")
        str(self)  # so that any other fault is met where the formula's place is known

    @cached_property
    def latex(self) -> str:
        """On one line, and fit to stand inside a formula."""
        bare = re.sub(_ROWS, r"\\\1{aligned}", re.sub(_IDLE, "", self.source))
        bare = re.sub(r"(?<=\{aligned\})\[[tbc]\]", "", bare)
        bare = " ".join(bare.split())
        for pattern, common in _COMMON.items():
            bare = re.sub(pattern, common, bare)
        return re.sub(r"\\tag\{([^}]*)\}", r"\\qquad (\\text{\1})", bare).replace("</", "< /")

    @cached_property
    def tree(self) -> Element:
        from latex2mathml.converter import convert_to_element

        braces = re.sub(r"\\.", "", self.latex)
        try:
            if braces.count("{") != braces.count("}") or "#" in braces:
                raise ValueError
            known = self.latex
            if "matrix}" in known:  # or an empty cell would be lost
                known = re.sub(r"(&|\\\\|matrix\})\s*(?=&)|&\s*(?=\\\\|\\end)", r"\g<0>{}", known)
            for pattern, spelt in _SPELT_OUT.items():
                for _ in range(known.count("$") // 2 or 1):
                    known = re.sub(pattern, spelt, known)
            return convert_to_element(known or "{}")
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

    row = list(_in_words(elements))
    for k, element in enumerate(row):
        sign, form, opened = _sign(element), element.get("form"), levels[-1][0]
        is_bar = sign in _BARS
        if opened and (sign in _CLOSING or form == "postfix" or (is_bar and sign == opened)):
            close(sign or ".")
            if element.tag in _SCRIPTED:  # the scripts are on the whole bracket
                pieces, scripts = levels[-1][2], [_drawn(draw, child) for child in element[1:]]
                pieces[-1] = draw.scripts(pieces[-1], *[""] * (element.tag == "msup"), *scripts)
        elif element.tag == "mo" and (
            sign in _OPENING or form == "prefix" or (is_bar and _is_paired(sign, row[k + 1 :]))
        ):
            levels.append((sign or ".", [], []))
        elif piece := _drawn(draw, element):
            levels[-1][1].append(element)
            levels[-1][2].append(piece)
    while len(levels) > 1:
        close(".")
    return draw.row(levels[0][2]) if levels[0][2] else ""


def _sign(element: Element) -> str:
    """The one character of an operator, which may bear scripts."""
    base = (
        element[0] if element.tag in _SCRIPTED and len(element) == _PARTS[element.tag] else element
    )
    return text if base.tag in ("mo", "mi") and len(text := _text(base)) == 1 else ""


def _is_paired(bar: str, rest: Iterable[Element]) -> bool:
    """Whether the same bar comes again within the same brackets, unlike that of P(A | B)."""
    depth = 0
    for sign in map(_sign, rest):
        depth += (sign in _OPENING) - (sign in _CLOSING)
        if depth < 0 or (sign == bar and not depth):
            return not depth
    return False


def _in_words(elements: Iterable[Element]) -> Iterator[Element]:
    """With each run of upright letters, as in mol⁻¹, as one name."""
    for upright, run in groupby(elements, _is_upright):
        found = list(run)
        while upright and found:
            end = next((k for k, part in enumerate(found) if part.tag != "mi"), len(found) - 1) + 1
            word = Element("mi", mathvariant="normal")
            word.text = "".join(
                _text(part if part.tag == "mi" else part[0]) for part in found[:end]
            )
            last, found = found[end - 1], found[end:]
            scripted = Element(last.tag)
            scripted.extend([word, *last[1:]])
            yield word if last.tag == "mi" else scripted
        yield from found


def _is_upright(element: Element) -> bool:
    base = element[0] if element.tag in _SCRIPTED else element
    return base.tag == "mi" and base.get("mathvariant") == "normal" and _text(base).isalpha()


def _drawn(draw: "Breakable", element: Element) -> str:
    if element.tag in ("mi", "mo", "mn", "mtext"):
        return _token(draw, element)
    if element.tag == "mtable":
        cells = [[_row(draw, cell) for cell in row] for row in element]
        return draw.rows(cells) if element.get("displaystyle") else draw.array(cells)
    if element.tag == "mspace":
        width = element.get("width", "negative")
        gaps = "\N{EM SPACE}" * {"1em": 1, "2em": 2}.get(width, 0) or "\N{THIN SPACE}"
        return "" if "negative" in width else draw.row([*map(draw.words, gaps)])
    if element.tag in ("mrow", "mstyle", "mpadded", "menclose", "msqrt"):
        body, mark = _row(draw, element), _MARKS.get((element.tag, element.get("notation", "")))
        body = draw.marked(mark, body) if mark and body else body
        return draw.radical(body) if element.tag == "msqrt" else body
    if element.tag == "mphantom":
        return ""
    # A matrix comes as three children, with its brackets, where a script's base should be one.
    extra = len(element) - _PARTS.get(element.tag, len(element))
    parts = [_row(draw, element[: extra + 1]) if extra else _drawn(draw, element[0])]
    parts += [_drawn(draw, child) for child in element[extra + 1 :]]
    parts = [part or draw.words("") for part in parts]
    place = draw.scripts if element.tag in _SCRIPTED else draw.limits
    match element.tag, parts:
        case "mfrac", [top, bottom]:
            stacked = element.get("linethickness") == "0"
            return draw.array([[top], [bottom]]) if stacked else draw.over(top, bottom)
        case "mroot", [body, degree]:
            return draw.radical(body, degree)
        case "mover", [base, _] if _text(element[1]) in _ACCENTS:
            return draw.accent(_ACCENTS[_text(element[1])], base, _text(element[1]) == "―")
        case tag, [base, _] if mark := _MARKS.get((tag, _text(element[1]))):
            return draw.marked(mark, base)
        case "msub" | "munder", [base, below]:
            return place(base, below)
        case "msup" | "mover", [base, above]:
            return place(base, above=above)
        case "msubsup" | "munderover", [base, below, above]:
            return place(base, below, above)
    raise DeriveError("a formula has a script or a limit in a place where it cannot be printed")


def _token(draw: "Breakable", element: Element) -> str:
    text, variant = _text(element), element.get("mathvariant", "")
    if element.tag == "mtext" or not text:
        words = re.sub(r"\\(.)", r"\1", text)
        drawn = text and draw.words("\N{THIN SPACE}" if words.isspace() else words)
        return draw.bold(drawn) if variant == "bold" else drawn
    if element.tag == "mn":  # which takes in letters that spell a length, as in 2 e x
        digits, letters = re.findall(r"([\d.]*)(.*)", text)[0]
        return draw.row([draw.numeral(digits), *map(draw.letters, letters.replace(" ", ""))])
    if len(text) > 1 and variant != "normal":
        return draw.function(text) if text.isalpha() else draw.words(text)
    if not text.isalnum():
        return draw.operator(_SIGNS.get(text, text))
    if "BOLD" in unicodedata.name(text[0], "") or "bold" in variant:
        return draw.bold(draw.letters(unicodedata.normalize("NFKC", text)))
    return draw.letters(text, variant == "normal")

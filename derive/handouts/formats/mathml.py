"""Terms as MathML Core, which browsers draw with no script."""

import re
from collections.abc import Sequence
from html import escape

from derive.handouts.formats.breaking import BREAK, Breakable
from derive.terms import Term

_ACCENTS = {
    "hat": "^",
    "tilde": "~",
    "breve": "˘",
    "dot": "˙",
    "ddot": "¨",
    "check": "ˇ",
    "vec": "→",
}
_SIGNS = {"Σ": "<mo>∑</mo>", "Π": "<mo>∏</mo>", "∂": "<mi>∂</mi>", "/": "<mi>/</mi>"}


def _element(name: str, *children: str, attributes: str = "") -> str:
    inside = "".join(f"<mrow>{child}</mrow>" for child in children)
    return f"<{name}{attributes}>{inside}</{name}>"


class MathMl(Breakable):
    """Rows are not wrapped in an element, so that a formula can be cut at each mark."""

    widest_fraction = 34.0

    def numeral(self, digits: str) -> str:
        return f"<mn>{digits}</mn>"

    def words(self, text: str) -> str:
        return f"<mtext>{escape(text)}</mtext>"

    def bold(self, base: str) -> str:
        return f'<mrow style="font-weight: bold">{base}</mrow>'

    def array(self, rows: Sequence[Sequence[str]], attributes: str = "") -> str:
        cells = ("".join(f"<mtd>{cell}</mtd>" for cell in row) for row in rows)
        return f"<mtable{attributes}>{''.join(f'<mtr>{row}</mtr>' for row in cells)}</mtable>"

    def rows(self, rows: Sequence[Sequence[str]]) -> str:
        return self.array(rows, ' class="rows" displaystyle="true"')

    def letters(self, letters: str, upright: bool = False) -> str:
        if upright or letters.startswith("["):
            return f'<mi mathvariant="normal">{escape(letters)}</mi>'
        return "".join(map(self._letter, re.findall(r".[\u0300-\u036f]*", letters)))

    def _letter(self, letter: str) -> str:
        if letter.isdigit():
            return self.numeral(letter)
        return (
            self.letters(letter.replace("'", "′"), True)
            if _is_upright(letter)
            else f"<mi>{letter}</mi>"
        )

    def operator(self, sign: str) -> str:
        return _SIGNS.get(sign) or f"<mo>{escape(sign)}</mo>"

    def function(self, name: str) -> str:
        return f'<mo lspace="0.17em" rspace="0.17em" movablelimits="false">{name}</mo>'

    def row(self, pieces: Sequence[str]) -> str:
        return "".join(pieces)

    def signed(self, term: Term) -> list[str]:
        first, *rest = super().signed(term)
        first = re.sub("^<mo>−", '<mo form="prefix">−', first)
        return [first, *(piece.replace("<mo>", '<mo form="infix">', 1) for piece in rest)]

    def scripts(self, base: str, below: str = "", above: str = "") -> str:
        if not below and not above:
            return base
        before, mark, last = base.rpartition(BREAK)
        if last in (_SIGNS["Σ"], _SIGNS["Π"]):  # in a sentence, the browser sets them beside it
            return before + mark + self.limits(last, below, above)
        name = "m" + "sub" * bool(below) + "sup" * bool(above)
        return before + mark + _element(name, last, *filter(None, (below, above)))

    def big(self, sign: str, below: str, above: str) -> str:
        return _element(
            "msubsup" if sign == "∫" else "munderover", self.operator(sign), below, above
        )

    def limits(self, base: str, below: str = "", above: str = "") -> str:
        return _element("munderover", base, below, above)

    def marked(self, mark: str, body: str) -> str:
        if brace := {"underbrace": ("munder", "⏟"), "overbrace": ("mover", "⏞")}.get(mark):
            return _element(brace[0], body, self.operator(brace[1]))
        return f'<mrow class="{mark}">{body}</mrow>'

    def accent(self, name: str, base: str, wide: bool = False) -> str:
        if name == "bar":
            return f'<mrow class="mean">{base}</mrow>'
        mark = f'<mo stretchy="false">{_ACCENTS[name]}</mo>'
        return f'<mover accent="true"><mrow>{base}</mrow>{mark}</mover>'

    def fraction(self, top: Term | str, bottom: Term | str) -> str:
        return _element("mfrac", self.drawn(top), self.drawn(bottom))

    def radical(self, body: str, degree: str = "") -> str:
        return _element("mroot", body, degree) if degree else _element("msqrt", body)

    def binomial(self, top: str, bottom: str) -> str:
        return self.fenced(
            _element("mfrac", top, bottom, attributes=' linethickness="0"'), tall=True
        )

    def fenced(self, body: str, fence: str = "()", tall: bool = False) -> str:
        fixed = "" if tall else ' stretchy="false"'
        if tall and BREAK in body:  # or each would stretch to its own piece of the formula
            fixed = ' minsize="2.2em" maxsize="2.2em"'
        left, right = ("" if side == "." else f"<mo{fixed}>{side}</mo>" for side in fence)
        return left + body + right if BREAK in body else f"<mrow>{left}{body}{right}</mrow>"


def _is_upright(letter: str) -> bool:
    """As in TeX: marks and Greek capitals."""
    return not letter[0].isalpha() or "Α" <= letter[0] <= "Ω"

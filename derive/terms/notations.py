"""Terms as LaTeX, and as plain Unicode text for the terminal."""

import itertools
import re
import unicodedata
from collections.abc import Sequence

from derive.terms import analysis
from derive.terms.building import factors
from derive.terms.names import ACCENT_NAMES, ACCENTS, GREEK
from derive.terms.nodes import (
    Add,
    Binder,
    Bound,
    Call,
    Derivative,
    Div,
    Mean,
    Mul,
    Neg,
    Printed,
    Term,
)
from derive.terms.printing import Notation, ends_open

_COMMANDS = {letter: rf"\{name} " for letter, name in GREEK.items()} | {
    "−": "-", "·": r"\cdot", "∂": r"\partial", "≠": r"\neq", "≤": r"\le", "≥": r"\ge",
    "≈": r"\approx", "…": r"\dots", "∘": r"\circ ", "'": r"\prime ", " ": r"\ ", "‡": r"\ddagger ",
    "†": r"\dagger ", "′": "'", "∫": r"\int", "→": r"\to", "∼": r"\sim", "⊥": r"\perp",
    "⊤": r"\top", "∈": r"\in",
    "×": r"\times", "⪰": r"\succeq", "≻": r"\succ", "⋮": r"\vdots", "∣": r"\mid",
    "ℝ": r"\mathbb{R}", "ℤ": r"\mathbb{Z}",
}  # fmt: skip
_FENCES = {"‖": r"\|", "⟨": r"\langle ", "⟩": r"\rangle ", "{": r"\{", "}": r"\}"}
_OPERATOR_NAMES = {
    "ln", "log", "exp", "sin", "cos", "tan", "cot", "sec", "csc", "arcsin", "arccos", "arctan",
    "sinh", "cosh", "tanh", "max", "min", "det", "lim", "arg",
}  # fmt: skip


class Latex(Notation):
    """LaTeX that needs only amsmath and amssymb."""

    def numeral(self, digits: str) -> str:
        return digits

    def letters(self, letters: str, upright: bool = False) -> str:
        if letters in ("max", "min"):
            return "\\" + letters
        pieces: list[str] = []
        for c in letters:
            if c in ACCENT_NAMES and pieces:
                pieces[-1] = self.accent(ACCENT_NAMES[c], pieces[-1].strip())
            else:
                pieces.append(_COMMANDS.get(c, "\\" + c if c in "#$%&_{}" else c))
        shown = "".join(pieces).strip()
        return rf"\mathrm{{{shown}}}" if upright else shown

    def operator(self, sign: str) -> str:
        return {"Σ": r"\sum", "Π": r"\prod"}.get(sign) or _COMMANDS.get(sign, sign)

    def function(self, name: str) -> str:
        if name in ("and", "or", "if", "otherwise", "i.i.d.", "independent", *analysis.WORDS):
            return rf"\text{{ {name} }}"
        return "\\" + name if name in _OPERATOR_NAMES else rf"\operatorname{{{name}}}"

    def bold(self, base: str) -> str:
        return rf"\boldsymbol{{{base}}}" if base[0] == "\\" else rf"\mathbf{{{base}}}"

    def array(self, rows: Sequence[Sequence[str]]) -> str:
        return r"\begin{matrix} " + r" \\ ".join(map(" & ".join, rows)) + r" \end{matrix}"

    def row(self, pieces: Sequence[str]) -> str:
        return re.sub(r" (?=[,!])|^- ", lambda m: m[0].strip(), " ".join(pieces))

    def scripts(self, base: str, below: str = "", above: str = "") -> str:
        def script(mark: str, body: str) -> str:
            return mark + (body if len(body) == 1 else f"{{{body}}}") if body else ""

        return base + script("_", re.sub(r" (?=[=+-])|(?<=[=+-]) ", "", below)) + script("^", above)

    def accent(self, name: str, base: str, wide: bool = False) -> str:
        wider = {"bar": "overline", "hat": "widehat", "tilde": "widetilde"} if wide else {}
        return rf"\{wider.get(name, name)}{{{base}}}"

    def fraction(self, top: Term | str, bottom: Term | str) -> str:
        return rf"\frac{{{self.drawn(top)}}}{{{self.drawn(bottom)}}}"

    def radical(self, body: str, degree: str = "") -> str:
        return rf"\sqrt[{degree}]{{{body}}}" if degree else rf"\sqrt{{{body}}}"

    def binomial(self, top: str, bottom: str) -> str:
        return rf"\binom{{{top}}}{{{bottom}}}"

    def fenced(self, body: str, fence: str = "()", tall: bool = False) -> str:
        left, right = (_FENCES.get(side, side) for side in fence)
        if tall or fence == "||":
            return rf"\left{left} {body} \right{right}"
        return left + body + right

    def signed(self, term: Term) -> list[str]:
        first, *rest = super().signed(term)
        return [first, *("- " + piece[1:] if piece[0] == "-" else piece for piece in rest)]


_BELOW = dict(zip("0123456789+−=ijklmnt", "₀₁₂₃₄₅₆₇₈₉₊₋₌ᵢⱼₖₗₘₙₜ", strict=True))
_ABOVE = dict(zip("0123456789+−-n*'∘‡⊤", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻ⁿ*′°‡ᵀ", strict=True))


class Text(Notation):
    """One line of Unicode."""

    def numeral(self, digits: str) -> str:
        return digits

    def letters(self, letters: str, upright: bool = False) -> str:
        return letters.strip()

    def operator(self, sign: str) -> str:
        return sign

    def function(self, name: str) -> str:
        return name

    def row(self, pieces: Sequence[str]) -> str:
        line = pieces[0]
        for before, piece in itertools.pairwise(pieces):
            named = piece[0] == "(" and (
                (len(pieces) == 2 and before[0].isalpha()) or before == ")"
            )
            named |= (before, piece[0]) == ("E", "[")
            tight = piece in ",;!" or before in ("∂", "−") or (named and before[0] not in "ΣΠ")
            line += piece if tight else " " + piece
        return line

    def scripts(self, base: str, below: str = "", above: str = "") -> str:
        def script(mark: str, body: str, small: dict[str, str]) -> str:
            if all(c in small for c in body.replace(" ", "")):
                return "".join(small[c] for c in body.replace(" ", ""))
            bare = (
                len(body) == 1
                or re.fullmatch(r"\([^()]*\)", body)
                or (mark == "_" and body.isalnum())
            )
            return mark + (body if bare else f"{{{body}}}" if mark == "_" else f"({body})")

        return base + script("_", below, _BELOW) + script("^", above, _ABOVE)

    def accent(self, name: str, base: str, wide: bool = False) -> str:
        if wide and name == "bar":
            return f"mean({base})"
        return unicodedata.normalize("NFC", base + ACCENTS[name])

    def fraction(self, top: Term | str, bottom: Term | str) -> str:
        def part(term: Term | str, loose: tuple[type, ...]) -> str:
            fence = isinstance(term, loose) and not isinstance(term, Mean)
            return self.fenced(self.drawn(term)) if fence else self.drawn(term)

        loose = (Add, Neg, Div, Binder, Bound, Derivative)
        last = factors(top)[-1] if isinstance(top, Term) else None
        is_open = isinstance(last, Call) and ends_open(last)  # ln y/x
        return f"{part(top, (Term,) if is_open else loose)}/{part(bottom, (*loose, Mul))}"

    def product(self, args: Sequence[Term]) -> str:
        if len(args) == 1:
            return self(args[0])
        # A quotient on one line needs the brackets that a nested product gets.
        return super().product([Mul((arg,)) if isinstance(arg, Div) else arg for arg in args])

    def radical(self, body: str, degree: str = "") -> str:
        return self.scripts("", above=degree) + ("√" + body if len(body) == 1 else f"√({body})")

    def differential(self, d: str, body: str) -> str:
        return d + body

    def binomial(self, top: str, bottom: str) -> str:
        return f"C({top}, {bottom})"

    def fenced(self, body: str, fence: str = "()", tall: bool = False) -> str:
        return fence[0].strip(".") + body + fence[1].strip(".")

    def signed(self, term: Term) -> list[str]:
        first, *rest = super().signed(term)
        return [first, *("− " + piece[1:] if piece[0] == "−" else piece for piece in rest)]


def latex(item: Printed, bare_sums: bool = False) -> str:
    return Latex(bare_sums)(item)


def text(item: Printed) -> str:
    return Text(bare_sums=True)(item)

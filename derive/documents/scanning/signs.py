"""The signs that relate two sides, each under one spelling."""

from derive.documents.scanning.items import DEFINED, DEFINES, SETS

IMPLIES = "⇒"
ALIKE = "∽"  # equal in distribution, or up to a constant

_SPELLINGS = {
    "=": r"＝ == ⩵ \xlongequal",
    DEFINES: r":= ::= \coloneqq \coloneq \colonequals \triangleq \colon= \vcentcolon= ≜ ≝",
    DEFINED: r"=: \eqqcolon \eqcolon \equalscolon",
    SETS: "",
    "≠": r"\ne \neq \not= /= !=",
    "<": r"\lt",
    ">": r"\gt",
    "≤": r"\le \leq \leqslant \leqq <= ⩽ ≦",
    "≥": r"\ge \geq \geqslant \geqq >= ⩾ ≧",
    "≈": r"\approx \simeq \doteq \cong \thickapprox \approxeq \fallingdotseq ≃ ≅ ≒",
    ALIKE: "",
    "≡": r"\equiv",
    "∝": r"\propto \varpropto",
    "→": r"\to \rightarrow \longrightarrow \xrightarrow -> ⟶",
    "↛": r"\nrightarrow",
    "←": r"\gets \leftarrow \longleftarrow",
    IMPLIES: r"""\implies \Rightarrow \Longrightarrow \iff \Leftrightarrow \Longleftrightarrow
        \leftrightarrow \longleftrightarrow \therefore \leadsto \rightsquigarrow \xRightarrow
        => ==> <=> ⟹ ⇔ ⟺ ∴""",
}
# These make a statement, but cut it into sides only where it has one of the signs above too.
_LESSER = {"∼": r"\sim \thicksim", "∈": r"\in", "∉": r"\notin", "⊂": r"\subset \subseteq",
           "⪰": r"\succeq \succcurlyeq", "≻": r"\succ", "⪯": r"\preceq", "≺": r"\prec",
           "≪": r"\ll <<", "≫": r"\gg >>", "⊥": r"\perp"}  # fmt: skip


def _table(spellings: dict[str, str]) -> dict[str, str]:
    return {other: sign for sign, others in spellings.items() for other in [sign, *others.split()]}


SPELT, LESSER = _table(_SPELLINGS), _table(_LESSER)
SIGNS = _SPELLINGS.keys() - {IMPLIES}
OPERATORS = {*"+-−–·*/×±", r"\cdot", r"\times", r"\pm", r"\mp", r"\div", r"\ast", r"\otimes"}

"""What a macro stands for where its definition is not at hand. Only a text is read with these."""

import re
from functools import cache

from derive.terms.names import GREEK

_NAME = "|".join([*GREEK.values(), "eps", "one", "zero", "[A-Za-z]"])
_FONTS = {
    rf"(?:b|bf|bm|bs|bold|mb|v|vec|V|RV|m|mat|M|RM|TS)({_NAME})": "mathbf",
    rf"({_NAME})(?:vec|mat|bf|bold|b|v)": "mathbf",
    r"(?:c|[Cc]al|mc)([A-Z])": "mathcal",
    r"([A-Z])(?:cal|c)": "mathcal",
    r"(?:bb|Set)([A-Z])": "mathbb",
    r"([A-Z])bb": "mathbb",
    rf"(?:RS|TE)({_NAME})": "mathop",
    r"([A-Z])": "mathop",
    rf"h({_NAME})": "hat",
    rf"({_NAME})(?:hat|h)": "hat",
    rf"({_NAME})bar": "bar",
}
_SPELT = {"one": "1", "zero": "0", "eps": r"\varepsilon"}
_USUAL = {
    "[Ee]xpect(?:ation|ed)?|Ex|ev|EV": r"\E",
    "variance|V|VV": r"\Var",
    "e|ee|eu|euler": "e",
    "N|Norm(?:al)?|normal": r"\mathcal{N}",
    "parens?|prn|brk|brak|brackets?|sqb|[sr]br|lr[pb]": r"\underbrace",  # read as a bracket
    "lp": "(",
    "rp": ")",
    "sum(?:i|n|in|ni)": r"\sum_{i=1}^n",
    "prod(?:i|n|in|ni)": r"\prod_{i=1}^n",
    "intinf(?:ty)?": r"\int_{-\infty}^\infty",
    "cond|given": "|",
    "pd|pder|pderiv|pdiff|partiald": r"\pdv",
    "td|deriv|der": r"\dv",
    "dif|diff|ud|rd": r"\dd",
    "[Ii]d|eye|ident(?:ity)?": r"\mathbf{I}",
    "half": r"\frac12",
    "inv": "^{-1}",
    "trans|transp|tp|tran": r"^\top",
    "ind|indic|indicator|Ind": r"\mathbb{1}",
    "[Rr]eals?": r"\mathbb{R}",
}


def guessed(command: str) -> str | None:
    r"""The LaTeX that its name suggests.

    >>> guessed(r"\bbeta"), guessed(r"\Xmat"), guessed(r"\hatmat")
    ('\\mathbf{\\beta}', '\\mathbf{X}', None)
    """
    for names, latex in _USUAL.items():
        if re.fullmatch(names, command[1:]):
            return latex
    for names, font in _FONTS.items():
        if found := re.fullmatch(names, command[1:]):
            name = _SPELT.get(found[1], "\\" * bool(found[1][1:]) + found[1])
            return rf"\{font}{{{name}}}"
    return None


def is_own(command: str) -> bool:
    """Whether it is the author's, and no command of LaTeX or of its usual packages."""
    from latex2mathml.symbols_parser import convert_symbol

    return command[1:].isalpha() and not convert_symbol(command) and command not in _standard()


@cache
def _standard() -> set[str]:
    from latex2mathml import commands

    listed = (v if isinstance(v, tuple | dict) else [v] for v in vars(commands).values())
    return {name for names in listed for name in names if isinstance(name, str)}

r"""The formulas and reactions of mhchem's `\ce`, as plain LaTeX."""

import re

from derive.errors import DeriveError

_SIGNS = {
    "+": "+", "=": "=", "->": r"\longrightarrow", "<-": r"\longleftarrow",
    "<->": r"\longleftrightarrow", "<=>": r"\rightleftharpoons", "v": r"\downarrow",
    "^": r"\uparrow",
}  # fmt: skip
_ARROW = re.compile(r"(->|<-|<->|<=>)(?:\[(.*?)\])?(?:\[(.*?)\])?")
_AMOUNT = re.compile(r"\d+(?:[./]\d+)?")
_PIECE = re.compile(
    r"(?P<letters>[A-Za-z]+)|(?P<count>\d+|_\{.*?\}|_\w)|(?P<charge>\^\{.*?\}|\^\d*[-+]?|[-+]$)"
    r"|(?P<dot>[*.]\d*)|(?P<other>[][(),=-])"
)


def reaction(source: str) -> str:
    r"""
    >>> print(reaction("2H+ + SO4^2- <=> H2SO4(aq)"))
    2\,\mathrm{H^{+}} + \mathrm{SO_{4}^{2-}} \rightleftharpoons \mathrm{H_{2}SO_{4}(aq)}
    """
    return " ".join(map(_word, re.findall(r"(?:\$.*?\$|\[.*?\]|\S)+", source)))


def _word(word: str) -> str:
    if arrow := _ARROW.fullmatch(word):
        drawn = _SIGNS[arrow[1]]
        for command, note in zip((r"\overset", r"\underset"), arrow.groups()[1:], strict=True):
            drawn = f"{command}{{{reaction(note)}}}{{{drawn}}}" if note else drawn
        return drawn
    if word in _SIGNS or word[0] == word[-1] == "$":
        return _SIGNS.get(word, word.strip("$"))
    amount = found[0] if (found := _AMOUNT.match(word)) else ""
    if rest := _PIECE.sub("", species := word.removeprefix(amount)):
        raise DeriveError(rf"\ce{{{word}}}: {rest} cannot be printed. Write it with \mathrm")
    drawn = species and rf"\mathrm{{{_PIECE.sub(_piece, species)}}}"
    return amount + r"\," * bool(amount) + drawn


def _piece(found: re.Match[str]) -> str:
    bare = found[0].strip("_^{}")
    forms = {"count": f"_{{{bare}}}", "charge": f"^{{{bare}}}", "dot": rf"\cdot {bare[1:]}"}
    return forms.get(found.lastgroup or "", found[0])

"""Source text as tokens in one spelling: `\\leq`, `<=` and `⩽` are all `≤`, and `x²` is `x^{2}`."""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from derive.reading.limits import Unreadable
from derive.reading.vocabulary import (
    ADVICE,
    BLANK,
    CANONICAL,
    CELL,
    COMBINING,
    ENVIRONMENTS,
    KEYWORDS,
    LINE,
    MACROS,
    PROPERTIES,
    RELATIONS,
    SIZES,
    SPACE_WIDTHS,
    SPACES,
    TABLES,
    WIDE,
)


class Token(NamedTuple):
    """One letter, digit, sign or command. `spaced` is the width of the gap before it."""

    text: str
    at: int
    end: int
    spaced: int = 0


_WRAPPED = re.compile(r"\s*(?:\$\$?([^$]*)\$\$?|\\\[(.*)\\\]|\\\((.*)\\\))[\s.]*", re.DOTALL)
_JOINING = {*RELATIONS, *"+·×*/,^_", r"\quad"}
_PROPERTY = re.compile("|".join(f"(?P<{name}>{words})" for name, words in PROPERTIES.items()))
_PROPERTIES = rf"(?:(?:{'|'.join(PROPERTIES.values())})(?![A-Za-z])(?:,? (?:and )?)?)+"
_OPENING = (
    r"(?:is|are|be|has|have) (?:an? |all |both )?|(?=i\.? ?i\.? ?d|IID|mut|pair|indep|uncorr)"
)
_DESCRIPTION = f"(?:{_OPENING}){_PROPERTIES}".replace(" ", r"\ ")
_TABLE = r"(?:(?P<fence>[pbBvV]?)(?:small)?matrix|[dr]?cases|array|(?P<lines>aligned|split))\*?"
_TOKEN = re.compile(
    rf"""(?P<table> \\(?P<edge>begin|end)\{{{_TABLE}\}}
                  (?: (?<=array\}})\s*\{{[lcr|:@{{}}\s]*?\}}(?![lcr|@}}]) | (?<=x\}})\[[\d.]+\] )? )
       | (?P<described> (?<![A-Za-z_^]) {_DESCRIPTION} )
       | (?P<wide> \\\\\[[\d.]+[a-z][a-z]\] | (?<!\s)\s{{3,}}(?=\([\d.]+\)\s*$)
                 | \\hspace\*?\{{\s*(?:[\d.]+(?:cm|in)|[1-9][\d.]*em|\d\d+(?:pt|mm))\}} )
       | (?P<space> [\s\u200b\u2061-\u2063\ufeff]+ | \\[Bb]igg?l?\.
                  | \\(?:m?kern|[hm]skip)\s*-?[\d.]+\s*(?:mu|pt|em|ex)
                  | \\(?:begin|end)\{{(?:{ENVIRONMENTS})\*?\}} )
       | (?P<keyword> (?<![A-Za-z_^]) (?:{"|".join(KEYWORDS)}) (?![A-Za-z]) )
       | (?P<dots> \.\s?\.\s?\. | (?<=\d)\.\.(?=\w)
                 | (?:\\cdot\s*){{2}}\\cdot(?![a-z]) | [·⋅]{{3}} )
       | (?P<times> (?<!\\left)(?<!\\right)
                   (?: (?<=[\w}})\]])\.(?=[A-Za-z({{]) | (?<=\s)\.(?=\s+[A-Za-z({{]) ) )
       | (?P<raised> [⁰¹²³⁴-⁹⁺⁻⁽⁾ⁿⁱᵀᵏᵖᵐᵗˣʲ]+ | (?<=\w)° )
       | (?P<lowered> [₀-₉₊₋₌ₐₑₒₓₕ-ₜᵢⱼᵣᵤᵥᵧ]+ | (?<=[A-ZΓq])m(?:ax|in)(?![a-z(]) )
       | \\not= | \\(?:operatorname|tag|hspace)\* | \\[A-Za-z]+ | \\. | [:<>=/]= | (?<=\s)!=
       | (?<![{{^])\*\* | .
    """,
    re.VERBOSE | re.DOTALL,
)


def tokenise(latex: str) -> list[Token]:
    """The tokens of a text that has been retyped."""
    wrapped = _WRAPPED.fullmatch(latex)
    tokens, spaced, command = list[Token](), 0, False
    tables = list[bool]()  # for each open environment, whether its cells are kept apart
    for found in _TOKEN.finditer(latex, *wrapped.span(wrapped.lastindex or 0) if wrapped else ()):
        text = found[0]
        if found["table"] or (tables[-1:] == [True] and text.startswith((CELL, LINE))):
            pieces = _table(found, tables, tokens) if found["table"] else [text[:2]]
            tokens += (Token(piece, found.start(), found.end()) for piece in pieces)
            spaced = 0
        elif found["wide"] or text in SPACE_WIDTHS:
            spaced += SPACE_WIDTHS.get(text, WIDE)
        elif found["space"] or text in SPACES or text in SIZES:
            # The blank that ends a command's name is not a gap.
            spaced = spaced or BLANK * (not (command and text == " "))
        else:
            for piece in _spelt(found):
                if tokens and _parts(tokens[-1].text, spaced, piece):
                    tokens.append(Token(r"\quad", found.start(), found.start()))
                tokens.append(Token(piece, found.start(), found.end(), spaced))
                spaced = 0
        command = text[0] == "\\" and text[-1].isalpha()
    return tokens


def _table(found: re.Match[str], tables: list[bool], before: list[Token]) -> list[str]:
    """Either end of an environment, with the fence that it draws. Aligned lines are only layout."""
    left, right = TABLES.get(found["fence"], (r"\{", ".") if "cases" in found[0] else ("", ""))
    if found["edge"] == "end":
        is_table = tables.pop() if tables else True
        return [r"\end", *[r"\right", right] * bool(right)] * is_table
    tables.append(not found["lines"] or [token.text for token in before[-1:]] == [r"\{"])
    return [*[r"\left", left] * bool(left), r"\begin"] * tables[-1]


def _parts(before: str, width: int, after: str) -> bool:
    """Whether a gap could part two formulas. One as wide as `\\\\ &` ends a line before any =."""
    if width < WIDE or before in _JOINING or before in "([{" or after in ")]}":
        return False
    return after not in _JOINING or (after in RELATIONS and width >= 2 * WIDE)


def _spelt(found: re.Match[str]) -> Iterator[str]:
    text = found[0]
    if found["keyword"]:
        yield next(sign for words, sign in KEYWORDS.items() if re.fullmatch(words, text))
    elif found["described"]:
        yield "∼"
        yield from (f"is {word.lastgroup}" for word in _PROPERTY.finditer(text))
    elif text in MACROS:
        yield from (token.text for token in tokenise(MACROS[text]))
    elif found["dots"]:
        yield "…"
    elif found["times"]:
        yield "·"
    elif found["raised"] or found["lowered"]:
        plain = unicodedata.normalize("NFKC", text.replace("ᵧ", "y"))  # Unicode has no lowered y
        mark = "^" if found["raised"] else "_"
        yield from (mark, "{", *(CANONICAL.get(c, c) for c in plain), "}")
    elif text == "%":
        raise Unreadable(ADVICE[text], found.start())
    elif text in CANONICAL or text.isascii():
        yield CANONICAL.get(text, text)
    else:
        yield from _decomposed(text)


def _decomposed(character: str) -> list[str]:
    """`ŷ` as y and a combining hat, `½` as a fraction, Word's italic `𝑥` as x, and `（` as (."""
    name = unicodedata.name(character[0], "")
    pieces = unicodedata.normalize("NFKD", character)
    if name.startswith("VULGAR FRACTION"):
        top, bottom = pieces.split("⁄")
        return [r"\frac", "{", *top, "}", "{", *bottom, "}"]
    if name.startswith("MATHEMATICAL BOLD"):
        return [r"\mathbf", "{", pieces, "}"]
    if name.startswith(("MATHEMATICAL ITALIC", "FULLWIDTH", "PLANCK", "OHM", "DOUBLE PRIME")) or (
        pieces[0].isalpha() and pieces[1:] in COMBINING
    ):
        return [CANONICAL.get(piece, piece) for piece in pieces]
    return [character]

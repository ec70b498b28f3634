"""Source text as tokens in one spelling: `\\leq`, `<=` and `⩽` are all `≤`, and `x²` is `x^{2}`."""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from derive.reading.limits import MAX_LENGTH, Unreadable
from derive.reading.vocabulary import (
    ADVICE,
    CANONICAL,
    COMBINING,
    ENVIRONMENTS,
    KEYWORDS,
    SIZES,
    SPACES,
)


class Token(NamedTuple):
    """One letter, digit, sign or command. `spaced` says that a gap comes before it."""

    text: str
    at: int
    end: int
    spaced: bool = False


_WRAPPED = re.compile(r"\s*(?:\$\$?([^$]*)\$\$?|\\\[(.*)\\\]|\\\((.*)\\\))[\s.]*", re.DOTALL)
# Word sets each bracket in a font of its own, across the nesting: `\mathrm{(}x\mathrm{)}`.
_SIGNS_IN_A_FONT = re.compile(r"\\(?:mathrm|text)\{((?=[^}]*[()\[\]=])[-+=()\[\]\d]+)\}")
_TOKEN = re.compile(
    rf"""(?P<space> [\s\u200b\u2061-\u2063\ufeff]+ | \\\\\[[\d.]+[a-z][a-z]\]
                  | \\(?:begin|end)\{{(?:{ENVIRONMENTS})\*?\}} )
       | (?P<keyword> (?<![A-Za-z_^]) (?:{"|".join(KEYWORDS)}) (?![A-Za-z]) )
       | (?P<dots> \.\s?\.\s?\. | (?<=\d)\.\.(?=\w)
                 | (?:\\cdot\s*){{2}}\\cdot(?![a-z]) | [·⋅]{{3}} )
       | (?P<raised> [⁰¹²³⁴-⁹⁺⁻⁽⁾ⁿⁱᵀᵏᵖᵐᵗˣʲ]+ )
       | (?P<lowered> [₀-₉₊₋₌ₐₑₒₓₕ-ₜᵢⱼᵣᵤᵥᵧ]+ )
       | \\not= | \\(?:operatorname|tag|hspace)\* | \\[A-Za-z]+ | \\. | [:<>=/]= | (?<=\s)!= | .
    """,
    re.VERBOSE | re.DOTALL,
)


def tokenise(latex: str) -> list[Token]:
    if len(latex) > MAX_LENGTH:
        raise Unreadable(f"the formula is longer than {MAX_LENGTH:,} characters", MAX_LENGTH)
    latex = _SIGNS_IN_A_FONT.sub(lambda found: found[1].center(len(found[0]), "\u200b"), latex)
    wrapped = _WRAPPED.fullmatch(latex)
    tokens, spaced, command = list[Token](), False, False
    for found in _TOKEN.finditer(latex, *wrapped.span(wrapped.lastindex or 0) if wrapped else ()):
        text = found[0]
        if found["space"] or text in SPACES or text in SIZES:
            # The blank that ends a command's name is not a gap.
            spaced = spaced or not (command and text == " ")
        else:
            for piece in _spelt(found):
                tokens.append(Token(piece, found.start(), found.end(), spaced))
                spaced = False
        command = text[0] == "\\" and text[-1].isalpha()
    return tokens


def _spelt(found: re.Match[str]) -> Iterator[str]:
    text = found[0]
    if found["keyword"]:
        yield next(sign for words, sign in KEYWORDS.items() if re.fullmatch(words, text))
    elif found["dots"]:
        yield "…"
    elif found["raised"] or found["lowered"]:
        plain = unicodedata.normalize("NFKC", text.replace("ᵧ", "y"))  # Unicode has no lowered y
        yield from (
            "^" if found["raised"] else "_",
            "{",
            *(CANONICAL.get(c, c) for c in plain),
            "}",
        )
    elif text == "%":
        raise Unreadable(ADVICE[text], found.start())
    elif text in CANONICAL or text.isascii():
        yield CANONICAL.get(text, text)
    else:
        yield from _decomposed(text)


def _decomposed(character: str) -> list[str]:
    """`ŷ` as y and a combining hat, `½` as a fraction, and Word's italic `𝑥` as x."""
    name = unicodedata.name(character[0], "")
    pieces = unicodedata.normalize("NFKD", character)
    if name.startswith("VULGAR FRACTION"):
        top, bottom = pieces.split("⁄")
        return [r"\frac", "{", *top, "}", "{", *bottom, "}"]
    if name.startswith(("MATHEMATICAL ITALIC", "PLANCK", "OHM", "DOUBLE PRIME")) or (
        pieces[0].isalpha() and pieces[1:] in COMBINING
    ):
        return [CANONICAL.get(piece, piece) for piece in pieces]
    return [character]

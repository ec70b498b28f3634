"""Marks that look like brackets and are none: a brace under a run of terms, and a lone bar."""

import re
from itertools import accumulate

from derive.reading.syntax.cursor import argument_end
from derive.reading.syntax.tokens import Token
from derive.reading.vocabulary import BARS, CLOSERS

BRACES = {r"\underbrace": "_", r"\overbrace": "^"}  # with the mark of the label
_LIMITS = re.compile(r"\s*(\^\s*(\{[^{}]*\}|\\?\w+)\s*)?_")


def unfenced(tokens: list[Token], latex: str) -> list[Token]:
    """Without the braces that cross a bracket, and with lone bars as plain ones."""
    for k in reversed([k for k, token in enumerate(tokens) if token.text in BRACES]):
        body = tokens[k + 1 : _argument_end(tokens, k + 1)]
        depths = [0, *accumulate((token.text in "([") - (token.text in ")]") for token in body)]
        if (min(depths) or depths[-1]) and body[0].text == "{":
            tokens = without_brace(tokens, k)
    return _with_bars(_unsized(tokens), latex)


def without_brace(tokens: list[Token], k: int) -> list[Token]:
    """What it spans stays, and its label goes."""
    end = _argument_end(tokens, k + 1)
    after = _argument_end(tokens, end + 1) if tokens[end].text == BRACES[tokens[k].text] else end
    return [*tokens[:k], *tokens[k + 2 : end - 1], *tokens[after:]]


def _argument_end(tokens: list[Token], start: int) -> int:
    """The last token only marks the end, and is never passed."""
    return min(argument_end(tokens, start), len(tokens) - 1)


def _unsized(tokens: list[Token]) -> list[Token]:
    """The bar of `\\left. Y \\right| X` is only made tall, unless it has a script."""
    dropped, waiting = set[int](), list[int]()
    for k, token in enumerate(tokens[:-2]):
        if token.text == r"\left":
            waiting.append(k)
        elif token.text == r"\right" and waiting:
            start = waiting.pop()
            fences = tuple(BARS.get(tokens[j + 1].text, tokens[j + 1].text) for j in (start, k))
            if fences in (("|", "."), (".", "|")) and tokens[k + 2].text not in ("_", "^"):
                dropped |= {start, k, (start, k)[fences.index(".")] + 1}
    return [token for k, token in enumerate(tokens) if k not in dropped]


def _with_bars(tokens: list[Token], latex: str) -> list[Token]:
    """A `\\lvert` or `\\rvert` with no partner is a plain bar, and so is the ] of `F(x)]_a^b`."""
    lone, waiting = dict[int, str](), list[int]()
    for k, token in enumerate(tokens):
        text = token.text
        if k and tokens[k - 1].text in (r"\left", r"\right"):
            continue
        if text in CLOSERS and text not in "|‖":
            waiting.append(k)
        elif text in BARS:
            if waiting and CLOSERS[tokens[waiting[-1]].text] == text:
                waiting.pop()
            else:
                lone[k] = BARS[text]
        elif not text or (text in CLOSERS.values() and text not in "|‖"):
            while waiting and tokens[waiting[-1]].text in BARS:
                opener = waiting.pop()
                lone[opener] = BARS[tokens[opener].text]
            if text == "]" and not waiting and _LIMITS.match(latex, token.end):
                lone[k] = "|"
            del waiting[-1:]
    return [token._replace(text=lone[k]) if k in lone else token for k, token in enumerate(tokens)]

"""A tidied formula cut at every row, gap, stop and word that no bracket holds."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise, takewhile

from derive.documents.scanning.signs import IMPLIES, LESSER, OPERATORS, SIGNS
from derive.documents.scanning.tidying import ASIDE, BLANKS, ROW, SPACES, TAB
from derive.documents.scanning.tokens import REMARK, WORDS, Token
from derive.documents.scanning.typography import GAP

STOPS = {",", ";", ":", ".", "?", "，", "。", "；", "："}
SPREAD = r"\;\;"  # a run of spaces, which parts two relations but not two factors

_SIZE = r"(?:\\left|\\right|\\[bB]igg?[lr]?)?"
_OPENS = re.compile(rf"{_SIZE}(?:[(\[]|\\(?:\{{|langle|lbrace|lbrack))")
_CLOSES = re.compile(rf"{_SIZE}(?:[)\]]|\\(?:\}}|rangle|rbrace|rbrack))")
_NO_TERM = {ROW, ",", *SIGNS, *OPERATORS - {"-", "−"}}
_FOR_ALL = {r"\forall", "∀"}


@dataclass(eq=False)
class Piece:
    """A run of terms and signs, with what came between it and the run before."""

    between: list[str] = field(default_factory=list)
    tokens: list[Token] = field(default_factory=list)
    start: int = 0  # the column where it starts
    column: int | None = None  # of its first sign
    relates: bool = False

    @property
    def words(self) -> str:
        return " ".join(text[1:].strip() for text in self.between if text[0] == WORDS).strip()

    @property
    def ending(self) -> str:
        """The words that end the row before."""
        return Piece(list(takewhile(ROW.__ne__, self.between))).words

    @property
    def new_row(self) -> bool:
        return ROW in self.between

    @property
    def aside(self) -> bool:
        """Whether it stands in a line of text between two rows."""
        return [text for text in self.between if text in (ROW, ASIDE)][-1:] == [ASIDE]

    @property
    def end(self) -> str:
        texts = (token.text for token in reversed(self.tokens))
        return next(text for text in texts if text not in BLANKS and text[0] != REMARK)


@lru_cache(maxsize=1024)
def _bracket(text: str) -> int:
    return bool(_OPENS.fullmatch(text)) - bool(_CLOSES.fullmatch(text))


def held(tokens: list[Token]) -> list[bool]:
    """Which tokens lie inside a pair of brackets. One that is left open holds nothing.

    No pair reaches past a sign that starts a row or stands at a tab.
    """
    steps, opened, before = [0] * (len(tokens) + 1), [], ROW
    for k, (text, _, _) in enumerate(tokens):
        if (bracket := _bracket(text)) > 0:
            opened.append(k)
        elif bracket and opened:
            steps[opened.pop() + 1] += 1
            steps[k] -= 1
        elif (text in SIGNS and before in (ROW, TAB)) or (text == TAB and before in SIGNS):
            opened.clear()
        before = text if text not in BLANKS or text in (ROW, TAB) else before
    depth = 0
    return [bool(depth := depth + step) for step in steps[:-1]]


def pieces(tokens: list[Token]) -> Iterator[Piece]:
    """The last may have no tokens."""
    tokens = _spread(_opened(_angled(tokens)))
    inside = held(tokens)
    piece, column, before = Piece([ROW]), 0, ROW
    waiting: list[Token] = []  # the blanks since the last term
    for k, token in enumerate(tokens):
        text = token.text
        column = 0 if text == ROW else column + (text == TAB)
        if text in BLANKS or text == SPREAD:
            waiting.append(token)
            continue
        apart = not inside[k] and (text[0] == WORDS or text == IMPLIES or _is_stop(tokens, k))
        gaps = [blank.text for blank in waiting if blank.text in (ROW, GAP, TAB, SPREAD)]
        bracketed = inside[k] or _bracket(text) < 0
        if gaps and (bracketed or (not apart and _lined_up(before, text, gaps, piece))):
            gaps = []
        if piece.tokens and (apart or gaps or (text in _FOR_ALL and not inside[k])):
            yield piece
            piece = Piece()
        if not piece.tokens:
            piece.between += [blank.text for blank in waiting if blank.text != " "]
            piece.start = column
        else:
            piece.tokens += (b for b in waiting if b.text not in (ROW, GAP, TAB, SPREAD))
        if apart:
            piece.between.append(text)
        else:
            # A right side starts with its cell, though its first term may be on the next line.
            cell = [blank for blank in waiting if blank.text in (TAB, "~") and before in SIGNS]
            piece.tokens.append(_as_term(token)._replace(place=[*cell, token][0].place))
            if not inside[k] and (text in SIGNS or text in LESSER):
                piece.column = column if piece.column is None else piece.column
                piece.relates = True
        waiting, before = [], text if text[0] != REMARK else before
    yield piece


def _lined_up(before: str, text: str, gaps: list[str], piece: Piece) -> bool:
    """Whether the gaps only line up a sign or an operator in the middle of a row."""
    if ROW in gaps:
        return False
    if text in SIGNS or text in LESSER:
        return not (piece.relates and gaps.count(TAB) > 1)
    return before in SIGNS or before in LESSER or before in OPERATORS


def _as_term(token: Token) -> Token:
    if token.text[0] == WORDS:
        return token._replace(text=rf"\text{{{token.text[1:]}}}")
    return token._replace(text=r"\;") if token.text == SPREAD else token


def _is_stop(tokens: list[Token], k: int) -> bool:
    text = tokens[k].text
    if text not in STOPS:
        return False
    before, after = (tokens[j].text if 0 <= j < len(tokens) else " " for j in (k - 1, k + 1))
    if text == ".":
        return (after in BLANKS or after[0] == WORDS or after in (SPREAD, ")")) and before != "."
    return not (text == "," and before.isdecimal() and after.isdecimal())


def _spread(tokens: list[Token]) -> list[Token]:
    """With one token for each run of two or more wide spaces."""
    spread: list[Token] = []
    for token in tokens:
        last = -2 if spread[-2:-1] and spread[-1].text == " " else -1
        if token.text in SPACES and spread and spread[last].text in (*SPACES, SPREAD):
            spread[last:] = [Token(SPREAD, token.place)]
        else:
            spread.append(token)
    return spread


def _opened(tokens: list[Token]) -> list[Token]:
    """Without the brackets round a remark that starts with words, as `(\\text{as } x = 1)` does."""
    inside, tokens = held(tokens), list(tokens)
    seen = [k for k, token in enumerate(tokens) if token.text != " "]
    for gap, k, word in zip(seen, seen[1:], seen[2:], strict=False):
        starts = tokens[gap].text in (GAP, TAB, *SPACES) and tokens[word].text[0] == WORDS
        if starts and inside[word] and not inside[k]:
            for bracket in k, inside.index(False, word):
                tokens[bracket] = tokens[bracket]._replace(text=GAP)
    return tokens


def _angled(tokens: list[Token]) -> list[Token]:
    """`<` and `>` are angle brackets if one of them has no term on its outer side."""
    seen = [k for k, token in enumerate(tokens) if token.text not in BLANKS - {ROW}]
    texts = [ROW, *(tokens[k].text for k in seen), ROW]
    signs = [j for j, text in enumerate(texts) if text in SIGNS or text == ROW]
    closed: dict[int, list[str]] = {}
    for i, j in pairwise(signs):
        bare_left = texts[i] == "<" and texts[i - 1] in _NO_TERM | {"(", "-"}
        if (texts[i], texts[j]) == ("<", ">") and (
            bare_left or texts[j + 1] in _NO_TERM | {")", "^"}
        ):
            closed |= {seen[i - 1]: [r"\langle"], seen[j - 1]: [r"\rangle"]}
        elif bare_left and texts[j] == "≥":  # as `<x, y>=1` is typed
            closed |= {seen[i - 1]: [r"\langle"], seen[j - 1]: [r"\rangle", "="]}
    if not closed:
        return tokens
    return [t._replace(text=new) for k, t in enumerate(tokens) for new in closed.get(k, [t.text])]

"""The chains of relations in a formula, across its rows and apart from its remarks."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from derive.documents.scanning.passages import Formula, directive
from derive.documents.scanning.tidying import GAP, IMPLIES, ROW, SIGNS, TAB, WORDS, tidy
from derive.documents.scanning.tokens import Place, Token, spell
from derive.reading.vocabulary import CANONICAL, SPACES

_BRACKETS = {"(": 1, "[": 1, r"\{": 1, r"\langle": 1, ")": -1, "]": -1, r"\}": -1, r"\rangle": -1}
_OPERATORS = {*"+-·*/"}
_STOPS = {",", ";", ":", ".", "?"}
_BLANKS = SPACES | {" ", GAP}
_QUANTITY = re.compile(
    r"""(?P<number> -?[ ]?[\d.]+ (?:[ ]?\\(?:times|cdot)[ ]?10\^(?:\{-?\d+\}|\d))? )
        (?: (?: \\[,;:! ] | [~ /] | \\cdot | \\mu | (?:\{\})?\^\{?\\circ\}? )*+
            (?: \\(?:text|mathrm)\{ (?![ ]?(?:[A-Z]{2,}|e)[ ]?\}) (?:[^{}]|\{-?\d\})*+ \}
              | (?<=[,; ])\\Omega
              | \\(?:si|unit)\{.* )
            (?: \^\{?-?\d\}? )? )++""",
    re.VERBOSE,
)
_REOPENED = re.compile(r"\\right ?\.((?:(?!\\left|\\right).){0,40})\\left ?\. ?(?:\{\})?")
_NUMBERS = re.compile(r"\d ?, ?-? ?[\d.]+ ?(\\right ?)?(\)|\\\})?$")


@dataclass
class Side:
    """What stands between two signs. `sign` is the one before it."""

    sign: str
    latex: str
    place: Place
    directive: str = ""


@dataclass
class Chain:
    """`a = b ≤ c`. With an empty first side, it goes on from the chain before."""

    sides: list[Side]
    display: bool = False
    fault: str = ""

    @property
    def lists_numbers(self) -> bool:
        return bool(_NUMBERS.search(self.sides[-1].latex))


@dataclass
class _Piece:
    """A run of terms and signs, with what came between it and the run before."""

    between: list[str] = field(default_factory=list)
    tokens: list[Token] = field(default_factory=list)

    @property
    def relates(self) -> bool:
        return any(token.text in SIGNS for token in _outside(self.tokens))

    @property
    def words(self) -> str:
        return " ".join(text[1:] for text in self.between if text[0] == WORDS)


def chains(formula: Formula) -> Iterator[str | Chain]:
    """The chains in order, among the formula's words and its closing punctuation."""
    if fault := next((token for token in formula.tokens if token.fault), None):
        shown = Side("=", spell(formula.tokens[:200]), fault.place)
        yield Chain([shown, shown], formula.display, fault.fault)
        return
    marks = [mark for t in formula.tokens if t.text[0] == "%" and (mark := directive(t))]
    tokens = [token for token in tidy(formula.tokens) if token.text[0] != "%"]
    found: list[Chain] = []
    for piece in _joined(_pieces(tokens)):
        rows = " ".join(piece.between).split(ROW)
        # Words at the end of a row are a remark on that row, unless they lead into the next.
        if len(rows) > 1 and not re.search(rf"{IMPLIES}|{WORDS}\W*(and|where|with)\b", rows[0]):
            piece.between = piece.between[piece.between.index(ROW) :]
        yield f" {piece.words} " if piece.words else " , " if found else ""
        if piece.tokens:
            found.append(Chain(_sides(piece.tokens), formula.display))
            yield found[-1]
    sides = [side for chain in found for side in chain.sides[1:]]
    for mark in marks:
        earlier = [side for side in sides if side.place.line <= mark.place.line]
        typed = any(t.place == mark.place and t.text not in _BLANKS for t in tokens)
        marked = sides[len(earlier) - typed :]
        for side in sides:
            if marked and side.place == marked[0].place:
                side.directive = mark.word
    seen = [token.text for token in tokens if token.text not in _BLANKS]
    if seen and seen[-1][-1] in _STOPS and seen[-2:-1] not in ([r"\right"], ["."]):
        yield seen[-1][-1]


def _outside(tokens: Iterable[Token]) -> Iterator[Token]:
    """The tokens that no bracket holds."""
    depth = 0
    for token in tokens:
        if depth <= 0:
            yield token
        depth += _BRACKETS.get(token.text, 0)


def _unaligned(tokens: list[Token]) -> Iterator[Token]:
    """Without the tabs and gaps that only line up a sign in the middle of a row."""
    held: list[Token] = []
    before = ROW
    for token in tokens:
        if token.text in _BLANKS and token.text != ROW:
            held.append(token)
            continue
        sign = CANONICAL.get(token.text, token.text)
        inside = before not in _STOPS | {ROW} and before[0] != WORDS
        lined_up = before in SIGNS or (inside and sign in SIGNS | _OPERATORS)
        yield from (t for t in held if not lined_up or t.text not in (TAB, GAP))
        yield token
        held, before = [], token.text


def _pieces(tokens: list[Token]) -> Iterator[_Piece]:
    """Cut at every row, gap, stop and word outside brackets."""
    piece, depth = _Piece([ROW]), 0
    tokens = list(_unaligned(tokens))
    for k, token in enumerate(tokens):
        text = token.text
        before, after = (tokens[j].text if 0 <= j < len(tokens) else " " for j in (k - 1, k + 1))
        in_number = after.isdecimal() and (text == "." or (text == "," and before.isdecimal()))
        stop = text in _STOPS and not in_number and before not in (r"\left", r"\right")
        if text == "." and "." in (before, after):
            stop = False
        if depth <= 0 and (stop or text in (ROW, GAP, TAB) or text[0] == WORDS):
            if piece.tokens:
                yield from _unbracketed(piece)
                piece, depth = _Piece(), 0
            piece.between.append(text)
        elif text[0] == WORDS:
            piece.tokens.append(token._replace(text=rf"\text{{{text[1:]}}}"))
        elif text not in (ROW, GAP, TAB) and (piece.tokens or text not in _BLANKS):
            piece.tokens.append(token)
            depth += _BRACKETS.get(text, 0)
    yield from _unbracketed(piece)


def _unbracketed(piece: _Piece) -> Iterator[_Piece]:
    """A relation in brackets after a gap, as in `\\quad (x > 0)`, is a condition."""
    tokens = [token for token in piece.tokens if token.text not in _BLANKS]
    inner = _Piece(piece.between, tokens[1:-1])
    whole = len(list(_outside(tokens))) == 1 and tokens[-1].text == ")"
    if whole and inner.relates and ROW not in piece.between and r"\text" not in spell(tokens):
        yield _Piece([*piece.between, WORDS + "for"], inner.tokens)
    else:
        yield piece


def _joined(pieces: Iterable[_Piece]) -> list[_Piece]:
    """Put continuations back together, and drop remarks."""
    statements: list[_Piece] = []
    relates: dict[int, bool] = {}
    main: _Piece | None = None  # the statement that a new row would go on with
    last: _Piece | None = None
    for piece in pieces:
        if not piece.tokens:
            if not statements or re.match(r"\s*(for|if|when|provided)\b", piece.words):
                statements.append(piece)
            continue
        new_row = ROW in piece.between
        target = main if new_row else last
        if target and (glue := _glue(target, relates[id(target)], piece)) is not None:
            target.tokens += [Token(glue, piece.tokens[0].place), *piece.tokens]
            relates[id(target)] |= piece.relates
            last = target
        elif piece.relates or new_row or piece.words:
            statements.append(last := piece)
            relates[id(piece)] = piece.relates
            if new_row or IMPLIES in piece.between or not (main and relates[id(main)]):
                main = piece
    return statements


def _glue(target: _Piece, relates: bool, piece: _Piece) -> str | None:
    """What joins the piece to the statement before it, if it goes on with that statement."""
    first = CANONICAL.get(piece.tokens[0].text, piece.tokens[0].text)
    end = next(t.text for t in reversed(target.tokens) if t.text not in _BLANKS)
    new_row = ROW in piece.between
    if first in SIGNS or CANONICAL.get(end, end) in SIGNS | _OPERATORS:
        return " " if new_row or not piece.words else rf"\text{{{piece.words}}}"
    if first in _OPERATORS and IMPLIES not in piece.between and (new_row or not piece.words):
        start = piece.between[-1]
        indented = new_row and (start == GAP or (start == TAB and target.between[-1] != TAB))
        stopped = _STOPS.intersection(piece.between)
        if not stopped and (first != "-" or indented or not (relates and piece.relates)):
            return " "
    if piece.words or first == "∀" or (relates and piece.relates):
        return None
    if _STOPS.intersection(piece.between):
        listed = "," in piece.between and not new_row and (first != "(" or end == ")")
        return "," if listed else None
    if not relates:
        return None if re.fullmatch(r"\(\w{1,3}\)", spell(target.tokens[:9])) else " "
    return " " if new_row or (first not in "(|[" and TAB not in piece.between) else None


def _sides(tokens: list[Token]) -> list[Side]:
    signs = {id(token) for token in _outside(tokens) if token.text in SIGNS}
    runs: list[tuple[Token, list[Token]]] = [(Token("", tokens[0].place), [])]
    for token in tokens:
        if id(token) in signs:
            runs.append((token, []))
        elif runs[-1][1] or token.text not in _BLANKS:
            runs[-1][1].append(token)
    return [Side(sign.text, _latex(run), (run or [sign])[0].place) for sign, run in runs]


def _latex(run: list[Token]) -> str:
    """The side as typed, with brackets joined across rows, and without a number's unit."""
    while run and run[-1].text in _BLANKS:
        run.pop()
    latex = _REOPENED.sub(r"\1", spell(run))
    return quantity["number"] if (quantity := _QUANTITY.fullmatch(latex)) else latex

"""The chains of relations in a formula, across its rows and apart from its remarks."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import replace

from derive.documents.scanning.items import Chain, Joint, Side
from derive.documents.scanning.passages import Formula, directive
from derive.documents.scanning.pieces import SPREAD, STOPS, Piece, held, pieces
from derive.documents.scanning.signs import ALIKE, IMPLIES, LESSER, OPERATORS, SIGNS
from derive.documents.scanning.tidying import BLANKS, CONNECTIVE, ROW, TAB, tidy
from derive.documents.scanning.tokens import REMARK, WORDS, Token, lex, nesting, spell
from derive.documents.scanning.typography import GAP, plain

MAX_NESTING = 100

_NUMBER = r"(?:\d{1,3}(?:[.-]\d{1,3})*[a-z']?|\*+|\\(?:star|ast|dagger))"
_LABEL = re.compile(rf"[(\[]?(?:{_NUMBER}|[a-h]|[ivxIV]{{1,4}})\)|\[\d+\]")
_SPACE = r"(?: ?(?:\\[ ;]|~))+ ?"
_LABEL_BEFORE = re.compile(rf"^(?:{_LABEL.pattern}|\d+\.){_SPACE}")
_LEADER = r"\\[ ;]|~|\\[lc]?dots"
_LABEL_AFTER = re.compile(rf"(?:{_LEADER}|\.\.\.|--)(?:{_LEADER}|[-. ])*+\({_NUMBER}\)$")
_REOPENED = re.compile(r"\\right\.((?:(?!\\left|\\right).){0,40})\\left\. ?")
_LEADS_ON = re.compile(r"\W*(and|or|where|with|so|otherwise|else)\b")
_SIGN_NAMES = LESSER | {ALIKE: "∼"}
_JOINTS = {"→": IMPLIES} | dict.fromkeys([r"\land", r"\wedge", "∧"], WORDS + "and")
_JOINTS |= dict.fromkeys([r"\lor", r"\vee", "∨"], WORDS + "or")
_DOTS = {r"\dots", r"\ldots", r"\cdots"}
_REMARK = re.compile(r"[(\[] ?\\text\{([^{}]*)\} ?[)\]]|\\textcircled\{(\w+)\}")
_WRAPPED = re.compile(r"(\\[a-zA-Z]+) ?(?:\{[^{}=]*\})?\{((?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*)\}")
_MARKS = {r"\square", r"\Box", "□", "∎"}


def chains(formula: Formula) -> Iterator[str | Chain]:
    """The chains in order, among the formula's words and its closing punctuation."""
    if fault := _fault(formula.tokens):
        shown = Side("=", spell(formula.tokens[:200]), fault.place)
        yield Chain([Side("", shown.latex, fault.place), shown], formula.display, fault.fault)
        return
    tokens = [token for token in tidy(list(plain(formula.tokens))) if token.text[0] != "%"]
    found: list[Chain] = []
    for piece in _joined(_parted(map(_unwrapped, pieces(tokens)))):
        if words := _spoken(piece, bool(found)):
            yield words
        if piece.tokens:
            joint = Joint.ROW if piece.new_row else Joint.BESIDE
            joint = Joint.IMPLIES if IMPLIES in piece.between else joint if found else Joint.FIRST
            sides = _sides(piece.tokens)
            if not sides[-1].latex:
                yield f" {spell(piece.tokens)} "
                continue
            found.append(Chain(sides, formula.display, _hidden(sides, formula.display), joint))
            yield found[-1]
    _mark(found, formula, tokens)


def _fault(tokens: list[Token]) -> Token | None:
    depth = 0
    for token in tokens:
        if token.fault:
            return token
        if (depth := max(0, depth + nesting(token.text))) > MAX_NESTING:
            return token._replace(fault=f"groups are nested more than {MAX_NESTING} deep")
    return None


def _hidden(sides: list[Side], display: bool) -> str:
    """Why a display is at fault, if its whole relation stands inside some command."""
    wrapped = display and len(sides) == 1 and _WRAPPED.fullmatch(sides[0].latex[:2000])
    if not (
        wrapped
        and "=" in wrapped[2]
        and len(_sides(list(tidy(list(lex(wrapped[2], sides[0].place)))))) > 1
    ):
        return ""
    sides.append(replace(sides[0], sign="="))
    return f"{wrapped[1]} is not a command that is read round a whole relation"


def _mark(found: list[Chain], formula: Formula, tokens: list[Token]) -> None:
    """A comment applies to the row that it stands on, or else to the next."""
    sides = [side for chain in found for side in chain.sides[1:] or chain.sides]
    for side in sides:
        if formula.drawn or side.remark == "?":
            side.directive = "skip"
    typed = {token.place for token in tokens if token.text not in BLANKS}
    lines = sorted({side.place.line for side in sides})
    marks = {}
    for mark in (directive(token) for token in formula.tokens if token.text[0] == "%"):
        k = bisect_right(lines, mark.place.line) - (mark.place in typed)
        marks |= dict.fromkeys(lines[max(k, 0) : max(k, 0) + 1], mark.word)
    for side in sides:
        side.directive = marks.get(side.place.line, side.directive)


def _spoken(piece: Piece, later: bool) -> str:
    """What is said before the piece. Words that end a row are about it, unless they lead on."""
    between = piece.between
    if piece.tokens and ROW in between and not _LEADS_ON.match(piece.ending):
        between = between[between.index(ROW) :]
    said = [text.lstrip(WORDS) for text in between if text[0] == WORDS or text in STOPS]
    if piece.tokens:  # a stop between two rows ends no sentence
        said = [text for text in said if text not in STOPS or text == ":"] or [","] * later
    return " ".join(["", *said, ""]) if said else ""


def _parted(found: Iterable[Piece]) -> Iterator[Piece]:
    """Between two relations an arrow is an implication, and ∧ and ∨ are words."""
    for piece in found:
        tokens, inside = piece.tokens, held(piece.tokens)
        outside = [k for k, token in enumerate(tokens) if not inside[k]]
        signs = [k for k in outside if tokens[k].text in SIGNS - {"→"}]
        start = 0
        for k in outside:
            joint = _JOINTS.get(tokens[k].text)
            if joint and signs and (not k or signs[0] < k) and k < signs[-1]:
                if tokens[k + 1].text[0] == REMARK:  # as over the arrow of a limit in law
                    continue
                if k:
                    yield replace(piece, tokens=_trimmed(tokens[start:k]))
                    piece = Piece(relates=True)
                piece.between.append(joint)
                start = k + 1
        yield replace(piece, tokens=_trimmed(tokens[start:]))


def _trimmed(tokens: list[Token]) -> list[Token]:
    seen = [k for k, token in enumerate(tokens) if token.text not in BLANKS | _MARKS]
    return tokens[seen[0] : seen[-1] + 1] if seen else []


def _unwrapped(piece: Piece) -> Piece:
    """A statement in brackets is that statement. After a gap, as in `\\quad (x > 0)`, an "if"."""
    tokens = _trimmed(piece.tokens)
    if len(tokens) < 3 or tokens[0].text[-1] != "(" or not all(held(tokens)[1:-1]):
        return piece
    inner = list(pieces(tokens[1:-1]))
    worded = any(re.match(r"\\text\{.* ", token.text) for token in tokens)
    if len(inner) > 1 or worded or not inner[0].relates:
        return piece
    between = piece.between + [WORDS + "for"] * (not {ROW, IMPLIES} & set(piece.between))
    return Piece(between, inner[0].tokens, piece.start, relates=True)


def _joined(found: Iterable[Piece]) -> list[Piece]:
    """Put each continuation back on its statement, and turn labels into words."""
    statements: list[Piece] = []
    main: Piece | None = None  # the statement that a new row would go on with
    last: Piece | None = None
    columns: dict[int | None, Piece] = {}  # the statements that stand beside `main`
    for piece in _labelled(list(found)):
        if last and (remark := piece.ending) and (piece.new_row or not piece.tokens):
            last.tokens += [Token(REMARK + remark, last.tokens[-1].place)] * (not last.aside)
        if not piece.tokens:
            statements.append(piece)
            continue
        target = main if piece.new_row else last
        if piece.tokens[0].text in SIGNS:
            target = columns.get(piece.column, target)
        if target and not piece.aside and (glue := _glue(target, piece)) is not None:
            _extend(target, glue, piece)
            last = target
            continue
        statements.append(last := piece)
        if piece.aside:
            continue
        if piece.new_row or IMPLIES in piece.between or not (main and main.relates):
            main, columns = piece, {}
        elif piece.column and piece.column != main.column:
            columns[piece.column] = piece
    return statements


def _labelled(found: list[Piece]) -> Iterator[Piece]:
    """`H_0:` before a statement, and `(3)` on either side of one, become words."""
    said: list[str] = []
    for piece, following in zip(found, [*found[1:], Piece()], strict=True):
        latex = spell(piece.tokens)
        colon = following.between[:1] == [":"] or following.between[1:2] == [":"]
        ratio = re.fullmatch(r"[\d.]+|[a-z]", latex) and following.between == [":"]
        named = colon and not piece.relates and not ratio and not latex.startswith(r"\forall")
        apart = {GAP, TAB, SPREAD} & {*piece.between, *following.between}
        bound = following.tokens and following.tokens[0].text in SIGNS and not following.new_row
        remark = apart and len(found) > 1 and not bound and _REMARK.fullmatch(latex)
        if remark:
            said += [*piece.between, f"{WORDS}({remark[1] or remark[2]})"]
        elif latex and (named or (apart and found[1:] and not bound and _LABEL.fullmatch(latex))):
            said += [*piece.between, WORDS + latex]
        else:
            piece.between, said = said + piece.between, []
            yield piece
    if said:
        yield Piece(said)


def _glue(target: Piece, piece: Piece) -> str | None:
    """What joins the piece to the statement before it, if it goes on with that statement."""
    first, end, between = piece.tokens[0].text, target.end, set(piece.between)
    gapped = between & {ROW, GAP, TAB}
    words = rf"\text{{ {piece.words} }}" if piece.words and not gapped else " "
    if first in SIGNS or first in LESSER or end in SIGNS or end in OPERATORS:
        return words
    both, stops = target.relates and piece.relates, between & STOPS
    if first in (r"\pmod", r"\mod") or (end in _DOTS and not (both or stops or piece.new_row)):
        return " "
    if IMPLIES in between or first in (r"\forall", "∀"):
        return None
    if first in OPERATORS and not stops and (piece.new_row or not piece.words):
        indented = piece.new_row and (piece.start > target.start or piece.between[-1] == GAP)
        aligned = piece.new_row and piece.column and piece.column == target.column != piece.start
        return " " if not both or (not aligned and (indented or first not in "-−")) else None
    if both or (piece.words and (gapped or CONNECTIVE.match(piece.words) or piece.relates)):
        return None
    if piece.words:
        return words if " " not in piece.words and piece.words.isascii() else None
    if stops:
        listed = stops <= {",", ":"} and not piece.new_row and (first != "(" or end == ")")
        return min(stops) if listed and not (piece.relates and gapped) else None
    if piece.new_row:
        factor = piece.start > target.start and target.relates and first[2:] != "dots"
        return " " if factor else None
    if TAB in between:  # a row's first tab leaves no gap
        return " " if piece.start == 1 and not piece.relates and GAP not in between else None
    if GAP in between:  # whether this is a product is for the reader to say
        return None if piece.relates or first[-1] in "(|[" else GAP + " "
    return r"\;"


def _extend(target: Piece, glue: str, piece: Piece) -> None:
    """A sign or an operator that is repeated across a line break counts once."""
    first = piece.tokens[0]
    if piece.new_row and first.text == target.end:
        while target.tokens.pop().text != first.text:
            pass
    target.tokens += [Token(glue, first.place), *piece.tokens]
    target.column = piece.column if target.column is None else target.column
    target.relates |= piece.relates


def _signs(tokens: list[Token]) -> list[int]:
    """Where the signs are that no bracket holds. A lesser one counts only beside a full one."""
    outside = [k for k, inside in enumerate(held(tokens)) if not inside]
    signs = [k for k in outside if tokens[k].text in SIGNS or tokens[k].text in LESSER]
    return signs if signs[:1] == [0] or any(tokens[k].text in SIGNS for k in signs) else []


def _unlabelled(latex: str) -> str:
    label = _LABEL_AFTER.search(latex, max(0, len(latex) - 200))
    return latex[: label.start()].rstrip() if label else latex


def _sides(tokens: list[Token]) -> list[Side]:
    starts = [-1, *_signs(tokens)]
    sides = []
    for start, end in zip(starts, [*starts[1:], len(tokens)], strict=True):
        sign = tokens[start].text if start >= 0 else ""
        run = _trimmed([token for token in tokens[start + 1 : end] if token.text[0] != REMARK])
        remarks = (token.text[1:] for token in tokens[start + 1 : end] if token.text[0] == REMARK)
        latex = _REOPENED.sub(r"\1", spell(run))
        latex = _unlabelled(latex) if sign else _LABEL_BEFORE.sub("", latex)
        place = (run or [tokens[max(start, 0)]])[0].place
        sides.append(Side(_SIGN_NAMES.get(sign, sign), latex, place, remark=" ".join(remarks)))
    while sides[1:] and not sides[-1].latex:  # as in `$K =$ the gain`
        sides.pop()
    return sides

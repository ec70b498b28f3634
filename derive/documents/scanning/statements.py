"""The pieces of a formula put back together as statements, without their labels."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise

from derive.documents.scanning.pieces import SPREAD, STOPS, Piece, held, pieces
from derive.documents.scanning.signs import IMPLIES, LESSER, OPERATORS, SIGNS
from derive.documents.scanning.tidying import BLANKS, CONNECTIVE, NUMBER_AT_END, ROW, SPACES, TAB
from derive.documents.scanning.tokens import REMARK, WORDS, Token, spell
from derive.documents.scanning.typography import GAP

NUMBER = r"(?:\d{1,3}(?:[.-]\d{1,3})*[a-z']?|\*+|\\(?:star|ast|dagger))"  # of an equation
DOTS = re.compile(r"\\[lcv]?dots[bcm]?|\.\.\.|[…⋯⋮]")  # for what is left out
LABEL = re.compile(rf"[(\[]?(?:{NUMBER}|[a-h]|[ivxIV]{{1,4}})\)|\[\d+\]")

_JOINTS = {"→": IMPLIES} | dict.fromkeys([r"\land", r"\wedge", "∧"], WORDS + "and")
_JOINTS |= dict.fromkeys([r"\lor", r"\vee", "∨"], WORDS + "or")
_REMARK = re.compile(r"[(\[] ?\\text\{([^{}]*)\} ?[)\]]|\\textcircled\{(\w+)\}")
_REASON = re.compile(r"(?i)\W*(since|because|as|by|using|from|recall\w*|substitut\w+|not(e|ing))\b")
_PHRASE = re.compile(r"\\text\{ ?[^\W\d]{2,} [^\W\d]+")
_MARKS = {r"\square", r"\Box", "□", "∎"}
_UNIT = re.compile(r"[^\W\d]{1,3}([ /][^\W\d]{1,3})?")


def statements(tokens: list[Token]) -> list[Piece]:
    """Those of a tidied formula. The last may have only the words and stops that end it."""
    found = list(_parted(_unwrapped(pieces(_without_reasons(tokens)))))
    return _joined(_labelled(list(_without_skipped_rows(found))))


def _without_skipped_rows(found: list[Piece]) -> Iterator[Piece]:
    """A row of dots stands for rows that are left out. Inside a sum it is one of the terms."""
    for before, piece, after in zip([None, *found], found, [*found[1:], None], strict=False):
        is_dots = piece.new_row and DOTS.fullmatch(spell(piece.tokens).strip())
        if not is_dots or (before and before.tokens and before.end in OPERATORS):
            yield piece
        elif after and after.tokens and after.tokens[0].text in OPERATORS and not after.relates:
            yield replace(piece, tokens=[after.tokens[0], *piece.tokens])


def _without_reasons(tokens: list[Token]) -> list[Token]:
    """In `a = b = by the rule for $x$ \\\\ = c`, the words between the two signs are a remark."""
    marks = [k for k, token in enumerate(tokens) if token.text in SIGNS or token.text == ROW]
    tokens = list(tokens)
    for before, k, row, after in zip(marks, marks[1:], marks[2:], marks[3:], strict=False):
        said, rest = trimmed(tokens[k + 1 : row]), trimmed(tokens[row + 1 : after])
        texts = [tokens[j].text for j in (before, k, row, after)]
        if texts == ["=", "=", ROW, "="] and said and not rest and _PHRASE.match(said[0].text):
            tokens[k:row] = (token._replace(text=" ") for token in tokens[k:row])
    return tokens


def _unwrapped(found: Iterable[Piece]) -> Iterator[Piece]:
    """Statements in brackets are those statements. After a gap, as in `\\quad (x > 0)`, an "if"."""
    for piece in found:
        tokens = trimmed(piece.tokens)
        wrapped = len(tokens) > 2 and tokens[0].text[-1] == "(" and all(held(tokens)[1:-1])
        worded = any(re.match(r"\\text\{.* ", token.text) for token in tokens)
        inner = list(pieces(tokens[1:-1])) if wrapped and not worded else []
        if any(part.relates for part in inner):
            condition = [WORDS + "for"] * (not {ROW, IMPLIES} & set(piece.between))
            inner[0].between, inner[0].start = piece.between + condition, piece.start
            yield from inner
        else:
            yield piece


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
                    yield replace(piece, tokens=trimmed(tokens[start:k]))
                    piece = Piece(relates=True)
                piece.between.append(joint)
                start = k + 1
        yield replace(piece, tokens=trimmed(tokens[start:]))


def _labelled(found: list[Piece]) -> Iterator[Piece]:
    """`H_0:` before a statement, and `(3)` on either side of one, become words."""
    said: list[str] = []
    for piece, following in pairwise([*found, Piece()]):
        latex = spell(piece.tokens)
        bare = re.sub(r"\\left|\\right| ", "", latex)
        colon = following.between[:1] == [":"] or following.between[1:2] == [":"]
        ratio = re.fullmatch(r"[\d.]+|[a-z]", latex) and following.between == [":"]
        named = colon and not piece.relates and not ratio and not latex.startswith(r"\forall")
        apart = {GAP, TAB, SPREAD} & {*piece.between, *following.between}
        bound = following.tokens and following.tokens[0].text in SIGNS and not following.new_row
        remark = apart and len(found) > 1 and not bound and _REMARK.fullmatch(latex)
        if remark:
            said += [*piece.between, f"{WORDS}({remark[1] or remark[2]})"]
        elif latex and (named or (apart and found[1:] and not bound and LABEL.fullmatch(bare))):
            said += [*piece.between, WORDS + latex]
        else:
            piece.between, said = said + piece.between, []
            yield piece
    if said:
        yield Piece(said)


def _joined(found: Iterable[Piece]) -> list[Piece]:
    """Put each continuation back on its statement."""
    joined: list[Piece] = []
    main: Piece | None = None  # the statement that a new row would go on with
    last: Piece | None = None
    columns: dict[int | None, Piece] = {}  # the joined that stand beside `main`
    is_reason = False  # whether this row only gives a reason for the next step
    for piece in found:
        if last and (remark := piece.ending) and (piece.new_row or not piece.tokens):
            last.tokens += [Token(_beside(last, remark), last.tokens[-1].place)] * (not last.aside)
        if not piece.tokens:
            joined.append(piece)
            continue
        target = main if piece.new_row else last
        if piece.tokens[0].text in SIGNS:
            target = columns.get(piece.column, target)
        if target and not piece.aside and (glue := _glue(target, piece)) is not None:
            _extend(target, glue, piece)
            last, is_reason = target, is_reason and not piece.new_row
            continue
        joined.append(last := piece)
        is_reason = _is_reason(piece, main) if piece.new_row else is_reason
        if piece.aside or is_reason or (main and _is_gloss(piece, main)):
            continue
        if piece.new_row or IMPLIES in piece.between or not (main and main.relates):
            main, columns = piece, {}
        elif piece.column and piece.column != main.column:
            columns[piece.column] = piece
    return joined


def _is_reason(piece: Piece, main: Piece | None) -> bool:
    """Whether its row opens with words such as "since", and has no tab before its own sign."""
    opening = Piece(piece.between[len(piece.between) - piece.between[::-1].index(ROW) :]).words
    is_aligned = piece.column is not None and piece.column > piece.start
    return bool(
        main and opening and not is_aligned and (_REASON.match(opening) or not main.relates)
    )


def _is_gloss(piece: Piece, main: Piece) -> bool:
    """Whether it only explains the row above, under whose right side it stands."""
    column = main.column or 0
    indented = main.relates and not piece.relates and piece.start > 0 and GAP in piece.between
    under = piece.start >= column and (column > main.start or indented)
    under = under and IMPLIES not in piece.between
    return under and piece.new_row and any(t == GAP or t[0] == WORDS for t in piece.between[-3:])


def _beside(statement: Piece, words: str) -> str:
    """The words at the end of a row are a remark, or else its number's unit."""
    if _UNIT.fullmatch(words) and NUMBER_AT_END.search(statement.end):
        return REMARK + words if CONNECTIVE.match(words) else rf"\,\text{{{words}}}"
    return REMARK + words


def _glue(target: Piece, piece: Piece) -> str | None:
    """What joins the piece to the statement before it, if it goes on with that statement."""
    first, end, between = piece.tokens[0].text, target.end, set(piece.between)
    gapped = between & {ROW, GAP, TAB}
    words = rf"\text{{ {piece.words} }}" if piece.words and not gapped else " "
    both, stops = target.relates and piece.relates, between & STOPS
    if first in SIGNS or first in LESSER or (end in SIGNS | OPERATORS and not stops):
        return words
    is_dotted = DOTS.fullmatch(end)
    if first in (r"\pmod", r"\mod") or (is_dotted and not (both or stops or piece.new_row)):
        return " "
    if {IMPLIES, WORDS} & between or first in (r"\forall", "∀"):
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
        listed = stops <= {",", ":"} and not gapped and (first != "(" or end == ")" or is_dotted)
        dotted = stops == {"."} and not gapped and not piece.relates  # a dot may multiply
        return min(stops) if listed or dotted else None
    if piece.new_row:
        factor = piece.start > target.start and target.relates and first[2:] != "dots"
        return " " if factor else None
    if TAB in between:  # a row's first tab leaves no gap
        spaced = GAP in between or (piece.relates and (between & SPACES or end.isdigit()))
        return " " if piece.start == 1 and not spaced else None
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


def trimmed(tokens: list[Token]) -> list[Token]:
    seen = [k for k, token in enumerate(tokens) if token.text not in BLANKS | _MARKS]
    return tokens[seen[0] : seen[-1] + 1] if seen else []

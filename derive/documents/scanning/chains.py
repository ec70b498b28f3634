"""The chains of relations in a formula, across its rows and apart from its remarks."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from derive.documents.scanning.items import Chain, Joint, Side
from derive.documents.scanning.passages import Formula, directive
from derive.documents.scanning.pieces import STOPS, Piece, held
from derive.documents.scanning.signs import ALIKE, IMPLIES, LESSER, SIGNS
from derive.documents.scanning.statements import DOTS, LABEL, NUMBER, statements, trimmed
from derive.documents.scanning.tidying import BLANKS, ROW, tidy
from derive.documents.scanning.tokens import REMARK, WORDS, Token, lex, nesting, spell
from derive.documents.scanning.typography import plain

MAX_NESTING = 100

_SPACE = r"(?: ?(?:\\[ ;]|~))+ ?"
_LABEL_BEFORE = re.compile(
    rf"^(?:{LABEL.pattern}|\d+\.|\\left\( ?{NUMBER} ?\\right\))(?:{_SPACE}| ?(?=\\begin))"
)
_LEADER = r"\\[ ;]|~|\\[lc]?dots|\\quad"
_LABEL_AFTER = re.compile(rf"(?:{_LEADER}|\.\.\.|--)(?>{_LEADER}|[-. ])*+\({NUMBER}\)$")
_REOPENED = re.compile(r"\\right\.((?:(?!\\left|\\right).){0,40})\\left\. ?")
_LEADS_ON = re.compile(r"\W*(and|or|where|with|so|otherwise|else)\b")
_SIGN_NAMES = LESSER | {ALIKE: "∼"}
_WRAPPED = re.compile(r"(\\[a-zA-Z]+) ?(?:\{[^{}=]*\})?\{((?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*)\}")


def chains(formula: Formula) -> Iterator[str | Chain]:
    """The chains in order, among the formula's words and its closing punctuation."""
    if fault := _fault(formula.tokens):
        shown = Side("=", spell(formula.tokens[:200]), fault.place)
        yield Chain([Side("", shown.latex, fault.place), shown], formula.display, fault.fault)
        return
    tokens = [token for token in tidy(list(plain(formula.tokens))) if token.text[0] != "%"]
    found: list[Chain] = []
    for piece in statements(tokens):
        if words := _spoken(piece, bool(found)):
            yield words
        if piece.tokens:
            joint = Joint.ROW if piece.new_row else Joint.BESIDE
            joint = Joint.IMPLIES if IMPLIES in piece.between else joint if found else Joint.FIRST
            sides = _sides(piece.tokens)
            if not sides[-1].latex:
                yield f" {spell(piece.tokens)} "
                continue
            found.append(_chain(sides, formula.display, joint))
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


def _chain(sides: list[Side], display: bool, joint: Joint) -> Chain:
    """A display is at fault if its whole relation stands inside some command."""
    wrapped = display and len(sides) == 1 and _WRAPPED.fullmatch(sides[0].latex[:2000])
    inside = list(lex(wrapped[2], sides[0].place)) if wrapped else []
    if wrapped and "=" in wrapped[2] and _signs(list(tidy(inside))):
        fault = f"{wrapped[1]} is not a command that is read round a whole relation"
        return Chain([sides[0], replace(sides[0], sign="=")], display, fault, joint)
    return Chain(sides, display, joint=joint)


def _mark(found: list[Chain], formula: Formula, tokens: list[Token]) -> None:
    """A comment applies to the row that it stands on, or else to the next."""
    sides = [side for chain in found for side in chain.sides[1:] or chain.sides]
    for side in sides:
        if formula.drawn or side.remark == "?":
            side.directive = "skip"
    typed = {token.place for token in tokens if token.text not in BLANKS}
    lines = sorted({side.place.line for side in sides})
    marks: dict[int, str] = {}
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


def _signs(tokens: list[Token]) -> list[int]:
    """Where the signs are that no bracket holds. A lesser one counts only beside a full one.

    The sign in `Y | X = x \\sim N(x, 1)` belongs to the condition.
    """
    outside = [k for k, inside in enumerate(held(tokens)) if not inside]
    signs = [k for k in outside if tokens[k].text in SIGNS or tokens[k].text in LESSER]
    full = [k for k in signs if tokens[k].text in SIGNS]
    bars = sum(tokens[k].text in ("|", r"\mid") for k in outside if full and k < full[0])
    conditional = bars == 1 and any(LESSER.get(tokens[k].text) in ("∼", "⊥") for k in signs)
    return signs if (full or signs[:1] == [0]) and not conditional else []


def _unlabelled(latex: str) -> str:
    label = _LABEL_AFTER.search(latex, max(0, len(latex) - 200))
    return latex[: label.start()].rstrip() if label else latex


def _sides(tokens: list[Token]) -> list[Side]:
    starts = [-1, *_signs(tokens)]
    if not starts[1:]:  # what stands over the ∼ of a law is part of it
        tokens = list(tokens)
        for k, (law, over) in enumerate(pairwise(tokens)):
            if law.text == r"\sim" and over.text[0] == REMARK:
                tokens[k] = law._replace(text=rf"\overset{{{over.text[1:]}}}{{\sim}}")
    sides = []
    for start, end in zip(starts, [*starts[1:], len(tokens)], strict=True):
        sign = tokens[start].text if start >= 0 else ""
        run = trimmed([token for token in tokens[start + 1 : end] if token.text[0] != REMARK])
        remarks = (token.text[1:] for token in tokens[start + 1 : end] if token.text[0] == REMARK)
        latex = spell(run)
        while latex != (latex := _REOPENED.sub(r"\1", latex)):
            pass
        latex = _unlabelled(latex) if sign else _LABEL_BEFORE.sub("", latex)
        place = (run or [tokens[max(start, 0)]])[0].place
        sides.append(Side(_SIGN_NAMES.get(sign, sign), latex, place, remark=" ".join(remarks)))
    for k in reversed(range(1, len(sides) - 1)):  # `a = ⋯ = b` says at least that a = b
        if DOTS.fullmatch(sides[k].latex) and sides[k].sign == sides[k + 1].sign:
            del sides[k]
    while sides[1:] and not sides[-1].latex:  # as in `$K =$ the gain`
        sides.pop()
    return sides

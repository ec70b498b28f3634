"""What a step leaves alone need not be understood.

A piece of a text's formula that cannot be read becomes an unknown function. Its arguments are the
expressions that it holds, so `A ⊗ (B + B)` is the same as `A ⊗ 2B`. Where it may bind a variable,
or stands for what is not written, they are only its names, and it equals only what is spelt alike.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from derive.reading.copying import replace
from derive.reading.syntax.atoms import Atom, Row, is_binary, label, spelling, split, walk
from derive.reading.vocabulary import CELL, LINE, RELATIONS, SEPARATORS, TIMES

UNREAD = "unread"
_ARITHMETIC = {"", "+", "-", "/", "!", "%", "√", "∂", "∇", r"\quad", *TIMES}
_PRODUCTS = re.compile(r"[∘…|]|\?(⊗|⊙|\\o(times|dot|slash))")  # which bind before a +
_ENDS = {*RELATIONS, *SEPARATORS, CELL, LINE, "|"} - {"or", r"\quad"}
_BINDING = {"∂", "∇", "∫", "…", ":", "∀", "if", ".", "lim", "min", "max", "argmin", "argmax"}
_NUMBERS = {"P", "p", "Pr", "Prob", "|", "‖"}  # whatever they are of


class Piece(NamedTuple):
    """`row[start:end]`. The `key` is its spelling without the `holes`, which are its arguments."""

    start: int
    end: int
    key: str
    holes: tuple[Row, ...]


def keys_at(row: Row, at: int) -> Iterator[str]:
    """Of the pieces round this place, the smallest first."""
    for k, atom in enumerate(row):
        if atom.at <= at < atom.end:
            for inner in (*atom.parts, atom.above) if atom.kind != "unknown" else ():
                yield from keys_at(inner, at)
            yield from (piece.key for piece in _pieces(row, k))


def is_on_both_sides(row: Row, key: str) -> bool:
    sides = split(concealed(row, (key,), False), RELATIONS)[0]
    return all(any(atom.text == UNREAD for atom in walk(side)) for side in sides)


def concealed(row: Row, keys: tuple[str, ...], has_arrays: bool) -> Row:
    """With each piece that has one of these keys as one atom, marked with the key's number."""
    if not (keys and row):
        return row
    found = [piece for k in range(len(row)) for piece in _pieces(row, k) if piece.key in keys]
    atoms, k = list[Atom](), 0
    while k < len(row):
        atom, inner = row[k], keys
        if piece := max((p for p in found if p.start == k), key=lambda p: p.end, default=None):
            whole, mark = row[k : piece.end], str(keys.index(piece.key) + 1)
            atom = Atom("command", UNREAD, atom.at, whole[-1].end, atom.spaced, piece.holes)
            atom = replace(atom, mark=mark, bold=_is_array(whole, has_arrays))
            is_its_own = any((h[0].at, h[-1].end) == (atom.at, atom.end) for h in piece.holes)
            inner = () if is_its_own else keys
        k = piece.end if piece else k + 1
        parts = tuple(concealed(part, inner, has_arrays) for part in atom.parts)
        atoms.append(atom.holding(parts, atom.below, concealed(atom.above, keys, has_arrays)))
    return tuple(atoms)


def _pieces(row: Row, k: int) -> Iterator[Piece]:
    """The one that this atom can be the fault of, as an operand, an operator or a sign between."""
    atom, summand, whole = row[k], _between(row, k, "+-"), _between(row, k, "")
    is_operator = atom.kind == "big" or atom.sign in ("∇", "∫") or (atom.sign and atom.parts)
    if atom.sign == "…" and (dots := _dots(row, k)):
        yield dots
    elif is_operator or (atom.kind == "function" and not _is_called(row, k)):
        letters = {name.text for name in walk(atom.below) if name.kind == "name"}
        is_used = any(other.text in letters for other in walk(row[summand[1] : whole[1]]))
        yield from _piece(row, k, whole[1] if is_used or atom.sign == "∫" else summand[1])
    elif atom.sign:
        if atom.sign not in _ARITHMETIC and not (atom.sign in _ENDS and atom.plain):
            yield from _piece(row, *(summand if _PRODUCTS.fullmatch(atom.sign) else whole))
    elif not _is_word(atom):
        start, end = _factor(row, k)
        if row[start:end] != (atom,) or atom.parts or not atom.plain:
            yield from _piece(row, start, end)


def _is_called(row: Row, k: int) -> bool:
    is_head = row[k].kind in ("name", "function", "unknown") or _is_slope(row[k])
    after = row[k + 1] if k + 1 < len(row) else None
    return is_head and after is not None and (after.is_bracket or after.kind == "unknown")


def _is_slope(atom: Atom) -> bool:
    return atom.text == r"\frac" and label(atom.parts[1][:1]) in ("∂", "d", "δ")


def _factor(row: Row, k: int) -> tuple[int, int]:
    """The ends of an operand, with all the letters of a function's name, and its bracket."""
    start = k - (k > 0 and _is_called(row, k - 1))
    end = start + 1 + _is_called(row, start)
    while start and row[start - 1].is_letter and row[start].is_letter and not row[start].spaced:
        start -= 1
    return start, end


def _between(row: Row, k: int, signs: str) -> tuple[int, int]:
    """The ends of the expression that has this atom, or of its part between two such signs."""
    cuts = [
        j
        for j, atom in enumerate(row)
        if (atom.sign in _ENDS and atom.plain) or (atom.sign in signs and is_binary(row, j))
    ]
    start = max((j + 1 for j in cuts if j < k), default=0)
    start += start < k and row[start].sign in [*signs]
    return start, min((j for j in cuts if j > k), default=len(row))


def _dots(row: Row, k: int) -> Piece | None:
    """The terms or factors that are left out are known by those round them."""
    if not 0 < k < len(row) - 1:
        return None
    is_sum = row[k - 1].sign in ("+", "-") and row[k + 1].sign in ("+", "-")
    before, after = (j + (j - k) * (is_sum or row[j].sign in TIMES) for j in (k - 1, k + 1))
    if before < 0 or after == len(row) or row[before].sign or row[after].sign:
        return None

    def ends(j: int) -> tuple[int, int]:
        return _between(row, j, "+-") if is_sum else _factor(row, j)

    start, end = ends(before)[0], ends(after)[1]
    if not any(atom.below for atom in walk(row[start:k])):  # 1 + 2 + … shows its step
        start = _between(row, k, "")[0]
    return Piece(k, k + 1, _key(row[start:end]), _names(row[start:end]))


def _piece(row: Row, start: int, end: int) -> Iterator[Piece]:
    atoms, holes = row[start:end], list[Row]()
    if all(atom.sign for atom in atoms):
        return
    frame, last = atoms, atoms[-1]
    if any(atom.sign not in _ARITHMETIC for atom in atoms):
        frame = atoms if _binds(atoms) else _framed(atoms, holes)
    elif not _binds((*atoms, *(atom for part in last.parts for atom in part))):
        frame = (*atoms[:-1], replace(last, parts=tuple(_framed(p, holes) for p in last.parts)))
    yield Piece(start, end, _key(frame), (*holes, *_names(frame)))


def _binds(atoms: Row) -> bool:
    """Whether more may matter than the values of what they hold."""
    return any(
        atom.kind in ("big", "unknown", "table")
        or (atom.kind != "name" and (atom.text in _BINDING or bool(atom.below)))
        or _is_slope(atom)
        for atom in atoms
    )


def _framed(row: Row, holes: list[Row]) -> Row:
    """With a box for each expression between its other signs. Those are added to the holes."""
    segments, signs = split(row, {atom.sign for atom in row} - _ARITHMETIC)
    frame = list[Atom]()
    for k, segment in enumerate(segments):
        has_values = any(atom.kind in ("name", "number") for atom in walk(segment))
        if has_values and not any(map(_is_word, segment)):
            holes.append(segment)
            segment = (segment[0].beside("sign", "□"),)
        frame += (*segment, *signs[k : k + 1])
    return tuple(frame)


def _key(row: Row) -> str:
    return spelling(row).replace("[", "(") + str([atom.bold for atom in walk(row)])


def _is_word(atom: Atom) -> bool:
    return atom.kind == "word" or (atom.upright and not atom.mark and len(atom.text) > 1)


def _names(row: Row) -> tuple[Row, ...]:
    """What it may vary with: its names but for those of functions, and the letters in scripts."""
    found: dict[str, Row] = {}
    bound = {"d", "T"} | {big.below[0].text for big in walk(row) if big.kind == "big" and big.below}
    for inner in (row, *(r for atom in walk(row) for r in (*atom.parts, atom.below, atom.above))):
        for k, atom in enumerate(inner):
            is_function = atom.operator or _is_called(inner, k)
            if atom.kind == "name" and not (_is_word(atom) or is_function or atom.text in bound):
                is_row = all(a.plain and not a.sign and a.text not in bound for a in atom.below)
                raised = label(atom.above[:1]) in ("(i)", "(j)") and bound.isdisjoint("ij")
                name = replace(atom, below=atom.below * is_row, above=atom.above[:raised])
                found.setdefault(_key((name,)), (replace(name, mark=atom.mark.rstrip("'")),))
    return tuple(found.values())


def _is_array(piece: Row, has_arrays: bool) -> bool:
    """Whether it may be a matrix, so that it must not commute."""
    if piece[0].text in _NUMBERS and len(piece) == 1 + _is_called(piece, 0):
        return False
    return any(
        atom.bold
        or atom.text.startswith((r"\left", "table", "⊤", "?⊗", r"?\otimes"))
        or "'" in atom.mark
        or (atom.text.isupper() and (has_arrays or label(atom.above) == "T"))
        for atom in walk(piece)
    )

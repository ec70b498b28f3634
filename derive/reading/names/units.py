"""Which upright letters after a number are its unit."""

import re
from collections.abc import Iterable
from string import ascii_letters

from derive.reading.copying import replace
from derive.reading.syntax.atoms import Atom, Row, names_in, rows_in
from derive.reading.syntax.scripts import upright
from derive.reading.vocabulary import UNITS

GAP = " "  # a unit's name starts with the gap that sets it off, so that 2 m is no multiple of an m


def with_units(row: Row, names: frozenset[str] = frozenset()) -> Row:
    """With the unit after each number in one bracket. These `names` are no units."""
    atoms: list[Atom] = []
    k = 0
    while k < len(row):
        atom, k = row[k], k + 1
        if atom.parts and not atom.below:
            atom = atom.holding(tuple(with_units(p, names) for p in atom.parts), (), atom.above)
        is_dotted = [other.text for other in row[k : k + 2]] == ["·", r"\frac"]
        unit, end = _unit(row, k + is_dotted, names) if _is_amount(atom) else ((), k)
        if unit and atom.mark == "∘":  # 25^\circ C
            atom, unit = (
                replace(atom, mark=""),
                (replace(unit[0], text=GAP + "°" + unit[0].text[1:]), *unit[1:]),
            )
        if unit and all(re.fullmatch(UNITS, name.text[1:]) for name in names_in(unit)):
            atoms += [atom, replace(unit[0].beside("group", "(", unit), upright=True)]
            k = end
        else:
            atoms.append(row[k - 1] if unit else atom)
    if len(atoms) > 2 and any(map(_is_unit, atoms)):
        return _bracketed(atoms)
    return tuple(atoms)


def _bracketed(atoms: list[Atom]) -> Row:
    """With each quantity as one factor, so that 6 m / 2 s is a speed."""
    row: list[Atom] = []
    for atom in atoms:
        if row and _is_unit(atom):
            size = (
                3
                if len(row) > 2
                and row[-1].text == "10"
                and row[-3].kind == "number"
                and row[-2].sign in ("×", "·")
                else 1
            )
            row[-size:] = [row[-size].beside("group", "(", (*row[-size:], atom))]
        else:
            row.append(atom)
    return tuple(row)


def _is_unit(atom: Atom) -> bool:
    return atom.upright and atom.is_bracket and any(a.text[0] == GAP for a in names_in((atom,)))


def _is_amount(atom: Atom) -> bool:
    return atom.kind == "number" or (bool(atom.parts) and not any(names_in((atom,))))


def _unit(row: Row, k: int, names: frozenset[str], inside: bool = False) -> tuple[Row, int]:
    """The atoms of the unit that starts here, and where it ends."""
    unit: list[Atom] = []
    while k < len(row):
        joint = row[k : k + 1] if row[k].sign in ("·", "/") and unit else ()
        piece, end = _piece(row, k + len(joint), names, first=not (unit or inside))
        if not piece:
            break
        # J/mol·K has both below the slash.
        is_below = any(atom.sign == "/" for atom in unit)
        unit += [piece[0].beside("sign", "/"), *piece] if is_below else [*joint, *piece]
        k = end
    return tuple(unit), k


def _piece(row: Row, k: int, names: frozenset[str], first: bool) -> tuple[Row, int]:
    atom, after = (row[j] if j < len(row) else None for j in (k, k + 1))
    if not atom or atom.below or atom.accent or atom.text in names:
        return (), k
    if after and (atom.mark, after.text) == ("∘", "C") and atom.upright:  # g\,^\circ C
        parted = (replace(atom, mark=""), replace(after, text="°C", upright=True))
        unit, end = _unit(parted, 0, names, inside=True)
        return (unit, k + 2) if end == 2 else ((), k)
    is_prefix = after and (atom.text in "μ∘" or (atom.upright and after.text == "Ω"))
    if after and is_prefix and (after.upright or atom.sign) and after.kind == "name":
        atom, k = replace(after, text=atom.text.replace("∘", "°") + after.text, upright=True), k + 1
    if atom.text == "(" or atom.text == r"\frac":
        rows = [upright(part, r"\mathrm") if atom.upright else part for part in atom.parts]
        parts = [_unit(part, 0, names, inside=True) for part in rows]
        is_whole = all(
            unit and end == len(part) for (unit, end), part in zip(parts, rows, strict=True)
        )
        return (
            ((replace(atom, parts=tuple(unit for unit, _ in parts)),), k + 1)
            if is_whole
            else ((), k)
        )
    is_degree = first and row[k - 1].mark == "∘"
    is_set_off = not first or atom.spaced or len(atom.text) > 1 or is_degree
    is_upright = (
        atom.upright
        or is_degree
        or (atom.text == "min" and atom.spaced)
        or (atom.text == "Ω" and atom.spaced > 1)
    )
    if atom.kind not in ("name", "function") or not (is_upright and is_set_off) or atom.mark:
        return (), k
    words = atom.text.split()  # \text{mol K}
    if not all(re.fullmatch(UNITS, "°" * is_degree + word) for word in words):
        return (), k
    *early, last = (replace(atom, kind="name", text=GAP + word, spaced=0) for word in words)
    return (*(replace(word, above=()) for word in early), last), k + 1


def other_uses(rows: Iterable[Row]) -> frozenset[str]:
    """What is upright but follows no number is a name, as each letter is in Word's exports."""
    atoms = (atom for row in rows for inner in rows_in(with_units(row)) for atom in inner)
    names = {
        a.text for a in atoms if a.upright and a.kind == "name" and a.text[0] != GAP and not a.below
    }
    is_export = any(len(name) == 1 and name not in "deiETP" for name in names)
    return frozenset(names.union(ascii_letters if is_export else ()))

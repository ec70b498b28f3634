"""Numbers with units. Each unit is a name, which a given defines as its size in base units.

The base units are 1. A second reading gives them other sizes, so that a verdict stands only where
the dimensions agree.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cache
from math import prod
from typing import Any

from derive.reading.atoms import Atom, Row, names_in, walk
from derive.reading.customs import Choices
from derive.reading.decorating import upright
from derive.reading.vocabulary import UNITS
from derive.terms import (
    ONE,
    Add,
    Definition,
    Div,
    Mul,
    Neg,
    Num,
    Relation,
    Statement,
    Sym,
    Term,
    factors,
    number,
)

GAP = " "  # a unit's name starts with the gap that sets it off, so that 2 m is no multiple of an m
_OTHER_SIZES = {"[length]": 101, "[mass]": 103, "[time]": 107, "[substance]": 109, "[current]": 113}
_FREEZING = Num(Fraction("273.15"), 2)
_CELSIUS, _KELVIN = Sym(GAP + "°C"), Sym(GAP + "K")


def with_units(row: Row, names: frozenset[str] = frozenset()) -> Row:
    """With the unit after each number in one bracket. These `names` are no units."""
    atoms: list[Atom] = []
    k = 0
    while k < len(row):
        atom, k = row[k], k + 1
        if atom.parts and not atom.below:
            atom = replace(atom, parts=tuple(with_units(part, names) for part in atom.parts))
        unit, end = _unit(row, k, names) if _is_amount(atom) else ((), k)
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
    atoms = (atom for row in rows for atom in walk(with_units(row)))
    return frozenset(a.text for a in atoms if a.upright and a.kind == "name" and not a.below)


def _units_in(term: Term | Statement) -> set[Sym]:
    return {name for name in term.free if name.base.startswith(GAP)}


def as_quantities(
    claims: Sequence[Relation], givens: Sequence[Statement], choices: Choices
) -> tuple[list[Relation], list[Statement]]:
    units = set[Sym]().union(*map(_units_in, (*claims, *givens)))
    if not units:
        return list(claims), list(givens)
    sides = [side for claim in claims for side in (claim.left, claim.right)]
    sides += [given.body for given in givens if isinstance(given, Definition)]
    # In 2 · 3 = 6 m the unit only labels the result.
    is_label = sum(bool(_units_in(side)) for side in sides) == 1 and not any(map(_units_in, givens))
    is_bare = any(not side.free and side.label != (0, 0) for side in sides)
    if is_label and is_bare:
        choices.doubt("no unit")
    if is_bare and (is_label or choices.second("no unit")):
        return list(map(_as_rounded, claims)), [
            *givens,
            *(Definition(unit, ONE) for unit in sorted(units, key=str)),
        ]
    if {_CELSIUS, _KELVIN} <= units and not choices.second("celsius"):
        claims, givens = list(map(_in_kelvins, claims)), list(map(_in_kelvins, givens))
    other = choices.second("dimensions")
    sizes = [
        Definition(unit, number(_size(unit.base[1:], other))) for unit in sorted(units, key=str)
    ]
    return list(map(_as_rounded, claims)), [*givens, *sizes]


def _in_kelvins(said: Any) -> Any:
    if isinstance(said, Relation):
        return replace(said, left=_from_freezing(said.left), right=_from_freezing(said.right))
    return replace(said, body=_from_freezing(said.body)) if isinstance(said, Definition) else said


def _from_freezing(term: Term) -> Term:
    """The sign in front of −5 °C is part of the amount."""
    sign = Neg if isinstance(term, Neg) else None
    match term.children[0] if sign else term:
        case Mul((amount, unit)) if unit == _CELSIUS:
            return Mul((Add((sign(amount) if sign else amount, _FREEZING)), _KELVIN))
    if isinstance(term, Add):
        first, *rest = term.args
        later = (
            Neg(_from_freezing(t.arg)) if isinstance(t, Neg) else _from_freezing(t) for t in rest
        )
        return Add((_from_freezing(first), *later))
    return term.rebuilt(map(_from_freezing, term.children))


def _as_rounded(claim: Relation) -> Relation:
    """`x ≈ 0.25 L` is about the digits of x in litres."""
    negative = isinstance(claim.right, Neg)
    *amount, unit = factors(claim.right.children[0] if negative else claim.right)
    if claim.op != "≈" or not amount or not unit.free or unit.free != _units_in(claim.right):
        return claim
    right = Mul(tuple(amount)) if amount[1:] else amount[0]
    return replace(claim, left=Div(claim.left, unit), right=Neg(right) if negative else right)


@cache
def _registry() -> Any:
    import pint

    return pint.UnitRegistry(non_int_type=Fraction)


def _size(unit: str, other: bool) -> Fraction:
    written = {"°C": "K", "M": "molar", "hr": "h"}.get(
        unit, re.sub("(?<=^[mμnp])M$", "molar", unit)
    )
    size = _registry().Quantity(Fraction(1), written).to_base_units()
    powers = size.dimensionality.items() if other else ()
    return Fraction(size.magnitude) * prod(
        Fraction(_OTHER_SIZES.get(d, 127)) ** int(k) for d, k in powers
    )

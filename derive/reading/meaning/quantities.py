"""Each unit is a name, which a given defines as its size in base units.

The base units are 1. A second reading gives them other sizes, so that a verdict stands only where
the dimensions agree.
"""

import re
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cache
from math import prod
from typing import Any

from derive.reading.copying import replace
from derive.reading.customs import Choices
from derive.reading.names.units import GAP
from derive.terms import (
    ONE,
    Add,
    Block,
    Definition,
    Div,
    Mul,
    Neg,
    Num,
    Relation,
    Statement,
    Sym,
    Term,
    element,
    factors,
    number,
    subterms,
)

_OTHER_SIZES = {"[length]": 101, "[mass]": 103, "[time]": 107, "[substance]": 109, "[current]": 113}
_FREEZING = Num(Fraction("273.15"), 2)
_CELSIUS, _KELVIN = Sym(GAP + "°C"), Sym(GAP + "K")


def units_in(term: Term | Statement) -> set[Sym]:
    return {name for name in term.free if name.base.startswith(GAP)}


def as_quantities(
    claims: Sequence[Relation], givens: Sequence[Statement], choices: Choices
) -> tuple[list[Relation], list[Statement]]:
    units = set[Sym]().union(*map(units_in, (*claims, *givens)))
    if not units:
        return list(claims), list(givens)
    sides = [side for claim in claims for side in (claim.left, claim.right)]
    sides += [given.body for given in givens if isinstance(given, Definition)]
    # In 2 · 3 = 6 m the unit only labels the result.
    is_label = sum(bool(units_in(side)) for side in sides) == 1 and not any(map(units_in, givens))
    is_bare = any(not side.free and side.label != (0, 0) for side in sides)
    if is_label and is_bare:
        choices.doubt("no unit")
    if is_bare and (is_label or choices.second("no unit")):
        return list(map(_as_rounded, claims)), [
            *givens,
            *(Definition(unit, ONE) for unit in sorted(units, key=str)),
        ]
    if _CELSIUS in units and not choices.second("celsius" if _KELVIN in units else "absolute"):
        units.add(_KELVIN)
        claims, givens = list(map(_in_kelvins, claims)), list(map(_in_kelvins, givens))
    other = choices.second("dimensions")
    sizes = [
        Definition(unit, number(_size(unit.base[1:], other))) for unit in sorted(units, key=str)
    ]
    return list(map(_as_rounded, claims)), [*givens, *sizes]


def in_other_units(definitions: Sequence[Definition]) -> list[Definition]:
    """With base units of other sizes, which keeps a ratio only if it has no dimension."""
    return [
        replace(d, body=number(_size(d.name.base[1:], other=True))) if units_in(d.head) else d
        for d in definitions
    ]


def _is_difference(term: Term) -> bool:
    """ΔT or T₂ − T₁, of which a degree is a kelvin."""
    if isinstance(term, Sym):
        return term.base.startswith(("Δ", "δ"))
    return isinstance(term, Add) and isinstance(term.args[-1], Neg) and not units_in(term)


def _in_kelvins(said: Any) -> Any:
    if isinstance(said, Relation | Definition) and _is_difference(said.terms[0]):
        return said
    if isinstance(said, Relation):
        return replace(said, left=_from_freezing(said.left), right=_from_freezing(said.right))
    return replace(said, body=_from_freezing(said.body)) if isinstance(said, Definition) else said


def _from_freezing(term: Term) -> Term:
    """The sign in front of −5 °C is part of the amount."""
    sign = Neg if isinstance(term, Neg) else None
    match term.children[0] if sign else term:
        case Mul((amount, unit)) if unit == _CELSIUS and not units_in(amount):
            return Mul((Add((sign(amount) if sign else amount, _FREEZING)), _KELVIN))
    if isinstance(term, Add):
        first, *rest = term.args
        later = (
            Neg(_from_freezing(t.arg)) if isinstance(t, Neg) else _from_freezing(t) for t in rest
        )
        return Add((_from_freezing(first), *later))
    return term.rebuilt(map(_from_freezing, term.children))


def by_entries(claims: Sequence[Relation]) -> Iterator[Relation]:
    """A matrix is ≈ a table of numbers if each entry is. Its whole numbers are as exact as any."""
    for claim in claims:
        if claim.op != "≈" or not isinstance(table := claim.right, Block) or table.free:
            yield claim
            continue
        finest = max((numeral.places for numeral in subterms(Num, table)), default=0)
        for i, row in enumerate(table.rows, 1):
            for j, cell in enumerate(row, 1):
                entry = element(claim.left, number(i), number(j))
                yield replace(claim, left=entry, right=_to_places(cell, finest))


def _to_places(cell: Term, places: int) -> Term:
    if isinstance(cell, Neg):
        return Neg(_to_places(cell.arg, places))
    return Num(cell.value, cell.places or places) if isinstance(cell, Num) else cell


def _as_rounded(claim: Relation) -> Relation:
    """`x ≈ 0.25 L` is about the digits of x in litres."""
    negative = isinstance(claim.right, Neg)
    *amount, unit = factors(claim.right.children[0] if negative else claim.right)
    if claim.op != "≈" or not amount or not unit.free or unit.free != units_in(claim.right):
        return claim
    right = Mul(tuple(amount)) if amount[1:] else amount[0]
    return replace(claim, left=Div(claim.left, unit), right=Neg(right) if negative else right)


@cache
def _registry() -> Any:
    import pint

    return pint.UnitRegistry(non_int_type=Fraction)


def _size(unit: str, other: bool) -> Fraction:
    written = {"°C": "K", "M": "molar", "hr": "h", "Torr": "torr"}.get(
        unit, re.sub("(?<=^[mμnp])M$", "molar", unit)
    )
    size = _registry().Quantity(Fraction(1), written).to_base_units()
    powers = size.dimensionality.items() if other else ()
    return Fraction(size.magnitude) * prod(
        Fraction(_OTHER_SIZES.get(d, 127)) ** int(k) for d, k in powers
    )

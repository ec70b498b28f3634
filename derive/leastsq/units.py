"""Units: those of a model's parameters, from those of its columns and constants."""

import re
from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import TYPE_CHECKING

from derive.terms import Add, Call, Div, Mul, Neg, Num, Pow, Sym, Term, constant

if TYPE_CHECKING:
    from derive.leastsq.model import Model

# The power of each unit, such as `mol`, and of each term whose unit is still unknown.
Powers = dict[str | Term, Fraction]

_RAISED, _LEVEL = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-"
_NAME = r"(?:°?[^\W\d_⁰¹²³⁴-⁹]+|%)"
_FACTOR = rf"({_NAME})\^?\(?(-?[1-4])?\)?"
_PRODUCT = rf"\(?(?:{_FACTOR}(?:[ ·⋅*.]+{_FACTOR})*)\)?"


def units_of(model: "Model", columns: Mapping[str, str]) -> dict[Term, str]:
    """The unit of each parameter that follows from the columns' units, which go by plain name.

    >>> from derive.leastsq import read_model
    >>> units_of(read_model("arrhenius"), {"T": "K", "k": "1/s"})
    {Sym(A): '1/s', Sym(E_a): 'J/mol'}
    """
    inference = _Inference({**model.units, **columns})
    inference.require(inference.of(model.response), inference.of(model.formula))
    return {p: unit for p in model.parameters if (unit := inference.written({p: Fraction(1)}))}


def unit_of(term: Term, units: Mapping[Term, str]) -> str:
    """The unit of a term, if it follows from those of its symbols."""
    inference = _Inference({s.name: unit for s, unit in units.items() if isinstance(s, Sym)})
    return inference.written(inference.of(term))


def in_print(unit: str) -> str:
    """1/s as s⁻¹, which can follow a number."""
    return re.sub(r"^1/([^\W\d²³]+)$", r"\1⁻¹", unit)


class _Inference:
    """The rules for units are linear equations in the powers, and are solved as they come."""

    def __init__(self, given: Mapping[str, str]) -> None:
        self.given, self.consistent = given, True
        self.solved: dict[str | Term, Powers] = {}
        self.bases: dict[Term, Powers] = {}

    def of(self, term: Term) -> Powers:
        parts = [self.of(child) for child in term.children]
        match term:
            case Sym() if self.given.get(term.name):
                return _read(self.given[term.name])
            case Sym():
                return {term: Fraction(1)}
            case Num(value) if value.denominator > 4:  # such as 8.314, which may have a unit
                return {term: Fraction(1)}
            case Call("cases"):
                return {term: Fraction(1)}
            case Add() | Neg() | Call("abs" | "max" | "min"):
                named = [
                    part for child, part in zip(term.children, parts, strict=True) if child.free
                ]
                for part in named:
                    self.require(part, named[0])
                if 0 < len(named) < len(parts):
                    self.allow(named[0], {})  # 1 + K c has no unit, but T + 273 has
                return named[0] if named else {}
            case Mul():
                return _product(*((part, 1) for part in parts))
            case Div():
                return _product((parts[0], 1), (parts[1], -1))
            case Call("sqrt"):
                return _product((parts[0], Fraction(1, 2)))
            case Pow(_, exponent) if (degree := constant(exponent)) is not None:
                return _product((parts[0], degree))
            case Pow(base, exponent) | Call("root", (base, exponent)):
                self.allow(parts[1], {})
                self.allow(parts[0], self.bases.setdefault(exponent, parts[0]))  # Kⁿ + xⁿ
                pure = not parts[0] or (len(base.free) > 1 and self.allow(parts[0], {}))
                return {} if pure else {term: Fraction(1)}
            case Call(_, (arg, *_)) if not isinstance(arg, Sym):
                self.allow(parts[0], {})
        return {}

    def allow(self, left: Powers, right: Powers) -> bool:
        """Make two units the same, and say whether that could be done."""
        gap = self._resolved(_product((left, 1), (right, -1)))
        unknown = next((key for key in gap if isinstance(key, Term)), None)
        if unknown is not None:
            power = gap.pop(unknown)
            self.solved[unknown] = _product((gap, -1 / power))
        return unknown is not None or not gap

    def require(self, left: Powers, right: Powers) -> None:
        self.consistent &= self.allow(left, right)

    def written(self, powers: Powers) -> str:
        """`m/s²`, `1/bar` or `mmol/(g·bar)`, and nothing where the unit is unknown."""
        named = {k: power for k, power in self._resolved(powers).items() if isinstance(k, str)}
        if not (self.consistent and named) or named != self._resolved(powers):
            return ""
        if spelt := [unit for unit in self.given.values() if unit and _read(unit) == named]:
            return spelt[0]
        top, bottom = ([*_factors(named, sign)] for sign in (1, -1))
        under = "·".join(bottom) if len(bottom) < 2 else f"({'·'.join(bottom)})"
        return ("·".join(top) or "1") + f"/{under}" * bool(under)

    def _resolved(self, powers: Powers) -> Powers:
        return _product(
            *(
                (self._resolved(self.solved[key]) if key in self.solved else {key: Fraction(1)}, k)
                for key, k in powers.items()
            )
        )


def _product(*factors: tuple[Powers, Fraction | int]) -> Powers:
    total: Powers = {}
    for powers, degree in factors:
        for key, power in powers.items():
            total[key] = total.get(key, 0) + power * degree
    return {key: power for key, power in total.items() if power}


def _read(unit: str) -> Powers:
    """`J/(mol K)` and `m s⁻²` have parts, which may cancel. Anything stranger is one whole."""
    level = unit.translate(str.maketrans(_RAISED + "−", _LEVEL + "-", "{}"))
    sides = [side.strip() for side in level.split("/")]
    factors = [
        (name, int(power or 1) * (-1 if k else 1))
        for k, side in enumerate(sides)
        for name, power in re.findall(_FACTOR, side)
    ]
    regular = all(re.fullmatch(_PRODUCT, side) for side in sides[sides[0] == "1" :])
    if len(unit) < 40 and regular and len(dict(factors)) == len(factors) and "a.u" not in unit:
        return {name: Fraction(power) for name, power in factors}
    return {unit: Fraction(1)}


def _factors(powers: Mapping[str, Fraction], sign: int) -> Iterator[str]:
    for name, power in powers.items():
        base, size = name if re.fullmatch(_NAME, name) else f"({name})", sign * power
        if size > 0:
            whole = str(size).translate(str.maketrans(_LEVEL, _RAISED)) * (size != 1)
            yield base + (whole if size.denominator == 1 else f"^({size})")

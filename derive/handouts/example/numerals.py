"""Exact numbers as they are printed. What is printed is what later lines compute with."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from math import gcd, lcm
from typing import Any

from flint import fmpq

from derive.kernel import Context
from derive.kernel.evaluation import Cell, Evaluator
from derive.terms import Mul, Num, Pow, Term, neg, number

DIGITS = 4  # significant digits of an answer
_PLAIN = range(-4, 12)  # powers of ten that are written out


def as_typed(value: float) -> Fraction:
    return Fraction(repr(float(value)))


def magnitude(value: Fraction) -> int:
    """The power of ten of the leading digit."""
    return (Decimal(value.numerator) / value.denominator).adjusted() if value else 0


def decimal_places(value: Fraction) -> int | None:
    """How many a number needs, or `None` if its decimals never end."""
    rest, places = value.denominator, 0
    while rest > 1:
        factor = next((k for k in (10, 5, 2) if rest % k == 0), None)
        if factor is None:
            return None
        rest, places = rest // factor, places + 1
    return places


@dataclass(frozen=True)
class Style:
    """How the numbers of a column are rounded and written: `places` decimals, times 10^`shift`."""

    places: int
    shift: int = 0

    @classmethod
    def of(cls, values: Iterable[Fraction], digits: int, slack: int = 0) -> "Style":
        """With so many digits for the largest, or exact if that takes at most `slack` more."""
        values = list(values)
        lead = magnitude(max(max(values), -min(values)))
        shift = 0 if lead in _PLAIN else lead
        places = max(0, digits - 1 - lead + shift)
        longest = cls(places + slack, shift)
        if all(longest.rounded(value) == value for value in values):
            step = Fraction(
                gcd(*(v.numerator for v in values)), lcm(*{v.denominator for v in values})
            )
            places = decimal_places(step / Fraction(10) ** shift) or 0
        return cls(places, shift)

    def rounded(self, value: Fraction) -> Fraction:
        """Halves go away from zero, as in school."""
        up, down = (10 ** max(0, k) for k in (self.places - self.shift, self.shift - self.places))
        top, bottom = value.numerator * up, value.denominator * down
        units = (2 * abs(top) + bottom) // (2 * bottom)
        return Fraction((units if top > 0 else -units) * down, up)

    def __call__(self, value: Fraction) -> Term:
        value = self.rounded(value)
        size: Term = Num(abs(value) / Fraction(10) ** self.shift, self.places)
        if self.shift and value:
            size = Mul((size, Pow(number(10), number(self.shift))))
        return neg(size) if value < 0 else size


def rounded(value: Fraction, digits: int = DIGITS) -> Fraction:
    return Style.of([value], digits).rounded(value)


def numeral(value: Fraction, digits: int = DIGITS) -> Term:
    return Style.of([value], digits)(value)


def exactly(value: Fraction) -> Term:
    """A decimal if it ends, or else a fraction."""
    places = decimal_places(value)
    return number(value) if places is None else numeral(value, magnitude(value) + places + 1)


class Calculator:
    """A term's value at given numbers: exact where it is a fraction, or else to 90 digits."""

    def __init__(self, term: Term) -> None:
        self._core = Context().unfold(term)

    def __call__(self, values: Mapping[Any, Fraction]) -> Fraction:
        point: dict[Cell, Term] = {name: number(values[name]) for name in self._core.free}
        value = Evaluator(point).value(self._core)
        if isinstance(value, fmpq):
            return Fraction(int(value.p), int(value.q))
        mantissa, exponent = (0, 0) if value.contains(0) else map(int, value.mid().man_exp())
        return mantissa * Fraction(2) ** exponent

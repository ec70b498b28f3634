"""Exact numbers as they are printed. What is printed is what later lines compute with."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal
from decimal import Context as Precision
from fractions import Fraction
from functools import cached_property
from typing import Any

from flint import fmpq

from derive.kernel import Cell, Context, Evaluator, as_fraction
from derive.terms import Mul, Num, Pow, Term, neg, number

DIGITS = 4  # significant digits of an answer
DATA_DIGITS = 17  # enough for any float
_PLAIN = range(-4, 12)  # powers of ten that are written out
_LONGEST = 90  # digits of a decimal
WORKING = Precision(prec=100, rounding=ROUND_HALF_UP)  # halves go away from zero, as in school


def as_typed(value: float) -> Decimal:
    return Decimal(repr(float(value)))


def as_decimal(value: Fraction | Decimal) -> Decimal:
    return WORKING.divide(*value.as_integer_ratio())


@dataclass(frozen=True)
class Style:
    """How the numbers of a column are rounded and written: `places` decimals, times 10^`shift`."""

    places: int
    shift: int = 0

    @classmethod
    def of(cls, values: Sequence[Decimal], digits: int, exact: int = 0) -> "Style":
        """With so many `digits` for the largest, unless those, or `exact` digits, lose nothing."""
        largest = max(map(Decimal.copy_abs, values))
        lead = Precision(max(digits, exact)).plus(largest).adjusted() if largest else 0
        shift = 0 if lead in _PLAIN else lead
        whole = lead - shift + 1  # digits before the point
        styles = (cls(places, shift) for places in range(max(digits, exact) - whole + 1))
        lossless = (style for style in styles if all(style.rounded(v) == v for v in values))
        return next(lossless, cls(max(0, digits - whole), shift))

    @cached_property
    def step(self) -> Decimal:
        return Decimal(f"1e{self.shift - self.places}")

    def rounded(self, value: Decimal) -> Decimal:
        return WORKING.quantize(value, self.step)

    def __call__(self, value: Decimal) -> Term:
        printed = Fraction(self.rounded(value))
        size: Term = Num(abs(printed) / Fraction(10) ** self.shift, self.places)
        if self.shift and printed:
            size = Mul((size, Pow(number(10), number(self.shift))))
        return neg(size) if printed < 0 else size


def _alone(value: Decimal, digits: int) -> Style:
    """A long whole number would show digits that mean nothing, so it gets a power of ten."""
    style = Style.of([value], digits)
    is_long = (
        not style.shift and value.adjusted() > digits and value != Precision(digits + 2).plus(value)
    )
    return Style(digits - 1, Precision(digits).plus(value).adjusted()) if is_long else style


def rounded(value: Fraction | Decimal, digits: int = DIGITS) -> Fraction:
    value = as_decimal(value)
    return Fraction(_alone(value, digits).rounded(value))


def numeral(value: Fraction | Decimal, digits: int = DIGITS) -> Term:
    value = as_decimal(value)
    return _alone(value, digits)(value)


def typed(value: Decimal, shift: int = 0) -> Term:
    """With each digit that it has, times 10^`shift`."""
    return Style(max(0, shift - int(value.as_tuple().exponent)), shift)(value)


def as_given(values: Sequence[Decimal], cells: Mapping[float, str]) -> list[Term]:
    """A column of data as its `cells` were typed. Without those, to common decimals or digits."""
    if all(float(value) in cells for value in values):
        texts = [cells[float(value)].lower() for value in values]
        return [typed(Decimal(text), int(text.partition("e")[2] or 0)) for text in texts]
    style, bare = Style.of(values, DATA_DIGITS), [value.normalize(WORKING) for value in values]
    digits = max(len(value.as_tuple().digits) for value in bare)
    if max(map(Decimal.copy_abs, values)).adjusted() - style.shift + 1 + style.places <= digits + 1:
        return list(map(style, values))
    least = -3 if all(v.adjusted() >= -3 for v in bare if v) else 0  # small ones all print alike
    plain = range(least, max(digits, DIGITS) + 1)
    shifts = (0 if v.adjusted() in plain or not v else v.adjusted() for v in bare)
    return [
        Style(max(0, digits - 1 - v.adjusted() + k) if v else 0, k)(v)
        for v, k in zip(bare, shifts, strict=True)
    ]


def exactly(value: Fraction | Decimal) -> Term:
    """A decimal if it ends, or else a fraction."""
    ends = rounded(value, _LONGEST) == value
    return numeral(value, _LONGEST) if ends else number(Fraction(value))


class Calculator:
    """A term's value at given numbers: exact where it is a fraction, or else to 90 digits."""

    def __init__(self, term: Term) -> None:
        self._core = Context().unfold(term)

    def __call__(self, values: Mapping[Any, Fraction | Decimal]) -> Fraction:
        point: dict[Cell, Term] = {name: number(Fraction(values[name])) for name in self._core.free}
        value = Evaluator(point).value(self._core)
        if isinstance(value, fmpq):
            return as_fraction(value)
        mantissa, exponent = (0, 0) if value.contains(0) else map(int, value.mid().man_exp())
        return mantissa * Fraction(2) ** exponent

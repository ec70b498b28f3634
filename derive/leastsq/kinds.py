"""Quantities that a law needs on one scale, and the units in which people measure them."""

import re
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from math import inf
from unicodedata import normalize

Conversion = tuple[Fraction, Fraction]  # a factor, and then a shift

SAME = Fraction(1), Fraction(0)
_DEGREES = r"([°ºo˚]|deg(rees?|\.)?)?[ _]?"
_CELSIUS = rf"{_DEGREES}(c|celsius)|centigrade"
_FAHRENHEIT = rf"{_DEGREES}(f|fahrenheit)"


@dataclass(frozen=True)
class Kind:
    """`scales` maps a pattern for a unit to the way from it to `unit`.

    Values lie within `limits`. If all lie below `least_likely`, another scale may be meant.
    """

    title: str
    unit: str
    scales: dict[str, Conversion]
    limits: tuple[float, float]
    least_likely: float = -inf

    def conversion(self, unit: str) -> Conversion | None:
        """The way from this unit, if the quantity can have it."""
        spelt = normalize("NFKC", unit).casefold().strip()
        return next((way for p, way in self.scales.items() if re.fullmatch(p, spelt)), None)


KINDS = {
    "temperature": Kind(
        "an absolute temperature",
        "K",
        {
            rf"|{_DEGREES}(k|kelvins?)": SAME,
            _CELSIUS: (Fraction(1), Fraction("273.15")),
            _FAHRENHEIT: (Fraction(5, 9), Fraction("459.67") * 5 / 9),
        },
        (0, inf),
        least_likely=150,
    ),
    "fraction": Kind(
        "a fraction from 0 to 1",
        "",
        {
            r"|[-–1]|(.+)/\1[_ ]?([0o°]|s|sat)?|fraction|dimensionless|unitless": SAME,
            r"%.*|per ?cent": (Fraction(1, 100), Fraction(0)),
        },
        (0, 1),
    ),
    "energy": Kind("an energy", "", {r"|.*(j|joules?|cal|ev)\b.*": SAME}, (0, inf)),
}


@lru_cache(maxsize=64)
def is_relative_temperature(unit: str) -> bool:
    """Whether the unit is Celsius or Fahrenheit beyond doubt. A bare C may be coulombs."""
    way = KINDS["temperature"].conversion(unit)
    return way not in (None, SAME) and unit not in ("C", "F")

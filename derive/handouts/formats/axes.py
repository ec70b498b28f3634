"""A plot's axes: what range each shows, in numbers short enough to read."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import ceil, floor, log10

from derive.handouts.document import Plot, Prose, inlines
from derive.terms import Num, Pow, Term, neg, number

_PLAIN = range(-2, 5)  # powers of ten that are written out
_FAR = 1000  # times its own length from zero, an axis is counted from a round number


@dataclass(frozen=True)
class Axis:
    """A value v stands at (v − origin)/10^power, between `low` and `high`."""

    words: Prose
    origin: Fraction
    power: int
    low: float
    high: float

    @classmethod
    def of(cls, words: Prose, values: Sequence[float], ends: Sequence[float] | None) -> "Axis":
        low, high = ends or (min(values, default=0.0), max(values, default=1.0))
        if not ends or low >= high:
            margin = (high - low) / 20 or abs(low) / 10 or 1.0
            low, high = low - margin, high + margin
        origin = Fraction(0)
        if abs(low) > _FAR * (high - low):
            grain = Fraction(10) ** ceil(log10(high - low))
            origin = round(Fraction(low) / grain) * grain
        low, high = (float(Fraction(end) - origin) for end in (low, high))
        lead = floor(log10(max(-low, high)))
        power = 0 if lead in _PLAIN else lead
        return cls(words, origin, power, low / 10.0**power, high / 10.0**power)

    @property
    def label(self) -> Prose:
        sign = " − " if self.origin > 0 else " + "
        shift = (sign, _decimal(abs(self.origin))) if self.origin else ()
        words, scale = inlines(self.words), Pow(number(10), number(self.power))
        match words:
            case [*name, str(unit)] if unit.startswith(" ("):
                return *name, *shift, " (", *(scale, " ") * bool(self.power), unit[2:]
        return *words, *shift, *(", in units of ", scale) * bool(self.power)

    def shown(self, value: float) -> float:
        return float(Fraction(value) - self.origin) / 10.0**self.power

    def share(self, shown: float) -> float:
        """From 0 at the low end to 1 at the high."""
        return (shown - self.low) / (self.high - self.low)

    @property
    def ticks(self) -> list[tuple[float, Term]]:
        """Up to six round numbers, each with its share of the axis."""
        unit = Fraction(10) ** floor(log10((self.high - self.low) / 6))
        step = next(k * unit for k in (1, 2, 5, 10, 20) if 6 * k * unit >= self.high - self.low)
        values = (k * step for k in range(ceil(self.low / step), floor(self.high / step) + 1))
        return [(self.share(float(v)), _decimal(v, _places(step))) for v in values]


def axes_of(plot: Plot) -> tuple[Axis, Axis]:
    points = [point for series in plot.series for point in series.points]
    across = [x for x, _ in points]
    dotted = (x for series in plot.series if series.style == "points" for x, _ in series.points)
    # A line that was drawn on to 0 meets the vertical axis at its intercept.
    meets = min(across, default=1) == 0 < max(across) and all(dotted)
    return (
        Axis.of(plot.x_label, across, (0, 1.05 * max(across)) if meets else None),
        Axis.of(plot.y_label, [y for _, y in points], plot.y_range),
    )


def _places(value: Fraction) -> int:
    return next(k for k in range(400) if 10**k % value.denominator == 0)


def _decimal(value: Fraction, places: int = 0) -> Term:
    size = Num(abs(value), max(places, _places(value)))
    return neg(size) if value < 0 else size

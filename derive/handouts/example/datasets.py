"""Made-up data that are pleasant to fit by hand."""

from collections.abc import Sequence
from decimal import Context as Precision
from fractions import Fraction
from math import ceil, floor, log10
from random import Random

import numpy as np
from flint import fmpz_mat

from derive.errors import DeriveError
from derive.fitting import Sample, Series
from derive.fitting.arrays import evaluate
from derive.handouts.example.numerals import Calculator, Style, as_decimal, as_typed
from derive.leastsq.forms.products import Products
from derive.leastsq.forms.solving import solve
from derive.leastsq.model import Model
from derive.tables import Floats
from derive.terms import Sym, Term

Row = dict[Term, Fraction]

_SIZES = [Fraction(k, 10) for k in (1, 2, 3, 4, 5, 8, 15, 20, 30, 40, 50, 60, 80, 100, 120, 200)]
_SPARE = 5  # whole numbers to choose a predictor from, beyond one a row


class Unpleasant(Exception):
    """This draw will not do, and another has to be made."""


class Inventor:
    """A draw keeps to the catalogue's typical ranges, or else to small numbers."""

    def __init__(self, model: Model, weighted: bool) -> None:
        model.require_fixed_size()
        self.model, self.weighted = model, weighted
        self.count = max(5, len(model.parameters) + 2)
        ranges = {s: model.quantities.get(s.name) for s in (*model.predictors, *model.parameters)}
        self.typical = {s: q.typical for s, q in ranges.items() if q and q.typical}
        physical = not model.is_linear or any(q and q.unit for q in ranges.values())
        self.typical = self.typical if physical and len(self.typical) == len(ranges) else {}
        self.is_physical = bool(self.typical)
        self.formula = Calculator(model.valued(model.formula))
        self.basis = [Calculator(model.valued(term)) for term in model.basis]
        self.side = side = model.letter("Y", "Z")
        inverse = solve(Products(model.columns), [(model.response, side)], [model.measured])
        if inverse is None:
            raise DeriveError(f"{model}: for variants, write it with {model.measured} on the left")
        self.inverse = Calculator(model.valued(inverse[model.measured]))

    def measured(self, row: Row, error: Fraction = Fraction(0)) -> Fraction:
        """The measurement for these predictors and parameters, with an error in the left side."""
        return self.inverse(row | {self.side: self.formula(row) + error})

    @property
    def blank(self) -> Sample:
        """With no rows."""
        *predictors, response = (self._series(name, []) for name in self.model.columns)
        return Sample("", predictors, response, None, np.arange(0), [])

    def is_near(self, found: Row, truth: Row, sample: Sample) -> bool:
        """Whether a line's estimates have the right signs, and their curve follows the data."""
        curve = evaluate(self.model.valued(self.model.formula), sample.columns | _floats(found))
        observed = evaluate(self.model.valued(self.model.response), sample.columns)
        close = np.abs(curve - observed) < self._allowed_miss(observed)
        pairs = [(found[name], value) for name, value in truth.items()]
        alike = all(
            0 < a / b < 20 if self.is_physical else abs(a - b) <= abs(b) / 4 for a, b in pairs if b
        )
        return bool(close.all()) and alike

    def _allowed_miss(self, observed: Floats) -> float:
        return 0.1 * float(np.ptp(observed))

    def draw(self, random: Random, reach: int) -> tuple[Sample, Row]:
        """A sample and the parameters that it was made from. `reach` bounds whole parameters."""
        model, truth = self.model, self._parameters(random, reach)
        rows = self._predictors(random)
        weights = self._weights(random, len(rows))
        curve = [self.measured(row | truth) for row in rows]
        design = [[f(row) for row in rows] for f in self.basis] if model.is_linear else []
        whole = all(v.denominator <= 2 for v in (*curve, *(v for f in design for v in f)))
        if whole and design and model.response == model.measured and not self.typical:
            misses = _whole_residuals(design, weights, random)
            measured = [y + miss for y, miss in zip(curve, misses, strict=True)]
        else:
            measured = scattered(curve, random)
            tied = len(set(measured)) < len(measured) - 1
            if not self.typical and (tied or 100 * min(map(abs, curve)) < max(curve) - min(curve)):
                raise Unpleasant
        size, rise = max(max(measured), -min(measured)), max(measured) - min(measured)
        modest = 0.01 < size < min(3 * rise, Fraction(40 * reach * len(truth)))
        if not (self.typical or modest):
            raise Unpleasant
        columns = [*([row[x] for row in rows] for x in model.predictors), measured]
        *predictors, response = map(self._series, model.columns, columns)
        return self._sample(predictors, response, weights), truth

    def _weights(self, random: Random, count: int) -> list[int]:
        return [random.randint(1, 3) if self.weighted else 1 for _ in range(count)]

    def _sample(self, predictors: list[Series], response: Series, weights: list[int]) -> Sample:
        spread = np.array(weights, float) if self.weighted else None
        return Sample("", predictors, response, spread, np.arange(len(weights)) + 1, [])

    def _parameters(self, random: Random, reach: int) -> Row:
        if self.typical:
            sizes = [
                Fraction(f"{random.uniform(*self.typical[p]):.3g}") for p in self.model.parameters
            ]
        elif self.model.is_linear:
            signs = (random.choice((1, 1, 1, -1)) for _ in self.model.parameters)
            sizes = [Fraction(sign * random.randint(1, reach + 2)) for sign in signs]
        else:
            sizes = [random.choice(_SIZES) for _ in self.model.parameters]
        return dict(zip(self.model.parameters, sizes, strict=True))

    def _predictors(self, random: Random) -> list[Row]:
        count, names = self.count, self.model.predictors
        if self.typical:
            columns = [
                sorted(random.sample(_round_numbers(*self.typical[x]), count + 1)) for x in names
            ]
        else:
            columns = [
                [*map(Fraction, random.sample(range(1, count + _SPARE), count))] for _ in names
            ]
            if any(sum(column) % count for column in columns[:1]):  # a whole mean is easier
                raise Unpleasant
            columns[:1] = map(sorted, columns[:1])
        return [
            {x: c[k] for x, c in zip(names, columns, strict=True)}
            for k in range(len(columns[0]) if columns else count)
        ]

    def _series(self, name: Sym, values: Sequence[Fraction]) -> Series:
        quantity = self.model.quantities.get(name.name) if self.typical else None
        return Series(name.name, "", "", quantity.unit if quantity else "", np.array(values, float))


def _floats(values: Row) -> dict[str, float]:
    return {name.name: float(value) for name, value in values.items() if isinstance(name, Sym)}


def _round_numbers(low: float, high: float) -> list[Fraction]:
    """Ten or more across the range: evenly, or in each decade if it has several."""
    ends = Fraction(as_typed(low)), Fraction(as_typed(high))
    decades = [Fraction(10) ** k for k in range(floor(log10(high - low)), -40, -1)]
    if 0 < 25 * low <= high:
        marks = (k * decade for decade in decades for k in (1, Fraction(3, 2), 2, 3, 4, 6, 8))
        return sorted(mark for mark in marks if ends[0] <= mark <= ends[1])
    steps = (decade / k for decade in decades for k in (1, 2, 5))
    step = next(step for step in steps if 10 * step <= ends[1] - ends[0])
    return [k * step for k in range(ceil(ends[0] / step), floor(ends[1] / step) + 1)]


def _whole_residuals(
    design: Sequence[Sequence[Fraction]], weights: Sequence[int], random: Random
) -> list[int]:
    """Small whole numbers that satisfy the normal equations, so that the fit comes out round."""
    count = len(weights)
    # Reducing this lattice leaves first the short vectors whose heavy right-hand part is zero.
    lattice = [
        [int(i == k) for k in range(count)] + [int(2 * 10**9 * w * f[i]) for f in design]
        for i, w in enumerate(weights)
    ]
    short = [row[:count] for row in fmpz_mat(lattice).lll().tolist() if not any(row[count:])]
    signs = [random.choice((-1, 0, 1)) for _ in short]
    misses = [
        sum(s * int(row[i]) for s, row in zip(signs, short, strict=True)) for i in range(count)
    ]
    if not 0 < max(map(abs, misses)) <= len(design) ** 2 + 1:
        raise Unpleasant
    return misses


def scattered(curve: Sequence[Fraction], random: Random) -> list[Fraction]:
    """Each value off by a few percent. The largest has three digits, or across decades each has."""
    spread = max(curve) - min(curve)
    noisy = [as_decimal(y + min(abs(y), spread) * random.randint(-40, 40) / 1000) for y in curve]
    leads = [y.adjusted() for y in noisy if y] or [0]
    if max(leads) - min(leads) > 1:
        return [Fraction(Precision(3).plus(y)) for y in noisy]
    style = Style.of(noisy, 3)
    return [Fraction(style.rounded(Precision(3).plus(y))) for y in noisy]

"""Made-up data that are pleasant to fit by hand."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from random import Random

import numpy as np
from flint import fmpz_mat

from derive.errors import DeriveError
from derive.fitting.fits import fit_sample
from derive.fitting.sample import Sample, Series
from derive.handouts.example.numerals import Calculator, Style, as_decimal, as_typed
from derive.leastsq.forms.products import Products
from derive.leastsq.forms.solving import solve
from derive.leastsq.model import Model
from derive.terms import Sym, Term, substitute

Row = dict[Term, Fraction]

_SIZES = [Fraction(k, 10) for k in (1, 2, 3, 4, 5, 8, 15, 20, 30, 40, 50, 60, 80, 100, 120, 200)]
_MOST_ROWS = 8
_MOST_DIGITS = 6
_SPARE = 5  # whole numbers to choose a predictor from, beyond one a row


class Unpleasant(Exception):
    """This draw will not do, and another has to be made."""


class Inventor:
    """With data to imitate, a draw takes their predictors, and parameters near their fit."""

    def __init__(self, model: Model, like: Sample | None, weighted: bool) -> None:
        self.model, self.like, self.weighted = model, like, weighted
        self.fit = like and fit_sample(model, like)
        self.formula = Calculator(model.valued(model.formula))
        self.basis = [Calculator(model.valued(term)) for term in model.basis]
        side = model.letter("Y", "Z")
        inverse = solve(Products(model.columns), [(model.response, side)], [model.measured])
        if inverse is None:
            raise DeriveError(f"{model}: for variants, write it with {model.measured} on the left")
        self.measured = Calculator(
            model.valued(substitute(inverse[model.measured], {side: model.formula}))
        )

    def draw(self, random: Random, reach: int) -> tuple[Sample, Row]:
        """A sample and the parameters that it was made from. `reach` bounds whole parameters."""
        model, truth = self.model, self._parameters(random, reach)
        rows = self._predictors(random)
        weights = [random.randint(1, 3) if self.weighted else 1 for _ in rows]
        curve = [self.measured(row | truth) for row in rows]
        design = [[f(row) for row in rows] for f in self.basis] if model.is_linear else []
        whole = all(v.denominator <= 2 for v in (*curve, *(v for f in design for v in f)))
        if whole and design and model.response == model.measured and not self.like:
            misses = _whole_residuals(design, weights, random)
            measured = [y + miss for y, miss in zip(curve, misses, strict=True)]
        else:
            measured = _scattered(curve, random)
            tied = len(set(measured)) < len(measured) - 1
            if not self.like and (tied or 100 * min(map(abs, curve)) < max(curve) - min(curve)):
                raise Unpleasant
        size, rise = max(max(measured), -min(measured)), max(measured) - min(measured)
        modest = 0.01 < size < min(3 * rise, Fraction(40 * reach * len(truth)))
        if not self.like and not modest:
            raise Unpleasant
        columns = [*([row[x] for row in rows] for x in model.predictors), measured]
        *predictors, response = map(self._series, model.columns, columns)
        spread = np.array(weights, float) if self.weighted else None
        return Sample("", predictors, response, spread, np.arange(len(rows)) + 1, []), truth

    def _parameters(self, random: Random, reach: int) -> Row:
        if self.fit:
            values = self.fit.parameters.values()
            sizes = [Fraction(as_typed(value)) * random.randint(70, 130) / 100 for value in values]
        elif self.model.is_linear:
            signs = (random.choice((1, 1, 1, -1)) for _ in self.model.parameters)
            sizes = [Fraction(sign * random.randint(1, reach + 2)) for sign in signs]
        else:
            sizes = [random.choice(_SIZES) for _ in self.model.parameters]
        return dict(zip(self.model.parameters, sizes, strict=True))

    def _predictors(self, random: Random) -> list[Row]:
        count, names = max(5, len(self.model.parameters) + 2), self.model.predictors
        if self.like:
            size = len(self.like.rows)
            picked = sorted(random.sample(range(size), min(size, max(count, _MOST_ROWS))))
            columns = [[Fraction(as_typed(column[k])) for k in picked] for column in self.like.x]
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
        own = Series(name.name, "", "", "", np.array(values, float))
        given = (*self.like.predictors, self.like.response) if self.like else ()
        return next((replace(s, values=own.values) for s in given if s.symbol == name.name), own)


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


def _scattered(curve: Sequence[Fraction], random: Random) -> list[Fraction]:
    """Each value off by up to a few percent. The largest has three digits, and the least two."""
    spread = max(curve) - min(curve)
    noisy = [as_decimal(y + min(abs(y), spread) * random.randint(-40, 40) / 1000) for y in curve]
    leads = [y.adjusted() for y in noisy if y] or [0]
    style = Style.of(noisy, min(max(3, max(leads) - min(leads) + 2), _MOST_DIGITS))
    return [Fraction(style.rounded(y)) for y in noisy]

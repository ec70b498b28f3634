"""Made-up data that could pass for another run of the teacher's own experiment."""

from contextlib import suppress
from dataclasses import replace
from decimal import Context as Precision
from decimal import Decimal
from fractions import Fraction
from math import floor, inf, log, log10
from random import Random

import numpy as np

from derive.errors import DeriveError
from derive.fitting import Fit, Sample, fit_sample
from derive.fitting.arrays import evaluate, slope
from derive.handouts.example.datasets import Inventor, Row, Unpleasant, scattered
from derive.handouts.example.numerals import WORKING, as_decimal, as_typed
from derive.leastsq.model import Model
from derive.tables import Floats

_MOST_ROWS = 8


class Imitator(Inventor):
    """A draw has some of the sample's rows, a curve near its fit, its scatter and its decimals."""

    def __init__(self, model: Model, like: Sample, weighted: bool) -> None:
        super().__init__(model, weighted)
        self.like, self.fit = like, _likeliest_fit(model, like)
        self.scatter = _scatter(self.fit)
        self.is_physical = True
        cells = like.response.typed
        given = [
            Decimal(cells[y]) if y in cells else as_typed(y).normalize(WORKING)
            for y in like.response.values[:50].tolist()
        ]
        self.place = min(int(y.as_tuple().exponent) for y in given)  # of the finest digit
        self.digits = max(len(y.as_tuple().digits) for y in given)
        # With a fixed number of decimals, the largest value has about as many as any.
        self.is_fixed = max(map(Decimal.copy_abs, given)).adjusted() - self.place <= self.digits
        self.spelling = "e" if any("e" in cell.lower() for cell in cells.values()) else "f"

    def draw(self, random: Random, reach: int) -> tuple[Sample, Row]:
        model, size = self.model, len(self.like.rows)
        truth: Row = dict(zip(model.parameters, self._near_the_fit(random), strict=True))
        picked = sorted(random.sample(range(size), min(size, max(self.count, _MOST_ROWS))))
        sample = self.like.only(picked)
        rows: list[Row] = [
            {x: Fraction(as_typed(value)) for x, value in zip(model.predictors, row, strict=True)}
            for row in zip(*sample.x, strict=True)
        ]
        weights = self._weights(random, len(rows))
        if self.scatter.any():
            noise = (Fraction(random.gauss(0, sigma)) for sigma in self.scatter[picked])
            readings = [self._reading(r | truth, e) for r, e in zip(rows, noise, strict=True)]
            values = [*map(float, readings)]
            typed = {float(y): format(y, self.spelling) for y in readings}
        else:  # exact data have neither scatter nor decimals to copy
            values = [*map(float, scattered([self.measured(r | truth) for r in rows], random))]
            typed = {}
        response = replace(sample.response, values=np.array(values), typed=typed)
        return self._sample(sample.predictors, response, weights), truth

    def _allowed_miss(self, observed: Floats) -> float:
        return max(super()._allowed_miss(observed), 3 * float(self.scatter.max()))

    def _reading(self, row: Row, error: Fraction) -> Decimal:
        """To the sample's decimals, or else its digits, short of any that are far below noise."""
        value = as_decimal(self.measured(row, error))
        lead = Precision(self.digits).plus(value).adjusted()
        place = self.place if self.is_fixed else lead - self.digits + 1
        if self.model.response == self.model.measured:
            place = max(place, floor(log10(self.scatter.min())) - 3)
        return WORKING.quantize(value, Decimal(1).scaleb(place))

    def _near_the_fit(self, random: Random) -> list[Fraction]:
        """Parameters whose curve is the fitted one, raised or lowered and tilted by a tenth or so.

        Moved one by one, they could move the curve by decades, as Arrhenius's would.
        """
        model, fit, formula = self.model, self.fit, self.model.valued(self.model.formula)
        values = fit.sample.columns | fit.parameters
        best, curve = np.array([*fit.parameters.values()]), evaluate(formula, values)
        scale = np.maximum(abs(curve), np.ptp(curve) / 10 * (curve.min() <= 0 <= curve.max()))
        scale = np.minimum(scale, np.ptp(curve) or np.inf)  # or a gentle slope would be lost
        place = np.argsort(np.argsort(fit.sample.x[0])) / max(1, len(curve) - 1) - 0.5
        wanted = random.uniform(-0.2, 0.2) + random.uniform(-0.3, 0.3) * place
        sizes = np.where(best == 0, 1, best)
        columns = [
            slope(formula, p, values) * k / scale
            for p, k in zip(model.parameters, sizes, strict=True)
        ]
        shares = np.linalg.lstsq(np.nan_to_num(np.transpose(columns)), wanted)[0]
        moved = best + sizes * shares if model.is_linear else best * np.exp(shares)
        after = evaluate(formula, values | dict(zip(fit.parameters, moved, strict=True)))
        if not (abs(after - curve) <= 0.5 * scale).all():
            raise Unpleasant
        return [Fraction(as_typed(value)) for value in moved]


def _likeliest_fit(model: Model, sample: Sample) -> Fit:
    """With the sample's weights, or else with errors of one size or in proportion to the values."""
    fits = [fit := fit_sample(model, sample)]
    if sample.weights is None and (np.all(fit.observed > 0) or np.all(fit.observed < 0)):
        with suppress(DeriveError):
            relative = replace(sample, weights=(fit.observed / fit.observed[0]) ** -2.0)
            fits.append(fit_sample(model, relative, fit.parameters))
    # A normal likelihood falls with the geometric mean of σ. One size is the custom, so it leads.
    unlikeliness = [sum(map(log, s)) if (s := _scatter(each)).all() else -inf for each in fits]
    return fits[-1] if unlikeliness[-1] < unlikeliness[0] - 2 else fit


def _scatter(fit: Fit) -> Floats:
    """The standard deviation of each row, as the residuals show it. It is 0 for exact data."""
    weights, freedom = fit.sample.weights, fit.degrees_of_freedom
    variance = 0 if fit.minimum.is_exact or freedom < 1 else fit.rss / freedom
    return np.sqrt(variance / (np.ones(len(fit.observed)) if weights is None else weights))

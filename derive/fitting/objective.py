"""Sums of squares that a generated program does not cover: bounds, shared parameters, errors in x.

A point is a row of parameters. Everything here takes many points at once, along the first axes.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from derive.fitting.curves import Curve, curve_of
from derive.fitting.sample import Sample
from derive.leastsq import Model
from derive.tables import Floats, Rows


@dataclass(frozen=True)
class Objective:
    """`places` says which entry of a point each parameter is, for all rows or for each of them."""

    model: Model
    sample: Sample
    places: Rows
    low: Floats
    high: Floats

    @classmethod
    def of(cls, model: Model, sample: Sample, bounds: Floats | None = None) -> "Objective":
        """With one value of each parameter. `bounds` has a row of lows and a row of highs."""
        count = len(model.parameters)
        low, high = np.repeat([[-np.inf], [np.inf]], count, 1) if bounds is None else bounds
        return cls(model, sample, np.arange(count)[:, None], low, high)

    @property
    def curve(self) -> Curve:
        return curve_of(self.model)

    @property
    def is_quadratic(self) -> bool:
        """Whether the residuals are linear in the parameters, with no bound on those."""
        free = np.isinf([self.low, self.high]).all()
        return self.model.is_linear and self.sample.sigma_x is None and bool(free)

    @cached_property
    def observed(self) -> Floats:
        return self.curve.observed(self.sample)

    @cached_property
    def sigma(self) -> Any:
        return 1.0 if self.sample.weights is None else self.sample.weights**-0.5

    @property
    def about_the_mean(self) -> float:
        """The sum of squares that a constant would leave."""
        mean = np.average(self.observed, weights=self.sample.weights)
        return float(height((self.observed - mean) / self.sigma))

    def residuals(self, points: Floats) -> Floats:
        """Each row's distance from the curve, in units of its errors."""
        return self._nearest(points)[0]

    def linearised(self, points: Floats) -> tuple[Floats, Floats]:
        """The residuals, and their rates of fall with each entry of the point: rows × entries."""
        residuals, values, sigma = self._nearest(points)
        jacobian = np.zeros((*residuals.shape, points.shape[-1]))
        rows = np.arange(residuals.shape[-1])
        for places, column in zip(self.places, self.curve.gradient(values), strict=True):
            where = (..., places[0]) if len(places) == 1 else (..., rows, places)
            jacobian[where] = column / sigma
        return residuals, jacobian

    @np.errstate(all="ignore")
    def _nearest(self, points: Floats) -> tuple[Floats, dict[str, Any], Any]:
        """The residuals, the values where the curve is nearest, and the errors across it there."""
        curve, across = self.curve, self.sample.sigma_x
        values = {name: points[..., at] for name, at in zip(curve.names, self.places, strict=True)}
        values |= self.sample.columns
        gaps = (self.observed - curve(values)) / self.sigma
        if across is None:
            return gaps, values, self.sigma
        # Gauss-Newton steps for each row's move along x, counted in its errors.
        name, x = self.model.predictors[0].name, self.sample.x[0]
        moves, reach = np.zeros_like(gaps), np.ones_like(gaps)
        for _ in range(100):
            tilt = curve.steepness(values) * across / self.sigma
            step = reach * (tilt * gaps - moves) / (1 + tilt**2)
            if not (abs(step) > 1e-9 * np.hypot(gaps, moves) + 1e-300).any():
                break
            moved = (
                self.observed - curve({**values, name: x + (moves + step) * across})
            ) / self.sigma
            nearer = np.hypot(moved, moves + step) < np.hypot(gaps, moves)
            moves, gaps = np.where(nearer, moves + step, moves), np.where(nearer, moved, gaps)
            reach, values[name] = np.where(nearer, reach, reach / 8), x + moves * across
        signed = np.copysign(np.hypot(gaps, moves), gaps + tilt * moves)
        return signed, values, self.sigma * np.hypot(1, tilt)


@np.errstate(all="ignore")
def descend(
    objective: Objective, points: Floats, held: Any = False, enough: float = 0, steps: int = 200
) -> tuple[Floats, Floats, Any]:
    """Levenberg-Marquardt within the bounds: the points, their sums, and whether they settled.

    `held` marks entries that stay as they are. A point rests when less than `enough` is to gain.
    """
    points = points.clip(objective.low, objective.high)
    held = np.broadcast_to(held, points.shape)
    sums, gains = np.full((2, len(points)), np.inf)
    damping, moving = np.full(len(points), 1e-9), np.arange(len(points))
    for _ in range(steps):
        here = points[moving]
        residuals, jacobian = objective.linearised(here)
        sums[moving] = height(residuals)
        pull = np.vecdot(jacobian.mT, residuals[:, None])
        pressed = np.where(pull < 0, here <= objective.low, here >= objective.high)
        sizes = abs(jacobian).max(axis=-2)
        scales = np.where(held[moving] | pressed | ~(sizes > 1e-300), 0, 1 / sizes)
        left, singular, right = np.linalg.svd(np.nan_to_num(jacobian * scales[:, None]), False)
        parts = np.vecdot(left.mT, residuals[:, None]) * (singular > 1e-14)
        gains[moving] = height(parts)
        going = (gains[moving] > enough + 1e-18 * sums[moving]) & np.isfinite(sums[moving])
        if not going.any():
            break
        # Several dampings at once cost little more than one.
        dampings = damping[moving, None] * _TRIES
        factors = singular[:, None] / (singular[:, None] ** 2 + dampings[..., None])
        trials = here[:, None] + (factors * parts[:, None]) @ right * scales[:, None]
        trials = trials.clip(objective.low, objective.high)
        after = height(objective.residuals(trials))
        pick = np.arange(len(moving)), after.argmin(axis=1)
        better = going & (after[pick] < sums[moving])
        points[moving[better]], sums[moving[better]] = trials[pick][better], after[pick][better]
        damping[moving] = np.where(better, dampings[pick].clip(1e-24), damping[moving] * 1e8)
        if not len(moving := moving[going & (damping[moving] < 1e9)]):
            break
    floor = height(1e-12 * objective.observed / objective.sigma)
    return points, sums, gains <= enough + 1e-8 * sums + floor


_TRIES = np.array([1e-4, 1e-2, 1, 1e2, 1e4])


def height(residuals: Floats) -> Floats:
    """The sum of squares, with infinity for NaN."""
    return np.asarray(np.fmin(np.vecdot(residuals, residuals), np.inf))

"""The least sum of squares, and what its neighbourhood says about the errors."""

from dataclasses import dataclass, replace
from functools import cached_property
from math import inf, nan, sqrt
from typing import Any

import numpy as np

from derive.fitting.objective import Objective, height
from derive.fitting.student import t_beyond
from derive.tables import Floats


@dataclass(frozen=True)
class Minimum:
    """`residuals` are in units of the rows' errors. A fit of several groups has one minimum."""

    objective: Objective
    point: Floats
    residuals: Floats

    @classmethod
    def at(cls, objective: Objective, point: Floats) -> "Minimum":
        return cls(objective, point, objective.residuals(point))

    @cached_property
    def rss(self) -> float:
        return float(height(self.residuals))

    @property
    def freedom(self) -> int:
        return len(self.residuals) - len(self.point)

    @property
    def deviation(self) -> float:
        """The standard deviation of a residual: 1 if the errors are known, or else the scatter."""
        if self.objective.sample.absolute:
            return 1.0
        return sqrt(self.rss / self.freedom) if self.freedom > 0 else nan

    @property
    def is_exact(self) -> bool:
        """Whether the residuals are no more than rounding."""
        return bool(self.rss <= height(1e-11 * self.objective.observed / self.objective.sigma))

    def quantile(self, confidence: float) -> float:
        """How many standard errors reach to either end of an interval."""
        return t_beyond(1 - confidence, inf if self.objective.sample.absolute else self.freedom)

    @cached_property
    def root(self) -> Floats:
        """The covariance is this times its transpose. It is NaN if the point is not fixed."""
        return self.deviation * _decomposed(self.objective, self.point)[1]

    @property
    def tangents(self) -> Floats:
        """Orthonormal columns for the ways in which the parameters can move the residuals."""
        return self._centred[1]

    def spread(self, values: dict[str, Any], places: list[int]) -> Floats:
        """The standard error of the curve, with these entries of the point as its parameters."""
        origin, _, inverse = self._centred
        for symbol, at in zip(self.objective.model.predictors, origin, strict=True):
            values = {**values, symbol.name: values[symbol.name] - at}
        gradient = np.broadcast_arrays(*self.objective.curve.gradient(values), *values.values())
        moves = np.stack(gradient[: len(places)], axis=-1) @ inverse[places]
        return np.asarray(self.deviation * np.linalg.norm(moves, axis=-1))

    @cached_property
    def _centred(self) -> tuple[list[float], Floats, Floats]:
        """A polynomial in timestamps has the same tangents as a centred one, which keeps digits."""
        objective, sample = self.objective, self.objective.sample
        plain = objective.is_quadratic and objective.places.shape[1] == 1
        origin = [
            float(x.mean()) if plain and objective.curve.has_free_origin else 0 for x in sample.x
        ]
        return origin, *_decomposed(replace(objective, sample=sample.shifted(origin)), self.point)


@np.errstate(all="ignore")
def _decomposed(objective: Objective, point: Floats) -> tuple[Floats, Floats]:
    """Orthonormal columns that span the Jacobian, and the matrix that turns it into them."""
    jacobian = objective.linearised(point)[1]
    sizes = abs(jacobian).max(axis=0)
    left, singular, right = np.linalg.svd(np.nan_to_num(jacobian / sizes), full_matrices=False)
    regular = singular[-1] > 1e-14 * singular[0] and len(singular) == len(point)
    return left, right.T / singular / sizes[:, None] if regular else np.full((len(point),) * 2, nan)

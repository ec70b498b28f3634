"""A model's right side as a function of its predictors and its parameters."""

from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from derive.fitting.arrays import Values, evaluate, slope
from derive.fitting.sample import Sample
from derive.leastsq import Model
from derive.programs import is_periodic
from derive.tables import Floats


class Curve:
    """Both sides of a model, with the values of its known constants put in."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.response, self.formula = model.valued(model.response), model.valued(model.formula)
        self.names = [symbol.name for symbol in model.parameters]
        self.has_waves = is_periodic(model)

    def __call__(self, values: Values) -> Any:
        return evaluate(self.formula, values)

    @cached_property
    def text(self) -> str:
        return str(self.model)

    def observed(self, sample: Sample) -> Floats:
        """The left side in each row."""
        return np.asarray(evaluate(self.response, sample.columns))

    def gradient(self, values: Values) -> list[Any]:
        """The derivative by each parameter."""
        return [slope(self.formula, symbol, values) for symbol in self.model.parameters]

    def steepness(self, values: Values) -> Any:
        """The derivative by the first predictor."""
        return slope(self.formula, self.model.predictors[0], values)

    @cached_property
    def has_free_origin(self) -> bool:
        """Whether other parameters make up for a new origin of x, as in a polynomial or a decay.

        They do if the derivative by each predictor is a combination of those by the parameters.
        """
        random, count = np.random.default_rng(0), 2 * len(self.names) + 8
        values: dict[str, Any] = {name: random.uniform(0.5, 1.5) for name in self.names}
        values |= {s.name: random.uniform(0.1, 3, count) for s in self.model.predictors}
        moves = [slope(self.formula, symbol, values) for symbol in self.model.predictors]
        columns = np.column_stack(
            np.broadcast_arrays(*self.gradient(values), *moves, np.ones(count))
        )
        if not np.isfinite(columns).all() or len(self.names) > 12:
            return False
        known, rest = columns[:, : len(self.names)], columns[:, len(self.names) : -1]
        left = rest - known @ np.linalg.lstsq(known, rest)[0]
        return bool(abs(left).max() < 1e-11 * abs(rest).max())


curve_of = lru_cache(maxsize=64)(Curve)

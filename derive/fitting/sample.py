"""The numbers that a model is fitted to."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from derive.tables import Floats, Rows


@dataclass(frozen=True)
class Series:
    """The values of one of the model's symbols, and the header that they stood under."""

    symbol: str
    header: str
    name: str
    unit: str
    values: Floats
    typed: Mapping[float, str] = field(default_factory=dict)  # the first cells of a text file

    @property
    def spans_decades(self) -> bool:
        """Whether the values are more even in their logarithms, as in a dilution series."""
        values = self.values[:: len(self.values) // 1000 + 1]
        positive = np.unique(values[values > 0])
        if values.min() < 0 or len(positive) < 4 or positive[-1] < 100 * positive[0]:
            return False
        return bool(np.median(positive) < 0.15 * positive[-1])


@dataclass(frozen=True)
class Sample:
    """`rows` count from 1, as in the file. `weights` multiply the squared residuals."""

    source: str
    predictors: list[Series]
    response: Series
    weights: Floats | None
    rows: Rows
    notes: list[str]
    absolute: bool = False  # whether a weight is 1/σ² itself, and not only in proportion to it
    sigma_x: Floats | None = None  # the predictor's errors, on the scale that the weights set
    groups: Rows | None = None  # for each row, a place in `labels`
    labels: Sequence[str] = ()
    warnings: Sequence[str] = ()

    @property
    def x(self) -> list[Floats]:
        return [series.values for series in self.predictors]

    @property
    def columns(self) -> dict[str, Floats]:
        return {series.symbol: series.values for series in (*self.predictors, self.response)}

    def only(self, kept: Any) -> "Sample":
        """The rows that a mask, a slice or an array of places picks."""
        *x, y = (replace(s, values=s.values[kept]) for s in (*self.predictors, self.response))
        arrays = {name: getattr(self, name) for name in ("weights", "rows", "sigma_x", "groups")}
        picked = {name: array[kept] for name, array in arrays.items() if array is not None}
        return replace(self, predictors=x, response=y, **picked)

    def shifted(self, origin: Sequence[float]) -> "Sample":
        """The sample with each predictor measured from a new origin."""
        pairs = zip(self.predictors, origin, strict=True)
        return replace(self, predictors=[replace(s, values=s.values - at) for s, at in pairs])

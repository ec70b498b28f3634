"""An unknown from its reading: where the fitted curve has that height."""

from __future__ import annotations

from collections.abc import Callable
from math import inf, nan, sqrt
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from derive.errors import DeriveError
from derive.fitting.arrays import evaluate, slope
from derive.fitting.curves import curve_of
from derive.fitting.predictions import curve_error, reading_error
from derive.tables import Floats
from derive.terms import sub

if TYPE_CHECKING:
    from derive.fitting.fits import Fit

Function = Callable[[Floats], Any]
_OUTWARD = np.concatenate([[0], np.geomspace(1e-9, 1e9, 1500)])


class Inversion(NamedTuple):
    """`y` is the mean of the readings. If there is a `problem`, the rest is NaN."""

    y: float
    readings: int
    x: float = nan
    standard_error: float = nan
    interval: tuple[float, float] = (nan, nan)
    extrapolated: bool = False
    problem: str | None = None


@np.errstate(all="ignore")
def invert(fit: Fit, readings: list[float]) -> Inversion:
    """On a straight line the interval is x ± t · error. On a curve, the band is inverted too."""
    model, curve = fit.model, curve_of(fit.model)
    if len(model.predictors) > 1 or not readings:
        raise DeriveError("an unknown needs a reading, and a model with one predictor")
    (symbol,), (data,), count = model.predictors, fit.sample.x, len(readings)
    low, high, mean = float(data.min()), float(data.max()), sum(readings) / count

    def at(x: Any) -> dict[str, Any]:
        return {symbol.name: np.asarray(x)[..., None], model.measured.name: readings}

    def gap(x: Floats) -> Any:
        return fit.predict(x) - evaluate(curve.response, at(x)).mean(axis=-1)

    def error(x: Any) -> Any:
        values = {symbol.name: np.asarray(x)}
        return np.hypot(curve_error(fit, values), reading_error(fit, values) / sqrt(count))

    def tilt(x: Any) -> Any:
        return slope(sub(curve.formula, curve.response), symbol, at(x) | fit.parameters)

    grid = np.union1d(np.linspace(low, high, 500), data[:: len(data) // 500 + 1])
    found = _zeros(gap, grid)
    if not found:
        beyond = [_first_zero(gap, low, low - high)[0], _first_zero(gap, high, high - low)[0]]
        found = sorted(filter(np.isfinite, beyond), key=lambda x: abs(x - (low + high) / 2))[:1]
    if len(found) != 1:
        places = ", ".join(f"{x:.4g}" for x in found[:4])
        problem = f"has this height more than once, at {places}" if found else "never gets there"
        return Inversion(mean, count, problem=f"the curve {problem}")
    x, quantile = found[0], fit.quantile
    spread = float(error(x) / abs(np.mean(tilt(x))))
    ends = x - quantile * spread, x + quantile * spread
    if spread > 1e-9 * (high - low) and np.ptp(tilt(grid)) != 0:

        def room(x: Floats) -> Any:
            return quantile * error(x) - abs(gap(x))

        ends = max(_first_zero(room, x, -spread)), min(_first_zero(room, x, spread))
    return Inversion(mean, count, x, spread, ends, not low <= x <= high)


def _first_zero(function: Function, start: float, unit: float) -> tuple[float, float]:
    """The nearest zero this way, before any pole, and the end of the domain. Infinite for none."""
    grid = start + unit * _OUTWARD
    # A domain often ends at 0, so look closely there.
    if start * unit < 0:
        grid = np.concatenate([grid, start * np.geomspace(1e-30, 1, 300), [0]])
    grid = grid[abs(grid - start).argsort()]
    signs = np.sign(function(grid))
    turn = np.flatnonzero(signs != signs[0])[:1]
    found = _zeros(function, grid[turn[0] - 1 : turn[0] + 1]) if len(turn) else []
    defined = grid[np.isfinite(signs).cumprod() > 0]
    edge = float(defined[-1]) if 0 < len(defined) < len(grid) else inf * unit
    return found[0] if found else inf * unit, edge


def _zeros(function: Function, grid: Floats) -> list[float]:
    """Where the function is 0 between neighbours of the grid. A pole changes the sign too."""
    values = function(grid)
    turns = np.flatnonzero(np.sign(values[:-1]) * np.sign(values[1:]) < 0)
    near, far, sign = grid[turns], grid[turns + 1], np.sign(values[turns])
    for _ in range(60 * bool(len(turns))):
        middle = (near + far) / 2
        same = np.sign(function(middle)) == sign
        near, far = np.where(same, middle, near), np.where(same, far, middle)
    small = abs(function(near)) <= 1e-3 * abs(np.diff(values)[turns])
    return sorted([*grid[values == 0].tolist(), *near[small].tolist()])

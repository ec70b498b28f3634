"""The fitted curve with its bands."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from derive.tables import Floats

if TYPE_CHECKING:
    from derive.fitting.fits import Fit


class Prediction(NamedTuple):
    """`confidence` is the band for the curve, and `prediction` that for one new reading."""

    x: Any
    y: Any
    standard_error: Any
    confidence: tuple[Any, Any]
    prediction: tuple[Any, Any]
    extrapolated: Any


@np.errstate(all="ignore")
def predict(fit: Fit, x: dict[str, Floats]) -> Prediction:
    y, error = fit.predict(*x.values()), curve_error(fit, x)
    near, far = fit.quantile * error, fit.quantile * np.hypot(error, reading_error(fit, x))
    pairs = zip(x.values(), fit.sample.x, strict=True)
    outside = np.any([(at < data.min()) | (at > data.max()) for at, data in pairs], axis=0)
    at = [_plain(values) for values in x.values()]
    return Prediction(
        at if len(at) > 1 else at[0], _plain(y), _plain(error),
        (_plain(y - near), _plain(y + near)), (_plain(y - far), _plain(y + far)), _plain(outside),
    )  # fmt: skip


def curve_error(fit: Fit, x: dict[str, Floats]) -> Floats:
    """The standard error of the curve, to first order in the parameters."""
    return fit.minimum.spread(x | fit.parameters, list(fit.places or range(len(fit.parameters))))


def reading_error(fit: Fit, x: dict[str, Floats]) -> Any:
    """The standard deviation of a new reading. With weights, that of the rows on either side."""
    sample, deviation = fit.sample, fit.minimum.deviation
    if sample.weights is None:
        return deviation
    if len(x) > 1:
        return deviation * np.sqrt(np.mean(1 / sample.weights))
    levels, which = np.unique(sample.x[0], return_inverse=True)
    variances = np.bincount(which, 1 / sample.weights) / np.bincount(which)
    return deviation * np.interp(x[sample.predictors[0].symbol], levels, np.sqrt(variances))


def _plain(values: Any) -> Any:
    return values if np.ndim(values) else np.asarray(values).item()

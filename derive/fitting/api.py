"""`derive.fit`."""

from collections.abc import Mapping, Sequence
from dataclasses import fields, replace
from typing import Any
from warnings import warn

import numpy as np

from derive.errors import DeriveError
from derive.fitting.choices import EVERYTHING, Choices, Spread, finite
from derive.fitting.fits import Fit, Questions, fit_sample
from derive.fitting.groups import Groups, fit_groups
from derive.fitting.loading import load
from derive.fitting.sample import Sample
from derive.leastsq.model import Known, Model
from derive.leastsq.spelling import texts

_CHOICES = {each.name for each in fields(Choices)}


class FitWarning(UserWarning):
    """A fit that should not be trusted as it stands."""


def fit(
    model: Any,
    data: Any,
    start: Mapping[str, Any] | None = None,
    *,
    x: str | Sequence[str] | None = None,
    known: Known = (),
    form: str | None = None,
    bounds: Any = (),
    sigma_x: Spread = None,
    deming: float | None = None,
    by: str | None = None,
    shared: str | Sequence[str] = (),
    confidence: float = 0.95,
    predict: Any = (),
    invert: Any = (),
    derived: Any = (),
    against: Any = (),
    quiet: bool = False,
    **choices: Any,
) -> Any:
    """Fit a model, by name or in LaTeX, to a file, a mapping of columns or a data frame.

    `columns`, `where`, `rows`, `sheet` and the like choose the data, and `sigma` or `weights` weigh
    them. The result is a `Fit`, or with `by` the `Groups`. A doubtful fit comes with a `FitWarning`
    unless `quiet`; where there is no fit, `DeriveError`.

    >>> line = fit("line", {"t (s)": [0, 1, 2, 3], "s (m)": [0.1, 1.9, 4.1, 5.9]})
    >>> round(line.parameters["m"], 2), line.units["m"], round(line.invert(3).x, 2)
    (1.96, 'm/s', 1.5)
    """
    if strangers := choices.keys() - _CHOICES:
        raise DeriveError(f"fit has no option {min(strangers)!r}")
    if not 0 < (level := finite(confidence, "take a confidence of")) < 1:
        raise DeriveError(f"a confidence is between 0 and 1, as in 0.95, not {confidence}")
    rivals = [against] if isinstance(against, Model) else against
    asked = Questions(
        level,
        _numbers(predict, "predict at"),
        _numbers(invert, "invert"),
        texts(derived, "a derived quantity"),
        [*rivals] if isinstance(rivals, list | tuple) else texts(rivals, "a model"),
    )
    part = Choices(**choices) if choices else EVERYTHING
    model, sample = load(model, data, x, known, part, sigma_x=sigma_x, by=by)
    sample, common = _with_errors_in_x(model, sample, deming), texts(shared, "shared")
    result: Fit | Groups
    if by is not None:
        result = fit_groups(model, sample, common, start, form, bounds, asked)
    elif common:
        raise DeriveError("parameters are shared among groups: name their column with --by")
    else:
        result = fit_sample(model, sample, start, form, bounds, asked)
        if asked.has_extras:
            _ = result.predictions, result.quantities, result.rivals  # a bad question fails here
    for warning in () if quiet else result.warnings:
        warn(warning, FitWarning, stacklevel=2)
    return result


def _numbers(items: Any, purpose: str) -> list[list[float]]:
    """A number, or several items of which each is a number or several."""
    return [[finite(number, purpose) for number in _several(item)] for item in _several(items)]


def _several(item: Any) -> Any:
    return item if np.iterable(item) and not isinstance(item, str) else [item]


def _with_errors_in_x(model: Model, sample: Sample, deming: float | None) -> Sample:
    """`deming` is the variance of the errors in y over that in x, with their size left open."""
    if deming is None and sample.sigma_x is None:
        return sample
    if len(model.predictors) > 1 or model.predictors[0] in model.response.free:
        raise DeriveError("errors in x need a model with one predictor, on its right side alone")
    if deming is None:
        if not sample.absolute:
            raise DeriveError("--sigma-x needs --sigma too. For a ratio of errors, use --deming")
        return sample
    if sample.sigma_x is not None or (ratio := finite(deming, "take a ratio of")) <= 0:
        raise DeriveError("--deming takes a positive ratio, and stands in place of --sigma-x")
    weights = np.ones(len(sample.rows)) if sample.weights is None else sample.weights
    return replace(sample, sigma_x=(weights * ratio) ** -0.5)

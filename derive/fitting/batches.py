"""Many groups at once, through the generated `fit_many`."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Any

import numpy as np

from derive import programs
from derive.fitting.arrays import evaluate
from derive.fitting.curves import curve_of
from derive.fitting.doubts import may_warn
from derive.fitting.mirrors import preferred
from derive.fitting.objective import height
from derive.fitting.running import is_only_noise, least_squares, run
from derive.fitting.sample import Sample
from derive.leastsq import Model
from derive.tables import Floats, Rows


@np.errstate(all="ignore")
def plain_fits(
    model: Model, sample: Sample, groups: Sequence[Rows], start: Mapping[str, float]
) -> Floats:
    """For each group its estimates, their errors and R². NaN for one that needs a fit of its own.

    That is any group whose single fit might search further, choose a mirror image, or warn.
    """
    curve, counts = curve_of(model), np.array([len(rows) for rows in groups])
    # Short groups are padded with rows of weight 0. A very long one is cut, and then set aside.
    width = min(counts.max(), 4 * int(counts.mean()))
    used = np.arange(width) < counts[:, None]
    firsts = counts.cumsum() - counts
    rows = np.concatenate(groups)[firsts[:, None] + np.minimum(range(width), counts[:, None] - 1)]
    *x, y = (values[rows] for values in sample.columns.values())
    x = [each[0] if (each == each[0]).all() else each for each in x]
    weights = used * (1.0 if sample.weights is None else sample.weights[rows])
    options: dict[str, Any] = {} if sample.weights is None and used.all() else {"weights": weights}
    guess = dict(start)
    if not start and (len(model.nonlinear) > 2 or curve.has_waves):
        # The program would search each set alone, and groups are mostly alike.
        guess = least_squares(model, sample.only(max(groups, key=len)), {}).parameters
    if guess and not model.is_linear:
        options["start"] = [guess.get(name, np.nan) for name in curve.names]
    fits = programs.load(model, many=True).fit_many(*x, y, **options)

    freedom = counts - len(curve.names)
    errors = fits.standard_errors
    if sample.absolute:
        errors = errors / np.sqrt(fits.rss / freedom)[:, None]
    values = dict(zip(curve.names, fits.parameters.T[..., None], strict=True))
    values |= dict(zip(sample.columns, (*x, y), strict=True))
    observed, roots = evaluate(curve.response, values), np.sqrt(weights)
    mean = np.vecdot(weights, observed) / weights.sum(axis=1)
    r_squared = 1 - fits.rss / height(roots * (observed - mean[:, None]))
    chi_square = fits.rss / freedom * sample.absolute
    plain = (fits.status == 0) & (counts <= width) & (freedom > 0) & np.isfinite(errors).all(axis=1)
    plain &= ~may_warn(model, fits.parameters, errors, r_squared, chi_square)
    if model.is_linear:
        first = run(model, sample.only(groups[plain.argmax()])).result
        if first and not first.centred:
            r_squared = 1 - fits.rss / height(roots * observed)
    else:
        order = np.broadcast_to(np.where(used, x[0], np.inf).argsort(axis=-1), y.shape)
        residuals = np.take_along_axis(roots * (observed - curve(values)), order, axis=1)
        plain &= is_only_noise(model, r_squared, lambda: residuals)
        plain &= _as_preferred(model, sample, groups, fits.parameters, plain, start)
    table = np.column_stack([fits.parameters, errors, r_squared])
    return np.where(plain[:, None], table, np.nan)


def _as_preferred(
    model: Model,
    sample: Sample,
    groups: Sequence[Rows],
    parameters: Floats,
    plain: Any,
    start: Mapping[str, float],
) -> Any:
    """Groups whose estimates have the same signs and order stand or fall together."""
    names = curve_of(model).names
    pairs = combinations((names.index(name) for name in start), 2)
    signs = [*(parameters.T < 0), *(parameters[:, a] < parameters[:, b] for a, b in pairs)]
    if curve_of(model).has_waves:
        signs += [*(abs(parameters.T) > np.pi)]
    kinds, right = np.packbits(signs, axis=0).T, np.zeros(len(groups), bool)
    waiting = plain.copy()
    while waiting.any():
        k = waiting.argmax()
        alike = (kinds == kinds[k]).all(axis=1)
        values = dict(zip(names, parameters[k].tolist(), strict=True))
        right[alike] = not preferred(model, sample.only(groups[k]), values, start)
        waiting &= ~alike
    return right

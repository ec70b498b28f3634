"""Rows and patterns that deserve a second look. Together they mark about 1 in 50 good fits."""

from __future__ import annotations

from collections.abc import Iterator
from math import sqrt
from typing import TYPE_CHECKING

import numpy as np

from derive.fitting.minimum import Minimum
from derive.fitting.objective import Objective
from derive.fitting.sample import Sample, Series
from derive.fitting.student import t_beyond
from derive.tables import Floats

if TYPE_CHECKING:
    from derive.fitting.fits import Fit

CHANCE = 0.01  # of each test, on good data
MANY = 20_000  # rows, beyond which a part shows the pattern, and no one row has leverage


@np.errstate(all="ignore")
def flags_for(fit: Fit) -> list[str]:
    minimum, sample = fit.minimum, fit.sample
    if len(sample.rows) < len(fit.parameters) + 2 or minimum.is_exact:
        return []
    if fit.places:  # a group that shares parameters is judged by its own rows
        minimum = Minimum.at(Objective.of(fit.model, sample), minimum.point[[*fit.places]])
    some, every = minimum, slice(None, None, len(sample.rows) // MANY + 1)
    if every.step > 1:
        objective = Objective.of(fit.model, sample.only(every))
        some = Minimum(objective, minimum.point, minimum.residuals[every])
    # What a bound or another group keeps the curve from taking up is no fault of the rows.
    freed = some.residuals - some.tangents @ (some.residuals @ some.tangents)
    leverages = np.vecdot(some.tangents, some.tangents)
    residuals = freed
    if every.step > 1:
        residuals, leverages = minimum.residuals, np.zeros(len(sample.rows))
    flags = [*_outliers(sample, residuals, leverages, minimum.freedom)]
    if not flags and (pattern := _pattern(some, freed)):
        flags.append(f"The residuals {pattern}, so the model may miss something.")
    return [*flags, *_remote(fit, leverages)]


def _outliers(sample: Sample, residuals: Floats, leverages: Floats, freedom: int) -> Iterator[str]:
    """Residuals beside the scatter of the other rows, with Bonferroni's correction."""
    sizes = abs(residuals) / np.sqrt(np.where(leverages < 1 - 1e-9, 1 - leverages, np.inf))
    others = np.sqrt((residuals @ residuals - sizes**2).clip(0) / (freedom - 1))
    tail = CHANCE / len(sizes)
    flagged = sizes > t_beyond(tail, freedom - 1) * others
    if sample.absolute:
        # σ is the measure, unless the other rows scatter far more too.
        flagged = (sizes > t_beyond(tail)) & (flagged | (others < 1.5))
        others = np.maximum(others, 1)
    sizes /= others
    for k in sorted(np.flatnonzero(flagged), key=lambda k: -sizes[k])[:5]:
        far = f"{sizes[k]:.2g} standard deviations" if sizes[k] < 99 else "far"
        yield f"Row {sample.rows[k]} may be an outlier: it lies {far} from the curve."


def _remote(fit: Fit, leverages: Floats) -> Iterator[str]:
    """A row that pulls the curve to itself, and that stands apart from the rest of the design."""
    k, predictors = int(leverages.argmax()), fit.sample.predictors
    if leverages[k] < 0.5:
        return
    average = len(fit.parameters) / len(leverages)
    if (
        _stands_apart(predictors[0], k)
        if len(predictors) == 1
        else leverages[k] > max(0.9, 4 * average)
    ):
        yield (
            f"Row {fit.sample.rows[k]} has great leverage ({leverages[k]:.2f}): "
            "it lies far from the rest, and the fit hangs on it."
        )


def _stands_apart(series: Series, k: int) -> bool:
    x, rest = series.values[k], np.unique(np.delete(series.values, k))
    if len(rest) < 4 or abs(rest - x).min() < max(1.5, 9 / (len(rest) - 1)) * np.ptp(rest):
        return False
    # The last of a dilution series is just one more step.
    steps = np.diff(np.log(rest[rest > 0]))
    return not (x > 0 and len(steps) and abs(np.log(x / rest[-1])) < 1.5 * np.median(steps))


def _pattern(minimum: Minimum, residuals: Floats) -> str:
    """An F test for the simplest bend that the model lacks, and a test of serial correlation."""
    predictors, tangents = minimum.objective.sample.predictors, minimum.tangents
    if len(predictors) > 1:
        across = minimum.objective.observed - minimum.residuals * minimum.objective.sigma
    else:
        across = (series := predictors[0]).values
        if not minimum.objective.model.is_linear and series.spans_decades:
            across = np.log(np.maximum(across, across[across > 0].min() / 3))
    degree = 2 if len(predictors) > 1 else min(len(minimum.point), 12)
    scaled = np.nan_to_num(2 * (across - across.min()) / np.ptp(across) - 1)
    powers = np.polynomial.legendre.legvander(scaled, degree)
    bends, sizes, _ = np.linalg.svd(powers - tangents @ (tangents.T @ powers), full_matrices=False)
    total, explained = residuals @ residuals, (bends[:, 0] @ residuals) ** 2
    f = explained / max(total - explained, 1e-300) * (minimum.freedom - 1)
    if sizes[0] > 1e-8 and f > t_beyond(CHANCE, minimum.freedom - 1) ** 2:
        return "bend"
    ordered = residuals[across.argsort(kind="stable")]
    alike = ordered[1:] @ ordered[:-1] / total + len(minimum.point) / len(ordered)
    return "run in stretches of one sign" if alike * sqrt(len(ordered)) > 2.6 else ""

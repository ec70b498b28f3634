"""Fits that go on from the plain one: with bounds, errors in x, or shared parameters."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from derive.errors import DeriveError
from derive.fitting.minimum import Minimum
from derive.fitting.objective import Objective, descend, height
from derive.fitting.running import ESTIMATED, HOPELESS, Outcome, Result, least_squares
from derive.fitting.sample import Sample
from derive.fitting.starts import starts_within
from derive.leastsq import Model
from derive.tables import Floats


def refit(
    model: Model, sample: Sample, start: Mapping[str, float], bounds: Floats | None
) -> tuple[Outcome, Minimum]:
    objective, plain = Objective.of(model, sample, bounds), least_squares(model, sample, start)
    if plain.status in HOPELESS or (bounds is None and plain.status not in ESTIMATED):
        raise refusal(sample, plain)
    starts = [plain.parameters] * bool(plain.parameters)
    point = np.array([*plain.parameters.values()])
    if plain.status != "OK" or (point != point.clip(objective.low, objective.high)).any():
        if bounds is not None and not model.is_linear:
            starts += starts_within(model, sample, bounds, plain.parameters)
    elif sample.sigma_x is None:
        return plain, Minimum.at(objective, point)
    if not starts:
        raise refusal(sample, plain)
    minimum = lowest(objective, ([each[s.name] for s in model.parameters] for each in starts))
    return outcome_of(minimum, sample, [*range(len(model.parameters))]), minimum


def lowest(objective: Objective, starts: Iterable[Any]) -> Minimum:
    """The lowest minimum from these starts. Of equals, the first."""
    points, size = np.array([*starts], float), objective.low.size * len(objective.sample.rows)
    batches = np.array_split(points, min(len(points), len(points) * size // 10**6 + 1))
    points, sums, settled = map(
        np.concatenate, zip(*(descend(objective, b) for b in batches), strict=True)
    )
    best = np.argmax(sums <= sums.min() * (1 + 1e-9))
    source, minimum = objective.sample.source, Minimum.at(objective, points[best])
    if not (settled[best] and np.isfinite(sums[best])):
        raise DeriveError(
            f"{source}: the fit did not converge: try other starting values or bounds"
        )
    if minimum.freedom < 0 or (minimum.freedom > 0 and np.isnan(minimum.root).any()):
        raise DeriveError(f"{source}: the data do not determine the parameters")
    return minimum


def outcome_of(minimum: Minimum, sample: Sample, places: list[int]) -> Outcome:
    """The part of a minimum that concerns these rows, whose parameters are at these places."""
    model, point, root = minimum.objective.model, minimum.point[places], minimum.root[places]
    own = Objective.of(model, sample)
    values = dict(zip(own.curve.names, point.tolist(), strict=True))
    left = height((own.observed - own.curve(sample.columns | values)) / own.sigma)
    total = own.about_the_mean
    r_squared = float(1 - left / total) if total else np.nan
    result = Result(model, values, root @ root.T, float(height(own.residuals(point))), r_squared)
    ends = minimum.objective.low[places], minimum.objective.high[places]
    notes = [
        f"{name} is at its bound, so go by the intervals, and not by the standard errors."
        for (name, value), *limits in zip(values.items(), *ends, strict=True)
        if value in limits
    ]
    return Outcome(result, values, notes=tuple(notes))


def refusal(sample: Sample, outcome: Outcome) -> DeriveError:
    last = f" (the last estimate, not to be trusted, was {outcome})" * bool(outcome.result)
    return DeriveError(f"{sample.source}: {outcome.reason}{last}")

"""Several models on the same rows: Akaike's criterion, and an F test for nested ones."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from math import exp, hypot, inf, isfinite, log, nan, sqrt
from typing import TYPE_CHECKING

import numpy as np

from derive.errors import DeriveError
from derive.fitting.arrays import special
from derive.fitting.loading import model_for
from derive.fitting.running import least_squares
from derive.fitting.sample import Sample
from derive.fitting.scales import on_scale
from derive.leastsq import Model
from derive.leastsq.model import symbols_written
from derive.tables import Floats
from derive.terms import latex, substitute

if TYPE_CHECKING:
    from derive.fitting.fits import Fit


@dataclass(frozen=True)
class Rival:
    """`weight` is Akaike's. `f` and `probability` test it against the first model, if nested."""

    model: str
    parameters: dict[str, float] = field(default_factory=dict)
    rss: float = nan
    aicc: float = nan
    weight: float = nan
    f: float = nan
    probability: float = nan
    problem: str | None = None


def compare(
    fit: Fit, specs: Sequence[str | Model], fit_sample: Callable[[Model, Sample], Fit]
) -> list[Rival]:
    if fit.places:
        raise DeriveError("models cannot be compared while groups share parameters")
    rivals = [_rival(fit)]
    for spec in specs:
        model, sample = _on_the_same_rows(fit, spec)
        try:
            other = fit_sample(model, sample)
        except DeriveError as error:
            problem = str(error).removeprefix(f"{sample.source}: ")
            rivals.append(Rival(model.name or str(model), problem=problem))
        else:
            f, probability = _f_test(*sorted((fit, other), key=lambda each: len(each.parameters)))
            rivals.append(replace(_rival(other), f=f, probability=probability))
    least = min((rival.aicc for rival in rivals if rival.aicc == rival.aicc), default=nan)
    odds = [1.0 if rival.aicc == least else exp((least - rival.aicc) / 2) for rival in rivals]
    total = sum(filter(isfinite, odds)) or nan
    return [replace(rival, weight=k / total) for rival, k in zip(rivals, odds, strict=True)]


def _on_the_same_rows(fit: Fit, spec: str | Model) -> tuple[Model, Sample]:
    """The other model, and the sample under its letters."""
    own, sample = fit.model, fit.sample
    names = [symbol.name for symbol in own.columns]
    written = () if isinstance(spec, Model) else symbols_written(spec)
    known = {s.name: latex(v) for s, v in own.known.items() if v is not None and s in written}
    model = model_for(spec, None, known, names)
    by_name = {series.symbol: series for series in sample.predictors}
    if len(by_name) == len(model.predictors) == 1:
        by_name = {model.predictors[0].name: sample.predictors[0]}
    if lacking := [s.name for s in model.predictors if s.name not in by_name]:
        raise DeriveError(f"--against {spec}: {lacking[0]} is no predictor of the first model")
    renamed = {s: own.predictors[names.index(by_name[s.name].symbol)] for s in model.predictors}
    if substitute(model.response, renamed | {model.measured: own.measured}) != own.response:
        raise DeriveError(
            f"--against {spec}: the residuals of {model.response} cannot be compared with those "
            f"of {own.response}. Give both models the same left side"
        )
    predictors = [replace(by_name[s.name], symbol=s.name) for s in model.predictors]
    response = replace(sample.response, symbol=model.measured.name)
    scaled = on_scale(model, replace(sample, predictors=predictors, response=response, warnings=()))
    if not np.array_equal(scaled.response.values, response.values):
        raise DeriveError(f"--against {spec}: it needs {response.symbol} on another scale")
    return model, scaled


def _rival(fit: Fit) -> Rival:
    """Unless σ is known, the variance counts as a parameter."""
    rows, count = len(fit.sample.rows), len(fit.parameters) + (not fit.sample.absolute)
    scatter = rows * log(fit.rss / rows) if fit.rss else -inf
    penalty = 2 * count * rows / (rows - count - 1) if rows > count + 1 else nan
    aicc = (fit.rss if fit.sample.absolute else scatter) + penalty
    problem = fit.warnings[0].rstrip(".") if not fit.asked.against and fit.warnings else None
    return Rival(fit.model.name or str(fit.model), fit.parameters, fit.rss, aicc, problem=problem)


def _f_test(small: Fit, large: Fit) -> tuple[float, float]:
    """With known σ, the fall in χ² is tested itself."""
    extra, freedom = len(large.parameters) - len(small.parameters), large.degrees_of_freedom
    if not (extra and freedom > 0 and large.rss > 0 and _lies_within(small, large)):
        return nan, nan
    fall = max(small.rss - large.rss, 0)
    if small.sample.absolute:
        return fall / extra, float(special().chdtrc(extra, fall))
    f = fall / extra / (large.rss / freedom)
    return f, float(special().fdtrc(extra, freedom, f))


def _lies_within(small: Fit, large: Fit) -> bool:
    """Whether the larger model can draw the smaller one's curve, between the rows as well."""
    random, count = np.random.default_rng(0), 40 + 4 * len(large.parameters)
    rows, share = random.integers(len(large.sample.rows), size=(2, count)), random.random(count)

    def between(values: Floats) -> Floats:
        return np.asarray(share * values[rows[0]] + (1 - share) * values[rows[1]])

    curve = small.predict(*map(between, small.sample.x))
    predictors = [replace(s, values=between(s.values)) for s in large.sample.predictors]
    drawn = Sample("", predictors, replace(large.sample.response, values=curve), None, rows[0], [])
    model = replace(large.model, response=large.model.measured)
    return sqrt(least_squares(model, drawn, {}).rss) <= 1e-11 * hypot(*curve)

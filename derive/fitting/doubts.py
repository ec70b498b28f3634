"""What a user should be told before trusting a fit."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from math import isfinite, isnan, log
from typing import TYPE_CHECKING, Any

import numpy as np

from derive.fitting.arrays import evaluate
from derive.fitting.curves import curve_of
from derive.fitting.objective import Objective, height
from derive.fitting.sample import Sample
from derive.leastsq import Model
from derive.tables import Floats
from derive.terms import Div, Term

if TYPE_CHECKING:
    from derive.fitting.fits import Fit

LOPSIDED = 5  # one arm of an interval, in lengths of the other


def warnings_for(fit: Fit) -> Iterator[str]:
    model, outcome, values = fit.model, fit.outcome, fit.parameters
    yield from outcome.warnings
    positive = [name for name, quantity in model.quantities.items() if quantity.positive]
    if outcome.status == "POLE":
        yield "the fitted curve has a pole inside the data."
    elif pole := _pole_outside(model, fit.sample, values, beyond=True):
        yield f"the best fit has {pole}. The model may not suit these data."
    elif negative := [name for name in positive if values.get(name, 0) < 0]:
        yield f"the best fit has negative {listed(negative)}, outside the range of the model."
    if _is_worse_than_the_mean(fit):
        yield f"the fit is worse than the mean of {model.response}. Try another model."
    if weak := _entangled(fit) if model.is_linear else _barely_fixed(fit):
        errors = fit.standard_errors
        spread = {name: "" if isnan(errors[name]) else f" ± {errors[name]:.2g}" for name in weak}
        shown = listed([f"{name} = {values[name]:.3g}{spread[name]}" for name in weak])
        yield f"the data barely fix {shown}; very different values fit about as well."
    freedom = fit.degrees_of_freedom
    if fit.chi_square > 2 * freedom > 0 and fit.chi_square_probability < 1e-3:
        yield (
            f"the scatter is {(fit.chi_square / freedom) ** 0.5:.2g} times what sigma allows, so "
            "the errors are too small. If only the ratios of sigma are known, use --weights."
        )
    for unknown in fit.inversions if fit.asked.invert else ():
        if unknown.problem:
            yield f"no unknown for the reading {unknown.y:g}: {unknown.problem}."


def may_warn(model: Model, values: Floats, errors: Floats, r_squared: Any, chi_square: Any) -> Any:
    """Which of many sound fits `warnings_for` has to see. `chi_square` is per degree of freedom."""
    bottoms = (part.bottom.free for part in model.formula.walk() if isinstance(part, Div))
    signed = {s.name for free in bottoms if free & {*model.predictors} for s in free}
    signed |= {name for name, quantity in model.quantities.items() if quantity.positive}
    negative = (values < 0) & [symbol.name in signed for symbol in model.parameters]
    loose = (errors > 0.5 * abs(values)) & [s in model.nonlinear for s in model.parameters]
    if model.is_linear and not curve_of(model).has_free_origin:
        loose = (errors > abs(values)) & ((errors > abs(values)).sum(axis=1, keepdims=True) > 1)
    return (negative | loose).any(axis=1) | ~(r_squared >= 0) | (chi_square > 2)


def notes_for(fit: Fit) -> Iterator[str]:
    model, sample, form = fit.model, fit.sample, fit.form
    if model.noise:
        yield f"The last term, {model.noise}, is taken as the error, and not as a parameter."
    yield from fit.outcome.notes
    if form:
        yield f"These are the estimates and R² of the line of {form.y} against {form.x}."
        if form.on_one_branch:
            yield "This form holds only within one rise or fall of the curve."
    if sample.sigma_x is not None:
        yield f"Distances to the curve count the errors in both {listed([*sample.columns])}."
    if pole := _pole_outside(model, sample, fit.parameters, beyond=False):
        yield f"The fit has {pole}, short of the data."
    if fit.degrees_of_freedom == 0 and not sample.absolute:
        yield "There are only as many rows as parameters, so the standard errors are undefined."
    if isnan(fit.r_squared):
        yield f"{model.response} does not vary, so R² is undefined."
    if sample.weights is not None and model.response != model.measured:
        yield f"The weights are taken as those of {model.response}, not of {model.measured}."


def _is_worse_than_the_mean(fit: Fit) -> bool:
    if fit.sample.sigma_x is not None or (fit.centred and fit.r_squared >= 0 and not fit.form):
        return False
    objective = Objective.of(fit.model, fit.sample)
    rounding = height(1e-10 * objective.observed / objective.sigma)
    return bool(fit.rss > objective.about_the_mean * (1 + 1e-6) + rounding)


def _barely_fixed(fit: Fit) -> list[str]:
    """Of the parameters with large errors, those whose profile shows that the curve is in doubt.

    A prefactor that is known to a factor of 10 either way only reflects a distant origin.
    """
    suspects = [*fit.outcome.result.weak]
    if not (suspects and np.isfinite(fit.minimum.root).all()):  # with no root there is no profile
        return suspects
    objective = fit.minimum.objective
    bounds = {*objective.low, *objective.high} - {-np.inf, np.inf}
    weak = []
    for name, (low, high) in fit.intervals_of(suspects, 0.95).items():
        value = fit.parameters[name]
        arms = [(value - low, high - value)]
        if low * high > 0 and isfinite(high - low):
            arms.append((log(value / low), log(high / value)))
        even = any(abs(a) <= LOPSIDED * abs(b) and abs(b) <= LOPSIDED * abs(a) for a, b in arms)
        if not (isfinite(high - low) and (even or bounds & {low, high})):
            weak.append(name)
    return weak


def _entangled(fit: Fit) -> list[str]:
    """Linear parameters whose terms could swing far past the data's range, and cancel.

    A parameter that is merely close to zero is not among them, nor one that a new origin would fix.
    """
    model = fit.model
    if len(model.predictors) == 1 and curve_of(model).has_free_origin:
        return []
    columns, errors = fit.sample.columns, fit.standard_errors
    terms = zip(model.linear, model.basis, strict=True)
    loose = [(s.name, term) for s, term in terms if errors[s.name] > abs(fit.parameters[s.name])]
    if len(loose) < 2:
        return []
    swings = {name: np.ptp(evaluate(model.valued(term), columns)) for name, term in loose}
    return [
        name for name, size in swings.items() if errors[name] * size > 10 * np.ptp(fit.observed) > 0
    ]


def _pole_outside(model: Model, sample: Sample, values: Mapping[str, float], beyond: bool) -> str:
    """A pole that negative parameters make at positive x, within a factor of 100 of the data."""
    # A quotient of polynomials is meant for interpolation, and its signs mean nothing.
    if model.is_linear or len(model.linear) > 1 or len(sample.x) > 1:
        return ""
    if min(values.values()) >= 0 or sample.x[0].min() < 0:
        return ""
    factors, predictor = np.geomspace(1, 100, 10000), model.predictors[0]
    x = sample.x[0].max() * factors if beyond else sample.x[0].min() / factors

    def crossings(bottom: Term, values: Mapping[str, float]) -> list[float]:
        signs = np.sign(evaluate(bottom, {**values, predictor.name: x})) + 0 * x
        return [*x[1:][signs[1:] * signs[:-1] < 0]]

    positive = {name: abs(value) for name, value in values.items()}
    for part in model.valued(model.formula).walk():
        if isinstance(part, Div) and not crossings(part.bottom, positive):
            for pole in crossings(part.bottom, values):
                negative = listed([name for name, value in values.items() if value < 0])
                return f"negative {negative}, and so a pole at {predictor} = {pole:.3g}"
    return ""


def listed(words: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))

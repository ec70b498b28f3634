"""What a user should be told before trusting a fit."""

from collections.abc import Iterator, Mapping
from math import isnan

import numpy as np

from derive.fitting.arrays import evaluate
from derive.fitting.running import Outcome
from derive.fitting.sample import Sample
from derive.leastsq import LinearForm, Model
from derive.terms import Div, Term


def warnings_for(model: Model, sample: Sample, outcome: Outcome) -> Iterator[str]:
    yield from outcome.warnings
    values = outcome.parameters
    if outcome.status == "POLE":
        yield "the fitted curve has a pole inside the data."
    elif pole := _pole_outside(model, sample, values, beyond=True):
        yield f"the best fit has {pole}. The model may not suit these data."
    if weak := _entangled(model, sample, outcome) if model.is_linear else outcome.result.weak:
        errors = dict(zip(values, outcome.result.standard_errors, strict=True))
        spread = {name: "" if isnan(errors[name]) else f" ± {errors[name]:.2g}" for name in weak}
        listed = _listed([f"{name} = {values[name]:.3g}{spread[name]}" for name in weak])
        yield f"the data barely fix {listed}; very different values fit about as well."


def notes_for(
    model: Model, sample: Sample, outcome: Outcome, form: LinearForm | None
) -> Iterator[str]:
    yield from outcome.notes
    if form:
        yield f"These are the estimates and R² of the line of {form.y} against {form.x}."
        if form.on_one_branch:
            yield "This form holds only within one rise or fall of the curve."
    if pole := _pole_outside(model, sample, outcome.parameters, beyond=False):
        yield f"The fit has {pole}, short of the data."
    if len(sample.rows) == len(model.parameters):
        yield "There are only as many rows as parameters, so the standard errors are undefined."
    if isnan(outcome.result.r_squared):
        yield f"{model.response} does not vary, so R² is undefined."
    if sample.weights is not None and model.response != model.measured:
        yield f"The weights are taken as those of {model.response}, not of {model.measured}."


def _entangled(model: Model, sample: Sample, outcome: Outcome) -> list[str]:
    """Linear parameters whose terms could swing far past the data's range, and cancel.

    A parameter that is merely close to zero is not among them.
    """
    errors = zip(model.linear, model.basis, strict=True)
    spread = dict(zip(outcome.parameters, outcome.result.standard_errors, strict=True))
    loose = [
        (s.name, term) for s, term in errors if spread[s.name] > abs(outcome.parameters[s.name])
    ]
    if len(loose) < 2:
        return []
    span = np.ptp(evaluate(model.valued(model.response), sample.columns))
    sizes = {name: abs(evaluate(model.valued(term), sample.columns)).max() for name, term in loose}
    return [name for name, size in sizes.items() if spread[name] * size > 10 * span > 0]


def _pole_outside(model: Model, sample: Sample, values: Mapping[str, float], beyond: bool) -> str:
    """A pole that negative parameters make at positive x, within a factor of 100 of the data."""
    # A quotient of polynomials is meant for interpolation, and its signs mean nothing.
    if model.is_linear or len(model.linear) > 1 or len(sample.x) > 1 or sample.x[0].min() < 0:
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
                negative = _listed([name for name, value in values.items() if value < 0])
                return f"negative {negative}, and so a pole at {predictor} = {pole:.3g}"
    return ""


def _listed(words: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))

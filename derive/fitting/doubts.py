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
    elif not model.is_linear and (pole := _pole_ahead(model, sample, values)):
        negative = [name for name, value in values.items() if value < 0]
        yield (
            f"the best fit has negative {_listed(negative)}, which sends the curve to a pole at "
            f"{model.predictors[0]} = {pole:.3g}. The model may not suit these data."
        )
    if weak := outcome.result.weak:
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
    if len(sample.rows) == len(model.parameters):
        yield "There are only as many rows as parameters, so the standard errors are undefined."
    if isnan(outcome.result.r_squared):
        yield f"{model.response} does not vary, so R² is undefined."
    if sample.weights is not None and model.response != model.measured:
        yield f"The weights are taken as those of {model.response}, not of {model.measured}."


def _pole_ahead(model: Model, sample: Sample, values: Mapping[str, float]) -> float | None:
    """Where negative parameters put a pole beyond the data, up to 100 times as far out."""
    if len(sample.x) > 1 or sample.x[0].min() < 0:
        return None
    x = sample.x[0].max() * np.geomspace(1, 100, 10000)

    def crossings(bottom: Term, values: Mapping[str, float]) -> list[float]:
        signs = np.sign(evaluate(bottom, {**values, model.predictors[0].name: x})) + 0 * x
        return [*x[1:][signs[1:] * signs[:-1] < 0]]

    positive = {name: abs(value) for name, value in values.items()}
    bottoms = [part.bottom for part in model.valued(model.formula).walk() if isinstance(part, Div)]
    poles = [x for b in bottoms if not crossings(b, positive) for x in crossings(b, values)]
    # A quotient of polynomials with free signs is meant for interpolation, and its poles are noise.
    return min(poles, default=None) if len(model.linear) <= 1 else None


def _listed(words: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))

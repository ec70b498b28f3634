"""Parameters for a model on a sample: what a fit and the line of a linear form have in common."""

from dataclasses import dataclass, fields
from functools import cached_property
from math import nan
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike

from derive.errors import DeriveError
from derive.fitting.arrays import evaluate, holds
from derive.fitting.curves import curve_of
from derive.fitting.running import ESTIMATED, Outcome, Result, least_squares, run
from derive.fitting.sample import Sample
from derive.leastsq import LinearForm, Model, find_form
from derive.tables import Floats
from derive.terms import ZERO, Relation, Term, sub


@dataclass(frozen=True, repr=False, eq=False)
class Estimate:
    """Parameters for a model, judged by the residuals of its left side as written."""

    model: Model
    sample: Sample
    outcome: Outcome

    @property
    def parameters(self) -> dict[str, float]:
        return self.outcome.parameters

    def predict(self, *x: ArrayLike) -> Floats:
        """The model's right side, given a value or an array for each predictor."""
        columns = self._predictors(x).values()
        with np.errstate(all="ignore"):
            return cast(Floats, self.outcome.result.predict(*columns))

    @cached_property
    def observed(self) -> Floats:
        """The model's left side in each row."""
        return curve_of(self.model).observed(self.sample)

    @cached_property
    def residuals(self) -> Floats:
        return self.observed - self.predict(*self.sample.x)

    @cached_property
    def _own_rss(self) -> float:
        weights = 1.0 if self.sample.weights is None else self.sample.weights
        return float(np.vdot(weights * self.residuals, self.residuals))

    def _values(self, term: Term) -> Any:
        return evaluate(self.model.valued(term), self.sample.columns | self.parameters)

    def _predictors(self, x: tuple[ArrayLike, ...]) -> dict[str, Floats]:
        names = [symbol.name for symbol in self.model.predictors]
        try:
            columns = np.broadcast_arrays(*(np.asarray(values, float) for values in x))
            return dict(zip(names, columns, strict=True))
        except (TypeError, ValueError):
            raise DeriveError(f"give a number or an array for each of {', '.join(names)}") from None

    def __getstate__(self) -> dict[str, Any]:
        """The fields alone. A form goes by its name, since only the kernel makes theorems."""
        state = {each.name: getattr(self, each.name) for each in fields(self)}
        return state | {"form": state["form"] and state["form"].name}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, form=state["form"] and find_form(state["model"], state["form"]))


@dataclass(frozen=True, repr=False, eq=False)
class FormFit(Estimate):
    """A straight line through a linear form's points. If it has a `problem`, it has no numbers."""

    form: LinearForm

    @property
    def title(self) -> str:
        return self.form.title or f"Form {self.form.name}"

    @property
    def problem(self) -> str:
        return "" if self.outcome.status in ESTIMATED else self.outcome.reason

    @property
    def x(self) -> Floats:
        return np.asarray(self._values(self.form.x))

    @property
    def y(self) -> Floats:
        return np.asarray(self._values(self.form.y))

    @property
    def slope(self) -> float:
        return nan if self.problem else float(self._values(self.form.slope))

    @property
    def intercept(self) -> float:
        return nan if self.problem else float(self._values(self.form.intercept))

    @property
    def rss(self) -> float:
        """In the model's own units, to compare with the true fit's."""
        return nan if self.problem else self._own_rss


def run_form(form: LinearForm, sample: Sample, truth: dict[str, float] | None = None) -> Outcome:
    """The form's line, unless it needs something like x > μ that fails at the true fit.

    The line's own estimates would meet such a condition, by taking half a peak for the whole.
    A form that is only set beside the `truth` needs no errors.
    """
    model, compared = form.model, truth is not None
    for condition in form.conditions:
        names = condition.free
        if model.measured in names or not (
            names & {*model.predictors} and names & {*model.parameters}
        ):
            continue
        if condition.op == "≠":  # a pole, which the program reports
            continue
        truth = truth or least_squares(model, sample, {}).parameters
        valued = Relation(model.valued(condition.left), condition.op, model.valued(condition.right))
        if truth and not holds(valued, sample.columns | truth):
            return Outcome(
                None,
                {},
                "OUTSIDE_DOMAIN",
                f"the form needs {condition}, which fails for these data",
            )
    return (compared and _plain_line(form, sample)) or run(model, sample, form)


@np.errstate(all="ignore")
def _plain_line(form: LinearForm, sample: Sample) -> Outcome | None:
    """Estimates alone, if nothing is amiss. To generate each form's program takes far longer."""
    model, values = form.model, dict[str, Any](sample.columns)
    x, y = (evaluate(model.valued(axis), values) for axis in (form.x, form.y))
    if sample.weights is not None or len(form.line.parameters) < 2 or len(sample.x) > 1:
        return None
    across = x - x.mean()
    m = across @ (y - y.mean()) / (across @ across)
    line = {form.m.name: m, form.b.name: y.mean() - m * x.mean()}
    found = {p.name: float(evaluate(model.valued(way), line)) for p, way in form.back.items()}
    values |= found
    again = [evaluate(model.valued(term), values) for term in (form.slope, form.intercept)]
    sound = 1e-6 * abs(x).max() < np.ptp(x) and 1e-200 < across @ across < 1e200
    for condition in form.conditions:  # a sign that changes may mean a pole
        gap = model.valued(sub(condition.left, condition.right))
        steady = np.ptp(np.sign(evaluate(gap, values))) == 0
        sound &= steady and holds(Relation(gap, condition.op, ZERO), values)
    if not (sound and np.allclose(again, [*line.values()], rtol=1e-9, atol=0)):
        return None
    return Outcome(Result(model, found, np.full((2, 2), nan), nan, nan), found)

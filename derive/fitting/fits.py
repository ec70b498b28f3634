"""`derive.fit`, and what it returns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import isfinite, nan
from typing import Any, cast
from warnings import warn

import numpy as np
from numpy.typing import ArrayLike

from derive.errors import DeriveError
from derive.fitting import report
from derive.fitting.arrays import evaluate
from derive.fitting.doubts import notes_for, warnings_for
from derive.fitting.running import ESTIMATED, Outcome, run, run_nonlinear
from derive.fitting.sample import Choices, Sample, load
from derive.leastsq import LinearForm, find_form, linearise
from derive.leastsq.model import Known, Model
from derive.tables import Floats
from derive.terms import Term


class FitWarning(UserWarning):
    """A fit that should not be trusted as it stands."""


@dataclass(frozen=True, repr=False)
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
        if len(x) != len(self.model.predictors):
            names = ", ".join(symbol.name for symbol in self.model.predictors)
            raise DeriveError(f"predict takes one argument for each of {names}")
        with np.errstate(all="ignore"):
            return cast(Floats, self.outcome.result.predict(*x))

    @cached_property
    def observed(self) -> Floats:
        """The model's left side in each row."""
        return np.asarray(self._values(self.model.response))

    @cached_property
    def residuals(self) -> Floats:
        return self.observed - self.predict(*self.sample.x)

    @cached_property
    def _own_rss(self) -> float:
        weights = 1.0 if self.sample.weights is None else self.sample.weights
        return float(np.vdot(weights * self.residuals, self.residuals))

    def _values(self, term: Term) -> Any:
        return evaluate(self.model.valued(term), self.sample.columns | self.parameters)


@dataclass(frozen=True, repr=False)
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


@dataclass(frozen=True, repr=False)
class Fit(Estimate):
    """A least-squares fit. What is undefined is NaN, and a good fit has no `warnings`."""

    form: LinearForm | None = None

    @property
    def standard_errors(self) -> dict[str, float]:
        errors = map(float, self.outcome.result.standard_errors)
        return dict(zip(self.parameters, errors, strict=True))

    @property
    def covariance(self) -> Floats:
        return np.asarray(self.outcome.result.covariance)

    @property
    def rss(self) -> float:
        """The sum of the weighted squared residuals of the model's left side."""
        return self._own_rss if self.form else float(self.outcome.result.rss)

    @property
    def r_squared(self) -> float:
        return float(self.outcome.result.r_squared)

    @property
    def centred(self) -> bool:
        """Whether R² compares the fit with the mean, and not with zero."""
        return bool(self.outcome.result.centred)

    @cached_property
    def warnings(self) -> list[str]:
        return [*warnings_for(self.model, self.sample, self.outcome)]

    @cached_property
    def notes(self) -> list[str]:
        """Rows left out, columns assumed, and the like."""
        return [*self.sample.notes, *notes_for(self.model, self.sample, self.outcome, self.form)]

    @cached_property
    def forms(self) -> list[FormFit]:
        """What each linear form of a nonlinear model makes of the same data."""
        model, sample = self.model, self.sample
        forms = [] if model.is_linear or self.form else linearise(model)
        whole = (form for form in forms if not form.on_one_branch)
        return [FormFit(model, sample, run(model, sample, form), form) for form in whole]

    def as_json(self) -> dict[str, Any]:
        return report.as_json(self)

    def __repr__(self) -> str:
        return report.as_text(self)

    def _repr_markdown_(self) -> str:
        return report.as_markdown(self)


def fit(
    model: str | Model,
    data: Any,
    start: Mapping[str, float] | None = None,
    *,
    x: str | Sequence[str] | None = None,
    known: Known = (),
    form: str | None = None,
    **choices: Any,
) -> Fit:
    """Fit a model, by name or in LaTeX, to a file, a mapping of columns or a data frame.

    `columns`, `where`, `rows`, `sheet` and `decimal` choose the data, and `sigma` or `weights`
    weigh them. A doubtful fit comes with a `FitWarning`; where there is no fit, `DeriveError`.
    """
    result = fit_sample(*load(model, data, x, known, Choices(**choices)), start, form)
    for warning in result.warnings:
        warn(warning, FitWarning, stacklevel=2)
    return result


def fit_sample(
    model: Model, sample: Sample, start: Mapping[str, Any] | None = None, form: str | None = None
) -> Fit:
    values = _starting_values(model, {} if start is None else start)
    line = None if form is None else find_form(model, form)
    direct = model.is_linear or line
    outcome = run(model, sample, line) if direct else run_nonlinear(model, sample, values)
    if outcome.status not in ESTIMATED:
        last = f" (the last estimate, not to be trusted, was {outcome})" * bool(outcome.result)
        raise DeriveError(f"{sample.source}: {outcome.reason}{last}")
    return Fit(model, sample, outcome, line)


def _starting_values(model: Model, start: Mapping[str, Any]) -> dict[str, float]:
    names, values = [symbol.name for symbol in model.parameters], {}
    if not isinstance(start, Mapping):
        raise DeriveError(f"start maps names to values, as in {{{names[0]!r}: 1.0}}")
    for name, given in start.items():
        if name not in names:
            raise DeriveError(f"cannot start {name}: the parameters are {', '.join(names)}")
        try:
            values[name] = float(given)
        except (TypeError, ValueError):
            values[name] = nan
        if not isfinite(values[name]):
            raise DeriveError(f"cannot start {name} at {given!r}: give a finite number, as in 0.5")
    return values

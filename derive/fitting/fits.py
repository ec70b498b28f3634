"""A fit, and all that can be said about it. What takes time is worked out when it is read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from math import nan
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from derive.errors import DeriveError
from derive.fitting import report
from derive.fitting.arrays import special
from derive.fitting.bounds import read_bounds
from derive.fitting.calibration import Inversion, invert
from derive.fitting.choices import finite, parameter_named
from derive.fitting.comparing import Rival, compare
from derive.fitting.derived import Derived, derive_quantity
from derive.fitting.doubts import notes_for, warnings_for
from derive.fitting.estimates import Estimate, FormFit, run_form
from derive.fitting.flags import flags_for
from derive.fitting.minimum import Minimum
from derive.fitting.objective import Objective
from derive.fitting.predictions import Prediction, predict
from derive.fitting.profiles import profile
from derive.fitting.refits import refit, refusal
from derive.fitting.running import ESTIMATED, least_squares
from derive.fitting.sample import Sample
from derive.fitting.scales import parameter_units
from derive.leastsq import LinearForm, Model, find_form, linearise
from derive.tables import Floats

Interval = tuple[float, float]


@dataclass(frozen=True)
class Questions:
    """What a report answers beyond the estimates."""

    confidence: float = 0.95
    predict: Sequence[Sequence[float]] = ()  # each with a value for every predictor
    invert: Sequence[Sequence[float]] = ()  # each with its replicates
    derived: Sequence[str] = ()
    against: Sequence[str | Model] = ()

    @property
    def has_extras(self) -> bool:
        return bool(self.predict or self.invert or self.derived or self.against)


@dataclass(frozen=True, repr=False, eq=False)
class Fit(Estimate):
    """A least-squares fit. What is undefined is NaN, and a good fit has no `warnings`.

    `whole` is the minimum of a fit with bounds, errors in x or shared parameters, and `places`
    says where this fit's parameters are in it.
    """

    form: LinearForm | None = None
    asked: Questions = field(default_factory=Questions)
    whole: Minimum | None = None
    places: Sequence[int] = ()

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

    @property
    def degrees_of_freedom(self) -> int:
        """Groups that share parameters also share these, and χ²."""
        return self.whole.freedom if self.whole else len(self.sample.rows) - len(self.parameters)

    @property
    def chi_square(self) -> float:
        """Σ (residual/σ)², if σ was given."""
        return (self.whole or self).rss if self.sample.absolute else nan

    @property
    def chi_square_probability(self) -> float:
        """The chance of a χ² as large, if the model and σ are right."""
        freedom = self.degrees_of_freedom
        known = self.sample.absolute and freedom > 0
        return float(special().chdtrc(freedom, self.chi_square)) if known else nan

    @property
    def units(self) -> dict[str, str]:
        """Each parameter's unit, or nothing where the headers do not imply one."""
        return parameter_units(self.model, self.sample)

    @cached_property
    def minimum(self) -> Minimum:
        objective, point = Objective.of(self.model, self.sample), [*self.parameters.values()]
        return self.whole or Minimum(objective, np.array(point), self.residuals / objective.sigma)

    @property
    def quantile(self) -> float:
        """Student's t for the confidence asked for, or the normal quantile if σ was given."""
        return self.minimum.quantile(self.asked.confidence)

    @cached_property
    def intervals(self) -> dict[str, Interval]:
        """Each parameter's confidence interval. An open end is infinite."""
        return self.intervals_of([*self.parameters], self.asked.confidence)

    def intervals_of(self, names: Sequence[str], confidence: float) -> dict[str, Interval]:
        minimum, order = self.minimum, [[*self.parameters].index(name) for name in names]
        places = [self.places[k] for k in order] if self.places else order
        quantile, errors = minimum.quantile(confidence), np.sqrt(self.covariance.diagonal())
        ends = minimum.point[places, None] + quantile * np.outer(errors[order], [-1, 1])
        if self.is_profiled and np.isfinite(ends).all() and np.isfinite(minimum.root).all():
            ends = profile(minimum, places, quantile)
        return {name: (low, high) for name, (low, high) in zip(names, ends.tolist(), strict=True)}

    @property
    def is_profiled(self) -> bool:
        """Whether the intervals come from the profile, and are not estimate ± t · error."""
        minimum = self.minimum
        rounding = minimum.is_exact and not self.sample.absolute
        return not (self.form or minimum.objective.is_quadratic or rounding)

    def prediction(self, *x: ArrayLike) -> Prediction:
        """The curve with its confidence and prediction bands, at numbers or arrays."""
        return predict(self._true_fit("bands"), self._predictors(x))

    def invert(self, *readings: float) -> Inversion:
        """The x of an unknown, from one reading or from its replicates."""
        return invert(self._true_fit("unknowns"), [finite(y, "invert") for y in readings])

    def derived(self, quantity: Any) -> Derived:
        r"""A function of the parameters with its error, such as `t_{1/2} = \ln 2/k`."""
        return derive_quantity(self, quantity)

    def against(self, *models: str | Model) -> list[Rival]:
        """This model and the others on the same rows, by AICc and by F tests."""
        return compare(self._true_fit("comparisons"), models, fit_sample)

    @cached_property
    def predictions(self) -> list[Prediction]:
        return [self.prediction(*x) for x in self.asked.predict]

    @cached_property
    def inversions(self) -> list[Inversion]:
        return [self.invert(*readings) for readings in self.asked.invert]

    @cached_property
    def quantities(self) -> list[Derived]:
        return [self.derived(quantity) for quantity in self.asked.derived]

    @cached_property
    def rivals(self) -> list[Rival]:
        return self.against(*self.asked.against) if self.asked.against else []

    @cached_property
    def warnings(self) -> list[str]:
        return [*self.sample.warnings, *warnings_for(self)]

    @cached_property
    def flags(self) -> list[str]:
        """Outliers, points of great leverage and patterns in the residuals."""
        return [] if self.form else flags_for(self)

    @cached_property
    def notes(self) -> list[str]:
        """Rows left out, columns assumed, and the like."""
        return [*self.sample.notes, *notes_for(self)]

    @cached_property
    def forms(self) -> list[FormFit]:
        """What each linear form of a nonlinear model makes of the same data."""
        model, sample = self.model, self.sample
        forms = [] if model.is_linear or self.form or self.whole else linearise(model)
        whole = (form for form in forms if not form.on_one_branch)
        return [
            FormFit(model, sample, run_form(form, sample, self.parameters), form) for form in whole
        ]

    def _true_fit(self, what: str) -> "Fit":
        if self.form:
            raise DeriveError(f"{what} need the true fit, and not a linear form: leave out --form")
        return self

    def as_json(self) -> dict[str, Any]:
        return report.as_json(self)

    def __repr__(self) -> str:
        return report.as_text(self)

    def _repr_markdown_(self) -> str:
        return report.as_markdown(self)


def fit_sample(
    model: Model,
    sample: Sample,
    start: Mapping[str, Any] | None = None,
    form: str | None = None,
    bounds: Any = (),
    asked: Questions = Questions(),
) -> Fit:
    values, limits = starting_values(model, start), read_bounds(model, bounds)
    if limits is not None or sample.sigma_x is not None:
        if form is not None:
            raise DeriveError(
                "a linear form takes neither bounds nor errors in x: leave out --form"
            )
        outcome, minimum = refit(model, sample, values, limits)
        return Fit(model, sample, outcome, None, asked, minimum)
    line = None if form is None else find_form(model, str(form))
    outcome = run_form(line, sample) if line else least_squares(model, sample, values)
    if outcome.status not in ESTIMATED:
        raise refusal(sample, outcome)
    return Fit(model, sample, outcome, line, asked)


def starting_values(model: Model, start: Mapping[str, Any] | None) -> dict[str, float]:
    if start is None:
        return {}
    if not isinstance(start, Mapping):
        raise DeriveError(
            f"start maps names to values, as in {{{model.parameters[0].name!r}: 1.0}}"
        )
    return {
        parameter_named(model, name, "start").name: finite(given, f"start {name} at")
        for name, given in start.items()
    }

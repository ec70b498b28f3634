"""Running a model's generated program on a sample, from the best start that can be found."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from math import inf, isfinite
from typing import Any

import numpy as np

from derive import programs
from derive.fitting.curves import curve_of
from derive.fitting.mirrors import preferred
from derive.fitting.objective import Objective
from derive.fitting.sample import Sample
from derive.fitting.starts import approaches
from derive.leastsq import LinearForm, Model
from derive.tables import Floats

# Statuses that another start cannot mend.
HOPELESS = {"TOO_FEW_ROWS", "NOT_FINITE", "BAD_SIGMA", "OUTSIDE_DOMAIN"}
# Statuses whose estimate is worth showing, if only with a warning.
ESTIMATED = {"OK", "POLE", "WEAK"}
JUDGED_ROWS = 4096  # that show whether the residuals have a pattern
OWN_SEARCH_ROWS = 256  # of more, the program's search sees a sample, and may miss a narrow peak


@dataclass(frozen=True)
class Outcome:
    """What the program returned, or its last estimate and its reason for refusing."""

    result: Any
    parameters: dict[str, float]
    status: str = "OK"
    reason: str = ""
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()

    @property
    def rss(self) -> float:
        return self.result.rss if self.result and isfinite(self.result.rss) else inf

    @property
    def is_sound(self) -> bool:
        return self.status == "OK" and not self.result.weak

    def beats(self, other: "Outcome") -> bool:
        """Whether its residual sum is lower by more than rounding could explain."""
        exact = other.result and other.result.r_squared > 1 - 1e-15 and other.status == "OK"
        return self.rss < other.rss * (1 - 1e-6) and not exact

    def __str__(self) -> str:
        return ", ".join(f"{name} = {value:.6g}" for name, value in self.parameters.items())


@dataclass(frozen=True)
class Result:
    """What a generated program would return, for a fit that was made here."""

    model: Model
    parameters: dict[str, float]
    covariance: Floats
    rss: float
    r_squared: float
    centred: bool = True

    @property
    def standard_errors(self) -> Floats:
        return np.sqrt(self.covariance.diagonal())

    @property
    def weak(self) -> tuple[str, ...]:
        """Those whose intervals are worth a look."""
        pairs = zip(self.parameters.items(), self.standard_errors, strict=True)
        loose = (name for (name, value), error in pairs if error > 0.5 * abs(value))
        return () if self.model.is_linear else tuple(loose)

    def predict(self, *x: Any) -> Any:
        values = {
            s.name: np.asarray(v, float) for s, v in zip(self.model.predictors, x, strict=True)
        }
        return curve_of(self.model)(values | self.parameters)


def run(
    model: Model,
    sample: Sample,
    form: LinearForm | None = None,
    thorough: bool = False,
    **options: Any,
) -> Outcome:
    program = programs.load(model, form, thorough=thorough)
    if sample.weights is not None:
        options |= (
            {"sigma": sample.weights**-0.5} if sample.absolute else {"weights": sample.weights}
        )
    if not (form or model.is_linear):
        options["warn"] = False  # the report gives the warnings
    try:
        result, status, reason = program.fit(*sample.columns.values(), **options), "OK", ""
    except program.FitError as error:
        place = "" if error.row is None else f"row {sample.rows[error.row]}: "
        result, status, reason = error.result, error.status, place + error.reason
    values = zip(model.parameters, result or (), strict=False)
    return Outcome(result, {symbol.name: float(value) for symbol, value in values}, status, reason)


def least_squares(model: Model, sample: Sample, start: Mapping[str, float]) -> Outcome:
    """The lowest minimum that can be found, written as the start or else custom would have it."""
    if model.is_linear:
        return run(model, sample)
    outcome = _from_a_start(model, sample, start)
    if outcome.status in ESTIMATED and (
        twin := preferred(model, sample, outcome.parameters, start)
    ):
        mirrored = run(model, sample, start=twin)
        if mirrored.status == outcome.status and not outcome.beats(mirrored):
            outcome = replace(mirrored, notes=outcome.notes, warnings=outcome.warnings)
    return _blaming_the_origin(model, sample, outcome)


def _from_a_start(model: Model, sample: Sample, start: Mapping[str, float]) -> Outcome:
    """The program's own fit if that leaves nothing to explain, or else that from a search."""
    own = run(model, sample, start=dict(start) or None)
    whole = all(symbol.name in start for symbol in model.nonlinear)
    if own.status in HOPELESS or (whole and own.is_sound and own.result.r_squared > 0.99):
        return own
    simple = len(model.nonlinear) <= 2 and len(sample.rows) <= OWN_SEARCH_ROWS
    simple &= "POLE" not in programs.load(model).REASONS
    if (simple and own.is_sound and not start) or _leaves_only_noise(model, sample, own):
        return own
    found = _searched(model, sample, own, [{}] if whole or not start else [start, {}])
    if found.status == "POLE":
        # The program's own search keeps away from poles, where it can.
        for smooth in (own, run(model, sample)) if start else (own,):
            if smooth.status in ("OK", "WEAK") and found.rss < smooth.rss < 2 * found.rss:
                note = (
                    f"The residual sum falls to {found.rss:.6g} only with a pole inside the data."
                )
                return replace(smooth, notes=(note,))
    if own.status == "OK" and not found.beats(own):
        return own
    if not whole:
        return found
    if not own.is_sound:
        note = "The given start led to no good fit, so another was searched for."
        return replace(found, notes=(note, *found.notes))
    # The caller may want just this valley: one peak of several, say.
    warning = f"this is a local minimum; the residual sum falls to {found.rss:.6g} at {found}."
    return replace(own, warnings=(warning,) * (found.status == "OK"))


def _leaves_only_noise(model: Model, sample: Sample, outcome: Outcome) -> bool:
    def residuals() -> Floats:
        step = len(sample.rows) // JUDGED_ROWS + 1
        some = sample.only(slice(None, None, step)) if step > 1 else sample
        point = np.array([*outcome.parameters.values()])
        return Objective.of(model, some).residuals(point)[some.x[0].argsort()]

    return outcome.is_sound and bool(is_only_noise(model, outcome.result.r_squared, residuals))


def is_only_noise(model: Model, r_squared: Any, residuals: Callable[[], Floats]) -> Any:
    """Whether a curve explains the data, with no run in its residuals. It takes many at once."""
    close = r_squared > (0.99 if len(model.nonlinear) == 1 else 1 - 1e-12)
    if close is True or np.all(close):
        return close
    left = residuals()
    alike = np.vecdot(left[..., 1:], left[..., :-1]) > 0.3 * np.vecdot(left, left)
    return close | ((r_squared > 0.9) & ~alike)


def _searched(
    model: Model, sample: Sample, best: Outcome, hints: Sequence[Mapping[str, float]]
) -> Outcome:
    """The lowest of this outcome and those of a thorough search, from each hint."""
    iterations = min(max(10**7 // len(sample.rows), 30), 500)
    for hint, parts in product(hints, approaches(model, sample)):
        outcome = run(model, parts[0], thorough=True, start=dict(hint))
        for part in parts[1:]:
            if outcome.parameters:
                outcome = run(model, part, start=outcome.parameters, iterations=iterations)
        if outcome.beats(best) or (outcome.status == "OK" and not best.beats(outcome)):
            best = outcome
    if best.rss == inf:
        return replace(best, reason="found no values at which the model is defined in each row")
    return best


def _blaming_the_origin(model: Model, sample: Sample, outcome: Outcome) -> Outcome:
    """A decay in timestamps has an amplitude beyond any double, though the curve is plain."""
    if outcome.is_sound or outcome.status in HOPELESS or len(sample.x) > 1:
        return outcome
    (x,), name = sample.x, model.predictors[0].name
    if abs(x).min() < 3 * np.ptp(x) or not curve_of(model).has_free_origin:
        return outcome
    near = _from_a_start(model, sample.shifted([x.min()]), {})
    if not (near.is_sound and (outcome.status not in ESTIMATED or near.beats(outcome))):
        return outcome
    reason = (
        f"the origin of {name} is so far from the data that the parameters are out of reach. "
        f"Write ({name} {'+' if x.min() < 0 else '-'} {abs(x.min()):.15g}) in place of {name}, "
        f"which gives {near}"
    )
    return Outcome(None, {}, "FAR_ORIGIN", reason)

"""Running a model's generated program on a sample, from the best start that can be found."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from math import inf, isfinite
from typing import Any
from warnings import catch_warnings

from derive import programs
from derive.fitting.sample import Sample
from derive.fitting.starts import RANKING_ROWS, search
from derive.leastsq import LinearForm, Model

# Statuses that another start cannot mend.
HOPELESS = {"TOO_FEW_ROWS", "NOT_FINITE", "BAD_SIGMA", "OUTSIDE_DOMAIN"}
# Statuses whose estimate is worth showing, if only with a warning.
ESTIMATED = {"OK", "POLE", "WEAK"}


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

    def beats(self, other: "Outcome") -> bool:
        """Whether its residual sum is lower by more than rounding could explain."""
        exact = other.result and other.result.r_squared > 1 - 1e-15 and other.status == "OK"
        return self.rss < other.rss * (1 - 1e-6) and not exact

    def __str__(self) -> str:
        return ", ".join(f"{name} = {value:.6g}" for name, value in self.parameters.items())


def run(model: Model, sample: Sample, form: LinearForm | None = None, **options: Any) -> Outcome:
    program = programs.load(model, form)
    try:
        with catch_warnings(action="ignore", category=UserWarning):  # the report gives them
            result = program.fit(*sample.columns.values(), weights=sample.weights, **options)
        status, reason = "OK", ""
    except program.FitError as error:
        place = "" if error.row is None else f"row {sample.rows[error.row]}: "
        result, status, reason = error.result, error.status, place + error.reason
    values = zip(model.parameters, result or (), strict=False)
    return Outcome(result, {symbol.name: float(value) for symbol, value in values}, status, reason)


def run_nonlinear(model: Model, sample: Sample, start: Mapping[str, float]) -> Outcome:
    """The fit from the caller's start if that is whole and works, or else from a search."""
    if not all(symbol.name in start for symbol in model.nonlinear):
        # A linear form can point into the wrong valley too, so its start only seeds the search.
        seed = run(model, sample, start=dict(start) or None, iterations=0)
        return (
            seed if seed.status in HOPELESS else _searched(model, sample, seed.parameters or start)
        )
    own = run(model, sample, start=dict(start))
    sound = own.status == "OK" and not own.result.weak
    if own.status in HOPELESS or (sound and own.result.r_squared > 0.99):
        return own
    found = _searched(model, sample, own.parameters)
    if own.status == "OK" and not found.beats(own):
        return own
    if not sound:
        note = "The given start led to no good fit, so another was searched for."
        return replace(found, notes=(note, *found.notes))
    # The caller may want just this valley: one peak of several, say.
    warning = f"this is a local minimum; the residual sum falls to {found.rss:.6g} at {found}."
    return replace(own, warnings=(warning,) * (found.status == "OK"))


def _searched(model: Model, sample: Sample, hint: Mapping[str, float]) -> Outcome:
    iterations = min(max(10**7 // len(sample.rows), 30), 500)
    best = Outcome(
        None, {}, "NO_START", "found no values at which the model is defined in each row"
    )
    for start in search(model, sample, hint):
        outcome = run(model, sample, start=start, iterations=iterations)
        if outcome.beats(best) or (outcome.status == "OK" and not best.beats(outcome)):
            best = outcome
        elif best.status == "POLE" and outcome.status == "OK" and outcome.rss < 2 * best.rss:
            note = f"The residual sum falls to {best.rss:.6g} only with a pole inside the data."
            return replace(outcome, notes=(note,))
        # Valleys that were ranked on only some of the rows may change places on all of them.
        if best.status == "OK" and len(sample.rows) <= RANKING_ROWS:
            break
    return best

"""A quantity computed from the parameters, with its error from their full covariance."""

from __future__ import annotations

from math import isfinite
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from derive.errors import DeriveError
from derive.fitting.arrays import evaluate, slope
from derive.formulas import as_latex
from derive.leastsq.spelling import read_formula
from derive.leastsq.units import unit_of
from derive.terms import Term

if TYPE_CHECKING:
    from derive.fitting.fits import Fit


class Derived(NamedTuple):
    name: str
    value: float
    standard_error: float
    interval: tuple[float, float]
    unit: str


@np.errstate(all="ignore")
def derive_quantity(fit: Fit, quantity: Any) -> Derived:
    """The quantity in `name = formula`, or in a formula alone."""
    model, values = fit.model, fit.parameters
    name, written = read_formula(as_latex(quantity, "a derived quantity"))
    if strangers := written.free - {*model.parameters, *model.known}:
        raise DeriveError(
            f"--derived {quantity}: {min(map(str, strangers))} is no parameter or known constant. "
            f"The parameters are {', '.join(values)}"
        )
    term = model.valued(written)
    if not isfinite(value := float(evaluate(term, values))):
        raise DeriveError(f"--derived {quantity}: undefined at {fit.outcome}")
    gradient = np.array([slope(term, symbol, values) for symbol in model.parameters], float)
    error = float(np.sqrt(max(gradient @ fit.covariance @ gradient, 0)))
    ends = _carried(fit, term) or (value - fit.quantile * error, value + fit.quantile * error)
    units = fit.units | dict(model.units)
    return Derived(
        name, value, error, ends, unit_of(written, {s: units.get(s.name, "") for s in written.free})
    )


def _carried(fit: Fit, term: Term) -> tuple[float, float] | None:
    """A monotonic function of one parameter takes that parameter's interval with it."""
    if len(term.free) != 1:
        return None
    (symbol,) = term.free
    values = evaluate(term, {symbol.name: np.linspace(*fit.intervals[symbol.name], 200)})
    steps = np.diff(values)
    if (steps >= 0).all() or (steps <= 0).all():
        return float(values.min()), float(values.max())
    return None

"""What a report says, as lines and tables of text."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from math import floor, isfinite, isinf, isnan, log10
from typing import TYPE_CHECKING

import numpy as np

from derive.fitting.rounding import at_place, last_place, power_of_ten
from derive.fitting.sample import Sample, Series
from derive.fitting.scales import parameter_units
from derive.leastsq import Model
from derive.tables import Floats

if TYPE_CHECKING:
    from derive.fitting.fits import Fit
    from derive.fitting.groups import Groups


@dataclass
class Cells:
    """A table under its first row. A column with nothing beneath its heading is left out."""

    rows: Sequence[Sequence[str]]

    def __post_init__(self) -> None:
        used = [any(column[1:]) for column in zip(*self.rows, strict=True)]
        if not all(used):
            self.rows = [[*compress(row, used)] for row in self.rows]

    def __bool__(self) -> bool:
        return len(self.rows) > 1


Section = Cells | list[str]


def heading(model: Model) -> str:
    return ": ".join(filter(None, [model.title, str(model)]))


def data(sample: Sample) -> list[str]:
    renamed = ", ".join(
        f'{s.symbol} is "{s.header}"' if s.name else f"{s.symbol} is {s.header}"
        for s in (*sample.predictors, sample.response)
        if s.header != s.symbol
    )
    first, last = sample.rows[[0, -1]]
    kind = "readings in rows" if len(sample.rows) > last - first + 1 else "rows"
    extent = f"{len(sample.rows)} {kind} ({first}-{last}) of {sample.source}"
    return [": ".join(filter(None, [extent, renamed]))]


def warnings(texts: Sequence[str]) -> list[str]:
    return [f"Warning: {text}" for text in texts]


def results(fit: Fit) -> list[Section]:
    parts: list[Section] = [warnings(fit.warnings), _estimates(fit), [*_quality(fit), *fit.flags]]
    parts += [_predictions(fit), _unknowns(fit), _rivals(fit), _rival_notes(fit)]
    return [*parts, _forms(fit), _form_notes(fit)]


def overview(groups: Groups) -> Cells:
    """A line for each group."""
    units = parameter_units(groups.model, groups.sample)
    names = ["group", "rows", *(_with_unit(*pair) for pair in units.items()), "R²"]
    counts = [str(len(rows)) for rows in groups.rows.values()]
    estimates = map(_with_errors, groups.parameters.values(), groups.standard_errors.values())
    shares = [_number(share, 4) for share in groups.table[:, -1].tolist()]
    return Cells([names, *zip(groups, counts, *estimates, shares, strict=True)])


@np.errstate(all="ignore")
def _with_errors(values: Floats, errors: Floats) -> list[str]:
    """What `_rounded` gives, which takes far longer over numbers that need no power of ten."""
    plain = (errors > 1e-4) & (errors < 9) & (errors > 1e-8 * abs(values))
    places = np.where(plain, 1 - np.floor(np.log10(errors / 0.995)), 0).astype(int)
    places[abs(values) < 10.0**-places] = 0  # which might print as -0.00
    forms = [f"%.{k}f ± %.{k}f" for k in range(7)]
    cells = zip(places.tolist(), zip(values.tolist(), errors.tolist(), strict=True), strict=True)
    return [forms[k] % pair if k else " ± ".join(_rounded(*pair)) for k, pair in cells]


def _level(fit: Fit) -> str:
    return f"{100 * fit.asked.confidence:.10g}%"


def _estimates(fit: Fit) -> Cells:
    rows = [["parameter", "estimate", "standard error", f"{_level(fit)} interval", "unit"]]
    for name, value in fit.parameters.items():
        cells = _rounded(value, fit.standard_errors[name], fit.intervals[name])
        rows.append([name, *cells, fit.units[name]])
    for each in fit.quantities:
        rows.append(
            [each.name, *_rounded(each.value, each.standard_error, each.interval), each.unit]
        )
    return Cells(rows)


def _quality(fit: Fit) -> list[str]:
    freedom = fit.degrees_of_freedom
    degrees = f"on {freedom} degree{'s' * (freedom != 1)} of freedom"
    kind = "Residual" if fit.sample.weights is None else "Weighted residual"
    rss = fit.minimum.rss if fit.places else fit.rss
    sums = f"{kind} sum of squares {_number(rss)}, {degrees}"
    if fit.sample.absolute:
        chance = _number(fit.chi_square_probability, 2)
        sums = f"χ² {_number(fit.chi_square, 4)}, {degrees}, with probability {chance}"
    shortfall = 1 - fit.r_squared
    digits = min(2 - floor(log10(shortfall)), 12) if 0 < shortfall < 1e-4 else 6
    return [
        sums + ", for all the groups" * bool(fit.places),
        f"R² {_number(fit.r_squared, digits)} ({'centred' if fit.centred else 'not centred'})",
    ]


def _predictions(fit: Fit) -> Cells:
    raw = fit.model.response == fit.model.measured
    y = _label(fit.sample.response) if raw else str(fit.model.response)
    bands = [f"{_level(fit)} for {what}" for what in ("the curve", "a new reading")]
    rows = [[", ".join(map(_label, fit.sample.predictors)), y, "standard error", *bands, ""]]
    for x, each in zip(fit.asked.predict, fit.predictions, strict=True):
        cells = _rounded(each.y, each.standard_error, each.confidence, each.prediction)
        rows.append([", ".join(f"{v:.12g}" for v in x), *cells, "extrapolated" * each.extrapolated])
    return Cells(rows)


def _unknowns(fit: Fit) -> Cells:
    y, x = _label(fit.sample.response), _label(fit.sample.predictors[0])
    rows = [[y, "readings", x, "standard error", f"{_level(fit)} interval", ""]]
    for each in (each for each in fit.inversions if not each.problem):
        cells = _rounded(each.x, each.standard_error, each.interval)
        rows.append(
            [_number(each.y), str(each.readings), *cells, "extrapolated" * each.extrapolated]
        )
    return Cells(rows)


def _rivals(fit: Fit) -> Cells:
    rows = [["model", "parameters", "residual sum", "AICc", "weight", "F", "probability"]]
    for each in (each for each in fit.rivals if each.parameters):
        scores = [at_place(each.aicc, -2), at_place(each.weight, -3)]
        test = ["", ""] if isnan(each.f) else [_number(each.f, 4), _number(each.probability, 2)]
        rows.append([each.model, str(len(each.parameters)), _number(each.rss), *scores, *test])
    return Cells(rows)


def _rival_notes(fit: Fit) -> list[str]:
    notes = [f"With {each.model}, {each.problem}." for each in fit.rivals if each.problem]
    if any(not isnan(each.f) for each in fit.rivals):
        notes.insert(
            0, "F tests a nested pair with the first model. A small probability favours the larger."
        )
    return notes


def _forms(fit: Fit) -> Cells:
    rows = [["method", *fit.parameters, "residual sum"]]
    rows.append(["least squares", *map(_number, (*fit.parameters.values(), fit.rss))])
    for each in (each for each in fit.forms if not each.problem):
        numbers = map(_number, (*each.parameters.values(), each.rss))
        rows.append([f"{each.title}: {each.form.y} against {each.form.x}", *numbers])
    return Cells(rows if len(rows) > 2 else rows[:1])


def _form_notes(fit: Fit) -> list[str]:
    notes = [
        f"{each.title}{' cannot be used' * bool(each.problem)}: {each.outcome.reason}."
        for each in fit.forms
        if each.outcome.reason
    ]
    if not all(each.problem for each in fit.forms):
        notes.insert(0, f"Each residual sum is that of {fit.model.response}, in its own units.")
    return notes


def _label(series: Series) -> str:
    return _with_unit(series.symbol, series.unit)


def _with_unit(name: str, unit: str) -> str:
    return f"{name} ({unit})" if unit else name


def _rounded(value: float, error: float, *intervals: tuple[float, float]) -> list[str]:
    """The value, its error and its intervals, all to the second digit of the error."""
    if not (isfinite(value) and error > 1e-14 * abs(value)):
        return [
            _number(value, 6 if isnan(error) else 14),
            _number(error, 2),
            *[""] * len(intervals),
        ]
    place = last_place(value, error)
    exponent = power_of_ten(max(abs(value), error), place)

    def shown(number: float) -> str:
        return at_place(number, place, exponent) + f"e{exponent}" * bool(exponent)

    def end(number: float) -> str:
        # The end of a lopsided interval can be of quite another size.
        apart = abs(number) > 5 * (abs(value) + error) or (
            0 < abs(number) < 10.0 ** (place + 1) < abs(value)
        )
        if isinf(number):
            return "open"
        return _rounded(number, abs(number))[0] if apart else shown(number)

    return [shown(value), shown(error), *(f"{end(low)} to {end(high)}" for low, high in intervals)]


def _number(value: float, digits: int = 6) -> str:
    return f"{value + 0:.{digits}g}" if value == value else "undefined"

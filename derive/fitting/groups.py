"""A fit for each group of rows, on its own or with parameters that the groups share."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress, pairwise
from typing import Any

import numpy as np

from derive.errors import DeriveError
from derive.fitting import report
from derive.fitting.batches import plain_fits
from derive.fitting.bounds import read_bounds
from derive.fitting.choices import parameter_named
from derive.fitting.curves import curve_of
from derive.fitting.fits import Fit, Questions, fit_sample, starting_values
from derive.fitting.objective import Objective
from derive.fitting.refits import lowest, outcome_of
from derive.fitting.sample import Sample
from derive.leastsq import Model
from derive.tables import Floats, Rows

MAX_UNKNOWNS = 400  # in a fit with shared parameters
MOST_AT_ONCE = 12  # parameters that `fit_many` takes
MANY = 12  # more groups are fitted at once, and shown as one table


@dataclass(frozen=True, repr=False, eq=False)
class Groups(Mapping[str, Fit]):
    """The fits by the groups' labels. A group with no fit is among the `problems` instead.

    `table` has each group's estimates, their errors and R². Where that leaves nothing to say, the
    whole `Fit` is made only when it is asked for.
    """

    model: Model
    sample: Sample
    asked: Questions
    rows: Mapping[str, Rows]
    table: Floats
    fits: Mapping[str, Fit]
    problems: Mapping[str, str]
    shared: Sequence[str]

    @property
    def parameters(self) -> dict[str, Floats]:
        """Each parameter's estimates, in the order of the groups."""
        return dict(zip(curve_of(self.model).names, self.table.T, strict=False))

    @property
    def standard_errors(self) -> dict[str, Floats]:
        return dict(zip(self.parameters, self.table.T[len(self.parameters) : -1], strict=True))

    @property
    def is_long(self) -> bool:
        return len(self) > MANY and not self.asked.has_extras

    def __getitem__(self, label: object) -> Fit:
        key = f"{label:.15g}" if isinstance(label, float) else str(label)
        if key in self.fits:
            return self.fits[key]
        start = {name: values[self._places[key]] for name, values in self.parameters.items()}
        return fit_sample(self.model, _part(self.sample, self.rows[key]), start, asked=self.asked)

    def __iter__(self) -> Iterator[str]:
        return iter(self.rows)

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def _places(self) -> dict[str, int]:
        return {label: k for k, label in enumerate(self.rows)}

    @cached_property
    def warnings(self) -> list[str]:
        failed = (f"group {label} has no fit: {why}." for label, why in self.problems.items())
        doubts = (f"group {k}: {text}" for k, fit in self.fits.items() for text in fit.warnings)
        return [*self.sample.warnings, *failed, *doubts]

    def as_json(self) -> dict[str, Any]:
        return report.groups_as_json(self)

    def __repr__(self) -> str:
        return report.groups_as_text(self)


def fit_groups(
    model: Model,
    sample: Sample,
    shared: Sequence[str],
    start: Mapping[str, Any] | None,
    form: str | None,
    bounds: Any,
    asked: Questions,
) -> Groups:
    common = [*dict.fromkeys(parameter_named(model, name, "share").name for name in shared)]
    start, limits, rows = starting_values(model, start), read_bounds(model, bounds), _rows(sample)
    count = len(model.parameters)
    if common and len(common) + len(rows) * (count - len(common)) > MAX_UNKNOWNS:
        raise DeriveError(f"with shared parameters, a fit has at most {MAX_UNKNOWNS} in all")
    if common and form is not None:
        raise DeriveError("a linear form cannot share parameters: leave out --form")
    table = np.full((len(rows), 2 * count + 1), np.nan)
    special = common or form or asked.has_extras or limits is not None or sample.sigma_x is not None
    if len(rows) > MANY and count <= MOST_AT_ONCE and not special:
        table = plain_fits(model, sample, [*rows.values()], start)
    fits, problems = {}, {}
    for label in compress(rows, np.isnan(table[:, 0])):
        try:
            fits[label] = fit_sample(model, _part(sample, rows[label]), start, form, bounds, asked)
        except DeriveError as error:
            if not str(error).startswith(f"{sample.source}: "):
                raise
            problems[label] = str(error).removeprefix(f"{sample.source}: ")
    if common:
        pooled = fit_sample(model, sample, start, None, bounds).parameters if problems else {}
        starts = {label: fits[label].parameters if label in fits else pooled for label in rows}
        fits, problems = _sharing(model, sample, rows, common, starts, limits, asked), {}
    if len(problems) == len(rows):
        label, problem = next(iter(problems.items()))
        raise DeriveError(f"{sample.source}: no group has a fit. In {label}, {problem}")
    for k, label in enumerate(rows):
        if fit := fits.get(label):
            table[k] = *fit.parameters.values(), *fit.standard_errors.values(), fit.r_squared
    fitted = {label: each for label, each in rows.items() if label not in problems}
    table = table[~np.isnan(table[:, 0])]
    return Groups(model, sample, asked, fitted, table, fits, problems, common)


def _rows(sample: Sample) -> dict[str, Rows]:
    """Where each group's rows are in the sample."""
    assert sample.groups is not None
    order, counts = sample.groups.argsort(kind="stable"), np.bincount(sample.groups)
    spans = zip(sample.labels, pairwise([0, *counts.cumsum().tolist()]), strict=False)
    return {label: order[first:last] for label, (first, last) in spans if last > first}


def _part(sample: Sample, rows: Rows) -> Sample:
    return replace(sample.only(rows), notes=[], warnings=())


def _sharing(
    model: Model,
    sample: Sample,
    rows: Mapping[str, Rows],
    common: list[str],
    starts: Mapping[str, Mapping[str, float]],
    bounds: Any,
    asked: Questions,
) -> dict[str, Fit]:
    """One fit of all the rows, with an entry of the point for each parameter of each group."""
    own = np.array([[*values.values()] for values in starts.values()])  # groups × parameters
    is_shared = np.array([symbol.name in common for symbol in model.parameters])
    keys = np.where(is_shared, 0, np.arange(len(own))[:, None]) * own.shape[1] + range(own.shape[1])
    kept, places = np.unique(keys, return_inverse=True)
    assert sample.groups is not None
    plain, group = (
        Objective.of(model, sample, bounds),
        np.unique(sample.groups, return_inverse=True)[1],
    )
    which = kept % own.shape[1]
    objective = Objective(model, sample, places[group].T, plain.low[which], plain.high[which])
    # The middle of the groups' own estimates, and what the first few make of the shared ones.
    middle = np.median(own, axis=0)
    tables = [np.where(is_shared, values, own) for values in (middle, *own[:3])]
    minimum = lowest(objective, (table.ravel()[kept] for table in (*tables, middle + 0 * own)))
    parts = {label: _part(sample, each) for label, each in rows.items()}
    return {
        label: Fit(model, part, outcome_of(minimum, part, at), None, asked, minimum, at)
        for (label, part), at in zip(parts.items(), places.tolist(), strict=True)
    }

"""A fit for each group of rows, on its own or with parameters that the groups share."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from derive.errors import DeriveError
from derive.fitting import report
from derive.fitting.bounds import read_bounds
from derive.fitting.choices import parameter_named
from derive.fitting.fits import Fit, Questions, fit_sample, starting_values
from derive.fitting.objective import Objective
from derive.fitting.refits import lowest, outcome_of
from derive.fitting.sample import Sample
from derive.leastsq import Model

MAX_UNKNOWNS = 400  # in a fit with shared parameters


@dataclass(frozen=True, repr=False, eq=False)
class Groups(Mapping[str, Fit]):
    """The fits by the groups' labels. A group with no fit is among the `problems` instead."""

    model: Model
    sample: Sample
    fits: Mapping[str, Fit]
    problems: Mapping[str, str] = field(default_factory=dict)
    shared: Sequence[str] = ()

    def __getitem__(self, label: object) -> Fit:
        return self.fits[f"{label:.15g}" if isinstance(label, float) else str(label)]

    def __iter__(self) -> Iterator[str]:
        return iter(self.fits)

    def __len__(self) -> int:
        return len(self.fits)

    @cached_property
    def warnings(self) -> list[str]:
        failed = (f"group {label} has no fit: {why}." for label, why in self.problems.items())
        doubts = (f"group {label}: {text}" for label, fit in self.items() for text in fit.warnings)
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
    common = [parameter_named(model, name, "share").name for name in shared]
    start, limits = starting_values(model, start), read_bounds(model, bounds)
    parts, fits, problems = _parts(sample), {}, {}
    unknowns = len({*common}) + len(parts) * (len(model.parameters) - len({*common}))
    if common and unknowns > MAX_UNKNOWNS:
        raise DeriveError(f"with shared parameters, a fit has at most {MAX_UNKNOWNS} in all")
    if common and form is not None:
        raise DeriveError("a linear form cannot share parameters: leave out --form")
    for label, part in parts.items():
        try:
            fits[label] = fit_sample(model, part, start, form, bounds, asked)
        except DeriveError as error:
            if not str(error).startswith(f"{sample.source}: "):
                raise
            problems[label] = str(error).removeprefix(f"{sample.source}: ")
    if common:
        starts = {label: fit.parameters for label, fit in fits.items()}
        if problems:
            pooled = fit_sample(model, sample, start, None, bounds).parameters
            starts = {label: starts.get(label, pooled) for label in parts}
        return Groups(
            model, sample, _sharing(model, sample, parts, common, starts, limits, asked), {}, common
        )
    if not fits:
        label, problem = next(iter(problems.items()))
        raise DeriveError(f"{sample.source}: no group has a fit. In {label}, {problem}")
    return Groups(model, sample, fits, problems)


def _parts(sample: Sample) -> dict[str, Sample]:
    assert sample.groups is not None
    order, bare = sample.groups.argsort(kind="stable"), replace(sample, notes=[], warnings=())
    codes, starts = np.unique(sample.groups[order], return_index=True)
    pieces = zip(codes, np.split(order, starts[1:]), strict=True)
    return {sample.labels[code]: bare.only(rows) for code, rows in pieces}


def _sharing(
    model: Model,
    sample: Sample,
    parts: Mapping[str, Sample],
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
    return {
        label: Fit(model, part, outcome_of(minimum, part, at), None, asked, minimum, at)
        for (label, part), at in zip(parts.items(), places.tolist(), strict=True)
    }

"""From a model's name or LaTeX, and a table, to the model and its sample."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from numbers import Real
from typing import Any

import numpy as np

from derive.errors import DeriveError
from derive.fitting.choices import EVERYTHING, MARKS, Choices, Spread, finite
from derive.fitting.matching import match, replicates
from derive.fitting.sample import Sample, Series
from derive.fitting.scales import on_scale
from derive.leastsq.model import Known, Model, read_model
from derive.tables import Floats, Header, Table, read_table, row_list


def load(
    spec: str | Model,
    data: Any,
    x: str | Sequence[str] | None = None,
    known: Known = (),
    choices: Choices = EVERYTHING,
    *,
    sigma_x: Spread = None,
    by: str | None = None,
) -> tuple[Model, Sample]:
    """The model, whose predictors may depend on the table's headers, and its data."""
    sheet = None if choices.sheet is None else str(choices.sheet)
    table = read_table(data, sheet, choices.rows, MARKS[choices.decimal], choices.encoding)
    for key, wanted in choices.where.items():
        table = table.where(table.column(str(key)), str(wanted))
    chosen = {str(symbol): replicates(table, key) for symbol, key in choices.columns.items()}
    options = {"sigma": choices.sigma, "weights": choices.weights, "sigma_x": sigma_x}
    spreads = {kind: _source(table, given) for kind, given in options.items() if given is not None}
    grouping = None if by is None else table.column(str(by))
    taken = [h for headers in chosen.values() for h in headers]
    taken += [source for source in (*spreads.values(), grouping) if isinstance(source, Header)]
    free = [header for header in table.numeric if header not in taken]
    names = [*chosen, *(header.symbol for header in free)]
    model = model_for(spec, x, known, names)
    found, notes = match(table, [symbol.name for symbol in model.columns], chosen, free)
    notes += [
        f"{kind} is taken from column {spreads[kind]}. For the number, write {given}.0."
        for kind, given in options.items()
        if isinstance(given, str) and given.isdigit()
    ]
    if not spreads:
        idle = (h for h in free if (h.is_error or h.name == "s") and [h] not in found.values())
        notes += [
            f"Column {h} looks like errors, but is unused. To use it, add --sigma {h.letter}."
            for h in [*idle][-1:]
        ]
    guessed = any("the left one" in note for note in notes)
    sample = _sample(table, found, spreads, grouping, choices.dates, notes)
    if guessed and _looks_swapped(*sample.columns.values()):
        doubt = (
            f'"{sample.response.header}" is evenly spaced and "{sample.predictors[0].header}" is '
            "not in order, so x may be the right one. Choose with --column x=COLUMN."
        )
        sample = replace(sample, warnings=[doubt])
    return model, on_scale(model, sample)


def _looks_swapped(x: Floats, y: Floats) -> bool:
    across, up = np.diff(x[:100]), np.diff(y[:100])
    return len(up) > 3 and across.min() < 0 < across.max() and np.ptp(up) < 1e-3 * abs(up[0])


def model_for(
    spec: str | Model, x: str | Sequence[str] | None, known: Known, names: list[str]
) -> Model:
    """A column named like a symbol makes it a predictor, but not in a model of the catalogue."""
    typed = not isinstance(spec, Model) and not (isinstance(spec, str) and "=" not in spec)
    try:
        model = read_model(spec, x, known, names if typed else ())
    except DeriveError as error:
        if str(error).startswith("--x"):
            raise DeriveError(f"{error}. A column is chosen with --column x=COLUMN") from error
        raise
    model.require_fixed_size()
    fitted = [symbol.name for symbol in model.parameters]
    if typed and not x and "x" in fitted and model.measured.name == "y" and "y" not in names:
        other = model.predictors[0].name
        raise DeriveError(f"is the predictor x, or {other} as in the table? Name it with --x")
    return model


def _source(table: Table, given: Any) -> Any:
    """The column that is named, or else the values given. `3` is a position, and `3.0` a value."""
    if not isinstance(given, str):
        return given
    number = re.fullmatch(r"\d*\.\d+|[\d.]+[eE][-+]?\d+", given)
    if number and all(header.text != given for header in table.headers):
        return finite(given, "take an error of")
    return table.column(given)


def _sample(
    table: Table,
    found: dict[str, list[Header]],
    sources: dict[str, Any],
    grouping: Header | None,
    order: str | None,
    notes: list[str],
) -> Sample:
    *predictors, readings = found.values()
    headers = [header for (header,) in predictors] + readings
    clocks = {h: table.elapsed(h, order) for h in headers[: len(predictors)] if h in table.dated}
    numbers = iter(table.numbers([header for header in headers if header not in clocks]))
    columns = [clocks[h].values if h in clocks else next(numbers) for h in headers]
    spreads = {kind: _spread(table, kind, source) for kind, source in sources.items()}
    groups, labels = table.groups(grouping) if grouping else (None, [])

    missing = [*map(np.isnan, (*columns, *spreads.values()))]
    needed = missing[: len(predictors)] + missing[len(headers) :]
    lacking = reduce(np.logical_or, needed if groups is None else [*needed, groups < 0])
    empty = missing[len(predictors) : len(headers)] | lacking  # a row for each replicate
    notes = table.notes + notes
    if np.count_nonzero(empty):
        others = [h for h in (*sources.values(), grouping) if isinstance(h, Header)]
        notes += table.gaps(table.rows[empty.any(axis=0)], headers + others, len(readings) > 1)
    weights = spreads["sigma"] ** -2.0 if "sigma" in spreads else spreads.get("weights")
    if weights is not None and (weightless := weights == 0).any():
        notes.append(f"Left out for a weight of 0: {row_list(table.rows[weightless])}.")
        empty |= weightless
    if (unused := np.count_nonzero(empty)) == empty.size:
        raise table.error(f"no row has numbers in all of {', '.join(map(str, headers))}")

    series = []
    for symbol, h, values in zip(found, headers, columns, strict=False):
        names = symbol, h.text or f"column {h.letter}", h.name
        if clock := clocks.get(h):
            series.append(Series(*names, clock.unit, values))
            notes.append(f"{symbol} is in {clock.origin}.")
        else:
            series.append(Series(*names, h.unit * (h.axis != symbol), values, table.typed(h)))
    sample = Sample(
        table.grid.source, series[:-1], series[-1], weights, table.rows + 1, notes,
        "sigma" in spreads, spreads.get("sigma_x"), groups, labels,
    )  # fmt: skip
    if len(readings) > 1:
        return _stacked(sample, readings, np.array(columns[len(predictors) :]), ~empty)
    sample = sample.only(~empty[0]) if unused else sample
    if _ends_in_a_total([*sample.columns.values()]):
        last = sample.rows[-1]
        notes.append(
            f"Row {last} is the sum of the rest. If it is a total, use --rows 1-{last - 1}."
        )
    return sample


def _stacked(sample: Sample, headers: list[Header], readings: Floats, used: Any) -> Sample:
    """A row for each reading in the columns of replicates."""
    places, which = np.nonzero(used.T)
    sample, first = sample.only(places), sample.response
    names = ", ".join(header.text or header.letter for header in headers)
    response = Series(first.symbol, names, first.name, first.unit, readings[which, places])
    return replace(sample, response=response)


@np.errstate(all="ignore")
def _ends_in_a_total(columns: list[Floats]) -> bool:
    return all(len(c) > 3 and abs(c[:-1].sum() - c[-1]) < 1e-9 * abs(c[-1]) for c in columns)


def _spread(table: Table, kind: str, source: Any) -> Floats:
    """Errors or weights: from a column, from one number, or from a value for each row."""
    header, count = source, len(table.rows)
    if not isinstance(source, Header):
        table = read_table({kind: np.full(count, source) if isinstance(source, Real) else source})
        header = table.headers[0]
        if len(table.rows) != count:
            raise DeriveError(f"{kind} has {len(table.rows)} values for {count} rows")
    values: Floats = table.numbers([header])[0]
    with np.errstate(all="ignore"):
        wrong = (values < 0) | (np.isinf(values**-2.0) if kind == "sigma" else False)
    if wrong.any():
        place = table.place(table.rows[wrong][0], header)
        raise table.error(f"{place}: {kind} must be positive, not {values[wrong][0]:g}")
    return values

"""The numbers that a model is fitted to: its symbols matched to the columns of a table."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any

import numpy as np

from derive.errors import DeriveError
from derive.leastsq.model import Known, Model, read_model
from derive.tables import Floats, Header, Rows, Table, read_table, row_list

_MARKS = {None: None, ".": ".", ",": ",", "point": ".", "comma": ","}


@dataclass(frozen=True)
class Choices:
    """Which part of a table to use. A column is given by its header, letter or position."""

    columns: Mapping[str, str] = field(default_factory=dict)  # a column for each symbol
    where: Mapping[str, object] = field(default_factory=dict)
    rows: str | None = None
    sheet: str | int | None = None
    decimal: str | None = None
    sigma: str | Sequence[float] | None = None
    weights: str | Sequence[float] | None = None

    def __post_init__(self) -> None:
        if self.decimal not in _MARKS:
            raise DeriveError(f"the decimal mark is point or comma, not {self.decimal!r}")
        if self.sigma is not None and self.weights is not None:
            raise DeriveError("give sigma or weights, not both: a weight is 1/sigma²")


@dataclass(frozen=True)
class Series:
    """The values of one of the model's symbols, and the header that they stood under."""

    symbol: str
    header: str
    name: str
    unit: str
    values: Floats


@dataclass(frozen=True)
class Sample:
    """`rows` count from 1, as in the file. `weights` multiply the squared residuals."""

    source: str
    predictors: list[Series]
    response: Series
    weights: Floats | None
    rows: Rows
    notes: list[str]

    @property
    def x(self) -> list[Floats]:
        return [series.values for series in self.predictors]

    @property
    def columns(self) -> dict[str, Floats]:
        return {series.symbol: series.values for series in (*self.predictors, self.response)}


def load(
    spec: str | Model,
    data: Any,
    x: str | Sequence[str] | None = None,
    known: Known = (),
    choices: Choices | None = None,
) -> tuple[Model, Sample]:
    """The model, whose predictors may depend on the table's headers, and its data."""
    choices = choices or Choices()
    table = read_table(data, None if choices.sheet is None else str(choices.sheet), choices.rows)
    for key, wanted in choices.where.items():
        table = table.where(table.column(key), str(wanted), _MARKS[choices.decimal])
    chosen = {symbol: table.column(str(key)) for symbol, key in choices.columns.items()}
    spread = choices.weights if choices.sigma is None else choices.sigma
    taken = [*chosen.values(), *([table.column(spread)] if isinstance(spread, str) else [])]
    free = [header for header in table.numeric if header not in taken]
    model = _model(spec, x, known, [*chosen, *(header.symbol for header in free)])
    symbols = [symbol.name for symbol in model.columns]
    headers, notes = _match(table, symbols, chosen, free)
    return model, _sample(table, dict(zip(symbols, headers, strict=True)), choices, notes)


def _model(
    spec: str | Model, x: str | Sequence[str] | None, known: Known, names: list[str]
) -> Model:
    """A column named like a symbol makes it a predictor, but not in a model of the catalogue."""
    typed = isinstance(spec, str) and "=" in spec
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


def _match(
    table: Table, symbols: list[str], chosen: dict[str, Header], free: list[Header]
) -> tuple[list[Header], list[str]]:
    """A column for each symbol, of which the response is last, and notes on how they were found."""
    # Whatever its letters, a model with one predictor has an x and a y.
    axes = {"y": symbols[-1]} | ({"x": symbols[0]} if len(symbols) == 2 else {})
    axes = {axis: symbol for axis, symbol in axes.items() if axis not in symbols}
    found = {axes.get(symbol, symbol): header for symbol, header in chosen.items()}
    if strangers := found.keys() - symbols:
        raise DeriveError(f"the model's data are {', '.join(symbols)}, and not {min(strangers)}")
    for (one, header), (other, same) in combinations(found.items(), 2):
        if header == same:
            raise table.error(f"column {header} is chosen for both {one} and {other}")
    # A column that bears a symbol's very name is the one meant, even if text has spoilt it.
    named = [h for h in table.headers if h in free or h not in table.numeric]
    for columns, spells in (
        (named, lambda h, symbol: h.symbol == symbol),
        (free, lambda h, symbol: _loose(h.symbol) == _loose(symbol)),
        (free, lambda h, symbol: axes.get(h.symbol.lower()) == symbol),
        (free, lambda h, symbol: symbol in re.split(r"[\s,]+", h.symbol)[1:][-1:]),
        (free, lambda h, symbol: h.above == symbol or (h.unit == symbol and symbol in ("x", "y"))),
    ):
        for symbol in (symbol for symbol in symbols if symbol not in found):
            alike = [h for h in columns if spells(h, symbol) and h not in found.values()]
            if len(alike) > 1:
                raise _unmatched(table, [symbol])
            found |= dict(zip([symbol], alike, strict=False))
    missing = [symbol for symbol in symbols if symbol not in found]
    rest = [header for header in free if header not in found.values()]
    if len(rest) < len(missing):
        raise table.error(
            f"too few columns of numbers for {' and '.join(symbols)}; dates, times and "
            f"percentages have to be plain numbers. The columns are {table.listing()}"
        )
    if missing and (len(missing) != len(rest) or (len(missing) > 1 and len(symbols) > 2)):
        raise _unmatched(table, missing)
    found |= zip(missing, rest, strict=False)
    notes = []
    if len(missing) == 2:
        notes.append(
            f"No column is named {' or '.join(missing)}, so the left one is taken as {missing[0]}."
        )
    elif missing:
        notes.append(f"No column is named {missing[0]}, so the remaining one is taken.")
    return [found[symbol] for symbol in symbols], notes


def _loose(name: str) -> str:
    return re.sub(r"[\s_]", "", name).casefold()


def _unmatched(table: Table, symbols: list[str]) -> DeriveError:
    options = " ".join(f"--column {symbol}=COLUMN" for symbol in symbols)
    if len(table.rows) < 3 < len(table.numeric):
        options += ", or transpose the table if each variable has a row"
    return table.error(
        f"cannot tell which column is {' and which is '.join(symbols)}; "
        f"choose with {options}. The columns are {table.listing()}"
    )


def _sample(table: Table, found: dict[str, Header], choices: Choices, notes: list[str]) -> Sample:
    decimal, headers = _MARKS[choices.decimal], list(found.values())
    values = table.numbers(headers, decimal)
    weights = _weights(table, choices, decimal)
    empty = np.isnan(values).any(axis=0) | (False if weights is None else np.isnan(weights))
    holes = [index for index in table.rows[empty] if any(c != "" for c in table.grid.row(index))]
    notes = table.notes + notes + [f"Left out for an empty cell: {row_list(holes)}."] * bool(holes)
    if weights is not None and (weightless := weights == 0).any():
        notes.append(f"Left out for a weight of 0: {row_list(table.rows[weightless])}.")
        empty |= weightless
    if empty.all():
        raise table.error(f"no row has numbers in all of {', '.join(map(str, headers))}")
    used = ~empty if empty.any() else slice(None)
    *predictors, response = (
        Series(symbol, header.text or f"column {header.letter}", header.name, header.unit, column)
        for (symbol, header), column in zip(
            found.items(), np.ascontiguousarray(values[:, used]), strict=True
        )
    )
    weights = None if weights is None else weights[used]
    if _ends_in_a_total([series.values for series in (*predictors, response)]):
        last = table.rows[used][-1] + 1
        notes.append(
            f"Row {last} is the sum of the rest. If it is a total, use --rows 1-{last - 1}."
        )
    return Sample(table.grid.source, predictors, response, weights, table.rows[used] + 1, notes)


@np.errstate(all="ignore")
def _ends_in_a_total(columns: list[Floats]) -> bool:
    return all(len(c) > 3 and abs(c[:-1].sum() - c[-1]) < 1e-9 * abs(c[-1]) for c in columns)


def _weights(table: Table, choices: Choices, decimal: str | None) -> Floats | None:
    kind, given = (
        ("weights", choices.weights) if choices.sigma is None else ("sigma", choices.sigma)
    )
    if given is None:
        return None
    if not isinstance(given, str):
        rows, table, given = len(table.rows), read_table({kind: given}), kind
        if len(table.rows) != rows:
            raise DeriveError(f"{kind} has {len(table.rows)} values for {rows} rows")
    header = table.column(given)
    values: Floats = table.numbers([header], decimal)[0]
    with np.errstate(all="ignore"):
        weights = values**-2 if kind == "sigma" else values
    if (wrong := (values < 0) | np.isinf(weights)).any():
        place = table.place(table.rows[wrong][0], header)
        raise table.error(f"{place}: {kind} must be positive, not {values[wrong][0]:g}")
    return weights

"""Which column of a table each symbol of a model stands for."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import combinations

from derive.errors import DeriveError
from derive.tables import Header, Table


def replicates(table: Table, key: object) -> list[Header]:
    """The column with this key, or the columns of a list, of `B,C,D` or of `B:D`."""
    if isinstance(key, Sequence) and not isinstance(key, str) and key:
        return [table.column(str(each)) for each in key]
    try:
        return [table.column(str(key))]
    except DeriveError:
        with suppress(DeriveError, ValueError):
            if "," in str(key):
                return [table.column(each) for each in str(key).split(",")]
            first, last = sorted(table.column(end).index for end in str(key).split(":"))
            return table.headers[first : last + 1]
        raise


def match(
    table: Table, symbols: list[str], chosen: dict[str, list[Header]], free: list[Header]
) -> tuple[dict[str, list[Header]], list[str]]:
    """The columns for each symbol, of which the response is last, and notes on how they were found.

    Only the response may have several, which are its replicates.
    """
    # Whatever its letters, a model with one predictor has an x and a y.
    axes = {"y": symbols[-1]} | ({"x": symbols[0]} if len(symbols) == 2 else {})
    axes = {axis: symbol for axis, symbol in axes.items() if axis not in symbols}
    found = {axes.get(symbol, symbol): headers for symbol, headers in chosen.items()}
    if strangers := found.keys() - symbols:
        raise DeriveError(f"the model's data are {', '.join(symbols)}, and not {min(strangers)}")
    if several := [s for s in symbols[:-1] if len(found.get(s, ())) > 1]:
        raise DeriveError(f"{several[0]} takes one column; only {symbols[-1]} may have replicates")
    pairs = [(symbol, header) for symbol, headers in found.items() for header in headers]
    for (one, header), (other, same) in combinations(pairs, 2):
        if header == same:
            raise table.error(f"column {header} is chosen for both {one} and {other}")
    for columns, spells in _spellings(table, free, axes):
        for symbol in symbols:
            if symbol not in found:
                alike = [h for h in columns if spells(h, symbol) and [h] not in found.values()]
                if len(alike) > 1:
                    raise _unmatched(table, [symbol])
                if alike:
                    found[symbol] = alike
        if len(found) == len(symbols):
            break
    notes = []
    if missing := [symbol for symbol in symbols if symbol not in found]:
        rest = _remaining(table, [h for h in free if [h] not in found.values()], missing, symbols)
        found |= {symbol: [header] for symbol, header in zip(missing, rest, strict=True)}
        which = f"left one is taken as {missing[0]}" if missing[1:] else "remaining one is taken"
        if rest[0] in table.dated:
            which = f"dates or times are taken as {missing[0]}"
        notes.append(f"No column is named {' or '.join(missing)}, so the {which}.")
    return {symbol: found[symbol] for symbol in symbols}, notes


def _spellings(
    table: Table, free: list[Header], axes: dict[str, str]
) -> Iterator[tuple[list[Header], Callable[[Header, str], bool]]]:
    """Columns, and a way in which one of them may spell a symbol. The surest comes first."""
    # A column that bears a symbol's very name is the one meant, even if text has spoilt it.
    named = [h for h in table.headers if h in free or h not in table.numeric]
    yield named, lambda h, symbol: h.symbol == symbol
    if {"x", "y"} <= {h.symbol for h in free}:  # then a column `s` is no S
        yield free, lambda h, symbol: axes.get(h.symbol) == symbol
    yield free, lambda h, symbol: _loose(h.symbol) == _loose(symbol)
    yield free, lambda h, symbol: axes.get(h.symbol.lower()) == symbol
    values = [h for h in free if not h.is_error]
    yield values, lambda h, symbol: symbol in re.split(r"[\s,]+", h.symbol)[1:][-1:]
    yield free, lambda h, symbol: h.above == symbol or h.axis == symbol


def _remaining(
    table: Table, rest: list[Header], missing: list[str], symbols: list[str]
) -> list[Header]:
    """The columns for symbols that none is named after, where that leaves no choice."""
    dated = table.dated if missing != symbols[-1:] else []
    measured = [header for header in rest if not table.is_index(header)]
    if len(measured) + len(dated) >= len(missing):
        rest = measured
    if len(rest) > len(missing) and rest[-1].is_error and not rest[0].is_error:
        values = [header for header in rest if not header.is_error]
        rest = values if len(values) == len(missing) else rest
    if len(rest) < len(missing):
        rest = dated + rest
    if len(rest) < len(missing):
        raise table.error(
            f"too few columns of numbers for {' and '.join(symbols)}; percentages and amounts "
            f"with units have to be plain numbers. The columns are {table.listing()}"
        )
    if len(missing) != len(rest) or (len(missing) > 1 and len(symbols) > 2):
        raise _unmatched(table, missing)
    if len(missing) > 1 and rest[-1] in dated:
        raise _unmatched(table, missing)
    return rest


def _loose(name: str) -> str:
    return re.sub(r"[\s_]", "", name).casefold()


def _unmatched(table: Table, symbols: list[str]) -> DeriveError:
    options = " ".join(f"--column {symbol}=COLUMN" for symbol in symbols)
    if len(table.rows) < 3 < len(table.numeric):
        options += ", or transpose the table if each variable has a row"
    elif len(table.numeric) > 2:
        options += ", with y=B,C,D for replicates"
    return table.error(
        f"cannot tell which column is {' and which is '.join(symbols)}; "
        f"choose with {options}. The columns are {table.listing()}"
    )

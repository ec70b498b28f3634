"""Dates, clock times and durations, as days or seconds."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

import numpy as np

from derive.tables.grids import Floats
from derive.tables.numerals import Cell

DAY = 86400

_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_MOMENT = re.compile(
    rf"""(?: (?P<days>[-+]?\d{{1,6}})\ days?,?
           | (?P<date> \d{{4}}[-/.]\d\d?[-/.]\d\d? | \d\d?[-/.]\d\d?[-/.]\d\d(?:\d\d)?
                     | \d{{4}}-(?:0\d|1[012]) | (?:\d\d?[- ])?{_MONTH}[- ]\d\d(?:\d\d)?
                     | {_MONTH}\ \d\d?,?\ \d{{4}} ) )?
        (?: (?:^|,?\ +\+?|T) (?P<clock>\d{{1,6}}:[0-5]\d(?::[0-6]\d)?(?:[.,]\d+)?)
            (?:\ ?(?P<half>[ap])m)? (?:\ ?(?:Z|UTC|GMT)? (?P<zone>[-+]\d\d:?\d\d)?) )?""",
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)
_PLAIN = "%Y %m %d", "%Y %m", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%d %b %y", "%b %Y"
ORDERS = {"dmy": ("%d %m %Y", "%d %m %y"), "mdy": ("%m %d %Y", "%m %d %y"), "ymd": ("%y %m %d",)}


class Unreadable(Exception):
    """The place of a cell among those given, and what is wrong with it."""


class Elapsed(NamedTuple):
    """`origin` says in words what the values count."""

    values: Floats
    unit: str
    origin: str


def is_moment(cell: Cell) -> bool:
    """Whether the cell is a date or a time. `3 days` is a number with a unit."""
    found = isinstance(cell, str) and len(cell) > 3 and _MOMENT.fullmatch(cell)
    return bool(found and (found["date"] or found["clock"]))


def is_clock(cell: Cell) -> bool:
    return is_moment(cell) and bool(re.match(r"\d\d?:", str(cell)))


def elapsed(cells: Sequence[str], header: str, order: str | None) -> Elapsed:
    """Dates as days and the rest as seconds, from the first cell. A duration keeps its own zero.

    >>> elapsed(["2024-02-28", "2024-03-01"], "date", None)
    Elapsed(values=array([0., 2.]), unit='d', origin='days from 2024-02-28')
    """
    parts = []
    for k, cell in enumerate(cells):
        found = _MOMENT.fullmatch(cell)
        if not found or not any(found.groups()):
            raise Unreadable(k, "is no date or time")
        parts.append(found)
        if any(bool(found[part]) != bool(parts[0][part]) for part in ("date", "days")):
            raise Unreadable(k, f"is not written like {cells[0]!r}")
    clocks = [part["clock"] or "" for part in parts]
    short = not parts[0]["date"] and all(clock.count(":") == 1 for clock in clocks)
    minutes = short and bool(
        (re.search(r"\bm+:s+|\bmin(?!.*\bh)", header, re.IGNORECASE) and "h:" not in header.lower())
        or re.search("[.,]", "".join(clocks))
    )  # fmt: skip
    seconds = np.array([_seconds(part, minutes) for part in parts])
    reading = f", read as {'minutes:seconds' if minutes else 'hours:minutes'}" * short
    if parts[0]["date"]:
        days = _days([part["date"] for part in parts], order)
        if not np.ptp(seconds):
            return Elapsed(days - days[0], "d", f"days from {cells[0]}")
        seconds += (days - days[0]) * DAY
    elif parts[0]["days"] or re.search("elapsed|duration", header, re.IGNORECASE):
        seconds += [int(part["days"] or 0) * DAY for part in parts]
        return Elapsed(seconds, "s", f"seconds{reading}")
    elif (passed := np.diff(seconds, prepend=0) < -DAY / 2).any() and seconds.max() < DAY:
        seconds += DAY * passed.cumsum()
        reading += ", running on past midnight"
    return Elapsed(seconds - seconds[0], "s", f"seconds from {cells[0]}{reading}")


def _seconds(part: re.Match[str], minutes: bool) -> float:
    fields = [float(field.replace(",", ".")) for field in (part["clock"] or "0").split(":")]
    if part["half"]:
        fields[0] = fields[0] % 12 + 12 * (part["half"].lower() == "p")
    total = sum(field * 60.0 ** (2 - minutes - k) for k, field in enumerate(fields))
    zone = part["zone"] or "+0000"
    return float(total - int(zone[0] + "1") * (int(zone[1:3]) * 3600 + int(zone[-2:]) * 60))


def _days(dates: list[str], order: str | None) -> Floats:
    """The days' numbers, under the one format that all the dates have."""
    orders = [order] if order else ["dmy"] if "." in dates[0] else ["dmy", "mdy"]
    distinct, readings = list(dict.fromkeys(dates)), []
    for form in (*_PLAIN, *(form for name in orders for form in ORDERS[name])):
        readings.append(days := dict[str, int]())
        with suppress(ValueError):
            for date in distinct:
                days[date] = datetime.strptime(re.sub("[-/., ]+", " ", date), form).toordinal()
    best, other, *_ = sorted(readings, key=len, reverse=True)
    if len(best) < len(distinct):
        raise Unreadable(dates.index(distinct[len(best)]), "is no date like those above it")
    if len(other) == len(best) and other != best:
        doubtful = next(k for k, date in enumerate(dates) if best[date] != other[date])
        raise Unreadable(doubtful, "may have the day or the month first; give --dates dmy or mdy")
    return np.array([best[date] for date in dates], float)

"""The order in which lines are judged, so that each comes after what it may rest on."""

from collections.abc import Sequence
from itertools import groupby

from derive.documents.judging.lines import Kind, Line
from derive.documents.prose.scopes import Extent, Scope, enclosing
from derive.documents.scanning.items import Directive


def in_judging_order(units: Sequence[Line | Directive]) -> list[Line | Directive]:
    """A sentence's givens come before its claims, and a proof before what it was to show.

    A reason that is cited after a chain comes before it, unless its own sentence goes on to use it.
    Nothing moves past a comment that forgets.
    """
    runs = (list(run) for _, run in groupby(units, key=type))
    return [unit for run in runs for unit in _reordered(run)]


def _reordered(units: Sequence[Line | Directive]) -> list[Line | Directive]:
    lines = {unit: k for k, unit in enumerate(units) if isinstance(unit, Line)}
    last: dict[Scope, Line] = {}
    for line in lines:
        last[line.sentence.scope] = last[enclosing(line.sentence.scope, Extent.BLOCK)] = line
    turns: list[float] = [*range(len(units))]
    step = None  # the link that a cited line would be the reason for
    for line, k in lines.items():
        end = last[line.sentence.scope]
        if line.is_cited and end.is_cited and step and _follows(line, step):
            turns[k] = turns[lines[step]] - 0.1
        elif line.first.promised and line.kind in (Kind.CLAIM, Kind.STATIONARY):
            turns[k] = lines[last[enclosing(line.sentence.scope, Extent.BLOCK)]] + 0.5
        elif line.kind in (Kind.CLAIM, Kind.STATIONARY):
            turns[k] = lines[end] + 0.25
        if not (line.is_cited or line.in_words):
            step = line if line.before and line.kind is Kind.CLAIM else None
    return [units[k] for k in sorted(range(len(units)), key=turns.__getitem__)]


def _follows(reason: Line, step: Line) -> bool:
    return reason.sentence.number - step.sentence.number <= 1 and not step.first.promised

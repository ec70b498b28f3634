"""Rows that sum others up. A label only suggests one: `Max` and `Std A` may name samples."""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from itertools import permutations
from typing import Any

import numpy as np

from derive.tables.grids import Floats

Statistic = Callable[[Floats], Any]


def _deviations(v: Floats) -> Floats:
    return np.array([v.std(), v.std() * np.sqrt(len(v) / max(len(v) - 1, 1))])


# A row of totals may hold a rate too, so half of its numbers are enough.
_TOTALS: dict[str, Statistic] = {
    r"(sub|grand )?totals?|sums?|summe|somme|suma|gesamt|totale|totaal|∑|合计|合計": np.sum,
    r"mean|average|avg|ave|mittelwert|moyenne|promedio|m[eé]dia|平均值?": np.mean,
}
_STATISTICS: dict[str, Statistic] = {
    "min(imum)?": np.min,
    "max(imum)?": np.max,
    "median[ae]?": np.median,
    "n(?![.-])|count|anzahl": len,
    "range": np.ptp,
    r"var(iance)?": lambda v: _deviations(v) ** 2,
    r"σ|s\.?d|std|st(an)?d?(ard)?\.? ?(dev|abw)\w*": _deviations,
    r"s\.?e\.?m?|st(an)?d?(ard)?\.? ?err\w*": lambda v: _deviations(v) / np.sqrt(len(v)),
    r"%? ?(rsd|cv)": lambda v: np.outer([1, 100], _deviations(v) / abs(v.mean())),
}
_OF_A_LINE = r"slope|intercept|r\^?[2²]|r.squared"
_OTHERS = r"\d+ ?%( ci)?|ci|q[123]|skew\w*|kurt\w*|mode"
WORDS = "|".join([*_TOTALS, *_STATISTICS, _OF_A_LINE, _OTHERS])


@lru_cache(maxsize=256)
def names(words: str, label: str) -> bool:
    """Whether the label is like `Total:` or `Mean mass (n = 5)`, but not like `Std 3`."""
    return bool(re.fullmatch(rf"({words})(?!\w)[^\d(]*(\(.*\))?", label, re.IGNORECASE))


@np.errstate(all="ignore")
def summaries(values: Floats, labels: Mapping[int, str]) -> Iterator[int]:
    """Those of the labelled rows whose numbers are that statistic of the rows before or round them.

    `values` has a row for each column of numbers, with NaN where a cell is none.
    """
    data, start = np.ones(values.shape[1], bool), 0
    for row, label in sorted(labels.items()):
        places = np.arange(len(data))
        before = data & (places < row)
        plain = data & ~np.isin(places, [*labels])
        follows = row and not data[row - 1] and not names("std|max|min", label)
        groups = before & (places >= start), before, plain
        if (follows and not plain[row:].any()) or any(
            _agrees(label, values[:, row], values[:, rows]) for rows in groups if rows.sum() > 1
        ):
            data[row] = False
            yield row
        if not data[row] and row + 1 not in labels:
            start = row + 1


def _agrees(label: str, row: Floats, others: Floats) -> bool:
    if names(_OF_A_LINE, label):
        lines = [_line(x, y) for x, y in permutations(others[:8], 2)]
        return any(_rounds_to(lines, value) for value in row[np.isfinite(row)])
    shown = [(v, c[np.isfinite(c)]) for v, c in zip(row, others, strict=True) if np.isfinite(v)]
    for statistics, share in ((_STATISTICS, 1), (_TOTALS, 0.5)):
        for statistic in (f for words, f in statistics.items() if names(words, label)):
            hits = [len(column) and _rounds_to(statistic(column), v) for v, column in shown]
            if any(hits) and sum(hits) >= share * len(hits):
                return True
    return False


def _line(x: Floats, y: Floats) -> list[float]:
    across, up = x - x.mean(), y - y.mean()
    slope = across @ up / (across @ across)
    return [slope, y.mean() - slope * x.mean(), slope * (across @ up) / (up @ up)]


def _rounds_to(exact: Any, shown: float) -> bool:
    """The rows above are rounded too, so three digits are enough."""
    places = len(np.format_float_positional(shown).partition(".")[2])
    slack = min(0.51 * 10.0**-places, 0.2 * abs(shown)) + 1e-3 * abs(shown) + 1e-12
    return bool((abs(np.asarray(exact) - shown) <= slack).any())

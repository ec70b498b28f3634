"""One curve under other parameters: a sign changed, a phase a turn on, two terms swapped."""

from collections.abc import Iterator, Mapping
from itertools import combinations
from typing import Any

import numpy as np

from derive.fitting.curves import curve_of
from derive.fitting.landscape import Landscape
from derive.fitting.sample import Sample
from derive.fitting.starts import telling_rows
from derive.leastsq import Model
from derive.tables import Floats

ROWS = 256
TURN = 2 * np.pi


@np.errstate(all="ignore")
def preferred(
    model: Model, sample: Sample, values: Mapping[str, float], start: Mapping[str, float]
) -> dict[str, float] | None:
    """The same curve nearer to the start, or else as people write it. None if it is so already."""
    shape = {s.name: start[s.name] for s in model.nonlinear if s.name in start}
    customary = all(values[s.name] >= 0 or s.name in shape for s in model.nonlinear)
    settled = len(shape) == len(model.nonlinear) or (
        customary and _follows(values, start) and not curve_of(model).has_waves
    )
    if settled and _follows(values, shape):
        return None
    land = Landscape(model, telling_rows(model, sample, ROWS))
    point = found = np.array([values[name] for name in land.names])

    residuals = land.residuals(point)

    def unchanged(points: Floats) -> Any:
        return abs(land.residuals(points) - residuals).max(axis=1) < 1e-10

    angles = unchanged(point + TURN * np.eye(len(point)))

    def oddness(point: Floats) -> tuple[float, ...]:
        every = land.start(point)
        distance = *_distance(every, shape), *_distance(every, start)
        negative = (point[~angles] < 0).sum(), sum(every[s.name] < 0 for s in model.linear)
        return *distance, *negative, (abs(point[angles]) > np.pi).sum()

    for _ in range(2 * len(point)):
        moves = np.array([*_moves(point, angles)])
        same = moves[unchanged(moves)]
        if not len(same) or (plainer := min([point, *same], key=oddness)) is point:
            break
        point = plainer
    return None if point is found else land.start(point)


def _distance(values: Mapping[str, float], start: Mapping[str, float]) -> tuple[bool, float]:
    """A start of 0 is near nothing in proportion, so its place among the others counts first."""
    gaps = (abs(values[n] - s) / (abs(values[n]) + abs(s) + 1e-300) for n, s in start.items())
    return not _follows(values, start), round(sum(gaps), 6)


def _follows(values: Mapping[str, float], start: Mapping[str, float]) -> bool:
    """Whether the values have the signs of the start, and its order."""
    gaps = ((values[a] - values[b], start[a] - start[b]) for a, b in combinations(start, 2))
    signs = ((values[name], given) for name, given in start.items())
    return all(one * other >= 0 for one, other in (*gaps, *signs))


def _moves(point: Floats, angles: Any) -> Iterator[Floats]:
    eye = np.eye(len(point), dtype=bool)
    for flip in (*eye, *(a | b for a, b in combinations(eye, 2))):
        yield np.where(flip, -point, point)
    for pair in combinations(range(len(point)), 2):
        swapped = point.copy()
        swapped[[*pair]] = point[[*pair[::-1]]]
        yield swapped
    for one in eye[angles]:
        yield np.where(one, (point + np.pi) % TURN - np.pi, point)
        yield np.where(one, point % TURN - np.pi, point)

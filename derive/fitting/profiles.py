"""Confidence intervals from the profile of the residual sum.

With one parameter held and the rest fitted again, the sum rises. An interval ends where the root
of that rise, in standard deviations, reaches the quantile: the F test of Bates and Watts, or the
χ² test if the errors are known. Each end is sought by a generator that yields guesses and is sent
the fit from them, so that all the ends share each pass over the data.
"""

from collections.abc import Callable, Generator, Sequence
from math import copysign, exp, inf, isfinite, log, log1p, sqrt
from typing import NamedTuple, TypeVar

import numpy as np

from derive.fitting.minimum import Minimum
from derive.fitting.objective import descend, height
from derive.tables import Floats

CELLS = 2 * 10**6  # in the Jacobians of one pass
MANY = 10**4  # rows
FARTHEST = 230.0  # a factor of 1e100


class Stop(NamedTuple):
    """A fit along the profile, with the root of its rise."""

    distance: float
    rise: float
    point: Floats


class Path(NamedTuple):
    """How the held entry goes with the distance. A profile that is level for `long` stays so."""

    held: int
    value: Callable[[float], float]
    first: float
    long: float
    farthest: float


T = TypeVar("T")
Search = Generator[list[Floats], tuple[Floats, float], T]


@np.errstate(all="ignore")
def profile(minimum: Minimum, places: Sequence[int], quantile: float) -> Floats:
    """The low and high end for these entries of the point. An open end is infinite."""
    objective, point = minimum.objective, minimum.point
    ends, eye = np.empty((len(places), 2)), np.eye(len(point), dtype=bool)
    searches = {
        (k, side): _end(minimum, j, 2 * side - 1, quantile)
        for k, j in enumerate(places)
        for side in (0, 1)
    }
    sent: dict[tuple[int, int], tuple[Floats, float] | None] = dict.fromkeys(searches)
    size, variance = CELLS // (len(minimum.residuals) * len(point)) + 1, minimum.deviation**2
    while sent:
        guesses = {}
        for key in [*sent][:size]:
            try:
                guesses[key] = searches[key].send(sent.pop(key))  # type: ignore[arg-type]
            except StopIteration as found:
                ends[key] = found.value
        if guesses:
            options = np.array([*guesses.values()]).clip(objective.low, objective.high)
            starts = options[
                range(len(options)), height(objective.residuals(options)).argmin(axis=1)
            ]
            held = eye[[places[k] for k, _ in guesses]]
            points, sums, _ = descend(objective, starts, held, 1e-6 * variance, steps=40)
            rises = np.sqrt((sums - minimum.rss).clip(0) / variance).tolist()
            sent |= zip(guesses, zip(points, rises, strict=True), strict=True)
    return ends


def _end(minimum: Minimum, j: int, side: int, quantile: float) -> Search[float]:
    """Go by factors as far as zero or infinity, since a scale may be known only to a factor."""
    value, root = float(minimum.point[j]), minimum.root
    bound = float((minimum.objective.low if side < 0 else minimum.objective.high)[j])
    error = sqrt(root[j] @ root[j])
    reach, trend = quantile * error, side * root @ root[j] / error**2
    last, outward = Stop(0, 0, minimum.point), side * value > 0
    if value == bound:
        return bound
    if len(minimum.residuals) > MANY and reach < abs(bound - value):
        # So many rows mostly make the profile a parabola, and one pass can tell.
        gain = height(minimum.objective.residuals(minimum.point + trend * reach)) - minimum.rss
        share = quantile * minimum.deviation / np.sqrt(gain)
        if abs(share - 1) < 0.01:
            return value + side * reach * float(share)
    if value:
        sign, ratio = 1 if outward else -1, reach / abs(value)
        first = -log1p(-ratio) if ratio < 0.5 and not outward else log1p(ratio)
        farthest = min(abs(log(bound / value)), FARTHEST) if bound * value > 0 else FARTHEST
        path = Path(j, lambda u: value * exp(sign * u), first, 1, farthest)
        last, ended = yield from _walk(path, last, trend * abs(value), quantile)
        if ended:
            return value * exp(sign * last.distance)
        if outward or bound * value >= 0:
            return bound
    first = reach * max(1 - last.rise / quantile, 0.1)
    path = Path(j, lambda u: side * u, first, 100 * reach, min(abs(bound), 1e12 * reach))
    last, ended = yield from _walk(path, last._replace(distance=0), trend, quantile)
    return copysign(last.distance, side) + 0 if ended else bound


def _walk(path: Path, inside: Stop, trend: Floats, goal: float) -> Search[tuple[Stop, bool]]:
    """The secant method on the rise: where it ended, and whether the interval ends there."""
    distance, outside, retries = path.first, inf, 1
    previous, growth = inside, trend / inside.point
    for _ in range(100):
        distance = min(distance, path.farthest)
        step = distance - inside.distance
        # The other parameters may follow in proportion, by factors, or not at all.
        guesses = [inside.point + trend * step, inside.point * np.exp(growth * step), +inside.point]
        for guess in guesses:
            guess[path.held] = path.value(distance)
        point, rise = yield guesses
        stop, gain = Stop(distance, rise, point), rise - previous.rise
        secant = distance + (goal - rise) * (distance - previous.distance) / gain if gain else inf
        if abs(rise - goal) < 1e-3 * goal and abs(secant - distance) < 0.01 * distance:
            return stop._replace(distance=min(secant, path.farthest)), True
        if rise < goal:
            level = step >= path.long and abs(rise - inside.rise) < 1e-4
            if level or distance >= path.farthest:
                return stop, False
            trend, growth = (point - inside.point) / step, np.log(point / inside.point) / step
            inside = stop
        else:
            outside = distance
        previous = stop if isfinite(rise) else previous
        if outside - inside.distance < 1e-4 * max(path.first, inside.distance):
            # The model's domain ends here, or a fit from farther off had lost the valley.
            if not retries:
                break
            outside, retries = inf, retries - 1
        if outside == inf:
            most = 2.5 * inside.distance + path.first / 10
            distance = min(secant, most) if secant > inside.distance else most
        else:
            usable = inside.distance < secant < outside and isfinite(rise)
            distance = secant if usable else (inside.distance + outside) / 2
    # So far out, it is the arithmetic that ends.
    return inside, inside.distance < 25 * path.long

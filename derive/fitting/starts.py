"""Where to look for a start, when the program's own search on all the rows is not enough."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from derive.fitting.curves import curve_of
from derive.fitting.landscape import Landscape
from derive.fitting.objective import height
from derive.fitting.sample import Sample
from derive.leastsq.model import Model
from derive.tables import Floats

SEEN = 1000  # rows that the program's search takes in whole
GUESSES, DESCENTS = 2000, 20  # within bounds


def approaches(model: Model, sample: Sample) -> Iterator[list[Sample]]:
    """Series of parts of the rows. The first is searched, and each fit starts the next."""
    yield [telling_rows(model, sample, SEEN), sample]
    if len(sample.rows) > SEEN and curve_of(model).has_waves:
        # A sample cannot follow a fast wave, but a stretch of neighbouring rows can.
        order, sizes = sample.x[0].argsort(), SEEN * 4 ** np.arange(12) // 2
        yield [*(sample.only(order[:size]) for size in sizes[sizes < len(order)]), sample]


def telling_rows(model: Model, sample: Sample, size: int) -> Sample:
    """Rows in a new order, weighted to stand for all. Those off the trend are picked most often."""
    random, count = np.random.default_rng(0), len(sample.rows)
    if count <= size:
        return sample.only(random.permutation(count))
    rows = np.flatnonzero(random.random(count) < 2**16 / count)  # sorting more takes too long
    some = sample.only(rows[sample.x[0][rows].argsort()])
    y = curve_of(model).observed(some)
    medians = [np.median(part) for part in np.array_split(y, 16)]
    off = y - np.interp(np.linspace(-0.5, 15.5, len(y)), range(16), medians)
    surprise = (off / (abs(off).max() or 1)) ** 4
    chances = 1 + surprise / (surprise.mean() or 1)
    # One at random from each stretch, since a fixed stride could alias.
    ends = np.cumsum(chances)
    places = np.searchsorted(ends[:-1], (np.arange(size) + random.random(size)) / size * ends[-1])
    weights = (1 if some.weights is None else some.weights) / chances
    return replace(some, weights=weights, absolute=False).only(places)


@np.errstate(all="ignore")
def starts_within(
    model: Model, sample: Sample, bounds: Floats, free: dict[str, float]
) -> list[dict[str, float]]:
    """Promising starts between a row of lows and a row of highs, given the fit without them."""
    land, random = Landscape(model, telling_rows(model, sample, 256)), np.random.default_rng(0)
    low, high = bounds[:, [model.parameters.index(symbol) for symbol in model.nonlinear]]
    values, shape = np.array([free.get(name, 1.0) for name in land.names]), (GUESSES, len(low))
    x, factors = random.choice(sample.x[0], (2, *shape)), 10 ** random.normal(0, 0.7, shape)
    # A value may be as it was, or of that size, or a place, a width or a rate among the rows.
    kinds = [values + 0 * factors, values * factors, x[0], (x[0] - x[1]) * factors / 5]
    points = np.choose(random.integers(5, size=shape), [*kinds, 1 / kinds[-1]])
    between = low + (high - low) * random.random(shape)
    beyond = np.where(np.isfinite(low), low + abs(points), high - abs(points))
    moved = np.where(np.isfinite(between), between, beyond)
    points = np.where((low <= points) & (points <= high), points, moved)
    heights = height(land.residuals(points))
    order = np.unique(heights, return_index=True)[1]
    # The lowest and some others, since a narrow valley may look high from its rim.
    ranks = np.arange(DESCENTS) + np.geomspace(1, GUESSES / 4, DESCENTS).astype(int) - 1
    return [land.start(points[k]) for k in order[ranks[ranks < len(order)]] if heights[k] < np.inf]

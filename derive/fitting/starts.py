"""The search for starting values, where the caller has none that work.

Only the nonlinear parameters are searched: each guess gets its linear ones in closed form.
The best of many guesses descend together, and the best of those have parts guessed afresh, until
that stops helping. The generated program then makes the fit itself, from the values found here.
"""

from collections.abc import Iterator, Mapping

import numpy as np

from derive.fitting.landscape import Landscape, Survey, dot, or_one
from derive.fitting.objective import height
from derive.fitting.sample import Sample
from derive.leastsq.model import Model
from derive.tables import Floats

# How many rows of the data serve to sift the guesses, to descend, and to rank what is found.
SIFTING_ROWS, DESCENT_ROWS, RANKING_ROWS = 85, 256, 4096
GUESSES = 400  # a round, for each nonlinear parameter
DESCENTS = 10  # likewise
ROUNDS = 12
STEPS = 40


def search(model: Model, sample: Sample, hint: Mapping[str, float]) -> Iterator[dict[str, float]]:
    """Starts in different valleys, the lowest first. `hint` may hold some of the parameters."""
    land, points = _valleys(model, sample, hint)
    return map(land.start, points)


@np.errstate(all="ignore")
def search_within(model: Model, sample: Sample, bounds: Floats) -> list[dict[str, float]]:
    """Promising starts whose nonlinear parameters lie within a row of lows and a row of highs."""
    land = Landscape(Survey(model, sample), SIFTING_ROWS)
    low, high = bounds[:, [model.parameters.index(symbol) for symbol in model.nonlinear]]
    points = land.guess(GUESSES * min(len(low), 8), {})
    between = low + (high - low) * land.random.random(points.shape)
    moved = np.where(np.isfinite(between), between, np.clip(-points, low, high))
    points = np.where((low <= points) & (points <= high), points, moved)
    return [*map(land.start, _promising(land, points, 2 * DESCENTS))]


@np.errstate(all="ignore")
def _valleys(model: Model, sample: Sample, hint: Mapping[str, float]) -> tuple[Landscape, Floats]:
    survey = Survey(model, sample)
    land, sieve = Landscape(survey, DESCENT_ROWS), Landscape(survey, SIFTING_ROWS)
    size = min(len(land.names), 8)
    count, best, idle = GUESSES * size, np.empty((0, len(land.names))), 0
    if kept := {name: np.full((1, 1), hint[name]) for name in land.names if name in hint}:
        hinted = land.guess(count if len(kept) < len(land.names) else 1, kept)
        best = _descend(land, _promising(sieve, hinted, DESCENTS * size))
    best, heights = _distinct(land, best)
    for _ in range(ROUNDS):
        batches = [land.guess(count, {}), *_variations(land, best[:3], count)]
        share = DESCENTS * size // len(batches) + 2
        points = np.vstack([_promising(sieve, batch, share) for batch in batches])
        record = heights.min(initial=np.inf)
        best, heights = _distinct(land, np.vstack([best, _descend(land, points)]))
        idle = 0 if heights.min(initial=np.inf) < 0.999 * record - 1e-20 else idle + 1
        if len(best) and idle >= min(size - 1, 2) + 4 * land.leaves_a_pattern(best[0]):
            break
    if len(sample.rows) > DESCENT_ROWS:
        land = Landscape(survey, RANKING_ROWS)
        best, _ = _distinct(land, _descend(land, best[heights <= 2 * heights[:1]]))
    return land, best


def _variations(land: Landscape, best: Floats, count: int) -> Iterator[Floats]:
    """The best points with one parameter, or those of one term, guessed afresh."""
    terms = (*land.basis, land.offset)
    groups = {frozenset(s.name for s in term.free) & set(land.names) for term in terms}
    groups |= {frozenset([name]) for name in land.names}
    groups -= {frozenset(), frozenset(land.names)}
    for group in sorted(groups, key=sorted) if len(best) else ():
        parents = best[land.random.integers(len(best), size=count // len(groups) + 1)]
        kept = {name: parents[:, [j]] for j, name in enumerate(land.names) if name not in group}
        yield land.guess(len(parents), kept)


def _promising(land: Landscape, points: Floats, count: int) -> Floats:
    """The lowest points, and some others, since a narrow valley may look high from its rim."""
    heights = land.heights(points)
    order = np.argsort(heights)[: np.isfinite(heights).sum()]
    ranks = np.arange(count) + np.geomspace(1, len(order) / 2 + 1, count).astype(int) - 1
    return np.asarray(points[order[ranks[ranks < len(order)]]])


def _descend(land: Landscape, points: Floats) -> Floats:
    """Levenberg-Marquardt steps from all the points at once, each trying several dampings."""
    eye, tries = np.eye(points.shape[1]), np.array([0.01, 1, 100])
    damping, moving = np.full(len(points), 1e-2), np.arange(len(points))
    known = land.residuals(points)
    for step in range(1, STEPS):
        if not len(moving):
            break
        here = points[moving]
        nudges = or_one(abs(here)) * 1e-8
        residuals = known[moving, None]
        slopes = np.nan_to_num(land.residuals(here[:, None] + eye * nudges[:, None]) - residuals)
        sizes = or_one(np.sqrt(dot(slopes, slopes)))
        slopes /= sizes
        dampings = damping[moving, None] * tries
        normal = (slopes @ slopes.mT)[:, None] + dampings[..., None, None] * eye
        steps = np.linalg.solve(normal, (slopes @ residuals.mT)[:, None])[..., 0]
        trials = here[:, None] - steps * (nudges / sizes[..., 0])[:, None]
        left = land.residuals(trials)
        before, after = height(residuals[:, 0]), height(left)
        pick = np.arange(len(moving)), after.argmin(axis=1)
        better = after[pick] < before
        points[moving[better]], known[moving[better]] = trials[pick][better], left[pick][better]
        damping[moving] = np.where(better, dampings[pick].clip(1e-12), damping[moving] * 1e4)
        going = np.where(better, after[pick] < before * (1 - 1e-6), damping[moving] < 1e5)
        if step % 6 == 0:  # the worse half drops out
            going &= before.argsort().argsort() < max(len(moving) // 2, 6)
        moving = moving[going]
    return points


def _distinct(land: Landscape, points: Floats) -> tuple[Floats, Floats]:
    """The lowest few points of different heights. Of equals, the first keeps its place."""
    heights = land.heights(points)
    order = np.argsort(heights)[: np.isfinite(heights).sum()]
    gap = 0.025 / max(len(land.y), DESCENT_ROWS)  # a small part of what one row adds
    drops = np.flatnonzero(np.diff(np.log(heights[order] + 1e-24), prepend=-np.inf) > gap)
    order = np.minimum.reduceat(order, drops)[:6]
    return points[order], heights[order]

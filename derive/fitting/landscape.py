"""The residual sum as a function of the nonlinear parameters alone, for many points at once."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np

from derive.fitting.arrays import evaluate
from derive.fitting.guesses import PERIODIC, Guesses, strong_phases
from derive.fitting.objective import height
from derive.fitting.sample import Sample
from derive.leastsq.model import Model
from derive.tables import Floats, Rows
from derive.terms import Call

SURVEYED_ROWS = 2**16  # about; sorting more would take longer than the fit


class Survey:
    """The rows in the order of the first predictor, and what it takes many rows to show."""

    def __init__(self, model: Model, sample: Sample) -> None:
        self.model, self.sample = model, sample
        count = len(sample.rows)
        rows = np.flatnonzero(np.random.default_rng(0).random(count) < SURVEYED_ROWS / count)
        self.order = rows[np.argsort(sample.x[0][rows])]
        self.x = sample.x[0][self.order]
        self.y = evaluate(model.valued(model.response), sample.columns)[self.order]

    @cached_property
    def phases(self) -> Floats:
        return strong_phases(self.x, self.y)

    @cached_property
    def turn(self) -> float:
        """A wave that turns further than this across evenly spaced rows mimics a slower one."""
        gaps = np.diff(self.x)
        return float(np.pi * gaps.sum() / gaps.min(where=gaps > 0, initial=np.inf))

    @cached_property
    def _chances(self) -> Floats:
        """Rows off the trend, as in a peak, are more likely to be picked."""
        y = self.y
        medians = [np.median(part[:: len(part) // 99 + 1]) for part in np.array_split(y, 16)]
        off = y - np.interp(np.linspace(-0.5, 15.5, len(y)), range(16), medians)
        surprise = np.square(np.square(off / (abs(off).max() or 1)))
        return np.asarray(1 + surprise / (surprise.mean() or 1))

    def pick(self, size: int, random: "np.random.Generator") -> tuple[Rows, Floats]:
        """Some places in the order, with how many rows each stands for."""
        if len(self.y) <= size:
            return np.arange(len(self.y)), np.ones(len(self.y))
        # One at random from each stretch, since a fixed stride could alias.
        ends = np.cumsum(self._chances)
        places = np.searchsorted(
            ends[:-1], (np.arange(size) + random.random(size)) / size * ends[-1]
        )
        places[[0, -1]] = 0, len(self.y) - 1  # the phases are measured from end to end
        return places, 1 / self._chances[places]


class Landscape:
    """A point is a row of nonlinear parameters. At most `size` rows of the data stand for all."""

    def __init__(self, survey: Survey, size: int) -> None:
        model, sample = survey.model, survey.sample
        self.survey, self.model, self.random = survey, model, np.random.default_rng(0)
        self.names = [symbol.name for symbol in model.nonlinear]
        self.basis = [model.valued(term) for term in model.basis]
        self.offset = model.valued(model.offset)
        calls = (t for t in model.valued(model.formula).walk() if isinstance(t, Call))
        waves = [t.args[0] for t in calls if t.name in PERIODIC and len(sample.x) == 1]
        self.waves = [wave for wave in waves if not wave.free.isdisjoint(model.nonlinear)]
        places, counts = survey.pick(size, self.random)
        rows, self.y = survey.order[places], survey.y[places]
        self.columns = {name: values[rows] for name, values in sample.columns.items()}
        roots = np.sqrt(counts if sample.weights is None else counts * sample.weights[rows])
        self.roots = roots / (abs(roots * self.y).max() or 1)

    def guess(self, count: int, kept: Mapping[str, Floats]) -> Floats:
        """Points that have the `kept` values, and guesses for the rest."""
        guesses = Guesses({**self.columns, **kept}, self.survey.phases, count, self.random)
        for term in (*self.basis, self.offset):
            guesses.aim(term, None)
        guesses.aim(self.offset, self.random.choice(self.y, (count, 1)))
        for term in (*self.basis, self.offset):
            guesses.aim(term, guesses.about(1, 2))
        return np.hstack([np.broadcast_to(guesses.values[n], (count, 1)) for n in self.names])

    def residuals(self, points: Floats) -> Floats:
        """What Gram-Schmidt leaves of the data, once each point's basis is taken out."""
        rest, *basis = self._vectors(points)
        units: list[Floats] = []
        for vector in sorted(basis, key=np.size):  # those that all points share cost least
            vector = vector / or_one(abs(vector).max(axis=-1, keepdims=True))
            for unit in units:
                vector = vector - unit * dot(unit, vector)
            length = np.sqrt(dot(vector, vector))
            units.append(vector * np.where(length < 1e-9, 0, 1 / length))
            rest = rest - units[-1] * dot(units[-1], rest)
        return rest

    def heights(self, points: Floats) -> Floats:
        """The residual sums, which are infinite where the model is undefined or aliased."""
        parts = np.array_split(points, len(points) // 128 + 1)  # to stay in the cache
        heights = np.concatenate([height(self.residuals(part)) for part in parts])
        for wave in self.waves:
            angles = evaluate(wave, self._values(points))
            heights[np.ptp(angles, axis=-1) > 1.001 * self.survey.turn] = np.inf
        return heights

    def leaves_a_pattern(self, point: Floats) -> bool:
        """Whether the residuals are more than noise: smooth, or most of the data's variation."""
        residuals = self.residuals(point)
        centred = (self.y - self.y.mean()) * self.roots
        smooth = residuals[1:] @ residuals[:-1] > 0.5 * height(residuals) > 1e-20
        return bool(smooth or height(residuals) > 0.5 * height(centred))

    @np.errstate(all="ignore")
    def start(self, point: Floats) -> dict[str, float]:
        """All the parameters at a point."""
        start = dict(zip(self.names, point.tolist(), strict=True))
        rest, *basis = self._vectors(point)
        if basis:
            sizes = or_one(abs(np.array(basis)).max(axis=1))
            linear = np.linalg.lstsq(np.transpose(basis) / sizes, rest)[0] / sizes
            start |= {s.name: float(v) for s, v in zip(self.model.linear, linear, strict=True)}
        return start

    def _values(self, points: Floats) -> dict[str, Floats]:
        return self.columns | {name: points[..., j, None] for j, name in enumerate(self.names)}

    def _vectors(self, points: Floats) -> list[Floats]:
        values = self._values(points)
        vectors = [self.y - evaluate(self.offset, values)]
        vectors += [evaluate(term, values) for term in self.basis]
        return [vector * self.roots for vector in vectors]


def dot(a: Floats, b: Floats) -> Floats:
    return np.asarray(np.vecdot(a, b))[..., None]


def or_one(sizes: Floats) -> Floats:
    return np.where(sizes == 0, 1, sizes)

"""The residuals as a function of the nonlinear parameters alone, for many points at once."""

import numpy as np

from derive.fitting.arrays import evaluate
from derive.fitting.curves import curve_of
from derive.fitting.sample import Sample
from derive.leastsq.model import Model
from derive.tables import Floats


class Landscape:
    """A point is a row of nonlinear parameters. The linear ones are solved for."""

    def __init__(self, model: Model, sample: Sample) -> None:
        self.model, self.columns = model, sample.columns
        self.names = [symbol.name for symbol in model.nonlinear]
        self.y = curve_of(model).observed(sample)
        roots = 1.0 if sample.weights is None else np.sqrt(sample.weights)
        self.roots = roots / (abs(roots * self.y).max() or 1) + 0 * self.y

    def residuals(self, points: Floats) -> Floats:
        """What Gram-Schmidt leaves of the data, once each point's basis is taken out."""
        rest, *basis = self._vectors(points)
        units: list[Floats] = []
        for vector in sorted(basis, key=np.size):  # those that all points share cost least
            vector = vector / _or_one(abs(vector).max(axis=-1, keepdims=True))
            for unit in units:
                vector = vector - unit * np.vecdot(unit, vector)[..., None]
            length = np.linalg.norm(vector, axis=-1, keepdims=True)
            units.append(vector * np.where(length < 1e-9, 0, 1 / length))
            rest = rest - units[-1] * np.vecdot(units[-1], rest)[..., None]
        return rest

    @np.errstate(all="ignore")
    def start(self, point: Floats) -> dict[str, float]:
        """All the parameters at a point."""
        start = dict(zip(self.names, point.tolist(), strict=True))
        rest, *basis = self._vectors(point)
        if basis:
            sizes = _or_one(abs(np.array(basis)).max(axis=1))
            linear = np.linalg.lstsq(np.transpose(basis) / sizes, rest)[0] / sizes
            start |= {s.name: float(v) for s, v in zip(self.model.linear, linear, strict=True)}
        return start

    def _vectors(self, points: Floats) -> list[Floats]:
        model = self.model
        values = self.columns | {name: points[..., j, None] for j, name in enumerate(self.names)}
        offset, *basis = (evaluate(model.valued(t), values) for t in (model.offset, *model.basis))
        return [vector * self.roots for vector in (self.y - offset, *basis)]


def _or_one(sizes: Floats) -> Floats:
    return np.where(sizes == 0, 1, sizes)

"""Hold every theorem of a document against the independent evaluator."""

import random
from fractions import Fraction
from functools import reduce
from itertools import product

import numpy as np

from derive.search.points import Points
from derive.terms import Matrix
from tests.matrices.oracle import MatrixWorld, grid, plain
from tests.oracle import OutOfRange, World, check_theorem


class _World(World):
    def compute(self, term, local):
        try:
            return super().compute(term, local)
        except OutOfRange:
            if getattr(term, "name", "") in ("sin", "cos"):  # rounding noise at a multiple of π/2
                return Fraction(0)
            raise


class Experiment(MatrixWorld):
    """Four rows and two parameters. Each error uᵢ is ±σ, and a moment goes over all 16 outcomes."""

    def compute(self, term, local):
        if getattr(term, "name", "") not in ("E", "Var", "Cov"):
            return super().compute(term, local)
        errors = [name for name in self.names if name.base == "u"]
        outcomes = [
            local | {(u, (k,)): Fraction(2 * s) for u in errors for k, s in enumerate(signs, 1)}
            for signs in product((-1, 1), repeat=4)
        ]
        a, b = ([grid(self.outcome(term.args[k], o)) for o in outcomes] for k in (0, -1))
        if term.name == "E":
            return plain(sum(a) / 16)
        return plain(sum(x @ y.T for x, y in zip(a, b, strict=True)) / 16 - sum(a) @ sum(b).T / 256)

    def outcome(self, term, local):
        """In a world of its own, since a defined matrix does not see local values."""
        cells = {key: v for key, v in local.items() if isinstance(key, tuple)}
        key = tuple(cells.values())
        if key not in self.outcomes:
            self.outcomes[key] = Experiment(
                self.point | cells, self.definitions.values(), self.draw
            )
        return self.outcomes[key].value(term, {k: v for k, v in local.items() if k not in cells})


def experiment(context):
    """Values that meet the context: as drawn, or with β fitted, or with D made blind to X."""
    X, y = [[1, 1], [1, 2], [1, 4], [1, 5]], [1, 4, 4, 7]
    fitted = {"β": [Fraction(2, 5), Fraction(6, 5)]}
    for chosen in ({}, fitted, {"D": [[1, -1, -1, 1], [2, -3, 1, 0]]}):

        def draw(cell, known={"X": X, "y": y, "n": 4, "p": 2, "σ": 2, **chosen}):  # noqa: B006
            name, rows = cell if isinstance(cell, tuple) else (cell, ())
            if name.base in known and np.ndim(known[name.base]) == len(rows):
                return reduce(lambda part, k: part[k - 1], rows, known[name.base])
            return Fraction(random.Random(f"{name.name}{rows}").randint(1, 30), 7)

        world = Experiment({}, context.definitions, draw)
        world.names, world.outcomes = context.names, {}
        if all(map(world.holds, context.hypotheses)):
            return world
    raise AssertionError(f"no values meet {context.hypotheses}")


def is_plain(theorem):
    """Whether it is about numbers that are not random."""
    context = theorem.context
    said = (theorem.statement, *context.hypotheses, *context.definitions)
    has_matrix = any(isinstance(part, Matrix) for item in said for part in item.walk())
    return not has_matrix and not any(name.random for item in said for name in item.free)


def check_document(document):
    theorems, worlds = list(document.theorems()), {}
    assert theorems
    for theorem in theorems:
        context = theorem.context
        if not is_plain(theorem):
            key = context.definitions, context.hypotheses
            worlds[key] = worlds.get(key) or experiment(context)
            assert worlds[key].holds(theorem.statement), f"{theorem} fails"
            continue
        if not any(hypothesis.op == "=" for hypothesis in context.hypotheses):
            assert check_theorem(theorem, wanted=2), f"no point meets the context of {theorem}"
            continue
        key = context.definitions, context.data, context.hypotheses, context.conditions
        if key not in worlds:
            worlds[key] = _world(theorem)
        assert worlds[key].holds(theorem.statement), f"{theorem} fails at {worlds[key].point}"


def _world(theorem):
    """Random values do not meet equations. The search offers a point, and the oracle tests it."""
    context, rng = theorem.context, random.Random(0)
    witness = Points(context, theorem.statement).witness()
    assert witness, f"no point meets the context of {theorem}"
    givens = (*context.definitions, *context.data)
    world = _World(witness.point, givens, lambda cell: Fraction(rng.randint(2, 9)))
    assert all(map(world.holds, (*context.hypotheses, *context.conditions)))
    return world

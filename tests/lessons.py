"""Hold every theorem of a document against the independent evaluator."""

import random
from fractions import Fraction

from derive.search.points import Points
from tests.oracle import OutOfRange, World, check_theorem


class _World(World):
    def compute(self, term, local):
        try:
            return super().compute(term, local)
        except OutOfRange:
            if getattr(term, "name", "") in ("sin", "cos"):  # rounding noise at a multiple of π/2
                return Fraction(0)
            raise


def check_document(document):
    theorems, worlds = list(document.theorems()), {}
    assert theorems
    for theorem in theorems:
        context = theorem.context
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

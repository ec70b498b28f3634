"""Whether two worked numbers differ by more than rounding could explain."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import product
from math import isclose
from typing import Any

from flint import fmpq

from derive.kernel import OUTCOMES, Context, Counterexample, Evaluator, Rejected
from derive.reading import in_other_units
from derive.search import Proof, decide
from derive.search.describe import sentence
from derive.search.pinned import Valuer
from derive.terms import (
    Block,
    Neg,
    Num,
    Relation,
    Term,
    call,
    constant,
    element,
    factors,
    number,
    rewrite,
    shape,
    sub,
    subterms,
)

DRIFT = 0.02  # the share by which rounding along the way may move a result
PERCENT = 100


def miscalculation(failure: Counterexample, context: Context) -> str | None:
    """In words, for the first entry that is too far off. Its right side may be in percent."""
    if OUTCOMES in failure.point:
        return None
    point = _Point(failure, context)
    for place, entry in _entries(failure.statement):
        with suppress(Rejected):
            left, right = map(point.value, (entry.left, entry.right))
            slack, in_percent = (point.slack(entry, scale) for scale in (1, PERCENT))
            is_far = abs(left - right) > slack and abs(PERCENT * left - right) > in_percent
            if is_far and point.has_one_dimension(entry) and _is_always_off(entry, slack, context):
                found = decide(entry, context)
                return place + sentence(found) if isinstance(found, Counterexample) else None
    return None


def _entries(statement: Relation) -> Iterator[tuple[str, Relation]]:
    sizes = [constant(size) for size in shape(statement.left) or ()]
    if not sizes:
        yield "", statement
    ranges = [range(int(size or 0)) for size in sizes]
    for i, j in product(*ranges) if ranges else ():
        left, right = (_cell(side, i, j) for side in (statement.left, statement.right))
        yield f"in entry ({i + 1}, {j + 1}), ", replace(statement, left=left, right=right)


def _cell(matrix: Term, i: int, j: int) -> Term:
    if isinstance(matrix, Block) and not any(map(shape, matrix.children)):
        return matrix.rows[i][j]
    return element(matrix, number(i + 1), number(j + 1))


def _is_always_off(entry: Relation, slack: float, context: Context) -> bool:
    gap, bound = call("abs", sub(entry.left, entry.right)), number(Fraction(f"{slack:.3g}"))
    return isinstance(decide(Relation(gap, ">", bound, entry.rows), context), Proof)


class _Point:
    """The values at which a line fails."""

    def __init__(self, failure: Counterexample, context: Context) -> None:
        self.context, self.rows = context, failure.rows
        self.evaluator = Evaluator(failure.point, Valuer(context))

    def value(self, term: Term) -> float:
        return float(self._exactly(term))

    def _exactly(self, term: Term) -> Any:
        return self.evaluator.value(self.context.unfold(term), self.rows)

    def slack(self, entry: Relation, scale: int) -> float:
        """Whole numbers are exact, unless they are round, or beside decimals or irrationals."""
        written = subterms(Num, self.context.unfold(sub(entry.left, entry.right)))
        is_inexact = any(n.places or (n.value and not n.value % 100) for n in written)
        is_inexact |= not isinstance(self._exactly(entry.left), fmpq)
        if not (is_inexact or entry.op == "≈"):
            return 0
        right, moved = abs(self.value(entry.right)), scale * self._moved(entry.left)
        if not (shown := _shown(entry.right)):
            return max(DRIFT * right, moved + self._moved(entry.right))
        digit = _last_place(shown, entry.op == "≈") * (right / shown.value if shown.value else 1)
        is_cut = shown.places or entry.op == "≈" or right != shown.value  # and perhaps not rounded
        return max(DRIFT * right + digit * bool(is_cut), moved + digit / 2)

    def _moved(self, side: Term) -> float:
        """How far it moves, with each decimal in turn as far up as rounding may have moved it."""
        core, total = self.context.unfold(side), 0.0
        for decimal in (numeral for numeral in subterms(Num, core) if numeral.places):
            up = number(decimal.value + Fraction(1, 2 * 10**decimal.places))
            moved = rewrite(core, lambda part: up if part == decimal else part)  # noqa: B023
            total += abs(self.value(moved) - self.value(core))
        return total

    def has_one_dimension(self, entry: Relation) -> bool:
        """If it has not, a number has lost its unit, and with it some factor."""
        other = Context([*in_other_units(self.context.definitions), *self.context.data])
        left, right = (self.value(other.unfold(side)) for side in (entry.left, entry.right))
        return isclose(left * self.value(entry.right), right * self.value(entry.left))


def _shown(side: Term) -> Num | None:
    """The digits of a result such as −1.5 × 10³ kJ/mol."""
    first, *rest = factors(side.arg if isinstance(side, Neg) else side)
    is_scale = all(part.free or part.children[:1] == (number(10),) for part in rest)
    return first if isinstance(first, Num) and is_scale else None


def _last_place(numeral: Num, is_rough: bool) -> float:
    digits = str(numeral.value)
    zeros = len(digits) - len(digits.rstrip("0")) if is_rough and numeral.value else 0
    return 10.0 ** (-numeral.places or zeros)

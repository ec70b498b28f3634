"""Values for the integrals, series, limits and extremes at a point, where they have no names."""

from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from typing import cast

from derive.kernel import Context, Rejected, Theorem, judge
from derive.kernel.algebra import Algebra
from derive.kernel.evaluation import Cell, Evaluator, Undefined
from derive.search.evaluating import Diverges, Evaluating
from derive.search.prover import Prover
from derive.search.tidying import plain
from derive.terms import Bound, Term, rewrite, subterms

MAX_MISSES = 4  # points in a row, after which no more values are sought for a term


@lru_cache(maxsize=256)
def _outcome(term: Bound) -> tuple[Theorem | None, bool]:
    """Its value, or that it has none, assuming nothing; and whether other numbers may do better."""
    context, evaluating = Context(), Evaluating(dear=True)
    try:
        found = evaluating.value(Prover(context), context.unfold(term))
    except Diverges as error:
        found = error.theorem
    except Rejected:
        found = None
    return found, bool(found or evaluating.doubts)


def solution(term: Bound) -> Theorem | None:
    return found if (found := _outcome(term)[0]) and found.statement.op == "=" else None


class Valuer:
    """Gives trials their values: by quadrature where that will do, and otherwise by a theorem."""

    def __init__(self, context: Context) -> None:
        self._closed = judge.proved_values(context, self._solve)
        self._misses: Counter[Bound] = Counter()
        self._diverges: dict[Bound, bool] = {}  # at every point so far

    def __call__(self, term: Bound, pinned: Callable[[Bound], Bound]) -> Term | None:
        self._asked = term
        return self._closed(term, pinned)

    def _solve(self, term: Bound) -> Theorem | None:
        asked = self._asked
        with suppress(Undefined):
            Evaluator({}).value(term)
            self._diverges[asked] = False
            return None
        if self._misses[asked] >= MAX_MISSES:
            return None
        self._misses[asked] += 1
        found, hopeful = _outcome(term)
        self._misses[asked] *= not hopeful
        if found:
            self._diverges[asked] = self._diverges.get(asked, True) and not solution(term)
        return found and solution(term)

    def obstacle(self) -> str | None:
        """Why no point was found, if that is for want of a value."""
        for term in self._misses:
            if term not in self._diverges:
                return f"no value was found for {plain(term)}, which may have none"
            if self._diverges[term]:
                return f"{plain(term)} has no finite value" + " where it was tried" * bool(
                    term.free
                )
        return None


def valued(values: dict[Cell, Term]) -> dict[Cell, Term]:
    """With their values in place of the integrals that solving an equation has left."""

    def put(term: Term) -> Term:
        is_closed = isinstance(term, Bound) and not term.free
        theorem = solution(cast(Bound, plain(term))) if is_closed else None
        return theorem.statement.right if theorem else term

    left = {cell: value for cell, value in values.items() if subterms(Bound, value)}
    return values | {cell: Algebra().form(rewrite(value, put)).term for cell, value in left.items()}

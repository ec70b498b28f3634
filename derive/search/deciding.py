"""Proof against refutation: the cheap search of each kind first, then the dear one."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from derive.errors import DeriveError
from derive.kernel import Context, Counterexample, Exhausted, Rejected, Theorem, Witness, budget
from derive.kernel.algebra import difference
from derive.search.describe import sentence
from derive.search.points import Points
from derive.search.prover import Prover
from derive.search.samples import Samples
from derive.terms import Relation

WORK = 2_000_000  # for each stage of the search
SECONDS = 20
DEPTHS = 2, 5


@dataclass(frozen=True)
class Proof:
    """A theorem, and a point which shows that its context can be met."""

    theorem: Theorem
    witness: Witness


@dataclass(frozen=True)
class Undecided:
    reason: str


class Unproved(DeriveError):
    """A step is false, as the counterexample shows, or no proof of it was found."""

    def __init__(self, statement: Relation, outcome: Counterexample | Undecided) -> None:
        self.counterexample = outcome if isinstance(outcome, Counterexample) else None
        if isinstance(outcome, Undecided):
            super().__init__(f"cannot prove {statement}: {outcome.reason}")
        else:
            super().__init__(f"{statement} is false: {sentence(outcome)}")


def prove(
    statement: Relation, context: Context | None = None, using: Sequence[Theorem] = ()
) -> Theorem:
    """The statement as a theorem, wherever it and the context are defined."""
    outcome = _search(statement, context, using, thorough=True)
    if not isinstance(outcome, Theorem):
        raise Unproved(statement, outcome)
    return outcome


def follows(
    statement: Relation, context: Context | None = None, using: Sequence[Theorem] = ()
) -> bool:
    """Whether a proof is found."""
    return isinstance(_search(statement, context, using, thorough=False), Theorem)


def decide(
    statement: Relation, context: Context | None = None, using: Sequence[Theorem] = ()
) -> Proof | Counterexample | Undecided:
    """A proof that is not vacuous, a counterexample, or what stopped the search for both."""
    outcome = _search(statement, context, using, thorough=True)
    if not isinstance(outcome, Theorem):
        return outcome
    with suppress(Exhausted), budget(WORK, SECONDS):
        if witness := Points(outcome.context, statement).witness():
            return Proof(outcome, witness)
    return Undecided(VACUOUS)


VACUOUS = "no values were found that meet the givens and at which everything is defined"


def _search(
    statement: Relation, context: Context | None, using: Sequence[Theorem], thorough: bool
) -> Theorem | Counterexample | Undecided:
    try:
        with budget(WORK, SECONDS):
            context = (context or Context()).about(statement, *(t.statement for t in using))
            subjects = [difference(context.meaning.relation(statement))]
    except (Exhausted, Rejected) as error:
        return Undecided(str(error))
    prover, reason = Prover(context, using, subjects), "no proof was found, and no counterexample"

    def attempt(depths: Sequence[int]) -> Theorem | None:
        nonlocal reason
        try:
            with suppress(Rejected), budget(WORK, SECONDS):
                return next(filter(None, (prover.show(statement, d) for d in depths)), None)
        except Exhausted as error:
            reason = str(error)
        return None

    if theorem := attempt([0]):
        return theorem
    points = Points(context, statement)
    with budget(WORK, SECONDS):
        if found := points.counterexample(thorough=False):
            return found
    prover.samples = Samples((evaluator, {}) for _, _, evaluator in points.met)
    if theorem := attempt(DEPTHS):
        return theorem
    with budget(WORK, SECONDS):
        if thorough and (found := points.counterexample(thorough=True)):
            return found
    return Undecided(reason if points.met else VACUOUS)

"""Proof against refutation: the cheap search of each kind first, then the dear one."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from derive.errors import DeriveError
from derive.kernel import (
    Context,
    Counterexample,
    Exhausted,
    Rejected,
    Theorem,
    Witness,
    budget,
    rules,
)
from derive.kernel.algebra import difference
from derive.search.describe import sentence
from derive.search.points import Points
from derive.search.prover import Prover
from derive.search.samples import Samples
from derive.terms import Derivative, Entry, Relation

WORK = 1_500_000  # the most that one stage of the search may take
SECONDS = 30  # for all the stages
Stage = Callable[[], Theorem | Counterexample | None]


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
            prover = Prover(context, using, [difference(context.meaning.relation(statement))])
            points = Points(context, statement)
    except (Exhausted, Rejected) as error:
        return Undecided(str(error))

    def proof(depth: int) -> Theorem | None:
        prover.samples = Samples((trial.evaluator, {}) for trial in points.met)
        return prover.show(statement, depth)

    stages: list[tuple[Stage, int]] = [
        (partial(proof, 0), WORK),
        (partial(points.counterexample, effort=0), 3 * points.trial_work),
        (partial(_with_less, statement, context), WORK // 15),
        (partial(proof, 2), WORK // 5),
        (partial(points.counterexample, effort=1), WORK // 3),
        (partial(proof, 5), WORK // 2),
        (partial(points.counterexample, effort=2), WORK // 2),
    ]
    if statement.op in "<>≠":  # such a claim often fails only for degenerate data
        stages.insert(2, stages.pop(4))
    if using:
        cited = Prover(context, using, prover.subjects, lemmas_only=True)
        stages.insert(0, (partial(cited.show, statement, 0), WORK))
    reason, deadline = "no proof was found, and no counterexample", time.monotonic() + SECONDS
    for stage, work in stages if thorough else stages[:-1]:
        try:
            with suppress(Rejected), budget(work, deadline - time.monotonic()):
                if found := stage():
                    return found
        except Exhausted as error:
            reason = str(error)
    return Undecided(reason if points.met or "needs more" in reason else VACUOUS)


def _with_less(statement: Relation, context: Context) -> Theorem | None:
    """Much that is true of residuals is true of any column, and far easier to show."""
    definitions = [d for d in context.definitions if not isinstance(d.head, Entry)]
    hypotheses = [
        h for h in context.hypotheses
        if not any(isinstance(t, Derivative) for side in h.terms for t in side.walk())
    ]  # fmt: skip
    if len(definitions) == len(context.definitions):
        return None
    wider = Context([*definitions, *context.data, *hypotheses]).about(statement)
    theorem = Prover(wider, (), [difference(wider.meaning.relation(statement))]).show(statement, 2)
    return theorem and rules.restate(context, statement, theorem)

"""Proof against refutation: the cheap search of each kind first, then the dear one."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property, partial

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
    to_be_met,
)
from derive.kernel.algebra import Algebra, difference
from derive.kernel.signs import ALLOWED
from derive.search import analysing
from derive.search.describe import sentence
from derive.search.expectations import covariance_matrices, indicators
from derive.search.layout import Values, made_whole
from derive.search.points import DEGENERATE, LARGE, LONG, ORDINARY, Points
from derive.search.prover import Prover
from derive.search.samples import Samples
from derive.search.spaces import Spaces, needs_space
from derive.terms import ZERO, Derivative, Entry, Relation, constant, number, subterms

WORK = 1_500_000  # the most that one stage of the search may take
SECONDS = 30  # for all the stages
NOT_FOUND = "no proof was found, and no counterexample"
VACUOUS = "no values were found that meet the givens and at which everything is defined"
Stage = Callable[[], Theorem | Counterexample | None]


@dataclass(frozen=True)
class Proof:
    """A theorem, and a point which shows that its context can be met."""

    theorem: Theorem
    witness: Witness


class Cause(StrEnum):
    """Why a claim is undecided."""

    READINGS = "its readings disagree"
    VACUOUS = "no values meet the givens"
    UNWITNESSED = "it has a proof, but no values were found that meet the givens"
    BUDGET = "the budget ran out"
    UNFINISHED = "it holds wherever it was tried, but the budget ran out"
    MEANING = "the kernel gives it no meaning"
    OPEN = "neither proof nor counterexample"


@dataclass(frozen=True)
class Undecided:
    reason: str
    cause: Cause = Cause.OPEN

    @classmethod
    def by(cls, error: DeriveError) -> "Undecided":
        return cls(str(error), Cause.BUDGET if isinstance(error, Exhausted) else Cause.MEANING)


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
    outcome = _Search(statement, context, using, plainly=True).run()
    if not isinstance(outcome, Theorem):
        raise Unproved(statement, outcome)
    return outcome


def attempt(
    statement: Relation, context: Context | None = None, using: Sequence[Theorem] = ()
) -> Theorem | Counterexample | Undecided:
    """A search for a theorem alone, which may be vacuous. It stops at a counterexample."""
    return _Search(statement, context, using, plainly=False).run(refuting=False)


def follows(
    statement: Relation, context: Context | None = None, using: Sequence[Theorem] = ()
) -> bool:
    """Whether a proof is found."""
    return isinstance(attempt(statement, context, using), Theorem)


def decide(
    statement: Relation,
    context: Context | None = None,
    using: Sequence[Theorem] = (),
    plainly: bool = True,
) -> Proof | Counterexample | Undecided:
    """A proof that is not vacuous, a counterexample, or what stopped the search for both.

    Unless it is to be shown `plainly`, a counterexample keeps the numbers that it was found with.
    """
    search = _Search(statement, context, using, plainly)
    if not isinstance(outcome := search.run(), Theorem):
        return outcome
    with suppress(Exhausted), budget(WORK, SECONDS):
        if witness := search.points_for(outcome).witness():
            return Proof(outcome, witness)
    return Undecided(search.why_no_points(), Cause.UNWITNESSED)


class _Search:
    """The two searches for one statement, which share the points that they have found."""

    def __init__(
        self, statement: Relation, context: Context | None, using: Sequence[Theorem], plainly: bool
    ) -> None:
        self.plainly = plainly
        self.statement, self.given, self.using = statement, context or Context(), using

    @cached_property
    def prover(self) -> Prover:
        context = self.given.about(self.statement, *(theorem.statement for theorem in self.using))
        return Prover(context, self.using, [difference(context.meaning.relation(self.statement))])

    @cached_property
    def points(self) -> Points | Spaces:
        return self._points(self.prover.context, self.statement)

    def points_for(self, theorem: Theorem) -> Points | Spaces:
        """Among which a witness is sought."""
        needed = to_be_met(theorem, self.prover.context)
        is_whole = needed is self.prover.context
        return self.points if is_whole else self._points(needed, Relation(ZERO, "=", ZERO))

    def _points(self, context: Context, statement: Relation) -> Points | Spaces:
        kind = Spaces if needs_space(context, statement) else Points
        return kind(context, statement, self._implied_counts())

    def _implied_counts(self) -> Values:
        """The counts that the givens fix without saying so, as Σx = 15 and x̄ = 3 do."""
        found: Values = {}
        prover = self.prover
        if any(fact.op == "=" and (constant(fact.right) or 0) > 1 for fact in prover.context.facts):
            with suppress(Exhausted, Rejected), budget(WORK // 15):
                for count in prover.context.counts:
                    size = prover.equations.reduce(prover.algebra.form(count)).form.value
                    if size and size.denominator == 1 and size > 0:
                        found[count] = number(size)
        return found

    def run(self, refuting: bool = True) -> Theorem | Counterexample | Undecided:
        """Unless `refuting`, it seeks points only as far as they help a proof or spare one."""
        try:
            with budget(2 * WORK, SECONDS) as allowed:
                stages = list(self._stages(refuting, work := allowed.work))
        except (Exhausted, Rejected) as error:
            return Undecided.by(error)
        limit, deadline = None, time.monotonic() + SECONDS
        for stage, share in stages:
            if stage is None and work < WORK and not self.points.met:
                break  # with little to spend, only what holds at some point is pursued
            try:
                with suppress(Rejected), budget(share, deadline - time.monotonic()):
                    if found := stage and stage():
                        return found
            except Exhausted as error:
                limit = Undecided.by(error)
        if self.points.met:
            return Undecided(limit.reason, Cause.UNFINISHED) if limit else Undecided(NOT_FOUND)
        return limit or Undecided(self.why_no_points(), Cause.VACUOUS)

    def why_no_points(self) -> str:
        """With the condition to blame, if one can never hold, as Σ(x − x̄) ≠ 0 cannot."""
        context = self.prover.context
        bare = Algebra(counts=context.counts)
        with suppress(Exhausted, Rejected), budget(WORK // 15):
            for fact in (*context.conditions_of(self.statement), *context.facts):
                core = context.meaning.relation(fact)
                if not core.rows and not bare.evident(difference(core)) & ALLOWED[core.op]:
                    return f"{VACUOUS}: {fact} is never true"
        obstacle = isinstance(self.points, Points) and self.points.closed.obstacle()
        return f"{VACUOUS}: {obstacle}" if obstacle else VACUOUS

    def _stages(self, refuting: bool, work: int) -> Iterator[tuple[Stage | None, int]]:
        """Each stage, with the work that it may take. The dear ones come after a None."""
        context = self.prover.context
        context.require_defined(self.statement)  # E[X²] < ∞ is so only if the givens show it
        refute = partial(self.points.counterexample, plainly=self.plainly)
        strict = self.statement.op in "<>≠"  # such a claim often fails only for degenerate data
        if self.using:
            cited = Prover(context, self.using, self.prover.subjects, lemmas_only=True)
            yield partial(cited.show, self.statement, 0), WORK
        yield partial(self._proof, 0), work // 2
        if is_analytic := analysing.is_analytic(context, self.statement):
            yield partial(analysing.by_interchanging, self.prover, self.statement), WORK // 15
            yield partial(analysing.by_values, self.prover, self.statement, 0), WORK
        if isinstance(self.points, Spaces):
            yield self._with_moment_lemmas, WORK
        yield partial(refute, ORDINARY), 3 * self.points.trial_work if work > WORK else work // 3
        yield None, 0
        if is_analytic:
            yield partial(analysing.by_values, self.prover, self.statement, 3), 2 * WORK
        if strict:
            yield partial(refute, DEGENERATE), WORK // 3
        yield partial(_for_any_columns, self.statement, context), WORK // 15
        yield partial(self._proof, 2), WORK // 5
        if not strict:
            yield partial(refute, DEGENERATE), WORK // 3
        if context.counts or any(map(made_whole, context.facts)):
            yield partial(refute, LONG), WORK // 15
        yield partial(self._proof, 5), WORK // 2
        if refuting and self.statement.op in "<>≤≥":
            yield self.points.counterexample_downhill, WORK // 3
        if refuting:
            yield partial(refute, LARGE), WORK // 2

    def _with_moment_lemmas(self) -> Theorem | None:
        lemmas = list(covariance_matrices(self.prover, self.statement.op != "="))
        for lemma in lemmas:
            self.prover.context.learn(lemma)
            self.prover.algebra.matrices.settle()
        for lemma in (equations := list(indicators(self.prover))):
            self.prover.assume(lemma)
        return self._proof(0) if lemmas or equations else None

    def _proof(self, depth: int) -> Theorem | None:
        self.prover.samples = Samples((trial.evaluator, {}) for trial in self.points.met)
        return self.prover.show(self.statement, depth)


def _for_any_columns(statement: Relation, context: Context) -> Theorem | None:
    """Much that is true of residuals is true of any column, and far easier to show."""
    definitions = [d for d in context.definitions if not isinstance(d.head, Entry)]
    if len(definitions) == len(context.definitions):
        return None
    hypotheses = [h for h in context.hypotheses if not subterms(Derivative, h)]
    wider = Context([*definitions, *context.data, *context.laws, *hypotheses]).about(statement)
    theorem = Prover(wider, (), [difference(wider.meaning.relation(statement))]).show(statement, 2)
    return theorem and rules.restate(context, statement, theorem)

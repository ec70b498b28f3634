"""The verdict on one claim: a proof, a slip, or why it has neither."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice

from derive.documents.findings import Cause
from derive.documents.judging.budgets import Budgets
from derive.documents.judging.changes import change_in
from derive.documents.judging.evidence import is_worked, quantified, strangers
from derive.documents.judging.givens import Givens
from derive.documents.judging.lines import EQUALS, Line
from derive.documents.judging.outcomes import Outcome, undecided
from derive.documents.judging.slips import Slips
from derive.documents.judging.trials import EARLY, Trials
from derive.documents.judging.usual import usual_change, usual_sets
from derive.documents.judging.verifier import Trial, Verifier, own_fault
from derive.documents.prose.cues import CONDITIONS, Cues
from derive.kernel import Exhausted, budget
from derive.reading import outline
from derive.terms import latex
from derive.verifying import Cause as Obstacle
from derive.verifying import Status, Verdict


class Claim:
    def __init__(self, givens: Givens, verifier: Verifier, budgets: Budgets, cues: Cues) -> None:
        self.line, self.givens, self.budgets, self.cues = givens.claim, givens, budgets, cues
        self.trials = Trials(givens, verifier)
        self.slips = Slips(self.trials, budgets, cues)

    def outcome(self) -> Outcome:
        if self.line.fault or not self.line.left:
            reason = self.line.fault or "nothing stands before this sign"
            return Outcome(Verdict(Status.UNREADABLE, reason=reason), Cause.UNREADABLE)
        try:
            proof, is_hurried = None, True
            with suppress(Exhausted), budget(self.budgets.for_proof):
                proof, is_hurried = self.trials.proof(self._sets()), False
            proof = proof or next((trial for trial in self.trials.made if trial.proved), None)
            is_promising = any(trial.is_promising for trial in self.trials.made)
            may_have_slipped = self.line.is_in_a_derivation and not (proof or is_promising)
            if may_have_slipped and (slip := self.slips.found(is_hurried)):
                return slip
            if is_hurried and not (proof or is_promising):
                raise Exhausted
            with suppress(Exhausted), budget(self.budgets.for_proof):
                proof = proof or (None if self.budgets.is_spent else self.trials.thorough_proof())
            if proof:
                return self.slips.masked(proof) or self._proved(proof)
            return self.slips.found(is_hurried) or self._unproved()
        except Exhausted:
            read = self.trials.made[0].verdict if self.trials.made else None
            return undecided(Cause.OUT_OF_BUDGET, "its share of the budget ran out", read)
        except Exception as error:
            return undecided(Cause.TOO_HARD, own_fault(error))

    def _sets(self) -> Iterator[list[Line]]:
        """The first, and then as many as its share allows."""
        likeliest = self.givens.likeliest()
        early = chain(islice(likeliest, EARLY), usual_change(self.givens))
        for givens in chain(early, likeliest, usual_sets(self.givens), self.givens.others()):
            yield givens
            if self.budgets.is_spent:
                raise Exhausted

    def as_given(self) -> Outcome | None:
        """What the text supposes is a claim after all if it follows, or does but for a slip."""
        with suppress(Exception):  # it is then a given, as the text says
            line, definitions = self.line, self.givens.completed([])
            if proof := self.trials.proof([definitions]):
                return self._proved(proof)
            if definitions and is_worked(line, definitions) and line.lead not in CONDITIONS:
                return self.outcome()
            slip = None if line.is_numeric or line.sign not in EQUALS else self.slips.found()
            if slip and slip.verdict.failure:
                reason = f"it is supposed, but {slip.verdict.suggestion or 'it fails'}"
                return slip if line.before else undecided(Cause.DOES_NOT_FOLLOW, reason)
        return None

    def refuted(self, evidence: str) -> Outcome | None:
        """The refutation of a step that is known on other evidence to have a slip."""
        if not self.trials.proof(islice(self.givens.likeliest(), 2)):
            for trial in filter(lambda trial: trial.failure, reversed(self.trials.made)):
                if failure := self.trials.settled(trial).failure:
                    return Outcome(replace(failure, reason=evidence))
        return None

    def _proved(self, proof: Trial) -> Outcome:
        """To say "for any x" is to claim more than a proof with a condition on x has shown."""
        free = quantified(self.line, self.cues)
        for condition in proof.verdict.conditions if free and not proof.givens else ():
            if (names := outline(latex(condition)).names) and names <= free:
                reason = f"it is claimed for all values, but is defined only where {condition}"
                return undecided(Cause.DOES_NOT_FOLLOW, reason, proof.verdict)
        return Outcome(proof.verdict, Cause.USUAL if proof.is_usual else None, proof.givens)

    def _unproved(self) -> Outcome:
        line, read = self.line, self.trials.read
        if not read:
            return Outcome(self.trials.made[-1].verdict, Cause.UNREADABLE)
        trial = next((t for t in read if t.givens == self.givens.sure and t.has_meaning), read[0])
        verdict = self.trials.explained(trial)
        formula = next((d for d in self.givens.definitions if d.head == line.head), None)
        is_formula = line.head and not (line.before or line.directive)
        if earlier := self.givens.restates:
            cause = Cause.UNCHECKED_RESULT
            reason = f"it says the same as {earlier.place}, and neither has a check"
        elif is_formula and not formula:
            cause, reason = Cause.UNCHECKED_RESULT, "nothing was found to check it against"
        elif verdict.status is Status.UNDECIDED:
            cause = Cause.AMBIGUOUS if verdict.cause is Obstacle.READINGS else Cause.TOO_HARD
            reason = verdict.reason
        elif is_formula and formula and not line.is_numeric:
            cause = Cause.SECOND_MEANING
            reason = f"it does not follow from the formula at {formula.place}"
        elif unknown := strangers(line, self.givens.sure):
            cause = Cause.UNDEFINED_NAME
            reason = f"no formula ties {', '.join(sorted(unknown))} to the other side"
        else:
            cause, reason = Cause.DOES_NOT_FOLLOW, verdict.reason
        is_step = line.before and verdict.statements and (trial.failure or trial.was_cut_short)
        if is_step and (change := change_in(verdict.statements[0])):
            reason = f"{change}; {reason}"
        return undecided(cause, reason, verdict)

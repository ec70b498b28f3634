"""The verdict on one claim: a proof, a slip, or why it has neither."""

from collections.abc import Iterator, Sequence
from contextlib import nullcontext, suppress
from itertools import chain
from typing import NamedTuple

from derive.documents.findings import Cause
from derive.documents.judging.budgets import Budgets
from derive.documents.judging.changes import change_in
from derive.documents.judging.evidence import Evidence, is_worked, quantified, strangers
from derive.documents.judging.givens import Givens
from derive.documents.judging.lines import EQUALS, Kind, Line
from derive.documents.judging.trials import Trials
from derive.documents.judging.usual import usual_sets
from derive.documents.judging.verifier import Trial, Verifier
from derive.documents.prose.cues import CONDITIONS, Cues
from derive.kernel import Exhausted, budget
from derive.reading import outline
from derive.terms import latex
from derive.verifying import TELLING, Status, Verdict
from derive.verifying import Cause as Obstacle

DISTANT = 15  # sentences
REPAIRS = 3  # failures of one claim in which a slip is sought, beside that under all its givens
_UNSURE = "it holds only under givens that may not be in force here"


class Outcome(NamedTuple):
    verdict: Verdict
    cause: Cause | None = None
    givens: Sequence[Line] = ()  # that a proof rests on


def undecided(cause: Cause, reason: str, read: Verdict | None = None) -> Outcome:
    statements, givens = (read.statements, read.givens) if read else ((), ())
    return Outcome(Verdict(Status.UNDECIDED, statements, reason, givens), cause)


class Claim:
    def __init__(self, givens: Givens, verifier: Verifier, budgets: Budgets, cues: Cues) -> None:
        self.line, self.givens, self.budgets, self.cues = givens.claim, givens, budgets, cues
        self.trials = Trials(givens, verifier)
        self._is_hurried = False  # not every set of givens could be tried
        self._examined: set[int] = set()  # the failures in which a slip has been sought

    def outcome(self) -> Outcome:
        if self.line.fault or not self.line.left:
            reason = self.line.fault or "nothing stands before this sign"
            return Outcome(Verdict(Status.UNREADABLE, reason=reason), Cause.UNREADABLE)
        try:
            proof, self._is_hurried = None, True
            with suppress(Exhausted), budget(self.budgets.for_proof):
                proof, self._is_hurried = self.trials.proof(self._sets()), False
            proof = proof or next((trial for trial in self.trials.made if trial.proved), None)
            is_promising = any(trial.is_promising for trial in self.trials.made)
            if not proof and self.line.is_derived and not is_promising and (slip := self._slip()):
                return slip
            if self._is_hurried and not is_promising:
                raise Exhausted
            with suppress(Exhausted), budget(self.budgets.for_proof):
                proof = proof or (None if self.budgets.is_spent else self.trials.thorough_proof())
            if proof:
                return self._masked_slip(proof) or self._proved(proof)
            return self._slip() or self._unproved()
        except Exhausted:
            read = self.trials.made[0].verdict if self.trials.made else None
            return undecided(Cause.OUT_OF_BUDGET, "its share of the budget ran out", read)
        except Exception as error:  # one line must not cost a whole book its report
            return undecided(Cause.TOO_HARD, f"derive has a fault here: {error!r}")

    def _sets(self) -> Iterator[list[Line]]:
        """The first, and then as many as its share allows."""
        for givens in chain(self.givens.likeliest(), usual_sets(self.givens), self.givens.others()):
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
            slip = None if line.is_numeric or line.sign not in EQUALS else self._slip()
            if slip and slip.verdict.failure:
                reason = f"it is supposed, but {slip.verdict.suggestion or 'it fails'}"
                return slip if line.before else undecided(Cause.DOES_NOT_FOLLOW, reason)
        return None

    def _proved(self, proof: Trial) -> Outcome:
        """To say "for any x" is to claim more than a proof with a condition on x has shown."""
        free = quantified(self.line, self.cues)
        for condition in proof.verdict.conditions if free and not proof.givens else ():
            if (names := outline(latex(condition)).names) and names <= free:
                reason = f"it is claimed for all values, but is defined only where {condition}"
                return undecided(Cause.DOES_NOT_FOLLOW, reason, proof.verdict)
        return Outcome(proof.verdict, Cause.USUAL if proof.is_usual else None, proof.givens)

    def _masked_slip(self, proof: Trial) -> Outcome | None:
        """A step that is one sign from an identity is doubtful, even if its givens save it.

        So is one that any edit makes an identity, if they are distant. If they are only usual, the
        sign is a slip.
        """
        line, alone = self.line, self.trials.made[0]
        if line.directive or not (line.before and line.sign in EQUALS) or alone is proof:
            return None
        is_optimal = any(g.kind is Kind.STATIONARY and g.in_words for g in proof.givens)
        is_unsaid = any(given.is_usual for given in proof.givens)
        is_distant = not all(map(self._is_near, proof.givens))
        doubtful = undecided(Cause.DOES_NOT_FOLLOW, _UNSURE, proof.verdict)
        with suppress(Exhausted):
            defined = (t.failure for t in self.trials.made[:2] if is_optimal)
            if any(failure and failure.repair(TELLING) for failure in defined):
                return doubtful
            if alone.was_cut_short and is_distant:
                alone = self.trials.settled(alone)
            if not alone.failure or self._is_untied(alone):
                return None
            is_a_sign = alone.failure.repair(["sign"])
            if (is_a_sign or is_distant) and (slip := self._slip_in(alone)):
                return Outcome(slip.verdict) if is_a_sign and is_unsaid else doubtful
        return None

    def _is_near(self, given: Line) -> bool:
        is_lasting = given.kind is Kind.DECLARATION or bool(given.directive)
        gap = self.line.sentence.number - given.sentence.number
        return is_lasting or (gap <= DISTANT and not given.is_usual)

    def _slip(self) -> Outcome | None:
        """A refutation, if the line was claimed and nothing that may be in force excuses it."""
        if self.givens.restates or self.line.either or not (slip := self._telling_failure()):
            return None
        with suppress(Exhausted) if self.line.before else nullcontext():
            if excuse := self._excuse(slip):
                return excuse
            # The counterexample shown meets as many of the givens as could be met.
            wider = (t for t in self.trials.full if t.failure and {*slip.givens} < {*t.givens})
            slip = next((t for t in map(self.trials.settled, wider) if t.refuted), slip)
        return Outcome(slip.verdict)

    def _excuse(self, slip: Trial) -> Outcome | None:
        if not self.line.directive and (excuse := self.trials.proof(self.givens.possible())):
            return undecided(Cause.DOES_NOT_FOLLOW, _UNSURE, excuse.verdict)
        is_its_own = self.line.before and all(given.is_a_sort for given in slip.givens)
        for earlier, givens in () if is_its_own else self.givens.after_slips():
            if self.trials.verifier(self.trials.latex, givens).proved:
                return undecided(Cause.CARRIED, f"it carries on the slip at {earlier.place}")
        return None

    def _telling_failure(self) -> Trial | None:
        """Unless it fails under all its givens, only a slip in a step or an identity stands."""
        full = self.trials.full
        if self.line.is_marked:
            settled = [self.trials.settled(trial) for trial in full if trial.failure]
            return settled[0] if full and sum(t.refuted for t in settled) == len(full) else None
        failures = [t for t in self.trials.made if t.failure and not self._is_untied(t)]
        if not self.line.is_derived:
            failures = [f for f in failures if not any(map(self._is_a_rival, f.givens))]
        if self._is_hurried or not all(trial.failure for trial in full):
            failures = [f for f in failures if self._is_innocent(f.givens)]
        failures[1:] = sorted(failures[1:], key=lambda f: len(strangers(self.line, f.givens)))
        failures = failures[:REPAIRS] + [f for f in failures[REPAIRS:] if f in full][:1]
        fresh = [failure for failure in failures if id(failure) not in self._examined]
        self._examined.update(map(id, fresh))
        return next(filter(None, map(self._slip_in, fresh)), None)

    def _slip_in(self, trial: Trial) -> Trial | None:
        """The refutation, if the failure shows a slip and no other reading clears the line."""
        if not (failure := trial.failure):
            return None
        evidence = Evidence(failure, trial.givens, self.trials.verifier)
        if not evidence.shows_a_slip(self.cues):
            return None
        if (settled := self.trials.settled(trial)).refuted:
            return settled
        is_cleared = settled.verdict.cause is Obstacle.READINGS and not settled.failure
        if is_cleared or not evidence.shows_its_reading():
            return None
        return Trial(trial.givens, settled.failure or failure)

    def _is_a_rival(self, given: Line) -> bool:
        """Of two results for one thing, with no check, either may be the wrong one."""
        return self.givens.is_unchecked(given) and given.sides[0].key == self.line.sides[0].key

    def _is_untied(self, trial: Trial) -> bool:
        """No edit of a sign or a number can rid a step of a name that it just brings in."""
        return bool(self.line.before) and self.trials.lacks_a_name(trial.givens)

    def _is_innocent(self, givens: Sequence[Line]) -> bool:
        """Whether a failure under just these can stand. Numbers may be another example's."""
        line = self.line
        if line.before and not (givens and is_worked(line, givens)):
            return True
        above = line.above.place if line.above else None
        return all(
            g.place == above or g.kind in (Kind.DEFINITION, Kind.DECLARATION) for g in givens
        )

    def _unproved(self) -> Outcome:
        line, read = self.line, self.trials.read
        if not read:
            return Outcome(self.trials.made[-1].verdict, Cause.UNREADABLE)
        trial = next((t for t in read if t.givens == self.givens.sure and t.has_meaning), read[0])
        verdict = (self.trials.settled(trial) if trial.failure else trial).verdict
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

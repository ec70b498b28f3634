"""Whether one of a claim's failures is a slip, which refutes it."""

from collections.abc import Sequence
from contextlib import nullcontext, suppress
from dataclasses import replace
from itertools import chain, takewhile

from derive.documents.findings import Cause
from derive.documents.judging.budgets import Budgets
from derive.documents.judging.evidence import Evidence, is_worked, strangers
from derive.documents.judging.lines import EQUALS, Kind, Line
from derive.documents.judging.miscopies import miscopied
from derive.documents.judging.outcomes import Outcome, undecided
from derive.documents.judging.trials import Trials
from derive.documents.judging.verifier import Trial
from derive.documents.prose.cues import Cues, Lead
from derive.kernel import Exhausted
from derive.verifying import TELLING
from derive.verifying import Cause as Obstacle

DISTANT = 15  # sentences
REPAIRS = 3  # failures of one claim in which a slip is sought, beside that under all its givens
_UNSURE = "it holds only under givens that may not be in force here"


class Slips:
    def __init__(self, trials: Trials, budgets: Budgets, cues: Cues) -> None:
        self.trials, self.budgets, self.cues = trials, budgets, cues
        self.line, self.givens = trials.line, trials.givens
        self._examined: set[int] = set()  # the failures in which a slip has been sought

    def masked(self, proof: Trial) -> Outcome | None:
        """A step that is one sign or number from an identity is doubtful, though givens save it.

        So is one that a lost factor would explain, if they are distant or only usual. Givens that
        have ended save no wrong sign.
        """
        line, alone = self.line, self.trials.made[0]
        if line.directive or not (line.before and line.sign in EQUALS) or alone is proof:
            return None
        is_optimal = any(g.kind is Kind.STATIONARY and g.in_words for g in proof.givens)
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
            kinds = ["sign", "number", *["multiple", "swap"] * is_distant]
            if (edit := alone.failure.repair(kinds)) and self._slip_in(alone):
                has_ended = edit.kind == "sign" and not self._are_in_force(proof.givens)
                return (self.found() if has_ended else None) or doubtful
        return None

    def _are_in_force(self, givens: Sequence[Line]) -> bool:
        return all(map(self.givens.is_in_force, givens))

    def _is_near(self, given: Line) -> bool:
        is_lasting = given.kind is Kind.DECLARATION or bool(given.directive)
        gap = self.line.sentence.number - given.sentence.number
        return is_lasting or (gap <= DISTANT and not given.is_usual)

    def found(self, is_hurried: bool = False) -> Outcome | None:
        """A refutation, if the line was claimed and nothing that may be in force excuses it.

        It `is_hurried` if not every set of givens could be tried.
        """
        if (
            self.givens.restates
            or self.line.either
            or not (slip := self._telling_failure(is_hurried))
        ):
            return None
        with suppress(Exhausted) if self.line.before else nullcontext():
            if excuse := self._excuse(slip):
                return excuse
            # The counterexample shown meets as many of the givens as could be met.
            wider = (t for t in self.trials.full if t.failure and {*slip.givens} < {*t.givens})
            slip = next((t for t in map(self.trials.settled, wider) if t.refuted), slip)
        reason = slip.verdict.reason
        with suppress(Exhausted):  # the first entry that differs may only be rounded
            if is_worked(self.line, slip.givens):
                reason = slip.verdict.miscalculation() or reason
        reason = "; ".join(filter(None, (self._miscopy(slip), reason)))
        return Outcome(replace(slip.verdict, reason=reason))

    def _miscopy(self, trial: Trial) -> str | None:
        return miscopied(trial.verdict.statements[0]) if self.line.before else None

    def _excuse(self, slip: Trial) -> Outcome | None:
        """Only what is in force can excuse a step that is one edit from an identity."""
        is_its_own = self.line.before and all(given.is_a_sort for given in slip.givens)
        every = chain(self.givens.likeliest(), self.givens.possible())  # some may be untried
        sets = filter(self._are_in_force, every) if is_its_own else every
        if not self.line.directive and (excuse := self.trials.proof(sets)):
            return undecided(Cause.DOES_NOT_FOLLOW, _UNSURE, excuse.verdict)
        for earlier, givens in () if is_its_own else self.givens.after_slips():
            if self.trials.verifier(self.trials.latex, givens).proved:
                return undecided(Cause.CARRIED, f"it carries on the slip at {earlier.place}")
        return None

    def _telling_failure(self, is_hurried: bool) -> Trial | None:
        """Unless it fails under all its givens, only a slip in a step or an identity stands."""
        full = self.trials.full
        if self.line.is_marked:
            settled = [self.trials.settled(trial) for trial in full if trial.failure]
            return settled[0] if full and sum(t.refuted for t in settled) == len(full) else None
        first = next(iter(self.trials.made), None)  # the budget may have allowed none
        if first and first.was_cut_short and first.verdict.statements and self._miscopy(first):
            self.budgets.pursue()
            self.trials.made[0] = self.trials.thorough(first)
        doubted = self.givens.ledger.doubted  # the slip may as well be in one of those
        failures = [t for t in self.trials.made if t.failure and doubted.isdisjoint(t.givens)]
        if not (failures and self._miscopy(failures[0])):
            failures = [t for t in failures if not self._is_untied(t)]
        failures = [f for f in failures if not any(map(self._is_a_rival, self._suspects(f)))]
        if any(trial.has_no_values for trial in self.trials.made):
            # Its givens clash, so their numbers may be from several examples.
            failures = [f for f in failures if not any(g.kind is Kind.VALUE for g in f.givens)]
        if is_hurried or not all(trial.failure for trial in full):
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
        self.budgets.pursue()
        if (settled := self.trials.settled(trial)).refuted:
            return settled
        is_cleared = settled.verdict.cause is Obstacle.READINGS and not settled.failure
        if is_cleared or not evidence.shows_its_reading():
            return None
        return Trial(trial.givens, settled.failure or failure)

    def _suspects(self, failure: Trial) -> Sequence[Line]:
        """Its givens, less an equation that the line solves: a slip in solving is the line's own.

        But it may be in a formula that the same sentence has just inferred.
        """
        line, givens = self.line, failure.givens
        own = (g for g in givens if g.sentence is line.sentence and g.kind is Kind.DEFINITION)
        if any(given.lead is Lead.FOLLOWS for given in own):
            return givens
        return [given for given in givens if given.head or line.head not in given.names]

    def _is_a_rival(self, given: Line) -> bool:
        """A result with no check may as well be the wrong line.

        So may a formula for a name, or for the line's own subject, if another has been stated
        since. Beside that, a line of a derivation has one rival: another end for its own chain.
        """
        subject, is_derived = given.sides[0], self.line.is_in_a_derivation
        if given.head or (subject.key == self.line.sides[0].key and not is_derived):
            since = takewhile(lambda other: other is not given, self.givens.about(subject.names))
            if any(self.givens.is_unchecked(o) for o in since if o.sides[0].key == subject.key):
                return True
        is_own = given.left == self.line.first.left or not is_derived
        return self.givens.is_unchecked(given) and is_own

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

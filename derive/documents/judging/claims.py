"""The verdict on one claim, from its trials under each set of givens."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from derive.documents.findings import Cause
from derive.documents.judging.evidence import is_worked, quantified, shows_a_slip, strangers
from derive.documents.judging.givens import Givens
from derive.documents.judging.lines import EQUALS, Kind, Line
from derive.documents.judging.trials import FULL, THOROUGH, Trial, Verifier
from derive.documents.prose.cues import CONDITIONS, Cues
from derive.kernel import Exhausted
from derive.reading import outline
from derive.terms import latex
from derive.verifying import Cause as Obstacle
from derive.verifying import Status, Verdict

REPAIRS = 4  # failures of one claim in which a slip is sought


class Outcome(NamedTuple):
    verdict: Verdict
    cause: Cause | None = None
    givens: Sequence[Line] = ()  # that a proof rests on


def undecided(cause: Cause, reason: str, read: Verdict | None = None) -> Outcome:
    statements, givens = (read.statements, read.givens) if read else ((), ())
    return Outcome(Verdict(Status.UNDECIDED, statements, reason, givens), cause)


class Claim:
    def __init__(self, givens: Givens, verifier: Verifier, cues: Cues) -> None:
        self.line, self.givens, self.verifier, self.cues = givens.claim, givens, verifier, cues
        self.latex = _statement(self.line)
        self.trials: list[Trial] = []
        self.spoilers: set[Line | None] = set()

    def outcome(self) -> Outcome:
        if self.line.fault or not self.line.left:
            reason = self.line.fault or "nothing stands before this sign"
            return Outcome(Verdict(Status.UNREADABLE, reason=reason), Cause.UNREADABLE)
        try:
            proof = self.proof(self.givens.for_proof()) or self._thoroughly()
            return self._in_full(proof) if proof else self._slip() or self._unproved()
        except Exhausted:
            read = self.trials[0].verdict if self.trials else None
            return undecided(Cause.OUT_OF_BUDGET, "the document's budget ran out", read)
        except Exception as error:  # one line must not cost a whole book its report
            return undecided(Cause.TOO_HARD, f"derive has a fault here: {error!r}")

    def as_given(self) -> Outcome | None:
        """What the text supposes is a claim after all if it follows, or does but for a slip."""
        line = self.line
        with suppress(Exception):  # it is then a given, as the text says
            proof = self.proof([self.givens.completed([])])
            if proof and (line.before or not line.head):
                return proof
            if (
                not proof
                and is_worked(line, self.trials[-1].givens)
                and self.trials[-1].givens
                and line.lead not in CONDITIONS
            ):
                return self.outcome()
            is_plain = not all(side.names for side in line.sides) or line.sign not in EQUALS
            if not (proof or is_plain) and (slip := self._slip()) and slip.verdict.failure:
                reason = f"it is supposed, but {slip.verdict.suggestion}"
                return (
                    slip if line.before else undecided(Cause.DOES_NOT_FOLLOW, reason, slip.verdict)
                )
        return None

    def proof(self, sets: Iterable[list[Line]]) -> Outcome | None:
        found = next((trial for trial in self._tried(sets) if trial.proved), None)
        return Outcome(found.verdict, None, found.givens) if found else None

    def _thoroughly(self) -> Outcome | None:
        """More work for the smallest and the largest set whose trial ran out of it."""
        short = [k for k, trial in enumerate(self.trials) if trial.was_cut_short]
        full = [k for k in short if self.trials[k] in self._full]
        work = FULL if self.line.directive else THOROUGH
        for k in dict.fromkeys((full[:1] or short[-1:]) + short[:1]):
            if not self.verifier.can_afford(2 * THOROUGH):
                break
            trial = self.trials[k] = self.verifier(self.latex, self.trials[k].givens, work)
            if trial.proved:
                return Outcome(trial.verdict, None, trial.givens)
        return None

    def _in_full(self, proof: Outcome) -> Outcome:
        """ "For any x" claims more than a proof that needs a condition on x has shown."""
        free = quantified(self.line, self.cues)
        for condition in proof.verdict.conditions if free else ():
            if (names := outline(latex(condition)).names) and names <= free and not proof.givens:
                reason = f"it is claimed for all values, but is defined only where {condition}"
                return undecided(Cause.DOES_NOT_FOLLOW, reason, proof.verdict)
        return proof

    def _tried(self, sets: Iterable[list[Line]]) -> Iterator[Trial]:
        """A trial under each set that could give a proof."""
        for givens in sets:
            if not (self.trials and self._is_hopeless(givens)):
                self.trials.append(self._rounded(self._readably(givens)))
                yield self.trials[-1]
            if len(self.trials) > 2 and not self._read:
                return

    def _is_hopeless(self, givens: Sequence[Line]) -> bool:
        """Whether the claim has failed under these and more, or fewer were already too hard."""
        these = {*map(str, givens)}
        hard = 0
        for trial in self.trials:
            those = {*map(str, trial.givens)}
            if these == those or (trial.failed and these < those and givens != self.givens.sure):
                return True
            hard += trial.was_cut_short and those < these
        return hard > bool(self.line.before) + 1 or self._lacks_a_name(givens)

    def _readably(self, givens: Sequence[Line]) -> Trial:
        """The trial, without the one given that cannot be read beside the rest, if there is one."""
        trial = self.verifier(self.latex, givens)
        if trial.verdict.status is Status.UNREADABLE and self._read and len(givens) > 1:
            givens = [given for given in givens if given not in self.spoilers]
            for spoiler in [None, *givens] if len(givens) < len(trial.givens) else givens:
                rest = [given for given in givens if given is not spoiler]
                if not self.verifier.fault_in(rest, self.latex):
                    self.spoilers.add(spoiler)
                    return self.verifier(self.latex, rest)
        return trial

    def _lacks_a_name(self, givens: Sequence[Line]) -> bool:
        """A name that is written once, and in no given, cannot cancel unless a side is zero."""
        line = self.line
        lone = (line.sides[0].names ^ line.sides[1].names).difference(
            "n", *(g.names for g in givens)
        )
        return (
            not line.before
            and line.sign in EQUALS
            and "0" not in line.key
            and bool(lone)
            and not line.directive
        )

    def _rounded(self, trial: Trial) -> Trial:
        line = self.line
        if trial.failed and line.sign in EQUALS and re.search(r"\d\.\d", line.right):
            rounded = self.verifier(line.with_sides(line.left, "≈", line.right).latex, trial.givens)
            if rounded.proved:
                return Trial(trial.givens, replace(rounded.verdict, reason="when rounded"))
        return trial

    @property
    def _read(self) -> list[Trial]:
        return [trial for trial in self.trials if trial.verdict.status is not Status.UNREADABLE]

    def _slip(self) -> Outcome | None:
        """A refutation, if the line was claimed and nothing that may be in force excuses it."""
        if self.givens.restates or self.line.either or not (slip := self._telling_failure()):
            return None
        if not self.line.directive and (excuse := self.proof(self.givens.possible())):
            reason = "it holds only under givens that may not be in force here"
            return undecided(Cause.DOES_NOT_FOLLOW, reason, excuse.verdict)
        for earlier, givens in self.givens.after_slips():
            if self.verifier(self.latex, givens).proved:
                return undecided(
                    Cause.CARRIED, f"it carries on the slip at {earlier.place}", slip.verdict
                )
        # The counterexample shown meets as many of the givens as could be met.
        wider = (t for t in self._full if t.failed and {*slip.givens} <= {*t.givens})
        return Outcome(next(wider, slip).undoubted.verdict)

    @property
    def _full(self) -> list[Trial]:
        """The trials under all that is surely in force."""
        return [t for t in self.trials if t.givens in (self.givens.sure, *self.givens.optimal)]

    def _telling_failure(self) -> Trial | None:
        """If no counterexample meets all the givens, only a slip in an identity or a row stands."""
        failures = [trial for trial in self.trials if trial.undoubted.failed]
        fails_in_full = all(trial.undoubted.failed for trial in self._full)
        if self.line.directive in ("claim", "false"):
            return self._full[0] if self._full and all(t.failed for t in self._full) else None
        if not fails_in_full:
            failures = [f for f in failures if all(map(self._is_innocent, f.givens))]
        failures = (
            failures[: REPAIRS - 1] + [f for f in failures[REPAIRS - 1 :] if f in self._full][:1]
        )
        return next(
            (f for f in failures if shows_a_slip(self.line, f, self.verifier, self.cues)), None
        )

    def _is_innocent(self, given: Line) -> bool:
        above = self.line.above
        is_above = above is not None and given.place == above.place
        return is_above or given.kind in (Kind.DEFINITION, Kind.DECLARATION)

    def _unproved(self) -> Outcome:
        line, read = self.line, self._read
        if not read:
            return Outcome(self.trials[-1].verdict, Cause.UNREADABLE)
        sure = (
            t
            for t in read
            if t.givens == self.givens.sure and t.verdict.cause is not Obstacle.MEANING
        )
        verdict = next(sure, read[0]).verdict
        if earlier := self.givens.restates:
            reason = f"it says the same as {earlier.place}, and neither has a check"
            return undecided(Cause.UNCHECKED_RESULT, reason, verdict)
        formulas = {given.head: given for given in self.givens.definitions}
        if line.head and not line.before and line.head not in formulas:
            return undecided(
                Cause.UNCHECKED_RESULT, "nothing was found to check it against", verdict
            )
        if (
            line.head
            and not line.before
            and formulas[line.head].kind is Kind.DEFINITION
            and not line.needs <= self.givens.reach([]) - line.needs | formulas[line.head].needs
            and line.sides[1].names
        ):
            reason = f"it does not follow from the formula at {formulas[line.head].place}"
            return undecided(Cause.SECOND_MEANING, reason, verdict)
        if verdict.status is Status.UNDECIDED:
            return Outcome(
                verdict, Cause.AMBIGUOUS if verdict.cause is Obstacle.READINGS else Cause.TOO_HARD
            )
        if unknown := strangers(line, self.givens.sure):
            reason = f"no formula ties {', '.join(sorted(unknown))} to the other side"
            return undecided(Cause.UNDEFINED_NAME, reason, verdict)
        return undecided(Cause.DOES_NOT_FOLLOW, verdict.reason, verdict)


def _statement(line: Line) -> str:
    """`x = 2 or x = 3` says that (x − 2)(x − 3) = 0."""
    if line.either and all(other.sign in EQUALS for other in line.either):
        return "".join(rf"\left({o.left} - ({o.right})\right)" for o in line.either) + " = 0"
    return line.latex + line.ranges

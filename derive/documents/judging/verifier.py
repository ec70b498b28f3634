"""Each call of the verifier, within the claim's budget."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from derive.documents.judging.budgets import FULL, QUICK, THOROUGH
from derive.documents.judging.lines import Line
from derive.kernel import Exhausted, Rejected, budget, spend
from derive.reading import Reading, Unreadable, read_claim
from derive.verifying import Cause, Status, Verdict, context_for, glance, weigh

CHARACTER = 25  # units of work for reading one


def own_fault(error: Exception) -> str:
    """One line must not cost a whole book its report."""
    return f"derive has a fault here: {error!r}"


class Trial(NamedTuple):
    givens: Sequence[Line]
    verdict: Verdict

    @property
    def proved(self) -> bool:
        return self.verdict.status is Status.PROVED

    @property
    def refuted(self) -> bool:
        return self.verdict.status is Status.REFUTED

    @property
    def failure(self) -> Verdict | None:
        """The refutation under the likeliest reading, whatever the others would give."""
        return self.verdict if self.refuted else self.verdict.withheld

    @property
    def is_usual(self) -> bool:
        """Whether it gives a letter its usual meaning, where the text has none."""
        read = self.verdict.read
        return any(given.is_usual for given in self.givens) or bool(read and read.is_usual)

    @property
    def has_meaning(self) -> bool:
        verdict = self.verdict
        return verdict.status is not Status.UNREADABLE and verdict.cause is not Cause.MEANING

    @property
    def has_no_values(self) -> bool:
        return self.verdict.cause in (Cause.VACUOUS, Cause.UNWITNESSED)

    @property
    def was_cut_short(self) -> bool:
        return self.is_promising or self.verdict.cause in (Cause.BUDGET, Cause.VACUOUS)

    @property
    def is_promising(self) -> bool:
        """Whether it seems true, and more work may show it."""
        return self.verdict.cause in (Cause.UNWITNESSED, Cause.UNFINISHED)


@dataclass(frozen=True)
class Verifier:
    """For one line. `around` are the formulas near it, which show what its names stand for."""

    line: Line
    log_base: str | None
    around: Sequence[str]

    def __call__(self, latex: str, givens: Sequence[Line], work: int = QUICK) -> Trial:
        """A glance. It raises `Exhausted` once the claim has had its share."""
        return self._trial(partial(glance, is_step=bool(self.line.before)), latex, givens, work)

    @property
    def most(self) -> int:
        return FULL if self.line.directive else THOROUGH

    def settle(self, latex: str, givens: Sequence[Line]) -> Trial:
        """The verdict on all its readings."""
        return self._trial(weigh, latex, givens, self.most)

    def fault_in(self, givens: Sequence[Line], claim: str = "0 = 0") -> str:
        """Why the givens cannot be read, if they cannot."""
        try:
            reading = next(self._readings(claim, givens))
            with suppress(Exhausted), budget(QUICK):
                context_for(reading.statements, reading.givens)
        except (Unreadable, Rejected) as error:
            return str(error)
        except Exhausted:
            raise
        except Exception as error:
            return own_fault(error)
        return ""

    def _trial(
        self,
        judge: Callable[[Iterator[Reading]], Verdict],
        latex: str,
        givens: Sequence[Line],
        work: int,
    ) -> Trial:
        spend(CHARACTER * len(latex))
        try:
            with budget(work):
                verdict = judge(self._readings(latex, givens))
        except Unreadable as error:
            verdict = Verdict(Status.UNREADABLE, reason=str(error))
        except Exhausted as error:  # of this trial's work, and not of the claim's share
            verdict = Verdict(Status.UNDECIDED, reason=str(error), cause=Cause.BUDGET)
        return Trial(givens, verdict)

    def _readings(self, latex: str, givens: Sequence[Line]) -> Iterator[Reading]:
        stated = list(dict.fromkeys(given.latex + given.ranges for given in givens))
        spend(work := CHARACTER * sum(map(len, (latex, *stated))))
        for reading in read_claim(latex, stated, self.log_base, self.around):
            yield reading
            spend(work * bool(reading.statements))

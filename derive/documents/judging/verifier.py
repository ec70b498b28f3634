"""Each call of the verifier, within the document's budget."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from time import process_time
from typing import NamedTuple

from derive.documents.judging.lines import Line
from derive.kernel import Exhausted, budget, spend
from derive.reading import Unreadable, read_claim
from derive.verifying import Cause, Status, Verdict, verify

# Work is in units of about a microsecond.
DOCUMENT, EACH_CLAIM = 2_400_000, 1_000  # a document's budget, and what each claim adds to it
QUICK, THOROUGH = 25_000, 150_000  # for one trial. Nine proofs in ten take under 20,000
FULL = 3_000_000  # for a line that a comment marks as a claim, on top of the budget
OVERDRAFT = 500_000  # for steps once the budget is spent, and after that they have one trial each
EARNED = 50_000  # by a proof, so that a sound chapter of any length is checked to its end
CHARACTER = 10  # for reading one
SHARES = 4  # a claim may take this many times its share of what is left, and a step thrice that
SLOWEST = 6e-6  # seconds of CPU time for a unit, past which the clock stops the work


class Trial(NamedTuple):
    givens: Sequence[Line]
    verdict: Verdict

    @property
    def proved(self) -> bool:
        return self.verdict.status is Status.PROVED

    @property
    def failed(self) -> bool:
        return self.verdict.status is Status.REFUTED

    @property
    def undoubted(self) -> "Trial":
        """The failure under the likeliest reading, if no other reading is proved."""
        return Trial(self.givens, self.verdict.withheld or self.verdict)

    @property
    def was_cut_short(self) -> bool:
        is_short = self.verdict.cause in (Cause.BUDGET, Cause.VACUOUS)
        return is_short or self.verdict.reason.endswith("than the budget allows")  # in a rival


class Verifier:
    def __init__(self, log_base: str | None, claims: int) -> None:
        self.log_base, self.waiting = log_base, claims
        self.work = DOCUMENT + EACH_CLAIM * claims
        self.around: Sequence[str] = ()
        self._has_proved, self._judged, self._unproved = False, 0, 0

    @contextmanager
    def next_claim(self, line: Line) -> Iterator[None]:
        """Charge the work done inside to the document. A step is tried even when that is spent."""
        is_step, is_marked = bool(line.before or line.above), line.directive in ("claim", "false")
        shares = SHARES * (3 if is_step else 1)
        least = is_step * QUICK * (4 if self.work > -OVERDRAFT else 2)
        # Only the claims that will not be proved need a share, and so far this many were not.
        needy = self.waiting * (self._unproved + 1) // (self._judged + 4)
        allowed = max(self.work * shares // max(needy, 2 * shares), least)
        allowed = 4 * FULL if is_marked else allowed
        self._deadline = (start := process_time()) + allowed * SLOWEST
        self._has_proved = False
        with budget(allowed) as self._left:
            yield
        spent = max(allowed - self._left.work, int((process_time() - start) / SLOWEST))
        self.work -= 0 if is_marked else max(spent - EARNED * self._has_proved, 0)
        self.waiting, self._judged = self.waiting - 1, self._judged + 1
        self._unproved += not self._has_proved

    @contextmanager
    def sparing(self) -> Iterator[None]:
        """Keep a third of the claim's share from the work inside."""
        deadline = self._deadline
        self._deadline -= (deadline - process_time()) / 3
        try:
            with budget(self._left.work * 2 // 3):
                yield
        finally:
            self._deadline = deadline

    def can_afford(self, work: int) -> bool:
        return self._left.work >= work

    def __call__(self, latex: str, givens: Sequence[Line], work: int = QUICK) -> Trial:
        """It raises `Exhausted` once the claim has had its share."""
        stated = list(dict.fromkeys(given.latex + given.ranges for given in givens))
        if process_time() > self._deadline:
            raise Exhausted("it needs more time than the clock allows")
        spend(CHARACTER * sum(map(len, (latex, *stated))))
        try:
            verdict = verify(latex, stated, self.log_base, around=self.around, work=work)
        except Exhausted as error:  # of this trial's work, and not of the claim's share
            verdict = Verdict(Status.UNDECIDED, reason=str(error), cause=Cause.BUDGET)
        self._has_proved |= verdict.status is Status.PROVED
        return Trial(givens, verdict)

    def fault_in(self, givens: Sequence[Line], claim: str = "0 = 0") -> str:
        """Why the givens cannot be read, if they cannot."""
        try:
            stated = [given.latex + given.ranges for given in givens]
            next(iter(read_claim(claim, stated, self.log_base, self.around)))
        except Unreadable as error:
            return str(error)
        return ""

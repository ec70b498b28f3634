"""How a document's work is shared among its claims. A unit is a microsecond or two."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from time import process_time

from derive.documents.judging.lines import Kind, Line
from derive.kernel import budget

QUICK, THOROUGH = 60_000, 250_000  # for one trial. Nine proofs in ten take under 30,000
FULL = 3_000_000  # for one trial of a line that a comment marks as a claim
STEPS, OTHERS = 9_000_000, 1_500_000  # the two funds
OVERDRAFT = 4_000_000  # of the first, on which a step is still tried on its own
MOST = 500_000  # for one claim
RESERVE = 150_000  # beside a claim's share, to look for a slip in it
EARNED = 50_000  # by a proof, so that a sound chapter of any length is checked to its end
SHARES = 2  # a claim may take this many times its share of what is left
SLOWEST = 5e-6  # seconds of CPU time for a unit, past which a claim pays for its time instead


@dataclass
class Fund:
    """The work that is left for one kind of claim."""

    work: int
    overdraft: int
    waiting: int
    judged: int = 0
    unproved: int = 0
    last: int = 0

    @property
    def share(self) -> int:
        """Only the claims that will not be proved need one, and so far this many were not."""
        needy = self.waiting * (self.unproved + 1) // (self.judged + 2)
        return min(max(self.work, 0) * SHARES // max(needy, SHARES), MOST)

    def charge(self, work: int) -> None:
        self.work, self.last = self.work - work, work

    def close(self, is_proved: bool) -> None:
        """The claim that was last charged for has been judged."""
        self.work += min(self.last, EARNED) * is_proved
        self.waiting, self.judged = self.waiting - 1, self.judged + 1
        self.unproved += not is_proved


class Budgets:
    """Steps have a fund of their own, so that a hard theorem costs them nothing."""

    def __init__(self, lines: Sequence[Line]) -> None:
        claims = [line for line in lines if line.kind is Kind.CLAIM]
        steps = sum(bool(line.before) for line in claims)
        self._steps = Fund(STEPS, OVERDRAFT, steps)
        self._others = Fund(OTHERS, 0, len(claims) - steps)
        self.is_proved = False

    @contextmanager
    def next_claim(self, line: Line) -> Iterator[None]:
        """Charge the work done inside to the line's fund. `is_proved` is to be set there."""
        fund = self._steps if line.before else self._others
        self.is_proved = False
        reserve = RESERVE if line.before and fund.work > 0 else min(fund.share + QUICK, RESERVE)
        with self._drawing(line, 4 * FULL if line.is_marked else fund.share, reserve):
            yield
        fund.close(self.is_proved)

    def again(self, line: Line) -> AbstractContextManager[None]:
        """For another look at a line that has been judged, which may have a slip."""
        return self._drawing(line, RESERVE, 0)

    @contextmanager
    def _drawing(self, line: Line, share: int, reserve: int) -> Iterator[None]:
        fund, start = self._steps if line.before else self._others, process_time()
        is_tried = line.is_marked or fund.work > -fund.overdraft
        self._share, self._reserve = share, reserve
        self._allowed = (QUICK + share + reserve) * is_tried
        with budget(self._allowed) as self._left:
            yield
        spent = max(self._allowed - self._left.work, int((process_time() - start) / SLOWEST))
        fund.charge(0 if line.is_marked else spent)

    @property
    def is_spent(self) -> bool:
        """Whether the present claim has had its share. A trial that has begun is still finished."""
        return self._allowed - self._left.work >= self._share

    @property
    def for_proof(self) -> int:
        """Of what the present claim has left. The rest is to look for a slip."""
        return max(self._left.work - self._reserve, 0)

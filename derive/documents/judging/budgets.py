"""How a document's work is shared among its claims. A unit is a microsecond or two."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from time import process_time
from typing import NamedTuple

from derive.documents.judging.lines import Kind, Line
from derive.kernel import budget

QUICK, THOROUGH = 60_000, 250_000  # for one trial. Nine proofs in ten take under 30,000
FULL = 3_000_000  # for one trial of a line that a comment marks as a claim
OVERDRAFT = 600_000  # of each fund, on which a claim still gets a glance
RESERVE = 150_000  # beside a step's share, to look for a slip in it
PURSUIT = 400_000  # more, for a line that shows signs of a slip, as few do
EARNED = 50_000  # by a proof, so that a sound chapter of any length is checked to its end
SLOWEST = 5e-6  # seconds of CPU time for a unit, past which a claim pays for its time instead


class Allowance(NamedTuple):
    """For one kind of claim. Most proofs are cheap, so none gets much while others wait."""

    work: int
    least: int  # for each claim, until the work is spent
    most: int


STEPS, OTHERS = Allowance(5_200_000, 90_000, 450_000), Allowance(1_500_000, 35_000, 450_000)


@dataclass
class Fund:
    """The work that is left for one kind of claim."""

    allowance: Allowance
    waiting: int
    spent: int = 0
    judged: int = 0
    unproved: int = 0
    last: int = 0

    @property
    def left(self) -> int:
        return self.allowance.work - self.spent

    @property
    def share(self) -> int:
        """Only the claims that will not be proved need one, and so far this many were not."""
        needy = 1 + self.waiting * (self.unproved + 1) // (self.judged + 2)
        _, least, most = self.allowance
        if self.left <= 0:
            return 2 * least // 3 * (self.left > -OVERDRAFT)
        return min(max(self.left // needy - least, least), most)  # a failure overruns its share

    def charge(self, work: int) -> None:
        self.spent, self.last = self.spent + work, work

    def close(self, is_proved: bool) -> None:
        """The claim that was last charged for has been judged."""
        self.spent -= min(self.last, EARNED) * is_proved
        self.waiting, self.judged = self.waiting - 1, self.judged + 1
        self.unproved += not is_proved


class Budgets:
    """Steps have a fund of their own, so that a hard theorem costs them nothing."""

    def __init__(self, lines: Sequence[Line]) -> None:
        claims = [line for line in lines if line.kind is Kind.CLAIM]
        steps = sum(line.is_a_step for line in claims)
        self._steps = Fund(STEPS, steps)
        self._others = Fund(OTHERS, len(claims) - steps)

    def fund(self, line: Line) -> Fund:
        return self._steps if line.is_a_step else self._others

    def next_claim(self, line: Line) -> AbstractContextManager[None]:
        """Charge the work done inside to the line's fund."""
        fund = self.fund(line)
        reserve = RESERVE if line.is_a_step and fund.left > 0 else min(2 * fund.share, RESERVE)
        return self._drawing(line, 4 * FULL if line.is_marked else fund.share, reserve)

    def again(self, line: Line) -> AbstractContextManager[None]:
        """For another look at a line that has been judged, which may have a slip."""
        return self._drawing(line, RESERVE * (self._steps.left > 0), 0)

    @contextmanager
    def _drawing(self, line: Line, share: int, reserve: int) -> Iterator[None]:
        fund, start = self.fund(line), process_time()
        self._share, self._reserve, self._pursuit = share, reserve, PURSUIT
        self._allowed = share + min(share, QUICK) // 2 + reserve
        with budget(self._allowed) as self._left:
            yield
        spent = max(self._allowed - self._left.work, int((process_time() - start) / SLOWEST))
        fund.charge(0 if line.is_marked else spent)

    def release(self) -> None:
        """Let the present claim use what is left of its reserve, for another way to prove it."""
        self._share, self._reserve = self._allowed, 0

    def pursue(self) -> None:
        """Give the present claim more, once, to make sure of a slip."""
        more, self._pursuit = self._pursuit, 0
        self._allowed, self._left.work = self._allowed + more, self._left.work + more

    @property
    def is_spent(self) -> bool:
        """Whether the present claim has had its share. A trial that has begun may run over."""
        return self._allowed - self._left.work >= self._share

    @property
    def for_proof(self) -> int:
        """Of what the present claim has left. The rest is to look for a slip."""
        return max(self._left.work - self._reserve, 0)

"""Following a chain, so that one slip in it is one refuted link."""

from contextlib import suppress
from dataclasses import dataclass, field

from derive.documents.walking.judging import Judge
from derive.reading import Unreadable, read_relation
from derive.terms import Term
from derive.verifying.verdicts import Status, Verdict

_LATEX = {"≠": r"\ne", "≤": r"\le", "≥": r"\ge", "≈": r"\approx"}


def joined(left: str, sign: str, right: str) -> str:
    return f"{left} {_LATEX.get(sign, sign)} {right}"


@dataclass
class Thread:
    """How far a chain has got, in LaTeX. `good` is its last side that follows from the first."""

    first: str
    last: str = field(init=False)
    good: str = field(init=False)
    rows: str = ""  # the ranges of its indices
    gap: str | None = "="  # the sign that the text puts between `good` and `last`
    varied: Term | None = None  # the variable of a derivative that the chain is working out

    def __post_init__(self) -> None:
        self.last = self.good = self.first

    def accept(self, side: str) -> None:
        self.last, self.good, self.gap = side, side, "="

    def step(self, sign: str, side: str, written: Verdict, judge: Judge) -> Verdict:
        """The verdict on the next link, given that on the link as written.

        After a slip, a side is right if it follows from the slip or from the last good side.
        """
        gap = _composed(self.gap, sign)
        bridged = written if self.good == self.last else None
        if gap and not bridged:
            with suppress(Unreadable):
                claim = read_relation(
                    joined(self.good, gap, side) + self.rows, judge.premises.scope
                )
                bridged = judge.verdict(claim, self.varied)
        if not bridged or bridged.status is not Status.PROVED:
            self.last, self.gap = side, gap
            return written
        if gap == "≈":  # what follows a rounded number may go on from the exact one
            self.last, self.gap = side, gap
        else:
            self.accept(side)
        return written if written.status is Status.PROVED else bridged


def _composed(first: str | None, second: str) -> str | None:
    """The sign between a and c, when `first` is between a and b and `second` between b and c."""
    signs = {first, second} - {"="}
    if len(signs) <= 1 and not first == second == "≠":
        return signs.pop() if signs else "="
    return "<" if signs == {"<", "≤"} else ">" if signs == {">", "≥"} else None

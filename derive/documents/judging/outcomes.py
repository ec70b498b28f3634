"""What becomes of one claim."""

from collections.abc import Sequence
from typing import NamedTuple

from derive.documents.findings import Cause
from derive.documents.judging.lines import Line
from derive.verifying import Status, Verdict


class Outcome(NamedTuple):
    verdict: Verdict
    cause: Cause | None = None
    givens: Sequence[Line] = ()  # that a proof rests on


def undecided(cause: Cause, reason: str, read: Verdict | None = None) -> Outcome:
    statements, givens = (read.statements, read.givens) if read else ((), ())
    return Outcome(Verdict(Status.UNDECIDED, statements, reason, givens), cause)

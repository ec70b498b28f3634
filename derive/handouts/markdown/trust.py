"""The formulas of a Markdown lesson that are printed without a proof."""

from collections.abc import Collection, Iterator

from derive.documents import Report
from derive.handouts.checking import Unchecked
from derive.verifying import Status


def unchecked(report: Report, worked: Collection[int]) -> Iterator[Unchecked]:
    """The claims with no verdict, and the givens that a reader would take for results.

    Those are any on the `worked` lines, and elsewhere the ones that no word offers as given.
    """
    for finding in report.findings:
        verdict, reason = finding.verdict, finding.unread
        if verdict and verdict.status in (Status.UNDECIDED, Status.UNREADABLE):
            reason = verdict.reason
        elif not (verdict or reason or finding.in_words or finding.skipped):
            reason = "it is taken on trust" * (finding.is_asserted or finding.place.line in worked)
        if reason:
            yield Unchecked(str(finding.place), finding.latex, reason)

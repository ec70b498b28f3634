"""The formulas of a Markdown lesson that are printed without a proof."""

from collections.abc import Collection, Iterator

from derive.documents import Report
from derive.documents.judging.lines import EQUALS, Kind, Line
from derive.documents.judging.roles import cast
from derive.documents.prose.cues import CONDITIONS, Lead, cues
from derive.documents.prose.sentences import sentences
from derive.documents.scanning.items import Place
from derive.handouts.checking import Unchecked
from derive.verifying import Status

_GIVING = (*CONDITIONS, Lead.DEFINES, Lead.EXPLAINS)


def unchecked(report: Report, worked: Collection[int]) -> Iterator[Unchecked]:
    """The claims with no verdict, and the givens that a reader would take for results.

    Those are any on the `worked` lines, and elsewhere the ones that no word offers as given.
    """
    asserted = {(line.place, line.latex) for line in _lines(report) if _is_asserted(line)}
    for finding in report.findings:
        verdict, reason = finding.verdict, finding.unread
        if verdict and verdict.status in (Status.UNDECIDED, Status.UNREADABLE):
            reason = verdict.reason
        elif not (verdict or reason or finding.in_words or finding.skipped):
            is_result = finding.place.line in worked or (finding.place, finding.latex) in asserted
            reason = "it is taken on trust" * is_result
        if reason:
            yield Unchecked(str(finding.place), finding.latex, reason)


def _lines(report: Report) -> Iterator[Line]:
    for document in report.documents:
        units = cast(sentences(document.items, Place(document.path), cues()), cues())
        yield from (unit for unit in units if isinstance(unit, Line))


def _is_asserted(line: Line) -> bool:
    """Whether it is an equation that, if it counts as assumed, does so for want of a check."""
    stated = line.kind in (Kind.CLAIM, Kind.SUPPOSITION) and line.sign in EQUALS
    return stated and not line.first.directive and line.first.lead not in _GIVING

"""The report on a terminal: refutations, then doubtful lines, then what was not checked."""

import re
from collections.abc import Iterator

from derive.documents.findings import Finding
from derive.documents.reporting.groups import Group, Level, grouped, level_of, reason

WIDTH = 200  # of a formula
LISTED = 5  # of the lines that were not checked for one cause

_HEADINGS = {Level.DOUBTFUL: "Doubtful", Level.UNCHECKED: "Not checked"}


def quoted(finding: Finding) -> str:
    shown = finding.shown or finding.latex
    return shown if len(shown) <= WIDTH else shown[:WIDTH] + " …"


def details(finding: Finding, steps: bool = False) -> list[str]:
    """The lines that stand under a finding's formula."""
    if not finding.verdict:
        return [finding.unread] if finding.unread else []
    return finding.verdict.details() + (finding.verdict.steps() if steps else [])


def outcome(finding: Finding) -> str:
    source = ", by the usual meaning of its letters" if finding.is_usual else ", from the text"
    return finding.outcome + source * finding.in_words


def paragraphs(
    findings: list[Finding], everything: bool, steps: bool, givens: bool
) -> Iterator[str]:
    for group in grouped(findings):
        yield "\n".join(_group(group, everything))
    fine = [finding for finding in findings if level_of(finding) is Level.FINE]
    if (everything or steps) and (proved := [finding for finding in fine if finding.verdict]):
        yield "\n".join(line for finding in proved for line in _in_full(finding, steps))
    unasked = () if everything else ("mention", "skipped")
    rest = [finding for finding in fine if not finding.verdict and finding.outcome not in unasked]
    if (everything or givens) and rest:
        yield "\n".join(f"{f.place}: {outcome(f)}: {f.latex[:WIDTH]}" for f in rest)


def _group(group: Group, everything: bool) -> Iterator[str]:
    kind, findings = group
    if heading := _HEADINGS.get(kind.level):
        yield f"{heading} ({len(findings)}): {kind.title[0].lower()}{kind.title[1:]}"
        yield group.remedy
    if kind.level > Level.UNCHECKED or everything:
        yield from (line for finding in findings for line in _in_full(finding))
        return
    for finding in findings[:LISTED]:
        yield f"{finding.place}: {finding.outcome}: {quoted(finding)}"
        yield from (f"  {line}" for line in reason(finding).splitlines()[:1])
    if len(findings) > LISTED:
        yield f"and {len(findings) - LISTED} more, which --all lists"


def _in_full(finding: Finding, steps: bool = False) -> list[str]:
    under = [f"  {line}" for line in details(finding, steps)]
    return [f"{finding.place}: {finding.outcome}", f"    {quoted(finding)}", *under]


def printable(text: str) -> str:
    """A document cannot send a terminal its own control sequences."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", " ", text)

"""What needs attention, in the order in which an author should look at it."""

import re
from collections import Counter
from collections.abc import Iterable
from enum import IntEnum
from typing import NamedTuple

from derive.documents.findings import MEANT, NOT_FALSE, Cause, Finding
from derive.verifying import Status


class Level(IntEnum):
    FINE = 0
    UNCHECKED = 1
    DOUBTFUL = 2
    WRONG = 3


class Kind(NamedTuple):
    name: str
    level: Level
    title: str
    remedy: str


def _kinds(level: Level, rows: dict[str, tuple[str, str]]) -> dict[str, Kind]:
    return {name: Kind(name, level, *words) for name, words in rows.items()}


_COMMAND, _UNUSED = "unknown command", "given not read"
# fmt: off
KINDS = _kinds(Level.WRONG, {
    Status.REFUTED: ("Refuted", "Correct the line, or mark it `derive: false` if it is meant."),
    NOT_FALSE: ("Marked false, but proved", "Remove the comment `derive: false`."),
}) | _kinds(Level.DOUBTFUL, {
    Cause.DOES_NOT_FOLLOW: (
        "Does not follow from what comes before",
        "Correct the line, or mark it `derive: assume` if it is a supposition.",
    ),
    Cause.SECOND_MEANING: (
        "Gives a known name another formula", "Mark it `derive: define` if the name is used anew."
    ),
    Cause.USUAL: (
        "Proved only under a usual meaning, which the text does not state",
        "If that is meant, state it, or add it under `given` or `macros` in derive.toml.",
    ),
    Cause.CARRIED: ("Carries an earlier slip on", "Correct that slip first."),
}) | _kinds(Level.UNCHECKED, {
    Cause.FAILED: ("The file's check failed", "Verify it alone, to see the error in full."),
    Cause.NOT_OPENED: (
        "Could not be looked at",
        "Do as its reason says. An included file has to be in the project.",
    ),
    _COMMAND: (
        "Uses a command that is not known",
        "If it is your macro, name the file that defines it under `macros` in derive.toml.",
    ),
    _UNUSED: (
        "A definition or an assumption that was not read",
        "Rewrite it as its reason says, since later lines may rest on it.",
    ),
    Cause.UNREADABLE: ("Could not be read", "Rewrite it, or mark it `derive: skip`."),
    Cause.AMBIGUOUS: ("Has more than one reading", "Write it so that only one reading is left."),
    Cause.UNDEFINED_NAME: (
        "Rests on something that no formula states",
        "State that in a comment `derive: given …`, or under `given` in derive.toml.",
    ),
    Cause.UNCHECKED_RESULT: (
        "A result with nothing to check it against", "Show the step that leads to it."
    ),
    Cause.TOO_HARD: ("Neither proved nor refuted", "Put a step in between."),
    Cause.OUT_OF_BUDGET: ("The document's budget ran out", "Split the file."),
})
# fmt: on

_UNKNOWN = re.compile(r"(\\[a-zA-Z]+) is not a command")


class Group(NamedTuple):
    kind: Kind
    findings: list[Finding]

    @property
    def remedy(self) -> str:
        if self.kind.name != _COMMAND:
            return self.kind.remedy
        names = Counter(name for f in self.findings for name in _UNKNOWN.findall(reason(f)))
        return f"{self.kind.remedy} Most used: {' '.join(n for n, _ in names.most_common(8))}"


def reason(finding: Finding) -> str:
    return finding.unread or (finding.verdict.reason if finding.verdict else "")


def kind_of(finding: Finding) -> Kind | None:
    """Nothing, if the finding needs no attention."""
    outcome = finding.outcome
    if finding.cause is Cause.USUAL:
        return KINDS[finding.cause]
    if outcome in (Status.PROVED, MEANT, "skipped") or not (finding.verdict or finding.unread):
        return None
    if outcome in (Status.REFUTED, NOT_FALSE):
        return KINDS[outcome]
    if _UNKNOWN.search(reason(finding)):
        return KINDS[_COMMAND]
    if not finding.verdict:
        return KINDS[_UNUSED]
    usual = Cause.UNREADABLE if outcome == Status.UNREADABLE else Cause.TOO_HARD
    return KINDS[finding.cause or usual]


def level_of(finding: Finding) -> Level:
    return kind.level if (kind := kind_of(finding)) else Level.FINE


def grouped(findings: Iterable[Finding]) -> list[Group]:
    groups = {kind: Group(kind, []) for kind in KINDS.values()}
    for finding in findings:
        if kind := kind_of(finding):
            groups[kind].findings.append(finding)
    return [group for group in groups.values() if group.findings]

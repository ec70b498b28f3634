"""What was found in documents, and how that is shown."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from html import escape
from typing import TYPE_CHECKING, Any

from derive.verifying.verdicts import Status, Verdict

if TYPE_CHECKING:
    from derive.documents.scanning.tokens import Place

WIDTH = 200  # of a formula in the report


class Role(StrEnum):
    DEFINITION = "definition"
    ASSUMPTION = "assumption"
    CLAIM = "claim"


@dataclass
class Finding:
    """One link of a chain, at the place where its right side starts."""

    place: Place
    latex: str
    role: Role
    verdict: Verdict | None = None
    marked_false: bool = False
    unread: str = ""  # why a definition or an assumption could not be used
    shown: str = ""  # the link as the report quotes it
    in_words: bool = False  # it comes from prose or a table, and is no link

    @property
    def outcome(self) -> str:
        """Its status or its role, as the summary counts it."""
        if not self.verdict:
            return f"{self.role} not read" if self.unread else str(self.role)
        if self.marked_false and self.verdict.status in (Status.PROVED, Status.REFUTED):
            return MEANT if self.verdict.status is Status.REFUTED else NOT_FALSE
        return str(self.verdict.status)

    def lines(self, steps: bool) -> Iterator[str]:
        yield f"{self.place}: {self.outcome}"
        shown = self.shown or self.latex
        yield "    " + (shown if len(shown) <= WIDTH else shown[:WIDTH] + " …")
        details = self.verdict.details() if self.verdict else [self.unread] * bool(self.unread)
        proof = self.verdict.steps() if self.verdict and steps else []
        yield from (f"  {line}" for line in details + proof)

    def as_json(self, steps: bool = False) -> dict[str, Any]:
        file, line, cell = self.place
        found: dict[str, Any] = {"file": str(file), "line": line} | ({"cell": cell} if cell else {})
        found |= {"latex": self.latex, "role": str(self.role)}
        found |= verdict_json(self.verdict, steps) if self.verdict else {}
        found |= {"reason": self.unread} if self.unread else {}
        return found | ({"marked_false": True} if self.marked_false else {})


MEANT, NOT_FALSE = "false on purpose", "marked false, but proved"
_QUIET = {Status.PROVED, MEANT}


def verdict_json(verdict: Verdict, steps: bool) -> dict[str, Any]:
    return verdict.as_json() | ({"steps": verdict.steps()} if steps else {})


def exit_status(outcomes: Iterable[str]) -> int:
    """1 if a claim is wrong, or else 3 if anything could not be read or decided, or else 0."""
    found = set(outcomes)
    if found & {Status.REFUTED, NOT_FALSE}:
        return 1
    return 3 if found - _QUIET - {*Role} else 0


@dataclass(repr=False)
class Report:
    """`entries` has each link, and each given from prose or a table, in the order of the text."""

    entries: list[Finding] = field(default_factory=list)
    skipped: int = 0

    @property
    def findings(self) -> list[Finding]:
        return [entry for entry in self.entries if not entry.in_words]

    @property
    def in_words(self) -> list[Finding]:
        return [entry for entry in self.entries if entry.in_words]

    @property
    def exit_status(self) -> int:
        return exit_status(finding.outcome for finding in self.findings)

    def summary(self) -> str:
        claims = Counter(f.outcome for f in self.findings if f.verdict)
        givens = Counter(f.role for f in self.entries)
        unread = sum(bool(f.unread) for f in self.findings)
        outcomes = [f"{claims[o]} {o}" for o in (*Status, MEANT, NOT_FALSE) if claims[o]]
        parts = [
            _counted(claims.total(), "claim") + (": " + ", ".join(outcomes) if outcomes else ""),
            ", ".join(_counted(givens[r], r) for r in (Role.DEFINITION, Role.ASSUMPTION))
            + (f", {unread} of them not read" if unread else ""),
        ]
        return "; ".join(parts + [f"{self.skipped} skipped"] * bool(self.skipped))

    def text(self, everything: bool = False, steps: bool = False) -> str:
        """What needs attention, with the givens that the verdicts rest on, or else every link."""
        lines: list[str] = []
        for finding in self.entries:
            if finding.unread or (
                finding.verdict and (everything or steps or finding.outcome not in _QUIET)
            ):
                lines += finding.lines(steps)
            elif not finding.verdict:
                role = finding.outcome + ", from the text" * finding.in_words
                lines.append(f"{finding.place}: {role}: {finding.latex[:WIDTH]}")
        return "\n".join([*lines, self.summary()])

    def as_json(self, steps: bool = False) -> dict[str, Any]:
        return {
            "findings": [finding.as_json(steps) for finding in self.findings],
            "from_the_text": [finding.as_json() for finding in self.in_words],
            "summary": self.summary(),
        }

    def __str__(self) -> str:
        return self.text()

    __repr__ = __str__

    def _repr_html_(self) -> str:
        return f"<pre>{escape(self.text())}</pre>"


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"

"""What was found in documents, and how that is shown."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from html import escape
from typing import Any

from derive.documents.findings import MEANT, NOT_FALSE, Finding, Role
from derive.verifying.verdicts import Status, Verdict

WIDTH = 200  # of a formula in the report


def _lines(f: Finding, steps: bool) -> Iterator[str]:
    yield f"{f.place}: {f.outcome}"
    shown = f.shown or f.latex
    yield "    " + (shown if len(shown) <= WIDTH else shown[:WIDTH] + " …")
    details = f.verdict.details() if f.verdict else [f.unread] * bool(f.unread)
    proof = f.verdict.steps() if f.verdict and steps else []
    yield from (f"  {line}" for line in details + proof)


def _json(f: Finding, steps: bool = False) -> dict[str, Any]:
    file, line, cell = f.place
    found: dict[str, Any] = {"file": str(file), "line": line} | ({"cell": cell} if cell else {})
    found |= {"latex": f.latex, "role": str(f.role)}
    found |= verdict_json(f.verdict, steps) if f.verdict else {}
    found |= {"reason": f.unread} if f.unread else {}
    return found | ({"marked_false": True} if f.marked_false else {})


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
                lines += _lines(finding, steps)
            elif not finding.verdict:
                role = finding.outcome + ", from the text" * finding.in_words
                lines.append(f"{finding.place}: {role}: {finding.latex[:WIDTH]}")
        return "\n".join([*lines, self.summary()])

    def as_json(self, steps: bool = False) -> dict[str, Any]:
        return {
            "findings": [_json(finding, steps) for finding in self.findings],
            "from_the_text": [_json(finding) for finding in self.in_words],
            "summary": self.summary(),
        }

    def __str__(self) -> str:
        return self.text()

    __repr__ = __str__

    def _repr_html_(self) -> str:
        return f"<pre>{escape(self.text())}</pre>"


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"

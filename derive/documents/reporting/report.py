"""The findings of a run, with their exit status, summary and JSON."""

import json
from collections import Counter
from dataclasses import dataclass, field
from html import escape
from os import PathLike
from pathlib import Path
from typing import Any

from derive import files
from derive.documents.findings import MEANT, NOT_FALSE, Cause, Finding, Role
from derive.documents.reporting import baseline, ci, text
from derive.documents.reporting.groups import Level, kind_of, level_of
from derive.documents.scanning import Document
from derive.errors import DeriveError
from derive.verifying import Status

SUFFIXES = (".html", ".sarif", ".json", ".txt")


@dataclass(repr=False)
class Report:
    """`entries` has each link, and each given from prose or a table, in the order of the text."""

    entries: list[Finding] = field(default_factory=list)
    documents: list[Document] = field(default_factory=list)
    baseline: Path | None = None
    known: set[int] | None = None  # the positions of the entries that a baseline has

    @property
    def findings(self) -> list[Finding]:
        return [entry for entry in self.entries if not entry.in_words]

    @property
    def in_words(self) -> list[Finding]:
        return [entry for entry in self.entries if entry.in_words]

    @property
    def new(self) -> list[Finding]:
        """The entries, without those that the baseline has."""
        return [entry for k, entry in enumerate(self.entries) if k not in (self.known or ())]

    @property
    def sources(self) -> list[Path]:
        return [file for document in self.documents for file in document.files]

    @property
    def exit_status(self) -> int:
        """2 after a failure, 1 if a claim is wrong, 3 if some or all is unchecked, or else 0."""
        if any(entry.cause is Cause.FAILED for entry in self.entries):
            return 2
        worst = max(map(level_of, self.new), default=Level.FINE)
        idle = self.known is None and not any(entry.verdict for entry in self.entries)
        return 1 if worst is Level.WRONG else 3 if worst or idle else 0

    def compare(self, path: str | PathLike[str]) -> None:
        """Leave what the baseline file already has out of the text and the exit status."""
        self.baseline = files.as_path(path)
        self.known = baseline.known(self.baseline, self.entries, self.sources)

    def write_baseline(self, path: str | PathLike[str]) -> None:
        """Record what needs attention now. What the file says of other documents is kept."""
        baseline.write(files.as_path(path), self.entries, self.sources)

    def summary(self) -> str:
        claims = Counter(f.outcome for f in self.entries if f.verdict and not f.skipped)
        others = Counter(f.role for f in self.entries if not f.skipped)
        unread, skipped = (
            sum(bool(f.unread) for f in self.entries),
            sum(f.skipped for f in self.entries),
        )
        outcomes = [f"{claims[o]} {o}" for o in (*Status, MEANT, NOT_FALSE) if claims[o]]
        checked = claims.total() - claims[Status.UNDECIDED] - claims[Status.UNREADABLE]
        parts = [
            _counted(claims.total(), "claim") + (": " + ", ".join(outcomes) if outcomes else ""),
            ", ".join(_counted(others[r], r) for r in (Role.DEFINITION, Role.ASSUMPTION))
            + f", {unread} of them not read" * bool(unread),
            f"{others[Role.MENTION]} only mentioned" * bool(others[Role.MENTION]),
            f"{skipped} skipped" * bool(skipped),
            f"{len(self.known)} in the baseline" if self.known is not None else "",
            f"{100 * checked // claims.total()}% checked" if claims else "nothing was checked",
        ]
        return "; ".join(filter(None, parts))

    def text(self, everything: bool = False, steps: bool = False, givens: bool = False) -> str:
        """What needs attention, and on request the givens, or every link."""
        found = text.paragraphs(self.entries if everything else self.new, everything, steps, givens)
        return text.printable("\n\n".join([*found, self.summary()]))

    def as_json(self, steps: bool = False) -> dict[str, Any]:
        entries = [
            (
                entry,
                _json(entry, steps) | ({"in_baseline": True} if k in (self.known or ()) else {}),
            )
            for k, entry in enumerate(self.entries)
        ]
        return {
            "findings": [found for entry, found in entries if not entry.in_words],
            "from_the_text": [found for entry, found in entries if entry.in_words],
            "summary": self.summary(),
        }

    def annotations(self) -> str:
        """Commands that make GitHub Actions mark the lines in a pull request."""
        return "\n".join(ci.annotations(self.new))

    def save(self, path: str | PathLike[str]) -> None:
        """Write the report as .html, .sarif, .json or .txt."""
        match (file := output_path(path)).suffix.lower():
            case ".html":
                from derive.documents.reporting.page import page

                content = page(self.documents, self.entries, self.new, self.summary())
            case ".sarif":
                content = json.dumps(ci.sarif(self.new), indent=2)
            case ".json":
                content = json.dumps(self.as_json(), indent=2)
            case _:
                content = self.text(everything=True)
        inputs = [*self.sources, self.baseline] if self.baseline else self.sources
        files.write(file, content.encode(errors="replace") + b"\n", inputs)

    def __str__(self) -> str:
        return self.text()

    __repr__ = __str__

    def _repr_html_(self) -> str:
        return f"<pre>{escape(self.text())}</pre>"


def output_path(name: object) -> Path:
    if (path := files.as_path(name)).suffix.lower() not in SUFFIXES:
        raise DeriveError(f"{path}: a report's name has to end in one of {', '.join(SUFFIXES)}")
    return path


def _json(finding: Finding, steps: bool) -> dict[str, Any]:
    file, line, cell = finding.place
    found: dict[str, Any] = {"file": str(file), "line": line} | ({"cell": cell} if cell else {})
    found |= {"latex": finding.latex, "role": str(finding.role)}
    if verdict := finding.verdict:
        found |= verdict.as_json() | ({"steps": verdict.steps()} if steps else {})
    found |= {"reason": finding.unread} if finding.unread else {}
    kind, flags = kind_of(finding), ("marked_false", "skipped", "is_usual")
    found |= {"cause": str(kind.name)} if kind and kind.level < Level.WRONG else {}
    return found | {flag: True for flag in flags if getattr(finding, flag)}


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"

"""What is said of one link of a document."""

from dataclasses import dataclass
from enum import StrEnum

from derive.documents.scanning.items import Place
from derive.verifying.verdicts import Status, Verdict

MEANT, NOT_FALSE = "false on purpose", "marked false, but proved"


class Role(StrEnum):
    DEFINITION = "definition"
    ASSUMPTION = "assumption"
    CLAIM = "claim"
    MENTION = "mention"  # it claims nothing, and nothing rests on it


class Cause(StrEnum):
    """Why a claim needs attention. `reporting/groups.py` says what mends each."""

    DOES_NOT_FOLLOW = "does not follow"
    USUAL = "rests on a usual meaning"  # it is proved, under what the text does not say
    CARRIED = "carries a slip on"
    SECOND_MEANING = "second meaning"
    UNREADABLE = "unreadable"
    AMBIGUOUS = "ambiguous"
    UNDEFINED_NAME = "undefined name"
    UNCHECKED_RESULT = "unchecked result"
    FAILED = "failed"
    NOT_OPENED = "not opened"
    TOO_HARD = "too hard"
    OUT_OF_BUDGET = "out of budget"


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
    is_usual: bool = False  # the text does not say it, but its letters usually mean it
    is_asserted: bool = False  # it is an equation that no word or comment offers as given
    skipped: bool = False  # by a comment
    cause: Cause | None = None

    @property
    def outcome(self) -> str:
        """Its status or its role, as the summary counts it."""
        if self.skipped:
            return "skipped"
        if not self.verdict:
            return f"{self.role} not read" if self.unread else str(self.role)
        if self.marked_false and self.verdict.status in (Status.PROVED, Status.REFUTED):
            return MEANT if self.verdict.status is Status.REFUTED else NOT_FALSE
        return str(self.verdict.status)

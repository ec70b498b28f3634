"""The table of cue phrases, and where they match."""

import re
import tomllib
from collections.abc import Iterable
from enum import StrEnum, auto
from functools import cache, cached_property
from importlib.resources import files
from typing import Any

from derive.documents.scanning.items import Block

# In prose, a relation is RELATION, and any other formula stands between OPEN and CLOSE.
OPEN, CLOSE, RELATION = "⟦", "⟧", "⧈"
TERM = rf"{OPEN}[^{OPEN}{CLOSE}]*{CLOSE}"
TERMS = rf"{TERM}(?:['’]?s)?(?:(?: ?,| and| ?, and) {TERM}){{0,8}}"
REACH = 400  # characters before a relation in which its cue may stand
_LETTER = r"(?-i:[0-9A-Za-z_À-ӿ])"  # Chinese has no gaps between words


class Lead(StrEnum):
    """What the words before a relation make of it."""

    NONE = auto()
    DEFINES = auto()
    ASSUMES = auto()  # for its section or block
    SUPPOSES = auto()  # for its paragraph
    SETS = auto()  # for its sentence
    EXPLAINS = auto()
    FOLLOWS = auto()
    PROMISES = auto()
    MENTIONS = auto()


class Mark(StrEnum):
    """What a phrase says of its whole sentence. `cues.toml` explains each."""

    GENERAL = auto()
    ANYWHERE = auto()
    OPTIMUM = auto()
    LEAST_SQUARES = auto()
    REGRESSION = auto()
    PROJECTION = auto()
    DECOMPOSITION = auto()
    EIGENVECTORS = auto()
    OTHER_FIT = auto()
    OTHER_ERRORS = auto()
    OTHER_RULES = auto()
    LIKELIHOOD = auto()
    CONTINUES = auto()
    CONTRASTS = auto()
    CONCLUDES = auto()
    LASTS = auto()
    DROPS = auto()
    CITES = auto()
    ALTERNATIVE = auto()
    INDEPENDENT = auto()


CONDITIONS = (Lead.ASSUMES, Lead.SUPPOSES, Lead.SETS)
FITTING = (Mark.OPTIMUM, Mark.LEAST_SQUARES, Mark.LIKELIHOOD)


def phrases(patterns: Iterable[str]) -> re.Pattern[str]:
    """Any of these as whole words, in either case."""
    either = "|".join(patterns).replace("TERMS", TERMS) or "(?!)"
    return re.compile(rf"(?<!{_LETTER})(?:{either})(?!{_LETTER})", re.IGNORECASE)


def terms(text: str) -> list[str]:
    """The formulas in the text that relate nothing."""
    return [term[1:-1] for term in re.findall(TERM, text)]


class Cues:
    """The phrases of a table such as `cues.toml`. An empty table matches nothing."""

    def __init__(self, table: dict[str, Any]) -> None:
        self.table = table

    def _patterns(self, part: str) -> dict[str, re.Pattern[str]]:
        return {name: phrases(listed) for name, listed in self.table.get(part, {}).items()}

    @cached_property
    def _leads(self) -> dict[str, re.Pattern[str]]:
        return self._patterns("leads")

    @cached_property
    def _marks(self) -> dict[str, re.Pattern[str]]:
        return self._patterns("marks")

    @cached_property
    def _blocks(self) -> dict[str, re.Pattern[str]]:
        return self._patterns("blocks")

    def lead(self, before: str) -> Lead:
        """The cue that ends last. A condition or a definition reaches no further than its clause.

        >>> str(cues().lead("So, if ")), str(cues().lead("If all is well, the sum is "))
        ('supposes', 'none')
        """
        before = re.sub(TERM, OPEN + CLOSE, before[-REACH:])
        clause = max(before.rstrip(" ,:").rfind(stop) for stop in ",;，")
        found = [
            (match.end(), -match.start(), Lead(name))
            for name, pattern in self._leads.items()
            for match in pattern.finditer(before)
            if name == Lead.FOLLOWS or match.end() > clause
            if name != Lead.SUPPOSES or not before[match.end() :].strip().endswith(",")
        ]
        return max(found)[-1] if found else Lead.NONE

    def has_a_condition(self, text: str) -> bool:
        """Whether it has a word such as "if", which may put a condition in words alone."""
        return Lead.SUPPOSES in self._leads and bool(self._leads[Lead.SUPPOSES].search(text))

    def find(self, mark: Mark, text: str) -> re.Match[str] | None:
        return self._marks[mark].search(text) if mark in self._marks else None

    def block(self, start: str) -> Block | None:
        """The block that a paragraph opens with words such as "Theorem 2."."""
        start = start.lstrip(" *_>")
        for name, pattern in self._blocks.items():
            found = pattern.match(start)
            if found and re.match(r" ?([\d.:(：*_]|$)", start[found.end() :]):
                return Block(name)
        return None


@cache
def cues() -> Cues:
    return Cues(tomllib.loads(files(__package__).joinpath("cues.toml").read_text("utf-8")))

"""What a text takes from another page: the usual meanings of its letters."""

import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from importlib.resources import files
from itertools import product
from typing import Any

from derive.documents.judging.bearing import MATRICES
from derive.documents.judging.givens import Givens
from derive.documents.judging.lines import COUNT, Kind, Line, Names, worded
from derive.documents.judging.needs import ALIKE
from derive.documents.prose.cues import Mark

DENIED = 25  # sentences, after words on another fit or on other errors
_LETTER = re.compile(r"<(\w+)>")


class Usual(Givens):
    """The givens of a claim, where the usual formulas stand behind the text's own."""

    def __init__(self, own: Givens, formulas: Iterable[str]) -> None:
        super().__init__(own.ledger, own.claim, own.readable)
        lines = [worded(latex, own.claim.place, None) for latex in formulas]
        for line in lines:
            line.is_usual = True
            line.kind = Kind.DEFINITION if line.head else Kind.SUPPOSITION
        # The usual does not hold of a name that the text has a formula for, or says more of.
        names = COUNT.union(*(line.names for line in lines))
        said = own.about(names)
        moments = (line for line in said if line.has_moments or line.is_law)
        unusual = {name for line in moments if line.names - names for name in _averaged(line)}
        defined = {line.head for line in said if line.kind is not Kind.VALUE}
        heads = {line.head for line in said if line.kind is Kind.DEFINITION}
        self.lines = [
            line
            for line in lines
            if line.head not in defined - {None}
            if line.head or line.sides[0].names.isdisjoint(unusual)
            if line.head or line.has_moments or not line.names <= heads | MATRICES
            if self._is_shown(line) and not self._is_denied(line)
        ]

    def about(self, names: Iterable[str]) -> list[Line]:
        names = set(names)
        return [*super().about(names), *(line for line in self.lines if line.names & names)]

    def _is_shown(self, line: Line) -> bool:
        """Whether the step itself puts the formula for its name. Nothing deeper is guessed."""
        shown = ({line.error} if line.error else line.needs) - COUNT - MATRICES
        left, right = (side.names for side in self.claim.sides)
        if line.has_moments and line.is_conditional != self.claim.is_conditional:
            return False
        if not line.head:
            is_used = not (line.has_moments and line.sides[0].names.isdisjoint(self.changed))
            return is_used and line.names <= left | right | COUNT | MATRICES
        sides = (left, right), (right, left)
        return any(line.head in a - b and shown - a <= b and shown & b for a, b in sides)

    def _is_denied(self, line: Line) -> bool:
        """Whether the text has lately spoken of another fit, or of other errors."""
        is_of_a_fit = (line.head and not line.error) or r"\hat" in line.latex
        is_of_errors = line.has_moments or not line.sign
        marks = [Mark.OTHER_FIT] * bool(is_of_a_fit) + [Mark.OTHER_ERRORS] * is_of_errors
        here = self.claim.sentence
        return any(here.number - here.heard.get(mark, -DENIED) < DENIED for mark in marks)


def usual_sets(own: Givens) -> Iterator[list[Line]]:
    """Sets of givens with a usual formula, for a step."""
    for formulas in dict.fromkeys(_groups(own)) if own.claim.is_a_step else ():
        sets = Usual(own, formulas).by_need()
        yield from (lines for lines in sets if any(line.is_usual for line in lines))


def usual_change(own: Givens) -> Iterator[list[Line]]:
    """The one usual formula whose change the step makes, if there is one."""
    groups = dict.fromkeys(_groups(own)) if own.claim.is_a_step else ()
    lines = (line for formulas in groups for line in Usual(own, formulas).lines if line.sign)
    alike = {line: share for line in lines if (share := line.likeness(own.claim)) >= ALIKE}
    if alike:
        yield own.declared([max(alike, key=lambda line: (alike[line], len(line.latex)))])


def _groups(own: Givens) -> Iterator[tuple[str, ...]]:
    """The formulas of each group that fits the claim, in its letters."""
    claim, table = own.claim, _table()
    near = {name: latex for line in own.definitions for name, latex in line.spellings.items()}
    has_rows = any(line.columns for line in (claim, *own.definitions))
    properties = tuple(
        formula.replace("#", written)
        for name, written in claim.spellings.items()
        for formula in _properties(name, claim.sentence.heard)
    )
    yield properties
    for group in table["groups"]:
        fits = has_rows if group["rows"] else not claim.columns
        if Mark.REGRESSION in claim.sentence.heard and fits:
            needed = group.get("needs", [])
            used = [*_LETTER.findall(" ".join(group["formulas"])), *needed]
            letters = [pair for pair in table["letters"].items() if pair[0] in used]
            for order in (letters, letters[::-1]):  # e is an error or a residual
                spelt = _spelt(dict(order), near | claim.spellings, own.ledger.spellings)
                if spelt.keys() >= {*needed}:
                    yield (*_filled(group["formulas"], spelt), *properties)


def _properties(name: str, heard: Mapping[Mark, int]) -> list[str]:
    """A letter that could be of two families, as P can, is of the one that was last spoken of."""
    own = [family for family in _table()["families"] if re.fullmatch(family["letters"], name)]
    times = [heard.get(Mark(family["heard"]), -1) for family in own]
    latest = (family for family, time in zip(own, times, strict=True) if time == max(0, *times))
    return [formula for family in latest for formula in family["formulas"]]


def _averaged(line: Line) -> Names:
    """The name, if the line gives the law or a moment of one alone."""
    names = line.sides[bool(line.head)].names - {"X"}  # which it may be conditional on
    return names if len(names) == 1 else frozenset()


def _spelt(
    letters: Mapping[str, list[str]], near: Mapping[str, str], far: Mapping[str, str]
) -> dict[str, str]:
    """Each letter as the claim writes it, or else the text. No name stands for two."""
    chosen: dict[str, str] = {}
    for written, (letter, names) in product((near, far), letters.items()):
        free = (name for name in names if name in written and name not in chosen.values())
        if letter not in chosen and (name := next(free, None)):
            chosen[letter] = name
    return {letter: near.get(name) or far[name] for letter, name in chosen.items()}


def _filled(formulas: Iterable[str], spelt: Mapping[str, str]) -> Iterator[str]:
    """Those whose letters the text has: with no intercept in it, it has no usual line."""
    for formula in formulas:
        has_two_subscripts = any("_" in spelt.get(n, "") for n in re.findall(r"<(\w+)>_", formula))
        if set(_LETTER.findall(formula)) <= spelt.keys() and not has_two_subscripts:
            yield _LETTER.sub(lambda letter: spelt[letter[1]], formula)


@cache
def _table() -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath("usual.toml").read_text("utf-8"))

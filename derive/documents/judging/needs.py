"""The few givens that a step seems to need, by the names that it changes.

A name that only one side has must be accounted for, by a formula that has it. That may bring in
more names, which need the same. What is then said in just the names at hand comes next.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from derive.documents.judging.bearing import MATRICES, Bearing, declared_by
from derive.documents.judging.lines import COUNT, EQUALS, Kind, Line, Names, leaves, one_sided

COVERS, DEPTH = 3, 3  # that are tried, and the most formulas in one
CLOSE = 6  # the most that are added for being in just the names at hand
LEVELS = 2  # of definitions, that are unfolded one by one
ALIKE = 0.6  # the share of a given's change that a step makes, if it is a use of that given
AFTER = 2  # sentences, within which a step's reason may follow it


class _Cover(NamedTuple):
    """Formulas, the names that they leave to be accounted for, and how unlikely they are."""

    lines: tuple[Line, ...]
    left: Names
    doubt: float = 0

    @property
    def cost(self) -> float:
        return len(self.left) + self.doubt


class Needs(Bearing):
    def by_need(self) -> Iterator[list[Line]]:
        """Few formulas, and then more, each time also with what is said in just their names."""
        for formulas in self._unfoldings():
            yield self.declared(formulas)
            if self.is_worked and not (formulas or leaves(self.claim.names, self.definitions)):
                yield self.declared(self.definitions)  # they leave only arithmetic
            close = self.closed_in(formulas)
            yield self.declared([*formulas, *filter(self._is_alike, close[:COVERS])])
            yield self.declared([*formulas, *close])

    def _unfoldings(self) -> Iterator[list[Line]]:
        chosen = list[Line]()
        if not (self.definitions and any(side.differentiates for side in self.claim.sides)):
            yield chosen
        covers = self._covers() if self.claim.is_a_step else []
        yield from ([*cover.lines] for cover in covers[:1] if not cover.left)
        for _ in range(LEVELS):
            lone = one_sided(self.claim, chosen)
            if more := [d for d in self.definitions if d.head in lone and d not in chosen]:
                yield (chosen := [*chosen, *more])
        yield from ([*cover.lines] for cover in covers)
        if self.claim.is_a_step:
            yield [d for d in self.definitions if d.head in self.changed or d in chosen]
        yield self.definitions

    @cached_property
    def changed(self) -> Names:
        """The names that one side has more often than the other."""
        left, right = (side.counts for side in self.claim.sides)
        return frozenset((left - right) + (right - left))

    def _covers(self) -> list[_Cover]:
        """The likeliest, of those that leave less to be accounted for than there was."""
        start = _Cover((), one_sided(self.claim, []) - MATRICES)
        found, beam = dict[frozenset[Line], _Cover](), [start]
        for _ in range(DEPTH):
            longer = sorted(
                (c for cover in beam for c in self._longer(cover)), key=lambda c: c.cost
            )
            usable = (cover for cover in longer if self.usable(cover.lines[-1]))
            beam = [cover for cover, _ in zip(usable, range(COVERS), strict=False)]
            found |= {frozenset(c.lines): c for c in beam if len(c.left) < len(start.left)}
        return sorted(found.values(), key=lambda cover: cover.cost)[:COVERS]

    def _longer(self, cover: _Cover) -> Iterator[_Cover]:
        known, heads = self.names_with(cover.lines), {line.head for line in cover.lines} - {None}
        for age, line in enumerate([*self._reasons(cover.left), *self.about(cover.left)]):
            if line not in cover.lines and line.head not in heads and self._applies(line, known):
                brought = line.names.difference(known, COUNT, MATRICES, line.sides[0].arguments)
                doubt = (
                    1 - line.likeness(self.claim) + age / 100 + 0.3 * (not self.is_in_force(line))
                )
                yield _Cover(
                    (*cover.lines, line), cover.left - line.names | brought, cover.doubt + doubt
                )

    def _applies(self, line: Line, known: Names) -> bool:
        """Whether one side of the line could be put for the other, among these names."""
        if self.ledger.is_outdated(line) or line.head in line.needs:
            return False
        if line.is_law:
            return self.claim.has_moments and line.sides[0].names <= known
        if line.head and line.kind in (Kind.DEFINITION, Kind.VALUE, Kind.RESULT):
            return line.head in known and self.fits(line)
        fits = any(side.names and side.names <= known | COUNT for side in line.sides)
        return line.sign in EQUALS and fits and line.likeness(self.claim) >= ALIKE / 2

    def _reasons(self, names: Names) -> list[Line]:
        """The givens that a step's reason states just after it."""
        last = self.claim.sentence.number + AFTER if self.claim.is_a_step else 0
        return [line for line in self.to_come(names) if line.sentence.number <= last]

    def closed_in(self, formulas: Sequence[Line]) -> list[Line]:
        """What the text says in just the names of the claim and of these, the likeliest first.

        A step that brings a name in, or drops it, also draws on what is no longer in force.
        """
        names, lone = self.names_with(formulas), one_sided(self.claim, formulas)
        found: dict[object, Line] = {line.head or line.key: line for line in formulas}
        reasons = self._reasons(names - COUNT)
        said = [*reasons, *self.about(names - COUNT)]
        for line in sorted(said, key=self._rank) if self.claim.is_a_step else said:
            is_about_them = line.is_law and line.sides[0].names <= names and self.claim.has_moments
            if not (is_about_them or line.names <= names | COUNT | MATRICES):
                continue
            if (declared_by(line) and not is_about_them) or self.ledger.is_outdated(line):
                continue
            is_used = bool(line.names & lone)
            if line.kind is Kind.VALUE or (line.kind is Kind.DEFINITION and line.is_numeric):
                is_put_in = self.is_worked or (
                    self.claim.is_a_step and line.right in self.claim.right
                )
                bears = line in self.supposed or bool(is_used and is_put_in)
            elif line.kind is Kind.DEFINITION or not (self.is_in_force(line) or line in reasons):
                bears = is_used and self.claim.is_a_step and line.sign in EQUALS
            else:
                bears = self.claim.has_moments or not (self.claim.is_a_step and line.has_moments)
            if bears and len(found) < len(formulas) + CLOSE and self.usable(line):
                found.setdefault(line.head or line.key, line)
        new = [line for line in found.values() if line not in formulas]
        return sorted(new, key=lambda line: (not self._is_alike(line), not line.names & lone))

    def _is_alike(self, line: Line) -> bool:
        return bool(self.claim.is_a_step and line.sign) and line.likeness(self.claim) >= ALIKE

    def _rank(self, line: Line) -> tuple[float, bool]:
        likeness = line.likeness(self.claim) if self._is_alike(line) else 0
        return -likeness, line.names.isdisjoint(self.changed)

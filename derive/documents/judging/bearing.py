"""Which of the ledger's lines bear on one claim: its definitions, declarations and hypotheses."""

import re
from collections.abc import Callable, Iterable
from functools import cached_property

from derive.documents.judging.ledger import Ledger
from derive.documents.judging.lines import (
    COUNT,
    EQUALS,
    NAMING,
    ORDERS,
    SORT,
    Kind,
    Line,
    Names,
    leaves,
)
from derive.documents.prose.cues import Mark
from derive.documents.prose.scopes import Extent, enclosing, holds
from derive.reading import outline

RESULTS, SUPPOSITIONS, DEFINITIONS = 5, 10, 24  # the most that one claim draws on
RECENT = 80  # sentences, after which a letter may have been reused
MATRICES = frozenset(["I", "I_n", "I_N", "0_n"])  # which tie nothing together either


class Bearing:
    def __init__(self, ledger: Ledger, claim: Line, readable: Callable[[Line], bool]) -> None:
        self.ledger, self.claim, self.readable = ledger, claim, readable
        # A formula for a derivative has to hold away from the point at which it vanishes.
        is_slope = claim.differentiates and "0" not in claim.key
        self.is_general = is_slope or claim.sentence.has(Mark.GENERAL, Mark.ANYWHERE)
        self.is_worked = claim.is_numeric or bool(re.search(r"\d\.?\d", claim.latex))
        self.restates: Line | None = None  # a line with no check that says the same

    def about(self, names: Iterable[str]) -> list[Line]:
        """The givens and results with any of these names, the latest first."""
        return self.ledger.about(names)

    @cached_property
    def definitions(self) -> list[Line]:
        return self.unfolded(self.claim.names)

    @cached_property
    def reach(self) -> Names:
        """The claim's names, and those of their definitions."""
        return self.names_with(self.definitions)

    @cached_property
    def supposed(self) -> list[Line]:
        """The hypotheses in force, also of an objective that has its names, and its own values."""
        about = self.about(self.reach - COUNT or self.reach)
        users = {line.head for line in about if line.head and line.kind is Kind.DEFINITION}
        lines = (
            line
            for line in self.about((self.reach - COUNT or self.reach) | users)
            if line.kind in (Kind.SUPPOSITION, Kind.DECLARATION, Kind.STATIONARY)
            if not declared_by(line)
        )
        values = (
            line
            for line in about
            if line.kind is Kind.VALUE and line.head != self.claim.head
            if self.is_within(line, Extent.CASE)
        )
        return self._best([*lines, *values])[:SUPPOSITIONS]

    @cached_property
    def ties(self) -> list[Line]:
        """What says how the claim's names vary with the variable of a derivative or the like."""
        claim = self.claim
        slopes = claim.sides[0].variables | claim.sides[1].variables
        if not (variables := slopes | claim.sides[0].bound | claim.sides[1].bound):
            return []
        varying = [
            line
            for line in self.definitions
            if line.head in claim.names - variables
            and (line.needs & variables or leaves(line.needs, self.definitions) & slopes)
        ]
        is_total = not re.search(r"\\partial|\\nabla|[∂∇]", claim.latex)
        return varying + [
            line
            for line in (self.supposed if is_total else ())
            if line.kind is Kind.SUPPOSITION and line.sign in EQUALS and not line.differentiates
            if line.names & variables - line.sides[1].bound and line.names & claim.names - variables
        ]

    @cached_property
    def commented(self) -> list[Line]:
        """Every given that a comment or an option has set, and that is tied to the claim."""
        found: dict[object, Line] = {}
        names, known = self.reach | COUNT, frozenset[str]()
        while names != known:
            known = names
            for line in self.about(known):
                is_set = line.directive in ("given", "assume", "define")
                is_tied = line.names <= COUNT or line.names & known - COUNT
                is_needed = line.kind is not Kind.DEFINITION or line.is_numeric
                if is_set and is_tied and is_needed and self.usable(line):
                    is_value = line.kind is Kind.DEFINITION
                    found.setdefault(line.sides[0].key if is_value else line.key, line)
            names = self.names_with(self.unfolded(self.names_with(found.values()))) | known
            names = names.union(*(line.names for line in found.values()))
        return list(found.values())

    @cached_property
    def results(self) -> list[Line]:
        """What earlier chains came to, if they speak of little but the claim's names."""
        lines = self.about(self.reach - COUNT or self.reach)
        stated = (r for r in lines if r.kind is Kind.RESULT and r not in self.definitions)
        return self._best(r for r in stated if self._is_close(r))[:RESULTS]

    def _best(self, lines: Iterable[Line]) -> list[Line]:
        """Those in force, each once: equations first, and among them the latest in its names."""
        found: dict[object, Line] = {}
        for line in lines:
            if len(found) < 3 * SUPPOSITIONS and self.is_in_force(line) and self.usable(line):
                found.setdefault((line.kind is Kind.RESULT and line.head) or line.key, line)
        current = (line for line in found.values() if not self.ledger.is_outdated(line))
        return sorted(current, key=lambda line: (not self._is_close(line), line.sign in ORDERS))

    def _is_close(self, line: Line) -> bool:
        return line.kind is Kind.STATIONARY or len(line.names - self.reach - COUNT) <= 1

    def is_in_force(self, line: Line) -> bool:
        here = self.claim.sentence
        is_dropped = 0 < line.sentence.number < here.heard.get(Mark.DROPS, 0)
        return holds(line.home, here.scope) and not (is_dropped and line.kind is Kind.SUPPOSITION)

    def is_within(self, line: Line, extent: Extent) -> bool:
        """Whether the line stands in the claim's own part of this extent."""
        return holds(enclosing(line.sentence.scope, extent), self.claim.sentence.scope)

    def to_come(self, names: Iterable[str]) -> list[Line]:
        """The givens that the claim's section goes on to state."""
        section = enclosing(self.claim.sentence.scope, Extent.SECTION)
        later = (line for line in self.ledger.to_come(names) if line is not self.claim)
        return [line for line in later if holds(section, line.sentence.scope)]

    def is_reshaped(self, formula: Line) -> bool:
        """Whether its name has since been declared a vector or a matrix, which may be another."""
        order = self.ledger.order
        sorts = (line for line in self.about([formula.head or ""]) if line.is_a_sort)
        later = (line for line in sorts if order.get(line, 0) > order.get(formula, len(order)))
        return any(
            formula.head in declared_by(line) and "random" not in line.left for line in later
        )

    def is_unchecked(self, line: Line) -> bool:
        return line.kind is Kind.RESULT and line not in self.ledger.checked

    def usable(self, line: Line) -> bool:
        """Whether the claim may rest on the line. Nothing is proved from itself."""
        if moment := _moment(line):  # it may have been supposed anew
            alike = (other for other in self.about(line.sides[0].names) if _moment(other) == moment)
            if next((o for o in alike if o is line or self.is_in_force(o)), line) is not line:
                return False
        is_in_proof = self.claim.promised and line.sentence.number > self.claim.sentence.number
        if line.key == self.claim.key and (
            self.is_unchecked(line) or (is_in_proof and line.kind is Kind.DEFINITION)
        ):
            self.restates = line
            return False
        return not (self.is_general and self.ledger.is_at_a_point(line)) and self.readable(line)

    def meaning(self, name: str, latest: bool) -> Line | None:
        """The name's definition, or else a result for it. With `latest`, whichever came last."""
        lines = self.about([name])
        known = [k for k in lines if k.head == name and self.is_in_force(k) and self.fits(k)]
        known.sort(key=lambda k: not k.is_numeric if latest else k.kind is not Kind.DEFINITION)
        known.sort(key=lambda k: k.is_usual)
        if not known and name != self.claim.head:
            known = [
                k for k in self.to_come([name]) if k.head == name and k.kind is Kind.DEFINITION
            ]
        return next(filter(self.usable, known[:3]), None)

    def fits(self, formula: Line) -> bool:
        """Whether it is of the name as the claim uses it."""
        claim, (left, right) = self.claim, formula.sides
        if formula.kind not in NAMING or formula.head in formula.needs:
            return False
        if not right.names:  # an example's numbers are for its worked numbers
            is_another = formula.head == claim.head and claim.is_numeric
            return self.is_worked and (formula.key == claim.key or not is_another)
        if formula.error and formula.kind is Kind.DEFINITION and not claim.has_moments:
            is_restated = formula.needs - {formula.error} <= claim.names and not self.is_general
            if not (formula.error in claim.names or is_restated):
                return False  # a model is for its error term: elsewhere y is data
        rows = (
            claim.columns if formula.head in claim.names else claim.columns and self.ledger.columns
        )
        return bool(
            left.columns or left.arguments or formula.head not in rows or "matrix" in formula.right
        )

    def unfolded(
        self, names: Iterable[str], latest: bool = False, without: Iterable[str | None] = ()
    ) -> list[Line]:
        """The definitions that the names need, with none that goes in a circle."""
        found: list[Line] = []
        waiting, met = [(name, frozenset[str]()) for name in sorted(names)], set(without)
        for name, users in waiting:
            is_full = len(found) >= DEFINITIONS and not self.claim.directive  # a comment lifts it
            line = None if name in met or is_full else self.meaning(name, latest)
            met.add(name)
            if line and not line.needs & users:
                found.append(line)
                waiting += ((other, users | {name}) for other in sorted(line.needs))
        # Beside Σ(y − a − bx)², `y = a + bx` says what is fitted, and not that the fit is exact.
        sums = [d.sides[1] for d in found] + [s for s in self.claim.sides if s.differentiates]
        fitted = {d for d in found for s in sums if d.head in s.columns and d.names <= s.names}
        return [line for line in found if line not in fitted or len(line.names) <= 2]

    def completed(
        self, hypotheses: list[Line], latest: bool = False, without: Iterable[str | None] = ()
    ) -> list[Line]:
        """With the definitions that they and the claim need. A supposed value replaces another."""
        if any(line.kind is Kind.STATIONARY for line in hypotheses):  # its unknowns stay free
            without = [*without, *self.ledger.varied & self.ledger.solved]
        supposed = {line.head for line in hypotheses if line.is_numeric}
        definitions = self.unfolded(self.names_with(hypotheses), latest, without)
        kept = (d for d in definitions if not (d.is_numeric and d.head in supposed))
        return self.declared([*kept, *hypotheses], laws=True)

    def declared(self, lines: list[Line], laws: bool = False) -> list[Line]:
        """With the latest shape and law of each name in them: definitions first, then in order.

        Without `laws`, a law only shows that its name is random.
        """
        by_chance = any(line.is_law or line.has_moments for line in (self.claim, *lines))
        names, sorts = self.names_with(lines), dict[tuple[str, bool], Line]()
        for line in self.about(names):
            is_law = line.is_law or "random" in line.left
            for name in declared_by(line) & names if by_chance or not is_law else ():
                is_recent = self.claim.sentence.number - line.sentence.number < RECENT
                if is_recent and self.is_in_force(line) and self.readable(line):
                    is_kept = laws or not line.is_law or line in lines
                    sorts.setdefault((name, is_law), line if is_kept else self.ledger.random(line))
        order, last = self.ledger.order, len(self.ledger.order)
        every = dict.fromkeys([*lines, *sorts.values()])
        return sorted(every, key=lambda g: (g.kind is not Kind.DEFINITION, order.get(g, last)))

    def names_with(self, lines: Iterable[Line]) -> Names:
        return self.claim.names.union(*(line.names for line in lines))


def _moment(line: Line) -> str | None:
    """The moment that the line supposes a value for."""
    is_supposed = line.kind is Kind.SUPPOSITION and line.has_moments and line.sign in EQUALS
    return line.sides[0].key if is_supposed else None


def declared_by(line: Line) -> Names:
    """The names whose shape or law the line declares."""
    if line.kind is not Kind.DECLARATION:
        return frozenset()
    if shape := SORT.fullmatch(line.left):
        return outline(shape[1]).names
    is_worked_out = re.search(r"[-+/]|\\frac", re.sub(r"_\{.*?\}", "", line.left))
    return line.sides[0].names if line.is_law and not is_worked_out else frozenset()

"""The sets of givens under which a claim is tried, from none to all that could be in force.

A proof from few givens stands whatever else the text says. Small sets also keep one unreadable or
outdated given from spoiling every claim near it.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property

from derive.documents.judging import estimates
from derive.documents.judging.estimates import Objective, estimated
from derive.documents.judging.ledger import Ledger
from derive.documents.judging.lines import ORDERS, Kind, Line, Names
from derive.documents.prose.cues import Mark
from derive.documents.prose.scopes import Extent, enclosing, holds
from derive.reading import outline

RECENT, MOST = 5, 10  # results, and suppositions, that one claim may draw on
PASSAGE = 15  # sentences
DEEPEST = 12  # definitions that one claim may unfold
COUNT = frozenset("n")  # nearly every sum has it, so it ties nothing together
_MOMENT = re.compile(
    r"(?i:var|cov|corr)(?![a-z])|(?<![A-Za-z])(E|P|Pr|V)\}? ?(_\S+ ?)?(\\[a-zA-Z]+ ?)?[(\[]|\\mathbb"
)
_SHAPE = re.compile(
    r"(?P<names>.+?)((\\in\b|∈).*(\\mathbb|\\R\b|ℝ).*|\\text\{ is (a |square|random).*)"
)


class Givens:
    """What bears on one claim."""

    def __init__(self, ledger: Ledger, claim: Line, readable: Callable[[Line], bool]) -> None:
        self.ledger, self.claim, self.readable = ledger, claim, readable
        self.scope = claim.sentence.scope
        # A formula for a derivative has to hold away from the point at which it vanishes.
        self.general = claim.sentence.has(Mark.GENERAL, Mark.ANYWHERE) or (
            claim.differentiates and "0" not in claim.key
        )
        self.is_worked = claim.is_numeric or bool(re.search(r"\d\.?\d", claim.latex))
        self.restates: Line | None = None  # a line with no check that says the same

    def for_proof(self) -> Iterator[list[Line]]:
        """Sets of what is surely in force, and of the results that the text has stated."""
        if not (self.definitions and any(side.differentiates for side in self.claim.sides)):
            yield self.declared([])
        yield self.completed([])
        results = self.hypotheses(Kind.RESULT)
        last = sorted([*results, *self.supposed], key=self.ledger.order.__getitem__)[-1:]
        yield self.declared(last)
        yield self.sure
        yield self.completed([*self.supposed, *results])
        for hypotheses in (last, results[:1], []):
            yield self.declared(hypotheses)
            yield self.completed(hypotheses)
            yield self.completed(hypotheses, latest=True)
        yield from self.optimal
        nearest = [d for d in self.unfolded(self.claim.names, True) if d.head in self.claim.names]
        own = [h for h in (*self.supposed, *results) if h.names <= self.claim.names | COUNT]
        yield self.declared(nearest)
        yield self.declared(own)
        yield self.completed([*self.supposed, *results], latest=True)
        if independent := list(self.independence()):
            yield self.declared(independent)
            yield self.completed([*own, *independent])

    def independence(self) -> Iterator[Line]:
        """Where the passage speaks of independence, it is taken to be that of the claim's names."""
        claim = self.claim
        gap = claim.sentence.number - claim.sentence.heard.get(Mark.INDEPENDENT, -PASSAGE)
        if gap < PASSAGE and _MOMENT.search(claim.latex):
            columns = [
                f"{claim.spellings[name]}_i" for name in sorted(claim.columns) if "_" not in name
            ]
            random = [
                c
                for c in columns
                if re.search(rf"(ar|E)\}}? ?(\\left)?[(\[] ?{re.escape(c[:-1])}", claim.latex)
            ]
            capitals = [
                claim.spellings[n]
                for n in sorted(claim.names - claim.columns)
                if re.fullmatch(r"[U-Z](_\d)?", n)
            ]
            for names in [*random, *[" \\text{ and } ".join(capitals)] * (len(capitals) == 2)]:
                yield Line(
                    rf"{names} \text{{ are independent}}",
                    "",
                    "",
                    claim.place,
                    claim.sentence,
                    in_words=True,
                    kind=Kind.DECLARATION,
                )

    def possible(self) -> Iterator[list[Line]]:
        """Sets with what may be in force: a supposition that has ended or is to come, an optimum.

        Nearly anything holds at t = 0, so a value is tried only for a worked number.
        """
        reach, section = self.reach(self.definitions), enclosing(self.scope, Extent.SECTION)
        ended = (h for h in self.ledger.about(reach) if not holds(h.home, self.scope))
        coming = (
            h
            for h in self.ledger.to_come(reach)
            if holds(section, h.sentence.scope) and h is not self.claim
        )
        for lines in (ended, coming):
            supposed = (h for h in lines if h.kind not in (Kind.DEFINITION, Kind.RESULT))
            own = [
                h
                for h in supposed
                if h.names <= reach | COUNT and (self.is_worked or not h.is_numeric)
            ]
            for line in filter(self.usable, own[:2]):
                yield self.declared([line])
                yield self.completed([*self.supposed, line])
        if not self.claim.before:
            yield from self.optima(entered=False)

    def after_slips(self) -> Iterator[tuple[Line, list[Line]]]:
        """Each recent slip, in place of what it contradicts."""
        for slip in self.ledger.slips[:-3:-1]:
            if slip.names & self.reach(self.definitions) - COUNT:
                yield slip, self.declared([slip])
                yield slip, self.completed([slip], without=[slip.head])

    @cached_property
    def definitions(self) -> list[Line]:
        return self.unfolded(self.claim.names)

    @cached_property
    def supposed(self) -> list[Line]:
        values = (
            v for v in self.ledger.about(self.reach(self.definitions)) if v.kind is Kind.VALUE
        )
        near = [v for v in values if holds(enclosing(v.sentence.scope, Extent.CASE), self.scope)]
        own = [v for v in near[:RECENT] if v.head != self.claim.head and self.usable(v)]
        return [*self.hypotheses(Kind.SUPPOSITION, Kind.DECLARATION, Kind.STATIONARY), *own]

    @cached_property
    def sure(self) -> list[Line]:
        return self.completed(self.supposed)

    @cached_property
    def optimal(self) -> list[list[Line]]:
        return list(self.optima(entered=True))

    def hypotheses(self, *kinds: Kind) -> list[Line]:
        """The latest of these kinds in force. Equations come first, and those in its own names."""
        reach, found = self.reach(self.definitions), dict[object, Line]()
        users = {
            d.head or "" for d in self.ledger.about(reach - COUNT) if d.kind is Kind.DEFINITION
        }
        dropped = self.claim.sentence.heard.get(Mark.DROPS, 0)
        for line in self.ledger.about((reach - COUNT or reach) | users):
            if line.kind not in kinds or not holds(line.home, self.scope) or _sorted_names(line):
                continue
            if line.kind is Kind.RESULT and (
                line in self.definitions
                or len(line.names - reach - COUNT) > 1
                or not line.names & reach
            ):
                continue
            if line.kind is Kind.SUPPOSITION and 0 < line.sentence.number < dropped:
                continue
            if len(found) < 3 * MOST and not self.ledger.is_outdated(line) and self.usable(line):
                found.setdefault(
                    line.head if line.kind is Kind.RESULT and line.head else line.key, line
                )
        ranked = sorted(
            found.values(),
            key=lambda h: (
                h.kind is not Kind.STATIONARY and len(h.names - reach - COUNT) > 1,
                h.sign in ORDERS,
            ),
        )
        return ranked[: RECENT if Kind.RESULT in kinds else MOST]

    def usable(self, line: Line) -> bool:
        """Whether the claim may rest on the line."""
        unchecked = line.kind is Kind.RESULT and line not in self.ledger.checked
        if line.key == self.claim.key and (
            unchecked
            or (
                self.claim.promised
                and line.kind is Kind.DEFINITION
                and line.sentence.number > self.claim.sentence.number
            )
        ):
            self.restates = line
            return False
        return not (self.general and self.is_at_a_point(line)) and self.readable(line)

    def is_at_a_point(self, line: Line) -> bool:
        """Whether the line pins an unknown down, as a normal equation does."""
        if line.kind is not Kind.RESULT:
            return line.kind is Kind.STATIONARY
        unknowns = self.ledger.unknowns
        is_formula = any(side.differentiates for side in line.sides) and "0" not in line.key
        return line.head in unknowns or bool(
            not (line.head or is_formula) and line.names & unknowns
        )

    # Definitions

    def meaning(self, name: str, latest: bool) -> Line | None:
        """The name's definition, or else a result for it. With `latest`, whichever came last."""
        known = [
            line
            for line in self.ledger.about([name])
            if line.head == name and line.kind in (Kind.DEFINITION, Kind.VALUE, Kind.RESULT)
            if holds(line.home, self.scope) and name not in line.needs
            if line.sides[1].names or self.takes_values(line)
            if self.fits(line)
        ]
        if latest:
            known.sort(key=lambda line: bool(line.sides[1].names))
        else:
            known.sort(key=lambda line: line.kind is not Kind.DEFINITION)
        section = enclosing(self.scope, Extent.SECTION)
        known += (
            line
            for line in (self.ledger.to_come([name]) if not known else ())
            if line.head == name and line.kind is Kind.DEFINITION and name != self.claim.head
            if line.in_words or holds(section, line.sentence.scope)
        )
        return next(filter(self.usable, known[:3]), None)

    def fits(self, line: Line) -> bool:
        """Whether a formula is of the name as the claim uses it. A model is for its error term."""
        claim, is_column = self.claim, bool(line.sides[0].columns)
        if line.error and line.kind is Kind.DEFINITION:
            is_about = {line.error} & claim.names or line.needs - {line.error} <= claim.names
            if not (is_about or _MOMENT.search(claim.latex)) or (
                self.general and line.error not in claim.names and not _MOMENT.search(claim.latex)
            ):
                return False
        by_rows = line.head in claim.columns or (
            line.head not in claim.names and claim.columns and line.head in self.ledger.columns
        )
        return (
            is_column
            or not by_rows
            or bool(line.sides[0].arguments)
            or "," in line.right
            or "atrix" in line.right
        )

    def takes_values(self, value: Line) -> bool:
        """An example's numbers are for worked numbers."""
        if (
            value.head == self.claim.head
            and not self.claim.sides[1].names
            and value.key != self.claim.key
        ):
            return False
        return self.is_worked

    def unfolded(
        self, names: Iterable[str], latest: bool = False, without: Iterable[str | None] = ()
    ) -> list[Line]:
        """The definitions that the names need, with none that goes in a circle."""
        found: list[Line] = []
        waiting, met = [(name, frozenset[str]()) for name in sorted(names)], set(without)
        for name, users in waiting:
            line = None if name in met or len(found) >= DEEPEST else self.meaning(name, latest)
            met.add(name)
            if line and not line.needs & users:
                found.append(line)
                waiting += ((other, users | {name}) for other in sorted(line.needs))
        # Beside Σ(y − a − bx)², `y = a + bx` says what is fitted, and not that the fit is exact.
        sums = [d.sides[1] for d in found] + [s for s in self.claim.sides if s.differentiates]
        return [
            d
            for d in found
            if not any(
                d.head in s.columns and d.names <= s.names and len(d.names) > 2 for s in sums
            )
        ]

    def completed(
        self, hypotheses: list[Line], latest: bool = False, without: Iterable[str | None] = ()
    ) -> list[Line]:
        """With the definitions that they and the claim need. A supposed value replaces another."""
        supposed = {h.head for h in hypotheses if not h.sides[1].names}
        if any(h.kind is Kind.STATIONARY for h in hypotheses):  # its variables have to stay free
            varied = self.ledger.varied & self.ledger.solved
            without = [*without, *varied]
        definitions = self.unfolded(self.reach(hypotheses), latest, without)
        kept = (d for d in definitions if d.sides[1].names or d.head not in supposed)
        return self.declared([*kept, *hypotheses])

    def declared(self, lines: list[Line]) -> list[Line]:
        """With the latest shape and law of each name in them: definitions first, then in order."""
        laws = any(line.is_law or _MOMENT.search(line.latex) for line in (self.claim, *lines))
        reach, sorts = self.reach(lines), dict[tuple[str, bool], Line]()
        for line in self.ledger.about(reach):
            for name in _sorted_names(line) & reach if laws or not _is_of_chance(line) else ():
                if holds(line.home, self.scope) and self.readable(line):
                    sorts.setdefault((name, _is_of_chance(line)), line)
        order, last = self.ledger.order, len(self.ledger.order)
        every = dict.fromkeys([*lines, *sorts.values()])
        return sorted(every, key=lambda g: (g.kind is not Kind.DEFINITION, order.get(g, last)))

    def reach(self, lines: Iterable[Line]) -> Names:
        return self.claim.names.union(*(line.names for line in lines))

    # The optimum

    def optima(self, entered: bool) -> Iterator[list[Line]]:
        """For each objective that the text has turned to the optimum of, or else has not."""
        for goal in () if self.general else self.objectives:
            reach = self.reach(self.definitions) - goal.variables.keys()
            best = {name for name in reach if estimated(name) & goal.variables.keys()}
            own = self.reach(d for d in self.definitions if d.head not in goal.source.names)
            if (
                (
                    any(estimated(name) & own for name in best & own)
                    and goal.source not in self.definitions
                )
                or any(estimated(name) & self.claim.names for name in best & self.claim.names)
                or any(
                    estimated(name) & d.names for d in self.definitions for name in best & d.names
                )
            ):
                continue  # it compares the best value with another
            said = self.claim.sentence.heard.get(Mark.OPTIMUM, -1) >= goal.source.sentence.number
            if entered == bool(best or said):
                lines = (*self.definitions, self.claim)
                written = {n: latex for g in lines for n, latex in g.spellings.items()}
                point = list(estimates.at_optimum(goal, written, best))
                data = [goal.source.head] if goal.term != goal.source.left else []
                fixed = self.unfolded(self.reach(point), without=[*best, *data, *goal.variables])
                bounds = [h for h in self.supposed if not h.names & goal.variables.keys()]
                yield self.declared([*fixed, *bounds, *point])

    @cached_property
    def objectives(self) -> list[Objective]:
        """The latest with a variable of the claim: as the text defines, or as its model implies."""
        reach = self.reach(self.definitions)
        names = reach.union(*map(estimated, reach))
        defined = {line.head for line in self.ledger.about(names) if line.head}
        lines = [
            line for line in self.ledger.about(names | defined) if holds(line.home, self.scope)
        ]
        heard = self.claim.sentence.heard
        formulas = [line for line in lines if line.head and self.readable(line)]
        goals = [
            *(
                estimates.stated(f, self.unfolded(f.needs), self.ledger.varied)
                for f in formulas[:12]
            ),
            *(estimates.least_squares(f) for f in formulas if Mark.LEAST_SQUARES in heard),
            *(estimates.likelihood(f) for f in lines if f.is_law and Mark.LIKELIHOOD in heard),
        ]
        return [goal for goal in goals if goal and names & goal.variables.keys()][:3]


def _is_of_chance(line: Line) -> bool:
    return line.is_law or "random" in line.left


def _sorted_names(line: Line) -> Names:
    """The names whose shape or law the line declares."""
    shape = _SHAPE.fullmatch(line.left)
    if line.kind is not Kind.DECLARATION or not (shape or line.is_law):
        return frozenset()
    return outline(shape["names"] if shape else line.left).names

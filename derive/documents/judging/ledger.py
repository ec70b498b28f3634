"""What a text has given and found so far, by name."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from derive.documents.judging.estimates import estimated
from derive.documents.judging.lines import Kind, Line

MEMORY = 40  # lines about one name that are looked back over


class Ledger:
    def __init__(self, lines: Sequence[Line]) -> None:
        self.order: dict[Line, int] = {}
        self.checked: set[Line] = set()  # results whose every link was proved
        self.solved: set[str | None] = set()  # names that have a result, and no definition
        self.slips: list[Line] = []  # what chains came to by way of a slip
        self._past: dict[str, list[Line]] = defaultdict(list)
        self._givens: dict[str, list[Line]] = defaultdict(list)
        for line in lines:
            for name in line.names if line.kind not in (Kind.CLAIM, Kind.MENTION) else ():
                self._givens[name].append(line)
        sides = [side for line in lines for side in line.sides]
        hatted = {name for side in sides for name in side.names if name.startswith(r"\hat")}
        self.columns = frozenset().union(*(side.columns for side in sides))
        # The unknowns: names that the text estimates, or differentiates by.
        self.varied = frozenset().union(*map(estimated, hatted), *(s.variables for s in sides))
        self.unknowns = self.varied.union(
            *(line.sides[0].arguments for line in lines if line.kind is Kind.DEFINITION)
        )

    def add(self, line: Line) -> None:
        if line.error and not line.sides[0].columns and {line.head, line.error} <= self.columns:
            is_scalar = not any(
                name[0].isupper() or "bold" in latex for name, latex in line.spellings.items()
            )
            if is_scalar and (rows := line.by_rows(self.columns)).sides[0].columns:
                self.add(rows)
        if line.kind is Kind.RESULT and not any(
            d.kind is Kind.DEFINITION and d.head == line.head for d in self._past[line.head or ""]
        ):
            self.solved.add(line.head)
        elif line.kind is Kind.DEFINITION:
            self.solved.discard(line.head)
        self.order[line] = len(self.order)
        for name in line.names:
            self._past[name].append(line)

    def about(self, names: Iterable[str]) -> list[Line]:
        """The givens and results with any of these names, the latest first."""
        recent = {line for name in names for line in self._past[name][-MEMORY:]}
        defining = (line for name in names for line in self._past[name][:-MEMORY])
        recent.update(line for line in defining if line.kind is Kind.DEFINITION)
        return sorted(recent, key=self.order.__getitem__, reverse=True)

    def to_come(self, names: Iterable[str]) -> list[Line]:
        """The givens with any of these names that the text has yet to state, the nearest first."""
        lines = (line for name in sorted(names) for line in self._givens[name])
        waiting = dict.fromkeys(line for line in lines if line not in self.order)
        return sorted(waiting, key=lambda line: line.sentence.number)

    def is_at_a_point(self, line: Line) -> bool:
        """Whether the line pins an unknown down, as a normal equation does."""
        if line.kind is not Kind.RESULT:
            return line.kind is Kind.STATIONARY
        if line.head:
            return line.head in self.unknowns
        is_slope = any(side.differentiates for side in line.sides) and "0" not in line.key
        return not is_slope and bool(line.names & self.unknowns)

    def is_outdated(self, line: Line) -> bool:
        """Whether one of the line's names has been defined anew since."""
        for name in line.names:
            defining = (d for d in self._past[name] if d.kind is Kind.DEFINITION and d.head == name)
            turns = [self.order[definition] for definition in defining]
            if turns and turns[0] < self.order[line] < turns[-1]:
                return True
        return False

    def forget(self, everything: bool) -> None:
        kept = () if everything else (Kind.DEFINITION, Kind.VALUE)
        for lines in self._past.values():
            lines[:] = [line for line in lines if line.kind in kept]
        self._givens.clear()
        self.slips.clear()

"""What a text has given and found so far, by name."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import islice

from derive.documents.judging.estimates import estimated
from derive.documents.judging.lines import Kind, Line, worded

MEMORY = 40  # lines about one name that are looked over, each way


class Ledger:
    def __init__(self, lines: Sequence[Line]) -> None:
        self.order: dict[Line, int] = {}
        self.checked: set[Line] = set()  # results whose every link was proved
        self.doubted: set[Line] = set()  # the results that were seen to fail
        self.slips: list[Line] = []  # what chains came to by way of a slip
        self.solved: set[str] = set()  # names that have a result, and no definition
        self._past: dict[str, list[Line]] = defaultdict(list)
        self._defined: dict[str, list[Line]] = defaultdict(list)
        self._coming: dict[str, dict[Line, None]] = defaultdict(dict)
        for line in lines:
            for name in line.names if line.kind not in (Kind.CLAIM, Kind.MENTION) else ():
                self._coming[name][line] = None
        sides = [side for line in lines for side in line.sides]
        hatted = {name for side in sides for name in side.names if name.startswith(r"\hat")}
        arguments = (line.sides[0].arguments for line in lines if line.kind is Kind.DEFINITION)
        self.spellings = {name: latex for side in sides for name, latex in side.spellings.items()}
        self._random: dict[Line, Line] = {}
        self.columns = frozenset[str]().union(*(side.columns for side in sides))
        # The names that the text estimates or differentiates by, and also takes functions of.
        self.varied = frozenset[str]().union(*map(estimated, hatted), *(s.variables for s in sides))
        self.unknowns = self.varied.union(*arguments)

    def add(self, line: Line) -> None:
        """A given or a result. A model that leaves its rows out also holds row by row."""
        if line.error and not line.columns and {line.head, line.error} <= self.columns:
            is_array = any(name[0].isupper() or "bold" in s for name, s in line.spellings.items())
            if not is_array and (rows := line.by_rows(self.columns)).columns:
                self.add(rows)
        self.order[line] = len(self.order)
        for name in line.names:
            self._past[name].append(line)
            self._coming[name].pop(line, None)
        if line.head and line.kind is Kind.DEFINITION:
            self._defined[line.head].append(line)
            self.solved.discard(line.head)
        elif line.head and line.kind is Kind.RESULT and not self._defined[line.head]:
            self.solved.add(line.head)

    def about(self, names: Iterable[str]) -> list[Line]:
        """The givens and results with any of these names, the latest first."""
        lines = (self._past[name][-MEMORY:] + self._defined[name][-2:] for name in names)
        return sorted(set[Line]().union(*lines), key=self.order.__getitem__, reverse=True)

    def to_come(self, names: Iterable[str]) -> list[Line]:
        """The givens with any of these names that the text has yet to state, the nearest first."""
        lines = (line for name in sorted(names) for line in islice(self._coming[name], MEMORY))
        return sorted(dict.fromkeys(lines), key=lambda line: line.sentence.number)

    def random(self, law: Line) -> Line:
        """That the subject of the law is random."""
        subject = re.split(r"\||\\mid", law.left)[0]
        said = worded(rf"{subject} \text{{ is random}}", law.place, law.sentence)
        return self._random.setdefault(law, said)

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
        definitions = filter(None, (self._defined[name] for name in line.names))
        place = self.order.get(line, -1)
        return any(self.order[d[0]] < place < self.order[d[-1]] for d in definitions)

    def forget(self, everything: bool) -> None:
        kept = () if everything else (Kind.DEFINITION, Kind.VALUE)
        for lines in (*self._past.values(), *self._defined.values()):
            lines[:] = [line for line in lines if line.kind in kept]
        self._coming.clear()
        self.slips.clear()

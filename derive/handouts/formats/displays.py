"""Displays as aligned rows that fit a page of a given width, in whatever notation."""

from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from math import inf
from typing import Literal, NamedTuple

from derive.handouts.document import (
    Assume,
    Chain,
    Deduction,
    Detail,
    Display,
    Estimates,
    Let,
    Prose,
    Result,
    Step,
)
from derive.handouts.editions import shown
from derive.handouts.formats.breaking import Breakable, Formula, sides_of
from derive.terms import Definition, Div, Op, Relation, Term

# In ems.
GAP = 2.0  # between columns, and the indent of a continued line
TAG = 3.0  # an equation number
BOX = 1.2
NARROWEST_REASON = 9.0


class Displayed(Breakable):
    """A notation for pages of a fixed width."""

    @abstractmethod
    def abreast(self, items: Sequence[Formula]) -> str:
        """Statements side by side."""

    @abstractmethod
    def boxed(self, lines: Sequence[tuple[str, str]]) -> list[str]:
        """A box round lines, each in two halves that meet at one column."""

    def closed(self, line: str) -> str:
        """The line with a comma at its end."""
        return self.row([line, self.operator(",")])

    @abstractmethod
    def indented(self, line: str) -> str:
        """A line that continues a formula."""


class Line(NamedTuple):
    """One line of a display, before it is fitted to a page."""

    left: Term | None
    op: Op | Literal[""]
    right: Formula
    reason: Prose = ""
    boxed: bool = False

    def __str__(self) -> str:
        return f"{self.left or ''} {self.op} {self.right}".strip()


@dataclass(frozen=True)
class Row:
    """`left op right`, drawn. `right` has several lines where it had to be broken."""

    left: str
    op: str
    right: Sequence[str]
    reason: Prose = ""
    spoken: str = ""  # as plain text, for a reader who cannot see it

    def halves(self) -> list[tuple[str, str]]:
        """Each line, as what stands before the column of signs and what stands from there on."""
        first, *rest = self.right
        return [
            (self.left, f"{self.op} {first}" if self.op else first),
            *(("", line) for line in rest),
        ]


@dataclass(frozen=True)
class Aligned:
    """Rows aligned on their signs. With no `reason_width`, each reason goes under its row."""

    rows: Sequence[Row]
    reason_width: float = 0
    widths: tuple[float, float] = (0, 0)  # of the left and right sides


def lines_of(block: Chain | Deduction, detail: Detail) -> list[Line]:
    """A chain names its left side once; a deduction has a whole relation on each line."""
    whole = isinstance(block, Deduction)
    lines = [_line(step, whole) for step in shown(block.steps, detail, keep_first=whole)]
    lines[0] = lines[0]._replace(left=block.steps[0].statement.left)
    is_result = whole or lines[-1].op == "="  # a bound alone is none
    lines[-1] = lines[-1]._replace(boxed=block.boxed and is_result)
    return lines


def _line(step: Step, whole: bool) -> Line:
    relation = step.statement
    return Line(relation.left if whole else None, relation.op, relation.right, step.reason)


def statements_of(block: Let | Assume | Result | Estimates) -> Sequence[Formula]:
    if isinstance(block, Estimates):
        return block.estimates
    if isinstance(block, Result):
        return [theorem.statement for theorem in block.theorems]
    return block.definitions if isinstance(block, Let) else block.relations


@dataclass(frozen=True)
class Page:
    """A text width in ems, with the means to draw and measure for it."""

    width: float
    notation: type[Displayed]
    bare_sums: bool
    measure: Callable[[Prose], float]

    def draw(self, room: float = inf) -> Displayed:
        return self.notation(self.bare_sums, room)

    def fit(self, block: Display, detail: Detail) -> list[Aligned]:
        """One display, or two where a deduction's boxed last line is set apart."""
        boxed = getattr(block, "boxed", False)
        page = replace(self, width=self.width - TAG * bool(block.label) - BOX * boxed)
        if not isinstance(block, Chain | Deduction):
            page = replace(page, bare_sums=page.bare_sums and not isinstance(block, Let))
            return [page._statements(statements_of(block), "", boxed)]
        *before, last = lines_of(block, detail)
        if isinstance(block, Chain) and not boxed and (line := page._in_a_line([*before, last])):
            return [line]
        if not boxed or (before and isinstance(block, Chain)):
            return [page._aligned([*before, last])]
        assert last.left
        result = replace(block.steps[-1].statement, left=last.left)
        box = page._statements([result], last.reason, boxed)
        return [self._aligned(before), box] if before else [box]

    def _in_a_line(self, lines: Sequence[Line]) -> Aligned | None:
        """A chain that needs no reasons, such as arithmetic, if it fits."""

        def drawn(draw: Breakable) -> str:
            links = (
                piece for line in lines for piece in (draw.operator(line.op), draw(line.right))
            )
            return draw.row([*(draw(line.left) for line in lines if line.left), *links])

        width = self.draw().size(drawn(self.draw().ruler()))
        if width > self.width or any(line.reason for line in lines):
            return None
        row = Row("", "", [drawn(self.draw())], spoken=" ".join(map(str, lines)))
        return Aligned([row], 0, (0, width))

    def _statements(self, items: Sequence[Formula], reason: Prose, boxed: bool) -> Aligned:
        draw, (rows, width) = self.draw(), self._abreast(items)
        display = Aligned(rows, 0, (0, width - GAP))
        if not rows:
            display = self._aligned([Line(*_sides(item)) for item in items])
        *before, last = display.rows
        if not any(row.op for row in display.rows):  # or nothing would show where a statement ends
            before = [
                replace(row, right=[*row.right[:-1], draw.closed(row.right[-1])]) for row in before
            ]
            display = replace(display, rows=[*before, last])
        if boxed:
            halves = [half for row in display.rows for half in row.halves()]
            box = Row("", "", draw.boxed(halves), spoken=_listed(items))
            display = Aligned([box], 0, (0, sum(display.widths)))
        *before, last = display.rows
        spare, needed = self.width - width, self.measure(reason)
        beside = min(needed, spare) if spare >= min(needed, NARROWEST_REASON) else 0
        return Aligned([*before, replace(last, reason=reason)], beside, display.widths)

    def _abreast(self, items: Sequence[Formula]) -> tuple[list[Row], float]:
        """The statements side by side in even rows, and their width. No rows if they are long."""
        draw = self.draw()
        widths = [draw.width(item) + GAP for item in items]
        runs = even_runs(widths, self.width)
        widest = max(sum(widths[run]) for run in runs)
        if widest > self.width or (len(runs) > 1 and max(widths) > self.width / 2):
            return [], inf
        return [
            Row("", "", [draw.abreast(items[k])], spoken=_listed(items[k])) for k in runs
        ], widest

    def _aligned(self, lines: Sequence[Line]) -> Aligned:
        """The first arrangement that fits: reasons beside the lines for as long as they can be."""
        draw = self.draw()
        left = max(draw.width(line.left) if line.left else 0 for line in lines)
        right = max(draw.width(line.right) for line in lines)
        reason = max(self.measure(line.reason) for line in lines)
        spare = self.width - GAP * (2 if reason else 1)
        least = min(reason, NARROWEST_REASON)
        if left + right + least > spare and len(lines) > 1 and all(line.left for line in lines):
            return self._aligned([_flush(line) for line in lines])
        for hung in (False, True):
            used = max(left, right) if hung else left + right
            if used + least <= spare:
                return Aligned(
                    [*self._rows(lines, hung)],
                    min(reason, spare - used),
                    (0, used) if hung else (left, right),
                )
        hung = left > self.width / 5
        widest, left = max(left, right), left * (not hung)
        room = spare - GAP - left
        if widest < 1.8 * (room - least) and self._breaks_well(lines, room - least):
            return Aligned(list(self._rows(lines, hung, room - least)), least, (left, room - least))
        return Aligned(
            list(self._rows(lines, hung, room + GAP * bool(reason))), 0, (left, room + GAP)
        )

    def _breaks_well(self, lines: Sequence[Line], room: float) -> bool:
        """Whether every fraction can stay whole."""
        draw = self.draw()
        sides = (side for line in lines for side in (line.left, line.right))
        terms = (
            term for side in filter(None, sides) for top in sides_of(side) for term in top.walk()
        )
        return all(draw.width(term) <= room for term in terms if isinstance(term, Div))

    def _rows(self, lines: Sequence[Line], hung: bool, room: float = inf) -> Iterator[Row]:
        """With `hung`, each left side has a row of its own above the rest."""
        draw = self.draw(room)

        def broken(item: Formula) -> list[str]:
            first, *rest = draw.lines(item)
            return [first, *map(draw.indented, rest)]

        for line in lines:
            if line.left and hung:
                yield Row("", "", broken(line.left), spoken=str(line.left))
                line = line._replace(left=None)
            left, op, right, reason, boxed = line
            first, sign = draw.whole(left) if left else "", op and draw.operator(op)
            drawn = draw.boxed([("", line) for line in broken(right)]) if boxed else broken(right)
            yield Row(first, sign, drawn, reason, str(line))


def even_runs(widths: Sequence[float], room: float) -> list[slice]:
    """The items cut into the fewest runs that fit, and those about equally wide."""

    def filled(limit: float) -> list[slice]:
        starts, spare = [], -inf
        for k, width in enumerate(widths):
            if width > spare:
                starts.append(k)
                spare = limit
            spare -= width
        return [slice(*ends) for ends in pairwise([*starts, len(widths)])]

    fewest = len(filled(room))
    tighter = (filled(room * share / 20) for share in range(10, 21))
    return next((runs for runs in tighter if len(runs) == fewest), filled(room))


def _listed(items: Sequence[Formula]) -> str:
    return "; ".join(map(str, items))


def _flush(line: Line) -> Line:
    """The whole relation in the right-hand column, where its signs need not line up."""
    assert line.left and line.op and isinstance(line.right, Term)
    return Line(None, "", Relation(line.left, line.op, line.right), line.reason)


def _sides(item: Formula) -> tuple[Term | None, Op | Literal[""], Formula]:
    if isinstance(item, Relation):
        return item.left, item.op, item.right
    return (item.head, "=", item.body) if isinstance(item, Definition) else (None, "", item)

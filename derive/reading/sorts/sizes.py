"""Solving for the sizes of matrices: unification, with a choice wherever a custom is needed."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from heapq import heappop, heappush
from itertools import combinations
from typing import Literal, NamedTuple

from derive.reading.copying import replace
from derive.terms import ONE, Term, number
from derive.terms.sorts import total

Size = Term | int  # a size as written, or the number of one that is still open
Pair = tuple[Size, Size]
Kind = Literal["number", "column", "row", "matrix", "square"]
NUMBER: Pair = ONE, ONE
MAX_TRIES = 500
MAX_UNUSUAL = 6


class Misfit(Exception):
    """The sizes in a term cannot be made to fit."""

    def __init__(self, term: object = None) -> None:
        self.term = term


class Choice(NamedTuple):
    """The kinds that a shape may have, the likeliest first."""

    shape: Pair
    kinds: Sequence[Kind]


class Step(NamedTuple):
    """A shape that follows from others once it is known which of those are numbers."""

    rule: Literal["product", "gradient", "turned", "bars", "blocks"]
    result: Pair
    parts: tuple[Pair, ...]
    term: Term


@dataclass
class Sizes:
    """What is known of the open sizes.

    `many` are not 1, and `wide` are not unless they have to be. `sums` are made of open parts.
    """

    equal: dict[int, Size] = field(default_factory=dict)
    many: set[int] = field(default_factory=set)
    wide: list[Size] = field(default_factory=list)
    sums: list[tuple[Size, list[Size]]] = field(default_factory=list)

    def copy(self) -> Sizes:
        return Sizes(dict(self.equal), set(self.many), list(self.wide), list(self.sums))

    def is_wide(self, size: Size) -> bool:
        return isinstance(found := self.find(size), int) and found in map(self.find, self.wide)

    def widest(self) -> Sizes:
        found = (self.find(size) for size in self.wide)
        return replace(self, many=self.many | {size for size in found if isinstance(size, int)})

    def find(self, size: Size) -> Size:
        while isinstance(size, int) and size in self.equal:
            size = self.equal[size]
        return size

    def unify(self, a: Size, b: Size) -> None:
        a, b = self.find(a), self.find(b)
        a, b = (a, b) if isinstance(a, int) else (b, a)
        if a == b:
            return
        if not isinstance(a, int) or (a in self.many and b == ONE):
            raise Misfit
        self.equal[a] = b
        if a in self.many and isinstance(b, int):
            self.many.add(b)

    def fit(self, a: Pair, b: Pair) -> None:
        for pair in zip(a, b, strict=True):
            self.unify(*pair)

    def is_many(self, size: Size) -> bool:
        found = self.find(size)
        return found in self.many if isinstance(found, int) else found != ONE

    def is_number(self, shape: Pair) -> bool:
        return all(self.find(size) == ONE for size in shape)

    def is_array(self, shape: Pair) -> bool:
        return any(map(self.is_many, shape))

    def make(self, shape: Pair, kind: Kind) -> None:
        rows, columns = shape[::-1] if kind == "row" else shape
        if kind == "matrix":
            self.wide.append(columns)
        else:
            self.unify(columns, rows if kind == "square" else ONE)
        if kind == "number":
            self.unify(rows, ONE)
        elif isinstance(found := self.find(rows), int):
            self.many.add(found)
        elif found == ONE:
            raise Misfit


# How many choices went against custom, which were made, and what is known and left after them.
_Node = tuple[int, tuple[int, ...], Sizes, tuple[Choice, ...], Sequence[Step]]


def solve(sizes: Sizes, choices: Sequence[Choice], steps: Sequence[Step]) -> Sizes:
    """The sizes under the fewest choices against custom. The first failure is the one reported."""
    queue: list[_Node] = [(0, (), sizes, tuple(choices), steps)]
    failure: Misfit | None = None
    for _ in range(MAX_TRIES):
        if not queue:
            break
        cost, path, sizes, left, steps = heappop(queue)
        if not left:
            try:
                steps = _settled(sizes := sizes.copy(), steps)
            except Misfit as misfit:
                failure = failure or misfit
                continue
            if not steps:
                return sizes
        choice = left[0] if left else _next_choice(sizes, steps)
        for k, made in enumerate(_options(sizes, choice)):
            if cost + bool(k) <= MAX_UNUSUAL:
                heappush(queue, (cost + bool(k), (*path, k), made, left[1:], steps))
    raise failure or Misfit()


def _options(sizes: Sizes, choice: Choice) -> Iterator[Sizes]:
    for kind in choice.kinds:
        other = sizes.copy()
        try:
            other.make(choice.shape, kind)
        except Misfit:
            continue
        yield other


def _is_known(sizes: Sizes, shape: Pair) -> bool:
    """Whether it is a number, or else an array."""
    is_open = False
    for size in map(sizes.find, shape):
        if isinstance(size, int) and size not in sizes.many:
            is_open = True
        elif size != ONE:
            return True
    return not is_open


def _settled(sizes: Sizes, steps: Sequence[Step]) -> list[Step]:
    """Take each step that can be taken, and return the others."""
    waiting = list(steps)
    while ready := _ready(sizes, waiting) or _ready(_conformed(sizes), waiting):
        waiting.remove(ready)
        try:
            _RULES[ready.rule](sizes, ready)
        except Misfit:
            raise Misfit(ready.term) from None
    return waiting


def _ready(sizes: Sizes, steps: Sequence[Step]) -> Step | None:
    return next((step for step in steps if all(_is_known(sizes, p) for p in step.parts)), None)


def _conformed(sizes: Sizes) -> Sizes:
    """Blocks that are added or multiplied are cut alike, and k blocks in k rows are numbers."""
    for (whole, parts), (other, others) in combinations(sizes.sums, 2):
        if sizes.find(whole) == sizes.find(other) and len(parts) == len(others):
            for pair in zip(parts, others, strict=True):
                sizes.unify(*pair)
    for whole, parts in sizes.sums:
        for part in parts if sizes.find(whole) == number(len(parts)) else ():
            sizes.unify(part, ONE)
    return sizes


def _next_choice(sizes: Sizes, steps: Sequence[Step]) -> Choice:
    """A factor straight after a matrix is a column, and any other a number, if that fits."""
    coming = {sizes.find(size) for step in steps for size in step.result} - {ONE}
    unknown = [
        (step, k)
        for step in steps
        for k, part in enumerate(step.parts)
        if not _is_known(sizes, part)
    ]
    step, k = min(unknown, key=lambda at: sizes.find(at[0].parts[at[1]][0]) in coming)
    if any(map(sizes.is_wide, part := step.parts[k])):
        return Choice(part, ("matrix", "number") if sizes.is_wide(part[0]) else ("row", "number"))
    before = step.parts[k - 1] if k and step.rule == "product" else NUMBER
    follows = sizes.is_array(before) and sizes.find(before[1]) != ONE
    return Choice(step.parts[k], ("column", "number") if follows else ("number", "column", "row"))


def _product(sizes: Sizes, step: Step) -> None:
    """As `terms.sorts.runs`: a run of factors from a row to a column is a number."""
    stack: list[Pair] = []
    for rows, columns in (part for part in step.parts if sizes.is_array(part)):
        if stack and not (sizes.find(rows) == ONE and sizes.is_many(stack[-1][1])):
            sizes.unify(stack[-1][1], rows)
            rows = stack.pop()[0]
        if not sizes.is_number((rows, columns)):
            stack.append((rows, columns))
    if stack[1:]:
        raise Misfit
    sizes.fit(step.result, stack[0] if stack else NUMBER)


def _gradient(sizes: Sizes, step: Step) -> None:
    """As `terms.sorts.sizes`. Where a row is wanted, a gradient by a column is written as one."""
    arrays = [part for part in step.parts if sizes.is_array(part)]
    if len(arrays) < 2:
        shape = arrays[0] if arrays else NUMBER
        is_wanted = sizes.find(step.result[0]) == ONE or step.rule == "turned"
        as_row = is_wanted and sizes.is_number(step.parts[0])
        sizes.fit(step.result, shape[::-1] if as_row else shape)
        return
    for shape in arrays[:2]:  # each is a vector
        sizes.unify(shape[sizes.find(shape[0]) != ONE], ONE)
    first, second = (shape[sizes.find(shape[0]) == ONE] for shape in arrays[:2])
    is_turned = step.rule == "turned" or sizes.find(arrays[0][0]) == ONE
    sizes.fit(step.result, (second, first) if is_turned else (first, second))


def _bars(sizes: Sizes, step: Step) -> None:
    """|A| is a determinant, unless A is a vector."""
    if ONE not in map(sizes.find, step.parts[0]):
        sizes.unify(*step.parts[0])


def _blocks(sizes: Sizes, step: Step) -> None:
    """The parts are the cells of the first column and then those of the first row."""
    height = len(step.term.label)  # type: ignore[arg-type]
    for side, cells in enumerate((step.parts[:height], step.parts[height:])):
        found = [sizes.find(cell[side]) for cell in cells]
        known = [size for size in found if not isinstance(size, int)]
        if len(known) == len(found) or len(found) == 1:
            sizes.unify(step.result[side], total(known) if found[1:] else found[0])
        else:
            sizes.sums.append((step.result[side], found))
            sizes.make((step.result[side], ONE), "column")


_RULES = {
    "product": _product,
    "gradient": _gradient,
    "turned": _gradient,
    "bars": _bars,
    "blocks": _blocks,
}

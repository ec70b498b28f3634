"""What the dots stand for in `x_1 + … + x_n` and `1 · 2 ⋯ n`."""

from collections.abc import Sequence

from derive.reading.limits import Unreadable
from derive.terms import Entry, Num, Range, Sym, Term, fresh, number, substitute

LEADING = 20  # how many terms before the dots are looked at


def elided(before: Sequence[Term], last: Term, at: int) -> tuple[int, Range, Term]:
    """How many of the terms before the dots begin the series, its range, and its general term."""
    index = fresh(last.free.union(*(term.free for term in before)))
    start, end, body = _pattern(before[-1], last, index) if before else (None, last, last)
    if start is not None:
        taken = 1
        while taken < len(before) and start - taken >= 0:
            if before[-1 - taken] != substitute(body, {index: number(start - taken)}):
                break
            taken += 1
        # `x_1 + x_3 + …` does not go up by one, and `1 + … + n²` does not show its step.
        skips = taken < len(before) and _pattern(before[-1 - taken], last, index)[1:] == (end, body)
        by_rows = any(isinstance(t, Entry) and index in t.free for t in body.walk())
        if not skips and (by_rows or taken > 1 or (body == index and isinstance(end, Sym))):
            return taken, Range(index, number(start - taken + 1), end), body
        if not skips and len(before) > 1 and start == 2 and isinstance(end, Sym):
            return 1, Range(index, number(2), end), body  # `1 + x + x² + …`, `1 + 1/2 + …`
    raise Unreadable("the terms round these dots do not count up by one: write a \\sum", at)


def _pattern(first: Term, last: Term, index: Sym) -> tuple[int | None, Term, Term]:
    """The one whole number in `first` that has become something else in `last`."""
    changes: set[tuple[Term, Term]] = set()

    def general(a: Term, b: Term) -> Term:
        if a == b:
            return a
        if type(a) is type(b) and a.label == b.label and len(a.children) == len(b.children) > 0:
            return a.rebuilt(map(general, a.children, b.children))
        changes.add((a, b))
        return index

    body = general(first, last)
    if len(changes) == 1:
        start, end = changes.pop()
        if isinstance(start, Num) and not start.places:
            return int(start.value), end, body
    return None, last, last

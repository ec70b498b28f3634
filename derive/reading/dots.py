"""What the dots stand for in `x_1 + … + x_n` and `1 · 2 ⋯ n`."""

from collections.abc import Sequence
from itertools import takewhile

from derive.reading.limits import Unreadable
from derive.terms import ONE, Add, Entry, Mul, Neg, Num, Pow, Range, Sym, Term, fresh, number

LEADING = 20  # how many terms before the dots are looked at


def elided(before: Sequence[Term], last: Term, at: int) -> tuple[int, Range, Term]:
    """How many of the terms before the dots begin the series, its range, and its general term."""
    index = fresh(last.free.union(*(term.free for term in before)))
    patterns = [_pattern(term, last, index) for term in reversed(before)]
    if patterns and patterns[0]:
        start, end, body = patterns[0]
        alike = list(takewhile(lambda found: found and found[1:] == (end, body), patterns))
        steady = alike == [(start - k, end, body) for k in range(len(alike))]
        # Rows go up by one, but `1 + … + 2n` does not show its step, nor `1 + 2 + … + 2^n`.
        by_rows = any(isinstance(t, Entry) and index in t.free for t in body.walk())
        shown = by_rows or len(alike) > 1
        kinds = (Sym, Num, Add, Neg, Mul) if shown else (Sym, Num, Add, Neg)
        if steady and (shown or start <= 2) and all(isinstance(t, kinds) for t in end.walk()):
            return len(alike), Range(index, number(start - len(alike) + 1), end), body
    raise Unreadable("the terms round these dots do not count up by one: write a \\sum", at)


def _pattern(first: Term, last: Term, index: Sym) -> tuple[int, Term, Term] | None:
    """The one whole number in `first` that has become something else in `last`."""
    changes: set[tuple[Term, Term]] = set()

    def general(a: Term, b: Term) -> Term:
        if a == b:
            return a
        if isinstance(b, Pow) and not isinstance(a, Pow | Num):
            a = Pow(a, ONE)
        if type(a) is type(b) and a.label == b.label and len(a.children) == len(b.children) > 0:
            return a.rebuilt(map(general, a.children, b.children))
        changes.add((a, b))
        return index

    body = general(first, last)
    if len(changes) == 1:
        start, end = changes.pop()
        if isinstance(start, Num) and not start.places:
            return int(start.value), end, body
    return None

"""What the dots stand for in `x_1 + … + x_n` and `1 · 2 ⋯ n`."""

from collections.abc import Sequence
from itertools import takewhile
from math import prod

from derive.reading.conventions import COUNTS
from derive.reading.limits import Unreadable
from derive.reading.names.scope import Scope
from derive.reading.syntax.atoms import Atom
from derive.terms import (
    ONE,
    TWO,
    ZERO,
    Add,
    Div,
    Entry,
    Mul,
    Neg,
    Num,
    Pow,
    Range,
    Series,
    Sym,
    Term,
    add,
    constant,
    fresh,
    number,
    rewrite,
    substitute,
)
from derive.terms.sorts import total

Elided = tuple[int, Range, Term]
LEADING = 20  # how many terms before the dots are looked at


def elided(before: Sequence[Term], last: Term, at: int) -> Elided:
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
    if found := _by_last_term(before, last, index):
        return found
    raise Unreadable("the terms round these dots do not count up by one: write a \\sum", at)


def endless(before: Sequence[Term], at: int) -> tuple[int, Term]:
    """How many terms begin the series of `1 + x + x² + x³ + …`, and that series."""
    index = fresh(frozenset[Sym]().union(*(term.free for term in before)), "kjl")
    found = _pattern(before[-2], before[-1], index) if before[1:] else None
    if not found or found[1] != number(found[0] + 1) or found[2] == index:
        raise Unreadable("the terms before these dots do not count up by one: write a \\sum", at)
    return 2, Series((index,), (found[2],), (number(found[0]),))


def in_any_order(before: Sequence[Term], last: Term, dots: Atom, scope: Scope) -> Elided:
    """Summands and factors can also count down: `n, n − 1, …, 1` or `a, a − 1, …, a − k + 1`."""
    if found := _repeated(before, last, dots, scope):
        return found
    index = fresh(last.free.union(*(term.free for term in before)))
    for taken in range(2, len(before) + 1):
        top, *rest = before[-taken:]
        if rest != [Add((top, Neg(number(k)))) for k in range(1, taken)]:
            continue
        if isinstance(last, Num):
            return taken, Range(index, last, top), index
        if isinstance(last, Add) and last.args[0] == top:
            steps = (part.arg if isinstance(part, Neg) else Neg(part) for part in last.args[1:])
            return taken, Range(index, ZERO, add(*steps)), Add((top, Neg(index)))
    return elided(before, last, dots.at)


def _repeated(before: Sequence[Term], last: Term, dots: Atom, scope: Scope) -> Elided | None:
    """A text's `μ + μ + … + μ` has as many terms as its brace says, or else one for each row."""
    taken = len(list(takewhile(last.__eq__, reversed(before))))
    if not taken or "text" not in scope.habits or (not dots.mark and scope.choices.second("usual")):
        return None
    count = Sym(dots.mark) if dots.mark else scope.count()
    scope.choices.doubt("repeated", count)
    return taken, Range(fresh(last.free | count.free), ONE, count), last


def _by_last_term(before: Sequence[Term], last: Term, index: Sym) -> Elided | None:
    """In `1 + 3 + … + (2n − 1)`, the terms before the dots are the last one at n = 1 and n = 2."""
    counts = sorted(last.free.intersection(COUNTS), key=str)
    shown = [_worked_out(term) for term in before]
    if len(counts) != 1 or shown[-2:] == [ONE, TWO]:  # 1 + 2 + … could go up by one or double
        return None
    values = [_worked_out(substitute(last, {counts[0]: number(k)})) for k in range(LEADING)]
    for taken in range(len(shown), 1, -1):
        starts = [k for k in range(3) if values[k : k + taken] == shown[-taken:]]
        # A number that is left over in front would be a term that does not fit.
        if len(starts) == 1 and not any(constant(term) for term in shown[:-taken][-1:]):
            body = substitute(last, {counts[0]: index})
            return taken, Range(index, number(starts[0]), counts[0]), body
    return None


def _worked_out(term: Term) -> Term:
    """With each part that has only numbers as its value."""

    def value(part: Term) -> Term:
        numbers = [k for child in part.children if (k := constant(child)) is not None]
        match part, numbers if len(numbers) == len(part.children) else []:
            case Add(), [_, *_]:
                return number(sum(numbers))
            case Mul(), [_, *_]:
                return number(prod(numbers))
            case Div(), [top, bottom] if bottom:
                return number(top / bottom)
            case Pow(), [base, k] if k in range(LEADING) and base in range(-99, 100):
                return number(base ** int(k))
        return part

    return rewrite(term, value)


def _pattern(first: Term, last: Term, index: Sym) -> tuple[int, Term, Term] | None:
    """The whole number in `first` that has become something else in `last`, as have any in step."""
    changes: set[tuple[Term, Term]] = set()
    places: dict[Term, Term] = {}

    def general(a: Term, b: Term) -> Term:
        if a == b:
            return a
        if isinstance(b, Pow) and not isinstance(a, Pow | Num):
            a = Pow(a, ONE)
        if type(a) is type(b) and a.label == b.label and len(a.children) == len(b.children) > 0:
            return a.rebuilt(map(general, a.children, b.children))
        changes.add((a, b))
        return places.get(a, index)

    body = general(first, last)
    if not changes or not all(isinstance(a, Num) and not a.places for a, _ in changes):
        return None
    start, end = max(changes, key=lambda change: (constant(change[0]), str(change[1])))
    if len(changes) > 1:  # p₁ − p₀ + … + pₙ − pₙ₋₁
        if any(total([b, Neg(a)]) != total([end, Neg(start)]) for a, b in changes):
            return None
        places |= {a: total([index, a, Neg(start)]) for a, _ in changes}
        body = general(first, last)
    return int(constant(start) or 0), end, body

"""The small edits that turn a slip back into what the author meant."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import combinations

from derive.errors import DeriveError
from derive.kernel import Context, Counterexample, Exhausted, budget, judge
from derive.terms import (
    ONE,
    TWO,
    Add,
    Binder,
    Call,
    Derivative,
    Div,
    Entry,
    Mul,
    Neg,
    Num,
    Op,
    Pow,
    Relation,
    Sym,
    Term,
    add,
    call,
    constant,
    div,
    mul,
    neg,
    number,
    power,
    sub,
    substitute,
)

WORK = 1_500_000
SIGNS: dict[Op, tuple[Op, ...]] = {
    "<": ("≤", ">"), ">": ("≥", "<"), "≤": ("≥",), "≥": ("≤",), "=": (), "≠": (), "≈": (),
}  # fmt: skip
Edit = tuple[Term, str]


def suggest(
    context: Context, failure: Counterexample, holds: Callable[[Relation], bool]
) -> str | None:
    """The first edit that escapes the counterexample and can be proved."""
    with suppress(Exhausted), budget(WORK, 10):
        for edited, words in _candidates(context, failure):
            if (
                edited.left != edited.right
                and not _fails(context, edited, failure)
                and holds(edited)
            ):
                return f"it holds {words}"
    return None


def _fails(context: Context, statement: Relation, failure: Counterexample) -> bool:
    try:
        return bool(judge.counterexample(context, statement, failure.point))
    except Exhausted:
        raise
    except DeriveError:
        return False


def _candidates(context: Context, failure: Counterexample) -> Iterator[tuple[Relation, str]]:
    statement = failure.statement
    yield from _rounded(failure)
    for op in SIGNS[statement.op]:
        yield replace(statement, op=op), f"with {op} in place of {statement.op}"
    counts = sorted(context.counts, key=str)
    for kind in (_signs, _numbers, _swaps, _factors):
        for term, words in _everywhere(statement.right, kind, counts):
            yield replace(statement, right=term), words
        for term, words in _everywhere(statement.left, kind, counts):
            yield replace(statement, left=term), words


def numeral(term: Term) -> Num | None:
    """The digits of a number as it was written, without its sign."""
    size = term.arg if isinstance(term, Neg) else term
    return size if isinstance(size, Num) else None


def _rounded(failure: Counterexample) -> Iterator[tuple[Relation, str]]:
    """The left side's value, to as many places as the numeral on the right."""
    statement = failure.statement
    if (shown := numeral(statement.right)) and abs(failure.left) < 10**15:
        value = round(Fraction(float(failure.left)), shown.places)
        size = Num(abs(value), shown.places)
        right = Neg(size) if value < 0 else size
        yield replace(statement, right=right), f"with {right} in place of {statement.right}"
        if statement.op == "=" and right == statement.right:
            yield replace(statement, op="≈"), "with ≈ in place of ="


def _everywhere(
    term: Term, kind: Callable[[Term, list[Sym]], Iterator[Edit]], counts: list[Sym]
) -> Iterator[Edit]:
    yield from kind(term, counts)
    children = () if isinstance(term, Entry | Derivative) else term.children
    for k, child in enumerate(children):
        if not isinstance(term, Binder) or child is term.body:
            for edited, words in _everywhere(child, kind, counts):
                yield term.rebuilt((*children[:k], edited, *children[k + 1 :])), words


def _instead(old: Term, *news: Term) -> Iterator[Edit]:
    return ((new, f"with {new} in place of {old}") for new in news)


def _signs(term: Term, _: list[Sym]) -> Iterator[Edit]:
    if isinstance(term, Add):
        for k, part in enumerate(term.args):
            old, new, size = ("−", "+", part.arg) if isinstance(part, Neg) else ("+", "−", part)
            edited = Add((*term.args[:k], neg(part), *term.args[k + 1 :]))
            yield edited, f"with {new} in place of {old} before {size}"
    if isinstance(term, Neg):
        yield from _instead(term, term.arg)
    elif isinstance(term, Mul | Div | Binder):
        yield from _instead(term, Neg(term))


def _numbers(term: Term, counts: list[Sym]) -> Iterator[Edit]:
    if term in counts:
        yield from _instead(term, sub(term, ONE), add(term, ONE), sub(term, TWO))
    elif isinstance(term, Add) and len(term.args) == 2 and term.args[0] in counts:
        yield from _instead(term, term.args[0])
    elif isinstance(term, Num) and not term.places:
        near = (term.value + 1, term.value - 1, term.value * 2)
        yield from _instead(term, *(number(value) for value in near if value > 0))
    elif isinstance(term, Pow) and constant(term.exponent) is not None:
        yield from _instead(term, term.base)
    elif isinstance(term, Call) and term.name == "sqrt":
        yield from _instead(term, term.args[0])
    if isinstance(term, Sym | Entry | Binder | Add):
        yield from _instead(term, power(term, 2))


def _swaps(term: Term, _: list[Sym]) -> Iterator[Edit]:
    if isinstance(term, Div):
        yield from _instead(term, div(term.bottom, term.top), mul(term.top, term.bottom))
    if isinstance(term, Add | Mul | Div):
        names = [t for t in term.walk() if isinstance(t, Sym) and t in term.free]
        for a, b in combinations(names[:5], 2):
            yield substitute(term, {a: b, b: a}), f"with {a} and {b} swapped in {term}"


def _factors(term: Term, counts: list[Sym]) -> Iterator[Edit]:
    if isinstance(term, Mul):
        for k, factor in enumerate(term.args):
            yield mul(*term.args[:k], *term.args[k + 1 :]), f"without the factor {factor} in {term}"
    if isinstance(term, Div):
        yield from _instead(term, term.top, call("sqrt", term))
    if not isinstance(term, Neg):
        for factor in (TWO, *counts):
            yield from _instead(term, mul(factor, term), Div(term, factor))

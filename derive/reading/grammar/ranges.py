"""The indices that a sum binds, and the ranges that its limits give them."""

from derive.reading.conventions import ROW_LETTERS
from derive.reading.grammar.extremes import Extreme, Greatest, Least
from derive.reading.limits import Unreadable
from derive.reading.names.indices import free_letters, limits_of, summand_start
from derive.reading.names.scope import Scope, columns_at
from derive.reading.syntax.atoms import Atom, Row
from derive.terms import (
    INFINITY,
    ONE,
    ZERO,
    Add,
    Binder,
    Call,
    Mul,
    Neg,
    Pow,
    Product,
    Range,
    Series,
    Stack,
    Sum,
    Sym,
    Term,
    factors,
    fresh,
    substitute,
)

KINDS: dict[str, type[Binder]] = {
    "⋮": Stack,
    "Σ": Sum,
    "∏": Product,
    "max": Greatest,
    "min": Least,
}
_TURNED = {"<": ">", "≤": "≥", ">": "<", "≥": "≤", "≠": "≠"}


def bound_by(
    big: Atom, rest: Row, scope: Scope, free: frozenset[str], bound: frozenset[str]
) -> tuple[str, ...]:
    """The letters that the sum runs over, outermost first. `rest` is what follows it."""
    limits = limits_of(big)
    if limits.letters:
        return limits.letters
    if limits.condition:
        a, _, b = limits.condition
        new = tuple(letter for letter in (a, b) if letter not in bound)
        if len(new) == 2:
            new = tuple(letter for letter in new if letter not in free)
        if len(new) == 2 and a > b and b not in free_letters(rest, scope):
            return (a,)  # `j ≠ i` speaks of one i, where `i ≠ j` speaks of pairs
        if not new or (len(new) == 2 and a > b):
            raise Unreadable("show which index this sum runs over: _{j=1, j \\ne i}^n", big.at)
        return new
    start = summand_start(rest)
    bare = next((k for k, a in enumerate(start) if a.kind != "big" or a.below), len(start))
    shown = free_letters(start[bare:], scope, as_values=False) or free_letters(start[bare:], scope)
    new = tuple(sorted(shown - bound or shown))
    if len(new) > 1 + bare:
        raise Unreadable(f"this sum could run over {' or '.join(new)}: write its index", big.at)
    if new:
        return new[:1]
    return (fresh({Sym(letter) for letter in free | bound | free_letters(rest, scope)}).base,)


def summed(
    big: Atom, indices: list[Sym], lower: Term | None, upper: Term | None, body: Term, scope: Scope
) -> Term:
    """The sum or product of the body, with any limits that are missing filled in."""
    if big.mark or (upper and not big.below and not isinstance(upper, Sym)):
        raise Unreadable("write the limits of this sum", big.at)
    kind, ranges = KINDS[big.text], {}
    for index in indices:
        if upper is None and (is_over_values(index, body) or _is_series(index, body)):
            raise Unreadable("this sum is not over rows: write both of its limits", big.at)
        rows = scope.rows(index, body, big.at) if upper is None else Range(index, ONE, upper)
        ranges[index.base] = Range(index, lower or rows.lower, rows.upper)
    if condition := limits_of(big).condition:
        a, sign, b = condition
        if a not in ranges and b not in ranges:
            raise Unreadable("this condition is not about the index of the sum", big.at)
        if a not in ranges or (b in ranges and indices[-1].base == b):
            a, sign, b = b, _TURNED[sign], a
        if sign == "≠" and issubclass(kind, Extreme):
            raise Unreadable("write this in two parts, before and after the row", big.at)
        if sign == "≠":
            others = Add((ONE, Neg(Call("delta", (Sym(condition[0]), Sym(condition[2]))))))
            apart = Call("≠", (Sym(condition[0]), Sym(condition[2])))
            body = weighted(big, others if kind is Sum else apart, body)
        else:
            ranges[a] = _restricted(ranges[a], sign, Sym(b))
    for over in reversed(ranges.values()):
        if over.upper != INFINITY:
            body = kind(over, body)
        elif kind is Sum and INFINITY not in over.lower.walk():
            body = Series((over.index,), (body,), (over.lower,))
        elif kind is Sum and over.lower == Neg(INFINITY):
            halves = (body, ZERO), (substitute(body, {over.index: Neg(over.index)}), ONE)
            body = Add(tuple(Series((over.index,), (half,), (first,)) for half, first in halves))
        else:
            raise Unreadable("of what never ends, only a sum is read", big.at)
    return body


def weighted(big: Atom, chosen: Term, body: Term) -> Term:
    """The body where the event holds, and elsewhere what changes no sum or product."""
    if big.text == "∏":
        return Call("cases", (body, chosen, ONE))
    return Mul((chosen, *factors(body)))


def is_over_values(index: Sym, body: Term) -> bool:
    """`Σ_x x P(X = x)`, which is read as a sum over any list of values."""
    return index.base[0] not in ROW_LETTERS | {"n"} and not columns_at(index, body)


def _is_series(index: Sym, body: Term) -> bool:
    """`Σ_k r^k` or `Σ_k C(n, k)`, which custom starts at 0 and may never end."""
    counted = [part.exponent for part in body.walk() if isinstance(part, Pow)]
    counted += [p for p in body.walk() if isinstance(p, Call) and p.name in ("binom", "factorial")]
    return not columns_at(index, body) and any(index in part.free for part in counted)


def _restricted(over: Range, sign: str, other: Sym) -> Range:
    if sign in "<≤":
        return Range(over.index, over.lower, other if sign == "≤" else Add((other, Neg(ONE))))
    return Range(over.index, other if sign == "≥" else Add((other, ONE)), over.upper)

"""The indices that a sum binds, and the ranges that its limits give them."""

from derive.reading.atoms import Atom, Row
from derive.reading.indices import head, limits_of, loose
from derive.reading.limits import Unreadable
from derive.reading.scope import Scope
from derive.terms import ONE, Add, Call, Mul, Neg, Product, Range, Sum, Sym, Term, factors, fresh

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
        if len(new) == 2 and a > b and b not in loose(rest, scope):
            return (a,)  # `j ≠ i` speaks of one i, where `i ≠ j` speaks of pairs
        if not new or (len(new) == 2 and a > b):
            raise Unreadable("show which index this sum runs over: _{j=1, j \\ne i}^n", big.at)
        return new
    start = head(rest)
    bare = next((k for k, a in enumerate(start) if a.kind != "big" or a.below), len(start))
    shown = loose(start[bare:], scope, as_values=False) or loose(start[bare:], scope)
    new = tuple(sorted(shown - bound or shown))
    if len(new) > 1 + bare:
        raise Unreadable(f"this sum could run over {' or '.join(new)}: write its index", big.at)
    if new:
        return new[:1]
    return (fresh({Sym(letter) for letter in free | bound | loose(rest, scope)}).base,)


def summed(
    big: Atom, indices: list[Sym], lower: Term | None, upper: Term | None, body: Term, scope: Scope
) -> Term:
    """The sum or product of the body, with any limits that are missing filled in."""
    if big.mark:
        raise Unreadable("write the limits of this sum", big.at)
    kind, ranges = Sum if big.text == "Σ" else Product, {}
    for index in indices:
        rows = scope.rows(index, body, big.at) if upper is None else Range(index, ONE, upper)
        ranges[index.base] = Range(index, lower or rows.lower, rows.upper)
    if condition := limits_of(big).condition:
        a, sign, b = condition
        if a not in ranges and b not in ranges:
            raise Unreadable("this condition is not about the index of the sum", big.at)
        if a not in ranges or (b in ranges and indices[-1].base == b):
            a, sign, b = b, _TURNED[sign], a
        if sign == "≠" and kind is Product:
            raise Unreadable("write this as two products, before and after the row", big.at)
        if sign == "≠":
            others = Add((ONE, Neg(Call("delta", (Sym(condition[0]), Sym(condition[2]))))))
            body = Mul((others, *factors(body)))
        else:
            ranges[a] = _restricted(ranges[a], sign, Sym(b))
    for over in reversed(ranges.values()):
        body = kind(over, body)
    return body


def _restricted(over: Range, sign: str, other: Sym) -> Range:
    if sign in "<≤":
        return Range(over.index, over.lower, other if sign == "≤" else Add((other, Neg(ONE))))
    return Range(over.index, other if sign == "≥" else Add((other, ONE)), over.upper)

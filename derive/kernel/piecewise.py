"""Events, which are 1 or 0, and the terms that choose by them.

Core terms keep Kronecker's delta, the event a > b, and cases(value, event, otherwise).
"""

from collections.abc import Callable
from dataclasses import replace

from derive.kernel.limits import Rejected
from derive.kernel.unknowns import is_entire
from derive.terms import (
    ONE,
    ZERO,
    Add,
    Binder,
    Bound,
    Call,
    Entry,
    Mul,
    Neg,
    Relation,
    Sym,
    Term,
    call,
)

JUMPS = {"delta", ">", "cases", "whole", "exists", "definiteness"}


def _not(event: Term) -> Term:
    return Add((ONE, Neg(event)))


EVENTS: dict[str, Callable[..., Term]] = {
    "=": lambda a, b: call("delta", a, b),
    "≠": lambda a, b: _not(call("delta", a, b)),
    "<": lambda a, b: call(">", b, a),
    "≤": lambda a, b: _not(call(">", a, b)),
    "≥": lambda a, b: _not(call(">", b, a)),
    "and": lambda *events: Mul(events),
    "or": lambda *events: _not(Mul(tuple(map(_not, events)))),
}


def _is_event(term: Term) -> bool:
    match term:
        case Call("and" | "or", parts) | Mul(parts):
            return all(map(_is_event, parts))
        case Add((one, Neg(event))):
            return one == ONE and _is_event(event)
    return isinstance(term, Call) and term.name in {*EVENTS, "delta", ">", "whole"}


def stated(event: Term) -> list[Relation]:
    """The relations which say that a core event holds."""
    match event:
        case Mul(parts):
            return [relation for part in parts for relation in stated(part)]
        case Call(">" | "delta" as name, (a, b)):
            return [Relation(a, ">" if name == ">" else "=", b)]
        case Add((one, Neg(Call(">" | "delta" as name, (a, b))))) if one == ONE:
            return [Relation(a, "≤" if name == ">" else "≠", b)]
    return [Relation(event, "=", ONE)]


def two_way(args: tuple[Term, ...]) -> Term | None:
    """Longer cases as one choice inside another. With no "otherwise", the last is undefined."""
    if len(args) == 1:
        return args[0]
    if not _is_event(args[1]):
        raise Rejected(f"{args[1]} is not a condition")
    if len(args) == 3:
        return None
    rest = args[2:] and Call("cases", args[2:])
    return call("cases", *args[:2], rest or call("ln", ZERO))


def is_continuous(term: Term, x: Sym) -> bool:
    """Whether a core term is visibly continuous in x wherever it is defined."""
    if x not in term.free or is_entire(term, [x]):
        return True
    jumps = isinstance(term, Bound) or (isinstance(term, Call) and term.name in JUMPS)
    counts = term.children[:2] if isinstance(term, Binder) else ()
    counts = term.args if isinstance(term, Entry) else counts
    if jumps or any(x in count.free for count in counts):
        return False
    return all(is_continuous(child, x) for child in term.children)


def guarded(condition: Relation, event: Term, holds: bool) -> Relation:
    """The condition, only where the event holds, or only where it does not."""
    sides = condition.left, condition.right
    met = call(">", *sides) if condition.op == ">" else EVENTS[condition.op](*sides)
    choice = call("cases", met, event, ONE) if holds else call("cases", ONE, event, met)
    return replace(condition, left=choice, op="=", right=ONE)

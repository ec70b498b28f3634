"""Events, which are 1 or 0, and the terms that choose by them.

Core terms keep Kronecker's delta, the event a > b, and cases(value, event, otherwise).
"""

from collections.abc import Callable
from dataclasses import replace

from derive.kernel.limits import Rejected
from derive.terms import ONE, ZERO, Add, Call, Mul, Neg, Relation, Term, call

JUMPS = {"delta", ">", "cases"}  # the core functions that are not continuous where defined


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


def guarded(condition: Relation, event: Term, holds: bool) -> Relation:
    """The condition, only where the event holds, or only where it does not."""
    met = call(condition.op, condition.left, condition.right)
    choice = call("cases", met, event, ONE) if holds else call("cases", ONE, event, met)
    return replace(condition, left=choice, op="=", right=ONE)

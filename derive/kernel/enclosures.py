"""Balls that enclose integrals over finite intervals, by Arb's rigorous quadrature."""

from collections.abc import Callable
from functools import reduce
from itertools import count
from operator import add, mul
from typing import Any

from flint import acb, arb

from derive.kernel.limits import spend
from derive.terms import Add, Binder, Bound, Call, Div, Integral, Mul, Neg, Pow, Term, constant

MAX_VALUES = 2000  # of the body


def enclosure(term: Integral, value: Callable[[Term], Any]) -> Any:
    """A ball round an integral whose other parts have this value. It is not finite if Arb fails.

    Each function insists on being analytic on its ball, so a finite result also shows that the
    body is defined all along the interval.
    """
    (x,), calls = term.variables, count()
    varying = [part for part in term.body.walk() if x in part.free]
    if any(isinstance(part, Binder | Bound) or part.label == "cases" for part in varying):
        return arb("nan")
    parts = (term.body, *(child for part in varying for child in part.children))
    fixed = {part: acb(value(part)) for part in parts if x not in part.free}

    def at(part: Term, z: Any, analytic: bool) -> Any:
        if x not in part.free:
            return fixed[part]
        args = [at(child, z, analytic) for child in part.children]
        match part:
            case Add() | Mul():
                return reduce(add if isinstance(part, Add) else mul, args)
            case Neg():
                return -args[0]
            case Div():
                return args[0] / args[1]
            case Pow(_, exponent) if (k := constant(exponent)) is not None and k.denominator == 1:
                return args[0] ** int(k) if args[0].is_finite() else args[0]
            case Pow():
                return (args[1] * args[0].log(analytic=True)).exp()
            case Call("ln"):
                return args[0].log(analytic=True)
            case Call("abs"):
                return args[0].real_abs(analytic=analytic)
            case Call("exp" | "sin" | "cos" | "erf" as name):
                return getattr(args[0], name)() if args[0].is_finite() else args[0]
        return z if part == x else acb("nan")

    def body(z: Any, analytic: bool) -> Any:
        next(calls)  # Arb cannot pass on an exception, so the work is charged afterwards
        return at(term.body, z, analytic)

    start, end = (acb(value(end)) for end in term.outer)
    if not all(body(z, False).is_finite() for z in (start, end)):
        return arb("nan")
    found = acb.integral(body, start, end, eval_limit=MAX_VALUES)
    spend(2 * len(varying) * next(calls))
    return found.real if found.is_finite() else arb("nan")

"""A numerical evaluator of terms as written, which shares no code with the kernel.

Integrals are by quadrature, limits by coming close, series by adding up, and extremes by a scan.
Where that settles nothing, it raises `Unsure`.
"""

import math
import operator
from functools import reduce
from itertools import pairwise

import mpmath
from scipy import integrate, optimize

from derive import terms as t

mp = mpmath.mp.clone()
mp.dps = 150  # for limits, where much cancels
TOLERANCE = 1e-6
CORNERS = (-2, -1, -0.5, 0, 0.5, 1, 2, 3)  # where generated bodies may bend
NAMES = {"ln": "log", "arcsin": "asin", "arctan": "atan", "Gamma": "gamma", "arccos": "acos"}
SIGNS = {
    "=": operator.eq, "≠": operator.ne, "<": operator.lt, "≤": operator.le, ">": operator.gt,
    "≥": operator.ge,
}  # fmt: skip


class Unsure(Exception):
    """The term is undefined or diverges, or the numbers are too hard to tell."""


def value(term, point, lib=math):
    """In floats, or with `mp` in many digits. `point` maps names to numbers."""
    try:
        found = _value(term, point, lib)
    except (ArithmeticError, ValueError) as error:
        raise Unsure from error
    if isinstance(found, complex | mp.mpc) or found != found:
        raise Unsure
    return found


def _value(term, point, lib):
    match term:
        case t.Num(exact):
            return (float if lib is math else mp.mpf)(exact.numerator) / exact.denominator
        case t.Const(name):
            return +getattr(lib, name)
        case t.Sym():
            return point[term] if lib is math else mp.mpf(point[term])
        case t.Binder(over, body):
            first, last = (round(value(end, point)) for end in (over.lower, over.upper))
            rows = [value(body, point | {over.index: k}, lib) for k in range(first, last + 1)]
            return sum(rows) if isinstance(term, t.Sum) else math.prod(rows)
        case t.Derivative(body, (x,)):
            up, down = (value(body, point | {x: point[x] + h}) for h in (1e-5, -1e-5))
            return (up - down) / 2e-5
        case t.Bound():
            return WAYS[type(term)](term, point)
    args = [value(child, point, lib) for child in term.children]
    match term:
        case t.Add() | t.Mul():
            return reduce(operator.add if isinstance(term, t.Add) else operator.mul, args)
        case t.Neg():
            return -args[0]
        case t.Div():
            return args[0] / args[1]
        case t.Pow():
            return _tame(args[1], args[0] ** args[1] if abs(args[1]) < 1e90 else None)
        case t.Call("abs"):
            return abs(args[0])
        case t.Call("binom"):
            return math.prod((args[0] - j) / (j + 1) for j in range(round(args[1])))
        case t.Call("factorial"):
            return lib.gamma(args[0] + 1)
        case t.Call(name) if name in SIGNS:
            return int(SIGNS[name](*args))
    return _tame(
        args[0],
        getattr(lib, NAMES.get(term.name, term.name))(args[0])
        if abs(args[0]) < 1e90 or term.name in ("ln", "arctan", "sqrt")
        else None,
    )


def _tame(argument, result):
    if result is None:
        raise Unsure(f"{argument} is too large")
    return result


def _function(term, point, lib=math):
    return lambda x: value(term.body, point | {term.variables[0]: x}, lib)


def _integral(term, point):
    start, end = (value(end, point) for end in term.outer)
    low, high = sorted((start, end))
    cuts, body = [low, *(c for c in CORNERS if low < c < high), high], _function(term, point)

    def careful(x):
        try:
            return body(x)
        except Unsure:  # a float may overflow on the way
            return float(_function(term, point, mp)(x))

    pieces = [
        integrate.quad(careful, a, b, full_output=True, epsabs=1e-10, epsrel=1e-10, limit=200)
        for a, b in pairwise(cuts)
    ]
    if any(len(piece) > 3 and "diverg" in piece[3] for piece in pieces):
        raise Unsure
    if not sum(piece[1] for piece in pieces) < TOLERANCE / 10 * (
        1 + abs(sum(p[0] for p in pieces))
    ):
        raise Unsure
    return sum(piece[0] for piece in pieces) * (1 if start < end else -1)


def _limit(term, point):
    target, side = (value(part, point, mp) for part in term.outer)
    body, found = _function(term, point, mp), []
    for sign in (1, -1) if not side and mp.isfinite(target) else (side,):
        steps = [mp.mpf(10) ** k for k in (20, 30)]
        near = [target + sign / s if mp.isfinite(target) else mp.sign(target) * s for s in steps]
        try:
            found += [float(body(x)) for x in near]
        except Unsure as error:
            if error.args:
                raise
    if not found or not max(found) - min(found) < TOLERANCE / 10:
        raise Unsure
    return found[-1]


def _series(term, point):
    first, body = round(value(term.outer[0], point)), _function(term, point, mp)
    rows = [body(k) for k in range(first, first + 120)]
    if not max(map(abs, rows[-5:])) < 1e-10:
        raise Unsure
    return float(sum(rows))


def _extreme(term, point):
    """The best of a grid, polished. It is unsure of one far out, and of a point with a rival."""
    sign = 1 if isinstance(term, t.Minimum | t.ArgMin) else -1

    def height(x):
        there = point | {term.variables[0]: x}
        try:
            inside = all(value(event, there) for event in term.inner[1:])
            return sign * value(term.body, there) if inside else math.inf
        except Unsure:
            return math.inf

    grid = sorted((k / 24 for k in range(-720, 721)), key=height)
    best = grid[0]
    near = {"bounds": (best - 1 / 24, best + 1 / 24), "options": {"xatol": 1e-12}}
    polished = optimize.minimize_scalar(lambda x: min(height(x), 1e30), **near).x
    best = min(best, float(polished), key=height)
    rival = next(x for x in grid if abs(x - best) > 0.2)
    at_open_edge = abs(best - round(best)) < 1e-4 and height(round(best)) == math.inf
    if abs(best) > 29 or height(best) == math.inf or at_open_edge:
        raise Unsure
    if term.is_point and height(rival) - height(best) < TOLERANCE:
        raise Unsure
    return best if term.is_point else sign * height(best)


WAYS = {t.Integral: _integral, t.Limit: _limit, t.Series: _series}
WAYS |= dict.fromkeys((t.Minimum, t.Maximum, t.ArgMin, t.ArgMax), _extreme)


def agree(left, right, slack=1):
    return abs(left - right) <= slack * TOLERANCE * (1 + abs(left))


def holds(relation, point):
    left, right = value(relation.left, point), value(relation.right, point)
    return agree(left, right, 10) if relation.op == "=" else SIGNS[relation.op](left, right)

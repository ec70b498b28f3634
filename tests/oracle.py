"""An evaluator of terms as written, which shares no code with the kernel.

It works in fractions, and in 200-digit mpmath where a value is not rational. Derivatives are
difference quotients with a tiny step.
"""

import operator
import random
from contextlib import suppress
from fractions import Fraction
from functools import reduce

import mpmath

from derive import terms as t

mp = mpmath.mp.clone()
mp.dps = 200
STEP = Fraction(1, 10**40)
TOLERANCE = Fraction(1, 10**30)


class Undefined(Exception):
    pass


class OutOfRange(Undefined):
    """Too large or too small for the oracle to resolve."""


def _real(x):
    return mp.mpf(x.numerator) / x.denominator


def _fraction(x):
    if not isinstance(x, mp.mpf) or not mp.isfinite(x):
        raise Undefined
    if x and abs(mp.mag(x)) > 200:
        raise OutOfRange
    sign, mantissa, exponent, _ = x._mpf_
    return (-1) ** sign * int(mantissa) * Fraction(2) ** int(exponent)


def _snap(x):
    """Rounding noise is not a sign."""
    return Fraction(0) if abs(x) < Fraction(1, 10**150) else x


def _power(base, exponent):
    base = _snap(base)
    if base == 0 and exponent < 0:
        raise Undefined
    if exponent.denominator == 1 and abs(exponent) < 500:
        return base**exponent
    return _fraction(mp.power(_real(base), _real(exponent)))


def _divide(top, bottom):
    if not _snap(bottom):
        raise Undefined
    return top / bottom


def _ln(x):
    return _fraction(mp.log(_real(_snap(x))))


def _root(x, k):
    return -_power(-x, 1 / k) if x < 0 and k % 2 == 1 else _power(x, _divide(Fraction(1), k))


FUNCTIONS = {
    "ln": _ln,
    "log": lambda x, base: _divide(_ln(x), _ln(base)),
    "sqrt": lambda x: _power(x, Fraction(1, 2)),
    "root": _root,
    "abs": abs,
    "whole": lambda x: Fraction(not _snap(x - round(x))),
    "max": max,
    "min": min,
    "sgn": lambda x: Fraction((_snap(x) > 0) - (_snap(x) < 0)),
    "delta": lambda a, b: Fraction(not _snap(a - b)),
}
MPMATH_NAMES = {"arcsin": "asin", "arccos": "acos", "arctan": "atan", "binom": "binomial"}
MPMATH_NAMES |= {"Phi": "ncdf", "Gamma": "gamma"}


class World:
    """Values of scalars, keyed by symbol, and of cells, keyed by (symbol, rows)."""

    def __init__(self, point, givens=(), draw=None, reals=()):
        self.point, self.draw, self.reals = dict(point), draw, reals
        self.definitions = {g.name: g for g in givens if isinstance(g, t.Definition)}
        for data in (g for g in givens if isinstance(g, t.Data)):
            self.point |= {(data.name, (k,)): v for k, v in enumerate(data.values, 1)}
        self.known = {}

    def cell(self, key, local):
        if key in local:
            return local[key]
        if key not in self.point:
            self.point[key] = self.draw(key)
        found = self.point[key]
        return self.value(found) if isinstance(found, t.Term) else Fraction(found)

    def whole(self, term, local):
        found = self.value(term, local)
        if found.denominator != 1:
            raise Undefined
        return int(found)

    def rows(self, over, local):
        lower, upper = self.whole(over.lower, local), self.whole(over.upper, local)
        if upper < lower - 1:
            raise Undefined
        return [local | {over.index: Fraction(k), None: (*local.get(None, ()), over.index)}
                for k in range(lower, upper + 1)]  # fmt: skip

    def value(self, term, local=None):
        local = local or {}
        indices = local.get(None, ())
        key = (
            term,
            *((k, v) for k, v in local.items() if k and (k not in indices or k in term.free)),
        )
        if key not in self.known:
            self.known[key] = self.compute(term, local)
        return self.known[key]

    def defined(self, name, args, local):
        definition = self.definitions[name]
        outer = {k: v for k, v in local.items() if k and k not in local.get(None, ())}
        return self.value(
            definition.body, outer | dict(zip(definition.head.children, args, strict=False))
        )

    def compute(self, term, local):
        match term:
            case t.Num():
                return term.value
            case t.Const():
                return _fraction(+getattr(mp, term.name))
            case t.Sym():
                if term not in local and term in self.definitions:
                    return self.defined(term, (), local)
                return self.cell(term, local)
            case t.Entry() | t.Apply():
                args = tuple(self.value(arg, local) for arg in term.args)
                if term.name in self.definitions and (term.name, args) not in local:
                    return self.defined(term.name, args, local)
                return self.cell((term.name, tuple(map(int, args))), local)
            case t.Binder():
                values = [self.value(term.body, row) for row in self.rows(term.over, local)]
                if isinstance(term, t.Product):
                    return reduce(operator.mul, values, Fraction(1))
                total = sum(values, Fraction(0))
                return _divide(total, len(values)) if isinstance(term, t.Mean) else total
            case t.Derivative():
                self.value(term.body, local)
                return self.slope(term.body, term.variables, local)
            case t.At():
                values = (self.value(value, local) for value in term.values)
                return self.value(term.body, local | dict(zip(term.variables, values, strict=True)))
        args = [self.value(child, local) for child in term.children]
        match term:
            case t.Add():
                return sum(args)
            case t.Mul():
                return reduce(operator.mul, args)
            case t.Neg():
                return -args[0]
            case t.Div():
                return _divide(*args)
            case t.Pow():
                real = any(p in self.reals or isinstance(p, t.Div) for p in term.exponent.walk())
                if real and term.exponent.free and args[0] <= 0:
                    raise Undefined  # a power with a real exponent needs a positive base
                return _power(*args)
        if term.name in FUNCTIONS:
            return FUNCTIONS[term.name](*args)
        try:
            return _fraction(getattr(mp, MPMATH_NAMES.get(term.name, term.name))(*map(_real, args)))
        except (ValueError, ZeroDivisionError):
            raise Undefined from None

    def slope(self, body, variables, local):
        if not variables:
            return self.value(body, local)
        variable, *others = variables
        name = variable.base if isinstance(variable, t.Pow) else variable
        key = name
        if isinstance(name, t.Entry):
            key = name.name, tuple(self.whole(arg, local) for arg in name.args)
        here = self.value(name, local)
        up, middle, down = (
            self.slope(body, others, local | {key: here + h}) for h in (STEP, 0, -STEP)
        )
        if abs(up + down - 2 * middle) > (STEP + abs(up - down)) / 10**10:
            raise Undefined  # a corner or a cusp: the slopes on its two sides differ
        return _divide(up - down, 2 * STEP if name is variable else 4 * STEP * here)

    def holds(self, relation, local=None, rows=None):
        local, rows = local or {}, relation.rows if rows is None else rows
        if rows:
            each = [self.holds(relation, row, rows[1:]) for row in self.rows(rows[0], local)]
            return all(each)
        left, right = self.value(relation.left, local), self.value(relation.right, local)
        if relation.op == "≈":
            places = max(n.places for n in relation.right.walk() if isinstance(n, t.Num))
            return abs(left - right) <= Fraction(1, 2 * 10**places)
        exact = max(left.denominator, right.denominator) < 10**30
        gap = 0 if not exact and abs(left - right) <= TOLERANCE * (1 + abs(left)) else left - right
        return {"=": gap == 0, "≠": gap != 0, "<": gap < 0, "≤": gap <= 0, ">": gap > 0,
                "≥": gap >= 0}[relation.op]  # fmt: skip


def value(term, point, givens=()):
    return World(point, givens).value(term)


def holds(relation, point, givens=()):
    return World(point, givens).holds(relation)


def _meet(world, equations, rng):
    """Move one value for each equation until all hold, by Newton's method in fractions."""
    cells = [c for c, v in world.point.items() if isinstance(v, Fraction)]
    rows = [(h, row) for h in equations for row in (world.rows(h.rows[0], {}) if h.rows else [{}])]

    def gaps(shift):
        world.point, world.known = {**start, **{c: start[c] + d for c, d in shift.items()}}, {}
        return [_real(world.value(h.left, row) - world.value(h.right, row)) for h, row in rows]

    scalars = [c for c in cells if isinstance(c, t.Sym)]
    moved = scalars if len(scalars) >= len(rows) and rng.random() < 0.5 else cells
    moved = rng.sample(moved, min(len(moved), len(rows) + 1))
    for _ in range(12):
        start = dict(world.point)
        here = mp.matrix(gaps({}))
        if mp.norm(here) < mp.mpf(10) ** -70 or not moved:
            return
        slopes = mp.matrix([list(mp.matrix(gaps({c: STEP})) - here) for c in moved]).T / _real(STEP)
        damped = slopes * slopes.T + mp.eye(len(rows)) * mp.mpf(10) ** -60
        move = slopes.T * mp.lu_solve(damped, -here)
        gaps(
            {
                c: Fraction(round(_fraction(d) * 10**100), 10**100)
                for c, d in zip(moved, move, strict=True)
            }
        )
    raise Undefined


def check_theorem(theorem, wanted=3, seed=0, vacuous=False, witness=None):
    """Assert that the theorem holds at random points that meet its context. Returns how many.

    It fails if it meets none, unless the caller counts those cases itself.
    """
    context, rng, met = theorem.context, random.Random(seed), 0
    givens = (*context.definitions, *context.data)
    equations = [h for h in context.hypotheses if h.op == "=" and len(h.rows) < 2]
    parts = (part for fact in (*context.hypotheses, *context.conditions) for part in fact.walk())
    whole = {name for part in parts if part.label == "whole" for name in part.free}
    equations = [h for h in equations if h.left.label != "whole"]
    for trial in range(12 * wanted):
        top, flat = rng.choice([(1, 9), (1, 9), (-9, 9)]), trial % 4 == 3
        size, shared = rng.choice([3, 4, 5, 2, 1]), {}

        def draw(cell, top=top, flat=flat, size=size, shared=shared):
            if cell in context.counts:
                return size
            if (cell if isinstance(cell, t.Sym) else cell[0]) in whole:
                return rng.randint(0, size)
            fresh = Fraction(rng.randint(*top), rng.choice([1, 2, 3, 10]))
            return shared.setdefault(cell[0], fresh) if flat and isinstance(cell, tuple) else fresh

        world = World({}, givens, draw)
        try:
            if not all([world.holds(h) for h in equations]):  # noqa: C419
                _meet(world, equations, rng)
            if not all(world.holds(h) for h in (*context.hypotheses, *context.conditions)):
                continue
        except (Undefined, ZeroDivisionError):
            continue
        with suppress(Undefined if equations else OutOfRange):  # Newton may stop just outside
            assert world.holds(theorem.statement), f"{theorem} fails at {world.point}"
            met += 1
        if met == wanted:
            break
    if witness and not met:  # such givens as Σx² = 0 are met by no random point
        world = World(witness.point, givens, draw=lambda cell: 1)
        assert all(map(world.holds, (*context.hypotheses, *context.conditions, theorem.statement)))
        met = 1
    assert met or vacuous, f"no point meets the context of {theorem}"
    return met

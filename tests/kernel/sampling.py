"""Random terms, and a check of the kernel's account of a term against the oracle's."""

import random
from contextlib import suppress
from fractions import Fraction
from functools import cache

from derive.kernel import Context
from derive.terms import (
    ONE,
    PI,
    ZERO,
    Add,
    Derivative,
    Div,
    Entry,
    Mean,
    Mul,
    Neg,
    Pow,
    Product,
    Range,
    Relation,
    Sum,
    Sym,
    add,
    call,
    number,
)
from tests import oracle

A, B, N, X, Y = map(Sym, "abnxy")
VALUES = [Fraction(v) for v in ("-2", "-1", "-1/2", "0", "0", "1/3", "1", "1", "2", "3")]
UNARY = ["abs", "abs", "sqrt", "ln", "exp", "sgn", "sin", "cos", "arctan", "arcsin", "tanh"]
CLOSE = Fraction(1, 10**25)


def whole(rng, indices):
    """A whole number, which may be zero or negative."""
    k = rng.choice([N, *indices, *indices, *indices[-1:]])
    shift = number(rng.choice([-2, -1, 1]))
    return rng.choice([k, k, k, k, add(k, shift), add(k, shift), ONE, Mul((k, k)), add(N, Neg(k))])


def span(rng, indices):
    """A range, which may be empty, or depend on outer indices."""
    lower = rng.choice([ONE, ONE, ONE, ZERO, number(2), number(-1), whole(rng, indices)])
    upper = rng.choice([N, N, add(N, Neg(ONE)), number(2), whole(rng, indices)])
    return Range(Sym(rng.choice("ijk")), lower, upper)


def term(rng, depth, indices=()):
    def part():
        return term(rng, rng.randrange(max(0, depth - 2), depth), indices)

    def binder(kind):
        over = span(rng, indices)
        return kind(over, term(rng, depth - 1, (*indices, over.index)))

    if not depth:
        row = whole(rng, indices)
        small = rng.choice([*map(number, VALUES), PI])
        return rng.choice(
            [A, A, B, row, small, Entry(X, (row,)), Entry(rng.choice([X, Y]), (row,))]
        )
    return rng.choice([
        *[lambda: Add((part(), part())), lambda: Mul((part(), part())), lambda: binder(Sum)] * 3,
        *[lambda: call(rng.choice(UNARY), part())] * 4,
        *[lambda: Div(part(), part()), lambda: Add((part(), Neg(part())))] * 2,
        lambda: Pow(part(), number(Fraction(rng.choice([-2, -1, 0, 1, 2, 3]), rng.randint(1, 3)))),
        lambda: Pow(part(), whole(rng, indices)),
        lambda: Pow(part(), rng.choice([A, B])),
        lambda: call("root", part(), number(rng.choice([3, 4, -3]))),
        lambda: call(rng.choice(["max", "min", "delta"]), part(), part()),
        lambda: Mul((call("delta", whole(rng, indices), whole(rng, indices)), part())),
        lambda: binder(rng.choice([Product, Product, Mean])),
        lambda: Derivative(part(), (rng.choice([A, A, Entry(X, (whole(rng, indices),))]),)),
    ])()  # fmt: skip


def hypothesis(rng):
    rows = rng.choice([(), (span(rng, ()),)])
    left = term(rng, rng.choice([0, 0, 1, 1, 2]), tuple(row.index for row in rows))
    right = rng.choice([ZERO, ZERO, ZERO, ONE, number(2)])
    return Relation(left, rng.choice("=≠<≤>>≥≥"), right, rows)


def worlds(context, tries):
    """Small points that meet the context, by the oracle's account. Many have zeros and ties."""
    named, facts = (*context.definitions, *context.data), (*context.conditions, *context.hypotheses)
    return filter(None, (_world(named, facts, context.counts, seed) for seed in range(tries)))


@cache
def _world(named, facts, counts, seed):
    rng = random.Random(seed)
    pool = rng.choice([VALUES, VALUES, VALUES[3:], VALUES[5:], VALUES[:5]])
    world = oracle.World({}, named, lambda c: rng.choice([1, 1, 2, 3, 4] if c in counts else pool))
    with suppress(oracle.Undefined):
        return world if all(map(world.holds, facts)) else None


def check(written, givens=(), tries=40):
    """Wherever the kernel says that the term is defined, it is, with the kernel's value and sign.

    Returns the number of points that were compared.
    """
    context = Context(givens).about(written)
    core = context.unfold(written)
    signs, form = context.algebra.evident(core), context.algebra.form(core)
    signs &= context.algebra.signs(form)
    return _compare(written, form.term, signs, tuple(worlds(context, tries)))


@cache
def _compare(written, normal, signs, points):
    compared = 0
    for world in points:
        with suppress(oracle.OutOfRange):
            expected, place = world.value(written), (written, world.point)
            slack = CLOSE * (1 + abs(expected))
            assert abs(world.value(normal) - expected) <= slack, place
            assert any(s * expected > 0 if s else abs(expected) < slack for s in signs), place
            compared += 1
    return compared

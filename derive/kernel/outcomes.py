"""Finitely many outcomes ω with their chances, over which a random term is a fixed one.

A random name gets ω as one more subscript, and E is a weighted sum.
"""

from collections import defaultdict
from collections.abc import Hashable
from dataclasses import replace
from functools import lru_cache
from math import prod

from flint import fmpq

from derive.kernel.algebra import Algebra
from derive.kernel.chance import has_chance
from derive.kernel.evaluation import Cell, Evaluator, Value, signs
from derive.kernel.limits import Rejected, spend
from derive.kernel.sorts import inner
from derive.terms import (
    ONE,
    ZERO,
    Add,
    Apply,
    Call,
    Div,
    Entry,
    Matrix,
    Mul,
    Neg,
    Partial,
    Range,
    Relation,
    Sum,
    Sym,
    Term,
    call,
    number,
    shape,
    substitute,
)

MARK = "@"  # in the names that a space adds
OUTCOME, OTHER, OUTCOMES, CHANCE = (Sym(MARK, part) for part in ("ω", "ν", "outcomes", "chance"))
EVERY = Range(OUTCOME, ONE, OUTCOMES)
Masses = dict[Hashable, Value]
Place = tuple[Sym, tuple[int, ...]]  # a random name at its subscripts


def tabulated(name: Sym) -> Sym:
    """The fixed column that holds a random name's value at each outcome."""
    return replace(name, random=False, sup=name.sup + MARK)


def at_outcome(place: Place, outcome: int) -> Cell:
    return tabulated(place[0]), (outcome, *place[1])


@lru_cache(maxsize=1 << 12)
def lowered(term: Term) -> Term:
    """A core term's value at the outcome ω. A random function is taken to be a constant one."""
    spend(5)
    if not has_chance(term):
        return term
    parts = tuple(map(lowered, term.children))
    match term:
        case Partial(Sym(random=True)) | Matrix(Apply(Sym(random=True))):
            raise Rejected(f"no space is known for {term}")
        case Sym() as name:
            return Entry(tabulated(name), (OUTCOME,))
        case Apply(name) if name.random:
            return Entry(tabulated(name), (OUTCOME,))
        case Entry(name) if name.random:
            return Entry(tabulated(name), (OUTCOME, *parts))
        case Matrix() if term.name.random:
            return Matrix(Entry(tabulated(term.name), (OUTCOME, *parts[2:])), parts[0], parts[1])
        case Call("E", (_,)):
            return Sum(EVERY, Mul((Entry(CHANCE, (OUTCOME,)), parts[0])))
        case Call("E"):  # the average over the outcomes ν at which the conditions are as at ω
            body, *there = (substitute(part, {OUTCOME: OTHER}) for part in parts)
            weight = Mul((Entry(CHANCE, (OTHER,)), *map(same, there, parts[1:])))
            others = replace(EVERY, index=OTHER)
            return Div(Sum(others, Mul((weight, body))), Sum(others, weight))
    return term.rebuilt(parts)


def same(a: Term, b: Term) -> Term:
    """1 if two numbers or matrices are equal, and otherwise 0."""
    if not shape(a):
        return call("delta", a, b)
    gap = Add((a, Neg(b)))
    return call("delta", inner(gap, gap), ZERO)


def at_every_outcome(core: Relation) -> Relation:
    """What holds almost surely holds at every outcome."""
    rows = tuple(Range(row.index, lowered(row.lower), lowered(row.upper)) for row in core.rows)
    found = Relation(lowered(core.left), core.op, lowered(core.right), rows)
    return replace(found, rows=(EVERY, *rows)) if OUTCOME in found.free else found


def key(evaluator: Evaluator, term: Term) -> Hashable:
    """Terms with one key have one value."""
    value = evaluator.value(term)
    return (
        value if isinstance(value, fmpq) else str(Algebra(values=evaluator.point).form(term).term)
    )


def independent_laws(evaluator: Evaluator, groups: list[list[Place]]) -> list[Masses]:
    """The law of each group, if each joint chance is the product of theirs. An unset cell is 0."""
    outcomes = range(1, evaluator.whole(OUTCOMES, {}) + 1)
    spend(3 * len(outcomes) * sum(map(len, groups)))

    def values(k: int, group: list[Place]) -> Hashable:
        return tuple(key(evaluator, evaluator.point.get(at_outcome(p, k), ZERO)) for p in group)

    joint: dict[tuple[Hashable, ...], Value] = defaultdict(int)
    laws: list[Masses] = [defaultdict(int) for _ in groups]
    for k in outcomes:
        chance = evaluator.value(Entry(CHANCE, (number(k),)))
        joint[found := tuple(values(k, group) for group in groups)] += chance
        for law, value in zip(laws, found, strict=True):
            law[value] += chance
    for found, chance in joint.items():
        if signs(chance - prod(law[v] for law, v in zip(laws, found, strict=True))) != {0}:
            raise Rejected("the variables are not independent at the point")
    return laws

"""The rules for least and greatest values, and for where they are taken.

An extreme is over the values at which its events hold and its body is defined. An unknown function
does not narrow them: the extreme of ln p(θ) exists only if p is positive for every θ.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from derive.kernel.algebra import difference
from derive.kernel.analysis import at
from derive.kernel.calculus import differentiate
from derive.kernel.context import SEAL, Context, Theorem
from derive.kernel.integrals import derivative
from derive.kernel.meaning import with_values
from derive.kernel.piecewise import is_continuous, stated
from derive.kernel.premises import (
    Open,
    evaluated,
    require,
    require_fresh,
    require_shown,
    sign,
    supposing,
)
from derive.kernel.sorts import gram
from derive.kernel.unknowns import applications
from derive.terms import (
    ZERO,
    Add,
    ArgMin,
    Derivative,
    Extremum,
    Minimum,
    Mul,
    Op,
    Pow,
    Relation,
    Sym,
    Term,
    call,
    constant,
    element,
    number,
    shape,
    sub,
)
from derive.terms.analysis import renamed, shaped
from derive.terms.sorts import sizes


def upward(term: Extremum) -> int:
    """1 if the body rises away from the extreme, and −1 if it falls."""
    return 1 if isinstance(term, Minimum | ArgMin) else -1


def domain(context: Context, term: Extremum, letters: tuple[Sym, ...]) -> list[Relation]:
    """The core relations that say which values of these letters compete."""
    require_fresh(context, letters, term)
    body, *events = renamed(term, letters).inner

    def varying(part: Term) -> list[Relation]:
        return [c for c in context.conditions_of(part) if not c.free.isdisjoint(letters)]

    found = [relation for event in events for relation in (*varying(event), *stated(event))]
    found += (c for c in varying(body) if not applications(c))
    return list(dict.fromkeys(map(context.meaning.relation, found)))


def require_evident(context: Context, core: Relation) -> None:
    context.require_defined(core)
    if core not in context.facts and not context.algebra.holds(core):
        raise Open(difference(core), core)


def require_feasible(
    context: Context, term: Extremum, letters: tuple[Sym, ...], values: Sequence[Term]
) -> None:
    at(term, *values)  # they have the right shapes
    require(all(value.free.isdisjoint(letters) for value in values), "a value is not fixed")
    for core in domain(context, term, letters):
        require_evident(context, with_values(core, dict(zip(letters, values, strict=True))))


def _value(term: Extremum, values: Sequence[Term]) -> Term:
    """The body's value at the point, or the entry of the point that the term stands for."""
    if not term.is_point:
        return at(term, *values)
    if shape(values[0]):
        return element(values[0], *term.outer)
    k = constant(term.outer[0]) if term.outer else 1
    require(k in range(1, len(values) + 1), "the point has no such entry")
    return values[int(k or 1) - 1]


def place(context: Context, term: Extremum) -> list[Term]:
    """The value of each variable at the minimiser that this core term is, or is an entry of."""
    require(term.is_point, "that is a value, and not a point")
    whole = context.unfold(replace(term, outer=()))
    return list(whole.children) if term.variables[1:] else [whole]


def elsewhere(
    context: Context, term: Extremum, letters: tuple[Sym, ...], values: Sequence[Term], strict: bool
) -> tuple[Context, Relation]:
    """That no other point does better or, if strict, as well; and the context for that point."""
    inside = supposing(context, *domain(context, term, letters))
    if strict:
        gaps = (gram(sub(x, value)) for x, value in zip(shaped(term, letters), values, strict=True))
        inside = supposing(inside, Relation(Add((ZERO, *gaps)), ">", ZERO))
    sides = [renamed(term, letters).body, at(term, *values)][:: upward(term)]
    return inside, Relation(sides[0], ">" if strict else "≥", sides[1])


def attained(
    context: Context,
    term: Extremum,
    letters: tuple[Sym, ...],
    values: Sequence[Term],
    best: Theorem,
) -> Theorem:
    """The extreme is at a point that no other betters. To be the only one, none may equal it."""
    term, values = context.core(term, Extremum), list(map(context.unfold, values))
    require_feasible(context, term, letters, values)
    strict = best.statement.op == ">"
    inside, statement = elsewhere(context, term, letters, values, strict)
    require_shown(inside, best, statement)
    context.require_defined(at(term, *values))
    if term.is_point and not strict:
        context.require_defined(term)
    return evaluated(context, term, _value(term, values), "attained", [best])


def stretches(context: Context, term: Extremum, x: Sym, points: Sequence[Term]) -> list[Context]:
    """The context for an x in each stretch into which the points cut the domain."""
    relations = domain(context, term, (x,))
    inside = supposing(context, *(r for r in relations if _is_half_line(context, r, x)))
    for core in map(context.meaning.relation, (*relations, *context.conditions_of(at(term, x)))):
        require_evident(inside, core)  # so the domain is an interval
    require(is_continuous(at(term, x), x), "the body may jump")
    found = []
    for low, high in pairwise([None, *points, None]):
        bounds = [Relation(x, ">", low)] if low else []
        bounds += [Relation(x, "<", high)] if high else []
        found.append(supposing(inside, *bounds))
    return found


def _is_half_line(context: Context, core: Relation, x: Sym) -> bool:
    gap = difference(core)
    if core.op in "=≠" or not is_continuous(gap, x):
        return False
    return x not in differentiate(gap, x).free and all(
        x not in condition.free for condition in context.conditions_of(core)
    )


def turning(
    context: Context,
    term: Extremum,
    x: Sym,
    points: Sequence[Term],
    best: int,
    slopes: Sequence[Theorem],
) -> Theorem:
    """On an interval, a body that rises or falls between some points is least at one of them.

    `slopes` give the sign of the derivative on each stretch. The outer ones slope inwards.
    """
    term, points = context.core(term, Extremum), list(map(context.unfold, points))
    require(0 <= best < len(points) == len(slopes) - 1, "each stretch needs its slope")
    for point in points:
        require_feasible(context, term, (x,), [point])
    for low, high in pairwise(points):
        require_evident(context, Relation(low, "<", high))
    away: Op = ">" if upward(term) > 0 else "<"
    for inside, slope in zip(stretches(context, term, x, points), slopes, strict=True):
        require(slope.statement.op in "<>", "a slope may vanish")
        require_shown(inside, slope, Relation(derivative(at(term, x), x), slope.statement.op, ZERO))
    worsens = [slope.statement.op == away for slope in slopes]
    require(worsens[-1] and not worsens[0], "it may do better beyond the last point")
    beaten: Op = away if term.is_point else "≥" if away == ">" else "≤"
    for k, point in enumerate(points):
        if k != best and worsens[k + 1] and not worsens[k]:  # a rival
            require_evident(context, Relation(at(term, point), beaten, at(term, points[best])))
    return evaluated(context, term, _value(term, [points[best]]), "turning", slopes)


def feasible(context: Context, term: Extremum, letters: tuple[Sym, ...]) -> list[Theorem]:
    """A minimiser that exists is in the domain, and the body is defined there."""
    term = context.core(term, Extremum)
    context.require_defined(term)
    there = dict(zip(letters, place(context, term), strict=True))
    found = [*domain(context, term, letters), *context.conditions_of(renamed(term, letters).body)]
    cores = (with_values(context.meaning.relation(relation), there) for relation in found)
    return [Theorem(context, core, "feasible", (), (), SEAL) for core in dict.fromkeys(cores)]


def stationary(context: Context, term: Extremum, letters: tuple[Sym, ...]) -> list[Theorem]:
    """At a minimiser that exists inside its domain, each slope that exists is zero."""
    for theorem in feasible(context, term, letters):
        context.learn(theorem)
    term = context.core(term, Extremum)
    there = dict(zip(letters, place(context, term), strict=True))
    for core in domain(context, term, letters):
        is_open = core.op != "=" and all(is_continuous(difference(core), x) for x in letters)
        require(is_open, "the domain may have no inside")
        strict: Op = "<" if core.op == "≤" else ">" if core.op == "≥" else core.op
        require_evident(context, with_values(replace(core, op=strict), there))
    found = []
    for x in shaped(term, letters):
        slope = Derivative(renamed(term, letters).body, (x,))
        zero = Relation(slope, "=", call("zeros", *sizes(x)) if shape(x) else ZERO)
        found.append(with_values(context.meaning.relation(zero), there))
        context.require_defined(found[-1])
    return [Theorem(context, core, "stationary", (), (), SEAL) for core in found]


def optimal(
    context: Context, term: Extremum, letters: tuple[Sym, ...], values: Sequence[Term]
) -> Theorem:
    """An extreme that exists is no worse than the body at any point of the domain."""
    term, values = context.core(term, Extremum), list(map(context.unfold, values))
    require_feasible(context, term, letters, values)
    best = at(term, *place(context, term)) if term.is_point else term
    statement = Relation(best, "≤" if upward(term) > 0 else "≥", at(term, *values))
    context.require_defined(term, statement)
    return Theorem(context, statement, "optimal", (), (), SEAL)


# Increasing functions. The square needs a body that is never negative.
RISING = {
    "itself": lambda f: f,
    "logarithm": lambda f: call("ln", f),
    "square": lambda f: Pow(call("sqrt", f), number(4)),
}


def shared(context: Context, one: Extremum, two: Extremum, letters: tuple[Sym, ...]) -> Context:
    """The context for a point of the domain that two extremes, which both exist, share."""
    context.require_defined(one, two)
    require(shaped(one, letters) == shaped(two, letters), "their variables differ in shape")
    domains = [domain(context, term, letters) for term in (one, two)]
    for mine, theirs in (domains, domains[::-1]):
        inside = supposing(context, *mine)
        for core in theirs:
            require_evident(inside, core)
    return inside.about(renamed(one, letters).body, renamed(two, letters).body)


def monotone(
    context: Context,
    terms: tuple[Extremum, Extremum],
    letters: tuple[Sym, ...],
    how: tuple[str, Term, Term],
    same: Theorem,
) -> Theorem:
    """Two bodies have one minimiser, if a rising function of the first is c · the second + d."""
    one, two = (context.core(term, Extremum) for term in terms)
    name, c, d = how
    require(one.is_point and two.is_point and one.outer == two.outer, "those are not alike")
    require_fresh(context, letters, c, d)
    scaled = Add((Mul((c, renamed(two, letters).body)), d))
    statement = Relation(RISING[name](renamed(one, letters).body), "=", scaled)
    require_shown(shared(context, one, two, letters), same, statement)
    turn = sign(context.algebra, context.algebra.form(context.unfold(c)))
    require(turn == upward(one) * upward(two), "that swaps least and greatest")
    return Theorem(context, Relation(one, "=", two), "monotone", (same,), (), SEAL)

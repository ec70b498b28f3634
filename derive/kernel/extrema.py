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
from derive.terms import (
    TWO,
    ZERO,
    Add,
    Apply,
    ArgMax,
    ArgMin,
    Call,
    Extremum,
    Minimum,
    Mul,
    Op,
    Pow,
    Relation,
    Sym,
    Term,
    call,
    number,
    sub,
)
from derive.terms.analysis import renamed


def upward(term: Extremum) -> int:
    """1 if the body rises away from the extreme, and −1 if it falls."""
    return 1 if isinstance(term, Minimum | ArgMin) else -1


def domain(context: Context, term: Extremum, letters: tuple[Sym, ...]) -> list[Relation]:
    """The core relations that say which values of these letters compete."""
    require_fresh(context, letters, term)
    context.require_defined(Call("exists", (term,)))
    body, *events = renamed(term, letters).inner
    found = [r for e in events for r in (*context.conditions_of(e), *stated(e))]
    found += (
        c for c in context.conditions_of(body) if not any(isinstance(t, Apply) for t in c.walk())
    )
    cores = map(context.meaning.relation, found)
    return [core for core in dict.fromkeys(cores) if not core.free.isdisjoint(letters)]


def _require(context: Context, core: Relation) -> None:
    context.require_defined(core)
    if core not in context.facts and not context.algebra.holds(core):
        raise Open(difference(core), core)


def require_feasible(
    context: Context, term: Extremum, letters: tuple[Sym, ...], values: Sequence[Term]
) -> None:
    context.require_defined(*values)
    require(all(value.free.isdisjoint(letters) for value in values), "a value is not fixed")
    for core in domain(context, term, letters):
        _require(context, with_values(core, dict(zip(letters, values, strict=True))))


def _value(term: Extremum, values: Sequence[Term]) -> Term:
    if isinstance(term, ArgMin | ArgMax):
        require(len(values) == 1, "several variables make no number")
        return values[0]
    return at(term, *values)


def elsewhere(
    context: Context, term: Extremum, letters: tuple[Sym, ...], values: Sequence[Term], strict: bool
) -> tuple[Context, Relation]:
    """That no other point does better or, if strict, as well; and the context for that point."""
    inside = supposing(context, *domain(context, term, letters))
    if strict:
        gaps = (Pow(sub(x, value), TWO) for x, value in zip(letters, values, strict=True))
        inside = supposing(inside, Relation(Add((ZERO, *gaps)), ">", ZERO))
    sides = [at(term, *letters), at(term, *values)][:: upward(term)]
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
    if isinstance(term, ArgMin | ArgMax) and not strict:
        context.require_defined(term)
    return evaluated(context, term, _value(term, values), "attained", [best])


def stretches(
    context: Context, term: Extremum, x: Sym, points: Sequence[Term], best: int
) -> list[tuple[Context, Relation]]:
    """For each stretch between the points, that the body slopes towards the best of them."""
    relations = domain(context, term, (x,))
    inside = supposing(context, *(r for r in relations if _is_half_line(context, r, x)))
    for core in map(context.meaning.relation, (*relations, *context.conditions_of(at(term, x)))):
        _require(inside, core)  # so the domain is an interval
    require(is_continuous(at(term, x), x), "the body may jump")
    found = []
    for k, (low, high) in enumerate(pairwise([None, *points, None])):
        bounds = [Relation(x, ">", low)] if low else []
        bounds += [Relation(x, "<", high)] if high else []
        op: Op = ">" if (k > best) == (upward(term) > 0) else "<"
        found.append((supposing(inside, *bounds), Relation(derivative(at(term, x), x), op, ZERO)))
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
    """On an interval, a body that falls up to a point and then rises is least there alone.

    The other points are where it may have no slope.
    """
    term, points = context.core(term, Extremum), list(map(context.unfold, points))
    require(0 <= best < len(points) == len(slopes) - 1, "each stretch needs its slope")
    for point in points:
        require_feasible(context, term, (x,), [point])
    for (inside, statement), slope in zip(
        stretches(context, term, x, points, best), slopes, strict=True
    ):
        require_shown(inside, slope, statement)
    for low, high in pairwise(points):
        _require(context, Relation(low, "<", high))
    return evaluated(context, term, _value(term, [points[best]]), "turning", slopes)


def feasible(context: Context, term: ArgMin | ArgMax, x: Sym) -> list[Theorem]:
    """A minimiser that exists is in the domain, and the body is defined there."""
    core = context.core(term, Extremum)
    require(isinstance(core, ArgMin | ArgMax), "that is a value, and not a point")
    context.require_defined(core)
    relations = [*domain(context, core, (x,)), *context.conditions_of(at(core, x))]
    cores = (with_values(context.meaning.relation(r), {x: core}) for r in relations)
    return [Theorem(context, r, "feasible", (), (), SEAL) for r in dict.fromkeys(cores)]


def stationary(context: Context, term: ArgMin | ArgMax, x: Sym) -> Theorem:
    """At a minimiser that exists inside its domain, a slope that exists is zero."""
    for theorem in feasible(context, term, x):
        context.learn(theorem)
    core = context.core(term, Extremum)
    for relation in domain(context, core, (x,)):
        require(relation.op != "=" and is_continuous(difference(relation), x), "it has no inside")
        strict: Op = "<" if relation.op == "≤" else ">" if relation.op == "≥" else relation.op
        _require(context, with_values(replace(relation, op=strict), {x: core}))
    statement = with_values(Relation(differentiate(at(core, x), x), "=", ZERO), {x: core})
    context.require_defined(statement)
    return Theorem(context, statement, "stationary", (), (), SEAL)


def optimal(
    context: Context, term: Extremum, letters: tuple[Sym, ...], values: Sequence[Term]
) -> Theorem:
    """An extreme that exists is no worse than the body at any point of the domain."""
    term, values = context.core(term, Extremum), list(map(context.unfold, values))
    require_feasible(context, term, letters, values)
    best = at(term, term) if isinstance(term, ArgMin | ArgMax) else term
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
    domains = [domain(context, term, letters) for term in (one, two)]
    for mine, theirs in (domains, domains[::-1]):
        inside = supposing(context, *mine)
        for core in theirs:
            _require(inside, core)
    return inside.about(at(one, *letters), at(two, *letters))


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
    require(all(isinstance(t, ArgMin | ArgMax) for t in (one, two)), "those are values")
    require_fresh(context, letters, c, d)
    context.require_defined(c)
    scaled = Add((Mul((c, at(two, *letters))), d))
    statement = Relation(RISING[name](at(one, *letters)), "=", scaled)
    require_shown(shared(context, one, two, letters), same, statement)
    turn = sign(context.algebra, context.algebra.form(context.unfold(c)))
    require(turn == upward(one) * upward(two), "that swaps least and greatest")
    return Theorem(context, Relation(one, "=", two), "monotone", (same,), (), SEAL)

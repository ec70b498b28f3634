"""Finding where a body is least or greatest, and comparing two such places."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import cmp_to_key, partial, reduce
from itertools import product
from typing import TYPE_CHECKING

from derive.kernel import Rejected, Theorem, extrema, rules
from derive.kernel.algebra import Algebra, difference
from derive.kernel.analysis import at
from derive.kernel.calculus import differentiate
from derive.kernel.integrals import derivative
from derive.kernel.premises import Open, sign, supposing
from derive.kernel.ring import Form
from derive.kernel.signs import ALLOWED
from derive.search.obligations import inside, make_defined, new_letters, persisting, shown
from derive.search.quadratics import excess, squares
from derive.terms import (
    ZERO,
    Add,
    Call,
    Extremum,
    Mul,
    Op,
    Relation,
    Sym,
    Term,
    mul,
    number,
    shape,
    sub,
    subterms,
)
from derive.terms.analysis import renamed, shaped

if TYPE_CHECKING:
    from derive.search.evaluating import Evaluating
    from derive.search.prover import Prover


def roots(algebra: Algebra, form: Form, x: Sym) -> Iterator[Form]:
    """Zeros of the factors that are quadratics or pure powers in x, or in a function of it."""
    for p in (p for p, k in form.factors[1] if k > 0):
        varying = [atom for atom in p.atoms if x in atom.term.free]
        kinds = {atom.kind for atom in varying}
        if (
            len(varying) > 1
            and kinds == {"exp"}
            and len(terms := p.collect(varying.__contains__)) == 2
        ):
            (a, u), (b, v) = terms
            yield from roots(algebra, algebra.functions.ln(a * u / (b * v)), x)
        elif len(varying) > 1 and kinds == {"ln"}:
            yield from roots(algebra, algebra.functions.exp(p) - 1, x)
        elif "abs" in kinds:
            size = next(atom for atom in varying if atom.kind == "abs")
            for side in (1, -1):
                yield from roots(algebra, p.replaced(size, size.args[0] * side), x)
        for atom in varying if len(varying) == 1 else ():
            for value in _solved(algebra, p.coefficients(atom)):
                if atom.term == x:
                    yield value
                elif atom.kind == "ln":
                    yield from roots(algebra, atom.args[0] - algebra.functions.exp(value), x)
                elif atom.kind == "exp" and 1 in algebra.signs(value):
                    yield from roots(algebra, atom.args[0] - algebra.functions.ln(value), x)


def _solved(algebra: Algebra, coefficients: list[Form]) -> list[Form]:
    low, *middle, high = coefficients
    if not middle:
        return [-low / high]
    centre = -middle[0] / (high * 2) if len(middle) == 1 else low * 0
    power = centre**2 - low / high
    if (
        any(middle[1:])
        or (middle[1:] and middle[0])
        or (len(middle) % 2 and 1 not in algebra.signs(power))
    ):
        return []
    width = algebra.functions.size(power, Fraction(1, len(middle) + 1))
    return [centre + width, centre - width]


def corners(prover: Prover, body: Term, x: Sym) -> list[Term]:
    """Where an absolute value or an event in the body may turn."""
    calls = (c for c in subterms(Call, body) if c.name in ("abs", ">", "delta") and x in c.free)
    gaps = (c.args[0] if c.name == "abs" else sub(*c.args) for c in calls)
    forms = (prover.algebra.form(gap) for gap in gaps if gap.free <= body.free)
    return [
        root.term for root in dict.fromkeys(r for f in forms for r in roots(prover.algebra, f, x))
    ]


def by_slopes(evaluating: Evaluating, prover: Prover, term: Extremum) -> Theorem | None:
    """Compare the zeros of the slope, the corners, and the ends of the domain."""
    if shaped(term, term.variables) != [term.variables[0]]:
        return None
    context, algebra = prover.context, prover.algebra
    (x,) = new_letters(prover, term.variables, term)
    domain = extrema.domain(context, term, (x,))
    inner = inside(prover, supposing(context, *domain))
    slope = inner.algebra.form(evaluating.body(inner, differentiate(at(term, x), x)))
    edges = (inner.gap(r) for r in domain if r.op in "≤≥" and not r.rows)
    found = [root.term for form in (slope, *edges) for root in roots(inner.algebra, form, x)]
    bends = corners(prover, at(term, x), x)
    points = [
        p
        for p in dict.fromkeys(algebra.form(t).term for t in (*found, *bends))
        if _competes(evaluating, prover, term, x, p)
    ]
    if not points:
        return None
    points.sort(key=cmp_to_key(lambda a, b: sign(algebra, algebra.form(sub(a, b)))))
    ops: tuple[Op, Op] = ("<", ">") if extrema.upward(term) > 0 else (">", "<")
    slopes = []
    for k, stretch in enumerate(extrema.stretches(context, term, x, points)):
        allowed = ops[:1] if k == 0 else ops[1:] if k == len(points) else ops
        near = points[max(0, k - 1) : k + 1]
        slopes.append(_slope(evaluating, inside(prover, stretch), at(term, x), x, allowed, near))
    rivals = [
        k for k in range(len(points)) if (slopes[k].statement.op, slopes[k + 1].statement.op) == ops
    ]
    heights = {
        k: algebra.form(at(term, points[k])) * extrema.upward(term) for k in rivals if rivals[1:]
    }
    best = reduce(lambda j, k: j if sign(algebra, heights[j] - heights[k]) < 0 else k, rivals)
    return extrema.turning(context, term, x, points, best, slopes)


def _competes(evaluating: Evaluating, prover: Prover, term: Extremum, x: Sym, point: Term) -> bool:
    try:
        make_defined(prover, point)
        attempt = partial(extrema.require_feasible, prover.context, term, (x,), [point])
        persisting(prover, attempt, term)
    except Open as doubt:
        evaluating.doubts.append(doubt.term)
        return False
    except Rejected:
        return False
    return True


def _slope(
    evaluating: Evaluating, prover: Prover, body: Term, x: Sym, ops: Sequence[Op], ends: list[Term]
) -> Theorem:
    """That the derivative has one of these signs on a stretch."""
    context, algebra = prover.context, prover.algebra
    claims = [Relation(derivative(body, x), op, ZERO) for op in ops]
    with suppress(Rejected):  # the stretch may lie outside the domain
        return rules.absurd(context, claims[0], rules.assumption(context, context.hypotheses[-1]))
    slope = algebra.form(evaluating.body(prover, context.unfold(claims[0].left)))
    make_defined(prover, claims[0])
    variable, rests = algebra.form(x), [slope.term]
    for root in ends:  # the slope may be x − root times something whose sign is evident
        quotient = carry = slope * 0
        for c in reversed(slope.coefficients(variable.atoms[0])[1:]):
            carry = (carry * algebra.form(root) + c).reduced()
            quotient = quotient * variable + carry
        rests.append(Mul((sub(x, root), (quotient / slope.denominator).term)))
    for claim, rest in product(claims, rests):
        with suppress(Rejected):
            return rules.combine(context, claim, rest=rest)
    for claim in claims:
        with suppress(Rejected):
            if prover.samples.signs(slope) <= ALLOWED[claim.op] | {0}:
                return shown(prover, claim, 3)
    raise Rejected("the sign of the slope is not known")


def by_comparing(evaluating: Evaluating, prover: Prover, term: Extremum) -> Theorem | None:
    """Show that no point does better than a level one."""
    context, letters = prover.context, new_letters(prover, term.variables, term)
    strict = term.is_point and not prover.algebra.is_defined(term)
    size = shape(shaped(term, letters)[0])
    if term.is_point and not (size or letters[1:] or term.free):
        return None  # the slopes would have settled it
    vectors = ([point] for point in evaluating.points if shape(point) == size)
    for point in vectors if size else _level(evaluating, prover, term, letters):
        with suppress(Rejected):
            for value in point:
                make_defined(prover, value)
            there, claim = extrema.elsewhere(context, term, letters, point, strict)
            other = inside(prover, there)
            gap = evaluating.body(other, difference(claim))
            evaluating.body(prover, at(term, *point))
            try:
                if size:
                    rest = excess(renamed(term, letters).body, letters[0], point[0])
                    rest = mul(number(extrema.upward(term)), rest)
                else:
                    rest = squares(other.algebra, other.algebra.form(gap), letters, point, strict)
                best = rules.combine(there, claim, rest=rest)
            except Rejected:
                best = shown(other, claim, 4)
            return extrema.attained(context, term, letters, point, best)
    return None


def _level(
    evaluating: Evaluating, prover: Prover, term: Extremum, letters: tuple[Sym, ...]
) -> Iterator[list[Term]]:
    """A point where each slope vanishes, found one variable after another."""
    inner = inside(
        prover, supposing(prover.context, *extrema.domain(prover.context, term, letters))
    )
    body, algebra = evaluating.body(inner, at(term, *letters)), inner.algebra
    slopes, values = [algebra.form(differentiate(body, x)) for x in letters], list[Form]()
    for k, x in enumerate(letters):
        if (root := next(roots(algebra, slopes[k], x), None)) is None:
            return
        (atom,) = algebra.form(x).atoms
        slopes = [slope.replaced(atom, root) for slope in slopes]
        values = [value.replaced(atom, root) for value in values] + [root]
    yield [value.term for value in values]


def consequences(prover: Prover, terms: list[Extremum], goal: Relation) -> Iterator[Theorem]:
    """What follows for extremes that exist, though their values are not known."""
    context = prover.context
    for term in {replace(term, outer=()): term for term in terms if term.is_point}.values():
        with suppress(Rejected):
            letters = new_letters(prover, term.variables, term)
            yield from extrema.feasible(context, term, letters)
            yield from extrema.stationary(context, term, letters)
    for term in terms if goal.op != "=" else ():
        names = sorted(goal.free - term.free, key=str)
        for values in product([*names[:3], ZERO], repeat=len(term.variables)):
            with suppress(Rejected):
                letters = new_letters(prover, term.variables, term, *goal.terms)
                yield extrema.optimal(context, term, letters, values)


def _varying(algebra: Algebra, form: Form, letters: tuple[Sym, ...]) -> Form:
    """Something linear in the form that vanishes for a constant."""
    if not form.denominator.free.isdisjoint(letters):
        return algebra.form(differentiate(form.term, letters[0]))
    parts = form.collect(lambda atom: not atom.term.free.isdisjoint(letters))
    return algebra.ring.total(c * m for c, m in parts if m.atoms) / form.denominator


def alike(prover: Prover, one: Extremum, two: Extremum) -> Theorem | None:
    """That two bodies have the same minimiser, the second being a rising function of the first."""
    if one.outer != two.outer or len(one.variables) != len(two.variables):
        return None
    letters = new_letters(prover, one.variables, one, two)
    with suppress(Rejected):
        inner = inside(prover, extrema.shared(prover.context, one, two, letters))
        algebra, second = inner.algebra, renamed(two, letters).body
        for name, rising in extrema.RISING.items():
            with suppress(Rejected):
                first = inner.context.unfold(rising(renamed(one, letters).body))
                mine, theirs = algebra.form(first), algebra.form(second)
                c = (
                    _varying(algebra, mine, letters) / _varying(algebra, theirs, letters)
                ).reduced()
                d = (mine - c * theirs).reduced()
                if (c.free | d.free).isdisjoint(letters):
                    scaled = Add((Mul((c.term, second)), d.term))
                    same = shown(inner, Relation(rising(renamed(one, letters).body), "=", scaled))
                    how = name, c.term, d.term
                    return extrema.monotone(prover.context, (one, two), letters, how, same)
    return None

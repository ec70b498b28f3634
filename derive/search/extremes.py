"""Finding where a body is least or greatest, and comparing two such places."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import cmp_to_key, partial
from itertools import product
from typing import TYPE_CHECKING

from derive.kernel import Rejected, Theorem, extrema, rules
from derive.kernel.algebra import Algebra, difference
from derive.kernel.analysis import at
from derive.kernel.calculus import differentiate
from derive.kernel.functions import HALF
from derive.kernel.premises import Open, sign, supposing
from derive.kernel.ring import Form
from derive.search.obligations import inside, make_defined, new_letters, persisting, shown
from derive.search.subterms import subterms
from derive.terms import (
    ZERO,
    Add,
    ArgMax,
    ArgMin,
    Call,
    Extremum,
    Mul,
    Relation,
    Sym,
    Term,
    sub,
)

if TYPE_CHECKING:
    from derive.search.evaluating import Evaluating
    from derive.search.prover import Prover


def roots(algebra: Algebra, form: Form, x: Sym) -> Iterator[Form]:
    """The zeros of the factors that are linear or quadratic in x, or linear in its exponential."""
    for p, k in form.factors[1]:
        varying = [atom for atom in p.atoms if x in atom.term.free]
        if k < 0 or len(varying) != 1:
            continue
        (atom,), parts = varying, p.coefficients(varying[0])
        values = [-parts[0] / parts[1]] if len(parts) == 2 else []
        if len(parts) == 3 and 1 in algebra.signs(
            square := parts[1] ** 2 - parts[0] * parts[2] * 4
        ):
            width = algebra.functions.size(square, HALF)
            values = [(width * side - parts[1]) / (parts[2] * 2) for side in (1, -1)]
        for value in values:
            if atom.term == x:
                yield value
            elif atom.kind == "ln":
                yield from roots(algebra, atom.args[0] - algebra.functions.exp(value), x)
            elif atom.kind == "exp" and 1 in algebra.signs(value):
                yield from roots(algebra, atom.args[0] - algebra.functions.ln(value), x)


def corners(prover: Prover, body: Term, x: Sym) -> list[Term]:
    """Where an absolute value or an event in the body may turn."""
    calls = (c for c in subterms(Call, body) if c.name in ("abs", ">", "delta") and x in c.free)
    gaps = (c.args[0] if c.name == "abs" else sub(*c.args) for c in calls)
    forms = (prover.algebra.form(gap) for gap in gaps if gap.free <= body.free)
    return [
        root.term for root in dict.fromkeys(r for f in forms for r in roots(prover.algebra, f, x))
    ]


def by_slopes(evaluating: Evaluating, prover: Prover, term: Extremum) -> Theorem | None:
    """Try each zero of the slope, each corner, and each end of the domain."""
    if len(term.variables) > 1:
        return None
    context, algebra = prover.context, prover.algebra
    (x,) = new_letters(prover, term.variables, term)
    domain = extrema.domain(context, term, (x,))
    inner = inside(prover, supposing(context, *domain))
    slope = inner.algebra.form(evaluating.body(inner, differentiate(at(term, x), x)))
    bends = corners(prover, at(term, x), x)
    edges = (inner.gap(r) for r in domain if r.op in "≤≥" and not r.rows)
    found = (root.term for form in (slope, *edges) for root in roots(inner.algebra, form, x))
    order = cmp_to_key(lambda a, b: sign(algebra, algebra.form(sub(a, b))))
    doubt = None
    for best in dict.fromkeys(algebra.form(point).term for point in (*found, *bends)):
        try:
            make_defined(prover, best)
            persisting(prover, partial(extrema.require_feasible, context, term, (x,), [best]))
            points = sorted(dict.fromkeys([best, *bends]), key=order)
            place = points.index(best)
            pieces = extrema.stretches(context, term, x, points, place)
            slopes = [
                _slope(evaluating, inside(prover, piece), claim, x, best) for piece, claim in pieces
            ]
            return extrema.turning(context, term, x, points, place, slopes)
        except Open as error:
            doubt = error if x not in error.term.free else doubt
        except Rejected:
            continue
    if doubt:
        raise doubt
    return None


def _slope(evaluating: Evaluating, prover: Prover, claim: Relation, x: Sym, root: Term) -> Theorem:
    context, algebra = prover.context, prover.algebra
    with suppress(Rejected):  # the stretch may lie outside the domain
        return rules.absurd(context, claim, rules.assumption(context, context.hypotheses[-1]))
    slope = algebra.form(evaluating.body(prover, context.unfold(claim.left)))
    make_defined(prover, claim)
    with suppress(Rejected):
        return rules.combine(context, claim)
    with suppress(Rejected):  # the slope may be x − root times something whose sign is evident
        variable, quotient, carry = algebra.form(x), slope * 0, slope * 0
        for c in reversed(slope.coefficients(variable.atoms[0])[1:]):
            carry = (carry * algebra.form(root) + c).reduced()
            quotient = quotient * variable + carry
        return rules.combine(
            context, claim, rest=Mul((sub(x, root), (quotient / slope.denominator).term))
        )
    return shown(prover, claim, 3)


def by_comparing(evaluating: Evaluating, prover: Prover, term: Extremum) -> Theorem | None:
    """Solve linear equations for a level point, and show that no other does better."""
    context, letters = prover.context, new_letters(prover, term.variables, term)
    inner = inside(prover, supposing(context, *extrema.domain(context, term, letters)))
    body, algebra = evaluating.body(inner, at(term, *letters)), inner.algebra
    slopes = [algebra.form(differentiate(body, x)) for x in letters]
    atoms, values = [algebra.form(x).atoms[0] for x in letters], list[Form]()
    for k, (x, atom) in enumerate(zip(letters, atoms, strict=True)):
        if (root := next(roots(algebra, slopes[k], x), None)) is None:
            return None
        slopes = [slope.replaced(atom, root) for slope in slopes]
        values = [value.replaced(atom, root) for value in values] + [root]
    point = [value.term for value in values]
    for value in point:
        make_defined(prover, value)
    for strict in (False, True) if isinstance(term, ArgMin | ArgMax) else (False,):
        with suppress(Rejected):
            if not strict and isinstance(term, ArgMin | ArgMax):
                context.require_defined(term)
            there, claim = extrema.elsewhere(context, term, letters, point, strict)
            other = inside(prover, there)
            evaluating.body(other, difference(claim))
            evaluating.body(prover, at(term, *point))
            return extrema.attained(context, term, letters, point, shown(other, claim, 4))
    return None


def consequences(prover: Prover, terms: list[Extremum], goal: Relation) -> Iterator[Theorem]:
    """What follows for extremes that exist, though their values are not known."""
    context = prover.context
    places = [term for term in terms if isinstance(term, ArgMin | ArgMax)]
    for term in places:
        with suppress(Rejected):
            (x, *_) = new_letters(prover, term.variables, term)
            yield from extrema.feasible(context, term, x)
            yield extrema.stationary(context, term, x)
    for term in terms if goal.op != "=" else ():
        names = sorted(goal.free - term.free, key=str)
        for values in product([*names[:3], ZERO], repeat=len(term.variables)):
            with suppress(Rejected):
                letters = new_letters(prover, term.variables, term, *goal.terms)
                yield extrema.optimal(context, term, letters, values)


def alike(prover: Prover, one: Extremum, two: Extremum) -> Theorem | None:
    """That two bodies have the same minimiser, the second being a rising function of the first."""
    letters = new_letters(prover, one.variables, one, two)
    with suppress(Rejected):
        inner = inside(prover, extrema.shared(prover.context, one, two, letters))
        algebra, second = inner.algebra, at(two, *letters)
        for name, rising in extrema.RISING.items():
            with suppress(Rejected):
                first = inner.context.unfold(rising(at(one, *letters)))
                mine, theirs = algebra.form(first), algebra.form(second)
                slopes = (algebra.form(differentiate(t.term, letters[0])) for t in (mine, theirs))
                c = (next(slopes) / next(slopes)).reduced()
                d = (mine - c * theirs).reduced()
                if (c.free | d.free).isdisjoint(letters):
                    scaled = Add((Mul((c.term, second)), d.term))
                    same = shown(inner, Relation(rising(at(one, *letters)), "=", scaled))
                    how = name, c.term, d.term
                    return extrema.monotone(prover.context, (one, two), letters, how, same)
    return None

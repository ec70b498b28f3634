"""Inequalities that may bear on a goal, each with the way to its theorem if it is wanted."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations, permutations
from typing import TYPE_CHECKING

from derive.kernel import Rejected, Theorem, rules
from derive.kernel.algebra import difference
from derive.kernel.ring import Atom, Form
from derive.kernel.signs import NON_NEGATIVE, NON_POSITIVE
from derive.search.squares import determinant, grams, row_bound, square_root, weighted_mean
from derive.terms import (
    ONE,
    PI,
    TWO,
    ZERO,
    Add,
    Div,
    Entry,
    Mul,
    Neg,
    Pow,
    Relation,
    Sum,
    Term,
    at_row,
    call,
    sub,
    substitute,
    subterms,
)

if TYPE_CHECKING:
    from derive.search.prover import Prover

MAX_PRODUCTS = 3


@dataclass(frozen=True)
class Bound:
    """A form that is never negative. It needs no theorem if that is evident."""

    form: Form
    theorem: Callable[[], Theorem | None] | None = None


def bounds(prover: Prover, goal: Form) -> Iterator[Bound]:
    rows = prover.instantiate([goal])
    for theorem in prover.known("≥", ">", "≤", "<"):
        gap = prover.gap(theorem.statement)
        yield Bound(gap if theorem.statement.op in "≥>" else -gap, partial(lambda t: t, theorem))
        for p, k in gap.factors[1] if theorem.statement.op in "<>" else ():
            if k < 0:
                yield from _evident(prover, p)
    if any(atom.kind == "sum" for atom in goal.atoms):
        yield from _of_rows(prover)
    for atom in goal.atoms:
        with suppress(Rejected):
            yield from _of_atom(prover, atom, rows)
    for a, b in permutations([atom.term for atom in goal.atoms if atom.kind == "exp"][:3], 2):
        yield Bound(prover.algebra.form(above_log(Div(a, b))), partial(tangent, prover, Div(a, b)))
    for gram in grams(prover, prover.equations.atoms(goal), rows):
        form = prover.algebra.form(determinant(gram.matrix))
        yield Bound(form, partial(gram.theorem, prover.context))
    sums = [*prover.written_sums, *(a.term for a in goal.atoms if isinstance(a.term, Sum))]
    for total in dict.fromkeys(sums):
        with suppress(Rejected):
            yield from _jensen(prover, total)
            yield from _of_neighbours(prover, total)


def _of_rows(prover: Prover) -> Iterator[Bound]:
    """What holds for every pair of rows, and the product of two bounds on a row, added up."""
    known = [theorem.statement for theorem in prover.known("≥", ">", "≤", "<", rows=True)]
    gaps = [(difference(s) if s.op in "≥>" else Neg(difference(s)), s.rows) for s in known]
    pairs = [(Mul((g, h)), rows) for (g, rows), (h, same) in combinations(gaps, 2) if rows == same]
    for total, rows in pairs[:MAX_PRODUCTS] + [gap for gap in gaps if len(gap[1]) > 1]:
        for row in reversed(rows):
            total = Sum(row, total)
        yield by_shape(prover, total)


def by_shape(prover: Prover, term: Term) -> Bound:
    """A term that is evidently never negative as it is written."""
    theorem = partial(rules.combine, prover.context, Relation(term, "≥", ZERO))
    return Bound(prover.algebra.form(term), theorem)


def _of_atom(prover: Prover, atom: Atom, rows: list[Term]) -> Iterator[Bound]:
    algebra, context, form = prover.algebra, prover.context, prover.algebra.ring.of(atom)
    match atom.kind:
        case "count":
            yield Bound(form - algebra.table.least(atom))
        case "index":
            yield from (Bound(form - atom.args[0]), Bound(atom.args[1] - form))
        case "ln" | "exp":
            inside = atom.term if atom.kind == "exp" else call("abs", atom.args[0].term)
            for t in (inside, Div(ONE, inside)):
                yield Bound(algebra.form(above_log(t)), partial(tangent, prover, t))
        case "sin" | "cos":
            other = call("sin" if atom.kind == "cos" else "cos", atom.args[0].term)
            for side in (form + 1, -form + 1):  # 2(1 ± cos) = (1 ± cos)² + sin²
                rest = Div(Add((Pow(side.term, TWO), Pow(other, TWO))), TWO)
                statement = Relation(side.term, "≥", ZERO)
                yield Bound(side, partial(rules.combine, context, statement, rest=rest))
            yield from _of_angle(prover, atom)
        case "sum" if isinstance(atom.term, Sum):
            if algebra.signs(atom.args[0]) <= NON_NEGATIVE:
                for row in rows:
                    bound = form - algebra.form(at_row(atom.term, row))
                    yield Bound(bound, partial(row_bound, context, atom.term, row))
            if (root := square_root(atom.args[0])) and algebra.signs(root) <= NON_NEGATIVE:
                cross = algebra.form(Sum(atom.term.over, root.term)) ** 2 - form
                yield Bound(cross, partial(prover.inequalities.non_negative, cross, 3))
    yield from _evident(prover, form)


def _evident(prover: Prover, form: Form) -> Iterator[Bound]:
    if (signs := prover.algebra.signs(form)) <= NON_NEGATIVE or signs <= NON_POSITIVE:
        yield Bound(form if signs <= NON_NEGATIVE else -form)


def _of_angle(prover: Prover, atom: Atom) -> Iterator[Bound]:
    angle = atom.args[0].term
    from_peak = angle if atom.kind == "cos" else sub(angle, Div(PI, TWO))
    for name in ("strict cosine", "cosine"):
        yield Bound(prover.algebra.ring.of(atom), partial(prover.fact, name, from_peak))
    if atom.kind == "sin":
        gap = Add((call("abs", angle), Neg(call("abs", atom.term))))
        yield Bound(prover.algebra.form(gap), partial(prover.fact, "chord", angle))


def _of_neighbours(prover: Prover, total: Sum) -> Iterator[Bound]:
    """Σ(u ± v)² over a sum's own range, where it reads two rows of one column."""
    entries = subterms(Entry, total.body)
    if len(entries) == 2 and entries[0].name == entries[1].name and not subterms(Sum, total.body):
        for other in (entries[1], Neg(entries[1])):
            yield by_shape(prover, Sum(total.over, Pow(Add((entries[0], other)), TWO)))


def above_log(t: Term) -> Term:
    """t − 1 − ln t, the gap between the logarithm and its tangent."""
    return Add((t, Neg(ONE), Neg(call("ln", t))))


def tangent(prover: Prover, t: Term) -> Theorem | None:
    strict = any(0 not in prover.algebra.evident(gap) for gap in (sub(t, ONE), call("ln", t)))
    return prover.fact("strict tangent" if strict else "tangent", t)


def _jensen(prover: Prover, total: Sum) -> Iterator[Bound]:
    """The tangent at a mean, added up over the rows, for a sum of logarithms or exponentials."""
    algebra = prover.algebra
    over = replace(total.over, index=algebra.index(total.over, total.free))
    body = algebra.form(at_row(total, over.index))
    for atom in [a for a in body.atoms if a.kind in ("ln", "exp") and over.index in a.term.free][
        :1
    ]:
        slope = body.coefficients(atom)[-1] / body.denominator
        weight = slope / slope.lead
        mean = partial(weighted_mean, over, weight.term)
        if atom.kind == "exp":
            ratios = [Div(atom.term, call("exp", mean(atom.args[0].term)))]
        else:
            sizes = (algebra.form(call("exp", (body / slope * k).term)).term for k in (1, -1))
            ratios = [Div(size, mean(size)) for size in sizes]
        for t in ratios if algebra.signs(weight) <= NON_NEGATIVE else ():
            gaps = Sum(over, Mul((weight.term, above_log(t))))
            yield Bound(algebra.form(gaps), partial(_added_tangents, prover, gaps, t))


def _added_tangents(prover: Prover, gaps: Sum, t: Term) -> Theorem | None:
    def at(inner: Prover, statement: Relation, row: Term) -> Theorem | None:
        line = tangent(inner, substitute(t, {gaps.over.index: row}))
        return line and rules.combine(inner.context, statement, using=[line])

    return prover.add_up(gaps, at)

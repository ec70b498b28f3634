"""Proof by the sign of a term, and by showing that a case cannot arise."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING

from derive.kernel import Context, Rejected, Theorem, rules
from derive.kernel.evaluation import Signs
from derive.kernel.signs import ALLOWED
from derive.search.ideal import solvable
from derive.search.ways import Goal, arguments
from derive.terms import ONE, ZERO, Op, Relation, Term

if TYPE_CHECKING:
    from derive.search.prover import Prover

OPS: dict[Signs, Op] = {ALLOWED[op]: op for op in ("=", "≠", "<", "≤", ">", "≥")}


def by_cases(goal: Goal) -> Theorem | None:
    """Split on what an absolute value holds: one in an equation, or in a strict bound at hand."""
    prover = goal.prover
    if goal.depth < 2:
        return None
    if goal.core.op == "=":
        forms = arguments([goal.gap], "abs", "delta", "step")
    else:
        bounds = (prover.gap(theorem.statement) for theorem in prover.known("<", ">"))
        forms = [form for form in arguments(bounds, "abs") if form.free <= goal.gap.free]
    return split(prover, forms[0].term, goal.statement, goal.depth) if forms else None


def by_exclusion(goal: Goal) -> Theorem | None:
    """Rule out each sign of the gap that would make the statement false."""
    if goal.depth < 2:
        return None
    prover, statement, gap, op = goal.prover, goal.statement, goal.gap, goal.core.op
    branches = [(op, rules.combine(prover.context.given(Relation(gap.term, op, ZERO)), statement))]
    for side in (gap, -gap) if op == "=" else ():
        prover.inequalities.non_negative(side, goal.depth - 1)
    if bad := prover.algebra.signs(gap) - ALLOWED[op]:
        if not (theorem := impossible(_case(prover, gap.term, bad), statement, goal.depth - 1)):
            return None
        branches.append((OPS[bad], theorem))
    return rules.cases(prover.context, statement, gap.term, branches)


def split(prover: Prover, term: Term, statement: Relation, depth: int) -> Theorem | None:
    """The statement for each sign that the term may have."""
    signs, branches = prover.algebra.evident(term), []
    for sign in sorted(signs, key=abs, reverse=True) if len(signs) > 1 else ():
        case = _case(prover, term, only := frozenset({sign}))
        theorem = case.show(statement, depth - 1) or impossible(case, statement, depth - 1)
        if not theorem:
            return None
        branches.append((OPS[only], theorem))
    return rules.cases(prover.context, statement, term, branches) if branches else None


def _case(prover: Prover, term: Term, signs: Signs) -> Prover:
    context = prover.context.given(Relation(term, OPS[signs], ZERO))
    return prover.within(context, prover.samples.where(term, signs))


def impossible(prover: Prover, statement: Relation, depth: int) -> Theorem | None:
    """Anything at all, if the context contradicts itself."""
    if prover.samples.points:
        return None
    context = prover.context
    with suppress(Rejected):
        prover.instantiate(prover.units())
        for unit in [prover.algebra.form(ONE), *prover.units()] if prover.known("=") else ():
            if rest := prover.equations.vanishes(unit):
                clash = rules.combine(
                    context, Relation(ONE, "=", ZERO), (rest / unit).certificate()
                )
                return rules.absurd(context, statement, clash)
        for known in prover.known("=", "≥", ">", "≤", "<"):
            for side in {1, -1} - ALLOWED[known.statement.op]:
                gap = prover.gap(known.statement) * side
                if opposite := prover.inequalities.against(gap, min(depth, 2)):
                    return rules.absurd(context, statement, opposite)
    return None


def solved(context: Context, equation: Relation) -> Context:
    """The same context, with one name of the equation replaced everywhere."""
    gap = context.algebra.form(equation.left)
    for atom, slope in solvable(gap):
        with suppress(Rejected):
            value = gap.ring.of(atom) - gap.numerator / slope
            scaled = [((gap.denominator / slope).term, rules.assumption(context, equation))]
            same = rules.combine(context, Relation(atom.term, "=", value.term), scaled)
            return context.rewriting(same)
    return context

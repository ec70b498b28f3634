"""Showing that a form is never negative, by its factors, by plans, row by row, or by cases."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import chain
from math import comb, prod
from typing import TYPE_CHECKING

from derive.kernel import Rejected, Theorem, rules
from derive.kernel.ring import Form
from derive.kernel.signs import ALLOWED, NON_NEGATIVE, POSITIVE
from derive.search.cases import split
from derive.search.expectations import moment_plans
from derive.search.plans import Plan, one_sided, plans, simple_plans
from derive.terms import (
    ZERO,
    Add,
    Mul,
    Neg,
    Op,
    Relation,
    Sum,
    Term,
    at_row,
    mul,
    number,
    power,
)

if TYPE_CHECKING:
    from derive.search.prover import Prover

MAX_ROOT = 4  # the highest degree of a root that is raised away
Doubts = dict[Form, None]  # forms of unknown sign that stood in the way, to split on
Way = Callable[[Form, int, Doubts], Theorem | None]


class Inequalities:
    def __init__(self, prover: Prover) -> None:
        self.prover, self.context, self.algebra = prover, prover.context, prover.algebra
        self._failed: dict[Form, int] = {}

    def signed(self, form: Form, depth: int) -> Theorem | None:
        """That the form keeps to one side of zero, whichever it is."""
        return self.non_negative(form, depth) or self.non_negative(-form, depth)

    def non_negative(self, form: Form, depth: int) -> Theorem | None:
        """form ≥ 0, or form > 0 where that comes with it. The context learns the theorem."""
        if self.algebra.signs(form) <= NON_NEGATIVE:
            return self._conclude(form, form.term)
        if not form.atoms or self._failed.get(form, 0) >= depth or not self.prover.plausible(form):
            return None
        self._failed[form] = depth
        doubts: Doubts = {}
        part = self._open_part(form, depth, doubts)
        if part.atoms and (form / part).atoms:
            plan = Plan(Mul(((form / part).term, part.term)), [part])
            return self._carry_out(form, plan, depth, doubts)
        ways: list[Way] = [self._by_plans, self._by_rows]
        if _is_linear_in_sums(form):
            ways.reverse()
        for way in (self._by_raising, self._by_equations, *ways, self._by_cases):
            with suppress(Rejected):
                if theorem := way(form, depth - 1, doubts):
                    return theorem
        return None

    def _open_part(self, form: Form, depth: int, doubts: Doubts) -> Form:
        """What is left to show once the factors that keep to one side are taken out."""
        factors = [p for p, k in form.factors[1] if k % 2 and not one_sided(self.prover, p)]
        for p in sorted(factors, key=len)[:-1]:
            if self.signed(p, depth):
                factors.remove(p)
            else:
                doubts[p] = None
        part = prod(factors, start=form**0)
        return part if self.algebra.signs(form / part) <= NON_NEGATIVE else -part

    def against(self, form: Form, depth: int) -> Theorem | None:
        """A theorem that contradicts the assumption that the form is not positive."""
        with suppress(Rejected):
            for plan in simple_plans(self.prover, form):
                theorem = self._carry_out(form, plan, depth, {})
                if theorem and not self.algebra.signs(form) & ALLOWED[theorem.statement.op]:
                    return theorem
        return None

    def _conclude(self, form: Form, rest: Term, using: Sequence[Theorem] = ()) -> Theorem:
        for theorem in using:
            self.context.learn(theorem)
        strict = self.algebra.evident(rest, POSITIVE) <= POSITIVE
        statement = Relation(form.term, ">" if strict else "≥", ZERO)
        equations = self.prover.equations.reduce(form - self.algebra.form(rest)).certificate()
        theorem = rules.combine(self.context, statement, equations, rest, using)
        self.context.learn(theorem)
        return theorem

    def _all(self, needs: Sequence[Form], depth: int) -> list[Theorem] | None:
        found = []
        for need in needs:
            if need.value is None or need.value < 0:
                if not (theorem := self.non_negative(need, depth)):
                    return None
                found.append(theorem)
        return found

    def _by_equations(self, form: Form, depth: int, doubts: Doubts) -> Theorem | None:
        rest = self.prover.equations.simplify(form).form
        return (
            None if rest == form else self._carry_out(form, Plan(rest.term, [rest]), depth, doubts)
        )

    def _by_plans(self, form: Form, depth: int, doubts: Doubts) -> Theorem | None:
        every = chain(plans(self.prover, form), moment_plans(self.prover, form))
        found = (self._carry_out(form, plan, depth, doubts) for plan in every)
        return next(filter(None, found), None)

    def _carry_out(self, form: Form, plan: Plan, depth: int, doubts: Doubts) -> Theorem | None:
        if not all(map(self.prover.plausible, plan.needs)):
            return None
        divisors = [p for need in plan.needs for p, _ in need.denominator.factors[1]]
        if unsure := [p for p in divisors if 0 in self.algebra.signs(p)]:
            doubts[unsure[0]] = None
        elif (using := self._all(plan.needs, depth)) is not None:
            with suppress(Rejected):
                if plan.lemma:
                    if not (lemma := plan.lemma()):
                        return None
                    using.append(lemma)
                return self._conclude(form, plan.rest, using)
        return None

    def _by_raising(self, form: Form, depth: int, _: Doubts) -> Theorem | None:
        """u − v ≥ 0 if u ≥ 0 and uᵏ ≥ vᵏ, which is free of a root or an absolute value."""
        for atom in reversed(form.atoms) if form.is_polynomial else ():
            if atom.rule and atom.kind not in ("delta", "step") and (k := atom.rule[0]) <= MAX_ROOT:
                plain, *parts = form.coefficients(atom)
                for u in (plain, form - plain) if sum(map(bool, parts)) == 1 else ():
                    gap = (u**k - (u - form) ** k).reduced()
                    if (
                        self.prover.plausible(gap)
                        and (using := self._all([u, gap], depth)) is not None
                    ):
                        return self._from_powers(form, u, k, gap, using)
        return None

    def _from_powers(self, form: Form, u: Form, k: int, gap: Form, using: list[Theorem]) -> Theorem:
        """Were v = u + d with d > 0, the binomial theorem would make vᵏ − uᵏ positive."""
        strict = self.algebra.signs(gap) == POSITIVE
        holds: Op = ">" if strict else "≥"
        fails: Op = "≤" if strict else "<"
        statement, case = Relation(form.term, holds, ZERO), self.context.given
        otherwise = case(Relation(form.term, fails, ZERO))
        d = Neg(form.term)
        terms = (mul(number(comb(k, j)), power(u.term, j), power(d, k - j)) for j in range(k))
        excess = Neg(Add(tuple(terms)))
        clash = rules.combine(otherwise, Relation(gap.term, fails, ZERO), (), excess, using)
        branches = [
            (holds, rules.assumption(case(statement), statement)),
            (fails, rules.absurd(otherwise, statement, clash)),
        ]
        theorem = rules.cases(self.context, statement, form.term, branches)
        self.context.learn(theorem)
        return theorem

    def _by_rows(self, form: Form, depth: int, _: Doubts) -> Theorem | None:
        """Gather everything into one sum, and show that no term of it is negative."""
        sums = [a for a in form.atoms if a.kind == "sum"]
        sums.sort(key=lambda atom: -atom.args[0].top.total_degree())
        if not (sums and form.is_polynomial and isinstance(first := sums[0].term, Sum)):
            return None
        inner, row = self.prover.fixing(first.over, form.term)
        rest, terms = form, []
        for atom in sums:
            if atom.args[1:] == sums[0].args[1:] and isinstance(atom.term, Sum) and rest:
                low = rest.coefficients(atom)[0]
                scale, rest = (rest - low) / form.ring.of(atom), low
                terms.append(Mul((scale.term, at_row(atom.term, row.index))))
        body = Add((*terms, (rest / (sums[0].args[2] - sums[0].args[1] + 1)).term))
        inner.context.require_defined(body)
        if not (found := inner.inequalities.non_negative(inner.algebra.form(body), depth)):
            return None
        one = Relation(body, found.statement.op, ZERO)
        theorem = rules.combine(inner.context, one, using=[found])
        each = self.prover.generalise(Relation(body, one.op, ZERO, (row,)), row, theorem)
        return self._conclude(form, form.term, [rules.add_rows(self.context, each)])

    def _by_cases(self, form: Form, depth: int, doubts: Doubts) -> Theorem | None:
        sizes = [atom.args[0] for atom in form.atoms if atom.kind in ("abs", "delta", "step")]
        choices = [zero.form.factors[1] for zero in self.prover.equations.unsolved(form)]
        alternatives = [factors[0][0] for factors in choices if len(factors) > 1]
        for doubt in [*sizes[:1], *alternatives[:1], *doubts][:2] if depth > 1 else ():
            self.signed(doubt, depth)
            if theorem := split(self.prover, doubt.term, Relation(form.term, "≥", ZERO), depth):
                self.context.learn(theorem)
                return theorem
        return None


def _is_linear_in_sums(form: Form) -> bool:
    return all(sum(k for a, k in m.items() if a.kind == "sum") < 2 for _, m in form.monomials)

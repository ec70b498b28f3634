"""The ways to prove a statement about one row, or none. Each gives a theorem or gives up."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from itertools import product
from typing import TYPE_CHECKING

from derive.kernel import Rejected, Theorem, rules
from derive.kernel.evaluation import exact
from derive.kernel.functions import HALF
from derive.kernel.ring import Form
from derive.kernel.signs import ALLOWED, NULL
from derive.search.ideal import is_open, solvable, within
from derive.terms import (
    PI,
    TWO,
    Add,
    Call,
    Div,
    Entry,
    Pow,
    Relation,
    add,
    neg,
    sub,
    subterms,
    summands,
)
from derive.terms.chance import is_random

if TYPE_CHECKING:
    from derive.search.prover import Prover

INVERSES = {"arcsin": "arcsine", "arctan": "arctangent"}  # each with the fact that undoes it


@dataclass(frozen=True)
class Goal:
    """A statement, and its core. `depth` limits how far the search for its proof may nest."""

    prover: Prover
    statement: Relation
    core: Relation
    depth: int

    @property
    def gap(self) -> Form:
        return self.prover.gap(self.core)


def arguments(forms: Iterable[Form], *kinds: str) -> list[Form]:
    """The arguments of the atoms of these kinds, other than beneath a sum."""
    atoms = (atom for form in forms for atom in within(form) if atom.kind in kinds)
    return [form for form in dict.fromkeys(atom.args[0] for atom in atoms) if is_open(form.free)]


def by_inspection(goal: Goal) -> Theorem | None:
    """By its numbers, its normal form, or the shape of what the two sides do not share."""
    context, core = goal.prover.context, goal.core
    if core.free <= {column.name for column in context.data}:
        with suppress(Rejected):
            return rules.evaluate(context, goal.statement)
    if core.op == "=":
        same = core.left == core.right or not goal.gap
        return rules.combine(context, goal.statement) if same else None
    left, right = Counter(summands(core.left)), Counter(summands(core.right))
    rest = add(*(left - right).elements(), *map(neg, (right - left).elements()))
    return rules.combine(context, goal.statement, rest=rest if left & right else None)


def by_simplifying(goal: Goal) -> Theorem | None:
    """What the equations make of the gap may be zero, or have an evident sign."""
    if not goal.prover.has_equations:
        return None
    rest = goal.prover.equations.simplify(goal.gap)
    if rest.form == goal.gap or (goal.core.op == "=" and rest.form):
        return None
    shown = rest.form.term if rest.form else None
    return rules.combine(goal.prover.context, goal.statement, rest.certificate(), shown)


def by_radicands(goal: Goal) -> Theorem | None:
    """(√u)² is u, though normal forms split the root over factors whose signs are not known."""
    prover = goal.prover
    if goal.core.op != "=" or not arguments([goal.gap], "abs"):
        return None
    roots = [p for p in subterms(Pow, goal.core) if exact(p.exponent) == HALF]
    for root in filter(prover.algebra.is_defined, roots):
        prover.assume(prover.fact("root", root.base))
    return by_simplifying(goal) if roots else None


def by_exponents(goal: Goal) -> Theorem | None:
    """Exponents over different denominators may add up to zero, as when a square is completed."""
    prover, gap = goal.prover, goal.gap.numerator
    if goal.core.op != "=" or all(len(u.denominator) == 1 for u in arguments([gap], "exp")):
        return None
    (_, first), *others = gap.collect(lambda atom: atom.kind == "exp")
    for ratio in (other / first for _, other in others):
        parts = [(atom.args[0] * k).term for p, k in ratio.factors[1] for atom in p.atoms]
        prover.assume(prover.fact("exponents", Add(tuple(parts))))
    return by_simplifying(goal)


def by_signs(goal: Goal) -> Theorem | None:
    """Settle the signs inside absolute values and roots, which gives better normal forms."""
    prover = goal.prover
    gaps = [goal.gap, *(prover.gap(theorem.statement) for theorem in prover.known("="))]
    found = (prover.inequalities.signed(form, goal.depth) for form in arguments(gaps, "abs"))
    lemmas = [theorem for theorem in found if theorem]
    return rules.combine(prover.context, goal.statement, using=lemmas) if lemmas else None


def by_inverting(goal: Goal) -> Theorem | None:
    """arcsin(sin t) is t, and arctan(tan t) is t, on the principal branch."""
    names = [name for kind, name in INVERSES.items() if arguments([goal.gap], kind)]
    if not names or goal.core.op != "=":
        return None
    prover = goal.prover
    calls = subterms(Call, goal.core, *prover.context.facts)
    angles = [call.args[0] for call in calls if call.name in ("sin", "cos")]
    complements = [sub(Div(PI, TWO), angle) for angle in angles]
    for name, angle in product(names, dict.fromkeys(angles + complements)):
        with suppress(Rejected):
            if prover.context.algebra.is_defined(angle):
                prover.assume(prover.fact(name, angle, goal.depth))
    return by_simplifying(goal)


def by_certificate(goal: Goal) -> Theorem | None:
    prover = goal.prover
    if goal.core.op == "=" and (rest := prover.equations.vanishes(goal.gap)):
        return rules.combine(prover.context, goal.statement, rest.certificate())
    for side in sorted(ALLOWED[goal.core.op] - NULL, reverse=True):
        if theorem := prover.inequalities.non_negative(goal.gap * side, goal.depth):
            return rules.combine(prover.context, goal.statement, using=[theorem])
    return None


def by_values(goal: Goal) -> Theorem | None:
    """The equations may fix a name at a number, as they do in a worked example."""
    prover = goal.prover
    if goal.core.op == "=" or not prover.known("=") or subterms(Entry, goal.gap.term):
        return None
    prover.equations.transform()
    for atom in dict.fromkeys(atom for atom in within(goal.gap) if atom.kind == "name"):
        value = prover.equations.reduce(goal.gap.ring.of(atom))
        if not value.form.free:
            solved = Relation(atom.term, "=", value.form.term)
            return _rewritten(goal, rules.combine(prover.context, solved, value.certificate()))
    return None


def by_rewriting(goal: Goal) -> Theorem | None:
    """Solve a hypothesis for a name, and put its value everywhere, even inside functions."""
    prover = goal.prover
    for theorem in prover.known("="):
        gap = prover.gap(theorem.statement)
        for atom, slope in sorted(solvable(gap), key=lambda pair: not is_random(pair[0].term)):
            value = gap.ring.of(atom) - gap.numerator / slope
            fits = atom.kind == "name" or (atom.kind == "count" and value.value is not None)
            if fits and 0 not in prover.algebra.signs(slope) and atom not in value.atoms:
                solved = Relation(atom.term, "=", value.term)
                scaled = [((gap.denominator / slope).term, theorem)]
                return _rewritten(goal, rules.combine(prover.context, solved, scaled))
    return None


def _rewritten(goal: Goal, solved: Theorem) -> Theorem | None:
    prover, context = goal.prover, goal.prover.context
    found = prover.within(context.rewriting(solved), prover.samples).show(
        goal.statement, goal.depth
    )
    return found and rules.restate(context, goal.statement, found)

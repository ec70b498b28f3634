"""Induction on a count, for the sums, products and recurrences that linearity cannot open."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from derive.kernel import Rejected, Theorem, rules
from derive.kernel.algebra import difference
from derive.kernel.meaning import with_values
from derive.kernel.ring import Atom, Form
from derive.search.ideal import is_open, within
from derive.search.ways import Goal
from derive.terms import (
    ONE,
    ZERO,
    Add,
    Div,
    Entry,
    Mul,
    Neg,
    Range,
    Relation,
    Sum,
    Sym,
    at_row,
    number,
    sub,
    substitute,
    subterms,
)

if TYPE_CHECKING:
    from derive.search.prover import Prover


def by_induction(goal: Goal) -> Theorem | None:
    prover = goal.prover
    for count in _counts(goal)[:2] if goal.depth > 1 else ():
        for claim in _hypotheses(goal, count):
            with suppress(Rejected):
                if theorem := induct(prover, claim, count, goal.depth - 1):
                    return _concluded(goal, theorem)
    return None


def _concluded(goal: Goal, theorem: Theorem) -> Theorem:
    """The goal, from a multiple of it or from the same with a margin."""
    context, claim = goal.prover.context, theorem.statement
    if claim == goal.core:
        return rules.restate(context, goal.statement, theorem)
    if claim.op == "=":
        return rules.combine(
            context, goal.statement, [(Div(ONE, goal.gap.denominator.term), theorem)]
        )
    rest = Add((difference(claim), claim.right))
    return rules.combine(context, goal.statement, rest=rest, using=[theorem])


def induct(prover: Prover, claim: Relation, count: Sym, depth: int) -> Theorem | None:
    """A core claim, from the least value that a count, or the index of a fixed row, can take."""
    if not (atom := prover.algebra.form(count).atom):
        return None
    least = atom.args[0].term if atom.args else number(prover.algebra.table.least(atom))
    inner, row = prover.fixing(Range(count, least, Add((count, Neg(ONE)))), *claim.terms)
    first, assumed, following = (
        with_values(claim, {count: k}) for k in (least, row.index, Add((row.index, ONE)))
    )
    prover.context.require_defined(first)
    if not (start := prover.show(first, depth)):
        return None
    inner = inner.within(inner.context.given(assumed), inner.samples)
    inner.context.require_defined(following)
    step = inner.show(following, depth)
    return step and rules.induction(prover.context, replace(row, upper=count), assumed, start, step)


def _hypotheses(goal: Goal, count: Sym) -> Iterator[Relation]:
    """What to carry from one count to the next."""
    gap, op = goal.gap, goal.core.op
    yield goal.core
    if op == "=" and not gap.is_polynomial:  # a smaller count may not leave the quotient defined
        yield Relation(gap.numerator.term, op, ZERO)
    if op in "≤≥" and gap.free == {count}:
        # A bound on a growing sum passes on only with a margin. Try one that shrinks as 1/n.
        yield Relation(gap.term, op, Div(substitute(gap.term, {count: ONE}), count))


def _counts(goal: Goal) -> list[Sym]:
    """The counts that the goal depends on by more than adding up columns."""
    ends = []
    for atom in within(goal.gap):
        if atom.kind == "product" or (atom.kind == "sum" and _is_closed(atom)):
            ends.append(atom.args[2])
        elif atom.kind in ("power", "exp", "entry"):
            ends += atom.args
    kinds = ("count", "index") if _has_recurrence(goal.prover) else ("count",)
    names = (a.term for end in ends for a in end.atoms if a.kind in kinds and is_open(a.term.free))
    return [name for name in dict.fromkeys(names) if isinstance(name, Sym)]


def _has_recurrence(prover: Prover) -> bool:
    """Whether something is known of a column at two rows that move together."""
    for theorem in prover.known("=", "≥", ">", "≤", "<", rows=True):
        entries = subterms(Entry, theorem.statement)
        shifted = {entry.name for entry in entries if subterms(Add, *entry.args)}
        if sum(entry.name in shifted for entry in entries) > len(shifted):
            return True
    return False


def _is_closed(atom: Atom) -> bool:
    """Whether the sum is more than a column added up from row 1 to a count."""
    body, lower, upper = atom.args
    return lower.value != 1 or not upper.atom or _counts_rows(body)


def _counts_rows(body: Form) -> bool:
    return any(
        not all(row.atom for row in atom.args) if atom.kind == "entry"
        else atom.kind in ("index", "sum") or any(map(_counts_rows, atom.args))
        for atom in body.atoms
    )  # fmt: skip


def geometric(prover: Prover, atom: Atom) -> Theorem | None:
    """(r − 1) Σ uᵢ = uₙ₊₁ − u₁, where each term is r times the one before."""
    total = atom.term
    if not (isinstance(total, Sum) and isinstance(count := total.over.upper, Sym)):
        return None
    if not all(a.kind in ("power", "exp") for a in atom.args[0].atoms if a.kind != "name"):
        return None
    with suppress(Rejected):
        last, beyond = (at_row(total, row) for row in (count, Add((count, ONE))))
        ratio = prover.algebra.form(Div(beyond, last))
        if count not in ratio.free:
            ends = sub(beyond, at_row(total, total.over.lower))
            return induct(prover, Relation(Mul(((ratio - 1).term, total)), "=", ends), count, 0)
    return None


def reordered(prover: Prover, atom: Atom) -> Theorem | None:
    """What a double sum is equal to when it is added up in the other order."""
    nested = [a for a in atom.args[0].atoms if a.kind == "sum"] if atom.kind == "sum" else []
    if len(nested) != 1:
        return None
    outer, inner, factor = (
        atom.term,
        nested[0].term,
        atom.args[0] / prover.algebra.ring.of(nested[0]),
    )
    if nested[0] in factor.atoms:
        return None
    assert isinstance(outer, Sum) and isinstance(inner, Sum)
    over, count = outer.over, outer.over.upper
    with suppress(Rejected):
        if inner.over.upper != over.index or not isinstance(count, Sym):
            return rules.interchange(
                prover.context, Sum(over, Sum(inner.over, Mul((factor.term, inner.body))))
            )
        # Σ gᵢHᵢ + Σ hᵢGᵢ = GₙHₙ + Σ gᵢhᵢ, where G and H are the running totals of g and h.
        g, h = Sum(over, factor.term), Sum(over, at_row(inner, over.index))
        mirrored = Sum(over, Mul((h.body, substitute(g, {count: over.index}))))
        square = Add((Mul((g, h)), Sum(over, Mul((g.body, h.body)))))
        return induct(prover, Relation(Add((outer, mirrored)), "=", square), count, 0)
    return None

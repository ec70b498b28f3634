"""Induction on the number of rows, for the sums and products that linearity cannot open."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

from derive.kernel import Rejected, Theorem, rules
from derive.kernel.algebra import difference
from derive.kernel.ring import Atom, Form
from derive.search.ways import Goal
from derive.terms import (
    ONE,
    TWO,
    Add,
    Div,
    Mul,
    Range,
    Relation,
    Sum,
    Sym,
    Term,
    at_row,
    fresh,
    sub,
    substitute,
)

if TYPE_CHECKING:
    from derive.search.prover import Prover


def by_induction(goal: Goal) -> Theorem | None:
    """The difference of the sides, suitably scaled, is zero at one row, and no other changes it."""
    for count, gap, scale in _attempts(goal.gap, goal.core) if goal.depth > 1 else ():
        with suppress(Rejected):
            if constant := _unchanging(goal.prover, gap, count, 1):
                return rules.combine(goal.prover.context, goal.statement, [(scale, constant)])
    return None


def reordered(prover: Prover, atom: Atom) -> Theorem | None:
    """What a double sum is equal to when it is added up in the other order."""
    nested = [a for a in atom.args[0].atoms if a.kind == "sum"] if atom.kind == "sum" else []
    if (
        len(nested) != 1
        or nested[0] in (factor := atom.args[0] / prover.algebra.ring.of(nested[0])).atoms
    ):
        return None
    outer, inner = atom.term, nested[0].term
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
        return _unchanging(prover, sub(Add((outer, mirrored)), square), count)
    return None


def _unchanging(prover: Prover, term: Term, count: Sym, depth: int = 0) -> Theorem | None:
    """That the term is the same at the count as at 1."""
    over = Range(fresh(prover.context.names | term.free), TWO, count)
    now, before = (substitute(term, {count: k}) for k in (over.index, sub(over.index, ONE)))
    step = Relation(now, "=", before, (over,))
    prover.context.require_defined(step)
    found = prover.show(step, depth) if depth else prover.every_row(step, _identity)
    return found and rules.induction(prover.context, over, now, found)


def _identity(prover: Prover, statement: Relation, _: Term) -> Theorem:
    return rules.combine(prover.context, statement)


def _attempts(gap: Form, core: Relation) -> Iterator[tuple[Sym, Term, Term]]:
    closed = [atom for atom in gap.atoms if atom.kind in ("sum", "product") and _is_closed(atom)]
    for atom in closed[:1] if core.op == "=" else ():
        for count in (a.term for a in atom.args[2].atoms if a.kind == "count"):
            assert isinstance(count, Sym)
            unit = core.right if atom.kind == "product" else ONE
            yield count, Div(difference(core), unit), unit
            for scale in (gap.coefficients(atom)[-1], gap**0):
                yield count, (gap.numerator / scale).term, (scale / gap.denominator).term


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

"""Induction on the number of rows, for the sums and products that linearity cannot open."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

from derive.kernel import Rejected, Theorem, rules
from derive.kernel.algebra import difference
from derive.kernel.ring import Form
from derive.terms import ONE, Div, Range, Relation, Sym, Term, fresh, sub, substitute

if TYPE_CHECKING:
    from derive.search.prover import Prover


def by_induction(prover: Prover, statement: Relation, core: Relation, depth: int) -> Theorem | None:
    """The difference of the sides, suitably scaled, is zero with no rows, and no row changes it."""
    context = prover.context
    for count, gap, scale in _attempts(prover.gap(core), core) if depth > 1 else ():
        with suppress(Rejected):
            over = Range(fresh(context.names | core.free), ONE, count)
            term = substitute(gap, {count: over.index})
            step = Relation(
                term, "=", substitute(term, {over.index: sub(over.index, ONE)}), (over,)
            )
            context.require_defined(step)
            if found := prover.show(step, 1):
                constant = rules.induction(context, over, term, found)
                return rules.combine(context, statement, [(scale, constant)])
    return None


def _attempts(gap: Form, core: Relation) -> Iterator[tuple[Sym, Term, Term]]:
    closed = [a for a in gap.atoms if a.kind in ("sum", "product") and _counts_rows(a.args[0])]
    for atom in closed[:1] if core.op == "=" else ():
        for count in (a.term for a in atom.args[2].atoms if a.kind == "count"):
            assert isinstance(count, Sym)
            unit = core.right if atom.kind == "product" else ONE
            yield count, Div(difference(core), unit), unit
            for scale in (gap.coefficients(atom)[-1], gap**0):
                yield count, (gap.numerator / scale).term, (scale / gap.denominator).term


def _counts_rows(body: Form) -> bool:
    """Whether the index does more than pick entries, or another sum depends on it."""
    return any(
        atom.kind in ("index", "sum")
        or (atom.kind != "entry" and any(map(_counts_rows, atom.args)))
        for atom in body.atoms
    )

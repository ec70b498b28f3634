"""Roots of perfect powers that normal forms hide, as in √(a + 2√a√b + b) = √a + √b."""

from __future__ import annotations

from contextlib import suppress
from fractions import Fraction
from math import prod
from typing import TYPE_CHECKING

from derive.kernel import Rejected, Theorem, rules
from derive.kernel.ring import Atom
from derive.terms import Relation

if TYPE_CHECKING:
    from derive.search.prover import Prover


def denested(prover: Prover, atom: Atom) -> Theorem | None:
    """The value of a root whose radicand is a perfect power when written in its inner roots."""
    if atom.kind != "root" or not atom.rule:
        return None
    degree, radicand, ring = atom.rule[0], atom.args[0], prover.algebra.ring
    for inner in atom.args[0].atoms:
        if inner.kind == "root" and inner.rule and (size := inner.rule[1].atom):
            radicand = radicand.replaced(size, ring.of(inner) ** inner.rule[0])
    lead, factors = radicand.factors
    if radicand == atom.args[0] or any(k % degree for _, k in factors):
        return None
    with suppress(Rejected):
        size_of = prover.algebra.functions.size
        scale = size_of(ring.constant(lead), Fraction(1, degree))
        value = prod((size_of(p) ** (k // degree) for p, k in factors), start=scale)
        gap = ring.of(atom) - value
        sides = [prover.inequalities.non_negative(side, 2) for side in (gap, -gap)]
        using = [theorem for theorem in sides if theorem]
        return rules.combine(prover.context, Relation(atom.term, "=", value.term), using=using)
    return None

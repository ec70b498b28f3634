"""Sums of squares: the Gram determinants behind Cauchy-Schwarz and all its relatives."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from math import factorial
from typing import TYPE_CHECKING

from derive.kernel import Context, Theorem, rules
from derive.kernel.algebra import Algebra
from derive.kernel.ring import Atom, Form
from derive.kernel.signs import NON_NEGATIVE
from derive.terms import (
    ONE,
    TWO,
    ZERO,
    Div,
    Mul,
    Pow,
    Range,
    Relation,
    Sum,
    Sym,
    Term,
    add,
    at_row,
    call,
    div,
    fresh,
    mul,
    neg,
    number,
    sub,
    substitute,
)

if TYPE_CHECKING:
    from derive.search.prover import Prover

MAX_VECTORS = 4  # in one determinant
MAX_CHOICES = 7


@dataclass(frozen=True)
class Gram:
    """Columns, as terms in the index of a range, with a weight that is never negative."""

    over: Range
    weight: Term
    vectors: tuple[Term, ...]

    def product(self, u: Term, v: Term) -> Sum:
        return Sum(self.over, mul(self.weight, u, v))

    @property
    def matrix(self) -> list[list[Term]]:
        return [[self.product(u, v) for u in self.vectors] for v in self.vectors]

    def theorem(self, context: Context) -> Theorem:
        """The determinant is a sum of squares, by the Cauchy-Binet formula."""
        gram = determinant(self.matrix)
        indices: list[Sym] = []
        for _ in self.vectors:
            indices.append(fresh({*context.names, *gram.free, *indices}))
        rows = [{self.over.index: index} for index in indices]
        minor = determinant([[substitute(v, row) for v in self.vectors] for row in rows])
        squares = mul(*(substitute(self.weight, row) for row in rows), Pow(minor, TWO))
        for index in reversed(indices):
            squares = Sum(replace(self.over, index=index), squares)
        rest = Div(squares, number(factorial(len(indices))))
        return rules.combine(context, Relation(gram, "≥", ZERO), rest=rest)

    def residual(self) -> Sum:
        """The sum of squares of what the other vectors leave of the last, without dividing."""
        left = determinant([*self.matrix[:-1], list(self.vectors)])
        return Sum(self.over, mul(self.weight, Pow(left, TWO)))


def determinant(matrix: Sequence[Sequence[Term]]) -> Term:
    if not matrix:
        return ONE
    first, *others = matrix
    terms = (
        mul(entry, determinant([[*row[:k], *row[k + 1 :]] for row in others]))
        for k, entry in enumerate(first)
    )
    return add(*(neg(term) if k % 2 else term for k, term in enumerate(terms)))


def grams(prover: Prover, atoms: Sequence[Atom], rows: Sequence[Term] = ()) -> Iterator[Gram]:
    """The Gram matrices whose entries need only these atoms. Each row adds a unit vector."""
    algebra, present = prover.algebra, set(atoms)
    sums = [atom.term for atom in atoms if isinstance(atom.term, Sum)] + prover.written_sums
    for over, bodies in _by_range(algebra, sums).items():
        units = [call("delta", over.index, row) for row in rows]
        alike = (s for s in prover.written_sums if algebra.index(s.over, s.free) == over.index)
        written = [at_row(total, over.index) for total in alike]
        for weight, found in _families(algebra, bodies, written).items():
            whole = Gram(over, weight.term, (*(v.term for v in found[:MAX_CHOICES]), *units))
            fits = {
                (u, v) for k, u in enumerate(whole.vectors) for v in whole.vectors[k:]
                if all(a in present or algebra.is_whole(a) or u == v or not a.term.free
                       for a in algebra.form(whole.product(u, v)).atoms)
            }  # fmt: skip
            for size in range(2, MAX_VECTORS + 1):
                for vectors in combinations(whole.vectors, size):
                    if fits.issuperset(combinations(vectors, 2)):
                        yield replace(whole, vectors=vectors)


def _by_range(algebra: Algebra, sums: Iterable[Sum]) -> dict[Range, dict[Form, None]]:
    """The terms of each range's sums, in its standard index and without constant factors."""
    groups: dict[Range, dict[Form, None]] = {}
    for total in sums:
        index = algebra.index(total.over, total.free)
        if body := algebra.form(at_row(total, index)):
            for p, k in body.factors[1]:
                body = body if index in p.free else body / p**k
            group = groups.setdefault(replace(total.over, index=index), {body**0: None})
            group[body / body.lead] = None
    return groups


def _families(
    algebra: Algebra, bodies: Iterable[Form], written: Iterable[Term]
) -> dict[Form, list[Form]]:
    """Terms w·p², w·p·q and w·q² give the vectors p and q under the weight w."""
    families: dict[Form, dict[Form, None]] = {}
    for end in bodies:
        for middle in bodies:
            ratio = end / middle
            p, q = ratio.numerator, ratio.denominator
            weight, other = (end / p**2).reduced(), (middle * q / p).reduced()
            if other and other / other.lead in bodies and algebra.is_defined(weight.term):
                for signed in (weight, -weight):
                    if algebra.signs(signed) <= NON_NEGATIVE:
                        families.setdefault(signed, {}).update({p: None, q: None})
        for size in (atom for atom in end.atoms if atom.kind == "abs"):
            families.setdefault(end**0, {})[end.ring.of(size)] = None
        if (root := square_root(end)) is not None:
            families.setdefault(end**0, {})[root] = None
    for square in written:
        if isinstance(square, Pow) and square.exponent == TWO:
            root = algebra.form(square.base)
            if any(atom.rule for atom in root.atoms):  # the normal form of its square hides it
                families.setdefault(root**0, {})[root / root.lead] = None
    return {w: sorted(found, key=lambda v: len(v.atoms)) for w, found in families.items()}


def square_root(form: Form) -> Form | None:
    root = form**0
    for p, k in form.factors[1]:
        if k % 2:
            return None
        root *= p ** (k // 2)
    return root


def non_negative_sums(prover: Prover, atoms: Sequence[Atom]) -> Iterator[Sum]:
    """Sums about these atoms whose terms are evidently never negative."""
    sums = prover.written_sums + [atom.term for atom in atoms if isinstance(atom.term, Sum)]
    for total in dict.fromkeys(sums):
        if prover.algebra.holds(Relation(total.body, "≥", ZERO, (total.over,))):
            yield total
    for gram in grams(prover, atoms):
        if len(gram.vectors) < MAX_VECTORS:
            yield gram.residual()


def row_bound(context: Context, total: Sum, row: Term) -> Theorem:
    """One term is at most the whole sum, since the others add up to a sum of squares."""
    later = Sum(replace(total.over, lower=add(row, ONE)), total.body)
    if row == total.over.lower and context.algebra.holds(Relation(later, ">", ZERO)):
        return rules.combine(context, Relation(total, ">", at_row(total, row)), rest=later)
    index = fresh(context.names | total.free | row.free)
    others = Pow(sub(ONE, call("delta", index, row)), TWO)
    rest = Sum(replace(total.over, index=index), Mul((others, at_row(total, index))))
    return rules.combine(context, Relation(total, "≥", at_row(total, row)), rest=rest)


def weighted_mean(over: Range, weight: Term, body: Term) -> Term:
    return div(Sum(over, mul(weight, body)), Sum(over, weight))

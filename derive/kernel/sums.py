"""Normal forms of sums and products over a range.

A sum is split by linearity, and each remaining sum of a monomial is an atom. Ranges are brought
to 1…n where the summand is defined there, so that shifted sums share their atoms.
"""

from __future__ import annotations

from itertools import product
from math import prod
from typing import TYPE_CHECKING

from flint import fmpq_poly

from derive.kernel.limits import spend
from derive.kernel.ring import Form, as_fraction
from derive.kernel.signs import POSITIVE
from derive.terms import (
    ONE,
    Add,
    Binder,
    Div,
    Entry,
    Mul,
    Neg,
    Pow,
    Product,
    Range,
    Sum,
    Sym,
    Term,
    add,
    at_row,
    call,
    number,
    substitute,
)

if TYPE_CHECKING:
    from derive.kernel.algebra import Algebra

MAX_ROWS = 5000  # a longer range of numbers is not written out


class Sums:
    def __init__(self, algebra: Algebra) -> None:
        self.algebra, self.ring = algebra, algebra.ring

    def form(self, term: Binder) -> Form:
        lower, upper = self.algebra.inner(term.over.lower), self.algebra.inner(term.over.upper)
        size = (upper - lower + 1).value
        if size is not None and size <= MAX_ROWS:
            spend(20 * max(0, int(size)))
            rows = [self.algebra.inner(at_row(term, (lower + k).term)) for k in range(int(size))]
            return self.ring.total(rows) if isinstance(term, Sum) else prod(rows, start=lower**0)
        if isinstance(term, Sum) and isinstance(term.body, Add):
            return self.ring.total(self.algebra.inner(Sum(term.over, t)) for t in term.body.args)
        if isinstance(term, Sum) and isinstance(term.body, Neg):
            return -self.algebra.inner(Sum(term.over, term.body.arg))
        index = self.algebra.index(term.over, term.free)
        body = self.algebra.inner(at_row(term, index))
        over = Range(index, lower.term, upper.term)
        return self._sum(over, body) if isinstance(term, Sum) else self._product(over, body)

    def _size(self, over: Range) -> Form:
        return self.algebra.inner(over.upper) - self.algebra.inner(over.lower) + 1

    def _sum(self, over: Range, body: Form) -> Form:
        size = self._size(over)
        filled = (size.atom and size.atom.kind == "count") or self.algebra.signs(size) == POSITIVE

        def stays(part: Term) -> bool:
            """A range that may be empty does not show that a part of its body is defined."""
            return over.index in part.free or not (filled or self.algebra.is_defined(part))

        return self.ring.total(c * self._piece(Sum, over, m) for c, m in body.split(stays))

    def _product(self, over: Range, body: Form) -> Form:
        if self.algebra.signs(body) == POSITIVE and over.index not in (a.term for a in body.atoms):
            return self.algebra.inner(call("exp", Sum(over, call("ln", body.term))))
        size = self._size(over)
        lead, factors = body.factors
        filled = self.algebra.signs(size) == POSITIVE  # else a constant factor may be undefined
        splits = filled or (lead and all(over.index in p.free for p, _ in factors))
        if not splits or not self.algebra.is_integer(size):
            return self._piece(Product, over, body)
        result = self.ring.constant(1)
        for p, k in [(self.ring.constant(lead), 1), *factors]:
            if over.index in p.free:
                result *= self._piece(Product, over, p) ** k
            else:
                result *= self.algebra.functions.whole_power(p, size) ** k
        return result

    def _piece(self, kind: type[Binder], over: Range, body: Form) -> Form:
        """The sum or product of a body that cannot be split further."""
        term, index = kind(over, body.term), over.index
        lower, upper = self.algebra.inner(over.lower), self.algebra.inner(over.upper)
        if self.algebra.index(over, term.free) != index:
            return self.algebra.inner(term)  # it has left an outer index behind
        if kind is Sum:
            if body.is_polynomial and all(atom.term == index for atom in body.atoms):
                degree = body.degree(body.atoms[0]) if body.atoms else 0
                return _power_sum(degree, upper) - _power_sum(degree, lower - 1)
            if (row := self._picked(body, index, lower, upper)) is not None:
                return self.algebra.inner(at_row(term, row.term))
            whole = self.algebra.has_matrices and lower.value == 1
            if whole and self.algebra.is_row(lower, lower, upper):
                closed = self.algebra.matrices.tables.contracted(body, index, upper)
                if closed is not None:
                    return closed
        elif (rising := self._consecutive(body, index, lower, upper)) is not None:
            return rising
        if (standard := self._standard(term, lower, upper)) is not None:
            return self.algebra.inner(standard)
        name = "sum" if kind is Sum else "product"
        return self.ring.atom(name, (body, lower, upper), lambda: term, index)

    def _consecutive(self, body: Form, index: Sym, lower: Form, upper: Form) -> Form | None:
        """A product of numbers one apart and of one sign, such as n (n − 1) …, by Γ."""
        variable, functions = self.algebra.inner(index), self.algebra.functions
        for side, step in product((1, -1), repeat=2):
            shift = body * side - variable * step
            if shift and index not in shift.free and self.algebra.is_defined(shift.term):
                least, size = shift + (lower if step > 0 else -upper), upper - lower + 1
                if self.algebra.signs(least) == POSITIVE and self.algebra.is_integer(size):
                    ratio = functions.gamma(least + size) / functions.gamma(least)
                    return ratio if side > 0 else ratio * functions.whole_power(-(lower**0), size)
        return None

    def _picked(self, body: Form, index: Sym, lower: Form, upper: Form) -> Form | None:
        """The one row of the range that a Kronecker delta among the factors leaves."""
        variable = self.algebra.inner(index)
        for atom in body.numerator.atoms:
            if atom.kind == "delta":
                for row in (variable - atom.args[0], variable + atom.args[0]):
                    if index not in row.free and self.algebra.is_row(lower, row, upper):
                        return row
        return None

    def _standard(self, term: Binder, lower: Form, upper: Form) -> Term | None:
        """The same over ranges from 1, or at least up to a bare count. None if it gains nothing."""
        index = term.over.index
        rows = [row for t in term.body.walk() if isinstance(t, Entry) for row in t.args]
        if set(rows) == {index} and lower.value == 1 and not upper.offset:  # the usual sum
            return None
        variable = self.algebra.inner(index)
        moving = rows or [t.exponent for t in term.body.walk() if isinstance(t, Pow)]
        sums = [self.algebra.inner(t) + variable for t in moving if index in t.free]
        if sums and all(index not in total.free for total in sums):  # they all run backwards
            mirror = (lower + upper - variable).term
            return type(term)(term.over, substitute(term.body, {index: mirror}))
        gaps = [(self.algebra.inner(row) - variable).value for row in rows if row.free == {index}]
        shift = int(min((gap for gap in gaps if gap is not None), default=0))
        body = substitute(term.body, {index: add(index, number(-shift))})
        before, upper = lower + shift - 1, upper + shift
        if not before and not shift and (upper.value is not None or not upper.offset):
            return None
        if max(abs(upper.offset), abs(before.offset)) > MAX_ROWS:
            return None
        kind = type(term)
        ways = [_undo(kind, *(_up_to(kind, index, body, ONE, end) for end in (upper, before)))]
        if upper.offset > 0:
            ways.append(_up_to(kind, index, body, (before + 1).term, upper))
        return next(filter(self.algebra.is_defined, ways), None)


def _up_to(kind: type[Binder], index: Sym, body: Term, first: Term, end: Form) -> Term:
    """The rows up to base + c: those up to base, with c rows put on or taken off."""
    base, c = end - end.offset, int(end.offset)
    main = kind(Range(index, first, base.term), body)
    extra = kind(Range(index, (base + min(c, 0) + 1).term, (base + max(c, 0)).term), body)
    return _undo(kind, main, extra) if c < 0 else _join(kind, main, extra)


def _join(kind: type[Binder], a: Term, b: Term) -> Term:
    return Add((a, b)) if kind is Sum else Mul((a, b))


def _undo(kind: type[Binder], a: Term, b: Term) -> Term:
    return Add((a, Neg(b))) if kind is Sum else Div(a, b)


def _power_sum(degree: int, end: Form) -> Form:
    """1ᵈ + … + endᵈ but for a constant, by Bernoulli's polynomial B(end + 1)/(d + 1)."""
    spend(degree**2)
    result = end.ring.constant(0)
    for c in reversed(fmpq_poly.bernoulli_poly(degree + 1).coeffs()):
        result = result * (end + 1) + as_fraction(c)
    return result / (degree + 1)

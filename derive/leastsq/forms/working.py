"""An equation and the lines that led to it, one operation a line."""

from dataclasses import dataclass, replace
from itertools import product as pairs

from derive.leastsq.forms.products import UNIT, Parts, Products, Test, mentions, minus
from derive.steps import Move
from derive.steps.arithmetic import Monomial, like_terms, shape
from derive.terms import ONE, Add, Div, Neg, Relation, Sym, Term, constant, div, summands


@dataclass(frozen=True)
class Working:
    products: Products
    measured: Sym
    left: Term
    right: Term
    moves: tuple[Move, ...] = ()

    def then(
        self, left: Term, right: Term, reason: str, *items: Term, needs: tuple[Relation, ...] = ()
    ) -> "Working":
        """With one more line. One that only reorders the last line takes its place."""
        line, moves = Relation(left, "=", right), self.moves
        if (shape(left), shape(right)) != (shape(self.left), shape(self.right)):
            moves += (Move(line, reason, items, needs=needs),)
        elif moves:
            moves = (*moves[:-1], replace(moves[-1], line=line))
        return replace(self, left=left, right=right, moves=moves)

    def swapped(self) -> "Working":
        return self.then(self.right, self.left, "swap sides")

    def sides(self, opens: Test = lambda _: False) -> tuple[Parts, Parts]:
        return self.products.expand(self.left, opens), self.products.expand(self.right, opens)

    def _with(self, left: Parts, right: Parts, reason: str, *items: Term) -> "Working":
        return self.then(self.products.total(left), self.products.total(right), reason, *items)

    def scaled(self, factor: Monomial, left: Term, right: Term) -> "Working":
        """Both sides times a factor, said as a division if it is one."""
        inverse = self.products.written(self.products.over(UNIT, factor))
        if factor == UNIT:
            return self.then(left, right, "write it as one fraction")
        if factor == -UNIT:
            return self.then(left, right, "change the sign of both sides")
        if not isinstance(inverse.arg if isinstance(inverse, Neg) else inverse, Div):
            return self.then(left, right, "divide both sides by {}", inverse)
        return self.then(left, right, "multiply both sides by {}", self.products.written(factor))

    def times(self, factor: Monomial) -> "Working":
        """Each term of both sides times a factor, cancelled."""
        left, right = (self.products.total(factor * p for p in side) for side in self.sides())
        return self if factor == UNIT else self.scaled(factor, left, right)

    def multiplied_out(self, opens: Test) -> "Working":
        """Without fractions, and without the brackets that pass the test."""
        work = self
        while True:
            left, right = work.sides()
            factor = self.products.denominator(left + right)
            if any(isinstance(base, Add) for base, _ in factor.powers):
                work = work.times(factor)
            elif (opened := work.sides(opens)) != (left, right):
                work = work._with(*opened, "multiply out")
            else:
                return work

    def alone(self, coefficient: Parts, data: Parts) -> tuple["Working", Monomial]:
        """With this product alone on the left, and the factor by which the side differs from it."""
        products, work = self.products, self
        wanted = like_terms(a * b for a, b in pairs(coefficient, data))
        kinds = {part.kind for part in wanted}
        left, right = work.sides()
        if sum(p.kind in kinds for p in right) > sum(p.kind in kinds for p in left):
            work, left, right = work.swapped(), right, left
        gap = {part.kind: part for part in like_terms(left + minus(right))}
        sign = next((gap[p.kind].coefficient / p.coefficient for p in wanted if p.kind in gap), 1)
        scale = -UNIT if sign < 0 else UNIT
        change = like_terms([scale * part for part in wanted] + minus(left))
        for positive, reason in (
            (True, "add {} to both sides"),
            (False, "subtract {} from both sides"),
        ):
            if moved := [part for part in change if (part.coefficient > 0) == positive]:
                left, right = like_terms(left + moved), like_terms(right + moved)
                amount = products.total(moved if positive else minus(moved))
                work = work._with(left, right, reason, amount)
        return work, scale

    def directly(self, left: Term) -> "Working | None":
        """With this left side, if a reciprocal and a factor free of the measurement will do."""
        products, work = self.products, self
        old, new, right = (products.of(term) for term in (self.left, left, self.right))
        if mentions(right, [self.measured]):
            return None
        if not mentions(old * new, [self.measured]):
            if any(isinstance(b, Add) and (constant(k) or 0) > 0 for b, k in right.powers):
                return None
            old, right = products.over(UNIT, old), products.over(UNIT, right)
            work = work.then(products.written(old), products.written(right), "take reciprocals")
        factor = products.over(new, old)
        if mentions(factor, [self.measured]):
            return None
        if factor == UNIT:
            return work
        return work.scaled(factor, left, _unopened(products, work.right, factor))

    def split(self, opens: Test) -> "Working":
        """With the right side as a sum of separate terms."""
        products, side = self.products, self.right
        top, bottom = side.children if isinstance(side, Div) else (side, ONE)
        work = self
        if bottom != ONE and isinstance(top, Add):
            pieces = Add(tuple(div(part, bottom) for part in summands(top)))
            work = work.then(self.left, pieces, "split the fraction")
            work = replace(work, right=pieces)
            parts = products.expand(pieces, lambda _: False)
            if _uncancelled(pieces) != _uncancelled(products.total(parts)):
                line = Relation(self.left, "=", products.total(parts))
                work = replace(work, right=line.right, moves=(*work.moves, Move(line, "cancel")))
        reason = "multiply out" if bottom == ONE or work is not self else "divide term by term"
        return work.then(self.left, products.total(products.expand(work.right, opens)), reason)


def _unopened(products: Products, side: Term, factor: Monomial) -> Term:
    """A side times a factor. A sum is multiplied term by term."""
    parts = [products.of(part) for part in summands(side)]
    return products.total(factor * part for part in parts)


def _uncancelled(term: Term) -> int:
    return 1 if not term.children else sum(map(_uncancelled, term.children))

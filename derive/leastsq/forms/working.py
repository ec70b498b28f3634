"""An equation and the lines that led to it, one operation a line."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from derive.leastsq.forms.products import UNIT, Parts, Products, Test, mentions, minus, size
from derive.leastsq.model import Model
from derive.steps.arithmetic import Monomial, like_terms, shape
from derive.terms import ONE, Add, Div, Neg, Relation, Sym, Term, constant, div

SIDE = Sym("□")


class Line(NamedTuple):
    """An equation, and how it follows from the one before.

    Put each side of that one in place of `SIDE` in `operation`. The difference of the results is
    the difference of this line's sides, over `multiplier`. The reason has a `{}` for each item.
    A line that undoes a periodic function also takes the kernel's `fact` of that name, at an angle.
    """

    equation: Relation
    reason: str
    items: tuple[Term, ...] = ()
    multiplier: Term = ONE
    operation: Term = SIDE
    needs: tuple[Relation, ...] = ()
    fact: tuple[str, Term] | None = None


@dataclass(frozen=True)
class Working:
    model: Model
    products: Products
    lines: tuple[Line, ...]

    @property
    def left(self) -> Term:
        return self.lines[-1].equation.left

    @property
    def right(self) -> Term:
        return self.lines[-1].equation.right

    def is_data(self, term: Term) -> bool:
        return not term.free.isdisjoint(self.model.columns)

    def is_fitted(self, term: Term) -> bool:
        return not term.free.isdisjoint(self.model.parameters)

    def is_mixed(self, term: Term) -> bool:
        return self.is_data(term) and self.is_fitted(term)

    def has_mixed(self, parts: Parts) -> bool:
        return any(part.split(self.is_mixed)[1].powers for part in parts)

    def sides(self, opens: Test = lambda _: False) -> tuple[Parts, Parts]:
        return self.products.expand(self.left, opens), self.products.expand(self.right, opens)

    def added(self, line: Line) -> "Working":
        return replace(self, lines=(*self.lines, line))

    def then(
        self, left: Term, right: Term, reason: str, *items: Term, multiplier: Term = ONE
    ) -> "Working":
        """With one more line, unless it only reorders the last."""
        if (shape(left), shape(right)) == (shape(self.left), shape(self.right)):
            return self
        return self.added(Line(Relation(left, "=", right), reason, items, multiplier))

    def reworded(self, left: Term, right: Term) -> "Working":
        """With the last line set out differently. The model itself stays as it was written."""
        *before, last = self.lines
        line = last._replace(equation=Relation(left, "=", right))
        return replace(self, lines=(*before, line)) if before else self

    def scaled(self, factor: Monomial, left: Term, right: Term) -> "Working":
        """Both sides times a factor, which is said as a division if it is one."""
        by, inverse = map(self.products.written, (factor, self.products.inverse(factor)))
        if factor == UNIT:
            return self.then(left, right, "cancel")
        if factor == -UNIT:
            return self.then(left, right, "change the sign of both sides", multiplier=by)
        if isinstance(inverse.arg if isinstance(inverse, Neg) else inverse, Div):
            return self.then(left, right, "multiply both sides by {}", by, multiplier=by)
        return self.then(left, right, "divide both sides by {}", inverse, multiplier=by)

    def multiplied_out(self, opens: Test) -> "Working":
        """Without sums in denominators, and without the brackets that pass the test."""
        work, total = self, self.products.total
        while True:
            left, right = work.sides()
            factor = self.products.denominator(left + right)
            if any(isinstance(base, Add) and opens(base) for base, _ in factor.powers):
                work = work.scaled(factor, *(total(factor * p for p in s) for s in (left, right)))
            elif (opened := work.sides(opens)) != (left, right):
                line = Relation(total(opened[0]), "=", total(opened[1]))
                work = work.added(Line(line, "multiply out"))
            else:
                return work

    def alone(self, wanted: Parts, swap: bool) -> "Working":
        """With these terms of left − right alone on the left, or their negatives if `swap`."""
        work, total = self, self.products.total
        if swap:
            work = work.then(self.right, self.left, "swap sides", multiplier=Neg(ONE))
        left, right = work.sides()
        change = like_terms((minus(wanted) if swap else wanted) + minus(left))
        for sign, reason in ((1, "add {} to both sides"), (-1, "subtract {} from both sides")):
            if moved := [part for part in change if part.coefficient * sign > 0]:
                left, right = like_terms(left + moved), like_terms(right + moved)
                amount = total(moved if sign > 0 else minus(moved))
                work = work.then(total(left), total(right), reason, amount)
        return work

    def directly(self, left: Term) -> "Working | None":
        """With this left side, if a reciprocal and a factor free of the measurement will do."""
        products, work, measured = self.products, self, [self.model.measured]
        old, new, right = map(products.of, (self.left, left, self.right))
        if mentions(right, measured):
            return None
        if not mentions(old * new, measured):
            if any(self.is_mixed(b) and (constant(k) or 0) > 0 for b, k in right.powers):
                return None
            old, right = products.inverse(old), products.inverse(right)
            line = Relation(products.written(old), "=", products.written(right))
            work = work.added(Line(line, "take reciprocals", operation=Div(ONE, SIDE)))
        factor = products.over(new, old)
        if mentions(factor, measured):
            return None
        scaled = products.termwise(factor, work.right)
        return work if factor == UNIT else work.scaled(factor, left, scaled)

    def split(self, opens: Test) -> "Working":
        """With the right side as a sum of separate terms."""
        work, products = self, self.products
        if isinstance(self.right, Div) and isinstance(self.right.top, Add):
            pieces = Add(tuple(div(part, self.right.bottom) for part in self.right.top.args))
            work = work.then(self.left, pieces, "split the fraction")
            cancelled = products.total(work.sides()[1])
            if size(cancelled) < size(pieces):
                work = work.added(Line(Relation(self.left, "=", cancelled), "cancel"))
        if (opened := work.sides(opens)[1]) == work.sides()[1]:
            return work
        return work.then(self.left, products.total(opened), "multiply out")

"""The signs that a form may have, from what has been learnt and from how it is built."""

from __future__ import annotations

from collections import defaultdict
from contextlib import suppress
from fractions import Fraction
from functools import cache, reduce
from math import ceil
from typing import TYPE_CHECKING

from derive.kernel.evaluation import ANY, Evaluator, Signs, Undefined, signs
from derive.kernel.ring import Atom, Form

if TYPE_CHECKING:
    from derive.kernel.algebra import Algebra

NEGATIVE, NULL, POSITIVE = map(signs, (-1, 0, 1))
NON_NEGATIVE, NON_POSITIVE, NON_ZERO = NULL | POSITIVE, NULL | NEGATIVE, NEGATIVE | POSITIVE

# The signs of left − right that make each relation true.
ALLOWED = {
    "=": NULL, "≠": NON_ZERO, "<": NEGATIVE, "≤": NON_POSITIVE, ">": POSITIVE, "≥": NON_NEGATIVE,
}  # fmt: skip


@cache
def times(a: Signs, b: Signs) -> Signs:
    return frozenset(x * y for x in a for y in b)


@cache
def plus(a: Signs, b: Signs) -> Signs:
    return frozenset().union(*(ANY if x * y < 0 else {x or y} for x in a for y in b))


@cache
def raised(a: Signs, k: int) -> Signs:
    """For a power that is defined, so that the base of a negative one is not zero."""
    return frozenset(x ** abs(k) for x in a if x or k >= 0)


def added(a: Signs, never_empty: bool) -> Signs:
    """For a sum of any number of terms with these signs."""
    return plus(a, a) if never_empty else plus(a, a) | NULL


class SignTable:
    """Each entry says that q + c has certain signs, where q is monic with no constant term."""

    def __init__(self, algebra: Algebra) -> None:
        self.algebra = algebra
        self._entries: dict[str, dict[Fraction, Signs]] = defaultdict(dict)
        self._products: list[tuple[Form, Signs, list[Atom]]] = []
        self._known: dict[str, Signs] = {}
        self._plain: dict[str, Signs] = {}
        self._splits: dict[str, tuple[Form, Fraction, Signs]] = {}

    def learn(self, form: Form, allowed: Signs, unsure: list[Atom]) -> None:
        """Note the signs of a form, and what follows for its factors.

        `unsure` are indices whose range may be empty. Then the fact may be vacuous, and says
        nothing of a polynomial that lacks them.
        """
        if form.value is not None:
            return
        self._note(_cleared(form), allowed, unsure)
        if not form.is_polynomial:
            self.learn(form.denominator, NON_ZERO, unsure)
        if (lifted := form.in_roots()) != form:
            self.learn(lifted, allowed, unsure)
        for size in (a for a in form.atoms if a.kind == "abs" and form.degree(a) == 1):
            rising = form.is_polynomial and self.of(form.coefficients(size)[1]) - NULL
            if rising and len(rising) == 1 and not rising & allowed and len(form) > 1:
                for side in (1, -1):  # |u| < c bounds both u and −u
                    bound = form.replaced(size, size.args[0] * side)
                    self.learn(bound, allowed | times(rising, NEGATIVE), unsure)
        if 0 not in allowed:
            for factor, _ in form.factors[1]:
                self._note(factor, NON_ZERO, unsure)
        if allowed != NON_ZERO and [k for _, k in form.factors[1]] != [1]:
            self._products.append((form, allowed, unsure))
        self._propagate()

    def _propagate(self) -> None:
        """Give a factor the signs that the product and the other factors leave to it."""
        changed = True
        while changed:
            changed = False
            for form, allowed, unsure in list(self._products):
                lead, factors = form.factors
                parts = [raised(self._unfactored(p), k) for p, k in factors]
                for j, (p, k) in enumerate(factors):
                    others = reduce(times, parts[:j] + parts[j + 1 :], signs(lead))
                    left = {s for s in ANY if times(raised(frozenset({s}), k), others) & allowed}
                    changed |= self._note(p, frozenset(left), unsure)

    def _note(self, poly: Form, allowed: Signs, unsure: list[Atom]) -> bool:
        if allowed == ANY or not all(index.term in poly.free for index in unsure):
            return False
        q, c, side = self._split(poly)
        before = self._entries[q.key].get(c, ANY)
        after = self._entries[q.key][c] = before & times(allowed, side)
        if after != before:
            self._known.clear()
            self._plain.clear()
            atom = q.atom
            if atom and atom.kind in ("abs", "root") and c == 0 and 0 not in after:
                self.learn(atom.args[0], NON_ZERO, unsure)
        return after != before

    def _split(self, poly: Form) -> tuple[Form, Fraction, Signs]:
        """Write a polynomial as a multiple of q + c, and give the sign of the multiplier."""
        if poly.key not in self._splits:
            monic = poly / poly.lead
            self._splits[poly.key] = monic - monic.offset, monic.offset, signs(poly.lead)
        return self._splits[poly.key]

    def noted(self, poly: Form) -> Signs:
        """What the facts say of this very polynomial."""
        if poly.value is not None:
            return signs(poly.value)
        q, c, side = self._split(poly)
        found = ANY
        for known, allowed in self._entries.get(q.key, {}).items():
            found &= plus(allowed, signs(c - known))
        return times(found, side)

    def of(self, form: Form) -> Signs:
        if form.value is not None:
            return signs(form.value)
        if (found := self._known.get(form.key)) is None:
            found = self._unfactored(_cleared(form))
            if len(found) > 1:
                lead, factors = form.factors
                parts = (raised(self._unfactored(p), k) for p, k in factors)
                found &= reduce(times, parts, signs(lead))
            self._known[form.key] = found
        return found

    def _unfactored(self, poly: Form) -> Signs:
        if (found := self._plain.get(poly.key)) is not None:
            return found
        found = self.noted(poly)
        if len(found) > 1:
            found &= self._termwise(poly, {})
        if (
            len(found) > 1
            and any(map(self.algebra.is_whole, poly.atoms))
            and self._may_be_bounded(poly)
        ):
            found &= self._from_bounds(poly)
        if len(found) > 1 and not poly.free:
            with suppress(Undefined):
                found &= signs(Evaluator({}).value(poly.term))
        self._plain[poly.key] = found
        return found

    def _termwise(self, poly: Form, override: dict[Atom, Signs]) -> Signs:
        found, of_atom = NULL, dict(override)
        for c, powers in poly.monomials:
            for atom in powers:
                if atom not in of_atom:
                    of_atom[atom] = self._atom(atom) & self.noted(poly.ring.of(atom))
            parts = (raised(of_atom[atom], k) for atom, k in powers.items())
            if (found := plus(found, reduce(times, parts, signs(c)))) == ANY:
                break
        return found

    def _may_be_bounded(self, poly: Form) -> bool:
        """A quick test that saves work: no other atom of open sign occurs to an odd degree."""
        others = (a for a in poly.atoms if not self.algebra.is_whole(a) and poly.degree(a) % 2)
        return all(self._unfactored(poly.ring.of(atom)) != ANY for atom in others)

    def _from_bounds(self, poly: Form) -> Signs:
        """Measure each index and count from one end of its range, so that it starts at zero."""
        found = ANY
        for side in (1, -1):
            shifted, moved = poly * side, {}
            while todo := [a for a in shifted.atoms if self.algebra.is_whole(a) and a not in moved]:
                atom = max(todo, key=lambda a: (a.kind == "index", a.number))
                distance, slope = poly.ring.of(atom), shifted.coefficients(atom)[-1]
                if atom.kind != "index":
                    value = distance + self.least(atom)
                else:
                    value = atom.args[1] - distance if slope.lead < 0 else atom.args[0] + distance
                shifted, moved[atom] = shifted.replaced(atom, value), NON_NEGATIVE
            found &= times(self._termwise(_cleared(shifted), moved), signs(side))
        return found

    def least(self, count: Atom) -> int:
        """The smallest value that a count is not known to exceed."""
        form = self.algebra.ring.of(count)
        entries = self._entries.get(form.key, {})
        least = max([1, *(ceil(-c) for c, allowed in entries.items() if allowed <= NON_NEGATIVE)])
        while 0 not in entries.get(Fraction(-least), ANY):
            least += 1
        return least

    def _atom(self, atom: Atom) -> Signs:
        match atom.kind:
            case "count" | "pi" | "exp" | "Gamma" | "positive":
                return POSITIVE
            case "index":
                return plus(self.of(atom.args[0]), NON_NEGATIVE)
            case "abs" | "root":
                return raised(self.of(atom.args[0]), 2)
            case "delta" | "step" | "exists":
                return NON_NEGATIVE
            case "arctan" | "arcsin" | "erf":
                return self.of(atom.args[0])
            case "ln":
                side = self.of(atom.args[0]) - NULL
                return self._unfactored(atom.args[0] * min(side) - 1) if len(side) == 1 else ANY
            case "moment":
                return added(self.of(atom.args[0]), never_empty=True)
            case "sum":
                body, lower, upper = atom.args
                return added(self.of(body), self.of(upper - lower) <= NON_NEGATIVE)
            case "matmul" | "trace" | "det" | "definiteness":
                return self.algebra.measured(atom.term)
            case "product" | "power":
                base = self.of(atom.args[0])
                return POSITIVE | base | times(base, base)
        return ANY


def _cleared(form: Form) -> Form:
    """A polynomial with the same sign."""
    return form if form.is_polynomial else form.numerator * form.denominator

"""How a term behaves as its variable nears a point: leading terms, and a bound on the rest.

The variable is written in a t that grows without bound. A term becomes a sum of coefficients times
scales such as t² e^(−t), plus errors that are at most constant multiples of other scales. A term
that has an expansion is defined from some t on.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from math import factorial

from derive.kernel.algebra import Algebra
from derive.kernel.calculus import differentiate
from derive.kernel.evaluation import exact
from derive.kernel.limits import Rejected, spend
from derive.kernel.premises import Open, require, sign
from derive.kernel.ring import Form
from derive.kernel.signs import NON_POSITIVE, NULL
from derive.terms import (
    ONE,
    PI,
    TWO,
    Add,
    Apply,
    Binder,
    Call,
    Div,
    Mul,
    Neg,
    Pow,
    Product,
    Sym,
    Term,
    call,
    substitute,
)
from derive.terms.analysis import infinite

# A scale is the exponential of Σ c tᵖ (ln t)ᵠ, given as pairs ((p, q), c), the fastest first.
# (0, 0) stands for ln ln t, so that tᵃ (ln t)ᵇ is ((POWER, a), (LOG, b)).
Growth = tuple[Fraction, Fraction]
Scale = tuple[tuple[Growth, Form], ...]
POWER: Growth = Fraction(0), Fraction(1)
LOG: Growth = Fraction(0), Fraction(0)


class Shallow(Rejected):
    """Too few terms were taken to tell."""


class Outside(Rejected):
    """The term is undefined from some t on."""


@dataclass(frozen=True)
class Expansion:
    terms: dict[Scale, Form]
    errors: frozenset[Scale] = frozenset()

    @property
    def scales(self) -> list[Scale]:
        return [*self.terms, *self.errors]


def product(*scales: Scale, power: int = 1) -> Scale:
    total: dict[Growth, Form] = {}
    for growth, c in (pair for scale in scales for pair in scale):
        total[growth] = c * power + total.get(growth, 0)
    return tuple((growth, total[growth]) for growth in sorted(total, reverse=True) if total[growth])


class Expander:
    """Expands terms in `x`, which nears the target from this side. Series keep `order` terms."""

    def __init__(self, algebra: Algebra, x: Sym, target: Term, side: int, order: int) -> None:
        self.algebra, self.x, self.order = algebra, x, order
        self.one, self.endless = algebra.ring.constant(1), infinite(target) > 0
        if infinite(target):
            start = self._single(self._power_of_t(1), self.one * infinite(target))
        else:
            start = self._sum(
                [self.of(target), self._single(self._power_of_t(-1), self.one * side)]
            )
        self._known: dict[Term, Expansion] = {x: start}

    # Comparing

    def compare(self, a: Scale, b: Scale = ()) -> int:
        """1 if a outgrows b, −1 if b outgrows a, and 0 if they are the same."""
        gaps = product(a, product(b, power=-1))
        return next(filter(None, (sign(self.algebra, c) for _, c in gaps)), 0)

    def _is_within(self, a: Scale, b: Scale) -> bool:
        """Whether a is evidently no larger than b."""
        for _, c in product(a, product(b, power=-1)):
            found = self.algebra.signs(c)
            if not found <= NON_POSITIVE or 0 not in found:
                return found <= NON_POSITIVE
        return True

    def lead(self, u: Expansion) -> tuple[Scale, Form]:
        """The term that outgrows the others and the errors. Its coefficient is not zero."""
        if not u.terms:
            raise Shallow("no term is left") if u.errors else Rejected("it is zero throughout")
        top = max(u.terms, key=lambda a: sum(self._is_within(b, a) for b in u.terms))
        if 0 in self.algebra.signs(u.terms[top]):
            raise Open(u.terms[top].term)
        if any(self.compare(scale, top) >= 0 for scale in {*u.terms} - {top} | u.errors):
            raise Shallow("no term leads")
        return top, u.terms[top]

    def sign(self, u: Expansion) -> int:
        """The sign from some t on."""
        return sign(self.algebra, self.lead(u)[1]) if u.scales else 0

    def limit(self, u: Expansion) -> Form | int:
        """The limit, or ±1 for an infinite one."""
        large, constant, _ = self._parts(u)
        return self.sign(u) if large else constant

    def _parts(self, u: Expansion) -> tuple[dict[Scale, Form], Form, Expansion]:
        """What grows, what is constant, and the rest. The rest vanishes if nothing grows."""
        sides: dict[int, dict[Scale, Form]] = {-1: {}, 0: {}, 1: {}}
        for scale, c in u.terms.items():
            sides[self.compare(scale)][scale] = c
        if not sides[1]:
            self._require_small(u.errors)
        return sides[1], self.algebra.ring.total(sides[0].values()), Expansion(sides[-1], u.errors)

    def _require_small(self, scales: Iterable[Scale]) -> None:
        if any(self.compare(scale) >= 0 for scale in scales):
            raise Shallow("an error does not vanish")

    # Arithmetic

    def _power_of_t(self, exponent: int) -> Scale:
        return ((POWER, self.one * exponent),)

    def _single(self, scale: Scale, c: Form) -> Expansion:
        return self._tidy([(scale, c)], ())

    def _tidy(self, pairs: Iterable[tuple[Scale, Form]], errors: Iterable[Scale]) -> Expansion:
        """Like terms collected, and whatever an error covers left out."""
        kept: list[Scale] = []
        for error in errors:
            if not any(self._is_within(error, other) for other in kept):
                kept = [other for other in kept if not self._is_within(other, error)] + [error]
        terms: dict[Scale, Form] = {}
        for scale, c in pairs:
            spend(20)
            if not any(self._is_within(scale, error) for error in kept):
                terms[scale] = (c + terms.get(scale, 0)).reduced()
        left = {scale: c for scale, c in terms.items() if self.algebra.signs(c) != NULL}
        return Expansion(left, frozenset(kept))

    def _sum(self, parts: list[Expansion]) -> Expansion:
        pairs = (pair for part in parts for pair in part.terms.items())
        return self._tidy(pairs, (error for part in parts for error in part.errors))

    def _times(self, u: Expansion, v: Expansion) -> Expansion:
        pairs = ((product(a, b), c * d) for a, c in u.terms.items() for b, d in v.terms.items())
        sides = (u, v), (v, u)
        return self._tidy(
            pairs, (product(e, s) for a, b in sides for e in a.errors for s in b.scales)
        )

    def _scaled(self, u: Expansion, c: Form | int, scale: Scale = ()) -> Expansion:
        return self._times(u, self._single(scale, self.one * c))

    def _series(self, coefficients: Iterable[Form], small: Expansion) -> Expansion:
        """A power series at something that vanishes, cut off after `order` terms."""
        rest = Expansion({}, frozenset(product(s, power=self.order) for s in small.scales))
        parts, raised = [rest], self._single((), self.one)
        for k, c in zip(range(self.order if small.scales else 1), coefficients, strict=False):
            raised = self._sum([self._times(raised, small), rest]) if k else raised
            parts.append(self._scaled(raised, c))
        return self._sum(parts)

    def _factored(self, u: Expansion) -> tuple[Scale, Form, Expansion]:
        """u is c · scale · (1 + small)."""
        scale, c = self.lead(u)
        rest = Expansion({s: d for s, d in u.terms.items() if s != scale}, u.errors)
        return scale, c, self._scaled(rest, c**-1, product(scale, power=-1))

    def _inverse(self, u: Expansion) -> Expansion:
        scale, c, small = self._factored(u)
        geometric = self._series((self.one * (-1) ** k for k in range(self.order)), small)
        return self._scaled(geometric, c**-1, product(scale, power=-1))

    def _ln(self, u: Expansion) -> Expansion:
        scale, c, small = self._factored(u)
        if sign(self.algebra, c) < 0:
            raise Outside("it takes the logarithm of a negative number")
        require(LOG not in dict(scale), "ln ln t is past the scales")
        steps = (self.one * Fraction(-((-1) ** k), k) for k in range(1, self.order))
        parts = [self._series([self.algebra.functions.ln(c), *steps], small)]
        for (p, q), d in scale:
            parts.append(self._single(product(((POWER, self.one * p), (LOG, self.one * q))), d))
        return self._sum(parts)

    def _exp(self, u: Expansion) -> Expansion:
        large, constant, small = self._parts(u)
        growths = [(_growth(scale), c) for scale, c in large.items()]
        if not all(growth for growth, _ in growths):  # as in exp(−eᵗ), which is below any power
            outgrows_ln = self.compare(self.lead(u)[0], ((LOG, self.one),)) > 0
            require(self.sign(u) < 0 and outgrows_ln, "that growth is past the scales")
            return Expansion({}, frozenset({self._power_of_t(-self.order)}))
        self._require_small(u.errors)
        steps = (self.one / factorial(k) for k in range(self.order))
        scale = product(tuple((growth, c) for growth, c in growths if growth))
        return self._scaled(self._series(steps, small), self.algebra.functions.exp(constant), scale)

    def _power(self, base: Term, exponent: Term) -> Expansion:
        u, k = self.of(base), exact(exponent)
        if k is not None and k.denominator == 1:
            u = u if k >= 0 else self._inverse(u)
            return reduce(self._times, [u] * abs(int(k)), self._single((), self.one))
        v = self.of(exponent)
        if not u.scales:
            require(self.sign(v) > 0 and self._is_whole(exponent), "it is a power of zero")
            return u
        if self.sign(u) > 0 or k is not None:
            return self._exp(self._times(v, self._ln(u)))
        require(self._is_whole(exponent), "it is a power of a negative number")
        size = self._exp(self._times(v, self._ln(self._scaled(u, -1))))
        if self.x in exponent.free:
            return Expansion({}, frozenset(size.scales))
        return self._scaled(size, self.algebra.form(Pow(Neg(ONE), exponent)))

    def _is_whole(self, term: Term) -> bool:
        """Whether it is whole, if only at the whole numbers on the way to infinity."""
        if self.endless:
            term = substitute(term, {self.x: self.algebra.letter("count", 1)})
        return self.x not in term.free and self.algebra.is_integer(self.algebra.form(term))

    # Terms

    def of(self, term: Term) -> Expansion:
        if self.x not in term.free:
            self._require_defined(term)
            return self._single((), self.algebra.form(term))
        if term not in self._known:
            self._known[term] = self._expand(term)
        return self._known[term]

    def _require_defined(self, term: Term) -> None:
        for condition in self.algebra.conditions(term):
            if not self.algebra.holds(condition):
                raise Rejected(f"it needs {condition}") if condition.rows else Open(condition.left)

    def _expand(self, term: Term) -> Expansion:
        of = self.of
        match term:
            case Add(args):
                return self._sum([*map(of, args)])
            case Neg(arg):
                return self._scaled(of(arg), -1)
            case Mul(args):
                return reduce(self._times, map(of, args))
            case Div(top, bottom):
                return self._times(of(top), self._inverse(of(bottom)))
            case Pow(base, exponent):
                return self._power(base, exponent)
            case Call("ln", (arg,)):
                return self._ln(of(arg))
            case Call("exp", (arg,)):
                return self._exp(of(arg))
            case Call("abs", (arg,)):
                return self._scaled(of(arg), self.sign(of(arg))) if of(arg).terms else of(arg)
            case Call("delta" | ">" as name, (a, b)):
                met = self.sign(of(Add((a, Neg(b))))) == int(name == ">")
                return self._single((), self.one * int(met))
            case Call("cases", (value, event, otherwise)):
                return of(value if self.sign(of(event)) else otherwise)
            case Call("sin" | "cos" | "arctan" | "erf" | "arcsin") | Apply():
                return self._smooth(term)
            case Product(over, body) if body == over.index and over.lower == ONE:
                return self._factorial(over.upper)
            case Binder():
                return self._opened(term)
        raise Rejected(f"{term} has no expansion")

    def _smooth(self, term: Call | Apply) -> Expansion:
        """By Taylor's theorem at a finite point, or by how the function ends."""
        varying = [arg for arg in term.args if self.x in arg.free]
        require(len(varying) == 1, "only one argument may vary")
        u = self.of(varying[0])
        for arg in term.args:
            self.of(arg)
        if term.label in ("sin", "cos") and any(self.compare(s) > 0 for s in u.scales):
            return Expansion({}, frozenset({()}))
        large, constant, small = self._parts(u)
        if not large:
            at_x = term.rebuilt(self.x if arg == varying[0] else arg for arg in term.args)
            return self._series(self._taylor(at_x, constant), small)
        require(term.label in ("arctan", "erf"), "its argument grows without bound")
        small = self._inverse(u)
        if term.label == "erf":  # its tails fall faster than any power
            return self._series([self.one * self.sign(u)], small)
        odd = (self.one * Fraction(k % 2 * (-1) ** (k // 2 + 1), k) for k in range(1, self.order))
        return self._series([self.algebra.form(PI) * self.sign(u) / 2, *odd], small)

    def _taylor(self, term: Term, centre: Form) -> Iterator[Form]:
        slope = differentiate(term, self.x)
        self._require_defined(substitute(slope, {self.x: centre.term}))  # it is an inner point
        for k in range(self.order):
            yield self.algebra.form(substitute(term, {self.x: centre.term})) / factorial(k)
            term = differentiate(term, self.x)

    def _factorial(self, n: Term) -> Expansion:
        """By Stirling: ln n! = (n + 1/2) ln n − n + ln √(2π) + O(1/n)."""
        u = self.of(n)
        require(self._is_whole(n) and self.limit(u) == 1, "the factorial does not grow")
        half = Div(call("ln", Mul((TWO, PI, n))), TWO)
        rest = Expansion({}, frozenset(self._inverse(u).scales))
        return self._exp(self._sum([self.of(Add((Mul((n, call("ln", n))), Neg(n), half))), rest]))

    def _opened(self, term: Binder) -> Expansion:
        """A sum whose normal form has the variable outside every sum."""
        counted = any(self.x in end.free for end in (term.over.lower, term.over.upper))
        letter = self.algebra.letter("count" if counted and self.endless else "real", -1)
        opened = substitute(term, {self.x: letter})
        require(self.algebra.is_defined(opened), f"{term} may be undefined")
        form = self.algebra.form(opened)
        inside = (atom.term for atom in form.atoms if letter in atom.term.free)
        require(not any(isinstance(t, Binder) for a in inside for t in a.walk()), "a sum is left")
        return self.of(substitute(form.term, {letter: self.x}))


def _growth(scale: Scale) -> Growth | None:
    """(p, q), if the scale is tᵖ (ln t)ᵠ for numbers p and q."""
    exponents = {POWER: Fraction(0), LOG: Fraction(0)} | {key: c.value for key, c in scale}
    p, q = exponents[POWER], exponents[LOG]
    return None if p is None or q is None or len(exponents) > 2 else (p, q)

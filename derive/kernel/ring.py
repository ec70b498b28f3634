"""Rational functions over atoms, which are the parts of a term that arithmetic cannot open."""

from __future__ import annotations

import operator
from collections.abc import Callable, Hashable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from itertools import compress, zip_longest
from math import comb, prod
from typing import Any

from flint import fmpq, fmpq_mpoly_ctx
from flint.utils.flint_exceptions import DomainError

from derive.kernel.limits import Exhausted, Rejected, spend
from derive.terms import Sym, Term, add, div, mul, number, power
from derive.terms.caching import cached

MAX_DEGREE = 2000
SPARSE_DEGREE = 30  # past this, the number of terms says little about the work
Poly = Any  # fmpq_mpoly


@dataclass(eq=False)
class Atom:
    """A variable of the ring, which stands for `term`.

    `kind` and `args` say how it was made. `rule` is (k, f) where the k-th power equals f.
    """

    number: int
    kind: str
    term: Term
    args: tuple[Form, ...]
    rule: tuple[int, Form] | None = None


class Ring:
    """The atoms met so far."""

    def __init__(self) -> None:
        self.atoms: list[Atom] = []
        self.ruled: list[Atom] = []
        self._variables: list[Form] = []
        self._constants: dict[tuple[int, int], Form] = {}
        self._by_key: dict[Hashable, Atom] = {}
        self.context = fmpq_mpoly_ctx.get(("a", 16), "degrevlex")

    def constant(self, value: int | Fraction) -> Form:
        key = value.numerator, value.denominator
        if (form := self._constants.get(key)) is None:
            form = self._constants[key] = Form(self, self.context.constant(fmpq(*key)))
        return form

    def of(self, atom: Atom) -> Form:
        return self._variables[atom.number]

    def atom(
        self,
        kind: str,
        args: tuple[Form, ...],
        term: Callable[[], Term],
        label: Hashable = None,
        rule: tuple[int, Form] | None = None,
    ) -> Form:
        """The atom of this kind, label and arguments, which is made on first use."""
        key = kind, label, *(arg.key for arg in args)
        if (atom := self._by_key.get(key)) is None:
            spend(20 + len(self.atoms))
            atom = self._by_key[key] = Atom(len(self.atoms), kind, term(), args, rule)
            self.atoms.append(atom)
            if rule:
                self.ruled.append(atom)
            if atom.number == self.context.nvars():
                self.context = fmpq_mpoly_ctx.get(("a", 2 * atom.number), "degrevlex")
            self._variables.append(Form(self, self.context.gen(atom.number)))
        return self.of(atom)

    def monomial(self, powers: Mapping[Atom, int]) -> Form:
        exponents = [0] * self.context.nvars()
        for atom, k in powers.items():
            exponents[atom.number] = k
        return Form(self, self.context.term(1, tuple(exponents)))

    def total(self, forms: Iterable[Form]) -> Form:
        whole, fractions = self.context.constant(0), []
        for form in forms:
            if form.is_polynomial:
                spend(2 + (len(form) + len(whole)) // 20)
                whole = self.current(whole) + form.top
            else:
                fractions.append(form)
        return sum(fractions, Form(self, whole))

    def current(self, poly: Poly) -> Poly:
        """The polynomial in the ring as it has grown."""
        return poly if poly.context() is self.context else poly.project_to_context(self.context)


class Form:
    """A quotient of polynomials in lowest terms, with a monic denominator."""

    def __init__(self, ring: Ring, top: Poly, bottom: Poly = None) -> None:
        if bottom is not None:
            if bottom.is_zero():
                raise Rejected("it divides by zero")
            if not bottom.is_constant():
                top, bottom = _cancelled(top, bottom)
            lead = bottom.leading_coefficient()
            top, bottom = top / lead, None if bottom.is_constant() else bottom / lead
        self.ring, self._top, self._bottom = ring, top, bottom

    @property
    def top(self) -> Poly:
        if self._top.context() is not self.ring.context:
            self._top = self.ring.current(self._top)
        return self._top

    @property
    def bottom(self) -> Poly:
        return (
            self.ring.context.constant(1)
            if self._bottom is None
            else self.ring.current(self._bottom)
        )

    @property
    def is_polynomial(self) -> bool:
        return self._bottom is None

    @property
    def numerator(self) -> Form:
        return self if self._bottom is None else Form(self.ring, self._top)

    @property
    def denominator(self) -> Form:
        return Form(self.ring, self.bottom)

    @cached
    def key(self) -> str:
        spend(len(self._top))
        return f"{self._top}|{self._bottom}"

    @cached
    def value(self) -> Fraction | None:
        """The number that this is, if it is one."""
        if self._bottom is None and self._top.is_constant():
            return as_fraction(self._top.leading_coefficient()) if self else Fraction(0)
        return None

    @cached
    def lead(self) -> Fraction:
        return as_fraction(self._top.leading_coefficient())

    @cached
    def offset(self) -> Fraction:
        """The numerator's constant term."""
        return as_fraction(self.top[(0,) * self.ring.context.nvars()])

    @cached
    def atoms(self) -> list[Atom]:
        degrees: Iterable[Any] = self._degrees
        if self._bottom is not None:
            degrees = (a or b for a, b in zip_longest(degrees, self._bottom.degrees()))
        return list(compress(self.ring.atoms, degrees))

    @cached
    def _degrees(self) -> tuple[Any, ...]:
        return () if self._top.is_constant() else self._top.degrees()

    @cached
    def atom(self) -> Atom | None:
        """The atom that this is, if it is one."""
        return self.atoms[0] if self.atoms and self == self.ring.of(self.atoms[0]) else None

    @cached
    def free(self) -> frozenset[Sym]:
        return frozenset().union(*(atom.term.free for atom in self.atoms))

    def __bool__(self) -> bool:
        return not self._top.is_zero()

    def __len__(self) -> int:
        return len(self._top)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Form) and self.top == other.top and self.bottom == other.bottom

    def __hash__(self) -> int:
        return hash(self.key)

    def __repr__(self) -> str:
        return f"Form({self.term})"

    def _form(self, other: Form | int | Fraction) -> Form:
        return other if isinstance(other, Form) else self.ring.constant(other)

    def __add__(self, other: Form | int | Fraction) -> Form:
        other = self._form(other)
        spend(3 + (len(self) + len(other)) // 20)
        if self._bottom is None and other._bottom is None:
            return Form(self.ring, self.top + other.top)
        mine, theirs = _cancelled(self.bottom, other.bottom)
        top = _times(self.top, theirs) + _times(other.top, mine)
        return Form(self.ring, top, _times(self.bottom, theirs))

    def __neg__(self) -> Form:
        negative = Form(self.ring, -self._top)
        negative._bottom = self._bottom
        return negative

    def __sub__(self, other: Form | int | Fraction) -> Form:
        return self + -other

    def __mul__(self, other: Form | int | Fraction) -> Form:
        other = self._form(other)
        whole = self._bottom is None and other._bottom is None
        bottom = None if whole else _times(self.bottom, other.bottom)
        return Form(self.ring, _times(self.top, other.top), bottom)

    def __truediv__(self, other: Form | int | Fraction) -> Form:
        other = self._form(other)
        if self._bottom is None and other._bottom is None:
            return Form(self.ring, self.top, other.top)
        return Form(self.ring, _times(self.top, other.bottom), _times(self.bottom, other.top))

    def __pow__(self, k: int) -> Form:
        if self._bottom is None and k >= 0:
            return Form(self.ring, _raised(self.top, k))
        top, bottom = _raised(self.top, abs(k)), _raised(self.bottom, abs(k))
        return Form(self.ring, top, bottom) if k >= 0 else Form(self.ring, bottom, top)

    def degree(self, atom: Atom) -> int:
        """The numerator's degree in the atom."""
        return int(self._degrees[atom.number]) if atom.number < len(self._degrees) else 0

    @cached
    def monomials(self) -> list[tuple[Fraction, dict[Atom, int]]]:
        """The numerator's terms, as coefficient and powers."""
        spend(len(self) * (4 + len(self.ring.atoms) // 4))
        return [
            (as_fraction(c), {a: int(k) for a in self.atoms if (k := exponents[a.number])})
            for exponents, c in self.top.terms()
        ]

    def coefficients(self, atom: Atom) -> list[Form]:
        """The numerator as a polynomial in the atom, constant term first."""
        rest, found, variable = self.top, [], self.ring.of(atom).top
        while not rest.is_zero():
            spend(3 + len(rest) // 4)
            rest, remainder = divmod(rest, variable)
            found.append(Form(self.ring, remainder))
        return found

    def collect(self, chosen: Callable[[Atom], bool]) -> list[tuple[Form, Form]]:
        """The numerator as pairs: a coefficient without chosen atoms, and a monomial in them."""
        top, context = self.top, self.ring.context
        spend(len(top) * (4 + context.nvars() // 4))
        mask = [0] * context.nvars()
        for atom in filter(chosen, self.atoms):
            mask[atom.number] = 1
        groups: dict[tuple[int, ...], list[Poly]] = {}
        for k, exponents in enumerate(top.monoms()):
            groups.setdefault(tuple(map(operator.mul, exponents, mask)), []).append(
                context.term(top.coefficient(k), exponents)
            )
        pairs = ((sum(terms), context.term(1, key)) for key, terms in groups.items())
        return [
            (Form(self.ring, part / monomial), Form(self.ring, monomial))
            for part, monomial in pairs
        ]

    def split(self, varies: Callable[[Term], bool]) -> list[tuple[Form, Form]]:
        """The form as pairs to multiply and add: what does not vary, and a product that does."""
        outside = inside = self.ring.constant(1)
        for p, k in self.denominator.factors[1]:
            if varies(div(number(1), p.term)):
                inside *= p**k
            else:
                outside *= p**k
        parts = self.collect(lambda atom: varies(atom.term))
        return [(c / outside, m / inside) for c, m in parts]

    def replaced(self, atom: Atom, value: Form) -> Form:
        """With the value in place of the atom, though not inside other atoms."""

        def horner(poly: Form) -> Form:
            result = self.ring.constant(0)
            for c in reversed(poly.coefficients(atom)):
                result = result * value + c
            return result

        return horner(self) if self._bottom is None else horner(self) / horner(self.denominator)

    @cached
    def factors(self) -> tuple[Fraction, list[tuple[Form, int]]]:
        """A constant, and monic irreducible polynomials with their exponents of either sign."""
        found = []
        for poly, side in ((self.top, 1), (self.bottom, -1)):
            if len(poly) == 1:
                powers = zip(self.ring.atoms, poly.degrees(), strict=False)
                found += [(self.ring.of(atom), side * int(k)) for atom, k in powers if k]
            elif poly:
                found += [(Form(self.ring, p / p.leading_coefficient()), side * int(k))
                          for p, k in _factors(poly)]  # fmt: skip
        return self.lead if self else Fraction(0), found

    @cached
    def term(self) -> Term:
        if not self.is_polynomial:
            return div(self.numerator.term, self.denominator.term)
        return add(*(
            mul(number(c), *(power(atom.term, k) for atom, k in powers.items()))
            for c, powers in self.monomials
        ))  # fmt: skip

    def reduced(self) -> Form:
        """With each atom's rule applied until no power is high enough for it."""
        form = self
        for atom in reversed(self.ring.ruled):  # a rule mentions only earlier atoms
            if atom in form.atoms:
                form = _by_rule(form.numerator, atom) / _by_rule(form.denominator, atom)
        return form

    def in_roots(self) -> Form:
        """With (√a)² for a wherever √a occurs too, so that a + 2√a + 1 can be factored."""
        form = self
        for atom in self.atoms if self.ring.ruled else ():
            if atom.kind == "root" and atom.rule and (radicand := atom.rule[1].atom):
                form = form.replaced(radicand, self.ring.of(atom) ** atom.rule[0])
        return form


def _by_rule(poly: Form, atom: Atom) -> Form:
    assert atom.rule
    k, value = atom.rule
    if poly.degree(atom) < k:
        return poly
    variable = poly.ring.of(atom)
    if value == variable:  # a Kronecker delta is its own square
        constant, *rest = poly.coefficients(atom)
        return constant + poly.ring.total(rest) * variable
    powers = enumerate(poly.coefficients(atom))
    return poly.ring.total(c * value ** (j // k) * variable ** (j % k) for j, c in powers if c)


def as_fraction(value: fmpq) -> Fraction:
    return Fraction(int(value.p), int(value.q))


def _size(poly: Poly) -> int:
    """Machine words in a typical coefficient. The first alone would not do: it is often 1."""
    if not poly:
        return 1
    first, last = poly.coefficient(0), poly.coefficient(len(poly) - 1)
    return 1 + int(first.height_bits() + last.height_bits()) // 128


def _cancelled(a: Poly, b: Poly) -> tuple[Poly, Poly]:
    """Both without their common factor, which may lengthen them: (xᵏ − 1)/(x − 1) has k terms."""
    spend(10 + 3 * (len(a) * _size(a) + len(b) * _size(b)))
    if min(len(a), len(b)) > 1 and max(a.total_degree(), b.total_degree()) > SPARSE_DEGREE:
        shared = (max(pair) for pair in zip(a.degrees(), b.degrees(), strict=True) if all(pair))
        spend(prod(int(degree) for degree in shared if degree > SPARSE_DEGREE))
    common = a.gcd(b)
    return a / common, b / common


def _factors(poly: Poly) -> list[tuple[Poly, int]]:
    """a x + b is irreducible if a and b are coprime, which FLINT is slow to see in many atoms."""
    spend(30 + len(poly) * _size(poly) * (10 + int(poly.total_degree()) ** 2))
    slopes = (poly.derivative(k) for k, degree in enumerate(poly.degrees()) if degree == 1)
    if poly.term_content().is_constant() and any(len(slope) == 1 for slope in slopes):
        return [(poly, 1)]
    with suppress(DomainError):  # it is as slow to see a square
        return [(p, 2 * k) for p, k in _factors((poly / poly.leading_coefficient()).sqrt())]
    return list(poly.factor()[1])


def _times(a: Poly, b: Poly) -> Poly:
    spend(3 + len(a) * len(b) * (_size(a) + _size(b)) // 8)
    return a * b


def _raised(poly: Poly, k: int) -> Poly:
    if k > 1 and poly and not poly.is_one():
        if k * poly.total_degree() > MAX_DEGREE:
            raise Exhausted(f"a power of degree above {MAX_DEGREE} is past the limit")
        bits = max(int(c.height_bits()) for c in poly.coeffs()) + len(poly).bit_length()
        spend(comb(len(poly) + k - 1, len(poly) - 1) * (1 + k * bits // 8) // 4)
    return poly**k

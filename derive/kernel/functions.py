"""Normal forms of powers, logarithms, exponentials and the circular functions.

Products are opened factor by factor through absolute values, so that no law needs a sign:
ln(ab) = ln|a| + ln|b| and √(ab) = √|a| √|b| wherever the left side is defined.
"""

from __future__ import annotations

from fractions import Fraction
from math import ceil, floor, gcd, lcm, prod
from typing import TYPE_CHECKING

from flint import fmpz

from derive.kernel.limits import Rejected, spend
from derive.kernel.ring import Atom, Form
from derive.kernel.signs import NON_NEGATIVE, NON_POSITIVE, NULL, POSITIVE
from derive.terms import ONE, PI, Pow, Product, Range, Sum, Term, call, fresh, number

if TYPE_CHECKING:
    from derive.kernel.algebra import Algebra

HALF = Fraction(1, 2)
_ANGLES = [Fraction(k, 12) for k in (2, 3, 4, 6, -2, -3, -4, -6)]
_COSINE_SQUARED = {
    Fraction(k, 12): Fraction(v, 4) for k, v in {0: 4, 2: 3, 3: 2, 4: 1, 6: 0}.items()
}


class Functions:
    def __init__(self, algebra: Algebra) -> None:
        self.algebra, self.ring = algebra, algebra.ring
        self.one = self.ring.constant(1)
        self._grains: dict[tuple[str, str], Fraction] = {}

    def _multiple(self, kind: str, of: Form, c: Fraction) -> tuple[Fraction, int]:
        """Write c as a whole number of grains, so that exp(x/2) and exp(x) share one atom."""
        old = self._grains.get((kind, of.key), Fraction(kind == "root"))
        grain = Fraction(gcd(old.numerator, c.numerator), lcm(old.denominator, c.denominator))
        if (kind, of.key) in self._grains and grain != old:
            self.algebra.refresh()
        self._grains[kind, of.key] = grain
        return grain, int(c / grain)

    def _pieces(self, form: Form) -> list[tuple[Form, int]]:
        """The absolute value of a non-zero form, as powers of primes and irreducibles."""
        lead, factors = form.factors
        for whole, side in ((abs(lead.numerator), 1), (lead.denominator, -1)):
            if whole > 1:
                spend(20 + whole.bit_length() ** 2 // 50)
                primes = fmpz(whole).factor_smooth(16)
                factors = factors + [(self.ring.constant(int(p)), side * int(k)) for p, k in primes]
        return factors

    def _parts(self, form: Form) -> list[tuple[Fraction, Form]]:
        """The form as a sum of constants times monomials over its denominator."""
        return [(c, self.ring.monomial(powers) / form.denominator) for c, powers in form.monomials]

    def size(self, form: Form, exponent: Fraction = Fraction(1)) -> Form:
        """|form| to a rational power."""
        if not form:
            return form if exponent > 0 else form**-1
        if exponent == 1 and (plain := self._unsigned(form)) is not None:
            return plain
        parts = (self._size(p.reduced(), k * exponent) for p, k in self._pieces(form.in_roots()))
        return prod(parts, start=self.one).reduced()

    def _unsigned(self, form: Form) -> Form | None:
        known = self.algebra.signs(form)
        return form if known <= NON_NEGATIVE else -form if known <= NON_POSITIVE else None

    def _size(self, p: Form, exponent: Fraction) -> Form:
        atom = p.atom
        if atom and atom.kind == "exp":
            return self.exp(atom.args[0] * exponent)
        if atom and atom.rule and atom.kind in ("abs", "root") and exponent.denominator > 1:
            return self.size(atom.args[0], exponent / (atom.rule[0] if atom.kind == "root" else 1))
        size = self._unsigned(p)
        if size is None:
            size = self.ring.atom("abs", (p,), lambda: call("abs", p.term), rule=(2, p * p))
        whole = floor(exponent)
        if exponent == whole:
            return size**whole
        grain, k = self._multiple("root", p, exponent - whole)
        root = self.ring.atom(
            "root", (p, size), lambda: Pow(call("abs", p.term), number(grain)), grain,
            (grain.denominator, size),
        )  # fmt: skip
        return size**whole * root**k

    def ln(self, form: Form) -> Form:
        """ln|form|, for a form that is not zero."""
        if not form:
            raise Rejected("it takes the logarithm of zero")
        return self.ring.total(self._ln(p.reduced()) * k for p, k in self._pieces(form.in_roots()))

    def _ln(self, p: Form) -> Form:
        if atom := p.atom:
            if atom.kind == "exp":
                return atom.args[0]
            if atom.rule and atom.kind in ("abs", "root"):
                return self.ln(atom.args[0]) / (atom.rule[0] if atom.kind == "root" else 1)
            if atom.kind == "product":
                over, body = atom.term.over, atom.term.body  # type: ignore[attr-defined]
                return self.algebra.inner(Sum(over, call("ln", call("abs", body))))
        return self.ring.atom("ln", (p,), lambda: call("ln", call("abs", p.term)))

    def exp(self, form: Form) -> Form:
        result = self.one
        for c, part in self._parts(form):
            if (atom := part.atom) and atom.kind == "ln":
                result *= self.size(atom.args[0], c)
            elif atom and (product := self._unlogged(atom)):
                result *= self.size(product, c)
            else:
                grain, k = self._multiple("exp", part, c)
                result *= self._call("exp", part * grain) ** k
        return result

    def _unlogged(self, atom: Atom) -> Form | None:
        """Π u for Σ ln u, where that stays a product, as k! does."""
        each = atom.args[0].atom if atom.kind == "sum" else None
        if isinstance(atom.term, Sum) and each and each.kind == "ln":
            over, factor = atom.term.over, each.args[0]
            if any(part.term == over.index for part in factor.atoms):
                return self.algebra.inner(Product(over, factor.term))
        return None

    def whole_power(self, base: Form, exponent: Form) -> Form:
        """A power whose exponent is an integer that is not a constant."""
        known = self.algebra.signs(base)
        even = (p for p, k in base.factors[1] if k % 2 == 0)  # (t²)ᵏ is (tᵏ)², whatever t is
        if known == POSITIVE and all(len(self.algebra.signs(p)) == 1 for p in even):
            return self.exp(exponent * self.ln(base))
        # Open the base, unless that would hide its sign, as (−1)ⁿ(p − 1)ⁿ does for 1 − p ≥ 0.
        if base.lead > 0 or not known <= NON_NEGATIVE:
            pieces = self._pieces(base) + [(-self.one, 1)] * (base.lead < 0)
            if [k for _, k in pieces] != [1]:
                return prod((self.whole_power(p, exponent) ** k for p, k in pieces), start=self.one)
        # Take out whole factors, as in x^(k+1) = x·x^k, where no exponent goes negative by it.
        parts, rest = [], exponent
        for c, part in self._parts(exponent - exponent.offset):
            atom = part.atom
            start = atom.args[0].value if atom and atom.kind == "index" else None
            part -= start if start is not None else int(bool(atom and atom.kind == "count"))
            parts.append((part, c))
            rest -= part * c
        parts.append((self.one, rest.offset))
        if 0 in known and not all(
            c >= 0 and self.algebra.signs(p) <= NON_NEGATIVE for p, c in parts
        ):
            bare, extra = exponent - exponent.offset, int(exponent.offset)
            if extra > 0 and self.algebra.signs(bare) <= NON_NEGATIVE:
                return base**extra * self.power(base, bare)
            return self.power(base, exponent)
        powers = ((base if p.value else self.power(base, p)) ** int(c) for p, c in parts)
        return prod(powers, start=self.one)

    def power(self, base: Form, exponent: Form) -> Form:
        """A power that is left unopened. One of −1 is defined only if its exponent is whole."""
        rule = (2, self.one) if base.value == -1 else None
        return self.ring.atom(
            "power", (base, exponent), lambda: Pow(base.term, exponent.term), rule=rule
        )

    def circular(self, form: Form) -> tuple[Form, Form]:
        """The cosine and the sine, by the addition formulas."""
        cos, sin = self.one, self.ring.constant(0)
        for c, part in self._parts(form):
            (cos_part, sin_part), k = self._angle(c, part)
            sin_part = sin_part if k > 0 else -sin_part
            for _ in range(abs(k)):
                cos, sin = cos * cos_part - sin * sin_part, sin * cos_part + cos * sin_part
                cos, sin = cos.reduced(), sin.reduced()
        return cos, sin

    def _angle(self, c: Fraction, part: Form) -> tuple[tuple[Form, Form], int]:
        """The cosine and sine of an angle, and how many of that angle make c times the part."""
        atom = part.atom
        if atom and atom.term == PI and c.denominator in (1, 2, 3, 4, 6):
            return (self._cos_pi(c), self._cos_pi(HALF - c)), 1
        in_pi = c.denominator == 1 and any(a.term == PI for a in part.atoms)
        if in_pi and self.algebra.is_integer(turns := part / self.algebra.inner(PI)):
            return (self.whole_power(-self.one, turns), part * 0), int(c)
        if atom and atom.kind == "arctan" and c.denominator == 1:
            cos = self.size(atom.args[0] ** 2 + 1, -HALF)
            return (cos, atom.args[0] * cos), int(c)
        if atom and atom.kind == "arcsin" and c.denominator == 1:
            return (self.size(self.one - atom.args[0] ** 2, HALF), atom.args[0]), int(c)
        grain, k = self._multiple("angle", part, c)
        cos = self._call("cos", part * grain)
        return (cos, self._call("sin", part * grain, (2, self.one - cos * cos))), k

    def _cos_pi(self, c: Fraction) -> Form:
        turn = abs((c + 1) % 2 - 1)
        size = self.size(self.ring.constant(_COSINE_SQUARED[min(turn, 1 - turn)]), HALF)
        return size if turn < HALF else -size

    def odd(self, name: str, form: Form) -> Form:
        """erf, or else arctan or arcsin, which are multiples of π at the well-known angles."""
        if not form:
            return form
        for c in () if form.free or name == "erf" else _ANGLES:
            run = self._cos_pi(c) if name == "arctan" else self.one
            if not (form * run - self._cos_pi(HALF - c)).reduced():
                return self.algebra.inner(PI) * c
        return self._call(name, form) if form.lead > 0 else -self._call(name, -form)

    def delta(self, gap: Form) -> Form:
        """1 where the gap is zero, and 0 elsewhere."""
        known = self.algebra.signs(gap)
        if known == NULL or 0 not in known:
            return self.ring.constant(int(0 in known))
        gap /= gap.lead
        return self._event("delta", "delta", gap)

    def step(self, gap: Form) -> Form:
        """1 where the gap is positive, and 0 elsewhere."""
        known = self.algebra.signs(gap)
        if known <= NON_POSITIVE:
            return self.ring.constant(0)
        if known <= NON_NEGATIVE:
            return self.one - self.delta(gap)
        return self._event("step", ">", gap / abs(gap.lead))

    def _event(self, kind: str, name: str, gap: Form) -> Form:
        """An atom that is its own square."""
        event = self.ring.atom(kind, (gap,), lambda: call(name, gap.term, number(0)))
        if (atom := event.atoms[0]).rule is None:
            atom.rule = 2, event
            self.ring.ruled.append(atom)
        return event

    def choice(self, value: Term, when: Term, otherwise: Term) -> Form:
        """One of two terms, each of which need be defined only where it is chosen."""
        algebra, event = self.algebra, self.algebra.inner(when)
        if event.value is not None:
            return algebra.inner(value if event else otherwise)
        if algebra.is_defined(value) and algebra.is_defined(otherwise):
            return event * algebra.inner(value) + (self.one - event) * algebra.inner(otherwise)
        term = call("cases", value, when, otherwise)
        return self.ring.atom("cases", (event,), lambda: term, term)

    def gamma(self, form: Form) -> Form:
        """Γ of a positive form: a factorial, or else brought down by Γ(s + 1) = s Γ(s)."""
        if self.algebra.is_integer(form):
            k = fresh(form.free, "k")
            return self.algebra.inner(Product(Range(k, ONE, (form - 1).term), k))
        whole_part = Form(self.ring, form.top // form.bottom).offset
        result = self.one
        for _ in range(ceil(whole_part) - (form.value is not None)):
            spend(20)
            if self.algebra.signs(form - 1) != POSITIVE:
                break
            form -= 1
            result *= form
        half = form.value == HALF
        return result * (
            self.size(self.algebra.inner(PI), HALF) if half else self._call("Gamma", form)
        )

    def _call(self, name: str, arg: Form, rule: tuple[int, Form] | None = None) -> Form:
        return self.ring.atom(name, (arg,), lambda: call(name, arg.term), rule=rule)

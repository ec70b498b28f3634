"""A sum of products in lowest terms and in factors, by SymPy."""

import operator
from collections import defaultdict
from collections.abc import Sequence
from fractions import Fraction
from functools import cache, reduce
from itertools import starmap
from math import lcm, prod
from typing import Any

import sympy
from sympy.polys.fields import FracField

from derive.kernel import Exhausted, Rejected, spend
from derive.leastsq.forms.products import Products, times
from derive.steps.arithmetic import Monomial, shape, whole
from derive.terms import Add, Pow, Term, constant, number, summands

MOST_WORK = 300_000  # SymPy cannot be interrupted, so the size of the job is judged beforehand


class Factoring:
    """The unknowns are the finest roots of the bases. With `deep`, brackets are opened too."""

    def __init__(self, products: Products, deep: bool) -> None:
        self.products, self.deep = products, deep
        self.letters: dict[object, int] = {}
        self.atoms: dict[int, Term] = {}
        self.grains: dict[int, int] = defaultdict(lambda: 1)

    def __call__(self, parts: Sequence[Monomial]) -> Monomial:
        terms, degree = self._survey(parts)
        if (work := 100 * terms * degree) > MOST_WORK:
            raise Exhausted("it is too large to factorise")
        spend(work)
        total = self._sum(parts, _field(len(self.atoms)))
        return self.products.over(self._factors(total.numer), self._factors(total.denom))

    def _opens(self, base: Term, exponent: Term) -> bool:
        return self.deep and isinstance(base, Add) and bool(whole(exponent))

    def _parts(self, bracket: Term) -> list[Monomial]:
        return [self.products.of(part) for part in summands(bracket)]

    def _graded(self, base: Term, exponent: Term) -> tuple[int, Fraction]:
        """A power as a letter and its degree."""
        degree = constant(exponent)
        atom = Pow(base, exponent) if degree is None else base
        letter = self.letters.setdefault(shape(atom), len(self.letters))
        self.atoms.setdefault(letter, atom)
        return letter, degree or Fraction(1)

    def _survey(self, parts: Sequence[Monomial]) -> tuple[int, int]:
        """Note the grains, and bound the terms and the degree once it is multiplied out."""
        sizes, degrees, below = [], [1], dict[Term, int]()
        for part in parts:
            size, degree = 1, 0
            for base, exponent in part.powers:
                if self._opens(base, exponent):
                    (terms, inner), k = self._survey(self._parts(base)), whole(exponent)
                    below[base] = terms ** min(-k, 20) if k < 0 else below.get(base, 1)
                    size, degree = size * terms ** min(max(k, 0), 20), degree + inner * abs(k)
                else:
                    letter, power = self._graded(base, exponent)
                    self.grains[letter] = lcm(self.grains[letter], power.denominator)
                    degree += int(abs(power) * self.grains[letter])
            sizes.append(size)
            degrees.append(degree)
        return sum(sizes) * prod(below.values()), max(degrees)

    def _sum(self, parts: Sequence[Monomial], field: Any) -> Any:
        """In lowest terms. Each product is over its own denominator, so most need no division."""
        tops: dict[Any, Any] = defaultdict(lambda: field.ring.zero)
        for part in parts:
            top, bottom = field.ring(sympy.QQ(*part.coefficient.as_integer_ratio())), field.ring.one
            for base, exponent in part.powers:
                if self._opens(base, exponent):
                    inner, k = self._sum(self._parts(base), field), whole(exponent)
                else:
                    letter, degree = self._graded(base, exponent)
                    inner, k = field.gens[letter], int(degree * self.grains[letter])
                above, below = (inner.numer, inner.denom)[:: 1 if k > 0 else -1]
                top, bottom = top * above ** abs(k), bottom * below ** abs(k)
            if not bottom:
                raise Rejected("it divides by zero")
            tops[bottom] += top
        return reduce(operator.add, (field.new(top, bottom) for bottom, top in tops.items()))

    def _factors(self, polynomial: Any) -> Monomial:
        if not polynomial:
            return Monomial(Fraction(0))
        common = tuple(map(min, zip(*polynomial, strict=True)))
        lead, rest = polynomial.quo_term((common, sympy.QQ.one)).primitive()
        size, found = (1, [(rest, 1)]) if _is_irreducible(rest) else rest.factor_list()
        if len(found) > 1 and len(rest) == 2:
            size, found = 1, [(rest, 1)]  # 1 − x² stays whole
        result = self._monomial(common, lead * size)
        for factor, k in found:
            bracket = self.products.bracket([*starmap(self._monomial, factor.terms()[::-1])])
            result *= self.products.raised(bracket, number(k))
        return result

    def _monomial(self, degrees: Sequence[int], size: Any) -> Monomial:
        of, raised = self.products.of, self.products.raised
        powers = (
            raised(of(self.atoms[letter]), number(Fraction(k, self.grains[letter])))
            for letter, k in enumerate(degrees)
            if k
        )
        return times(Monomial(Fraction(int(size.numerator), int(size.denominator))), *powers)


@cache
def _field(letters: int) -> Any:
    """SymPy writes and compiles the arithmetic of each field that it makes."""
    return FracField([sympy.Symbol(f"a{k}") for k in range(letters)], sympy.QQ)


def _is_irreducible(total: Any) -> bool:
    """A sum of monomials with no common factor is, if a letter is in one alone, to the first power.

    That spares SymPy's dense polynomials, which are slow in many letters.
    """
    return len(total) == 1 or 1 in map(sum, zip(*total, strict=True))

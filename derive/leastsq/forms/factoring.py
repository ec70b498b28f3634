"""A sum of products in lowest terms and in factors, by SymPy."""

from collections import defaultdict
from collections.abc import Sequence
from fractions import Fraction
from math import lcm, prod
from typing import Any

import sympy

from derive.kernel import Exhausted, spend
from derive.leastsq.forms.products import Products, times
from derive.steps.arithmetic import Monomial, shape, whole
from derive.terms import Add, Pow, Term, constant, number, summands

MOST_WORK = 300_000  # SymPy cannot be interrupted, so the size of the job is judged beforehand


class Factoring:
    """The unknowns are the finest roots of the bases. With `deep`, brackets are opened too."""

    def __init__(self, products: Products, deep: bool) -> None:
        self.products, self.deep = products, deep
        self.letters: dict[object, Any] = {}
        self.atoms: dict[Any, Term] = {}
        self.grains: dict[Any, int] = defaultdict(lambda: 1)

    def __call__(self, parts: Sequence[Monomial]) -> Monomial:
        terms, degree = self._survey(parts)
        if (work := 100 * terms * degree) > MOST_WORK:
            raise Exhausted("it is too large to factorise")
        spend(work)
        top, bottom = sympy.together(self._sum(parts)).as_numer_denom()
        return self.products.over(self._factors(top), self._factors(bottom))

    def _opens(self, base: Term, exponent: Term) -> bool:
        return self.deep and isinstance(base, Add) and bool(whole(exponent))

    def _parts(self, bracket: Term) -> list[Monomial]:
        return [self.products.of(part) for part in summands(bracket)]

    def _graded(self, base: Term, exponent: Term) -> tuple[Any, Fraction]:
        """A power as a letter and its degree."""
        degree = constant(exponent)
        atom = Pow(base, exponent) if degree is None else base
        letter = self.letters.setdefault(shape(atom), sympy.Symbol(f"a{len(self.letters):03}"))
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

    def _sum(self, parts: Sequence[Monomial]) -> Any:
        def factor(base: Term, exponent: Term) -> Any:
            if self._opens(base, exponent):
                return self._sum(self._parts(base)) ** whole(exponent)
            letter, degree = self._graded(base, exponent)
            return letter ** int(degree * self.grains[letter])

        return sympy.Add(*(
            sympy.Mul(sympy.Rational(part.coefficient), *(factor(*p) for p in part.powers))
            for part in parts
        ))  # fmt: skip

    def _factors(self, polynomial: Any) -> Monomial:
        lead, found = sympy.S.One, list[Any]()
        for part in sympy.Mul.make_args(sympy.factor_terms(polynomial)):
            size, more = (1, [(part, 1)]) if _is_irreducible(part) else sympy.factor_list(part)
            lead, found = lead * size, found + more
        brackets = [factor**k for factor, k in found if factor.is_Add]
        if len(brackets) > 1 and len((joined := sympy.expand(sympy.Mul(*brackets))).args) == 2:
            found = [*((f, k) for f, k in found if not f.is_Add), (joined, 1)]  # 1 − x² stays whole
        result = Monomial(Fraction(lead.p, lead.q))
        for factor, k in found:
            bracket = self.products.bracket([*map(self._monomial, sympy.Add.make_args(factor))])
            result *= self.products.raised(bracket, number(int(k)))
        return result

    def _monomial(self, product: Any) -> Monomial:
        size, rest = product.as_coeff_Mul()
        powers = (
            self.products.raised(
                self.products.of(self.atoms[a]), number(Fraction(k, self.grains[a]))
            )
            for a, k in ((a, int(k)) for a, k in rest.as_powers_dict().items() if a != 1)
        )
        return times(Monomial(Fraction(size.p, size.q)), *powers)


def _is_irreducible(total: Any) -> bool:
    """A sum of monomials with no common factor is, if a letter is in one alone, to the first power.

    That spares SymPy's dense polynomials, which are slow in many letters.
    """
    terms = [term.as_powers_dict() for term in total.args] if total.is_Add else []
    if not all(base.is_Atom for term in terms for base in term):
        return False
    return any(sum(term.get(a, 0) for term in terms) == 1 for a in total.free_symbols if terms)

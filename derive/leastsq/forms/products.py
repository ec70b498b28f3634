"""Sums of products, where roots and exponentials are powers like any other."""

from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cache, lru_cache

from derive.kernel import Exhausted, Rejected, spend
from derive.steps.arithmetic import Monomial, Power, like_terms, shape, whole
from derive.terms import (
    ONE,
    TWO,
    ZERO,
    Add,
    Call,
    Div,
    E,
    Mul,
    Neg,
    Num,
    Pow,
    Sym,
    Term,
    add,
    call,
    constant,
    div,
    mul,
    neg,
    number,
    summands,
)

Parts = list[Monomial]  # their sum
Test = Callable[[Term], bool]

WORK = 1_000_000  # for one search or one check, in the kernel's units
MAX_DEGREE = 8  # a higher power of a bracket stays closed
UNIT = Monomial()
HALF = Div(ONE, TWO)


def times(*factors: Monomial) -> Monomial:
    return Monomial.times(*factors) if factors else UNIT


def minus(parts: Iterable[Monomial]) -> Parts:
    return [-part for part in parts]


def mentions(monomial: Monomial, names: Collection[Sym]) -> bool:
    return any(not part.free.isdisjoint(names) for power in monomial.powers for part in power)


class Products:
    """Letters are written in `order`. A root is shared out among factors unless one is `signed`."""

    def __init__(self, order: Sequence[Sym], signed: Collection[Sym] = ()) -> None:
        self.rank, self.signed = {name: k for k, name in enumerate(order)}, signed
        # A search meets the same few products again and again.
        for name in ("of", "written", "lowest", "inverse", "_factorised", "_place", "_repowered"):
            setattr(self, name, cache(getattr(self, name)))

    def of(self, term: Term) -> Monomial:
        """The term as one product. A sum in it stays in its bracket."""
        spend(20)
        match term:
            case Neg(arg):
                return -self.of(arg)
            case Mul(args):
                return times(*map(self.of, args))
            case Div(top, bottom):
                return self.over(self.of(top), self.of(bottom))
            case Pow(base, exponent):
                return self.raised(self.of(base), exponent)
            case Call("exp", (exponent,)):
                return self.raised(self.of(E), exponent)
            case Call("sqrt" | "root", (base, *degree)):
                return self.raised(self.of(base), Div(ONE, *degree) if degree else HALF)
            case Call("ln", (arg,)) if arg in (ONE, E):
                return Monomial(Fraction(arg == E))
            case Num(value) if value.denominator == 1:
                return Monomial(value)
        return Monomial(powers=((term, ONE),))

    def over(self, top: Monomial, bottom: Monomial) -> Monomial:
        return top * self.inverse(bottom)

    def inverse(self, monomial: Monomial) -> Monomial:
        return self.raised(monomial, Neg(ONE))

    def raised(self, base: Monomial, exponent: Term) -> Monomial:
        value = constant(exponent)
        if value is not None and value.denominator == 1:
            spend(abs(int(value)) * 10)
            if value < 0 == base.coefficient:
                raise Rejected("it divides by zero")
            scale, powers = Monomial(base.coefficient ** int(value)), list(base.powers)
        elif base.coefficient < 0 or (len(base.powers) > 1 and mentions(base, self.signed)):
            scale, powers = UNIT, [(self.written(base), ONE)]
        else:
            ends = (base.coefficient.numerator, ONE), (base.coefficient.denominator, Neg(ONE))
            scale, powers = UNIT, [*((number(k), e) for k, e in ends if k != 1), *base.powers]
        return times(scale, *(self._repowered(b, e, exponent) for b, e in powers))

    def _repowered(self, base: Term, exponent: Term, by: Term) -> Monomial:
        return self._power(base, self._scaled(exponent, by))

    def _scaled(self, exponent: Term, by: Term) -> Term:
        """A product of exponents, kept as a flat sum so that exponents can cancel."""
        if exponent == ONE and constant(by) is None and not isinstance(neg(by), Add):
            return by
        if constant(by) in (1, -1) and constant(exponent) is None:
            return exponent if by == ONE else add(*map(neg, summands(exponent)))
        both = self.of(exponent) * self.of(number(c) if (c := constant(by)) is not None else by)
        if len(both.powers) == 1 and both.powers[0][1] == ONE:
            parts = map(self.of, summands(both.powers[0][0]))
            return add(*(self.written(Monomial(both.coefficient) * part) for part in parts))
        return self.written(both)

    def _power(self, base: Term, exponent: Term) -> Monomial:
        """One power, in which logarithms to its base and exact roots of numbers are undone."""
        value, size = constant(exponent), constant(base)
        if size and value is not None and base == number(size) and 0 < size < 2**50:
            root = round(float(size) ** (1 / value.denominator))
            if root**value.denominator == size:
                return Monomial(Fraction(root) ** value.numerator)
        undone, rest = UNIT, []
        for part in summands(exponent):
            scale, logs = self.of(part).split(lambda power: _is_log(power, base))
            if len(logs.powers) == 1:
                undone *= self.raised(self.of(logs.powers[0][0].children[0]), self.written(scale))
            elif part != ZERO:
                rest.append(part)
        return undone * Monomial(powers=((base, add(*rest)),)) if rest else undone

    def expand(self, term: Term, opens: Test = lambda _: True) -> Parts:
        """Multiply out each bracket, or whole power of one, that passes the test."""
        if isinstance(term, Add):
            return like_terms(part for arg in term.args for part in self.expand(arg, opens))
        return self.spread([self.of(term)], opens)

    def spread(self, parts: Iterable[Monomial], opens: Test = lambda _: True) -> Parts:
        found: Parts = []
        for part in parts:
            spend(50)
            for base, exponent in part.powers:
                bracket = isinstance(base, Add | Neg) and 0 < whole(exponent) <= MAX_DEGREE
                if bracket and opens(Pow(base, exponent)):
                    rest = self.over(part, Monomial(powers=((base, ONE),)))
                    found += self.spread((rest * self.of(t) for t in summands(base)), opens)
                    break
            else:
                found.append(part)
        return like_terms(found)

    def denominator(self, parts: Iterable[Monomial]) -> Monomial:
        """The least product that clears the fractions."""
        least: dict[object, tuple[Term, Fraction]] = {}
        for base, exponent in (power for part in parts for power in part.powers):
            if (k := -(constant(exponent) or Fraction())) > least.get(shape(base), (base, 0))[1]:
                least[shape(base)] = base, k
        return Monomial(powers=tuple((base, number(k)) for base, k in least.values()))

    def factorised(self, parts: Parts) -> Monomial:
        """The sum as one product of brackets that do not factorise further."""
        if len(parts) < 2:
            return parts[0] if parts else Monomial(Fraction(0))
        return self._factorised(tuple(parts))

    def _factorised(self, parts: Sequence[Monomial], deep: bool = False) -> Monomial:
        from derive.leastsq.forms.factoring import Factoring

        return Factoring(self, deep)(parts)

    def bracket(self, parts: Parts) -> Monomial:
        """A sum in a standard order, starting with a plus: 1 − x, or K − N for a constant K."""
        if len(parts) == 1:
            return parts[0]
        parts = sorted(parts, key=lambda part: sorted(map(self._place, part.powers), reverse=True))
        sign = Monomial(Fraction(1 if parts[0].coefficient > 0 else -1))
        return sign * self.of(add(*(self.written(sign * part) for part in parts)))

    def lowest(self, monomial: Monomial) -> Monomial:
        """The product with all its brackets cleared of fractions, factorised and cancelled."""
        result = Monomial(monomial.coefficient)
        for base, exponent in monomial.powers:
            if isinstance(base, Add) and whole(exponent):
                result *= self.raised(self._factorised((self.of(base),), deep=True), exponent)
            else:
                result *= Monomial(powers=((base, exponent),))
        return result

    def simplest(self, monomial: Monomial) -> Monomial:
        """The product in lowest terms, unless it is as short as it stands."""
        with suppress(Exhausted):
            return min(monomial, self.lowest(monomial), key=lambda m: size(self.written(m)))
        return monomial

    def _place(self, power: Power) -> tuple[int, int, int]:
        """Numbers, then letters, then roots, functions and brackets, then exponentials."""
        base, exponent = power
        ranks = [self.rank.get(name, -1) for name in base.free | exponent.free]
        if not base.free:
            kind = 4 if ranks else 0
        else:
            kind = 3 if base.children else 2 if is_fraction(exponent) else 1
        return kind, max(ranks, default=-1), not isinstance(base, Num)

    def written(self, monomial: Monomial) -> Term:
        """The product as one fraction, with its sign in front."""
        top, bottom = ([number(k)] for k in monomial.coefficient.as_integer_ratio())
        for base, exponent in sorted(monomial.powers, key=self._place):
            below = isinstance(exponent, Neg) and bool(base.free or not exponent.free)
            exponent = neg(exponent) if below else exponent
            power = call("sqrt", base) if exponent == HALF else Pow(base, exponent)
            (bottom if below else top).append(base if exponent == ONE else power)
        return div(mul(*top), mul(*bottom))

    def tidied(self, term: Term) -> Term:
        """The term written as one fraction."""
        return self.written(self.of(term))

    def termwise(self, factor: Monomial, term: Term) -> Term:
        """Each term of a sum times the factor."""
        return self.total(factor * self.of(part) for part in summands(term))

    def total(self, parts: Iterable[Monomial]) -> Term:
        """The sum, starting with a term that has no minus if there is one."""
        terms = [self.written(part) for part in parts]
        first = next((k for k, term in enumerate(terms) if not isinstance(term, Neg)), 0)
        return add(*terms[first : first + 1], *terms[:first], *terms[first + 1 :])


def is_fraction(exponent: Term) -> bool:
    """Whether it is a number that is not whole."""
    return bool(constant(exponent)) and not whole(exponent)


@lru_cache(maxsize=2**12)
def size(term: Term) -> tuple[int, int]:
    """How many letters a term is written with, and how many parts."""
    inner = [size(child) for child in term.children if constant(child) is None]
    return isinstance(term, Sym) + sum(a for a, _ in inner), 1 + sum(b for _, b in inner)


def is_positive(term: Term) -> bool:
    """Whether the term is positive wherever its letters are."""
    if isinstance(term, Neg) or (isinstance(term, Call) and term.name not in ("exp", "sqrt")):
        return False
    return all(map(is_positive, term.children[: 1 if isinstance(term, Pow) else None]))


def logarithm(term: Term, base: Term = E) -> Term:
    return call("ln", term) if base == E else call("log", term, base)


def _is_log(power: Term, base: Term) -> bool:
    inner, exponent = power.children
    return exponent == ONE and bool(inner.children) and inner == logarithm(inner.children[0], base)

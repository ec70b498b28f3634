"""School algebra on terms, in a textbook's order. What a rewriter has no reason to touch stays."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache, reduce

from derive.kernel import Context, spend
from derive.terms import (
    ONE,
    TWO,
    ZERO,
    Add,
    Binder,
    Call,
    Const,
    Derivative,
    Div,
    Entry,
    Mean,
    Mul,
    Neg,
    Num,
    Pow,
    Range,
    Sum,
    Sym,
    Term,
    add,
    constant,
    div,
    mul,
    neg,
    number,
    substitute,
    summands,
)
from derive.terms.caching import cached
from derive.terms.sorts import shape as dimensions

Power = tuple[Term, Term]  # base and exponent


@dataclass(frozen=True)
class Monomial:
    """A number times powers of distinct bases. A bracket is a base like any other."""

    coefficient: Fraction = Fraction(1)
    powers: tuple[Power, ...] = ()

    @staticmethod
    def of(term: Term) -> "Monomial":
        match term:
            case Num(value, 0):
                return Monomial(value)
            case Neg(arg):
                return -Monomial.of(arg)
            case Mul(args) if len(word := tuple(filter(dimensions, args))) > 1:
                # Matrices keep their order, so that their product is one base.
                numbers = (Monomial.of(arg) for arg in args if arg not in word)
                return reduce(Monomial.__mul__, [*numbers, Monomial(powers=((Mul(word), ONE),))])
            case Pow(base) if dimensions(base):
                pass
            case Mul(args):
                return reduce(Monomial.__mul__, map(Monomial.of, args))
            case Div(top, bottom) if constant(bottom) != 0:
                return Monomial.of(top) / Monomial.of(bottom)
            case Pow(base, exponent) if (k := whole(exponent)) and constant(base) != 0:
                return Monomial.of(base) ** k
            case Pow(base, exponent):
                return Monomial(powers=() if exponent == ZERO else ((base, exponent),))
        return Monomial(powers=((term, ONE),))

    @cached
    def _hash(self) -> int:
        return hash((self.coefficient.numerator, self.powers))

    def __hash__(self) -> int:
        return self._hash

    def __neg__(self) -> "Monomial":
        return Monomial(-self.coefficient, self.powers)

    def __mul__(self, other: "Monomial") -> "Monomial":
        return self.times(other)

    def times(self, *others: "Monomial") -> "Monomial":
        """The product, in which powers of one base are merged."""
        coefficient, powers, alone = self.coefficient, self.powers, True
        for other in others:
            if other.coefficient != 1:
                coefficient *= other.coefficient
            alone = alone and not (powers and other.powers)
            powers += other.powers
        if alone:
            return Monomial(coefficient, powers)
        merged: dict[Hashable, Power] = {}
        for base, exponent in powers:
            if (key := shape(base)) not in merged:
                merged[key] = base, exponent
            elif (total := _total(merged[key][1], exponent)) == ZERO:
                del merged[key]
            else:
                merged[key] = merged[key][0], total
        return Monomial(coefficient, tuple(merged.values()))

    def __truediv__(self, other: "Monomial") -> "Monomial":
        return self * other**-1

    def __pow__(self, k: int) -> "Monomial":
        spend(abs(k) * self.coefficient.numerator.bit_length() // 8)
        scale = Monomial(Fraction(k))
        powers = ((base, _PLAIN.written(scale * Monomial.of(e))) for base, e in self.powers)
        return Monomial(self.coefficient**k, tuple(powers))

    @cached
    def kind(self) -> Hashable:
        """What like terms have in common."""
        return frozenset((shape(base), shape(exponent)) for base, exponent in self.powers)

    def split(self, chosen: Callable[[Term], bool]) -> tuple["Monomial", "Monomial"]:
        """The number with the other powers, and the chosen powers."""
        inside, outside = list[Power](), list[Power]()
        for power in self.powers:
            (inside if chosen(Pow(*power)) else outside).append(power)
        return Monomial(self.coefficient, tuple(outside)), Monomial(powers=tuple(inside))


def monomials(term: Term) -> list[Monomial]:
    return [Monomial.of(part) for part in summands(term)]


def like_terms(parts: Iterable[Monomial]) -> list[Monomial]:
    """With like terms added up, each where the first of its kind stood."""
    totals: dict[Hashable, Monomial] = {}
    for part in parts:
        if first := totals.get(part.kind):
            part = Monomial(first.coefficient + part.coefficient, first.powers)
        totals[part.kind] = part
    return [total for total in totals.values() if total.coefficient]


def divides(factor: Monomial, part: Monomial) -> bool:
    """Whether the part shows each of the factor's powers."""
    exponents = {shape(base): constant(k) or 0 for base, k in (part / factor).powers}
    signed = ((exponents.get(shape(base), 0), constant(k) or 1) for base, k in factor.powers)
    return all(left * k >= 0 for left, k in signed)


@lru_cache(maxsize=2**14)
def shape(term: Term) -> Hashable:
    """Equal for terms that differ only in order, in how a product is set out, or in an index."""
    match term:
        case Add(args):
            return Add, frozenset(Counter(map(shape, args)).items())
        case Neg() | Mul() | Div() if (part := Monomial.of(term)).powers != ((term, ONE),):
            return part.coefficient, part.kind
        case Binder(over, body):
            depth = sum(isinstance(inner, Binder) for inner in body.walk())
            body = substitute(body, {over.index: Sym("#", str(depth))})
            return type(term).__name__, shape(over.lower), shape(over.upper), shape(body)
    return type(term).__name__, term.label, *map(shape, term.children)


class Arithmetic:
    """Rewriters that know from a context which letters count rows and which name sums."""

    def __init__(self, context: Context) -> None:
        self.counts = context.counts
        self.defined = {definition.name: k for k, definition in enumerate(context.definitions)}

    def _place(self, power: Power) -> tuple[int, int, str]:
        """Numbers, n, letters, named sums, data, functions of data, brackets, and then sums."""
        base, _ = power
        match base:
            case _ if dimensions(base) or isinstance(base, Mul):
                return 9, 0, ""
            case Call("E" | "Var" | "Cov" | "trace"):
                return 8, 0, ""
            case Num() | Const() if not Pow(*power).free:
                return 0, 0, ""
            case Sym() if base in self.defined:
                return 3, self.defined[base], ""
            case Sym():
                return 1 if base in self.counts else 2, 0, ""
            case Mean():
                return 4, 0, str(base)
            case Entry(name):
                # Weights stand in front of the data, and residuals and errors behind.
                place = self.defined.get(name, -1) - (name.base in "wW")
                return 5, place + len(self.defined) * 2 * name.random, name.name
            case Add():
                return 7, len(list(base.walk())), ""
            case Binder() | Derivative():
                return 8, 0, ""
        data = any(isinstance(part, Entry) for part in Pow(*power).walk())
        return (6, isinstance(base, Call) and base.name == "cos", str(base)) if data else (2, 1, "")

    def written(self, monomial: Monomial) -> Term:
        """The monomial as one product or fraction, with its sign in front."""
        tops = [number(monomial.coefficient.numerator)]
        bottoms = [number(monomial.coefficient.denominator)]
        for base, exponent in sorted(monomial.powers, key=self._place):
            below = (constant(exponent) or 0) < 0
            (bottoms if below else tops).append(_raised(base, neg(exponent) if below else exponent))
        # A sum stands beside its coefficient, and so does its name if the coefficient has a letter.
        *front, last = tops
        beside = isinstance(last, Sum) or (self._is_total(last) and mul(*front).free)
        if beside and not any(map(self._is_total, front + bottoms)):
            return mul(div(mul(*front), mul(*bottoms)), last)
        return div(mul(*tops), mul(*bottoms))

    def _is_total(self, term: Term) -> bool:
        return any(isinstance(part, Binder) or part in self.defined for part in term.walk())

    def total(self, parts: Iterable[Monomial]) -> Term:
        return add(*map(self.written, parts))

    def times(self, *terms: Term) -> Term:
        return self.written(Monomial.of(mul(*terms)))

    def summed(self, over: Range, product: Term) -> Term:
        """The sum of a product over a range, with the constant factors in front."""
        fixed, varying = Monomial.of(product).split(lambda power: over.index in power.free)
        size = self.collect(add(over.upper, neg(over.lower), ONE))
        rest = Sum(over, self.written(varying)) if varying.powers else size
        return self.written(fixed * Monomial.of(rest))

    def collect(self, term: Term) -> Term:
        """Cancel within each product and add up like terms, in brackets and sums too."""
        term = inside(term, self.collect)
        parts = monomials(term)
        return self.total(like_terms(parts)) if isinstance(term, Add | Neg | Mul | Div) else term

    def multiply_out(self, term: Term) -> Term:
        """Open the largest bracket of each product, and leave the brackets that come out of it."""
        part = Monomial.of(term)
        brackets = [power for power in part.powers if isinstance(power[0], Add) and power[1] == ONE]
        if isinstance(term, Add) or not brackets:
            return inside(term, self.multiply_out)
        bracket, _ = max(brackets, key=self._place)
        rest = part / Monomial.of(bracket)
        return self.total(rest * summand for summand in monomials(bracket))

    def expand(self, term: Term) -> Term:
        """Open every bracket and every whole power of one."""
        term = inside(term, self.expand)
        return term if isinstance(term, Add) else self._opened(term)

    def expand_powers(self, term: Term) -> Term:
        opens = isinstance(term, Pow) and _is_bracket(term)
        return self._opened(term) if opens else inside(term, self.expand_powers)

    def _opened(self, term: Term) -> Term:
        rest, brackets = Monomial.of(term).split(_is_bracket)
        if not brackets.powers:
            return term
        parts = [rest]
        for bracket, exponent in brackets.powers:
            for _ in range(whole(exponent)):
                spend(50 * len(parts) * len(summands(bracket)))
                parts = like_terms(a * b for a in parts for b in monomials(bracket))
        return self.total(parts)


def inside(term: Term, change: Callable[[Term], Term]) -> Term:
    """Change the term's parts, but not what stands in a function, an exponent or a subscript."""
    match term:
        case Add() | Mul() | Neg() | Div():
            return around(term, map(change, term.children))
        case Pow(base, exponent):
            return Pow(change(base), exponent)
        case Binder(over, body):
            return type(term)(over, change(body))
    return term


def around(term: Term, children: Iterable[Term]) -> Term:
    """The term with new children, and without the zeros, ones and signs that they would leave."""
    new = tuple(children)
    if new == term.children:
        return term
    match term:
        case Add():
            return add(*new)
        case Mul():
            return mul(*new)
        case Neg():
            return neg(*new)
        case Div():
            return div(*new)
    return term.rebuilt(new)


def replaced(term: Term, change: Callable[[Term], Term | None]) -> Term:
    """Replace the outermost subterms for which `change` has an answer."""
    found = change(term)
    return around(term, (replaced(c, change) for c in term.children)) if found is None else found


def less(left: Term, right: Term) -> Term:
    """The difference, with no bracket round the terms that are taken away."""
    return add(left, *map(neg, summands(right)))


def whole(term: Term) -> int:
    """The value of an integer numeral, or 0 for any other term."""
    value = constant(term)
    return int(value) if value and value.denominator == 1 else 0


def _is_bracket(power: Term) -> bool:
    base, exponent = power.children
    return isinstance(base, Add) and whole(exponent) > 0


@lru_cache(maxsize=2**10)
def _total(first: Term, second: Term) -> Term:
    return _PLAIN.total(like_terms(monomials(first) + monomials(second)))


def _raised(base: Term, exponent: Term) -> Term:
    if isinstance(base, Call) and base.name == "sqrt" and exponent == TWO:
        return base.args[0]
    return base if exponent == ONE else Pow(base, exponent)


_PLAIN = Arithmetic(Context())

"""The search: multiply out, then group the terms, or else undo what binds a parameter to the data."""

from collections.abc import Iterator
from fractions import Fraction
from math import gcd, lcm
from typing import NamedTuple

from derive.leastsq.forms.axes import NOTHING, Plot, is_positive, plots
from derive.leastsq.forms.groupings import groupings
from derive.leastsq.forms.products import UNIT, Products, Test, logarithm, mentions, minus
from derive.leastsq.forms.solving import INVERSES, Binomial, binomial
from derive.leastsq.forms.working import Working
from derive.leastsq.model import Model, symbols_of
from derive.steps.arithmetic import Monomial, like_terms, replaced, shape
from derive.terms import (
    ONE,
    ZERO,
    Add,
    Call,
    Div,
    E,
    Pow,
    Relation,
    Sym,
    Term,
    add,
    constant,
    mul,
    neg,
    number,
    rewrite,
    summands,
)

DEPTH = 3  # a Weibull plot takes two logarithms

_RAISING = {
    Fraction(2): "square both sides",
    Fraction(3): "cube both sides",
    Fraction(-1): "take reciprocals",
    Fraction(1, 2): "take square roots",
    Fraction(1, 3): "take cube roots",
}
_UNDOING = {"ln": "take exponentials", "tanh": "invert the tanh", "sinh": "invert the sinh"}


class Straight(NamedTuple):
    """A proposed linear form. Its working ends in `y = slope · x + intercept`."""

    working: Working
    x: Term
    slope: Term
    intercept: Term

    @property
    def y(self) -> Term:
        return self.working.left


class Search:
    def __init__(self, model: Model) -> None:
        self.model = model
        constants = [s for s in symbols_of(*model.equation.terms) if s not in model.columns]
        known_first = sorted(constants, key=lambda name: name not in model.known)
        self.products = Products([*constants, *model.columns])
        self._signs = {name: number(9 * len(constants) - k) for k, name in enumerate(known_first)}
        self._brackets = {
            shape(t): t for side in model.equation.terms for t in side.walk() if isinstance(t, Add)
        }

    def is_data(self, term: Term) -> bool:
        return not term.free.isdisjoint(self.model.columns)

    def is_fitted(self, term: Term) -> bool:
        return not term.free.isdisjoint(self.model.parameters)

    def is_mixed(self, term: Term) -> bool:
        return self.is_data(term) and self.is_fitted(term)

    def __iter__(self) -> Iterator[Straight]:
        model = self.model
        yield from self._from(Working(self.products, model.measured, *model.equation.terms), DEPTH)

    def _from(self, start: Working, depth: int) -> Iterator[Straight]:
        """Brackets open in stages, so that the user's own are kept wherever they serve."""
        work = start.then(*map(self._log_laws, (start.left, start.right)), "laws of logarithms")
        stages: list[Test] = [
            lambda power: self.is_mixed(power) and power.children[1] == ONE,
            self.is_mixed,
            lambda _: True,
        ]
        seen = []
        for opens in stages:
            ready = work.multiplied_out(opens)
            left, right = ready.sides()
            if (parts := like_terms(left + minus(right))) in seen or not parts:
                continue
            seen.append(parts)
            if not any(part.split(self.is_mixed)[1].powers for part in parts):
                tests = [self.is_data, lambda power: bool(power.free) and not self.is_fitted(power)]
                for test in tests[: 1 + bool(self.model.known)]:
                    for groups in groupings(parts, test):
                        for plot in plots(self.products, self.model, groups):
                            yield from self._drawn(work, ready, opens, plot)
            elif depth and (found := binomial(self.products, parts, self.is_mixed)):
                if undone := self._undone(work, ready, found):
                    yield from self._from(undone, depth - 1)

    # Rearranging

    def _drawn(self, work: Working, ready: Working, opens: Test, plot: Plot) -> Iterator[Straight]:
        products = self.products
        y, x, slope, intercept = plot[:4]
        if intercept.coefficient == 0 and slope.coefficient < 0 and self._is_difference(y):
            y, slope = self._negated(y), -slope
            plot = plot._replace(divisor=-plot.divisor)
        left = products.written(y)
        if not (near := work.directly(left)):
            near, sign = ready.alone(*plot.subject)
            near = self._divided(near, sign * plot.divisor, left)
        if intercept.coefficient:
            near = near.split(opens)
        yield (straight := self._finished(near, x, slope, intercept))
        if not intercept.coefficient and not mentions(x, [self.model.measured]):
            yield from self._other_powers(straight.working, y, x, slope)

    def _divided(self, work: Working, divisor: Monomial, left: Term) -> Working:
        """Take out the left side's factors, and divide by those that are not wanted."""
        products = self.products
        whole = products.written(products.of(left) * divisor)
        if isinstance(work.left, Add) and not isinstance(whole, Add):
            work = work.then(whole, work.right, "factorise the left side")
        factor = products.over(UNIT, divisor)
        if isinstance(products.written(divisor), Div) or not divisor.powers:
            right = products.total(factor * products.of(part) for part in summands(work.right))
        else:
            right = products.written(factor * products.of(work.right))
            if isinstance(work.right, Add) and divisor.coefficient < 0:
                top = products.total(minus(work.sides()[1]))
                right = products.written(-factor * products.of(top))
        return work.scaled(factor, left, right)

    def _finished(self, work: Working, x: Monomial, slope: Monomial, fixed: Monomial) -> Straight:
        across, m, b = map(self.products.written, (x, slope, fixed))
        line = add(
            mul(m, across), *(map(neg, summands(b.children[0])) if self._is_negated_sum(b) else [b])
        )
        shown = work.then(work.left, line, "write it as a line in {}", across)
        return Straight(shown, across, m, b)

    def _is_negated_sum(self, term: Term) -> bool:
        return term != neg(neg(term)) or (len(term.children) == 1 and isinstance(neg(term), Add))

    def _is_difference(self, monomial: Monomial) -> bool:
        return any(isinstance(base, Add) and k == ONE for base, k in monomial.powers)

    def _negated(self, monomial: Monomial, chosen: Test = lambda _: True) -> Monomial:
        """Minus the product, with the sign taken into one of its brackets if it has one."""
        for base, exponent in monomial.powers:
            if isinstance(base, Add) and (constant(exponent) or 0) % 2 == 1 and chosen(base):
                turned = self.products.total(minus(map(self.products.of, base.args)))
                powers = ((turned, k) if b == base else (b, k) for b, k in monomial.powers)
                return Monomial(monomial.coefficient, tuple(powers))
        return -monomial

    def _other_powers(
        self, work: Working, y: Monomial, x: Monomial, slope: Monomial
    ) -> Iterator[Straight]:
        """A proportion stays one when it is raised to a power, and its logarithm is a line."""
        products = self.products
        degrees = [constant(k) for _, k in (*y.powers, *x.powers)]
        exponents = [k for k in degrees if k]
        if len(exponents) < len(degrees) or {*exponents} == {1}:
            return
        if slope.coefficient < 0:
            y, slope = -y, -slope
            work = work.scaled(-UNIT, products.written(y), products.written(slope * x))
        positive = is_positive(products.written(slope * x))
        whole = Fraction(lcm(*(k.denominator for k in exponents)))
        first = [
            1 / exponents[0],
            1 / exponents[-1],
            whole,
            whole * (-1 if exponents[-1] < 0 else 1),
        ]
        for p in dict.fromkeys(first):
            if p != 1 and (p.denominator == 1 or positive):
                x_p, slope_p = (products.raised(m, number(p)) for m in (x, slope))
                yield self._finished(self._raised(work, number(p)), x_p, slope_p, NOTHING)
        if positive and len(exponents) == 2 and all(isinstance(b, Sym) for b, _ in (x * y).powers):
            for straight in self._from(self._logged(work, E, apart=True), 0):
                yield straight

    # Undoing

    def _undone(self, work: Working, ready: Working, found: Binomial) -> Working | None:
        """Put the mixed powers on one side, and apply their inverse to both."""
        products, power = self.products, found.power
        bases = [base for base, k in power.powers if self.is_fitted(k) or self.is_data(k)]
        first, degree = power.powers[0]
        value = products.over(*map(products.factorised, (found.rest, found.weight)))
        if bases:
            if value.split(self.is_mixed)[1].powers:
                return None
            constants, data = self._positive(value).split(self.is_data)
            data, constants = (
                (-data, -constants) if constants.coefficient < 0 else (data, constants)
            )
            if not mentions(constants, self.model.parameters):
                data, constants = data * constants, UNIT
            else:
                constants, unsure = constants.split(
                    lambda power: not self.is_fitted(power) and not is_positive(power)
                )
                data *= unsure
            near = self._isolated(work, ready, found, data, constants)
            numeric = len({*bases}) == 1 and constant(bases[0]) == 10
            return self._logged(near, bases[0] if numeric else E)
        if len(power.powers) == 1 and isinstance(first, Call) and constant(degree) in (1, -1):
            if first.name not in INVERSES or any(
                part.split(self.is_mixed)[1].powers
                or (first.name not in ("ln", "log") and mentions(part, self.model.parameters))
                for part in products.spread([value])
            ):
                return None
            near = self._isolated(work, ready, found, value, UNIT)
            if degree != ONE:
                near = self._raised(near, degree)
            inner, *more = first.args
            left = products.written(products.of(INVERSES[first.name](near.left, *more)))
            reason = _UNDOING.get(first.name, "apply the inverse function")
            return near.then(left, inner, reason)
        exponent = self._clearing([k for _, k in power.powers])
        if exponent == ONE:
            return None
        if any(len(side) > 1 for side in work.sides()) or work.left.free & {*self.model.parameters}:
            value = self._positive(value)
            constants, data = value.split(self.is_data)
            if constants.coefficient < 0:
                data, constants = -data, -constants
            work = self._isolated(work, ready, found, data, constants)
        return self._raised(work, exponent)

    def _clearing(self, exponents: list[Term]) -> Term:
        """The power that makes the exponents whole numbers with no common factor."""
        products = self.products
        ratios = [constant(products.written(products.of(Div(k, exponents[0])))) for k in exponents]
        known = [ratio for ratio in ratios if ratio]
        if len(known) < len(ratios):
            return ONE
        scale = Fraction(lcm(*(r.denominator for r in known)), gcd(*(r.numerator for r in known)))
        inverse = products.over(Monomial(scale), products.of(exponents[0]))
        return products.written(inverse if inverse.coefficient > 0 else -inverse)

    def _positive(self, value: Monomial) -> Monomial:
        """The same product, with each difference turned the way in which it is likely positive.

        That is as the user wrote it. A bracket that holds the measurement takes what sign is left.
        """
        for base, _ in value.powers:
            turned = self.products.total(minus(map(self.products.of, summands(base))))
            unsure = isinstance(base, Add) and shape(base) not in self._brackets
            if unsure and shape(turned) in self._brackets:
                value = -self._negated(value, lambda bracket: bracket == base)  # noqa: B023
        if value.coefficient < 0:
            flipped = self._negated(value, lambda bracket: self.model.measured in bracket.free)
            return -flipped if flipped.coefficient < 0 else value
        return value

    def _isolated(
        self, work: Working, ready: Working, found: Binomial, data: Monomial, constants: Monomial
    ) -> Working:
        """`data = power / constants`."""
        products = self.products
        left, right = map(products.written, (data, products.over(found.power, constants)))
        if (near := work.directly(left)) and len(near.sides()[1]) == 1:
            return (
                near
                if shape(near.right) != shape(right) and near is work
                else near.then(left, right, "cancel")
            )
        near, sign = ready.alone(found.rest, [found.other])
        whole = sign * products.factorised(found.rest) * found.other
        divisor = products.lowest(products.over(whole, data))
        near = near.then(
            products.written(data * divisor),
            products.written(products.over(found.power, constants) * divisor),
            "factorise",
        )
        return near.scaled(products.over(UNIT, divisor), left, right) if divisor != UNIT else near

    def _raised(self, work: Working, exponent: Term) -> Working:
        products, value = self.products, constant(exponent)
        sides = [products.of(side) for side in (work.left, work.right)]
        left, right = (products.raised(side, exponent) for side in sides)
        # √(u²) is u only if u is not negative.
        rooted = value is None or value.denominator > 1
        bases = (b for side in (left, right) for b, k in side.powers if rooted and b.free)
        needs = tuple(Relation(base, "≥", ZERO) for base in bases)
        if value is not None and value in _RAISING:
            return work.then(*map(products.written, (left, right)), _RAISING[value], needs=needs)
        reason = "raise both sides to the power {}"
        return work.then(*map(products.written, (left, right)), reason, exponent, needs=needs)

    # Logarithms

    def _logged(self, work: Working, base: Term, apart: bool = False) -> Working:
        left, right = (logarithm(side, base) for side in (work.left, work.right))
        work = work.then(left, right, "take logarithms")
        left = self._log_laws(left) if not apart else self._log_of(work.left.children[0], base)
        right = self._log_of(right.children[0], base)
        return work.then(left, right, "laws of logarithms")

    def _log_laws(self, side: Term) -> Term:
        """With each logarithm that holds both data and parameters taken apart."""

        def change(term: Term) -> Term | None:
            if isinstance(term, Call) and term.name in ("ln", "log") and self.is_mixed(term):
                return self._log_of(term.args[0], *term.args[1:])
            return None

        return replaced(side, change)

    def _log_of(self, term: Term, base: Term = E) -> Term:
        """The logarithm of the constant factors, and a term for each other power."""
        products = self.products
        whole = products.of(term)
        if whole.coefficient < 0:
            return logarithm(term, base)
        fixed, rest = whole.split(lambda power: self.is_data(power) or bool(power.children[1].free))
        if len(fixed.powers) == 1 == fixed.coefficient:
            fixed, rest = UNIT, fixed * rest
        logs = [] if fixed == UNIT else [products.of(logarithm(products.written(fixed), base))]
        for inner, exponent in rest.powers:
            log = UNIT if inner == base else products.of(logarithm(inner, base))
            pieces = summands(exponent) if inner == base else [exponent]
            logs += [products.of(piece) * log for piece in pieces]
        return products.total(logs)

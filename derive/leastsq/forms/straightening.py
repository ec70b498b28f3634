"""The search: multiply out, then group the terms, or else undo a power and start again."""

from collections.abc import Iterator
from fractions import Fraction
from math import lcm
from typing import NamedTuple

from derive.leastsq.forms.axes import NOTHING, Plot, plots
from derive.leastsq.forms.groupings import groupings
from derive.leastsq.forms.inverses import log_laws, logged, negated, raised, undone
from derive.leastsq.forms.products import UNIT, Parts, Products, Test, is_positive, mentions, minus
from derive.leastsq.forms.working import Line, Working
from derive.leastsq.model import Model
from derive.steps.arithmetic import Monomial, like_terms
from derive.terms import (
    ONE,
    Add,
    Div,
    Pow,
    Relation,
    Sym,
    Term,
    add,
    constant,
    mul,
    number,
    summands,
)

DEPTH = 3  # a Weibull plot takes two logarithms


class Straight(NamedTuple):
    """A proposed linear form. Its lines go from the model to `y = slope · x + intercept`."""

    lines: tuple[Line, ...]
    y: Term
    x: Term
    slope: Term
    intercept: Term


def straightened(model: Model) -> Iterator[Straight]:
    products = Products([*model.constants, *model.columns])
    return _search(Working(model, products, (Line(model.equation, "the model"),)), DEPTH)


def _search(start: Working, depth: int) -> Iterator[Straight]:
    """Brackets open in stages, so that the user's own are kept wherever they serve."""
    work, seen = log_laws(start), list[object]()
    stages: list[Test] = [
        lambda power: (
            work.is_mixed(power) and not (isinstance(power, Pow) and power.exponent != ONE)
        ),
        work.is_mixed,
        lambda _: True,
    ]
    for opens in stages:
        ready = work.multiplied_out(opens)
        left, right = ready.sides()
        if not (parts := like_terms(left + minus(right))) or parts in seen:
            continue
        seen.append(parts)
        if not work.has_mixed(parts):
            for plot in _plots(work, parts):
                if (axes := (plot.y.kind, plot.x.kind)) not in seen:
                    seen.append(axes)
                    yield from _drawn(work, ready, opens, plot)
        elif depth and (freed := undone(work, ready, parts)):
            yield from _search(freed, depth - 1)


def _plots(work: Working, parts: Parts) -> Iterator[Plot]:
    """Known constants, decimals and π may go with the parameters, or with the data."""
    sortings: list[Test] = [work.is_data]
    powers = (Pow(*power) for part in parts for power in part.powers)
    if any(not (work.is_data(p) or work.is_fitted(p)) for p in powers):
        sortings.append(lambda power: not work.is_fitted(power))
    for is_data in sortings:
        for groups in groupings(parts, is_data):
            yield from plots(work.products, work.model, groups)


def _drawn(work: Working, ready: Working, opens: Test, plot: Plot) -> Iterator[Straight]:
    products = work.products
    y, x, slope, intercept, subject, divisor = plot
    proportional = not intercept.coefficient
    falls = slope.coefficient < 0 >= intercept.coefficient
    if falls and (turned := negated(work, y)).coefficient > 0:
        y, slope, intercept, divisor = turned, -slope, -intercept, -divisor
    left, separate = products.written(y), not mentions(x, [work.model.measured])
    if not (near := work.directly(left) if separate else None):
        wanted = like_terms(a * b for a in subject.coefficient for b in subject.data)
        near = ready.alone(wanted, swap=divisor.coefficient < 0)
        near = _divided(near, divisor if divisor.coefficient > 0 else -divisor, left)
    yield _finished(near if proportional else near.split(opens), y, x, slope, intercept)
    if proportional and separate:
        if len(near.sides()[1]) > 1:
            near = near.then(left, products.written(slope * x), "factorise")
        yield from _other_powers(near, y, x, slope)


def _divided(work: Working, divisor: Monomial, left: Term) -> Working:
    """Take out the left side's factors, and divide by those that are not wanted."""
    products = work.products
    factor = products.inverse(divisor)
    if isinstance(work.left, Add):
        work = work.then(products.written(products.of(left) * divisor), work.right, "factorise")
    if isinstance(products.written(divisor), Div):
        return work.scaled(factor, left, products.termwise(factor, work.right))
    return work.scaled(factor, left, products.written(factor * products.of(work.right)))


def _finished(work: Working, *line: Monomial) -> Straight:
    """With a last line that shows the slope, unless the one before does."""
    y, x, slope, intercept = map(work.products.written, line)
    right = add(mul(slope, x), intercept)
    if work.left == y and {*summands(work.right)} == {*summands(right)}:
        work = work.reworded(y, right)
    else:
        work = work.added(Line(Relation(y, "=", right), "write it as a line in {}", (x,)))
    return Straight(work.lines, y, x, slope, intercept)


def _other_powers(work: Working, y: Monomial, x: Monomial, slope: Monomial) -> Iterator[Straight]:
    """A proportion stays one when it is raised to a power, and its logarithm is a line."""
    products = work.products
    exponents = [constant(k) or Fraction(1) for _, k in (*y.powers, *x.powers)]
    if {*exponents} == {1}:
        return
    if slope.coefficient < 0:
        y, slope = -y, -slope
        work = work.scaled(-UNIT, products.written(y), products.written(slope * x))
    positive = is_positive(products.written(slope * x))
    whole = Fraction(lcm(*(k.denominator for k in exponents)))
    powers = 1 / exponents[0], 1 / exponents[-1], whole, whole if exponents[-1] > 0 else -whole
    for p in dict.fromkeys(powers):
        if p != 1 and (p.denominator == 1 or positive):
            line = (products.raised(monomial, number(p)) for monomial in (y, x, slope))
            yield _finished(raised(work, number(p)), *line, NOTHING)
    if positive and len(exponents) == 2 and all(isinstance(b, Sym) for b, _ in (x * y).powers):
        yield from _search(logged(work, both=True), 0)

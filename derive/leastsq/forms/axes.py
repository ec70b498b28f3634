"""The plots that a grouping gives: divide by one term, and put the other two on the axes."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import permutations
from typing import NamedTuple

from derive.kernel import Cell, Context, Evaluator, Undefined
from derive.leastsq.forms.groupings import Group
from derive.leastsq.forms.products import UNIT, Products, mentions, size
from derive.leastsq.model import Model
from derive.steps.arithmetic import Monomial, whole
from derive.terms import Call, Pow, Term, call, constant, number, rewrite

NOTHING = Monomial(Fraction(0))


class Plot(NamedTuple):
    """`y = slope · x + intercept`. It comes from dividing the `subject` group by `divisor`."""

    y: Monomial
    x: Monomial
    slope: Monomial
    intercept: Monomial
    subject: Group
    divisor: Monomial


def plots(products: Products, model: Model, groups: list[Group]) -> Iterator[Plot]:
    """Each plot that has the measurement on its vertical axis and is worth drawing."""
    terms = [_factorised(products, model, group) for group in groups]
    found = [
        plot
        for order in permutations(range(len(groups)))
        if (plot := _plot(products, model, groups[order[0]], [terms[k] for k in order]))
    ]
    # Where one term of three holds the measurement, nobody divides by that term.
    below = products.denominator(data for _, data in terms)
    holding = sum(mentions(data * below, [model.measured]) for _, data in terms)
    once = (holding, len(groups)) == (1, 3)
    for plot in found:
        spread = once and mentions(plot.x, [model.measured])
        if not spread and not any(_outdoes(products, model, other, plot) for other in found):
            yield plot


def _factorised(products: Products, model: Model, group: Group) -> tuple[Monomial, Monomial]:
    """The group as two products, with every constant factor in the first."""
    both = products.factorised(group.coefficient) * products.factorised(group.data)
    return both.split(lambda power: not power.free.isdisjoint(model.columns))


def _plot(
    products: Products, model: Model, subject: Group, terms: list[tuple[Monomial, Monomial]]
) -> Plot | None:
    (a, u), (b, v), *third = terms
    c, divisor = third[0] if third else (NOTHING, _separating(products, model, u, v))
    y, x = products.over(u, divisor), products.over(v, divisor)
    slope, intercept = (products.simplest(products.over(-k, a)) for k in (b, c))
    fitted = mentions(slope, model.parameters) or mentions(intercept, model.parameters)
    if not (fitted and mentions(y, [model.measured]) and x.powers):
        return None
    if not third and not any(
        (constant(k) or 1) > 0 and model.measured in base.free for base, k in y.powers
    ):
        return None
    # A known intercept 1/I₀ is tidier as 1, with I₀ in the axis.
    scale = UNIT if mentions(intercept, model.parameters) else products.denominator([intercept])
    return Plot(
        y * scale, x, slope * scale, intercept * scale, subject, products.over(a * divisor, scale)
    )


def _separating(products: Products, model: Model, u: Monomial, v: Monomial) -> Monomial:
    """What to divide two terms by, so that only the first holds the measurement."""
    rest, measured = products.over(u, v).split(lambda power: model.measured in power.free)
    if mentions(measured, model.predictors):
        return products.inverse(products.denominator([u, v]))
    return v * rest


def _outdoes(products: Products, model: Model, other: Plot, plot: Plot) -> bool:
    """Whether `other` plots y or a logarithm as it stands, and `plot` only divides it by x."""
    if other is plot or other.subject is not plot.subject:
        return False
    y, x, mixed = (products.written(m) for m in (other.y, other.x, plot.x))
    if model.measured in x.free | mixed.free or products.denominator([other.y]) != UNIT:
        return False
    return isinstance(y, Call) or (y.free.isdisjoint(model.predictors) and size(x) <= size(mixed))


def fingerprint(model: Model, axis: Term) -> object:
    """Equal for axes that differ only in scale and offset, such as ln(1/y − 1) and a logit."""

    def real(term: Term) -> Term:
        if isinstance(term, Pow) and not whole(term.exponent):
            return Pow(call("abs", term.base), term.exponent)
        is_log = isinstance(term, Call) and term.name == "ln"
        return call("ln", call("abs", *term.children)) if is_log else term

    def point(row: int) -> dict[Cell, Term]:
        data = {s: Fraction(1 + (row + 2 * k) ** 3 % 89, 97) for k, s in enumerate(model.columns)}
        known = {s: Fraction(13 + 4 * k, 11) for k, s in enumerate(model.known)}
        return {name: number(value) for name, value in (data | known).items()}

    core = rewrite(Context().unfold(axis), real)
    try:
        a, b, c = (Evaluator(point(row)).value(core) for row in (3, 6, 10))
        return f"{float((c - a) / (b - a)):.9g}"
    except (Undefined, ZeroDivisionError):
        return axis

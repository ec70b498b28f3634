"""What a linear form does to the errors of the measurements."""

from dataclasses import replace
from typing import NamedTuple

from derive.kernel import Context
from derive.leastsq.forms.products import Products, size
from derive.leastsq.linear_form import LinearForm
from derive.leastsq.model import Model, symbols_of
from derive.steps.calculus import derivative
from derive.terms import Add, Neg, Sym, Term, add, mul, neg, sub, substitute, summands


class Distortion(NamedTuple):
    """A point misses the form's line by `miss`, which is `factor` times its residual.

    That is exact if there is a `product`, and otherwise holds for small residuals.
    """

    miss: Term
    factor: Term
    weight: Term  # the square of the factor
    product: Term | None


def distortion(form: LinearForm, predicted: Sym) -> Distortion:
    """The predicted value lies on the line, so the miss is how far the measured one moves it."""
    model = form.model
    measured, residual = model.measured, Add((model.measured, Neg(predicted)))
    constants = [s for s in symbols_of(*model.equation.terms) if s != measured]
    products = Products([*constants, measured, predicted])
    moving = [products.of(form.y)]
    if measured in form.x.free:
        moving.append(-products.of(mul(form.slope, form.x)))
    height = add(*map(products.written, moving))
    on_line = substitute(height, {measured: predicted})
    miss = add(height, *map(neg, summands(on_line))) if len(moving) > 1 else sub(height, on_line)
    ratio = products.over(
        products.lowest(products.of(miss)), products.lowest(products.of(residual))
    )
    exact = size(products.written(ratio)) <= size(miss) and all(
        measured not in base.free or base == measured for base, _ in ratio.powers
    )
    if not exact:
        ratio = products.simplest(products.of(derivative(height, measured, Context())))
    factor = products.written(ratio)
    return Distortion(
        miss, factor, products.written(ratio * ratio), mul(factor, residual) if exact else None
    )


def predicted_name(model: Model) -> Sym:
    """The measured quantity with a hat, if that name is free."""
    hatted = replace(model.measured, accent="hat")
    return model.letter("p", "z", "u") if hatted in model.symbols else hatted

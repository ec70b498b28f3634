"""What a linear form does to the errors of the measurements."""

from dataclasses import replace
from typing import NamedTuple

from derive.kernel import Context, Theorem
from derive.leastsq.forms.products import Products
from derive.leastsq.linear_form import LinearForm
from derive.leastsq.model import Model
from derive.search import prove
from derive.steps.arithmetic import less
from derive.steps.calculus import proposed_derivative
from derive.terms import (
    ONE,
    Add,
    Derivative,
    Neg,
    Relation,
    Sym,
    Term,
    add,
    mul,
    sub,
    substitute,
)


class Distortion(NamedTuple):
    """A point misses the form's line by `miss`, which is its residual times a factor.

    If that is `exact`, `identity` says so. If it holds only for small residuals, `identity` gives
    the factor as a derivative. `weight` is the square of the factor.
    """

    miss: Term
    exact: bool
    identity: Theorem
    weight: Term


def distortion(form: LinearForm, predicted: Sym) -> Distortion:
    """The predicted value lies on the line, so the miss is how far the measured one moves it."""
    model = form.model
    measured, residual = model.measured, Add((model.measured, Neg(predicted)))
    products = Products(order := [*model.constants, *model.columns, predicted], signed=order)
    moving = [products.of(form.y)]
    if measured in form.x.free:
        moving.append(-products.of(mul(form.slope, form.x)))
    height = add(*map(products.written, moving))
    on_line = substitute(height, {measured: predicted})
    miss = less(height, on_line) if len(moving) > 1 else sub(height, on_line)
    ratio = products.over(
        products.lowest(products.of(miss)), products.lowest(products.of(residual))
    )
    exact = not any(base.free >= residual.free for base, _ in ratio.powers)
    left = miss if exact else Derivative(on_line, (predicted,))
    if not exact:
        ratio = products.simplest(products.of(proposed_derivative(on_line, predicted, Context())))
    right = mul(products.written(ratio), residual if exact else ONE)
    return Distortion(
        miss, exact, prove(Relation(left, "=", right)), products.written(ratio * ratio)
    )


def predicted_name(model: Model) -> Sym:
    """The measured quantity with a hat, if that name is free."""
    hatted = replace(model.measured, accent="hat")
    return model.letter("p", "z", "u") if hatted in model.symbols else hatted

"""What each linear form of a model makes of the same data, beside the true fit."""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from math import isfinite
from operator import ge, gt, le, lt, ne

import numpy as np

from derive.fitting import Fit, FormFit
from derive.fitting.arrays import evaluate
from derive.fitting.sample import Sample
from derive.handouts.document import (
    Block,
    Figure,
    Paragraph,
    Part,
    Plot,
    Prose,
    Ref,
    Series,
    Table,
    prose,
)
from derive.handouts.example.numerals import as_typed, numeral
from derive.handouts.example.tally import Values, line_digits
from derive.handouts.figures import axis, fit_plots, pairs, with_unit
from derive.leastsq import LinearForm
from derive.terms import Term, sub

_SIGNS = {"≠": ne, "<": lt, "≤": le, ">": gt, "≥": ge}


def line_of(fitted: FormFit) -> Values:
    """Its slope and intercept, less one that the form fixes."""
    line = {fitted.form.m: fitted.slope, fitted.form.b: fitted.intercept}
    return {name: Fraction(as_typed(line[name])) for name in fitted.form.line.parameters}


def obstacle(fitted: FormFit, fit: Fit, sample: Sample) -> Prose:
    """Why the form cannot be worked on these rows, if it cannot.

    Its line may meet a condition that the data break, as when half a peak is taken for the whole,
    so a condition on the rows has to hold at the curve's own estimates too.
    """
    if fitted.problem:
        return fitted.problem
    model = fitted.model
    for condition in fitted.form.conditions:
        gap = model.valued(sub(condition.left, condition.right))
        for estimate in (fitted,) if condition.free.isdisjoint(model.columns) else (fitted, fit):
            values = evaluate(gap, sample.columns | estimate.parameters)
            if not np.all(_SIGNS[condition.op](values, 0)):
                return prose("it needs {}, which fails for these data", condition)
    return ""


def comparison(
    fit: Fit,
    shown: Sequence[FormFit],
    problems: Mapping[str, Prose],
    lines: Mapping[str, Values],
    units: Mapping[Term, str],
    label: str,
) -> Iterator[Block]:
    """`lines` has the slope and intercept of each usable form, by its name."""
    forms = [fitted for fitted in shown if not problems[fitted.form.name]]
    unusable = [
        Paragraph(prose("{} cannot be used: {}.", _name(fitted.form), problem))
        for fitted in shown
        if (problem := problems[fitted.form.name])
    ]
    if forms:
        figure = Figure(list(map(_straightened, forms)), "The same data, straightened.")
        each = "each" if len(forms) > 1 else "the"
        yield Part(f"Plot the data in {each} linear form, with its least-squares line.", [figure])
    words = prose(
        "{} has the parameters that make the sum of squared residuals of {} least. "
        "They are found by iteration.",
        Ref(f"{label} estimates"), fit.model.response,
    )  # fmt: skip
    if forms:
        words += (
            " A line makes the residuals on its own axes least instead, which can weigh the rows "
            "differently, and none can have a smaller sum in the last column.",
        )
    plots = fit_plots(fit.model, fit.sample, fit.predict)
    yield Part(
        "With a computer, fit the model itself" + ", and compare the estimates" * bool(forms) + ".",
        [
            *unusable,
            Paragraph(words),
            _estimates(fit, forms, lines, units, f"{label} estimates"),
            *(Paragraph(f"Warning: {warning}.") for warning in fit.warnings),
            Figure(plots, "The true fit, and what it leaves unexplained."),
        ],
    )


def _name(form: LinearForm) -> Prose:
    return form.title or prose("{} against {}", form.y, form.x)


def _straightened(fitted: FormFit) -> Plot:
    points = pairs(fitted.x, fitted.y)
    ends = [min(points)[0], max(points)[0]]
    line = Series("line", pairs(ends, [fitted.slope * x + fitted.intercept for x in ends]))
    across, up = (axis(term, fitted.sample) for term in (fitted.form.x, fitted.form.y))
    return Plot(across, up, [line, Series("points", points)], fitted.form.title)


def _estimates(
    fit: Fit,
    forms: Sequence[FormFit],
    lines: Mapping[str, Values],
    units: Mapping[Term, str],
    label: str,
) -> Table:
    def row(fitted: FormFit) -> list[Prose]:
        form, line = fitted.form, lines[fitted.form.name]
        digits = line_digits(form, line)
        ends = [
            (numeral(line[name], digits) if name in line else fixed,)
            for name, fixed in ((form.m, form.slope), (form.b, form.intercept))
        ]
        return [_name(form), *ends, *estimates(fitted)]

    def estimates(fitted: Fit | FormFit) -> list[Prose]:
        return [*(_cell(fitted.parameters[p.name]) for p in fit.model.parameters), _rss(fitted)]

    line = ["slope", "intercept"] if forms else []
    header = [with_unit(name, units.get(name)) for name in fit.model.parameters]
    return Table(
        ["", *line, *header, "RSS"],
        [*map(row, forms), ["True fit", *[""] * len(line), *estimates(fit)]],
        prose("Estimates, with the residual sum of squares (RSS) of {}.", fit.model.response),
        label,
    )


def _rss(fit: Fit | FormFit) -> Prose:
    """What is left of a perfect fit is rounding, and prints as 0."""
    return _cell(0 if fit.rss < 1e-24 * float(fit.observed @ fit.observed) else fit.rss)


def _cell(value: float) -> Prose:
    return (numeral(as_typed(value)),) if isfinite(value) else "undefined"

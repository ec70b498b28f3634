"""What each linear form of a model makes of the same data, beside the curve's own fit."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from math import isfinite
from typing import Any

import numpy as np

from derive.fitting import Fit, FormFit
from derive.fitting.arrays import evaluate, holds, slope
from derive.fitting.sample import Sample
from derive.handouts.document import (
    Block,
    Estimates,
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
from derive.handouts.example.answers import measured, prefixed
from derive.handouts.example.numerals import as_typed, numeral
from derive.handouts.example.tally import Values, line_digits
from derive.handouts.figures import axis, fit_plots, pairs, with_unit
from derive.leastsq import LinearForm
from derive.tables import Floats
from derive.terms import Term, number

_MOST_STEPS = 10  # that are worth a table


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
        for estimate in (fitted,) if condition.free.isdisjoint(model.columns) else (fitted, fit):
            left, right = map(model.valued, (condition.left, condition.right))
            values = sample.columns | estimate.parameters
            if not np.all(holds(replace(condition, left=left, right=right), values)):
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
    plots = fit_plots(fit.model, fit.sample, fit.predict)
    estimates = [
        measured(p, fit.parameters[p.name], fit.standard_errors[p.name], units.get(p, ""))
        for p in fit.model.parameters
    ]
    spread = ", with ± one standard error," * any(estimate.error for estimate in estimates)
    compared: list[Block] = [
        Paragraph(prose(
            "{} compares the estimates. A line makes the residuals on its own axes least, which "
            "weighs the rows differently, so none has a smaller sum in the last column.",
            Ref(f"{label} estimates"),
        )),
        _estimates(fit, forms, lines, units, f"{label} estimates"),
    ] if forms else []  # fmt: skip
    yield Part(
        "With a computer, fit the model itself" + ", and compare the estimates" * bool(forms) + ".",
        [
            *unusable,
            *(_iterations(fit, forms[0], units) if forms else ()),
            Paragraph(prose(
                f"The parameters that make the sum of squared residuals of {{}} least{spread} are",
                fit.model.response,
            )),
            Estimates(estimates),
            Figure(plots, "The fitted curve, and what it leaves unexplained."),
            *compared,
            *_wide_range(fit),
        ],
    )  # fmt: skip


def _iterations(fit: Fit, start: FormFit, units: Mapping[Term, str]) -> Iterator[Block]:
    """Gauss-Newton steps from a line's estimates, halved where the error would rise."""
    model, sample, names = fit.model, fit.sample, list(fit.parameters)
    formula = model.valued(model.formula)
    roots = np.ones(len(sample.rows)) if sample.weights is None else np.sqrt(sample.weights)

    def at(point: Floats) -> dict[str, Any]:
        return sample.columns | dict(zip(names, point, strict=True))

    def misses(point: Floats) -> Any:
        return roots * (fit.observed - evaluate(formula, at(point)))

    def error(point: Floats) -> float:
        return float(np.sum(misses(point) ** 2))

    best = [_cell(value) for value in fit.parameters.values()]
    points = [np.array([start.parameters[name] for name in names])]
    while len(points) <= _MOST_STEPS and [*map(_cell, last := points[-1])] != best:
        columns = np.array([roots * slope(formula, p, at(last)) for p in model.parameters]).T
        sizes = np.linalg.norm(columns, axis=0)
        if not (np.isfinite(columns).all() and sizes.all() and isfinite(error(last))):
            return
        step = np.linalg.lstsq(columns / sizes, misses(last))[0] / sizes
        halved = (last + step / 2**k for k in range(30))
        points.append(next((point for point in halved if error(point) < error(last)), last))
    if 1 < len(points) <= _MOST_STEPS:
        yield Paragraph("From the estimates that were worked above, the Gauss-Newton steps settle:")
        yield Table(
            ["Step", *(with_unit(p, units.get(p)) for p in model.parameters), "RSS"],
            [[(number(k),), *map(_cell, (*at, error(at)))] for k, at in enumerate(points)],
            "The steps, each with its residual sum of squares (RSS).",
        )


def _wide_range(fit: Fit) -> Iterator[Block]:
    sizes = np.abs(fit.observed)
    if fit.sample.weights is None and sizes.max() > 50 * sizes.min() > 0:
        yield Paragraph(
            "The largest measurements are many times the smallest, and so decide this unweighted "
            "fit almost alone. If each is uncertain by a similar percentage, a weighted fit, or a "
            "line through the logarithms, gives the better estimates."
        )


def _name(form: LinearForm) -> Prose:
    return form.title or prose("{} against {}", form.y, form.x)


def _straightened(fitted: FormFit) -> Plot:
    points = pairs(fitted.x, fitted.y)
    ends = [min(points)[0], max(points)[0]]
    if min(map(abs, ends)) < ends[1] - ends[0]:  # near enough to reach the intercept
        ends = [min(0, ends[0]), max(0, ends[1])]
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
        values = (fitted.parameters[p.name] / size for p, (size, _) in scales.items())
        return [*map(_cell, values), _rss(fitted)]

    scales = {p: prefixed(fit.parameters[p.name], units.get(p, "")) for p in fit.model.parameters}
    header = [with_unit(name, unit) for name, (_, unit) in scales.items()]
    return Table(
        ["", "slope", "intercept", *header, "RSS"],
        [*map(row, forms), ["The curve", "", "", *estimates(fit)]],
        prose("Estimates, with the residual sum of squares (RSS) of {}.", fit.model.response),
        label,
    )


def _rss(fit: Fit | FormFit) -> Prose:
    """What is left of a perfect fit is rounding, and prints as 0."""
    return _cell(0 if fit.rss < 1e-24 * float(fit.observed @ fit.observed) else fit.rss)


def _cell(value: float) -> Prose:
    return (numeral(as_typed(value)),) if isfinite(value) else "undefined"

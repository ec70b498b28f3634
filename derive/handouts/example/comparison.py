"""What each linear form of a model makes of the same data, beside the true fit."""

from collections.abc import Iterator, Mapping, Sequence
from math import isfinite

from derive.fitting.arrays import evaluate
from derive.fitting.fits import Fit, FormFit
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
from derive.handouts.example.numerals import DIGITS, as_typed, numeral, rounded
from derive.handouts.figures import axis, fit_plots, pairs
from derive.terms import Term

_DOUBLE = 15  # digits


def comparison(fit: Fit, units: Mapping[Term, str], label: str) -> Iterator[Block]:
    forms = [form for form in fit.forms if not form.problem]
    unusable = [
        Paragraph(f"{f.title} cannot be used: {f.problem}.") for f in fit.forms if f.problem
    ]
    if forms:
        plots = [_straightened(form) for form in forms]
        pages = (plots[k : k + 4] for k in range(0, len(plots), 4))
        figures = [Figure(page, "The same data, straightened.") for page in pages]
        yield Part("Plot the data in each linear form, with its least-squares line.", figures)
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
    top, residuals = fit_plots(fit.model, fit.sample, fit.predict)
    yield Part(
        "With a computer, fit the model itself" + ", and compare the estimates" * bool(forms) + ".",
        [
            *unusable,
            Paragraph(words),
            _estimates(fit, forms, units, f"{label} estimates"),
            *(Paragraph(f"Warning: {warning}.") for warning in fit.warnings),
            Figure([top, residuals], "The true fit, and what it leaves unexplained."),
        ],
    )


def line_digits(fitted: FormFit) -> int:
    """How many digits the slope and intercept need for the parameters to follow from them."""
    form = fitted.form

    def enough(digits: int) -> bool:
        line = {form.m.name: fitted.slope, form.b.name: fitted.intercept}
        printed = {name: float(rounded(as_typed(value), digits)) for name, value in line.items()}
        back = {p.name: evaluate(form.model.valued(term), printed) for p, term in form.back.items()}
        return all(_cell(back[name]) == _cell(value) for name, value in fitted.parameters.items())

    return next(filter(enough, range(DIGITS, _DOUBLE)), _DOUBLE)


def _straightened(fitted: FormFit) -> Plot:
    ends = [fitted.x.min(), fitted.x.max()]
    line = Series("line", pairs(ends, [fitted.slope * x + fitted.intercept for x in ends]))
    labels = (axis(term, fitted.sample) for term in (fitted.form.x, fitted.form.y))
    return Plot(
        next(labels),
        next(labels),
        [line, Series("points", pairs(fitted.x, fitted.y))],
        fitted.title,
    )


def _estimates(fit: Fit, forms: Sequence[FormFit], units: Mapping[Term, str], label: str) -> Table:
    names = fit.model.parameters
    line = ["slope", "intercept"] * bool(forms)
    rows = [
        [
            form.title,
            *(_cell(value, line_digits(form)) for value in (form.slope, form.intercept)),
            *(_cell(form.parameters[name.name]) for name in names),
            _rss(form),
        ]
        for form in forms
    ]
    best = [*(_cell(fit.parameters[name.name]) for name in names), _rss(fit)]
    header = [(name, f" ({units[name]})") if name in units else (name,) for name in names]
    return Table(
        ["", *line, *header, "RSS"],
        [*rows, ["True fit", *[""] * len(line), *best]],
        prose("Estimates, with the residual sum of squares (RSS) of {}.", fit.model.response),
        label,
    )


def _rss(fit: Fit | FormFit) -> Prose:
    """What is left of a perfect fit is rounding, and prints as 0."""
    return _cell(0 if fit.rss < 1e-24 * float(fit.observed @ fit.observed) else fit.rss)


def _cell(value: float, digits: int = DIGITS) -> Prose:
    return (numeral(as_typed(value), digits),) if isfinite(value) else "undefined"

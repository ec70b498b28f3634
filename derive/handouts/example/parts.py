"""The worked example: a model fitted to the class's data."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from derive.errors import DeriveError
from derive.fitting import Choices, FormFit, Sample, Series, fit_sample, load
from derive.fitting.arrays import evaluate
from derive.fitting.running import run
from derive.handouts.document import (
    Block,
    Figure,
    Heading,
    Paragraph,
    Part,
    Prose,
    Table,
    prose,
    series,
)
from derive.handouts.example.comparison import comparison, line_of, obstacle
from derive.handouts.example.numerals import (
    DATA_DIGITS,
    Style,
    as_decimal,
    as_typed,
    exactly,
    rounded,
)
from derive.handouts.example.tally import Columns, Tally, tally
from derive.handouts.example.units import units_of
from derive.handouts.example.working import form_working, linear_working, shortened
from derive.handouts.figures import Predict, fit_plots, with_unit
from derive.handouts.sheets.forms import worth_showing
from derive.kernel import Context
from derive.leastsq import linearise
from derive.leastsq.linear_form import LinearForm
from derive.leastsq.model import Model
from derive.leastsq.normal import System, centred_system, raw_system
from derive.leastsq.problem import LeastSquares
from derive.steps.arithmetic import Arithmetic
from derive.steps.calculus import derivative
from derive.terms import ONE, Div, Entry, Sym, Term, number

MAX_ROWS = 100_000
_MOST_PRINTED = 40  # rows of data
_WEIGHT_DIGITS = 6


def worked_example(
    model: str | Model, data: Any, centred: bool = False, label: str = "example", **choices: Any
) -> list[Block]:
    """Blocks for a lesson, from a file, a mapping of columns or a data frame.

    `choices` pick and weigh the data, as in `fit`. Two examples in a lesson need different labels.
    """
    return list(
        Example(*load(model, data, choices=Choices(**choices)), centred, label=label).blocks()
    )


def workable_forms(model: Model) -> list[LinearForm]:
    """Those that the sheet derives, less any that data can leave unnoticed, as with a sine."""
    return [form for form in worth_showing(linearise(model)) if not form.on_one_branch]


def _rows(sample: Sample, kept: Any) -> Sample:
    *x, y = (replace(c, values=c.values[kept]) for c in (*sample.predictors, sample.response))
    weights = None if sample.weights is None else sample.weights[kept]
    return replace(sample, predictors=x, response=y, weights=weights, rows=sample.rows[kept])


def _system(model: Model, weighted: bool, centred: bool, ridge: bool) -> System:
    problem = LeastSquares(model, weighted, ridge)
    return centred_system(problem) if centred else raw_system(problem)


class Example:
    """`penalty` is the strength of a ridge penalty, or 0 for none. `start` is as in `fit`."""

    def __init__(
        self,
        model: Model,
        sample: Sample,
        centred: bool = False,
        penalty: float = 0,
        label: str = "example",
        start: Mapping[str, Any] | None = None,
    ) -> None:
        if len(sample.rows) > MAX_ROWS:
            raise DeriveError(
                f"{sample.source}: a worked example has at most {MAX_ROWS} rows. "
                "Choose some with --rows, or use `derive fit`"
            )
        self.model, self.sample, self.label = model, sample, label
        self.centred, self.penalty, self.start = centred, penalty, start
        self.columns = dict[Term, Series](
            zip(model.columns, (*sample.predictors, sample.response), strict=True)
        )

    def blocks(self) -> Iterator[Block]:
        yield from self.setting("Worked example")
        if self.model.is_linear:
            yield from self._linear()
        else:
            yield from self._nonlinear()

    def setting(self, heading: str) -> Iterator[Block]:
        """The data, which both editions have."""
        yield Heading(heading)
        meanings = [
            prose("{} is the column “{}”", name, header)
            for name in self.model.columns
            if (header := self.columns[name].name) not in ("", name.name, str(name))
        ]
        words = prose("We have {} rows of data", str(len(self.sample.rows)))
        yield Paragraph((*words, *(prose(", where {}", series(meanings)) if meanings else ()), ":"))
        yield self._data_table()

    def _data_table(self) -> Table:
        count, problem = len(self.sample.rows), LeastSquares(self.model, self.weighted)
        shown = shortened(count, _MOST_PRINTED)

        def row(name: Sym, values: Sequence[Decimal]) -> list[Prose]:
            style, column = Style.of(values, DATA_DIGITS), self.columns.get(name)
            cells = ("…" if k is None else (style(values[k]),) for k in shown)
            return [with_unit(problem.column(name), column.unit if column else ""), *cells]

        caption = "The data."
        if count > _MOST_PRINTED:
            caption = f"The first and last of the data in {Path(self.sample.source).name}."
        return Table(
            [(problem.rows.index,), *("…" if k is None else (number(k + 1),) for k in shown)],
            [row(name, values) for name, values in self.data(problem).items()],
            caption,
        )

    @property
    def weighted(self) -> bool:
        return self.sample.weights is not None

    def data(self, problem: LeastSquares, scale: Term = ONE) -> Columns:
        """The columns as typed, and the weights times `scale`."""
        data = {c: [*map(as_typed, self.columns[c].values)] for c in self.model.columns}
        if isinstance(problem.weight, Entry) and self.sample.weights is not None:
            weights = map(as_typed, self.sample.weights * self._values(scale))
            data[problem.weight.name] = [as_decimal(rounded(w, _WEIGHT_DIGITS)) for w in weights]
        return data

    def _values(self, term: Term) -> Any:
        return evaluate(self.model.valued(term), self.sample.columns)

    def _reweighting(self, form: LinearForm | None) -> Term:
        """What a weight is multiplied by on a form's axis, which stretches each row's error."""
        if not (form and self.weighted):
            return ONE
        context, model = Context(), self.model
        old, new = (derivative(axis, model.measured, context) for axis in (model.response, form.y))
        return Arithmetic(context).times(old, old, Div(ONE, new), Div(ONE, new))

    @cached_property
    def units(self) -> Mapping[Term, str]:
        return units_of(self.model, {c.symbol: c.unit for c in self.columns.values()})

    def tally(self, form: LinearForm | None = None) -> Tally:
        """For the model, or for the line of one of its forms."""
        line = form.line if form else self.model
        system = _system(line, self.weighted, self.centred, bool(self.penalty))
        data = self.data(system.problem, self._reweighting(form))
        return tally(system, data, Fraction(as_typed(self.penalty)), form)

    def question(self, form: LinearForm | None, solution: Iterable[Block] = ()) -> Part:
        if form:
            text = "Fit a straight line to {} against {}, and find {} from it."
            words = prose(text, form.y, form.x, series(self.model.parameters))
            if (scale := self._reweighting(form)) != ONE:
                words += prose(" On these axes, multiply each weight by {}.", scale)
            hint = "Keep more digits in the sums than you want in the answer."
        else:
            strength = prose(", with a penalty of strength {}", exactly(as_typed(self.penalty)))
            words = prose(
                "Fit {} to these data{}.", self.model.equation, strength if self.penalty else ""
            )
            hint = "Make a table with a column for each sum in the normal equations."
        return Part(words, list(solution), hint)

    def _linear(self) -> Iterator[Block]:
        # The fit comes first, since it names the row or the cause if the data will not do.
        fit = None if self.penalty else fit_sample(self.model, self.sample)
        table = self.tally()
        yield self.question(None, linear_working(table, self.units, f"{self.label} sums"))
        plots = fit_plots(self.model, self.sample, fit.predict if fit else self._predictor(table))
        yield Part(
            "Plot the fit with the data, and plot the residuals.",
            [Figure(plots, "The fit, and what it leaves unexplained.")],
            "A pattern in the residuals means that the model misses something.",
        )

    def _nonlinear(self) -> Iterator[Block]:
        model, sample = self.model, self.sample
        fit, forms = fit_sample(model, sample, self.start), workable_forms(model)
        axes = np.array([self._values(axis) for form in forms for axis in (form.x, form.y)])
        plotted = np.isfinite(axes.reshape(-1, len(sample.rows))).all(axis=0)
        straight = self
        if 0.5 < plotted.mean() < 1:  # such as a blank at (0, 0)
            straight = Example(model, _rows(sample, plotted), self.centred)
            count = plotted.sum()
            yield Paragraph(f"The lines below use the {count} rows where their axes are defined.")
        # Each is judged on all the rows, as the true fit is.
        fits = [FormFit(model, sample, run(model, straight.sample, form), form) for form in forms]
        problems = {fitted.form.name: obstacle(fitted, fit, straight.sample) for fitted in fits}
        lines = {f.form.name: line_of(f) for f in fits if not problems[f.form.name]}
        if form := next((form for form in forms if form.name in lines), None):
            table = straight.tally(form)
            lines[form.name] = table.parameters  # so that the two parts print the same digits
            yield self.question(form, form_working(form, table, self.units, f"{self.label} sums"))
        yield from comparison(fit, fits, problems, lines, self.units, self.label)

    def _predictor(self, table: Tally) -> Predict:
        names = [name.name for name in self.model.predictors]
        values = {p.name: float(table.parameters[p]) for p in self.model.parameters}
        formula = self.model.valued(self.model.formula)
        return lambda *x: evaluate(formula, values | dict(zip(names, x, strict=True)))

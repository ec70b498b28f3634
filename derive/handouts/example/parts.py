"""The worked example: a model fitted to the class's data."""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from pathlib import Path
from typing import Any

from derive.errors import DeriveError
from derive.fitting.arrays import evaluate
from derive.fitting.fits import FormFit, fit_sample
from derive.fitting.sample import Choices, Sample, Series, load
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
from derive.handouts.example.comparison import comparison, line_digits
from derive.handouts.example.numerals import DIGITS, Style, as_typed, numeral, rounded
from derive.handouts.example.tally import Columns, Tally, tally
from derive.handouts.example.units import units_of
from derive.handouts.example.working import Worker, conclusion, working
from derive.handouts.figures import Predict, fit_plots
from derive.leastsq.linear_form import LinearForm
from derive.leastsq.model import Model
from derive.leastsq.normal import System, centred_system, raw_system
from derive.leastsq.problem import LeastSquares
from derive.terms import Entry, Sym, Term, number

MAX_ROWS = 100_000
_MOST_PRINTED = 40  # rows of data
_DATA_DIGITS, _WEIGHT_DIGITS = 17, 6


def worked_example(
    model: str | Model, data: Any, centred: bool = False, label: str = "example", **choices: Any
) -> list[Block]:
    """Blocks for a lesson, from a file, a mapping of columns or a data frame.

    `choices` pick and weigh the data, as in `fit`. Two examples in a lesson need different labels.
    """
    return list(
        Example(*load(model, data, choices=Choices(**choices)), centred, label=label).blocks()
    )


def system_of(model: Model, weighted: bool, centred: bool, ridge: bool = False) -> System:
    return (centred_system if centred else raw_system)(LeastSquares(model, weighted, ridge))


class Example:
    """`penalty` is the strength of a ridge penalty, or 0 for none."""

    def __init__(
        self,
        model: Model,
        sample: Sample,
        centred: bool = False,
        penalty: float = 0,
        label: str = "example",
    ) -> None:
        if len(sample.rows) > MAX_ROWS:
            raise DeriveError(
                f"{sample.source}: a worked example has at most {MAX_ROWS} rows. "
                "Choose some with --rows, or use `derive fit`"
            )
        self.model, self.sample, self.label = model, sample, label
        self.centred, self.penalty = centred, penalty
        self.columns = dict[Term, Series](
            zip(model.columns, (*sample.predictors, sample.response), strict=True)
        )

    def blocks(self) -> Iterator[Block]:
        yield from self.setting("Worked example")
        if self.model.is_linear:
            yield from self._linear()
            return
        fit = fit_sample(self.model, self.sample)
        if usable := [form for form in fit.forms if not form.problem]:
            yield self.line_part(usable[0].form, list(self._by_a_form(usable[0])))
        yield from comparison(fit, self.units(self.model), self.label)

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
        shown = [*range(count)] if count <= _MOST_PRINTED else [*range(6), None, count - 1]

        def row(name: Sym, values: list[Fraction]) -> list[Prose]:
            style, column = Style.of(values, _DATA_DIGITS), self.columns.get(name)
            unit = f" ({column.unit})" if column and column.unit else ""
            cells = ("…" if k is None else (style(values[k]),) for k in shown)
            return [(problem.column(name), unit), *cells]

        caption = "The data."
        if count > _MOST_PRINTED:
            caption = f"The first and last of the data in {Path(self.sample.source).name}."
        return Table(
            [(problem.rows.index,), *("…" if k is None else (number(k + 1),) for k in shown)],
            [row(name, list(values)) for name, values in self.data(problem).items()],
            caption,
        )

    @property
    def weighted(self) -> bool:
        return self.sample.weights is not None

    def data(self, problem: LeastSquares) -> Columns:
        data = {c: [*map(as_typed, self.columns[c].values)] for c in self.model.columns}
        if isinstance(problem.weight, Entry) and self.sample.weights is not None:
            weights = map(as_typed, self.sample.weights)
            data[problem.weight.name] = [rounded(weight, _WEIGHT_DIGITS) for weight in weights]
        return data

    def units(self, model: Model) -> Mapping[Term, str]:
        return units_of(model, {column.symbol: column.unit for column in self.columns.values()})

    def tally(self, line: Model, digits: int = DIGITS) -> Tally:
        system = system_of(line, self.weighted, self.centred, bool(self.penalty))
        return tally(system, self.data(system.problem), as_typed(self.penalty), digits)

    def linear_part(self, solution: list[Block]) -> Part:
        strength = prose(", with a penalty of strength {}", numeral(as_typed(self.penalty), 17))
        return Part(
            prose("Fit {} to these data{}.", self.model.equation, strength if self.penalty else ""),
            solution,
            ["Make a table with a column for each sum in the normal equations."],
        )

    def line_part(self, form: LinearForm, solution: list[Block]) -> Part:
        return Part(
            prose(
                "Fit a straight line to {} against {}, and find {} from it.",
                form.y, form.x, series(self.model.parameters),
            ),
            solution,
            ["Keep more digits in the sums than you want in the answer."],
        )  # fmt: skip

    def _linear(self) -> Iterator[Block]:
        # The fit comes first, since it names the row or the cause if the data will not do.
        fit = None if self.penalty else fit_sample(self.model, self.sample)
        table = self.tally(self.model)
        yield self.linear_part([*working(table, self.units(self.model), f"{self.label} sums")])
        plots = fit_plots(self.model, self.sample, fit.predict if fit else self._predictor(table))
        yield Part(
            "Plot the fit with the data, and plot the residuals.",
            [Figure(plots, "The fit, and what it leaves unexplained.")],
            ["A pattern in the residuals means that the model misses something."],
        )

    def _predictor(self, table: Tally) -> Predict:
        names = [name.name for name in self.model.predictors]
        values = {p.name: float(table.parameters[p]) for p in self.model.parameters}
        formula = self.model.valued(self.model.formula)
        return lambda *x: evaluate(formula, values | dict(zip(names, x, strict=True)))

    def _by_a_form(self, fitted: FormFit) -> Iterator[Block]:
        form, digits = fitted.form, line_digits(fitted)
        table = self.tally(form.line, digits)
        yield Paragraph(prose("The line is {}.", form.line.equation))
        yield from working(table, self.units(form.line), f"{self.label} sums", digits)
        short = all(rounded(value, digits) == value for value in table.parameters.values())
        worker = Worker(self.model, rough=table.rough or not short)
        for name, value in table.parameters.items():
            worker.note(name, numeral(value, digits))
        yield Paragraph("From the line we go back to the model:")
        for name, formula in form.back.items():
            yield worker.compute(name, formula, final=True)
        values: dict[Term, Fraction] = {name: worker.values[name] for name in self.model.parameters}
        yield from conclusion(worker, values, self.units(self.model))

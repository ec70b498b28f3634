"""The worked example: a model fitted to the class's data."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from itertools import starmap
from math import nan
from pathlib import Path
from typing import Any, cast

import numpy as np

from derive.errors import DeriveError
from derive.fitting import Choices, Fit, FormFit, Sample, Series, fit_sample, load
from derive.fitting.arrays import evaluate
from derive.fitting.running import run
from derive.handouts.document import (
    Block,
    Estimates,
    Figure,
    Heading,
    Paragraph,
    Part,
    Prose,
    Table,
    prose,
    series,
)
from derive.handouts.example import answers, comparison
from derive.handouts.example.errors import error_working
from derive.handouts.example.numerals import as_decimal, as_given, as_typed, exactly, rounded
from derive.handouts.example.tally import (
    Columns,
    Rows,
    Tally,
    lettered,
    system_for,
    tally,
    way_back,
)
from derive.handouts.example.working import Printed, shortened, working
from derive.handouts.figures import Predict, fit_plots, meaning, with_unit
from derive.handouts.quizzes import Question
from derive.handouts.sheets.forms import worth_showing
from derive.handouts.sheets.phrases import valued
from derive.handouts.sheets.plan import EXAMPLE
from derive.kernel import Context
from derive.leastsq import find_form, linearise
from derive.leastsq.distortion import predicted_name
from derive.leastsq.linear_form import LinearForm
from derive.leastsq.model import Model
from derive.leastsq.problem import LeastSquares
from derive.leastsq.units import units_of
from derive.steps.arithmetic import Arithmetic
from derive.steps.calculus import derivative
from derive.terms import ONE, Div, Entry, Sym, Term, number, sub, substitute

MAX_ROWS = 100_000
_MOST_PRINTED = 40  # rows of data
_WEIGHT_DIGITS = 6


def worked_example(
    model: str | Model,
    data: Any,
    centred: bool | None = None,
    label: str = "example",
    errors: bool = False,
    **choices: Any,
) -> list[Block]:
    """Blocks for a lesson, from a file, a mapping of columns or a data frame.

    `choices` pick and weigh the data, as in `fit`. Two examples in a lesson need different labels.
    With `errors`, the standard errors are worked too.
    """
    loaded = load(model, data, choices=Choices(**choices))
    return [Heading(EXAMPLE), *Example(*loaded, centred, label=label, errors=errors).blocks()]


@dataclass(frozen=True, eq=False)
class Example:
    """`penalty` is the strength of a ridge penalty, or 0 for none. `start` is as in `fit`.

    `form` names the one linear form to use. With `errors`, the standard errors are worked too.
    Unless `centred` says otherwise, sums are taken about the means where raw ones would be long.
    """

    model: Model
    sample: Sample
    centred: bool | None = None
    penalty: float = 0
    label: str = "example"
    start: Mapping[str, Any] | None = None
    form: str = ""
    errors: bool = False

    def __post_init__(self) -> None:
        object.__setattr__(self, "model", estimated(self.model))
        if len(self.sample.rows) > MAX_ROWS:
            raise DeriveError(
                f"{self.sample.source}: a worked example has at most {MAX_ROWS} rows. "
                "Choose some with --rows, or use `derive fit`"
            )

    @cached_property
    def columns(self) -> dict[Term, Series]:
        given = (*self.sample.predictors, self.sample.response)
        return dict(zip(self.model.columns, given, strict=True))

    @property
    def forms(self) -> list[LinearForm]:
        """Those that the sheet derives, less any that data can leave unnoticed, as with a sine."""
        if self.model.is_linear:
            return []
        usual = (
            [find_form(self.model, self.form)]
            if self.form
            else worth_showing(linearise(self.model))
        )
        return [form for form in usual if not form.on_one_branch]

    @property
    def first_form(self) -> LinearForm | None:
        return next(iter(self.forms), None)

    def blocks(self, warn: Callable[[str], object] = lambda _: None) -> Iterator[Block]:
        """`warn` gets what the teacher should know about the fit, which is not for the page."""
        yield from self.setting()
        # The fit comes first, since it names the row or the cause if the data will not do.
        fit = None if self.penalty else fit_sample(self.model, self.sample, self.start)
        for warning in fit.warnings if fit else ():
            warn(warning)
        if self.centred is False and self.model.is_linear and self.tally().cancels:
            warn("the sums need many digits, and centred ones would need fewer: add --sums centred")
        yield from self._linear(fit) if self.model.is_linear or not fit else self._nonlinear(fit)

    def quiz(self) -> Iterator[Block]:
        """The data and the questions, with nothing worked."""
        yield from self.setting()
        yield from self._questions(self.first_form)

    def as_question(self, hints: bool) -> Question:
        """For a quiz system."""
        example, form = self, None
        if not self.model.is_linear:
            example, form, _, _ = self._straightened(
                fit_sample(self.model, self.sample, self.start)
            )
            if not form:
                raise DeriveError(f"{self.model}: no linear form fits these data, so no quiz can")
        if len(self.sample.rows) > _MOST_PRINTED:
            raise DeriveError(
                f"a quiz shows at most {_MOST_PRINTED} rows: use --variants, or --rows"
            )
        table = example.tally(form)
        parts = example._worked(table, form)
        task = list(example.setting())
        for part in parts:
            hint = prose("Hint. {}", part.hint)
            task += [Paragraph(part.question), *[Paragraph(hint)] * bool(hints and part.hint)]
        task.append(Paragraph("Give at least three digits. You may write 1250 as 1.25e3."))
        solution = [block for part in parts for block in part.solution]
        return Question(task, solution, example.answers(table, form))

    def setting(self) -> Iterator[Block]:
        """The data, which both editions have."""
        meanings = [
            prose("{} is “{}”", name, header)
            for name in self.model.columns
            if (header := meaning(name, self.columns[name].name))
        ]
        words = prose("We have {} rows of data", str(len(self.sample.rows)))
        yield Paragraph((*words, *(prose(", where {}", series(meanings)) if meanings else ()), ":"))
        yield self._data_table()

    def printed(self, problem: LeastSquares, scale: Term = ONE) -> Printed:
        """The data with the digits that they were given, in the rows that a table may show."""
        rows = [k for k in shortened(len(self.sample.rows), _MOST_PRINTED) if k is not None]

        def cells(name: Sym, values: Sequence[Decimal]) -> dict[int, Term]:
            typed = self.columns[name].typed if name in self.columns else {}
            return dict(zip(rows, as_given([values[k] for k in rows], typed), strict=True))

        return {name: cells(name, values) for name, values in self.data(problem, scale).items()}

    def _data_table(self) -> Table:
        count, problem = len(self.sample.rows), LeastSquares(self.model, self.weighted)
        shown = shortened(count, _MOST_PRINTED)

        def row(name: Sym, values: Mapping[int, Term]) -> list[Prose]:
            unit = self.columns[name].unit if name in self.columns else ""
            cells = ("…" if k is None else (values[k],) for k in shown)
            return [with_unit(problem.column(name), unit), *cells]

        places: list[Prose] = ["…" if k is None else (number(k + 1),) for k in shown]
        lines = [[(problem.rows.index,), *places], *starmap(row, self.printed(problem).items())]
        if count <= _MOST_PRINTED:
            return Table(lines[0], lines[1:], "The data.")
        header, *rows = zip(*lines, strict=True)
        caption = f"The first and last of the data in {Path(self.sample.source).name}."
        return Table(header, [None if "…" in cells else cells for cells in rows], caption)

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
        table = self._tally(form, bool(self.centred))
        return self._tally(form, True) if self.centred is None and table.cancels else table

    def _tally(self, form: LinearForm | None, centred: bool) -> Tally:
        line, axes = form.line if form else self.model, cast(Mapping[Sym, Term], {})
        if form or (centred and len(line.parameters) == 2):
            line, axes = lettered(line, self.model)
        system = system_for(line, self.weighted, centred, bool(self.penalty))
        rows = Rows(self.data(system.problem, self._reweighting(form)), axes, self.model)
        return tally(system, rows, Fraction(as_typed(self.penalty)), form)

    def _standard_errors(self, form: LinearForm | None) -> Mapping[str, float]:
        if self.penalty:
            return {}
        return fit_sample(self.model, self.sample, form=form.name if form else None).standard_errors

    def answers(self, table: Tally, form: LinearForm | None) -> list[answers.Answer]:
        errors = self._standard_errors(form) if self._asks_errors else {}
        return answers.answers(table, form, self.units, errors, not self.sample.absolute)

    @property
    def _asks_errors(self) -> bool:
        return self.errors and len(self.sample.rows) > len(self.model.parameters)

    def _questions(self, form: LinearForm | None) -> Iterator[Part]:
        parameters = series(self.model.parameters)
        if form:
            text = "The model is {}. Fit a straight line to {} against {}, and find {} from it."
            words = prose(text, self.model.equation, form.y, form.x, parameters)
            if (scale := self._reweighting(form)) != ONE:
                words += prose(" On these axes, multiply each weight by {}.", scale)
            hint = "Keep more digits in the sums than you want in the answer."
        else:
            strength = prose(", with a penalty of strength {}", exactly(as_typed(self.penalty)))
            fitted = self.model.equation
            if isinstance(fitted.left, Sym) and all(p.accent for p in self.model.parameters):
                fitted = replace(fitted, left=predicted_name(self.model))
            how = (", with their weights" * self.weighted, *strength * bool(self.penalty))
            words = prose("Fit {} to these data{}.", fitted, how)
            hint = "Make a table with a column for each sum in the normal equations."
        if known := series(valued(self.model)):
            words += prose(" Take {}.", known)
        yield Part(words, hint=hint)
        if self._asks_errors:
            several = "s" * (len(self.model.parameters) > 1)
            freedom = sub(LeastSquares(self.model).rows.upper, number(len(self.model.parameters)))
            advice = prose("Start by dividing the sum of the squared residuals by {}.", freedom)
            words = prose(f"Find the standard error{several} of {{}}.", parameters)
            yield Part(words, hint="" if self.sample.absolute else advice)

    def _worked(self, table: Tally, form: LinearForm | None) -> list[Part]:
        data = self.printed(table.system.problem, self._reweighting(form))
        solutions = [[*working(table, form, data, f"{self.label} sums")]]
        if self._asks_errors:
            solutions.append([*error_working(table, form, self.sample.absolute)])
        values = way_back(form, table.parameters) if form else table.parameters
        for solution in solutions:
            errors = self._standard_errors(form) if solution is solutions[-1] else {}
            found = [
                answers.measured(p, values[p], errors.get(p.name, nan), self.units.get(p, ""))
                for p in self.model.parameters
            ]
            found = [e if e.error or not table.rough else replace(e, exact=False) for e in found]
            subject = "the estimates are" if found[1:] else "the estimate is"
            spread = "With ± one standard error, " if any(e.error for e in found) else "So "
            solution += [Paragraph(spread + subject), Estimates(found)]
        questions = zip(self._questions(form), solutions, strict=True)
        return [replace(part, solution=solution) for part, solution in questions]

    def _linear(self, fit: Fit | None) -> Iterator[Block]:
        table = self.tally()
        yield from self._worked(table, None)
        plots = fit_plots(self.model, self.sample, fit.predict if fit else self._predictor(table))
        yield Part(
            "Plot the fit with the data, and plot the residuals.",
            [Figure(plots, "The fit, and what it leaves unexplained.")],
            "A pattern in the residuals means that the model misses something.",
        )

    def _straightened(
        self, fit: Fit
    ) -> "tuple[Example, LinearForm | None, list[FormFit], dict[str, Prose]]":
        """The rows that plot, the first usable form, and each form's line and obstacle."""
        model, sample, forms = self.model, self.sample, self.forms
        axes = np.array([self._values(axis) for form in forms for axis in (form.x, form.y)])
        plotted = np.isfinite(axes.reshape(-1, len(sample.rows))).all(axis=0)
        # Such as a blank at (0, 0). Each line is still judged on all the rows, as the curve is.
        kept = replace(self, sample=sample.only(plotted)) if 0.5 < plotted.mean() < 1 else self
        fits = [FormFit(model, sample, run(model, kept.sample, form), form) for form in forms]
        problems = {f.form.name: comparison.obstacle(f, fit, kept.sample) for f in fits}
        return kept, next((f for f in forms if not problems[f.name]), None), fits, problems

    def _nonlinear(self, fit: Fit) -> Iterator[Block]:
        kept, form, fits, problems = self._straightened(fit)
        if kept is not self:
            count = len(kept.sample.rows)
            yield Paragraph(f"The lines below use the {count} rows where their axes are defined.")
        lines = {f.form.name: comparison.line_of(f) for f in fits if not problems[f.form.name]}
        if form:
            table = kept.tally(form)
            lines[form.name] = table.parameters  # so that the two parts print the same digits
            yield from kept._worked(table, form)
        yield from comparison.comparison(fit, fits, problems, lines, self.units, self.label)

    def _predictor(self, table: Tally) -> Predict:
        names = [name.name for name in self.model.predictors]
        values = {p.name: float(table.parameters[p]) for p in self.model.parameters}
        formula = self.model.valued(self.model.formula)
        return lambda *x: evaluate(formula, values | dict(zip(names, x, strict=True)))


def estimated(model: Model) -> Model:
    """Beside an error term, or in Greek, parameters are true values, and estimates have hats."""
    greek = all(p.base in "αβ" for p in model.parameters)
    if not (model.is_linear and (greek or model.noise)) or any(p.accent for p in model.parameters):
        return model
    hats = {p: replace(p, accent="hat") for p in model.parameters}
    formula = substitute(model.formula, dict(hats.items()))
    return replace(model, formula=formula, parameters=(*hats.values(),))

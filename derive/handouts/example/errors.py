"""The standard errors of a worked example: the residuals, s², and the way back from a line."""

from collections.abc import Generator, Iterator
from dataclasses import replace

from derive.handouts.document import Block, Let, Paragraph, Table, prose
from derive.handouts.example.numerals import DIGITS, exactly, numeral, rounded
from derive.handouts.example.tally import Tally, line_digits
from derive.handouts.example.working import (
    LONGEST_TABLE,
    Worker,
    determinant,
    has_closed_form,
    mean_names,
    shortened,
)
from derive.leastsq import LinearForm
from derive.leastsq.variances import Covariances, covariances, names_for, propagated, slopes
from derive.steps.arithmetic import replaced
from derive.terms import ONE, TWO, Div, Pow, Sum, Sym, Term, call, mul, number, sub

_CARRIED = 7  # digits of a covariance, whose terms may cancel


def error_working(table: Tally, form: LinearForm | None, absolute: bool) -> Iterator[Block]:
    """With `absolute` weights, which are 1/σ², the scatter does not have to be estimated."""
    system, problem = table.system, table.system.problem
    worker, names = Worker(problem.model, rough=True), mean_names(system)
    for term, value in table.values.items():
        worker.note(names.get(term, term), exactly(value))
    scatter: Term = ONE
    if absolute:
        yield Paragraph("The weights come from known standard deviations, so they set the scale.")
    else:
        scatter = replace(problem.model.letter("s", "z", "q"), sup="2")
        yield from _scatter(table, worker, scatter)
    closed = has_closed_form(table)
    digits = line_digits(form, table.parameters) if form else DIGITS
    shares = (
        _by_formula(table, worker, digits) if closed else (yield from _by_inverse(table, worker))
    )
    found = {pair: system.arithmetic.times(scatter, share) for pair, share in shares.items()}
    if form:
        yield from _way_back(form, table, worker, found, digits)
        return
    for name in problem.model.parameters:
        yield Paragraph(prose("The standard error of {} is", name))
        yield worker.chain([call("sqrt", found[name, name])])


def _by_inverse(table: Tally, worker: Worker) -> Generator[Block, None, Covariances]:
    model = table.system.problem.model
    names = names_for(model, model.parameters)
    named = {
        (p, p): worker.note(names[p, p], numeral(value, DIGITS + 1))
        for p, value in table.inverse_diagonal.items()
    }
    yield Paragraph("By computer, the inverse of the normal equations' matrix has the diagonal")
    yield Let([*named.values()])
    return {pair: definition.head for pair, definition in named.items()}


def _by_formula(table: Tally, worker: Worker, digits: int) -> Covariances:
    system, names = table.system, mean_names(table.system)
    elimination = table.elimination if system.shares[1:] else None
    if elimination:
        determinant(table, worker, digits)  # which the fit has shown

    def printed(term: Term) -> Term | None:
        return exactly(table.value(term)) if isinstance(term, Sum) else names.get(term)

    return {pair: replaced(k, printed) for pair, k in covariances(system, elimination).items()}


def _scatter(table: Tally, worker: Worker, scatter: Term) -> Iterator[Block]:
    problem = table.system.problem
    fitted = Tally(table.system, table.rows, DIGITS, table.values.get(problem.strength, 0))
    fitted.values |= table.parameters
    residual = problem.column(problem.model.letter("r", "d", "rho"))
    misses, squares = map(fitted.column, (problem.residual, problem.squares(problem.residual).body))
    heads = residual, mul(problem.weight, Pow(residual, TWO))
    columns = [
        replace(c, summand=head).scaled for c, head in zip((misses, squares), heads, strict=True)
    ]
    yield Paragraph(
        prose("With the estimates unrounded, the residuals {} = {} are", residual, problem.residual)
    )
    yield Table(
        [(problem.rows.index,), *((column.summand,) for column in columns)],
        [
            None if k is None else [(number(k + 1),), *((c.style(c.values[k]),) for c in columns)]
            for k in shortened(table.rows.count, LONGEST_TABLE)
        ],
        "The residuals.",
        totals=["Total", "", (columns[1].style(columns[1].total),)],
    )
    worker.note(total := Sym("RSS"), exactly(squares.total))
    count = number(len(problem.shares))
    freedom = sub(problem.rows.upper, count)
    yield Paragraph(prose("Call that total {}. With {} degrees of freedom,", total, freedom))
    yield worker.approximate(scatter, Div(total, freedom), DIGITS)


def _way_back(
    form: LinearForm, table: Tally, worker: Worker, found: Covariances, digits: int
) -> Iterator[Block]:
    letters = list(form.line.parameters)
    mixed = any(len(formula.free.intersection(letters)) > 1 for formula in form.back.values())
    named = {(a, b): v for (a, b), v in names_for(form.model, letters).items() if mixed or a == b}
    both = "The variances of the slope and the intercept" + ", and their covariance," * mixed
    yield Paragraph(f"{both} are" if letters[1:] else prose("The variance of {} is", letters[0]))
    carried = _CARRIED if mixed else DIGITS
    yield from (worker.approximate(name, found[pair], carried) for pair, name in named.items())
    for name, value in table.parameters.items():
        worker.note(name, numeral(rounded(value, digits), digits))
    yield Paragraph("To the first order, an error in the line is multiplied by the derivative.")
    for parameter, formula in form.back.items():
        yield Paragraph(prose("The standard error of {} = {} is", parameter, formula))
        yield worker.chain([call("sqrt", propagated(slopes(formula, letters), named))])

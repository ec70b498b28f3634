"""The table of sums of a linear fit, with enough digits for its totals to give the right answer."""

import operator
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from decimal import Decimal, localcontext
from fractions import Fraction
from functools import cache, cached_property, lru_cache, reduce
from math import prod
from typing import Any, cast

import numpy as np
from flint import fmpq, fmpq_mat

from derive.errors import DeriveError
from derive.handouts.example.numerals import (
    DIGITS,
    WORKING,
    Calculator,
    Style,
    as_decimal,
    exactly,
    rounded,
)
from derive.kernel import Context, Undefined, as_fraction
from derive.leastsq import LinearForm, Model
from derive.leastsq.normal import System, centred_system, raw_system
from derive.leastsq.problem import LeastSquares
from derive.leastsq.solution import Elimination
from derive.steps.arithmetic import Arithmetic, Monomial, shape
from derive.terms import (
    ONE,
    Add,
    Div,
    Entry,
    Mean,
    Mul,
    Neg,
    Num,
    Pow,
    Sum,
    Sym,
    Term,
    add,
    mul,
    number,
    rewrite,
)

Columns = Mapping[Sym, Sequence[Decimal]]
Values = dict[Term, Fraction]

_EXACT = 7  # a column stays exact if that takes no more digits than this
_MOST_DIGITS = 40
_MOST_LOST = 30  # a digit and a half


@dataclass(frozen=True)
class Column:
    """A summand in each row. The `total` is that of the values as the `style` prints them."""

    summand: Term
    values: Sequence[Decimal]
    style: Style
    total: Decimal
    exact: bool

    @property
    def scaled(self) -> "Column":
        """Very small or large numbers times a power of ten, which then stands in the heading."""
        lead = max(map(abs, self.values)).adjusted() if any(self.values) else 0
        if lead > -3 and not self.style.shift:
            return self
        *values, total = (v.scaleb(-lead, WORKING) for v in (*self.values, self.total))
        style = Style(self.style.places - self.style.shift + lead)
        summand = mul(Pow(number(10), number(-lead)), self.summand)
        return Column(summand, values, style, total, self.exact)


class Rows:
    """A term's unrounded value in each row. Arithmetic goes a column at a time, for speed.

    `axes` are further columns, each a letter for a formula in the data.
    """

    def __init__(self, data: Columns, axes: Mapping[Sym, Term], model: Model) -> None:
        self.data, self.axes = data, axes
        self._known: dict[Term, Any] = {name: np.array(column) for name, column in data.items()}
        self.count = len(next(iter(data.values())))
        with localcontext(WORKING):
            self._known |= {name: self(model.valued(axis)) for name, axis in axes.items()}

    def __call__(self, term: Term) -> Any:
        match term:
            case Add(args) | Mul(args):
                return reduce(operator.add if type(term) is Add else operator.mul, map(self, args))
            case Neg(arg):
                return -self(arg)
            case Div(top, bottom) if (divisor := self(bottom)).all():
                return self(top) / divisor
            case Pow(base, Num(power)) if power.denominator == 1 and power:
                return self(base) ** int(power)
            case Num(value):
                return np.full(self.count, as_decimal(value))
        if term not in self._known:
            self._known[term] = self._row_by_row(term)
        return self._known[term]

    def _row_by_row(self, term: Term) -> Any:
        calculator, used = Calculator(term), {name: self._known[name] for name in term.free}
        value = cache(lambda *row: as_decimal(calculator(dict(zip(used, row, strict=True)))))
        return np.array([value(*(c[k] for c in used.values())) for k in range(self.count)])


class Tally:
    """A system's means and sums on some data, with so many digits to a column."""

    def __init__(self, system: System, rows: Rows, digits: int, penalty: Fraction | int) -> None:
        self.system, self.rows, self.digits = system, rows, digits
        problem = system.problem
        self.values: Values = {problem.rows.upper: Fraction(rows.count)}
        if isinstance(problem.strength, Sym):
            self.values[problem.strength] = Fraction(penalty)
        self.columns: dict[object, Column] = {}
        bodies: dict[Term, Term] = {mean.head: mean.body for mean in system.means}
        self._means: Values = {}  # before they are rounded
        for centre in system.centres:
            plain = isinstance(centre, Mean) and Div(problem.total(centre.body), problem.rows.upper)
            self._means[centre] = self.value(plain or bodies[centre])
            self.values[centre] = rounded(self._means[centre], digits + 1)
        for named in system.sums:
            self.values[named.head] = self.value(named.body)

    def column(self, summand: Term) -> Column:
        """One whose total is needed."""
        if (key := shape(summand)) not in self.columns:
            self.columns[key] = self.written(summand)
        return self.columns[key]

    def written(self, summand: Term) -> Column:
        with localcontext(WORKING):
            values = self.rows(rewrite(self._in_numbers(summand), _bare)).tolist()
            given = isinstance(summand, Entry) and summand.name in self.rows.data
            style = Style.of(values, self.digits, _MOST_DIGITS if given else _EXACT)
            printed = list(map(style.rounded, values))
            return Column(summand, values, style, sum(printed, Decimal(0)), printed == values)

    @property
    def rough(self) -> bool:
        """Whether anything has been rounded."""
        columns = all(column.exact for column in self.columns.values())
        return not (columns and self._means.items() <= self.values.items())

    def value(self, term: Term) -> Fraction:
        """From the printed number for each sum, mean and constant."""
        printed = self._printed(term)
        return Calculator(self._in_numbers(term))({}) if printed is None else printed

    @cached_property
    def unrounded(self) -> "Tally":
        """With sums that are not rounded, and that stay out of the table."""
        return Tally(self.system, self.rows, _MOST_DIGITS, Fraction(0))

    def _printed(self, term: Term) -> Fraction | None:
        if isinstance(term, Sum):
            return Fraction(self.column(term.body).total)
        return self.values.get(term)

    def _in_numbers(self, term: Term) -> Term:
        return self.system.problem.model.valued(_put(term, self._printed))

    def _matrix(self, rows: Sequence[Sequence[Term]]) -> fmpq_mat:
        return fmpq_mat([[fmpq(*self.value(t).as_integer_ratio()) for t in row] for row in rows])

    @property
    def elimination(self) -> Elimination:
        return self.system.elimination

    @cached_property
    def determinant(self) -> Fraction:
        return as_fraction(self._matrix(self.system.matrix).det())

    @property
    def cancels(self) -> bool:
        """Whether rounded sums lose their leading digits, as raw ones do far from zero."""
        system = self.system
        diagonal = prod(self.value(row[k]) for k, row in enumerate(system.matrix))
        can_centre = ONE in (share.column for share in system.shares)
        return can_centre and self.rough and diagonal > _MOST_LOST * self.determinant

    @property
    def inverse_diagonal(self) -> Values:
        """For each parameter, of the matrix of sums that are neither centred nor rounded."""
        problem = self.system.problem
        columns = [problem.arithmetic.times(share.scale, share.column) for share in problem.shares]
        inverse = self.unrounded._matrix(
            [[problem.total(a, b) for b in columns] for a in columns]
        ).inv()
        return {s.parameter: as_fraction(inverse[k, k]) for k, s in enumerate(problem.shares)}

    @cached_property
    def parameters(self) -> Values:
        """From the printed totals, in the model's order. Empty if those do not determine them."""
        system, problem = self.system, self.system.problem
        if not self.determinant:
            return {}
        right = self._matrix([[entry] for entry in system.right])
        unknowns = list(map(as_fraction, self._matrix(system.matrix).solve(right).entries()))
        found = dict(zip((s.parameter for s in system.shares), unknowns, strict=True))
        if system.centres:
            *centres, level = (self.values[centre] for centre in system.centres)
            found[system.constant.parameter] = level - sum(map(operator.mul, unknowns, centres))
        scaled = {s.parameter: found[s.parameter] / self.value(s.scale) for s in problem.shares}
        return {name: scaled[name] for name in problem.model.parameters}


@lru_cache(maxsize=16)
def system_for(model: Model, weighted: bool, centred: bool, ridge: bool) -> System:
    """All variants share one. Its letters are handed out here, so that their order is fixed."""
    problem = LeastSquares(model, weighted, ridge)
    system = centred_system(problem) if centred else raw_system(problem)
    if system.sums and system.shares[1:]:
        system.elimination  # noqa: B018
    return system


@lru_cache(maxsize=16)
def lettered(line: Model, model: Model) -> tuple[Model, Mapping[Sym, Term]]:
    """The line as v = m u + b, with a letter for each axis that is a formula, and those formulas.

    The rest of the `model`'s symbols count as known, so that the working avoids their letters.
    """
    axes, plain = dict[Sym, Term](), Arithmetic(Context())

    def letter(term: Term, *wishes: str) -> Term:
        if isinstance(term, Sym) or term.free.isdisjoint(line.columns):
            return term
        axes[name := model.letter(*wishes, taken=[*line.parameters, *axes])] = term
        return name

    def across(term: Term) -> Term:
        """Constant factors stay outside: −1/(R T) is −u/R."""
        scale, data = Monomial.of(term).split(lambda power: bool(power.free & {*line.columns}))
        return mul(plain.written(scale), letter(plain.written(data), "u", "z", "p"))

    formula = add(*map(plain.times, line.linear, map(across, line.basis)), across(line.offset))
    last = max(name.base for name in formula.free & {*line.columns, *axes})
    response = letter(line.response, *sorted("vzq", key=lambda wish: wish < last))  # S_xz, not S_vx
    columns = (name for name in (*line.columns, *axes) if name != response)
    known = dict.fromkeys(model.parameters) | dict(line.known)
    known = {name: value for name, value in known.items() if name not in line.parameters}
    named = replace(
        line, response=response, formula=formula, measured=cast(Sym, response),
        predictors=(*columns,), known=known,
    )  # fmt: skip
    return named, axes


def tally(system: System, rows: Rows, penalty: Fraction, form: LinearForm | None) -> Tally:
    """The shortest table that gives each parameter rightly, and those of the form's model too."""

    def answers(table: Tally) -> list[Fraction]:
        line = table.parameters
        with suppress(Undefined):
            found = line | way_back(form, line) if form and line else line
            return list(map(rounded, found.values()))
        return []

    first = Tally(system, rows, DIGITS, penalty)
    if answers(first) and not first.rough:
        return first
    truth, check = (answers(Tally(system, rows, _MOST_DIGITS + k, penalty)) for k in (20, 10))
    # Where the two differ, the parameter is zero but for rounding, and has no digits to get right.
    settled = [k for k, (a, b) in enumerate(zip(truth, check, strict=False)) if a == b]
    for digits in range(DIGITS, _MOST_DIGITS if settled else 0):
        table = first if digits == DIGITS else Tally(system, rows, digits, penalty)
        if (found := answers(table)) and all(found[k] == truth[k] for k in settled):
            return table
    raise DeriveError("these data do not determine the parameters")


def way_back(form: LinearForm, line: Values) -> Values:
    """The model's parameters, from the slope and intercept of one of its forms."""
    return {name: Calculator(form.model.valued(term))(line) for name, term in form.back.items()}


def line_digits(form: LinearForm, line: Values) -> int:
    """How many digits the slope and intercept need for the parameters to follow from them."""

    def answers(digits: int) -> list[Fraction]:
        printed = {name: rounded(value, digits) for name, value in line.items()}
        with suppress(Undefined):
            return list(map(rounded, way_back(form, printed).values()))
        return []

    truth = answers(_MOST_DIGITS)
    return next(digits for digits in range(DIGITS, _MOST_DIGITS + 1) if answers(digits) == truth)


def _put(term: Term, printed: Callable[[Term], Fraction | None]) -> Term:
    """Replace from the outside in, and leave every product and sign as it was written."""
    if (value := printed(term)) is not None:
        return exactly(value)
    return term.rebuilt(_put(child, printed) for child in term.children)


def _bare(term: Term) -> Term:
    return term.name if isinstance(term, Entry) else term

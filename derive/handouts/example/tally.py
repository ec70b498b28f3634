"""The table of sums of a linear fit, with enough digits for its totals to give the right answer."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from flint import fmpq, fmpq_mat

from derive.errors import DeriveError
from derive.handouts.example.numerals import DIGITS, Calculator, Style, exactly, rounded
from derive.leastsq.normal import System
from derive.steps.arithmetic import shape
from derive.terms import ONE, Div, Entry, Mean, Sum, Sym, Term, rewrite

Columns = Mapping[Sym, Sequence[Fraction]]

_SLACK = 3  # a column stays exact if that takes no more extra digits than this
_MOST_DIGITS = 40


@dataclass(frozen=True)
class Column:
    """A summand in each row, as printed."""

    summand: Term
    values: Sequence[Fraction]
    style: Style
    exact: bool

    @cached_property
    def total(self) -> Fraction:
        return sum(self.values, Fraction(0))


class Rows:
    """A term's unrounded value in each row, which tables of different lengths share."""

    def __init__(self, data: Columns) -> None:
        self.data = data
        self._known = dict[Term, Sequence[Fraction]](data.items())

    def __call__(self, term: Term) -> Sequence[Fraction]:
        if term not in self._known:
            calculator, rows = Calculator(term), zip(*self.data.values(), strict=True)
            self._known[term] = [calculator(dict(zip(self.data, row, strict=True))) for row in rows]
        return self._known[term]


class Tally:
    """A system's means and sums on some data, with so many digits to a column."""

    def __init__(self, system: System, rows: Rows, digits: int, penalty: Fraction) -> None:
        self.system, self.data, self.digits, self._rows = system, rows.data, digits, rows
        problem = system.problem
        self.count = len(self.data[problem.model.measured])
        self.values: dict[Term, Fraction] = {problem.rows.upper: Fraction(self.count)}
        if isinstance(problem.strength, Sym):
            self.values[problem.strength] = penalty
        self.columns: dict[object, Column] = {}
        bodies: dict[Term, Term] = {mean.head: mean.body for mean in system.means}
        self.means: dict[Term, Term] = {}  # each as a total over a total
        for centre in system.centres:
            plain = isinstance(centre, Mean) and Div(problem.total(centre.body), problem.rows.upper)
            self.means[centre] = plain or bodies[centre]
            self.values[centre] = rounded(self.value(self.means[centre]), digits + 1)
        for named in system.sums:
            self.values[named.head] = self.value(named.body)

    def column(self, summand: Term) -> Column:
        if (key := shape(summand)) not in self.columns:
            values = self._rows(rewrite(self.in_numbers(summand), _bare))
            style = Style.of(
                values, self.digits, _MOST_DIGITS if isinstance(summand, Entry) else _SLACK
            )
            printed = list(map(style.rounded, values))
            self.columns[key] = Column(summand, printed, style, printed == values)
        return self.columns[key]

    @property
    def rough(self) -> bool:
        """Whether anything has been rounded."""
        means = (self.value(quotient) == self.values[mean] for mean, quotient in self.means.items())
        return not (all(column.exact for column in self.columns.values()) and all(means))

    def in_numbers(self, term: Term) -> Term:
        """The term with the printed number in place of each sum, mean and constant."""

        def known(part: Term) -> Term | None:
            if part in self.values:
                return exactly(self.values[part])
            return exactly(self.column(part.body).total) if isinstance(part, Sum) else None

        return self.system.problem.model.valued(_put(term, known))

    def value(self, term: Term) -> Fraction:
        return Calculator(self.in_numbers(term))({})

    @cached_property
    def unknowns(self) -> list[Fraction] | None:
        """The solution of the normal equations in the printed totals, if there is just one."""

        def matrix(rows: Sequence[Sequence[Term]]) -> fmpq_mat:
            values = ([self.value(entry) for entry in row] for row in rows)
            return fmpq_mat([[fmpq(v.numerator, v.denominator) for v in row] for row in values])

        left, right = matrix(self.system.matrix), matrix([[entry] for entry in self.system.right])
        if left.det() == 0:
            return None
        return [Fraction(int(v.p), int(v.q)) for v in left.solve(right).entries()]

    @cached_property
    def parameters(self) -> dict[Term, Fraction]:
        """In the model's order. It is empty if the totals do not determine them."""
        system, problem = self.system, self.system.problem
        if self.unknowns is None:
            return {}
        found = dict(zip((s.parameter for s in system.shares), self.unknowns, strict=True))
        if system.centres:
            *centres, level = (self.values[centre] for centre in system.centres)
            (constant,) = (share for share in problem.shares if share.column == ONE)
            found[constant.parameter] = level - sum(map(Fraction.__mul__, self.unknowns, centres))
        scaled = {s.parameter: found[s.parameter] / self.value(s.scale) for s in problem.shares}
        return {name: scaled[name] for name in problem.model.parameters}


def tally(
    system: System, data: Columns, penalty: Fraction = Fraction(0), digits: int = DIGITS
) -> Tally:
    """The shortest table whose totals give each parameter rightly to so many digits."""

    def answers(table: Tally) -> list[Fraction]:
        return [rounded(value, digits) for value in table.parameters.values()]

    rows = Rows(data)
    first = Tally(system, rows, digits, penalty)
    if answers(first) and not first.rough:
        return first
    truth, check = (answers(Tally(system, rows, _MOST_DIGITS + k, penalty)) for k in (20, 10))
    # Where the two differ, the parameter is zero but for rounding, and has no digits to get right.
    settled = [k for k, (a, b) in enumerate(zip(truth, check, strict=False)) if a == b]
    for more in range(digits, _MOST_DIGITS if settled else 0):
        table = Tally(system, rows, more, penalty)
        if (found := answers(table)) and all(found[k] == truth[k] for k in settled):
            return table
    raise DeriveError("these data do not determine the parameters")


def _put(term: Term, known: Callable[[Term], Term | None]) -> Term:
    """Replace from the outside in, and leave every product and sign as it was written."""
    return known(term) or term.rebuilt(_put(child, known) for child in term.children)


def _bare(term: Term) -> Term:
    return term.name if isinstance(term, Entry) else term

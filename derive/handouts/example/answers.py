"""A worked example's answers as a laboratory reports them, and the usual mistakes' answers."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from math import isfinite, sqrt

from derive.fitting.arrays import evaluate
from derive.fitting.rounding import with_error
from derive.handouts.document import Inline, Measured, Prose, prose
from derive.handouts.example.numerals import as_typed, numeral, rounded, typed
from derive.handouts.example.tally import Tally, Values, way_back
from derive.handouts.figures import with_unit
from derive.leastsq import LinearForm
from derive.leastsq.units import in_print
from derive.terms import ONE, TWO, Entry, Pow, Sym, Term, number, rewrite, sub, substitute

TOLERANCE, ERROR_TOLERANCE = 0.01, 0.05  # relative: a student rounds on the way

_TAKES_KILO = re.compile(r"(J|Pa)\b")


@dataclass(frozen=True)
class Answer:
    """A number to mark: an estimate, or its standard error. `mistakes` has each slip's result."""

    name: Sym
    value: float
    unit: str
    is_error: bool
    mistakes: Mapping[Prose, float]
    floor: float = 0  # the tolerance of an answer of 0

    @property
    def tolerance(self) -> float:
        share = ERROR_TOLERANCE if self.is_error else TOLERANCE
        return float(f"{abs(self.value) * share or self.floor:.2g}")

    @property
    def heading(self) -> tuple[Inline, ...]:
        """For a column. An error has the unit of its estimate."""
        return ("SE(", self.name, ")") if self.is_error else self.words

    @property
    def words(self) -> tuple[Inline, ...]:
        return ("Standard error of ",) * self.is_error + with_unit(self.name, self.unit)


def prefixed(value: float, unit: str) -> tuple[int, str]:
    """What to divide a value by, and its unit then: 103192 J/mol is given in kJ/mol."""
    return (1000, "k" + unit) if _TAKES_KILO.match(unit) and abs(value) >= 2000 else (1, unit)


def measured(name: Sym, value: Fraction | float, error: float, unit: str) -> Measured:
    """`E = (103.2 ± 1.1) kJ/mol`. Without an error, the value has four digits."""
    size, unit = prefixed(float(value), in_print(unit))
    if not (isfinite(error) and error > 1e-12 * abs(float(value)) and error > 1e-100):
        exact = Fraction(as_typed(value) if isinstance(value, float) else value) / size
        return Measured(name, numeral(exact), None, 0, unit, exact=rounded(exact) == exact)
    halves_up = 1 + 2**-50  # which the nearest float might not
    estimate, spread, power = with_error(float(value) / size * halves_up, error / size)
    return Measured(name, typed(Decimal(estimate)), typed(Decimal(spread)), power, unit)


def answers(
    table: Tally,
    form: LinearForm | None,
    units: Mapping[Term, str],
    errors: Mapping[str, float],
    scatter_is_estimated: bool,
) -> list[Answer]:
    """The estimates, and then those of the `errors` that are wanted."""
    right = way_back(form, table.parameters) if form else table.parameters
    slips = dict(_slips(table, form))
    found = []
    for name, exact in right.items():
        assert isinstance(name, Sym)
        size, unit = prefixed(value := float(exact), units.get(name, ""))
        wrong = {slip: values[name.name] / size for slip, values in slips.items()}
        near = 2 * TOLERANCE * abs(value / size)
        wrong = {slip: v for slip, v in wrong.items() if near < abs(v - value / size) < 1e99}
        floor = TOLERANCE * float(max(map(abs, right.values())) or 1) / 10
        found.append(Answer(name, value / size, unit, False, wrong, floor))
    n, rows, count = table.system.problem.rows.upper, table.rows.count, len(right)
    for estimate in list(found):
        if isfinite(error := errors.get(estimate.name.name, float("nan"))) and error:
            error /= prefixed(float(right[estimate.name]), units.get(estimate.name, ""))[0]
            share = sqrt((rows - count) / rows)
            distinct = scatter_is_estimated and share < 1 - 2 * ERROR_TOLERANCE
            wrong = (
                {prose("{} for {}", n, sub(n, number(count))): error * share} if distinct else {}
            )
            found.append(Answer(estimate.name, error, estimate.unit, True, wrong))
    return found


def _slips(table: Tally, form: LinearForm | None) -> Iterator[tuple[Prose, Mapping[str, float]]]:
    """By plain name. A slip can lead far out, as to e^1000, so these are floats."""

    def estimates(line: Values) -> dict[str, float]:
        named = {name.name: float(v) for name, v in line.items() if isinstance(name, Sym)}
        back = form.back.items() if form else ()
        return named | {
            p.name: float(evaluate(form.model.valued(t), named)) for p, t in back if form
        }

    yield from ((slip, estimates(line)) for slip, line in _wrong_lines(table))
    for parameter, term in form.back.items() if form else ():
        if form and term.free & table.parameters.keys() == {form.b} and term != form.b:
            unchanged = {parameter.name: float(table.parameters[form.b])}
            yield "intercept not transformed back", estimates(table.parameters) | unchanged


def _wrong_lines(table: Tally) -> Iterator[tuple[Prose, Values]]:
    """For a straight line, with or without its intercept."""
    problem = table.system.problem
    varying = [share for share in problem.shares if share.column != ONE]
    if len(varying) != 1 or problem.penalised:
        return
    (slope,), level = varying, [share for share in problem.shares if share.column == ONE]
    x, y = slope.column, problem.target
    n, sx, sy, sxy, syy = (
        table.unrounded.value(problem.total(*pair))
        for pair in ((ONE, ONE), (x, ONE), (y, ONE), (x, y), (y, y))
    )
    across, up = _as_asked(table, x), _as_asked(table, y)
    summed = prose("({})", across) if across.children else (across,)
    for slip, (su, sv, suu) in {
        prose("{} and {} swapped", across, up): (sy, sx, syy),
        prose("(Σ{})² for Σ{}", summed, Pow(across, TWO)): (sx, sy, sx**2),
    }.items():
        top, bottom = (n * sxy - su * sv, n * suu - su**2) if level else (sxy, suu)
        if bottom:
            values = zip(
                [slope, *level], [top / bottom, (sv - top / bottom * su) / n], strict=False
            )
            yield slip, {s.parameter: value / table.value(s.scale) for s, value in values}


def _as_asked(table: Tally, column: Term) -> Term:
    """In the question's letters, which have no row and no name for an axis."""
    bare = rewrite(column, lambda part: part.name if isinstance(part, Entry) else part)
    return substitute(bare, {**table.rows.axes})

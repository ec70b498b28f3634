"""A linear fit worked by hand: the table of sums, and its totals put into the formulas."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import count, pairwise
from typing import cast

from derive.handouts.document import (
    Block,
    Chain,
    Detail,
    Inline,
    Let,
    Paragraph,
    Prose,
    Ref,
    Result,
    Step,
    Table,
    inlines,
    prose,
    series,
)
from derive.handouts.example.numerals import DIGITS, Calculator, exactly, numeral, rounded
from derive.handouts.example.tally import Column, Tally, Values, line_digits
from derive.handouts.sheets.phrases import standing_for
from derive.kernel import Context, Theorem, exact
from derive.leastsq import LinearForm
from derive.leastsq.model import Model
from derive.leastsq.normal import CLOSED_FORM, System
from derive.search import prove
from derive.terms import (
    ONE,
    Definition,
    Div,
    Entry,
    Mean,
    Neg,
    Op,
    Relation,
    Sym,
    Term,
    add,
    div,
    mul,
    neg,
    number,
    substitute,
)

Printed = Mapping[Sym, Mapping[int, Term]]  # each column of the data, in the rows that may print

LONGEST_TABLE = 20
_CALCULATOR = 10  # digits: a longer number is not worth writing down on the way to an answer
_ROUGH = 7


class Worker:
    """Numbers with names, and checked lines that compute further ones from them.

    Where the numbers are `rough`, no answer is called exact.
    """

    def __init__(self, model: Model, digits: int = DIGITS, rough: bool = False) -> None:
        self.model, self.digits, self.rough = model, digits, rough
        self.definitions: list[Definition] = []
        self.numerals: dict[Sym, Term] = {}
        self.values: Values = {}
        for name, value in model.known.items():
            if value is not None:
                self.note(name, value)

    def note(self, name: Term, value: Term, worked_out: Term | None = None) -> Definition:
        assert isinstance(name, Sym)
        self.numerals[name] = worked_out or value
        self.definitions.append(Definition(name, value))
        return self.definitions[-1]

    def checked(self, relation: Relation) -> Theorem:
        return prove(relation, Context(self.definitions))

    def answer(self, term: Term, value: Fraction) -> Theorem:
        """`term = value` if that is short, or else `term ≈ value`."""
        op: Op = "=" if rounded(value, self.digits) == value and not self.rough else "≈"
        return self.checked(Relation(term, op, numeral(value, self.digits)))

    def compute(self, name: Term, formula: Term, final: bool = False) -> Chain:
        """The name, its formula, the numbers put in, and the value, rounded only if `final`."""
        filled = substitute(formula, self.numerals)
        self.values[name] = value = Calculator(filled)({})
        lines = [name, formula, filled]
        size = filled.arg if isinstance(filled, Neg) else filled
        if isinstance(size, Div) and exact(size) is not None and not _is_ratio(formula):
            sides = [abs(Calculator(side)({})) for side in size.children]
            if all(is_short(side, self.rough) for side in sides):
                ratio = Div(*map(exactly, sides))
                lines.append(neg(ratio) if value < 0 else ratio)
        elif not final:
            lines.append(exactly(value))
        self.note(name, formula, lines[-1])
        steps = [
            Step(self.checked(Relation(before, "=", after)), detail=Detail.KEY)
            for before, after in pairwise(dict.fromkeys(lines))
        ]
        if final and (last := [*dict.fromkeys(lines)][-1]) != numeral(value, self.digits):
            steps.append(Step(self.answer(last, value)))
        return Chain(steps)

    def chain(self, lines: Sequence[Term]) -> Chain:
        """On from the last of the lines: the numbers put in, and the rounded value."""
        *_, filled = lines = list(dict.fromkeys([*lines, substitute(lines[-1], self.numerals)]))
        steps = [
            Step(self.checked(Relation(a, "=", b)), "", Detail.KEY) for a, b in pairwise(lines)
        ]
        return Chain([*steps, Step(self.answer(filled, Calculator(filled)({})))])

    def approximate(self, name: Term, formula: Term, digits: int) -> Chain:
        """The name's value to so many digits. Later lines take that for the name."""
        inner = Worker(self.model, digits)
        inner.definitions, inner.numerals = [*self.definitions], self.numerals
        inner.definitions.append(Definition(cast(Sym, name), formula))
        chain = inner.chain([name, formula])
        self.note(name, chain.steps[-1].statement.right)
        self.rough = True
        return chain


def shortened(rows: int, most: int) -> Sequence[int | None]:
    """The rows to print, with `None` for those left out."""
    return range(rows) if rows <= most else [*range(5), None, rows - 2, rows - 1]


def working(table: Tally, form: LinearForm | None, data: Printed, label: str) -> Iterator[Block]:
    """The fit, or the line through a form's points and from it the parameters of the model."""
    if not form:
        worker = Worker(table.system.problem.model, rough=table.rough)
        yield from _solved(table, worker, data, label)
        return
    line, digits = table.parameters, line_digits(form, table.parameters)
    slope = form.m if form.m in line else form.slope
    intercept = form.b if form.b in line else form.intercept
    aim = prose("For the line with slope {} and intercept {}, we need", slope, intercept)
    yield from _solved(table, Worker(form.line, digits, table.rough), data, label, aim)
    printed = {name: rounded(value, digits) for name, value in line.items()}
    worker = Worker(form.model, rough=table.rough or printed != line)
    for name, value in printed.items():
        worker.note(name, exactly(value))
    yield Paragraph("From the line we go back to the model:")
    for parameter, formula in form.back.items():
        yield worker.compute(parameter, formula, final=True)


def _solved(
    table: Tally, worker: Worker, data: Printed, label: str, aim: Prose = "We need"
) -> Iterator[Block]:
    system = table.system
    axes = prose("Let {}. ", axes_of(table)) if table.rows.axes else ()
    if system.sums:
        named = standing_for(system, ", with {} in their names")
        yield Paragraph((*axes, *inlines(aim), " these sums", *named, ":"))
        yield Let([*system.means, *system.sums])
    elif axes:
        yield Paragraph(axes)
    yield _sums_table(table, data, label)
    names = mean_names(system)
    given = [worker.note(names.get(t, t), exactly(value)) for t, value in table.values.items()]
    renamed = [
        prose("{} for {}", names[t], t) for t in names if not isinstance(t.children[-1], Entry)
    ]
    note = prose(", with {},", series(renamed)) if renamed else ""
    if len(given) > 1:
        yield Paragraph(prose("From {}{} we have", Ref(label), note))
        yield Let(given)
    if has_closed_form(table):
        yield Paragraph("So the normal equations have the solution")
        yield from _closed_form(table, worker, names)
    else:
        yield Paragraph("With the totals put in, the normal equations are")
        yield _equations(table, worker)
        yield Paragraph("and their solution is")
        solution = [worker.answer(name, value) for name, value in table.parameters.items()]
        yield Result(solution, boxed=False)


def axes_of(table: Tally) -> tuple[Inline, ...]:
    """What the letters of its axes stand for."""
    problem = table.system.problem
    axes = table.rows.axes.items()
    return series(Definition(problem.column(name), problem.at_row(axis)) for name, axis in axes)


def has_closed_form(table: Tally) -> bool:
    """Whether the formulas for the solution are worth putting the numbers into."""
    size, short = len(table.system.shares), is_short(table.determinant)
    return len(table.system.problem.shares) <= 2 or size == 1 or (size <= CLOSED_FORM and short)


def _sums_table(table: Tally, printed: Printed, label: str) -> Table:
    problem = table.system.problem
    needed = [*table.columns.values()]
    data = [table.written(problem.column(name)) for name in table.rows.data]
    axes = [table.written(problem.column(name)) for name in table.rows.axes]
    columns: list[Column] = [*data, *axes, *(c for c in needed if c not in (*data, *axes))]
    rows = shortened(table.rows.count, LONGEST_TABLE)
    worked = [column.scaled for column in columns[len(data) :]]
    cells = [
        *printed.values(),
        *({k: c.style(c.values[k]) for k in rows if k is not None} for c in worked),
    ]
    caption: Prose = "The sums."
    if not all(column.exact for column in columns):
        caption = "The sums. Each entry is rounded, and added as printed."
    if table.rows.count > LONGEST_TABLE:
        caption = f"{caption} The totals are over all {table.rows.count} rows."
    return Table(
        [(problem.rows.index,), *((column.summand,) for column in (*data, *worked))],
        [
            None if k is None else [(number(k + 1),), *((column[k],) for column in cells)]
            for k in rows
        ],
        caption,
        label,
        [
            "Total",
            *(
                (s.style(s.total),) if c in needed else ""
                for c, s in zip(columns, (*data, *worked), strict=True)
            ),
        ],
    )


def mean_names(system: System) -> dict[Term, Term]:
    """A name for each bar, so that it can be given its rounded value."""
    means = [centre for centre in system.centres if isinstance(centre, Mean)]
    letter = system.problem.model.letter("M", "A", "mu")
    plain = {column: tag for tag, column in system.tags.letters.items() if isinstance(tag, Sym)}
    plain |= {mean.body: mean.body.name for mean in means if isinstance(mean.body, Entry)}
    return {
        mean: replace(plain[mean.body], accent="bar")
        if mean.body in plain
        else replace(letter, sub=str(k))
        for k, mean in enumerate(means, 1)
    }


def determinant(table: Tally, worker: Worker, digits: int) -> list[Chain]:
    """With its cofactors. A long one is rounded as far as leaves so many digits of each answer."""
    elimination, value = table.elimination, table.determinant
    head, body = elimination.determinant.head, elimination.determinant.body
    if elimination.cofactors or is_short(value, table.rough):
        return [
            worker.compute(d.head, d.body)
            for d in (*elimination.cofactors, elimination.determinant)
        ]
    answers = table.parameters.values()
    enough = next(
        k
        for k in count(digits + 1)
        if all(
            rounded(a * value / rounded(value, k), digits) == rounded(a, digits) for a in answers
        )
    )
    return [worker.approximate(head, body, enough)]


def _closed_form(table: Tally, worker: Worker, names: Mapping[Term, Term]) -> Iterator[Chain]:
    system = table.system
    tops, bottom = system.right, system.matrix[0][0]
    if len(system.shares) > 1:
        tops, bottom = table.elimination.numerators, table.elimination.determinant.head
        yield from determinant(table, worker, worker.digits)
    for share, top in zip(system.shares, tops, strict=True):
        yield worker.compute(share.parameter, _unscaled(Div(top, bottom), share.scale), final=True)
    if system.centres:
        *centres, level = (names.get(centre, centre) for centre in system.centres)
        share = system.constant
        value = add(level, *map(neg, map(mul, system.unknowns, centres)))
        yield _from_the_others(table, worker, share.parameter, _unscaled(value, share.scale))


def _from_the_others(table: Tally, worker: Worker, name: Term, formula: Term) -> Chain:
    """The constant term, with as many digits of the other estimates as it needs."""
    others = {p: value for p, value in table.parameters.items() if p != name}
    given = {k: v for k, v in worker.numerals.items() if k in formula.free - others.keys()}
    answer, digits = Calculator(substitute(formula, {**given})), worker.digits
    wanted = rounded(table.parameters[name], digits)
    fewest = _CALCULATOR if all(map(is_short, others.values())) else digits
    tries = ({p: rounded(v, k) for p, v in others.items()} for k in range(fewest, 2 * _CALCULATOR))
    short = next((values for values in tries if rounded(answer(values), digits) == wanted), others)
    last = Worker(worker.model, digits, worker.rough or short != others)
    for known, value in (given | {p: exactly(v) for p, v in short.items()}).items():
        if known not in last.numerals:
            last.note(known, value)
    return last.compute(name, formula, final=True)


def is_short(value: Fraction, rough: bool = False) -> bool:
    """Whether it is worth writing down in full, which rounded data make less likely."""
    return rounded(value, _ROUGH if rough else _CALCULATOR) == value


def _is_ratio(formula: Term) -> bool:
    """Whether putting the numbers in leaves nothing to work out above or below the line."""
    return isinstance(formula, Div) and not any(side.children for side in formula.children)


def _unscaled(value: Term, scale: Term) -> Term:
    """`value / scale`, as one fraction."""
    if isinstance(scale, Neg):
        return neg(_unscaled(value, scale.arg))
    (top, bottom), (over, under) = (
        t.children if isinstance(t, Div) else (t, ONE) for t in (value, scale)
    )
    return div(mul(under, top), mul(over, bottom))


def _equations(table: Tally, worker: Worker) -> Result:
    system = table.system
    for name, value in table.parameters.items():
        worker.note(name, number(value))

    def left(row: Sequence[Term]) -> Term:
        return add(*map(mul, (exactly(table.value(entry)) for entry in row), system.unknowns))

    sides = list(zip(map(left, system.matrix), system.right, strict=True))
    if system.centres:  # the fit passes through the means
        (*centres, level), share = system.centres, system.constant
        sides.append((add(mul(share.scale, share.parameter), left(centres)), level))
    relations = (Relation(side, "=", exactly(table.value(right))) for side, right in sides)
    return Result([*map(worker.checked, relations)], boxed=False)

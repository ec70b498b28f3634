"""A linear fit worked by hand: the table of sums, and its totals put into the formulas."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise

from derive.handouts.document import (
    Block,
    Chain,
    Detail,
    Let,
    Paragraph,
    Prose,
    Ref,
    Result,
    Step,
    Table,
    prose,
    series,
)
from derive.handouts.example.numerals import DIGITS, Calculator, exactly, numeral, rounded
from derive.handouts.example.tally import Column, Tally
from derive.kernel import Context, Theorem
from derive.kernel.evaluation import exact
from derive.leastsq.model import Model
from derive.leastsq.normal import CLOSED_FORM, System
from derive.leastsq.solution import Elimination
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

LONGEST_TABLE = 20


class Worker:
    """Numbers with names, and checked lines that compute further ones from them.

    Where the numbers are `rough`, no answer is called exact.
    """

    def __init__(self, model: Model, digits: int = DIGITS, rough: bool = False) -> None:
        self.digits, self.rough = digits, rough
        self.definitions: list[Definition] = []
        self.numerals: dict[Sym, Term] = {}
        self.values: dict[Term, Fraction] = {}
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
            top, bottom = (exactly(abs(Calculator(side)({}))) for side in size.children)
            lines.append(neg(Div(top, bottom)) if value < 0 else Div(top, bottom))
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


def shortened(count: int) -> Sequence[int | None]:
    """The rows to print, with `None` for those left out."""
    return range(count) if count <= LONGEST_TABLE else [*range(6), None, *range(count - 3, count)]


def working(
    table: Tally, units: Mapping[Term, str], label: str, digits: int = DIGITS
) -> Iterator[Block]:
    system, worker = table.system, Worker(table.system.problem.model, digits, table.rough)
    if system.sums:
        yield Paragraph("We need")
        yield Let([*system.means, *system.sums])
    yield _sums_table(table, label)
    names = _mean_names(system)
    given = [worker.note(names.get(t, t), exactly(value)) for t, value in table.values.items()]
    renamed = [
        prose("{} for {}", names[t], t) for t in names if not isinstance(t.children[-1], Entry)
    ]
    note = prose(", with {},", series(renamed)) if renamed else ""
    if len(given) > 1:
        yield Paragraph(prose("From {}{} we have", Ref(label), note))
        yield Let(given)
    if len(system.shares) <= CLOSED_FORM:
        yield Paragraph("Put into the solution of the normal equations, these give")
        yield from _closed_form(system, worker, names)
    else:
        yield Paragraph("With the totals put in, the normal equations are")
        yield _equations(table, worker)
    yield from conclusion(worker, table.parameters, units)


def conclusion(
    worker: Worker, values: Mapping[Term, Fraction], units: Mapping[Term, str]
) -> Iterator[Block]:
    yield Paragraph("So the estimates are" if len(values) > 1 else "So the estimate is")
    yield Result([worker.answer(name, value) for name, value in values.items()])
    if measures := [prose("{} is in {}", name, units[name]) for name in values if name in units]:
        yield Paragraph(prose("where {}.", series(measures)))


def _sums_table(table: Tally, label: str) -> Table:
    problem = table.system.problem
    data = [table.column(problem.column(name)) for name in table.data]
    columns: list[Column] = [*data, *(c for c in table.columns.values() if c not in data)]
    caption: Prose = "The sums."
    if not all(column.exact for column in columns):
        caption = "The sums. Each entry is worked out from the data, rounded, and added as printed."
    if table.count > LONGEST_TABLE:
        caption = f"{caption} The totals are over all {table.count} rows."
    return Table(
        [(problem.rows.index,), *((column.summand,) for column in columns)],
        [
            None if k is None else [(number(k + 1),), *((c.style(c.values[k]),) for c in columns)]
            for k in shortened(table.count)
        ],
        caption,
        label,
        ["Total", *((column.style(column.total),) for column in columns)],
    )


def _mean_names(system: System) -> dict[Term, Term]:
    """A name for each bar, so that it can be given its rounded value."""
    means = [centre for centre in system.centres if isinstance(centre, Mean)]
    letter = system.problem.model.letter("M", "A", "mu")
    return {
        mean: replace(mean.body.name, accent="bar")
        if isinstance(mean.body, Entry)
        else replace(letter, sub=str(k))
        for k, mean in enumerate(means, 1)
    }


def _closed_form(system: System, worker: Worker, names: Mapping[Term, Term]) -> Iterator[Chain]:
    tops, bottom = system.right, system.matrix[0][0]
    if len(system.shares) > 1:
        elimination = Elimination(system)
        for definition in (*elimination.cofactors, elimination.determinant):
            yield worker.compute(definition.head, definition.body)
        tops, bottom = elimination.numerators, elimination.determinant.head
    for share, top in zip(system.shares, tops, strict=True):
        yield worker.compute(share.parameter, _unscaled(Div(top, bottom), share.scale), final=True)
    if system.centres:
        *centres, level = (names.get(centre, centre) for centre in system.centres)
        (share,) = (share for share in system.problem.shares if share.column == ONE)
        value = add(level, *map(neg, map(mul, system.unknowns, centres)))
        yield worker.compute(share.parameter, _unscaled(value, share.scale), final=True)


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
    relations = [
        Relation(
            add(*map(mul, (exactly(table.value(entry)) for entry in row), system.unknowns)),
            "=",
            exactly(table.value(right)),
        )
        for row, right in zip(system.matrix, system.right, strict=True)
    ]
    return Result([*map(worker.checked, relations)], boxed=False)

"""A different small data set for each student, and the teacher's key to them all."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from math import isqrt
from random import Random

from derive.errors import DeriveError
from derive.handouts.document import Block, Heading, Prose, Table, prose
from derive.handouts.example.answers import Answer
from derive.handouts.example.datasets import Inventor, Unpleasant
from derive.handouts.example.numerals import as_typed, numeral
from derive.handouts.example.parts import Example
from derive.handouts.example.tally import Tally, way_back
from derive.handouts.example.working import axes_of
from derive.handouts.figures import with_unit
from derive.terms import Term, number

Rows = Sequence[Sequence[Prose]]

MAX_VARIANTS = 1000
_PATIENCE = 4000  # draws in a row that give nothing new
_RESTLESS = 150  # of those, before larger numbers are allowed


def variants(pattern: Example, inventor: Inventor, count: int, seed: int) -> list[Example]:
    """Examples like the pattern, with different answers. A larger count only adds to a smaller."""
    model, form = pattern.model, pattern.first_form
    if not model.is_linear and not form:
        raise DeriveError(f"{model} has no linear form, so no variant can be worked by hand")
    if not 1 <= count <= MAX_VARIANTS:
        raise DeriveError(f"the number of variants is from 1 to {MAX_VARIANTS}")
    random, found, misses, reach = Random(str(seed)), dict[object, Example](), 0, 5
    while len(found) < count:
        misses += 1
        reach = max(reach + (misses % _RESTLESS == 0), isqrt(len(found)))
        if misses > _PATIENCE:
            raise DeriveError(
                f"{model}: found only {len(found)} data sets fit to work by hand. "
                "Give some data to imitate with --data"
            )
        with suppress(Unpleasant, DeriveError):
            sample, truth = inventor.draw(random, reach)
            example = replace(pattern, sample=sample, form=form.name if form else "")
            values = (table := example.tally(form)).parameters
            if form:
                values = way_back(form, values)
                if not inventor.is_near(values, truth, sample):
                    raise Unpleasant
            if (key := tuple(map(numeral, values.values()))) not in found:
                pattern = replace(pattern, centred=bool(table.system.centres))  # one key for all
                found[key], misses = replace(example, centred=pattern.centred), 0
    return list(found.values())


def key(examples: Sequence[Example]) -> Iterator[Block]:
    form = examples[0].first_form
    tables: list[Tally] = [example.tally(form) for example in examples]
    answers = [e.answers(table, form) for e, table in zip(examples, tables, strict=True)]
    problem = tables[0].system.problem

    def table(
        header: Sequence[Prose], variants: Iterable[Rows], caption: Prose, stub: int = 1
    ) -> Table:
        """Each variant's number stands beside the first of its rows."""
        rows = [
            [(number(k),) * (j == 0), *row]
            for k, own in enumerate(variants, 1)
            for j, row in enumerate(own)
        ]
        return Table(["Variant", *header], rows, caption, stub=stub)

    def cell(value: float | None) -> Prose:
        """A dash stands where a mistake leads to the right answer, or to none."""
        return "–" if value is None else (numeral(as_typed(float(f"{value:.12g}"))),)

    def right(table: Tally, row: Sequence[Answer]) -> Rows:
        return [[*((numeral(table.parameters[k]),) for k in line), *(cell(a.value) for a in row)]]

    def wrong(row: Sequence[Answer]) -> Rows:
        slips = dict.fromkeys(slip for answer in row for slip in answer.mistakes)
        return [[slip, *(cell(answer.mistakes.get(slip)) for answer in row)] for slip in slips]

    yield Heading("Key to the variants")
    line: Sequence[Term] = problem.model.parameters if form else ()
    names = [answer.heading for answer in answers[0]]
    source = prose(", from the line of {} against {}", form.y, form.x) if form else ()
    errors = " SE is the standard error." * any(answer.is_error for answer in answers[0])
    caption = prose("The answers{}.{}", source, errors)
    yield table([*((name,) for name in line), *names], map(right, tables, answers), caption)
    for is_error, what in enumerate(("estimates", "standard errors")):
        chosen = [[answer for answer in row if answer.is_error == is_error] for row in answers]
        if any(mistakes := list(map(wrong, chosen))):
            header: list[Prose] = ["Mistake", *(answer.heading for answer in chosen[0])]
            yield table(header, mistakes, f"The {what} that the usual mistakes lead to.", stub=2)
    system = tables[0].system
    if sums := [*system.centres, *(named.body for named in system.sums)]:
        axes = prose(", with {}", named) if (named := axes_of(tables[0])) else ()
        totals = ([[(numeral(t.unrounded.value(name), 6),) for name in sums]] for t in tables)
        yield table(
            [(name,) for name in sums],
            totals,
            prose("The sums{}, for finding other mistakes.", axes),
        )
    data: list[Rows] = [
        [
            [
                with_unit(name, (name in e.columns and e.columns[name].unit) or ""),
                *((v,) for v in cells.values()),
            ]
            for name, cells in e.printed(problem).items()
        ]
        for e in examples
    ]
    places = [(number(k),) for k in range(1, len(data[0][0]))]
    yield table(["", *places], data, "The data.", stub=2)

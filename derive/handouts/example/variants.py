"""A different small data set for each student, and the teacher's key to them all."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from math import isqrt
from random import Random

from derive.errors import DeriveError
from derive.handouts.document import Block, Heading, Prose, Table, prose, series
from derive.handouts.example.datasets import Inventor, Unpleasant
from derive.handouts.example.numerals import as_typed, numeral
from derive.handouts.example.parts import Example
from derive.handouts.example.tally import Tally, way_back
from derive.terms import Term, number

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
            values = example.tally(form).parameters
            if form:
                values = way_back(form, values)
                if not inventor.is_near(values, truth, sample):
                    raise Unpleasant
            if (key := tuple(map(numeral, values.values()))) not in found:
                found[key], misses = example, 0
    return list(found.values())


def key(examples: Sequence[Example]) -> Iterator[Block]:
    form = examples[0].first_form
    tables: list[Tally] = [example.tally(form) for example in examples]
    answers = [e.answers(table, form) for e, table in zip(examples, tables, strict=True)]
    problem = tables[0].system.problem

    def table(header: Sequence[Prose], rows: Sequence[Sequence[Prose]], caption: Prose) -> Table:
        numbered = [[(number(k),), *row] for k, row in enumerate(rows, 1)]
        return Table(["Variant", *header], numbered, caption)

    def cell(value: float | None) -> Prose:
        """A dash stands where a mistake leads to the right answer, or to none."""
        return "–" if value is None else (numeral(as_typed(float(f"{value:.12g}"))),)

    yield Heading("Key to the variants")
    line: Sequence[Term] = problem.model.parameters if form else ()
    yield table(
        [*((name,) for name in line), *(answer.words for answer in answers[0])],
        [
            [*((numeral(t.parameters[name]),) for name in line), *(cell(a.value) for a in row)]
            for t, row in zip(tables, answers, strict=True)
        ],
        prose("The answers, from the line of {} against {}.", form.y, form.x)
        if form
        else "The answers.",
    )
    slips = {(slip, k): a for row in answers for k, a in enumerate(row) for slip in a.mistakes}
    for slip in dict.fromkeys(slip for slip, _ in slips):
        places = sorted(k for other, k in slips if other == slip)
        yield table(
            [slips[slip, k].words for k in places],
            [[cell(row[k].mistakes.get(slip)) for k in places] for row in answers],
            f"What a usual mistake leads to: {slip}.",
        )
    if sums := [t for t in tables[0].values if t not in (problem.rows.upper, problem.strength)]:
        rows = [[(numeral(t.values[name], 6),) for name in sums] for t in tables]
        yield table([(name,) for name in sums], rows, "The sums, for finding other mistakes.")
    printed = [example.printed(problem) for example in examples]
    yield table(
        [(name,) for name in printed[0]],
        [[series(column.values(), "; ", "; ") for column in data.values()] for data in printed],
        "The data.",
    )

"""A different small data set for each student, and the teacher's key to them all."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from math import isqrt
from random import Random
from typing import NamedTuple

from derive.errors import DeriveError
from derive.fitting.sample import Sample
from derive.handouts.document import Block, Heading, Prose, Table, prose, series
from derive.handouts.example.inventing import Inventor, Unpleasant
from derive.handouts.example.numerals import DATA_DIGITS, Style, numeral
from derive.handouts.example.parts import Example, workable_forms
from derive.handouts.example.tally import Tally, way_back
from derive.leastsq.model import Model
from derive.terms import Term, number

MAX_VARIANTS = 1000
_PATIENCE = 4000  # draws in a row that give nothing new
_RESTLESS = 150  # of those, before larger numbers are allowed


class Variant(NamedTuple):
    example: Example
    table: Tally
    answers: dict[Term, Fraction]


class Variants:
    """Data sets with different answers. A larger count only adds to those of a smaller one."""

    def __init__(
        self,
        model: Model,
        like: Sample | None,
        weighted: bool = False,
        centred: bool = False,
        penalty: float = 0,
    ) -> None:
        model.require_fixed_size()
        forms = [] if model.is_linear else workable_forms(model)
        if not model.is_linear and not forms:
            raise DeriveError(f"{model} has no linear form, so no variant can be worked by hand")
        self.model, self.centred, self.penalty = model, centred, penalty
        self.form = forms[0] if forms else None
        self.inventor = Inventor(model, like, weighted)

    def drawn(self, count: int, seed: int) -> list[Variant]:
        if not 1 <= count <= MAX_VARIANTS:
            raise DeriveError(f"the number of variants is from 1 to {MAX_VARIANTS}")
        random, found, misses = Random(str(seed)), dict[object, Variant](), 0
        reach = 5
        while len(found) < count:
            misses += 1
            reach = max(reach + (misses % _RESTLESS == 0), isqrt(len(found)))
            if misses > _PATIENCE:
                raise DeriveError(
                    f"{self.model}: found only {len(found)} data sets fit to work by hand. "
                    "Give some data to imitate with --data"
                )
            with suppress(Unpleasant, DeriveError):
                variant = self._solved(*self.inventor.draw(random, reach))
                if (key := tuple(map(numeral, variant.answers.values()))) not in found:
                    found[key], misses = variant, 0
        return list(found.values())

    def _solved(self, sample: Sample, truth: dict[Term, Fraction]) -> Variant:
        example = Example(self.model, sample, self.centred, self.penalty)
        table = example.tally(self.form)
        if not self.form:
            return Variant(example, table, table.parameters)
        answers = way_back(self.form, table.parameters)
        if any(abs(answers[name] - value) > abs(value) / 4 for name, value in truth.items()):
            raise Unpleasant
        return Variant(example, table, answers)

    def question(self, variant: Variant) -> Iterator[Block]:
        example = variant.example
        yield from example.setting("Your data")
        yield example.question(self.form)

    def key(self, variants: Sequence[Variant]) -> Iterator[Block]:
        first = variants[0].table
        problem = first.system.problem
        line = problem.model.parameters if self.form else ()
        names = [*line, *variants[0].answers]
        sums = [term for term in first.values if term not in (problem.rows.upper, problem.strength)]

        def table(header: Sequence[Term], rows: Sequence[Sequence[Prose]], caption: Prose) -> Table:
            numbered = [[(number(k),), *row] for k, row in enumerate(rows, 1)]
            return Table(["Variant", *((term,) for term in header)], numbered, caption)

        yield Heading("Key to the variants")
        values = ([(v.table.parameters | v.answers)[name] for name in names] for v in variants)
        form = self.form
        fitted = prose(", from the line of {} against {}", form.y, form.x) if form else ()
        rows: list[list[Prose]] = [[(numeral(value),) for value in row] for row in values]
        yield table(names, rows, prose("The answers{}.", fitted))
        if sums:
            rows = [[(numeral(v.table.values[name], 6),) for name in sums] for v in variants]
            yield table(sums, rows, "The sums, for finding where a student went wrong.")
        rows = [list(map(_listed, v.example.data(problem).values())) for v in variants]
        yield table([*first.rows.data], rows, "The data.")


def _listed(column: Sequence[Decimal]) -> Prose:
    return series(map(Style.of(column, DATA_DIGITS), column), ", ")

"""The readings that are left open once a formula is a term. They can only withhold a verdict."""

from collections.abc import Iterator, Sequence

from derive.kernel import Context, Counterexample, exact
from derive.reading import Reading, variations
from derive.search.describe import sentence
from derive.search.layout import made_whole
from derive.terms import (
    LOG_BASE,
    ONE,
    E,
    Given,
    Pow,
    Relation,
    Sym,
    constant,
    number,
)
from derive.verifying.assumptions import spreads
from derive.verifying.repairs import numeral
from derive.verifying.verdicts import Verdict


def rivals(verdict: Verdict) -> Iterator[Reading]:
    """First the doubts, which have only words, and then the claim under further givens."""
    context, failure = verdict.context, verdict.failure
    assert context
    for statement in [failure.statement] if failure else verdict.statements:
        for doubt in variations(statement, context):
            yield Reading(words=doubt.words, rivals=doubt.odds.unsettles)
    if failure:
        for of_the_point in (_past_the_data, _rounded):
            yield from (Reading(words=words) for words in of_the_point(failure, context))
        for unsaid, words in _unsaid(failure, context):
            yield Reading(verdict.statements, (*verdict.givens, *unsaid), words)


def _unsaid(failure: Counterexample, context: Context) -> Iterator[tuple[Sequence[Given], str]]:
    """The givens that an author may take for granted."""
    for name in map(made_whole, context.conditions):
        if isinstance(name, Sym) and (constant(failure.point.get(name, ONE)) or 0) < 1:
            words = f"it may hold for {name} ≥ 1, but it fails {sentence(failure)}"
            yield [Relation(name, "≥", ONE)], words
    if signs := spreads(failure, context):
        yield (
            signs,
            f"it may hold if {' and '.join(map(str, signs))}: a square leaves the sign open",
        )
    for base in (E, number(10)) if LOG_BASE in failure.point else ():
        words = f"it may hold if \\log has base {base}: set the base, or write it out"
        yield [Relation(LOG_BASE, "=", base)], words


def _past_the_data(failure: Counterexample, context: Context) -> Iterator[str]:
    given = {column.name: len(column.values) for column in context.data}
    for name, rows in (cell for cell in failure.point if isinstance(cell, tuple)):
        if name in given and (name, rows) not in context.values:
            yield f"it needs row {rows[0]} of {name}, whose data have {given[name]} rows"


def _rounded(failure: Counterexample, context: Context) -> Iterator[str]:
    """A number after ≈ may show fewer digits than it is written with: 12000, or 10³."""
    right = failure.statement.right
    if failure.statement.op != "≈" or not (value := exact(right)):
        return
    size, digits = numeral(right), str(abs(value))
    if (size and not size.places) or isinstance(right, Pow):
        unit = 10 ** (len(digits) - len(digits.rstrip("0")))
        if not size or 2 * abs(failure.left - failure.right) <= unit:
            yield r"its last zeros may be rounding: show the digits, as in 1.2 \times 10^4"

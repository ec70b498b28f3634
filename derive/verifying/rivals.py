"""The readings that are left open once a formula is a term. They can only withhold a verdict."""

from collections.abc import Iterator

from derive.kernel import Context, Counterexample
from derive.kernel.evaluation import exact
from derive.reading import Reading
from derive.search import follows
from derive.search.layout import made_whole
from derive.search.subterms import subterms
from derive.terms import (
    LOG_BASE,
    ONE,
    ZERO,
    Binder,
    Derivative,
    E,
    Matrix,
    Num,
    Pow,
    Relation,
    Sym,
    constant,
    number,
)
from derive.verifying.assumptions import moving_laws, spreads, values_of_a_variable
from derive.verifying.counting import at_zero
from derive.verifying.edges import failure_on_an_edge
from derive.verifying.repairs import numeral
from derive.verifying.varying import identities, ties
from derive.verifying.verdicts import Verdict


def rivals(verdict: Verdict) -> Iterator[Reading]:
    context, failure = verdict.context, verdict.failure
    assert context
    for statement in [failure.statement] if failure else verdict.statements:
        yield from (Reading(words=words) for words in moving_laws(statement, context))
        yield from (Reading(words=words) for words in ties(statement, context))
        if not failure and (edge := failure_on_an_edge(statement, context)):
            yield Reading(words=edge)
        yield from (
            Reading(words=words) for words in (() if failure else at_zero(statement, context))
        )
    if failure:
        for doubt in (_past_the_data, _negative, _rounded):
            yield from (Reading(words=words) for words in doubt(failure, context))
        yield from (Reading(words=words) for words in identities(failure.statement, context))
        yield from (Reading(words=words) for words in _unmoved(failure.statement, context))
        for name in filter(None, map(made_whole, context.conditions)):
            if isinstance(name, Sym) and (constant(failure.point.get(name, ONE)) or 0) < 1:
                words = f"it may hold for {name} ≥ 1, but it fails {verdict.reason}"
                yield Reading(
                    verdict.statements, (*verdict.givens, Relation(name, "≥", ONE)), words
                )
        yield from (Reading(words=w) for w in values_of_a_variable(failure.statement, context))
        if signs := spreads(failure, context):
            words = f"it may hold if {' and '.join(map(str, signs))}: a square leaves the sign open"
            yield Reading(verdict.statements, (*verdict.givens, *signs), words)
        for base in (E, number(10)) if LOG_BASE in failure.point else ():
            givens = (*verdict.givens, Relation(LOG_BASE, "=", base))
            words = f"it may hold if \\log has base {base}: set the base, or write it out"
            yield Reading(verdict.statements, givens, words)


def _unmoved(statement: Relation, context: Context) -> Iterator[str]:
    """Nobody takes the gradient of what does not depend on its variable."""
    for term in subterms(Derivative, statement, *context.definitions):
        if subterms(Matrix, term):
            names = context.meaning.held(term).unfold(term.body).free
            for variable in term.variables:
                own = {m.name for m in subterms(Matrix, variable)} or variable.free
                if names.isdisjoint(own):
                    yield f"nothing says how {term.body} depends on {variable}: define it"


def _past_the_data(failure: Counterexample, context: Context) -> Iterator[str]:
    given = {column.name: len(column.values) for column in context.data}
    for name, rows in (cell for cell in failure.point if isinstance(cell, tuple)):
        if name in given and (name, rows) not in context.values:
            yield f"it needs row {rows[0]} of {name}, whose data have {given[name]} rows"


def _negative(failure: Counterexample, context: Context) -> Iterator[str]:
    """After `s² = Σ …`, most authors mean the s that is not negative."""
    for h in context.hypotheses:
        match h:
            case Relation(Pow(Sym() as name, Num(2)), "=", body) if subterms(Binder, body):
                signed = context.given(Relation(name, "≥", ZERO))
                if name in failure.statement.free and follows(failure.statement, signed):
                    yield f"it holds if {name} ≥ 0, but {name}² leaves the sign open: give it"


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

"""Judging one claim under its givens."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any

from derive.errors import DeriveError
from derive.formulas import as_latex
from derive.kernel import Context, Counterexample, Theorem, budget
from derive.reading import Reading, Unreadable, read_claim
from derive.search import Proof, Undecided, decide, follows
from derive.search.deciding import SECONDS, WORK
from derive.search.describe import sentence
from derive.search.layout import counting_entry
from derive.search.subterms import subterms
from derive.search.unknowns import identities
from derive.terms import (
    LOG_BASE,
    ONE,
    ZERO,
    Binder,
    Data,
    Definition,
    E,
    Entry,
    Given,
    Num,
    Pow,
    Relation,
    Sum,
    Sym,
    constant,
    number,
)
from derive.verifying.counting import at_zero
from derive.verifying.dependence import hidden_dependences, with_models_as_equations
from derive.verifying.powers import other_bases
from derive.verifying.repairs import numeral, suggest
from derive.verifying.verdicts import Status, Verdict

FEW_ROWS = 4


def verify(
    claim: Any,
    given: Any = (),
    log_base: Any = None,
    *,
    around: Iterable[str] = (),
    work: int | None = None,
) -> Verdict:
    """Prove a formula or refute it, under definitions, hypotheses and data.

    Each is LaTeX or SymPy. `around` are formulas that only show what the names stand for. `work`
    caps the search, in units of about a microsecond.

    >>> str(verify("(a + b)^2 = a^2 + b^2").status)
    'refuted'
    """
    several = isinstance(given, Iterable) and not isinstance(given, str | bytes)
    givens = [as_latex(item, "a given") for item in (given if several else [given])]
    base = None if log_base is None else as_latex(log_base, "the base of the logarithm")
    readings = read_claim(as_latex(claim, "a claim", signs=True), givens, base, around)
    try:
        with nullcontext() if work is None else budget(work):
            return weigh(readings)
    except Unreadable as error:
        return Verdict(Status.UNREADABLE, reason=str(error))


def weigh(readings: Iterable[Reading], using: Sequence[Theorem] = ()) -> Verdict:
    """The verdict on the likeliest reading, if each reading that could unsettle it agrees."""
    readings = iter(readings)
    first = next(readings)
    verdict = judge(first.statements, first.givens, using)
    for rival in readings if verdict.status in (Status.PROVED, Status.REFUTED) else ():
        if verdict.status in rival.rivals:
            other = judge(rival.statements, rival.givens, using)
            if other.status != verdict.status:
                verdict = Verdict(Status.UNDECIDED, first.statements, rival.words)
                break
    return replace(verdict, givens=tuple(first.givens))


def judge(
    statements: Sequence[Relation],
    givens: Sequence[Given],
    using: Sequence[Theorem] = (),
    repair: bool = True,
) -> Verdict:
    """Proved if every statement is, and refuted if one is."""
    verdict = partial(Verdict, statements=tuple(statements))
    theorems: list[Theorem] = []
    reasons = [] if statements else ["it states nothing"]
    try:
        with budget(WORK, SECONDS):
            context = _context(statements, givens)
        for statement in statements:
            match _decide(statement, context, using):
                case Proof(theorem):
                    theorems.append(theorem)
                case Undecided(reason):
                    reasons.append(reason)
                case failure:
                    refuted = verdict(Status.REFUTED, reason=sentence(failure), failure=failure)
                    search = partial(suggest, context, failure, partial(_provable, context))
                    return replace(refuted, repair=search) if repair else refuted
    except DeriveError as error:
        reasons.append(str(error))
    except RecursionError:
        reasons.append("its definitions nest too deeply")
    if reasons:
        return verdict(Status.UNDECIDED, reason=reasons[0])
    return verdict(Status.PROVED, theorems=tuple(theorems))


def _decide(
    statement: Relation, context: Context, using: Sequence[Theorem] = ()
) -> Proof | Counterexample | Undecided:
    """The search's outcome, unless it may come from something that the author left unsaid."""
    outcome = decide(statement, context, using)
    if isinstance(outcome, Counterexample):
        return _confirmed(outcome, context)
    if isinstance(outcome, Proof):
        dependences = hidden_dependences(statement, context, proved=True)
        others = chain(other_bases(statement, context), at_zero(statement, context))
        if doubt := next(chain(dependences, others), None):
            return Undecided(doubt)
    return outcome


def _provable(context: Context, statement: Relation) -> bool:
    return isinstance(_decide(statement, context), Proof)


def _context(statements: Sequence[Relation], givens: Sequence[Given]) -> Context:
    """The givens, at values where everything that is written is defined."""
    givens = _with_open_counts(statements, with_models_as_equations(statements, givens))
    if any(LOG_BASE in item.free for item in (*statements, *givens)):
        givens = [*givens, Relation(LOG_BASE, ">", ONE)]
    scalars = (g.head for g in givens if isinstance(g, Definition) and isinstance(g.head, Sym))
    context = Context(givens).about(*scalars, *statements)
    return context.given(*_group_sizes(context, subterms(Sum, *statements, *givens)))


def _group_sizes(context: Context, sums: Iterable[Sum]) -> Iterator[Relation]:
    """A sum's upper limit is positive, also where it is an entry such as nᵢ."""
    columns = {s.over.upper.name for s in sums if isinstance(s.over.upper, Entry)}
    for condition in context.conditions if columns else ():
        if (entry := counting_entry(condition)) and entry.name in columns:
            yield Relation(entry, "≥", ONE, condition.rows)


def _with_open_counts(statements: Sequence[Relation], givens: Sequence[Given]) -> Sequence[Given]:
    """Without data, `n = 250` is better kept as a hypothesis than used to write out every sum."""
    if any(isinstance(given, Data) for given in givens):
        return givens
    limits = {binder.over.upper for binder in subterms(Binder, *statements, *givens)}
    return [
        Relation(g.head, "=", g.body)
        if isinstance(g, Definition) and g.head in limits and (constant(g.body) or 0) > FEW_ROWS
        else g
        for g in givens
    ]


def _confirmed(failure: Counterexample, context: Context) -> Counterexample | Undecided:
    """The failure, unless something that the author took for granted explains it."""
    if reason := next(hidden_dependences(failure.statement, context, proved=False), None):
        return Undecided(reason)
    if reason := next(chain(_past_the_data(failure, context), _negative(failure, context)), None):
        return Undecided(reason)
    if reason := next(identities(failure.statement, context), None):
        return Undecided(reason)
    if failure.statement.op == "≈" and _may_be_rounded(failure):
        return Undecided(r"its last zeros may be rounding: show the digits, as in 1.2 \times 10^4")
    for base in (E, number(10)) if LOG_BASE in failure.point else ():
        outcome = decide(failure.statement, context.given(Relation(LOG_BASE, "=", base)))
        if isinstance(outcome, Proof):
            return Undecided(f"it holds if \\log has base {base}: set the base, or write it out")
        if isinstance(outcome, Undecided):
            return outcome
        failure = outcome
    return failure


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


def _may_be_rounded(failure: Counterexample) -> bool:
    """Whether the right side is a whole number that is correct but for its last zeros."""
    size = numeral(failure.statement.right)
    if size is None or size.places or not size.value:
        return False
    digits = str(size.value)
    return bool(
        2 * abs(failure.left - failure.right) <= 10 ** (len(digits) - len(digits.rstrip("0")))
    )

"""Judging one claim under its givens."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial

from derive.errors import DeriveError
from derive.kernel import Context, Counterexample, Theorem, budget
from derive.reading import Unreadable, read_problem
from derive.search import Proof, Undecided, decide, describe, follows
from derive.search.deciding import SECONDS, WORK
from derive.terms import (
    LOG_BASE,
    ONE,
    Binder,
    Data,
    Definition,
    E,
    Given,
    Neg,
    Num,
    Relation,
    Sym,
    constant,
    number,
)
from derive.verifying.dependence import hidden_dependences, with_models_as_equations
from derive.verifying.powers import other_bases
from derive.verifying.repairs import suggest
from derive.verifying.verdicts import Status, Verdict

FEW_ROWS = 4


def verify(claim: str, given: Iterable[str] = (), log_base: str | None = None) -> Verdict:
    """Prove a formula in LaTeX or refute it, under definitions, hypotheses and data."""
    try:
        problem = read_problem(claim, [given] if isinstance(given, str) else list(given), log_base)
    except Unreadable as error:
        return Verdict(Status.UNREADABLE, reason=str(error))
    return replace(judge(problem.statements, problem.givens), givens=tuple(problem.givens))


def judge(
    statements: Sequence[Relation],
    givens: Sequence[Given],
    using: Sequence[Theorem] = (),
    repair: bool = True,
) -> Verdict:
    """Proved if every statement is, and refuted if one is."""
    verdict = partial(Verdict, statements=tuple(statements))
    theorems: list[Theorem] = []
    doubts: list[str] = []
    try:
        with budget(WORK, SECONDS):
            context = _context(statements, givens)
        for statement in statements:
            outcome = decide(statement, context, using)
            if isinstance(outcome, Counterexample):
                outcome = _confirmed(outcome, context)
            if isinstance(outcome, Counterexample):
                refuted = verdict(
                    Status.REFUTED, reason=describe.sentence(outcome), failure=outcome
                )
                search = partial(suggest, context, outcome, partial(_provable, context))
                return replace(refuted, repair=search) if repair else refuted
            if isinstance(outcome, Proof):
                theorems.append(outcome.theorem)
                doubts += hidden_dependences(statement, context, proved=True)
                doubts += other_bases(statement, context)
            else:
                doubts.append(outcome.reason)
    except DeriveError as error:
        doubts.append(str(error))
    except RecursionError:
        doubts.append("its definitions nest too deeply")
    if doubts:
        return verdict(Status.UNDECIDED, reason=doubts[0])
    return verdict(Status.PROVED, theorems=tuple(theorems))


def _provable(context: Context, statement: Relation) -> bool:
    return follows(statement, context) and isinstance(decide(statement, context), Proof)


def _context(statements: Sequence[Relation], givens: Sequence[Given]) -> Context:
    """The givens, at values where everything that is written is defined."""
    givens = _with_open_counts(statements, with_models_as_equations(statements, givens))
    if any(LOG_BASE in item.free for item in (*statements, *givens)):
        givens = [*givens, Relation(LOG_BASE, ">", ONE)]
    scalars = (g.head for g in givens if isinstance(g, Definition) and isinstance(g.head, Sym))
    return Context(givens).about(*scalars, *statements)


def _with_open_counts(statements: Sequence[Relation], givens: Sequence[Given]) -> Sequence[Given]:
    """Without data, `n = 250` is better kept as a hypothesis than used to write out every sum."""
    if any(isinstance(given, Data) for given in givens):
        return givens
    terms = (t for item in (*statements, *givens) for term in item.terms for t in term.walk())
    limits = {term.over.upper for term in terms if isinstance(term, Binder)}
    return [
        Relation(g.head, "=", g.body)
        if isinstance(g, Definition) and g.head in limits and (constant(g.body) or 0) > FEW_ROWS
        else g
        for g in givens
    ]


def _confirmed(failure: Counterexample, context: Context) -> Counterexample | Undecided:
    """A failure counts only if it does not come from something that the author left unsaid."""
    if reason := next(hidden_dependences(failure.statement, context, proved=False), None):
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


def _may_be_rounded(failure: Counterexample) -> bool:
    """Whether the right side is a whole number that is correct but for its last zeros."""
    shown = failure.statement.right
    size = shown.arg if isinstance(shown, Neg) else shown
    if not isinstance(size, Num) or size.places or not size.value:
        return False
    digits = str(size.value)
    return bool(
        2 * abs(failure.left - failure.right) <= 10 ** (len(digits) - len(digits.rstrip("0")))
    )

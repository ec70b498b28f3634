"""Judging one claim: each of its plausible readings, in one loop."""

from collections.abc import Iterable, Sequence
from contextlib import nullcontext, suppress
from dataclasses import replace
from itertools import chain, islice, takewhile, tee
from typing import Any

from derive.errors import DeriveError, Rejected
from derive.formulas import as_latex
from derive.kernel import Counterexample, Exhausted, Theorem, budget, rules, to_be_met
from derive.reading import Reading, Unreadable, read_claim
from derive.search import Cause, Proof, Undecided, decide
from derive.search.deciding import SECONDS, WORK
from derive.search.describe import sentence
from derive.terms import Given, Relation
from derive.verifying.cases import other_cases
from derive.verifying.contexts import context_for
from derive.verifying.rivals import rivals
from derive.verifying.verdicts import Status, Verdict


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


def judge(
    statements: Sequence[Relation], givens: Sequence[Given], using: Sequence[Theorem] = ()
) -> Verdict:
    """The verdict on statements that are already terms."""
    return weigh([Reading(tuple(statements), tuple(givens))], using)


def weigh(readings: Iterable[Reading], using: Sequence[Theorem] = ()) -> Verdict:
    """The verdict on the likeliest reading, if each reading that could unsettle it agrees."""
    readings = iter(readings)
    return _weighed(_verdict(next(readings), using), readings, using)


def glance(readings: Iterable[Reading], is_step: bool) -> Verdict:
    """A proof as `weigh` gives it. A failure is only withheld, and the other readings are spared.

    That a step of a derivation is true under another reading can be evidence for that reading.
    """
    readings = iter(readings)
    verdict = _verdict(first := next(readings), (), plainly=False)
    if verdict.status == Status.PROVED:
        readings, others = tee(readings)
        literal = (o for o in takewhile(lambda o: o.evident, others) if not o.is_usual)
        with suppress(Exhausted):  # it may have no need of the customary meaning
            for reading in islice(literal, first.is_usual):
                if (plain := _verdict(reading, (), plainly=False)).status == Status.PROVED:
                    verdict = plain
        return _weighed(verdict, readings, ())
    if is_step and (verdict.failure or verdict.cause in (Cause.MEANING, Cause.VACUOUS)):
        with suppress(Exhausted):
            for reading in takewhile(lambda reading: reading.evident, readings):
                if (other := glance([reading], False)).status == Status.PROVED:
                    return other
                if verdict.cause and other.withheld:
                    verdict = other.withheld
    return _doubted(verdict, verdict.reason) if verdict.failure else verdict


def _weighed(verdict: Verdict, others: Iterable[Reading], using: Sequence[Theorem]) -> Verdict:
    if verdict.status == Status.UNDECIDED:
        return verdict
    try:
        settled = _unless_doubted(verdict, chain(others, rivals(verdict)), using)
        return _in_every_case(settled) if settled.status == Status.PROVED else settled
    except Exhausted as error:
        return replace(_doubted(verdict, str(error)), cause=Cause.BUDGET, withheld=None)


def _in_every_case(proved: Verdict) -> Verdict:
    assert proved.context
    if isinstance(found := other_cases(proved.statements, proved.context), Undecided):
        return replace(_doubted(proved, found.reason), cause=found.cause)
    return replace(proved, cases=tuple(found))


def _doubted(verdict: Verdict, words: str) -> Verdict:
    return Verdict(
        Status.UNDECIDED, verdict.statements, words, verdict.givens,
        cause=Cause.READINGS, withheld=verdict if verdict.failure else None,
    )  # fmt: skip


def _unless_doubted(
    verdict: Verdict, others: Iterable[Reading], using: Sequence[Theorem]
) -> Verdict:
    words = None
    for rival in others:
        if verdict.status.value not in rival.rivals:
            continue
        if (other := _verdict(rival, using, plainly=False).status) != verdict.status:
            words = words or rival.words
            # No edit that proves the claim would be evidence against such a rival.
            is_firm = "proved" in rival.rivals or rival.turns_signs
            if Status.PROVED in (other, verdict.status) or is_firm:
                return replace(_doubted(verdict, words), withheld=None)
    return verdict if words is None else _doubted(verdict, words)


def _verdict(reading: Reading, using: Sequence[Theorem], plainly: bool = True) -> Verdict:
    """Proved if the kernel holds a theorem for each statement, and refuted if it passes a point.

    This function is trusted. What the search hands over is checked to be about this very claim.
    """
    statements, theorems = tuple(reading.statements), list[Theorem]()
    verdict = Verdict(Status.UNDECIDED, statements, givens=tuple(reading.givens), read=reading)
    reasons = [] if statements else [Undecided("it states nothing", Cause.MEANING)]
    try:
        with budget(WORK, SECONDS):
            context = context_for(statements, reading.givens).about(*(t.statement for t in using))
        for statement in statements:
            match decide(statement, context, using, plainly):
                case Proof(theorem, witness) if witness.meets(to_be_met(theorem, context)):
                    theorems.append(rules.restate(context, statement, theorem))
                case Counterexample() as failure if failure.refutes(statement, context):
                    refuted = replace(verdict, status=Status.REFUTED, reason=sentence(failure))
                    return replace(refuted, failure=failure, context=context)
                case Undecided() as outcome:
                    reasons.append(outcome)
                case _:
                    raise Rejected("the search answered another question")
    except DeriveError as error:
        reasons.append(Undecided.by(error))
    except RecursionError:
        reasons.append(Undecided("its definitions nest too deeply", Cause.BUDGET))
    if reasons:
        return replace(verdict, reason=reasons[0].reason, cause=reasons[0].cause)
    verdict = replace(verdict, reason=reading.caveat)
    return replace(verdict, status=Status.PROVED, theorems=tuple(theorems), context=context)

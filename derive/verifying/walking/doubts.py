"""A counterexample refutes a line only if the text has not said something that would rule it out.

Words can say more than we follow, so a failing line is undecided wherever they may have. Most such
doubts end if one small edit makes the line provable as it stands: then it is a slip.
"""

from collections.abc import Iterator
from dataclasses import replace

from derive.reading import doubts as second_readings
from derive.search.subterms import subterms
from derive.terms import (
    LOG_BASE,
    ZERO,
    Add,
    Apply,
    Binder,
    Derivative,
    Entry,
    Relation,
    Sym,
    Term,
    constant,
)
from derive.verifying.prose import cues, descriptions, phrases
from derive.verifying.prose.cues import Cue
from derive.verifying.prose.sentences import Statement
from derive.verifying.verdicts import Status, Verdict
from derive.verifying.walking.judging import Judge
from derive.verifying.walking.names import Names, names_in, spelt
from derive.verifying.walking.roles.scene import PLAIN

_CONDITION = 'it fails in general, but it may be a condition: say "if" or "assume", or mark it'
_NEW_MEANING = 'it fails, but it may give its left side a new meaning: say "now let", or mark it'


def weighed(
    judge: Judge, verdict: Verdict, varied: Term | None, words: Statement | None
) -> Verdict:
    """The verdict that stands. `words` is the statement, if this is its first link."""
    if verdict.status is not Status.REFUTED:
        return verdict
    (claim,) = verdict.statements
    if words and not varied and (proved := _as_said(judge, claim, words)):
        return proved
    reason = _unexplained(judge, claim) or (_all_but_true(judge, claim, words) if words else None)
    if not reason and (reason := next(_doubts(judge, claim, varied, words), None)):
        reason = None if verdict.suggestion else reason
    return Verdict(Status.UNDECIDED, (claim,), reason) if reason else verdict


def _as_said(judge: Judge, claim: Relation, words: Statement) -> Verdict | None:
    """ "The best line passes through the centroid" needs no talk of derivatives."""
    said = f"{words.since} {words.trail}"
    slopes = _slopes(judge, claim) if phrases.BEST.search(said) or phrases.ZERO.search(said) else []
    if slopes and (proved := judge.proof(claim, slopes)):
        judge.optimum.settle()
        return proved
    return _as_a_root(judge, claim) if words.cue is Cue.AT else None


def _as_a_root(judge: Judge, claim: Relation) -> Verdict | None:
    """A proof that the derivative vanishes at `x = …`, which need not be its only root."""
    variable = judge.optimum.variable_for(claim.left) if claim.op == "=" else None
    vanishing = judge.optimum.hypotheses(names_in(claim), None) if variable else ()
    own = (h for h in vanishing if subterms(Derivative, h)[0].variables == (variable,))
    slope = next(own, None)
    return judge.proof(slope, [claim], variable) if slope else None


def _slopes(judge: Judge, claim: Relation) -> list[Relation]:
    """The conditions for a least sum that the text has yet to impose, if they bear on the claim."""
    optimum = judge.optimum
    bears = any(map(optimum.variable_for, judge.reach([claim])))
    return optimum.left_open() if bears else []


def _unexplained(judge: Judge, claim: Relation) -> str | None:
    """A symbol that no formula has introduced, or whose formula was not read."""
    premises = judge.premises
    if unread := min(judge.reach([claim]) & premises.unread.keys(), key=spelt, default=None):
        return f"it fails if {spelt(unread)} can be anything, but {premises.unread[unread]}"
    limits = (total.over.upper.free for total in subterms(Binder, claim))
    unknown = (_loose(judge, claim) & names_in(claim)).difference(premises.known, *limits)
    return _anything(unknown) if unknown else None


def _all_but_true(judge: Judge, claim: Relation, words: Statement) -> str | None:
    """Two kinds of given are one edit from a truth, and yet no slips: `S > 0`, and new weights."""
    if claim.op in "<>" and _could_be_a_condition(judge, claim, words):
        weak = replace(claim, op="≤" if claim.op == "<" else "≥")
        return _CONDITION if judge.proof(weak, []) else None
    columns = (name for name in _loose(judge, claim) if isinstance(name, Entry))
    is_wider = _is_second_formula(judge, claim) and any(map(judge.premises.is_idle, columns))
    return _NEW_MEANING if is_wider else None


def _is_second_formula(judge: Judge, claim: Relation) -> bool:
    name = claim.left.name if isinstance(claim.left, Apply) else claim.left
    is_equation = isinstance(name, Sym | Entry) and claim.op == "=" and bool(claim.right.free)
    return is_equation and any(map(judge.premises.meaning, names_in(name)))


def _doubts(
    judge: Judge, claim: Relation, varied: Term | None, words: Statement | None
) -> Iterator[str]:
    premises, reach = judge.premises, judge.reach([claim])
    yield from second_readings(claim, premises.givens(reach))
    tied = (names for h, names in premises.hypotheses.items() if h.op == "=")
    described = (_loose(judge, claim) & premises.described).difference(*tied)
    if described := frozenset(n for n in described if not judge.optimum.variable_for(n)):
        yield _anything(described)
    lapsed = [] if words and phrases.IN_GENERAL.search(words.lead) else judge.lapsed(claim)
    if lapsed and judge.proof(claim, [s.relation for s in lapsed], varied):
        yield f"it holds if {lapsed[-1].relation} still does, as supposed at {lapsed[-1].place}"
    open_ = [d for d in judge.undecided if d != claim and premises.leaves(names_in(d)) & reach]
    if open_ and judge.proof(claim, open_[-3:], varied):
        yield f"it holds if {judge.undecided[open_[-1]]} is an assumption: mark it as one"
    everywhere = varied or subterms(Apply, claim) or not (words or claim.right == ZERO)
    if not everywhere and (slopes := _slopes(judge, claim)) and judge.proof(claim, slopes):
        yield "it holds where the derivatives vanish: say that they do"
    numbers = (h for h in premises.hypotheses if _is_a_value(h))
    if _is_a_value(claim) and any(numbers) and judge.leaves_open(claim):
        yield "the numbers that were read leave it open: give the rest as formulas"
    if _as_a_root(judge, claim):
        yield "the derivative vanishes there, but elsewhere too: give the sign of its variable"
    if words:
        yield from _in_its_words(judge, claim, words)


def _in_its_words(judge: Judge, claim: Relation, words: Statement) -> Iterator[str]:
    understood = any(descriptions.assumptions(words.text)) or judge.optimum.is_spoken_of(words.text)
    if not understood and (
        words.conditional or words.cue is Cue.AT or cues.is_qualified(words.lead, words.trail)
    ):
        yield "it fails in general, but its sentence may make a condition in words: add a formula"
    if _is_second_formula(judge, claim) and words.cue in (Cue.WHERE, Cue.MODEL):
        yield _NEW_MEANING
    if _could_be_a_condition(judge, claim, words):
        yield _CONDITION


def _could_be_a_condition(judge: Judge, claim: Relation, words: Statement) -> bool:
    """A plain quantity is compared with a number, and no word says that this follows."""
    worked = any(isinstance(part, Add | Derivative) for part in claim.left.walk())
    plain = constant(claim.right) is not None and not worked
    follows = words.cue is Cue.CONCLUDE and not phrases.SINCE.search(words.lead)
    return (
        plain
        and not (follows or judge.optimum.is_spoken_of(words.text))
        and bool(judge.premises.leaves(names_in(claim)))
    )


def _is_a_value(relation: Relation) -> bool:
    return relation.op == "=" and not relation.right.free and relation.right not in PLAIN


def _loose(judge: Judge, claim: Relation) -> Names:
    return judge.premises.leaves(names_in(claim)) - judge.optimum.names - {LOG_BASE}


def _anything(names: Names) -> str:
    listed = ", ".join(sorted(map(spelt, names)))
    return f"it fails if {listed} can be anything, but the words may say more: add a formula"

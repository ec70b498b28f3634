"""A counterexample refutes a line only if the text has not said something that would rule it out.

Words can say more than we follow, so a failing line is undecided wherever they may have. Most such
doubts end if one small edit makes the line provable as it stands: then it is a slip.
"""

from collections.abc import Iterator

from derive.reading import doubts as second_readings
from derive.search.subterms import subterms
from derive.terms import LOG_BASE, ZERO, Add, Apply, Binder, Derivative, Entry, Relation, Sym, Term
from derive.verifying.prose import cues, descriptions, phrases
from derive.verifying.prose.cues import Cue
from derive.verifying.prose.sentences import Statement
from derive.verifying.verdicts import Status, Verdict
from derive.verifying.walking.judging import Judge
from derive.verifying.walking.names import Names, names_in, spelt


def weighed(
    judge: Judge, verdict: Verdict, varied: Term | None, words: Statement | None
) -> Verdict:
    """The verdict that stands. `words` is the statement, if this is its first link."""
    if verdict.status is not Status.REFUTED:
        return verdict
    (claim,) = verdict.statements
    if words and not varied and (proved := _as_said(judge, claim, words)):
        return proved
    reason = _unexplained(judge, claim)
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


def _doubts(
    judge: Judge, claim: Relation, varied: Term | None, words: Statement | None
) -> Iterator[str]:
    premises, reach = judge.premises, judge.reach([claim])
    yield from second_readings(claim, premises.givens(reach))
    tied = (names for h, names in premises.hypotheses.items() if h.op == "=")
    described = (_loose(judge, claim) & premises.described).difference(*tied)
    if described := frozenset(n for n in described if not judge.optimum.variable_for(n)):
        yield _anything(described)
    lapsed = [s for s in judge.lapsed(claim) if not s.brief]
    if lapsed and judge.proof(claim, [s.relation for s in lapsed], varied):
        yield f"it holds if {lapsed[-1].relation} still does, as supposed at {lapsed[-1].place}"
    open_ = [d for d in judge.undecided if d != claim and premises.leaves(names_in(d)) & reach]
    if open_ and judge.proof(claim, open_[-3:], varied):
        yield f"it holds if {judge.undecided[open_[-1]]} is an assumption: mark it as one"
    everywhere = varied or subterms(Apply, claim) or not (words or claim.right == ZERO)
    if not everywhere and (slopes := _slopes(judge, claim)) and judge.proof(claim, slopes):
        yield "it holds where the derivatives vanish: say that they do"
    if _as_a_root(judge, claim):
        yield "the derivative vanishes there, but elsewhere too: give the sign of its variable"
    if words:
        yield from _in_its_words(judge, claim, words)


def _in_its_words(judge: Judge, claim: Relation, words: Statement) -> Iterator[str]:
    understood = any(descriptions.assumptions(words.text)) or judge.optimum.is_spoken_of(words.text)
    if not understood and (words.conditional or cues.is_qualified(words.lead, words.trail)):
        yield "it fails in general, but its sentence may make a condition in words: add a formula"
    name = claim.left if isinstance(claim.left, Sym | Entry) else None
    second = name and claim.op == "=" and any(map(judge.premises.meaning, names_in(name)))
    if second and claim.right.free and words.cue in (Cue.WHERE, Cue.MODEL):
        yield f'it fails, but it may give {name} a new meaning: say "now let", or mark it'
    in_passing = words.cue is Cue.NONE and not words.chain.display and len(words.chain.sides) == 2
    simple = name or (isinstance(claim.left, Binder) and not subterms(Add, claim))
    if simple and in_passing and not claim.right.free and judge.premises.leaves(names_in(claim)):
        yield 'it fails in general, but it may name a case: say "if", or mark it'


def _loose(judge: Judge, claim: Relation) -> Names:
    return judge.premises.leaves(names_in(claim)) - judge.optimum.names - {LOG_BASE}


def _anything(names: Names) -> str:
    listed = ", ".join(sorted(map(spelt, names)))
    return f"it fails if {listed} can be anything, but the words may say more: add a formula"

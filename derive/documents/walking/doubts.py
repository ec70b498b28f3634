"""A counterexample refutes a line only if the text has said nothing that would rule it out.

Words can say more than we follow, so a failing line is undecided wherever they may have. Most such
doubts end if one small edit makes the line provable as it stands: then it is a slip.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from flint import fmpq

from derive import reading
from derive.documents.prose import cues, descriptions, phrases
from derive.documents.prose.cues import Cue
from derive.documents.prose.sentences import Statement
from derive.documents.walking.judging import Judge
from derive.documents.walking.names import Names, is_a_value, names_in, spelt
from derive.kernel.ring import as_fraction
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
    number,
)
from derive.verifying.verdicts import Status, Verdict

_CONDITION = 'it fails in general, but it may be a condition: say "if" or "assume", or mark it'
_NEW_MEANING = 'it fails, but it may give its left side a new meaning: say "now let", or mark it'


@dataclass
class Question:
    """A claim where it stands. Only the first link of a chain has `words` that lead to it."""

    judge: Judge
    claim: Relation
    varied: Term | None  # the variable of a derivative that the claim works out
    words: Statement | None

    def __post_init__(self) -> None:
        self.premises, self.optimum = self.judge.premises, self.judge.optimum

    def verdict(self) -> Verdict:
        return self.weighed(self.judge.verdict(self.claim, self.varied))

    def weighed(self, verdict: Verdict) -> Verdict:
        """The verdict that stands, given that on the formulas alone."""
        if verdict.status is not Status.REFUTED:
            return verdict
        if proved := self._as_said():
            return proved
        reason = next(self._firm_doubts(), None)
        if not reason and (reason := next(self._doubts(verdict), None)) and verdict.suggestion:
            reason = None
        if reason and (proved := self._in_the_same_case()):
            return proved
        return Verdict(Status.UNDECIDED, (self.claim,), reason) if reason else verdict

    def _as_said(self) -> Verdict | None:
        """To say that the best line passes through the centroid needs no talk of derivatives."""
        if not self.words or self.varied:
            return None
        said = f"{self.words.since} {self.words.trail}"
        is_best = phrases.BEST.search(said) or phrases.ZERO.search(said)
        if is_best and (proved := self._at_the_optimum()):
            self.optimum.settle()
            return proved
        return self._as_a_root() if self.words.cue is Cue.AT else None

    def _in_the_same_case(self) -> Verdict | None:
        """A paragraph may go on with the case that it began. The verdict says that it does."""
        general = not self.words or phrases.IN_GENERAL.search(self.words.text)
        case = tuple(s.relation for s in self.judge.lapsed(self.claim) if not s.remote)
        proved = self.judge.proof(self.claim, case, self.varied) if case and not general else None
        return proved and replace(proved, givens=case)

    def _firm_doubts(self) -> Iterator[str]:
        """Those that no edit can end."""
        claim, premises = self.claim, self.premises
        for name in sorted(self.judge.reach([claim]) & premises.unread.keys(), key=spelt):
            yield f"it fails if {spelt(name)} can be anything, but {premises.unread[name]}"
        limits = (total.over.upper.free for total in subterms(Binder, claim))
        if unknown := (self._loose() & names_in(claim)).difference(premises.known, *limits):
            yield _anything(unknown)
        yield from self._if_positive()
        # `S > 0` and a sum with new weights are each one edit from a truth, and yet no slips.
        weak = replace(claim, op="≤" if claim.op == "<" else "≥")
        if claim.op in "<>" and self._could_be_a_condition() and self.judge.proof(weak, []):
            yield _CONDITION
        columns = (name for name in self._loose() if isinstance(name, Entry))
        if self._is_second_formula() and any(map(premises.is_idle, columns)):
            yield _NEW_MEANING

    def _doubts(self, verdict: Verdict) -> Iterator[str]:
        claim, premises, judge = self.claim, self.premises, self.judge
        yield from reading.doubts(claim, premises.givens(judge.reach([claim])))
        tied = (names for h, names in premises.hypotheses.items() if h.op == "=")
        described = (self._loose() & premises.described).difference(*tied)
        if described := frozenset(n for n in described if not self.optimum.variable_for(n)):
            yield _anything(described)
        yield from self._missing_givens()
        if is_a_value(claim) and self._is_left_open(verdict):
            yield "the numbers that were read leave it open: give the rest as formulas"
        if self._is_qualified():
            yield "it fails in general, but its words may make a condition: add a formula"
        if self._is_second_formula() and self.words and self.words.cue in (Cue.WHERE, Cue.MODEL):
            yield _NEW_MEANING
        if self._could_be_a_condition():
            yield _CONDITION

    def _missing_givens(self) -> Iterator[str]:
        """What the text may take for granted, and would prove the claim."""
        claim, judge, words = self.claim, self.judge, self.words
        lapsed = [] if words and phrases.IN_GENERAL.search(words.lead) else judge.lapsed(claim)
        if lapsed and judge.proof(claim, [s.relation for s in lapsed], self.varied):
            yield f"it holds if {lapsed[-1].relation} still does, as supposed at {lapsed[-1].place}"
        reach, leaves = judge.reach([claim]), self.premises.leaves
        related = [d for d in judge.undecided if d != claim and leaves(names_in(d)) & reach]
        if related and judge.proof(claim, related[-3:], self.varied):
            yield f"it holds if {judge.undecided[related[-1]]} is an assumption: mark it as one"
        everywhere = self.varied or subterms(Apply, claim) or not (words or claim.right == ZERO)
        if not everywhere and self._at_the_optimum():
            yield "it holds where the derivatives vanish: say that they do"
        if self._as_a_root():
            yield "the derivative vanishes there, but elsewhere too: give the sign of its variable"

    def _is_left_open(self, verdict: Verdict) -> bool:
        """A worked number is wrong only if the numbers that were read give another."""
        claim, reach = self.claim, self.judge.reach([self.claim])
        worked = any(
            is_a_value(h) and names & reach for h, names in self.premises.hypotheses.items()
        )
        found = verdict.failure and verdict.failure.left
        if worked and isinstance(found, fmpq):
            value = number(as_fraction(found))
            return not self.judge.proof(Relation(claim.left, "=", value, claim.rows), [])
        return (worked or isinstance(claim.left, Sym)) and self.judge.leaves_open(claim)

    def _if_positive(self) -> Iterator[str]:
        """Lengths, rates and concentrations go without saying that they are positive."""
        if self.claim.op != "=":
            return
        loose = self.premises.leaves(self.judge.reach([self.claim, *self.premises.supposed]))
        names = frozenset(n for n in loose - self.optimum.names if isinstance(n, Sym)) - {LOG_BASE}
        signs = [Relation(name, ">", ZERO) for name in sorted(names, key=str)]
        if signs and self.judge.proof(self.claim, signs, self.varied):
            yield f"it holds for positive {_listed(names)}: give the signs that it needs"

    def _at_the_optimum(self) -> Verdict | None:
        """A proof from the conditions for a least sum, which the text has yet to impose."""
        bears = any(map(self.optimum.variable_for, self.judge.reach([self.claim])))
        slopes = self.optimum.left_open() if bears else []
        return self.judge.proof(self.claim, slopes) if slopes else None

    def _as_a_root(self) -> Verdict | None:
        """A proof that the derivative vanishes at `x = …`, which need not be its only root."""
        variable = self.optimum.variable_for(self.claim.left) if self.claim.op == "=" else None
        for slope in self.optimum.hypotheses(names_in(self.claim), None) if variable else ():
            if subterms(Derivative, slope)[0].variables == (variable,):
                return self.judge.proof(slope, [self.claim], variable)
        return None

    def _is_qualified(self) -> bool:
        """Whether its sentence makes a condition that has not become a given."""
        if not (words := self.words):
            return False
        taken = any(descriptions.assumptions(words.text)) or self.optimum.is_spoken_of(words.text)
        local = words.conditional or words.cue is Cue.AT
        lead = words.text if words.lead == "and" else words.lead
        return not taken and (local or cues.is_qualified(lead, words.trail))

    def _could_be_a_condition(self) -> bool:
        """A plain quantity is compared with a number, and no word says that this follows."""
        words, claim = self.words, self.claim
        worked = any(isinstance(part, Add | Derivative) for part in claim.left.walk())
        worked |= isinstance(claim.left, Apply) and not any(a.free for a in claim.left.args)
        if not words or worked or constant(claim.right) is None:
            return False
        follows = words.cue is Cue.CONCLUDE and not phrases.SINCE.search(words.lead)
        varies = self.premises.leaves(names_in(claim))
        return bool(varies) and not (follows or self.optimum.is_spoken_of(words.text))

    def _is_second_formula(self) -> bool:
        left = self.claim.left
        name = left.name if isinstance(left, Apply) else left
        is_formula = self.words and self.claim.op == "=" and self.claim.right.free
        is_name = isinstance(name, Sym | Entry)
        return bool(is_formula) and is_name and any(map(self.premises.meaning, names_in(name)))

    def _loose(self) -> Names:
        return self.premises.leaves(names_in(self.claim)) - self.optimum.names - {LOG_BASE}


def _anything(names: Names) -> str:
    return (
        f"it fails if {_listed(names)} can be anything, but the words may say more: add a formula"
    )


def _listed(names: Names) -> str:
    return ", ".join(sorted(map(spelt, names)))

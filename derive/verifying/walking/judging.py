"""Judging a claim under what its text has said by then, and no more of that than it needs."""

from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from derive.errors import DeriveError
from derive.kernel import Context, Theorem, budget
from derive.reading import written_rows
from derive.search.deciding import WORK
from derive.terms import LOG_BASE, ONE, Binder, Definition, Entry, Given, Pow, Relation, Sym, Term
from derive.verifying.claims import judge
from derive.verifying.scanning.tokens import Place
from derive.verifying.verdicts import Status, Verdict
from derive.verifying.walking.names import Name, Names, names_in, spelt
from derive.verifying.walking.optimum import Optimum
from derive.verifying.walking.premises import Premises, clash

RECENT = 30  # formulas whose conditions are taken to hold


@dataclass
class Judge:
    premises: Premises
    optimum: Optimum
    described: set[Name] = field(default_factory=set)  # in words only
    lemmas: deque[Theorem] = field(default_factory=lambda: deque(maxlen=8))
    doubted: dict[Relation, Place] = field(default_factory=dict)  # may be givens that we missed
    slips: deque[tuple[Relation, Place]] = field(default_factory=lambda: deque(maxlen=3))

    def verdict(self, claim: Relation, varied: Term | None = None) -> Verdict:
        """`varied` is a variable whose derivative the claim works out."""
        verdict = self._under(claim, self.premises.supposed, varied)
        if verdict.status is Status.REFUTED:
            verdict = (
                self._with_former(claim, varied) or self._with_lapsed(claim, varied) or verdict
            )
        if verdict.status is not Status.REFUTED:
            return verdict
        doubt = self._doubt(claim) or self._rests_on_doubt(claim, varied)
        doubt = doubt or (None if varied else self._needs_optimum(claim))
        return Verdict(Status.UNDECIDED, verdict.statements, doubt) if doubt else verdict

    def _under(self, claim: Relation, supposed: list[Relation], varied: Term | None) -> Verdict:
        """A proof from fewer givens stands. A counterexample has to meet them all."""
        tried: list[Relation] | None = None
        for hypotheses in self._tiers(claim, supposed, varied):
            if hypotheses != tried:
                verdict, tried = (
                    judge([claim], self._givens(claim, hypotheses, supposed)),
                    hypotheses,
                )
            if verdict.status is Status.PROVED:
                self.lemmas += verdict.theorems
                return verdict
        if verdict.status is Status.UNDECIDED:
            return self._with_lemmas(claim, self._givens(claim, hypotheses, supposed)) or verdict
        if verdict.status is Status.REFUTED and (tacit := self._tacit([claim, *hypotheses])):
            again = judge([claim], self._givens(claim, [*hypotheses, *tacit], supposed))
            return verdict if again.status is Status.UNDECIDED else again
        return verdict

    def _with_lemmas(self, claim: Relation, givens: list[Given]) -> Verdict | None:
        """What the text has just shown is often the step that the search lacks."""
        using = [
            lemma
            for lemma in self.lemmas
            if {*lemma.context.definitions, *lemma.context.data, *lemma.context.hypotheses}
            <= {*givens}
        ]
        verdict = judge([claim], givens, using) if using else None
        return verdict if verdict and verdict.status is Status.PROVED else None

    def _tiers(
        self, claim: Relation, supposed: list[Relation], varied: Term | None
    ) -> Iterator[list[Relation]]:
        """The signs of its own names, then the hypotheses near it, then all that bear on it."""
        premises = self.premises
        own = self._reach([claim])
        lasting = {
            h: names
            for h, names in premises.hypotheses.items()
            if not any(clash(h, s) for s in supposed)
        }
        yield [h for h, names in lasting.items() if h.op != "=" and names <= own]
        assumed = lasting | {s: self._reach([s]) for s in supposed}
        for near in (True, False):
            found = premises.bearing_on(own, assumed, near)
            vanishing = list(self.optimum.hypotheses(own | self._reach(found), varied))
            further = premises.bearing_on(self._reach(vanishing), assumed, near)
            yield list(dict.fromkeys([*found, *further, *vanishing]))

    def _reach(self, items: Iterable[Term | Relation]) -> Names:
        return self.premises.reach(name for item in items for name in names_in(item))

    def _givens(
        self, claim: Relation, hypotheses: list[Relation], supposed: list[Relation]
    ) -> list[Given]:
        """With the definitions that they need. A supposed value replaces an earlier one."""
        meanings = self.premises.givens(self._reach([claim, *hypotheses]))
        givens: dict[object, Given] = {getattr(g, "head", g): g for g in meanings}
        for h in hypotheses:
            old = givens.get(h.left)
            is_value = h in supposed and h.op == "=" and not h.right.free
            if (
                is_value
                and isinstance(h.left, Sym)
                and not (isinstance(old, Definition) and old.body.free)
            ):
                givens[h.left] = Definition(h.left, h.right)
            else:
                givens[h] = h
        return [*givens.values(), *written_rows([claim, *hypotheses], self.premises.scope)]

    def _tacit(self, about: list[Relation]) -> list[Relation]:
        """Whoever has divided by Sxx, or taken ln C, has assumed that this can be done."""
        premises, reach = self.premises, self._reach(about)
        leaves, counts = premises.leaves(reach), premises.scope.counts
        summed = any(isinstance(name, Entry) for name in reach)  # then the kernel knows the counts
        conditions = dict.fromkeys(Relation(n, "≥", ONE) for n in reach & counts if not summed)
        related = [item for item, names in premises.written.items() if not leaves.isdisjoint(names)]
        for item in related[-RECENT:]:
            with suppress(DeriveError), budget(WORK):
                context = Context(premises.givens(self._reach([item])))
                conditions |= dict.fromkeys(context.conditions_of(item))
        return [c for c in conditions if premises.leaves(names_in(c)) <= leaves]

    def _with_former(self, claim: Relation, varied: Term | None) -> Verdict | None:
        """A claim goes back to a replaced law if it names a symbol that only that law has."""
        premises = self.premises
        for law, name in list(premises.former.items())[:-RECENT:-1]:
            own = self._reach([law.right]) - premises.reach([name]) - premises.counts
            if own & names_in(claim) and self._reach([claim]) & premises.reach([name]):
                verdict = self._under(claim, [*premises.supposed, law], varied)
                return verdict if verdict.status is Status.PROVED else None
        return None

    def _with_lapsed(self, claim: Relation, varied: Term | None) -> Verdict | None:
        """A worked number may use any value from its section, and an "if" may be meant to last."""
        is_number, reach = not claim.right.free, self._reach([claim])
        lapsed = [
            s
            for s in self.premises.suppositions
            if s.lapsed and (is_number or not s.brief) and reach & self._reach([s.relation])
        ]
        if not lapsed:
            return None
        verdict = self._under(
            claim, [*self.premises.supposed, *(s.relation for s in lapsed)], varied
        )
        if is_number and verdict.status is not Status.UNDECIDED:
            return verdict
        reason = f"it holds if {lapsed[-1].relation} still does, as supposed at {lapsed[-1].place}"
        return (
            Verdict(Status.UNDECIDED, (claim,), reason) if verdict.status is Status.PROVED else None
        )

    def _rests_on_doubt(self, claim: Relation, varied: Term | None) -> str | None:
        """An undecided equation is never assumed, but what needs it is not refuted either."""
        reach = self._reach([claim])
        related = [
            d for d in self.doubted if d != claim and self.premises.leaves(names_in(d)) & reach
        ]
        if related:
            verdict = self._under(claim, [*self.premises.supposed, *related[-3:]], varied)
            if verdict.status is Status.PROVED:
                return f"it holds if {self.doubted[related[-1]]} is an assumption: mark it as one"
        return None

    def _needs_optimum(self, claim: Relation) -> str | None:
        """A normal equation may follow its derivative with words that we do not know."""
        objective, slopes = self.optimum.objective, self.optimum.left_open()
        if not (objective and slopes) or names_in(objective.term) & self._reach([claim]):
            return None
        # Unlike an identity with a slip in it, it has no square of a variable.
        powers = (p for term in claim.terms for p in term.walk() if isinstance(p, Pow))
        if any(self._reach([power]).intersection(objective.variables) for power in powers):
            return None
        verdict = self._under(claim, [*self.premises.supposed, *slopes], None)
        proved = verdict.status is Status.PROVED
        return "it holds where the derivatives vanish: say that they do" if proved else None

    def carried(self, claim: Relation) -> Place | None:
        """The place of an earlier slip that this refuted claim follows from.

        The slip is tried in place of what it contradicts, and then beside all the givens.
        """
        reach = self._reach([claim])
        for slip, place in reversed(self.slips):
            if (reach & self._reach([slip])) <= self.premises.counts:
                continue
            givens = self._givens(claim, [slip], [])
            others = [g for g in givens if getattr(g, "head", None) != slip.left]
            supposed = [*self.premises.supposed, slip]
            if (
                judge([claim], others).status is Status.PROVED
                or self._under(claim, supposed, None).status is Status.PROVED
            ):
                return place
        return None

    def _doubt(self, claim: Relation) -> str | None:
        """Why a counterexample may only show that we have missed something in the words."""
        premises = self.premises
        if unread := min(self._reach([claim]) & premises.unread.keys(), key=spelt, default=None):
            return f"it fails if {spelt(unread)} can be anything, but {premises.unread[unread]}"
        leaves = premises.leaves(names_in(claim)) - self.optimum.names - {LOG_BASE}
        sums = (part for term in claim.terms for part in term.walk() if isinstance(part, Binder))
        unknown = (leaves & names_in(claim)).difference(
            premises.known, *(s.over.upper.free for s in sums)
        )
        tied = (names for h, names in premises.hypotheses.items() if h.op == "=")
        described = (leaves & self.described).difference(*tied)
        unknown |= {name for name in described if not self.optimum.variable_for(name)}
        if not unknown:
            return None
        names = ", ".join(sorted(map(spelt, unknown)))
        return f"it fails if {names} can be anything, but the words may say more: add a formula"

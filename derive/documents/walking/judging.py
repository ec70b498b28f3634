"""Judging a claim under what its text has said by then, and no more of that than it needs."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import groupby

from derive.documents.scanning.items import Place
from derive.documents.walking.names import Names, is_a_value, name_of, names_in
from derive.documents.walking.optimum import Optimum
from derive.documents.walking.premises import Premises, Supposition, clash
from derive.errors import DeriveError
from derive.kernel import Context, Theorem, budget
from derive.reading import written_rows
from derive.search.deciding import WORK
from derive.search.subterms import subterms
from derive.terms import (
    ONE,
    Apply,
    Binder,
    Definition,
    Derivative,
    Entry,
    Given,
    Relation,
    Sym,
    Term,
)
from derive.verifying.claims import judge
from derive.verifying.verdicts import Status, Verdict

RECENT = 30  # formulas whose conditions are taken to hold
BRIEF = WORK // 2  # for each of the many attempts at a line, other than the main one


@dataclass
class Judge:
    premises: Premises
    optimum: Optimum
    lemmas: deque[Theorem] = field(default_factory=lambda: deque(maxlen=8))
    undecided: dict[Relation, Place] = field(default_factory=dict)  # may be givens that we missed
    slips: deque[tuple[Relation, Place]] = field(default_factory=lambda: deque(maxlen=3))

    def verdict(self, claim: Relation, varied: Term | None = None) -> Verdict:
        """`varied` is a variable whose derivative the claim works out."""
        verdict = self._by_values(claim) or self._in_one_row(claim, varied)
        verdict = verdict or self._under(claim, self.premises.supposed, varied, thorough=True)
        if verdict.status is not Status.REFUTED:
            return verdict
        return self._with_former(claim, varied) or self._with_values(claim, varied) or verdict

    def proof(
        self, claim: Relation, also: Iterable[Relation], varied: Term | None = None
    ) -> Verdict | None:
        """The verdict, if the claim is proved with these further hypotheses."""
        return _proved(self._under(claim, [*self.premises.supposed, *also], varied))

    def leaves_open(self, value: Relation) -> bool:
        """Whether the givens allow values on both sides of the one that this equation states."""
        bounds = (replace(value, op=op) for op in ("≤", "≥"))
        verdicts = (self._under(bound, self.premises.supposed, None) for bound in bounds)
        return all(verdict.status is Status.REFUTED for verdict in verdicts)

    def lapsed(self, claim: Relation) -> list[Supposition]:
        """The suppositions of this section that have ended, and would bear on the claim."""
        reach = self.reach([claim])
        return [
            s for s in self.premises.suppositions if s.lapsed and reach & self.reach([s.relation])
        ]

    def _under(
        self, claim: Relation, supposed: list[Relation], varied: Term | None, thorough: bool = False
    ) -> Verdict:
        """A proof from fewer givens stands. A counterexample has to meet them all."""
        for hypotheses, _ in groupby(self._tiers(claim, supposed, varied)):
            givens = self._givens(claim, hypotheses, supposed)
            if (verdict := _briefly(claim, givens)).status is Status.PROVED:
                break
        if thorough and verdict.status is Status.UNDECIDED:
            proved = self._with_lemmas(claim, givens) or self._for_any_data(claim, givens)
            verdict = proved or judge([claim], givens)
        if verdict.status is Status.PROVED:
            self.lemmas += verdict.theorems
        elif tacit := self._tacit([claim, *hypotheses]):
            again = _briefly(claim, self._givens(claim, [*hypotheses, *tacit], supposed))
            return verdict if again.status is Status.UNDECIDED else again
        return verdict

    def _by_values(self, claim: Relation) -> Verdict | None:
        """Working on from reported statistics needs no data that would give rise to them."""
        premises, reach = self.premises, self.reach([claim])
        stated = (*premises.hypotheses, *premises.supposed)
        named = (h for h in stated if is_a_value(h) and isinstance(h.left, Sym))
        values = {h.left: h for h in named if (reach & self.reach([h])) - premises.counts}
        givens = self._givens(claim, [*values.values()], premises.supposed) if values else []
        kept = [
            g
            for g in givens
            if not (isinstance(g, Definition) and g.head in values and subterms(Binder, g))
        ]
        if kept == givens or any(subterms(kind, claim, *kept) for kind in (Derivative, Apply)):
            return None
        return _proved(_briefly(claim, kept))

    def _in_one_row(self, claim: Relation, varied: Term | None) -> Verdict | None:
        """ "If xᵢ = x̄, then hᵢ = 1/n" is about any one row, and not about all of them at once."""
        premises = self.premises
        from_one = [row.lower for row in claim.rows] == [ONE]
        if not from_one or all(s.rows != claim.rows for s in premises.supposed):
            return None
        (row,) = claim.rows
        supposed = [replace(s, rows=()) if s.rows == claim.rows else s for s in premises.supposed]
        within = Relation(row.index, "≤", row.upper)
        return _proved(self._under(replace(claim, rows=()), [*supposed, within], varied))

    def _with_lemmas(self, claim: Relation, givens: list[Given]) -> Verdict | None:
        """What the text has just shown is often the step that the search lacks."""
        using = [
            lemma
            for lemma in self.lemmas
            if {*lemma.context.definitions, *lemma.context.data, *lemma.context.hypotheses}
            <= {*givens}
        ]
        return _proved(_briefly(claim, givens, using)) if using else None

    def _for_any_data(self, claim: Relation, givens: list[Given]) -> Verdict | None:
        """Values that meet the givens are easier to find if computed columns are taken as raw."""
        derivatives = subterms(Derivative, claim, *givens)
        varied = self.reach(variable for d in derivatives for variable in d.variables)
        columns = (g for g in givens if isinstance(g, Definition) and isinstance(g.head, Entry))
        bases = {g: self.premises.reach([name_of(g)]) - self.premises.counts for g in columns}
        raw = {g for g, names in bases.items() if not (names & varied or subterms(Sym, *names))}
        return _proved(_briefly(claim, [g for g in givens if g not in raw])) if raw else None

    def _tiers(
        self, claim: Relation, supposed: list[Relation], varied: Term | None
    ) -> Iterator[list[Relation]]:
        """The signs of its own names, then the hypotheses near it, then all that bear on it."""
        premises = self.premises
        own = self.reach([claim])
        lasting = {
            h: names
            for h, names in premises.hypotheses.items()
            if not any(clash(h, s) for s in supposed)
        }
        yield [h for h, names in lasting.items() if h.op != "=" and names <= own]
        assumed = lasting | {s: self.reach([s]) for s in supposed}
        for near in (True, False):
            found = premises.bearing_on(own, assumed, near)
            vanishing = list(self.optimum.hypotheses(own | self.reach(found), varied))
            further = premises.bearing_on(self.reach(vanishing), assumed, near)
            yield list(dict.fromkeys([*found, *further, *vanishing]))

    def reach(self, items: Iterable[Term | Relation]) -> Names:
        return self.premises.reach(name for item in items for name in names_in(item))

    def _givens(
        self, claim: Relation, hypotheses: list[Relation], supposed: list[Relation]
    ) -> list[Given]:
        """With the definitions that they need. A supposed value replaces an earlier one."""
        meanings = self.premises.givens(self.reach([claim, *hypotheses]))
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
        premises, reach = self.premises, self.reach(about)
        leaves, counts = premises.leaves(reach), premises.scope.counts
        summed = any(isinstance(name, Entry) for name in reach)  # then the kernel knows the counts
        conditions = dict.fromkeys(Relation(n, "≥", ONE) for n in reach & counts if not summed)
        related = [item for item, names in premises.written.items() if not leaves.isdisjoint(names)]
        for item in related[-RECENT:]:
            with suppress(DeriveError), budget(WORK):
                context = Context(premises.givens(self.reach([item])))
                conditions |= dict.fromkeys(context.conditions_of(item))
        return [c for c in conditions if premises.leaves(names_in(c)) <= leaves]

    def _with_former(self, claim: Relation, varied: Term | None) -> Verdict | None:
        """A claim goes back to a replaced law if it names a symbol that only that law has."""
        premises = self.premises
        for law, name in list(premises.former.items())[:-RECENT:-1]:
            own = self.reach([law.right]) - premises.reach([name]) - premises.counts
            if own & names_in(claim) and self.reach([claim]) & premises.reach([name]):
                return self.proof(claim, [law], varied)
        return None

    def _with_values(self, claim: Relation, varied: Term | None) -> Verdict | None:
        """A worked number may use any value from its section."""
        is_number = not (claim.right.free or subterms(Derivative, claim))
        values = tuple(s.relation for s in self.lapsed(claim) if s.relation.op == "=")
        if not (is_number and values):
            return None
        verdict = self._under(claim, [*self.premises.supposed, *values], varied)
        return None if verdict.status is Status.UNDECIDED else replace(verdict, givens=values)

    def carried(self, claim: Relation) -> Place | None:
        """The place of an earlier slip that this refuted claim follows from.

        The slip is tried in place of what it contradicts, and then beside all the givens.
        """
        reach = self.reach([claim])
        for slip, place in reversed(self.slips):
            if (reach & self.reach([slip])) <= self.premises.counts:
                continue
            givens = self._givens(claim, [slip], [])
            others = [g for g in givens if getattr(g, "head", None) != slip.left]
            if _proved(_briefly(claim, others)) or self.proof(claim, [slip]):
                return place
        return None


def _briefly(claim: Relation, givens: list[Given], using: Sequence[Theorem] = ()) -> Verdict:
    with budget(BRIEF):
        return judge([claim], givens, using)


def _proved(verdict: Verdict) -> Verdict | None:
    return verdict if verdict.status is Status.PROVED else None

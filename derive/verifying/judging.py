"""Judging a claim under what its text has said by then, and no more of that than it needs."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace

from derive.errors import DeriveError
from derive.kernel import Context, budget
from derive.reading import written_rows
from derive.search.deciding import WORK
from derive.terms import LOG_BASE, Definition, Div, Entry, Given, Relation, Sym, Term
from derive.verifying.claims import judge
from derive.verifying.optimum import Optimum
from derive.verifying.premises import Name, Names, Premises, clash, names_in
from derive.verifying.tokens import Place
from derive.verifying.verdicts import Status, Verdict


@dataclass
class Supposition:
    """What "if" or "at" assumes for a while. An "at" is `brief`: it ends with its sentence."""

    relation: Relation
    place: Place
    brief: bool
    lapsed: bool = False


@dataclass
class Judge:
    premises: Premises
    optimum: Optimum
    suppositions: list[Supposition] = field(default_factory=list)  # of this section
    divisors: dict[Term, None] = field(default_factory=dict)  # the text takes these as not zero
    described: set[Name] = field(default_factory=set)  # in words only

    def suppose(self, new: Supposition) -> None:
        same = (s for s in self.suppositions[-50:] if s.relation.left != new.relation.left
                or (s.relation.op != "=" and not s.lapsed and not clash(s.relation, new.relation)))  # fmt: skip
        self.suppositions = [*same, new]

    def lapse(self, brief_only: bool) -> None:
        for supposition in self.suppositions:
            supposition.lapsed |= supposition.brief or not brief_only

    def divides(self, item: Relation | Definition) -> None:
        parts = (part for term in item.terms for part in term.walk())
        self.divisors |= {part.bottom: None for part in parts if isinstance(part, Div)}

    def verdict(self, claim: Relation, varied: Term | None = None) -> Verdict:
        """`varied` is a variable whose derivative the claim works out."""
        supposed = [s.relation for s in self.suppositions if not s.lapsed]
        verdict = self._under(claim, supposed, varied)
        if verdict.status is Status.REFUTED:
            verdict = self._with_lapsed(claim, supposed, varied) or verdict
        if verdict.status is Status.REFUTED and (doubt := self._doubt(claim)):
            return Verdict(Status.UNDECIDED, verdict.statements, doubt)
        return verdict

    def _with_lapsed(
        self, claim: Relation, supposed: list[Relation], varied: Term | None
    ) -> Verdict | None:
        """A worked number may use any value from its section, and an "if" may be meant to last."""
        is_number = not claim.right.free
        reach = self.premises.reach(names_in(claim))
        lapsed = [
            s
            for s in self.suppositions
            if s.lapsed and (is_number or not s.brief)
            if not reach.isdisjoint(self.premises.reach(names_in(s.relation)))
        ]
        if not lapsed:
            return None
        verdict = self._under(claim, [*supposed, *(s.relation for s in lapsed)], varied)
        if is_number and verdict.status is not Status.UNDECIDED:
            return verdict
        reason = f"it holds if {lapsed[-1].relation} still does, as supposed at {lapsed[-1].place}"
        return (
            Verdict(Status.UNDECIDED, (claim,), reason) if verdict.status is Status.PROVED else None
        )

    def _under(self, claim: Relation, supposed: list[Relation], varied: Term | None) -> Verdict:
        """A proof from fewer givens stands. A counterexample has to meet them all."""
        tried: list[Given] | None = None
        for givens in self._tiers(claim, supposed, varied):
            if givens != tried:
                verdict, tried = judge([claim], givens), givens
                if verdict.status is Status.PROVED:
                    break
        return verdict

    def _tiers(
        self, claim: Relation, supposed: list[Relation], varied: Term | None
    ) -> Iterator[list[Given]]:
        premises = self.premises
        own = premises.reach(names_in(claim))
        signs = [h for h in premises.bearing_on(own, near=True) if h.op != "="]
        yield self._givens(claim, [h for h in signs if premises.hypotheses[h] <= own], [])
        for near in (True, False):
            hypotheses, names, size = dict[Relation, None](), own, -1
            while size < len(hypotheses):
                size = len(hypotheses)
                related = [s for s in supposed if names & premises.reach(names_in(s))]
                hypotheses |= dict.fromkeys([*premises.bearing_on(names, near), *related])
                names = own | premises.reach(n for h in hypotheses for n in names_in(h))
            vanishing = list(self.optimum.hypotheses(names, varied))
            names |= premises.reach(n for h in vanishing for n in names_in(h))
            hypotheses |= dict.fromkeys([*premises.bearing_on(names, True), *vanishing])
            hypotheses |= dict.fromkeys(s for s in supposed if names & names_in(s))
            lasting = [
                h for h in hypotheses if h in supposed or not any(clash(h, s) for s in supposed)
            ]
            yield self._givens(claim, lasting, supposed)
        if claim.op in "<>≠":
            yield self._givens(claim, [*lasting, *self._not_zero(names)], supposed)

    def _givens(
        self, claim: Relation, hypotheses: list[Relation], supposed: list[Relation]
    ) -> list[Given]:
        """With the definitions that they need. A supposed value takes the place of a name's own."""
        premises = self.premises
        names = premises.reach(n for item in (claim, *hypotheses) for n in names_in(item))
        givens: dict[object, Given] = {getattr(g, "head", g): g for g in premises.givens(names)}
        for h in hypotheses:
            old = givens.get(h.left)
            fixed = h in supposed and h.op == "=" and isinstance(h.left, Sym) and not h.right.free
            if fixed and not (isinstance(old, Definition) and old.body.free):
                givens[h.left] = Definition(h.left, h.right)  # type: ignore[arg-type]
            else:
                givens[h] = h
        return [*givens.values(), *written_rows([claim, *hypotheses], premises.scope)]

    def _not_zero(self, names: Names) -> Iterator[Relation]:
        """Whoever has divided by Sxx may go on to say that it is positive."""
        for divisor in self.divisors:
            reach = self.premises.reach(names_in(divisor))
            if (
                reach
                and self.premises.leaves(reach) <= names
                and not divisor.free & {Sym("i"), Sym("j")}
            ):
                with suppress(DeriveError), budget(WORK):
                    context = Context(self.premises.givens(reach))
                    yield from context.conditions_of(Div(divisor, divisor))

    def _doubt(self, claim: Relation) -> str | None:
        """Why a counterexample may only show that we have missed something in the words."""
        premises = self.premises
        reach = premises.reach(names_in(claim))
        for name in sorted(reach & premises.unread.keys(), key=_spelt):
            return f"it fails if {_spelt(name)} can be anything, but {premises.unread[name]}"
        leaves = premises.leaves(names_in(claim)) - self.optimum.names - {LOG_BASE}
        limits = {
            n
            for t in claim.terms
            for part in t.walk()
            if hasattr(part, "over")
            for n in part.over.upper.free
        }
        unknown = (leaves & names_in(claim)) - premises.known - limits
        tied = {n for h, names in premises.hypotheses.items() if h.op == "=" for n in names}
        unknown |= (leaves & self.described) - tied
        if not unknown:
            return None
        names = ", ".join(sorted(map(_spelt, unknown)))
        return f"it fails if {names} can be anything, but the words may define that: add a formula for it"


def _spelt(name: Name) -> str:
    return str(replace(name, args=(Sym("i"),)) if isinstance(name, Entry) else name)

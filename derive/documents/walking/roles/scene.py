"""The words round a relation, and how far the text has settled the names in it."""

from dataclasses import dataclass
from enum import Enum, auto

from derive.documents.prose.sentences import Statement
from derive.documents.walking.names import PLAIN, Name, name_of, names_in
from derive.documents.walking.optimum import Optimum
from derive.documents.walking.premises import Premises
from derive.search.subterms import subterms
from derive.terms import LOG_BASE, Apply, Definition, Entry, Given, Sym, Term


class Act(Enum):
    CLAIM = auto()
    DEFINE = auto()
    ASSUME = auto()
    REPORT = auto()  # assume a measured value
    REMODEL = auto()  # assume, in place of an earlier model for the same quantity
    SUPPOSE = auto()  # assume for a sentence or a paragraph
    ZERO = auto()  # assume that a derivative vanishes
    MENTION = auto()  # an assumption that nothing can rest on


@dataclass
class Scene:
    """A name is new until a given has it, free until it is defined, and tied by an equation."""

    premises: Premises
    optimum: Optimum
    statement: Statement

    def __post_init__(self) -> None:
        self.cue, self.lead, self.text = (
            self.statement.cue,
            self.statement.lead,
            self.statement.text,
        )

    def is_new(self, name: Name) -> bool:
        premises = self.premises
        familiar = name in premises.known or name in premises.counts or name == LOG_BASE
        return not (familiar or premises.meaning(name))

    def brings_names(self, item: Term | Given) -> bool:
        new = (n for n in names_in(item) if self.is_new(n) or n in self.premises.bounded)
        return not all(map(self.optimum.variable_for, new))

    def is_free(self, item: Term | Given) -> bool:
        counts = () if isinstance(item, Sym) else self.premises.counts
        return not any(map(self.premises.meaning, names_in(item).difference(counts)))

    def is_tied(self, name: Name) -> bool:
        premises = self.premises
        supposed = {r: premises.reach(names_in(r)) for r in premises.supposed if r.left != name}
        hypotheses = (premises.hypotheses | supposed).items()
        return name in self.optimum.names or any(h.op == "=" and name in n for h, n in hypotheses)

    def is_related(self, definition: Definition) -> bool:
        """Whether some definition has both its name, and a name that its body rests on."""
        premises, name = self.premises, name_of(definition)
        others = premises.reach(names_in(definition)) - premises.counts
        others |= {other.name for other in others if isinstance(other, Entry)}
        if premises.meaning(name):
            return not others or not others.isdisjoint(premises.reach([name]))
        uses = (names_in(d) | {n} for n, d in premises.definitions.items() if name in names_in(d))
        return name in others or any(not others.isdisjoint(names) for names in uses)

    def has_numbers(self, item: Term | Given) -> bool:
        """Whether the text has given values to all that it rests on, or to their sums."""
        premises, optimum = self.premises, self.optimum
        values = (
            value
            for value in (*premises.hypotheses, *(s.relation for s in premises.suppositions))
            if value.op == "=" and not value.right.free
            if value.right not in PLAIN or (isinstance(value.left, Sym) and self.is_free(value))
        )
        valued = premises.reach(name for value in values for name in names_in(value))
        sought = optimum.is_sought(self.text)
        behind = optimum.behind(item)
        heads = (d.head for d in premises.givens(behind) if isinstance(d, Definition))
        dummies = {arg for head in heads if isinstance(head, Apply) for arg in head.args}
        at_a_point = subterms(Apply, item)
        dummies -= {*([] if at_a_point else optimum.variables), *names_in(item)}  # the x of P(x)
        leaves = premises.leaves(behind).difference(dummies)
        return all(name in valued or (sought and optimum.variable_for(name)) for name in leaves)

    def has_some_numbers(self, item: Term | Given) -> bool:
        premises = self.premises
        reach = premises.reach(names_in(item))
        valued = (n for h, n in premises.hypotheses.items() if h.op == "=" and not h.right.free)
        given = (meaning for name in reach if (meaning := premises.meaning(name)))
        return not all(map(names_in, given)) or any(names & reach for names in valued)

    def is_about_optimum(self) -> bool:
        return self.optimum.is_spoken_of(self.text)

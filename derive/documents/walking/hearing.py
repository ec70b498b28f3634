"""The givens that a text states in words and tables, with no relation to show for them."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

from derive import terms
from derive.documents.prose import descriptions, listings, phrases
from derive.documents.report import Role
from derive.documents.scanning.items import Place
from derive.documents.walking.lookups import listed_terms
from derive.documents.walking.names import Name, names_in
from derive.documents.walking.optimum import Optimum
from derive.documents.walking.premises import Premises, Supposition
from derive.reading import Unreadable, read_relation, relate
from derive.search.subterms import subterms
from derive.terms import ONE, Definition, Entry, Relation, Sum, Sym, number


@dataclass
class Listener:
    """Hears the `text` of one sentence. What it takes in is left in `Premises.unsaid`."""

    premises: Premises
    text: str
    place: Place

    def hear(self) -> None:
        """Take in what the sentence introduces, lists or assumes."""
        premises, text = self.premises, self.text
        for latex in phrases.terms(text):
            premises.notice(latex)
        for name in self._names(descriptions.reused(text)):
            premises.undefine(name)
        if phrases.RELEASES.search(text):
            premises.release()
        premises.known.update(self._names(descriptions.arbitrary(text)))
        premises.described.update(self._names(descriptions.described(text)))
        premises.rows_said = descriptions.rows(text) or premises.rows_said
        self.take_data(listings.from_points(text))
        for latex in descriptions.assumptions(text):
            with suppress(Unreadable):
                self._assume(read_relation(latex, premises.scope), latex)

    def take_data(self, latexes: Iterable[str]) -> None:
        for latex in latexes:
            if self.premises.take_data(latex, overrule=False):
                self.premises.unsaid[latex] = Role.DEFINITION

    def count_rows(self, reported: Relation) -> None:
        """Sums that are reported for "these five standards" have five terms."""
        premises = self.premises
        counts = {total.over.upper for total in subterms(Sum, reported)}
        for size in descriptions.counted(self.text) if isinstance(reported.left, Entry) else ():
            if reported.left.children == (number(size),):  # "three buffers, …, p₃ = 10"
                counts, premises.rows_said = {premises.scope.count()}, size
        given = {h.left for h in premises.hypotheses if h.op == "="} | premises.definitions.keys()
        for count in counts - given if premises.rows_said else ():
            if isinstance(count, Sym):
                premises.define(rows := Definition(count, number(premises.rows_said)))
                premises.restrictions.append(rows)
                premises.unsaid[terms.latex(rows)] = Role.DEFINITION

    def level_weights(self, claim: Relation, optimum: Optimum) -> None:
        """The weights that words call equal are the one column that a side does without."""
        premises = self.premises
        if not phrases.EQUAL_WEIGHTS.search(self.text):
            return
        left, right = (
            {name for name in premises.leaves(optimum.behind(side)) if isinstance(name, Entry)}
            for side in (claim.left, claim.right)
        )
        limited = premises.reach(n for s in premises.supposed for n in names_in(s) if s.op == "=")
        if len(left ^ right) == 1 and limited.isdisjoint(left ^ right):
            name = (left ^ right).pop().name
            level = relate(Entry(name, (Sym("i"),)), "=", Entry(name, (ONE,)), premises.scope)
            premises.suppose(Supposition(level, self.place, brief=True))
            premises.unsaid[terms.latex(level)] = Role.ASSUMPTION

    def _assume(self, relation: Relation, latex: str) -> None:
        """The sign of a name that has a definition is a claim, which words alone do not make."""
        premises, names = self.premises, names_in(relation)
        if isinstance(relation.left, Sym | Entry) or re.search(r"\\in\b|∈", latex):
            if any(map(premises.meaning, names)):
                return
        elif not latex.startswith(r"\sum"):
            return
        if relation in (*premises.hypotheses, *premises.supposed):
            return
        if phrases.CONDITION.match(self.text) and not latex.startswith(r"\sum ("):
            premises.suppose(Supposition(relation, self.place, brief=False))
        else:
            premises.take([relation])
        premises.unsaid[latex] = Role.ASSUMPTION

    def _names(self, latexes: Iterable[str]) -> Iterable[Name]:
        terms = listed_terms(latexes, self.premises.scope)
        return (name for term in terms if isinstance(term, Sym | Entry) for name in names_in(term))

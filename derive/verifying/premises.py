"""What a text has defined and assumed so far, and the part of it that bears on a claim."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

from derive.reading import Scope, Unreadable, as_definition, read_relation, read_term, survey
from derive.terms import (
    Add,
    Apply,
    Data,
    Definition,
    Entry,
    Given,
    Relation,
    Sym,
    Term,
    add,
    call,
    rewrite,
    sub,
    summands,
)

# The x of `y = m x + b` is not the column x, so a column goes by an entry with no row.
Name = Sym | Entry
Names = frozenset[Name]


def column(name: Sym) -> Entry:
    return Entry(name, ())


def name_of(given: Definition | Data) -> Name:
    is_column = isinstance(given, Data) or isinstance(given.head, Entry)
    return column(given.name) if is_column else given.name


@lru_cache(maxsize=4096)
def names_in(item: Term | Given) -> Names:
    """The scalars, functions and columns that it mentions. For a definition, those of its body."""
    if isinstance(item, Definition):
        return names_in(item.body).difference(
            item.head.children if isinstance(item.head, Entry) else ()
        )
    terms = (item,) if isinstance(item, Term) else item.terms
    parts = [part for term in terms for part in term.walk()]
    scalars = {p.name if isinstance(p, Apply) else p for p in parts if isinstance(p, Sym | Apply)}
    columns = {column(part.name) for part in parts if isinstance(part, Entry)}
    return frozenset((scalars & item.free) | columns)


class Premises:
    """`known` holds each name that a definition or an assumption has mentioned."""

    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self.definitions: dict[Name, Definition | Data] = {}
        self.hypotheses: dict[Relation, Names] = {}  # each with all the names that it rests on
        self.known: set[Name] = set()
        self.unread: dict[Name, str] = {}  # names whose meaning we could not follow, and why

    def notice(self, latex: str) -> None:
        """Learn a formula's columns, indices and row count."""
        if re.search(r"\\sum|\\bar|\\overline|[Σ∑]", latex):
            # The y of a model is not the y that is summed to fit it.
            models = [Sym(c) for c in "xyzXYZ" if Sym(c) in self.definitions]
            self.scope = self.scope.without(
                *(m for m in models if column(m) not in self.definitions)
            )
        self.scope = survey([latex], self.scope)

    def candidate(self, left: str, right: str) -> Definition | None:
        """The equation as a definition, if it has the shape of one, whatever its name now means."""
        scope = self.scope
        with suppress(Unreadable):
            if found := as_definition(f"{left} = {right}", scope):
                return _noise(found) or found
        with suppress(Unreadable):
            head = read_term(re.sub(r"(?<=.)(\\left)?\(.*", "", left), scope)
            if not isinstance(head, Sym | Entry):
                return None
            name = head if isinstance(head, Sym) else head.name
            if name in self.scope.columns and head == name:
                found = Definition(head, read_relation(f"{left} = {right}", scope).right)
                return None if "(" in left or name in self.reach(names_in(found)) else found
            scope = replace(scope.without(name), words=scope.words, defined=scope.defined)
            found = as_definition(f"{left} = {right}", scope)
            return found and (_noise(found) or found)
        return None

    def define(self, given: Definition | Data) -> None:
        """Give a name its meaning. What was assumed of an earlier meaning goes."""
        name = name_of(given)
        if self.definitions.get(name) == given:
            return
        if name in self.definitions:
            self.undefine(name)
        for other in self._models_fitted_by(given):
            self.undefine(other)
        self.definitions[name] = given
        self.unread.pop(name, None)
        self.scope = self.scope.without(given.name).after(given)
        for hypothesis, names in self.hypotheses.items():
            if name in names:
                self.hypotheses[hypothesis] = self.reach(names)

    def undefine(self, name: Name) -> None:
        if old := self.definitions.pop(name, None):
            self.scope = self.scope.without(old.name)
        self.hypotheses = {
            hypothesis: self.reach(names_in(hypothesis)) if name in names else names
            for hypothesis, names in self.hypotheses.items()
            if name not in names or (hypothesis.op != "=" and hypothesis.left != name)
            or (hypothesis.op != "=" and not hypothesis.right.free)
        }  # fmt: skip

    def _models_fitted_by(self, given: Definition | Data) -> list[Name]:
        """After `y_i = a + b x_i`, a residual `y_i - a - b x_i` shows that y was never defined."""
        terms = (part for term in given.terms for part in term.walk() if isinstance(part, Add))
        return [
            name
            for term in terms
            for name in names_in(term)
            if isinstance(name, Entry) and not name.name.accent
            if isinstance(model := self.definitions.get(name), Definition)
            if name.name.base in "yY" and names_in(model) <= self.reach(names_in(term) - {name})
            if any(isinstance(other, Sym) for other in names_in(model) - self.counts)
        ]

    def assume(self, relation: Relation) -> None:
        """A second value for the same thing, or the opposite sign, replaces the first."""
        for old in [old for old in self.hypotheses if clash(old, relation)]:
            del self.hypotheses[old]
        self.hypotheses[relation] = self.reach(names_in(relation))
        self.scope = self.scope.after(relation)

    @property
    def counts(self) -> set[Term]:
        return {*self.scope.counts, self.scope.count()}

    def meaning(self, name: Name) -> Definition | Data | None:
        """Its definition, or the one that readers supply: s from s², or ŷ_i from ŷ."""
        if name in self.definitions:
            return self.definitions[name]
        if isinstance(name, Sym):
            square = replace(name, sup="2")
            return Definition(name, call("sqrt", square)) if square in self.definitions else None
        scalar = self.definitions.get(name.name)
        if not isinstance(scalar, Definition) or not isinstance(scalar.head, Sym):
            return None
        scalars = {s for s in names_in(scalar) if isinstance(s, Sym)} - self.counts
        varying = {s for s in scalars if s in self.scope.columns or column(s) in self.known}
        constants = scalars - varying - self.definitions.keys()
        if not varying or (constants and not name.name.accent):
            return None
        row = (Sym("i"),)
        body = rewrite(scalar.body, lambda t: Entry(t, row) if t in varying else t)  # type: ignore[arg-type]
        return Definition(Entry(name.name, row), body)

    def reach(self, names: Iterable[Name]) -> Names:
        """These names, and all that they are defined by."""
        reached, stack = set[Name](), list(names)
        while stack:
            if (name := stack.pop()) not in reached:
                reached.add(name)
                stack += names_in(meaning) if (meaning := self.meaning(name)) else ()
                stack += self.scope.count().free if isinstance(meaning, Data) else ()
        return frozenset(reached)

    def leaves(self, names: Iterable[Name]) -> Names:
        """What these names finally rest on, other than counts."""
        return frozenset(n for n in self.reach(names) if not self.meaning(n)) - self.counts

    def bearing_on(self, names: Names, near: bool) -> list[Relation]:
        """The hypotheses that a chain of shared names ties to these.

        Nearly everything shares the count and the data, so a count ties only what has nothing
        else, and with `near` a column ties only what has no other unknown.
        """
        found: dict[Relation, None] = {}
        reached, counts, size = set(names), self.counts, -1
        while size < len(found):
            size = len(found)
            for hypothesis, own in self.hypotheses.items():
                if hypothesis in found or reached.isdisjoint(own):
                    continue
                ties = own - counts or own
                if near:
                    ties = (
                        frozenset(n for n in ties if isinstance(n, Sym) and not self.meaning(n))
                        or ties
                    )
                if not reached.isdisjoint(ties):
                    found[hypothesis] = None
                    reached |= own
        return list(found)

    def givens(self, names: Iterable[Name]) -> list[Given]:
        """The definitions of these names, in a fixed order."""
        meanings = {name: meaning for name in names if (meaning := self.meaning(name))}
        reached = set(names)
        return [
            # The kernel has one meaning for a letter, so a scalar that is also a column is a hypothesis.
            Relation(name, "=", meaning.body)
            if isinstance(name, Sym) and column(name) in reached and isinstance(meaning, Definition)
            else meaning
            for name, meaning in sorted(meanings.items(), key=lambda item: item[1].name.name)
        ]


def clash(old: Relation, new: Relation) -> bool:
    """Whether both compare the same thing with a number, other than as two ends of a range."""
    if old.left != new.left or old.right.free or new.right.free:
        return False
    ends = old.right != new.right and "=" not in (old.op, new.op)
    return not ends and not (new.op == "≠" and old.op != "=")


def _noise(model: Definition) -> Definition | None:
    """`y_i = a + b x_i + ε_i` says what ε is. The data y do not vary with a and b."""
    *rest, last = summands(model.body)
    if not (rest and isinstance(last, Entry) and isinstance(model.head, Entry)):
        return None
    is_noise = last.name.base in "εϵ" or (model.name.base in "yY" and last.name.base in "eurηνv")
    if not is_noise or last.args != model.head.args or last.name in add(*rest).free:
        return None
    return Definition(last, sub(model.head, add(*rest)))

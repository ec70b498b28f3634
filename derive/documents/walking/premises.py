"""What a text has defined and assumed so far, and the part of it that bears on a claim."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from derive.documents.report import Role
from derive.documents.scanning.items import Place
from derive.documents.walking.names import Name, Names, column, is_a_value, name_of, names_in
from derive.reading import Scope, Unreadable, read_givens, survey
from derive.terms import Add, Data, Definition, Entry, Given, Relation, Sym, Term, call, substitute

MAX_SUPPOSITIONS = 50


@dataclass
class Supposition:
    """What "if" or "at" assumes for a while. An "at" is `brief`: it ends with its sentence."""

    relation: Relation
    place: Place
    brief: bool
    lapsed: bool = False
    remote: bool = False  # its paragraph is over


class Premises:
    """Hypotheses and what was `written` are kept with all the names that they rest on."""

    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self.definitions: dict[Name, Definition | Data] = {}
        self.hypotheses: dict[Relation, Names] = {}
        self.suppositions: list[Supposition] = []  # of this section
        self.written: dict[Term | Relation, Names] = {}  # so the text takes it to be defined
        self.known: set[Name] = set()  # from a definition or an assumption
        self.unread: dict[Name, str] = {}  # names whose meaning we could not follow, and why
        self.former: dict[Relation, Sym] = {}  # definitions that another has replaced
        self.letters: frozenset[str] = frozenset()  # that stand alone anywhere in the text
        self.bounded: set[Name] = set()  # first met in this sentence, and only in an inequality
        self.described: set[Name] = set()  # in words only, as computed from the data
        self.in_section: set[Name] = set()  # defined since the last heading
        self.restrictions: list[Given] = []  # the numbers that have been given
        self.reporting = ""  # the latest sentence to give a measured value
        self.rows_said = 0  # in words, in this section
        self.unsaid: dict[str, Role] = {}  # givens in LaTeX that no link shows, yet to be reported

    @property
    def counts(self) -> set[Term]:
        return {*self.scope.counts, *[self.scope.count()] * self.scope.has_rows}

    @property
    def supposed(self) -> list[Relation]:
        return [s.relation for s in self.suppositions if not s.lapsed]

    def notice(self, latex: str) -> None:
        """Learn a formula's columns, indices and row count."""
        if re.search(r"\\sum|\\bar|\\overline|[Σ∑]", latex):
            # The y of a model is not the y that is summed to fit it.
            models = self.scope.definitions.keys() & map(Sym, "xyzXYZ")
            if scalars := [name for name in models if column(name) not in self.definitions]:
                self.scope = self.scope.without(*scalars)
        self.scope = survey([latex], self.scope)

    def take(self, givens: Iterable[Given]) -> None:
        for given in givens:
            if isinstance(given, Relation):
                self.assume(given)
            else:
                self.define(given)
            self.known |= names_in(given)

    def take_data(self, latex: str, overrule: bool = True) -> bool:
        """Take in columns of data, if they are that. Earlier data of another length are over."""
        old = [given for given in self.definitions.values() if isinstance(given, Data)]
        counts = (count for count in self.counts if isinstance(count, Sym))
        try:
            givens = read_givens([latex], self.scope.without(*counts, *(d.name for d in old)))
        except Unreadable:
            return False
        new = [given for given in givens if isinstance(given, Data)]
        computed = any(isinstance(self.meaning(name_of(data)), Definition) for data in new)
        if not new or (computed and not overrule):
            return False
        for data in old:
            if len(data.values) != len(new[0].values):
                self.undefine(name_of(data))
        self.take(givens)
        self.restrictions += givens
        return True

    def define(self, given: Definition | Data) -> None:
        """Give a name its meaning. What was assumed of an earlier meaning goes."""
        name = name_of(given)
        if self.definitions.get(name) == given:
            return
        earlier = self.definitions.get(name)
        if isinstance(earlier, Definition) and isinstance(earlier.head, Sym):
            self.former[Relation(earlier.head, "=", earlier.body)] = earlier.head
        for old in self.definitions.keys() & {name, *self._models_fitted_by(given)}:
            self.undefine(old)
        self.definitions[name] = given
        self.in_section.add(name)
        self.unread.pop(name, None)
        self.scope = self.scope.without(given.name).after(given)
        self.hypotheses |= {h: self.reach(n) for h, n in self.hypotheses.items() if name in n}

    def undefine(self, name: Name) -> None:
        """Its equations go with it. Signs such as `K > 0` stay."""
        if old := self.definitions.pop(name, None):
            self.scope = self.scope.without(old.name)
        self.written = {item: names for item, names in self.written.items() if name not in names}
        self.hypotheses = {
            hypothesis: self.reach(names_in(hypothesis)) if name in names else names
            for hypothesis, names in self.hypotheses.items()
            if name not in names or (hypothesis.op != "=" and not old)
        }

    def _models_fitted_by(self, given: Definition | Data) -> Iterator[Name]:
        """After `y_i = a + b x_i`, a residual `y_i - a - b x_i` shows that y was never defined."""
        for residual in (p for term in given.terms for p in term.walk() if isinstance(p, Add)):
            for name in names_in(residual):
                model = self.definitions.get(name)
                if (
                    isinstance(name, Entry)
                    and isinstance(model, Definition)
                    and not model.name.accent
                ):
                    others = {n for n in names_in(residual) if name not in self.reach([n])}
                    has_unknowns = any(isinstance(n, Sym) for n in self.leaves(names_in(model)))
                    if (
                        has_unknowns
                        and model.name.base in "yY"
                        and names_in(model) <= self.reach(others)
                    ):
                        yield name

    def assume(self, relation: Relation) -> None:
        """A second value for the same thing, or the opposite sign, replaces the first."""
        for old in [old for old in self.hypotheses if clash(old, relation)]:
            del self.hypotheses[old]
        self.hypotheses[relation] = self.reach(names_in(relation))
        self.scope = self.scope.after(relation)

    def release(self) -> None:
        """Go back to the general case."""
        self.suppositions.clear()
        for given in self.restrictions:
            if isinstance(given, Relation):
                self.hypotheses.pop(given, None)
            elif self.definitions.get(name_of(given)) == given:
                self.undefine(name_of(given))
        self.restrictions = []

    def suppose(self, new: Supposition) -> None:
        def stays(old: Supposition) -> bool:
            bounds = old.relation.op != "=" and not (
                old.lapsed or clash(old.relation, new.relation)
            )
            return bounds or old.relation.left != new.relation.left

        self.suppositions = [*filter(stays, self.suppositions[-MAX_SUPPOSITIONS:]), new]

    def keep_values(self) -> None:
        """A measurement lasts, and so do the values that were supposed for it."""
        for value in filter(is_a_value, self.supposed):
            if all(map(names_in, self.givens(names_in(value.left)))):
                self.assume(value)
                self.restrictions.append(value)

    def keep_bounds(self) -> None:
        """ "For w > 0, define …" lasts as the definition does."""
        for s in self.suppositions:
            if s.brief and not s.lapsed and s.relation.op != "=":
                self.assume(s.relation)

    def prolong(self) -> None:
        """What a theorem supposes at its start lasts through its proof."""
        for supposition in self.suppositions:
            supposition.brief &= supposition.lapsed

    def close_aside(self) -> None:
        for supposition in self.suppositions[-1:]:
            supposition.lapsed = supposition.remote = True

    def lapse(self, brief_only: bool) -> None:
        for supposition in self.suppositions:
            supposition.remote |= not brief_only
            supposition.lapsed |= supposition.brief or supposition.remote

    def write(self, item: Term | Relation) -> None:
        self.written[item] = self.reach(names_in(item))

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
        varying = {s for s in scalars if s in self.scope.columns}
        unknowns = scalars - varying - self.definitions.keys()
        if not varying or (unknowns and not name.name.accent):
            return None
        row = (Sym("i"),)
        body = substitute(scalar.body, {s: Entry(s, row) for s in varying})
        return Definition(Entry(name.name, row), body)

    def is_idle(self, name: Name) -> bool:
        """Whether it is in no definition and no equation, so that at most its sign is known."""
        equations = (h for h in self.hypotheses if h.op == "=")
        return not any(name in names_in(g) for g in (*self.definitions.values(), *equations))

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

    def bearing_on(self, names: Names, among: dict[Relation, Names], near: bool) -> list[Relation]:
        """The hypotheses that a chain of shared names ties to these.

        Nearly everything shares the count and the data, so a count ties only what has nothing
        else, and with `near` a column ties only what has no other unknown.
        """
        found: dict[Relation, None] = {}
        reached, counts, size = set(names), self.counts, -1
        while size < len(found):
            size = len(found)
            for hypothesis, own in among.items():
                if hypothesis in found or reached.isdisjoint(own):
                    continue
                ties = own - counts or own
                unknowns = {n for n in ties if isinstance(n, Sym) and n not in self.definitions}
                if not reached.isdisjoint(unknowns if near and unknowns else ties):
                    found[hypothesis] = None
                    reached |= own
        return list(found)

    def givens(self, names: Names) -> list[Given]:
        """The definitions of these names, in a fixed order.

        The kernel has one meaning for a letter, so a scalar that is also a column is assumed.
        """
        meanings = sorted(filter(None, map(self.meaning, names)), key=lambda m: m.name.name)
        return [
            Relation(m.head, "=", m.body)
            if isinstance(m, Definition) and isinstance(m.head, Sym) and column(m.head) in names
            else m
            for m in meanings
        ]


def clash(old: Relation, new: Relation) -> bool:
    """Whether both compare the same thing with a number, other than as two ends of a range."""
    if old.left != new.left or old.right.free or new.right.free:
        return False
    ends = old.right != new.right and "=" not in (old.op, new.op)
    return not ends and not (new.op == "≠" and old.op != "=")

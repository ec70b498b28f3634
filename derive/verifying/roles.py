"""Whether a relation defines, assumes or claims. The words and the names decide, never the verdict."""

from dataclasses import dataclass
from enum import Enum, auto

from derive.terms import (
    ZERO,
    Apply,
    Binder,
    Data,
    Definition,
    Derivative,
    Entry,
    Num,
    Pow,
    Relation,
    Sym,
    Term,
)
from derive.verifying import cues
from derive.verifying.cues import Cue
from derive.verifying.optimum import Optimum
from derive.verifying.premises import Name, Premises, name_of, names_in
from derive.verifying.sentences import Statement


class Act(Enum):
    CLAIM = auto()
    DEFINE = auto()
    ASSUME = auto()
    REMODEL = auto()  # assume, in place of an earlier model for the same quantity
    SUPPOSE = auto()  # assume for a sentence or a paragraph
    ZERO = auto()  # assume that a derivative vanishes
    MENTION = auto()  # an assumption that nothing can rest on


@dataclass
class Roles:
    """Decides for the first relation of a statement, in the sentence with this `text`."""

    premises: Premises
    optimum: Optimum
    statement: Statement
    text: str

    def of(self, relation: Relation, definition: Definition | None) -> Act:
        if self.statement.cue is Cue.MENTION or _is_update(relation):
            return Act.MENTION
        if relation.op not in "=≈":
            return self._of_inequality(relation)
        if self.vanishes(relation):
            return Act.ZERO
        if self._is_rate_law(relation):
            return Act.MENTION
        if relation.op == "≈":
            return self._of_approximation(relation)
        return self._of_name(definition) if definition else self._of_equation(relation)

    def vanishes(self, relation: Relation) -> bool:
        """Whether it sets a derivative to zero, at a point that is still to be found."""
        term = relation.right if relation.left == ZERO else relation.left
        slope = self.optimum.slope(term) if ZERO in (relation.left, relation.right) else None
        if not slope or relation.op != "=":
            return False
        if isinstance(term, Derivative):
            cued = cues.ZERO.search(self.text) or self.statement.cue in (Cue.SET, Cue.DEFINE)
            return bool(cued) or slope[1] not in self.premises.definitions
        return all(isinstance(v, Sym) and not self.premises.meaning(v) for v in term.children[1:])

    def is_new(self, name: Name) -> bool:
        premises = self.premises
        return not (name in premises.known or premises.meaning(name) or name in premises.counts)

    def _brings_names(self, item: Term | Relation) -> bool:
        return any(self.is_new(n) and not self.optimum.variable_for(n) for n in names_in(item))

    def _is_rate_law(self, relation: Relation) -> bool:
        """The derivative of a name that has no definition can be assumed, but not used."""
        left = relation.left
        lone = isinstance(left, Derivative) and isinstance(left.body, Sym)
        return lone and not self.premises.meaning(left.children[0])  # type: ignore[arg-type]

    def _of_inequality(self, relation: Relation) -> Act:
        cue = self.statement.cue
        sides = [side for side in (relation.left, relation.right) if side.free]
        bare = all(isinstance(side, Sym | Entry) for side in sides) and bool(sides)
        free = bare and not any(self.premises.meaning(n) for s in sides for n in names_in(s))
        if cue in (Cue.IF, Cue.AT) or (self.statement.premise and free):
            return Act.ASSUME if self.statement.rider and len(sides) == 1 else Act.SUPPOSE
        if cue in (Cue.ASSUME, Cue.DEFINE, Cue.SET) or (cue is Cue.WHERE and bare):
            return Act.ASSUME
        # Nothing could prove the sign of a name that nothing has tied down.
        loose = free and not any(self._is_tied(n) for side in sides for n in names_in(side))
        return Act.ASSUME if loose and (len(sides) == 1 or cue is not Cue.CONCLUDE) else Act.CLAIM

    def _of_approximation(self, relation: Relation) -> Act:
        if self.statement.cue in (Cue.IF, Cue.AT, Cue.ASSUME, Cue.MODEL, Cue.DEFINE):
            return Act.MENTION
        bare = isinstance(relation.left, Sym | Entry)
        reported = not relation.right.free and self.premises.leaves(names_in(relation))
        unknown = bare and all(not self.premises.meaning(n) for n in names_in(relation.left))
        return (
            Act.MENTION if (unknown or reported) and not self._has_numbers(relation) else Act.CLAIM
        )

    def _of_name(self, definition: Definition) -> Act:
        cue, name, body = self.statement.cue, name_of(definition), definition.body
        old, variable = self.premises.meaning(name), self.optimum.variable_for(name)
        is_number = not body.free
        solved = cue in (Cue.IF, Cue.AT) and self._is_about_optimum() and variable and not old
        if cue in (Cue.IF, Cue.AT) and not solved:
            return Act.DEFINE if self.is_new(name) and not is_number else Act.SUPPOSE
        if cue is Cue.DEFINE:
            return Act.DEFINE
        if variable and not old and not is_number and cue not in (Cue.ASSUME, Cue.MODEL):
            is_estimate = name == variable or name.base == variable.base or self._is_about_optimum()  # type: ignore[union-attr,attr-defined]
            if is_estimate or not self._brings_names(body):
                return (
                    Act.CLAIM if not self._brings_names(body) or cue is Cue.CONCLUDE else Act.DEFINE
                )
        if variable and not old and is_number and self._has_numbers(self.optimum.objective):
            return Act.CLAIM if cue in (Cue.NONE, Cue.CONCLUDE, Cue.MODEL) else Act.SUPPOSE
        if self.is_new(name):
            return Act.DEFINE
        related = self._is_related(name, body)
        if cue is Cue.SET or (self.statement.premise and is_number):
            return Act.SUPPOSE if related or is_number else Act.DEFINE
        if is_number:
            return self._of_number(definition)
        if cue is Cue.ASSUME:
            remodels = self._brings_names(body) or cues.REMODEL.search(self.text) or not old
            return Act.DEFINE if remodels else Act.ASSUME
        if old:
            other_function = isinstance(definition.head, Apply) and definition.head != old.terms[0]
            remodels = cue is Cue.MODEL and (
                self._brings_names(body) or cues.REMODEL.search(self.text)
            )
            anew = not related and cue is not Cue.CONCLUDE
            return (
                Act.DEFINE if cue is Cue.WHERE or other_function or remodels or anew else Act.CLAIM
            )
        if name in self.premises.counts:
            return Act.CLAIM
        if self._is_tied(name) or self._is_solved_for(name, body):
            return Act.CLAIM
        follows = cue is Cue.CONCLUDE and related and not cues.LEAST.search(self.text)
        return Act.CLAIM if follows and cues.INFERS.search(self.statement.lead) else Act.DEFINE

    def _of_number(self, definition: Definition) -> Act:
        """`name = number`, for a name that is known."""
        cue, name = self.statement.cue, name_of(definition)
        old = self.premises.meaning(name)
        was_number = isinstance(old, Definition) and not old.body.free
        if cue is Cue.WHERE and not self.statement.rider:
            return Act.SUPPOSE if old and not was_number else Act.DEFINE
        if cue in (Cue.ASSUME, Cue.WHERE):
            return Act.ASSUME if old and not was_number else Act.DEFINE
        if self.statement.conditional and not old:
            return Act.SUPPOSE
        if was_number:
            given = cue is not Cue.CONCLUDE and cues.VALUES.search(self.text)
            return Act.DEFINE if given and isinstance(definition.body, Num) else Act.CLAIM
        if old or self._is_tied(name):
            reported = self._is_reported(Relation(definition.head, "=", definition.body))
            return Act.ASSUME if reported else Act.CLAIM
        follows = cues.INFERS.search(self.statement.lead) and name not in self.premises.counts
        return Act.CLAIM if follows and not _has_decimals(definition.body) else Act.DEFINE

    def _of_equation(self, relation: Relation) -> Act:
        cue, lead = self.statement.cue, self.statement.lead
        brings_names = self._brings_names(relation)
        if not relation.free:
            return Act.CLAIM
        if self._is_about_optimum():
            return Act.CLAIM if self.optimum.objective and not brings_names else Act.ASSUME
        if cue in (Cue.IF, Cue.AT, Cue.SET) and not cues.REMINDS.search(lead):
            return Act.SUPPOSE
        if cue is Cue.ASSUME or (cue is Cue.DEFINE and cues.ADJACENT.search(lead)):
            return Act.REMODEL if cues.REMODEL.search(self.text) else Act.ASSUME
        if cue is Cue.MODEL and (brings_names or cues.INSTEAD.search(self.text)):
            return Act.REMODEL
        if cue in (Cue.WHERE, Cue.DEFINE) and brings_names:
            return Act.ASSUME
        if self._is_reported(relation):
            return Act.ASSUME
        plain = not relation.right.free and not any(map(self.premises.meaning, names_in(relation)))
        simple = plain and not any(
            len(t.children) > 1 and not isinstance(t, Binder | Pow) for t in relation.left.walk()
        )
        if simple and (cue is Cue.WHERE or self.statement.conditional):
            return Act.ASSUME if cue is Cue.WHERE else Act.SUPPOSE
        return Act.SUPPOSE if self.statement.premise and (brings_names or simple) else Act.CLAIM

    def _is_about_optimum(self) -> bool:
        text = self.text
        zeroed = cues.ZERO.search(text) and (cues.SLOPE.search(text) or self.optimum.shown)
        return bool(zeroed or cues.OPTIMUM.search(text))

    def _is_tied(self, name: Name) -> bool:
        """Whether an equation that was assumed bears on the name."""
        hypotheses = self.premises.hypotheses.items()
        return name in self.optimum.names or any(h.op == "=" and name in n for h, n in hypotheses)

    def _is_related(self, name: Name, body: Term) -> bool:
        """Whether some definition has both the name, and a name that the body rests on."""
        premises = self.premises
        others = premises.reach(names_in(body)) - premises.counts
        others |= {other.name for other in others if isinstance(other, Entry)}
        if premises.meaning(name):
            return not others.isdisjoint(premises.reach([name])) or not others
        uses = (names_in(d) | {n} for n, d in premises.definitions.items() if name in names_in(d))
        return name in others or any(not others.isdisjoint(names) for names in uses)

    def _is_solved_for(self, name: Name, body: Term) -> bool:
        """`K = 1/m` after `m = 1/q` turns a definition round, even where it has the wrong one."""
        premises = self.premises
        reach = premises.reach(names_in(body))
        derived = [n for n in names_in(body) if isinstance(n, Sym) and premises.meaning(n)]
        over_rows = any(isinstance(n, Entry) for n in reach)
        return name in reach or (bool(derived) and not over_rows and self._is_related(name, body))

    def _has_numbers(self, item: Term | Relation | None) -> bool:
        """Whether the text has given values to all the columns that it rests on, or to their sums."""
        premises = self.premises
        reach = premises.reach(names_in(item) if item else ())
        variables = {n for n in reach if self.optimum.variable_for(n)}
        if variables and self.optimum.objective:
            reach |= premises.reach(names_in(self.optimum.objective))
        valued = {
            name
            for hypothesis, names in premises.hypotheses.items()
            if hypothesis.op == "=" and not hypothesis.right.free and hypothesis.right != ZERO
            for name in names
        }
        has_data = any(isinstance(premises.meaning(n), Data) for n in reach)
        rest = {n for n in premises.leaves(reach) if not self.optimum.variable_for(n)}
        return rest <= valued and bool(has_data or rest or not variables)

    def _is_reported(self, relation: Relation) -> bool:
        """Whether it gives the value of something measured, which the text cannot have worked out."""
        if not isinstance(relation.right, Num) and not _has_decimals(relation.right):
            return False
        if (
            relation.right.free
            or relation.right == ZERO
            or not self.premises.leaves(names_in(relation))
        ):
            return False
        if any(isinstance(part, Derivative) for part in relation.left.walk()):
            return False
        listed = cues.VALUES.search(self.text) and not cues.INFERS.search(self.statement.lead)
        return bool(listed) or (_has_decimals(relation.right) and not self._has_numbers(relation))


def _has_decimals(term: Term) -> bool:
    return any(isinstance(part, Num) and part.places for part in term.walk())


def _is_update(relation: Relation) -> bool:
    """`w = w - α ∂L/∂w` is a step of an algorithm."""
    steps = relation.right.children
    return relation.op == "=" and len(steps) == 2 and steps[0] == relation.left and (
        isinstance(relation.left, Sym | Entry) and type(relation.right).__name__ == "Add"
    )  # fmt: skip

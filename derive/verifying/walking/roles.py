"""Whether a relation defines, assumes or claims. Words and names decide, never the verdict."""

from dataclasses import dataclass
from enum import Enum, auto

from derive.terms import (
    LOG_BASE,
    ONE,
    ZERO,
    Add,
    Apply,
    Data,
    Definition,
    Derivative,
    Entry,
    Mul,
    Num,
    Pow,
    Relation,
    Sum,
    Sym,
    Term,
    constant,
)
from derive.verifying.prose import cues
from derive.verifying.prose.cues import Cue
from derive.verifying.prose.sentences import Statement
from derive.verifying.walking.names import Name, name_of, names_in
from derive.verifying.walking.optimum import Optimum
from derive.verifying.walking.premises import Premises

LARGEST_IDENTITY = 100  # a formula that comes to more than this has had numbers put into it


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
class Roles:
    """Decides for the first relation of a statement, in the sentence with this `text`."""

    premises: Premises
    optimum: Optimum
    statement: Statement
    text: str

    @property
    def cue(self) -> Cue:
        return self.statement.cue

    def of(self, relation: Relation, definition: Definition | None) -> Act:
        if self.cue is Cue.MENTION or _is_update(relation) or self._is_rate_law(relation):
            return Act.MENTION
        if relation.op == "≈":
            return self._of_approximation(relation)
        if relation.op != "=":
            return self._of_inequality(relation)
        if self._is_special_case(relation):
            return Act.SUPPOSE
        if self._is_normalisation(relation):
            local = self.cue in (Cue.IF, Cue.AT, Cue.SET) or self.statement.conditional
            return Act.SUPPOSE if local or self.statement.premise else Act.ASSUME
        return self._of_name(definition) if definition else self._of_equation(relation)

    def vanishes(self, relation: Relation) -> bool:
        """Whether it sets a derivative to zero, at a point that is still to be found."""
        term = relation.right if relation.left == ZERO else relation.left
        slope = self.optimum.slope(term) if ZERO in (relation.left, relation.right) else None
        if not slope or relation.op != "=":
            return False
        if isinstance(term, Derivative):
            cued = cues.ZERO.search(self.text) or self.cue in (Cue.SET, Cue.DEFINE, Cue.ASSUME)
            return bool(cued) or self._is_free(slope[1])
        return all(isinstance(value, Sym) and self._is_free(value) for value in term.children[1:])

    def is_new(self, name: Name) -> bool:
        premises = self.premises
        familiar = name in premises.known or name in premises.counts or name == LOG_BASE
        return not (familiar or premises.meaning(name))

    def is_about_optimum(self) -> bool:
        return self.optimum.is_spoken_of(self.text)

    def _of_inequality(self, relation: Relation) -> Act:
        sides = [side for side in (relation.left, relation.right) if side.free]
        bare = bool(sides) and all(isinstance(side, Sym | Entry) for side in sides)
        free = bare and self._is_free(relation)
        if self.cue in (Cue.IF, Cue.AT) or (self.statement.premise and free):
            return Act.ASSUME if self.statement.rider and len(sides) == 1 else Act.SUPPOSE
        if self.cue in (Cue.ASSUME, Cue.DEFINE, Cue.SET):
            return Act.ASSUME
        if self.cue is Cue.WHERE and (bare or not self.statement.rider):
            return Act.ASSUME if free or self.statement.rider else Act.SUPPOSE
        # Nothing could prove the sign of a name that nothing has tied down.
        loose = free and not any(map(self._is_tied, names_in(relation)))
        stated = len(sides) == 1 or self.cue is not Cue.CONCLUDE
        return Act.ASSUME if loose and stated else Act.CLAIM

    def _of_approximation(self, relation: Relation) -> Act:
        if self.cue in (Cue.IF, Cue.AT, Cue.ASSUME, Cue.DEFINE):
            return Act.MENTION
        reported = not relation.right.free and self.premises.leaves(names_in(relation))
        unknown = isinstance(relation.left, Sym | Entry) and self._is_free(relation.left)
        return (
            Act.MENTION if (unknown or reported) and not self._has_numbers(relation) else Act.CLAIM
        )

    def _of_name(self, definition: Definition) -> Act:
        name, body = name_of(definition), definition.body
        if self.cue is Cue.DEFINE:
            return Act.DEFINE
        if self._is_solution(definition):
            return Act.CLAIM
        if self.cue in (Cue.IF, Cue.AT):
            lasts = self.cue is Cue.IF or definition.head.children or self.statement.premise
            return Act.DEFINE if lasts and self.is_new(name) and body.free else Act.SUPPOSE
        at_a_point = any(r.op == "=" and not r.right.free for r in self.premises.supposed)
        if (
            at_a_point
            and not body.children
            and self._is_free(definition.head)
            and not self._is_tied(name)
        ):
            return Act.SUPPOSE  # "C = C_0 at t = 0"
        if self.is_new(name):
            return Act.DEFINE
        if self.cue is Cue.SET:
            return Act.SUPPOSE if not body.free or self._is_related(name, body) else Act.DEFINE
        if not body.free:
            return self._of_number(definition)
        old = self.premises.meaning(name)
        return self._of_defined(definition, old) if old else self._of_mentioned(name, body)

    def _is_special_case(self, relation: Relation) -> bool:
        """In "a perfect fit has r² = 1", where r has a formula and no data, a case is chosen."""
        name = relation.left.children[0] if isinstance(relation.left, Pow) else relation.left
        return (
            isinstance(name, Sym)
            and relation.right in (ZERO, ONE)
            and self.cue is Cue.NONE
            and not (name.accent or self.statement.chain.display or self._is_free(relation))
            and bool(cues.A_CASE.match(self.statement.lead))
            and not self._has_numbers(relation)
        )

    def _is_normalisation(self, relation: Relation) -> bool:
        """`Σ x = 0` or `Σ w = 1` for raw data, where nothing could have shown it."""
        left = relation.left
        if isinstance(left, Sym) and isinstance(old := self.premises.meaning(left), Definition):
            left = old.body if left.accent else left
        names = names_in(left) - self.premises.counts
        return (
            relation.right in (ZERO, ONE)
            and any(isinstance(part, Sum) for part in left.walk())
            and [type(name) for name in names] == [Entry]
            and not any(isinstance(part, Add) for part in left.walk())
            and not any(self.premises.meaning(n) or self._is_tied(n) for n in names)
            and not (cues.DEDUCES.search(self.statement.lead) or "residual" in self.text)
        )

    def _is_solution(self, definition: Definition) -> bool:
        """Whether it gives the best value of one of the objective's variables."""
        name, variable = definition.head, self.optimum.variable_for(definition.head)
        if not (variable and self._is_free(name) and self.optimum.objective):
            return False
        best = name != variable or self.is_about_optimum()
        chosen = self.cue is Cue.SET and not cues.REMINDS.search(self.statement.lead)
        chosen = chosen or (self.cue is Cue.WHERE and not self.statement.rider)
        if self.cue is Cue.ASSUME or ((chosen or self.cue in (Cue.IF, Cue.AT)) and not best):
            return False
        if not definition.body.free:
            stated = self.cue in (Cue.NONE, Cue.CONCLUDE, Cue.MODEL)
            return stated and self._has_numbers(self.optimum.objective.term)
        return not self._brings_names(definition.body) or self.cue is Cue.CONCLUDE

    def _of_defined(self, definition: Definition, old: Definition | Data) -> Act:
        """A second equation for a name is a claim, unless something shows a new meaning."""
        name, body = name_of(definition), definition.body
        if self.cue is Cue.ASSUME:
            remodels = self._brings_names(body) or cues.MODEL.search(self.text)
            return Act.DEFINE if remodels or self._is_anew() else Act.ASSUME
        measured = isinstance(old, Definition) and not old.body.free and _has_decimals(old.body)
        if measured and not (self._has_numbers(body) or self._brings_names(body)):
            return Act.ASSUME  # what the measured value stands for
        lead = self.statement.lead
        also = self.cue is not Cue.CONCLUDE and cues.ALSO.match(lead)
        if (also or (self.cue is Cue.MODEL and not lead.strip(" ,"))) and self._brings_names(body):
            return Act.ASSUME  # a second law for the same quantity
        leaves = self.premises.leaves
        rival = self.cue is Cue.NONE and self.statement.opens
        rival = rival and not leaves([name]) <= leaves(names_in(body))
        altered = rival or self.cue is Cue.MODEL or cues.ALTERS.search(lead)
        if altered and self._widens(name, body) and not cues.REFORM.search(lead):
            return Act.DEFINE
        if cues.NOW.search(lead) and self.statement.conditional:
            return Act.DEFINE
        narrows = leaves(names_in(body)) < leaves([name])
        if narrows and self.cue is Cue.WHERE and not self.statement.rider:
            return Act.SUPPOSE  # "halfway up, where v = V/2"
        if narrows and self.statement.opens and cues.DROPS.search(lead):
            return Act.DEFINE
        arguments = len(definition.head.children)
        other_function = isinstance(definition.head, Apply) and arguments != len(
            old.terms[0].children
        )
        unrelated = self.cue is not Cue.CONCLUDE and not self._is_related(name, body)
        anew = self.cue is Cue.WHERE or other_function or unrelated or self._remodels(body)
        return Act.DEFINE if anew else Act.CLAIM

    def _of_mentioned(self, name: Name, body: Term) -> Act:
        """The first equation for a name that has been used is a claim if anything bears on it."""
        if self.cue is Cue.ASSUME or self._remodels(body):
            return Act.DEFINE
        infers = cues.INFERS.search(self.statement.lead)
        if not infers and all(map(self.is_new, names_in(body))):
            return Act.DEFINE
        if name in self.premises.counts or self._is_tied(name) or self._is_solved_for(name, body):
            return Act.CLAIM
        follows = infers and not cues.LEAST.search(self.text)
        return Act.CLAIM if follows and self._is_related(name, body) else Act.DEFINE

    def _of_number(self, definition: Definition) -> Act:
        """`name = number`, for a name that is known."""
        name = name_of(definition)
        old = self.premises.meaning(name)
        had_number = isinstance(old, Definition) and not old.body.free
        if self.cue in (Cue.ASSUME, Cue.WHERE):
            return Act.ASSUME if old and not had_number else Act.DEFINE
        if not old and (self.statement.conditional or self.statement.premise):
            return Act.SUPPOSE
        if had_number:
            listed = self.cue is not Cue.CONCLUDE and cues.VALUES.search(self.text)
            return Act.DEFINE if listed and isinstance(definition.body, Num) else Act.CLAIM
        if old or self._is_tied(name):
            reported = self._is_reported(Relation(definition.head, "=", definition.body))
            return Act.REPORT if reported else Act.CLAIM
        follows = cues.INFERS.search(self.statement.lead) and name not in self.premises.counts
        return Act.CLAIM if follows and not _has_decimals(definition.body) else Act.DEFINE

    def _of_equation(self, relation: Relation) -> Act:
        """An equation that could define nothing."""
        statement, brings_names = self.statement, self._brings_names(relation)
        if not relation.free:
            return Act.CLAIM
        if self.is_about_optimum():
            return Act.CLAIM if self.optimum.objective and not brings_names else Act.ASSUME
        if self.cue in (Cue.IF, Cue.AT, Cue.SET) and not cues.REMINDS.search(statement.lead):
            alone = statement.chain.display and self.text.rstrip(" .").endswith(cues.RELATION)
            alone = alone and self.cue is Cue.AT and self.text.count(cues.RELATION) == 1
            return Act.ASSUME if alone else Act.SUPPOSE  # "equilibrium is reached when …"
        if self.cue is Cue.ASSUME or (
            self.cue is Cue.DEFINE and cues.ADJACENT.search(statement.lead)
        ):
            return Act.REMODEL if cues.MODEL.search(self.text) or self._is_anew() else Act.ASSUME
        if self._remodels(relation):
            return Act.REMODEL
        left = relation.left
        if isinstance(left, Entry) and left.args == (ZERO,) and self._is_free(left):
            firsts = {lower for lower, _ in self.premises.scope.limits.get(left.name, ())}
            if firsts == {ONE} and all(h.left != left for h in self.premises.hypotheses):
                return Act.ASSUME  # s_0 is no row of the data
        if self._is_reported(relation):
            return Act.REPORT
        if isinstance(size := relation.left, Sym) and size not in self.premises.known:
            names = names_in(relation) - self.premises.counts
            if all(map(self.is_new, names)) and size not in relation.right.free:
                return Act.ASSUME  # N = n + m, which leaves N a count
        if self.cue in (Cue.WHERE, Cue.DEFINE) and brings_names:
            return Act.ASSUME
        # `Σ w = 1` and `x̄ = 0` can be no identities.
        adds = any(isinstance(part, Add) for part in relation.left.walk())
        simple = not (relation.right.free or adds) and self._is_free(relation)
        if simple and self.cue is Cue.WHERE:
            return Act.ASSUME
        supposed = (simple and statement.conditional) or (
            statement.premise and (simple or brings_names)
        )
        return Act.SUPPOSE if supposed else Act.CLAIM

    def _is_free(self, item: Term | Relation) -> bool:
        counts = () if isinstance(item, Sym) else self.premises.counts
        return not any(map(self.premises.meaning, names_in(item).difference(counts)))

    def _brings_names(self, item: Term | Relation) -> bool:
        return any(self.is_new(n) and not self.optimum.variable_for(n) for n in names_in(item))

    def _widens(self, name: Name, body: Term) -> bool:
        """Whether the body has a parameter of its own, which no rearrangement could bring."""
        extra = self.premises.leaves(names_in(body)) - self.premises.leaves([name]) - {LOG_BASE}
        cancels = "subtract" in self.text
        return not cancels and any(
            isinstance(n, Sym) and not (self._is_tied(n) or self.optimum.variable_for(n))
            for n in extra
        )

    def _is_anew(self) -> bool:
        return bool(cues.INSTEAD.search(self.text))

    def _remodels(self, item: Term | Relation) -> bool:
        """Whether it is a new model, and not the old one rearranged."""
        named = cues.MODEL.search(self.text) and (self._is_anew() or self.statement.opens)
        named = named and not cues.REFORM.search(self.text)
        return self.cue is Cue.MODEL and bool(
            self._brings_names(item) or named or cues.NOW.search(self.statement.lead)
        )

    def _is_rate_law(self, relation: Relation) -> bool:
        """The derivative of a name that has no definition can be assumed, but not used."""
        left = relation.left
        return (
            isinstance(left, Derivative) and isinstance(left.body, Sym) and self._is_free(left.body)
        )

    def _is_tied(self, name: Name) -> bool:
        """Whether an equation that was assumed bears on the name."""
        premises = self.premises
        supposed = {r: premises.reach(names_in(r)) for r in premises.supposed if r.left != name}
        hypotheses = (premises.hypotheses | supposed).items()
        return name in self.optimum.names or any(h.op == "=" and name in n for h, n in hypotheses)

    def _is_related(self, name: Name, body: Term) -> bool:
        """Whether some definition has both the name, and a name that the body rests on."""
        premises = self.premises
        others = premises.reach(names_in(body)) - premises.counts
        others |= {other.name for other in others if isinstance(other, Entry)}
        if premises.meaning(name):
            return not others or not others.isdisjoint(premises.reach([name]))
        uses = (names_in(d) | {n} for n, d in premises.definitions.items() if name in names_in(d))
        return name in others or any(not others.isdisjoint(names) for names in uses)

    def _is_solved_for(self, name: Name, body: Term) -> bool:
        """`K = 1/m` after `m = 1/q` turns a definition round, even where it has the wrong one."""
        reach = self.premises.reach(names_in(body))
        over_rows = any(isinstance(other, Entry) for other in reach)
        return name in reach or (
            not (over_rows or self._is_free(body)) and self._is_related(name, body)
        )

    def _has_numbers(self, item: Term | Relation) -> bool:
        """Whether the text has given values to all that it rests on, or to their sums."""
        premises, optimum = self.premises, self.optimum
        reach = premises.reach(names_in(item))
        if optimum.objective and any(map(optimum.variable_for, reach)):
            reach |= premises.reach(names_in(optimum.objective.term))
        valued = {
            name
            for hypothesis, names in premises.hypotheses.items()
            if hypothesis.op == "=" and not hypothesis.right.free and hypothesis.right != ZERO
            for name in names
        }
        return all(name in valued or optimum.variable_for(name) for name in premises.leaves(reach))

    def _is_reported(self, relation: Relation) -> bool:
        """Whether it gives a measured value, which the text cannot have worked out."""
        value = relation.right
        if value.free or value == ZERO or not self.premises.leaves(names_in(relation)):
            return False
        if any(isinstance(part, Derivative) for part in relation.left.walk()):
            return False
        scientific = isinstance(value, Mul) and [*map(type, value.args)] == [Num, Pow]
        plain = constant(value) is not None or (scientific and self.cue is not Cue.CONCLUDE)
        plain = plain and not cues.INFERS.search(self.statement.lead)
        total = isinstance(relation.left, Sum) and self._is_free(relation) and value != ONE
        total = total and not any(isinstance(part, Add) for part in relation.left.walk())
        if plain and (total or self.premises.reporting == self.text):
            return True
        large = isinstance(relation.left, Sym) and (constant(value) or 0) > LARGEST_IDENTITY
        unfamiliar = _has_decimals(value) or large or (plain and cues.VALUES.search(self.text))
        return bool(unfamiliar) and not self._has_numbers(relation)


def _has_decimals(term: Term) -> bool:
    return any(isinstance(part, Num) and part.places for part in term.walk())


def _is_update(relation: Relation) -> bool:
    """`w = w - α ∂L/∂w` is a step of an algorithm."""
    left, right = relation.left, relation.right
    steps = isinstance(right, Add) and len(right.args) == 2 and right.args[0] == left
    return steps and relation.op == "=" and isinstance(left, Sym | Entry)

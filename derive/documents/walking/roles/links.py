"""The role of a link by its place in the chain, its sign, and any comment on it."""

from dataclasses import dataclass

from derive.documents.prose import phrases
from derive.documents.prose.cues import Cue
from derive.documents.scanning.items import DEFINED, DEFINES, SETS, Side
from derive.documents.walking.lookups import as_term, candidate
from derive.documents.walking.names import name_of, names_in
from derive.documents.walking.roles import relations
from derive.documents.walking.roles.scene import Act, Scene
from derive.terms import ZERO, Apply, Definition, Entry, Mul, Relation, Sym, Term

_CARRIED = Act.ASSUME, Act.REMODEL, Act.SUPPOSE, Act.MENTION
_DIRECTED = {"assume": Act.ASSUME, "define": Act.DEFINE, "claim": Act.CLAIM, "false": Act.CLAIM}


@dataclass
class Link:
    """`left` and the chain's `first` side are LaTeX. `before` is what the link before did."""

    scene: Scene
    first: str
    left: str
    side: Side
    before: Act | None

    def definition(self) -> Definition | None:
        """What the equation would define: its left side, or else a new name on its right."""
        premises, found = self.scene.premises, self._forward() or self._backward()
        if not found or name_of(found) in premises.reach(names_in(found)):
            return None
        at_a_point = isinstance(found.head, Apply) and found.body.free.isdisjoint(found.head.args)
        return None if at_a_point and premises.meaning(name_of(found)) else found  # c(T) = c_0/2

    def _forward(self) -> Definition | None:
        left, premises = self.left, self.scene.premises
        is_product = 1 < len(left) == len(premises.letters.intersection(left)) < 4
        if self.before or is_product or self.side.sign == DEFINED:
            return None
        return candidate(left, self.side.latex, premises.scope)

    def _backward(self) -> Definition | None:
        right, scene, scope = self.side.latex, self.scene, self.scene.premises.scope
        found = candidate(right, self.left, scope) if len(right) < 40 else None
        if not found or self.side.sign == DEFINED:
            return found
        is_new = scene.is_new(name_of(found)) and not scene.optimum.variable_for(found.head)
        is_product = isinstance(as_term(right, scope), Mul)  # N = km
        is_inferred = not self.before and phrases.INFERS.search(scene.lead)
        return found if is_new and not (is_product or is_inferred) else None

    def act(self, relation: Relation, definition: Definition | None) -> Act:
        side, scene, before = self.side, self.scene, self.before
        directed = _DIRECTED.get(side.directive)
        if directed is Act.CLAIM:
            return directed
        if relations.vanishes(scene, self.from_first(relation)):
            return Act.ZERO
        is_new = definition and scene.is_new(name_of(definition))
        is_marked = directed is Act.DEFINE or side.sign in (DEFINES, DEFINED)
        if definition and (is_marked or (is_new and (directed or before))):
            return Act.DEFINE
        if directed is Act.ASSUME or side.sign == SETS or (directed and not before):
            return Act.ASSUME
        if not before:
            act = relations.role(scene, relation, definition)
            return Act.MENTION if act is Act.CLAIM and scene.statement.asked else act
        # Both ends of `0 < p < 1` are assumed, but `S = Σ x = 1 + 2` goes on to work something out.
        bound = relation.op != "=" or not relation.right.free or self._equates(relation)
        if before in _CARRIED and relation.free and bound:
            return Act.ASSUME if before is Act.REMODEL else before
        is_sign = relation.op in ">≠" and relation.right == ZERO and scene.cue is not Cue.CONCLUDE
        assumes = is_sign or (scene.cue is Cue.ASSUME and relation.op not in "=≈")
        return Act.ASSUME if assumes and before is Act.DEFINE else Act.CLAIM

    def _equates(self, relation: Relation) -> bool:
        """In "assume Σ u = Σ v = 0", no working could lead from one side to the next."""
        left, right = (self.scene.premises.leaves(names_in(side)) for side in relation.terms[:2])
        return self.scene.cue in (Cue.ASSUME, Cue.IF, Cue.AT) and left != right

    def from_first(self, relation: Relation) -> Relation:
        """`∂Q/∂a = … = 0` sets the derivative to zero, whatever stands between."""
        scene = self.scene
        goes_on = scene.statement.chain.sides[-1].latex == "0" and scene.optimum.slope(
            relation.right
        )
        first = (
            as_term(self.first, scene.premises.scope) if relation.right == ZERO or goes_on else None
        )
        return Relation(first, relation.op, ZERO) if first else relation

    def act_if_unread(self, left: Term | None) -> Act:
        """The words and the left side still show whether the link was meant as a given."""
        side, cue = self.side, self.scene.cue
        is_name = isinstance(left, Sym | Entry) and side.sign == "="
        is_new = left and all(map(self.scene.is_new, names_in(left)))
        if self.before:
            act = Act.CLAIM
        elif side.sign == DEFINES or (
            is_name and (is_new or cue in (Cue.DEFINE, Cue.WHERE, Cue.MODEL))
        ):
            act = Act.DEFINE
        else:
            act = Act.CLAIM if cue in (Cue.NONE, Cue.CONCLUDE) else Act.ASSUME
        return _DIRECTED.get(side.directive, act)

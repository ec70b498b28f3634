"""Acting on each link of a statement: taking in a given, or judging a claim."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from derive.reading import Unreadable, read_relation
from derive.terms import ZERO, Add, Apply, At, Definition, Derivative, Entry, Mul, Relation, Sym
from derive.verifying.prose import phrases
from derive.verifying.prose.cues import Cue
from derive.verifying.prose.sentences import Statement
from derive.verifying.report import Finding, Role
from derive.verifying.scanning.chains import Side
from derive.verifying.scanning.tidying import DEFINED, DEFINES, SETS
from derive.verifying.verdicts import Status, Verdict
from derive.verifying.walking.doubts import weighed
from derive.verifying.walking.judging import Judge
from derive.verifying.walking.lookups import as_term, candidate
from derive.verifying.walking.names import Name, name_of, names_in
from derive.verifying.walking.premises import Supposition
from derive.verifying.walking.roles import Act, Scene, may_be_measured, role, vanishes
from derive.verifying.walking.threads import Thread, joined

_DIRECTED = {"assume": Act.ASSUME, "define": Act.DEFINE, "claim": Act.CLAIM, "false": Act.CLAIM}
_FLAT = re.compile(r"(\\nabla|∇)[^=]{1,60}= (\\(mathbf|vec|boldsymbol) ?)?\{?0\}?")
_ROLES = {Act.CLAIM: Role.CLAIM, Act.DEFINE: Role.DEFINITION}


class Links:
    """The links of one statement. `before` is what the link before did, if there is one."""

    def __init__(self, judge: Judge, statement: Statement, thread: Thread) -> None:
        self.judge, self.premises, self.optimum = judge, judge.premises, judge.optimum
        self.statement, self.text, self.thread = statement, statement.text, thread
        self.scene = Scene(self.premises, self.optimum, statement)
        self.before = None if statement.chain.sides[0].latex else Act.CLAIM
        self.names: set[Name] = set()  # known once the statement is over

    def follow(self) -> Iterator[Finding | None]:
        """A finding for each link, or nothing for one that is to be skipped."""
        for side in self.statement.chain.sides[1:]:
            if side.directive == "skip":
                self.thread.accept(side.latex)
                yield None
            else:
                yield self._link(side)
        self.premises.known |= self.names

    def _link(self, side: Side) -> Finding:
        sign = "=" if side.sign in (DEFINES, DEFINED, SETS) else side.sign
        finding = Finding(side.place, joined(self.thread.last, sign, side.latex), Role.CLAIM)
        finding.marked_false = side.directive == "false"
        finding.shown = joined("…", sign, side.latex) if self.before else finding.latex
        self.premises.notice(finding.latex)
        try:
            act, written = self._perform(side, sign, finding.latex)
        except Unreadable as error:
            act, written = self._unread(side), Verdict(Status.UNREADABLE, reason=str(error))
            finding.unread = "" if act is Act.CLAIM else str(error)
        finding.role = _ROLES.get(act, Role.ASSUMPTION)
        if act is Act.CLAIM and written:
            bridge = partial(self.judge.verdict, varied=self.thread.varied)
            finding.verdict = self.thread.step(
                sign, side.latex, written, self.premises.scope, bridge
            )
            if finding.verdict.status is Status.UNDECIDED and not self.before:
                self.judge.undecided |= dict.fromkeys(finding.verdict.statements, side.place)
            if finding.verdict.status is Status.REFUTED and not finding.marked_false:
                finding.verdict = self._blamed(finding.verdict, side)
        else:
            self.thread.accept(side.latex)
        self.before = act
        return finding

    def _perform(self, side: Side, sign: str, latex: str) -> tuple[Act, Verdict | None]:
        premises = self.premises
        if sign == "=" and "," in side.latex and premises.take_data(latex):
            return Act.DEFINE, None
        if _FLAT.fullmatch(latex) and self.optimum.objective:
            self.optimum.settle()
            return Act.ZERO, None
        definition = self._definition(side) if sign == "=" else None
        try:
            relation = read_relation(latex + self.thread.rows, premises.scope)
        except Unreadable:  # a function or a long name cannot be read until it is defined
            if not definition:
                raise
            relation = Relation(definition.head, "=", definition.body)
        act = self._act(side, relation, definition)
        if act is Act.CLAIM:
            verdict = self._claim(relation)
            if not self._is_measured(verdict, side):
                return act, weighed(self.judge, verdict, self.thread.varied, self._words())
            act = Act.REPORT
        if act is Act.DEFINE and definition:
            self._define(definition)
        elif act is not Act.MENTION:
            self._assume(act, relation, side)
        if act is not Act.SUPPOSE and relation.op == "=" and not relation.right.free:
            self.premises.restrictions.append((act is Act.DEFINE and definition) or relation)
        return act, None

    def _words(self) -> Statement | None:
        return None if self.before else self.statement

    def _is_measured(self, verdict: Verdict, side: Side) -> bool:
        """Among worked numbers, one that the givens do not fix is a further measurement."""
        if verdict.status is not Status.REFUTED or self.before or side.directive:
            return False
        (value,) = verdict.statements
        return may_be_measured(self.scene, value) and self.judge.leaves_open(value)

    def _definition(self, side: Side) -> Definition | None:
        """What the equation would define: its left side, or else a new name on its right."""
        left, right, premises = self.thread.last, side.latex, self.premises
        is_product = 1 < len(left) == len(premises.letters.intersection(left)) < 4
        forward = not (self.before or is_product) and side.sign != DEFINED
        found = candidate(left, right, premises.scope) if forward else None
        if not found and len(right) < 40 and (found := candidate(right, left, premises.scope)):
            new = self.scene.is_new(name_of(found)) and not self.optimum.variable_for(found.head)
            new = new and not isinstance(as_term(right, premises.scope), Mul)  # N = km
            new = new and bool(self.before or not phrases.INFERS.search(self.statement.lead))
            found = found if new or side.sign == DEFINED else None
        if not found or name_of(found) in premises.reach(names_in(found)):
            return None
        at_a_point = isinstance(found.head, Apply) and found.body.free.isdisjoint(found.head.args)
        return None if at_a_point and premises.meaning(name_of(found)) else found  # c(T) = c_0/2

    def _act(self, side: Side, relation: Relation, definition: Definition | None) -> Act:
        directed = _DIRECTED.get(side.directive)
        if directed is Act.CLAIM:
            return directed
        if vanishes(self.scene, self._from_first(relation)):
            return Act.ZERO
        new = definition and self.scene.is_new(name_of(definition))
        if definition and (
            directed is Act.DEFINE
            or side.sign in (DEFINES, DEFINED)
            or (new and (directed or self.before))
        ):
            return Act.DEFINE
        if directed is Act.ASSUME or side.sign == SETS or (directed and not self.before):
            return Act.ASSUME
        if not self.before:
            return role(self.scene, relation, definition)
        # Both ends of `0 < p < 1` are assumed, but `S = Σ x = 1 + 2` goes on to work something out.
        bound = relation.op != "=" or not relation.right.free
        if self.before in (Act.ASSUME, Act.SUPPOSE, Act.MENTION) and relation.free and bound:
            return self.before
        assumes = self.before is Act.DEFINE and self.statement.cue is Cue.ASSUME
        return Act.ASSUME if assumes and relation.op not in "=≈" else Act.CLAIM

    def _from_first(self, relation: Relation) -> Relation:
        """`∂Q/∂a = … = 0` sets the derivative to zero, whatever stands between."""
        goes_on = self.statement.chain.sides[-1].latex == "0" and self.optimum.slope(relation.right)
        ends = relation.right == ZERO or goes_on
        first = as_term(self.thread.first, self.premises.scope) if ends else None
        return Relation(first, relation.op, ZERO) if first else relation

    def _define(self, definition: Definition) -> None:
        name = name_of(definition)
        if self.statement.cue is Cue.MODEL and name not in self.premises.definitions:
            self.premises.undefine(name)  # an earlier model may have been an equation for it
        self.premises.define(definition)
        self.optimum.defined(definition, bool(phrases.LEAST.search(self.text)))
        self.premises.write(definition.body)
        self.names |= names_in(definition) | {name}

    def _assume(self, act: Act, relation: Relation, side: Side) -> None:
        self.names |= names_in(relation)
        if relation.op != "=":
            self.premises.bounded.update(filter(self.scene.is_new, names_in(relation)))
        if act is Act.REPORT:
            self.premises.reporting = self.text
        if act is Act.ZERO:
            sides = self._from_first(relation).left, relation.left, relation.right
            self.optimum.vanishes(dict.fromkeys(sides), self.text)
            self.thread.varied = None
        elif act is Act.SUPPOSE:
            lasts = self.statement.cue is Cue.IF or self.statement.conditional
            self.premises.suppose(Supposition(relation, side.place, brief=not lasts))
        else:
            subjects = (t for t in relation.left.walk() if isinstance(t, Sym))
            if act is Act.REMODEL and (subject := next(subjects, None)):
                self.premises.undefine(subject)
            self.premises.assume(relation)

    def _claim(self, claim: Relation) -> Verdict:
        # In `S = Σ e² = Σ (y - ŷ)²`, the second link may be what gives e its meaning.
        self.premises.known |= self.names & self.premises.reach(names_in(claim.right))
        if claim.right == ZERO:
            self.thread.varied = None
        scaled = () if isinstance(claim.left, Add | At) else claim.left.walk()  # ½ ∂Q/∂a
        derivative = next((part for part in scaled if isinstance(part, Derivative)), claim.left)
        if claim.right != ZERO and (slope := self.optimum.slope(derivative)):
            self.optimum.show(derivative)
            self.thread.varied = slope[1]
        elif not self.thread.varied:
            self.optimum.reach(claim, self.text)
        verdict = self.judge.verdict(claim, self.thread.varied)
        self.premises.write(claim)
        return verdict

    def _blamed(self, refuted: Verdict, side: Side) -> Verdict:
        """A line that only carries an earlier slip on is not a second slip."""
        (claim,) = refuted.statements
        if place := self.judge.carried(claim):
            reason = f"it fails, but follows from the slip at {place}: mend that first"
            return Verdict(Status.UNDECIDED, refuted.statements, reason)
        first = as_term(self.thread.first, self.premises.scope)
        whole = first and self.thread.gap == claim.op and not claim.rows
        self.judge.slips.append(
            (replace(claim, left=first) if first and whole else claim, side.place)
        )
        return refuted

    def _unread(self, side: Side) -> Act:
        """The words and the left side still show whether a link was meant as a given."""
        cue, left = self.statement.cue, as_term(self.thread.last, self.premises.scope)
        names = names_in(left) if left else frozenset()
        meant = cue in (Cue.DEFINE, Cue.WHERE, Cue.MODEL) or all(map(self.scene.is_new, names))
        if self.before:
            act = Act.CLAIM
        elif side.sign == DEFINES or (isinstance(left, Sym | Entry) and side.sign == "=" and meant):
            act = Act.DEFINE
        else:
            act = Act.CLAIM if cue in (Cue.NONE, Cue.CONCLUDE) else Act.ASSUME
        act = _DIRECTED.get(side.directive, act)
        for name in names if act is not Act.CLAIM else ():
            if act is Act.DEFINE:
                self.premises.undefine(name)
            self.premises.unread[name] = f"what {side.place} says of it was not read"
        return act

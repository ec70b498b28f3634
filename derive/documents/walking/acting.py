"""Acting on each link of a statement: taking in a given, or judging a claim."""

import re
from collections.abc import Iterator
from dataclasses import replace

from derive.documents.prose import phrases
from derive.documents.prose.cues import Cue
from derive.documents.prose.sentences import Statement
from derive.documents.report import Finding, Role
from derive.documents.scanning.items import DEFINED, DEFINES, SETS, Side
from derive.documents.walking.doubts import Question
from derive.documents.walking.hearing import Listener
from derive.documents.walking.judging import Judge
from derive.documents.walking.lookups import as_term
from derive.documents.walking.names import Name, name_of, names_in
from derive.documents.walking.optimum import EVERY_VARIABLE
from derive.documents.walking.premises import Supposition
from derive.documents.walking.roles import Act, Link, Scene, may_be_measured
from derive.documents.walking.threads import Thread, joined
from derive.reading import Unreadable, read_relation
from derive.search.subterms import subterms
from derive.terms import ZERO, Add, At, Binder, Definition, Derivative, Relation, Sym
from derive.verifying.verdicts import Status, Verdict

_FLAT = re.compile(r"(\\nabla|∇)[^=]{1,60}= (\\(mathbf|vec|boldsymbol) ?)?\{?0\}?")
_ROLES = {Act.CLAIM: Role.CLAIM, Act.DEFINE: Role.DEFINITION}


class Actor:
    """Follows one statement. `question` is its latest link, if later givens could settle that."""

    def __init__(self, judge: Judge, statement: Statement, thread: Thread) -> None:
        self.judge, self.premises, self.optimum = judge, judge.premises, judge.optimum
        self.statement, self.thread = statement, thread
        self.scene = Scene(self.premises, self.optimum, statement)
        self.listener = Listener(self.premises, statement.text, statement.chain.sides[0].place)
        self.before = None if statement.chain.sides[0].latex else Act.CLAIM
        self.question: Question | None = None
        self.names: set[Name] = set()  # known once the statement is over

    def follow(self) -> Iterator[Finding | None]:
        """A finding for each link, or nothing for one that is to be skipped."""
        for side in self.statement.chain.sides[1:]:
            self.question = None
            if side.directive == "skip":
                self.thread.accept(side.latex)
                yield None
            else:
                yield self._link(side)
        self.premises.known |= self.names

    def _link(self, side: Side) -> Finding:
        thread, sign = self.thread, "=" if side.sign in (DEFINES, DEFINED, SETS) else side.sign
        finding = Finding(side.place, joined(thread.last, sign, side.latex), Role.CLAIM)
        finding.marked_false = side.directive == "false"
        finding.shown = joined("…", sign, side.latex) if self.before else finding.latex
        self.premises.notice(finding.latex)
        link = Link(self.scene, thread.first, thread.last, side, self.before)
        try:
            act, written = self._perform(link, sign, finding.latex)
        except Unreadable as error:
            act, written = self._unread(link), Verdict(Status.UNREADABLE, reason=str(error))
            finding.unread = "" if act is Act.CLAIM else str(error)
        finding.role = _ROLES.get(act, Role.ASSUMPTION)
        if act is Act.CLAIM and written:
            finding.verdict = self._remembered(
                thread.step(sign, side.latex, written, self.judge), side
            )
        else:
            thread.accept(side.latex)
        self.before = act
        return finding

    def _perform(self, link: Link, sign: str, latex: str) -> tuple[Act, Verdict | None]:
        premises = self.premises
        if sign == "=" and "," in link.side.latex and premises.take_data(latex):
            return Act.DEFINE, None
        if phrases.HYPOTHESIS.match(self.thread.first):
            return Act.MENTION, None
        if _FLAT.fullmatch(latex) and self.optimum.objective:
            self.optimum.settle()
            return Act.ZERO, None
        definition = link.definition() if sign == "=" else None
        try:
            relation = read_relation(latex + self.thread.rows, premises.scope)
        except Unreadable:  # a function or a long name cannot be read until it is defined
            if not definition:
                raise
            relation = Relation(definition.head, "=", definition.body)
        act = link.act(relation, definition)
        if act is Act.CLAIM:
            if verdict := self._claim(relation, link.side):
                return act, verdict
            act = Act.REPORT
        given = (act is Act.DEFINE and definition) or relation
        if isinstance(given, Definition):
            self._define(given)
        elif act is not Act.MENTION:
            self._assume(act, relation, link)
        if act is not Act.SUPPOSE and relation.op == "=" and not relation.right.free:
            premises.restrictions.append(given)
        return act, None

    def _define(self, definition: Definition) -> None:
        name = name_of(definition)
        is_law = self.statement.cue is Cue.MODEL and isinstance(name, Sym)
        if is_law and name not in self.premises.definitions:
            self.premises.undefine(name)  # an earlier model may have been an equation for it
        self.premises.define(definition)
        self.optimum.defined(definition, bool(phrases.LEAST.search(self.statement.text)))
        self.premises.write(definition.body)
        self.names |= names_in(definition) | {name}

    def _assume(self, act: Act, relation: Relation, link: Link) -> None:
        premises, statement = self.premises, self.statement
        is_law = act is Act.REMODEL and not subterms(Binder, relation.left)
        if is_law and not self.scene.brings_names(relation.left):
            for subject in subterms(Sym, relation.left)[:1]:
                premises.undefine(subject)
        self.names |= names_in(relation)
        if relation.op != "=":
            premises.bounded.update(filter(self.scene.is_new, names_in(relation)))
        if act is Act.ZERO:
            sides = link.from_first(relation).left, relation.left, relation.right
            self.optimum.vanishes(dict.fromkeys(sides), statement.text)
            self.thread.varied = None
        elif act is Act.SUPPOSE:
            lasts = statement.cue is Cue.IF or statement.conditional
            premises.suppose(Supposition(relation, link.side.place, brief=not lasts))
        else:
            premises.assume(relation)
        if act is Act.REPORT:
            premises.reporting = statement.text
            premises.keep_values()
            self.listener.count_rows(relation)

    def _claim(self, claim: Relation, side: Side) -> Verdict | None:
        """Nothing, for a number that the other numbers leave open: it is a further measurement."""
        # In `S = Σ e² = Σ (y - ŷ)²`, the second link may be what gives e its meaning.
        self.premises.known |= self.names & self.premises.reach(names_in(claim.right))
        self._follow_derivative(claim)
        self.listener.level_weights(claim, self.optimum)
        verdict = self.judge.verdict(claim, self.thread.varied)
        self.premises.write(claim)
        if side.directive == "false" and verdict.status is Status.REFUTED:
            return verdict
        words = None if self.before or side.directive else self.statement
        measured = words and verdict.status is Status.REFUTED and may_be_measured(self.scene, claim)
        if measured and self.judge.leaves_open(claim):
            return None
        self.question = Question(self.judge, claim, self.thread.varied, words)
        return self.question.weighed(verdict)

    def _follow_derivative(self, claim: Relation) -> None:
        """A chain that works out a derivative holds everywhere. Others may reach the optimum."""
        scaled = [] if isinstance(claim.left, Add | At) else subterms(Derivative, claim.left)
        derivative = scaled[0] if scaled else claim.left  # as in ½ ∂Q/∂a
        if claim.right == ZERO:
            self.thread.varied = None
        elif slope := self.optimum.slope(derivative):
            self.optimum.show(derivative)
            self.thread.varied = slope[1]
        if self.thread.varied in (None, EVERY_VARIABLE):
            self.optimum.reach(claim, self.statement.text)
            if self.optimum.is_left(claim, self.statement.lead + self.statement.trail):
                self.thread.varied = EVERY_VARIABLE

    def _remembered(self, verdict: Verdict, side: Side) -> Verdict:
        """Later lines may rest on this one. One that only carries a slip on is no second slip."""
        if verdict.status is Status.UNDECIDED and not self.before:
            self.judge.undecided |= dict.fromkeys(verdict.statements, side.place)
        if verdict.status is not Status.REFUTED or side.directive == "false":
            return verdict
        (claim,) = verdict.statements
        if place := self.judge.carried(claim):
            self.question = None
            reason = f"it fails, but follows from the slip at {place}: mend that first"
            return Verdict(Status.UNDECIDED, verdict.statements, reason)
        first = as_term(self.thread.first, self.premises.scope)
        whole = first and self.thread.gap == claim.op and not claim.rows
        slip = replace(claim, left=first) if first and whole else claim
        self.judge.slips.append((slip, side.place))
        return verdict

    def _unread(self, link: Link) -> Act:
        """Whatever rests on a given that was not read cannot be refuted."""
        left = as_term(link.left, self.premises.scope)
        act = link.act_if_unread(left)
        for name in names_in(left) if left and act is not Act.CLAIM else ():
            if act is Act.DEFINE:
                self.premises.undefine(name)
            self.premises.unread[name] = f"what {link.side.place} says of it was not read"
        return act

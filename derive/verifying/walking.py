"""A walk through one document, which takes in its givens and judges its claims as they come."""

import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from derive.errors import DeriveError
from derive.reading import Scope, Unreadable, read_givens, read_relation, read_term
from derive.terms import ZERO, Data, Definition, Entry, Given, Relation, Sym, Term
from derive.verifying import cues, listings
from derive.verifying.chains import Side
from derive.verifying.cues import Cue
from derive.verifying.judging import Judge, Supposition
from derive.verifying.optimum import Optimum
from derive.verifying.premises import Name, Premises, column, name_of, names_in
from derive.verifying.report import Finding, Report, Role
from derive.verifying.roles import Act, Roles
from derive.verifying.scanning import Break, Directive, Table
from derive.verifying.sentences import Sentence, Statement, Unit
from derive.verifying.tidying import DEFINED, DEFINES, SETS
from derive.verifying.tokens import Place
from derive.verifying.verdicts import Status, Verdict

_LISTED = re.compile(r"(\\left)?(\(|\[|\\\{)?[-−\d. ,()\\]+(right)?(\)|\]|\})?")
_DIRECTED = {"assume": Act.ASSUME, "define": Act.DEFINE, "claim": Act.CLAIM, "false": Act.CLAIM}


@dataclass
class Thread:
    """How far a chain has got. `good` is its last side that is known to follow from the first."""

    first: str
    last: str
    good: str
    sign: str = "="  # between `good` and `last`, as the text has it
    varied: Term | None = None  # the variable of a derivative that it is working out


@dataclass
class Walk:
    place: Place  # of the latest formula
    scope: Scope
    report: Report
    tick: Callable[[], object] = lambda: None
    thread: Thread | None = None
    promises: list[tuple[Finding, Relation, Term | None]] = field(default_factory=list)
    stating: bool = False  # between a theorem's heading and its proof
    proving: bool = False
    zeroing: str = ""  # a sentence that set derivatives to zero, until that has been done
    minimises: bool = False

    def __post_init__(self) -> None:
        self.premises = Premises(self.scope)
        self.optimum = Optimum(self.premises)
        self.judge = Judge(self.premises, self.optimum)

    def through(self, units: Iterable[Unit]) -> None:
        for unit in units:
            match unit:
                case Sentence():
                    self._sentence(unit)
                case Table(rows, place):
                    self._listed(listings.from_table(rows), place)
                case Directive("given", latex, place):
                    self.give([latex], place)
                case Directive():
                    self.premises.hypotheses.clear()
                    self.optimum.zeroed.clear()
                    self.judge.suppositions.clear()
                case Break():
                    self._break(unit)
        self._keep_promises(last=True)

    def give(self, latexes: Sequence[str], place: Place) -> None:
        """Givens from the command line or from a comment."""
        for latex in latexes:
            try:
                self._take(read_givens([latex], replace(self.premises.scope, used=frozenset())))
            except Unreadable as error:
                raise DeriveError(f"{place}: cannot read the given {latex}: {error}") from None

    def _take(self, givens: Iterable[Given]) -> None:
        for given in givens:
            if isinstance(given, Relation):
                self.premises.assume(given)
            else:
                self.premises.define(given)
                self.premises.known.add(name_of(given))
            self.premises.known |= names_in(given)

    def _break(self, kind: Break) -> None:
        if kind is not Break.PARAGRAPH:
            self._keep_promises(last=kind is Break.QED)
            self.stating, self.proving = kind is Break.THEOREM, kind is Break.PROOF
        self.judge.lapse(brief_only=self.stating or self.proving)
        if kind is Break.HEADING:
            self.judge.suppositions.clear()
            self.zeroing = ""

    def _keep_promises(self, last: bool) -> None:
        """A theorem's claims may use what its proof goes on to define and assume."""
        for finding, claim, varied in self.promises[-20:]:
            finding.verdict = self.judge.verdict(claim, varied)
        open_ = [
            p
            for p in self.promises[-20:]
            if p[0].verdict and p[0].verdict.status is not Status.PROVED
        ]
        self.promises = [] if last else open_

    def _sentence(self, sentence: Sentence) -> None:
        text, premises = sentence.text, self.premises
        self.place = sentence.place or self.place
        if not cues.GOES_ON.match(text):
            self.judge.lapse(brief_only=True)
        self.minimises |= bool(cues.LEAST.search(text))
        for latex in cues.terms(text):
            premises.notice(latex)
        premises.known.update(self._names(cues.arbitrary(text)))
        self.judge.described.update(
            n for n in self._names(cues.described(text)) if not self.optimum.variable_for(n)
        )
        self._words(sentence)
        if cues.ZERO.search(text) or (cues.LIKEWISE.search(text) and self.optimum.zeroed):
            self.zeroing = text
        found = {id(s): self._statement(s, text) for s in sentence.in_reading_order()}
        for statement in sentence.statements:
            self.report.findings += found[id(statement)]
        self._zero()
        if not cues.SLOPE.search(self.zeroing):
            self.zeroing = ""

    def _words(self, sentence: Sentence) -> None:
        """Take in what the sentence assumes or lists without a relation."""
        self._listed(listings.from_points(sentence.text), self.place)
        if re.search(r"\b(then|so|hence|thus|therefore)\b", sentence.text[:12], re.IGNORECASE):
            return
        for latex in cues.assumptions(sentence.text):
            with suppress(Unreadable):
                relation = read_relation(latex, self.premises.scope)
                plain = relation.op == "=" or not isinstance(relation.left, Sym | Entry)
                if (plain and "sum" in latex) or (
                    not plain and not any(map(self.premises.meaning, names_in(relation)))
                ):
                    self._take([relation])
                    self.report.in_words.append(Finding(self.place, latex, Role.ASSUMPTION))

    def _terms(self, latexes: Iterable[str]) -> Iterable[Term]:
        for latex in latexes:
            for part in re.split(
                r",(?![^{]*\})", re.sub(r"^(\\left)?(\(|\\\{)+|(\\right)?\).*", "", latex)
            ):
                with suppress(Unreadable):
                    yield read_term(part, self.premises.scope)

    def _names(self, latexes: Iterable[str]) -> Iterable[Name]:
        terms = (term for term in self._terms(latexes) if isinstance(term, Sym | Entry))
        return (term if isinstance(term, Sym) else column(term.name) for term in terms)

    def _listed(self, latexes: Sequence[str], place: Place) -> None:
        for latex in latexes:
            with suppress(Unreadable):
                if self._data(latex, overrule=False):
                    self.report.in_words.append(Finding(place, latex, Role.DEFINITION))

    def _data(self, latex: str, overrule: bool = True) -> bool:
        """Take in columns of data. Earlier data of another length are over."""
        premises = self.premises
        old = [d for d in premises.definitions.values() if isinstance(d, Data)]
        counts = (count for count in premises.counts if isinstance(count, Sym))
        givens = read_givens([latex], premises.scope.without(*counts, *(d.name for d in old)))
        new = [given for given in givens if isinstance(given, Data)]
        computed = any(isinstance(premises.meaning(name_of(d)), Definition) for d in new)
        if not new or (computed and not overrule):
            return False
        for data in old:
            if len(data.values) != len(new[0].values):
                premises.undefine(name_of(data))
        self._take(givens)
        return True

    def _zero(self) -> None:
        """Set to zero the derivatives that the last such sentence spoke of."""
        optimum, text = self.optimum, self.zeroing
        if not text:
            return
        for latex in cues.terms(text):
            with suppress(Unreadable):
                optimum.show(read_term(latex, self.premises.scope))
        about = cues.SLOPE.search(text) or cues.LIKEWISE.search(text)
        named = [t for t in self._terms(cues.terms(text)) if t in optimum.variables and about]
        every = cues.EVERY.search(text) and (about or optimum.shown) and not named
        if optimum.objective and (optimum.shown or about):
            some = [*optimum.shown, *named]
            optimum.zero(optimum.variables if every or not some else some)
            self.zeroing = ""

    def _statement(self, statement: Statement, text: str) -> list[Finding]:
        first, *rest = statement.chain.sides
        if statement.chain.fault:
            verdict = Verdict(Status.UNREADABLE, reason=statement.chain.fault)
            return [Finding(first.place, first.latex, Role.CLAIM, verdict)]
        if first.latex or not self.thread:
            self.thread = Thread(first.latex, first.latex, first.latex)
        findings, act = [], None if first.latex else Act.CLAIM
        known: set[Name] = set()
        for side in rest:
            if side.directive == "skip":
                self.report.skipped += 1
                self.thread = Thread(side.latex, side.latex, side.latex)
            else:
                link = Link(
                    self, self.thread, side, Roles(self.premises, self.optimum, statement, text)
                )
                act = link.follow(act)
                known |= link.names
                findings.append(link.finding)
            self.tick()
        self.premises.known |= known
        return findings


class Link:
    """One step of a chain, from its thread's last side to the next."""

    def __init__(self, walk: Walk, thread: Thread, side: Side, roles: Roles) -> None:
        self.walk, self.thread, self.side, self.roles = walk, thread, side, roles
        self.premises, self.optimum = walk.premises, walk.optimum
        self.sign = "=" if side.sign in (DEFINES, DEFINED, SETS) else side.sign
        self.latex = _join(thread.last, self.sign, side.latex)
        self.finding = Finding(
            side.place, self.latex, Role.CLAIM, marked_false=side.directive == "false"
        )
        self.names: set[Name] = set()  # that it makes known

    def follow(self, before: Act | None) -> Act:
        """`before` is what the link before did, if there is one."""
        if before:
            self.finding.shown = _join("…", self.sign, self.side.latex)
        self.premises.notice(self.latex)
        try:
            act = self._perform(before)
        except Unreadable as error:
            act = self._unreadable(error, before)
        if act is not Act.CLAIM and self.sign == "=":
            self.thread.good, self.thread.sign = self.side.latex, "="
        self.thread.last = self.side.latex
        return act

    def _perform(self, before: Act | None) -> Act:
        left, right = self.thread.last, self.side.latex
        if self.sign == "=" and "," in right and _LISTED.fullmatch(right) and not before:
            if self.walk._data(self.latex):
                self.finding.role = Role.DEFINITION
                return Act.DEFINE
        definition = None
        if self.sign == "=":
            definition = None if self.side.sign == DEFINED else self.premises.candidate(left, right)
        if (
            definition
            and not before
            and self.roles.is_new(name_of(definition))
            and definition.head.children
        ):
            relation = Relation(definition.head, "=", definition.body)
        else:
            try:
                relation = read_relation(self.latex, self.premises.scope)
            except Unreadable:
                if not definition or before:
                    raise
                relation = Relation(definition.head, "=", definition.body)
        act, definition = self._act(relation, definition, before)
        self.finding.role = {Act.CLAIM: Role.CLAIM, Act.DEFINE: Role.DEFINITION}.get(
            act, Role.ASSUMPTION
        )
        if act is Act.CLAIM:
            self._claim(relation, definition if not before else None)
        elif act is Act.DEFINE and definition:
            self.premises.define(definition)
            self.optimum.defined(definition, bool(cues.LEAST.search(self.roles.text)))
            self.names |= names_in(definition) | {name_of(definition)}
            self.walk.judge.divides(definition)
        elif act is not Act.MENTION:
            self._assume(act, relation, before)
        return act

    def _act(
        self, relation: Relation, definition: Definition | None, before: Act | None
    ) -> tuple[Act, Definition | None]:
        roles, side = self.roles, self.side
        act = _DIRECTED.get(side.directive) or (
            Act.DEFINE if side.sign in (DEFINES, DEFINED) else None
        )
        new = definition and roles.is_new(name_of(definition))
        turned = None
        if (
            self.sign == "="
            and not new
            and isinstance(relation.right, Sym | Entry)
            or side.sign == DEFINED
        ):
            turned = self.premises.candidate(side.latex, self.thread.last)
        if turned and (
            side.sign == DEFINED
            or (
                roles.is_new(name_of(turned))
                and not self.optimum.variable_for(turned.head)
                and act is not Act.CLAIM
                and not definition
            )
        ):
            return Act.DEFINE, turned
        if act is Act.DEFINE and not side.directive and not definition:
            act = None  # ≡ also means "for all values"
        if act is not Act.CLAIM and self._zeroes(relation, before):
            return Act.ZERO, None
        if (
            act is Act.ASSUME
            and definition
            and (new or not self.premises.meaning(name_of(definition)))
            and not before
            and new
        ):
            return Act.DEFINE, definition
        if act is Act.DEFINE and (before or not definition):
            return Act.CLAIM if before else Act.ASSUME, None
        if act or side.sign == SETS:
            return act or Act.ASSUME, definition
        if not before:
            return roles.of(relation, definition), definition
        goes_on = before in (Act.ASSUME, Act.SUPPOSE, Act.MENTION) and relation.free
        if self.sign != "=" and before is Act.DEFINE and roles.statement.cue is Cue.ASSUME:
            return Act.ASSUME, None
        return (
            (before, None)
            if goes_on and (self.sign != "=" or not relation.right.free)
            else (Act.CLAIM, None)
        )

    def _zeroes(self, relation: Relation, before: Act | None) -> bool:
        if before and relation.right == ZERO and self.sign == "=":
            with suppress(Unreadable):
                relation = read_relation(f"{self.thread.first} = 0", self.premises.scope)
        return self.roles.vanishes(relation)

    def _assume(self, act: Act, relation: Relation, before: Act | None) -> None:
        self.names |= names_in(relation)
        if act is Act.ZERO:
            latex = self.thread.first if relation.right == ZERO else self.side.latex
            term = read_term(latex, self.premises.scope)
            term = term if self.optimum.slope(term) else relation.left
            self.optimum.show(term)
            self.optimum.zero([slope[1]] if (slope := self.optimum.slope(term)) else [])
            self.thread.varied = None
            if self.walk.zeroing == self.roles.text and not cues.EVERY.search(self.roles.text):
                self.walk.zeroing = ""
        elif act is Act.SUPPOSE:
            brief = self.roles.statement.cue is not Cue.IF and not self.walk.stating
            self.walk.judge.suppose(Supposition(relation, self.side.place, brief))
        else:
            if act is Act.REMODEL:
                subjects = [
                    t
                    for t in relation.left.walk()
                    if isinstance(t, Sym) and t in self.premises.known
                ]
                for subject in subjects[:1]:
                    self.premises.undefine(subject)
            self.premises.assume(relation)

    def _claim(self, claim: Relation, solved: Definition | None) -> None:
        walk, thread, optimum = self.walk, self.thread, self.optimum
        if slope := optimum.slope(claim.left):
            optimum.show(claim.left)
            thread.varied = slope[1]
        elif not thread.varied:
            self._reach_optimum(claim)
        verdict = walk.judge.verdict(claim, thread.varied)
        sign = _composed(thread.sign, self.sign)
        if verdict.status is not Status.PROVED and thread.good != thread.last and sign:
            verdict = self._from_good(sign) or verdict
        if (
            verdict.status is Status.REFUTED
            and self.roles.statement.conditional
            and not self._is_plain_slip()
        ):
            reason = "it fails in general, and the condition that its sentence makes in words was not read"
            verdict = Verdict(Status.UNDECIDED, verdict.statements, reason)
        self._settle(verdict, sign)
        if verdict.status is Status.PROVED:
            walk.judge.divides(claim)
        elif walk.stating or cues.PROMISE.search(self.roles.text):
            walk.promises.append((self.finding, claim, thread.varied))

    def _is_plain_slip(self) -> bool:
        text = self.roles.text
        return (
            any(cues.assumptions(text))
            or self.roles._is_about_optimum()
            or self.thread.first != self.thread.last
        )

    def _reach_optimum(self, claim: Relation) -> None:
        """A text that solves for a variable, or speaks of the normal equations, is at the optimum."""
        optimum = self.optimum
        self.walk._zero()
        variable = optimum.variable_for(claim.left)
        solves = variable and not optimum.is_zeroed(variable) and self.walk.minimises
        solves = solves and not any(map(self.premises.meaning, names_in(claim.left)))
        unknown = not any(map(self.premises.meaning, optimum.variables))  # type: ignore[arg-type]
        if optimum.objective and unknown and (solves or cues.OPTIMUM.search(self.roles.text)):
            optimum.zero(optimum.variables)

    def _from_good(self, sign: str) -> Verdict | None:
        with suppress(Unreadable):
            claim = read_relation(
                _join(self.thread.good, sign, self.side.latex), self.premises.scope
            )
            verdict = self.walk.judge.verdict(claim, self.thread.varied)
            return verdict if verdict.status is Status.PROVED else None
        return None

    def _settle(self, verdict: Verdict, sign: str | None) -> None:
        thread = self.thread
        self.finding.verdict = verdict
        bridged = (
            verdict.statements and thread.good != thread.last and self._starts_at_good(verdict)
        )
        if (
            verdict.status is Status.PROVED
            and (thread.good == thread.last or bridged)
            and self.sign != "≈"
        ):
            thread.good, thread.sign = self.side.latex, "="
        else:
            thread.sign = "=" if self.sign == "≈" else sign or ""

    def _starts_at_good(self, verdict: Verdict) -> bool:
        with suppress(Unreadable):
            return verdict.statements[0].left == read_term(self.thread.good, self.premises.scope)
        return False

    def _unreadable(self, error: Unreadable, before: Act | None) -> Act:
        """Its words and its left side still show whether it was meant as a given."""
        cue, left = self.roles.statement.cue, next(iter(self.walk._terms([self.thread.last])), None)
        is_name = isinstance(left, Sym | Entry) and not before and self.sign == "="
        names = names_in(left) if left else frozenset()
        defines = is_name and (
            cue in (Cue.DEFINE, Cue.WHERE, Cue.MODEL) or all(map(self.roles.is_new, names))
        )
        assumes = not before and cue not in (Cue.NONE, Cue.CONCLUDE)
        act = _DIRECTED.get(self.side.directive) or (
            Act.DEFINE
            if defines or self.side.sign == DEFINES
            else Act.ASSUME
            if assumes
            else Act.CLAIM
        )
        if act is Act.CLAIM:
            sign = _composed(self.thread.sign, self.sign)
            verdict = (
                self._from_good(sign) if sign and self.thread.good != self.thread.last else None
            )
            self._settle(verdict or Verdict(Status.UNREADABLE, reason=str(error)), sign)
            return act
        self.finding.role = Role.DEFINITION if act is Act.DEFINE else Role.ASSUMPTION
        self.finding.unread = str(error)
        for name in names:
            if act is Act.DEFINE:
                self.premises.undefine(name)
            self.premises.unread[name] = f"what {self.side.place} says of it was not read"
        return act


def _join(left: str, sign: str, right: str) -> str:
    signs = {"≠": r"\ne", "≤": r"\le", "≥": r"\ge", "≈": r"\approx"}
    return f"{left} {signs.get(sign, sign)} {right}"


def _composed(first: str, second: str) -> str | None:
    """The sign between a and c, when `first` is between a and b and `second` between b and c."""
    signs = {first, second} - {"="}
    if len(signs) <= 1 and "" not in signs and not (first == second == "≠"):
        return signs.pop() if signs else "="
    return "<" if signs == {"<", "≤"} else ">" if signs == {">", "≥"} else None

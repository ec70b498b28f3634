"""A walk through one document, which takes in its givens and judges its claims as they come."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from derive.documents.prose import descriptions, listings, phrases
from derive.documents.prose.flow import Break
from derive.documents.prose.sentences import Sentence, Statement, Unit
from derive.documents.report import Finding, Report, Role
from derive.documents.scanning.items import Directive, Place, Table
from derive.documents.walking.acting import Actor
from derive.documents.walking.doubts import Question
from derive.documents.walking.hearing import Listener
from derive.documents.walking.judging import Judge
from derive.documents.walking.lookups import constants, foreseen, lone_letters
from derive.documents.walking.names import Names, names_in
from derive.documents.walking.optimum import Optimum
from derive.documents.walking.premises import Premises
from derive.documents.walking.threads import Thread
from derive.errors import DeriveError
from derive.reading import Scope, Unreadable, read_givens
from derive.terms import LOG_BASE
from derive.verifying.verdicts import Status, Verdict

MAX_PROMISES = 20  # claims that wait for a proof at one time


class Walk:
    """Adds to the report, and calls `tick` after each link."""

    def __init__(self, start: Place, scope: Scope, report: Report, tick: Callable[[], object]):
        self.place, self.report, self.tick = start, report, tick
        self.scope = scope
        self._begin()
        self.thread = Thread("")
        self.part = Break.HEADING  # the latest break, other than of a paragraph
        self.hypothesising = True  # nothing has been claimed since that break
        self.promises: list[tuple[Finding, Question]] = []
        self.early: list[tuple[Finding, Question, Names]] = []  # with names not yet explained

    def _begin(self) -> None:
        self.premises = Premises(self.scope)
        self.optimum = Optimum(self.premises)
        self.judge = Judge(self.premises, self.optimum)

    def through(self, units: Sequence[Unit]) -> None:
        sentences = [unit for unit in units if isinstance(unit, Sentence)]
        statements = (s for sentence in sentences for s in sentence.statements)
        chains = [[side.latex for side in s.chain.sides] for s in statements]
        latexes = [latex for sides in chains for latex in sides]
        self.premises.letters = lone_letters(latexes)
        summed = any(r"\sum" in latex for latex in latexes)
        counts = (count for s in sentences if summed for count in descriptions.counts(s.text))
        scope = replace(foreseen(latexes, counts, self.premises.scope), labelled=constants(chains))
        self.premises.scope = scope
        self.scope = replace(self.scope, indices=scope.indices, labelled=scope.labelled)
        for unit in units:
            match unit:
                case Sentence():
                    self._sentence(unit)
                case Table(rows, place):
                    Listener(self.premises, "", place).take_data(listings.from_table(rows))
                    self._report_unsaid(place)
                case Directive("given", latex, place):
                    self.give(latex, place)
                case Directive(_, "all"):
                    self._begin()
                case Directive():
                    self.premises.hypotheses.clear()
                    self.premises.suppositions.clear()
                    self.optimum.zeroed.clear()
                case Break():
                    self._break(unit)
        self._keep_promises()

    def give(self, latex: str, place: Place) -> None:
        """A given from the command line or from a comment."""
        try:
            self.premises.take(read_givens([latex], replace(self.premises.scope, used=frozenset())))
        except Unreadable as error:
            raise DeriveError(f"{place}: cannot read the given {latex}: {error}") from None

    def _break(self, kind: Break) -> None:
        if kind is not Break.PARAGRAPH:
            if kind is not Break.PROOF:
                self._keep_promises()
            self.optimum.enter(kind, self.part)
            self.part, self.hypothesising = kind, True
        if self.part not in (Break.THEOREM, Break.PROOF):
            self.premises.lapse(brief_only=False)
        if kind is Break.HEADING:
            self.premises.suppositions.clear()
            self.premises.in_section.clear()
            self.premises.rows_said = 0
            self.early.clear()
        if kind is Break.QED:
            self.promises.clear()

    def _keep_promises(self) -> None:
        """A theorem's claims may use what its proof goes on to define and assume."""
        del self.promises[:-MAX_PROMISES]
        for finding, question in self.promises:
            if finding.verdict and finding.verdict.status is not Status.PROVED:
                finding.verdict = question.verdict()

    def _sentence(self, sentence: Sentence) -> None:
        text, self.place = sentence.text, sentence.place or self.place
        goes_on = phrases.GOES_ON.match(text) or phrases.RESUMES.search(
            text.split(phrases.RELATION)[0]
        )
        if not goes_on:
            self.premises.lapse(brief_only=True)
        self.premises.bounded.clear()
        Listener(self.premises, text, self.place).hear()
        with self.optimum.hearing(text):
            found = {id(s): self._statement(s) for s in sentence.in_reading_order()}
        roles = {finding.role for links in found.values() for finding in links}
        if Role.DEFINITION in roles and Role.CLAIM not in roles:
            self.premises.keep_bounds()
        if self.part is Break.THEOREM and self.hypothesising:
            self.premises.prolong()
        self.hypothesising &= Role.CLAIM not in roles
        self._report_unsaid(self.place)
        self.report.entries += (f for s in sentence.statements for f in found[id(s)])
        self._catch_up()

    def _catch_up(self) -> None:
        """`y = m x + b` can be judged once the text has gone on to say what m and b are."""
        waiting, self.early = self.early[-MAX_PROMISES:], []
        for finding, question, names in waiting:
            if all(map(self.premises.meaning, names)):
                finding.verdict = question.verdict()
            else:
                self.early.append((finding, question, names))

    def _statement(self, statement: Statement) -> list[Finding]:
        first, text = statement.chain.sides[0], statement.text
        if statement.chain.fault:
            verdict = Verdict(Status.UNREADABLE, reason=statement.chain.fault)
            return [Finding(first.place, first.latex, Role.CLAIM, verdict)]
        if first.latex:
            latex = " ".join(side.latex for side in statement.chain.sides)
            self.thread = Thread(first.latex, descriptions.ranges(text, latex))
        actor, findings = Actor(self.judge, statement, self.thread), []
        for finding in actor.follow():
            self.tick()
            self.report.skipped += not finding
            findings += [finding] if finding else []
            if finding and actor.question and finding.outcome != Status.PROVED:
                self._keep_open(finding, actor.question, text)
        if statement.closes:
            self.premises.close_aside()
        return findings

    def _keep_open(self, finding: Finding, question: Question, text: str) -> None:
        unknown = self.premises.leaves(names_in(question.claim)) - self.premises.known - {LOG_BASE}
        if unknown and finding.outcome == Status.UNDECIDED:
            self.early.append((finding, question, unknown))
        if self.part is Break.THEOREM or phrases.PROMISE.search(text):
            self.promises.append((finding, question))

    def _report_unsaid(self, place: Place) -> None:
        unsaid, self.premises.unsaid = self.premises.unsaid, {}
        self.report.entries += (Finding(place, *given, in_words=True) for given in unsaid.items())

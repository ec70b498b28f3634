"""Passages gathered into sentences, where each relation has the words round it."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from derive.documents.prose import cues, phrases
from derive.documents.prose.cues import Cue
from derive.documents.prose.flow import Break, Item, flow, lists_numbers
from derive.documents.scanning.items import Chain, Directive, Place, Table
from derive.documents.scanning.passages import Passage

_STOP = re.compile(
    r"(?<!\bi\.e)(?<!\be\.g)(?<!\bw\.r\.t)(?<!\b[Ee]q)(?<!\b[Ee]q[ns])(?<!\bcf)(?<!\bvs)(?<!\.)"
    r"([.?!;])[*_)\"”]*(?:\[[^][]{1,20}\]){0,3}(?:\s|$)"  # with any footnote marks
)
_BULLET = re.compile(r"\s*([-*+]|\d+[.)])\s")
_UNIT = re.compile(r"^(?!and\b|or\b|so\b|\))[^ ,]{1,16}( \S{1,8})?(?=,$|,? and$)")  # "2 m/s and"
_GLOSS = re.compile(r"^for (the|its|their) [\w -]+(?=, )")  # "writing d = … for the score,"
_ACROSS_A_STOP = {Cue.ASSUME: Cue.MODEL, Cue.DEFINE: Cue.WHERE}


@dataclass
class Statement:
    """A chain in its sentence, between the words of its `lead` and those of its `trail`."""

    chain: Chain
    lead: str
    cue: Cue
    trail: str = ""
    text: str = ""  # of the whole sentence
    conditional: bool = False  # its sentence makes a condition in words
    rider: bool = False  # it qualifies the statement before, as "where …" does
    premise: bool = False  # an arrow or the main clause comes next
    starts: bool = True  # it is the first in its sentence
    ends: bool = False  # it is the last in its sentence
    closes: bool = False  # it shares a bracket with its rider, which holds no further
    asked: bool = False  # its sentence asks for what would make it so
    opens: bool = False  # no equation has come since the heading
    since: str = ""  # the last words since the statement before, across sentences

    @property
    def anew(self) -> bool:
        """Whether the text has just turned to another model."""
        return bool(phrases.ANEW.search(self.since))


@dataclass
class Sentence:
    """In `text`, formulas are marked as `phrases` says. `place` is that of the first one."""

    text: str = ""
    place: Place | None = None
    statements: list[Statement] = field(default_factory=list)

    def in_reading_order(self) -> list[Statement]:
        """With each run of riders ahead of the statements that it qualifies, other than data."""
        done: list[Statement] = []
        start = 0
        for k, statement in enumerate(self.statements):
            before = self.statements[k - 1]
            if not statement.rider and (before.rider or before.cue is not statement.cue):
                start = k
            done.insert(start if statement.rider else k, statement)
            start += statement.rider
        return sorted(done, key=lambda statement: not lists_numbers(statement.chain))


Unit = Sentence | Table | Directive | Break


def sentences(passages: Iterable[Passage]) -> Iterator[Unit]:
    """Sentences, tables, breaks, and the comments that belong to no formula."""
    gatherer = _Gatherer()
    for item in flow(passages):
        yield from gatherer.take(item)
    yield from gatherer.finish()


class _Gatherer:
    def __init__(self) -> None:
        self.sentence = Sentence()
        self.lead = ""  # the words since the last statement, within the sentence
        self.earlier = ""  # the sentence before, if it has no relation: it may lead to a display
        self.of_list = Cue.NONE  # the cue of the words that introduce a list or a paragraph
        self.starts_paragraph = self.opens = True
        self.since = ""

    def take(self, item: Item) -> Iterator[Unit]:
        if isinstance(item, str):
            yield from self._words(item)
        elif isinstance(item, Place):
            self.sentence.place = self.sentence.place or item
        elif isinstance(item, Chain):
            self._chain(item)
        elif isinstance(item, Directive) and (self.sentence.statements or item.word == "given"):
            lead = self.lead
            yield from self.finish()
            yield item
            self.sentence.text = self.lead = lead
        else:
            if self.sentence.text.rstrip().endswith(":") and item is Break.PARAGRAPH:
                self.of_list = cues.cue(_plain(self.lead), Cue.NONE, listed=False)[0]
            yield from self.finish()
            yield item
            self.earlier, self.starts_paragraph = "", True
            self.opens |= item is Break.HEADING

    def _words(self, text: str) -> Iterator[Unit]:
        if self.starts_paragraph and text.strip():
            self.of_list = self.of_list if _BULLET.match(text) else Cue.NONE
            self.starts_paragraph = False
        *ended, rest = _STOP.split(text)
        for words, stop in zip(ended[::2], ended[1::2], strict=True):
            self._extend(words)
            for statement in self.sentence.statements:
                statement.asked = stop == "?" and bool(phrases.ASKS.match(self.sentence.text))
            self.earlier = "" if self.sentence.statements else self.sentence.text
            yield from self.finish()
        self._extend(rest)

    def _extend(self, words: str) -> None:
        self.sentence.text += words
        self.lead += words
        self.since = f"{self.since} {words}"[-400:]

    def _chain(self, chain: Chain) -> None:
        sentence = self.sentence
        before = sentence.statements[-1] if sentence.statements else None
        across = chain.display and not before and not re.search(r"\w", sentence.text)
        if across:
            sentence.text = self.lead = self.earlier
        lead = _plain(self.lead)
        listed = bool(before and before.chain.display and chain.display)
        if before and re.search(r"\d\}?$", before.chain.sides[-1].latex):
            lead = _UNIT.sub("", lead)
        if before and sentence.statements[0].cue in (Cue.WHERE, Cue.DEFINE):
            lead = _GLOSS.sub("", lead)
        cue, conditional = cues.cue(lead, before.cue if before else Cue.NONE, listed)
        if across and not re.search(r"(?i)follow|below", lead):
            cue = _ACROSS_A_STOP.get(cue, cue)
        elif chain.display and lead.endswith(", for"):  # because
            cue = Cue.CONCLUDE
        elif cue is Cue.NONE and not before and self.of_list in (Cue.ASSUME, Cue.DEFINE):
            cue = self.of_list
        statement = Statement(
            chain, lead, cue, "", "", conditional, opens=self.opens, since=_plain(self.since)
        )
        if before:
            statement.starts = False
            _relate(before, statement, is_second=len(sentence.statements) == 1)
        sentence.statements.append(statement)
        sentence.text += phrases.RELATION
        self.lead = self.since = ""
        self.opens &= chain.sides[1].sign not in "=≔"

    def finish(self) -> Iterator[Unit]:
        sentence, trail = self.sentence, _plain(self.lead)
        self.sentence, self.lead = Sentence(), ""
        sentence.text = " ".join(sentence.text.split())
        for statement in sentence.statements:
            statement.text, statement.trail, statement.ends = sentence.text, trail, True
        for statement, after in pairwise(sentence.statements):
            statement.trail, statement.ends = after.lead, False
        for statement, after in pairwise(sentence.statements):
            statement.closes = "(" in statement.lead and after.rider and after.trail[:1] == ")"
        _find_main_clause(sentence.statements)
        if phrases.ASSUMPTION.fullmatch(sentence.text):
            self.of_list = Cue.ASSUME
        if phrases.THEOREM.match(sentence.text):
            yield Break.THEOREM
        if phrases.PROOF.match(sentence.text + "."):
            yield Break.PROOF
        if sentence.text:
            yield sentence
        if sentence.text.endswith(("∎", "QED", "□")):
            yield Break.QED


def _plain(words: str) -> str:
    """Without Markdown's emphasis, and with single spaces."""
    return " ".join(re.sub(r"(?<!\w)[*_]+|\*+", " ", words).split())


def _relate(before: Statement, statement: Statement, is_second: bool) -> None:
    """Settle which of two neighbours in a sentence qualifies the other."""
    lead = statement.lead
    if before.cue is Cue.AT and lead.strip(" ,") == "where":  # "at s = K, where v = V/2"
        explains = any(statement.chain.sides[0].latex in side.latex for side in before.chain.sides)
        statement.cue = statement.cue if explains else Cue.CONCLUDE
    # "We assume the law for level m > 2 in a gas," is about the display, and not only about m.
    within = before.chain.sides[1].sign != "=" and not re.match(r"\W|and\b", lead)
    if within and statement.chain.display and statement.cue is Cue.NONE:
        statement.cue = Cue.MODEL if before.cue in (Cue.ASSUME, Cue.MODEL) else Cue.NONE
    if before.cue in cues.LOCAL and not is_second and lead == ", and":
        statement.cue = Cue.CONCLUDE  # "…, which is zero when x = 1, and y = 2"
    cue = statement.cue
    carried = cue is Cue.NONE or (cue is before.cue and not re.sub(r"\W|and", "", lead))
    listed = before.rider and len(lead.split()) <= 4
    statement.rider = listed if carried else cues.follows_on(lead, cue)
    statement.conditional |= before.conditional
    before.premise = "⇒" in lead
    aside = is_second and not before.chain.display and cues.restates(before.lead, lead)
    if aside or cues.is_condition_of(before.cue, lead):
        before.cue, statement.cue, statement.rider = Cue.AT, Cue.CONCLUDE, False
        before.conditional = statement.conditional = False
        before.premise |= aside


def _find_main_clause(statements: list[Statement]) -> None:
    """In "With T = …, S = … ." the last relation is the main clause, and no further given."""
    if len(statements) > 1 and cues.awaits_main_clause(statements[0].lead):
        first, last = statements[0], statements[-1]
        if (
            last.cue is statements[-2].cue
            and last.lead == ","
            and not last.trail
            and not first.chain.display
        ):
            last.cue, last.rider = Cue.CONCLUDE, False

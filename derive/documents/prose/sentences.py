"""A document's sentences, each with its scope and the relations in it."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from derive.documents.prose.cues import CLOSE, OPEN, RELATION, Cues, Lead, Mark
from derive.documents.prose.scopes import Cursor, Extent, Scope
from derive.documents.scanning.items import (
    Begin,
    Block,
    Break,
    Chain,
    Directive,
    End,
    Heading,
    Item,
    Place,
    Side,
    Table,
)

_STOP = re.compile(r"(?<!\b[a-z]\.[a-z])(?<!\b[Ee]q)(?<!\bvs)[.?!](?= +[^a-z ]| *$)|[。？]")
_LAW = re.compile(
    r"\\(overset|stackrel)\{.{0,40}?\}+\{? ?\\sim ?\}|\\sim\b|∼|\\in(?= ?(\\left)?[(\[])"
)
_BRACKETS = ("{([", r"\begin"), ("})]", r"\end")
_INDEX = re.compile(r"(\\forall ?)?([ij],? ?)+")
_COUNTED = re.compile(r"(\\forall ?)?[a-z] ?= ?\w+\W.*(dots|\.\.|…).*")


@dataclass(eq=False)
class Sentence:
    """In `text`, each of the `chains` is a RELATION, and any other formula is in brackets."""

    scope: Scope
    block: Block | None
    place: Place
    text: str = ""
    chains: list[Chain] = field(default_factory=list)
    ranges: list[str] = field(default_factory=list)  # such as `i = 1, …, n`
    lead: Lead = Lead.NONE  # from the words that introduce its list, or from its block
    number: int = 0
    heard: dict[Mark, int] = field(default_factory=dict)  # the last sentence that had each mark

    def has(self, *marks: Mark) -> bool:
        return any(self.heard.get(mark) == self.number for mark in marks)


def spelt(chain: Chain) -> str:
    return " ".join(f"{side.sign} {side.latex}" for side in chain.sides).strip()


def _at_laws(side: Side) -> list[Side]:
    r"""`X \sim N(0, 1)` and `p \in [0, 1]` are links too."""
    for sign in _LAW.finditer(side.latex):
        left, right = side.latex[: sign.start()].strip(), side.latex[sign.end() :].strip()
        opened, closed = (sum(map(left.count, (*ends, word))) for ends, word in _BRACKETS)
        if left and right and opened == closed:
            return [replace(side, latex=left), replace(side, sign=sign[0], latex=right)]
    return [side]


def sentences(
    items: Iterable[Item], start: Place, cues: Cues
) -> Iterator[Sentence | Table | Directive]:
    splitter = _Splitter(start, cues)
    for item in items:
        splitter.take(item)
    splitter.close()
    return iter(splitter.found)


class _Splitter:
    def __init__(self, start: Place, cues: Cues) -> None:
        self.cues, self.cursor, self.place = cues, Cursor(), start
        self.found: list[Sentence | Table | Directive] = []
        self.sentence: Sentence | None = None
        self.broken = True  # a blank line has passed, which a display may bridge
        self.displayed = self.titled = False
        self.leads: list[Lead] = []  # of the open blocks
        self.announced = Lead.NONE  # by a sentence that ends in a colon
        self.heard: dict[Mark, int] = {}

    def take(self, item: Item) -> None:
        match item:
            case str():
                self._words(re.sub(r"\s+", " ", item))
            case Chain():
                self._chain(item)
            case Break.PARAGRAPH:
                if self.titled:
                    self.close()
                self.broken, self.titled = True, False
            case Heading(level):
                self.close()
                self.cursor.start(Extent.SECTION, level)
                self.titled = self.broken = True
                self.displayed = False
            case Begin(kind):
                self.close()
                self.cursor.begin(kind)
                leads = {Block.DEFINITION: Lead.DEFINES, Block.ASSUMPTION: Lead.ASSUMES}
                self.leads.append(
                    self.announced if kind is Block.ITEM else leads.get(kind, Lead.NONE)
                )
            case End():
                self.close()
                self.cursor.end()
                self.leads.pop()
            case Directive("given") if self.sentence and not self.broken:
                self.found.append(item)
            case _:
                self.close()
                self.found.append(item)

    def _words(self, words: str) -> None:
        if first := words.strip(" *_")[:1]:
            if self.displayed and first.isupper():
                self.close()
            if not (self.displayed and not first.isupper()):
                self._unbreak(words)
            self.broken = self.displayed = False
        at = 0
        for stop in _STOP.finditer(words):
            self._add(words[at : stop.end()])
            self.close()
            at = stop.end()
        self._add(words[at:])

    def _unbreak(self, words: str) -> None:
        """Start the paragraph that a blank line announced, unless it goes on from a display."""
        if self.broken:
            self.close()
            if block := self.cues.block(words):
                self.cursor.open(block)
            elif not (self.displayed and self.cues.find(Mark.CONTINUES, words)):
                self.cursor.start(Extent.PARAGRAPH)

    def _chain(self, chain: Chain) -> None:
        self.place = chain.sides[0].place
        if not chain.display:
            self._unbreak("")
        self.broken, self.displayed = False, chain.display
        chain = replace(chain, sides=[part for side in chain.sides for part in _at_laws(side)])
        latex, bare = spelt(chain), [side.latex for side in chain.sides]
        is_range = any(map(_INDEX.fullmatch, bare[:2])) or _COUNTED.fullmatch(latex)
        if len(bare) == 1 and chain.sides[0].directive in ("assume", "define"):
            remark = chain.sides[0].remark
            said = rf"{latex} \text{{ {remark} }}" if remark else latex
            self.found.append(Directive("given", said, self.place))
        elif not chain.fault and (not any(bare[1:]) or (is_range and len(latex) < 60)):
            self._add(OPEN + re.sub(f"[{OPEN}{CLOSE}{RELATION}]", "", latex) + CLOSE)
            if self.sentence and any(bare[1:]) and not latex[-1].isdigit():
                self.sentence.ranges.append(latex)
        elif sentence := self._add(RELATION, True):
            sentence.chains.append(chain)

    def _add(self, text: str, relation: bool = False) -> Sentence | None:
        if not self.sentence and text.strip():
            if self.cues.find(Mark.CONTRASTS, text):
                self.cursor.start(Extent.PARAGRAPH)
            goes_on = self.cues.find(Mark.CONTINUES, text)
            self.cursor.start(Extent.SENTENCE if goes_on else Extent.CASE)
            self.sentence = Sentence(self.cursor.scope, self.cursor.block, self.place)
            self.sentence.lead = self.leads[-1] if self.leads else Lead.NONE
        if self.sentence:
            self.sentence.text += text if relation else text.replace(RELATION, "")
        return self.sentence

    def close(self) -> None:
        if sentence := self.sentence:
            sentence.text = re.sub(" +", " ", sentence.text).lstrip()
            sentence.number = len(self.found) + 1
            marks = (mark for mark in Mark if self.cues.find(mark, sentence.text))
            sentence.heard = self.heard = self.heard | dict.fromkeys(marks, sentence.number)
            self.found.append(sentence)
            if not self.leads:
                lists = sentence.text.rstrip().endswith(":")
                assumes = lists and self.cues.lead(sentence.text) is Lead.ASSUMES
                self.announced = Lead.ASSUMES if assumes else Lead.NONE
        self.sentence = None

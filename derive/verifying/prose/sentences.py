"""Passages gathered into sentences, where each relation has the words that lead to it."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from derive.verifying.prose import cues
from derive.verifying.prose.cues import Cue
from derive.verifying.scanning.chains import Chain, chains
from derive.verifying.scanning.passages import Break, Directive, Formula, Passage, Table
from derive.verifying.scanning.tokens import Place

_STOP = re.compile(
    r"(?<!\bi\.e)(?<!\be\.g)(?<!\bw\.r\.t)(?<!\b[Ee]q)(?<!\b[Ee]q[ns])(?<!\bcf)(?<!\bvs)(?<!\.)"
    r"[.?!;][*_)\"”]*(?:\s|$)"
)
_RANGE = re.compile(r".*,.*(\\[lc]?dots|\.\.|…).*|\d+ ?(\\[lc]?dots|\.\.+|…).*")


@dataclass
class Statement:
    """A chain in its sentence. `rider`: it qualifies the statement before, as "where …" does."""

    chain: Chain
    lead: str
    cue: Cue
    conditional: bool = False
    rider: bool = False
    premise: bool = False  # an arrow or the main clause comes next
    opens: bool = False  # it is the first after a heading


@dataclass
class Sentence:
    """In `text`, formulas are marked as `cues` says. `place` is that of the first one."""

    text: str = ""
    place: Place | None = None
    statements: list[Statement] = field(default_factory=list)

    def in_reading_order(self) -> list[Statement]:
        """With each run of riders ahead of the statements that it qualifies."""
        done: list[Statement] = []
        start = 0
        for k, statement in enumerate(self.statements):
            before = self.statements[k - 1]
            if not statement.rider and (before.rider or before.cue is not statement.cue):
                start = k
            done.insert(start if statement.rider else k, statement)
            start += statement.rider
        return done


Unit = Sentence | Table | Directive | Break
_Item = str | Place | Chain | Table | Directive | Break


def sentences(passages: Iterable[Passage]) -> Iterator[Unit]:
    """Sentences, tables, breaks, and the comments that belong to no formula."""
    sentence, lead = Sentence(), ""
    earlier = ""  # a sentence without relations may be what leads to a display
    opens = True
    for item in _spoken(_marked(_flowing(passages))):
        if isinstance(item, str):
            *ended, rest = _STOP.split(item)
            for words in ended:
                sentence.text += words
                earlier = "" if sentence.statements else sentence.text
                yield from _finished(sentence)
                sentence, lead = Sentence(), ""
            sentence.text, lead = sentence.text + rest, lead + rest
        elif isinstance(item, Place):
            sentence.place = sentence.place or item
        elif isinstance(item, Chain):
            if item.display and not re.search(r"\w", sentence.text) and not sentence.statements:
                sentence.text = lead = earlier
            _add(sentence, item, " ".join(re.sub(r"(?<!\w)[*_]+|\*+", " ", lead).split()))
            sentence.statements[-1].opens, opens = opens, False
            sentence.text, lead = sentence.text + cues.RELATION, ""
        elif isinstance(item, Directive) and (sentence.statements or item.word == "given"):
            yield from _finished(sentence)
            yield item
            sentence = Sentence(lead)
        else:
            yield from _finished(sentence)
            yield item
            sentence, lead, earlier = Sentence(), "", ""
            opens |= item is Break.HEADING
    yield from _finished(sentence)


def _add(sentence: Sentence, chain: Chain, lead: str) -> None:
    before = sentence.statements[-1] if sentence.statements else None
    listed = bool(before and before.chain.display and chain.display)
    cue, conditional = cues.cue(lead, before.cue if before else Cue.NONE, listed)
    if before and before.cue is Cue.AT and lead.strip(" ,") == "where":  # "at s = K, where v = V/2"
        explains = any(chain.sides[0].latex in side.latex for side in before.chain.sides)
        cue = cue if explains else Cue.CONCLUDE
    statement = Statement(chain, lead, cue, conditional)
    if before:
        statement.conditional |= before.conditional
        carried = cue is Cue.NONE or (cue is before.cue and not re.sub(r"\W|and", "", lead))
        listed = before.rider and len(lead.split()) <= 4
        statement.rider = listed if carried else cues.follows_on(lead, cue)
        before.premise = "⇒" in lead
        aside = bool(cues.OPENING.fullmatch(before.lead) and cues.MAIN.match(lead))
        aside = aside and len(sentence.statements) == 1 and not before.chain.display
        if aside or (cues.ONLY_IF.match(lead) and before.cue is Cue.NONE):
            before.cue, statement.cue, statement.rider = Cue.AT, Cue.CONCLUDE, False
            before.conditional = statement.conditional = False
            before.premise |= aside
    sentence.statements.append(statement)


def _finished(sentence: Sentence) -> Iterator[Unit]:
    sentence.text = " ".join(sentence.text.split())
    if cues.THEOREM.match(sentence.text):
        yield Break.THEOREM
    if cues.PROOF.match(sentence.text + "."):
        yield Break.PROOF
    if sentence.text:
        yield sentence
    if sentence.text.endswith(("∎", "QED", "□")):
        yield Break.QED


def _flowing(passages: Iterable[Passage]) -> Iterator[Passage]:
    """Blank lines round a display keep its paragraph. A capital after it starts a sentence."""
    broken = displayed = False
    comments: list[Passage] = []
    for passage in passages:
        if passage is Break.PARAGRAPH:
            broken = True
        elif isinstance(passage, Directive) and broken:
            comments.append(passage)
        elif isinstance(passage, str) and not passage.strip():
            yield passage
        else:
            display = isinstance(passage, Formula) and passage.display
            small = isinstance(passage, str) and passage.lstrip()[0].islower()
            if broken and not display and not (displayed and small):
                yield ". " if displayed and _goes_on(passage) else Break.PARAGRAPH
            elif displayed and isinstance(passage, str) and passage.lstrip()[0].isupper():
                yield ". "
            yield from comments
            yield passage
            displayed = display or (displayed and isinstance(passage, Directive))
            broken, comments = False, []
    yield from comments


def _goes_on(passage: Passage) -> bool:
    return isinstance(passage, str) and bool(cues.GOES_ON.match(passage))


def _marked(passages: Iterable[Passage]) -> Iterator[_Item]:
    """Formulas as chains and words, with each comment given to the relations that it is about."""
    waiting: Directive | None = None
    latest: list[Chain] = []  # of a formula that no word has followed yet
    for passage in passages:
        if isinstance(passage, Formula):
            items = [part for item in chains(passage) for part in _separated(item)]
            latest = [item for item in items if isinstance(item, Chain)]
            if waiting and latest:
                _mark(latest, waiting)
                waiting = None
            yield from [token.place for token in passage.tokens[:1]]
            yield from items
        elif isinstance(passage, Directive) and passage.word not in ("given", "forget"):
            if latest and latest[-1].sides[-1].place == passage.place:
                _mark(latest, passage)
            else:
                waiting = passage
        else:
            if not isinstance(passage, str) or re.search(r"\w", passage):
                latest = []
            yield passage


def _mark(found: list[Chain], comment: Directive) -> None:
    for chain in found:
        for side in chain.sides:
            side.directive = side.directive or comment.word


def _separated(item: str | Chain) -> Iterator[str | Chain]:
    """What relates nothing, such as `x_i` or `i = 1, …, n`, is a word of its sentence."""
    if isinstance(item, str) or item.fault:
        yield item
        return
    first, *rest = item.sides
    index = re.fullmatch(r"(\\forall ?)?([ijkt],? ?)+", first.latex)
    counted = index and len(rest) == 1 and _RANGE.fullmatch(rest[0].latex)
    between = len(rest) == 2 and rest[0].latex in ("i", "j") and rest[0].sign != "="
    indexed = first.latex in ("i", "j") and rest and re.fullmatch(r"[\w, ]{1,12}", rest[0].latex)
    if counted or between or indexed or not any(side.latex for side in rest):
        shown = first.latex + "".join(side.sign + side.latex for side in rest)
        yield (
            cues.OPEN
            + re.sub(rf"[.?!;](?!\d)|{cues.CLOSE}", " ", shown[:2000].replace("...", "…"))
            + cues.CLOSE
        )
    elif rest[0].sign in "<>≤≥≠" and re.fullmatch(r"[^(),]+(,[^(),]+)+", _unbraced(first.latex)):
        for name in re.split(r",(?![^{]*\})", first.latex):
            if "dots" not in name:
                yield Chain([type(first)("", name.strip(), first.place), *rest], item.display)
                yield " and "
    else:
        yield item


def _unbraced(latex: str) -> str:
    return re.sub(r"\{[^{}]*\}|\\,", "", latex)


def _spoken(
    items: Iterable[_Item],
) -> Iterator[_Item]:
    """Runs of words as one string each."""
    run: list[str] = []
    for item in items:
        if isinstance(item, str):
            run.append(item)
        else:
            yield "".join(run)
            yield item
            run = []
    yield "".join(run)

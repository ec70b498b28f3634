"""Passages as a reader takes them in: runs of words, and chains with their comments."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from enum import Enum
from itertools import groupby

from derive.documents.prose import phrases
from derive.documents.scanning import items
from derive.documents.scanning.items import Block, Chain, Directive, Place, Side, Table
from derive.documents.scanning.passages import Formula, Passage, Verbatim

Break = Enum("Break", "PARAGRAPH HEADING THEOREM PROOF QED")
Item = str | Place | Chain | Table | Directive | Break

_INTERVAL = re.compile(
    r"(?![ij]\b|\\forall)(?P<names>.{1,80}?) ?(\\in|∈) ?(\\left)?"
    r"(?P<open>[(\[])(?P<low>[^,]+),(?P<high>[^,]+?)(\\right)?(?P<close>[)\]])"
)
_ENDLESS = re.compile(r"^\W*(\\infty|∞)")
_RANGE = re.compile(r".*,.*(\\[lc]?dots|\.\.|…).*|\d+ ?(\\[lc]?dots|\.\.+|…).*")


def lists_numbers(chain: Chain) -> bool:
    return bool(re.search(r"\d ?, ?-? ?[\d.]+ ?(\\right ?)?(\)|\\\})?$", chain.sides[-1].latex))


def flow(passages: Iterable[Passage]) -> Iterator[Item]:
    """Each run of words is one string, and the place of each formula comes before it."""
    for are_words, run in groupby(
        _marked(_flowing(_flat(passages))), lambda item: isinstance(item, str)
    ):
        if are_words:
            yield "".join(map(str, run))
        else:
            yield from run


def _flat(passages: Iterable[Passage]) -> Iterator[Passage]:
    for passage in passages:
        match passage:
            case items.Break.PARAGRAPH:
                yield Break.PARAGRAPH
            case items.Heading():
                yield Break.HEADING
            case items.Begin(Block.THEOREM | Block.EXAMPLE):
                yield Break.THEOREM
            case items.Begin(Block.PROOF):
                yield Break.PROOF
            case items.End(Block.PROOF):
                yield Break.QED
            case items.Begin(Block.ITEM):
                yield from (Break.PARAGRAPH, "- ")
            case items.Begin(kind):
                yield {Block.DEFINITION: "Define: ", Block.ASSUMPTION: "Assume: "}.get(kind, " ")
            case items.End() | Verbatim():
                yield " "
            case _:
                yield passage


def _flowing(passages: Iterable[Passage]) -> Iterator[Passage]:
    """Blank lines round a display keep its paragraph. A capital after it starts a sentence."""
    broken = displayed = headed = False
    comments: list[Passage] = []
    for passage in passages:
        if passage is Break.PARAGRAPH and headed:
            headed = False
            yield passage
        elif passage is Break.PARAGRAPH:
            broken = True
        elif isinstance(passage, Directive) and broken:
            comments.append(passage)
        elif isinstance(passage, str) and not passage.strip():
            yield passage
        else:
            display = isinstance(passage, Formula) and passage.display
            small = isinstance(passage, str) and passage.lstrip()[0].islower()
            if broken and not display and not (displayed and small):
                yield " . " if displayed and _goes_on(passage) else Break.PARAGRAPH
            elif displayed and isinstance(passage, str) and passage.lstrip()[0].isupper():
                yield " . "
            yield from comments
            yield passage
            displayed = display or (displayed and isinstance(passage, Directive))
            broken, comments = False, []
            headed = passage is Break.HEADING or (headed and not display)
    yield from comments


def _goes_on(passage: Passage) -> bool:
    return isinstance(passage, str) and bool(phrases.GOES_ON.match(passage))


def _marked(passages: Iterable[Passage]) -> Iterator[Item]:
    """Formulas as chains and words, with each comment given to the relations that it is about."""
    for passage in passages:
        if isinstance(passage, Formula):
            yield from [token.place for token in passage.tokens[:1]]
            yield from (part for item in passage.parts for part in _separated(item))
        else:
            yield passage


def _separated(item: str | Chain) -> Iterator[str | Chain]:
    """What relates nothing, such as `x_i` or `i = 1, …, n`, is a word of its sentence."""
    if isinstance(item, str) or item.fault:
        yield item
        return
    for side in item.sides:
        side.sign = side.sign.replace("≡", "≔")
    first, *rest = item.sides
    if any(side.sign in "∝→←∼∈⪰≻⪯≺≪≫" for side in rest):
        rest = []
    if not rest and (interval := _INTERVAL.fullmatch(first.latex)):
        yield from _bounds(interval, item)
        return
    index = re.fullmatch(r"(\\forall ?)?([ijkt],? ?)+", first.latex)
    counted = index and len(rest) == 1 and _RANGE.fullmatch(rest[0].latex)
    between = len(rest) == 2 and rest[0].latex in ("i", "j") and rest[0].sign != "="
    indexed = first.latex in ("i", "j") and rest and re.fullmatch(r"[\w, ]{1,12}", rest[0].latex)
    if counted or between or indexed or not any(side.latex for side in rest):
        shown = first.latex + "".join(side.sign + side.latex for side in rest)
        yield (
            phrases.OPEN
            + re.sub(rf"[.?!;](?!\d)|{phrases.CLOSE}", " ", shown[:2000].replace("...", "…"))
            + phrases.CLOSE
        )
    elif rest[0].sign in "<>≤≥≠" and re.fullmatch(r"[^(),]+(,[^(),]+)+", _unbraced(first.latex)):
        for name in re.split(r",(?![^{]*\})", first.latex):
            if "dots" not in name:
                yield Chain([Side("", name.strip(), first.place), *rest], item.display)
                yield " and "
    else:
        yield item


def _bounds(interval: re.Match[str], item: Chain) -> Iterator[str | Chain]:
    """`p ∈ (0, 1]` is the chain `0 < p ≤ 1`."""
    place, (low, high) = item.sides[0].place, map(str.strip, interval.group("low", "high"))
    above, below = ("≤" if end in "[]" else "<" for end in interval.group("open", "close"))
    for k, name in enumerate(re.split(r",(?![^{]*\})", interval["names"])):
        sides = [Side("", low, place), Side(above, name.strip(), place), Side(below, high, place)]
        finite = [side for side in sides if side is sides[1] or not _ENDLESS.search(side.latex)]
        yield " and " * bool(k)
        yield from _separated(Chain([replace(finite[0], sign=""), *finite[1:]], item.display))


def _unbraced(latex: str) -> str:
    return re.sub(r"\{[^{}]*\}|\\,", "", latex)

"""Passages as a reader takes them in: runs of words, and chains with their comments."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby

from derive.documents.prose import phrases
from derive.documents.scanning.chains import Chain, Side, chains
from derive.documents.scanning.passages import Break, Directive, Formula, Passage, Table
from derive.documents.scanning.tokens import Place

Item = str | Place | Chain | Table | Directive | Break

_INTERVAL = re.compile(
    r"(?![ij]\b|\\forall)(?P<names>.{1,80}?) ?(\\in|∈) ?(\\left)?"
    r"(?P<open>[(\[])(?P<low>[^,]+),(?P<high>[^,]+?)(\\right)?(?P<close>[)\]])"
)
_ENDLESS = re.compile(r"^\W*(\\infty|∞)")
_RANGE = re.compile(r".*,.*(\\[lc]?dots|\.\.|…).*|\d+ ?(\\[lc]?dots|\.\.+|…).*")


def flow(passages: Iterable[Passage]) -> Iterator[Item]:
    """Each run of words is one string, and the place of each formula comes before it."""
    for are_words, run in groupby(_marked(_flowing(passages)), lambda item: isinstance(item, str)):
        if are_words:
            yield "".join(map(str, run))
        else:
            yield from run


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

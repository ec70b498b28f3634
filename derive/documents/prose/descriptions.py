"""The givens that a sentence states in words, as LaTeX."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import combinations, product

from derive.documents.prose.cues import TERM, TERMS, Cues, Lead, phrases, terms
from derive.reading import outline

_FILLER = rf"(?: (?!not\b|if\b|or\b|and\b|of\b|in\b|to\b|for\b|with\b)(?:[\w-]+|{TERM}),?){{0,3}}?"
_IS = r"(?: [a-z]+)? (?:is|are|be|being|has|have|has been|have been)"
_GROUP = r"\{(?>[^{}]|" * 4 + r"\{[^{}]*\}" + r")*+\}" * 4
_BRACED = re.compile(
    rf"\\(?:under|over)brace ?(?P<part>{_GROUP}) ?[_^] ?(?P<remark>{_GROUP}|0)"
    rf"|\\cancelto ?\{{0\}} ?(?P<struck>{_GROUP})"
)
_MOMENT = re.compile(r"(\\[a-z]+ ?\{?)?(E|[Vv]ar|[Cc]ov)\}? ?(\\[a-zA-Z]+ ?)?[(\[].*[)\]]")
_MEMBER = re.compile(r"(?!\\forall|[ijk]\b)[^=|:]{1,80}?(\\in\b|∈|\\perp|\\succ).{1,60}")
_NAME = re.compile(r"(?!\d|[A-Za-z]{2}$|.*\\(times|in)\b)[^-+=<>|(\[,×]{1,40}")
_ON_A_CONDITION = re.compile(rf"\b(given|conditional(ly)? on) {TERM}")
_IDENTITY = re.compile(r"(.*[\W\d])?I(_.*)?")  # or a multiple, which no description adds to


def described(sentence: str, cues: Cues) -> Iterator[str]:
    r"""
    >>> from derive.documents.prose.cues import cues
    >>> list(described("Let ⟦A⟧ be a symmetric matrix, and ⟦w⟧ be positive.", cues()))
    ['w > 0', 'A \\text{ is a matrix}', 'A \\text{ is symmetric}']
    """
    if not (listed := terms(sentence)):
        return
    yield from (term for term in listed if _MEMBER.fullmatch(term))
    for given, names, _ in _said("properties", sentence, cues):
        columns = (re.sub(r"_\{?\w\}?$", "", name) if "#_" in given else name for name in names)
        yield from (given.replace("#", name) for name in columns)
    for given, names, _ in _said("columns", sentence, cues):
        yield from (given.replace("#", name) for name in names if outline(name).columns)
    for given, names, rest in _said("relations", sentence, cues):
        partners = re.match(rf" (?:with|of|from|to)(?: [a-z]+){{0,3}}? ({TERMS})", rest)
        others = [*filter(_NAME.fullmatch, terms(partners[1]))] if partners else None
        pairs = combinations(names, 2) if others is None else product(names, others)
        yield from (_filled(given, pair) for pair in pairs if not _ON_A_CONDITION.search(rest))
    for phrase, given in cues.table.get("attributes", {}).items():
        for found in _attribute(phrase).finditer(sentence) if re.search(phrase, sentence) else ():
            names = [_rows(term) for term in terms(found["terms"])]
            value = (terms(found["value"] or "") or ["0"])[0]
            if names and outline(names[-1]).head:
                yield given.replace("#1", value).replace("#", names[-1])
    for given, names, rest in _said("meanings", sentence, cues):
        of = re.match(rf" (?:of|between) ({TERMS})", rest)
        for name in names:
            below = re.search(r"_\{?([a-z]{1,2})\b", name)
            data = list(below[1]) if below else terms(of[1] if of else "")
            if len(data) == 1 + ("#2" in given):
                yield _filled(given, data).replace("#", name)


def braced(side: str) -> Iterator[str]:
    r"""What the remarks on its braces say that a part of the side is: 0, a name, or a moment.

    >>> list(braced(r"a + \underbrace{\sum e_i}_{= 0} + \underbrace{b c}_{=: d}"))
    ['\\sum e_i = 0', 'd = b c']
    """
    for found in _BRACED.finditer(side):
        part = (found["part"] or found["struck"])[1:-1].strip()
        remark = re.sub(r"^\{(.*)\}$", r"\1", found["remark"] or "0").strip()
        value = re.sub(r"^[:=]+|\\[,;: ]", "", remark).strip()
        is_named = "=" in remark[:2] and "text" not in value
        is_a_moment = _MOMENT.fullmatch(part) and not re.search(
            r"text|[<>=≠]|\\(ne|[lg]e|to)", value
        )
        if re.fullmatch(r"[01I]", value) or (is_a_moment and not outline(value).head):
            yield f"{part} = {value}"
        elif is_named and outline(value).head not in (None, *outline(part).names):
            yield f"{value} = {part}"


def _filled(given: str, names: Sequence[str]) -> str:
    return re.sub(r"#(\d)", lambda place: names[int(place[1]) - 1], given)


def _said(part: str, sentence: str, cues: Cues) -> Iterator[tuple[str, list[str], str]]:
    """Each given of this part of the table, the names that it is said of, and the words after."""
    for phrase, given in cues.table.get(part, {}).items():
        for pattern in _patterns(phrase) if re.search(phrase, sentence, re.IGNORECASE) else ():
            for found in pattern.finditer(sentence):
                concluded = cues.lead(sentence[: found.start()]) in (Lead.FOLLOWS, Lead.PROMISES)
                if part == "meanings" or not concluded:
                    names = [*filter(_NAME.fullmatch, map(_rows, terms(found["terms"])))]
                    own = [name for name in names if not _IDENTITY.fullmatch(outline(name).key)]
                    yield given, own, sentence[found.end() :]


def _rows(term: str) -> str:
    r"""`X_1, \ldots, X_n` as `X_i`, and `A \in S` as `A`."""
    return re.sub(r"_\{?1\}?,.*dots.*", "_i", re.split(r"\\in\b|∈", term)[0].strip())


@cache
def _attribute(phrase: str) -> re.Pattern[str]:
    subject = rf"(?P<terms>{TERMS})(?: [\w,.-]+){{0,10}}?"
    has = rf"(?:with|has|have|having)(?: (?:[a-z]+|{TERM})){{0,5}}?"
    value = rf"(?:zero (?:{phrase})|(?:{phrase}) (?P<value>{TERM}|zero|0))"
    return phrases([f"{subject} {has} {value}"])


@cache
def _patterns(phrase: str) -> list[re.Pattern[str]]:
    noun = r"(?: (?!with|between|than|from)[a-z]{4,})?"
    before = rf"(?<!is )(?<!are )(?<!not )(?:{phrase}){noun} (?P<terms>{TERMS})"
    after = rf"(?P<terms>{TERMS}){_IS}{_FILLER} (?:{phrase})"
    return [phrases([before]), phrases([after])]

"""Each link of a document, with where it stands in its chain, its display and its sentence."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import cached_property
from itertools import pairwise

from derive.documents.prose.cues import CONDITIONS, RELATION, TERM, Cues, Lead, Mark
from derive.documents.prose.scopes import Scope
from derive.documents.prose.sentences import Sentence
from derive.documents.scanning.items import DEFINED, DEFINES, SETS, Chain, Joint, Place, Side
from derive.reading import Outline, outline

Names = frozenset[str]
COUNT = frozenset("n")  # nearly every sum has it, so it ties nothing together
EQUALS = ("=", DEFINES, DEFINED, SETS, "≡")
ORDERS = ("<", "≤", ">", "≥", "≠", "⪰", "≻", "⪯", "≺")
_LATEX = dict.fromkeys(EQUALS, "=") | {"≠": r"\ne", "≤": r"\le", "≥": r"\ge", "≈": r"\approx",
                                      "∼": r"\sim"}  # fmt: skip
SHORT = 16  # characters. After "at" or "for", a longer relation is a result, and no case
_MOMENT = re.compile(
    r"(?i:var|cov|corr|sd)(?![a-z])|(?<![A-Za-z])(E|P|Pr|V)\}? ?(_\S+ ?)?(\\[a-zA-Z]+ ?)?[(\[]"
    r"|\\mathbb\{[EPV]"
)
SORT = re.compile(r"(.+?)((\\in\b|∈).*(\\mathbb|\\R\b|ℝ).*|\\text\{ is (a |square|random).*)")
_ERROR = re.compile(r"\\(var)?epsilon|\\eta|\\nu|[euU]")
_REMARK = re.compile(r"(\\\w+|\\\W|[ \[(|])*?\\text\w*\{[^{}]*\w \w[^{}]*\}(\\\w+|\\\W|[ \])|])*")
_JOINS = re.compile(rf"(?>{TERM}|\W|\b\w{{1,4}}\b)*+")  # as "and" does, in any language


class Kind(Enum):
    CLAIM = auto()
    DEFINITION = auto()
    VALUE = auto()  # a number or data for a name
    DECLARATION = auto()  # a shape, a law or a sign
    SUPPOSITION = auto()
    STATIONARY = auto()  # a derivative set to zero
    RESULT = auto()  # what a chain of claims came to
    MENTION = auto()


NAMING = (Kind.DEFINITION, Kind.VALUE, Kind.RESULT)


@dataclass(eq=False)
class Line:
    """`left sign right`. A given that comes from words has only `left`."""

    left: str
    sign: str
    right: str
    place: Place
    sentence: Sentence
    lead: Lead = Lead.NONE
    directive: str = ""  # the word of a comment on it
    in_words: bool = False
    is_usual: bool = False  # the text does not say it, but its letters usually mean it
    fault: str = ""
    ranges: str = ""  # of its indices
    before: Line | None = None  # the link before it in its chain
    above: Line | None = None  # the last link of the row that it may transform
    kind: Kind = Kind.CLAIM
    home: Scope = ()  # the part of the document in which it is surely in force
    redefines: bool = False  # it takes the place of a model, with no word that says so
    introduces: bool = False  # it has a new name, and so may be a law
    is_unproved: bool = False  # it was judged, and is neither proved nor refuted
    is_continued: bool = False  # a link goes on from it
    is_cited: bool = False  # as the reason for what came before
    promised: bool = False  # it is stated ahead of its proof
    either: list[Line] = field(default_factory=list)  # the lines joined to it by "or"

    def __repr__(self) -> str:
        return self.latex + self.ranges

    @property
    def latex(self) -> str:
        return f"{self.left} {_LATEX.get(self.sign, self.sign)} {self.right}".strip()

    @property
    def sides(self) -> tuple[Outline, Outline]:
        subject = self.left.partition(r"\text{ ")[0] if self.in_words else self.left
        return outline(subject), outline(self.right)

    @cached_property
    def names(self) -> Names:
        return self.sides[0].names | self.sides[1].names

    @property
    def key(self) -> frozenset[str]:
        return frozenset(side.key for side in self.sides)

    @cached_property
    def change(self) -> tuple[Counter[str], Counter[str]]:
        """The short runs of characters that only its left side has, and only its right."""
        keys = (re.sub("[{}()]", "", side.key) for side in self.sides)
        left, right = (
            Counter(key[k : k + n] for n in (1, 2, 3) for k in range(len(key) - n + 1))
            for key in keys
        )
        return left - right, right - left

    def likeness(self, step: Line) -> float:
        """The share of its own change that the step makes too, forwards or backwards."""
        (lost, gained), (a, b) = self.change, step.change
        shared = max((lost & a).total() + (gained & b).total() for a, b in ((a, b), (b, a)))
        return shared / max(lost.total() + gained.total(), 1)

    @property
    def columns(self) -> Names:
        return self.sides[0].columns | self.sides[1].columns

    @property
    def spellings(self) -> dict[str, str]:
        return self.sides[0].spellings | self.sides[1].spellings

    @property
    def is_numeric(self) -> bool:
        """Whether one side is a number."""
        return bool(self.sign) and not all(side.names for side in self.sides)

    @property
    def has_moments(self) -> bool:
        return bool(_MOMENT.search(self.latex))

    @property
    def is_conditional(self) -> bool:
        return self.has_moments and any("|" in side.key for side in self.sides)

    @property
    def declares_a_number(self) -> bool:
        """Such a letter is soon reused, as for a vector."""
        return bool(re.search(r"(\\in|∈) ?(\\mathbb ?\{?R\}?|ℝ)$", self.latex))

    @property
    def is_a_step(self) -> bool:
        """Whether it rewrites its left side, as a chain's first link does unless that is a name."""
        return bool(self.before or (self.is_continued and not self.head))

    @property
    def is_derived(self) -> bool:
        """Whether it goes on from a link, or transforms a row."""
        return bool(self.before or self.above)

    @property
    def is_in_a_derivation(self) -> bool:
        return self.is_derived or self.is_a_step

    @property
    def is_asserted(self) -> bool:
        """Whether it is an equation that, if it counts as assumed, does so for want of a check."""
        is_offered = self.first.lead in (*CONDITIONS, Lead.DEFINES, Lead.EXPLAINS)
        is_stated = self.kind in (Kind.CLAIM, Kind.SUPPOSITION) and self.sign in EQUALS
        return is_stated and not (is_offered or self.first.directive)

    @property
    def is_marked(self) -> bool:
        """Whether a comment says that it is a claim."""
        return self.directive in ("claim", "false")

    @property
    def is_a_sort(self) -> bool:
        """Whether it only says what kind of thing a name is."""
        return self.kind is Kind.DECLARATION and bool(SORT.fullmatch(self.left))

    @property
    def is_law(self) -> bool:
        return "sim" in self.sign or self.sign == "∼"

    @property
    def needs(self) -> Names:
        """The names of its right side, other than the arguments on its left."""
        return self.sides[1].names.difference(self.sides[0].arguments)

    @property
    def error(self) -> str | None:
        """The error term, if the line is a model such as `y = a + bx + ε`."""
        last = outline(self.right.rpartition("+")[2]).head if "+" in self.right else None
        return last if self.head and last and _ERROR.fullmatch(last) else None

    @property
    def head(self) -> str | None:
        """The name that it gives a formula for."""
        return self.sides[0].head if self.sign in EQUALS else None

    @property
    def first(self) -> Line:
        """The first link of its chain."""
        line = self
        while line.before:
            line = line.before
        return line

    @property
    def differentiates(self) -> bool:
        """Whether its chain works out a derivative."""
        return any(side.differentiates for side in (*self.sides, *self.first.sides))

    def by_rows(self, columns: Names) -> Line:
        """`y = a + bx` as `y_i = a + b x_i`."""
        token = re.compile(r"(?<![_^])(\\[a-zA-Z]+|[a-zA-Z])(?![a-zA-Z]* ?_)")
        sides = (
            token.sub(lambda t: t[0] + "_i " * (t[0] in columns), s)
            for s in (self.left, self.right)
        )
        return self.with_sides(next(sides).strip(), self.sign, next(sides).strip())

    def with_sides(self, left: str, sign: str, right: str) -> Line:
        return replace(self, left=left, sign=sign, right=right)


def leaves(names: Names, givens: Sequence[Line]) -> Names:
    """What is left of the names when each is replaced by its formula."""
    formulas = {g.head: g.needs for g in givens if g.head and g.head not in g.needs}
    heads = set(formulas)
    while defined := names & formulas.keys():
        names = (names - defined).union(*(formulas.pop(name) for name in defined))
    has_data = any(given.kind is Kind.VALUE and "," in given.right for given in givens)
    return names - heads - (COUNT if has_data else set())


def one_sided(line: Line, givens: Sequence[Line]) -> Names:
    """The names that one side rests on and the other does not, given these formulas."""
    left, right = (leaves(side.names, givens) for side in line.sides)
    return (left ^ right) - COUNT


def worded(latex: str, place: Place, sentence: Sentence | None) -> Line:
    """A given that is no link of the text."""
    line = Line(latex, "", "", place, sentence or Sentence((), None, place), in_words=True)
    line.kind = Kind.DECLARATION
    for sign in re.finditer(r"(?<![<>:!])=", latex):
        left, right = latex[: sign.start()].strip(), latex[sign.end() :].strip()
        if sum(map(left.count, "{(")) == sum(map(left.count, "})")):
            named = Kind.DEFINITION if outline(right).names else Kind.VALUE
            kind = named if outline(left).head else Kind.SUPPOSITION
            return replace(line, left=left, sign="=", right=right, kind=kind)
    return line


def lines_of(sentence: Sentence, last: Line | None, cues: Cues) -> Iterator[Line]:
    """`last` is the link before the sentence, which a chain may go on from."""
    lead, is_cited = sentence.lead, False
    gaps = sentence.text.split(RELATION)
    for k, (chain, gap) in enumerate(zip(sentence.chains, gaps, strict=False)):
        lead = _lead(chain, gap, lead if not k or _JOINS.fullmatch(gap) else Lead.NONE, cues)
        if k and gap.strip() == "," and lead in (Lead.SUPPOSES, Lead.SETS) and _ends(gaps, k):
            lead = Lead.NONE  # in "if A, B." the second is the conclusion
        is_cited = bool(cues.find(Mark.CITES, gap) or (is_cited and _JOINS.fullmatch(gap)))
        for sides in _apart(_without_remarks(chain.sides)):
            goes_on = last and not sides[0].latex and _goes_on(last, chain, gap, sentence)
            before = last if goes_on else None
            above = last if chain.joint in (Joint.ROW, Joint.IMPLIES) else None
            other = last if k and cues.find(Mark.ALTERNATIVE, gap) else None
            for left, right in pairwise(sides):
                first = left.latex or (before.right if before else "")
                sign = right.sign
                if sign == r"\sim" and sentence.has(Mark.INDEPENDENT) and outline(first).columns:
                    sign = r"\overset{\text{iid}}{\sim}"
                is_long = len(outline(first).key + outline(right.latex).key) > SHORT
                lead = (
                    Lead.NONE
                    if lead is Lead.SETS and is_long and not before and outline(right.latex).names
                    else lead
                )
                last = Line(first, sign, right.latex, right.place, sentence, lead)
                last.directive, last.fault = right.directive, chain.fault
                last.is_cited = is_cited
                last.ranges = _ranges(last, sentence)
                last.before, last.above = before, None if before else above
                if before:
                    before.is_continued = True
                if other:
                    other.either = last.either = [*(other.either or [other]), last]
                before, other = last, None
                yield last


def _goes_on(last: Line, chain: Chain, gap: str, sentence: Sentence) -> bool:
    """Whether a chain with no first side has the last link's. A number ends a calculation."""
    if last.sentence is sentence and _JOINS.fullmatch(gap):
        return True
    return chain.display and not re.fullmatch(r"-?[\d.]+", last.right)


def _lead(chain: Chain, gap: str, inherited: Lead, cues: Cues) -> Lead:
    if chain.joint is Joint.IMPLIES:
        return Lead.FOLLOWS
    lead = cues.lead(gap)
    if lead is Lead.NONE or (lead is Lead.EXPLAINS and inherited in CONDITIONS):
        return inherited
    return lead


def _ends(gaps: list[str], k: int) -> bool:
    """Whether the sentence has no conclusion after its kth relation."""
    return not re.search(rf"\w|{RELATION}", re.sub(TERM, "", RELATION.join(gaps[k + 1 :])))


def _without_remarks(sides: list[Side]) -> list[Side]:
    """Some authors give a step's reason between two signs: `a = {by the chain rule} = b`."""
    return [
        side for side in sides if side in (sides[0], sides[-1]) or not _REMARK.fullmatch(side.latex)
    ]


def _apart(sides: list[Side]) -> Iterator[list[Side]]:
    """`a, b > 0` is two chains, and so is `Σx = Σy = 0`."""
    names = [name.strip() for name in re.split(r",(?![^{]*\}|[^(]*\))", sides[0].latex)]
    listed = [name for name in names if "dots" not in name]
    if len(names) > 1 and sides[1].sign in ORDERS and all(outline(name).head for name in listed):
        yield from ([replace(sides[0], latex=name), *sides[1:]] for name in listed)
    elif _is_a_list_of_values(sides):
        yield from (
            [side, replace(sides[-1], place=after.place)] for side, after in pairwise(sides)
        )
    else:
        yield sides


def _is_a_list_of_values(sides: list[Side]) -> bool:
    *terms, value = (outline(side.latex) for side in sides)
    if len(terms) < 2 or value.key not in ("0", "1") or any(s.sign != "=" for s in sides[1:]):
        return False
    is_slopes = all(term.variables for term in terms) and len({t.variables for t in terms}) > 1
    is_apart = not any(a.names & b.names - {"n"} or not b.names for a, b in pairwise(terms))
    return bool(terms[0].names) and (is_slopes or (is_apart and not any(t.head for t in terms)))


def _ranges(line: Line, sentence: Sentence) -> str:
    """The sentence's ranges of the indices that the line leaves free, to be put after it."""
    letters = set(re.sub(r"\\[a-zA-Z]+", "", line.latex))
    bound = set(re.findall(r"\\(?:sum|prod)(?:\\limits)?_\{? ?([a-z])", line.latex))
    fitting = (r for r in sentence.ranges if set(re.findall(r"\b[ijkt]\b", r)) & (letters - bound))
    return "".join(rf", \quad {latex}" for latex in list(dict.fromkeys(fitting))[:2])

"""Which lines are givens, and how long each lasts.

A given has to be innocent: a new name, a declaration, or something that the text supposes. Every
other line is a claim, unless it is only mentioned.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from derive.documents.judging.estimates import estimated
from derive.documents.judging.lines import (
    COUNT,
    EQUALS,
    ORDERS,
    Kind,
    Line,
    Names,
    lines_of,
    worded,
)
from derive.documents.prose import listings
from derive.documents.prose.cues import CONDITIONS, FITTING, RELATION, Cues, Lead, Mark, terms
from derive.documents.prose.descriptions import braced, described
from derive.documents.prose.scopes import Extent, Scope, enclosing, holds
from derive.documents.prose.sentences import Sentence
from derive.documents.scanning.items import DEFINED, DEFINES, SETS, Block, Directive, Table
from derive.reading import outline

_BY_COMMENT = {"assume": Kind.SUPPOSITION, "define": Kind.DEFINITION, "skip": Kind.MENTION,
               "claim": Kind.CLAIM, "false": Kind.CLAIM}  # fmt: skip
_BRIEF = {Lead.SUPPOSES: Extent.PARAGRAPH, Lead.SETS: Extent.CASE}


def cast(units: Iterable[Sentence | Table | Directive], cues: Cues) -> Iterator[Line | Directive]:
    """Every line with its kind, in the order of the text, among the comments that say to forget."""
    roles, last, sentence = _Roles(), None, None
    for unit in units:
        match unit:
            case Sentence(place=place, text=text):
                sentence, lines = unit, list(lines_of(unit, last, cues))
                last = lines[-1] if lines else last
                roles.seen.update(*(outline(t).names for t in terms(text) if not outline(t).head))
                said = dict.fromkeys([*listings.from_points(text), *described(text, cues)])
                said |= dict.fromkeys(g for line in lines for g in braced(line.right))
                yield from roles.take([*(worded(s, place, sentence) for s in said), *lines])
            case Table(rows, place):
                yield from roles.take(worded(s, place, sentence) for s in listings.from_table(rows))
            case Directive("given", latex, place):
                line = worded(latex, place, None)
                line.in_words, line.directive = False, "given"
                line.kind = Kind.DEFINITION if line.head else Kind.SUPPOSITION
                yield from roles.take([line])
            case Directive(_, latex):
                roles = _Roles() if latex == "all" else roles
                yield unit


class _Roles:
    """What the text has said so far about its names."""

    def __init__(self) -> None:
        self.formulas: dict[str, Names] = {}  # the names in each name's definition
        self.ties: dict[str, set[str]] = defaultdict(set)  # the names that a given has beside it
        self.seen: set[str] = set()
        self.models: dict[str, Line] = {}  # formulas with an error term, whose names are data
        self.blocks: dict[str, Scope] = {}  # the theorem or example in which a name was defined

    def take(self, lines: Iterable[Line]) -> Iterator[Line]:
        for line in lines:
            block = self.blocks.get(line.head or "", ())
            if line.sentence.block is Block.EXAMPLE and not holds(block, line.sentence.scope):
                self.formulas.pop(line.head or "", None)  # it is free again in the next example
            if line.in_words and line.head in self.formulas:
                continue  # the text has its own formula
            if not line.in_words and line.directive != "given":
                line.promised = _is_promised(line)
                line.kind = _kind_by_comment(line) or self._kind(line)
            is_named = line.kind in (Kind.DEFINITION, Kind.VALUE) and line.head in self.formulas
            line.redefines = is_named and line.lead is not Lead.DEFINES and line.sign != DEFINES
            line.introduces = self._introduces(line)
            extent = Extent.DOCUMENT if self._completes_a_model(line) else _extent(line)
            line.home = enclosing(line.sentence.scope, extent)
            self._note(line)
            yield line

    def _completes_a_model(self, line: Line) -> bool:
        """What a model's own sentence assumes of its errors lasts as the model does."""
        errors = {model.error for model in self.models.values() if model.sentence is line.sentence}
        is_assumed = line.kind is Kind.SUPPOSITION and line.lead not in _BRIEF
        return is_assumed and line.has_moments and not errors.isdisjoint(line.names)

    def _introduces(self, line: Line) -> bool:
        """Whether it may be a law: on its left is a new name, or the rate of an undefined one."""
        left, right = line.sides
        is_rate = left.differentiates and not left.names & self.formulas.keys()
        is_new = is_rate or bool(left.names - right.names - self.seen - COUNT)
        is_lone = not (line.before or line.above or line.promised or line.head or "0" in line.key)
        is_said = line.lead not in (Lead.NONE, Lead.EXPLAINS) or line.sentence.has(Mark.GENERAL)
        return is_new and is_lone and not is_said and line.sign in EQUALS

    def _kind(self, line: Line) -> Kind:
        if line.fault or not line.left or (line.either and line.either[0].lead is Lead.FOLLOWS):
            return Kind.CLAIM
        if _is_only_mentioned(line):
            return Kind.MENTION
        if line.sign == r"\in":
            is_free = all(
                outline(name).head not in (None, *self.formulas) for name in line.left.split(",")
            )
            return Kind.DECLARATION if is_free else Kind.CLAIM
        if line.is_law:
            name = line.sides[0].head
            is_free = name not in self.formulas and not estimated(name or "") and not line.before
            return Kind.DECLARATION if is_free and line.lead is not Lead.FOLLOWS else Kind.CLAIM
        if _is_stationary(line):
            return Kind.STATIONARY
        if line.sign == DEFINED or self._names_its_left(line):
            is_of_each_row = line.has_moments and line.columns  # Var(εᵢ) = σ² says that they agree
            return Kind.SUPPOSITION if is_of_each_row else Kind.DEFINITION
        if line.before:
            return _kind_of_step(line, line.before)
        if line.head and self._is_named(line, line.head):
            return Kind.DEFINITION if line.sides[1].names else Kind.VALUE
        is_supposed = line.lead in (*CONDITIONS, Lead.DEFINES) or line.sign == DEFINES
        is_worked_out = line.differentiates and line.sides[0].names & self.formulas.keys()
        if line.names and not is_worked_out and (is_supposed or self._is_measured(line)):
            return Kind.SUPPOSITION
        return Kind.DECLARATION if self._bounds_a_free_name(line) else Kind.CLAIM

    def _is_named(self, line: Line, name: str) -> bool:
        """Whether `name = …` says what the name stands for, and nothing more."""
        if name in self._reach(line.needs):
            return False
        if line.lead is Lead.DEFINES or line.sign == DEFINES:
            return True
        if name in self.formulas:
            is_inferred = line.lead is Lead.FOLLOWS or line.above or line.promised
            return line.lead is Lead.ASSUMES if line.sides[1].names else not is_inferred
        solved = line.above and name in line.above.names and line.above.kind is not Kind.DEFINITION
        if solved or (line.promised and not line.sides[0].arguments):
            return False
        if not line.sides[1].names:
            inferred = line.lead is Lead.FOLLOWS or line.sentence.has(Mark.OPTIMUM)
            return not (name in self.ties and inferred)
        if line.lead in _BRIEF:
            return name not in self.seen
        is_concluded = line.lead is Lead.FOLLOWS and line.sentence.has(Mark.CONCLUDES)
        if is_concluded and line.needs <= self.seen:
            return False
        return line.lead is Lead.EXPLAINS or not (self._is_tied(line) or self._is_estimate(line))

    def _is_tied(self, line: Line) -> bool:
        """Whether it only relates names that the givens already have together."""
        leaves = self._reach(line.needs) - self.formulas.keys() - COUNT
        return line.head in self.ties and leaves <= self._reach(self.ties[line.head])

    def _is_estimate(self, line: Line) -> bool:
        """Whether a name such as β̂ is said to be the best β, and is not merely introduced."""
        name = line.head or ""
        targets = estimated(name) - self.formulas.keys()
        if name in line.sides[0].columns or not targets:
            return False
        said = line.lead is Lead.FOLLOWS or line.sentence.has(*FITTING)
        return bool(targets & self.seen) and (said or "hat" in name)

    def _is_measured(self, line: Line) -> bool:
        """Whether it gives a number for raw data, as `Σ x = 15` and `E[ε] = 0` do."""
        names, value = line.sides[0].names - COUNT, line.sides[1]
        derived = self.formulas.keys() - self.models.keys()
        is_raw = not (names & derived or any(map(estimated, names - {"a", "b"})))
        is_result = (
            line.lead is Lead.FOLLOWS
            or line.promised
            or line.sentence.has(Mark.OPTIMUM)
            or (line.above and len(names) > 1 and value.key == "0")
        )
        simple = len(names) == 1 or (names <= line.sides[0].columns and value.key != "0")
        return bool(line.sign in EQUALS and not value.names and is_raw and simple and not is_result)

    def _names_its_left(self, line: Line) -> bool:
        """As `Σ x = T` does, where T is new."""
        left, right = line.sides
        is_new = right.head and right.head not in self.seen | left.names and not right.arguments
        plain = left.names and not (left.head or left.differentiates or line.before)
        said = line.lead in (Lead.NONE, Lead.DEFINES, Lead.EXPLAINS) and not line.promised
        return bool(is_new and plain and said and line.sign in EQUALS)

    def _bounds_a_free_name(self, line: Line) -> bool:
        name = next((side.head for side in line.sides if side.head), None)
        is_bare = all(side.head or not side.names for side in line.sides)
        is_free = name and is_bare and not line.names & self.formulas.keys()
        return bool(is_free and line.sign in ORDERS and line.lead is not Lead.FOLLOWS)

    def _reach(self, names: Iterable[str]) -> set[str]:
        found, waiting = set(), list(names)
        while waiting:
            if (name := waiting.pop()) not in found:
                found.add(name)
                waiting += self.formulas.get(name, ())
        return found

    def _note(self, line: Line) -> None:
        if line.kind is Kind.DEFINITION and (line.sign == DEFINED or not line.head):
            line.left, line.right = line.right, line.left
        if not line.promised or line.kind is Kind.DEFINITION:
            self.seen |= line.names
        if line.kind is Kind.DEFINITION and line.head and not line.in_words:
            self.formulas[line.head] = line.needs
            self.models.pop(line.head, None)
            self.models |= {line.head: line} if line.error else {}
            self.blocks.pop(line.head, None)
            if line.sentence.block is Block.EXAMPLE:
                self.blocks[line.head] = enclosing(line.sentence.scope, Extent.BLOCK)
        if line.kind not in (Kind.CLAIM, Kind.MENTION, Kind.VALUE) and line.sign in EQUALS:
            for name in line.names:
                self.ties[name] |= line.names


def _kind_by_comment(line: Line) -> Kind | None:
    if line.directive == "define" and not any(side.head for side in line.sides):
        return Kind.SUPPOSITION  # such as a value for x̄
    if line.directive == "assume" and _is_stationary(line):
        return Kind.STATIONARY
    return _BY_COMMENT.get(line.directive)


def _is_promised(line: Line) -> bool:
    stated = line.sentence.block is Block.THEOREM or line.lead is Lead.PROMISES
    return stated and line.lead not in (*CONDITIONS, Lead.DEFINES, Lead.EXPLAINS)


def _is_only_mentioned(line: Line) -> bool:
    """A hypothesis to test, an equation to solve, a question, or an update such as x = x + 1."""
    if line.sign not in (*EQUALS, *ORDERS, "≈", r"\in") and not line.is_law:
        return True
    if line.before:  # as in H₀: a = b = 0
        return line.before.kind is Kind.MENTION and line.before.sign in EQUALS and _is_listed(line)
    left, right = (side.key for side in line.sides)
    updates = line.head and right.startswith((f"{left}+", f"{left}-")) and not line.above
    asked = line.sentence.text.rstrip().endswith("?") and line.lead is Lead.NONE
    return line.lead is Lead.MENTIONS or asked or bool(updates)


def _is_stationary(line: Line) -> bool:
    zeroed = line.sign in EQUALS and "0" in line.key and line.differentiates
    return line.sign == SETS or (zeroed and not line.sentence.has(Mark.GENERAL))


def _kind_of_step(line: Line, before: Line) -> Kind:
    """A later link is a claim, unless it goes on with a supposed list of values or of bounds."""
    supposed = before.kind in (Kind.SUPPOSITION, Kind.DECLARATION)
    return before.kind if supposed and _is_listed(line) else Kind.CLAIM


def _is_listed(line: Line) -> bool:
    left, right = line.sides
    return bool(
        left.names and (line.sign in ORDERS or left.head or not left.names & right.names - COUNT)
    )


def _extent(line: Line) -> Extent:
    if line.directive in ("given", "assume", "define") or line.kind is Kind.DEFINITION:
        return Extent.DOCUMENT
    if line.lead is Lead.ASSUMES and line.sentence.has(Mark.LASTS):
        return Extent.DOCUMENT
    is_first = any(chain.sides[1].latex == line.first.right for chain in line.sentence.chains[:1])
    opens = line.lead is Lead.SUPPOSES or (is_first and line.sentence.text.find(RELATION) < 20)
    is_hypothesis = line.sentence.block is Block.THEOREM and opens
    lasts = line.kind in (Kind.VALUE, Kind.STATIONARY) or is_hypothesis
    if line.lead in _BRIEF and not lasts:
        return _BRIEF[line.lead]
    in_block = any(part.extent is Extent.BLOCK for part in line.sentence.scope)
    if line.declares_a_number:
        return Extent.PARAGRAPH
    is_standing = line.kind is Kind.DECLARATION and not in_block
    return Extent.DOCUMENT if is_standing else Extent.BLOCK

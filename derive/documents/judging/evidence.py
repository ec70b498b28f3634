"""Whether a line that fails was claimed, so that its failure is a slip.

A true line may fail because something that it rests on was said in words, or on another page. Such
a given can make a term vanish, a factor be 1, or two names be equal. It cannot turn a sign or
change a number. So it is an edit of that second kind, which makes the line provable, that marks a
slip. Only arithmetic, plain algebra and a miscopied piece are refuted without one.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from numbers import Number
from unicodedata import normalize

from derive.documents.judging.changes import only_simplifies
from derive.documents.judging.lines import (
    COUNT,
    EQUALS,
    NAMING,
    Kind,
    Line,
    Names,
    leaves,
    one_sided,
)
from derive.documents.judging.miscopies import miscopied
from derive.documents.judging.verifier import Verifier
from derive.documents.prose.cues import FITTING, Cues, Lead, Mark, terms
from derive.documents.prose.scopes import Extent, enclosing, holds
from derive.reading import outline
from derive.terms import Add, Apply, Mul, Neg, Relation, Sym, Term, neg, power, subterms, summands
from derive.terms.chance import is_moment, is_random
from derive.verifying import Edit, Verdict

NEAR = 25  # sentences, past which a given may be of another example
NUMBERS = ("number", "square", "multiple")  # the kinds of edit that change one
_OPPOSITE = {"≠": "=", "<": "≥", "≤": ">", ">": "≤", "≥": "<"}
_DOUBLED_MEAN = re.compile(r"with 2 (\w\u0304|E ?\[[^\]]+\]) in place of")
_NUMERAL = re.compile(r"-? ?\d*\.?\d*")


class Evidence:
    """What one failure of a line shows."""

    def __init__(self, failure: Verdict, givens: Sequence[Line], verifier: Verifier) -> None:
        self.verdict, self.givens, self.verifier = failure, givens, verifier
        self.line = line = verifier.line
        self.said = line.lead in (Lead.FOLLOWS, Lead.PROMISES)
        self.near = all(map(self._is_near, self.givens))
        self.claimed = self.near and (self.said or bool(line.before))
        self.defined = all(g.kind in (Kind.DEFINITION, Kind.DECLARATION) for g in self.givens)
        self.miscopy = miscopied(failure.statements[0]) if line.before else None

    def shows_a_slip(self, cues: Cues) -> bool:
        line = self.line
        if self.verdict.statements[1:] and not line.ranges:
            return False  # one link was read as a list
        if self._is_excused() or self._has_lost_its_chance():
            return False
        if is_worked(line, self.givens):
            is_bare = bool(line.before and not self.givens and line.sign in EQUALS)
            return self._is_miscalculated() or (is_bare and bool(self.verdict.repair(["sign"])))
        if self._is_for_all_values(cues) or self.miscopy:
            return True
        if only_simplifies(self.verdict.statements[0]) and line.sign in EQUALS:
            return False  # even where a sign would make the dropped terms cancel
        if self._is_plain_algebra():
            return True
        if line.sign in _OPPOSITE:
            opposite = replace(line, sign=_OPPOSITE[line.sign])
            heads = {side.head for side in line.sides} - {None}
            is_range = heads and not (self.said and heads & {given.head for given in self.givens})
            # After another inequality in its sentence, it may be absurd, to rule that one out.
            is_absurd = sum(chain.sides[-1].sign in _OPPOSITE for chain in line.sentence.chains) > 1
            return (
                self.claimed
                and not (is_range or is_absurd)
                and self.defined
                and self._holds(opposite.latex)
            )
        kinds = self._telling_edits() if line.sign in EQUALS else []
        if edit := self.verdict.repair(kinds, self._is_telling) if kinds else None:
            return not self._has_another_cause(edit)
        return self._never_holds()

    def _has_another_cause(self, edit: Edit) -> bool:
        """Whether the edit would also mend a line that is right in the author's own terms."""
        line, givens = self.line, self.givens
        # Σ(x − x̄)² = Σx² holds with 2x̄, by symmetry, but it is meant of centred data.
        if _DOUBLED_MEAN.search(normalize("NFD", edit.words)):
            return True
        is_loose = not self.near or any(given.kind is Kind.VALUE for given in givens)
        if is_loose and edit.kind in NUMBERS and _NUMERAL.fullmatch(line.right):
            return True  # any value can be mended so, and its givens may be another example's
        step = self.verdict.statements[0]
        if _mirrored(edit.statement) != _mirrored(step):
            return True  # a law or a function may be symmetric
        if edit.kind in NUMBERS and _cases(edit.statement) != _cases(step):
            return True
        is_renamed = edit.statement.right == step.right
        if edit.kind == "name" and is_renamed and line.head:
            return all(given.head != line.head for given in givens)  # it is a new name
        # A customary definition, such as a variance's, leaves open whether it has n or n − 1.
        is_customary = any(g.in_words and g.kind is Kind.DEFINITION for g in givens)
        is_customary |= line.names.isdisjoint(COUNT) and line.has_moments
        return is_customary and edit.kind in NUMBERS and bool(re.search(r"\b[nN]\b", edit.words))

    def _is_excused(self) -> bool:
        """Whether the words allow for its failure, or it fails only by a formula yet to come."""
        here = self.line.sentence
        is_early = any(given.sentence.number > here.number + 1 for given in self.givens)
        return here.number - here.heard.get(Mark.OTHER_RULES, -NEAR) < NEAR or (
            is_early and not self.line.before
        )

    def _has_lost_its_chance(self) -> bool:
        """Whether a variable has been defined as a number, which is then one of its values."""
        context, step = self.verdict.context, self.verdict.statements[0]
        if not (context and context.definitions):
            return False
        moments = (part.children[0] for part in step.walk() if is_moment(part))
        defined = (body for body in moments if body.free & context.meaning.definitions.keys())
        return any(not is_random(context.unfold(body)) for body in defined)

    def shows_its_reading(self) -> bool:
        """That one edit proves a step under a reading is evidence for that reading.

        A factor of 2 is none: the product rule has it, if its operator is read as a number.
        """
        is_step = self.line.before and self.line.sign in EQUALS and not self._is_a_property()
        kinds = ["sign", "number", "square"]
        return bool(is_step and (self.miscopy or self.verdict.repair(kinds, self._is_telling)))

    def _is_telling(self, edited: Relation) -> bool:
        """A step that holds with a whole side squared also holds where that side comes to 1.

        One that holds with (u + v)(u − v) for a square (u − v)(u − v) does where v ⊥ u − v. And a
        new bracket on the left lets terms cancel by chance, where a given may have collected them.
        """
        step = self.verdict.statements[0]
        squares = edited.left == power(step.left, 2) or edited.right == power(step.right, 2)
        if _splits(step.left, edited.left) or (
            _splits(step.right, edited.right) and _has_twins(step.right)
        ):
            return False
        if not self.line.before:  # a first link, whose chain has to say that it comes to 1
            ends = (chain.sides[-1].latex for chain in self.line.sentence.chains)
            return not (squares and self.line.is_continued and "1" in ends)
        return not squares

    def _telling_edits(self) -> list[str]:
        """The kinds of edit that would show a slip, and not another case, model or convention."""
        line, givens = self.line, self.givens
        is_untied = bool(untied := strangers(line, givens))
        repeated = frozenset[str]().union(*(side.names - side.once for side in line.sides))
        if self._is_a_property() or self._may_be_another_case():
            return []
        if self._is_degenerate():
            return []
        if untied & line.names - repeated and not (
            line.before or "0" in line.key
        ):  # a repeated one may cancel
            return []
        # Authors differ in the numbers of a definition or an estimator, as in n or n − 1.
        is_estimate = line.head and any(g.kind is Kind.STATIONARY for g in givens)
        is_sure = self.near and (not is_estimate or line.sentence.has(*FITTING))
        numbers = bool(is_sure or line.before or line.differentiates)
        names = bool(self.said and givens and self.defined and not is_untied)
        return [
            *NUMBERS[:1] * numbers,  # which has the fewest candidates
            "sign",
            "swap",
            *NUMBERS[1:] * numbers,
            *["exchange"] * bool(self.said or givens),
            *["name"] * names,
        ]

    def _is_a_property(self) -> bool:
        """Whether an edit would leave a line that says nothing, as for P² = P or f(−x) = −f(x)."""
        unseen = r"\^\{[2⊤]\}" + ("" if self.line.before else "|[-+]")
        left, right = _letters(self.line)
        if left == right and len(left) <= 2 and not self.line.before:
            return True
        return len({re.sub(unseen, "", side.key) for side in self.line.sides}) == 1

    def _is_degenerate(self) -> bool:
        """Whether it differentiates what was read as a constant, and the givens make up for it."""
        failure, sides = self.verdict.failure, self.line.sides
        values = (failure.left, failure.right) if failure else (1, 1)
        is_flat = any(side.differentiates and v == 0 for side, v in zip(sides, values, strict=True))
        return is_flat and not self.defined

    def _may_be_another_case(self) -> bool:
        """Whether it is not derived, and is a model, a value, or a given with other numbers."""
        line = self.line
        is_value = line.head and _NUMERAL.fullmatch(line.right) and not self.said
        if (line.error or is_value) and not line.is_derived:
            return True
        alike = [given for given in self.givens if _letters(given) == _letters(line)]
        is_conditional = any(chain.sides[1].sign in _OPPOSITE for chain in line.sentence.chains)
        goes_on = line.above and (not line.head or line.above.first.head in (None, line.head))
        is_derived = (self.said or goes_on) and all(map(self._is_near, alike))
        return bool(alike) and not line.before and (is_conditional or not is_derived)

    def _is_miscalculated(self) -> bool:
        """Whether two numbers differ by more than rounding could explain."""
        line, shown = self.line, _NUMERAL.fullmatch(self.line.right)
        valued = {side.key for g in self.givens if g.is_numeric for side in g.sides if side.names}
        is_second_value = not valued.isdisjoint(line.key)
        is_case = line.head and "0" in line.key and not line.before
        if self.givens and (is_second_value or is_case or line.has_moments or not self.claimed):
            return False
        if not self.givens and (line.head or self.verdict.counterexample):
            return False
        if (_NUMERAL.fullmatch(line.left) or line.left == r"\pi") and (shown or not line.before):
            return False  # nothing is calculated: 1 = 0 ends a proof, and a first 1 may be a label
        if line.sign in _OPPOSITE:
            return bool(line.before)
        bases = ("e", "10", "2") if r"\log" in line.left else ()  # whatever the text's base is
        trials = (replace(self.verifier, log_base=b)(line.latex, self.givens) for b in bases)
        failures = chain([self.verdict], (trial.failure for trial in trials))
        return all(failure and failure.miscalculation() for failure in failures)

    def _is_for_all_values(self, cues: Cues) -> bool:
        line = self.line
        is_alone = len(line.sentence.chains) == 1 and line.lead in (Lead.NONE, Lead.FOLLOWS)
        is_exact = not line.head and line.sign != "≈"
        return is_alone and is_exact and line.names <= quantified(line, cues)

    def _is_plain_algebra(self) -> bool:
        """Whether both sides are in the same two or more numbers, which nothing else ties."""
        line, values = self.line, self.verdict.counterexample or {}
        left, right = (leaves(side.names, self.givens) for side in line.sides)
        is_plain = all(re.fullmatch("[a-z]", n) and isinstance(values[n], Number) for n in values)
        is_named = any(side.head and "^" not in side.key for side in line.sides)
        is_open = line.before and line.before.is_unproved  # its chain rests on something unsaid
        is_closed = self.defined and self.near and left == right and len(left) == len(values) > 1
        return is_plain and is_closed and line.sign in EQUALS and not (is_named or is_open)

    def _never_holds(self) -> bool:
        """Whether its left side is 0 whatever its names are, and its right side cannot be."""
        line = self.line
        if self.givens or line.head or not line.sides[1].head or line.sign not in EQUALS:
            return False
        return self._holds(f"{line.left} = 0") and self._holds(replace(line, sign="≠").latex)

    def _holds(self, latex: str) -> bool:
        return self.verifier(latex, self.givens).proved

    def _is_near(self, given: Line) -> bool:
        """Whether the given is from the line's own passage."""
        here, there = self.line.sentence, given.sentence
        is_within = holds(enclosing(there.scope, Extent.BLOCK), here.scope)
        is_lasting = given.directive == "given" or given.kind is Kind.DECLARATION
        return is_lasting or (is_within and here.number - there.number <= NEAR)


def is_worked(line: Line, givens: Sequence[Line]) -> bool:
    """Whether the givens leave a number for every name in it."""
    return not leaves(line.names, givens)


def strangers(line: Line, givens: Sequence[Line]) -> Names:
    """The names that one side rests on, and that neither the other side nor a hypothesis has."""
    tied = (leaves(g.names, givens) for g in givens if not (g.head and g.kind in NAMING))
    return one_sided(line, givens).difference(*tied, *(g.sides[0].arguments for g in givens))


def quantified(line: Line, cues: Cues) -> Names:
    """The names for all of whose values its sentence says that it holds."""
    if not (found := cues.find(Mark.GENERAL, line.sentence.text)):
        return frozenset()
    if listed := terms(found[0]):
        return frozenset().union(*(outline(term).names for term in listed))
    return frozenset() if found.start() else line.names


def _cases(step: Relation) -> set[Term]:
    """Its probabilities, and its values of unknown functions, which anything may relate."""
    return {part for part in step.walk() if part.label == "P" or isinstance(part, Apply)}


def _mirrored(step: Relation) -> set[Term]:
    """The variables that some probability has with a minus sign, or a function at both signs."""
    events = (part for part in step.walk() if part.label == "P")
    found = {t.arg for t in subterms(Neg, *events) if isinstance(t.arg, Sym) and t.arg.random}
    points = {(f.name, frozenset(summands(f.args[0]))) for f in subterms(Apply, step) if f.args}
    return found | {name for name, at in points if (name, frozenset(map(neg, at))) in points}


def _splits(side: Term, edited: Term) -> bool:
    return len(subterms(Add, edited)) > len(subterms(Add, side))


def _has_twins(side: Term) -> bool:
    """Whether some product in it has one sum twice."""
    products = (part for part in side.walk() if isinstance(part, Mul))
    sums = ([subterms(Add, factor)[:1] for factor in product.args] for product in products)
    return any(own and found.count(own) > 1 for found in sums for own in found)


def _letters(line: Line) -> list[list[str]]:
    """What is left of each side without its signs, numbers, roots and brackets."""
    return [sorted(re.sub(r"\\frac|\\sqrt|\\mid|[\W\d_n]", "", side.key)) for side in line.sides]

"""Whether a line that fails was claimed, so that its failure is a slip.

A true line may fail because something that it rests on was said in words, or on another page. Such
a given can make a term vanish, a factor be 1, or two names be equal. It cannot turn a sign or change
a number. So only an edit of that second kind, which makes the line provable, marks a slip.
"""

import re
from collections.abc import Sequence
from numbers import Number

from derive.documents.judging.lines import EQUALS, Kind, Line, Names
from derive.documents.judging.trials import Trial, Verifier
from derive.documents.prose.cues import FITTING, Cues, Lead, Mark, terms
from derive.documents.prose.scopes import Extent, enclosing, holds
from derive.reading import outline

NEAR = 25  # sentences, past which a given may be of another example
ROUNDING = "0.02"  # the share by which rounding along the way may move a worked number
_NAMING = (Kind.DEFINITION, Kind.VALUE, Kind.RESULT)
_OPPOSITE = {"≠": "=", "<": "≥", "≤": ">", ">": "≤", "≥": "<"}
_NUMERAL = re.compile(r"-? ?(?:\d*\.(?P<places>\d+)|\d*?[1-9]?(?P<zeros>0*))")


def shows_a_slip(line: Line, failure: Trial, verifier: Verifier, cues: Cues) -> bool:
    givens, said = failure.givens, line.lead in (Lead.FOLLOWS, Lead.PROMISES)
    claimed = (said or bool(line.before)) and all(_is_near(given, line) for given in givens)
    if withheld := failure.verdict.withheld:  # an edit that proves it shows which reading was meant
        is_step = line.before and line.sign in EQUALS and not _is_a_property(line)
        return bool(is_step and withheld.repair(["sign", "number"]))
    if is_worked(line, givens):
        is_sum = not (givens or line.head)  # of numbers alone
        return (
            (claimed or is_sum)
            and not any(
                g.head == line.head and g.kind is not Kind.DEFINITION and not g.needs
                for g in givens
            )
            and _is_far_off(line, givens, verifier)
        )
    if _is_for_all_values(line, cues) or _is_plain_algebra(line, failure):
        return True
    if line.sign in _OPPOSITE:
        opposite = line.with_sides(line.left, _OPPOSITE[line.sign], line.right)
        sure = all(given.kind in (Kind.DEFINITION, Kind.DECLARATION) for given in givens)
        return claimed and sure and verifier(opposite.latex, givens).proved
    if line.sign not in EQUALS or _is_a_property(line):
        return False
    kinds = _telling_edits(line, givens, said)
    if not line.before and "0" not in line.key and strangers(line, givens):
        kinds = []
    return bool(kinds and failure.verdict.repair(kinds)) or (
        not givens and _never_holds(line, verifier)
    )


def _telling_edits(line: Line, givens: Sequence[Line], said: bool) -> list[str]:
    """The kinds of edit that would show a slip in this line, and not another case or model."""
    if not line.before:
        conditional = any(chain.sides[1].sign in _OPPOSITE for chain in line.sentence.chains)
        alike = [given for given in givens if _letters(given) == _letters(line)]
        derived = (said or line.above) and all(_is_near(given, line) for given in alike)
        if alike and (conditional or not derived):
            return []
    kinds = ["sign", "swap"]
    # Authors differ in the numbers of a definition, as in n or n − 1, and so do their estimators.
    customary = any(g.in_words and g.kind is Kind.DEFINITION for g in givens)
    remote = any(g.kind is not Kind.DECLARATION and not _is_near(g, line) for g in givens)
    estimator = line.head and any(given.kind is Kind.STATIONARY for given in givens)
    if (
        line.before
        or line.differentiates
        or not (remote or (estimator and not line.sentence.has(*FITTING)))
    ):
        kinds += ["number"] * (not customary)
    if (
        said
        and givens
        and all(g.kind is Kind.DEFINITION for g in givens)
        and not strangers(line, givens)
    ):
        kinds.append("name")
    return kinds


def _letters(line: Line) -> list[list[str]]:
    """What is left of each side without its signs, numbers and brackets."""
    return [sorted(re.sub(r"\\frac|[\W\d_n]", "", side.key)) for side in line.sides]


def is_worked(line: Line, givens: Sequence[Line]) -> bool:
    """Whether the givens leave a number for every name in it."""
    return not _leaves(line.names, givens)


def strangers(line: Line, givens: Sequence[Line]) -> Names:
    """The names that one side rests on, and that neither the other side nor a hypothesis has."""
    arguments = frozenset().union(*(given.sides[0].arguments for given in givens))
    left, right = (_leaves(side.names, givens) for side in line.sides)
    tied = (
        _leaves(given.names, givens)
        for given in givens
        if given.kind not in _NAMING or not given.head
    )
    return (left ^ right).difference("n", arguments, *tied)


def _leaves(names: Names, givens: Sequence[Line]) -> Names:
    """What is left of the names when each is replaced by its formula."""
    formulas = {given.head: given.needs for given in givens if given.head}
    while defined := names & formulas.keys():
        names = (names - defined).union(*(formulas.pop(name) for name in defined))
    has_data = any(given.kind is Kind.VALUE and "," in given.right for given in givens)
    return names - {given.head for given in givens} - ({"n"} if has_data else set())


def _is_near(given: Line, line: Line) -> bool:
    """Whether the given is from the line's own passage."""
    scope, gap = (
        enclosing(given.sentence.scope, Extent.BLOCK),
        line.sentence.number - given.sentence.number,
    )
    return given.directive == "given" or (holds(scope, line.sentence.scope) and gap <= NEAR)


def _is_far_off(line: Line, givens: Sequence[Line], verifier: Verifier) -> bool:
    """Whether two numbers differ by more than rounding could explain."""
    shown = _NUMERAL.fullmatch(line.right)
    if shown and _NUMERAL.fullmatch(line.left) and not line.before:
        return False  # such as 1 = 0, in a proof by contradiction
    if line.sign in _OPPOSITE:
        return bool(line.before)
    if line.sign != "≈" and not any(re.search(r"\d\.\d|\d00", g.latex) for g in (line, *givens)):
        return True
    digit = "0"
    if shown and (shown["places"] or line.sign == "≈"):
        digit = f"10^{{{-len(shown['places']) if shown['places'] else len(shown['zeros'])}}}"
    gap = rf"\left|\left({line.left}\right) - \left({line.right}\right)\right|"
    return verifier(rf"{gap} > {ROUNDING} \left|{line.right}\right| + {digit}", givens).proved


def quantified(line: Line, cues: Cues) -> Names:
    """The names for all of whose values its sentence says that it holds."""
    if not (found := cues.find(Mark.GENERAL, line.sentence.text)):
        return frozenset()
    if listed := terms(found[0]):
        return frozenset().union(*(outline(term).names for term in listed))
    return frozenset() if found.start() else line.names


def _is_for_all_values(line: Line, cues: Cues) -> bool:
    alone = len(line.sentence.chains) == 1 and line.lead in (Lead.NONE, Lead.FOLLOWS)
    return alone and not line.head and line.sign != "≈" and line.names <= quantified(line, cues)


def _is_plain_algebra(line: Line, failure: Trial) -> bool:
    """Whether both sides are in the same two or more numbers, of which nothing else is known."""
    left, right = (_leaves(side.names, failure.givens) for side in line.sides)
    values = failure.verdict.counterexample or {}
    plain = all(re.fullmatch("[a-z]", n) and isinstance(v, Number) for n, v in values.items())
    defined = all(g.kind is Kind.DEFINITION and _is_near(g, line) for g in failure.givens)
    named = any(side.head and "^" not in side.key for side in line.sides)
    same = left == right and len(left) == len(values) > 1
    return plain and same and defined and line.sign in EQUALS and not named


def _is_a_property(line: Line) -> bool:
    """Whether the edit would leave a line that says nothing, as for P² = P or f(−x) = −f(x)."""
    unseen = r"\^\{[2⊤]\}" + ("" if line.before else "|[-+]")
    return len({re.sub(unseen, "", side.key) for side in line.sides}) == 1


def _never_holds(line: Line, verifier: Verifier) -> bool:
    """Whether its left side is 0 whatever its names are, and its right side cannot be."""
    zero, other = (
        line.with_sides(line.left, *rest).latex for rest in (("=", "0"), ("≠", line.right))
    )
    return (
        not line.head
        and bool(line.sides[1].head)
        and verifier(zero, []).proved
        and verifier(other, []).proved
    )

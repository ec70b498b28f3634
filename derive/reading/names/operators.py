"""Where a letter such as E, P or I is an operator, and no name."""

import re

from derive.reading.conventions import RANDOM, RESIDUALS
from derive.reading.names.scope import Scope
from derive.reading.names.subscripts import stem, whole_name
from derive.reading.syntax.atoms import Atom, Row, label, names_in, split, walk
from derive.reading.vocabulary import COMPARISONS, MOMENTS

_LOGICAL = ("∩", "or", "¬", "∖")


def moment_at(atom: Atom, after: Atom | None, scope: Scope) -> str:
    """The operator that this name is here, if it is one."""
    name = MOMENTS.get(atom.text.lower(), "") if atom.kind == "name" else ""
    if (
        not (name and after)
        or atom.mark
        or atom.text in "ev"
        or (whole_name(atom) in scope.functions and whole_name(atom) not in scope.unknown)
    ):
        return ""
    subject = split(after.parts[0], "|")[0][0] if after.is_bracket else ()
    if name == "P" and is_logical(subject):
        return name * (not is_mass(atom, after, scope))
    is_density = name == "P" and "P of parameters" in scope.habits
    if atom.accent or after.sign or is_density or whole_name(atom) in scope.functions:
        return ""
    if atom.operator or (len(atom.text) > 1 and (after.is_bracket or name in ("Var", "Cov"))):
        return name * (whole_name(atom) not in scope.defined)
    if name != "P" and after.text == "(" and len(split(subject, ",")[0]) > 1:
        return ""  # an energy E(v, h)
    if not after.is_bracket:
        if not may_be_mean(atom, scope) or stem(atom) in scope.seen | scope.defined:
            return ""
        is_set_off = atom.upright and not after.upright
        is_clear = (
            after.kind != "name"
            or (after.accent == "hat" and not after.text.isascii())
            or bool(atom.below)
            or not scope.habits.isdisjoint(("chance", "moments"))
        )
        is_usual = is_operand(after) and is_clear
        is_usual = is_usual and (bool(atom.below) or _is_mean(atom, after, False, scope))
        return name * (is_set_off or is_usual)
    is_value = whole_name(atom) in scope.seen | scope.defined
    is_letter = {"E": _is_mean, "Var": _is_variance, "P": _is_probability}[name]
    return name * is_letter(atom, after, is_value, scope)


def is_logical(row: Row) -> bool:
    """Whether its signs show that it is an event."""
    is_compared = any(atom.sign in {*COMPARISONS, "∈"} for atom in row)
    return is_compared or any(atom.sign in _LOGICAL for atom in walk(row))


def is_event_name(atom: Atom, scope: Scope) -> bool:
    """A capital or a word, but not the `data` of `P(θ | data)`."""
    return atom.text.isupper() or (is_worded(atom) and "P densities" not in scope.habits)


def is_worded(atom: Atom) -> bool:
    return atom.upright and bool(re.fullmatch("[A-Za-z][A-Za-z ]*[a-z]", atom.text))


def may_be_mean(atom: Atom, scope: Scope) -> bool:
    """Whether it is an E, with no subscript or with one that only a mean has."""
    is_over = "|" in label(atom.below) or "∼" in label(atom.below) or "cal" in label(atom.below)
    is_shown = is_over or f"E_{label(atom.below)}[…]" in scope.habits
    return atom.text == "E" and (atom.plain or is_shown)


def is_mass(atom: Atom, group: Atom, scope: Scope) -> bool:
    """Whether `p(y = 1)` is a density: beside others of that letter, or with a parameter."""
    if atom.text not in "pP" or not group.is_bracket:
        return False
    pieces = split(split(group.parts[0], "|")[0][0], ",")[0]
    signs = {part.sign for piece in pieces for part in piece}.intersection({*COMPARISONS, "∈"})
    has_parameter = len(pieces[-1]) == 1 and not pieces[-1][0].text.isascii()
    return signs == {"="} and (has_parameter or f"{atom.text} densities" in scope.habits)


def is_operand(atom: Atom) -> bool:
    """Whether an E before it could be an expectation with no bracket."""
    return atom.kind == "name" or atom.text in ("‖", "|", "Σ")


def _is_mean(atom: Atom, group: Atom, is_value: bool, scope: Scope) -> bool:
    is_random = not scope.habits.isdisjoint(("chance", "moments"))
    if (group.is_bracket and "|" in label(group.parts[0])) or (
        group.text == "[" and "chance" in scope.habits
    ):
        return True
    is_random |= bool(atom.below) and may_be_mean(atom, scope)
    if is_value or stem(atom) in scope.seen or (atom.below and group.text != "[" and not is_random):
        return False
    is_random |= any(name.text in RANDOM for name in names_in((group,)))
    return is_random or not scope.choices.second("expectation", atom.text)


def _is_variance(atom: Atom, group: Atom, is_value: bool, scope: Scope) -> bool:
    is_random = "chance" in scope.habits
    usual = RANDOM.union("εϵ", RESIDUALS if is_random else ())
    looks = any(name.text in usual or name.accent == "hat" for name in names_in(group.parts[0]))
    is_factor = (
        is_value or whole_name(atom) in scope.arrays or label(group.parts[0][:2]) in ("1+", "1-")
    )
    if is_factor or not (atom.plain and looks):
        return False
    return is_random or not scope.choices.second("variance", atom.text)


def _is_probability(atom: Atom, group: Atom, is_value: bool, scope: Scope) -> bool:
    """Whether it is like `P(A | B)`. `P(x)` is a function."""
    signs = (",", "|", *_LOGICAL, *"+-" * ("P of events" in scope.habits))
    letters = [part for part in group.parts[0] if part.sign not in signs]
    are_events = all(is_event_name(part, scope) and not part.bold for part in letters)
    return atom.text == "P" and are_events and not (is_value or atom.below)


def is_indicator(atom: Atom, after: Atom | None) -> Row:
    """The event of `𝟙{X > 0}`, `I(x > 0)` or `1_{X > 0}`, if this is one."""
    if atom.text in ("1", "I"):
        for row in (atom.below, after.parts[0] if after and after.is_bracket else ()):
            row = row[0].parts[0] if len(row) == 1 and row[0].is_bracket else row
            if any(part.sign in {*COMPARISONS, "∈"} for part in row):
                return row
    return ()

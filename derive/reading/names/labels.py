"""Which raised letters are labels or rows, and no powers: `θ^t`, `β^c`, `ŷ_j^k`.

Nobody differentiates by a power, minimises over one, or defines `θ^{t+1}` by `θ^t`. Nor does
anybody raise to the power 0, so `Y^0` is one of several cases, as `Y^1` and `Y^d` then are.
"""

import re
from collections.abc import Iterator, Sequence

from derive.reading.copying import replace
from derive.reading.names.scope import Scope
from derive.reading.syntax.atoms import Atom, Row, label, with_next
from derive.reading.syntax.clauses import Formula

_STEP = re.compile(r"([^\W\d])([-+]\d)?")
_FIRST_CASE = re.compile(r"0|[01](,[01])+")
_CASE = re.compile(r"[01adwzD]|[ADTWZ][it]+|\w+(,\w+)+")


def with_labels(scope: Scope, formulas: Sequence[Formula]) -> Scope:
    """The habit `^θt` says that a t on θ is a label."""
    shown = (atom for formula in formulas for atom in _shown(formula, scope))
    cases = _cases(formulas, scope)
    habits = {habit: True for atom in shown if (habit := _habit(atom))} | cases
    return replace(scope, habits=scope.habits - {*cases}).with_habits(habits) if habits else scope


def _cases(formulas: Sequence[Formula], scope: Scope) -> dict[str, bool]:
    """The habit `^Y*` says that Y has cases raised on it, and no run of powers."""
    atoms = [atom for formula in formulas for atom in formula.atoms if atom.above]
    raised = {(atom.text, label(atom.above)) for atom in atoms if _has_a_case(atom)}
    squared = {atom.text for atom in atoms if label(atom.above) == "2"}
    shown = {letter for letter, case in raised if _is_shown(letter, case, raised, formulas, scope)}
    powers = squared | {y for y in sorted(shown - squared) if scope.choices.second("case", y)}
    return {f"^{letter}*": letter not in powers for letter in shown}


def _is_shown(
    letter: str, case: str, raised: set[tuple[str, str]], formulas: Sequence[Formula], scope: Scope
) -> bool:
    """A lone claim such as `A^0 = 1` may be about the power itself, unless A is random."""
    is_random = "moments" in scope.habits or any(a.text == "E" for f in formulas for a in f.atoms)
    if _FIRST_CASE.fullmatch(case) and ("text" in scope.habits or (letter, "1") in raised):
        return True
    return f"^{letter}*" in scope.habits or (is_random and case in ("0", "1"))


def _has_a_case(atom: Atom) -> bool:
    is_capital = atom.above and atom.kind == "name" and len(atom.text) == 1 and atom.text.isupper()
    return bool(is_capital and _CASE.fullmatch(label(atom.above)))


def _habit(atom: Atom) -> str:
    if atom.kind == "name" and label(atom.above) == "0":
        return f"^{atom.text}0"
    step = _STEP.fullmatch(label(atom.above)) if atom.above and atom.kind == "name" else None
    return f"^{atom.text}{step[1]}" if step and step[1] != "T" and atom.text not in "de" else ""


def _shown(formula: Formula, scope: Scope) -> Iterator[Atom]:
    in_text = "text" in scope.habits
    has_arrays = in_text and any(
        "arrays" in scope.habits or label(atom.above) == "T" for atom in formula.atoms
    )
    for atom in formula.atoms:
        if atom.text == r"\frac" and all(label(p[:1]) in ("∂", "d") for p in atom.parts):
            yield from atom.parts[1][1:]
        elif atom.kind == "command" and atom.text.endswith(("min", "max")):
            yield from atom.below[:1]
        elif (
            atom.above
            and atom.above[0].upright
            and atom.above[0].text.isupper()
            and (atom.below or atom.bold)
        ):
            yield from [atom] * bool(atom.below or atom.above[0].text != "H")  # z_i^\text{O}
        elif atom.above and atom.bold and not atom.above[0].text.isascii():
            yield atom  # a matrix has no power φ
        elif has_arrays and label(atom.above) == "i" and atom.text in "xy":
            yield from [atom] * (
                not scope.choices.second("raised row", f"{atom.text}^i", atom.text)
            )
        elif has_arrays and label(atom.above) == "0" and atom.text.islower():
            yield atom  # nor does anybody raise a vector to the power 0
    for row in formula.rows:
        yield from (
            after for atom, after in with_next(row) if after and atom.text == "∂" and atom.plain
        )
    for left, right, *_ in (c.sides for c in formula.clauses if in_text and c.is_equation):
        if len(left) == 1 and label(left[0].above)[1:] == "+1":
            habit = _habit(left[0])
            if label(right[1:2]) in ("+", "-") and _habit(right[0]) == habit:
                yield right[0]


def labelled(row: Row, scope: Scope) -> Row:
    """With each such label in brackets, as others write it."""
    atoms = []
    for atom in row:
        above = labelled(atom.above, scope)
        if _habit(atom) in scope.habits or (f"^{atom.text}*" in scope.habits and _has_a_case(atom)):
            above = (replace(atom.beside("group", "(", above), upright=True),)
        parts = tuple(labelled(part, scope) for part in atom.parts)
        atoms.append(atom.holding(parts, labelled(atom.below, scope), above))
    return tuple(atoms)

"""Which raised letters are labels or rows, and no powers: `θ^t`, `β^c`, `ŷ_j^k`.

Nobody differentiates by a power, minimises over one, or defines `θ^{t+1}` by `θ^t`.
"""

import re
from collections.abc import Iterator, Sequence

from derive.reading.copying import replace
from derive.reading.names.scope import Scope
from derive.reading.syntax.atoms import Atom, Row, label, with_next
from derive.reading.syntax.clauses import Formula

_STEP = re.compile(r"([^\W\d])([-+]\d)?")


def with_labels(scope: Scope, formulas: Sequence[Formula]) -> Scope:
    """The habit `^θt` says that a t on θ is a label."""
    shown = (atom for formula in formulas for atom in _shown(formula, scope))
    habits = {habit: True for atom in shown if (habit := _habit(atom))}
    return scope.with_habits(habits) if habits else scope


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
        if _habit(atom) in scope.habits:
            above = (replace(atom.beside("group", "(", above), upright=True),)
        parts = tuple(labelled(part, scope) for part in atom.parts)
        atoms.append(atom.holding(parts, labelled(atom.below, scope), above))
    return tuple(atoms)

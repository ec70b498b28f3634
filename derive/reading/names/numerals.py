"""Whether the comma of `1{,}250`, or the point of `1.200`, sets off thousands or decimals."""

import re
from collections.abc import Sequence

from derive.reading.copying import replace
from derive.reading.names.scope import Scope
from derive.reading.syntax.atoms import Atom, Row
from derive.reading.syntax.clauses import Formula

_GROUPED = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")


def other_numbers(scope: Scope, formulas: Sequence[Formula]) -> dict[Atom, str]:
    """The digits of each number that is not read in the English way."""
    written = {
        atom: formula.latex[atom.at : atom.end].replace("{,}", ",")
        for formula in formulas
        for atom in formula.atoms
        if atom.kind == "number"
    }
    digits = {a: found[0] for a, text in written.items() if (found := re.match(r"[\d.,]+", text))}
    unclear = {atom: text for atom, text in digits.items() if _GROUPED.fullmatch(text)}
    marks = {
        c for a, text in digits.items() if a not in unclear for c in re.findall("[.,]", text)[-1:]
    }
    is_shown = any("," in text or text.endswith("00") for text in unclear.values())
    if not is_shown or "." in marks:
        return {}
    has_decimal_comma = any(re.fullmatch(r"[\d.]+,\d\d?", text) for text in digits.values())
    if has_decimal_comma == scope.choices.second("thousands", min(unclear.values())):
        return {}
    return {atom: text.replace(".", "").replace(",", ".") for atom, text in unclear.items()}


def renumbered(digits: dict[Atom, str], row: Row, scope: Scope) -> Row:
    def changed(atom: Atom) -> Atom:
        parts = tuple(renumbered(digits, part, scope) for part in atom.parts)
        inside = atom.holding(parts, atom.below, renumbered(digits, atom.above, scope))
        return replace(inside, text=digits[atom]) if atom in digits else inside

    return tuple(map(changed, row))

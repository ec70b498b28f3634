"""Where a letter such as E, P or I is an operator, and no name."""

from derive.reading.conventions import RANDOM, RESIDUALS
from derive.reading.names.scope import Scope
from derive.reading.names.subscripts import label, stem, whole_name
from derive.reading.syntax.atoms import Atom, Row, names_in, split
from derive.reading.vocabulary import COMPARISONS, MOMENTS


def moment_at(atom: Atom, after: Atom | None, scope: Scope) -> str:
    """The operator that this name is here, if it is one."""
    name = MOMENTS.get(atom.text.lower(), "") if atom.kind == "name" else ""
    is_fitted = name == "P" and after and any(a.sign in COMPARISONS for p in after.parts for a in p)
    if (
        not name
        or not after
        or (atom.accent and not is_fitted)
        or atom.mark
        or atom.text in ("e", "v")
    ):
        return ""
    if whole_name(atom) in scope.functions:
        return ""
    if atom.operator or (len(atom.text) > 1 and (after.is_bracket or name in ("Var", "Cov"))):
        return name * (not after.sign and whole_name(atom) not in scope.defined)
    if not after.is_bracket:
        is_set_off = atom.upright and atom.plain and not (after.sign or after.upright)
        return name * (name == "E" and is_set_off and stem(atom) not in scope.seen)
    inside = after.parts[0]
    signs = {part.sign for part in split(inside, "|")[0][0]}
    if name == "P" and signs & {*COMPARISONS, "∈", "∩", "or"}:
        return name
    is_value = whole_name(atom) in scope.seen | scope.defined
    if name == "P":
        events = all(part.text.isupper() or part.sign in (",", "|", "∩", "or") for part in inside)
        events = events and not any(part.bold for part in inside)
        return name * (atom.text == "P" and events and not is_value and not atom.below)
    if name == "Var":
        usual = RANDOM.union("εϵ", RESIDUALS if "chance" in scope.habits else ())
        looks = any(a.text in usual or a.accent == "hat" for a in names_in(inside))
        looks = looks and label(inside[:2]) not in ("1+", "1-")
        if is_value or not atom.plain or whole_name(atom) in scope.arrays or not looks:
            return ""
        return name * ("chance" in scope.habits or not scope.choices.second("variance", atom.text))
    is_plain = "|" in label(inside) or (after.text == "[" and "chance" in scope.habits)
    is_random = not atom.below or after.text == "[" or "chance" in scope.habits
    if is_plain or not is_random or is_value or stem(atom) in scope.seen:
        return name * is_plain
    is_sure = "chance" in scope.habits or any(a.text in RANDOM for a in names_in(inside))
    return name * (is_sure or not scope.choices.second("expectation", atom.text))


def is_indicator(atom: Atom, after: Atom | None) -> Row:
    """The event of `𝟙{X > 0}`, `I(x > 0)` or `1_{X > 0}`, if this is one."""
    if atom.text in ("1", "I"):
        for row in (atom.below, after.parts[0] if after and after.is_bracket else ()):
            row = row[0].parts[0] if len(row) == 1 and row[0].is_bracket else row
            if any(part.sign in {*COMPARISONS, "∈"} for part in row):
                return row
    return ()

"""Which names are plainly vectors or matrices, and which raised marks transpose them.

An author who writes `X'X` once has the habit, and then `y'` is a transpose too.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise

from derive.reading.conventions import APPARENT, DIFFERENTIATED, INDICES
from derive.reading.copying import replace
from derive.reading.names.scope import Scope
from derive.reading.names.subscripts import whole_name
from derive.reading.syntax.atoms import (
    Atom,
    Row,
    label,
    names_in,
    products,
    split,
    with_next,
)
from derive.reading.syntax.clauses import Clause, Formula
from derive.reading.vocabulary import DEFINITE, PROPERTIES
from derive.terms import Sym

_OF_ARRAYS = PROPERTIES.keys() - {
    "iid",
    "pairwise",
    "independent",
    "uncorrelated",
    "random",
    "fixed",
    "number",
}
_RAISED = r"(?:-1?|\([^()]*\)|\*|-?1/2)?"  # what can stand before the mark: A^{-T}, x^{(i)T}


def with_arrays(scope: Scope, formulas: Sequence[Formula]) -> Scope:
    clauses = [clause for formula in formulas for clause in formula.clauses]
    rows = [row for formula in formulas for row in formula.rows]
    found = [*(a for c in clauses for a in _declared(c)), *(a for r in rows for a in _shown(r))]
    arrays = scope.arrays.union(_bare(atom) for atom in found if atom.kind == "name")
    habits = set(scope.habits) | ({"arrays"} if found else set())
    values = {a.text for row in rows for a in row if a.is_letter and not _is_script(row, rows)}
    values |= {label(a.below) for row in rows for a in row if a.text.islower() and a.below}  # y_T
    values |= {label(big.above) for formula in formulas for big in formula.quantifiers}
    values |= {
        letter for letter in "Tt" if f"{letter} counts" in habits or Sym(letter) in scope.seen
    }
    scope = replace(scope, arrays=arrays, habits=frozenset(habits))
    heads = {label(clause.sides[0]) for clause in clauses if clause.is_equation}
    for product in (product for row in rows for product in products(row)):
        for k, atom in enumerate(product):
            mark = _mark(atom)
            is_new = mark == "'" and label((atom,)) in heads and not _is_array(atom, scope)
            if mark and not is_new and _is_telling(mark, product, k, scope, mark in values):
                habits |= {mark, "arrays"}
                arrays |= {_bare(atom)} if atom.kind == "name" else set()
    if "⊤" in map(_mark, found) or "T" in habits:
        habits.discard("*")  # it marks a transformed matrix
    if "text" in habits and any(map(_is_doubled, rows)):
        habits.discard("'")
    rows += [atom.below for formula in formulas for atom in formula.atoms if atom.below]
    if any(_is_no_sum(atom, after, habits) for row in rows for atom, after in with_next(row)):
        habits.add("Σ")
    habits |= {
        f"{letter} counts" for letter in "Tt" if letter in values or Sym(letter) in scope.seen
    }
    return replace(scope, arrays=arrays, habits=frozenset(habits))


@lru_cache(maxsize=4096)
def _bare(atom: Atom) -> Sym:
    return whole_name(replace(atom, mark=atom.mark.rstrip("'"))) if atom.mark else whole_name(atom)


def _is_doubled(row: Row) -> bool:
    """Whether, as in `wᵀx′`, `x′ᵀ`, `f(x′)` or `x, x′`, a prime is no transpose."""
    if len(row) == 3 and row[1].sign in (",", "-") and label(row[2:]) == label(row[:1]) + "'":
        return True
    calls = (b.parts[0] for a, b in pairwise(row) if a.text.islower() and b.text == "(")
    if any(len(own) == 1 and own[0].text == "x" and own[0].mark == "'" for own in calls):
        return True
    return any(
        a.mark.endswith("'")
        and (
            _mark(a) in ("⊤", "T") or (before and _mark(before) in ("⊤", "T") and a.text.islower())
        )
        for before, a in zip((None, *row), row, strict=False)
    )


def _is_script(row: Row, rows: list[Row]) -> bool:
    """Whether it could be all of a mark such as `^T`."""
    if row[-1].text not in ("T", "t") or not re.fullmatch(_RAISED + "[Tt]", label(row)):
        return False
    return any(a.above is row and a.kind in ("name", "group") for r in rows for a in r)


def _declared(clause: Clause) -> Iterator[Atom]:
    for sign, right in zip(clause.signs, clause.sides[1:], strict=True):
        is_space = any(atom.kind == "set" and label(atom.above).strip("+") for atom in right)
        is_said = any(atom.kind == "word" and atom.text in _OF_ARRAYS for atom in right)
        is_table = len(right) == 1 and _is_table(right[0])
        if is_space or is_said or is_table or sign.text in DEFINITE:
            yield from (left[0] for left in split(clause.sides[0], ",")[0] if len(left) == 1)


def _is_table(atom: Atom) -> bool:
    return atom.is_bracket and any(part.kind == "table" for part in atom.parts[0])


def _shown(row: Row) -> Iterator[Atom]:
    for atom, after in with_next(row):
        if atom.bold or atom.transposed or _is_table(atom):
            yield atom
        if atom.text in ("‖", "⟨"):
            yield from (atom, *(p[0] for p in split(atom.parts[0], ",")[0] if len(p) == 1))
        if atom.text in ("det", "trace") and after:
            yield from (atom, *(name for name in names_in((after,)) if _is_capital(name)))


def _is_capital(atom: Atom) -> bool:
    return atom.kind == "name" and len(atom.text) == 1 and atom.text.isupper()


def _is_array(atom: Atom, scope: Scope) -> bool:
    inside = names_in(atom.parts[0]) if atom.parts else [atom] * (atom.kind == "name")
    return _is_table(atom) or any(a.bold or _bare(a) in scope.arrays for a in inside)


@lru_cache(maxsize=4096)
def _mark(atom: Atom) -> str:
    """The last thing that is raised, if some authors transpose with it."""
    if atom.transposed or atom.kind not in ("name", "group"):
        return "⊤" * atom.transposed
    last = atom.above[-1] if atom.above else None
    if last and last.text in ("T", "t", "'") and re.fullmatch(_RAISED + ".", label(atom.above)):
        return last.text
    return atom.mark[-1] if atom.mark[-1:] in ("'", "*") and atom.mark[-2:] != "''" else ""


def _is_telling(mark: str, product: Row, k: int, scope: Scope, counts: bool) -> bool:
    """Whether this mark can only be a transpose."""
    atom, followed = product[k], k + 1 < len(product) and not product[k + 1].sign
    if mark == "⊤" or _is_power(atom):
        return False
    inside = list(names_in(atom.parts[0])) if atom.parts else [atom]
    capital = any(map(_is_capital, inside)) or any(a.sign == "," for p in atom.parts for a in p)
    alike = [other for other in product if other.text == atom.text and not _mark(other)]
    paired = any(label(other.below) == label(atom.below) for other in alike) and not atom.parts
    if mark == "*":
        touching = any(other in product[max(0, k - 1) : k + 2] for other in alike)
        return (paired and touching and (capital or atom.bold)) or (capital and bool(atom.parts))
    if mark == "'" and _is_call(atom, product[k + 1 : k + 2]):
        return False
    if _is_array(atom, scope) or (mark == "T" and atom.above[-1].upright and atom.text != "e"):
        return mark != "t" or not counts
    if mark == "T":
        return (
            capital
            or (paired and (followed or not counts))
            or (followed and not counts and atom.text != "e")
            or (atom.text == "e" and label(atom.below).isalnum() and not counts)
        )
    if mark == "t":
        return not counts and capital and (paired or bool(atom.parts))
    if atom.parts:
        return (
            (capital and any(_is_capital(a) and _is_capital(b) for a, b in pairwise(inside)))
            or "arrays" in scope.habits
            or any(label(other.parts[0]) == label(atom.parts[0]) for other in alike)
            or (followed and product[k + 1].text.isupper() and _is_inverse(product[k + 1]))
            or any(a.sign == "," for a in atom.parts[0])
        )
    usual = atom.text not in APPARENT and (atom.text not in DIFFERENTIATED or len(product) > 2)
    by_row = label(atom.below) in INDICES | {"t"}
    beside = followed and ("arrays" in scope.habits or by_row)
    is_run = usual and capital and any(_mark(other) == "'" for other in product[:k])  # b'X'
    return (usual and paired) or is_run or (beside and atom.text not in APPARENT)


def _is_inverse(atom: Atom) -> bool:
    return label(atom.above) == "-1"


def _is_power(atom: Atom) -> bool:
    """Whether it is like the `(1 + r)` of compound interest."""
    summands = products(atom.parts[0]) if atom.is_bracket else ()
    numbers = [[a.kind for a in part if not a.sign] == ["number"] for part in summands]
    return any(numbers) and not any(a.sign == "," for a in atom.parts[0]) and not _is_table(atom)


def _is_call(atom: Atom, after: Row) -> bool:
    """Whether it is like `σ'(z)`, and not `X'(y − Xb)`."""
    if atom.kind != "name" or not after or after[0].text != "(":
        return False
    lone = all(len(piece) == 1 for piece in split(after[0].parts[0], ",")[0])
    is_of_time = label(after[0].parts[0][:1])[:1] == "t" and not atom.text.isupper()
    return atom.text in "fg" or is_of_time or (not atom.bold and (lone or atom.text in "σφϕψℓ"))


def _is_no_sum(atom: Atom, after: Atom | None, habits: set[str]) -> bool:
    if atom.text != "Σ" or not atom.upright or "=" in label(atom.below):
        return False
    is_raised = label(atom.above)[:1] in ("-", "⊤", "'") or label(atom.above) == "1/2"
    is_last = after is None or (bool(after.sign) and after.sign not in ("√", "∂"))
    has_row = after is not None and any(label(a.below) in INDICES for a in names_in((after,)))
    return is_raised or is_last or ("arrays" in habits and not has_row)


def with_transposes(row: Row, scope: Scope) -> Row:
    """With each transpose as a raised ⊤, and a Σ that is a matrix as a name."""
    atoms: list[Atom] = []
    for k, atom in enumerate(row):
        if (
            atom.text == "Σ"
            and atom.upright
            and "Σ" in scope.habits
            and "=" not in label(atom.below)
        ):
            atom = replace(atom, kind="name", upright=False)
        if (mark := _mark(atom)) and _transposes(mark, atom, row[k + 1 : k + 2], scope):
            top = atom.beside("sign", "⊤")
            if atom.above and atom.above[-1].text == mark:
                atom = replace(atom, above=(*atom.above[:-1], top))
            else:
                atom = replace(atom, mark=atom.mark[:-1], above=(*atom.above, top))
        if atom.bold and atom.text.islower() and re.fullmatch(r"[a-z]([-+]\d)?", label(atom.above)):
            atom = replace(
                atom, above=(atom.beside("group", "(", atom.above),)
            )  # a vector has no power
        if atom.parts or atom.above:
            parts = tuple(with_transposes(part, scope) for part in atom.parts)
            below = with_transposes(atom.below, scope) if atom.kind == "command" else atom.below
            atom = atom.holding(parts, below, with_transposes(atom.above, scope))
        atoms.append(atom)
    return tuple(atoms)


def _transposes(mark: str, atom: Atom, after: Row, scope: Scope) -> bool:
    if mark == "⊤" or _is_power(atom) or (atom.parts and not atom.is_bracket):
        return False
    followed = any(not other.sign for other in after)
    sure = _is_array(atom, scope) or any(
        map(_is_capital, names_in(atom.parts[0] if atom.parts else (replace(atom, above=()),)))
    )
    if mark == "T" and not sure:
        if atom.text == "e" and not atom.below:
            return False
        if "T counts" in scope.habits:
            return scope.choices.second("raised T", "^T", at=atom.at)
        is_sure = "arrays" in scope.habits or followed
        return is_sure or not scope.choices.second("transpose", label((atom,)), at=atom.at)
    if mark == "'":
        is_other = atom.text in APPARENT and not _is_array(atom, scope) and not followed
        return mark in scope.habits and not is_other and not _is_call(atom, after)
    return mark in scope.habits and (sure or (mark == "t" and followed and atom.text != "e"))

"""Where d or δ is no factor: in a name such as `dV`, or as the differential of `d(xᵀAx)`."""

from collections.abc import Iterator, Sequence

from derive.reading.names.differentials import differential
from derive.reading.names.scope import Scope
from derive.reading.syntax.atoms import Row, label, names_in
from derive.reading.syntax.clauses import Formula
from derive.terms import Sym


def with_differentials(scope: Scope, formulas: Sequence[Formula]) -> Scope:
    """d is an operator if it has an operand wherever it stands, and one of those is a bracket.

    The habit `dx` says that x has a differential of its own.
    """
    places = _places("d", formulas)
    operands = [row[k + 1] for k, row in places if row[k].plain and k + 1 < len(row)]
    is_upright = any(row[k].upright for k, row in places)
    names = [atom for atom in operands if atom.kind == "name"]
    is_operator = any(atom.is_bracket or atom.kind == "function" for atom in operands)
    is_factor = any(a.sign or a.kind == "big" or (a.below and not is_upright) for a in operands)
    # Unless it is upright, d(x) alone is a function and d(a + b) a product.
    if is_factor or len(operands) < len(places) or not (is_operator and (names or is_upright)):
        return scope
    letters = [{atom.text for atom in names_in((operand,))} - {"T"} for operand in operands]
    if scope.choices.second("differential"):
        return scope
    scope.choices.doubt("known function", "d")
    return scope.with_habits(
        {"d": True} | {"d" + min(own): True for own in letters if len(own) == 1}
    )


def with_changes(scope: Scope, givens: Sequence[Formula], claims: Sequence[Formula]) -> Scope:
    """If δ or d stands only before names, then `δx` and `dV` may be names too."""
    lefts = [label(c.sides[0]) for formula in givens for c in formula.clauses if c.is_equation]
    for letter in "δd":
        places = _places(letter, [*givens, *claims])
        words = {letter + row[k + 1].text if _is_change(row, k) else "" for k, row in places}
        if "" in words or Sym(letter) in scope.used or letter in scope.habits:
            continue
        is_defined = letter == "δ" and not words.isdisjoint(lefts)
        if is_defined or (len(words) > 1 and not scope.choices.second("name", min(words))):
            scope = scope.naming(*words)
    return scope


def _places(letter: str, formulas: Sequence[Formula]) -> list[tuple[int, Row]]:
    sides = (s for f in formulas if any(a.text == letter for a in f.atoms) for s in f.sides)
    rows = (row for side in sides for row in _outside_slopes(side))
    return [(k, row) for row in rows for k, atom in enumerate(row) if atom.text == letter]


def _outside_slopes(row: Row) -> Iterator[Row]:
    """Each row, without those of its derivatives and the variables of its integrals."""
    if not any(atom.sign == "/" for atom in row) or not any(
        differential(row, k) for k in range(len(row))
    ):
        yield row
    for k, atom in enumerate(row):
        for part in () if differential(row, k) else (*atom.parts, atom.above):
            yield from _outside_slopes(part)


def _is_change(row: Row, k: int) -> bool:
    is_last = k + 2 >= len(row) or row[k + 2].sign or row[k].text == "δ"
    return row[k].plain and k + 1 < len(row) and row[k + 1].kind == "name" and bool(is_last)

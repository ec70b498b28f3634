"""What a name stands for where it is written: a constant, a scalar, or a column at a row."""

import re
from collections.abc import Callable

from derive.reading.conventions import APPARENT, CONSTANTS, DIFFERENTIATED, RANDOM
from derive.reading.copying import replace
from derive.reading.limits import Unreadable
from derive.reading.names.heads import grand_mean, squared
from derive.reading.names.scope import Scope
from derive.reading.names.subscripts import dissect, raised_row, stem, whole_name
from derive.reading.names.units import GAP
from derive.reading.syntax.atoms import Atom, Row, label, names_in, split
from derive.reading.vocabulary import PROSE, SHORT_PROSE
from derive.terms import (
    INFINITY,
    ONE,
    PI,
    Apply,
    Call,
    E,
    Entry,
    Mean,
    Pow,
    Range,
    Sym,
    Term,
    fresh,
    number,
)

_E, _PI = Sym("e"), Sym("π")
_WORDS = re.compile(PROSE, re.VERBOSE)


def value_of(
    atom: Atom, scope: Scope, row: Sym | None, read: Callable[[Row], Term]
) -> tuple[Term, Row]:
    """The value, and the power that is left to raise it to. A bare column is taken at `row`."""
    name, rows = dissect(atom, scope)
    power = atom.above[1:] if raised_row(atom, scope) else atom.above
    is_square = not rows and scope.defined and squared(name) in scope.defined
    if is_square and (found := _square(squared(name), power, scope)):
        return found
    pair = split(atom.below, ",")[0]
    if name.base == "δ" and len(pair) == 2 and not rows and not RANDOM.isdisjoint(name.sub):
        return Call("=", tuple(map(read, pair))), power
    _check_plain(atom, name, scope)
    if _could_be_of_a_power(atom, scope):
        scope.choices.doubt("entry of a power", whole_name(atom))
    if (
        not (name.bold or rows or "text" in scope.habits)
        and (twin := replace(name, bold=True)) in scope.arrays
        and name not in scope.columns
        and scope.choices.second("bold", name)
    ):
        name = twin
    if name.base in "I01" and "×" in name.sub:
        height, _, width = name.sub.partition("×")
        name = replace(name, sub=height * (name.base == "I" or width == "1"))
    if name.base == "∞":
        return INFINITY, power
    if name != _E and _is_step(power):
        is_likely = bool(atom.below) or label(power[:1]) in ("(0)", "(1)")
        custom = "raised label" if is_likely else "label"
        is_sure = "arrays" in scope.habits or power[0].upright
        if "," in label(power) and scope.indices & _letters(power) - _letters(atom.below):
            raise Unreadable("write the index in a raised list as a subscript", atom.at)
        if is_sure or not scope.choices.second(custom, "a raised bracket", at=atom.at):
            name, power = replace(name, sup=name.sup + label(power[:1])), power[1:]
    if name.accent == "bar" and not atom.below and grand_mean(name) in scope.defined:
        return grand_mean(name), power
    if name.accent == "bar" and (name not in scope.defined or (name in scope.columns and not rows)):
        return _mean(atom, name, rows, scope, read), power
    if rows:
        values = tuple(map(read, rows))
        if len(rows) == 1:
            return Entry(scope.column(name, 1), values), power
        capital = Sym(name.base.upper(), accent=name.accent)
        owners = [
            n for n in (capital, replace(capital, bold=True)) if n in scope.arrays | scope.seen
        ]
        is_own = name in scope.arrays | scope.seen or replace(name, bold=True) in scope.arrays
        if (
            owners
            and "arrays" in scope.habits
            and len(rows) == 2
            and not (name.sub or name.bold or is_own)
        ):
            name = capital  # a_ij is an entry of A
        kronecker = len(rows) == 2 and name == Sym("δ") and name not in scope.definitions
        return Call("delta", values) if kronecker else Entry(
            scope.column(name, len(rows)), values
        ), power
    exponential = name == _E and label(power) != "2" and name not in scope.rowwise
    if row and name in scope.columns and not exponential:
        return Entry(name, (row,)), power
    if name == _E and "e" in scope.habits:
        return E if any(names_in(power)) else name, power
    if name in scope.unknown - scope.counts and (parameters := scope.functions.get(name)):
        return Apply(name, parameters), power
    if name in (_E, _PI) and name not in scope.defined | scope.arrays:
        if name.base in scope.habits:
            return name, power
        return E if name.base == "e" else PI, power
    return name, power


def _could_be_of_a_power(atom: Atom, scope: Scope) -> bool:
    """Whether it is like `P^2_{12}` or `A_{ij}^{-1}`, where P and A are matrices."""
    is_entry = stem(atom) in scope.arrays and len(label(atom.below).replace(",", "")) == 2
    if not (is_entry and atom.above) or label(atom.above) == "⊤":
        return False
    return atom.above[0].at < atom.below[0].at or label(atom.above) == "-1"


def _letters(row: Row) -> set[str]:
    return {atom.text for atom in names_in(row)}


def _is_step(power: Row) -> bool:
    """Whether it is like the `(k + 1)` of an iteration, or a layer's `[2]`."""
    is_step = re.fullmatch(r"\((\d+|-?[^\W\d]([-+]\d)?)\)|\[[a-zL\d]([-+]\d)?\]", label(power[:1]))
    is_case = bool(power) and power[0].is_bracket and power[0].upright
    return bool(is_step or is_case) and label(power[1:]) in ("", "⊤", "2")


def _square(square: Sym, above: Row, scope: Scope) -> tuple[Term, Row] | None:
    """σ², σ⁴ and σ⁻² where σ² is a name. If it is a function's parameter, σ is its root."""
    if (power := label(above)) == "2":
        return square, ()
    if re.fullmatch(r"-?\d*[02468]", power):
        return Pow(square, number(int(power) // 2)), ()
    if any(square in parameters for parameters in scope.functions.values()):
        return Call("sqrt", (square,)), above
    return None


def _check_plain(atom: Atom, name: Sym, scope: Scope) -> None:
    if atom.plain and not name.base[1:]:
        return
    if re.fullmatch("E[XYZ]+", name.base) and atom.above and not atom.upright:
        raise Unreadable("write an expectation with brackets, as in E[X^2]", atom.at)
    if name in scope.defined or name in scope.used or name.base.startswith(GAP):
        return
    first, *more = name.base.split()
    if (
        any(_WORDS.fullmatch(word) for word in (first, *more))
        or re.fullmatch(SHORT_PROSE, [first, *more][-1])
        or re.fullmatch(SHORT_PROSE, first)
    ):
        raise Unreadable("words are not read: leave them out, or define them as a name", atom.at)
    if "·" in (name.sub, name.sup):
        scope.choices.doubt("undefined mean", name)
    if name.accent in ("dot", "ddot") and replace(name, accent="") in scope.seen:
        scope.choices.doubt("marked", name)
    plain = replace(name, sup=name.sup.strip("'"))
    if (
        "'" in name.sup
        and scope.columns.keys().isdisjoint((name, replace(name, accent="")))
        and (plain in scope.seen or name.base in DIFFERENTIATED)
        and name.base not in APPARENT
    ):
        scope.choices.doubt("marked", name)
    letters = {Sym(letter) for letter in name.base}
    parts = {*map(Sym, name.base[:-1]), replace(name, base=name.base[-1])}
    is_set = atom.upright and len(letters) == len(name.base) and letters <= scope.seen
    if len(name.base) > 1 and (is_set or parts <= scope.defined):
        raise Unreadable("this could be one name or a product: put spaces in a product", atom.at)


def _mean(
    atom: Atom, name: Sym, rows: tuple[Row, ...], scope: Scope, read: Callable[[Row], Term]
) -> Term:
    column = replace(name, accent="")
    whole = replace(column, sub="")
    count = re.fullmatch(r"(\w)([-+]\d+)?", label(atom.below))
    if count and Sym(count[1]) in (scope.count(), *scope.counts) and scope.columns.get(whole) == 1:
        index = fresh({whole, Sym(count[1])})  # the mean of the first n rows, or n + 1
        return Mean(Range(index, ONE, read(atom.below)), Entry(whole, (index,)))
    of_other = name.sub and not name.sub.isdecimal() and whole in scope.columns
    is_table = scope.columns.get(whole, 1) > 1 and scope.column(whole, 1) not in scope.columns
    if rows or of_other or name in scope.defined or is_table:
        scope.choices.doubt("undefined mean", name)
        return (
            Entry(name, tuple(map(read, rows))) if rows else grand_mean(name) if is_table else name
        )
    if column.base in scope.indices and column not in scope.columns:
        return Mean(scope.rows(column, column, atom.at), column)
    index = fresh({column})
    body = Entry(scope.column(column, 1), (index,))
    return Mean(scope.rows(index, body, atom.at), body)


def check_unindexed(body: Term, index: Sym, scope: Scope, at: int) -> None:
    """In a sum that shows no index, each name must be known as a column or as a constant."""
    for name in sorted(body.free - scope.scalars - scope.used - {index}, key=str):
        known = name in scope.columns or name == scope.log_base or name in scope.counts
        if not (known or name.sup == "2" or (index in body.free and name.base[0] in CONSTANTS)):
            raise Unreadable(f"{name} could be a column or a constant: write its index", at)

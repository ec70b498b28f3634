"""Which part of a subscript names, and which picks a row: `S_{xx}`, `x_i`, `x_{1i}`, `y_{t-1}`."""

import re
from functools import lru_cache

from derive.reading.conventions import COUNTS, DATA, MARGINS, ROW_LETTERS
from derive.reading.copying import replace
from derive.reading.limits import Unreadable
from derive.reading.names.scope import Scope
from derive.reading.syntax.atoms import Atom, Row, label, names_in, split, walk
from derive.reading.vocabulary import LABELS
from derive.terms import Sym


@lru_cache(maxsize=4096)
def whole_name(atom: Atom) -> Sym:
    """The name if all of its subscript is a label."""
    upright = any(part.upright and part.kind == "name" for part in atom.below)
    return Sym(atom.text, label(atom.below), atom.accent, atom.mark, upright, atom.bold)


@lru_cache(maxsize=4096)
def stem(atom: Atom) -> Sym:
    """The name without its subscript."""
    return Sym(atom.text, accent=atom.accent, sup=atom.mark, bold=atom.bold)


def whole_names(row: Row) -> set[Sym]:
    """The names at any depth."""
    return set(map(whole_name, names_in(row)))


def raised_row(atom: Atom, scope: Scope) -> Row:
    """The row in `x^{(i)}`, which machine learning writes for `x_i`."""
    if atom.kind != "name" or not atom.above or atom.above[0].text != "(":
        return ()
    group, *power = atom.above
    inside = group.parts[0]
    if not (inside and group.plain) or any(p.kind != "number" and p.sign != "⊤" for p in power):
        return ()
    if inside[0].text in scope.indices and all(a.kind != "name" for a in inside[1:]):
        # `x^{(i+1)}` is a row if x is a column, and otherwise a power.
        return inside if len(inside) == 1 or whole_name(atom) in scope.columns else ()
    fixed = len(inside) == 1 and _could_be_row(inside, scope)
    return inside if fixed and whole_name(atom) in scope.columns else ()


def dissect(atom: Atom, scope: Scope) -> tuple[Sym, tuple[Row, ...]]:
    """The name, and the rows that it is taken at."""
    name, rows = _dissect(atom, scope) if atom.below else (whole_name(atom), ())
    return name, (raised, *rows) if (raised := raised_row(atom, scope)) else rows


def _dissect(atom: Atom, scope: Scope) -> tuple[Sym, tuple[Row, ...]]:
    whole = whole_name(atom)
    bare = stem(atom)
    size = scope.columns.get(bare, 0) - bool(raised_row(atom, scope))
    if whole.base.isdecimal() or (
        whole.base == "I" and "arrays" in scope.habits and _is_size(whole.sub)
    ):
        return whole, ()  # its subscript is a size
    if ":" in whole.sub or (whole.sub[2:] and re.fullmatch(LABELS, whole.sub)):
        return whole, ()  # x_{1:t} or β_{int}
    if whole in scope.defined and whole not in scope.columns and size <= 0:
        return whole, ()
    if is_margin(atom, scope):
        return replace(whole, sub="·"), (atom.below[-1:],)
    if whole.sub == "0" and bare in scope.listed:
        return whole, ()
    if whole in scope.used and whole not in scope.columns and not is_row(atom.below, scope):
        return whole, ()  # A_0 stays the name that it was before there was an A_i
    pieces = pieces_of(atom.below, scope)
    _check_multiple(atom, bare, scope)
    sizes = {1, 2} if size > 0 and _has_both(bare, scope) else {size}
    if max(sizes) > len(pieces):
        pieces = _digits(pieces)
    if len(pieces) in sizes and all(_could_be_row(piece, scope) for piece in pieces):
        return bare, tuple(pieces)
    if whole.sub == "in":
        return whole, ()
    if len(atom.below) <= 2 and (other := _left_out(atom.below)) and is_row(other, scope):
        if (name := replace(whole, sub="-")) not in scope.defined and whole not in scope.defined:
            if "text" not in scope.habits:
                raise Unreadable("a row that is left out or ranked needs a definition", atom.at)
            scope.choices.doubt("undefined", name)
        return name, (other,)
    rows = [piece for piece in pieces if is_row(piece, scope)]
    if not rows and whole not in scope.columns:
        pieces = _digits(pieces)
        rows = _fixed_row(atom, pieces, scope)
    if not rows and whole not in scope.columns and _is_worked_out(atom.below, size, scope):
        return bare, (atom.below,)
    if not rows or _is_constant(atom, whole, scope):
        return whole, ()
    named = ",".join(label(piece) for piece in pieces if piece not in rows)
    signs = {a.sign for piece in rows for a in piece}
    dangling = any(piece[0].sign in ("+", "·") or piece[-1].sign for piece in rows)
    if dangling or not signs <= {"", "+", "-", "·"}:
        if "text" not in scope.habits:
            raise Unreadable("a subscript holds rows and labels, with commas between", atom.at)
        letters = {
            a.text: (a,) for a in walk(atom.below) if a.is_letter and a.text in scope.indices
        }
        frame = "".join("□" if letter in letters else letter for letter in whole.sub)
        return replace(whole, sub=frame), tuple(letters.values())  # ŷ_{t|t−1} is one more column
    return replace(whole, sub=named), tuple(rows)


def _is_size(text: str) -> bool:
    return text not in ("i", "j") and not (
        len(text.replace(",", "")) == 2 and text[0].isalpha() and text[-1].isalpha()
    )


def is_margin(atom: Atom, scope: Scope) -> bool:
    """Whether it is like `y_{·j}`, where the first index is summed over."""
    first, index = label(atom.below[:-1]).removesuffix(","), label(atom.below[-1:])
    return first in MARGINS and index in scope.indices


def _has_both(name: Sym, scope: Scope) -> bool:
    """Whether it is the letter of both a column and a table."""
    return all(scope.columns.get(scope.column(name, size)) == size for size in (1, 2))


def pieces_of(below: Row, scope: Scope) -> list[Row]:
    """A subscript's separate parts: `1`, `i` and `j` in `x_{1ij}`, but `max` whole."""
    pieces: list[Row] = []
    for part in split(below, (",",))[0]:
        if any(atom.sign or atom.parts or atom.above for atom in part):
            pieces.append(part)
            continue
        atoms = [replace(a, below=()) if a.below else a for a in walk(part)]
        letters = {atom.text for atom in atoms if atom.kind == "name"}
        short = sum(atom.kind == "name" for atom in atoms) <= 2 and scope.has_rows
        separate = short or letters <= scope.indices | set("kl") or any(a.below for a in part)
        is_word = len(atoms) == 1 and atoms[0].upright and not _is_label(atoms[0], scope)
        if is_word and set(atoms[0].text) <= scope.indices:
            atoms = [replace(atoms[0], text=letter) for letter in atoms[0].text]
        pieces += [(atom,) for atom in atoms] if separate or len(atoms) > len(part) else [part]
    return pieces


def is_row(piece: Row, scope: Scope) -> bool:
    """Whether it has an index in it, or is counted from the last row as `n + 1` is."""
    if len(piece) > 1 and not any(atom.sign for atom in piece):
        return False
    letters = {atom.text for atom in walk(piece) if atom.is_letter and not _is_label(atom, scope)}
    if letters & scope.indices or not any(atom.sign in ("+", "-") for atom in piece[1:]):
        return bool(letters & scope.indices)
    # A row's letters are whole numbers, which those of `z_{1-α}` and `σ_{x+y}` are not.
    counted = all(letter.isascii() and letter not in DATA for letter in letters)
    return bool(letters) and counted and label(piece[:2]) != "1-"


def _is_worked_out(below: Row, size: int, scope: Scope) -> bool:
    """Whether it is a row such as `2n`. That of `x_{n/2}` need not exist."""
    if any(atom.kind == "number" and atom.above and atom.text != "0" for atom in below):
        raise Unreadable("this could be a row or a label: write the number out", below[0].at)
    names = whole_names(below)
    if size != 1 or not names or not names <= {*COUNTS[:2], *scope.counts}:
        return False
    if "/" in label(below):
        raise Unreadable("this row may not be a whole number: give it a letter", below[0].at)
    return len(below) == 2 and below[0].text != "1" and below[1].is_letter


def _check_multiple(atom: Atom, bare: Sym, scope: Scope) -> None:
    """`x_{2i}` is row i of column x_2, unless x is the only column: then it could be row 2i."""
    digit, *rest = atom.below
    if digit.kind == "number" and rest and rest[0].text in scope.indices:
        first, own = (replace(bare, sub=sub) in scope.columns for sub in ("1", digit.text))
        alone = scope.columns.get(bare) == 1 and not first
        if own if len(rest) > 1 and rest[1].sign in ("+", "-") else alone:
            advice = "write _{2,i} for column 2, or _{2 \\cdot i} for row 2i"
            raise Unreadable(f"this subscript has two readings: {advice}", atom.at)


def _could_be_row(piece: Row, scope: Scope) -> bool:
    if len(piece) != 1:
        return is_row(piece, scope)
    text = piece[0].text
    count = text in ("n", "N") or (piece[0].is_letter and Sym(text) in scope.counts)
    index = text in scope.indices | ROW_LETTERS or count
    return text.isdecimal() or (index and not _is_label(piece[0], scope))


def _is_label(letter: Atom, scope: Scope) -> bool:
    """The upright i of `K_\\mathrm{i}` is no index, unless every index is upright, as in Word."""
    return letter.upright and (scope.italic_rows or not scope.has_rows)


def _digits(pieces: list[Row]) -> list[Row]:
    """`12` as `1` and `2`."""
    if len(pieces) == 1 and len(pieces[0]) == 1 and label(pieces[0]).isdecimal():
        return [(replace(pieces[0][0], text=digit),) for digit in pieces[0][0].text]
    return pieces


def _fixed_row(atom: Atom, pieces: list[Row], scope: Scope) -> list[Row]:
    """The row in `x_{1,n}`, where `x_1` is a column."""
    if len(pieces) != 2:
        return []
    rows = [
        row
        for named, row in (pieces, pieces[::-1])
        if whole_name(replace(atom, below=named)) in scope.columns and _could_be_row(row, scope)
    ]
    if len({label(row) for row in rows}) > 1:
        raise Unreadable("it is unclear which of these is the row and which the column", atom.at)
    return rows[:1]


def _left_out(below: Row) -> Row:
    """The `i` of `_{(i)}`, `_{[i]}` or `_{-i}`."""
    if below[0].text in ("(", "[") and len(below) == 1 and below[0].plain:
        return tuple(atom for atom in below[0].parts[0] if atom.sign != "-")
    return below[1:] if below[0].sign == "-" else ()


def _is_constant(atom: Atom, name: Sym, scope: Scope) -> bool:
    """Where nothing has rows, `K_i` beside `K_m`, or `T_i` beside `T_f`, is one more constant."""
    return name in scope.labelled or (
        not scope.has_rows
        and name.sub == "i"
        and any(
            (other.base, other.accent) == (atom.text, atom.accent)
            and other.sub.isalpha()
            and other.sub not in "ijn"
            for other in scope.seen
        )
    )

"""Matrices that are written out, tuples, norms and inner products."""

from derive.reading.copying import replace
from derive.reading.grammar.reader import Reader
from derive.reading.limits import Unreadable
from derive.reading.names.subscripts import stem, whole_name
from derive.reading.syntax.atoms import Atom, Row, label, split
from derive.reading.syntax.tables import cells, table_of, without_dots
from derive.terms import ZERO, Apply, Block, Call, Mul, Stack, Sym, Term, call


def transposed(term: Term) -> Term:
    if (
        isinstance(term, Call)
        and term.name == "transpose"
        and isinstance(term.args[0], Stack | Sym)
    ):
        return term.args[0]  # as a row with dots is, when it is written out and then transposed
    return call("transpose", term)


def read_table(reader: Reader, table: Atom) -> Term:
    """A blank cell is 0."""
    rows = tuple(
        tuple(reader.term(cell, table.at) if cell else ZERO for cell in line)
        for line in cells(table)
    )
    if not rows:
        raise Unreadable("this matrix is empty", table.at)
    return Block(rows) if rows[1:] or rows[0][1:] else rows[0][0]


def is_tuple(atom: Atom) -> bool:
    signs = {part.sign for part in atom.parts[0]} if atom.text in ("(", "[") else set()
    return "," in signs or (signs == {"", "…"} and atom.transposed and atom.text == "[")


def as_table(group: Atom, upright: bool = False) -> Atom:
    """`(a, b)` or `(x_1, …, x_n)` as a matrix of one row, or of one column."""
    items = list(split(with_commas(group.parts[0]), ",")[0])
    if not all(items):
        raise Unreadable("an entry is missing here", group.at)
    return without_dots(table_of([[item] for item in items] if upright else [items], group))


def with_commas(row: Row) -> Row:
    """As in `x_1, … x_n`, where one is left out."""
    atoms: list[Atom] = []
    is_spaced = all(atom.sign == "…" or atom.below for atom in row) and "…" in label(row)
    for atom in row:
        if atoms and (is_spaced or {atom.sign, atoms[-1].sign} == {"…", ""}):
            atoms.append(atom.beside("sign", ","))
        atoms.append(atom)
    return tuple(atoms)


def read_norm(reader: Reader, atom: Atom) -> Term:
    body, kind = reader.term(atom.parts[0], atom.at), label(atom.below)
    if atom.mark:
        raise Unreadable("only a name can have this script", atom.at)
    value: Term = Call("norm", (body, Sym("F")) if kind == "F" else (body,))
    if kind not in ("", "2", "F"):
        value = Apply(Sym("norm", kind), (body,))  # nothing is known of any other
    return reader.power(value, atom.above)


def read_inner(reader: Reader, atom: Atom) -> Term:
    pair, kind = reader.listed(atom), label(atom.below)
    if len(pair) != 2 or atom.mark:
        raise Unreadable("write an inner product as \\langle u, v \\rangle", atom.at)
    value: Term = Apply(Sym("inner", kind), pair) if kind else Call("inner", pair)
    if kind == "F":
        value = call("trace", Mul((transposed(pair[0]), pair[1])))
    return reader.power(value, atom.above)


def read_element(reader: Reader, value: Term, atom: Atom) -> Term:
    """`(AB)_{ij}`. In `(AB)^{-1}_{ij}` the matrix is inverted, but a square is the entry's."""
    if len(atom.below) == 1 and atom.below[0].is_bracket and atom.below[0].parts[0][1:]:
        atom = replace(atom, below=atom.below[0].parts[0])
    if label(atom.above) in ("-1", "⊤"):
        value, atom = reader.power(value, atom.above), replace(atom, above=())
    pieces = split(atom.below, ",")[0]
    if len(pieces) == 1 and not any(part.sign for part in atom.below):
        texts = (text for part in atom.below for text in part.text)
        pieces = [(atom.beside("number" if t.isdecimal() else "name", t),) for t in texts]
    if (
        len(pieces) > 2
        or atom.mark
        or not all(label(piece)[:1] in "abijklrstmnp123456789" for piece in pieces)
    ):
        raise Unreadable(
            "only the row and column of an entry can stand below this bracket", atom.at
        )
    return reader.power(call("element", value, *map(reader.term, pieces)), atom.above)


def ends_in_column(reader: Reader, row: Row) -> bool:
    """Whether the product does, and not as `xᵀy` and `f(x)` do."""
    if row[1:] and row[-1].is_bracket and _is_function(reader, row[-2]):
        return is_column(reader, row[-2])
    return not any(atom.transposed for atom in row[-2:]) and is_column(reader, row[-1])


def _is_function(reader: Reader, atom: Atom) -> bool:
    known = reader.scope.unknown.union(reader.scope.functions)
    return atom.kind == "function" or not known.isdisjoint((whole_name(atom), stem(atom)))


def is_column(reader: Reader, atom: Atom) -> bool:
    """Whether it is plainly a vector, so that a dot beside it could be an inner product."""
    if atom.above or atom.sign:
        return atom.sign == "∇" and not atom.above
    if atom.is_bracket:
        parts = (part for part in split(atom.parts[0], "+-")[0] if part)
        return any(ends_in_column(reader, part) for part in parts)
    is_array = atom.bold or whole_name(atom) in reader.scope.arrays
    return atom.kind == "name" and atom.text.islower() and is_array

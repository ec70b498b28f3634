"""The link between entries and words: a table of entries as a word, and a sum over an index too.

The entry (w)ᵢⱼ is the closed word eᵢᵀ w eⱼ. So a table of such entries is w again, and
Σₖ (u)ᵢₖ (v)ₖⱼ is an entry of uv. What cannot be read so is a letter of its own.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from math import prod
from typing import TYPE_CHECKING

from derive.kernel import sorts
from derive.kernel.ring import Atom, Form
from derive.kernel.sorts import Cells
from derive.kernel.words import Letter, Poly
from derive.terms import ONE, Div, Entry, Matrix, Mul, Range, Sym, Term, call, substitute
from derive.terms.sorts import sizes

if TYPE_CHECKING:
    from derive.kernel.matrices import Matrices

ANY_ROW = Sym("i")


class Tables:
    def __init__(self, matrices: Matrices) -> None:
        self.matrices, self.algebra, self.words = matrices, matrices.algebra, matrices.words
        self.one = self.words.one
        self.closed: dict[Atom, str] = {}  # the word that an atom is
        self._windows: dict[object, Matrix] = {}
        self._letters: dict[object, str] = {}
        self._units: dict[tuple[Term, str], Poly] = {}
        self._diagonals: list[str] = []

    def indices(self, rows: Form, columns: Form, free: frozenset[Sym]) -> tuple[Term, Term]:
        def index(size: Form, free: frozenset[Sym]) -> Term:
            over = Range(ANY_ROW, ONE, size.term)
            return ONE if size.value == 1 else self.algebra.index(over, free)

        i = index(rows, free := free | rows.free | columns.free)
        return i, index(columns, free | i.free)

    # Letters

    def named(self, matrix: Matrix) -> Poly:
        rows, columns = self.matrices.sizes(matrix)
        corner = sorts.named_entry(matrix, ONE, ONE)
        is_table = isinstance(corner, Entry) or ONE not in sizes(matrix)
        if is_table and corner.children[1:] and _family(corner) not in self._windows:
            self._windows[_family(corner)] = matrix
            self.algebra.refresh()  # sums of its entries are now words
        cell = lambda i, j: sorts.named_entry(matrix, i, j)  # noqa: E731
        return self.letter(cell, rows, columns, matrix.free, matrix)

    def unit(self, place: Term, size: Form) -> Poly:
        """The column that is 1 at one place, and 0 elsewhere."""
        if (key := (place, size.key)) not in self._units:
            cell = lambda i, _: call("delta", i, place)  # noqa: E731
            self._units[key] = self.letter(cell, size, self.one, place.free)
        return self._units[key]

    def letter(
        self, cell: Cells, rows: Form, columns: Form, free: frozenset[Sym], name: Term | None = None
    ) -> Poly:
        """The table as one letter, which is the same wherever the same entries stand."""
        i, j = self.indices(rows, columns, free)
        body = self.algebra.inner(cell(i, j))
        if i == j == ONE or not body:
            return self.words.total([(body, "")])
        key = body.key, i, j
        if key not in self._letters:

            def value(a: Term, b: Term) -> Term:
                return substitute(body.term, _values((i, a), (j, b)))

            term = name or sorts.table((rows.term, columns.term), value, body.term)
            first = Letter(term, rows, columns, value)
            first.named = bool(name) and ONE not in (i, j)
            if ONE in (i, j):
                first.plain = not any(map(self._is_word, body.atoms))
                first.unit = self._place(body, self.algebra.inner(j if i == ONE else i))
            second = replace(first, term=call("transpose", term), rows=columns, columns=rows)
            second.cell = lambda a, b: value(b, a)
            k, m = self.indices(columns, rows, free)
            mirror = self.algebra.inner(value(m, k)).key, k, m
            char = self.words.new(first, None if key == mirror else second)
            self._letters |= {mirror: first.transpose, key: char}
        return {self._letters[key]: self.one}

    def _place(self, body: Form, index: Form) -> Form | None:
        if (atom := body.atom) and atom.kind == "delta":
            places = (index - atom.args[0], index + atom.args[0])
            return next((place for place in places if place.free.isdisjoint(index.free)), None)
        return None

    def diagonal(self, piece: Form, i: Term, size: Form) -> Poly:
        """diag(piece), with a letter for each factor."""
        lead, factors = piece.factors
        letters = (self._diagonal(p if k > 0 else p**-1, i, size) * abs(k) for p, k in factors)
        return self.words.total([(self.one * lead, "".join(letters))])

    def _diagonal_key(self, factor: Form, i: Term, size: Form) -> tuple[Form, Term]:
        k, _ = self.indices(size, self.one, factor.free - i.free)
        return self.algebra.inner(substitute(factor.term, _values((i, k)))), k

    def _diagonal(self, factor: Form, i: Term, size: Form) -> str:
        body, k = key = self._diagonal_key(factor, i, size)
        if key not in self._letters:

            def value(a: Term, _: Term) -> Term:
                return substitute(body.term, _values((k, a)))

            term = call("diag", sorts.table((size.term, ONE), value, body.term))
            letter = Letter(term, size, size, lambda a, b: Mul((call("delta", a, b), value(a, b))))
            letter.diagonal, letter.plain = True, not any(map(self._is_word, body.atoms))
            char = self._letters[key] = self.words.new(letter, None)
            for other in self._diagonals:
                if self.words.letters[other].rows == size:
                    self.words.learn({char + other: self.one, other + char: -self.one})
            self._diagonals.append(char)
            inverse, exists = self._letters.get((body**-1, k)), Div(ONE, body.term)
            if inverse and self.algebra.is_sure(body.free) and self.algebra.is_defined(exists):
                self.words.learn({char + inverse: self.one, "": -self.one})
        return self._letters[key]

    # Entries as words

    def word(self, atom: Atom | None) -> str | None:
        """The closed word that an atom is, as an entry of a named matrix is too."""
        if atom and atom.kind == "moment":
            return self._moment_word(atom.term)
        if atom is None or not (matrix := self._windows.get(_family(atom.term))):
            return self.closed.get(atom) if atom else None
        own, args = len(matrix.head.children), atom.term.children
        member = matrix.rebuilt((matrix.rows, matrix.columns, *args[:own]))
        return self._entry_word(member, list(map(self.algebra.inner, args[own:])))

    def _moment_word(self, moment: Term) -> str | None:
        """E[uᵢ vⱼ] is an entry of the table of all such moments."""
        forms = (self.algebra.inner(name) for name in sorted(moment.free, key=str))
        indices = [f.atom for f in forms if f.atom and f.atom.kind == "index"]
        if indices[2:]:  # of a family of vectors, whose own subscripts come last
            last = {part.args[-1] for part in moment.walk() if isinstance(part, Entry)}
            indices = [atom for atom in indices if atom.term in last]
        if len(indices) != 2 or any(a.args[0].value != 1 or a.args[1].value == 1 for a in indices):
            return None
        (i, rows), (j, columns) = ((a.term, a.args[1]) for a in indices)
        if not (rows.free | columns.free).isdisjoint((i, j)) or not self.algebra.is_defined(moment):
            return None
        table = self._as_letter(self.algebra.inner(moment), i, j, rows, columns)
        return self._spelt(self.unit(i, rows), table, self.unit(j, columns))

    def _entry_word(self, matrix: Matrix, places: list[Form]) -> str | None:
        rows, columns = self.matrices.sizes(matrix)
        i, j = (self.one if size == ONE else places.pop(0) for size in sizes(matrix))
        if not (
            self.algebra.is_row(self.one, i, rows) and self.algebra.is_row(self.one, j, columns)
        ):
            return None
        first, last = self.unit(i.term, rows), self.unit(j.term, columns)
        return self._spelt(first, self.named(matrix), last)

    def _spelt(self, *parts: Poly) -> str | None:
        """uᵀ A v, if each of the three is a bare word."""
        if any(list(part.values()) != [self.one] for part in parts):
            return None
        left, middle, right = ("".join(part) for part in parts)
        return self.words.flipped(left) + middle + right

    def _is_word(self, atom: Atom) -> bool:
        return atom in self.closed or _family(atom.term) in self._windows

    def _depends(self, word: str, i: Term) -> list[int]:
        return [k for k, char in enumerate(word) if i in self.words.free(char)]

    def _stacked(self, char: str, i: Term, size: Form) -> Poly:
        """The matrix whose row i is this row."""
        row = self.words.letters[char]
        if row.unit and row.unit.term == i and row.columns == size:
            return {"": self.one}
        cell = row.cell
        assert cell

        def stacked(a: Term, b: Term) -> Term:
            hole = Sym("□")
            return substitute(cell(ONE, hole), _values((i, a), (hole, b)))

        return self.letter(stacked, size, row.columns, row.term.free - i.free)

    def _column(self, factor: Form, i: Term, size: Form) -> Poly | None:
        """The column whose entry i is the factor, if that is a word with i at one end alone."""
        found = self.word(factor.atom)
        for word in (found, self.words.flipped(found)) if found else ():
            if self._depends(word, i) == [0] and i not in self.words.letters[word[0]].columns.free:
                return self.words.times(self._stacked(word[0], i, size), {word[1:]: self.one})
        return None

    def _square(self, factor: Form, i: Term, j: Term, rows: Form, columns: Form) -> Poly | None:
        """The matrix whose entry i, j is the factor, if that is a word from i to j."""
        found, words = self.word(factor.atom), self.words
        for word in (found, words.flipped(found)) if found else ():
            ends = [0, len(word) - 1]
            wanted = (ends, ends) if i == j else (ends[:1], ends[1:])
            inner = (words.letters[word[0]].columns, words.letters[word[-1]].rows)
            fixed = all(size.free.isdisjoint((i, j)) for size in inner)
            if fixed and (self._depends(word, i), self._depends(word, j)) == wanted:
                last = words.transposed(self._stacked(words.flipped(word[-1]), j, columns))
                return words.times(self._stacked(word[0], i, rows), {word[1:-1]: self.one}, last)
        return None

    # Tables as words

    def table(self, cell: Cells, rows: Form, columns: Form, free: frozenset[Sym]) -> Poly:
        i, j = self.indices(rows, columns, free)
        parts = self.algebra.inner(cell(i, j)).split(lambda t: not t.free.isdisjoint((i, j)))
        return self.words.plus(*((c, self._piece(m, i, j, rows, columns)) for c, m in parts))

    def _piece(self, piece: Form, i: Term, j: Term, rows: Form, columns: Form) -> Poly:
        def part(*wanted: bool) -> Form:
            chosen = (p**k for p, k in piece.factors[1] if (i in p.free, j in p.free) == wanted)
            return prod(chosen, start=self.one)

        words, left, right = self.words, part(True, False), part(False, True)
        both = piece / left / right
        if both.value is not None:
            row = words.transposed(self.vector(right * both, j, columns))
            return words.times(self.vector(left, i, rows), row)
        gap = self.algebra.inner(i) - self.algebra.inner(j)
        if rows == columns and both == self.algebra.functions.delta(gap):
            middle: Poly | None = {"": self.one}
        elif (middle := self._square(both, i, j, rows, columns)) is None:
            middle = self._as_letter(both, i, j, rows, columns)
        assert middle is not None
        return words.times(self.diagonal(left, i, rows), middle, self.diagonal(right, j, columns))

    def _as_letter(self, piece: Form, i: Term, j: Term, rows: Form, columns: Form) -> Poly:
        def cell(a: Term, b: Term) -> Term:
            return substitute(piece.term, _values((i, a), (j, b)))

        return self.letter(cell, rows, columns, piece.free - i.free - j.free)

    def vector(self, piece: Form, i: Term, size: Form) -> Poly:
        """The column whose entry i is the piece. Known diagonals stay letters of their own."""
        if i == ONE:
            return self.words.total([(piece, "")])
        factors = piece.factors[1]
        links = list(self._links(piece, i))
        if len(links) == 1 and (column := self._column(links[0], i, size)) is not None:
            return self.words.times(self.diagonal(piece / links[0], i, size), column)
        known = (p**k for p, k in factors if self._diagonal_key(p, i, size) in self._letters)
        weights = self.one if piece.atom else prod(known, start=self.one)
        rest = self._as_letter(piece / weights, i, ONE, size, self.one)
        return self.words.times(self.diagonal(weights, i, size), rest)

    def _links(self, piece: Form, i: Term) -> Iterator[Form]:
        for p, k in piece.factors[1]:
            if i in p.free and self.word(p.atom):
                yield from [p] * k

    def contracted(self, piece: Form, i: Sym, size: Form) -> Form | None:
        """Σ piece for i from 1 to a size that is positive, if it closes a product of matrices."""
        words, links = self.words, list(self._links(piece, i))
        if len(links) not in (1, 2):
            return None
        rest = piece / prod(links, start=self.one)
        first, *others = (self._column(link, i, size) for link in links)
        if first is None and not others:
            square = self._square(links[0], i, i, size, size)
            weighted = square and words.times(square, self.diagonal(rest, i, size))
            return None if weighted is None else self.matrices.measures.trace(weighted, size)
        if first is None or others == [None]:
            return None
        second = others[0] if others else self.vector(rest, i, size)
        weights = self.diagonal(rest if others else self.one, i, size)
        assert second is not None
        return self.matrices.measures.number(words.transposed(first), weights, second)


def _family(entry: Term) -> object:
    """What the entries of one named matrix have in common."""
    return type(entry), entry.label, len(entry.children)


def _values(*pairs: tuple[Term, Term]) -> dict[Sym, Term]:
    return {index: value for index, value in pairs if isinstance(index, Sym)}

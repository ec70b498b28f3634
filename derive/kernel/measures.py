"""The numbers that are made of matrices: closed words, traces and determinants.

Each is an atom of the ring, under the least of its equal spellings. It is opened where its entries
are at hand: xᵀy is Σ xᵢyᵢ, and a small matrix that is written out has its cofactors.
"""

from __future__ import annotations

from collections.abc import Iterable
from itertools import pairwise
from math import prod
from typing import TYPE_CHECKING

from derive.kernel.limits import Rejected
from derive.kernel.ring import Form
from derive.kernel.words import Letter, Poly, key, order
from derive.terms import (
    ONE,
    Binder,
    Mul,
    Pow,
    Product,
    Range,
    Stack,
    Sum,
    Term,
    call,
    fresh,
    number,
)

if TYPE_CHECKING:
    from derive.kernel.matrices import Matrices

SMALL = 4  # the largest size at which a determinant or a product is written out
Cells = list[list[Form]]


class Measures:
    def __init__(self, matrices: Matrices) -> None:
        self.matrices, self.algebra, self.ring = matrices, matrices.algebra, matrices.ring
        self.words, self.tables, self.one = matrices.words, matrices.tables, matrices.one
        self._has_data = any(isinstance(cell, tuple) for cell in self.algebra.values)

    def number(self, *factors: Poly) -> Form:
        """The only entry of a product that is 1×1."""
        poly = self.words.times(*factors)
        if set(poly) - {""}:
            raise Rejected("that matrix is not a number")
        return poly.get("", self.one * 0)

    def element(self, poly: Poly, i: Term, j: Term, rows: Form, columns: Form) -> Form:
        unit = self.tables.unit
        return self.number(self.words.transposed(unit(i, rows)), poly, unit(j, columns))

    def closed(self, word: str) -> Form:
        """The number that a word from a row to a column is. No rule applies to it as it stands."""
        words = self.words
        if found := words.smaller(word, lambda w: [w, words.flipped(w)]):
            return self.number(found[1])
        word = min(word, words.flipped(word))
        for spelling in (word, words.flipped(word)):
            if (picked := self._picked(spelling)) is not None:
                return picked
        letters = words.spelt(word)
        if all(letter.plain for letter in letters):
            return self._along(Sum, letters, letters[0].columns)
        if self._is_at_hand([word]) and (opened := self._opened(word)) is not None:
            return opened
        form = self.ring.atom("matmul", (), lambda: words.term({word: self.one}, self.one), word)
        self.tables.closed[form.atoms[0]] = word
        return form

    def _place(self, letter: Letter) -> Form | None:
        """The place of a unit vector's 1, if it is evidently in the vector."""
        size, place = letter.rows * letter.columns, letter.unit
        return place if place and self.algebra.is_row(self.one, place, size) else None

    def _picked(self, word: str) -> Form | None:
        """A unit vector picks an entry of the table after it."""
        first, second, *rest = self.words.spelt(word)
        i, j = self._place(first), self._place(rest[0]) if len(rest) == 1 else None
        if not (i and second.cell):
            return None
        if second.diagonal:
            cell = self.algebra.inner(second.cell(i.term, i.term))
            return self.number({"": cell}, {word[0] + word[2:]: self.one})
        if j or not rest:
            return self.algebra.inner(second.cell(i.term, j.term if j else ONE))
        return None

    def _along(self, kind: type[Binder], letters: list[Letter], size: Form) -> Form:
        """The sum or product, over the rows, of the entries of vectors and diagonals."""
        k = fresh(size.free.union(*(letter.term.free for letter in letters)))
        cells = (letter.cell(k, k) for letter in letters if letter.cell)
        return self.algebra.inner(kind(Range(k, ONE, size.term), Mul((ONE, *cells))))

    # Small matrices

    def _is_at_hand(self, words: Iterable[str]) -> bool:
        units = (letter.unit for word in words for letter in self.words.spelt(word))
        return self._has_data or any(unit and unit.value for unit in units)

    def units(self, size: Form) -> list[Poly]:
        """The unit vectors of a small size, and none for another."""
        count = int(size.value) if size.value and size.value <= SMALL else 0
        return [self.tables.unit(number(k + 1), size) for k in range(count)]

    def cells(self, poly: Poly, size: Form) -> Cells | None:
        """The entries of a small square matrix, if they are at hand."""
        units = self.units(size) if self._is_at_hand(poly) else []
        rows = map(self.words.transposed, units)
        return [[self.number(row, poly, column) for column in units] for row in rows] or None

    def _opened(self, word: str) -> Form | None:
        """With a small product written out, or an entry of a small inverse."""
        letters = self.words.spelt(word)
        for k, (before, after) in enumerate(pairwise(letters), 1):
            if not (before.unit or after.unit) and (units := self.units(after.rows)):
                return self.ring.total(
                    self.number({word[:k]: self.one}, unit)
                    * self.number(self.words.transposed(unit), {word[k:]: self.one})
                    for unit in units
                )
        inverted, size = letters[1].of, letters[1].rows
        i, j = (
            place.value if place else None for place in map(self._place, letters[:: len(word) - 1])
        )
        if inverted and len(word) == 3 and i and j and (units := self.units(size)):
            rows = map(self.words.transposed, units)
            cells = [[self.number(row, inverted, column) for column in units] for row in rows]
            return cofactor(cells, int(j) - 1, int(i) - 1) / determinant(cells)
        return None

    # Square matrices

    def trace(self, poly: Poly, size: Form) -> Form:
        return self.ring.total(
            c * self._trace(word) if word else c * size for word, c in poly.items()
        )

    def _trace(self, word: str) -> Form:
        words, letters = self.words, self.words.spelt(word)
        if cuts := words.cuts(word, self.one):
            return self.number(words.normal(word[cuts[0] :] + word[: cuts[0]]))

        def turns(w: str) -> list[str]:
            return [v[k:] + v[:k] for v in (w, words.flipped(w)) for k in range(len(v) or 1)]

        if found := words.smaller(word, turns):
            return self.trace(found[1], words.letters[found[0][0]].rows)
        if cells := self.cells({word: self.one}, letters[0].rows):
            return self.ring.total(row[k] for k, row in enumerate(cells))
        is_table = len(letters) == 1 and isinstance(letters[0].term, Stack)
        if is_table or all(letter.diagonal for letter in letters):
            return self._along(Sum, letters, letters[0].rows)
        least = min(turns(word))
        return self._atom("trace", {least: self.one}, words.letters[least[0]].rows)

    def det(self, poly: Poly, size: Form) -> Form:
        if size.value == 1 or not poly:
            return self.number(poly)
        if cells := self.cells(poly, size):
            return determinant(cells)
        scale, squares = self.words.factors(poly, size)
        power = self.algebra.inner(Pow(scale.term, size.term))
        return prod((self._det(square, size) for square in squares), start=power)

    def _det(self, poly: Poly, size: Form) -> Form:
        letter = self.words.single(poly)
        if letter and letter.of:
            return self.det(self.words.plus((self.one, letter.of)), size) ** -1
        if letter and letter.diagonal:
            return self._along(Product, [letter], size)
        if (turned := self._turned(poly, size)) is not None:
            return turned
        return self._atom("det", min(poly, self.words.transposed(poly), key=key), size)

    def _turned(self, poly: Poly, size: Form) -> Form | None:
        """Sylvester: det(I + AB) is det(I + BA), which is a number if A is a column."""
        words = self.words
        if len(poly) != 2 or "" not in poly or not words.is_unit(poly[""]):
            return None
        word, scale = max(poly, key=order), poly[""]
        cuts = words.cuts(word, self.one)
        turned = word[cuts[0] :] + word[: cuts[0]] if cuts else min(
            v[k:] + v[:k] for v in (word, words.flipped(word)) for k in range(len(v))
        )  # fmt: skip
        if not cuts and turned == word:
            return None
        other = words.total([(self.one, ""), (poly[word] / scale, turned)])
        power = self.algebra.inner(Pow(scale.term, size.term))
        return power * self.det(other, words.letters[turned[0]].rows)

    def definiteness(self, poly: Poly, size: Form) -> Form:
        if size.value == 1 or not poly:
            step, gap = self.algebra.functions.step, self.number(poly)
            return step(gap) - step(-gap)
        scale = abs(poly[max(poly, key=order)].lead)
        return self._atom("definiteness", {word: c / scale for word, c in poly.items()}, size)

    def _atom(self, kind: str, poly: Poly, size: Form) -> Form:
        zero = [call("zeros", size.term, size.term)] if kind == "definiteness" else []
        return self.ring.atom(
            kind, (), lambda: call(kind, self.words.term(poly, size), *zero), (key(poly), size.key)
        )


def cofactor(cells: Cells, i: int, j: int) -> Form:
    minor = [row[:j] + row[j + 1 :] for row in cells[:i] + cells[i + 1 :]]
    return determinant(minor) * (-1) ** (i + j) if minor else cells[0][0] ** 0


def determinant(cells: Cells) -> Form:
    parts = (cell * cofactor(cells, 0, j) for j, cell in enumerate(cells[0]) if cell)
    return cells[0][0].ring.total(parts).reduced()

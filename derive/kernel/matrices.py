"""Normal forms of matrices, and of the numbers that are made from them.

A matrix is a polynomial in `words`. A word from a row to a column, a trace and a determinant are
atoms of the ring, each written in the least of its equal spellings.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import accumulate, pairwise
from math import prod
from typing import TYPE_CHECKING

from derive.kernel import sorts
from derive.kernel.limits import Rejected
from derive.kernel.ring import Form
from derive.kernel.tables import Tables
from derive.kernel.words import Letter, Poly, Words, order
from derive.terms import (
    ONE,
    ZERO,
    Add,
    Apply,
    Block,
    Call,
    Div,
    Matrix,
    Mul,
    Neg,
    Pow,
    Product,
    Range,
    Relation,
    Sum,
    Term,
    call,
    fresh,
    number,
    shape,
    substitute,
)

if TYPE_CHECKING:
    from derive.kernel.algebra import Algebra

SMALL = 4  # the largest size at which a determinant or a product is written out


class Matrices:
    def __init__(self, algebra: Algebra, facts: list[Relation]) -> None:
        self.algebra, self.ring = algebra, algebra.ring
        self.words = Words(self.ring, self._closed, lambda c: 0 not in algebra.signs(c))
        self.tables, self.one = Tables(self), self.words.one
        self._facts, self._taken = facts, 0  # the list grows as the algebra notes more
        self._inverses: dict[str, bool] = {}  # each with whether it is known to exist
        self._partitions: set[tuple[str, ...]] = set()
        self._forms: dict[Term, Poly] = {}
        self._version, self._busy = -1, False
        self._has_data = any(isinstance(cell, tuple) for cell in algebra.values)

    def sizes(self, term: Term) -> tuple[Form, Form]:
        rows, columns = map(self.algebra.inner, sorts.sizes(term))
        return rows, columns

    def measure(self, term: Call) -> Form:
        """The normal form of one of `sorts.MEASURES`."""
        self.settle()
        if term.name == "matmul":
            poly = self.words.times(*map(self.of, term.args))
        else:
            poly = self.of(term.args[0])
        rows, columns = self.sizes(term.args[0])
        match term.name:
            case "matmul":
                found = self.number(poly)
            case "trace":
                found = self.trace(poly, rows)
            case "det":
                found = self.det(poly, rows)
            case "element":
                found = self.element(poly, *term.args[1:], rows, columns)  # type: ignore[call-arg, arg-type]
            case _:
                gap = self.words.plus((self.one, poly), (-self.one, self.of(term.args[1])))
                found = self.definiteness(gap, rows)
        self.settle()
        return found

    # Matrices

    def form(self, term: Term) -> Poly:
        """The normal form, once the rules that its own inverses bring are known."""
        self.settle()
        self.of(term)
        self.settle()
        return self.of(term)

    def of(self, term: Term) -> Poly:
        if self._version != self.algebra.version:
            self._version = self.algebra.version
            self._forms.clear()
            self.words.known.clear()
        if term not in self._forms:
            self._forms[term] = self._computed(term)
        return self._forms[term]

    def _computed(self, term: Term) -> Poly:
        words, inner = self.words, self.algebra.inner
        match term:
            case _ if not shape(term):
                return words.total([(inner(term), "")])
            case Matrix():
                return words.plus((self.one, self.tables.named(term)))
            case Add(args):
                return words.plus(*((self.one, self.of(arg)) for arg in args))
            case Neg() | Mul() | Div():
                (body,) = filter(shape, term.children)
                scale = term.rebuilt(ONE if shape(part) else part for part in term.children)
                return words.plus((inner(scale), self.of(body)))
            case Call("matmul", factors):
                return words.times(*map(self.of, factors))
            case Call("transpose", (body,)):
                return words.transposed(self.of(body))
            case Call("identity"):
                return {"": self.one}
            case Call("inverse", (body,)):
                return self.inverse(self.of(body), self.sizes(term)[0])
            case Block(rows):
                tops = self._parts([self.sizes(row[0])[0] for row in rows])
                sides = self._parts([self.sizes(cell)[1] for cell in rows[0]])
                return words.plus(*(
                    (self.one, words.times(top, self.of(cell), words.transposed(side)))
                    for top, row in zip(tops, rows, strict=True)
                    for side, cell in zip(sides, row, strict=True)
                ))  # fmt: skip
        return self.tables.table(lambda i, j: sorts.entry(term, i, j), *self.sizes(term), term.free)

    def _parts(self, sizes: list[Form]) -> list[Poly]:
        """The columns of the identity, in runs of these sizes."""
        words, (*starts, whole) = self.words, accumulate(sizes, initial=self.ring.constant(0))
        if len(sizes) == 1:
            return [{"": self.one}]

        def run(start: Form, size: Form) -> Poly:
            def cell(i: Term, j: Term) -> Term:
                return call("delta", i, Add((start.term, j)))

            return self.tables.letter(cell, whole, size, start.free)

        parts = list(map(run, starts, sizes))
        if (key := tuple(size.key for size in sizes)) not in self._partitions:
            self._partitions.add(key)
            positive = all(self.algebra.is_row(self.one, self.one, size) for size in sizes)
            if positive and any(s.value != 1 for s in sizes) and self.algebra.is_sure(whole.free):
                for a, part in enumerate(parts):
                    for b, other in enumerate(parts):
                        product = words.times(words.transposed(part), other)
                        words.learn(
                            words.plus((self.one, product), (-self.one * (a == b), {"": self.one}))
                        )
                outer = ((self.one, words.times(part, words.transposed(part))) for part in parts)
                words.learn(words.plus(*outer, (-self.one, {"": self.one})))
        return parts

    def inverse(self, poly: Poly, size: Form) -> Poly:
        words = self.words
        if size.value == 1 or not poly:
            return {"": self.number(poly) ** -1}
        if self._written_out(poly, size):
            cells, whole = self._cells(poly, size), self.det(poly, size)
            units = [self.tables.unit(number(k + 1), size) for k in range(len(cells))]
            return words.plus(*(
                (_cofactor(cells, j, i) / whole, words.times(left, words.transposed(right)))
                for i, left in enumerate(units) for j, right in enumerate(units)
            ))  # fmt: skip
        scale, squares = self._factors(poly, size)
        return words.times({"": scale**-1}, *(self._inverse(p, size) for p in reversed(squares)))

    def _factors(self, poly: Poly, size: Form) -> tuple[Form, list[Poly]]:
        """A number and square matrices whose product it is."""
        word = max(poly, key=order)
        if len(poly) == 1:
            cuts = pairwise(self.words.cuts(word, size))
            return poly[word], [{word[a:b]: self.one} for a, b in cuts]
        scale = poly[word] if self.words.is_unit(poly[word]) else self.one * poly[word].lead
        return scale, [{word: c / scale for word, c in poly.items()}]

    def _single(self, poly: Poly) -> Letter | None:
        return self.words.letters.get(*poly) if len(poly) == 1 else None

    def _inverse(self, poly: Poly, size: Form) -> Poly:
        words, letter = self.words, self._single(poly)
        if letter and letter.of:
            return words.plus((self.one, letter.of))
        for char in self._inverses:
            for other in (char, words.flipped(char)):
                known = words.letters[other]
                if known.rows == size and words.plus((self.one, known.of or {})) == poly:
                    return words.normal(other)
        term = call("inverse", words.term(poly, size))
        mirror = {words.flipped(word): c for word, c in poly.items()}
        transpose = Letter(call("transpose", term), size, size, of=mirror)
        char = words.new(Letter(term, size, size, of=poly), None if mirror == poly else transpose)
        self._inverses[char] = False
        return {char: self.one}

    # Numbers

    def number(self, poly: Poly) -> Form:
        """The only entry of a 1×1 matrix."""
        if set(poly) - {""}:
            raise Rejected("that matrix is not a number")
        return poly.get("", self.one * 0)

    def element(self, poly: Poly, row: Term, column: Term, rows: Form, columns: Form) -> Form:
        words, unit = self.words, self.tables.unit
        return self.number(
            words.times(words.transposed(unit(row, rows)), poly, unit(column, columns))
        )

    def _closed(self, word: str) -> Form:
        """The number that a word from a row to a column is. No rule applies to it as it stands."""
        words, inner = self.words, self.algebra.inner
        if found := words.smaller(word, lambda w: [w, words.flipped(w)]):
            return self.number(found[1])
        word = min(word, words.flipped(word))
        for spelling in (word, words.flipped(word)):
            first, second, *rest = (words.letters[char] for char in spelling)
            if (i := self._place(first)) and second.cell:
                j = (
                    ONE
                    if not rest
                    else i
                    if second.diagonal
                    else rest[1:] == [] and self._place(rest[0])
                )
                if j:
                    others = spelling[0] + spelling[2:] if second.diagonal else ""
                    return self.number(words.total([(inner(second.cell(i, j)), others)]))
        letters = [words.letters[char] for char in word]
        if all(letter.plain for letter in letters):
            over = Range(k := fresh(words.free(word)), ONE, letters[0].columns.term)
            cells = (letter.cell(k, k) for letter in letters if letter.cell)
            return inner(Sum(over, Mul(tuple(cells))))
        if self._has_data or any(letter.unit and letter.unit.value for letter in letters):
            for k, (before, after) in enumerate(pairwise(letters), 1):
                if 0 < (after.rows.value or 0) <= SMALL and not (before.unit or after.unit):
                    return self._through(word[:k], word[k:], after.rows)
            size, middle = letters[1].rows, letters[1].of
            i, j = (letter.unit and letter.unit.value for letter in (letters[0], letters[-1]))
            if (
                middle
                and len(word) == 3
                and i
                and j
                and 0 < max(i, j) <= (size.value or 0) <= SMALL
            ):
                cells = self._cells(middle, size)
                if min(i, j) >= 1 and i.denominator == j.denominator == 1:
                    return _cofactor(cells, int(j) - 1, int(i) - 1) / _determinant(cells)
        form = self.ring.atom("matmul", (), lambda: words.term({word: self.one}, self.one), word)
        self.tables.closed[form.atoms[0]] = word
        return form

    def _place(self, letter: Letter) -> Term | None:
        """The place of a unit vector's 1, if it is evidently in the vector."""
        size = letter.rows * letter.columns
        inside = letter.unit is not None and self.algebra.is_row(self.one, letter.unit, size)
        return letter.unit.term if inside and letter.unit is not None else None

    def _units(self, size: Form) -> Iterator[Poly]:
        return (self.tables.unit(number(k + 1), size) for k in range(int(size.value or 0)))

    def _through(self, left: str, right: str, size: Form) -> Form:
        words = self.words
        return self.ring.total(
            self.number(words.times({left: self.one}, unit))
            * self.number(words.times(words.transposed(unit), {right: self.one}))
            for unit in self._units(size)
        )

    def _written_out(self, poly: Poly, size: Form) -> bool:
        units = (self.words.letters[char].unit for word in poly for char in word)
        small = 0 < (size.value or 0) <= SMALL
        return small and (self._has_data or any(unit and unit.value for unit in units))

    def _cells(self, poly: Poly, size: Form) -> list[list[Form]]:
        places = [number(k + 1) for k in range(int(size.value or 0))]
        return [[self.element(poly, i, j, size, size) for j in places] for i in places]

    def trace(self, poly: Poly, size: Form) -> Form:
        return self.ring.total(c * self._trace(word, size) for word, c in poly.items())

    def _trace(self, word: str, size: Form) -> Form:
        words, letters = self.words, [self.words.letters[char] for char in word]
        if not word:
            return size
        if cuts := words.cuts(word, self.one):
            return self.number(words.normal(word[cuts[0] :] + word[: cuts[0]]))

        def turns(w: str) -> list[str]:
            return [v[k:] + v[:k] for v in (w, words.flipped(w)) for k in range(len(v) or 1)]

        if found := words.smaller(word, turns):
            return self.trace(found[1], words.letters[found[0][0]].rows)
        if self._written_out({word: self.one}, size := letters[0].rows):
            cells = self._cells({word: self.one}, size)
            return self.ring.total(row[k] for k, row in enumerate(cells))
        if all(letter.diagonal for letter in letters):
            over = Range(k := fresh(words.free(word)), ONE, size.term)
            cells_ = (letter.cell(k, k) for letter in letters if letter.cell)
            return self.algebra.inner(Sum(over, Mul((ONE, *cells_))))
        least = min(turns(word))
        return self._atom("trace", {least: self.one}, words.letters[least[0]].rows)

    def det(self, poly: Poly, size: Form) -> Form:
        if size.value == 1 or not poly:
            return self.number(poly)
        if self._written_out(poly, size):
            return _determinant(self._cells(poly, size))
        scale, squares = self._factors(poly, size)
        power = self.algebra.inner(Pow(scale.term, size.term))
        return prod((self._det(square, size) for square in squares), start=power)

    def _det(self, poly: Poly, size: Form) -> Form:
        words, letter = self.words, self._single(poly)
        if letter and letter.of:
            return self.det(words.plus((self.one, letter.of)), size) ** -1
        if letter and letter.diagonal and letter.cell:
            over = Range(k := fresh(letter.term.free), ONE, size.term)
            return self.algebra.inner(Product(over, letter.cell(k, k)))
        return self._atom("det", min(poly, words.transposed(poly), key=_key), size)

    def definiteness(self, poly: Poly, size: Form) -> Form:
        if not poly:
            return self.one * 0
        if size.value == 1:
            step, gap = self.algebra.functions.step, self.number(poly)
            return step(gap) - step(-gap)
        scale = abs(poly[max(poly, key=order)].lead)
        return self._atom("definiteness", {word: c / scale for word, c in poly.items()}, size)

    def applied(self, term: Apply) -> Form:
        """An unknown function of matrices."""
        keys = tuple((_key(self.form(arg)), *(s.key for s in self.sizes(arg))) for arg in term.args)
        return self.ring.atom("function of matrices", (), lambda: term, (term.label, keys))

    def _atom(self, kind: str, poly: Poly, size: Form) -> Form:
        zero = [call("zeros", size.term, size.term)] if kind == "definiteness" else []
        label = _key(poly), size.key
        return self.ring.atom(
            kind, (), lambda: call(kind, self.words.term(poly, size), *zero), label
        )

    # Facts

    def settle(self) -> None:
        """Make rules of the equations that have been noted, and of the inverses that exist."""
        if self._busy:
            return
        self._busy = True
        try:
            while True:
                self.algebra.settle()
                while self._taken < len(self._facts):
                    self._taken += 1
                    with suppress(Rejected):
                        self._take(self._facts[self._taken - 1])
                for char in [char for char, exists in self._inverses.items() if not exists]:
                    self._cancel(char)
                if not self.words.complete():
                    break
                self.algebra.refresh()
        finally:
            self._busy = False

    def _take(self, fact: Relation) -> None:
        match fact:
            case Relation(Call("definiteness", (left, right)), "≥" | ">", zero, ()) if zero == ZERO:
                gap, words = Add((left, Neg(right))), self.words
                words.learn(
                    words.plus(
                        (self.one, self.of(gap)), (-self.one, words.transposed(self.of(gap)))
                    )
                )
                self.algebra.learn(Relation(call("det", gap), fact.op, ZERO))
            case Relation(left, "=", right, (_,) | (_, _) as rows):
                indices = [row.index for row in rows]
                sizes = [self.algebra.inner(row.upper) for row in rows]
                for row, size in zip(rows, sizes, strict=True):
                    if row.lower != ONE or not size.free.isdisjoint(indices):
                        return
                    if not self.algebra.is_row(self.one, self.one, size):
                        return

                def cell(i: Term, j: Term) -> Term:
                    return substitute(
                        Add((left, Neg(right))), dict(zip(indices, (i, j), strict=False))
                    )

                self.words.learn(self.tables.table(cell, *[*sizes, self.one][:2], fact.free))  # type: ignore[call-arg, arg-type]

    def _cancel(self, char: str) -> None:
        """An inverse is written as if it existed, but gives rules only once that is evident."""
        words, letter = self.words, self.words.letters[char]
        assert letter.of
        poly = letter.of
        if self.algebra.is_sure(letter.term.free) and self.algebra.is_defined(letter.term):
            self._inverses[char] = True
            for side in (
                {char + w: c for w, c in poly.items()},
                {w + char: c for w, c in poly.items()},
            ):
                words.learn(side | {"": -self.one})


def _key(poly: Poly) -> tuple[tuple[str, str], ...]:
    return tuple(sorted((word, c.key) for word, c in poly.items()))


def _cofactor(cells: list[list[Form]], i: int, j: int) -> Form:
    minor = [row[:j] + row[j + 1 :] for row in cells[:i] + cells[i + 1 :]]
    return _determinant(minor) * (-1) ** (i + j) if minor else cells[0][0] ** 0


def _determinant(cells: list[list[Form]]) -> Form:
    parts = (cell * _cofactor(cells, 0, j) for j, cell in enumerate(cells[0]) if cell)
    return cells[0][0].ring.total(parts).reduced()

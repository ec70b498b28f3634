"""The normal form of a matrix: a polynomial in `words`, under the equations that are known."""

from __future__ import annotations

from contextlib import suppress
from itertools import accumulate, product
from typing import TYPE_CHECKING

from derive.kernel import sorts, unknowns
from derive.kernel.limits import Rejected
from derive.kernel.measures import Measures, cofactor, determinant
from derive.kernel.ring import Form
from derive.kernel.tables import Tables
from derive.kernel.words import Letter, Poly, Words, key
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
    Partial,
    Relation,
    Term,
    call,
    shape,
    substitute,
)
from derive.terms.sorts import sizes

if TYPE_CHECKING:
    from derive.kernel.algebra import Algebra


class Matrices:
    """`facts` grows as the algebra notes more."""

    def __init__(self, algebra: Algebra, facts: list[Relation]) -> None:
        self.algebra, self.ring = algebra, algebra.ring
        self.words = Words(self.ring, self._closed, lambda c: 0 not in algebra.signs(c))
        self.tables, self.one = Tables(self), self.words.one
        self.measures = Measures(self)
        self._facts, self._taken = facts, 0
        self._inverses: dict[str, bool] = {}  # each with whether it is known to exist
        self._partitions: set[tuple[Form, ...]] = set()
        self._forms: dict[Term, Poly] = {}
        self._version, self._busy = -1, False

    def _closed(self, word: str) -> Form:
        return self.measures.closed(word)

    def sizes(self, term: Term) -> tuple[Form, Form]:
        rows, columns = map(self.algebra.inner, sizes(term))
        return rows, columns

    def measure(self, term: Call) -> Form:
        """The normal form of one of `sorts.MEASURES`."""
        self.settle()
        measures, (first, *rest) = self.measures, term.args
        rows, columns = self.sizes(first)
        match term.name:
            case "matmul":
                found = measures.number(*map(self.of, term.args))
            case "trace":
                found = measures.trace(self.of(first), rows)
            case "det":
                found = measures.det(self.of(first), rows)
            case "element":
                found = measures.element(self.of(first), rest[0], rest[1], rows, columns)
            case _:
                found = measures.definiteness(self.of(Add((first, Neg(rest[0])))), rows)
        self.settle()
        return found

    def applied(self, term: Apply) -> Form:
        """An unknown function of matrices. Its derivatives may be taken in any order."""
        keys = tuple((key(self.form(arg)), self.sizes(arg)) for arg in term.own)
        by = unknowns.places(term) if isinstance(term, Partial) else ()
        entries = sorted((k, *(self.algebra.inner(row).key for row in entry)) for k, entry in by)
        label = term.name, keys, tuple(entries)
        return self.ring.atom("function of matrices", (), lambda: term, label)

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
        if (poly := self._forms.get(term)) is None:
            poly = self._forms[term] = self._computed(term)
        return poly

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
                scale, body = sorts.scaled(term)
                return words.plus((inner(scale), self.of(body)))
            case Call("matmul", factors):
                return words.times(*map(self.of, factors))
            case Call("transpose", (body,)):
                return words.transposed(self.of(body))
            case Call("identity"):
                return {"": self.one}
            case Call("inverse", (body,)):
                return self._inverse(self.of(body), self.sizes(term)[0])
            case Block(rows):
                tops = self._parts([self.sizes(row[0])[0] for row in rows])
                sides = self._parts([self.sizes(cell)[1] for cell in rows[0]])
                places = product(tops, map(words.transposed, sides))
                placed = zip(places, map(self.of, term.children), strict=True)
                return words.plus(*((self.one, words.times(a, cell, b)) for (a, b), cell in placed))
        return self.tables.table(lambda i, j: sorts.entry(term, i, j), *self.sizes(term), term.free)

    def _parts(self, widths: list[Form]) -> list[Poly]:
        """The columns of the identity, in runs Eₖ. EⱼᵀEₖ is I or 0, and Σ EₖEₖᵀ is I."""
        words, one = self.words, self.one
        *starts, whole = accumulate(widths, initial=one * 0)
        if len(widths) == 1:
            return [{"": one}]

        def run(start: Form, width: Form) -> Poly:
            def cell(i: Term, j: Term) -> Term:
                return call("delta", i, Add((start.term, j)))

            return self.tables.letter(cell, whole, width, start.free)

        parts = list(map(run, starts, widths))
        if tuple(widths) in self._partitions or all(width == one for width in widths):
            return parts
        self._partitions.add(tuple(widths))
        if self.algebra.is_sure(whole.free) and all(
            self.algebra.is_row(one, one, w) for w in widths
        ):
            for (j, a), (k, b) in product(enumerate(parts), repeat=2):
                inner = words.times(words.transposed(a), b)
                words.learn(words.plus((one, inner), (-one * (j == k), {"": one})))
            outer = ((one, words.times(part, words.transposed(part))) for part in parts)
            words.learn(words.plus(*outer, (-one, {"": one})))
        return parts

    def _inverse(self, poly: Poly, size: Form) -> Poly:
        words = self.words
        if size.value == 1 or not poly:
            return {"": self.measures.number(poly) ** -1}
        if cells := self.measures.cells(poly, size):
            units, whole = self.measures.units(size), determinant(cells)
            return words.plus(*(
                (cofactor(cells, j, i) / whole, words.times(left, words.transposed(right)))
                for (i, left), (j, right) in product(enumerate(units), repeat=2)
            ))  # fmt: skip
        scale, squares = words.factors(poly, size)
        return words.times({"": scale**-1}, *(self._inverted(p, size) for p in reversed(squares)))

    def _inverted(self, poly: Poly, size: Form) -> Poly:
        """The inverse as one letter."""
        words, letter = self.words, self.words.single(poly)
        if letter and letter.of:
            return words.plus((self.one, letter.of))
        for char in [c for known in self._inverses for c in (known, words.flipped(known))]:
            other = words.letters[char]
            if other.rows == size and words.plus((self.one, other.of or {})) == poly:
                return words.normal(char)
        term = call("inverse", words.term(poly, size))
        mirror = {words.flipped(word): c for word, c in poly.items()}
        transpose = Letter(call("transpose", term), size, size, of=mirror)
        char = words.new(Letter(term, size, size, of=poly), None if mirror == poly else transpose)
        self._inverses[char] = False
        return {char: self.one}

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
                while self.words.numbers:
                    zero = self.measures.number({"": self.one}, self.words.numbers.pop())
                    if zero:
                        self.algebra.learn(Relation(zero.term, "=", ZERO))
                self.algebra.refresh()
        finally:
            self._busy = False

    def _take(self, fact: Relation) -> None:
        """A definite matrix is symmetric, and an equation for all rows is one between tables."""
        algebra, one = self.algebra, self.one
        match fact:
            case Relation(Call("definiteness", (left, right)), "≥" | ">", zero, ()) if zero == ZERO:
                gap = Add((left, Neg(right)))
                self.words.learn(self.of(Add((gap, Neg(call("transpose", gap))))))
                algebra.learn(Relation(call("det", gap), fact.op, ZERO))
            case Relation(left, "=", right, (_,) | (_, _) as rows):
                indices = [row.index for row in rows]
                height, width, *_ = *(algebra.inner(row.upper) for row in rows), one

                def cell(*places: Term) -> Term:
                    values = dict(zip(indices, places, strict=False))
                    return substitute(Add((left, Neg(right))), values)

                filled = all(algebra.is_row(one, one, size) for size in (height, width))
                if filled and all(
                    r.lower == ONE and r.upper.free.isdisjoint(indices) for r in rows
                ):
                    self.words.learn(self.tables.table(cell, height, width, fact.free))

    def _cancel(self, char: str) -> None:
        """An inverse is written as if it existed, but gives rules only once that is evident."""
        letter = self.words.letters[char]
        if self.algebra.is_sure(letter.term.free) and self.algebra.is_defined(letter.term):
            self._inverses[char] = True
            for before, after in ((char, ""), ("", char)):
                zero = {before + word + after: c for word, c in (letter.of or {}).items()}
                self.words.learn(zero | {"": -self.one})

"""Sums of products of matrices, as polynomials in letters that do not commute.

A word is a string of letters whose sizes fit, and the empty word is the identity. A known
equation is kept as a rule that replaces its longest word. Where two rules overlap, the two ways to
use them give another equation. Each such step multiplies an equation on both sides, or adds two, so
every rule follows from the equations that were given.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from heapq import heappop, heappush
from itertools import count, pairwise

from derive.kernel.limits import spend
from derive.kernel.ring import Form, Ring
from derive.terms import Sym, Term, add, call, mul

Poly = dict[str, Form]  # each word with its coefficient, which is not zero
MAX_RULES = 60
MAX_OVERLAP = 9  # letters


@dataclass(eq=False)
class Letter:
    """A matrix that arithmetic cannot open. It is a table of `cell`, or the inverse `of` a sum."""

    term: Term
    rows: Form
    columns: Form
    cell: Callable[[Term, Term], Term] | None = None
    of: Poly | None = None
    unit: Form | None = None  # the place of the 1, in a row or column that is otherwise 0
    diagonal: bool = False
    plain: bool = False  # a vector or a diagonal, with no other matrix in its entries
    named: bool = False  # a matrix, and no vector, that has a name
    transpose: str = field(init=False)


def order(word: str) -> tuple[int, str]:
    return len(word), word


def key(poly: Poly) -> tuple[tuple[str, str], ...]:
    return tuple(sorted((word, c.key) for word, c in poly.items()))


class Words:
    """`closed` gives the number that a word from a row to a column is."""

    def __init__(
        self, ring: Ring, closed: Callable[[str], Form], is_unit: Callable[[Form], bool]
    ) -> None:
        self.ring, self.closed, self.is_unit = ring, closed, is_unit
        self.one = ring.constant(1)
        self.letters: dict[str, Letter] = {}
        self.rules: dict[str, Poly] = {}
        self.known: dict[str, Poly] = {}
        self.numbers: list[Poly] = []  # the consequences that are equations between numbers
        self.doubts: list[Form] = []  # each would give a rule, if it were known not to be zero
        self._waiting: list[tuple[int, int, Poly, bool]] = []
        self._turns, self._made = count(), 0

    def new(self, letter: Letter, transpose: Letter | None) -> str:
        """Enter a letter and its transpose. With none, it is symmetric."""
        char = chr(0x100 + len(self.letters))
        self.letters[char], letter.transpose = letter, char
        if transpose:
            letter.transpose = self.new(transpose, None)
            transpose.transpose = char
        return char

    def spelt(self, word: str) -> list[Letter]:
        return [self.letters[char] for char in word]

    def single(self, poly: Poly) -> Letter | None:
        """The letter, if it is a multiple of one."""
        return self.letters.get(next(iter(poly))) if len(poly) == 1 else None

    def factors(self, poly: Poly, size: Form) -> tuple[Form, list[Poly]]:
        """A number and square matrices whose product a square matrix is."""
        word = max(poly, key=order)
        if len(poly) == 1:
            return poly[word], [{word[a:b]: self.one} for a, b in pairwise(self.cuts(word, size))]
        scale = poly[word] if self.is_unit(poly[word]) else self.one * poly[word].lead
        return scale, [{word: c / scale for word, c in poly.items()}]

    def flipped(self, word: str) -> str:
        return "".join(self.letters[char].transpose for char in reversed(word))

    def free(self, word: str) -> frozenset[Sym]:
        return frozenset().union(*(self.letters[char].term.free for char in word))

    def cuts(self, word: str, size: Form) -> list[int]:
        """The places, the two ends among them, at which the word has this size."""
        ends = [self.letters[word[0]].rows] if word else []
        ends += [self.letters[char].columns for char in word]
        return [k for k, found in enumerate(ends) if found.key == size.key]

    def term(self, poly: Poly, size: Form) -> Term:
        def product(word: str) -> Term:
            factors = [self.letters[char].term for char in word] or [call("identity", size.term)]
            return call("matmul", *factors) if factors[1:] else factors[0]

        return add(*(mul(poly[w].term, product(w)) for w in sorted(poly, key=order, reverse=True)))

    # Arithmetic

    def total(self, parts: Iterable[tuple[Form, str]]) -> Poly:
        """The normal form of a sum of multiples of words."""
        found: dict[str, list[Form]] = {}
        for scale, word in parts:
            for piece, c in self.normal(word).items() if scale else ():
                found.setdefault(piece, []).append(c if scale is self.one else scale * c)
        sums = ((word, self.ring.total(cs).reduced()) for word, cs in found.items())
        return {word: c for word, c in sums if c}

    def plus(self, *scaled: tuple[Form, Poly]) -> Poly:
        return self.total((k * c, word) for k, poly in scaled for word, c in poly.items())

    def times(self, first: Poly, *others: Poly) -> Poly:
        for poly in others:
            first = self.total((a * b, u + v) for u, a in first.items() for v, b in poly.items())
        return first

    def transposed(self, poly: Poly) -> Poly:
        return self.total((c, self.flipped(word)) for word, c in poly.items())

    def normal(self, word: str) -> Poly:
        """With the rules used up, and the numbers inside it taken out."""
        if word not in self.known:
            spend(10 + len(self.rules) // 4)
            if (parts := self.step(word)) is None and len(cuts := self.cuts(word, self.one)) > 1:
                start, end = cuts[:2]
                parts = [(self.closed(word[start:end]), word[:start] + word[end:])]
            self.known[word] = {word: self.one} if parts is None else self.total(parts)
        return self.known[word]

    def step(self, word: str) -> list[tuple[Form, str]] | None:
        """The word after one use of a rule, if any applies."""
        for lead, rest in self.rules.items():
            if (k := word.find(lead)) >= 0:
                return [(c, word[:k] + w + word[k + len(lead) :]) for w, c in rest.items()]
        return None

    def smaller(self, word: str, equals: Callable[[str], list[str]]) -> tuple[str, Poly] | None:
        """Another way to write the same number, and what the rules make of it, if that is less."""

        def least(word: str) -> tuple[int, str]:
            return min(map(order, equals(word)))

        def reduced(scale: Form, word: str) -> Iterator[tuple[Form, str]]:
            spend(5)
            if (parts := self.step(word)) is None:
                yield scale, word
            for c, part in parts or ():
                yield from reduced(scale * c, part)

        for other in equals(word) if self.rules else ():
            parts = list(reduced(self.one, other))
            if all(least(part) < least(word) for _, part in parts):
                return other, self.total(parts)
        return None

    # Equations

    def learn(self, zero: Poly, given: bool = True) -> None:
        """Take it as zero. The rules change only in `complete`."""
        if zero:
            heappush(self._waiting, (max(map(len, zero)), next(self._turns), zero, given))

    def complete(self) -> bool:
        """Make rules of the waiting equations, the shortest first. Says whether there were any."""
        changed = False
        while self._waiting:
            *_, zero, given = heappop(self._waiting)
            if (given or self._made < MAX_RULES) and (zero := self.plus((self.one, zero))):
                changed |= self._add(zero, given)
        return changed

    def _add(self, zero: Poly, given: bool) -> bool:
        lead = (given and self._solved_for(zero)) or max(zero, key=order)
        units = (self.letters[char].unit for word in zero for char in word)
        by_entries = len(zero) > 1 and any(unit and unit.value for unit in units)
        if not lead or by_entries:
            return False
        if not self.is_unit(zero[lead]):
            self.doubts += [zero[lead]] * given
            return False
        rest = {word: -c / zero[lead] for word, c in zero.items() if word != lead}
        for old, value in list(self.rules.items()):
            if lead in old or (len(lead) == 1 and any(lead in word for word in value)):
                self.learn({old: -self.one} | self.rules.pop(old))
        self.rules[lead] = rest
        self.known.clear()
        self._made += not given
        self.learn({self.flipped(word): c for word, c in zero.items()}, given)
        for other in list(self.rules):
            self._overlaps(lead, other)
            self._overlaps(other, lead)
        half = lead[len(lead) // 2 :]
        if not rest and self.flipped(half) + half == lead:  # AᵀA = 0, so A = 0
            self.learn({half: self.one}, given)
        if list(rest) == [""] and self.is_unit(rest[""]):  # square AB = cI, so BA = cI
            for k in self.cuts(lead, self.letters[lead[0]].rows)[1:-1]:
                self.learn({lead[k:] + lead[:k]: -self.one, "": rest[""]}, given)
        return True

    def _solved_for(self, zero: Poly) -> str | None:
        """The matrix that an equation such as A = QR gives, which is better gone than short."""
        for word, c in zero.items() if max(map(len, zero)) > 1 else ():
            letter, others = self.letters.get(word), "".join(w for w in zero if w != word)
            if letter and letter.named and c.value and not {word, letter.transpose} & set(others):
                return word
        return None

    def _overlaps(self, left: str, right: str) -> None:
        for k in range(1, min(len(left), len(right))):
            if left[-k:] == right[:k] and len(left) + len(right) - k <= MAX_OVERLAP:
                zero = {word + right[k:]: c for word, c in self.rules[left].items()}
                for word, c in self.rules[right].items():
                    whole = left[:-k] + word
                    zero[whole] = zero[whole] - c if whole in zero else -c
                ends = self.letters[left[0]].rows, self.letters[right[-1]].columns
                if ends == (self.one, self.one):
                    self.numbers.append(zero)
                else:
                    self.learn(zero, given=False)

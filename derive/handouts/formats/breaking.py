"""How wide a formula is, and where a wide one may break."""

import unicodedata
from collections.abc import Callable, Sequence
from copy import copy
from functools import cache, lru_cache
from itertools import zip_longest
from math import ceil, inf
from typing import Any, TypeVar, cast

from derive.handouts.document import Measured
from derive.handouts.written import Written
from derive.terms import (
    ONE,
    TWO,
    Add,
    Apply,
    At,
    Block,
    Bound,
    Call,
    Derivative,
    Div,
    E,
    Entry,
    Mean,
    Mul,
    Neg,
    Notation,
    Pow,
    Product,
    Relation,
    Stack,
    Statement,
    Sum,
    Sym,
    Term,
    factors,
    mul,
)
from derive.terms.nodes import Printed

BREAK = "\0"
Formula = Printed  # a term or a statement
_SHARE = 0.6  # of the room: a term that is wider may not fit beside what stands with it


class Breakable(Notation):
    """A notation that marks, in each term too wide for `room` ems, the places to break.

    Only sums, products and lists break. A wide quotient or root is first written as one of those.
    """

    widest_fraction = 0.0  # in ems: up to this, a fraction stays whole even past the room
    comma = ","  # as a decimal mark

    def __init__(self, bare_sums: bool = False, room: float = inf) -> None:
        super().__init__(bare_sums)
        self.room, self.slashed = room, False

    def words(self, text: str) -> str:
        """Prose in a formula."""
        return self.letters(text, upright=True)

    def rows(self, rows: Sequence[Sequence[str]]) -> str:
        """Lines that meet at their signs."""
        return self.array(rows)

    def limits(self, base: str, below: str = "", above: str = "") -> str:
        """Scripts that stand straight under and over their base."""
        return self.scripts(base, below, above)

    def marked(self, mark: str, body: str) -> str:
        """With a `box`, a `cancel` stroke, an `underline`, an `underbrace` or an `overbrace`."""
        return self.fenced(body, "[]")

    def over(self, top: str, bottom: str) -> str:
        """A fraction of two pieces that are already drawn."""
        return self.fraction(top, bottom)

    def ruler(self, room: float = inf) -> "Breakable":
        """A notation with the same marks, whose strings `size` can measure."""
        return Ruler(self.bare_sums, room)

    def size(self, drawn: str) -> float:
        return len(drawn) / _PER_EM

    def width(self, item: Formula) -> float:
        return _width(type(self), self.bare_sums, item)

    def lines(self, item: Formula) -> list[str]:
        """The formula in as few lines as fit the room."""
        if not self._wide(item):
            return [self.whole(item)]
        sizes = map(self.size, self.ruler(self.room)(item).split(BREAK))
        lines: list[list[str]] = []
        left = -inf
        for piece, size in zip(self(item).split(BREAK), sizes, strict=True):
            if size > left:
                lines.append([])
                left = self.room
            lines[-1].append(piece)
            left -= size
        return ["".join(line).strip() for line in lines]

    def _wide(self, item: Formula) -> bool:
        return self.room < inf and self.width(item) > self.room

    def _unwieldy(self, item: Formula) -> bool:
        return self.width(item) > max(self.room, self.widest_fraction)

    def __call__(self, item: Formula) -> str:
        if isinstance(item, Written | Measured):
            return item.drawn(self)
        if self.slashed and isinstance(item, Div):
            return self._slashed(item)
        if self.room == inf:
            if isinstance(item, Pow) and any(type(t) is Div for t in item.exponent.walk()):
                return self.raised(item.base, self.inline(item.exponent))
            return super().__call__(item)
        if self.width(item) <= _SHARE * self.room:
            return self.whole(item)
        match item:
            case Relation(left, op, right):
                return self.row([self(left), BREAK + self.operator(op), self(right)])
            case Add():
                first, *rest = self.signed(item)
                return self.row([first, *(BREAK + piece for piece in rest)])
            case Mul(args) if self._wide(item) and (cut := _cut(args)):
                before, after = map(self._factors, (args[:cut], args[cut:]))
                return self.row([before, BREAK + self.operator("·"), after])
            case Div() if self._unwieldy(item):
                return self(self._flattened(item))
            case Pow(base, exponent) if base == E and self._wide(item):
                return self(Call("exp", (exponent,)))
            case Pow(_, exponent) if self.width(exponent) > _SHARE * self.room:
                return self.whole(item)
            case Div() | Mean() | At() | Entry() | Block() | Stack() | Bound():
                return self.whole(item)
            case Derivative(Sym() | Entry() | Apply() | Mean()):
                return self.whole(item)
        return super().__call__(item)

    def called(self, term: Call, closed: bool = False) -> str:
        if term.name not in ("sqrt", "root", "binom", "delta") or self.room == inf:
            return super().called(term, closed)
        if term.name == "sqrt" and self._unwieldy(term):
            return self(Pow(term.args[0], Div(ONE, TWO)))
        return self.whole(term)

    def inline(self, item: Formula) -> str:
        """For a sentence, label or exponent, where a stacked fraction is too small to read."""
        draw = copy(self)
        draw.slashed = not any(_needs_stacking(t) for side in sides_of(item) for t in side.walk())
        return draw(item)

    def _slashed(self, quotient: Div) -> str:
        def side(term: Term, loose: bool) -> str:
            loose = loose or isinstance(term, Add | Neg) or Call in map(type, factors(term))
            return self.bracketed(term) if loose else self(term)

        top, bottom = quotient.children
        return self.row([side(top, False), self.operator("/"), side(bottom, type(bottom) is Mul)])

    def listed(self, items: Sequence[Formula]) -> str:
        if self.room == inf:
            return super().listed(items)
        first, *rest = map(self, items)
        return self.row([first, *(p for item in rest for p in (self.operator(","), BREAK + item))])

    def whole(self, item: Formula) -> str:
        """The formula with no place to break."""
        draw = copy(self)
        draw.room = inf
        return draw(item)

    def _factors(self, args: Sequence[Term]) -> str:
        if len(args) > 1:
            return self(Mul(tuple(args)))
        return self.bracketed(args[0]) if isinstance(args[0], Add | Neg) else self(args[0])

    def _flattened(self, term: Div) -> Term:
        if self._wide(Div(ONE, term.bottom)):
            return mul(term.top, Pow(term.bottom, Neg(ONE)))
        return mul(Div(ONE, term.bottom), term.top)


@lru_cache(maxsize=10_000)  # each trial layout measures the same terms again
def _width(notation: Callable[[bool], Breakable], bare_sums: bool, item: Formula) -> float:
    draw = notation(bare_sums)
    return draw.size(draw.ruler()(item))


def sides_of(item: Formula) -> Sequence[Term]:
    return item.terms if isinstance(item, Statement) else [item] if isinstance(item, Term) else []


Drawing = TypeVar("Drawing", bound=Breakable)


@cache
def accustomed(notation: type[Drawing], commas: bool, transpose: str = "⊤") -> type[Drawing]:
    """With the author's sign for a transpose, and decimal commas, and so semicolons in lists."""
    signs = {"⊤": transpose, ",": ";" if commas else ","}

    def numeral(self: Drawing, digits: str) -> str:
        return notation.numeral(self, digits).replace(".", self.comma if commas else ".")

    def operator(self: Drawing, sign: str) -> str:
        return notation.operator(self, signs.get(sign, sign))

    changes: dict[str, Any] = {"numeral": numeral, "operator": operator}
    return cast(type[Drawing], type(notation.__name__, (notation,), changes))


def _needs_stacking(term: Term) -> bool:
    """Whether a slash in or beside this term would leave its reach in doubt."""
    if isinstance(term, Mul | Div):
        return Div in map(type, term.children)
    return isinstance(term, Derivative | Sum | Product)


def _cut(args: Sequence[Term]) -> int:
    """The first place after a bracket, where no sum or function can take in the next factor."""
    ends = (f.base if isinstance(f, Pow) else f for f in args[:-1])
    return next((k for k, end in enumerate(ends, 1) if isinstance(end, Add)), 0)


_PER_EM = 20
_LETTERS = {"ijlt.,'[]!|": 0.37, "m": 0.9, "w": 0.75, "MW": 1.1}
_OPERATORS = {"+−": 1.25, "·": 0.75, ",!|/": 0.5, "∂": 0.6, "ΣΠ": 1.8}


def _span(ems: float) -> str:
    return "#" * ceil(ems * _PER_EM)


def _lookup(widths: dict[str, float], character: str, otherwise: float) -> float:
    return next((ems for group, ems in widths.items() if character in group), otherwise)


@lru_cache(maxsize=10_000)  # a term is measured whole, and then piece by piece
def _bar(bare_sums: bool, slashed: bool, item: Formula) -> str:
    ruler = Ruler(bare_sums)
    ruler.slashed = slashed
    return Breakable.__call__(ruler, item)


class Ruler(Breakable):
    """Draws each piece as a bar of its width in Computer Modern, erring on the wide side."""

    def __call__(self, item: Formula) -> str:
        return (
            super().__call__(item) if self.room < inf else _bar(self.bare_sums, self.slashed, item)
        )

    def numeral(self, digits: str) -> str:
        return _span(0.5 * len(digits))

    def letters(self, letters: str, upright: bool = False) -> str:
        marks = (c for c in letters if not unicodedata.combining(c))
        return _span(sum(_lookup(_LETTERS, c, 0.83 if c.isupper() else 0.56) for c in marks))

    def operator(self, sign: str) -> str:
        return _span(_lookup(_OPERATORS, sign, 1.35))

    def function(self, name: str) -> str:
        return _span(0.5 * len(name) + 0.35)

    def row(self, pieces: Sequence[str]) -> str:
        return "".join(pieces)

    def scripts(self, base: str, below: str = "", above: str = "") -> str:
        return base + _span(0.8 * self.size(max(below, above, key=len)))

    def big(self, sign: str, below: str, above: str) -> str:
        return _span(max(1.8, 0.65 * self.size(max(below, above, key=len))))

    def accent(self, name: str, base: str, wide: bool = False) -> str:
        return base

    def fraction(self, top: Term | str, bottom: Term | str) -> str:
        def part(term: Term | str) -> str:
            """In a fraction, a sum's limits stand beside its sign."""
            terms = () if isinstance(term, str) or self.bare_sums else term.walk()
            return self.drawn(term) + _span(sum(isinstance(t, Sum | Product) for t in terms))

        return max(part(top), part(bottom), key=len) + _span(0.25)

    def array(self, rows: Sequence[Sequence[str]]) -> str:
        return "".join(max(c, key=len) + _span(0.8) for c in zip_longest(*rows, fillvalue=""))

    def radical(self, body: str, degree: str = "") -> str:
        return _span(1) + degree + body

    def binomial(self, top: str, bottom: str) -> str:
        return max(top, bottom, key=len) + _span(1.5)

    def fenced(self, body: str, fence: str = "()", tall: bool = False) -> str:
        side = _span(0.95 if tall else 0.4)
        return side + body + side

"""The value of a core term at a point: an exact fraction, or a ball that encloses it."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from fractions import Fraction
from functools import lru_cache
from math import prod
from operator import add, mul
from threading import RLock
from typing import Any, cast

from flint import arb, ctx, fmpq

from derive.kernel import arrays, unknowns
from derive.kernel.calculus import applied
from derive.kernel.enclosures import enclosure
from derive.kernel.limits import Undefined as Undefined
from derive.kernel.limits import spend
from derive.kernel.ring import as_fraction
from derive.kernel.sorts import MEASURES, named_entry
from derive.terms import (
    ONE,
    ZERO,
    Add,
    Apply,
    Binder,
    Block,
    Bound,
    Call,
    Const,
    Div,
    Entry,
    Integral,
    Matrix,
    Mul,
    Neg,
    Num,
    Pow,
    Product,
    Range,
    Stack,
    Sum,
    Sym,
    Term,
    at_row,
    constant,
    number,
    substitute,
)
from derive.terms.analysis import B, infinite, shaped
from derive.terms.sorts import sizes

Value = Any  # fmpq or arb
Cell = Sym | tuple[Sym, tuple[int, ...]] | Apply | Bound  # also a column at a row
Point = Mapping[Cell, Term]  # the values are core terms
Closed = Callable[[Bound, Callable[[Bound], Bound]], Term | None]
Rows = dict[Sym, int]
Signs = frozenset[int]

ANY = frozenset({-1, 0, 1})
PRECISION = 320
QUADRATURE = 64  # bits, for an integral that has no closed form
MAX_BITS = 50_000  # past this a fraction gives way to a ball

_SURE = {sign: frozenset({sign}) for sign in ANY}
_TURN = RLock()
_BALL = {"ln": "log", "arctan": "atan", "arcsin": "asin", "Gamma": "gamma"}


def name_of(cell: Cell) -> Sym:
    if isinstance(cell, Bound):
        return Sym("∫")  # it is no name's cell
    return cell if isinstance(cell, Sym) else cell.name if isinstance(cell, Apply) else cell[0]


@contextmanager
def precision(bits: int) -> Iterator[None]:
    """FLINT has one precision for all threads, so they take turns to set it and put it back."""
    with _TURN, ctx.workprec(bits):
        yield


def signs(value: Value) -> Signs:
    """The signs that the value may have."""
    return _SURE[1] if value > 0 else _SURE[-1] if value < 0 else _SURE[0] if value == 0 else ANY


def exact(term: Term) -> Fraction | None:
    """The value of a term that is made of numerals and arithmetic alone, if it is a fraction."""
    if term.free:
        return None
    if (plain := constant(term)) is not None:
        return plain
    arithmetic = Num | Add | Neg | Mul | Div | Pow
    if not all(isinstance(t, arithmetic) or t.label == "abs" for t in term.walk()):
        return None
    try:
        value = Evaluator({}).value(term)
    except Undefined:
        return None
    return as_fraction(value) if isinstance(value, fmpq) else None


class Evaluator:
    """Evaluates terms at one point. `closed` gives an integral or the like its value, if it can."""

    def __init__(self, point: Point, closed: Closed | None = None) -> None:
        self.point, self.closed = point, closed
        self.found: dict[Cell, Term] = {}  # the values that it gave
        self._known: dict[object, Value] = {}
        self.arrays: dict[object, arrays.Array] = {}

    def value(self, term: Term, rows: Rows | None = None) -> Value:
        with precision(PRECISION):
            return self._value(term, rows or {})

    def each(self, ranges: tuple[Range, ...], rows: Rows) -> Iterator[Rows]:
        """Every way to fix the indices."""
        if not ranges:
            yield rows
            return
        first = ranges[0]
        lower, upper = self.whole(first.lower, rows), self.whole(first.upper, rows)
        spend(3 * max(0, upper - lower))
        for k in range(lower, upper + 1):
            yield from self.each(ranges[1:], rows | {first.index: k})

    def whole(self, term: Term, rows: Rows) -> int:
        value = self._value(term, rows)
        if not isinstance(value, fmpq) or value.q != 1:
            raise Undefined(f"{term} is not a whole number")
        return int(value.p)

    def _value(self, term: Term, rows: Rows) -> Value:
        key: object = term
        if not term.free.isdisjoint(rows):
            if type(term) is Sym:
                return fmpq(rows[term])
            key = term, *[pair for pair in rows.items() if pair[0] in term.free]
        if (value := self._known.get(key)) is None:
            spend(5)
            value = self._known[key] = _bounded(self._compute(term, rows))
        return value

    def _compute(self, term: Term, rows: Rows) -> Value:
        match term:
            case Entry():
                return self._cell(self._place(term, rows))
            case Sym():
                return self._cell(term)
            case Num(value):
                return fmpq(value.numerator, value.denominator)
            case Const("pi"):
                return arb.pi()
            case Apply() if (formula := self.point.get(unknowns.cell(term))) is not None:
                return self._value(applied(term, formula), rows)
            case Apply():
                raise Undefined("a function has no formula")
            case Call("cases", (value, event, otherwise)):
                return self._value(value if self.whole(event, rows) else otherwise, rows)
            case Call(name) if name in MEASURES:
                return arrays.measure(self, term, rows)
            case Matrix() | Stack() | Block():
                raise Undefined("a matrix is no number")
            case Call("E"):
                raise Undefined("an expectation needs a probability space")
            case Bound():
                return self._bound(substitute(term, {k: number(rows[k]) for k in rows}))
            case Call("exists", (part,)):
                self._value(part, rows)
                return fmpq(1)
            case Binder(over, body):
                join, result = (add, fmpq(0)) if isinstance(term, Sum) else (mul, fmpq(1))
                for inner in self.each((over,), rows):
                    result = _bounded(join(result, self._value(body, inner)))
                return result
        return _apply(term, [self._value(child, rows) for child in term.children])

    def _bound(self, term: Term) -> Value:
        assert isinstance(term, Bound)
        if term in self.point:
            return self._value(self.point[term], {})
        if self.closed and (value := self.closed(term, self.pinned)) is not None:
            self.found[term] = value
            return self._value(value, {})
        if not isinstance(term, Integral) or any(map(infinite, term.outer)):
            raise Undefined(f"no value is known for {term}")
        return _enclosed(self.pinned(term))

    def pinned(self, term: B) -> B:
        """The term with the point's values in it, and its sums written out."""
        return cast(B, self._pinned(term, frozenset()))

    def _pinned(self, term: Term, bound: frozenset[Sym]) -> Term:
        spend(5)
        match term:
            case Sym() | Entry() if bound.isdisjoint(term.free):
                cell = term if isinstance(term, Sym) else self._place(term, {})
                self._cell(cell)
                return self._pinned(self.point[cell], frozenset())
            case Apply() if (formula := self.point.get(unknowns.cell(term))) is not None:
                return self._pinned(applied(term, formula), bound)
            case Entry(name, args) if name in bound and not any(arg.free & bound for arg in args):
                return Sym(name.base, f"{name.sub}:{self.whole(args[0], {})}")
            case Matrix():
                down, across = (self._places(size) for size in sizes(term))
                cells = ((named_entry(term, i, j) for j in across) for i in down)
                return Block(tuple(tuple(self._pinned(c, bound) for c in row) for row in cells))
            case Sum(over) | Product(over) if bound.isdisjoint(over.lower.free | over.upper.free):
                rows = (at_row(term, number(row[over.index])) for row in self.each((over,), {}))
                parts = tuple(self._pinned(row, bound) for row in rows)
                return Add(parts or (ZERO,)) if isinstance(term, Sum) else Mul(parts or (ONE,))
            case Binder(over, body):
                ends = [self._pinned(end, bound) for end in (over.lower, over.upper)]
                return term.rebuilt([*ends, self._pinned(body, bound | {over.index})])
            case Bound(variables, inner, outer):
                parts = tuple(self._pinned(part, bound.union(variables)) for part in inner)
                if isinstance(vector := shaped(term, variables)[0], Matrix):  # one letter an entry
                    column = self._pinned(vector, frozenset(variables)).children
                    variables = tuple(cell for cell in column if isinstance(cell, Sym))
                return type(term)(variables, parts, tuple(self._pinned(t, bound) for t in outer))
        return term.rebuilt(self._pinned(child, bound) for child in term.children)

    def _places(self, size: Term) -> list[Term]:
        return [number(k + 1) for k in range(self.whole(size, {}))]

    def _place(self, entry: Entry, rows: Rows) -> Cell:
        return entry.name, tuple(self.whole(arg, rows) for arg in entry.args)

    def _cell(self, cell: Cell) -> Value:
        try:
            term = self.point[cell]
        except KeyError:
            raise Undefined("a symbol has no value") from None
        return self._value(term, {})


@lru_cache(maxsize=256)
def _enclosed(term: Integral) -> Value:
    with precision(QUADRATURE):
        return enclosure(term, Evaluator({}).value)


def _bounded(value: Value) -> Value:
    """The value, or a ball around it if it is a fraction that has grown too long."""
    if isinstance(value, fmpq):
        return arb(value) if value.height_bits() > MAX_BITS else value
    if not value.is_finite():
        raise Undefined("the value is not finite")
    return value


def _apply(term: Term, args: list[Value]) -> Value:
    match term:
        case Add():
            return sum(args[1:], args[0])
        case Mul():
            return prod(args[1:], start=args[0])
        case Neg():
            return -args[0]
        case Div():
            if 0 in signs(args[1]):
                raise Undefined("division by zero")
            return args[0] / args[1]
        case Pow():
            return _power(*args)
        case Call("abs"):
            return abs(args[0])
        case Call("delta" | ">" as name):
            if (gap := signs(args[0] - args[1])) == ANY:
                raise Undefined("too close to tell apart")
            return fmpq(int((1 if name == ">" else 0) in gap))
        case Call("whole"):
            if isinstance(args[0], fmpq):
                return fmpq(int(args[0].q == 1))
            if args[0].contains_integer() and not args[0].is_exact():
                raise Undefined("too close to a whole number")
            return fmpq(int(args[0].is_integer()))
        case Call(name):
            return getattr(arb(args[0]), _BALL.get(name, name))()
    raise TypeError(f"not a core term: {term!r}")


def _power(base: Value, exponent: Value) -> Value:
    if base == 0 and not exponent >= 0:
        raise Undefined("division by zero")
    if not isinstance(exponent, fmpq):
        return arb(base) ** exponent
    if exponent.q != 1 and not base >= 0:
        raise Undefined("a root of a negative number")
    if isinstance(base, fmpq) and abs(exponent.p) * base.height_bits() < MAX_BITS > exponent.q:
        degree = int(exponent.q)
        root = fmpq(base.p.root(degree), base.q.root(degree)) if degree > 1 else base
        if root**degree == base:
            return root ** int(exponent.p)
    return arb(base) ** (exponent.p if exponent.q == 1 else arb(exponent))

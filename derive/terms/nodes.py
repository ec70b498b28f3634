"""Expressions as they were written: order kept, nothing cancelled, nothing evaluated."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import chain
from operator import is_
from typing import Any

from derive.errors import Rejected
from derive.terms.caching import cached
from derive.terms.names import plain

Args = tuple["Term", ...]


class Printed:
    """How a term or a statement shows in a terminal and in Jupyter."""

    def __str__(self) -> str:
        from derive.terms.notations import text

        return text(self)

    def _repr_latex_(self) -> str:
        from derive.terms.notations import latex

        return rf"$\displaystyle {latex(self)}$"


class Term(Printed):
    """An immutable expression. Terms are equal when they are written alike."""

    @property
    def children(self) -> Args:
        """The terms directly inside this one."""
        return ()

    def rebuilt(self, children: Iterable[Term]) -> Term:
        """The same kind of term around other children."""
        return self

    def mapped(self, change: Callable[[Term], Term]) -> Term:
        """With each child changed. It is this very term if none is, with all that it has cached."""
        children = tuple(map(change, old := self.children))
        return self if all(map(is_, children, old)) else self.rebuilt(children)

    @property
    def label(self) -> object:
        """What tells this term from another of its kind with the same children."""
        return None

    @cached
    def free(self) -> frozenset[Sym]:
        """The scalars, columns, functions and unbound indices that the term mentions."""
        return frozenset().union(*[child.free for child in self.children])

    @cached
    def _key(self) -> object:
        return type(self), self.label, self.children

    @cached
    def _hash(self) -> int:
        return hash(self._key)

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        """Equal terms come to share their key, so that they are compared in depth only once."""
        if type(other) is not type(self) or self._hash != other._hash:
            return False
        if self._key is not other._key:
            if self._key != other._key:
                return False
            object.__setattr__(other, "_key", self._key)
        return True

    def __getstate__(self) -> dict[str, object]:
        """Without what is cached, since a hash is good in one process only."""
        return {k: value for k, value in vars(self).items() if k[0] != "_" and k != "free"}

    def walk(self) -> Iterator[Term]:
        """Each distinct subterm once, outermost and leftmost first."""
        return chain((self,), self._inside)

    @cached
    def _inside(self) -> Args:
        seen: dict[Term, None] = {}
        stack = list(reversed(self.children))
        while stack:
            if (term := stack.pop()) not in seen:
                seen[term] = None
                stack += reversed(term.children)
        return tuple(seen)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self})"

    def _sympy_(self) -> Any:
        from derive.bridge import to_sympy

        return to_sympy(self)


@dataclass(frozen=True, eq=False, repr=False)
class Num(Term):
    """A whole number or a decimal, never negative. `places` counts the decimals shown."""

    value: Fraction
    places: int = 0

    def __post_init__(self) -> None:
        if self.value < 0 or 10**self.places % self.value.denominator:
            raise ValueError(f"{self.value} is not a numeral of {self.places} places")

    @property
    def label(self) -> object:
        return self.value, self.places


@dataclass(frozen=True, eq=False, repr=False)
class Const(Term):
    """`pi`, `e`, or the `inf` at the end of an integral or a limit."""

    name: str

    @property
    def label(self) -> object:
        return self.name


@dataclass(frozen=True, eq=False, repr=False)
class Sym(Term):
    """A name, spelt in Unicode: base `β`, `SSE`, `ΔH` or `[S]`, with an accent and scripts.

    `sup` is a mark that belongs to the name: `*`, `'`, `∘`, or the `2` of a defined `χ²`.
    `upright` sets the subscript in roman type, and does not change which symbol this is.
    `random` is a part of its sort: a random X and a fixed X are two symbols.
    """

    base: str
    sub: str = ""
    accent: str = ""
    sup: str = ""
    upright: bool = False
    bold: bool = False
    random: bool = False

    @cached
    def name(self) -> str:
        """The plain name: `b_10`, `Gamma_max`, `beta_hat_1`, `chi_sq`."""
        sup = {"2": "sq", "+": "plus", "-": "minus"}.get(self.sup, self.sup)
        return "_".join(plain(part) for part in (self.base, self.accent, self.sub, sup) if part)

    @property
    def label(self) -> object:
        return self.base, self.sub, self.accent, self.sup, self.bold, self.random

    @cached
    def free(self) -> frozenset[Sym]:
        return frozenset({self})


@dataclass(frozen=True, eq=False, repr=False)
class _Named(Term):
    name: Sym
    args: Args

    @property
    def children(self) -> Args:
        return self.args

    def rebuilt(self, children: Iterable[Term]) -> Term:
        return type(self)(self.name, tuple(children))

    @property
    def label(self) -> object:
        return self.name

    @cached
    def free(self) -> frozenset[Sym]:
        return self.name.free.union(*(arg.free for arg in self.args))


class Entry(_Named):
    """A column at a row: `x_i`, `y_{t-1}`, `x_1`, `h_{ij}`. `x_{1i}` is column `x_1` at `i`."""


class Apply(_Named):
    """A named function at its arguments: `g(m, b)`. With no definition, it is unknown."""

    @property
    def own(self) -> Args:
        return self.args


@dataclass(frozen=True, eq=False, repr=False)
class Partial(Apply):
    """An unknown function, differentiated by the arguments at the places `by`, counted from 0.

    For each of those that is a matrix, a row and a column follow its `own` arguments.
    """

    by: tuple[int, ...]
    subscripts: int = 0

    @property
    def own(self) -> Args:
        return self.args[: len(self.args) - self.subscripts]

    def rebuilt(self, children: Iterable[Term]) -> Term:
        return Partial(self.name, tuple(children), self.by, self.subscripts)

    @property
    def label(self) -> object:
        return self.name, self.by, self.subscripts


@dataclass(frozen=True, eq=False, repr=False)
class Call(Term):
    """A built-in function or operator, one of `OPERATORS`."""

    name: str
    args: Args

    @property
    def children(self) -> Args:
        return self.args

    def rebuilt(self, children: Iterable[Term]) -> Term:
        return Call(self.name, tuple(children))

    @property
    def label(self) -> object:
        return self.name


@dataclass(frozen=True, eq=False, repr=False)
class _List(Term):
    args: Args

    @property
    def children(self) -> Args:
        return self.args

    def rebuilt(self, children: Iterable[Term]) -> Term:
        return type(self)(tuple(children))


class Add(_List):
    """Two or more summands. `a - b` is `Add((a, Neg(b)))`; a nested `Add` is in brackets."""


class Mul(_List):
    """Two or more factors. `-2x` is `Neg(Mul((2, x)))`; a nested `Mul` is in brackets."""


@dataclass(frozen=True, eq=False, repr=False)
class Neg(Term):
    arg: Term

    @property
    def children(self) -> Args:
        return (self.arg,)

    def rebuilt(self, children: Iterable[Term]) -> Term:
        return Neg(*children)


@dataclass(frozen=True, eq=False, repr=False)
class Div(Term):
    top: Term
    bottom: Term

    @property
    def children(self) -> Args:
        return self.top, self.bottom

    def rebuilt(self, children: Iterable[Term]) -> Term:
        return Div(*children)


@dataclass(frozen=True, eq=False, repr=False)
class Pow(Term):
    base: Term
    exponent: Term

    @property
    def children(self) -> Args:
        return self.base, self.exponent

    def rebuilt(self, children: Iterable[Term]) -> Term:
        return Pow(*children)


@dataclass(frozen=True)
class Range:
    """The whole numbers from `lower` to `upper`, taken in turn by `index`."""

    index: Sym
    lower: Term
    upper: Term


@dataclass(frozen=True, eq=False, repr=False)
class Binder(Term):
    """A body taken over a range, whose index is bound in the body and nowhere else."""

    over: Range
    body: Term

    @property
    def children(self) -> Args:
        return self.over.lower, self.over.upper, self.body

    def rebuilt(self, children: Iterable[Term]) -> Term:
        lower, upper, body = children
        return type(self)(Range(self.over.index, lower, upper), body)

    @property
    def label(self) -> object:
        return self.over.index

    @cached
    def free(self) -> frozenset[Sym]:
        return self.over.lower.free | self.over.upper.free | (self.body.free - {self.over.index})


class Sum(Binder):
    """Σ."""


class Product(Binder):
    """Π."""


class Mean(Binder):
    """A bar: the average of the body over the rows, printed without its index."""


@dataclass(frozen=True, eq=False, repr=False)
class Derivative(Term):
    """The body differentiated by each variable in turn: a `Sym`, an `Entry`, or a `Sym` squared.

    `partial` chooses ∂ over d in print, and does not change the meaning.
    """

    body: Term
    variables: Args
    partial: bool = True

    @property
    def children(self) -> Args:
        return self.body, *self.variables

    def rebuilt(self, children: Iterable[Term]) -> Term:
        body, *variables = children
        return Derivative(body, tuple(variables), self.partial)


@dataclass(frozen=True, eq=False, repr=False)
class At(Term):
    """The body, with its derivatives taken, at a point: `f'(2)` is `At(df(x)/dx, (x,), (2,))`."""

    body: Term
    variables: tuple[Sym, ...]
    values: Args

    @property
    def children(self) -> Args:
        return self.body, *self.values

    def rebuilt(self, children: Iterable[Term]) -> Term:
        body, *values = children
        return At(body, self.variables, tuple(values))

    @property
    def label(self) -> object:
        return self.variables


@dataclass(frozen=True, eq=False, repr=False)
class Bound(Term):
    """An operation over real variables, which are bound in `inner` and free in `outer`."""

    variables: tuple[Sym, ...]
    inner: Args
    outer: Args = ()
    is_point = False  # whether its value is one of its variables, as that of an arg min is

    @property
    def body(self) -> Term:
        return self.inner[0]

    @property
    def children(self) -> Args:
        return self.inner + self.outer

    def rebuilt(self, children: Iterable[Term]) -> Term:
        parts = tuple(children)
        return type(self)(self.variables, parts[: len(self.inner)], parts[len(self.inner) :])

    @property
    def label(self) -> object:
        return self.variables, len(self.inner)

    @cached
    def free(self) -> frozenset[Sym]:
        inside = frozenset[Sym]().union(*(term.free for term in self.inner))
        return inside.difference(self.variables).union(*(term.free for term in self.outer))


@dataclass(frozen=True, eq=False, repr=False)
class Matrix(Term):
    """The matrix of a name's entries: Aᵢⱼ, or xᵢ where there is one column, and Aⱼ for one row.

    `head` is a name, or an `Entry` for one of a family: the vector xᵢ has the entries xᵢⱼ.
    It is an `Apply` for the value of a function: f(x) has the entries f(x, i).
    `bold` is for print, and does not change which matrix this is.
    """

    head: Sym | Entry | Apply
    rows: Term
    columns: Term
    bold: bool = False

    @property
    def name(self) -> Sym:
        return self.head if isinstance(self.head, Sym) else self.head.name

    @property
    def children(self) -> Args:
        return self.rows, self.columns, *self.head.children

    def rebuilt(self, children: Iterable[Term]) -> Matrix:
        rows, columns, *args = children
        if (rows == ONE, columns == ONE) != (self.rows == ONE, self.columns == ONE):
            raise Rejected(f"a size of {self.name} is 1, so that its entries have other subscripts")
        head = self.head if isinstance(self.head, Sym) else replace(self.head, args=tuple(args))
        return Matrix(head, rows, columns, self.bold)

    @property
    def label(self) -> object:
        return self.head.label, type(self.head)

    @cached
    def free(self) -> frozenset[Sym]:
        return self.head.free | self.rows.free | self.columns.free


@dataclass(frozen=True, eq=False, repr=False)
class Block(Term):
    """A matrix that is written out, row by row. Its cells are numbers, or matrices that fit."""

    rows: tuple[Args, ...]

    @property
    def children(self) -> Args:
        return tuple(cell for row in self.rows for cell in row)

    def rebuilt(self, children: Iterable[Term]) -> Term:
        cells = iter(children)
        return Block(tuple(tuple(next(cells) for _ in row) for row in self.rows))

    @property
    def label(self) -> object:
        return tuple(map(len, self.rows))


class Stack(Binder):
    """A matrix with dots: the body, a number or one row, is its row for each index from 1."""


ZERO, ONE, TWO = (Num(Fraction(k)) for k in range(3))
PI, E, INFINITY = Const("pi"), Const("e"), Const("inf")

# The base of a bare `\log`: an unknown greater than 1.
LOG_BASE = Sym("base", upright=True, sub="log")

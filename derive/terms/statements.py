"""What can be said with terms: relations, definitions and data."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Literal, TypeVar

from derive.terms.caching import cached
from derive.terms.nodes import Apply, Entry, Matrix, Printed, Range, Sym, Term

Op = Literal["=", "≠", "<", "≤", ">", "≥", "≈"]


class Statement(Printed):
    @property
    def terms(self) -> tuple[Term, ...]:
        raise NotImplementedError

    @cached
    def free(self) -> frozenset[Sym]:
        return frozenset().union(*(term.free for term in self.terms))

    def walk(self) -> Iterator[Term]:
        """The subterms of each of its terms."""
        return chain.from_iterable(term.walk() for term in self.terms)


T = TypeVar("T", bound=Term)


@dataclass(frozen=True)
class Relation(Statement):
    """`left op right`, at every value of each index in `rows`."""

    left: Term
    op: Op
    right: Term
    rows: tuple[Range, ...] = ()

    @property
    def terms(self) -> tuple[Term, ...]:
        """Both sides, then the limits of the rows."""
        return self.left, self.right, *(t for row in self.rows for t in (row.lower, row.upper))

    @cached
    def free(self) -> frozenset[Sym]:
        names = self.left.free | self.right.free
        for row in reversed(self.rows):
            names = (names - {row.index}) | row.lower.free | row.upper.free
        return names


@dataclass(frozen=True)
class Definition(Statement):
    """A name for a term: `S = …`, `e_i = …` for every row, or `g(m, b) = …`.

    A function's bare name stands for its value at its own parameters.
    """

    head: Sym | Entry | Apply | Matrix
    body: Term

    @property
    def name(self) -> Sym:
        return self.head if isinstance(self.head, Sym) else self.head.name

    @property
    def terms(self) -> tuple[Term, ...]:
        return self.head, self.body

    @cached
    def free(self) -> frozenset[Sym]:
        head = self.head.head if isinstance(self.head, Matrix) else self.head
        indices = head.args if isinstance(head, Entry) else ()
        return (self.head.free | self.body.free).difference(indices)


@dataclass(frozen=True)
class Data(Statement):
    """A column's values, from row 1: `x = (1, 2, 3)`. The row count is a separate definition."""

    name: Sym
    values: tuple[Term, ...]

    @property
    def terms(self) -> tuple[Term, ...]:
        return self.values

    @cached
    def free(self) -> frozenset[Sym]:
        return self.name.free.union(*(value.free for value in self.values))


@dataclass(frozen=True)
class Declaration(Statement):
    """A name's shape: `A ∈ ℝ^{m×n}`. A column has one size, and a number none.

    The reader puts it into the terms, so that it is no given of a context.
    """

    head: Sym | Entry
    sizes: tuple[Term, ...] = ()

    @property
    def terms(self) -> tuple[Term, ...]:
        return self.head, *self.sizes

    @cached
    def free(self) -> frozenset[Sym]:
        return frozenset().union(*(term.free for term in self.terms))


@dataclass(frozen=True)
class Law(Statement):
    """`subject ~ name(parameters)`, in each of the rows, and given the conditions.

    The kernel knows N (mean, variance), Bernoulli, Binomial, Poisson, Uniform, Exponential (rate),
    ChiSquared, Gamma (shape, rate), Beta, Geometric (the trials) and Failures (one less).
    """

    subject: Term
    name: str
    parameters: tuple[Term, ...]
    rows: tuple[Range, ...] = ()
    conditions: tuple[Term, ...] = ()

    @property
    def terms(self) -> tuple[Term, ...]:
        return self.subject, *self.parameters, *self.conditions

    @property
    def free(self) -> frozenset[Sym]:
        return _free(self.terms, self.rows)


@dataclass(frozen=True)
class Independent(Statement):
    """The subjects, in all of the rows, are mutually independent, and perhaps alike in law.

    A subject may be a matrix, so that pairs (xᵢ, yᵢ) are one `Block` in each row.
    """

    subjects: tuple[Term, ...]
    rows: tuple[Range, ...] = ()
    identical: bool = False

    @property
    def terms(self) -> tuple[Term, ...]:
        return self.subjects

    @property
    def free(self) -> frozenset[Sym]:
        return _free(self.terms, self.rows)


def _free(terms: tuple[Term, ...], rows: tuple[Range, ...]) -> frozenset[Sym]:
    ends = (end for row in rows for end in (row.lower, row.upper))
    names = frozenset[Sym]().union(*(term.free for term in (*terms, *ends)))
    return names.difference(row.index for row in rows)


Given = Relation | Definition | Data | Law | Independent


def subterms(kind: type[T], *items: Term | Statement) -> list[T]:
    """Each distinct subterm of this kind, outermost and leftmost first."""
    return list(dict.fromkeys(t for item in items for t in item.walk() if isinstance(t, kind)))

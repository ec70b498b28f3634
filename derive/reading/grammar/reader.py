"""What each part of the grammar may ask of the rest, as it reads in one place of a formula."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from derive.reading.copying import replace
from derive.reading.limits import check_depth
from derive.reading.names.differentials import differential
from derive.reading.names.operators import moment_at
from derive.reading.names.scope import Scope
from derive.reading.syntax.atoms import Atom, Row, split
from derive.terms import Div, Mul, Sym, Term


@dataclass(frozen=True)
class Reader(ABC):
    scope: Scope
    free: frozenset[str] = frozenset()  # the index letters that the formula leaves free
    bound: frozenset[str] = frozenset()  # those of the sums round this place
    elsewhere: frozenset[str] = frozenset()  # those that are free before any sum
    row: Sym | None = None  # where a column with no index is taken
    averaged: Row = ()  # what the means round this place are over
    depth: int = 0
    angle: bool = False  # whether this is inside a sine, a cosine or the like

    def deeper(self, at: int) -> Self:
        check_depth(self.depth, at)
        return replace(self, depth=self.depth + 1)

    def listed(self, group: Atom) -> tuple[Term, ...]:
        """The terms in a bracket, with commas between."""
        return tuple([self.term(piece, group.at) for piece in split(group.parts[0], ",")[0]])

    def continues(self, row: Row, k: int) -> bool:
        """Whether a factor follows that is not a function, a sum or a derivative."""
        if k == len(row) or row[k].kind in ("sign", "big", "function"):
            return k < len(row) and row[k].sign == "√"
        is_change = row[k].text == "d" and "d" in self.scope.habits
        return not is_change and differential(row, k) is None

    def starts_moment(self, row: Row, k: int) -> bool:
        return k + 1 < len(row) and bool(moment_at(row[k], row[k + 1], self.scope))

    @abstractmethod
    def term(self, row: Row, at: int = 0) -> Term:
        """Summands with + or − between. `at` is the place to name if there are none."""

    @abstractmethod
    def signed(self, row: Row, at: int) -> Term:
        """A product, with any signs in front."""

    @abstractmethod
    def factor(self, row: Row, k: int, tight: bool = False) -> tuple[Term, int]:
        """One factor, and where it ends. It is `tight` below a slash or after a function."""

    @abstractmethod
    def enclosed(self, atom: Atom) -> Term:
        """A number, or an atom that holds its own operands."""

    @abstractmethod
    def raised(self, value: Term, atom: Atom) -> Term:
        """The value with the atom's primes and power."""

    @abstractmethod
    def power(self, value: Term, above: Row) -> Term:
        """The value, transposed or raised as the superscript says."""

    @abstractmethod
    def check_side_by_side(self, before: Atom, atom: Atom) -> None:
        """Refuse the neighbours that not everybody takes for a product."""


def product(operands: Sequence[Term]) -> Term:
    return operands[0] if len(operands) == 1 else Mul(tuple(operands))


def grouped(operands: Sequence[Term], operators: str) -> Term:
    """The operands with `·` or `/` between each two, grouped from the left."""
    run = [operands[0]]
    for operator, operand in zip(operators, operands[1:], strict=True):
        run = [Div(product(run), operand)] if operator == "/" else [*run, operand]
    return product(run)

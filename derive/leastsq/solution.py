"""The closed form of a small system. SymPy finds the multipliers that leave one unknown each."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import combinations_with_replacement
from typing import TypeVar

import sympy

from derive.leastsq.normal import System
from derive.steps.arithmetic import Arithmetic, Monomial
from derive.terms import Definition, Div, Relation, Term, add, mul, number, power

Item = TypeVar("Item")


class Elimination:
    """`multipliers[k]` times the equations gives `unknowns[k] · determinant = numerators[k]`."""

    def __init__(self, system: System) -> None:
        self.system, letters = system, system.problem.letters
        self.multipliers = _adjugate(system.matrix, system.arithmetic)
        self.cofactors: list[Definition] = []
        size = len(system.shares)
        if size > 2:
            letter = letters.take("CAB")
            for j, k in combinations_with_replacement(range(size), 2):
                name = replace(letter, sub=f"{j + 1}{k + 1}")
                self.cofactors.append(Definition(name, self.multipliers[j][k]))
                self.multipliers[j][k] = self.multipliers[k][j] = name
        context = system.problem.context.given(*system.means, *self.cofactors, *system.sums)
        self.arithmetic = Arithmetic(context)
        self.determinant = Definition(letters.take("DGH"), self.brackets(0)[0])

    def _combined(self, k: int, column: Sequence[Term]) -> Term:
        """The entries times their multipliers, starting with the unknown's own equation."""
        products = list(map(self.arithmetic.times, self.multipliers[k], column))
        return add(*self.in_turn(k, products))

    def in_turn(self, k: int, items: Sequence[Item]) -> list[Item]:
        """Of two, the one for unknown k comes first, so that a difference starts with its plus."""
        return [*items[k:], *items[:k]] if len(items) == 2 else list(items)

    def brackets(self, k: int) -> list[Term]:
        """What stands with each unknown after combining: the determinant for one, or else 0."""
        return [self._combined(k, column) for column in self.system.matrix]

    @cached_property
    def numerators(self) -> list[Term]:
        return [self._combined(k, self.system.right) for k in range(len(self.multipliers))]

    @cached_property
    def converse(self) -> list[Relation]:
        """Each equation, with the solution in place of the unknowns."""
        values = [Div(numerator, self.determinant.head) for numerator in self.numerators]
        return [
            Relation(add(*map(mul, values, row)), "=", right)
            for row, right in zip(self.system.matrix, self.system.right, strict=True)
        ]


def _adjugate(matrix: Sequence[Sequence[Term]], arithmetic: Arithmetic) -> list[list[Term]]:
    """Each entry goes to SymPy as a letter, so that it comes back as it was written."""
    letters = {entry: sympy.Dummy() for row in matrix for entry in row}
    adjugate = sympy.Matrix([[letters[entry] for entry in row] for row in matrix]).adjugate()

    def written(cofactor: sympy.Expr) -> Term:
        terms = sympy.Poly(cofactor, *letters.values()).terms()
        plus_first = sorted(terms, key=lambda term: int(term[1]) < 0)
        parts = [mul(number(int(c)), *map(power, letters, degrees)) for degrees, c in plus_first]
        return arithmetic.total(map(Monomial.of, parts)) if parts[1:] else parts[0]

    return [[written(cofactor) for cofactor in row] for row in adjugate.tolist()]

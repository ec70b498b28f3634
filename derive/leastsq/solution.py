"""The closed form of a small system. SymPy solves it, and finds the multipliers that lead there."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import combinations_with_replacement
from typing import TypeVar

import sympy

from derive.bridge import Glossary
from derive.leastsq.normal import System
from derive.steps.arithmetic import Arithmetic, Monomial
from derive.terms import Definition, Div, Relation, Term, add, mul

Item = TypeVar("Item")


class Elimination:
    """`multipliers[k]` times the equations gives `unknowns[k] · determinant = numerators[k]`."""

    def __init__(self, system: System) -> None:
        self.system, letters = system, system.problem.letters
        self._glossary = glossary = Glossary()
        matrix, right = (
            sympy.Matrix([[glossary.letter(entry) for entry in row] for row in rows])
            for rows in (system.matrix, [[entry] for entry in system.right])
        )
        adjugate, determinant = matrix.adjugate(), matrix.det()
        self.multipliers = [
            [self._written(entry, system.arithmetic) for entry in row] for row in adjugate.tolist()
        ]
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
        if self.cofactors:  # the solution fits a page only in their names
            adjugate = sympy.Matrix([list(map(glossary.letter, row)) for row in self.multipliers])
            determinant, tops = (adjugate * matrix)[0, 0], adjugate * right
        else:
            (solution,) = sympy.linsolve((matrix, right), sympy.symbols(f"x:{size}"))
            tops = [sympy.cancel(value * determinant) for value in solution]
        self.determinant = Definition(letters.take("DGH"), self._written(determinant))
        self.numerators = [self._written(top) for top in tops]

    def _written(self, polynomial: sympy.Expr, arithmetic: Arithmetic | None = None) -> Term:
        """In a textbook's order. A lone entry stays as it was written."""
        term = self._glossary.term(polynomial)
        if not polynomial.is_Add:
            return term
        parts = map(self._glossary.term, polynomial.as_ordered_terms())
        plus_first = sorted(map(Monomial.of, parts), key=lambda part: part.coefficient < 0)
        return (arithmetic or self.arithmetic).total(plus_first)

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
    def converse(self) -> list[Relation]:
        """Each equation, with the solution in place of the unknowns."""
        values = [Div(numerator, self.determinant.head) for numerator in self.numerators]
        return [
            Relation(add(*map(mul, values, row)), "=", right)
            for row, right in zip(self.system.matrix, self.system.right, strict=True)
        ]

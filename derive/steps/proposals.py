"""What SymPy proposes for a step: a derivative, or a sum of squares. The kernel checks its use."""

from itertools import permutations

import sympy

from derive.bridge import Glossary
from derive.kernel import differentiate
from derive.steps.arithmetic import Arithmetic, shape
from derive.terms import (
    ONE,
    TWO,
    Add,
    Div,
    Entry,
    Mean,
    Neg,
    Pow,
    Sum,
    Sym,
    Term,
    mul,
)

_SMOOTH = "ln log exp sqrt sin cos tan cot sec csc arcsin arccos arctan sinh cosh tanh erf".split()  # noqa: SIM905


def derivative(term: Term, variable: Sym | Entry) -> Term:
    """What does not vary goes to SymPy as a letter, and so comes back as it was written."""
    name = variable.name if isinstance(variable, Entry) else variable

    def is_closed(part: Term) -> bool:
        if name not in part.free:
            return bool(part.free)
        return isinstance(part.label, str) and part.label not in _SMOOTH

    glossary = Glossary(closed=is_closed)
    expr, total = glossary.expr(term), sympy.S.Zero
    for inner, letter in list(glossary.letters.items()):
        if name in inner.free and (outer := sympy.diff(expr, letter)) != 0:
            if isinstance(inner, Sum) and inner.over.index not in variable.free:
                slope: Term = Sum(inner.over, derivative(inner.body, variable))
            else:  # the variable itself, an entry of its column, or something with corners
                slope = differentiate(inner, variable)
            total += outer * (1 if slope == ONE else glossary.letter(slope))
    return glossary.term(total)


def sum_of_squares(term: Term, arithmetic: Arithmetic) -> Term | None:
    """A determinant such as n Σx² − (Σx)² as a multiple of Σ w (x − c)², by completing the square.

    The weight w and the column x are read off two of the sums, and SymPy finds the best c.
    """
    sums = {shape(part): part for part in term.walk() if isinstance(part, Sum)}
    if len(ranges := {total.over for total in sums.values()}) != 1:
        return None
    (rows,), glossary, c = ranges, Glossary(), sympy.Dummy()
    totals = {ONE: rows.upper} | {total.body: total for total in sums.values()}
    named = {glossary.expr(body): glossary.expr(total) for body, total in totals.items()}
    goal = glossary.expr(term)
    for weight, first in permutations(named, 2):
        column = first / weight
        if sympy.denom(column) != 1 or first * column not in named:
            continue
        spread = named[first * column] - 2 * c * named[first] + c**2 * named[weight]
        (centre,) = sympy.solve(sympy.diff(spread, c), c, check=False, simplify=False)
        factor = sympy.cancel(goal / spread.subs(c, centre))
        if factor.is_Add or not sympy.denom(factor).is_number:
            continue
        x, middle = arithmetic.times(glossary.term(column)), glossary.term(centre)
        if middle == Div(Sum(rows, x), rows.upper):
            middle = Mean(rows, x)
        squares = mul(glossary.term(weight), Pow(Add((x, Neg(middle))), TWO))
        return mul(glossary.term(factor), Sum(rows, squares))
    return None

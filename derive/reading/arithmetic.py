"""Products and quotients in one run, such as `a · b / c · d`, grouped by latex2sympy2.

It is shown only the operators, with a placeholder for each operand, so it cannot evaluate,
reorder or rename anything. Its answer for a pattern of operators serves every formula that has it.
It loads SymPy, so it is not asked about a run that has only one grouping.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any

from derive.terms import Div, Mul, Sym, Term, factors

_STRIDE = 4  # operators at a time: few patterns, and the parser's time and depth stay small
_PLACEHOLDERS = "ABCDE"


def product(operands: Sequence[Term]) -> Term:
    return operands[0] if len(operands) == 1 else Mul(tuple(operands))


def grouped(operands: Sequence[Term], operators: str) -> Term:
    """The operands with `·` or `/` between each two."""
    if "/" not in operators:
        return product(operands)
    if operators == "/":
        return Div(*operands)
    so_far = [operands[0]]
    for k in range(0, len(operators), _STRIDE):
        runs = [so_far, *([operand] for operand in operands[k + 1 : k + 1 + _STRIDE])]
        so_far = list(factors(_filled(_shape(operators[k : k + _STRIDE]), runs)))
    return product(so_far)


def _filled(shape: Term, runs: list[list[Term]]) -> Term:
    """The shape with a run of factors for each placeholder."""
    parts: list[Term] = []
    for part in factors(shape):
        if isinstance(part, Sym):
            parts += runs[_PLACEHOLDERS.index(part.base)]
        else:
            parts.append(part.rebuilt(_filled(child, runs) for child in part.children))
    return product(parts)


@cache
def _shape(operators: str) -> Term:
    from latex2sympy2 import LatexCalculator

    names = (rf"\variable{{{letter}}}" for letter in _PLACEHOLDERS)
    source = next(names) + "".join(sign + next(names) for sign in operators)
    return _term(LatexCalculator().parse(source.replace("·", r"\cdot")))


def _term(parsed: Any) -> Term:
    """SymPy has `a·b⁻¹` for a/b, and adds a hash to a placeholder's name."""
    if parsed.is_Symbol:
        return Sym(parsed.name[0])
    parts: list[Term] = []
    for factor in parsed.args:
        if factor.is_Pow:
            parts = [Div(product(parts), _term(factor.base))]
        else:
            parts.append(_term(factor))
    return product(parts)

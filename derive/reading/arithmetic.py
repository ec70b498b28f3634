"""Sums, differences, products and quotients, grouped by latex2sympy2.

It is shown only the operators, with a placeholder for each operand, so it cannot evaluate,
reorder or rename anything. Its answer for a pattern of operators serves every formula that has it.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any

from derive.terms import Add, Div, Mul, Neg, Sym, Term

_STRIDE = 4  # operators at a time: few patterns, and the parser's time and depth stay small
_PLACEHOLDERS = tuple(Sym(letter) for letter in "ABCDE")


def combine(operands: Sequence[Term], operators: str) -> Term:
    """The operands with one of `+-` or one of `·/` between each two, from left to right."""
    result = operands[0]
    for k in range(0, len(operators), _STRIDE):
        values = dict(
            zip(_PLACEHOLDERS, [result, *operands[k + 1 : k + 1 + _STRIDE]], strict=False)
        )
        shape = _shape(operators[k : k + _STRIDE])
        result = _filled(shape, values, bool(k))
    return result


def _filled(shape: Term, values: dict[Sym, Term], continued: bool) -> Term:
    """The shape with its operands. If the first is the result so far, it is not in brackets."""
    if isinstance(shape, Sym):
        return values[shape]
    first, *rest = (_filled(child, values, continued) for child in shape.children)
    joins = continued and shape.children[0] == _PLACEHOLDERS[0] and isinstance(shape, Add | Mul)
    return shape.rebuilt(
        [*(first.children if joins and type(first) is type(shape) else [first]), *rest]
    )


@cache
def _shape(operators: str) -> Term:
    if len(operators) == 1:  # nothing to group, and the parser takes half a second to load
        a, b = _PLACEHOLDERS[:2]
        return {"+": Add((a, b)), "-": Add((a, Neg(b))), "·": Mul((a, b)), "/": Div(a, b)}[
            operators
        ]
    from latex2sympy2 import LatexCalculator

    names = (rf"\variable{{{name.base}}}" for name in _PLACEHOLDERS)
    source = next(names) + "".join(sign + next(names) for sign in operators)
    return _term(LatexCalculator().parse(source.replace("·", r"\cdot")))


def _term(parsed: Any) -> Term:
    """SymPy has `(-1)·a` for −a and `a·b⁻¹` for a/b, and adds a hash to a placeholder's name."""
    if parsed.is_Symbol:
        return Sym(parsed.name[0])
    if parsed.is_Add:
        return Add(tuple(map(_term, parsed.args)))
    if parsed.args[0] == -1:
        return Neg(_term(parsed.args[1]))
    factors: list[Term] = []
    for factor in parsed.args:
        if factor.is_Pow:
            factors = [Div(product(factors), _term(factor.base))]
        else:
            factors.append(_term(factor))
    return product(factors)


def product(factors: Sequence[Term]) -> Term:
    return factors[0] if len(factors) == 1 else Mul(tuple(factors))

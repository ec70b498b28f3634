"""Products and quotients in one run, such as `a · b / c · d`, which group from the left."""

from collections.abc import Sequence

from derive.terms import Div, Mul, Term


def product(operands: Sequence[Term]) -> Term:
    return operands[0] if len(operands) == 1 else Mul(tuple(operands))


def grouped(operands: Sequence[Term], operators: str) -> Term:
    """The operands with `·` or `/` between each two."""
    run = [operands[0]]
    for operator, operand in zip(operators, operands[1:], strict=True):
        run = [Div(product(run), operand)] if operator == "/" else [*run, operand]
    return product(run)

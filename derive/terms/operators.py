"""The built-in functions and operators: what a `Call` may name."""

from typing import NamedTuple


class Operator(NamedTuple):
    """`arity` is the least number of arguments. Only where it says so below are there more."""

    topic: str
    arity: int


def _rows(topic: str, arity: int, names: str) -> dict[str, Operator]:
    return dict.fromkeys(names.split(), Operator(topic, arity))


OPERATORS = (
    _rows("numbers", 1, "ln exp sqrt abs sgn factorial sin cos tan cot sec csc")
    | _rows("numbers", 1, "arcsin arccos arctan sinh cosh tanh erf Phi")
    # log(x, base), root(x, degree), and Kronecker's delta(i, j).
    | _rows("numbers", 2, "log root binom max min delta")
    # An event is 1 where it holds and 0 elsewhere, so that `event = 1` states it.
    | _rows("events", 2, "= ≠ < ≤ > ≥ and or")
    | _rows("events", 1, "whole")
    # Further arguments of a moment, or of the probability of an event, are what it is given.
    | _rows("chance", 1, "E Var P")
    | _rows("chance", 2, "Cov Corr")
    # cases(value, event, value, event, …) may end in the value for "otherwise".
    # antiderivative(f, x) is ∫ f dx.
    | _rows("analysis", 2, "cases antiderivative")
    # exists(t) is 1 if an integral, a series, a limit or an extreme has a value, and 0 if not.
    | _rows("analysis", 1, "Gamma exists")
    # The norm is Euclid's or Frobenius's. diag takes a column, and identity a size.
    | _rows("matrices", 1, "transpose trace det norm diag identity")
    # ones(rows, columns). definiteness(A, B) is 1 if A − B is symmetric and positive definite,
    # 0 if it is only semidefinite, and −1 otherwise.
    | _rows("matrices", 2, "inner ones zeros definiteness")
    | _rows("matrices", 3, "element")
    # Core terms have these in place of A⁻¹ and of a product of any number of matrices.
    | _rows("matrices", 1, "inverse matmul")
)

# The functions of numbers, with their numbers of arguments.
FUNCTIONS = {name: row.arity for name, row in OPERATORS.items() if row.topic == "numbers"}

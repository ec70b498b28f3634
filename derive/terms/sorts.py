"""Whether a term is a number or a matrix, and of which shape.

This reads a shape off a term. That the parts fit is for the kernel to check.
"""

from functools import lru_cache

from derive.errors import Rejected
from derive.terms.nodes import (
    ONE,
    Add,
    At,
    Binder,
    Block,
    Call,
    Derivative,
    Div,
    Matrix,
    Mul,
    Neg,
    Num,
    Pow,
    Stack,
    Term,
)

Shape = tuple[Term, Term]
NUMBER: Shape = ONE, ONE


class SortError(Rejected):
    """The parts of a term do not fit each other."""


def shape(term: Term) -> Shape | None:
    """Rows and columns, or None for a number. A 1×1 matrix is a number."""
    return None if (found := sizes(term)) == NUMBER else found


@lru_cache(maxsize=1 << 16)
def sizes(term: Term) -> Shape:
    match term:
        case Matrix(_, rows, columns) | Call("ones" | "zeros", (rows, columns)):
            return rows, columns
        case Block(rows):
            return total([sizes(row[0])[0] for row in rows]), total([sizes(c)[1] for c in rows[0]])
        case Stack(over, body):
            return over.upper, sizes(body)[1]
        case Add(args):
            return sizes(args[0])
        case Neg(body) | Div(body) | Pow(body) | Binder(_, body) | At(body):
            return sizes(body)
        case Call("E" | "inverse", (body, *_)):
            return sizes(body)
        case Mul(args) | Call("matmul", args):
            found = [size for size in map(sizes, args) if size != NUMBER]
            return _product(found)
        case Call("transpose", (body,)):
            return sizes(body)[::-1]
        case Call("identity", (size,)):
            return size, size
        case Call("diag" | "Var", (body, *_)):
            return sizes(body)[0], sizes(body)[0]
        case Call("Cov", (left, right, *_)):
            return sizes(left)[0], sizes(right)[0]
        case Derivative(body, variables):
            return _derivative(sizes(body), [sizes(variable) for variable in variables])
    return NUMBER


def _product(factors: list[Shape]) -> Shape:
    """A run from a row to a column is a number, as the xᵀy of A xᵀy B is."""
    stack: list[Shape] = []
    for rows, columns in factors:
        if stack and stack[-1][1] == rows:
            rows = stack.pop()[0]
        if (rows, columns) != NUMBER:
            stack.append((rows, columns))
    return (stack[0][0], stack[-1][1]) if stack else NUMBER


def _derivative(body: Shape, variables: list[Shape]) -> Shape:
    """A number's gradient has its variable's shape. A column's rows stay rows in its Jacobian."""
    for size in variables:
        if body == NUMBER or size == NUMBER:
            body = size if body == NUMBER else body
        else:
            length = size[size[0] == ONE]
            body = (body[0], length) if body[1] == ONE else (length, body[1])
    return body


def total(parts: list[Term]) -> Term:
    """The sum of some sizes, with the numbers among them added up."""
    flat = [p for part in parts for p in (part.args if isinstance(part, Add) else (part,))]
    numbers = [p.value for p in flat if isinstance(p, Num)]
    flat = [p for p in flat if not isinstance(p, Num)]
    flat += [Num(sum(numbers[1:], numbers[0]))] if numbers else []
    return Add(tuple(flat)) if len(flat) > 1 else flat[0]


def element(matrix: Term, *places: Term) -> Term:
    """An entry of any matrix. That of a row or a column needs one subscript only."""
    if len(places) == 1:
        places = (ONE, *places) if sizes(matrix)[0] == ONE else (*places, ONE)
    return Call("element", (matrix, *places))

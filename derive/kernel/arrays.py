"""The values of matrices at a point, and of the numbers that are made from them."""

from __future__ import annotations

from functools import reduce
from operator import add, mul
from typing import TYPE_CHECKING, Any

from flint import arb_mat, fmpq, fmpq_mat

from derive.kernel import sorts
from derive.kernel.limits import Undefined, spend
from derive.terms import (
    Add,
    Block,
    Call,
    Div,
    Matrix,
    Mul,
    Neg,
    Stack,
    Sum,
    Term,
    number,
    shape,
)
from derive.terms.sorts import sizes

if TYPE_CHECKING:
    from derive.kernel.evaluation import Evaluator, Rows, Value

Array = Any  # fmpq_mat, or arb_mat where an entry is a ball


def measure(evaluator: Evaluator, term: Call, rows: Rows) -> Value:
    """The value of one of `sorts.MEASURES`."""
    if term.name == "matmul":
        return array(evaluator, term, rows)[0, 0]
    matrix = array(evaluator, term.args[0], rows)
    match term.name:
        case "trace":
            return sum((matrix[k, k] for k in range(1, matrix.nrows())), matrix[0, 0])
        case "det":
            return matrix.det()
        case "definiteness":
            return _definiteness(_joined(add, matrix, -array(evaluator, term.args[1], rows)))
    i, j = (evaluator.whole(place, rows) for place in term.args[1:])
    if not (1 <= i <= matrix.nrows() and 1 <= j <= matrix.ncols()):
        raise Undefined("the matrix has no such entry")
    return matrix[i - 1, j - 1]


def array(evaluator: Evaluator, term: Term, rows: Rows) -> Array:
    key = term, *[pair for pair in rows.items() if pair[0] in term.free]
    if key not in evaluator.arrays:
        evaluator.arrays[key] = _computed(evaluator, term, rows)
    return evaluator.arrays[key]


def _computed(evaluator: Evaluator, term: Term, rows: Rows) -> Array:
    def inner(part: Term) -> Array:
        return array(evaluator, part, rows)

    height, width = (evaluator.whole(size, rows) for size in sizes(term))
    if min(height, width) < 1:
        raise Undefined("a matrix has at least one row and one column")
    spend(10 + height * width * 2)
    match term:
        case Call("matmul", factors):
            return reduce(lambda a, b: _joined(mul, a, b), map(inner, factors))
        case _ if not shape(term):
            return _of([[evaluator.value(term, rows)]])
        case Add(args):
            return reduce(lambda a, b: _joined(add, a, b), map(inner, args))
        case Neg(body):
            return -inner(body)
        case Mul() | Div():
            factor, body = sorts.scaled(term)
            scale = evaluator.value(factor, rows)
            return _of([[scale * cell for cell in row] for row in inner(body).tolist()])
        case Sum(over, body):
            parts = (array(evaluator, body, one) for one in evaluator.each((over,), rows))
            return reduce(lambda a, b: _joined(add, a, b), parts, fmpq_mat(height, width))
        case Call("transpose", (body,)):
            return inner(body).transpose()
        case Call("inverse", (body,)):
            spend(height**3)
            if not abs(inner(body).det()) > 0:
                raise Undefined("the matrix has no inverse")
            try:
                return inner(body).inv()
            except ZeroDivisionError:
                raise Undefined("the matrix is too near to singular") from None
        case Stack(over, body):
            each = evaluator.each((over,), rows)
            return _of([array(evaluator, body, one).tolist()[0] for one in each])
        case Block(cells):
            strips = (zip(*(inner(cell).tolist() for cell in row), strict=True) for row in cells)
            return _of([sum(pieces, []) for strip in strips for pieces in strip])  # noqa: RUF017
    cell = sorts.named_entry if isinstance(term, Matrix) else sorts.entry
    places = [[(number(i + 1), number(j + 1)) for j in range(width)] for i in range(height)]
    return _of([[evaluator.value(cell(term, *at), rows) for at in row] for row in places])  # type: ignore[arg-type]


def _of(cells: list[list[Value]]) -> Array:
    exact = all(isinstance(cell, fmpq) for row in cells for cell in row)
    return (fmpq_mat if exact else arb_mat)(cells)


def _joined(operation: Any, a: Array, b: Array) -> Array:
    spend(a.nrows() * a.ncols() * b.ncols() // 4)
    return operation(a, b) if type(a) is type(b) else operation(arb_mat(a), arb_mat(b))


def _definiteness(matrix: Array) -> Value:
    """A symmetric matrix has no negative eigenvalue just where det(t + A) has no negative term."""
    if not isinstance(matrix, fmpq_mat):
        raise Undefined("balls cannot show that a matrix is symmetric")
    coefficients = (-matrix).charpoly().coeffs()
    if matrix != matrix.transpose() or min(coefficients) < 0:
        return fmpq(-1)
    return fmpq(int(coefficients[0] > 0))

"""When a square matrix is evidently symmetric and positive, from the way it is written."""

from __future__ import annotations

from functools import reduce
from typing import TYPE_CHECKING

from derive.kernel import sorts
from derive.kernel.evaluation import ANY, Signs
from derive.kernel.signs import NON_NEGATIVE, NULL, POSITIVE, plus, times
from derive.terms import (
    ONE,
    Add,
    Call,
    Div,
    Mul,
    Neg,
    Stack,
    Sum,
    Sym,
    Term,
    at_row,
    call,
    shape,
    substitute,
)

if TYPE_CHECKING:
    from derive.kernel.matrices import Matrices


def signs(matrices: Matrices, term: Term) -> Signs:
    """Of one of `sorts.MEASURES`: each has the sign of a semidefinite matrix that it measures."""
    match term:
        case Call("matmul"):
            return _congruence(matrices, term)
        case Call("trace", (body,)):
            return _definite(matrices, body)
        case Call("det", (body,)):
            return _definite(matrices, body, by_det=False)
        case Call("definiteness", (left, right)):
            is_zero = isinstance(right, Call) and right.name == "zeros"
            return _definite(matrices, left if is_zero else Add((left, Neg(right))))
    return ANY


def _definite(matrices: Matrices, term: Term, by_det: bool = True) -> Signs:
    """POSITIVE if it is positive definite, NON_NEGATIVE if semidefinite, and otherwise ANY."""
    algebra, found = matrices.algebra, ANY
    match term:
        case Call("matmul"):
            found = _congruence(matrices, term)
        case _ if not shape(term):
            found = algebra.evident(term)
        case Add(args):
            found = reduce(plus, (_definite(matrices, arg) for arg in args))
        case Mul() | Div():
            factor, body = sorts.scaled(term)
            scale = algebra.evident(factor)
            found = times(scale, _definite(matrices, body)) if scale <= NON_NEGATIVE else ANY
        case Sum(over):
            row = at_row(term, algebra.index(over, term.free))
            found = _definite(matrices, row) | NULL
        case Stack() if len(set(matrices.sizes(term))) == 1:
            i, j = matrices.tables.indices(*matrices.sizes(term), term.free)
            found = _of_moments(matrices, sorts.entry(term, i, j), i, j)
        case Call("identity"):
            found = POSITIVE
        case Call("transpose" | "inverse", (body,)):
            found = _definite(matrices, body)
        case Call("diag", (body,)):
            i, _ = matrices.tables.indices(*matrices.sizes(body), body.free)
            found = algebra.evident(sorts.entry(body, i, ONE))
    if found != POSITIVE and shape(term):
        poly, (size, _) = matrices.of(term), matrices.sizes(term)
        known = algebra.table.noted(matrices.measures.definiteness(poly, size))
        found = known if known <= NON_NEGATIVE and not found <= known else found
        if (
            by_det
            and found == NON_NEGATIVE
            and 0 not in algebra.signs(matrices.measures.det(poly, size))
        ):
            found = POSITIVE
    return POSITIVE if found == POSITIVE else NON_NEGATIVE if found <= NON_NEGATIVE else ANY


def _of_moments(matrices: Matrices, cell: Term, i: Term, j: Term) -> Signs:
    """The table of E[uᵢ uⱼ] is semidefinite, as is the mean of any matrix that is so."""
    if (
        cell.label != "E"
        or not isinstance(i, Sym)
        or any({i, j} & g.free for g in cell.children[1:])
    ):
        return ANY
    match cell.children[0]:
        case Mul((u, v)) if j not in u.free:
            inner = matrices.algebra.inner
            return NON_NEGATIVE if inner(substitute(u, {i: j})) == inner(v) else ANY
        case Call("element", (body, row, column)) if (row, column) == (i, j):
            if not {i, j} & body.free and matrices.sizes(body)[0] == matrices.sizes(body)[1]:
                return _definite(matrices, body) | NULL
    return ANY


def _congruence(matrices: Matrices, product: Call) -> Signs:
    """AᵀPA is semidefinite if P is, and definite if P is and AᵀA has an inverse."""
    factors, words = product.args, matrices.words
    for k in range(1, len(factors) // 2 + 1):
        left, middle, right = factors[:k], factors[k:-k], factors[-k:]
        outer, size = words.times(*map(matrices.of, right)), matrices.sizes(right[-1])[1]
        if matrices.sizes(left[-1])[1] != matrices.sizes(right[0])[0]:
            continue
        if words.times(*map(matrices.of, left)) == words.transposed(outer):
            if not middle:
                return NON_NEGATIVE
            inner = _definite(matrices, call("matmul", *middle) if middle[1:] else middle[0])
            if inner == POSITIVE:
                gram = matrices.measures.det(words.times(words.transposed(outer), outer), size)
                return NON_NEGATIVE if 0 in matrices.algebra.signs(gram) else POSITIVE
            if inner == NON_NEGATIVE:
                return inner
    return ANY

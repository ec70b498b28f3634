"""Whether a term is a number or a matrix, and of which shape.

This reads a shape off a term. That the parts fit is for the kernel to check.
"""

from collections import Counter
from collections.abc import Iterable
from fractions import Fraction
from functools import lru_cache

from derive.errors import Rejected
from derive.terms.nodes import (
    ONE,
    ZERO,
    Add,
    At,
    Binder,
    Block,
    Bound,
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


@lru_cache(maxsize=1 << 16)
def shape(term: Term) -> Shape | None:
    """Rows and columns, or None for a number. A 1×1 matrix is a number."""
    return None if (found := sizes(term)) == NUMBER else found


@lru_cache(maxsize=1 << 16)
def sizes(term: Term) -> Shape:
    match term:
        case Matrix(_, rows, columns) | Call("ones" | "zeros", (rows, columns)):
            return total([rows]), total([columns])
        case Block(rows):
            return total([sizes(row[0])[0] for row in rows]), total([sizes(c)[1] for c in rows[0]])
        case Stack(over, body):
            return total([over.upper]), sizes(body)[1]
        case Add(args) if args:
            return sizes(args[0])
        case Neg(body) | Div(body) | Pow(body) | Binder(_, body) | At(body):
            return sizes(body)
        case Call("E" | "inverse", (body, *_)):
            return sizes(body)
        case Mul(args) if args:
            last = runs(args)[-1]
            return sizes(last[0])[0], sizes(last[-1])[1]
        case Call("matmul", args):
            return sizes(args[0])[0], sizes(args[-1])[1]
        case Call("transpose", (body,)):
            return sizes(body)[::-1]
        case Call("identity", (size,)):
            return total([size]), total([size])
        case Call("diag" | "Var", (body, *_)):
            return sizes(body)[0], sizes(body)[0]
        case Call("Cov", (left, right, *_)):
            return sizes(left)[0], sizes(right)[0]
        case Bound(variables, inner, ()) if term.is_point:
            named = (t for t in Add(inner).walk() if isinstance(t, Matrix) and t.head in variables)
            return next(map(sizes, named), (Num(Fraction(len(variables))), ONE))
        case Derivative(body, variables):
            return _derivative(sizes(body), [sizes(variable) for variable in variables])
    return NUMBER


def runs(factors: Iterable[Term]) -> list[list[Term]]:
    """The factors of a product: the numbers among them, then the runs of matrices that fit.

    A run from a row to a column is a number too, as the xᵀy of A xᵀy B is.
    """
    numbers: list[list[Term]] = []
    stack: list[list[Term]] = []
    for factor in factors:
        if not shape(factor):
            numbers.append([factor])
            continue
        fits = stack and sizes(stack[-1][-1])[1] == sizes(factor)[0]
        run = [*stack.pop(), factor] if fits else [factor]
        (numbers if sizes(run[0])[0] == sizes(factor)[1] == ONE else stack).append(run)
    return numbers + stack


def _derivative(body: Shape, variables: list[Shape]) -> Shape:
    """A number's gradient has its variable's shape. A column's rows stay rows in its Jacobian."""
    for size in variables:
        if body == NUMBER or size == NUMBER:
            body = size if body == NUMBER else body
        else:
            length = size[size[0] == ONE]
            body = (body[0], length) if body[1] == ONE else (length, body[1])
    return body


def total(parts: Iterable[Term]) -> Term:
    """The sum of some sizes, in one spelling: n + 1 for 1 + n, and 2n for n + n."""
    weights: Counter[Term] = Counter()

    def collect(term: Term, weight: int) -> None:
        match term:
            case Add(args):
                for arg in args:
                    collect(arg, weight)
            case Neg(body):
                collect(body, -weight)
            case Num(value) if value.denominator == 1:
                weights[ONE] += weight * int(value)
            case Mul((Num(value), body)) if value.denominator == 1:
                collect(body, weight * int(value))
            case _:
                weights[term] += weight

    def multiple(term: Term, k: int) -> Term:
        size = Num(Fraction(abs(k)))
        whole = size if term == ONE else term if abs(k) == 1 else Mul((size, term))
        return whole if k > 0 else Neg(whole)

    for part in parts:
        collect(part, 1)
    ordered = sorted(weights, key=lambda term: (weights[term] < 0, term == ONE, str(term)))
    found = tuple(multiple(term, weights[term]) for term in ordered if weights[term])
    return Add(found) if found[1:] else found[0] if found else ZERO


def element(matrix: Term, *places: Term) -> Term:
    """An entry of any matrix. That of a row or a column needs one subscript only."""
    if len(places) == 1:
        places = (ONE, *places) if sizes(matrix)[0] == ONE else (*places, ONE)
    return Call("element", (matrix, *places))

"""Matrices as core terms: their abbreviations, their entries, and the check that sizes fit.

In a core term, matrices are multiplied by `matmul` alone, and a product has at most one factor
that is no number. A number is made of matrices only by one of `MEASURES`.
"""

from collections.abc import Callable
from functools import lru_cache
from itertools import pairwise

from derive.terms import (
    ONE,
    OPERATORS,
    ZERO,
    Add,
    Apply,
    Binder,
    Block,
    Call,
    Derivative,
    Div,
    Entry,
    Matrix,
    Mul,
    Neg,
    Partial,
    Pow,
    Range,
    SortError,
    Stack,
    Sum,
    Sym,
    Term,
    at_row,
    call,
    constant,
    fresh,
    number,
    shape,
    with_index,
)
from derive.terms.sorts import NUMBER, Shape, runs, sizes

MEASURES = {"matmul", "trace", "det", "element", "definiteness"}
CORE = MEASURES | {"transpose", "inverse", "diag", "identity", "ones", "zeros"}
MAX_POWER = 12
Cells = Callable[[Term, Term], Term]


def transposed(term: Term) -> Term:
    return call("transpose", term) if shape(term) else term


def scaled(term: Term) -> tuple[Term, Term]:
    """A core product, quotient or negative as a number, and the matrix that it multiplies."""
    (body,) = filter(shape, term.children)
    return term.rebuilt(ONE if shape(part) else part for part in term.children), body


def inner(a: Term, b: Term) -> Term:
    """The sum of the products of two core matrices' entries, as a core term."""
    return call("trace", call("matmul", call("transpose", a), b))


def gram(term: Term) -> Term:
    """The sum of the squares of its entries."""
    return call("trace", Mul((call("transpose", term), term)))


def table(size: Shape, cell: Cells, *others: Term) -> Term:
    """The matrix with these entries, whose indices are letters that the other terms lack."""
    taken = frozenset[Sym]().union(*(term.free for term in (*size, *others)))
    i = fresh(taken)
    j = fresh(taken | {i})
    rows, columns = size
    body = cell(ONE if rows == ONE else i, ONE if columns == ONE else j)
    body = body if columns == ONE else call("transpose", Stack(Range(j, ONE, columns), body))
    return body if rows == ONE else Stack(Range(i, ONE, rows), body)


def named_entry(matrix: Matrix, row: Term, column: Term) -> Term:
    """An entry of a named matrix. A function's has the row and the column as further arguments."""
    head = Entry(matrix.head, ()) if isinstance(matrix.head, Sym) else matrix.head
    places = (p for p, size in zip((row, column), sizes(matrix), strict=True) if size != ONE)
    return head.rebuilt((*head.children, *places))


def expansion(term: Term) -> Term | None:
    """What a term about matrices abbreviates, one level down."""
    match term:
        case Pow(Call("norm", (body,)), exponent) if (k := constant(exponent)) and k % 2 == 0:
            return Pow(gram(body), number(k / 2))
        case Call("norm", (body,)):
            return call("sqrt", gram(body))
        case Call("inner", (left, right)):
            _require(sizes(left) == sizes(right), term)
            return call("trace", Mul((call("transpose", left), right)))
        case Call("=" | "≠" as sign, (left, right)) if shape(left) or shape(right):
            _require(sizes(left) == sizes(right), term)
            return call(sign, gram(Add((left, Neg(right)))), ZERO)
        case Pow(base, exponent) if shape(base):
            k = constant(exponent)
            if not k or k.denominator > 1 or abs(k) > MAX_POWER:
                raise SortError(f"{term}: a matrix has only small whole powers")
            factors = (base if k > 0 else call("inverse", base),) * abs(int(k))
            return call("matmul", *factors) if factors[1:] else factors[0]
        case Call("E", (body, *given)) if shape(body):
            return table(sizes(term), lambda i, j: call("E", _at(body, i, j), *given), term)
        case Call("Var", (body, *given)) if shape(body):
            return call("Cov", body, body, *given)
        case Call("Cov", (u, v, *given)) if shape(u) or shape(v):
            _require(sizes(u)[1] == sizes(v)[1] == ONE, term)
            return table(
                sizes(term), lambda i, j: call("Cov", _at(u, i, ONE), _at(v, j, ONE), *given), term
            )
        case Derivative() if shape(term):
            return table(sizes(term), lambda i, j: _slope(term, i, j), term)
    return None


def _at(term: Term, row: Term, column: Term) -> Term:
    """An entry of a term as written. A name's entry is a name, so that it can be a variable."""
    if isinstance(term, Call) and term.name == "transpose":
        return _at(term.args[0], column, row)
    if isinstance(term, Matrix) and not isinstance(term.head, Apply):
        return named_entry(term, row, column)
    return call("element", term, row, column) if shape(term) else term


def _slope(term: Derivative, i: Term, j: Term) -> Term:
    """One entry of a gradient, or of a Jacobian or a Hessian, which have two vectors in them."""
    parts = list(term.children)
    arrays = [k for k, part in enumerate(parts) if shape(part)]
    if len(arrays) == 1:
        parts[arrays[0]] = _at(parts[arrays[0]], i, j)
    else:
        _require(len(arrays) == 2 and all(ONE in sizes(parts[k]) for k in arrays), term)
        places = (i, j) if sizes(parts[arrays[0]])[1] == ONE else (j, i)
        for k, place in zip(arrays, places, strict=True):
            is_column = sizes(parts[k])[1] == ONE
            parts[k] = _at(parts[k], *((place, ONE) if is_column else (ONE, place)))
    return term.rebuilt(parts)


def fitted(term: Term) -> Term:
    """A term whose children are core terms, checked, and nearer to a core term if it is none."""
    if isinstance(term, Matrix) and not shape(term):
        raise SortError(f"the sizes of {term} come to 1, so that it has no entries")
    arrays = [child for child in term.children if shape(child)]
    if not arrays and not isinstance(term, Stack | Block) and term.label not in CORE:
        return term
    match term:
        case Call("definiteness", (left, right)) if not arrays:
            return call("sgn", Add((left, Neg(right))))
        case Add(args) | Call("definiteness", args):
            _require(len(set(map(sizes, args))) == 1, term)
            _require(isinstance(term, Add) or _is_square(args[0]), term)
        case Mul(args) if len(arrays) > 1:
            return _product(runs(args))
        case Call("matmul", args):
            _require(all(sizes(a)[1] == sizes(b)[0] for a, b in pairwise(args)), term)
        case Call("transpose" | "trace" | "det" | "diag" | "element", (body, *_)) if not arrays:
            return body
        case Call("inverse", (body,)) if not arrays:
            return Div(ONE, body)
        case Call("trace" | "det" | "inverse", (body,)):
            _require(_is_square(body), term)
        case Call("diag", (body,)):
            _require(sizes(body)[1] == ONE, term)
        case Call("element", (body, row, column)):
            _require(arrays == [body], term)
            return entry(body, row, column)
        case Call("identity" | "ones" | "zeros") if sizes(term) == NUMBER:
            return ZERO if term.label == "zeros" else ONE
        case Block(rows):
            _require(all(len({sizes(cell)[0] for cell in line}) == 1 for line in rows), term)
            _require(len({tuple(sizes(cell)[1] for cell in line) for line in rows}) == 1, term)
            return term if term.children[1:] else term.children[0]
        case Stack(over, body):
            _require(over.lower == ONE == sizes(body)[0] and arrays in ([], [body]), term)
            _require(over.index not in sizes(body)[1].free, term)
            return at_row(term, ONE) if over.upper == ONE else term
        case Sum(over, body):
            _require(arrays == [body] and all(over.index not in s.free for s in sizes(body)), term)
        case Div(_, bottom):
            _require(not shape(bottom), term)
        case Call(name, args) if name not in CORE:
            given = OPERATORS[name].topic == "chance"  # a moment may be given a matrix
            _require(given and not any(map(shape, args[: OPERATORS[name].arity])), term)
        case Partial(_, args, by, subscripts):
            _require(subscripts == 2 * sum(bool(shape(args[k])) for k in by), term)
        case Matrix(Partial(_, args, by, subscripts)):
            _require(not subscripts and not any(shape(args[k]) for k in by), term)
        case Neg() | Mul() | Call("transpose") | Apply() | Matrix(Apply()):
            pass
        case _:
            _require(not arrays, term)
    return term


def _product(groups: list[list[Term]]) -> Term:
    parts = [call("matmul", *group) if group[1:] else group[0] for group in groups]
    if sum(bool(shape(part)) for part in parts) > 1:
        first, second = [part for part in parts if shape(part)][:2]
        raise SortError(f"the sizes of {first} and {second} do not fit in a product")
    return Mul(tuple(parts)) if parts[1:] else parts[0]


def _is_square(term: Term) -> bool:
    return len(set(sizes(term))) == 1


def _require(fits: object, term: Term) -> None:
    if not fits:
        raise SortError(f"the sizes in {term} do not fit")


@lru_cache(maxsize=1 << 12)
def entry(core: Term, row: Term, column: Term) -> Term:
    """An entry of a core term, worked out as far as it needs no product or inverse."""

    def inside(part: Term) -> Term:
        return entry(part, row, column)

    match core:
        case _ if not shape(core):
            return core
        case Matrix() if ONE in sizes(core):
            return named_entry(core, row, column)
        case Add() | Neg() | Mul() | Div():
            return core.mapped(inside)
        case Stack():
            return entry(at_row(core, row), ONE, column)
        case Binder(over):
            safe = with_index(core, fresh(core.free | row.free | column.free | {over.index}))
            return Sum(safe.over, inside(safe.body))
        case Call("transpose", (body,)):
            return entry(body, column, row)
        case Call("identity"):
            return call("delta", row, column)
        case Call("diag", (body,)):
            return Mul((call("delta", row, column), entry(body, row, ONE)))
        case Call("ones" | "zeros" as name):
            return ONE if name == "ones" else ZERO
    return call("element", core, row, column)

"""Terms that the search has made, put as a person would write them."""

from collections import Counter

from derive.kernel.meaning import pack, unpack
from derive.terms import (
    ONE,
    TWO,
    ZERO,
    Add,
    Binder,
    Bound,
    Call,
    Div,
    Entry,
    Matrix,
    Mul,
    Neg,
    Num,
    Pow,
    Product,
    Range,
    Relation,
    Stack,
    Sum,
    Sym,
    Term,
    add,
    call,
    div,
    factors,
    fresh,
    mul,
    neg,
    power,
    rewrite,
    with_index,
)
from derive.terms.analysis import renamed


def readable(relation: Relation) -> Relation:
    rows, sides = unpack(_lettered(pack(relation), relation.free), len(relation.rows))
    left, right = (rewrite(side, _tidied) for side in sides.children)
    return Relation(left, relation.op, right, rows)


def plain(term: Term) -> Term:
    return rewrite(_lettered(term, term.free), _tidied)


def _lettered(term: Term, taken: frozenset[Sym]) -> Term:
    """With ordinary letters for the indices, none of which hides another."""
    if isinstance(term, Binder):
        moved = with_index(term, fresh(taken))
        return type(term)(moved.over, _lettered(moved.body, taken | {moved.over.index}))
    if isinstance(term, Bound):
        letters: list[Sym] = []
        for x in term.variables:
            letters.append(x if x.base.isalpha() else fresh({*taken, *letters}, "xtuvw"))
        term, taken = renamed(term, tuple(letters)), taken.union(letters)
    return term.rebuilt(_lettered(child, taken) for child in term.children)


def _place(vector: Term) -> Term | None:
    """The place of the 1 in a unit vector."""
    match vector:
        case Call("transpose", (column,)):
            return _place(column)
        case Stack(over, Call("delta", (Add((a, b)), zero))) if zero == ZERO:
            return next((neg(v) for u, v in ((a, b), (b, a)) if u == over.index), None) or next(
                (v for u, v in ((a, b), (b, a)) if u == Neg(over.index)), None
            )
    return None


def _column(cell: Term, over: Range) -> Term | None:
    """The vector that has this entry in each row, if it plainly is one."""
    match cell:
        case Entry(name, (index,)) if index == over.index:
            return Matrix(name, over.upper, ONE)
        case Call("element", (vector, index, one)) if (index, one) == (over.index, ONE):
            return vector
        case Call("E", (body, *given)) if inner := _column(body, over):
            return call("E", inner, *given)
        case Add() | Neg() if all(parts := [_column(part, over) for part in cell.children]):
            return cell.rebuilt(filter(None, parts))
    return None


def _tidied(term: Term) -> Term:
    """Without the zeros, ones and repeated factors that the search leaves in."""
    match term:
        case Stack(over, Call("E", (body, *given))) if column := _column(body, over):
            return call("E", column, *given)
        case Stack(over, Call("transpose", (Stack(across, Call("E", (Mul((a, b)), *given))),))):
            for u, v in ((a, b), (b, a)):
                if (left := _column(u, over)) and (right := _column(v, across)):
                    return call("E", Mul((left, call("transpose", right))), *given)
        case Add(args):
            return add(*args)
        case Mul((Div(Num() as top, Num() as bottom), *others)):
            return div(_tidied(Mul((top, *others))), bottom)
        case Mul(args):
            product = mul(*args)
            return mul(*(power(factor, k) for factor, k in Counter(factors(product)).items()))
        case Div(top, bottom):
            return div(top, bottom)
        case Pow(base, exponent) if exponent in (ONE, Div(ONE, TWO)):
            return base if exponent == ONE else call("sqrt", base)
        case Product(over, body) if body == over.index and over.lower == ONE:
            return call("factorial", over.upper)
        case Sum(_, body) if body == ZERO:
            return ZERO
        case Sum(over, body) if body == ONE == over.lower:
            return over.upper
        case Call("matmul", (first, *middle, last)) if (i := _place(first)) or _place(last):
            inside, j = [*[first] * (not i), *middle, *[last] * (not _place(last))], _place(last)
            whole = call("matmul", *inside) if inside[1:] else inside[0] if inside else term
            return call("element", whole, i or ONE, j or ONE) if inside else term
        case Call("abs", (Call("abs") | Num() as inner,)):
            return inner
    return term

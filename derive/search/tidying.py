"""Terms that the search has made, put as a person would write them."""

from collections import Counter

from derive.kernel.meaning import pack, unpack
from derive.terms import (
    ONE,
    TWO,
    ZERO,
    Add,
    Binder,
    Call,
    Div,
    Mul,
    Num,
    Pow,
    Relation,
    Sum,
    Sym,
    Term,
    add,
    call,
    div,
    factors,
    fresh,
    mul,
    power,
    rewrite,
    with_index,
)


def readable(relation: Relation) -> Relation:
    rows, sides = unpack(_lettered(pack(relation), relation.free), len(relation.rows))
    left, right = (rewrite(side, _tidied) for side in sides.children)
    return Relation(left, relation.op, right, rows)


def plain(term: Term) -> Term:
    return rewrite(_lettered(term, term.free), _tidied)


def _lettered(term: Term, taken: frozenset[Sym]) -> Term:
    """With ordinary letters for the indices, none of which hides another."""
    if isinstance(term, Binder):
        renamed = with_index(term, fresh(taken))
        return type(term)(renamed.over, _lettered(renamed.body, taken | {renamed.over.index}))
    return term.rebuilt(_lettered(child, taken) for child in term.children)


def _tidied(term: Term) -> Term:
    """Without the zeros, ones and repeated factors that the search leaves in."""
    match term:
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
        case Sum(_, body) if body == ZERO:
            return ZERO
        case Sum(over, body) if body == ONE == over.lower:
            return over.upper
        case Call("abs", (Call("abs") | Num() as inner,)):
            return inner
    return term

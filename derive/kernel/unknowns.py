"""Unknown functions: those that are applied but never defined.

Such a function stands for any smooth function of the numbers and matrices that it is given. Its
derivatives are unknown functions too. A point gives it a formula, such as a polynomial.
"""

from collections.abc import Iterable

from derive.kernel.limits import Rejected
from derive.kernel.sorts import named_entry
from derive.terms import (
    ONE,
    Add,
    Apply,
    Call,
    Div,
    Entry,
    Integral,
    Matrix,
    Mul,
    Neg,
    Num,
    Partial,
    Pow,
    Statement,
    Sum,
    Sym,
    Term,
    shape,
)
from derive.terms.analysis import infinite

_ENTIRE = {"exp", "sin", "cos", "arctan", "erf"}


def slots(count: int) -> tuple[Sym, ...]:
    """The letters for a function's arguments in the formula that a point gives it."""
    return tuple(Sym("□", str(k)) for k in range(count))


def cell(term: Apply) -> Apply:
    """The key under which a point holds the function's formula."""
    return Apply(term.name, slots(len(term.own)))


def applications(*items: Term | Statement) -> list[Apply]:
    """Each use of a function. One whose value is a matrix is stood for by its first entry."""
    parts = (part for item in items for part in item.walk())
    entries = (named_entry(t, ONE, ONE) if isinstance(t, Matrix) else t for t in parts)
    return list(dict.fromkeys(term for term in entries if isinstance(term, Apply)))


def places(term: Partial) -> list[tuple[int, tuple[Term, ...]]]:
    """Each argument that it is differentiated by, with the row and column if that is a matrix."""
    rest = iter(term.args[len(term.own) :])
    return [(k, (next(rest), next(rest)) if shape(term.args[k]) else ()) for k in term.by]


def by_one_more(term: Apply, k: int, *entry: Term) -> Partial:
    """The derivative by an argument, or by one entry of it."""
    pairs = [*(places(term) if isinstance(term, Partial) else ()), (k, entry)]
    pairs.sort(key=lambda pair: pair[0])
    rows = [row for _, own in pairs for row in own]
    return Partial(term.name, (*term.own, *rows), tuple(k for k, _ in pairs), len(rows))


def is_entire(term: Term, names: Iterable[Sym]) -> bool:
    """Whether a core term is visibly defined and smooth for all real values of these names."""
    names = frozenset(names)
    match term:
        case _ if isinstance(term, Sym) or term.free.isdisjoint(names):
            return True
        case Entry(_, rows):
            return all(names.isdisjoint(row.free) for row in rows)
        case Add(args) | Mul(args) | Apply(_, args):
            return all(is_entire(arg, names) for arg in args)
        case Neg(arg):
            return is_entire(arg, names)
        case Call(name, (arg,)):
            return name in _ENTIRE and is_entire(arg, names)
        case Div(top, bottom):
            return bottom.free.isdisjoint(names) and is_entire(top, names)
        case Pow(base, Num(exponent)):
            return exponent.denominator == 1 and is_entire(base, names)
        case Sum(over, body):
            return names.isdisjoint(over.lower.free | over.upper.free) and is_entire(body, names)
        case Integral(variables, (body,), ends) if not any(map(infinite, ends)):
            return all(is_entire(t, names) for t in ends) and is_entire(body, {*names, *variables})
    return False


def require_formula(head: Apply, formula: Term) -> None:
    """What a point gives a function is smooth everywhere, and reads nothing but its arguments."""
    letters = slots(len(head.args))
    closed = all(t in letters or not isinstance(t, Apply) for t in formula.walk())
    if head != cell(head) or not (closed and formula.free <= set(letters)):
        raise Rejected(f"{head.name} has to be given a formula in its arguments alone")
    if not is_entire(formula, letters):
        raise Rejected(f"{head.name} has to be given a smooth formula")

"""A bare log is the natural one beside an exponential or in calculus, if no ln is written."""

from collections.abc import Sequence

from derive.terms import LOG_BASE, Call, Derivative, E, Integral, Pow, Statement, Term


def are_natural(statements: Sequence[Statement]) -> bool:
    if not any(LOG_BASE in statement.free for statement in statements):
        return False
    parts = [part for statement in statements for part in statement.walk()]
    has_both = any(part.label == "ln" or part == Call("log", (E, LOG_BASE)) for part in parts)
    return not has_both and any(map(_suggests_e, parts))


def _suggests_e(term: Term) -> bool:
    is_exponential = term.label == "exp" or (isinstance(term, Pow) and term.base == E)
    return is_exponential or isinstance(term, Derivative | Integral)


def as_natural(term: Term) -> Term:
    return Call("ln", term.children[:1]) if term.children[1:] == (LOG_BASE,) else term

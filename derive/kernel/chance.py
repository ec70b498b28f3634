"""What variances, covariances and probabilities mean, and where nothing random may stand.

The one core operator is `E(body, *conditions)`. A name is random or fixed, a relation between
random terms holds almost surely, and every moment is finite.
"""

from collections.abc import Iterable
from functools import lru_cache

from derive.kernel.limits import Rejected
from derive.terms import TWO, Add, Call, Data, Definition, Div, Mul, Neg, Pow, Sym, Term, call, mul
from derive.terms.chance import conditions, is_event, is_moment, is_random


def expected(body: Term, given: Iterable[Term] = ()) -> Term:
    return Call("E", (body, *given))


def _centred(body: Term, given: Iterable[Term]) -> Term:
    return Add((body, Neg(expected(body, given))))


def expansion(moment: Call) -> Term | None:
    """What a moment of numbers abbreviates, or None if its head is core."""
    given = conditions(moment)
    match moment:
        case Call("E", (body, *_)) if events := [term for term in given if is_event(term)]:
            # The average over the outcomes at which the events happen.
            others, weight = [term for term in given if term not in events], mul(*events)
            return Div(expected(Mul((body, weight)), others), expected(weight, others))
        case Call("P", (event, *_)):
            return expected(event, given)
        case Call("Var", (x, *_)):
            return expected(Pow(_centred(x, given), TWO), given)
        case Call("Cov", (x, y, *_)):
            return expected(Mul((_centred(x, given), _centred(y, given))), given)
        case Call("Corr", (x, y, *_)):
            spreads = (call("sqrt", call("Var", side, *given)) for side in (x, y))
            return Div(call("Cov", x, y, *given), Mul(tuple(spreads)))
    return None


@lru_cache(maxsize=1 << 14)
def has_moment(term: Term) -> bool:
    return is_moment(term) or any(map(has_moment, term.children))


def has_chance(term: Term) -> bool:
    """Whether it needs a probability space to have a value."""
    return any(name.random for name in term.free) or has_moment(term)


def require_fixed(term: Term, role: str) -> None:
    if is_random(term):
        raise Rejected(f"{term} is random, and cannot {role}")


def require_sorted(given: Definition | Data) -> None:
    """What is proved of a fixed name comes to be used of its value, so that has to be fixed too."""
    if isinstance(given, Data):
        for term in (given.name, *given.values):
            require_fixed(term, "be data")
    elif not isinstance(given.name, Sym):
        raise Rejected(f"{given.head} is no name, and cannot be defined")
    elif not given.name.random:
        require_fixed(given.body, f"define the fixed {given.name}")

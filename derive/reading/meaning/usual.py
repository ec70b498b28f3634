"""The functions that a text may use with no formula, where a step writes one out."""

from collections.abc import Iterator, Sequence

from derive.reading.conventions import RANDOM
from derive.reading.copying import replace
from derive.reading.names.scope import Scope
from derive.terms import (
    ONE,
    TWO,
    ZERO,
    Add,
    Apply,
    Definition,
    Derivative,
    Div,
    E,
    Entry,
    Law,
    Mul,
    Neg,
    Pow,
    Relation,
    Statement,
    Sum,
    Sym,
    Term,
    call,
    fresh,
    sub,
)

_LOGISTIC = Sym("σ")
_A, _B = (Sym(letter, sup="arg") for letter in "ab")


def usual_functions(
    claims: Sequence[Relation], givens: Sequence[Statement], known: frozenset[Sym], scope: Scope
) -> list[Statement]:
    """A given for each. The givens explain the `known` names."""
    used = frozenset[Sym]().union(*(given.free for given in givens))
    sides = [set(side.walk()) for claim in claims for side in (claim.left, claim.right)]
    names = frozenset[Sym]().union(*(claim.free for claim in claims))
    changed = set[Term]().union(*sides) - set.intersection(*sides) if sides else ()
    found = (_meaning(part, names, scope) for part in changed if _head(part) not in used)
    return [
        *_logistic(claims, known),
        *_standard(claims, known),
        *sorted(set(filter(None, found)), key=str),
    ]


def _head(term: Term) -> Term:
    return term.name if isinstance(term, Apply | Entry) else term


def _meaning(term: Term, names: frozenset[Sym], scope: Scope) -> Statement | None:
    match term:
        case Apply(Sym("norm", "1"), (Sym(base) as name,)) if base.islower():
            entry = Entry(replace(name, bold=False), (index := fresh([name]),))
            return Relation(term, "=", Sum(scope.rows(index, entry), call("abs", entry)))
        case Apply(Sym("C", ""), (_, _)):
            return Definition(Apply(term.name, (_A, _B)), call("binom", _A, _B))
        case Apply(Sym("B" | "Beta", ""), (_, _)):
            a, b, both = (call("Gamma", value) for value in (_A, _B, Add((_A, _B))))
            return Definition(Apply(term.name, (_A, _B)), Div(Mul((a, b)), both))
        case Apply(Sym("M", below), (_,)) if below.isupper() and Sym(below) in names:
            mean = call("E", Pow(E, Mul((_A, Sym(below)))))
            return Definition(Apply(term.name, (_A,)), mean)
        case Apply(Sym("F", below, "", ""), (_,)) if variable := _distributed(below, names, scope):
            return Definition(Apply(term.name, (_A,)), call("P", call("≤", variable, _A)))
        case Apply(Sym("ReLU" | "relu" | "ReLu"), (_,)):
            return Definition(Apply(term.name, (_A,)), call("max", ZERO, _A))
        case Apply(Sym("MSE"), (Sym(accent="hat") as name,)):
            return Definition(term, call("E", Pow(sub(name, replace(name, accent="")), TWO)))
        case Sym("Bias" | "bias", below):
            for name in (name for name in names if name.accent == "hat" and str(name) == below):
                return Definition(term, sub(call("E", name), replace(name, accent="")))
    return None


def _distributed(below: str, names: frozenset[Sym], scope: Scope) -> Sym | None:
    """The variable of `F_X`, or the only one that a bare F could be of."""
    variables = [name for name in names if str(name) in RANDOM and below in ("", name.base)]
    return variables[0] if len(variables) == 1 and "arrays" not in scope.habits else None


def _standard(claims: Sequence[Relation], known: frozenset[Sym]) -> Iterator[Law]:
    """A Z that is only compared with numbers has the standard normal law."""
    chances = (part for claim in claims for part in claim.walk() if part.label == "P")
    names = frozenset[Sym]().union(*(chance.free for chance in chances))
    if names in ({Sym("Z")}, {Sym("z")}) and known.isdisjoint(names):
        yield Law(next(iter(names)), "N", (ZERO, ONE))


def _logistic(claims: Sequence[Relation], known: frozenset[Sym]) -> Iterator[Definition]:
    """σ(z), where a step turns it into something else."""
    sides = [list(side.walk()) for claim in claims for side in (claim.left, claim.right)]
    calls = [{t for t in side if isinstance(t, Apply) and t.name == _LOGISTIC} for side in sides]
    every = set[Apply]().union(*calls)
    slopes = [t.body for side in sides for t in side if isinstance(t, Derivative)]
    is_changed = any(own != every for own in calls) or any(_LOGISTIC in t.free for t in slopes)
    is_plain = all(len(t.args) == 1 for t in every) and not any(_LOGISTIC in s for s in sides)
    if every and is_changed and is_plain and _LOGISTIC not in known:
        z = Sym("z", sup="arg")
        yield Definition(Apply(_LOGISTIC, (z,)), Div(ONE, Add((ONE, Pow(E, Neg(z))))))

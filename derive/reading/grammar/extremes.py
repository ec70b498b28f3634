"""`\\max_i x_i` as a new name, with two givens: no row exceeds it, and some row equals it."""

from collections.abc import Iterator
from itertools import count
from typing import ClassVar

from derive.reading.copying import replace
from derive.reading.limits import Unreadable
from derive.reading.names.scope import Scope
from derive.terms import (
    ZERO,
    Apply,
    At,
    Binder,
    Derivative,
    Entry,
    Op,
    Product,
    Relation,
    Statement,
    Sym,
    Term,
    fresh,
    rewrite,
    sub,
    with_index,
)


class Extreme(Binder):
    """It never leaves the reader."""

    word: ClassVar[str]
    bound: ClassVar[Op]


class Greatest(Extreme):
    word, bound = "max", "≥"


class Least(Extreme):
    word, bound = "min", "≤"


def without_extremes(
    claims: list[Relation], givens: list[Statement], scope: Scope
) -> tuple[list[Relation], list[Statement]]:
    parts = [part for statement in (*claims, *givens) for part in statement.walk()]
    if not any(isinstance(part, Extreme) for part in parts):
        return claims, givens
    taken, names, meanings = {n for part in parts for n in part.free}, dict[Term, Sym](), []
    varies = any(isinstance(part, Derivative | At | Apply) for part in parts)

    def named(term: Term) -> Term:
        if not isinstance(term, Extreme):
            return term
        # A name stands for one number, so it cannot follow a row, an argument or a variable.
        if varies or not term.free.isdisjoint(map(Sym, scope.indices)):
            others = "a second index, a derivative or a defined function"
            raise Unreadable(f"a {term.word} over rows is not read beside {others}")
        if (key := with_index(term, fresh(term.free))) not in names:
            name = names[key] = fresh({*taken, *names.values()}, _wishes(term))
            meanings.append(Relation(name, term.bound, term.body, (term.over,)))
            meanings.append(Relation(Product(term.over, sub(name, term.body)), "=", ZERO))
        return names[key]

    def renamed(said: Relation) -> Relation:
        return replace(said, left=rewrite(said.left, named), right=rewrite(said.right, named))

    claims = list(map(renamed, claims))
    givens = [renamed(given) if isinstance(given, Relation) else given for given in givens]
    return claims, [*givens, *meanings]


def _wishes(extreme: Extreme) -> Iterator[str]:
    if isinstance(extreme.body, Entry):
        yield f"{extreme.body.name.base}_{extreme.word}"
    yield from (f"{extreme.word}_{k}" for k in count(1))

"""A sum of terms that are never negative is zero only if each of them is."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from derive.kernel import Context, Rejected, Theorem, rules
from derive.search.squares import row_bound
from derive.terms import ZERO, Add, Call, Div, Mul, Pow, Relation, Sum, Term

if TYPE_CHECKING:
    from derive.search.prover import Prover


def parts_vanish(prover: Prover, zero: Theorem) -> Iterator[Theorem | None]:
    """From `term = 0`, where the term is evidently never negative, the same for its parts."""
    for part in _parts(zero.statement.left):
        with suppress(Rejected):
            yield (theorem := _or_else(prover.context, part, zero))
            prover.context.learn(theorem)
            for inner in _parts(part.body) if isinstance(part, Sum) else ():
                with suppress(Rejected):
                    assert isinstance(part, Sum)
                    each = Relation(inner, "=", ZERO, (part.over,))
                    yield prover.every_row(each, partial(_in_one_row, part))


def _parts(term: Term) -> Iterator[Term]:
    """What might make the term positive."""
    match term:
        case Add(args) | Mul(args):
            for arg in args:
                yield from _parts(arg)
        case Div(top, _):
            yield from _parts(top)
        case Pow(base, _) | Call("abs", (base,)):
            yield base
        case _ if term.free:
            yield term


def _in_one_row(total: Sum, prover: Prover, statement: Relation, row: Term) -> Theorem:
    return _or_else(prover.context, statement.left, row_bound(prover.context, total, row))


def _or_else(context: Context, part: Term, clash: Theorem) -> Theorem:
    """The part is zero, since otherwise the theorem would be false."""
    if 0 not in context.algebra.evident(part):
        raise Rejected("this part is never zero")
    statement = Relation(part, "=", ZERO)
    vanishes = rules.assumption(context.given(statement), statement)
    otherwise = rules.absurd(context.given(Relation(part, "≠", ZERO)), statement, clash)
    return rules.cases(context, statement, part, [("=", vanishes), ("≠", otherwise)])

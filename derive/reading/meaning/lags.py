"""A text's operators on a time series: `Δyₜ`, and a polynomial in the lag operator L or B."""

from collections.abc import Sequence
from functools import partial

from derive.reading.copying import replace
from derive.reading.grammar.rows import as_claimed, relate, rewritten
from derive.reading.names.scope import Scope
from derive.terms import (
    ONE,
    Add,
    Entry,
    Mul,
    Neg,
    Num,
    Pow,
    Relation,
    Statement,
    Sym,
    Term,
    constant,
    rewrite,
    sub,
    substitute,
)
from derive.terms.sorts import total

_TIME = Sym("t")
_LAGS = frozenset(map(Sym, "LB"))
_MOST = 4  # the highest power of a polynomial that is worked out


def without_lags(
    claims: list[Relation], givens: Sequence[Statement], scope: Scope
) -> list[Relation]:
    """Only where a claim also writes an earlier row, and no given speaks of the operator."""
    rows = (row for c in claims for t in c.walk() if isinstance(t, Entry) for row in t.args)
    if not any(isinstance(row, Add) and _TIME in row.free for row in rows):
        return claims
    known = frozenset[Sym]().union(*(given.free for given in givens))
    worked = [rewritten(claim, partial(_worked_out, known)) for claim in claims]
    is_left = any(claim.free & (_LAGS - known) for claim in worked)
    is_carried = any(claim.left.free & claim.right.free & _LAGS for claim in claims)
    if worked == claims or is_left or is_carried or scope.choices.second("usual"):
        return claims
    return [as_claimed(relate(c.left, c.op, c.right, scope), scope) for c in worked]


def _worked_out(known: frozenset[Sym], term: Term) -> Term:
    match term:
        case Entry(name, (row,)) if name.base[0] == "Δ" and name.base[1:] and name not in known:
            level = Entry(replace(name, base=name.base[1:]), (row,))
            return sub(level, _earlier(level, ONE)) if _TIME in row.free else term
        case Mul((*before, series)) if _TIME in series.free and series.free.isdisjoint(_LAGS):
            operator = Mul(tuple(before)) if before[1:] else before[0]
            is_lagged = operator.free & (_LAGS - known) and _TIME not in operator.free
            return _applied(operator, series) if is_lagged else term
    return term


def _applied(operator: Term, series: Term) -> Term:
    """Whatever is no polynomial stays a factor."""
    match operator:
        case Sym() if operator in _LAGS:
            return _earlier(series, ONE)
        case Pow(base, steps) if base in _LAGS:
            return _earlier(series, steps)
        case Pow(base, Num() as power) if constant(power) in range(2, _MOST + 1):
            return _applied(Mul((base,) * int(power.value)), series)
        case Neg(inner):
            return Neg(_applied(inner, series))
        case Add(summands):
            return Add(tuple(_applied(summand, series) for summand in summands))
        case Mul(factors):
            for factor in reversed(factors):
                series = _applied(factor, series)
            return series
    return series if operator == ONE else Mul((operator, series))


def _earlier(series: Term, steps: Term) -> Term:
    def tidied(term: Term) -> Term:
        return term.rebuilt(total([row]) for row in term.args) if isinstance(term, Entry) else term

    return rewrite(substitute(series, {_TIME: sub(_TIME, steps)}), tidied)

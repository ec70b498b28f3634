"""What a claim about random variables may take for granted without saying so."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import combinations

from derive.errors import DeriveError
from derive.kernel import Context, Counterexample, budget, has_moment, name_of
from derive.search import Proof, decide
from derive.search.prover import Prover
from derive.terms import (
    ONE,
    TWO,
    ZERO,
    Binder,
    Entry,
    Given,
    Independent,
    Law,
    Matrix,
    Mul,
    Neg,
    Pow,
    Range,
    Relation,
    Sym,
    Term,
    call,
    constant,
    shape,
    sub,
    subterms,
)
from derive.terms.chance import is_random
from derive.terms.sorts import sizes

WORK = 1_000_000
MAX_VARIABLES = 4
Assumption = tuple[list[Given], str]


def missing_assumption(statement: Relation, context: Context) -> str | None:
    """The weakest usual assumption under which the claim is proved, in words."""
    with suppress(DeriveError), budget(WORK, 10):
        for givens, words in _assumptions(statement, context):
            with suppress(DeriveError), budget(WORK // 3):
                wider = context.given(*givens)
                if Prover(wider).show(statement, 0) and isinstance(decide(statement, wider), Proof):
                    return f"it holds if {words}"
    return None


def _assumptions(statement: Relation, context: Context) -> Iterator[Assumption]:
    core = context.meaning.relation(statement)
    if not any(map(has_moment, core.terms)):
        return
    arrays = {m.name: m for m in subterms(Matrix, statement, core) if is_random(m)}
    names = [t for t in subterms(Sym, core) if t.random and t not in arrays]
    vectors = [m for m in arrays.values() if m.name in core.free and m.columns == ONE]
    wholes: list[Term] = [*names, *vectors][:MAX_VARIABLES]
    columns = {e.name: (e, over) for e, over in _columns(core) if e.name not in arrays}
    pairs = list(combinations(wholes, 2))
    for u, v in pairs:
        yield [_vanishes(call("Cov", u, v))], f"{u} and {v} are uncorrelated"
    if pairs[1:]:
        yield [_vanishes(call("Cov", *pair)) for pair in pairs], f"{_all(wholes)} are uncorrelated"
    for entry, over in columns.values():
        other = replace(over, index=Sym("j"))
        apart = sub(ONE, call("delta", over.index, other.index))
        covariance = call("Cov", entry, Entry(entry.name, (other.index,)))
        given = Relation(Mul((apart, covariance)), "=", ZERO, (over, other))
        yield [given], f"the {entry} are uncorrelated"
    for u in wholes:
        yield [_vanishes(call("E", u))], f"{u} has mean 0"
    for entry, over in columns.values():
        yield [Relation(call("E", entry), "=", ZERO, (over,))], f"the {entry} have mean 0"
    for group in dict.fromkeys([*pairs, *[tuple(wholes)] * bool(pairs)]):
        yield [Independent(group)], f"{_all(list(group))} are independent"
    for entry, over in columns.values():
        yield [Independent((entry,), (over,))], f"the {entry} are independent"


def _columns(core: Relation) -> Iterator[tuple[Entry, Range]]:
    """Each random column that a sum runs over, at a row i."""
    for binder in subterms(Binder, core):
        for entry in subterms(Entry, binder.body):
            if entry.name.random and entry.args == (binder.over.index,):
                yield Entry(entry.name, (Sym("i"),)), replace(binder.over, index=Sym("i"))


def _vanishes(term: Term) -> Relation:
    return Relation(term, "=", call("zeros", *sizes(term)) if shape(term) else ZERO)


def _all(terms: list[Term]) -> str:
    return f"{', '.join(map(str, terms[:-1]))} and {terms[-1]}"


def spreads(failure: Counterexample, context: Context) -> list[Relation]:
    """That the σ of a variance σ², and the s of s² = Σ …, are not negative, if one is so here."""
    variances = [(law.parameters[-1], law.rows) for law in context.laws if isinstance(law, Law)]
    variances += [(h.right, h.rows) for h in context.hypotheses if has_moment(h.left)]
    sums = (h for h in context.hypotheses if h.op == "=" and subterms(Binder, h.right))
    variances += [(h.left, h.rows) for h in sums if isinstance(h.left, Pow)]
    signs = [
        Relation(square.base, "≥", ZERO, tuple(row for row in rows if row.index in square.free))
        for variance, rows in variances
        for square in subterms(Pow, variance)
        if square.exponent == TWO and isinstance(square.base, Sym | Entry)
    ]
    values = (v for cell, v in failure.point.items() for s in signs if name_of(cell) in s.free)
    return signs if any(constant(v) is None or isinstance(v, Neg) for v in values) else []

"""Doubts about how many rows there are, and which of them a sum, a bar or a hypothesis covers."""

from collections.abc import Iterator, Sequence
from itertools import combinations

from derive.reading.conventions import COUNTS, DATA
from derive.reading.customs import Fork, fork
from derive.reading.names.scope import Scope, columns_at
from derive.terms import (
    ONE,
    Add,
    Binder,
    Definition,
    Div,
    Entry,
    Mean,
    Mul,
    Neg,
    Range,
    Relation,
    Statement,
    Sum,
    Sym,
    Term,
    constant,
    factors,
)

_SIZES = {count.base for count in COUNTS} | set("IJK")
_NEAR = 20  # how many terms are searched for one that has strayed from its sum


def extents(claim: Relation, givens: Sequence[Statement], scope: Scope) -> Iterator[Fork]:
    parts = [part for statement in (claim, *givens) for part in statement.walk()]
    binders = [part for part in parts if isinstance(part, Binder)]
    for name in _loose_counts(claim, givens, parts, binders):
        yield fork("count", name)
    yield from _uncovered(claim, givens, binders)
    for part in parts:
        for first, later in combinations(part.args[:_NEAR], 2) if isinstance(part, Add) else ():
            if isinstance(first, Sum) and first.over.index in later.free - scope.counts:
                yield fork("summand", later)
    sizes = {g.left for g in givens if isinstance(g, Relation) and g.op == "="} | scope.defined
    for binder in binders:
        varying = (t for t in binder.body.walk() if _could_vary(t, binder.over.index, scope))
        yield from (fork("row by row", term) for term in varying if isinstance(binder, Sum))
        if isinstance(binder, Sum) and binder.over.index not in binder.body.free:
            data = (name for name in binder.body.free if name.base in DATA)
            yield from (fork("row by row", name) for name in sorted(data, key=str)[1:2])
        for name in columns_at(binder.over.index, binder.body):
            if _is_listed(name, givens) and binder.over.upper in set(COUNTS) - sizes:
                yield fork("all rows", name, binder.over.upper)


def _loose_counts(
    claim: Relation, givens: Sequence[Statement], parts: list[Term], binders: list[Binder]
) -> Iterator[Sym]:
    """The m of `Σx/m`, the n_1 of `n_1 x̄` and the T of `Σ_t`, if nothing says what they are."""
    uppers = frozenset[Sym]().union(*(binder.over.upper.free for binder in binders))
    equations = (g for g in givens if isinstance(g, Relation) and g.op == "=")
    tied = uppers.union(
        (g.name for g in givens if isinstance(g, Definition)),
        (side for g in equations for side in g.terms if isinstance(side, Sym)),
    )
    averages = list(_averages(parts))
    below = (f.name if isinstance(f, Entry) else f for _, by in averages for f in factors(by))
    found = [name for name in below if isinstance(name, Sym) and name.base in _SIZES]
    if binders and not uppers:
        found += claim.free.intersection(COUNTS[:2])
    values = [child for part in parts if not isinstance(part, Binder) for child in part.children]
    if Sym("n") in uppers.difference(values, claim.terms):
        capitals = {Sym(binder.over.index.base.upper()) for binder in binders}
        found += (n for n in claim.free if n in capitals or (n.base == "n" and n.sub))
    yield from sorted(set(found) - tied, key=str)
    for total, divisor in averages:
        match total:  # the grand mean of a table is not over as many cells as it has rows
            case Sum(rows, Sum(across, Entry())) if rows.upper == across.upper == divisor:
                yield from divisor.free


def _averages(parts: list[Term]) -> Iterator[tuple[Sum, Term]]:
    """The sum and the divisor of each `Σx/m` or `(1/m) Σx`."""
    for part in parts:
        match part:
            case Div(Sum() as total, divisor) | Mul((Div(_, divisor), Sum() as total)):
                yield total, divisor


def _uncovered(
    claim: Relation, givens: Sequence[Statement], binders: list[Binder]
) -> Iterator[Fork]:
    """A bar, or a hypothesis for every row, stops at row n though a sum goes on to n + 1."""
    sums, means = dict[Sym, list[Range]](), dict[Sym, list[Range]]()
    for binder in binders:
        for name in columns_at(binder.over.index, binder.body):
            (means if isinstance(binder, Mean) else sums).setdefault(name, []).append(binder.over)
    for name, ranges in means.items():
        if name in sums and all(_exceeds(over, mean) for over in sums[name] for mean in ranges):
            yield fork("mean", name)
    entries = [part for part in claim.walk() if isinstance(part, Entry) and len(part.args) == 1]
    for given in givens:
        for rows in given.rows if isinstance(given, Relation) and len(given.rows) == 1 else ():
            for name in (n for side in given.terms for n in columns_at(rows.index, side)):
                used = [Range(rows.index, *e.args * 2) for e in entries if e.name == name]
                used = [r for r in used if r.upper.free <= rows.upper.free]
                if any(_exceeds(over, rows) for over in (*sums.get(name, ()), *used)):
                    yield fork("other rows", given, name)


def _exceeds(over: Range, rows: Range) -> bool:
    """Whether it has rows that are not among 1 to n."""
    count = rows.upper
    if rows.lower != ONE or not isinstance(count, Sym):
        return False
    first, *rest = over.upper.children if isinstance(over.upper, Add) else (over.upper,)
    is_back = first == count and all((constant(term) or 0) < 0 for term in rest)
    beyond = not is_back and not over.upper.free.isdisjoint((count, *COUNTS))
    start = constant(over.lower)
    return beyond or (isinstance(over.lower, Neg) if start is None else start < 1)


def _is_listed(name: Sym, givens: Sequence[Statement]) -> bool:
    """Whether rows 1 and 2 are given as numbers."""
    values = (g for g in givens if isinstance(g, Relation) and g.op == "=" and not g.right.free)
    rows = {
        constant(g.left.args[0])
        for g in values
        if isinstance(g.left, Entry) and g.left.name == name
    }
    return {1, 2} <= rows


def _could_vary(term: Term, index: Sym, scope: Scope) -> bool:
    """Whether it is like ŷ beside a column ŷ_i, or after `ŷ = a + bx` beside a column x_i."""
    if not isinstance(term, Sym) or term in scope.arrays:
        return False
    found = scope.definitions.get(term)
    columns = scope.columns.keys() - COUNTS - scope.arrays  # n is no row of the groups' sizes n_i
    if isinstance(found, Definition):
        return index in found.body.free or any(part in columns for part in found.body.walk())
    return term in columns and term.base not in "xX"  # Σ(x_i − x)² is about any point x

"""The rows that a relation is for, and those that it takes to exist."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from derive.reading.conventions import INDICES
from derive.reading.copying import replace
from derive.reading.names.scope import Scope
from derive.terms import (
    ONE,
    Add,
    Apply,
    Binder,
    Call,
    Data,
    Definition,
    Entry,
    Op,
    Range,
    Relation,
    Series,
    Statement,
    Sym,
    Term,
    add,
    constant,
    fresh,
    number,
    rewrite,
)

S = TypeVar("S", bound=Statement)


def relate(
    left: Term, op: Op, right: Term, scope: Scope, ranges: Sequence[Range | Sym] = ()
) -> Relation:
    """The relation for every row, in each index that is free or that `ranges` names."""
    both = Add((left, right))
    written = {row.index: row for row in ranges if isinstance(row, Range)}
    free = set(_picking(both)).intersection(map(Sym, scope.indices))
    free |= both.free & {*written, *(row for row in ranges if isinstance(row, Sym))}
    rows = [written.get(index) or scope.rows(index, both) for index in sorted(free, key=str)]
    rows.sort(key=lambda row: not free.isdisjoint(row.lower.free | row.upper.free))
    return Relation(left, op, right, tuple(rows))


def as_claimed(relation: Relation, scope: Scope) -> Relation:
    """A claim about `y_t − y_{t−1}` is for the rows where both exist.

    After a hypothesis for each `a_j`, a claim with j only in `x^j` is for the same j.
    """
    loose_indices = relation.free.intersection(scope.each) - scope.defined - scope.counts
    entries = (part for part in relation.walk() if isinstance(part, Entry))
    sums = [row.args for entry in entries for row in entry.args if isinstance(row, Add)]
    rows = [scope.each[index] for index in sorted(loose_indices, key=str)]
    for row in relation.rows:
        shifts = [
            0,
            *(constant(by) or 0 for index, by, *more in sums if index == row.index and not more),
        ]
        lower = number(1 - min(shifts)) if row.lower == ONE else row.lower
        upper = add(row.upper, number(-max(shifts))) if isinstance(row.upper, Sym) else row.upper
        rows.append(Range(row.index, lower, upper))
    return replace(relation, rows=tuple(rows))


def _picking(term: Term) -> frozenset[Sym]:
    """The free names that pick a row of a column."""
    if isinstance(term, Entry) or (isinstance(term, Call) and term.name == "delta"):
        return frozenset().union(*(row.free for row in term.args))
    if isinstance(term, Call) and term.name == "element":
        return _picking(term.args[0]).union(*(row.free for row in term.args[1:]))
    if isinstance(term, Apply):
        rows = frozenset(map(Sym, INDICES)).intersection(term.args)
        return rows.union(*map(_picking, term.args))
    if isinstance(term, Series):
        return _picking(term.body).difference(term.variables)
    if isinstance(term, Binder):
        limits = term.over.lower.free | term.over.upper.free
        return _picking(term.body) - {term.over.index} | limits.intersection(map(Sym, INDICES))
    return frozenset().union(*map(_picking, term.children))


def _is_family(given: Definition | Data | None) -> bool:
    """Whether it is like `S_k = Σ x_i^k`, whose k is not a row of the data."""
    return isinstance(given, Definition) and _picking(given.body).isdisjoint(given.head.children)


def written_rows(statements: Sequence[Relation], scope: Scope) -> list[Relation]:
    """`n ≥ k` for each column with a written row k, or n − k + 1."""
    least: dict[Term, int] = {}
    for term in (part for s in statements for part in s.walk()):
        if not isinstance(term, Entry) or _is_family(scope.definitions.get(term.name)):
            continue
        for row in term.args:
            first, *rest = row.args if isinstance(row, Add) else (row,)
            back = constant(rest[0]) if len(rest) == 1 and isinstance(first, Sym) else None
            if (k := constant(row)) is None and back is None:
                continue
            index = fresh(term.free)
            count = scope.rows(index, Entry(term.name, (index,))).upper
            if (shape := scope.shapes.get(term.name)) and len(shape.sizes) == len(term.args):
                count = shape.sizes[term.args.index(row)]
            needed = k if k is not None else 1 - back if back and first == count else 0
            if needed > 1 and isinstance(count, Sym):
                least[count] = max(least.get(count, 0), int(needed))
    return [Relation(count, "≥", number(k)) for count, k in least.items()]


def rewritten(said: S, change: Callable[[Term], Term]) -> S:
    """With a change to each subterm of a relation, or of a definition's body."""
    if isinstance(said, Relation):
        return replace(said, left=rewrite(said.left, change), right=rewrite(said.right, change))
    return replace(said, body=rewrite(said.body, change)) if isinstance(said, Definition) else said

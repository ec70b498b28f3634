"""Columns that are spoken of as a whole, and vectors whose entries are counted from 0."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import cast

from derive.reading.copying import replace
from derive.reading.grammar.rows import relate, rewritten
from derive.reading.names.scope import Scope
from derive.reading.sorts.constraints import OPEN, Key, key_of
from derive.terms import (
    ONE,
    ZERO,
    Apply,
    Binder,
    Declaration,
    Definition,
    Derivative,
    Entry,
    Range,
    Relation,
    Statement,
    Sum,
    Sym,
    Term,
    rewrite,
    sub,
    substitute,
)
from derive.terms.sorts import total


def with_vectors(
    claims: list[Relation], givens: list[Statement], scope: Scope
) -> tuple[list[Relation], list[Statement]]:
    givens = _with_own_parameters(claims, givens)
    parts = [part for said in (*claims, *givens) for part in said.walk()]
    declared = {given.head for given in givens if isinstance(given, Declaration)}
    wholes = set(_wholes(parts)) - declared
    givens = [*givens, *(Declaration(name, (Sym(OPEN),)) for name in sorted(wholes, key=str))]
    vectors = {replace(name, bold=False) for name in (scope.arrays | wholes).intersection(parts)}
    sums = (part for part in parts if isinstance(part, Binder) and part.over.lower == ZERO)
    counted = {
        key_of(entry)
        for part in sums
        for entry in part.body.walk()
        if isinstance(entry, Entry) and entry.args[-1] == part.over.index
    }
    if vectors.isdisjoint(name for name, _ in counted):
        bare = {part.name for part in parts if isinstance(part, Entry)}.intersection(parts)
        return _with_intercept(claims, givens, vectors | bare, scope)
    shifted = partial(rewritten, change=partial(_from_one, counted))
    return list(map(shifted, claims)), list(map(shifted, givens))


def _with_intercept(
    claims: list[Relation], givens: list[Statement], vectors: set[Sym], scope: Scope
) -> tuple[list[Relation], list[Statement]]:
    """In `β₀ + Σ βⱼxⱼ = xᵀβ`, both vectors start at 0, and that entry of x is 1."""
    sides = [list(side.walk()) for claim in claims for side in (claim.left, claim.right)]
    parts = [part for side in sides for part in side]
    for name in (name for name in sorted(vectors, key=str) if Entry(name, (ZERO,)) in parts):
        sums = [t for t in parts if isinstance(t, Sum) and Entry(name, (t.over.index,)) in t.walk()]
        is_outside = any(
            Entry(name, (ZERO,)) in side and {name, replace(name, bold=True)}.intersection(side)
            for side in sides
        )
        if not sums or bool(is_outside) != scope.choices.second("from 0", name):
            continue
        over = sums[0].over
        entries = [t for t in sums[0].walk() if isinstance(t, Entry) and t.args[-1] == over.index]
        firsts = (Entry(t.name, (*t.args[:-1], ZERO)) for t in entries)
        ones = [relate(first, "=", ONE, scope) for first in firsts if first not in parts]
        if ones and scope.choices.second("usual"):
            continue
        whole = name if name in parts else replace(name, bold=True)
        size = Declaration(whole, (total([over.upper, ONE]),))
        shifted = partial(rewritten, change=partial(_from_one, set(map(key_of, entries))))
        return list(map(shifted, claims)), [*map(shifted, (*givens, *ones)), size]
    return claims, givens


def _with_own_parameters(claims: list[Relation], givens: list[Statement]) -> list[Statement]:
    """The x of `f(x) = …` is not the column x, if it stands bare in no other formula."""
    functions = [g for g in givens if isinstance(g, Definition) and isinstance(g.head, Apply)]
    if not functions:
        return givens
    parts = {part for said in (*claims, *givens) if said not in functions for part in said.walk()}
    columns = {part.name for part in parts if isinstance(part, Entry)} - parts
    if not parts.isdisjoint(function.name for function in functions):
        return givens

    def renamed(given: Definition) -> Definition:
        rows = {part.name for part in given.body.walk() if isinstance(part, Entry)}
        own = {p: replace(p, sup="arg") for p in columns - rows if p in given.head.children}
        head = given.head.rebuilt(substitute(arg, own) for arg in given.head.children)
        return replace(given, head=cast(Apply, head), body=substitute(given.body, own))

    return [renamed(g) if isinstance(g, Definition) and g in functions else g for g in givens]


def _wholes(parts: Sequence[Term]) -> Iterator[Sym]:
    """The θ of `∂f(θ)/∂θⱼ`."""
    for part in parts:
        if isinstance(part, Derivative):
            args = {arg for t in part.body.walk() if isinstance(t, Apply) for arg in t.args}
            rows = (v for v in part.variables if isinstance(v, Entry) and not v.args[1:])
            yield from (row.name for row in rows if row.name in args)


def _from_one(counted: set[Key], term: Term) -> Term:
    """Each entry of these vectors is one later, and so are the limits of a sum over them."""
    if isinstance(term, Entry) and key_of(term) in counted:
        return Entry(term.name, (*term.args[:-1], total([term.args[-1], ONE])))
    if isinstance(term, Binder) and any(_is_counted(t, term.over, counted) for t in term.walk()):
        index = term.over.index
        body = rewrite(substitute(term.body, {index: sub(index, ONE)}), _tidied)
        return type(term)(Range(index, *(total([end, ONE]) for end in term.children[:2])), body)
    return term


def _is_counted(term: Term, over: Range, counted: set[Key]) -> bool:
    return isinstance(term, Entry) and key_of(term) in counted and over.index in term.args[-1].free


def _tidied(term: Term) -> Term:
    return term.rebuilt(total([row]) for row in term.args) if isinstance(term, Entry) else term

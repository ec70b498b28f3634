"""Columns that are spoken of as a whole, and vectors whose entries are counted from 0."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import cast

from derive.reading.copying import replace
from derive.reading.grammar.rows import rewritten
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
        for name in sorted(vectors, key=str):
            if Entry(name, (ZERO,)) in parts:
                scope.choices.doubt("from 0", name)
        return claims, givens
    shifted = partial(rewritten, change=partial(_from_one, counted))
    return list(map(shifted, claims)), list(map(shifted, givens))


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
    """Each entry of these vectors is one later, and a sum over them starts at 1."""
    if isinstance(term, Entry) and key_of(term) in counted:
        return Entry(term.name, (*term.args[:-1], total([term.args[-1], ONE])))
    if isinstance(term, Binder) and term.over.lower == ZERO:
        index = term.over.index
        body = rewrite(substitute(term.body, {index: sub(index, ONE)}), _tidied)
        return type(term)(Range(index, ONE, total([term.over.upper, ONE])), body)
    return term


def _tidied(term: Term) -> Term:
    return term.rebuilt(total([row]) for row in term.args) if isinstance(term, Entry) else term

"""Densities as a text writes them.

`p(a | b)` is `p(a, b)/p(b)`, so that the product rule and Bayes's are algebra. And `f(yᵢ; θ)` may
leave out the other columns that it depends on.
"""

from collections.abc import Sequence
from functools import partial
from itertools import accumulate
from typing import cast

from derive.reading.conventions import DENSITIES
from derive.reading.copying import replace
from derive.reading.customs import Choices
from derive.reading.grammar.rows import rewritten
from derive.terms import (
    Apply,
    Definition,
    Div,
    Entry,
    Pow,
    Relation,
    Statement,
    Sym,
    Term,
    rewrite,
    subterms,
)


def with_joint_densities(
    claims: list[Relation], givens: Sequence[Statement], choices: Choices
) -> list[Relation]:
    """Only where a claim relates densities of which no given speaks."""
    sides = [
        {part for part in side.walk() if isinstance(part, Apply) and part.name.base in DENSITIES}
        for claim in claims
        for side in (claim.left, claim.right)
    ]
    every = set[Apply]().union(*sides)
    known = frozenset[Sym]().union(*(given.free for given in givens))
    letters = {term.name.base for term in every if "|" in term.name.sub}
    joints = {term: _joint(term) for term in every if term.name.base in letters}
    is_related = all(sides) and any(side != every for side in sides) and len(joints) > 2
    if not is_related or any(term.name in known for term in joints) or choices.second("usual"):
        return claims
    return [rewritten(claim, partial(_replaced, joints)) for claim in claims]


def _replaced(joints: dict[Apply, Term], term: Term) -> Term:
    return joints.get(term, term) if isinstance(term, Apply) else term


def _joint(term: Apply) -> Term:
    """A conditional density has the letters of its variables as its subscript."""
    own, bar, given = term.name.sub.partition("|")
    spelt = list(map(_letter, term.args))
    is_worded = "".join(spelt) == own + given  # p(data | θ)
    letters = spelt if is_worded or not own + given else list(own + given)
    is_named = bar or not own or any(not value.free for value in term.args)  # p(y = 1)
    if len(letters) != len(term.args) or not all(letters) or not is_named:
        return term
    pairs = list(zip(letters, term.args, strict=True))
    count = sum(length <= len(own) for length in accumulate(map(len, letters)))

    def density(chosen: list[tuple[str, Term]]) -> Term:
        names, values = zip(*sorted(chosen, key=lambda pair: (pair[0], str(pair[1]))), strict=True)
        return Apply(Sym(term.name.base, ",".join(names), term.name.accent, term.name.sup), values)

    return Div(density(pairs), density(pairs[count:])) if given else density(pairs)


def _letter(value: Term) -> str:
    value = value.base if isinstance(value, Pow) else value
    name = value.name if isinstance(value, Entry) else value
    return name.base if isinstance(name, Sym) else ""


def with_unlisted_columns(
    claims: list[Relation], givens: list[Statement]
) -> tuple[list[Relation], list[Statement]]:
    """The xᵢ of `f(yᵢ; θ) = g(yᵢ − θ xᵢ)` is one more argument, and so f has a formula."""
    for given in givens:
        if not (isinstance(given, Relation) and given.op == "=" and len(given.rows) == 1):
            continue
        head, row = given.left, (given.rows[0].index,)
        listed = [entry for entry in subterms(Entry, head) if entry.args == row]
        used = [entry for entry in subterms(Entry, given.right) if entry.args == row]
        unlisted = [entry.name for entry in used if entry not in listed]
        if isinstance(head, Apply) and unlisted and listed and listed[0] in head.args:
            fuller = partial(_with_columns, head.name, head.args.index(listed[0]), unlisted)
            if found := _formula(fuller(head), given.right):
                rest = [rewritten(other, fuller) for other in givens if other is not given]
                new = [rewritten(claim, fuller) for claim in claims], [found, *rest]
                uses = (t for t in subterms(Apply, *new[0], *new[1]) if t.name == head.name)
                if len({len(use.args) for use in uses}) == 1:
                    return new
    return claims, givens


def _with_columns(name: Sym, place: int, columns: list[Sym], term: Term) -> Term:
    """They are at the row of the argument in this place."""
    if isinstance(term, Apply) and term.name == name:
        for entry in (arg for arg in term.args[place : place + 1] if isinstance(arg, Entry)):
            return Apply(name, (*term.args, *(Entry(column, entry.args) for column in columns)))
    return term


def _formula(head: Term, body: Term) -> Definition | None:
    assert isinstance(head, Apply)
    entries = (arg for arg in head.args if isinstance(arg, Entry))
    slots: dict[Term, Term] = {entry: replace(entry.name, sup="arg") for entry in entries}
    head, body = (rewrite(side, lambda part: slots.get(part, part)) for side in (head, body))
    rows = frozenset[Sym]().union(*(row.free for entry in slots for row in entry.children))
    is_plain = len({arg for arg in head.children if isinstance(arg, Sym)}) == len(head.children)
    is_closed = rows.isdisjoint(body.free) and not any(t.label == head.label for t in body.walk())
    return Definition(cast(Apply, head), body) if is_plain and is_closed else None

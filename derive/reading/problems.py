"""The ways in: a term, a relation, a chain, givens, or a claim together with its givens."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from derive.reading.checks import check_problem
from derive.reading.clauses import Clause, Formula, formula
from derive.reading.extremes import without_extremes
from derive.reading.givens import classified, definition, stated
from derive.reading.layout import layout
from derive.reading.limits import Unreadable, within
from derive.reading.relations import Link, links, reader_for
from derive.reading.rows import as_claimed, written_rows
from derive.reading.scope import Scope, free_indices
from derive.reading.surveying import surveyed
from derive.terms import (
    LOG_BASE,
    Definition,
    Entry,
    Given,
    Relation,
    Term,
)


class Problem(NamedTuple):
    """The links of a claim, and all that they may assume."""

    statements: tuple[Relation, ...]
    givens: tuple[Given, ...]


def _formula(latex: str) -> Formula:
    with within(latex):
        return formula(latex, layout(latex))


def _alone(latex: str, scope: Scope | None) -> tuple[Formula, Scope]:
    scope, (found,) = surveyed(scope or Scope(), [], [_formula(latex)])
    return found, scope


def _claimed(found: Formula, scope: Scope) -> list[Link]:
    chain = [link for clause in found.clauses for link in links(found, clause, scope)]
    if any(big.above for big in found.quantifiers):
        return chain
    return [link._replace(relation=as_claimed(link.relation, scope)) for link in chain]


def survey(latexes: Iterable[str], scope: Scope | None = None) -> Scope:
    """The scope, knowing the indices, columns and row counts in the readable formulas."""
    scope = scope or Scope()
    for latex in latexes:
        with suppress(Unreadable):
            scope = replace(_alone(latex, scope)[1], seen=scope.seen)
    return scope


def read_term(latex: str, scope: Scope | None = None) -> Term:
    found, scope = _alone(latex, scope)
    clause, *_ = found.clauses
    with within(latex):
        if extra := (*clause.signs, *found.quantifiers):
            raise Unreadable("an expression is wanted here, with no relation", extra[0].at)
        return reader_for(clause, scope).term(clause.sides[0])


def read_chain(latex: str, scope: Scope | None = None) -> list[Link]:
    """Each link of `a = b ≤ c`, and of any further chain. There are none in a lone expression."""
    found, scope = _alone(latex, scope)
    return _claimed(found, scope) if found.clauses[0].signs else []


def read_relation(latex: str, scope: Scope | None = None) -> Relation:
    found, scope = _alone(latex, scope)
    chain = _claimed(found, scope)
    if len(chain) != 1:
        raise Unreadable("one relation is wanted here", chain[1].start if chain else 0, latex)
    return chain[0].relation


def as_definition(latex: str, scope: Scope | None = None) -> Definition | None:
    """The first link as a definition, if its left side is a name that has none yet."""
    whole = _formula(latex)
    first = replace(whole, clauses=whole.clauses[:1])
    scope, (found,) = surveyed(scope or Scope(), [first], [])
    statements = stated([found], scope)[0] if found.clauses[0].signs else []
    relation = statements[0] if statements else None
    return definition(relation, scope) if isinstance(relation, Relation) else None


def read_givens(latexes: Iterable[str], scope: Scope | None = None) -> list[Given]:
    """Definitions, data and hypotheses. A name that the scope has used is not new."""
    scope, formulas = surveyed(scope or Scope(), [_formula(latex) for latex in latexes], [])
    return classified(stated(formulas, scope)[0], scope, None)


def read_problem(claim: str, givens: Iterable[str] = (), log_base: str | None = None) -> Problem:
    """A claim with its givens. Its own conditions, as in `… for x > 0`, join the givens."""
    scope = Scope(LOG_BASE if log_base is None else read_term(log_base), extremes=True)
    conditions, conclusion = _conditions(_formula(claim))
    scope, formulas = surveyed(scope, [*map(_formula, givens), *conditions], [conclusion])
    statements, known = stated(formulas[:-1], scope)
    hypotheses = (
        s for s in statements if isinstance(s, Relation) and not isinstance(s.left, Entry)
    )
    found, known = formulas[-1], replace(known, each=free_indices(hypotheses))
    claims = [link.relation for link in _claimed(found, known)]
    if not claims:
        raise Unreadable("this claims nothing: every symbol is real", 0, claim)
    with within(claim):
        claims, statements = without_extremes(claims, statements, scope)
        relations = [*claims, *(s for s in statements if isinstance(s, Relation))]
        check_problem(claims, statements, scope)
        sorted_out = classified(statements, scope, claims)
        return Problem(tuple(claims), (*sorted_out, *written_rows(relations, known)))


def _conditions(claim: Formula) -> tuple[list[Formula], Formula]:
    """Split `A ⇒ B`, or `B if A`, into A and B."""
    clauses = claim.clauses
    joints = [k for k, clause in enumerate(clauses) if clause.joint in ("if", "⇒")]
    if len(joints) > 1:
        raise Unreadable("claim one implication at a time", _start(clauses[joints[1]]), claim.latex)
    k = joints[0] if joints else len(clauses)
    before, after = clauses[:k], tuple(replace(clause, joint="") for clause in clauses[k:])
    given, claimed = (before, after) if joints and clauses[k].joint == "⇒" else (after, before)
    for clause in claimed[1:]:
        if any(sign.text not in "=≈" for sign in clause.signs):
            advice = "write \\text{for} before a condition"
            cause = f"this could be a condition or a further claim: {advice}"
            raise Unreadable(cause, _start(clause), claim.latex)
    return [replace(claim, clauses=given)] if given else [], replace(claim, clauses=claimed)


def _start(clause: Clause) -> int:
    return next((atom.at for row in (*clause.sides, clause.signs) for atom in row), 0)

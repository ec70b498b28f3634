"""One formula at a time, each with one reading, in a scope that knows those before it."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import TypeVar, cast

from derive.reading.copying import replace
from derive.reading.grammar.laws import Sort, said_to_be
from derive.reading.grammar.relations import Link, links, reader_for
from derive.reading.grammar.rows import as_claimed
from derive.reading.limits import Unreadable, within
from derive.reading.meaning.givens import classified, definition, stated
from derive.reading.names.scope import Scope
from derive.reading.names.survey import surveyed
from derive.reading.names.units import GAP
from derive.reading.sorts.randomness import marked
from derive.reading.sorts.shapes import shaped
from derive.reading.syntax.clauses import Formula, parsed
from derive.terms import Declaration, Definition, Given, Relation, Statement, Sym, Term

S = TypeVar("S", bound=Statement)


def read_term(latex: str, scope: Scope | None = None) -> Term:
    r"""An expression, as it is written.

    >>> print(read_term(r"\frac{a}{b} + \sum x_i^2"))
    a/b + Σ xᵢ²
    """
    formula, scope = _alone(latex, scope)
    clause, *_ = formula.clauses
    with within(latex):
        if extra := (*clause.signs, *formula.quantifiers):
            raise Unreadable("an expression is wanted here, with no relation", extra[0].at)
        term = reader_for(clause, scope).term(clause.sides[0])
    return _sorted([Relation(term, "=", term)], scope, latex)[0].left


def read_relation(latex: str, scope: Scope | None = None) -> Relation:
    r"""One equation or inequality.

    >>> print(read_relation(r"(AB)' = B'A'"))
    (A B)ᵀ = Bᵀ Aᵀ
    """
    chain = _claimed(*_alone(latex, scope))
    if len(chain) != 1:
        raise Unreadable("one relation is wanted here", chain[1].start if chain else 0, latex)
    return chain[0].relation


def read_chain(latex: str, scope: Scope | None = None) -> list[Link]:
    """Each link of `a = b ≤ c`, and of any further chain. There are none in a lone expression."""
    formula, scope = _alone(latex, scope)
    return _claimed(formula, scope) if formula.clauses[0].signs else []


def read_givens(latexes: Iterable[str], scope: Scope | None = None) -> list[Given]:
    """Definitions, data and hypotheses. A name that the scope has used is not new."""
    scope, formulas = surveyed(scope or Scope(), [parsed(latex) for latex in latexes], [])
    said = classified(stated(formulas, scope)[0], scope, None)
    return cast(list[Given], _sorted(said, scope, formulas[0].latex)) if said else []


def as_definition(latex: str, scope: Scope | None = None) -> Definition | None:
    """The first link as a definition, if its left side is a name that has none yet."""
    whole = parsed(latex)
    scope, (first,) = surveyed(scope or Scope(), [replace(whole, clauses=whole.clauses[:1])], [])
    match stated([first], scope)[0] if first.clauses[0].signs else []:
        case [Relation() as relation, *_] if new := definition(relation, scope):
            found: Statement = _sorted([new], scope, latex)[0]
            return found if isinstance(found, Definition) else None
    return None


def survey(latexes: Iterable[str], scope: Scope | None = None) -> Scope:
    """The scope, knowing the indices, columns, row counts and shapes in the readable formulas."""
    scope = scope or Scope()
    for latex in latexes:
        with suppress(Unreadable):
            formula, known = _alone(latex, scope)
            scope = replace(known, seen=scope.seen)
            said = stated([formula], known)[0] if "arrays" in known.habits else ()
            scope = scope.after(*(s for s in said if isinstance(s, Declaration)))
    return scope


def _alone(latex: str, scope: Scope | None) -> tuple[Formula, Scope]:
    scope, (formula,) = surveyed(scope or Scope(), [], [parsed(latex)])
    return formula, scope


def _claimed(formula: Formula, scope: Scope) -> list[Link]:
    chain = [link for clause in formula.clauses for link in links(formula, clause, scope)]
    claims = [link.relation for link in chain]
    if not any(big.above for big in formula.quantifiers):
        claims = [as_claimed(claim, scope) for claim in claims]
    claims = _sorted(claims, scope, formula.latex)
    return [link._replace(relation=claim) for link, claim in zip(chain, claims, strict=True)]


def _sorted(said: Sequence[S], scope: Scope, latex: str) -> list[S]:
    """With the shapes and the randomness that the scope knows, and that these add."""
    names = frozenset[Sym]().union(*(statement.free for statement in said))
    if units := [name for name in names if name.base.startswith(GAP)]:
        raise Unreadable(f"the unit {units[0]} is read only in a claim: leave it out", 0, latex)
    declared = [shape for head, shape in scope.shapes.items() if head.free & names]
    with within(latex):
        found = shaped([*declared, *(s for s in said if not isinstance(s, Sort))])
    fixed, random = said_to_be(said)
    return cast(list[S], [*marked((), cast(list[Given], found), fixed, scope.random | random)[1]])

"""The ways in: a term, a relation, a chain, givens, or a claim together with its givens."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from typing import Any, NamedTuple

from derive.reading.conventions import ROW_LETTERS
from derive.reading.customs import ONE_READING, Choices, Verdicts
from derive.reading.distributions import as_relation
from derive.reading.grammar.extremes import without_extremes
from derive.reading.grammar.laws import Sort
from derive.reading.grammar.moments import either
from derive.reading.grammar.relations import Link, links, reader_for, statements
from derive.reading.grammar.rows import as_claimed, rewritten, written_rows
from derive.reading.limits import Unreadable, within
from derive.reading.meaning.checks import check_problem
from derive.reading.meaning.dependence import with_dependents
from derive.reading.meaning.givens import apart, classified, definition, row_pair, stated
from derive.reading.meaning.quantities import as_quantities
from derive.reading.names.scope import Scope, free_indices
from derive.reading.names.subscripts import label
from derive.reading.names.survey import surveyed
from derive.reading.names.units import GAP
from derive.reading.sorts.randomness import marked, rivals
from derive.reading.sorts.shapes import shaped, shapings
from derive.reading.surroundings import hints, informed
from derive.reading.syntax.clauses import Clause, Formula, parsed
from derive.terms import (
    LOG_BASE,
    ZERO,
    Call,
    Declaration,
    Definition,
    Derivative,
    E,
    Entry,
    Given,
    Integral,
    Law,
    Pow,
    Relation,
    Statement,
    Sym,
    Term,
)


class Problem(NamedTuple):
    """The links of a claim, and all that they may assume."""

    statements: tuple[Relation, ...]
    givens: tuple[Given, ...]


def _alone(latex: str, scope: Scope | None) -> tuple[Formula, Scope]:
    scope, (found,) = surveyed(scope or Scope(), [], [parsed(latex)])
    return found, scope


def _claimed(found: Formula, scope: Scope) -> list[Link]:
    found_links = [link for clause in found.clauses for link in links(found, clause, scope)]
    claims = [link.relation for link in found_links]
    if not any(big.above for big in found.quantifiers):
        claims = [as_claimed(claim, scope) for claim in claims]
    claims = _in_scope(claims, scope, found.latex)
    return [link._replace(relation=claim) for link, claim in zip(found_links, claims, strict=True)]


def _in_scope(said: Sequence[Statement], scope: Scope, latex: str) -> list[Any]:
    """With the shapes and the randomness that the scope knows, and that these add."""
    names = frozenset[Sym]().union(*(statement.free for statement in said))
    declared = [shape for head, shape in scope.shapes.items() if head.free & names]
    sorts = [s for s in said if isinstance(s, Sort)]
    if units := [name for name in names if name.base.startswith(GAP)]:
        raise Unreadable(f"the unit{units[0]} is read only in a claim: leave it out", 0, latex)
    with within(latex):
        found = shaped([*declared, *(s for s in said if s not in sorts)])
    return list(marked((), found, _said(sorts, False), scope.random | _said(sorts, True))[1])


def _said(statements: Iterable[Statement], random: bool) -> frozenset[Sym]:
    """The names that are said to be random, or to be fixed."""
    terms = (s.name for s in statements if isinstance(s, Sort) and s.random == random)
    return frozenset[Sym]().union(*([t.name] if isinstance(t, Entry) else t.free for t in terms))


def survey(latexes: Iterable[str], scope: Scope | None = None) -> Scope:
    """The scope, knowing the indices, columns, row counts and shapes in the readable formulas."""
    scope = scope or Scope()
    for latex in latexes:
        with suppress(Unreadable):
            found, known = _alone(latex, scope)
            scope = replace(known, seen=scope.seen)
            said = stated([found], known)[0] if "arrays" in known.habits else ()
            scope = scope.after(*(s for s in said if isinstance(s, Declaration)))
    return scope


def read_term(latex: str, scope: Scope | None = None) -> Term:
    found, scope = _alone(latex, scope)
    clause, *_ = found.clauses
    with within(latex):
        if extra := (*clause.signs, *found.quantifiers):
            raise Unreadable("an expression is wanted here, with no relation", extra[0].at)
        term = reader_for(clause, scope).term(clause.sides[0])
    return _in_scope([Relation(term, "=", term)], scope, latex)[0].left


def read_chain(latex: str, scope: Scope | None = None) -> list[Link]:
    """Each link of `a = b ≤ c`, and of any further chain. There are none in a lone expression."""
    found, scope = _alone(latex, scope)
    return _claimed(found, scope) if found.clauses[0].signs else []


def read_relation(latex: str, scope: Scope | None = None) -> Relation:
    found, scope = _alone(latex, scope)
    found_links = _claimed(found, scope)
    if len(found_links) != 1:
        raise Unreadable(
            "one relation is wanted here", found_links[1].start if found_links else 0, latex
        )
    return found_links[0].relation


def as_definition(latex: str, scope: Scope | None = None) -> Definition | None:
    """The first link as a definition, if its left side is a name that has none yet."""
    whole = parsed(latex)
    first = replace(whole, clauses=whole.clauses[:1])
    scope, (found,) = surveyed(scope or Scope(), [first], [])
    said = stated([found], scope)[0] if found.clauses[0].signs else []
    relation = said[0] if said else None
    new = definition(relation, scope) if isinstance(relation, Relation) else None
    sorted_out = _in_scope([new], scope, latex)[0] if new else None
    return sorted_out if isinstance(sorted_out, Definition) else None


def read_givens(latexes: Iterable[str], scope: Scope | None = None) -> list[Given]:
    """Definitions, data and hypotheses. A name that the scope has used is not new."""
    scope, formulas = surveyed(scope or Scope(), [parsed(latex) for latex in latexes], [])
    said = classified(stated(formulas, scope)[0], scope, None)
    return _in_scope(said, scope, formulas[0].latex) if said else []


def read_problem(claim: str, givens: Iterable[str] = (), log_base: str | None = None) -> Problem:
    """A claim with its givens, where it has one reading. Its own conditions join the givens."""
    return next(sorted_out(as_written(claim, givens, log_base, (), ONE_READING), ()))[0]


def as_written(
    claim: str,
    givens: Iterable[str],
    log_base: str | None,
    around: tuple[str, ...],
    choices: Choices,
) -> Problem:
    """Before shapes and randomness are inferred."""
    scope = Scope(
        LOG_BASE if log_base is None else read_term(log_base), extremes=True, choices=choices
    )
    conditions, conclusion = _conditions(parsed(claim))
    premises = [*map(parsed, givens), *conditions]
    scope = informed(scope, [*premises, conclusion], around)
    scope, formulas = surveyed(scope, premises, [conclusion])
    said, known = stated(formulas[:-1], scope)
    hypotheses = (s for s in said if isinstance(s, Relation) and not isinstance(s.left, Entry))
    found, known = formulas[-1], replace(known, each=free_indices(hypotheses))
    with within(claim):
        concluded = _concluded(found, known)
        claims = [s for s in concluded if isinstance(s, Relation)]
        laws = [s for s in concluded if isinstance(s, Law)]
        if not concluded:
            raise Unreadable("this claims nothing: every symbol is real", 0, claim)
        claims, said = without_extremes(claims, said, scope)
        relations = [*claims, *(s for s in said if isinstance(s, Relation))]
        check_problem(claims, said, scope)
        claims, said = with_dependents(claims, classified(said, scope, claims))
        claims, said = as_quantities(claims, said, choices)
        if _has_natural_logarithms([*claims, *said]) and not choices.second("logarithm"):
            claims, said = ([rewritten(s, _as_natural) for s in group] for group in (claims, said))
        return Problem(
            (*claims, *laws), (*said, *written_rows(relations, known), *_squares(said, choices))
        )


def _has_natural_logarithms(statements: Sequence[Statement]) -> bool:
    """A bare log is the natural one beside an exponential or a derivative, if no ln is written."""
    if not any(LOG_BASE in statement.free for statement in statements):
        return False
    parts = [part for statement in statements for part in statement.walk()]
    is_near = any(
        part.label == "exp"
        or isinstance(part, Derivative | Integral)
        or (isinstance(part, Pow) and part.base == E)
        for part in parts
    )
    return is_near and not any(
        part.label == "ln" or part == Call("log", (E, LOG_BASE)) for part in parts
    )


def _as_natural(term: Term) -> Term:
    return Call("ln", term.children[:1]) if term.children[1:] == (LOG_BASE,) else term


def _squares(givens: Sequence[Statement], choices: Choices) -> Iterator[Relation]:
    """`R² = …` names something that may be negative, but `v² = 2gh` speaks of a square."""
    for name in (g.name for g in givens if isinstance(g, Definition) and g.name.sup == "2"):
        if choices.second("square", "a square"):
            yield Relation(name, "≥", ZERO)


def _concluded(formula: Formula, scope: Scope) -> list[Relation | Law]:
    claims, laws = list[Relation](), list[Law]()
    for clause in formula.clauses:
        found, at = statements(formula, clause, scope), _start(clause)
        said = [link.relation for link in found if isinstance(link, Link)]
        for other in (s for s in found if not isinstance(s, Link | Declaration)):
            if not isinstance(other, Law):
                raise Unreadable(f"{other} can be given, but not claimed", at)
            laws.append(other)
        if clause.joint == "or":
            claims[-1:] = [either(claims[-1], said, at)]
        elif clause.joint and (pair := row_pair(said, scope)):
            claims = [apart(claim, pair, at) for claim in claims]
        else:
            claims += said
    if any(big.above for big in formula.quantifiers):
        return [*claims, *laws]
    return [*(as_claimed(claim, scope) for claim in claims), *laws]


def sorted_out(
    problem: Problem, around: tuple[str, ...]
) -> Iterator[tuple[Problem, str, Verdicts]]:
    """With each name as a number or a matrix, and as fixed or random: the likeliest way first."""
    count, givens = len(problem.statements), [s for s in problem.givens if not isinstance(s, Sort)]
    random, fixed = _said(problem.givens, True), _said(problem.givens, False)
    written, usual = [*problem.statements, *givens], hints(around)
    try:
        first = next(ways := shapings(written, usual))
    except Unreadable:  # a letter has another meaning here than nearby
        first = next(ways := shapings(written))
    for found, words in chain([first], ways):
        claims = [as_relation(s) if isinstance(s, Law) else s for s in found[:count]]
        givens = found[count:]
        yield Problem(*marked(claims, givens, fixed, random)), words, ("refuted",)
        for rival in () if words else rivals(claims, givens, fixed, random):
            yield (
                Problem(*marked(claims, givens, rival.fixed, rival.random)),
                rival.words,
                (rival.unsettles,),
            )


def _conditions(claim: Formula) -> tuple[list[Formula], Formula]:
    """Split `A ⇒ B`, or `B if A`, into A and B."""
    clauses = claim.clauses
    if clauses[1:] and clauses[-1].joint == "," and label(clauses[-1].signs) in ("∼", "∈"):
        clauses = (*clauses[:-1], replace(clauses[-1], joint="if"))
    if _is_about_rows(clauses[-1]) and clauses[1:]:
        conditions, rest = _conditions(replace(claim, clauses=clauses[:-1]))
        return conditions, replace(rest, clauses=(*rest.clauses, clauses[-1]))
    joints = [k for k, clause in enumerate(clauses) if clause.joint in ("if", "⇒")]
    if len(joints) > 1:
        raise Unreadable("claim one implication at a time", _start(clauses[joints[1]]), claim.latex)
    k = joints[0] if joints else len(clauses)
    before, after = (
        clauses[:k],
        (*(replace(c, joint="") for c in clauses[k : k + 1]), *clauses[k + 1 :]),
    )
    given, claimed = (before, after) if joints and clauses[k].joint == "⇒" else (after, before)
    for clause in claimed[1:]:
        if clause.joint != "or" and any(sign.text not in "=≈" for sign in clause.signs):
            advice = "write \\text{for} before a condition"
            cause = f"this could be a condition or a further claim: {advice}"
            raise Unreadable(cause, _start(clause), claim.latex)
    return [replace(claim, clauses=given)] if given else [], replace(claim, clauses=claimed)


def _is_about_rows(clause: Clause) -> bool:
    """Whether it is `i ≠ j`."""
    is_pair = all(
        len(side) == 1 and side[0].text in ROW_LETTERS | {"s"} and side[0].plain
        for side in clause.sides
    )
    return is_pair and [sign.text for sign in clause.signs] == ["≠"]


def _start(clause: Clause) -> int:
    return next((atom.at for row in (*clause.sides, clause.signs) for atom in row), 0)

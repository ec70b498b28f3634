"""A claim together with its givens, under one choice at each fork."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain
from typing import NamedTuple, cast

from derive.reading.copying import replace
from derive.reading.customs import ONE_READING, Choices, Verdicts
from derive.reading.distributions import as_relation
from derive.reading.formulas import read_term
from derive.reading.grammar.extremes import without_extremes
from derive.reading.grammar.laws import Sort, said_to_be
from derive.reading.grammar.rows import rewritten, written_rows
from derive.reading.limits import Unreadable, within
from derive.reading.meaning.averages import sorts_below
from derive.reading.meaning.checks import check_problem
from derive.reading.meaning.claims import concluded, conditions_and_conclusion
from derive.reading.meaning.customary import with_customary
from derive.reading.meaning.densities import with_joint_densities, with_unlisted_columns
from derive.reading.meaning.dependence import with_dependents
from derive.reading.meaning.givens import classified, stated
from derive.reading.meaning.lags import without_lags
from derive.reading.meaning.logarithms import are_natural, as_natural
from derive.reading.meaning.masses import masses, with_weighted_means
from derive.reading.meaning.quantities import as_quantities, by_entries
from derive.reading.meaning.vectors import with_vectors
from derive.reading.names.scope import Scope, free_indices
from derive.reading.names.survey import surveyed
from derive.reading.sorts.randomness import is_about, marked, rivals
from derive.reading.sorts.shapes import shapings
from derive.reading.surroundings import counters, hints, informed, with_laws
from derive.reading.syntax.clauses import Unread, parsed, partly_parsed
from derive.terms import (
    LOG_BASE,
    ONE,
    ZERO,
    Binder,
    Declaration,
    Definition,
    Entry,
    Given,
    Law,
    Pow,
    Relation,
    Statement,
    Sym,
    Term,
    call,
    subterms,
)

_COULD_BE_RANDOM = "a letter that is taken as a constant could be random: say which it is"


class Problem(NamedTuple):
    """The links of a claim, and all that they may assume."""

    statements: tuple[Relation, ...]
    givens: tuple[Given, ...]


class Written(NamedTuple):
    """A problem before shapes and randomness are inferred."""

    claims: list[Relation]
    laws: list[Law]  # that are claimed
    givens: list[Statement]


def read_problem(claim: str, givens: Iterable[str] = (), log_base: str | None = None) -> Problem:
    """A claim with its givens, where it has one reading. Its own conditions join the givens."""
    return next(sorted_out(as_written(claim, givens, log_base, (), ONE_READING), ()))[0]


def as_written(
    claim: str,
    givens: Iterable[str],
    log_base: str | None,
    around: tuple[str, ...],
    choices: Choices,
    unread: Unread | None = None,
) -> Written:
    base = LOG_BASE if log_base is None else _base(log_base)
    whole, *premises = (partly_parsed(f, unread) if unread else parsed(f) for f in (claim, *givens))
    conditions, conclusion = conditions_and_conclusion(whole, bool(around))
    premises += conditions
    scope = informed(Scope(base, extremes=True, choices=choices), [*premises, conclusion], around)
    scope, (*premises, conclusion) = surveyed(scope, premises, [conclusion])
    said, known = stated(premises, scope)
    hypotheses = (s for s in said if isinstance(s, Relation) and not isinstance(s.left, Entry))
    declared = {s.head: s for s in said if isinstance(s, Declaration)}
    known = replace(known, each=free_indices(hypotheses), shapes=declared)
    with within(claim):
        claims, laws, shapes = concluded(conclusion, known)
        claims, said = without_extremes(claims, [*said, *shapes], scope)
        known = replace(known, shapes=declared | {shape.head: shape for shape in shapes})
        rows = written_rows([*claims, *(s for s in said if isinstance(s, Relation))], known)
        check_problem(claims, said, scope)
        claims, said = with_dependents(claims, classified(said, scope, claims))
        claims, said = with_vectors(claims, said, scope)
        if around:
            sorts = sorts_below(conclusion, claims, said, known)
            claims, said = _as_in_a_text(claims, said, known)
            unsaid = counters(around).difference(*(given.free for given in said))
            said += [*sorts, *_whole_powers(claims, unsaid)]
        claims, said = as_quantities(list(by_entries(claims)), said, choices)
    if are_natural([*claims, *said]) and not choices.second("logarithm"):
        claims = [rewritten(statement, as_natural) for statement in claims]
        said = [rewritten(statement, as_natural) for statement in said]
    return Written(claims, laws, [*said, *rows, *_squares(said, choices)])


def _as_in_a_text(
    claims: list[Relation], givens: list[Statement], scope: Scope
) -> tuple[list[Relation], list[Statement]]:
    """With what an author leaves unsaid, since the notation says it."""
    claims = with_weighted_means(without_lags(claims, givens, scope), scope.choices)
    claims, givens = with_unlisted_columns(claims, givens)
    claims = with_joint_densities(claims, givens, scope.choices)
    return with_customary(claims, [*givens, *masses(claims, givens, scope.choices)], scope)


def _whole_powers(claims: Sequence[Relation], letters: frozenset[Sym]) -> Iterator[Relation]:
    """The j of `x^j` is a whole number from 0, in a text that has `a_j`."""
    raised = {power.exponent for power in subterms(Pow, *claims)}
    for letter in sorted(letters & raised, key=str):
        if any(letter in claim.free for claim in claims):
            yield from (Relation(call("whole", letter), "=", ONE), Relation(letter, "≥", ZERO))


@lru_cache(maxsize=8)
def _base(latex: str) -> Term:
    return read_term(latex)


def _squares(givens: Sequence[Statement], choices: Choices) -> Iterator[Relation]:
    """`R² = …` names something that may be negative, but `v² = 2gh` speaks of a square."""
    has_sums = any(isinstance(part, Binder) for given in givens for part in given.walk())
    for name in (g.name for g in givens if isinstance(g, Definition) and g.name.sup == "2"):
        if not has_sums and choices.second("square", "a square"):
            yield Relation(name, "≥", ZERO)


def sorted_out(
    problem: Written, around: tuple[str, ...]
) -> Iterator[tuple[Problem, str, Verdicts]]:
    """With each name as a number or a matrix, and as fixed or random: the likeliest way first."""
    count, (fixed, random) = len(problem.claims) + len(problem.laws), said_to_be(problem.givens)
    written = [
        *problem.claims,
        *problem.laws,
        *(s for s in problem.givens if not isinstance(s, Sort)),
    ]
    try:
        first = next(ways := shapings(written, hints(around) if around else None))
    except Unreadable:  # a letter has another meaning here than nearby
        if not around:
            raise
        first = next(ways := shapings(written, {}))
    for found, words in chain([first], ways):
        claims = [
            as_relation(s) if isinstance(s, Law) else cast(Relation, s) for s in found[:count]
        ]
        givens = cast(list[Given], found[count:])
        others = [] if words else list(rivals(claims, givens, fixed, random))
        if around and others and others[0].unsettles == "proved":  # a text's errors are random
            random = set(others[0].random)
            others = list(rivals(claims, givens, fixed, random))
        for k, rival in enumerate(others if around else ()):
            # In a text, the α of Cov(α, Z) is a constant unless it has a law somewhere.
            is_lawless = rival.unsettles == "refuted" and rival.fixed.isdisjoint(with_laws(around))
            if is_lawless and not is_about(rival.fixed, claims):
                others[k] = rival._replace(fixed=frozenset(fixed), words=_COULD_BE_RANDOM)
                fixed = set(rival.fixed)
        yield Problem(*marked(claims, givens, fixed, random)), words, ("refuted",)
        for rival in others:
            other = Problem(*marked(claims, givens, rival.fixed, rival.random))
            yield other, rival.words, (rival.unsettles,)

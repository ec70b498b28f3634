"""The kernel takes every count from 1, but only upper limits and subscripts have to start there."""

from collections.abc import Iterator

from derive.kernel import Context, Counterexample
from derive.search import Undecided, decide
from derive.search.deciding import VACUOUS
from derive.search.describe import sentence
from derive.search.subterms import subterms
from derive.terms import ZERO, Binder, Definition, Entry, Given, Relation, Sym


def loose_counts(statement: Relation, context: Context) -> list[Sym]:
    """The counts that stand only in factorials, binomials and lower limits."""
    if not (counts := context.counts & statement.free):
        return []
    cores = [context.meaning.relation(r) for r in (statement, *context.hypotheses)]
    written: list[Given] = [statement, *context.hypotheses, *context.definitions]
    uppers = (binder.over.upper for binder in subterms(Binder, *written))
    rows = (row.upper for core in cores for row in core.rows)
    subscripts = (arg for entry in subterms(Entry, *written) for arg in entry.args)
    firm = (context.unfold(term).free for term in (*uppers, *rows, *subscripts))
    return sorted(counts.difference(*firm), key=str)


def at_zero(statement: Relation, context: Context) -> Iterator[str]:
    """Why a claim that is proved from 1 upwards is in doubt, if it is not proved at 0."""
    for count in loose_counts(statement, context):
        named: list[Given] = [*context.definitions, *context.data, Definition(count, ZERO)]
        outcome = decide(statement, Context([*named, *context.hypotheses]))
        if isinstance(outcome, Counterexample):
            yield f"it holds for {count} ≥ 1, but at {count} = 0 it fails: {sentence(outcome)}"
        elif isinstance(outcome, Undecided) and not outcome.reason.startswith(VACUOUS):
            yield f"it holds for {count} ≥ 1, but at {count} = 0 {outcome.reason}"

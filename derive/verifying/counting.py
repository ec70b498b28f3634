"""A count starts at 1, but one that an author lets be 0 has to be proved there too."""

from collections.abc import Iterator
from contextlib import suppress

from derive.kernel import Context, Counterexample, Rejected, rules
from derive.search import Cause, Undecided, decide
from derive.search.describe import sentence
from derive.search.subterms import subterms
from derive.terms import ZERO, Binder, Definition, Entry, Given, Matrix, Relation, Sym


def at_zero(statement: Relation, context: Context) -> Iterator[str]:
    for count in sorted(context.counts, key=str):
        if _may_be_zero(count, statement, context):
            named: list[Given] = [*context.definitions, *context.data, Definition(count, ZERO)]
            with suppress(Rejected):  # then it has no meaning at 0
                outcome = decide(statement, Context([*named, *context.laws, *context.hypotheses]))
                if isinstance(outcome, Counterexample):
                    yield f"it holds for {count} ≥ 1, but fails at {count} = 0: {sentence(outcome)}"
                elif isinstance(outcome, Undecided) and outcome.cause in (Cause.OPEN, Cause.BUDGET):
                    yield f"it holds for {count} ≥ 1, but at {count} = 0 {outcome.reason}"


def _may_be_zero(count: Sym, statement: Relation, context: Context) -> bool:
    """Whether a given such as n ≥ 0 says so, or it only ends sums that start at 0."""
    for given in context.hypotheses:
        if given.free == {count} and ZERO in given.walk():
            with suppress(Rejected):
                return bool(rules.evaluate(Context([Definition(count, ZERO)]), given))
    written: list[Given] = [statement, *context.hypotheses, *context.definitions]
    ranges = [b.over for b in subterms(Binder, *written) if count in b.over.upper.free]
    rows = (row for item in written if isinstance(item, Relation) for row in item.rows)
    ranges += [row for row in rows if count in row.upper.free]
    named = (*subterms(Entry, *written), *subterms(Matrix, *written))
    is_size = any(count in part.free for term in named for part in term.children)
    return bool(ranges) and not is_size and all(over.lower == ZERO for over in ranges)

"""A count starts at 1, but one that an author lets be 0 has to be proved there too."""

import contextvars
from contextlib import suppress
from dataclasses import replace
from itertools import product

from derive.kernel import Context, Counterexample, Rejected, rules
from derive.search import Cause, Proof, Undecided, decide
from derive.search.describe import sentence
from derive.search.subterms import subterms
from derive.terms import ZERO, Binder, Definition, Entry, Given, Matrix, Relation, Sym
from derive.verifying.verdicts import Status, Verdict


def with_zero_counts(proved: Verdict) -> Verdict:
    """The verdict with its theorems for the counts that may be 0, or undecided for want of one."""
    context, theorems = proved.context, []
    assert context
    for statement, count in product(proved.statements, sorted(context.counts, key=str)):
        if not _may_be_zero(count, statement, context):
            continue
        named: list[Given] = [*context.definitions, *context.data, Definition(count, ZERO)]
        with suppress(Rejected):  # then it has no meaning at 0
            there = Context([*named, *context.laws, *context.hypotheses]).about(statement)
            # With the whole budget, since a brief search may give up on points that exist.
            match contextvars.Context().run(decide, statement, there):
                case Proof(theorem):
                    theorems.append((count, rules.restate(there, statement, theorem)))
                    continue
                case Counterexample() as failure:
                    words, cause = f"fails at {count} = 0: {sentence(failure)}", Cause.READINGS
                case Undecided(reason, (Cause.OPEN | Cause.BUDGET | Cause.UNFINISHED) as cause):
                    words = f"at {count} = 0 {reason}"
                case _:
                    continue
            words = f"it holds for {count} ≥ 1, but {words}"
            return Verdict(Status.UNDECIDED, proved.statements, words, proved.givens, cause=cause)
    return replace(proved, at_zero=tuple(theorems))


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

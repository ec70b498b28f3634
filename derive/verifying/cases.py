"""A proof stands only with a theorem for each case that its conditions leave out."""

from collections.abc import Sequence
from contextlib import suppress

from derive.errors import DeriveError, Rejected
from derive.kernel import Case, Context, Counterexample, Theorem, cases, rules
from derive.search import Cause, Undecided, attempt
from derive.search.describe import sentence
from derive.search.obligations import is_defined
from derive.terms import Relation


def other_cases(
    statements: Sequence[Relation], context: Context
) -> list[tuple[str, Theorem]] | Undecided:
    """Each theorem with the words for its case, or else why one is missing. This is trusted."""
    theorems = []
    try:
        for case in (c for statement in statements for c in cases(context, statement, statements)):
            if isinstance(outcome := _outcome(case), Undecided):
                return outcome
            theorems.append((case.words, outcome))
    except DeriveError as error:
        return Undecided.by(error)
    return theorems


def _outcome(case: Case) -> Theorem | Undecided:
    failing, cause = "", Cause.READINGS
    for context, statement in case.ways:
        match attempt(statement, context) if is_defined(statement, context) else None:
            case Theorem() as theorem:
                with suppress(Rejected):
                    return rules.restate(context, statement, theorem)
            case Counterexample() as failure if case.is_exact:
                failing = f", where it fails: {sentence(failure)}"
            case Undecided(_, Cause.BUDGET | Cause.UNFINISHED):
                cause = Cause.UNFINISHED
    return Undecided(f"it is proved, except {case.words}{failing}", cause)

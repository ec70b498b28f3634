"""What a claim and its givens may mean."""

from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from derive.reading.customs import Choices, Fork, Odds
from derive.reading.doubts import doubts
from derive.reading.limits import Unreadable
from derive.reading.problems import as_written, sorted_out
from derive.terms import Data, Definition, Given, Relation

MAX_READINGS = 16


class Reading(NamedTuple):
    """The links of a claim and all that they may assume, as one competent author could mean them.

    `words` says how it differs from the likeliest reading, and what to write to settle it. It is
    plausible enough to unsettle the verdicts in `rivals`: those stand only if it agrees. With no
    statements, it is a meaning that cannot be put in terms, and agrees with nothing.
    """

    statements: tuple[Relation, ...] = ()
    givens: tuple[Given, ...] = ()
    words: str = ""
    rivals: tuple[Literal["proved", "refuted"], ...] = ("proved", "refuted")


def read_claim(
    claim: str, givens: Iterable[str] = (), log_base: str | None = None, around: Iterable[str] = ()
) -> Iterator[Reading]:
    """The plausible readings, the likeliest first. Each is made only when it is asked for."""
    givens, around = tuple(givens), tuple(around)
    choices, written, refusal = [frozenset[Fork]()], None, None
    for count, taken in enumerate(choices):
        words = "; ".join(sorted(fork.words for fork in taken))
        rivals = min((fork.odds.unsettles for fork in taken), key=len, default=Odds.EVEN.unsettles)
        if count == MAX_READINGS:
            yield Reading(words=words, rivals=Odds.EVEN.unsettles)
            break
        met: dict[Fork, None] = {}
        try:
            problem = as_written(claim, givens, log_base, around, Choices(taken, met))
        except Unreadable:
            if written is None:
                raise
            yield Reading(words=words, rivals=rivals)
            continue
        choices += [more for fork in met if (more := taken | {fork}) not in choices]
        try:
            sorts = sorted_out(problem, around)
            reading = Reading(*next(sorts)[0], words, rivals)
        except Unreadable as error:  # nobody means sizes that cannot fit
            refusal = refusal or Unreadable(error.cause, 0, claim)
            continue
        yield reading
        if written is None:
            written = problem
            yield from (Reading(*other, words, rivals) for other, words, rivals in sorts)
    if written is None:
        raise refusal or Unreadable("it has too many readings")
    plain = [g for g in written.givens if isinstance(g, Relation | Definition | Data)]
    for statement in (s for s in written.statements if isinstance(s, Relation)):
        for words in doubts(statement, plain):
            yield Reading(words=words, rivals=("refuted",))

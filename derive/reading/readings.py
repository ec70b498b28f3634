"""What a claim and its givens may mean."""

from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from derive.reading.doubts import doubts
from derive.reading.problems import read_problem
from derive.terms import Given, Relation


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
    problem = read_problem(claim, givens, log_base)
    yield Reading(*problem)
    for statement in problem.statements:
        for words in doubts(statement, problem.givens):
            yield Reading(words=words, rivals=("refuted",))

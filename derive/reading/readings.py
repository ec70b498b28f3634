"""What a claim and its givens may mean."""

from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache
from itertools import chain, islice
from typing import Literal, NamedTuple

from derive.reading.customs import Choices, Fork, Odds
from derive.reading.limits import Unreadable
from derive.reading.meaning.doubts import doubts
from derive.reading.problems import Written, as_written, sorted_out
from derive.terms import Given, Relation

MAX_READINGS = 16
GUESSES = ("usual", "macro")  # the customs that give a meaning which the text does not


class Reading(NamedTuple):
    """The links of a claim and all that they may assume, as one competent author could mean them.

    `words` says how it differs from the likeliest reading, and what to write to settle it. It is
    plausible enough to unsettle the verdicts in `rivals`: those stand only if it agrees. With no
    statements, it is a meaning that cannot be put in terms, and agrees with nothing. It is
    `evident` if a step of a derivation that is true under it shows that the author meant it.
    """

    statements: tuple[Relation, ...] = ()
    givens: tuple[Given, ...] = ()
    words: str = ""
    rivals: tuple[Literal["proved", "refuted"], ...] = ("proved", "refuted")
    evident: bool = False
    turns_signs: bool = False  # so that what looks like a slip of a sign may be none
    is_usual: bool = False  # it gives a name a customary meaning, which no given states


def read_claim(
    claim: str, givens: Iterable[str] = (), log_base: str | None = None, around: Iterable[str] = ()
) -> Iterator[Reading]:
    """The plausible readings, the likeliest first. Each is made only when it is asked for."""
    givens, around = tuple(givens), tuple(around)
    choices, doubted = [frozenset[Fork]()], list[Fork]()
    likeliest, refusal = None, Unreadable("it has too many readings", 0, claim)
    for taken in islice(choices, MAX_READINGS):
        try:
            problem, met = _written(claim, givens, log_base, around, taken)
        except Unreadable:
            if not likeliest:
                raise
            yield _other(taken, bool(around))
            continue
        choices += [more for fork in met if met[fork] and (more := taken | {fork}) not in choices]
        sorts = sorted_out(problem, around)
        try:
            is_usual = any(fork.custom in GUESSES for fork in met.keys() - taken)
            yield _other(taken, bool(around), *next(sorts)[0])._replace(is_usual=is_usual)
        except Unreadable as misfit:  # nobody means sizes that cannot fit
            refusal = refusal if taken else Unreadable(misfit.cause, 0, claim)
            continue
        if not likeliest:
            likeliest, doubted = problem, [fork for fork in met if not met[fork]]
            yield from (Reading(*other, words, rivals) for other, words, rivals in sorts)
    if not likeliest:
        raise refusal
    yield from (_other(taken, bool(around)) for taken in choices[MAX_READINGS:])
    yield from (
        _other({fork}, bool(around))
        for fork in chain(doubted, doubts(likeliest.claims, likeliest.givens))
    )


@lru_cache(maxsize=256)
def _written(
    claim: str,
    givens: tuple[str, ...],
    log_base: str | None,
    around: tuple[str, ...],
    taken: frozenset[Fork],
) -> tuple[Written, dict[Fork, bool]]:
    """With the forks that it met. A document asks again for what it gives more work."""
    met: dict[Fork, bool] = {}
    return as_written(claim, givens, log_base, around, Choices(taken, met)), met


def _other(
    taken: Collection[Fork],
    in_text: bool,
    statements: tuple[Relation, ...] = (),
    givens: tuple[Given, ...] = (),
) -> Reading:
    """The reading that takes the second meaning at these forks. It is as unlikely as any."""
    # That a line of a text is true under the likelier grouping is evidence for that grouping.
    odds = (Odds.FAR if in_text and fork.odds is Odds.EVEN else fork.odds for fork in taken)
    rivals = min((each.unsettles for each in odds), key=len, default=Odds.EVEN.unsettles)
    words = "; ".join(sorted(fork.words for fork in taken))
    evident = bool(statements) and all(fork.odds in (Odds.EVEN, Odds.NEAR) for fork in taken)
    turns_signs = any(fork.odds is Odds.SIGNED for fork in taken)
    return Reading(statements, givens, words, rivals, evident, turns_signs)

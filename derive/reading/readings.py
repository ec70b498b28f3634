"""What a claim and its givens may mean."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import chain
from typing import Literal, NamedTuple

from derive.reading.customs import Choices, Fork, Odds, Verdicts
from derive.reading.limits import Unreadable
from derive.reading.meaning.doubts import doubts
from derive.reading.problems import Problem, Written, as_written, sorted_out
from derive.reading.surroundings import has_arrays
from derive.reading.syntax.clauses import Unread, remarks_in
from derive.reading.syntax.leniency import leniently
from derive.reading.syntax.pieces import is_on_both_sides, keys_at
from derive.terms import Given, Relation

MAX_READINGS, MAX_PIECES = 16, 8
_LIKELIEST = frozenset[Fork]()
CAVEATS = ("unread", "unpaired", "remarks")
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
    caveat: str = ""  # what it leaves unread, to be said with a proof


class _Source(NamedTuple):
    claim: str
    givens: tuple[str, ...]
    log_base: str | None
    around: tuple[str, ...]
    unread: Unread | None = None


def read_claim(
    claim: str, givens: Iterable[str] = (), log_base: str | None = None, around: Iterable[str] = ()
) -> Iterator[Reading]:
    """The plausible readings: the likeliest, the evident ones, and then the rest.

    Each is made only when it is asked for.
    """
    source = _Source(claim, tuple(givens), log_base, tuple(around))
    if (in_text := bool(source.around)) and isinstance(_written(source, _LIKELIEST), Unreadable):
        source = source._replace(unread=_unread(source._replace(givens=())))
    waiting, tried = [_LIKELIEST], list[frozenset[Fork]]()
    rest: Iterator[Reading] | None = None  # those that differ from the likeliest in no fork
    unreadable, refusal = list[Reading](), Unreadable("it has too many readings", 0, claim)
    while waiting and len(tried) < MAX_READINGS:
        tried.append(taken := next(filter(_is_evident, waiting), waiting[0]))
        waiting.remove(taken)
        if rest and not _is_evident(taken):
            yield from rest
        if isinstance(found := _written(source, taken), Unreadable):
            if not rest:
                raise Unreadable(*found.args)
            unreadable.append(_other(taken, in_text))
            continue
        problem, met = found
        waiting += (m for f in met if met[f] and (m := taken | {f}) not in (*tried, *waiting))
        sorts = sorted_out(problem, source.around)
        try:
            reading = _other(taken, in_text, *next(sorts)[0])
        except Unreadable as misfit:  # nobody means sizes that cannot fit
            refusal = refusal if taken else Unreadable(misfit.cause, 0, claim)
            continue
        yield reading._replace(
            is_usual=any(fork.custom in GUESSES for fork in met.keys() - taken),
            caveat="; ".join(fork.words for fork in met if fork.custom in CAVEATS),
        )
        rest = rest or _doubts(problem, met, sorts, in_text)
    if not rest:
        raise refusal
    yield from chain(rest, unreadable, (_other(taken, in_text) for taken in waiting))


def _doubts(
    problem: Written,
    met: dict[Fork, bool],
    sorts: Iterator[tuple[Problem, str, Verdicts]],
    in_text: bool,
) -> Iterator[Reading]:
    """The first unsettles nothing. It spares the rest to whoever wants only evident readings."""
    yield Reading(rivals=())
    yield from (Reading(*other, words, rivals) for other, words, rivals in sorts)
    # A line that is read as A = A is no evidence for a reading that has dropped its content.
    is_empty = all(isinstance(c, Relation) and c.left == c.right for c in problem.claims)
    for fork in chain(
        (fork for fork in met if not met[fork]), doubts(problem.claims, problem.givens)
    ):
        yield _other({fork}, in_text and not is_empty)


@lru_cache(maxsize=512)
def _written(
    source: _Source, taken: frozenset[Fork]
) -> tuple[Written, dict[Fork, bool]] | Unreadable:
    """With the forks that it met. A document asks again for what it gives more work."""
    met: dict[Fork, bool] = {}
    try:
        return as_written(*source[:4], Choices(taken, met), source.unread), met
    except Unreadable as refusal:
        return refusal.with_traceback(None)


@lru_cache(maxsize=512)
def _unread(source: _Source) -> Unread | None:
    """What has to be left unread of a claim. No proof could rid it of a piece on one side only."""
    if not isinstance(_written(source, _LIKELIEST), Unreadable):
        return None
    with suppress(Unreadable):
        row, unread = leniently(source.claim)[0], Unread(has_arrays=has_arrays(source.around))
        chain_of, remarks = row[: remarks_in(row)], row[remarks_in(row) :]
        for _ in range(MAX_PIECES):
            if not isinstance(
                refusal := _written(source._replace(unread=unread), _LIKELIEST), Unreadable
            ):
                return unread
            if remarks and remarks[0].at <= refusal.at and not unread.remarks:
                unread = unread._replace(remarks=True)
                continue
            keys = (key for key in keys_at(chain_of, refusal.at) if key not in unread.keys)
            if not (key := next(keys, None)) or not is_on_both_sides(chain_of, key):
                break
            unread = unread._replace(keys=(*unread.keys, key))
    return None


def _is_evident(taken: Collection[Fork]) -> bool:
    return all(fork.odds in (Odds.EVEN, Odds.NEAR) for fork in taken)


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
    evident = bool(statements) and _is_evident(taken)
    turns_signs = any(fork.odds is Odds.SIGNED for fork in taken)
    return Reading(statements, givens, words, rivals, evident, turns_signs)

"""What a claim and its givens may mean."""

from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache
from itertools import chain, islice
from typing import Literal, NamedTuple

from derive.reading.customs import Choices, Fork, Odds
from derive.reading.limits import Unreadable
from derive.reading.meaning.doubts import doubts
from derive.reading.problems import Written, as_written, sorted_out
from derive.reading.surroundings import has_arrays
from derive.reading.syntax.clauses import Unread, remarks_in
from derive.reading.syntax.leniency import leniently
from derive.reading.syntax.pieces import UNREAD, keys_at
from derive.terms import Given, Relation, Sym

MAX_READINGS, MAX_PIECES = 16, 8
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


def read_claim(
    claim: str, givens: Iterable[str] = (), log_base: str | None = None, around: Iterable[str] = ()
) -> Iterator[Reading]:
    """The plausible readings, the likeliest first. Each is made only when it is asked for."""
    givens, around = tuple(givens), tuple(around)
    choices, doubted = [frozenset[Fork]()], list[Fork]()
    likeliest, refusal = None, Unreadable("it has too many readings", 0, claim)
    source = _Source(claim, givens, log_base, around)
    if around and isinstance(_written(source), Unreadable):
        source = _in_part(source)
    for taken in islice(choices, MAX_READINGS):
        if isinstance(found := _written(source, taken), Unreadable):
            if not likeliest:
                raise Unreadable(*found.args)
            yield _other(taken, bool(around))
            continue
        problem, met = found
        choices += [more for fork in met if met[fork] and (more := taken | {fork}) not in choices]
        sorts = sorted_out(problem, around)
        try:
            is_usual = any(fork.custom in GUESSES for fork in met.keys() - taken)
            caveat = "; ".join(fork.words for fork in met if fork.custom in CAVEATS)
            reading = _other(taken, bool(around), *next(sorts)[0])
            yield reading._replace(is_usual=is_usual, caveat=caveat)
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


class _Source(NamedTuple):
    claim: str
    givens: tuple[str, ...]
    log_base: str | None
    around: tuple[str, ...]
    unread: Unread | None = None


@lru_cache(maxsize=512)
def _written(
    source: _Source, taken: frozenset[Fork] = frozenset()
) -> tuple[Written, dict[Fork, bool]] | Unreadable:
    """With the forks that it met. A document asks again for what it gives more work."""
    met: dict[Fork, bool] = {}
    try:
        return as_written(*source[:4], Choices(taken, met), source.unread), met
    except Unreadable as refusal:
        return refusal.with_traceback(None)


def unread_pieces(latex: str, around: Iterable[str]) -> frozenset[str]:
    """The pieces of a text's formula that cannot be read. They are equal if they mean the same."""
    unread = _unread(latex, tuple(around))
    return frozenset(unread.keys if unread else ())


@lru_cache(maxsize=1024)
def _unread(latex: str, around: tuple[str, ...]) -> Unread | None:
    """What has to be left unread of a formula alone, if that is any use."""
    source = _Source(latex, (), None, around, Unread(has_arrays=has_arrays(around)))
    while isinstance(refusal := _written(source), Unreadable):
        assert source.unread
        keys = source.unread.keys
        try:
            row = leniently(latex)[0]
        except Unreadable:
            return None
        if (
            any(atom.at <= refusal.at for atom in row[remarks_in(row) :])
            and not source.unread.remarks
        ):
            unread = source.unread._replace(remarks=True)
        elif key := next((key for key in keys_at(row, refusal.at) if key not in keys), None):
            unread = source.unread._replace(keys=(*keys, key))
        else:
            return None
        if len(keys) == MAX_PIECES:
            return None
        source = source._replace(unread=unread)
    return source.unread


def _in_part(source: _Source) -> _Source:
    """With the claim's unreadable pieces left unread, if none is on one side only.

    No proof could rid it of such a piece. Nor is a given of use that has any of its own.
    """
    whole, part = source, source._replace(unread=_unread(source.claim, source.around))
    if not isinstance(_written(whole._replace(givens=())), Unreadable):
        return whole
    if isinstance(found := _written(part), Unreadable):
        return whole
    claims, _, givens = found[0]
    lone = frozenset[Sym]().union(*(claim.left.free ^ claim.right.free for claim in claims))
    lone = lone.difference(*(given.free for given in givens))
    return whole if any(name.base == UNREAD for name in lone) else part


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

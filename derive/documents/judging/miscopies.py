"""A piece that a step carries over with one sign or one power changed.

Whatever else the step does, and whatever givens it rests on, that is a slip of the pen.
"""

from collections import Counter
from collections.abc import Iterator
from itertools import combinations, product

from derive.terms import (
    Add,
    Bound,
    Derivative,
    Div,
    Entry,
    Neg,
    Num,
    Pow,
    Relation,
    Sym,
    Term,
    constant,
    factors,
    neg,
    subterms,
)

SUMMANDS = 12  # of one sum, past which its pairs are not compared


def miscopied(step: Relation) -> str | None:
    r"""In words, if there is one.

    >>> from derive.reading import read_relation
    >>> miscopied(read_relation(r"u (a - b)^2 = 2 w (a + b)^2"))
    'the step carries a − b over as a + b'
    """
    found = [pair for kind in (_turned, _flipped, _raised) for pair in kind(step.left, step.right)]
    return "the step carries {} over as {}".format(*found[0]) if found and step.op == "=" else None


def carried_pieces(side: Term) -> set[tuple[str, str]]:
    """Each summand with its sign, and each base with its exponent, as they print."""
    terms = (term for total in _parts(side) if isinstance(total, Add) for term in total.args)
    signed = ((t.arg, "−") if isinstance(t, Neg) else (t, "+") for t in terms if t.free)
    raised = ((power.base, power.exponent) for power in _powers(side))
    return {(str(piece), str(mark)) for piece, mark in (*signed, *raised)}


def stray_piece(above: Term, side: Term, below: Term) -> str | None:
    """In words, if both neighbours have a piece that the side has with another sign or power."""
    before, here, after = map(carried_pieces, (above, side, below))
    for (piece, was), (other, mark) in product(
        sorted(before & after - here), here - before - after
    ):
        if piece == other and was.isdecimal() == mark.isdecimal():
            kind = "exponent" if mark.isdecimal() else "sign"
            return f"{piece} has the {kind} {was} in the lines above and below, and {mark} here"
    return None


def _turned(left: Term, right: Term) -> Iterator[tuple[Term, Term]]:
    """Expanding and factoring leave two summands as they were: of one sign, or of opposite signs.

    Collecting terms need not, but it changes the length of the sum. Nor is anything carried over
    where names have had values put for them, and just two summands are left.
    """
    before, after = [*_pairs(left)], [*_pairs(right)]
    old, new = (Counter(key for key, _, _ in pairs) for pairs in (before, after))
    is_a_result = isinstance(right, Add) and len(after) == 1 and bool(left.free - right.free)
    for (terms, is_alike), piece, length in () if is_a_result else after:
        twin = terms, not is_alike
        if not old[terms, is_alike] and _is_replaced(old[twin], new[twin], new[terms, is_alike]):
            yield from ((was, piece) for key, was, size in before if key == twin and size == length)


def _flipped(left: Term, right: Term) -> Iterator[tuple[Term, Term]]:
    """One summand changes its sign, and has a name that nothing else could bring in.

    A summand that goes altogether could, if a given makes it a multiple of this one.
    """
    before, after = (Counter(_later_summands(side)) for side in (left, right))
    old, new = Counter(_written(left)), Counter(_written(right))
    for (term, place), times in () if _loses_a_summand(left, right) else before.items():
        own = Counter(_written(term))
        if after[neg(term), place] == times and any(
            own[name] * times == old[name] == new[name] for name in own
        ):
            yield term, neg(term)


def _loses_a_summand(left: Term, right: Term) -> bool:
    before, after = (len([*_later_summands(side)]) for side in (left, right))
    return before > after and _names(right) < _names(left)


def _later_summands(term: Term, sign: int = 1) -> Iterator[tuple[Term, tuple[int, bool]]]:
    """Each but the first of a sum, with the sign before all that sum and the sign of its first."""
    if isinstance(term, Add):
        yield from ((later, (sign, isinstance(term.args[0], Neg))) for later in term.args[1:])
    for child in () if isinstance(term, Entry) else term.children:
        yield from _later_summands(child, -sign if isinstance(term, Neg) else sign)


def _written(side: Term) -> Iterator[Sym]:
    """Each name, as often as it is written."""
    for part in _parts(side):
        if isinstance(part, Sym | Entry):
            yield part if isinstance(part, Sym) else part.name


def _pairs(side: Term) -> Iterator[tuple[tuple[frozenset[Term], bool], Term, int]]:
    """Each two summands of a sum and whether their signs agree, the two as written, its length."""
    for total in _parts(side):
        if isinstance(total, Add) and len(total.args) <= SUMMANDS:
            for a, b in combinations(total.args, 2):
                sizes = frozenset(t.arg if isinstance(t, Neg) else t for t in (a, b))
                if len(sizes) == 2 and (a.free or b.free):
                    is_alike = isinstance(a, Neg) == isinstance(b, Neg)
                    yield (sizes, is_alike), Add((a, b)), len(total.args)


def _raised(left: Term, right: Term) -> Iterator[tuple[Term, Term]]:
    """A power changes by calculus, or by taking in another factor, which a lost name may hide."""
    old, new = Counter(_parts(left)), Counter(_parts(right))
    is_worked = any(_count(left, kind) != _count(right, kind) for kind in (Derivative, Bound))
    hidden = set(_beside_a_lost_name(left, _names(left) - _names(right)))
    for piece, was in ((a, b) for a in _powers(right) for b in _powers(left)):
        base, gap = piece.base, (constant(piece.exponent) or 0) - (constant(was.exponent) or 0)
        is_twin = base == was.base and abs(gap) == 1 and not old[piece]
        is_hidden = was in hidden and not isinstance(base, Add)
        if is_twin and _is_replaced(old[was], new[was], new[piece]) and old[base] == new[base]:
            yield from () if is_worked or is_hidden else [(was, piece)]


def _beside_a_lost_name(side: Term, lost: set[Sym]) -> Iterator[Term]:
    """Its other factors, and any divisor, since a sum or a mean may bring a count with it."""
    for part in side.walk() if lost else ():
        names = (factor.name if isinstance(factor, Entry) else factor for factor in factors(part))
        yield from () if lost.isdisjoint(names) else factors(part)
        yield from factors(part.bottom) if isinstance(part, Div) else ()


def _is_replaced(was: int, stays: int, variants: int) -> bool:
    """Whether the variants of a piece stand in its place, and not beside it."""
    return not stays or was == stays + variants


def _parts(term: Term) -> Iterator[Term]:
    """Each subterm, as often as it is written. A row's number is not carried over."""
    yield term
    for child in () if isinstance(term, Entry) else term.children:
        yield from _parts(child)


def _powers(side: Term) -> list[Pow]:
    return [p for p in subterms(Pow, side) if isinstance(p.exponent, Num) and p.base.free]


def _count(side: Term, kind: type[Term]) -> int:
    return sum(isinstance(part, kind) for part in _parts(side))


def _names(side: Term) -> set[Sym]:
    return {*side.free, *(entry.name for entry in subterms(Entry, side))}

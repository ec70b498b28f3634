"""What one step changes, which is all that an author has to look at where it is not proved."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from derive.terms import ONE, ZERO, Add, Mul, Neg, Relation, Term, add, factors, mul, summands

NAMED = 3  # changes of one step, past which they are no help


class Change(NamedTuple):
    """A piece of the left side, and what stands in its place on the right. Either may be None."""

    old: Term | None
    new: Term | None


def changes(left: Term, right: Term) -> Iterator[Change]:
    r"""The smallest pieces in which two sides differ, with all round them alike.

    >>> from derive.reading import read_relation
    >>> step = read_relation(r"c (a + b) - u^2 + v = c T - u^2 + 1")
    >>> [f"{old} → {new}" for old, new in changes(step.left, step.right)]
    ['a + b → T', 'v → 1']
    """
    if left == right:
        return
    if (isinstance(left, Add) and isinstance(right, Add)) or _is_summand(left, right):
        before, after = Counter(summands(left)), Counter(summands(right))
        olds, news = [*(before - after).elements()], [*(after - before).elements()]
        rest = Change(add(*olds) if olds else None, add(*news) if news else None)
        yield from _in_turn(olds, news) if len(olds) == len(news) else [rest]
    elif isinstance(left, Mul) and isinstance(right, Mul):  # matrices keep their order
        olds, news = [*left.args], [*right.args]
        for end in (0, -1):
            while olds[1:] and news[1:] and olds[end] == news[end]:
                del olds[end], news[end]
        rest = Change(mul(*olds), mul(*news))
        yield from _in_turn(olds, news) if len(olds) == len(news) else [rest]
    elif _outline(left) == _outline(right) and left.children:
        yield from _in_turn(left.children, right.children)
    else:
        yield Change(left, right)


def change_in(step: Relation) -> str | None:
    r"""In words, if the rest of the two sides is the same.

    >>> from derive.reading import read_relation
    >>> change_in(read_relation(r"a + 2 \sum c w_i = a + 2 \sum c u_i^2"))
    'the step turns wᵢ into uᵢ²'
    """
    found = _local_changes(step)
    if step.op != "=" or not 0 < len(found) <= NAMED or not all(old for old, _ in found):
        return None
    words = (f"turns {old} into {new}" if new else f"drops {old}" for old, new in found)
    return "the step " + " and ".join(words)


def only_simplifies(step: Relation) -> bool:
    """Whether the step only drops terms, or puts 0 or 1 for something, as a given may let it."""
    found = _local_changes(step)
    if not found or any(new not in (None, ZERO, ONE) for _, new in found):
        return False
    # A term would not vanish while a multiple of it stays: then terms were collected.
    sums = [step.right, *(part for part in step.right.walk() if isinstance(part, Add))]
    kept = {_unscaled(term) for total in sums for term in summands(total)}
    dropped = (term for old, new in found if old and not new for term in summands(old))
    return kept.isdisjoint(map(_unscaled, dropped))


def _local_changes(step: Relation) -> list[Change]:
    found = dict.fromkeys(changes(step.left, step.right))
    return [change for change in found if change != (step.left, step.right)]


def _in_turn(olds: Sequence[Term], news: Sequence[Term]) -> Iterator[Change]:
    for old, new in zip(olds, news, strict=True):
        yield from changes(old, new)


def _is_summand(one: Term, other: Term) -> bool:
    return one in summands(other) or other in summands(one)


def _outline(term: Term) -> object:
    return type(term), term.label, len(term.children)


def _unscaled(term: Term) -> frozenset[Term]:
    return frozenset(f for f in factors(term.arg if isinstance(term, Neg) else term) if f.free)

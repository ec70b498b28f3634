"""What one step changes, which is all that an author has to look at where it is not proved."""

from collections import Counter
from collections.abc import Iterator

from derive.terms import ONE, ZERO, Add, Mul, Neg, Relation, Term, add, factors, mul, summands


def change_in(step: Relation) -> str | None:
    r"""In words, if the rest of the two sides is the same.

    >>> from derive.reading import read_relation
    >>> change_in(read_relation(r"a + 2 \sum c w_i = a + 2 \sum c u_i^2"))
    'the step turns wᵢ into uᵢ²'
    """
    before, after = _differing(step.left, step.right)
    if step.op != "=" or (before, after) == (step.left, step.right) or not before:
        return None
    return f"the step turns {before} into {after}" if after else f"the step drops {before}"


def only_simplifies(step: Relation) -> bool:
    """Whether the step only drops terms, or puts 0 or 1 for something, as a given may let it."""
    before, after = _differing(step.left, step.right)
    if (before, after) == (step.left, step.right) or after not in (None, ZERO, ONE):
        return False
    # A term would not vanish while a multiple of it stays: then terms were collected.
    sums = [step.right, *(part for part in step.right.walk() if isinstance(part, Add))]
    kept = {_unscaled(term) for total in sums for term in summands(total)}
    return bool(after or not before or kept.isdisjoint(map(_unscaled, summands(before))))


def aligned_sums(left: Term, right: Term) -> Iterator[tuple[Add, Add]]:
    """The sums of one length that stand in the same place, with all round them alike."""
    is_alike = (type(left), left.label) == (type(right), right.label)
    if is_alike and len(left.children) == len(right.children):
        if isinstance(left, Add) and isinstance(right, Add):
            yield left, right
        pairs = [(a, b) for a, b in zip(left.children, right.children, strict=True) if a != b]
        yield from aligned_sums(*pairs[0]) if len(pairs) == 1 else ()


def _unscaled(term: Term) -> frozenset[Term]:
    return frozenset(f for f in factors(term.arg if isinstance(term, Neg) else term) if f.free)


def _differing(left: Term, right: Term) -> tuple[Term | None, Term | None]:
    if isinstance(left, Add) or isinstance(right, Add):
        old, new = Counter(summands(left)), Counter(summands(right))
        parts = [[*(old - new).elements()], [*(new - old).elements()]]
        first, second = (add(*own) if own else None for own in parts)
        is_single = old & new and len(parts[0]) == len(parts[1]) == 1
        return _differing(*parts[0], *parts[1]) if is_single else (first, second)
    if isinstance(left, Mul) and isinstance(right, Mul):  # matrices keep their order
        olds, news = [*left.args], [*right.args]
        for end in (0, -1):
            while olds[1:] and news[1:] and olds[end] == news[end]:
                del olds[end], news[end]
        return _differing(*olds, *news) if len(olds) == len(news) == 1 else (mul(*olds), mul(*news))
    is_alike = (type(left), left.label) == (type(right), right.label)
    if is_alike and len(left.children) == len(right.children):
        pairs = [(a, b) for a, b in zip(left.children, right.children, strict=True) if a != b]
        if len(pairs) == 1:
            return _differing(*pairs[0])
    return left, right

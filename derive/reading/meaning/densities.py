"""In a text, `p(a | b)` is `p(a, b)/p(b)`, so that the product rule and Bayes's are algebra."""

from collections.abc import Sequence
from functools import partial
from itertools import accumulate

from derive.reading.conventions import DENSITIES
from derive.reading.customs import Choices
from derive.reading.grammar.rows import rewritten
from derive.terms import Apply, Div, Entry, Pow, Relation, Statement, Sym, Term


def with_joint_densities(
    claims: list[Relation], givens: Sequence[Statement], choices: Choices
) -> list[Relation]:
    """Only where a claim relates densities of which no given speaks."""
    sides = [
        {part for part in side.walk() if isinstance(part, Apply) and part.name.base in DENSITIES}
        for claim in claims
        for side in (claim.left, claim.right)
    ]
    every = set[Apply]().union(*sides)
    known = frozenset[Sym]().union(*(given.free for given in givens))
    letters = {term.name.base for term in every if "|" in term.name.sub}
    joints = {term: _joint(term) for term in every if term.name.base in letters}
    is_related = all(sides) and any(side != every for side in sides) and len(joints) > 2
    if not is_related or any(term.name in known for term in joints) or choices.second("usual"):
        return claims
    return [rewritten(claim, partial(_replaced, joints)) for claim in claims]


def _replaced(joints: dict[Apply, Term], term: Term) -> Term:
    return joints.get(term, term) if isinstance(term, Apply) else term


def _joint(term: Apply) -> Term:
    """A conditional density has the letters of its variables as its subscript."""
    own, bar, given = term.name.sub.partition("|")
    spelt = list(map(_letter, term.args))
    is_worded = "".join(spelt) == own + given  # p(data | θ)
    letters = spelt if is_worded or not own + given else list(own + given)
    is_named = bar or not own or any(not value.free for value in term.args)  # p(y = 1)
    if len(letters) != len(term.args) or not all(letters) or not is_named:
        return term
    pairs = list(zip(letters, term.args, strict=True))
    count = sum(length <= len(own) for length in accumulate(map(len, letters)))

    def density(chosen: list[tuple[str, Term]]) -> Term:
        names, values = zip(*sorted(chosen, key=lambda pair: (pair[0], str(pair[1]))), strict=True)
        return Apply(Sym(term.name.base, ",".join(names), term.name.accent, term.name.sup), values)

    return Div(density(pairs), density(pairs[count:])) if given else density(pairs)


def _letter(value: Term) -> str:
    value = value.base if isinstance(value, Pow) else value
    name = value.name if isinstance(value, Entry) else value
    return name.base if isinstance(name, Sym) else ""

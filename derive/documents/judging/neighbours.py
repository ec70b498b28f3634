"""A side that agrees with neither of its neighbours in a chain.

The link above it may rest on what the text never states, so that only the link below is seen to
fail. The slip is still in the side between them, and that is the line to be shown.
"""

from collections.abc import Callable, Iterator

from derive.documents.judging.miscopies import carried_pieces, stray_piece
from derive.terms import Relation, Term, latex
from derive.verifying import Verdict

KINDS = ("sign", "number")


def odd_side(above: Relation, below: Verdict, follows: Callable[[str], bool]) -> Iterator[str]:
    """The evidence in words. `follows` tells whether the first side is proved equal to another."""
    step = below.statements[0]
    if words := stray_piece(above.left, step.left, step.right):
        yield words
    failure = below if below.failure else below.withheld
    edit = failure and failure.repair(KINDS, lambda edited: edited.right == step.right)
    if edit and (
        _shared(above.left, edit.statement.left) > _shared(above.left, step.left)
        or follows(latex(edit.statement.left))
    ):
        yield f"it agrees with the lines above and below {edit.words.removeprefix('it holds ')}"


def _shared(one: Term, other: Term) -> int:
    return len(carried_pieces(one) & carried_pieces(other))

"""The proof of an equation between matrices, in the steps that a person would name."""

from collections.abc import Iterator

from derive.kernel import Algebra, Theorem
from derive.search.tidying import plain
from derive.terms import Mul, Term, call
from derive.terms.sorts import sizes


def matrix_steps(theorem: Theorem) -> Iterator[str]:
    context, (left, right) = theorem.context, theorem.certificate
    sides = [theorem.statement.left, theorem.statement.right]
    before, after = ([m] if m.label != "identity" else [] for m in (left, right))
    if before or after:
        sides = [Mul((*before, side, *after)) for side in sides]
        factors = " and ".join(str(plain(m)) for m in (*before, *after))
        yield f"multiply through by {factors}, which can be undone"
    cores = [context.unfold(side) for side in sides]
    bare = Algebra(counts=context.counts)
    stages = {
        "put in the definitions": cores if context.definitions else sides,
        "multiply out, with (AB)ᵀ = BᵀAᵀ": [_multiplied(bare, core) for core in cores],
        "cancel inverses, and use the givens": [_multiplied(context.algebra, c) for c in cores],
    }
    shown = [str(plain(side)) for side in sides]
    for name, terms in stages.items():
        if (texts := [str(plain(term)) for term in terms]) != shown and len(set(shown)) > 1:
            shown = texts
            yield f"{name}: {texts[0]} on the left, {texts[1]} on the right"


def _multiplied(algebra: Algebra, core: Term) -> Term:
    matrices = algebra.matrices
    poly = matrices.form(core)
    return (
        matrices.words.term(poly, matrices.sizes(core)[0]) if poly else call("zeros", *sizes(core))
    )

"""The named steps by which expectations come to their normal form."""

from collections.abc import Iterator
from contextlib import suppress

from derive.errors import DeriveError
from derive.kernel import INDEX, Algebra, Moment, Theorem, budget, has_moment
from derive.search.tidying import plain
from derive.terms import Call, Relation, Sym, Term, Text, fresh, substitute, subterms

WORK = 500_000
MAX_TERMS = 12
MAX_MOMENTS = 10
DEFINITIONS = {
    "Corr": "Corr(U, V) = Cov(U, V)/√(Var(U) Var(V))",
    "Var": "Var(U) = E[(U − E[U])²]",
    "Cov": "Cov(U, V) = E[(U − E[U]) (V − E[V])]",
    "P": "P(A) is the expectation of the indicator of A",
}
WAYS = {
    "given": "by the givens",
    "factored": "by independence",
    "moment": "by the law's moments",
    "through": "by the tower rule",
    "alike": "as they have one law",
    "by_rows": "for equal rows and for different ones",
    "modelled": "by the model",
}


def moment_steps(step: Theorem, core: Relation, show: Text) -> Iterator[str]:
    """Definitions, linearity, and each moment that was looked up. Nothing, if it has no moment."""
    context = step.context
    if core.rows or not any(map(has_moment, core.terms)):
        return
    used = {t.name for t in subterms(Call, step.statement, *context.definitions)}
    yield from (f"by definition, {words}" for name, words in DEFINITIONS.items() if name in used)
    with suppress(DeriveError), budget(WORK):
        bare = Algebra(counts=context.counts, rows=context.rows, values=context.values)
        full = Algebra(
            context.facts, context.counts, context.rows, context.values, context.core_laws
        )
        for name, side in (("left", core.left), ("right", core.right)):
            if has_moment(side) and core.op == "=":
                form = bare.form(side)
                rule = "linearity of expectation" + " and the tower rule" * bool(bare.moments.found)
                if len(form) > MAX_TERMS:
                    yield f"by {rule}, the {name} side splits into single moments"
                elif (split := show(plain(form.term))) != show(plain(side)):
                    yield f"by {rule}, the {name} side is {split}"
            full.form(side)
        yield from _looked_up(full, show)


def _looked_up(algebra: Algebra, show: Text) -> Iterator[str]:
    lines: dict[str, None] = {}
    for moment, (value, way) in algebra.moments.found.items():
        letters = _letters(moment, value.term)
        left, right, *gaps = (
            show(plain(substitute(term, letters)))
            for term in (moment.term, value.term, *(gap.term for gap in moment.apart))
        )
        where = f" where {' and '.join(f'{gap} ≠ 0' for gap in gaps)}" if gaps else ""
        lines[f"{WAYS[way]}, {left} = {right}{where}"] = None
    yield from list(lines)[:MAX_MOMENTS]


def _letters(moment: Moment, value: Term) -> dict[Sym, Term]:
    """Ordinary letters for the indices of the sums that the moment stands in."""
    letters: dict[Sym, Sym] = {}
    for index in sorted((name for name in moment.term.free if name.base == INDEX), key=str):
        letters[index] = fresh({*moment.term.free, *value.free, *letters.values()})
    return dict(letters)

"""The rules for series, and for the finite sums of the binomial theorem."""

from collections.abc import Sequence

from derive.kernel.analysis import at
from derive.kernel.context import Context, Theorem
from derive.kernel.nearing import tends
from derive.kernel.premises import evaluated, require, require_fresh, require_shown
from derive.kernel.standard import SERIES, Part, combination, names, total
from derive.terms import (
    INFINITY,
    ONE,
    ZERO,
    Add,
    Range,
    Relation,
    Series,
    Sum,
    Sym,
    Term,
    add,
    at_row,
    number,
    sub,
    substitute,
)


def any_row(context: Context, term: Series | Sum, k: Sym, last: Sym) -> tuple[Context, Term]:
    """The context for any row k, counted from 0, and the body there. `last` is any count."""
    require_fresh(context, [k, last], term)
    if isinstance(term, Series):
        context.require_defined(Sum(Range(k, term.outer[0], term.outer[0]), ZERO))
        over, body = Range(k, ZERO, last), at(term, add(k, term.outer[0]))
        return context.about(Sum(over, ZERO)).fixing(over), body
    over = Range(k, ZERO, sub(term.over.upper, term.over.lower))
    return context.fixing(over), at_row(term, add(k, term.over.lower))


def standard(
    context: Context,
    term: Series | Sum,
    letters: tuple[Sym, Sym],
    parts: Sequence[Part],
    skipped: int,
    same: Theorem,
) -> Theorem:
    """A sum whose rows are those of a combination from the table, after some that are skipped."""
    term = context.core(term, Series) if isinstance(term, Series) else context.core(term, Sum)
    require_fresh(context, letters, *(t for p in parts for t in (p.coefficient, *p.parameters)))
    require(skipped >= 0, "rows can only be left out")
    inside, body = any_row(context, term, *letters)
    tabled = combination(SERIES, parts, add(letters[0], number(skipped)))
    require_shown(inside, same, Relation(body, "=", tabled))
    end: Term = INFINITY
    if isinstance(term, Sum):
        end = add(sub(term.over.upper, term.over.lower), number(skipped))
        require(context.algebra.holds(Relation(end, "≥", ZERO)), "the sum may have no rows")
    value = total(context, SERIES, parts, end)
    head = add(*(combination(SERIES, parts, number(m)) for m in range(skipped)))
    rule = "binomial theorem" if isinstance(term, Sum) else f"standard series: {names(parts)}"
    return evaluated(context, term, value and sub(value, head), rule, [same])


def telescope(
    context: Context, term: Series, letters: tuple[Sym, Sym], partial: Term, step: Theorem
) -> Theorem:
    """A series whose row k, counted from 0, is the step in `partial` from k to k + 1."""
    term, (k, last) = context.core(term, Series), letters
    partial = context.unfold(partial)
    inside, body = any_row(context, term, k, last)
    require(last not in partial.free, "the partial sums depend on the row alone")
    following = substitute(partial, {k: Add((k, ONE))})
    require_shown(inside, step, Relation(body, "=", sub(following, partial)))
    found = tends(context, partial, k, INFINITY, 1)
    value = None if isinstance(found, int) else sub(found.term, substitute(partial, {k: ZERO}))
    return evaluated(context, term, value, "telescope", [step], [partial])

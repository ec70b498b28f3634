"""The rules for integrals.

An integral exists if its body is defined and continuous on the interval but for a few points, and
the improper integral converges on each side of each of them, and at each end.
"""

from collections.abc import Sequence

from derive.kernel.analysis import at
from derive.kernel.context import Context, Theorem
from derive.kernel.nearing import tends
from derive.kernel.piecewise import is_continuous
from derive.kernel.premises import (
    Open,
    evaluated,
    require,
    require_fresh,
    require_shown,
    supposing,
)
from derive.kernel.signs import NEGATIVE, NON_NEGATIVE, NON_POSITIVE, POSITIVE
from derive.kernel.standard import INTEGRALS, Part, combination, names, total
from derive.kernel.unknowns import is_entire
from derive.terms import ZERO, Add, Derivative, Integral, Mul, Relation, Sym, Term, sub, substitute
from derive.terms.analysis import infinite, with_body


def between(
    context: Context, x: Sym, start: Term, end: Term, marks: Sequence[Term] = ()
) -> Context:
    """The context for an x strictly between two core terms.

    If their order is not evident, it allows the ends too. It also knows on which side of 0, and of
    each of the marks, both ends lie.
    """
    require_fresh(context, [x], start, end, *marks)
    context.require_defined(*(t for t in (start, end, *marks) if not infinite(t)))
    algebra = context.algebra
    direction = algebra.analysis.direction(start, end)
    low, high = (end, start) if direction == NEGATIVE else (start, end)
    ordered = direction in (POSITIVE, NEGATIVE)
    bounds = [Relation(x, ">", low), Relation(x, "<", high)] if ordered else []
    for mark in (ZERO, *map(context.unfold, marks)):
        signs = algebra.analysis.direction(mark, start) | algebra.analysis.direction(mark, end)
        if signs <= (NON_NEGATIVE if ordered else POSITIVE):
            bounds.append(Relation(x, ">", mark))
        if signs <= (NON_POSITIVE if ordered else NEGATIVE):
            bounds.append(Relation(x, "<", mark))
    return supposing(context, *(bound for bound in bounds if not infinite(bound.right)))


def derivative(antiderivative: Term, x: Sym) -> Term:
    """The derivative, written so that its core term is defined only where the function is too."""
    return Add((Derivative(antiderivative, (x,), partial=False), Mul((ZERO, antiderivative))))


def fundamental(
    context: Context,
    term: Integral,
    x: Sym,
    antiderivative: Term,
    slope: Theorem,
    marks: Sequence[Term] = (),
) -> Theorem:
    """The integral is the change in an antiderivative, or diverges if that is infinite.

    `slope` says that the body is its derivative between the ends, so that both are smooth there.
    """
    term = context.core(term, Integral)
    require_fresh(context, [x], term)
    inside = between(context, x, term.outer[0], term.outer[1], marks)
    require_shown(inside, slope, Relation(at(term, x), "=", derivative(antiderivative, x)))
    core, direction = (
        context.unfold(antiderivative),
        context.algebra.analysis.direction(*term.outer),
    )
    values: list[Term | None] = []
    for end, side in zip(term.outer, (1, -1), strict=True):
        there = substitute(core, {x: end})
        if not infinite(end) and is_continuous(core, x) and context.algebra.is_defined(there):
            values.append(there)
        elif direction in (POSITIVE, NEGATIVE):
            found = tends(context, core, x, end, side * min(direction))
            values.append(None if isinstance(found, int) else found.term)
        else:
            raise Open(sub(*term.outer))
    first, last = values
    value = None if first is None or last is None else sub(last, first)
    return evaluated(context, term, value, "fundamental", [slope], [antiderivative])


def standard(
    context: Context, term: Integral, x: Sym, parts: Sequence[Part], same: Theorem
) -> Theorem:
    """An integral from 0 whose body is a combination of those in the table, as `same` says."""
    term = context.core(term, Integral)
    given = (t for part in parts for t in (part.coefficient, *part.parameters))
    require_fresh(context, [x], term, *given)
    require(term.outer[0] == ZERO, "the table starts at 0")
    statement = Relation(at(term, x), "=", combination(INTEGRALS, parts, x))
    require_shown(between(context, x, ZERO, term.outer[1]), same, statement)
    value = total(context, INTEGRALS, parts, term.outer[1])
    return evaluated(context, term, value, f"standard integral: {names(parts)}", [same])


def interchange(context: Context, term: Term) -> Theorem:
    """A double integral of a smooth body over a rectangle, in the other order."""
    outer = context.core(term, Integral)
    inner = context.core(outer.body, Integral)
    letters, ends = {*outer.variables, *inner.variables}, (*outer.outer, *inner.outer)
    require(len(letters) == 2, "the two integrals have one variable")
    require(all(not infinite(end) and letters.isdisjoint(end.free) for end in ends), "no rectangle")
    require(is_entire(inner.body, letters), "the body may not be smooth")
    swapped = with_body(inner, with_body(outer, inner.body))
    return evaluated(context, outer, swapped, "Fubini")


def adjacent(context: Context, first: Theorem, second: Theorem) -> Theorem:
    """The integrals from a to b and from b to c add up to the one from a to c."""
    one, two = context.use(first), context.use(second)
    left, right = context.core(one.left, Integral), context.core(two.left, Integral)
    require(one.op == two.op == "=" and not one.rows + two.rows, "each part needs a value")
    require(left.outer[1] == right.outer[0], "the parts do not meet")
    require((left.variables, left.inner) == (right.variables, right.inner), "the bodies differ")
    whole = Integral(left.variables, left.inner, (left.outer[0], right.outer[1]))
    return evaluated(context, whole, Add((one.right, two.right)), "adjacent", [first, second])

"""The rule for limits, which reads them off expansions.

A limit keeps to where its body is defined: one side of a point may lie outside, as it does for
x ln x at 0, and on the way to infinity the whole numbers are enough, as they are for (−1/2)ⁿ.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import TypeVar

from derive.kernel.algebra import difference
from derive.kernel.analysis import at
from derive.kernel.context import Context, Theorem
from derive.kernel.expansions import Expander, Outside, Shallow
from derive.kernel.limits import Rejected
from derive.kernel.premises import evaluated, require, require_fresh, require_shown, sign, supposing
from derive.kernel.ring import Form
from derive.kernel.signs import ALLOWED
from derive.terms import Limit, Relation, Sym, Term, constant
from derive.terms.analysis import infinite

ORDERS = 2, 4, 8
T = TypeVar("T")


def near(context: Context, x: Sym, target: Term, side: int, ask: Callable[[Expander], T]) -> T:
    """The answer from the shortest expansions that give one."""
    for order in ORDERS:
        with suppress(Shallow):
            return ask(Expander(context.algebra, x, target, side, order))
    raise Rejected("the expansions do not settle it")


def tends(context: Context, body: Term, x: Sym, target: Term, side: int) -> Form | int:
    """The limit of a core term from one side, or ±1 if that is infinite."""
    return near(context, x, target, side, lambda e: e.limit(e.of(body)))


def sign_near(context: Context, body: Term, x: Sym, target: Term, side: int) -> int:
    return near(context, x, target, side, lambda e: e.sign(e.of(body)))


def sides(term: Limit) -> list[int]:
    target, side = term.outer
    require(constant(side) in (-1, 0, 1), "a limit is taken from above, from below, or from both")
    return [1] if infinite(target) else [k for k in (1, -1) if k * (constant(side) or 0) >= 0]


def limit(
    context: Context,
    term: Limit,
    x: Sym,
    simpler: Theorem | None = None,
    nearby: Sequence[Relation] = (),
) -> Theorem:
    """The value of a limit, or that it has none.

    `simpler` may say what the body equals, in the letter x, under relations that hold `nearby`.
    """
    term = context.core(term, Limit)
    require_fresh(context, [x], term)
    body, target = at(term, x), term.outer[0]
    if simpler:
        inside = supposing(context, *nearby)
        body = inside.use(simpler).right
        require_shown(inside, simpler, Relation(at(term, x), "=", body))

    def values() -> Iterator[Form | int]:
        for side in sides(term):
            for core in map(context.meaning.relation, nearby):
                found = sign_near(context, difference(core), x, target, side)
                require(found in ALLOWED[core.op] and not core.rows, f"{core} fails nearby")
            with suppress(Outside):
                yield tends(context, body, x, target, side)

    found = list(values())
    require(found, "its body is undefined nearby")
    first, last = found[0], found[-1]
    value = None
    if isinstance(first, Form) and isinstance(last, Form):
        value = None if sign(context.algebra, first - last) else first.term
    return evaluated(context, term, value, "limit", [simpler] if simpler else [])

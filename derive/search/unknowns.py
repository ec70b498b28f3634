"""Polynomials for unknown functions, whose coefficients are drawn and solved for as names are."""

from itertools import combinations_with_replacement

from derive.kernel.evaluation import Cell
from derive.kernel.unknowns import cell
from derive.search.tidying import plain
from derive.terms import (
    Apply,
    Bound,
    Extremum,
    Neg,
    Partial,
    Sym,
    Term,
    add,
    call,
    mul,
    power,
    substitute,
    subterms,
    symbol,
)
from derive.terms.analysis import infinite

COEFFICIENT = "□c"
MAX_DEGREE = 3  # beyond the order of the derivatives that are taken


def vanishing(bounds: list[Bound]) -> set[Sym]:
    """The functions that may have to die away, for an integral to converge or a peak to exist."""
    endless = (b for b in bounds if isinstance(b, Extremum) or any(map(infinite, b.outer)))
    return {term.name for term in subterms(Apply, *endless)}


def polynomials(size: int, applications: list[Apply], bells: set[Sym]) -> dict[Cell, Term]:
    """For each unknown function, a polynomial whose degree grows with the size of the trial.

    One of the `bells` has the factor exp(−t²) besides.
    """
    orders: dict[Apply, int] = {}
    for term in applications:
        order = len(term.by) if isinstance(term, Partial) else 0
        orders[cell(term)] = max(order, orders.get(cell(term), 0))
    found: dict[Cell, Term] = {}
    for head, order in orders.items():
        spare = min(size - 1, MAX_DEGREE if len(head.args) < 2 else 2 if len(head.args) < 5 else 1)
        spare = min(spare, (size + 1) % 4) if head.name in bells else spare  # a plain bell first
        degrees = range(order + spare + 1)
        monomials = (m for k in degrees for m in combinations_with_replacement(head.args, k))
        names = (Sym(COEFFICIENT, f"{len(found)}.{k}") for k in range(10**6))
        found[head] = add(*(mul(c, *m) for m, c in zip(monomials, names, strict=False)))
        if head.name in bells:
            found[head] = mul(found[head], call("exp", Neg(add(*(power(t, 2) for t in head.args)))))
    return found


def filled(point: dict[Cell, Term]) -> dict[Cell, Term]:
    """The point with each coefficient's value put into its polynomial."""
    values = {c: v for c, v in point.items() if isinstance(c, Sym) and c.base == COEFFICIENT}
    return {
        c: substitute(value, values) if isinstance(c, Apply) else value
        for c, value in point.items()
        if c not in values
    }


def written(head: Apply, formula: Term) -> tuple[Apply, Term]:
    """A point's function as a person would write it: f(t) and 1 + t²."""
    count = len(head.args)
    letters = list(
        map(symbol, "tuv"[:count] if count < 4 else (f"t_{k + 1}" for k in range(count)))
    )
    slots = (slot for slot in head.args if isinstance(slot, Sym))
    body = substitute(formula, dict(zip(slots, letters, strict=True)))
    return Apply(head.name, tuple(letters)), plain(body)

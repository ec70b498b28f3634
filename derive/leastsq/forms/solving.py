"""Undoing a function or a power, and so solving an equation for a letter."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from derive.leastsq.forms.products import (
    HALF,
    UNIT,
    Parts,
    Products,
    Test,
    logarithm,
    minus,
    size,
)
from derive.steps.arithmetic import Monomial
from derive.terms import (
    ONE,
    TWO,
    Call,
    Div,
    E,
    Mul,
    Neg,
    Pow,
    Sym,
    Term,
    add,
    call,
    div,
    rewrite,
    sub,
    substitute,
)

# How to undo each function, given its value and any further arguments: on its principal branch.
INVERSES: dict[str, Callable[..., Term]] = {
    "ln": lambda w: Pow(E, w),
    "log": lambda w, base: Pow(base, w),
    "arcsin": lambda w: call("sin", w),
    "arccos": lambda w: call("cos", w),
    "arctan": lambda w: call("tan", w),
    "sin": lambda w: call("arcsin", w),
    "cos": lambda w: call("arccos", w),
    "tan": lambda w: call("arctan", w),
    "csc": lambda w: call("arcsin", _reciprocal(w)),
    "sec": lambda w: call("arccos", _reciprocal(w)),
    "cot": lambda w: call("arctan", _reciprocal(w)),
    "tanh": lambda w: Mul((HALF, call("ln", Div(add(ONE, w), sub(ONE, w))))),
    "sinh": lambda w: call("ln", add(w, call("sqrt", add(Pow(w, TWO), ONE)))),
    "cosh": lambda w: call("ln", add(w, call("sqrt", sub(Pow(w, TWO), ONE)))),
}


def _reciprocal(term: Term) -> Term:
    return div(term.bottom, term.top) if isinstance(term, Div) else Div(ONE, term)


class Binomial(NamedTuple):
    """An equation `power · Σ weight = Σ rest`, with the chosen powers in `power` and nowhere else.

    `other` are chosen powers that the rest has in common: `power` is already divided by them.
    """

    power: Monomial
    other: Monomial
    weight: Parts
    rest: Parts


def binomial(products: Products, parts: Parts, chosen: Test) -> Binomial | None:
    """`Σ parts = 0` as a binomial, if the chosen powers come in just two combinations."""
    groups: dict[object, tuple[Monomial, Parts]] = {}
    for plain, special in (part.split(chosen) for part in parts):
        groups.setdefault(special.kind, (special, []))[1].append(plain)
    if len(groups) != 2:
        return None
    (other, rest), (power, weight) = sorted(
        groups.values(), key=lambda group: size(products.written(group[0]))
    )
    return Binomial(products.over(power, other), other, weight, minus(rest))


def solve(products: Products, left: Term, right: Term, unknown: Sym) -> Term | None:
    """A formula for the unknown, with the positive root or the principal angle. It is unchecked."""

    def has_it(term: Term) -> bool:
        return unknown in term.free

    for opens in (lambda power: has_it(power) and power.children[1] == ONE, has_it):
        parts, _ = products.cleared([products.of(sub(left, right))], opens)
        if (found := binomial(products, parts, has_it)) and len(found.power.powers) == 1:
            break
    else:
        return None
    ((base, exponent),) = found.power.powers
    sums = (products.factorised(side) for side in (found.rest, found.weight))
    value = products.simplest(products.over(*sums))
    if has_it(exponent):
        if has_it(base):
            return None
        own = base if not base.free else E
        top, bottom = logarithm(products.written(value), own), logarithm(base, own)
        return solve(products, exponent, top if own == base else Div(top, bottom), unknown)
    root = products.written(products.raised(value, products.tidied(Div(ONE, exponent))))
    if base == unknown:
        return root
    if not isinstance(base, Call):
        return solve(products, base, root, unknown) if exponent not in (ONE, Neg(ONE)) else None
    inner, *more = base.args
    undo = INVERSES.get(base.name)
    return undo and solve(products, inner, undo(root, *more), unknown)


def solutions(
    products: Products, equations: Sequence[tuple[Term, Term]], unknowns: Sequence[Sym]
) -> Iterator[dict[Sym, Term]]:
    """Formulas for all the unknowns, by solving one equation and putting that into the others."""
    if not unknowns:
        yield {}
    for k in sorted(range(len(equations)), key=lambda k: len(equations[k][0].free & {*unknowns})):
        for unknown in unknowns:
            left, right = equations[k]
            if unknown in left.free and (value := solve(products, left, right, unknown)):
                others = [*equations[:k], *equations[k + 1 :]]
                rest = [(put(products, a, {unknown: value}), b) for a, b in others]
                for found in solutions(products, rest, [u for u in unknowns if u != unknown]):
                    yield found | {unknown: put(products, value, found)}


def put(products: Products, term: Term, values: Mapping[Sym, Term]) -> Term:
    """Substitute, and cancel at every level."""

    def tidy(part: Term) -> Term:
        whole = products.simplest(products.of(part))
        return products.written(whole) if part.children and whole != UNIT else part

    return term if term.free.isdisjoint(values) else rewrite(substitute(term, values), tidy)

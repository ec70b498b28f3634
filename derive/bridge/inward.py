"""SymPy expressions as terms, written as a person would write them."""

from collections.abc import Iterable
from fractions import Fraction
from functools import cache
from typing import Any

import sympy

from derive.bridge.outward import RENAMED
from derive.errors import DeriveError
from derive.terms import (
    FUNCTIONS,
    PI,
    Apply,
    E,
    Entry,
    Neg,
    Pow,
    Product,
    Range,
    Sum,
    Sym,
    Term,
    add,
    call,
    div,
    mul,
    number,
    symbol,
)

_FUNCTIONS = {name: name for name in FUNCTIONS} | {theirs: ours for ours, theirs in RENAMED.items()}


def from_sympy(expr: Any, names: Iterable[Sym] = ()) -> Term:
    """The term for an expression. `names` gives the symbols their spelling and their order."""
    spelt = {name.name: name for name in names}
    rank = {name: k for k, name in enumerate(spelt.values())}

    def named(plain: str) -> Sym:
        return spelt.get(plain) or symbol(plain)

    def order(term: Term) -> list[int]:
        return sorted(rank.get(name, len(rank)) for name in term.free)

    def product(parts: list[Any]) -> Term:
        """Numbers, then letters, then brackets and functions."""
        terms = [visit(part) for part in parts]
        return mul(*sorted(terms, key=lambda t: (bool(t.free), not _is_letter(t), order(t))))

    @cache
    def visit(expr: Any) -> Term:
        if expr.is_Rational or expr.is_Float:
            return number(Fraction(str(expr)))
        if expr in (sympy.pi, sympy.E):
            return PI if expr == sympy.pi else E
        if expr.is_Indexed:
            return Entry(named(expr.base.name), tuple(map(visit, expr.indices)))
        if expr.is_Symbol:
            return named(expr.name)
        if expr.is_Add:
            parts = sorted(
                map(visit, expr.as_ordered_terms()), key=lambda t: (not t.free, order(t))
            )
            first = next((k for k, part in enumerate(parts) if not isinstance(part, Neg)), 0)
            return add(parts.pop(first), *parts)
        if expr.is_Mul or (expr.is_Pow and expr.exp.is_negative):
            scale, rest = expr.as_coeff_mul(rational=True)
            below = [1 / part for part in rest if part.is_Pow and part.exp.is_negative]
            above = [part for part in rest if not (part.is_Pow and part.exp.is_negative)]
            top, bottom = scale.as_numer_denom()
            return div(product([top, *above]), product([bottom, *below]))
        if expr.is_Pow:
            base = visit(expr.base)
            return call("sqrt", base) if expr.exp == sympy.S.Half else Pow(base, visit(expr.exp))
        if isinstance(expr, sympy.Sum | sympy.Product):
            term, kind = visit(expr.function), Sum if isinstance(expr, sympy.Sum) else Product
            for index, lower, upper in expr.limits:
                term = kind(Range(named(index.name), visit(lower), visit(upper)), term)
            return term
        name = type(expr).__name__
        if isinstance(expr, sympy.core.function.AppliedUndef):
            return Apply(named(name), tuple(map(visit, expr.args)))
        if name in _FUNCTIONS and FUNCTIONS[_FUNCTIONS[name]] == len(expr.args):
            return call(_FUNCTIONS[name], *map(visit, expr.args))
        raise DeriveError(f"{expr} cannot be written as a real formula")

    return visit(sympy.sympify(expr, strict=True))


def _is_letter(term: Term) -> bool:
    return isinstance(term.base if isinstance(term, Pow) else term, Sym | Entry)

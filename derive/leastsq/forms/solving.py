"""Equations solved for letters, by SymPy. Nothing here is checked."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import product
from typing import Any

import sympy

from derive.bridge import Glossary
from derive.errors import DeriveError
from derive.kernel import spend
from derive.leastsq.forms.products import Products, size
from derive.terms import Add, Sym, Term, rewrite


def solve(
    products: Products, equations: Sequence[tuple[Term, Term]], unknowns: Sequence[Sym]
) -> dict[Sym, Term] | None:
    """The shortest formula for each unknown, with the positive root or the principal angle."""
    glossary = Glossary(
        closed=lambda term: bool(term.free) and term.free.isdisjoint(unknowns),
        positive=lambda term: term.free.isdisjoint(products.signed) and not term.children,
    )
    gaps = [glossary.expr(left) - glossary.expr(right) for left, right in equations]
    letters, solutions = [glossary.letter(name) for name in unknowns], []
    for found in _eliminated(gaps, letters):
        with suppress(DeriveError):  # such as a complex number
            solutions.append([tidied(products, glossary.term(found[u])) for u in letters])
            if all(found[u].is_rational_function() for u in letters):
                break
    best = min(solutions, key=lambda terms: size(Add(tuple(terms))), default=None)
    return dict(zip(unknowns, best, strict=True)) if best else None


def tidied(products: Products, term: Term) -> Term:
    """Cancelled at every level, and with no minus in front that a bracket can take in."""

    def tidy(part: Term) -> Term:
        product = products.of(part)
        turns = product.coefficient < 0 < products.lowest(product).coefficient
        return products.written(products.lowest(product) if turns else products.simplest(product))

    return rewrite(term, lambda part: tidy(part) if part.children else part)


def _eliminated(gaps: Sequence[Any], unknowns: Collection[Any]) -> Iterator[dict[Any, Any]]:
    """One unknown at a time, first from the equation that has the fewest."""
    if not unknowns:
        yield {}
    simplest_first = sorted(gaps, key=lambda gap: len(gap.free_symbols & {*unknowns}))
    for gap, unknown in product(simplest_first, unknowns):
        if gap.has(unknown) and (value := _root(gap, unknown)) is not None:
            rest = [other.subs(unknown, value) for other in gaps if other is not gap]
            for found in _eliminated(rest, [u for u in unknowns if u != unknown]):
                yield found | {unknown: value.subs(found)}
            if len(gap.free_symbols & {*unknowns}) == 1:
                return


def _root(gap: Any, unknown: Any) -> Any:
    """SymPy cannot be interrupted, so it is asked only what it answers at once.

    That is an equation of the first degree in one power or function of the unknown, and then the
    undoing of that. An exponent goes as a letter, or each complex root would be listed.
    """
    spend(300 * sympy.count_ops(gap))
    held, (value, exponent) = sympy.Symbol("t"), sympy.symbols("v k", positive=True)
    holders = [p for p in sympy.preorder_traversal(gap) if p.has(unknown) and not p.is_Mul]
    for holder in (unknown, *(part for part in holders if part.is_Function or part.is_Pow)):
        plain = gap.subs(holder, held)
        if plain.has(unknown) or not _is_small(plain, held):
            continue
        solved, level = sympy.solve_linear(plain.as_numer_denom()[0], 0, [held])
        if solved != held and plain.count(held) > 1:  # it may be linear once in lowest terms
            solved, level = sympy.solve_linear(sympy.numer(sympy.cancel(plain)), 0, [held])
        if solved != held:
            continue
        if holder == unknown:
            return level
        inner = next(arg for arg in holder.args if arg.has(unknown))
        outer, hidden = holder.xreplace({inner: held}), {}
        if outer.has(unknown) or outer == 1 / held:
            continue
        if outer.is_Pow and outer.base == held:
            sign = -1 if outer.exp.could_extract_minus_sign() else 1
            outer, hidden, level = held**exponent, {exponent: sign * outer.exp}, level**sign
        if (undone := _inverse(outer, held, value)) is not None:
            return _root(inner - undone.subs(hidden).subs(value, level), unknown)
    return None


@lru_cache(maxsize=64)
def _inverse(outer: Any, held: Any, value: Any) -> Any:
    roots = sympy.solve(outer - value, held, check=False, simplify=False)
    return min((root for root in roots if not root.has(sympy.I)), key=sympy.count_ops, default=None)


def _is_small(expr: Any, letter: Any) -> bool:
    """Whether it is a quotient of polynomials in the letter that are quick to multiply out."""
    powers = (power for power in expr.atoms(sympy.Pow) if power.has(letter))
    return bool(expr.is_rational_function(letter)) and all(abs(p.exp) <= 2 for p in powers)

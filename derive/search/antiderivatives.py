"""Proposals for antiderivatives and partial sums. The kernel checks each of them.

Undetermined coefficients answer most integrals in a textbook within milliseconds. SymPy is asked
for the rest.
"""

import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial, reduce
from inspect import CO_GENERATOR
from itertools import combinations
from math import prod
from types import FrameType
from typing import Any

from derive.errors import DeriveError
from derive.kernel import Exhausted
from derive.kernel.algebra import Algebra
from derive.kernel.calculus import differentiate
from derive.kernel.functions import HALF
from derive.kernel.limits import spend
from derive.kernel.ring import Form
from derive.kernel.signs import NEGATIVE, POSITIVE
from derive.search.equations import dependences
from derive.terms import (
    ONE,
    ZERO,
    Apply,
    Binder,
    Bound,
    Call,
    Entry,
    Partial,
    Range,
    Sym,
    Term,
    add,
    call,
    rewrite,
    substitute,
    subterms,
)

MAX_SHAPES = 12
MAX_CALLS = 400_000  # of Python functions by SymPy, which is about a second


def by_coefficients(algebra: Algebra, body: Form, x: Sym, hints: list[Term]) -> Term | None:
    """A combination of the body's own parts, of those that they suggest, and of the hints."""
    if not body:
        return ZERO

    def slope(form: Form) -> Form:
        return algebra.form(differentiate(form.term, x))

    variable = algebra.form(x)
    below = [(p, k) for p, k in body.denominator.factors[1] if x in p.free]
    bottom = prod((p**k for p, k in below), start=variable**0)
    shapes = [variable**0, *_shapes(body, variable)]
    shapes += [lower for shape in shapes for lower in _lowered(algebra, shape)]
    for shape in shapes:  # the list grows as it goes
        if all(atom.kind != "function" for atom in shape.atoms):
            shapes += [s for s in _shapes(slope(shape), variable) if s not in shapes]
        if len(set(shapes)) > MAX_SHAPES:
            return None
    shapes = list(dict.fromkeys(shapes))
    degrees = range(body.degree(variable.atoms[0]) + 2)
    guesses = [shape * variable**k / bottom for shape in shapes for k in degrees]
    guesses += [algebra.form(hint) for hint in hints]
    for p, _ in below:
        guesses += _of_divisor(algebra, p, variable, shapes)
    for shape in shapes:
        growth = slope(shape / bottom) * bottom / shape
        guesses += _of_bell(algebra, growth, variable, x)
        if algebra.signs(variable) == POSITIVE and (log := algebra.functions.ln(variable)).atom:
            for k in degrees if log.atom in growth.atoms else ():  # a log-normal density
                guesses += _of_bell(algebra, growth * variable + k + 1, log, x)
        guesses += _of_circle(algebra, shape / bottom, variable)
    vectors = [*map(slope, guesses), body]
    shared = reduce(lambda d, f: d * (f * d).denominator, vectors, body**0)
    for weights in dependences([(v * shared).reduced() for v in vectors], Range(x, ONE, ONE)):
        if (own := weights.pop(len(guesses), None)) is not None:
            parts = [-w / own * guesses[k] for k, w in weights.items()]
            return add(*(part.reduced().term for part in parts if x in part.free))
    return None


def _shapes(form: Form, variable: Form) -> Iterator[Form]:
    """The products of functions of the variable in the numerator."""
    (x,) = variable.atoms
    return (m for _, m in form.collect(lambda atom: atom is not x and x.term in atom.term.free))


def _lowered(algebra: Algebra, shape: Form) -> Iterator[Form]:
    """With one derivative less of an unknown function: f g for f′ g."""
    for term in (atom.term for atom in shape.atoms if isinstance(atom.term, Partial)):
        for by in combinations(term.by, len(term.by) - 1):
            lower = Partial(term.name, term.args, by) if by else Apply(term.name, term.args)
            yield shape / algebra.form(term) * algebra.form(lower)


def _of_divisor(algebra: Algebra, p: Form, variable: Form, shapes: list[Form]) -> list[Form]:
    """The logarithm of a factor of the denominator, and the arctangent of a quadratic one."""
    if p.atom and p.atom.kind == "exp":
        return []
    found = [algebra.functions.ln(p) * shape for shape in shapes]
    if len(parts := _polynomial(p, variable, *variable.free)) == 3:
        c, b, a = parts
        square = a * c * 4 - b**2
        if 1 in algebra.signs(square):
            width = algebra.functions.size(square, HALF)
            found.append(algebra.form(call("arctan", ((a * variable * 2 + b) / width).term)))
    return found


def _of_bell(algebra: Algebra, growth: Form, variable: Form, x: Sym) -> list[Form]:
    """The error function for a shape whose logarithm has this slope, if that is linear."""
    if len(parts := _polynomial(growth, variable, x)) != 2:
        return []
    b, a = parts[0], -parts[1] / 2
    argument = algebra.functions.size(a, HALF) * (variable - b / (a * 2))
    return [algebra.form(call("erf", argument.term))] if 1 in algebra.signs(a) else []


def _of_circle(algebra: Algebra, shape: Form, variable: Form) -> list[Form]:
    """The arcsine for the root of a quadratic that opens downwards."""
    roots = [a for a in shape.atoms if a.kind == "root" and a.rule and variable.free <= a.term.free]
    square = prod((a.rule[1] for a in roots if a.rule), start=variable**0)
    if len(parts := _polynomial(square, variable, *variable.free)) != 3:
        return []
    c, b, a = parts
    if algebra.signs(a) != NEGATIVE:
        return []
    width = algebra.functions.size(b**2 - a * c * 4, HALF)
    return [algebra.form(call("arcsin", ((a * variable * 2 + b) / width).term))]


def _polynomial(form: Form, variable: Form, x: Sym) -> list[Form]:
    """Its coefficients, constant term first, or none if it is no polynomial in the variable."""
    parts = [c / form.denominator for c in form.coefficients(variable.atoms[0])]
    return [] if any(x in c.free for c in parts) else parts


class _TooLong(BaseException):
    """Not an Exception, which SymPy might catch."""


def by_sympy(algebra: Algebra, body: Term, x: Sym, summing: bool = False) -> Term | None:
    """SymPy's antiderivative or, if `summing`, its sum of the rows before x, counted from 0."""
    import sympy

    from derive.bridge import from_sympy, to_sympy

    letters: dict[Term, Sym] = {
        x: Sym("c", "0")
    }  # SymPy sees plain letters, for the constant parts too

    def lettered(term: Term) -> Term:
        if term == x or (
            isinstance(term, Sym | Entry | Binder | Bound | Apply) and x not in term.free
        ):
            return letters.setdefault(term, Sym("c", str(len(letters))))
        return term.rebuilt(map(lettered, term.children))

    if any(x in part.free for part in body.walk() if isinstance(part, Binder | Bound)):
        return None
    if any(x in part.free for part in subterms(Apply, body)) and not subterms(Partial, body):
        return None  # nothing is known of that function
    try:
        expression = to_sympy(lettered(body))
    except DeriveError:  # an event, say
        return None
    signed = {
        to_sympy(letter): sympy.Symbol(
            letter.name, real=True, positive=algebra.evident(term) == {1} or None
        )
        for term, letter in letters.items()
    }
    expression, variable = expression.xreplace(signed), signed[to_sympy(letters[x])]
    k = sympy.Dummy(integer=True, nonnegative=True)
    if summing:
        ask = partial(sympy.summation, expression.subs(variable, k), (k, 0, variable - 1))
    else:
        ask = partial(sympy.integrate, expression, variable, conds="none")
    with suppress(DeriveError):
        if (answer := _bounded(ask)) is not None and isinstance(term := from_sympy(answer), Term):
            return substitute(rewrite(term, _of_size), {c: part for part, c in letters.items()})
    return None


def _of_size(term: Term) -> Term:
    """SymPy's logarithm is complex, where that of the absolute value is meant."""
    is_log = isinstance(term, Call) and term.name == "ln"
    return call("ln", call("abs", *term.children)) if is_log else term


def _bounded(ask: Callable[[], Any]) -> Any:
    """SymPy's answer, or None if it fails or makes too many calls. No clock or signal is needed."""
    calls = 0

    def count(frame: FrameType, event: str, _: object) -> None:
        nonlocal calls
        calls += event == "call"
        # A generator that is being closed would swallow the exception.
        if calls > MAX_CALLS and event == "call" and not frame.f_code.co_flags & CO_GENERATOR:
            raise _TooLong

    spend(MAX_CALLS // 100)
    before = sys.getprofile()
    sys.setprofile(count)
    try:
        return ask()
    except (_TooLong, Exception):  # SymPy raises errors of many kinds on what it cannot do
        return None
    finally:
        sys.setprofile(before)
        with suppress(Exhausted):
            spend(calls // 2)

"""Exact values for a few cells that make equations hold, the other cells being numbers."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import islice
from random import Random

from derive.kernel import Rejected
from derive.kernel.algebra import Algebra
from derive.kernel.evaluation import Cell
from derive.kernel.limits import spend
from derive.kernel.ring import Atom, Form
from derive.search.ideal import within
from derive.search.layout import Check, Values
from derive.terms import PI, TWO, Div, Entry, Pow, Sym, Term, call, number, sub, substitute

LOOK_AHEAD = 6  # equations among which the one of lowest degree is solved first
MAX_ROOTS = 3  # to be squared away. Each doubles the degree, and only a quadratic can be solved

# The argument at which each function takes the value v.
INVERSES = {
    "ln": lambda v: call("exp", v),
    "exp": lambda v: call("ln", v),
    "abs": lambda v: v,
    "sin": lambda v: call("arcsin", v),
    "cos": lambda v: sub(Div(PI, TWO), call("arcsin", v)),
    "arcsin": lambda v: call("sin", v),
    "arctan": lambda v: Div(call("sin", v), call("cos", v)),
}


def solve(
    equations: Sequence[Check],
    values: Values,
    unknowns: Sequence[Cell],
    fixed: Values,
    random: Random,
    tied: bool,
) -> Values:
    """The values with the unknowns changed so that each term is zero, as far as a way is found.

    If `tied`, the cells of a column that are equal to an unknown one stay equal to it.
    """
    sought = set(unknowns)
    spend(len(values) * (1 + tied * len(sought) // 8))
    known = {cell: value for cell, value in values.items() if cell not in sought} | fixed
    for name, row in (cell for cell in unknowns if tied and isinstance(cell, tuple)):
        column = (c for c in known if isinstance(c, tuple) and c[0] == name and c in values)
        equal = [cell for cell in column if values[cell] == values[name, row]]
        known |= dict.fromkeys(equal, Entry(name, tuple(map(number, row))))
    with suppress(Rejected):
        waiting = [substitute(e.gap, {i: number(k) for i, k in e.rows.items()}) for e in equations]
        while waiting:
            algebra = Algebra(values=known)
            forms = {gap: algebra.form(gap) for gap in waiting[:LOOK_AHEAD]}
            gap = min(forms, key=lambda gap: _degree(forms[gap]))
            waiting.remove(gap)
            known.update(islice(_solutions(algebra, forms[gap], random), 1))
        algebra = Algebra(values=values | known)
        return values | {
            cell: algebra.form(value).term
            for cell, value in known.items()
            if cell in values and value is not values[cell]
        }
    return dict(values)


def _degree(form: Form) -> int:
    return max((form.degree(atom) for atom in form.atoms if atom.term.free), default=0)


def _solutions(algebra: Algebra, form: Form, random: Random) -> Iterator[tuple[Cell, Term]]:
    factors = [p for p, k in form.factors[1] if k > 0 and p.free]
    for p in random.sample(factors, len(factors)):
        atoms = sorted((atom for atom in p.atoms if atom.term.free), key=p.degree)
        for atom in atoms:
            others = {a for other in atoms if other is not atom for a in _leaves(p, other)}
            if _leaves(p, atom).isdisjoint(others):
                for value in _roots(p.coefficients(atom), random):
                    yield from _inverted(algebra, atom, value, random)
        if len(p) == 2 and sum(atom.kind == "exp" for atom in atoms) > 1:  # as in 2ˣ 5ˣ = 3
            first, second = (p.ring.monomial(powers) * c for c, powers in p.monomials)
            yield from _solutions(algebra, algebra.functions.ln(first / second), random)
        roots = [a for a in atoms if a.rule and a.rule[0] == 2 and a.kind not in ("delta", "step")]
        if 0 < len(roots) <= MAX_ROOTS:
            conjugate = p.replaced(roots[0], -p.ring.of(roots[0]))
            yield from _solutions(algebra, (p * conjugate).reduced(), random)


def _leaves(form: Form, atom: Atom) -> set[Atom]:
    return {a for a in within(form.ring.of(atom)) if a.kind in ("name", "entry")}


def _roots(coefficients: list[Form], random: Random) -> Iterator[Term]:
    low, *middle, high = coefficients
    if not middle:
        yield (-low / high).term
    elif len(middle) == 1:
        centre = -middle[0] / (high * 2)
        if (square := centre**2 - low / high).value is None or (square.value or 0) >= 0:
            width = Pow(square.term, number(Fraction(1, 2)))
            yield random.choice((sub(centre.term, width), sub(width, (-centre).term)))
    elif not any(middle):
        yield Pow((-low / high).term, number(Fraction(1, len(middle) + 1)))


def _inverted(
    algebra: Algebra, atom: Atom, value: Term, random: Random
) -> Iterator[tuple[Cell, Term]]:
    if isinstance(atom.term, Sym):
        yield atom.term, value
    elif isinstance(atom.term, Entry):
        yield (atom.term.name, tuple(int(row.offset) for row in atom.args)), value
    elif atom.kind in INVERSES or (atom.kind == "root" and atom.rule):
        inside = (
            Pow(value, number(atom.rule[0]))
            if atom.kind == "root" and atom.rule
            else INVERSES[atom.kind](value)
        )
        yield from _solutions(algebra, algebra.form(sub(atom.args[0].term, inside)), random)

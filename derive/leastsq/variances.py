"""How precise a linear fit is: the covariances of its estimates, and of what follows from them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import combinations_with_replacement, product

from derive.kernel import Context
from derive.leastsq.model import Model
from derive.leastsq.normal import System
from derive.leastsq.solution import Elimination
from derive.steps.arithmetic import Arithmetic
from derive.steps.calculus import proposed_derivative
from derive.terms import ONE, TWO, Div, Sym, Term, add, mul, neg, power

Covariances = Mapping[tuple[Term, Term], Term]


def covariances(system: System, elimination: Elimination | None) -> Covariances:
    """For each pair of parameters, in units of the variance of a row of weight 1.

    They are the entries of the inverse of the normal equations. With centred sums, the constant
    term is the mean response, which is uncorrelated with the rest, less the other terms' means.
    """
    times, size = system.arithmetic.times, range(len(system.shares))
    if elimination:
        name = elimination.determinant.head
        inverse = [[times(Div(entry, name)) for entry in row] for row in elimination.multipliers]
    else:
        inverse = [[Div(ONE, system.matrix[0][0])]]
    shares = list(system.shares)
    if system.centres:
        *centres, _ = system.centres
        across = [
            [neg(times(c, entry)) for c, entry in zip(centres, row, strict=True)] for row in inverse
        ]
        spread = (times(centres[j], centres[k], inverse[j][k]) for j, k in product(size, size))
        own = system.arithmetic.collect(add(Div(ONE, system.problem.total(ONE)), *spread))
        edge = [add(*row) for row in across]
        inverse = [*([*row, last] for row, last in zip(inverse, edge, strict=True)), [*edge, own]]
        shares.append(system.constant)
    return {
        (a.parameter, b.parameter): entry
        if a.scale == b.scale == ONE
        else times(Div(entry, mul(a.scale, b.scale)))
        for a, row in zip(shares, inverse, strict=True)
        for b, entry in zip(shares, row, strict=True)
    }


def names_for(model: Model, letters: Sequence[Sym]) -> Covariances:
    """A name for each variance and covariance, such as V_mb."""
    letter = model.letter("V", "W", "Z")
    tags = {p: p.sub or p.base for p in letters}
    if len({*tags.values()}) < len(tags):
        tags = {p: str(k) for k, p in enumerate(letters, 1)}
    pairs = combinations_with_replacement(letters, 2)
    return {(p, q): replace(letter, sub=tags[p] + tags[q]) for p, q in pairs}


def slopes(formula: Term, letters: list[Sym]) -> dict[Sym, Term]:
    """The formula's derivative by each letter that it has."""
    return {k: proposed_derivative(formula, k, Context()) for k in letters if k in formula.free}


def propagated(gradient: Mapping[Sym, Term], named: Covariances) -> Term:
    """The variance of a function of the estimates, to the first order in their errors."""
    times = Arithmetic(Context()).times
    return add(*(
        mul(times(power(gradient[a], 2)) if a == b else times(TWO, gradient[a], gradient[b]), share)
        for a, b in combinations_with_replacement(gradient, 2)
        for share in [named[a, b]]
    ))  # fmt: skip

"""What a formula does with its parameters: which are linear, and which no data could fix."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from random import Random
from typing import NamedTuple

from flint import arb, arb_mat, fmpq, nmod, nmod_mat

from derive.kernel import (
    ALLOWED,
    PRECISION,
    Context,
    Evaluator,
    Exhausted,
    Undefined,
    Value,
    budget,
    differentiate,
    precision,
)
from derive.terms import (
    ONE,
    ZERO,
    Add,
    Call,
    Div,
    Mul,
    Neg,
    Relation,
    Sym,
    Term,
    add,
    div,
    mul,
    neg,
    number,
    rewrite,
    sub,
    substitute,
)

ATTEMPTS = 40
PRIME = 2**61 - 1


class Split(NamedTuple):
    """A formula as `offset + Σ parameter · basis[parameter]`."""

    offset: Term
    basis: dict[Sym, Term]


def split(formula: Term, parameters: Sequence[Sym]) -> Split:
    """The split by as many parameters as will enter linearly together, taken in order."""
    basis: dict[Sym, Term] = {}
    for parameter in parameters:
        _, factor = _affine(formula, parameter) or (None, None)
        if factor is not None and factor.free.isdisjoint(basis):
            basis[parameter] = factor
    for parameter in basis:
        formula, _ = _affine(formula, parameter) or (formula, None)
    return Split(formula, basis)


def _affine(term: Term, name: Sym) -> tuple[Term, Term] | None:
    """The a and b of `term = a + name · b`, if it is written so."""
    if name not in term.free:
        return term, ZERO
    if term == name:
        return ZERO, ONE
    parts = [part for child in term.children if (part := _affine(child, name))]
    if len(parts) < len(term.children):
        return None
    match term:
        case Add():
            return add(*(a for a, _ in parts)), add(*(b for _, b in parts))
        case Neg():
            return neg(parts[0][0]), neg(parts[0][1])
        case Div(_, bottom) if name not in bottom.free:
            return div(parts[0][0], bottom), div(parts[0][1], bottom)
        case Mul(args) if sum(name in arg.free for arg in args) == 1:
            slopes = (b if name in arg.free else a for arg, (a, b) in zip(args, parts, strict=True))
            return mul(*(a for a, _ in parts)), mul(*slopes)
    return None


def unmet_condition(equation: Relation) -> Relation | None:
    """A condition for the equation to be defined that evidently fails, such as x − x ≠ 0."""
    context = Context()
    with suppress(Exhausted), budget(200_000):
        for condition in context.conditions_of(equation):
            signs = context.algebra.evident(context.unfold(sub(condition.left, condition.right)))
            if not signs & ALLOWED[condition.op]:
                return condition
    return None


def confounded(formula: Term, parameters: Sequence[Sym], predictors: Sequence[Sym]) -> list[Sym]:
    """Parameters whose derivatives are dependent wherever they were evaluated, or else none.

    One Jacobian of full rank shows that the parameters can be told apart.
    """
    core, pieces = _with_free_pieces(Context().unfold(formula), predictors)
    predictors, random = [*predictors, *pieces], Random(0)
    gradient = [differentiate(core, parameter) for parameter in parameters]
    constants = sorted(core.free.difference(predictors), key=str)
    findings = []
    for attempt in range(0, ATTEMPTS, 1 + len(parameters) // 16):
        # Later attempts range wider, to reach the formula's domain.
        fixed = {name: _drawn(random, attempt // 4) for name in constants}
        terms = [substitute(term, fixed) for term in (core, *gradient)]
        rows = list(_rows(terms, predictors, random, attempt // 4))
        if len(rows) > len(parameters):
            if not (tied := _dependent(rows)):
                return []
            findings.append(tied)
    return [parameters[k] for k in max(findings, key=max, default=[])]


def _with_free_pieces(core: Term, predictors: Sequence[Sym]) -> tuple[Term, list[Sym]]:
    """Each absolute value of the data times a new predictor, and those predictors.

    Random points would not fall between every two knots of a spline. This way they need not.
    """
    pieces: dict[Term, Sym] = {}

    def freed(term: Term) -> Term:
        if isinstance(term, Call) and term.name == "abs" and not term.free.isdisjoint(predictors):
            return mul(pieces.setdefault(term, Sym("□", str(len(pieces)))), term)
        return term

    return rewrite(core, freed), list(pieces.values())


def _drawn(random: Random, reach: int, span: int = 1) -> Term:
    """From 1/4 to twice the span, times a power of 3. A long reach gives negative values too."""
    size = Fraction(random.randint(2**21, span * 2**24), 2**23)
    size *= Fraction(3) ** random.randint(-reach, reach)
    return number(-size if reach > 1 and random.random() < 0.25 else size)


def _rows(
    terms: list[Term], predictors: Sequence[Sym], random: Random, reach: int
) -> Iterator[list[Value]]:
    """The gradient, at points where the formula has a value."""
    span = 1 + len(terms) // 8  # many waves or decays look alike over a short range
    for _ in range(len(terms) + 3 * reach + 2):
        evaluator = Evaluator({name: _drawn(random, reach, span) for name in predictors})
        try:
            yield [evaluator.value(term) for term in terms][1:]
        except Undefined:
            continue


def _is_regular(square: list[list[Value]]) -> bool:
    """Whether the determinant is surely not zero. Of fractions, it is enough modulo a prime."""
    cells = [value for row in square for value in row]
    if all(isinstance(value, fmpq) and value.q % PRIME for value in cells):
        residues = [nmod(value, PRIME) for value in cells]
        return bool(nmod_mat(len(square), len(square), residues, PRIME).det())
    return not arb_mat(square).det().contains(0)


def _dependent(rows: list[list[Value]]) -> list[int]:
    """The first column that may be a combination of earlier ones, with those that it needs."""
    with precision(PRECISION + 8 * len(rows)):
        if _is_regular(rows[: len(rows[0])]):
            return []  # the usual case, which needs no names
        waiting, pivots = [[arb(value) for value in row] for row in rows], list[list[Value]]()
        for k in range(len(rows[0])):
            usable = [j for j, row in enumerate(waiting) if not row[k].contains(0)]
            if not usable:
                return [j for j, row in enumerate(pivots) if not row[k].contains(0)] + [k]
            pivot = waiting.pop(max(usable, key=lambda j: abs(waiting[j][k].mid())))
            for row in waiting + pivots:
                ratio = row[k] / pivot[k]
                row[k:] = [a - ratio * b for a, b in zip(row[k:], pivot[k:], strict=True)]
            pivots.append(pivot)
    return []

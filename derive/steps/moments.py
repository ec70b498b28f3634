"""Rules about expectations and variances."""

from collections.abc import Sequence
from itertools import combinations, product

from derive.search import follows
from derive.steps.arithmetic import Monomial
from derive.steps.chains import Line, Move, Setting
from derive.steps.lines import everywhere
from derive.steps.matrices import has_matrices, split, transposed
from derive.terms import (
    ONE,
    TWO,
    ZERO,
    Call,
    Entry,
    Matrix,
    Mean,
    Relation,
    Sum,
    Sym,
    Term,
    add,
    call,
    mul,
    summands,
)
from derive.terms.operators import OPERATORS


def is_random(term: Term, known: Sequence[Term] = ()) -> bool:
    """Whether it still varies once the `known` terms are given."""
    if term in known:
        return False
    if isinstance(term, Call) and OPERATORS[term.name].topic == "chance":
        return any(is_random(given, known) for given in term.args[OPERATORS[term.name].arity :])
    name = term.name if isinstance(term, Entry | Matrix) else term
    return name.random if isinstance(name, Sym) else any(is_random(c, known) for c in term.children)


def _parts(term: Term, known: Sequence[Term], setting: Setting) -> tuple[Term, Term, Term]:
    """A product as what is fixed before, what is random, and what is fixed after."""
    size, word = split(term)
    fixed, varying = Monomial.of(size).split(lambda power: is_random(power, known))
    places = [k for k, factor in enumerate(word) if is_random(factor, known)] or [len(word)]
    start, end = (0, len(word)) if varying.powers else (places[0], places[-1] + 1)
    before, core = (setting.arithmetic.written(part) for part in (fixed, varying))
    return mul(before, *word[:start]), mul(core, *word[start:end]), mul(*word[end:])


def linearity(line: Line, setting: Setting) -> Move:
    """E[a X + Σ bᵢ Yᵢ + c] → a E[X] + Σ bᵢ E[Yᵢ] + c."""

    def expected(body: Term, known: Sequence[Term]) -> Term:
        if len(parts := summands(body)) > 1:
            return add(*(expected(part, known) for part in parts))
        before, core, after = _parts(body, known, setting)
        if isinstance(core, Sum) or len(summands(core)) > 1:
            inner = Sum(core.over, expected(core.body, known)) if isinstance(core, Sum) else None
            return mul(before, inner or expected(core, known), after)
        return body if core == ONE else mul(before, call("E", core, *known), after)

    def change(term: Term) -> Term | None:
        is_mean = isinstance(term, Call) and term.name == "E"
        return expected(term.children[0], term.children[1:]) if is_mean else None

    return Move(everywhere(line, change), "expectation is linear", key=True)


def bilinearity(line: Line, setting: Setting) -> Move:
    """Cov(X, a + b X + c Y) → b Var(X) + c Cov(X, Y)."""

    def change(term: Term) -> Term | None:
        if not (isinstance(term, Call) and term.name == "Cov") or has_matrices(term):
            return None
        known = term.args[2:]
        left, right = (
            [_parts(part, known, setting) for part in summands(side) if is_random(part, known)]
            for side in term.args[:2]
        )
        return add(*(
            mul(setting.arithmetic.times(a, b),
                call("Var", u, *known) if u == v else call("Cov", u, v, *known))
            for (a, u, _), (b, v, _) in product(left, right)
        ))  # fmt: skip

    return Move(everywhere(line, change), "covariance is linear in each argument", key=True)


def variance_of_sum(line: Line, setting: Setting) -> Move:
    """Var(a X + b Y + c) → a² Var X + b² Var Y + 2 a b Cov(X, Y), and Var(A u) → A Var(u) Aᵀ.

    A covariance that is known to be 0 is left out. The rows of a Σ have to be uncorrelated.
    """
    notes: dict[str, None] = {}
    times = setting.arithmetic.times

    def variance(body: Term, known: Sequence[Term]) -> Term:
        parts = [_parts(p, known, setting) for p in summands(body) if is_random(p, known)]
        if len(parts) < len(summands(body)):
            notes["a constant adds no variance"] = None
        terms = [scaled(mul(before, after), core, known) for before, core, after in parts]
        for (a, first, _), (b, second, _) in combinations(parts, 2):
            joint = call("Cov", first, second, *known)
            if follows(Relation(joint, "=", ZERO), setting.context):
                notes["the terms are uncorrelated"] = None
            else:
                notes["the variance of a sum"] = None
                terms.append(mul(times(TWO, a, b), joint))
        return add(*terms)

    def scaled(factor: Term, core: Term, known: Sequence[Term]) -> Term:
        size, word = split(factor)
        if word or times(size, size) != ONE:
            notes[
                "a constant factor comes out on both sides"
                if word
                else "a constant factor comes out squared"
            ] = None
        inner: Term = call("Var", core, *known)
        if isinstance(core, Sum) and not isinstance(core, Mean):
            notes["the terms are uncorrelated"] = None
            inner = Sum(core.over, variance(core.body, known))
        return mul(times(size, size), *word, inner, *map(transposed, reversed(word)))

    def change(term: Term) -> Term | None:
        is_variance = isinstance(term, Call) and term.name == "Var"
        return variance(term.children[0], term.children[1:]) if is_variance else None

    return Move(everywhere(line, change), "; ".join(notes), key=True)

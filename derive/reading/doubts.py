"""Second readings that matter only if a claim fails.

A claim that is proved holds whatever an unexplained name stands for. One that is refuted may have
been true of the meaning that its author took for granted.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise

from derive.reading.conventions import COUNTS, RESIDUALS
from derive.reading.extents import extents
from derive.reading.scope import Scope
from derive.reading.strangers import strangers, units
from derive.terms import (
    Add,
    Call,
    Definition,
    Derivative,
    E,
    Entry,
    Given,
    Mul,
    Num,
    Pow,
    Relation,
    Sum,
    Sym,
    Term,
)


def doubts(claim: Relation, givens: Sequence[Given]) -> Iterator[str]:
    """Why a counterexample to this claim might not be one to what its author meant."""
    scope = Scope().after(claim, *givens)
    for name in sorted(filter(partial(_could_be_partial, scope), scope.used), key=str):
        stem = replace(name, sub="")
        yield f"{name} could be {stem} at {name.sub}, or its derivative: define it, or write ∂"
    parts = [part for statement in (claim, *givens) for part in statement.walk()]
    pairs = [pair for part in parts if isinstance(part, Mul) for pair in pairwise(part.args)]
    before_e = {factor for factor, after in pairs if after == E}
    for factor, after in pairs:
        if isinstance(after, Pow) and after.base == E and factor in before_e & scope.used:
            yield f"{factor}e could be one name: write \\mathrm{{{factor}e}}, or {factor}_e"
    for part in parts:
        match part:
            case Pow(Sym() as name, Sym("i")) if name in scope.columns:
                yield f"{part} could be a row of {name}: write {name}_i"
            case Call("sin" | "cos" | "tan", (Num(angle),)) if angle >= 10:
                yield f"{part} could be in degrees: write the angle in radians, with \\pi"
            case Derivative(body, (Sym() as variable, *_)):
                for name in _could_depend(scope, body, variable):
                    yield f"{name} could depend on {variable}: define it, or spell them alike"
            case Add((*_, Mul() | Entry() as before, last)) if last == E and before.free:
                yield f"the e of {part} could be an error: write e_i, or \\exp(1)"
            case Sum(_, body):
                for term in filter(partial(_could_vary, scope), body.walk()):
                    yield f"{term} could change from row to row of its sum: write its index"
    yield from strangers(claim, givens, scope)
    yield from units(claim, givens)
    yield from extents(claim, givens, scope)


def _could_depend(scope: Scope, body: Term, variable: Sym) -> list[Sym]:
    """The undefined e_i, ŷ_i or β̂ in what is differentiated by a β that it does not have."""
    names = scope.reach(body.free)
    if variable in names:
        return []
    loose = sorted(names - scope.definitions.keys(), key=str)
    fitted = (n for n in loose if n in scope.columns and (n.accent or n.base in RESIDUALS))
    return [
        *fitted,
        *(n for n in loose if n.base == variable.base and not (n.sub and variable.sub)),
    ]


def _could_be_partial(scope: Scope, name: Sym) -> bool:
    """Whether it is like `C_t`, where C is defined by t, and C_t is not in that definition."""
    own, found = (scope.definitions.get(key) for key in (name, replace(name, sub="")))
    if not name.sub or not isinstance(found, Definition) or name in scope.columns:
        return False
    names = scope.reach([found.name]) - scope.columns.keys()
    has_formula = isinstance(own, Definition) and own.body.free
    return not has_formula and name not in names and set(map(Sym, name.sub)) <= names


def _could_vary(scope: Scope, term: Term) -> bool:
    """Whether it is like ŷ beside a column ŷ_i, or after `ŷ = a + bx` beside a column x_i."""
    if not isinstance(term, Sym):
        return False
    found = scope.definitions.get(term)
    columns = scope.columns.keys() - COUNTS  # the total n is no row of the groups' sizes n_i
    if isinstance(found, Definition):
        return any(part in columns for part in found.body.walk())
    return term in columns and term.base not in "xX"  # Σ(x_i − x)² is about any point x

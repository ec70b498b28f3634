"""What a claim holds constant as it is written, though its author may let it vary.

These doubts look into definitions, and at which names are random. So they are about a finished
problem, whether it was read from LaTeX or built as terms.
"""

from collections.abc import Iterator, Set
from itertools import product

from derive.kernel import Context, applications, has_moment
from derive.reading.copying import replace
from derive.reading.customs import Fork, fork
from derive.terms import (
    INFINITY,
    TWO,
    Bound,
    Call,
    Derivative,
    Entry,
    Extremum,
    Given,
    Law,
    Limit,
    Matrix,
    Pow,
    Relation,
    Sym,
    Term,
    subterms,
)


def variations(statement: Relation, context: Context) -> Iterator[Fork]:
    for doubt in (_laws, _ties, _identities, _gradients, _values, _powers):
        yield from doubt(statement, context)


def _ties(statement: Relation, context: Context) -> Iterator[Fork]:
    """A given such as PV = nRT beside ∫ P dV."""
    squares = (  # a lesson that has named c² may come to speak of c
        Relation(Pow(replace(d.name, sup=""), TWO), "=", d.body)
        for d in context.definitions
        if d.name.sup == "2"
    )
    givens = [g for g in (*context.hypotheses, *context.laws, *squares) if not subterms(Bound, g)]
    for part in subterms(Bound, statement, *context.definitions, *context.hypotheses):
        for given, x in product(givens, part.variables):
            held = (given.free & part.body.free).difference(part.variables)
            held -= frozenset() if isinstance(part, Limit) else context.counts
            if held and x in given.free and _moves(given, part, x, held):
                name = min(held, key=lambda s: (s not in given.terms[0].free, str(s)))
                yield fork("tied", given, name)


def _moves(given: Given, part: Bound, x: Sym, held: frozenset[Sym]) -> bool:
    """Whether the given could make the held names vary with x."""
    if not isinstance(given, Relation):
        return isinstance(given, Law) and any(x in term.free for term in given.parameters)
    if given.op != "=":  # k ≥ n cannot last as n grows, nor z > 1/u as u shrinks
        lesser = given.left if given.op in "<≤" else given.right
        is_passed = part.outer[:1] == (INFINITY,) and x in lesser.free
        return isinstance(part, Limit) and (is_passed or x not in (given.left, given.right))
    names_a_point = isinstance(part, Extremum) or x in part.free  # the best x, or an end
    return not names_a_point or x not in part.body.free or given.left in held


def _laws(statement: Relation, context: Context) -> Iterator[Fork]:
    """A derivative of a moment holds the law fixed."""
    about = [*context.laws, *(h for h in context.hypotheses if any(map(has_moment, h.terms)))]
    ties = [given for given in about if not subterms(Derivative, given)]
    for slope in subterms(Derivative, statement, *context.definitions, *context.hypotheses):
        body = context.meaning.held(slope).unfold(slope.body)
        if not has_moment(body):
            continue
        variables = frozenset[Sym]().union(*(v.free for v in slope.variables)) - context.counts
        variables -= frozenset[Sym]().union(*(e.args[0].free for e in subterms(Entry, slope)))
        models = [d for d in context.definitions if d.name.random and d.name in slope.body.free]
        tied = variables & frozenset[Sym]().union(*(given.free for given in ties))
        tied |= variables & slope.body.free & frozenset[Sym]().union(*(d.body.free for d in models))
        for name in sorted(tied | (variables - body.free), key=str):
            yield fork("moving law", slope, name)


def _identities(statement: Relation, context: Context) -> Iterator[Fork]:
    """A given such as f(−x) = f(x), unless the claim reads f only where the givens do."""
    core = context.meaning.relation(statement)
    needed = applications(core)
    cores = {given: context.meaning.relation(given) for given in context.hypotheses if needed}
    bound = {x for part in subterms(Bound, core) for x in part.variables}
    known = {term for term in applications(*cores.values()) if bound.isdisjoint(term.free)}
    for given, fact in cores.items():
        for term in applications(fact):
            arrays = (m.head for m in subterms(Matrix, *term.args))
            names = fact.free.intersection([*subterms(Sym, *term.args), *arrays])
            elsewhere = any(t.name == term.name and t not in known for t in needed)
            if elsewhere and (letters := names - context.counts):
                yield fork("every value", given, min(letters, key=str))


def _gradients(statement: Relation, context: Context) -> Iterator[Fork]:
    """Nobody takes the gradient of a constant, nor compares slopes that are all of constants."""
    idle = {
        slope: variable
        for slope in subterms(Derivative, statement, *context.definitions)
        for variable in slope.variables
        if context.meaning.held(slope).unfold(slope.body).free.isdisjoint(_names(variable))
    }
    sides = [subterms(Derivative, side) for side in (statement.left, statement.right)]
    is_all_idle = all(slopes and idle.keys() >= set(slopes) for slopes in sides)
    for slope, variable in idle.items():
        if is_all_idle or subterms(Matrix, slope):
            yield fork("all constant" if is_all_idle else "depends", slope.body, variable)


def _names(variable: Term) -> Set[Sym]:
    return {matrix.name for matrix in subterms(Matrix, variable)} or variable.free


def _values(statement: Relation, context: Context) -> Iterator[Fork]:
    """In E[X] = Σ xᵢ pᵢ, the xᵢ are the values of X, though nothing says so."""
    for name in sorted((name for name in statement.free if name.random), key=str):
        small = Sym(name.base.lower(), name.sub)
        listed = any(entry.name == small for entry in subterms(Entry, statement))
        if listed and small not in context.meaning.names:
            yield fork("own values", small, name)


def _powers(statement: Relation, context: Context) -> Iterator[Fork]:
    """Nobody transposes a number beside a number T."""
    for term in subterms(Call, statement) if Sym("T") in context.names else ():
        if term.name == "transpose" and isinstance(term.args[0], Sym):
            yield fork("transpose", term)

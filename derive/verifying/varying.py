"""Givens that the kernel takes at one value of a letter, where the author may mean every value."""

from collections.abc import Iterator
from itertools import product

from derive.kernel import Context, applications
from derive.search.subterms import subterms
from derive.terms import INFINITY, Bound, Extremum, Given, Law, Limit, Matrix, Relation, Sym


def identities(statement: Relation, context: Context) -> Iterator[str]:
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
                letter = min(letters, key=str)
                yield f"{given} is taken at one {letter}, but may be meant for every {letter}"


def ties(statement: Relation, context: Context) -> Iterator[str]:
    """A given such as PV = nRT beside ∫ P dV, where P is held constant."""
    givens = [given for given in (*context.hypotheses, *context.laws) if not subterms(Bound, given)]
    for part in subterms(Bound, statement, *context.definitions, *context.hypotheses):
        for given, x in product(givens, part.variables):
            held = (given.free & part.body.free).difference(part.variables)
            held -= frozenset() if isinstance(part, Limit) else context.counts
            if held and x in given.free and _moves(given, part, x, held):
                name = min(held, key=lambda s: (s not in given.terms[0].free, str(s)))
                yield f"{given} does not say how {name} varies with {x}: solve for it"


def _moves(given: Given, part: Bound, x: Sym, held: frozenset[Sym]) -> bool:
    """Whether the given could make the held names vary with x."""
    if not isinstance(given, Relation):
        return isinstance(given, Law) and any(x in term.free for term in given.parameters)
    if given.op != "=":  # k ≥ n cannot last as n grows
        lesser = given.left if given.op in "<≤" else given.right
        return isinstance(part, Limit) and part.outer[0] == INFINITY and x in lesser.free
    names_a_point = isinstance(part, Extremum) or x in part.free  # the best x, or an end
    return not names_a_point or x not in part.body.free or given.left in held

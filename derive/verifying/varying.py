"""Givens that the kernel takes at one value of a letter, where the author may mean every value."""

from collections.abc import Iterator

from derive.kernel import Context, applications
from derive.search.subterms import subterms
from derive.terms import Bound, Matrix, Relation, Sym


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
    for part in subterms(Bound, statement, *context.definitions, *context.hypotheses):
        for given in (h for h in context.hypotheses if h.op == "=" and not subterms(Bound, h)):
            held = (given.free & part.body.free).difference(part.variables, context.counts)
            moving = [x for x in part.variables if x in given.free]
            if moving and held and (part.body.free.isdisjoint(moving) or given.left in held):
                name = min(held, key=lambda s: (s not in given.left.free, str(s)))
                yield f"{given} does not say how {name} varies with {moving[0]}: solve for it"

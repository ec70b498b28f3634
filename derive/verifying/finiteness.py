"""Moments that only a proof writes. The kernel takes them to be finite, though nothing says so.

That is harmless while the givens tie the variables in one way only: by one independence, or by
conditions that are nested. One variable after another can then be given a finite law that keeps
each finite moment in the proof (Richter's theorem), and there every moment is finite.

With two ways it matters. E[U | X] = 0 and E[V | Y] = 0 allow UX + VY = 1, if E[UX] does not exist.
"""

from collections.abc import Iterator
from itertools import combinations

from derive.kernel import Algebra, Context, Form, Rejected, Theorem, has_moment, pack
from derive.search.subterms import subterms
from derive.terms import Call, Entry, Independent, Law, Matrix, Sum, Sym, Term
from derive.terms.analysis import infinite
from derive.terms.chance import is_random


def unwritten_moments(theorem: Theorem) -> Iterator[str]:
    """The words for a moment that is taken to be finite, where that may matter."""
    context, claim = theorem.context, theorem.statement
    core = context.meaning.relation(claim)
    if any(map(infinite, claim.terms)):  # E[X²] < ∞ cannot vouch for itself
        yield from _beyond(context, [pack(core)], list(map(pack, context.facts)))
    elif bounds := list(_bounds(theorem)):
        written = list(map(pack, (core, *context.facts)))
        if not _is_tied_once(context, written):
            yield from _beyond(context, bounds, written)


def _beyond(context: Context, terms: list[Term], written: list[Term]) -> Iterator[str]:
    """The moments in these terms that neither the written ones nor a law show to be finite."""
    algebra = Algebra(context.facts, context.counts, (), context.values, context.core_laws)
    try:
        finite = _bodies(algebra, written) | {algebra.ring.constant(1)}
        needed = _bodies(algebra, terms) - finite
    except Rejected as error:
        yield str(error)
        return
    products = {a * b for a in finite for b in finite}  # |UV| is at most U² + V²
    drawn = {name for law in context.laws if _is_outright(law) for name in law.terms[0].free}
    for body in sorted(needed, key=str):
        names = sorted(str(name) for name in body.free - drawn if name.random)
        if names and body**2 not in products:
            yield f"it needs a moment of {', '.join(names)} to be finite, which no given says"


def _is_outright(law: Law | Independent) -> bool:
    """Whether it gives one variable a fixed law, whose infinite moments have no normal form."""
    named = isinstance(law, Law) and isinstance(law.subject, Sym | Entry | Matrix)
    return named and not any(map(is_random, law.terms[1:]))


def _bounds(theorem: Theorem) -> Iterator[Term]:
    """The inequalities between moments that a proof rests on. Only they bring in new moments."""
    for step in theorem.steps():
        if step.statement.op != "=":
            core = pack(step.context.meaning.relation(step.statement))
            for term in filter(has_moment, [core, *map(step.context.unfold, step.certificate)]):
                for row in reversed(step.context.rows):
                    term = Sum(row, term)
                yield term


def _is_tied_once(context: Context, written: list[Term]) -> bool:
    levels = [law.conditions for law in context.laws if isinstance(law, Law) and law.conditions]
    levels += [m.args[1:] for m in subterms(Call, *written) if m.name == "E" and m.args[1:]]
    if independences := [given for given in context.laws if isinstance(given, Independent)]:
        return not (levels or independences[1:] or independences[0].identical)
    names = context.names.union(*(term.free for term in written))
    if any(not term.free <= names for level in levels for term in level):  # one for each row
        return False
    return all({*a} <= {*b} or {*b} <= {*a} for a, b in combinations(levels, 2))


def _bodies(algebra: Algebra, terms: list[Term]) -> set[Form]:
    """What has been averaged, once these terms are multiplied out."""
    for term in filter(has_moment, terms):
        algebra.form(term)
    atoms = (atom.args[0] for atom in algebra.ring.atoms if atom.kind == "moment")
    return {*atoms, *(moment.body for moment in algebra.moments.found)}

"""Where an author's idea of what varies under a derivative may differ from what was written."""

from collections.abc import Iterator, Sequence

from derive.kernel import Context
from derive.kernel.algebra import Algebra
from derive.search.subterms import subterms
from derive.terms import (
    Apply,
    Binder,
    Definition,
    Derivative,
    Entry,
    Given,
    Range,
    Relation,
    Sym,
    Term,
    summands,
)


def with_models_as_equations(
    statements: Sequence[Relation], givens: Sequence[Given]
) -> Sequence[Given]:
    """Read `y_i = a + b x_i + e_i` as a fact about fixed data, if y is then fitted by varying b.

    As a definition it would cancel b from the error function, which nobody means.
    """
    derivatives = subterms(Derivative, *statements, *givens)
    if not derivatives:
        return givens
    context = Context(given for given in givens if isinstance(given, Definition))
    context = context.about(*(derivative.body for derivative in derivatives))
    equations: dict[Given, Given] = {}
    for derivative in derivatives:
        held = context.meaning.held(derivative)
        for definition in context.definitions:
            shared = _variables(derivative) & definition.body.free
            if not (shared and isinstance(head := definition.head, Entry) and len(head.args) == 1):
                continue
            fixed = held.without([head.name]).unfold(derivative.body)
            varying = Algebra(counts=context.counts).form(held.unfold(derivative.body))
            ranges = [binder.over for binder in subterms(Binder, fixed)]
            if (
                ranges
                and isinstance(index := head.args[0], Sym)
                and (shared & fixed.free) - varying.free
            ):
                rows = (Range(index, ranges[0].lower, ranges[0].upper),)
                equations[definition] = Relation(head, "=", definition.body, rows)
    return [equations.get(given, given) for given in givens]


def hidden_dependences(statement: Relation, context: Context, proved: bool) -> Iterator[str]:
    """A derivative holds other names constant, though a given may tie them to its variable.

    That puts a refutation in doubt. It does so to a proof only if nothing was left to vary.
    """
    equations = [h for h in context.hypotheses if h.op == "=" and not subterms(Derivative, h)]
    for derivative in subterms(Derivative, statement, *context.definitions):
        variables = _variables(derivative)
        names = context.meaning.held(derivative).unfold(derivative.body).free - context.counts
        for tie in () if proved else equations:
            for side in (tie.left, tie.right):
                solved = isinstance(side, Sym) and side in names - variables
                if solved and not variables.isdisjoint(tie.free):
                    yield f"{tie} holds at a point, so it does not say how {side} varies"
        for name in () if derivative.partial else _held_arguments(derivative, context):
            yield f"d could let {name} vary too: write ∂, or put its formula in its place"
        ties: list[Given] = [*equations, *context.definitions[: 0 if proved else None]]
        for given in ties if variables.isdisjoint(names) else ():
            if variables & given.free and (tied := names & _tied_names(given)):
                yield f"{given} does not say how {min(tied, key=str)} varies: solve for it"


def _held_arguments(derivative: Derivative, context: Context) -> Iterator[Term]:
    """The m of d/dt g(m, t), where m has a formula in t."""
    arguments = (arg for applied in subterms(Apply, derivative.body) for arg in applied.args)
    held = context.meaning.held(derivative)
    for name in (arg for arg in arguments if arg not in derivative.variables):
        if (context.unfold(name).free - held.unfold(name).free) & _variables(derivative):
            yield name


def _tied_names(given: Given) -> set[Sym]:
    """An equation's scalars, and the names that stand alone as its terms, as an error does."""
    parts = [part for term in given.terms for part in summands(term)]
    if isinstance(given, Relation) and not subterms(Binder, *parts):
        return set(given.free)
    return {p.name if isinstance(p, Entry) else p for p in parts if isinstance(p, Sym | Entry)}


def _variables(derivative: Derivative) -> frozenset[Sym]:
    names = (v.name.free if isinstance(v, Entry) else v.free for v in derivative.variables)
    return frozenset().union(*names)

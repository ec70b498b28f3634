"""Meeting the obligations of the rules of analysis: signs, and the conditions of a statement."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import product
from typing import TypeVar

from derive.kernel import Context, Exhausted, Rejected, Theorem, budget
from derive.kernel.algebra import difference
from derive.kernel.evaluation import Cell, Evaluator, Rows, Undefined, signs
from derive.kernel.premises import Open
from derive.kernel.signs import ALLOWED
from derive.search.prover import Prover
from derive.search.samples import Samples
from derive.terms import ZERO, Binder, Bound, Relation, Sym, Term, fresh, number, subterms

DEPTH = 3  # of the search for a side condition
MAX_DOUBTS = 8
OBLIGATION = 200_000  # the work that it may take
TRIED = [
    number(Fraction(text))
    for text in ["1/3", "-7/2", "9/10", "27", "-1/5", "5/3", "1/50", "-30", "9/2"]
]
T = TypeVar("T")


def new_letters(prover: Prover, wishes: tuple[Sym, ...], *terms: Term) -> tuple[Sym, ...]:
    """The wished letters, or others in place of those that are in use."""
    taken = {*prover.context.names, *(name for term in terms for name in term.free)}
    taken |= {binder.over.index for binder in subterms(Binder, *terms)}
    taken |= {
        x for t in terms for part in t.children for b in subterms(Bound, part) for x in b.variables
    }
    letters: list[Sym] = []
    for wish in wishes:
        usable = wish not in taken and wish.base.isalpha()
        letters.append(wish if usable else fresh(taken, "tuvwsz"))
        taken.add(letters[-1])
    return tuple(letters)


def inside(prover: Prover, context: Context) -> Prover:
    """The prover for a context with more hypotheses, perhaps about new letters."""
    return prover.within(context, Samples(_samples(prover, context)))


def _samples(prover: Prover, context: Context) -> Iterator[tuple[Evaluator, Rows]]:
    """The known points, with values for the new letters. They spare hopeless searches."""
    outer = prover.context
    added = [context.meaning.relation(h) for h in context.hypotheses[len(outer.hypotheses) :]]
    letters = sorted(context.names - outer.names, key=str)
    known = prover.samples.points[:2] if outer.names else [(Evaluator({}), {})]
    if len(context.rows) > len(outer.rows) or any(core.rows for core in added):
        return
    for turn, (evaluator, rows) in product(range(len(TRIED) if letters else 1), known):
        values: dict[Cell, Term] = {
            x: TRIED[(turn + 3 * k) % len(TRIED)] for k, x in enumerate(letters)
        }
        moved = Evaluator({**evaluator.point, **values})
        with suppress(Undefined):
            if all(signs(moved.value(difference(r), rows)) <= ALLOWED[r.op] for r in added):
                yield moved, rows


def persisting(prover: Prover, attempt: Callable[[], T], subject: Term) -> T:
    """The attempt, made again after each sign has been proved that has no bound letter in it."""
    for _ in range(MAX_DOUBTS):
        try:
            return attempt()
        except Open as doubt:
            is_outer = doubt.term.free <= subject.free | prover.context.names
            if not (is_outer and settled(prover, doubt)):
                raise
    raise Rejected("too many signs are needed")


def settled(prover: Prover, doubt: Open) -> bool:
    algebra = prover.algebra
    with suppress(Exhausted, Rejected), budget(OBLIGATION):
        if doubt.wanted:
            return learnt(prover, doubt.wanted)
        form = algebra.form(doubt.term)
        before = algebra.signs(form)
        if prover.has_equations and not prover.equations.reduce(form).form:
            return len(before) > 1 and learnt(prover, Relation(doubt.term, "=", ZERO))
        prover.inequalities.signed(form, DEPTH)
        if len(weak := algebra.signs(form)) == 2 and 0 in weak:
            learnt(prover, Relation(doubt.term, ">" if 1 in weak else "<", ZERO))
        return algebra.signs(algebra.form(doubt.term)) != before
    return False


def _within_means(prover: Prover, statement: Relation, depth: int) -> Theorem | None:
    with suppress(Exhausted), budget(OBLIGATION):
        return prover.show(statement, 0) or prover.show(statement, depth)
    return None


def learnt(prover: Prover, statement: Relation) -> bool:
    """Whether it is proved, and so evident from now on."""
    if theorem := _within_means(prover, statement, DEPTH):
        prover.context.learn(theorem)
    return bool(theorem)


def make_defined(prover: Prover, item: Term | Relation) -> None:
    """Prove its conditions, or raise `Open` with the first that is not found."""
    context = prover.context
    for core in map(context.meaning.relation, context.conditions_of(item)):
        if core not in context.facts and not context.algebra.holds(core):
            with suppress(Rejected):
                if learnt(prover, core):
                    continue
            raise Open(difference(core), core)


def is_defined(statement: Relation, context: Context) -> bool:
    """Whether each of its conditions is proved, and so evident from now on."""
    with suppress(Rejected):
        make_defined(Prover(context), statement)
        return True
    return False


def shown(prover: Prover, statement: Relation, depth: int = 2) -> Theorem:
    make_defined(prover, statement)
    if theorem := _within_means(prover, statement, depth):
        return theorem
    raise Rejected(f"no proof of {statement} was found")

"""What the givens say of random variables, in the forms in which `moments` looks it up."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from derive.kernel.chance import has_moment
from derive.kernel.limits import Rejected
from derive.kernel.ring import Atom, Form
from derive.kernel.variables import Variables, named
from derive.terms import (
    ONE,
    ZERO,
    Add,
    Div,
    Entry,
    Independent,
    Law,
    Mul,
    Neg,
    Range,
    Relation,
    Sym,
    Term,
    div,
    factors,
    mul,
    sub,
)
from derive.terms.chance import is_random

if TYPE_CHECKING:
    from derive.kernel.algebra import Algebra


class Formula(NamedTuple):
    """E[body | conditions] = value, in all rows at which none of the gaps `unless` is zero."""

    body: Term
    conditions: tuple[Term, ...]
    value: Term
    rows: tuple[Range, ...]
    unless: tuple[Term, ...]


class Groups(NamedTuple):
    """Variables in groups that are mutually independent, one for each subject in each row."""

    subjects: list[list[Variables]]
    rows: tuple[Range, ...]
    identical: bool
    exact: bool  # whether this is all that the given says


def _plain(algebra: Algebra, rows: tuple[Range, ...]) -> Algebra:
    """An algebra that knows nothing of the givens."""
    return type(algebra)(counts=algebra.counts, rows=rows)


def formulas(algebra: Algebra, facts: Iterable[Relation]) -> Iterator[Formula]:
    """Each equation that can be solved for its highest moment."""
    for fact in facts:
        gap = Add((fact.left, Neg(fact.right)))
        match factors(fact.left):
            case *others, Div(top, bottom) if has_moment(bottom):  # a correlation
                gap = Add((Mul((*others, top, ONE)), Neg(Mul((fact.right, bottom)))))
        if fact.op == "=" and has_moment(gap):
            with suppress(Rejected):
                yield from _solved(_plain(algebra, fact.rows).form(gap), fact.rows)


def _solved(gap: Form, rows: tuple[Range, ...]) -> Iterator[Formula]:
    if not (moments := [atom for atom in gap.atoms if atom.kind == "moment"]):
        return
    top = max(moments, key=_height)
    if gap.degree(top) != 1 or top in gap.denominator.atoms:
        return
    deltas = [atom for atom in gap.coefficients(top)[1].atoms if atom.kind == "delta"]
    if any(is_random(delta.term) for delta in deltas):
        return
    for delta in deltas:  # (1 − δᵢⱼ) Cov(uᵢ, uⱼ) = 0 says what holds for i ≠ j
        gap = gap.replaced(delta, gap * 0)
    if gap.degree(top) and (slope := (gap.coefficients(top)[1] / gap.denominator).value):
        body, *conditions = top.term.children
        value, unless = gap.ring.of(top) - gap / slope, tuple(d.args[0].term for d in deltas)
        if conditions or not is_random(value.term):
            yield Formula(body, tuple(conditions), value.term, rows, unless)


def models(facts: Iterable[Relation]) -> Iterator[tuple[Variables, Term]]:
    """Each equation that gives a variable in terms of others, as y = a + b x + e does."""
    for fact in facts:
        if fact.op == "=" and isinstance(fact.left, Sym | Entry):
            for family in named(fact.left, fact.rows):
                if family.name not in fact.right.free or not (
                    fact.rows or family.term in fact.right.walk()
                ):
                    yield family, fact.right


def _height(moment: Atom) -> tuple[object, ...]:
    degree = int(moment.args[0].top.total_degree() + moment.args[0].bottom.total_degree())
    return len(moment.term.children), degree, len(moment.term.free), str(moment.term)


def affine(algebra: Algebra, subject: Term, rows: tuple[Range, ...]) -> tuple[Term, Term, Term]:
    """Write a subject as slope × variable + offset, where the slope is not zero, if it is one."""
    if not named(subject):
        with suppress(Rejected):
            plain = _plain(algebra, rows)
            form = plain.form(subject)
            match [atom for atom in form.atoms if is_random(atom.term)]:
                case [atom] if named(atom.term) and form.degree(atom) == 1:
                    offset, slope = (c / form.denominator for c in form.coefficients(atom))
                    if atom not in form.denominator.atoms and slope.numerator.value:
                        return atom.term, slope.term, offset.term
    return subject, ONE, ZERO


def law_of_variable(algebra: Algebra, law: Law) -> Law:
    """If a + bX is normal, so is X."""
    if law.name != "N" or len(law.parameters) != 2:
        return law
    variable, slope, offset = affine(algebra, law.subject, law.rows)
    mean, variance = law.parameters
    if variable == law.subject:
        return law
    parameters = div(sub(mean, offset), slope), Div(variance, mul(slope, slope))
    return Law(variable, "N", parameters, law.rows, law.conditions)


def groups(algebra: Algebra, given: Independent) -> Groups:
    """The variables of independent subjects are independent, and alike if the subjects are so."""
    parts = [affine(algebra, subject, given.rows) for subject in given.subjects]
    scales, indices = {part[1:] for part in parts}, {row.index for row in given.rows}
    alike = len(scales) == 1 and all(indices.isdisjoint(t.free) for s in scales for t in s)
    subjects = [named(variable, given.rows) for variable, _, _ in parts]
    exact = all(subjects) and (alike or not given.identical)
    return Groups(subjects, given.rows, given.identical and exact, exact)

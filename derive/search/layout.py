"""A problem at one value of each count: the cells to fill in, and the tests that they face."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache, cached_property

from derive.kernel import Context, unknowns
from derive.kernel.algebra import difference
from derive.kernel.domain import integrality
from derive.kernel.evaluation import ANY, Cell, Closed, Evaluator, Rows, Signs, Undefined, signs
from derive.kernel.signs import ALLOWED
from derive.kernel.sorts import named_entry
from derive.terms import (
    ONE,
    Apply,
    Binder,
    Bound,
    Entry,
    Matrix,
    Relation,
    Sym,
    Term,
    add,
    call,
    constant,
    number,
    substitute,
    subterms,
)
from derive.terms.analysis import shaped
from derive.terms.sorts import sizes

Values = dict[Cell, Term]


@dataclass(frozen=True, eq=False)
class Check:
    """One row of a relation: the signs allowed for its gap, and the cells that it reads."""

    gap: Term
    rows: Rows
    allowed: Signs
    cells: list[Cell]

    @property
    def is_weak(self) -> bool:
        return len(self.allowed) == 2 and 0 in self.allowed

    def edge(self) -> Check:
        """With a gap that is zero where the relation only just fails."""
        if not self.is_weak:
            return self
        return replace(self, gap=add(self.gap, number(Fraction(sum(self.allowed), 10**9))))

    def passes(self, evaluator: Evaluator) -> bool | None:
        """None where it is undefined. A ball around zero is taken for zero; the judge decides."""
        try:
            found = signs(evaluator.value(self.gap, self.rows))
        except Undefined:
            return None
        return 0 in self.allowed if found == ANY else found <= self.allowed


@dataclass(frozen=True)
class Layout:
    counts: Values
    facts: list[Check]
    claims: list[Check]
    cells: list[Cell]

    @cached_property
    def by_cost(self) -> tuple[list[Check], list[Check]]:
        """The plain facts, then those that need the value of an integral or the like."""
        dear = {gap for gap in {check.gap for check in self.facts} if subterms(Bound, gap)}
        plain = [check for check in self.facts if check.gap not in dear]
        return plain, [check for check in self.facts if check.gap in dear]


def lay_out(
    context: Context, claim: Relation, counts: Values, sizes: Iterator[int], closed: Closed
) -> Layout | None:
    """The layout for a core claim, or None if these counts already break a fact.

    An entry that counts rows, as the size of a group does, is a count too, and takes the next size.
    """
    fixed = counts | context.values
    evaluator = Evaluator(fixed, closed)
    for fact in context.facts:
        if entry := counting_entry(fact):
            for rows in evaluator.each(fact.rows, {}):
                cell = entry.name, tuple(evaluator.whole(arg, rows) for arg in entry.args)
                if cell not in fixed:
                    counts[cell] = fixed[cell] = number(next(sizes))
    read = _reader(evaluator, fixed)

    def checks(relation: Relation) -> Iterator[Check]:
        gap = relation.left if constant(relation.right) == 0 else difference(relation)
        for rows in evaluator.each(relation.rows, {}):
            yield Check(gap, rows, ALLOWED[relation.op], list(read(gap, rows)))

    facts = []
    for check in (check for fact in context.facts for check in checks(fact)):
        if check.cells:
            facts.append(check)
        elif not check.passes(evaluator):
            return None
    claims = list(checks(claim))
    cells = dict.fromkeys(cell for check in facts + claims for cell in check.cells)
    return Layout(counts, facts, claims, list(cells))


def made_whole(fact: Relation) -> Term | None:
    """What the fact requires to be a whole number, if it does so."""
    parts = fact.left.children[:1]
    return next((part for part in parts if replace(fact, rows=()) == integrality(part)), None)


def counting_entry(fact: Relation) -> Entry | None:
    return entry if isinstance(entry := made_whole(fact), Entry) else None


def _reader(evaluator: Evaluator, fixed: Values) -> Callable[[Term, Rows], dict[Cell, None]]:
    """A function that lists the cells which a term reads, other than the fixed ones."""

    def one(cell: Cell) -> dict[Cell, None]:
        return read(fixed[cell], {}) if cell in fixed else {cell: None}

    @cache
    def cells(term: Term, at: tuple[tuple[Sym, int], ...]) -> dict[Cell, None]:
        rows = dict(at)
        if isinstance(term, Sym):
            return {} if rows else one(term)
        if isinstance(term, Entry):
            return one((term.name, tuple(evaluator.whole(arg, rows) for arg in term.args)))
        if isinstance(term, Matrix):
            height, width = (range(1, evaluator.whole(size, rows) + 1) for size in sizes(term))
            entries = (named_entry(term, number(i), number(j)) for i in height for j in width)
            parts = [read(entry, rows) for entry in entries]
        elif isinstance(term, Bound):
            anywhere = {
                x: call("ones", *sizes(form)) if form != x else ONE
                for x, form in zip(term.variables, shaped(term, term.variables), strict=True)
            }
            parts = [
                read(t, rows) for t in (*(substitute(t, anywhere) for t in term.inner), *term.outer)
            ]
        elif isinstance(term, Binder):
            parts = [read(term.body, inner) for inner in evaluator.each((term.over,), rows)]
        else:
            parts = [read(child, rows) for child in term.children if child.free]
        if isinstance(term, Apply):
            if (head := unknowns.cell(term)) not in fixed:
                raise Undefined(f"{term.name} has no formula at this point")
            parts.append(dict.fromkeys(sorted(fixed[head].free.difference(head.args), key=str)))
        return {cell: None for part in parts for cell in part}

    def read(term: Term, rows: Rows) -> dict[Cell, None]:
        return cells(term, tuple(pair for pair in rows.items() if pair[0] in term.free))

    return read

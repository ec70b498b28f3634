"""The context in which a claim is judged: its givens, where everything written is defined."""

from collections.abc import Iterable, Iterator, Sequence

from derive.kernel import Context, holds_antiderivative
from derive.search.layout import counting_entry
from derive.terms import (
    LOG_BASE,
    ONE,
    Binder,
    Data,
    Definition,
    Entry,
    Given,
    Matrix,
    Relation,
    Sum,
    Sym,
    Term,
    constant,
    subterms,
)

FEW_ROWS = 4


def context_for(statements: Sequence[Relation], givens: Sequence[Given]) -> Context:
    givens = _with_open_counts(statements, givens)
    if any(LOG_BASE in item.free for item in (*statements, *givens)):
        givens = [*givens, Relation(LOG_BASE, ">", ONE)]
    written = [*statements, *givens]
    defined = (item for g in givens if isinstance(g, Definition) for item in _uses(g, written))
    hypotheses = [given for given in givens if isinstance(given, Relation)]
    # All at once, so that what is a count anywhere is one everywhere.
    context = Context(given for given in givens if given not in hypotheses)
    context = context.about(*hypotheses, *defined, *statements).given(*hypotheses)
    return context.given(*_group_sizes(context, subterms(Sum, *written)))


def _uses(definition: Definition, written: Sequence[Given]) -> Iterator[Term | Relation]:
    """Where a defined name has to have a value: a column, in each row that its data are used in."""
    head = definition.head
    if holds_antiderivative(definition.body):
        return  # it has a value only up to a constant
    if isinstance(head, Sym) or (isinstance(head, Matrix) and isinstance(head.head, Sym)):
        yield head
    elif isinstance(head, Entry) and len(head.args) == 1:
        own = {e.name for e in subterms(Entry, definition.body) if e.args == head.args}
        others = [item for item in written if isinstance(item, Relation)]
        ranges = [(b.over, b.body) for b in subterms(Binder, *others)]
        ranges += [(r.rows[0], side) for r in others if r.rows for side in (r.left, r.right)]
        ranges += [(b.over, b.body) for b in subterms(Binder, definition)]
        for over, body in ranges:
            plain = over.lower == ONE and isinstance(over.upper, Sym)
            is_row = any(e.name in own and e.args == (over.index,) for e in subterms(Entry, body))
            if plain and is_row and not any(over.upper == other.index for other, _ in ranges):
                row = Entry(head.name, (over.index,))
                yield Relation(row, "=", row, (over,))
        cells = (e for e in subterms(Entry, *others) if e.name in own and len(e.args) == 1)
        yield from (Entry(head.name, e.args) for e in cells if not e.args[0].free)


def _group_sizes(context: Context, sums: Iterable[Sum]) -> Iterator[Relation]:
    """A sum's upper limit is positive, also where it is an entry such as nᵢ."""
    columns = {s.over.upper.name for s in sums if isinstance(s.over.upper, Entry)}
    for condition in context.conditions if columns else ():
        if (entry := counting_entry(condition)) and entry.name in columns:
            yield Relation(entry, "≥", ONE, condition.rows)


def _with_open_counts(statements: Sequence[Relation], givens: Sequence[Given]) -> Sequence[Given]:
    """Without data, `n = 250` is better kept as a hypothesis than used to write out every sum."""
    if any(isinstance(given, Data) for given in givens):
        return givens
    limits = {binder.over.upper for binder in subterms(Binder, *statements, *givens)}
    return [
        Relation(g.head, "=", g.body)
        if isinstance(g, Definition) and g.head in limits and (constant(g.body) or 0) > FEW_ROWS
        else g
        for g in givens
    ]

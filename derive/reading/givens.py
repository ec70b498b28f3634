"""Which givens are data, which are definitions, and which are hypotheses."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from derive.reading.clauses import Clause, Formula
from derive.reading.expressions import Reader
from derive.reading.heads import listed
from derive.reading.limits import Unreadable, within
from derive.reading.relations import links
from derive.reading.scope import Scope
from derive.reading.subscripts import dissect
from derive.terms import (
    ONE,
    ZERO,
    Apply,
    Data,
    Definition,
    Derivative,
    Entry,
    Given,
    Pow,
    Relation,
    Sym,
    Term,
    constant,
    number,
    rewrite,
    summands,
)

# Decimal commas in `1,5; 2,5` or `1,5`, and thousands in `1,250,000`.
_COMMA_IN_NUMBER = re.compile(r"\d,\d.*;|;.*\d,\d|^-?\d+,\d+$|^-?\d+(,\d{3})+(\.\d+)?$")


def stated(formulas: Sequence[Formula], scope: Scope) -> tuple[list[Data | Relation], Scope]:
    """What the givens say, and a scope in which their primes and row counts can be read."""
    found: list[Data | Relation] = []
    for formula in formulas:
        with within(formula.latex):
            for clause in formula.clauses:
                if clause.joint in ("if", "⇒"):
                    found += _conditional(formula, clause, scope)
                elif data := list(_data(clause, scope, formula.latex)):
                    found += data
                    scope = scope.defining(*data)
                else:
                    relations = [link.relation for link in links(formula, clause, scope)]
                    _check_not_update(clause, relations)
                    _check_quantified(formula, relations, scope)
                    found += relations
                    if relations and (new := definition(relations[0], scope)):
                        scope = scope.defining(new)
    return found, scope


def _conditional(formula: Formula, clause: Clause, scope: Scope) -> list[Relation]:
    """`y = ln x for x > 0` gives both, but `c_ij = 0 for i ≠ j` holds only in some rows."""
    relations = [link.relation for link in links(formula, clause, scope)]
    by_row = any(r.rows or {name.base for name in r.free} & scope.indices for r in relations)
    if clause.joint == "⇒" or by_row:
        cause = "a given cannot have a condition: give each part alone"
        raise Unreadable(cause, clause.signs[0].at)
    return relations


def _check_not_update(clause: Clause, relations: list[Relation]) -> None:
    """`θ := θ − αg` changes θ, and `w^{t+1} = w^t − αg` counts steps. Neither is an equation."""
    sign = clause.signs[0]
    match relations[:1]:
        case [Relation(Sym() as name, "=", body)] if sign.text == "≔" and name in body.walk():
            raise Unreadable("an update needs a new name on its left", sign.at)
        case [Relation(Pow(Sym() as name, step), "=", body)]:
            steps = summands(step)
            if steps[-1] == ONE and (step == ONE or Pow(name, steps[0]) in body.walk()):
                raise Unreadable("this could be a power or a step: use a subscript", sign.at)


def _check_quantified(formula: Formula, relations: list[Relation], scope: Scope) -> None:
    """A hypothesis holds at one point, so it cannot be for all x."""
    for big in formula.quantifiers:
        for name in (Sym(atom.text) for atom in big.below if atom.is_letter):
            free = [r for r in relations if name in r.free and not isinstance(r.left, Apply)]
            if free and not big.above:
                raise Unreadable(f"a given can hold for all rows, but not for all {name}", big.at)


def _data(clause: Clause, scope: Scope, latex: str) -> Iterator[Data]:
    """`x = (1, 2, 3)`, or `(x, y) = (1, 2), (2, 3)`."""
    if len(clause.signs) != 1 or not clause.is_equation:
        return
    (left, right), at = clause.sides, clause.signs[0].at
    names, values = listed(left) or [left], listed(right)
    if not values:
        return
    written = latex[right[0].at : right[-1].end]
    if _COMMA_IN_NUMBER.search(written[:200]):
        cause = "these commas could be in a number: write 1.5, 1250 or (1, 2)"
        raise Unreadable(cause, right[0].at)
    table = [listed(value) for value in values] if len(names) > 1 else [[v] for v in values]
    simple = all(len(name) == 1 and name[0].kind == "name" and not name[0].above for name in names)
    if not simple or any(len(row) != len(names) for row in table):
        raise Unreadable("write data as x = (1, 2, 3), one column at a time", at)
    for k, (name,) in enumerate(names):
        cells = tuple(Reader(replace(scope, extremes=False)).term(row[k], at) for row in table)
        yield Data(dissect(name, scope)[0], cells)


def definition(relation: Relation, scope: Scope) -> Definition | None:
    """The equation as a definition, if its left side is a name that has none."""
    head, body = relation.left, relation.right
    if relation.op != "=" or not isinstance(head, Sym | Entry | Apply):
        return None
    found, indices = Definition(head, body), {row.index for row in relation.rows}
    arguments = set(head.children)
    if found.name in scope.definitions or found.name in scope.reach(body.free - arguments):
        return None
    if isinstance(head, Entry):
        # `S_n = x_1 + … + x_n` also says what S is at any other count.
        by_count = arguments == {scope.count()} and arguments <= body.free and not indices
        whole = all(row.lower == ONE or row == scope.rows(row.index, head) for row in relation.rows)
        same = all(row.upper == scope.rows(row.index, head).upper for row in relation.rows)
        own = by_count and not scope.limits.get(found.name)
        return found if own or (arguments == indices and whole and same) else None
    if isinstance(head, Apply):
        names = {arg: arg.name if isinstance(arg, Entry) else arg for arg in head.args}
        plain = Apply(head.name, tuple(names.values()))
        found = Definition(plain, rewrite(body, lambda term: names.get(term, term)))
        fits = plain.args == scope.functions.get(found.name) and len(names) == len(head.args)
        return found if fits and indices.isdisjoint(found.free) else None
    if indices or found.name in scope.columns:
        return None
    # A count stays a whole number only if it is left a name, or given a value.
    is_count = head in scope.counts or (scope.has_rows and head == scope.count())
    return None if is_count and constant(body) is None else found


def classified(
    statements: Sequence[Data | Relation], scope: Scope, claims: Sequence[Relation] | None
) -> list[Given]:
    """Sort out the definitions. Without `claims`, any name may be differentiated later."""
    parts = (part for statement in (*statements, *(claims or ())) for part in statement.walk())
    varied = claims is None or any(isinstance(part, Derivative) for part in parts)
    data = [s for s in statements if isinstance(s, Data)]
    givens: list[Given] = _counts(data, scope)
    scope = scope.defining(*data, *givens)
    formulas = {
        s.left for s in statements if isinstance(s, Relation) and s.op == "=" and s.right.free
    }
    for statement in statements:
        new = definition(statement, scope) if isinstance(statement, Relation) else None
        if new and not new.body.free and new.head in formulas:
            new = None  # `S = 0` is about the S that another given defines
        if new and not isinstance(new.head, Apply):
            in_use = new.name in scope.used or (varied and _is_at_a_point(new, givens, scope))
            new = None if in_use else new
        if new or not (isinstance(statement, Relation) and _is_known(statement, scope)):
            givens.append(new or statement)
        scope = scope.defining(new) if new else scope
    return givens


def _is_known(relation: Relation, scope: Scope) -> bool:
    """Whether it only repeats a definition, as `n = 3` does beside three rows of data."""
    head = relation.left
    if not isinstance(head, Sym) or relation.op != "=":
        return False
    return scope.definitions.get(head) == Definition(head, relation.right)


def _is_at_a_point(new: Definition, earlier: Sequence[Given], scope: Scope) -> bool:
    """After `g = Σ(y − mx − b)²`, `b = ȳ − m x̄` relates names that are already in use.

    After `g = Σ e_i²`, `e_i = y_i − m x_i` brings in others: it is a definition that came late.
    """
    users = [given.free for given in earlier if new.name in given.free]
    if not users or not new.body.free:
        return False
    leaves = scope.reach(new.body.free - set(new.head.children)) - scope.definitions.keys()
    return leaves - {scope.count()} <= scope.reach(frozenset().union(*users))


def _counts(data: Sequence[Data], scope: Scope) -> list[Given]:
    """The row count that each column of data fixes."""
    sizes: dict[Sym, Term] = {}
    index, scope = Sym("i"), scope.defining(*data)
    for column in data:
        rows, size = scope.rows(index, Entry(column.name, (index,))), len(column.values)
        count = rows.upper
        from_zero = any(lower == ZERO for lower, _ in scope.limits.get(column.name, ()))
        if from_zero or not isinstance(count, Sym):
            cause = "data starts at row 1, but this column is summed from 0"
            raise Unreadable(cause, 0, str(column))
        if sizes.setdefault(count, number(size)) != number(size):
            cause = f"{column.name} has {size} values, and another column has {sizes[count]}"
            raise Unreadable(cause, 0, str(column))
    return [
        Relation(count, "=", size) if count in scope.definitions else Definition(count, size)
        for count, size in sizes.items()
    ]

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
    Relation,
    Sym,
    Term,
    constant,
    number,
    rewrite,
)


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
                    scope = replace(
                        scope, definitions={**scope.definitions} | {d.name: d for d in data}
                    )
                else:
                    relations = [link.relation for link in links(formula, clause, scope)]
                    _check_quantified(formula, relations, scope)
                    found += relations
                    if relations and (new := definition(relations[0], scope)):
                        scope = replace(scope, definitions={**scope.definitions, new.name: new})
    return found, scope


def _conditional(formula: Formula, clause: Clause, scope: Scope) -> list[Relation]:
    """`y = ln x for x > 0` gives both, but `c_ij = 0 for i ≠ j` holds only in some rows."""
    relations = [link.relation for link in links(formula, clause, scope)]
    by_row = any(r.rows or {name.base for name in r.free} & scope.indices for r in relations)
    if clause.joint == "⇒" or by_row:
        raise Unreadable(
            "a given cannot have a condition: give each part alone", clause.signs[0].at
        )
    return relations


def _check_quantified(formula: Formula, relations: list[Relation], scope: Scope) -> None:
    """A hypothesis holds at one point, so it cannot be for all x."""
    for big in formula.quantifiers:
        for name in (Sym(atom.text) for atom in big.below if atom.is_letter):
            free = [r for r in relations if name in r.free and not isinstance(r.left, Apply)]
            if free and not big.above:
                raise Unreadable(f"a given can hold for all rows, but not for all {name}", big.at)


def _data(clause: Clause, scope: Scope, latex: str) -> Iterator[Data]:
    """`x = (1, 2, 3)`, or `(x, y) = (1, 2), (2, 3)`."""
    if len(clause.signs) != 1 or clause.signs[0].text not in "=≔":
        return
    (left, right), at = clause.sides, clause.signs[0].at
    names, values = listed(left) or [left], listed(right)
    if not values:
        return
    written = latex[right[0].at : right[-1].end]
    if re.search(r"\d,\d.*;|;.*\d,\d|^-?\d+,\d+$|^-?\d+(,\d{3})+(\.\d+)?$", written[:200]):
        raise Unreadable(
            "these commas could be in a number: write 1.5, 1250 or (1, 2)", right[0].at
        )
    table = [listed(value) for value in values] if len(names) > 1 else [[v] for v in values]
    simple = all(len(name) == 1 and name[0].kind == "name" and not name[0].above for name in names)
    if not simple or any(len(row) != len(names) for row in table):
        raise Unreadable("write data as x = (1, 2, 3), one column at a time", at)
    for k, (name,) in enumerate(names):
        cells = tuple(Reader(scope).term(row[k], at) for row in table)
        yield Data(dissect(name, scope)[0], cells)


def definition(relation: Relation, scope: Scope) -> Definition | None:
    """The equation as a definition, if its left side is a name that has none."""
    head, body = relation.left, relation.right
    if relation.op != "=" or not isinstance(head, Sym | Entry | Apply):
        return None
    found, indices = Definition(head, body), {row.index for row in relation.rows}
    arguments = set(head.children)
    if found.name in scope.definitions or found.name in _reach(body.free - arguments, scope):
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
        fits = found.head.children == scope.functions.get(found.name) and len(names) == len(
            head.args
        )
        return found if fits and indices.isdisjoint(found.free) else None
    if indices or found.name in scope.columns:
        return None
    # A count stays a whole number only if it is left a name, or given a value.
    is_count = head in scope.counts or (scope.has_rows and head == scope.count())
    return None if is_count and constant(body) is None else found


def _reach(names: frozenset[Sym], scope: Scope) -> set[Sym]:
    """These names, and all that they are defined by."""
    reached, stack = set[Sym](), list(names)
    while stack:
        if (name := stack.pop()) not in reached:
            reached.add(name)
            stack += scope.definitions[name].free if name in scope.definitions else ()
    return reached


def classified(
    statements: Sequence[Data | Relation], scope: Scope, claims: Sequence[Relation] | None
) -> list[Given]:
    """Sort out the definitions. Without `claims`, any name may be differentiated later."""
    terms = [t for s in (*statements, *(claims or ())) for t in s.terms]
    varied = claims is None or any(isinstance(p, Derivative) for t in terms for p in t.walk())
    data = [s for s in statements if isinstance(s, Data)]
    earlier = scope.used
    givens: list[Given] = _counts(data, scope)
    scope = _knowing(scope, *data, *givens)
    formulas = {
        s.left for s in statements if isinstance(s, Relation) and s.op == "=" and s.right.free
    }
    for statement in statements:
        new = definition(statement, scope) if isinstance(statement, Relation) else None
        if new and not new.body.free and new.head in formulas:
            new = None  # `S = 0` is about the S that another given defines
        if new and (new.name in earlier or (varied and _is_at_a_point(new, givens, scope))):
            new = None if not isinstance(new.head, Apply) else new
        if new or not (isinstance(statement, Relation) and _is_known(statement, scope)):
            givens.append(new or statement)
        scope = _knowing(scope, new) if new else scope
    return givens


def _knowing(scope: Scope, *givens: Given) -> Scope:
    named = {given.name: given for given in givens if not isinstance(given, Relation)}
    return replace(scope, definitions={**scope.definitions, **named})


def _is_known(relation: Relation, scope: Scope) -> bool:
    head = relation.left
    known = scope.definitions.get(head) if isinstance(head, Sym) and relation.op == "=" else None
    return known == Definition(head, relation.right) if isinstance(head, Sym) else False


def _is_at_a_point(new: Definition, earlier: Sequence[Given], scope: Scope) -> bool:
    """After `g = Σ(y − mx − b)²`, `b = ȳ − m x̄` relates names that are already in use.

    After `g = Σ e_i²`, `e_i = y_i − m x_i` brings in others: it is a definition that came late.
    """
    users = [given.free for given in earlier if new.name in given.free]
    if not users or not new.body.free:
        return False
    leaves = _reach(new.body.free - set(new.head.children), scope) - scope.definitions.keys()
    return leaves - {scope.count()} <= _reach(frozenset().union(*users), scope)


def _counts(data: Sequence[Data], scope: Scope) -> list[Given]:
    """The row count that each column of data fixes."""
    sizes: dict[Sym, Term] = {}
    index, scope = Sym("i"), _knowing(scope, *data)
    for column in data:
        rows, size = scope.rows(index, Entry(column.name, (index,))), len(column.values)
        count = rows.upper
        from_zero = any(lower == ZERO for lower, _ in scope.limits.get(column.name, ()))
        if from_zero or not isinstance(count, Sym):
            raise Unreadable(
                "data starts at row 1, but this column is summed from 0", 0, str(column)
            )
        if sizes.setdefault(count, number(size)) != number(size):
            cause = f"{column.name} has {size} values, and another column has {sizes[count]}"
            raise Unreadable(cause, 0, str(column))
    return [
        Relation(count, "=", size) if count in scope.definitions else Definition(count, size)
        for count, size in sizes.items()
    ]

"""Which givens are data, which are definitions, and which are hypotheses."""

import re
from collections.abc import Iterator, Sequence

from derive.reading.copying import replace
from derive.reading.grammar.events import either
from derive.reading.grammar.expressions import Expressions
from derive.reading.grammar.relations import Link, statements
from derive.reading.limits import Unreadable, within
from derive.reading.meaning.dependence import derivatives, is_at_a_point, is_differentiated
from derive.reading.names.heads import listed
from derive.reading.names.scope import Scope
from derive.reading.names.subscripts import dissect, whole_name
from derive.reading.syntax.atoms import label
from derive.reading.syntax.clauses import Clause, Formula
from derive.terms import (
    ONE,
    ZERO,
    Apply,
    Data,
    Definition,
    Derivative,
    Entry,
    Given,
    Mul,
    Pow,
    Relation,
    Stack,
    Statement,
    Sym,
    Term,
    call,
    constant,
    number,
    rewrite,
    sub,
    summands,
)

ONES = Sym("1", bold=True)
# Decimal commas in `1,5; 2,5` or `1,5`, and thousands in `1,250,000`.
_COMMA_IN_NUMBER = re.compile(r"\d,\d.*;|;.*\d,\d|^-?\d+,\d+$|^-?\d+(,\d{3})+(\.\d+)?$")


def stated(formulas: Sequence[Formula], scope: Scope) -> tuple[list[Statement], Scope]:
    """What the givens say, and a scope in which their primes and row counts can be read."""
    found: list[Statement] = []
    for formula in formulas:
        with within(formula.latex):
            start = len(found)
            for clause in formula.clauses:
                if data := list(_data(clause, scope, formula.latex)):
                    found += data
                    scope = scope.defining(*data)
                    continue
                said = [
                    s.relation if isinstance(s, Link) else s
                    for s in statements(formula, clause, scope)
                ]
                relations = [s for s in said if isinstance(s, Relation)]
                if clause.joint == "or":
                    found[-1:] = [either(found[-1], said, clause.signs[0].at)]
                elif clause.joint and (pair := row_pair(relations, scope)):
                    found[start:] = [apart(s, pair, clause.signs[0].at) for s in found[start:]]
                elif clause.joint in ("if", "⇒"):
                    found += _conditional(clause, said, scope)
                else:
                    _check_not_update(clause, relations)
                    _check_quantified(formula, relations, scope)
                    found += (
                        s
                        for s in said
                        if not (isinstance(s, Relation) and s.left == s.right == ONES)
                    )
                    if relations and (new := definition(relations[0], scope)):
                        scope = scope.defining(new)
    return found, scope


def row_pair(relations: Sequence[Relation], scope: Scope) -> tuple[Term, ...]:
    """The indices of a condition such as `i ≠ j`."""
    sides = relations[0].terms[:2] if len(relations) == 1 and relations[0].op == "≠" else ()
    return sides if all(isinstance(s, Sym) and s.name in scope.indices for s in sides) else ()


def apart(said: Statement, pair: tuple[Term, ...], at: int) -> Relation:
    """The relation where two rows differ. Where they are the same, it says that 0 = 0."""
    rows = {row.index for row in said.rows} if isinstance(said, Relation) else set()
    if not isinstance(said, Relation) or said.op not in "=≤≥" or not rows.issuperset(pair):
        raise Unreadable("only an equation for each pair of rows can have this condition", at)
    other = sub(ONE, call("delta", *pair))
    right = said.right if said.right == ZERO else Mul((other, said.right))
    return replace(said, left=Mul((other, said.left)), right=right)


def _conditional(clause: Clause, said: list[Statement], scope: Scope) -> list[Statement]:
    """`y = ln x for x > 0` gives both, but `c_ij = 0 for i < j` holds only in some rows."""
    relations = (s for s in said if isinstance(s, Relation))
    by_row = any(r.rows or {name.base for name in r.free} & scope.indices for r in relations)
    if clause.joint == "⇒" or by_row:
        cause = "a given cannot have a condition: give each part alone"
        raise Unreadable(cause, clause.signs[0].at)
    return said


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
    if (
        not values
        or "…" in label(right)
        or (len(left) == 1 and whole_name(left[0]) in scope.arrays)
    ):
        return
    if not left or (len(left) > 1 and not listed(left)) or left[0].transposed:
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
        cells = tuple(Expressions(replace(scope, extremes=False)).term(row[k], at) for row in table)
        yield Data(dissect(name, scope)[0], cells)


def definition(relation: Relation, scope: Scope) -> Definition | None:
    """The equation as a definition, if its left side is a name that has none."""
    head, body = relation.left, relation.right
    if relation.op != "=" or not isinstance(head, Sym | Entry | Apply):
        return None
    found, indices = Definition(head, body), {row.index for row in relation.rows}
    arguments = set(head.children)
    if found.name.base.isdecimal() or found.name in scope.unknown:
        return None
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
    is_whole = "arrays" in scope.habits and not any(isinstance(t, Entry) for t in body.walk())
    if indices or (found.name in scope.columns and not (is_whole or isinstance(body, Stack))):
        return None
    # A count stays a whole number only if it is left a name, or given a value.
    is_count = head in scope.counts or (scope.has_rows and head == scope.count())
    return None if is_count and constant(body) is None else found


def classified(
    statements: Sequence[Statement], scope: Scope, claims: Sequence[Relation] | None
) -> list[Statement]:
    """Sort out the definitions. Without `claims`, any name may be differentiated later."""
    data = [s for s in statements if isinstance(s, Data)]
    counts = _counts(data, scope)
    givens: list[Statement] = [*counts]
    scope = scope.defining(*data, *counts)
    relations = [s for s in statements if isinstance(s, Relation)]
    slopes = derivatives([*statements, *(claims or ())])
    chosen = _definitions(relations, slopes, scope)
    for statement in statements:
        new = (
            definition(statement, scope)
            if statement in chosen and isinstance(statement, Relation)
            else None
        )
        if new and not isinstance(new.head, Apply):
            in_use = new.name in scope.used or (claims is None and _comes_late(new, givens, scope))
            new = None if in_use else new
        if new or not (isinstance(statement, Relation) and _is_known(statement, scope)):
            givens.append(new or statement)
        scope = scope.defining(new) if new else scope
    return givens


def _definitions(
    relations: list[Relation], slopes: list[Derivative], scope: Scope
) -> set[Relation]:
    """One equation for each name. `S = 0` is about the S that another given has a formula for."""
    found: dict[Sym, list[tuple[Relation, Definition]]] = {}
    for relation in sorted(dict.fromkeys(relations), key=lambda r: not r.right.free):
        if new := definition(relation, scope):
            found.setdefault(new.name, []).append((relation, new))
    formulas = {name: own[0][1] for name, own in found.items()}
    for name, own in found.items():
        others = [new for _, new in own[1:] if new.body.free]
        if (
            others
            and is_differentiated(name, slopes, formulas)
            and scope.choices.second("second", name)
        ):
            del own[0]
            formulas[name] = own[0][1]
    held = {
        n
        for n, new in formulas.items()
        if not isinstance(new.head, Apply) and is_at_a_point(new, slopes, formulas, scope)
    }
    return {own[0][0] for name, own in found.items() if name not in held}


def _is_known(relation: Relation, scope: Scope) -> bool:
    """Whether it only repeats a definition, as `n = 3` does beside three rows of data."""
    head = relation.left
    if not isinstance(head, Sym) or relation.op != "=":
        return False
    return scope.definitions.get(head) == Definition(head, relation.right)


def _comes_late(new: Definition, earlier: Sequence[Statement], scope: Scope) -> bool:
    """After `g = Σ(y − mx − b)²`, `b = ȳ − m x̄` relates names that are already in use."""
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

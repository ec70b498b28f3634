"""Which names are columns of data, and how many rows each has."""

import re
from collections.abc import Iterable, Iterator
from fractions import Fraction

from derive.reading.conventions import COUNTS, DATA, MAYBE_DATA, ROW_LETTERS
from derive.reading.copying import replace
from derive.reading.limits import Unreadable
from derive.reading.names.heads import head_run
from derive.reading.names.indices import letters_under, limits_of
from derive.reading.names.scope import Scope
from derive.reading.names.subscripts import (
    dissect,
    pieces_of,
    raised_row,
    stem,
    whole_name,
    whole_names,
)
from derive.reading.names.uses import Use, uses_of
from derive.reading.syntax.atoms import Atom, Row, label, names_in, walk
from derive.reading.syntax.clauses import Clause, Formula
from derive.terms import ONE, ZERO, Add, Neg, Num, Sym, Term


def with_columns(
    scope: Scope, formulas: list[Formula], givens: list[Clause], uses: list[Use]
) -> Scope:
    atoms = [atom for formula in formulas for atom in formula.atoms]
    sizes = [label(atom.above) for atom in atoms if atom.kind == "set" and atom.above]
    tables = (atom for atom in atoms if atom.kind == "table" and any(names_in((atom,))))
    has_blocks = any(tables) and not any(s[0].isdecimal() for s in sizes)
    found = _with_entries(scope, [use.atom for use in uses], bool(sizes), has_blocks)
    found = _with_rowwise(_with_indexed(_with_dots(found, formulas), uses), givens, uses)
    for name, atom, formula in _reordered(found, formulas):
        if name.sub in ROW_LETTERS - scope.indices:  # a_{ik} beside a_{ki} shows a table
            wider = replace(scope, indices=scope.indices | {name.sub})
            return with_columns(wider, formulas, givens, uses)
        cause = "this could be a column or a table: keep one order, or write a_{ij} too"
        raise Unreadable(cause, atom.at, formula.latex)
    return found


def _reordered(scope: Scope, formulas: list[Formula]) -> Iterator[tuple[Sym, Atom, Formula]]:
    """Alone, `a_{1i}`, `a_{i1}` and `a_{i_1}` are each row i of a_1. Together they may differ."""
    layouts: dict[tuple[Sym, int], object] = {}
    for formula in formulas:
        for atom in (atom for side in formula.sides for atom in names_in(side) if atom.below):
            name, rows = _dissected(atom, scope)
            pieces, is_nested = pieces_of(atom.below, scope), any(a.below for a in atom.below)
            if rows and (pieces[1:] or name.sub == "-") and not raised_row(atom, scope):
                opening = atom.below[0].text * (name.sub == "-")
                layout = [piece in rows for piece in pieces], is_nested, opening
                if layouts.setdefault((name, len(rows)), layout) != layout:
                    yield name, atom, formula


def _with_dots(scope: Scope, formulas: list[Formula]) -> Scope:
    """In `x_1 + … + x_n`, x is a column of n rows."""
    rows = [side for formula in formulas for side in formula.sides]
    rows += [
        sum(clause.sides, ()) for f in formulas for clause in f.clauses if len(clause.signs) > 1
    ]
    rows += [part for row in list(rows) for atom in walk(row) for part in (*atom.parts, atom.above)]
    columns, sums = dict(scope.columns), list[tuple[Sym, Term, Term]]()
    for row in rows:
        dots = next((k for k, atom in enumerate(row) if atom.sign == "…"), None)
        if dots is None:
            continue
        before = whole_names(row[:dots])
        bases = {
            (replace(name, sub=""), index)
            for name in before
            if (index := re.sub(r"\d+|,", "", name.sub)) in ("", *scope.indices)
            and index != name.sub
        }
        for atom in walk(row[dots:]):
            name = whole_name(atom)
            base, index = replace(name, sub=""), "".join(scope.indices.intersection(name.sub))
            if atom.below and name not in before and (base, "") in bases:
                columns.setdefault(base, 1)
                sums += [(base, ONE, upper) for upper in _limit(atom.below)]
            elif name not in before and (base, index) in bases and index != name.sub:
                columns.setdefault(base, 2)  # x_{i1} … x_{ip}
    return replace(scope, columns=columns).summing(sums)


def _limit(row: Row) -> list[Term]:
    """The count that a limit is or mentions, if there is just one."""
    names: list[Term] = [whole_name(atom) for atom in row if atom.kind == "name"]
    if len(row) == 1 and row[0].text.isdecimal():
        return [Num(Fraction(row[0].text))]
    return names if len(names) == 1 else []


def _with_indexed(scope: Scope, uses: list[Use]) -> Scope:
    """A column has a row or a bar, or stands like data in a sum that shows no index."""
    columns, sums = dict(scope.columns), list[tuple[Sym, Term, Term]]()
    sizes = set[tuple[Sym, int]]()
    for atom, around, unindexed, _ in uses:
        name, rows = _dissected(atom, scope)
        if rows and name.accent == "bar" and whole_name(rows[0][0]) in COUNTS:
            columns.setdefault(replace(name, accent=""), 1)  # x̄_{n+1} is a mean of x
        elif rows:
            sizes.add((name, len(rows)))
            is_fixed = name in scope.used and name in scope.columns
            columns[name] = columns[name] if is_fixed else max(len(rows), columns.get(name, 0))
        elif atom.accent == "bar" and name not in scope.defined:
            columns.setdefault(replace(name, accent=""), 1)
        elif unindexed and _is_data(name, scope):
            columns.setdefault(name, 1)
        letters = {a.text for row in rows for a in walk(row)} & scope.indices
        for letter in letters:
            binding = (b for b in around[::-1] if b.kind == "big" and letter in letters_under(b))
            big = next(binding, None)
            sums += _summed([name] if len(rows) == 1 else [], big) if big else []
    for big in {big: None for use in uses for big in use.sums if big.kind == "big"}:
        sums += _summed(map(Sym, letters_under(big)), big)
    for name in [name for name in columns if name.base in scope.indices and not name.sub]:
        if not any(use.atom.text == name.base and use.atom.below for use in uses):
            columns.pop(name)  # the t of `\bar t` in a sum over t
    free = {
        atom.below[0].text
        for atom, *_ in uses
        if len(atom.below) == 1 and not atom.below[0].upright and stem(atom) in columns
    }
    indices = scope.indices | (free & ROW_LETTERS)
    scope = replace(scope, columns=columns)
    columns = columns | {scope.column(name, size): size for name, size in sizes}
    sums = [(scope.column(name, 1) if (name, 1) in sizes else name, a, b) for name, a, b in sums]
    scope = replace(scope, columns=columns).summing(sums)
    return replace(scope, indices=indices - {str(count) for count in scope.counts})


def _dissected(atom: Atom, scope: Scope) -> tuple[Sym, tuple[Row, ...]]:
    """As `dissect`, but leaving any refusal to the reading, which knows the formula."""
    try:
        return dissect(atom, scope)
    except Unreadable:
        return whole_name(atom), ()


def _summed(names: Iterable[Sym], big: Atom) -> list[tuple[Sym, Term, Term]]:
    limits = limits_of(big)
    lower = _limit(limits.lower) if len(limits.lower) == 1 else []
    uppers = _limit(limits.upper)
    if lower == [ZERO] and label(limits.upper[1:]) == "-1":
        uppers = [Add((upper, Neg(ONE))) for upper in uppers]
    return [(name, [*lower, ONE][0], upper) for name in names for upper in uppers]


def _with_entries(scope: Scope, atoms: list[Atom], is_declared: bool, has_blocks: bool) -> Scope:
    """x_1 is an entry of a bold x. Beside a plain x, or as A_{12}, it may also be a block."""
    columns = dict(scope.columns)
    for atom in (a for a in atoms if a.below and not a.bold and label(a.above) != "-1"):
        name, whole = whole_name(atom), stem(atom)
        size = 1 + name.base.isupper()
        place = "[1-9kl]" if size == 1 else "[1-9],?[1-9ij]|[ij],?[1-9]"
        if name in scope.arrays | scope.defined or not re.fullmatch(place, name.sub):
            continue
        if size == 1 and replace(whole, bold=True) in scope.arrays:
            columns.setdefault(whole, size)
        elif whole in scope.arrays:
            is_likely = not has_blocks and (is_declared or size == 2)
            if is_likely != scope.choices.second("entry", name.base):
                columns.setdefault(whole, size)
    return replace(scope, columns=columns)


def _is_data(name: Sym, scope: Scope) -> bool:
    labelled = name.sub.strip("123456789") or name.accent == "bar"
    if labelled or name in scope.definitions:
        return False
    more = name.base in MAYBE_DATA and name not in scope.scalars
    return name.base in DATA or more


def _with_rowwise(scope: Scope, clauses: list[Clause], uses: list[Use]) -> Scope:
    """`d = x - y` defines a column if d is summed or barred, and nothing shows an index on it."""
    if not any(use.unindexed or use.atom.accent == "bar" for use in uses):
        return scope
    indexed = {name for use in uses for name, rows in [_dissected(use.atom, scope)] if rows}
    summed = {whole_name(use.atom) for use in uses if use.unindexed and use.sums[-1].kind == "big"}
    averaged = {whole_name(use.atom) for use in uses if use.unindexed} | scope.columns.keys()
    # The y of a model y = mx + b is not the y that is summed to fit it.
    wanted = averaged - indexed - (summed & {Sym("y"), Sym("Y")})
    needs = {
        whole_name(clause.sides[0][0]): {
            whole_name(use.atom) for use in uses_of(clause.sides[1], scope) if not use.sums
        }
        for clause in clauses
        if len(head_run(clause)) == len(clause.sides[0]) == 1 and not clause.sides[0][0].above
    }
    columns, rowwise = dict(scope.columns), set(scope.rowwise)
    for _ in needs:
        for name, needed in needs.items():
            if name in wanted:
                wanted |= needed & needs.keys() - indexed
                if not needed.isdisjoint(columns) and name.accent != "bar":
                    columns[name] = 1
                    rowwise.add(name)
    return replace(scope, columns=columns, rowwise=frozenset(rowwise))

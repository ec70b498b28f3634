"""A look over all the formulas before any is read: a name can be used before it is defined."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from derive.reading.atoms import Atom, Row, walk
from derive.reading.clauses import Clause, Formula
from derive.reading.heads import announced, head_run
from derive.reading.indices import head, limits_of, loose, named_by, products
from derive.reading.limits import Unreadable, check_depth, within
from derive.reading.scope import Scope
from derive.reading.subscripts import ROW_LETTERS, dissect, label, raised_row, whole_name
from derive.reading.words import is_standard_state, is_unit, spelt, with_words
from derive.terms import ONE, ZERO, Add, Neg, Num, Sym, Term

_DATA_LETTERS = frozenset("xyzXYZ")  # columns in any sum that shows no index: Σxy
_MORE_DATA_LETTERS = frozenset("uvwtdf")  # columns if they stand only in such sums


class Use(NamedTuple):
    """A name where it stands."""

    atom: Atom
    sums: Row  # the big signs that it is under, innermost last
    unindexed: bool  # whether the innermost is a wide bar, or a bare sum that shows no index
    called: bool  # whether a bracket follows


def surveyed(
    scope: Scope, givens: Sequence[Formula], claims: Sequence[Formula]
) -> tuple[Scope, list[Formula]]:
    """The scope in which to read them, and the givens and claims with their names spelt."""
    heads = [head_run(clause) for formula in givens for clause in formula.clauses]
    sides = [side for formula in (*givens, *claims) for side in _sides(formula)]
    letters = with_words(scope, sides, [run for run in heads if len(run) > 1])
    letters = _with_habits(letters, [clause for formula in givens for clause in formula.clauses])
    formulas = [_spelt(formula, letters) for formula in (*givens, *claims)]
    scope = replace(scope, words=letters.words, products=letters.products)
    for formula in formulas:
        with within(formula.latex):
            scope = _with_indices(scope, formula)
    uses = [use for formula in formulas for use in _uses_in(formula, scope)]
    scope = _with_names(scope, uses)
    clauses = [clause for formula in formulas[: len(givens)] for clause in formula.clauses]
    scope = replace(scope, indices=scope.indices.union(*(_family(c, uses) for c in clauses)))
    texts = ([label(side) for side in clause.sides] for clause in clauses)
    if any("N" in sides and any(side.startswith("Σ") for side in sides) for sides in texts):
        scope = replace(scope, seen=scope.seen | {Sym("n")})  # N = Σf counts no rows
    scope = announced(scope, clauses, [(use.atom, use.sums) for use in uses])
    scope = _with_columns(_with_dots(scope, formulas), uses)
    return _with_rowwise(scope, clauses, uses), formulas


def _with_habits(scope: Scope, givens: list[Clause]) -> Scope:
    """A given can define Gauss's `[xy]`, and one with `p^0` in it does not mean a power."""
    lefts = (clause.sides[0] for clause in givens)
    brackets = (left[0].parts[0] for left in lefts if [atom.text for atom in left] == ["["])
    sums = {f"[{label(row)}]" for row in brackets if all(atom.is_letter for atom in row)}
    atoms = (atom for clause in givens for side in clause.sides for atom in walk(side))
    states = {replace(whole_name(atom), sup="∘") for atom in atoms if is_standard_state(atom)}
    return replace(scope, words=scope.words | sums, seen=scope.seen | states)


def _sides(formula: Formula) -> Iterator[Row]:
    return (side for clause in formula.clauses for side in clause.sides)


def _spelt(formula: Formula, scope: Scope) -> Formula:
    with within(formula.latex):
        clauses = tuple(
            replace(clause, sides=tuple(spelt(side, scope) for side in clause.sides))
            for clause in formula.clauses
        )
    return replace(formula, clauses=clauses)


def _with_indices(scope: Scope, formula: Formula) -> Scope:
    """An index is a letter that a sum binds, that a bare sum shows, or that is shifted."""
    atoms = [atom for side in (*_sides(formula), formula.quantifiers) for atom in walk(side)]
    subscripts = {a.text for atom in atoms for a in walk(atom.below) if atom.kind != "big"}
    letters = {
        letter
        for big in atoms
        if big.kind == "big"
        for letter in named_by(big)
        if big.text != "∀" or letter in subscripts | ROW_LETTERS
    }
    letters |= {
        part.text
        for atom in atoms
        if atom.kind == "name" and any(part.sign in ("+", "-") for part in atom.below[1:])
        for part in atom.below
        if part.text in ROW_LETTERS
    }
    has_rows = any(
        a.kind == "big" or "bar" in (a.accent, a.text[1:]) or a.sign == "…" for a in atoms
    )
    scope = replace(scope, indices=scope.indices | letters, has_rows=scope.has_rows or has_rows)
    scripts = (part for atom in atoms if atom.kind == "name" for part in atom.below)
    if any(part.text in scope.indices and not part.upright for part in scripts):
        scope = replace(scope, italic_rows=True)
    shown = {
        part.text
        for use in _uses_in(formula, scope)
        if use.unindexed and use.sums[-1].kind == "big" and use.atom.accent != "bar"
        for part in use.atom.below[-1:]
        if part.text in ROW_LETTERS | {"n"}
        and len(label(use.atom.below).lstrip("0123456789,")) == 1
    }
    return replace(scope, indices=scope.indices | shown)


def _uses_in(formula: Formula, scope: Scope) -> Iterator[Use]:
    with within(formula.latex):
        for side in _sides(formula):
            yield from _uses(side, scope, (), False)
        for big in formula.quantifiers:
            yield from _uses(big.above, scope, (), False)
            for side in _sides(formula):
                atoms = (atom for atom in walk(side) if atom.kind == "name" and atom.below)
                yield from (Use(atom, (big,), False, False) for atom in atoms)


def _uses(row: Row, scope: Scope, around: Row, unindexed: bool) -> Iterator[Use]:
    for product in products(row):
        sums, bare = around, unindexed
        if bigs := [atom for atom in product if atom.kind == "big"]:
            check_depth(len(around) + len(bigs), bigs[-1].at)
        for k, atom in enumerate(product):
            if atom.kind == "big":
                limits = limits_of(atom)
                yield from _uses(limits.lower + limits.upper, scope, around, False)
                sums = (*sums, atom)
                bare = not named_by(atom) and not loose(head(product[k + 1 :]), scope)
                continue
            if atom.kind == "name" and not (k and is_unit(product[k - 1], atom)):
                called = k + 1 < len(product) and product[k + 1].looks_bracketed
                yield Use(atom, sums, bare, called)
            if atom.text == r"\bar":
                yield from _uses(
                    atom.parts[0], scope, (*sums, atom), not loose(atom.parts[0], scope)
                )
            else:
                for part in atom.parts:
                    yield from _uses(part, scope, sums, bare)
            if atom.above and not raised_row(atom, scope) and label(atom.above) != "T":
                yield from _uses(atom.above, scope, sums, bare)


def _with_names(scope: Scope, uses: list[Use]) -> Scope:
    seen = {whole_name(use.atom) for use in uses if not use.called}
    outside = {whole_name(use.atom) for use in uses if not use.unindexed}
    return replace(scope, seen=scope.seen | seen, scalars=scope.scalars | outside)


def _family(clause: Clause, uses: list[Use]) -> set[str]:
    """The k of `S_k = Σ x_i^k`, if S_2 or the like is used."""
    if len(head_run(clause)) != 1 or not any(atom.kind == "big" for atom in walk(clause.sides[1])):
        return set()
    name = whole_name(clause.sides[0][0])
    powers = {
        part.text
        for atom in walk(clause.sides[1])
        for part in walk(atom.above)
        if atom.kind != "big"
    }
    if not name.sub.isalpha() or name.sub not in powers:
        return set()
    others = (whole_name(use.atom) for use in uses)
    return {name.sub for other in others if other.base == name.base and other.sub.isdecimal()}


def _with_dots(scope: Scope, formulas: list[Formula]) -> Scope:
    """In `x_1 + … + x_n`, x is a column of n rows."""
    rows = [side for formula in formulas for side in _sides(formula)]
    rows += [
        sum(clause.sides, ()) for f in formulas for clause in f.clauses if len(clause.signs) > 1
    ]
    rows += [part for row in list(rows) for atom in walk(row) for part in atom.parts]
    columns, sums = dict(scope.columns), list[tuple[Sym, Term, Term]]()
    for row in rows:
        dots = next((k for k, atom in enumerate(row) if atom.sign == "…"), None)
        if dots is None:
            continue
        before = {whole_name(atom) for atom in walk(row[:dots]) if atom.kind == "name"}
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


def _with_columns(scope: Scope, uses: list[Use]) -> Scope:
    columns, sums = dict(scope.columns), list[tuple[Sym, Term, Term]]()
    for atom, around, unindexed, _ in uses:
        name, rows = _dissected(atom, scope)
        if rows:
            columns[name] = max(len(rows), columns.get(name, 0))
        elif atom.accent == "bar" and name not in scope.defined:
            columns.setdefault(replace(name, accent=""), 1)
        elif unindexed and _is_data(name, scope):
            columns.setdefault(name, 1)
        letters = {a.text for row in rows for a in walk(row)} & scope.indices
        for letter in letters:
            big = next((b for b in around[::-1] if b.kind == "big" and letter in named_by(b)), None)
            sums += _summed([name] if len(rows) == 1 else [], big) if big else []
    for big in {big: None for use in uses for big in use.sums if big.kind == "big"}:
        sums += _summed(map(Sym, named_by(big)), big)
    for name in [name for name in columns if name.base in scope.indices and not name.sub]:
        if not any(use.atom.text == name.base and use.atom.below for use in uses):
            columns.pop(name)  # the t of `\bar t` in a sum over t
    free = {
        atom.below[0].text
        for atom, *_ in uses
        if len(atom.below) == 1
        and not atom.below[0].upright
        and replace(whole_name(atom), sub="") in columns
    }
    indices = scope.indices | (free & ROW_LETTERS)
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


def _is_data(name: Sym, scope: Scope) -> bool:
    labelled = name.sub.strip("123456789") or name.accent == "bar"
    if labelled or name in scope.definitions:
        return False
    more = name.base in _MORE_DATA_LETTERS and name not in scope.scalars
    return name.base in _DATA_LETTERS or more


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
            whole_name(use.atom) for use in _uses(clause.sides[1], scope, (), False) if not use.sums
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

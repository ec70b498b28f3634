"""Clauses as relations: the links of a chain, lists on the left, dots and ∈."""

from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple, cast

from derive.reading.copying import replace
from derive.reading.grammar.dots import LEADING, elided
from derive.reading.grammar.events import either
from derive.reading.grammar.expressions import Expressions
from derive.reading.grammar.laws import Subject, described
from derive.reading.grammar.matrices import as_table, is_tuple, read_table, with_commas
from derive.reading.grammar.moments import conditions
from derive.reading.grammar.reader import Reader
from derive.reading.grammar.rows import relate
from derive.reading.grammar.sets import membership
from derive.reading.limits import MAX_LENGTH, Unreadable, within
from derive.reading.names.indices import free_letters, limits_of
from derive.reading.names.scope import Scope
from derive.reading.names.subscripts import whole_name
from derive.reading.syntax.atoms import Atom, Row, has_sum, label, products, split, walk
from derive.reading.syntax.clauses import Clause, Formula
from derive.reading.vocabulary import DEFINITE
from derive.terms import (
    ONE,
    ZERO,
    Add,
    Entry,
    Independent,
    Neg,
    Op,
    Range,
    Relation,
    Statement,
    Sym,
    Term,
    call,
    fresh,
    substitute,
)


class Link(NamedTuple):
    """One relation of a chain, with the offsets of its left side, its right side and its end."""

    relation: Relation
    start: int
    at: int
    end: int
    continues: bool = False  # its left side is the right side of the link before
    defines: bool = False  # it is written with := or ≡


def reader_for(clause: Clause, scope: Scope) -> Reader:
    free = frozenset[str]().union(*(free_letters(side, scope) for side in clause.sides))
    starts = (_before_sums(side) for side in clause.sides if free)
    elsewhere = frozenset[str]().union(*(free_letters(start, scope) for start in starts))
    reader = Expressions(scope, free, elsewhere=elsewhere)
    if scope.rowwise and any(n in scope.rowwise for s in clause.sides for n in _outside_sums(s)):
        return replace(reader, row=fresh({Sym(letter) for letter in reader.free}))
    return reader


def _before_sums(side: Row) -> Row:
    """All of it, if a sum over `j ≠ i` shows that i is free."""
    if any(atom.kind == "big" and limits_of(atom).condition for atom in walk(side)):
        return side
    return tuple(takewhile(lambda atom: not has_sum((atom,)), side))


def _outside_sums(row: Row) -> Iterator[Sym]:
    for product in products(row):
        for atom in product:
            if atom.kind == "big":
                break
            yield whole_name(atom)
            for inner in (*atom.parts, atom.above) if atom.text != r"\bar" else ():
                yield from _outside_sums(inner)


def links(formula: Formula, clause: Clause, scope: Scope) -> list[Link]:
    """The relations of a clause. A law or a shape is none."""
    found = statements(formula, clause, scope)
    if other := next((link for link in found if not isinstance(link, Link)), None):
        raise Unreadable(
            f"{other} can be given, but not claimed", clause.signs[0].at, formula.latex
        )
    return [link for link in found if isinstance(link, Link)]


def statements(formula: Formula, clause: Clause, scope: Scope) -> list[Link | Statement]:
    with within(formula.latex):
        if any(atom.sign in ("±", "∓") for side in clause.sides for atom in walk(side)):
            return _both_signs(formula, clause, scope)
        reader = reader_for(clause, scope)
        ranges = _quantified(formula, reader)
        sides, signs = clause.sides, clause.signs
        if not signs:
            raise Unreadable("there is no relation sign, such as = or \\le", _start(sides[0]))
        if signs[-1].text in "∼⊥":
            before = Clause(clause.joint, sides[:-1], signs[:-1])
            chain = statements(formula, before, scope) if signs[0].text not in "∼⊥" else []
            return [*chain, *_random(reader, clause, ranges)]
        lefts = split(sides[0], (",",))[0] if len(signs) == 1 else [sides[0]]
        if len(lefts) > 2 and label(lefts[-2]) == "…" and signs[0].text != "∈":
            return [_for_each(reader, lefts, signs[0], sides[1])]
        if sides[-1] and len(lefts) * (sides[-1][-1].end - signs[0].end) > MAX_LENGTH:
            cause = f"written out for each of these, it is longer than {MAX_LENGTH:,} characters"
            raise Unreadable(cause, _start(sides[0]))
        if signs[0].text == "∈" and len(signs) == 1:
            subjects = _subjects(reader, sides[0], ranges, signs[0].at)
            said = [
                (s, rows)
                for term, rows in subjects
                for s in membership(reader, term, sides[1], signs[0])
            ]
            places = _start(sides[0]), sides[1][0].at, sides[1][-1].end
            return [
                Link(replace(s, rows=rows), *places) if isinstance(s, Relation) else s
                for s, rows in said
            ]
        found: list[Link | Statement] = []
        for left in lefts:
            for relation, k in _chain(reader, (left, *sides[1:]), signs):
                if not isinstance(relation, Relation):
                    found.append(relation)
                    continue
                rows = (*relation.rows, *ranges)
                relation = relate(relation.left, relation.op, relation.right, scope, rows)
                start, right = _start(sides[k] if k else left), sides[k + 1]
                defines = signs[k].text == "≔"
                found.append(Link(relation, start, right[0].at, right[-1].end, k > 0, defines))
        return found


def _both_signs(formula: Formula, clause: Clause, scope: Scope) -> list[Link | Statement]:
    """With ± on one side, one of the two holds. With ± on both, each does."""
    at = next(atom.at for atom in formula.atoms if atom.sign in ("±", "∓"))
    is_measured = any(
        [a.sign or a.kind for a in side[:3]] == ["number", "±", "number"] for side in clause.sides
    )
    upper, lower = (
        links(
            formula,
            replace(clause, sides=tuple(_signed(side, signs) for side in clause.sides)),
            scope,
        )
        for signs in ({"±": "+", "∓": "-"}, {"±": "-", "∓": "+"})
    )
    scope.choices.doubt("signs")
    found: list[Link | Statement] = []
    for first, second in zip(upper, lower, strict=True):
        shared = set(first.relation.terms[:2]) & set(second.relation.terms[:2])
        if first == second or not shared:
            found += dict.fromkeys([first, second])
        elif is_measured or first.relation.op != "=":
            raise Unreadable("this ± could be an uncertainty: write each case on its own", at)
        else:
            found.append(first._replace(relation=either(first.relation, [second.relation], at)))
    return found


def _signed(row: Row, signs: dict[str, str]) -> Row:
    return tuple(
        replace(
            atom,
            text=signs.get(atom.sign, atom.text),
            parts=tuple(_signed(part, signs) for part in atom.parts),
            above=_signed(atom.above, signs),
            below=_signed(atom.below, signs),
        )
        for atom in row
    )


def _subjects(reader: Reader, side: Row, ranges: Sequence[Range | Sym], at: int) -> list[Subject]:
    """`X, Y`, `ε_i` or `X_1, …, X_n`, each with its rows."""
    pieces, terms = split(with_commas(side), (",",))[0], list[Term]()
    for k, piece in enumerate(pieces):
        if label(piece) == "…" and terms and k + 1 < len(pieces):
            taken, over, body = elided(
                terms[-LEADING:], reader.term(pieces[k + 1], at), piece[0].at
            )
            terms[-taken:], ranges = [body], (*ranges, over)
        elif not (k and label(pieces[k - 1]) == "…"):
            terms.append(reader.term(piece, at))
    return [(term, relate(term, "=", ZERO, reader.scope, ranges).rows) for term in terms]


def _random(reader: Reader, clause: Clause, ranges: Sequence[Range | Sym]) -> list[Statement]:
    """`Y | x ∼ N(μ, σ²)`, or `X ⊥ Y`."""
    (subject, *given), at = split(clause.sides[0], "|")[0], clause.signs[-1].at
    if [sign.text for sign in clause.signs if sign.text in "∼⊥"] == ["∼"] and not given[1:]:
        known = tuple(term for row in given for term in conditions(reader, row))
        return described(
            reader, _subjects(reader, subject, ranges, at), known, clause.sides[-1], at
        )
    groups = [
        _subjects(reader, side, ranges, at) for side in clause.sides if "|" not in label(side)
    ]
    if (
        len(groups) != len(clause.sides)
        or any(group[1:] for group in groups)
        or any(sign.text != "⊥" for sign in clause.signs)
    ):
        raise Unreadable("write independence as X \\perp Y, with no list or condition", at)
    terms = [group[0][0] for group in groups]
    names = tuple(
        t.name if isinstance(t, Entry) and g[0][1] else t
        for t, g in zip(terms, groups, strict=True)
    )
    if len(set(names)) < len(names) or any(
        g[0][1] and not isinstance(g[0][0], Entry) for g in groups
    ):
        raise Unreadable("write the independence of rows as X_i \\text{ are independent}", at)
    return [Independent(names)]  # a column's bare name is all of it


def _side(reader: Reader, row: Row, at: int, other: Row) -> Term:
    """A tuple that is a whole side is a column, unless the other side is transposed."""
    if len(row) == 1 and row[0].text == "(" and row[0].plain and is_tuple(row[0]):
        upright = not any(atom.transposed for atom in other[-1:])
        if reader.scope.choices.second("tuple", "a list in brackets", at=at):
            upright = not upright
        return read_table(reader, as_table(row[0], upright))
    return reader.term(row, at)


def _for_each(reader: Reader, lefts: list[Row], sign: Atom, right: Row) -> Link:
    """`w_1, …, w_n > 0`."""
    *first, last = (reader.term(left, sign.at) for left in (*lefts[:-2], lefts[-1]))
    taken, over, body = elided(first[-LEADING:], last, lefts[-2][0].at)
    value = reader.term(right, sign.end)
    if taken < len(first) or over.index in value.free:
        raise Unreadable("write this for each row, as in w_i > 0", lefts[-2][0].at)
    relation = relate(body, _op(sign), value, reader.scope, [over])
    return Link(relation, lefts[0][0].at, right[0].at, right[-1].end)


def _op(sign: Atom) -> Op:
    return cast(Op, sign.text.replace("≔", "="))


def _start(row: Row) -> int:
    return row[0].at if row else 0


def _chain(reader: Reader, sides: Sequence[Row], signs: Row) -> Iterator[tuple[Statement, int]]:
    terms = [_side(reader, sides[0], signs[0].at, sides[1])]
    for k, (sign, side) in enumerate(zip(signs, sides[1:], strict=True)):
        op = _op(sign)
        if sign.text == "∈":
            if k + 1 < len(signs) or any(other.text not in "=≔" for other in signs[:k]):
                raise Unreadable("∈ can only end a chain of equations", sign.at)
            names = [term for term in terms if isinstance(term, Sym | Entry)]
            if k and not names and "arrays" in reader.scope.habits and side and side[0].text == "ℝ":
                return  # a remark on the shape, which the factors show
            yield from ((said, k) for said in membership(reader, (names or terms)[0], side, sign))
        elif sign.text in "∼⊥":
            raise Unreadable(f"{sign.text} can only end a chain", sign.at)
        elif sign.text in DEFINITE:
            terms.append(reader.term(side, sign.end))
            pair = terms[-2:] if sign.text in "⪰≻" else terms[:-3:-1]
            yield Relation(call("definiteness", *pair), "≥" if sign.text in "⪰⪯" else ">", ZERO), k
        elif label(side) == "…" and k + 1 < len(signs) and signs[k + 1].text == sign.text:
            continue
        elif label(sides[k]) == "…":
            terms.append(reader.term(side, sign.end))
            _, over, body = elided(terms[-LEADING:-1], terms[-1], sides[k][0].at)
            if op == "=":
                yield Relation(body, op, substitute(body, {over.index: over.lower}), (over,)), k
            else:
                after = substitute(body, {over.index: Add((over.index, ONE))})
                but_last = replace(over, upper=Add((over.upper, Neg(ONE))))
                yield Relation(body, op, after, (but_last,)), k
        else:
            terms.append(_side(reader, side, sign.end, sides[k]))
            yield Relation(terms[-2], op, terms[-1]), k


def _quantified(formula: Formula, reader: Reader) -> list[Range | Sym]:
    """The range of each index that a quantifier names, or the index alone if it gives none."""
    ranges: list[Range | Sym] = []
    for big in formula.quantifiers:
        limits = limits_of(big)
        for index in map(Sym, limits.letters):
            if limits.upper:
                ranges.append(Range(index, reader.term(limits.lower), reader.term(limits.upper)))
            elif index.base in reader.scope.indices:
                ranges.append(index)
    return ranges

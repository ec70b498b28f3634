"""Clauses as relations: the links of a chain, lists on the left, dots and ∈."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple, cast

from derive.reading.atoms import Atom, Row, products, split
from derive.reading.clauses import Clause, Formula
from derive.reading.dots import LEADING, elided
from derive.reading.expressions import Reader
from derive.reading.indices import free_letters, limits_of
from derive.reading.limits import MAX_LENGTH, Unreadable, within
from derive.reading.rows import relate
from derive.reading.scope import Scope
from derive.reading.subscripts import label, whole_name
from derive.reading.vocabulary import ADVICE
from derive.terms import (
    ONE,
    ZERO,
    Add,
    Mul,
    Neg,
    Op,
    Range,
    Relation,
    Sum,
    Sym,
    Term,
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
    reader = Reader(scope, frozenset().union(*(free_letters(side, scope) for side in clause.sides)))
    if scope.rowwise and any(n in scope.rowwise for s in clause.sides for n in _outside_sums(s)):
        return replace(reader, row=fresh({Sym(letter) for letter in reader.free}))
    return reader


def _outside_sums(row: Row) -> Iterator[Sym]:
    for product in products(row):
        for atom in product:
            if atom.kind == "big":
                break
            yield whole_name(atom)
            for inner in (*atom.parts, atom.above) if atom.text != r"\bar" else ():
                yield from _outside_sums(inner)


def links(formula: Formula, clause: Clause, scope: Scope) -> list[Link]:
    with within(formula.latex):
        reader = reader_for(clause, scope)
        ranges = _quantified(formula, reader)
        sides, signs = clause.sides, clause.signs
        if not signs:
            raise Unreadable("there is no relation sign, such as = or \\le", _start(sides[0]))
        lefts = split(sides[0], (",",))[0] if len(signs) == 1 else [sides[0]]
        if len(lefts) > 2 and label(lefts[-2]) == "…" and signs[0].text != "∈":
            return [_for_each(reader, lefts, signs[0], sides[1])]
        if sides[-1] and len(lefts) * (sides[-1][-1].end - signs[0].end) > MAX_LENGTH:
            cause = f"written out for each of these, it is longer than {MAX_LENGTH:,} characters"
            raise Unreadable(cause, _start(sides[0]))
        found: list[Link] = []
        for left in lefts:
            for relation, k in _chain(reader, (left, *sides[1:]), signs):
                rows = (*relation.rows, *ranges)
                relation = relate(relation.left, relation.op, relation.right, scope, rows)
                start, right = _start(sides[k] if k else left), sides[k + 1]
                defines = signs[k].text == "≔"
                found.append(Link(relation, start, right[0].at, right[-1].end, k > 0, defines))
        return found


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


def _chain(reader: Reader, sides: Sequence[Row], signs: Row) -> Iterator[tuple[Relation, int]]:
    terms = [reader.term(sides[0], signs[0].at)]
    for k, (sign, side) in enumerate(zip(signs, sides[1:], strict=True)):
        op = _op(sign)
        if sign.text == "∈":
            if len(signs) > 1:
                raise Unreadable("∈ cannot be part of a chain", sign.at)
            yield from ((relation, k) for relation in _member(reader, terms[0], side, sign))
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
            terms.append(reader.term(side, sign.end))
            yield Relation(terms[-2], op, terms[-1]), k


def _member(reader: Reader, value: Term, side: Row, sign: Atom) -> list[Relation]:
    """`x ∈ ℝ`, `p ∈ (0, 1)`, `d_i ∈ {0, 1}`."""
    atom, scope = side[0] if len(side) == 1 else sign, reader.scope
    script = label(atom.below) + label(atom.above).replace("+", ">0") + atom.mark
    if atom.text + script in ("ℕ", "ℕ>0", "ℤ>0") and value in (scope.count(), *scope.counts):
        # The kernel knows whole numbers as the limits of sums.
        counted = Sum(Range(fresh(value.free), ONE, value), ONE)
        return [] if value in scope.counts else [Relation(counted, "=", value)]
    if atom.text == "ℝ":
        if script not in ("", ">0", "≥0", "++"):
            vague = "write > 0 or \\ge 0: ℝ₊ has both meanings"
            raise Unreadable(vague if script == "+" else ADVICE[r"\mathbf"], atom.at)
        return [Relation(value, "≥" if script == "≥0" else ">", ZERO)] if script else []
    items = split(atom.parts[0], (",",))[0] if atom.parts and atom.plain else []
    if atom.text == r"\{" and items:
        gaps = [Add((value, Neg(reader.term(item, atom.at)))) for item in items]
        return [Relation(Mul(tuple(gaps)) if gaps[1:] else gaps[0], "=", ZERO)]
    if atom.text not in ("(", "[", "(]", "[)") or len(items) != 2:
        raise Unreadable("only ℝ, an interval or a list of values can follow ∈", sign.at)
    above: Op = "≥" if atom.text[0] == "[" else ">"
    below: Op = "≤" if atom.text in ("[", "(]") else "<"
    ends = [(above, items[0], "-∞"), (below, items[1], "∞")]
    finite = [(op, end) for op, end, endless in ends if label(end).lstrip("+") != endless]
    return [Relation(value, op, reader.term(end, atom.at)) for op, end in finite]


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

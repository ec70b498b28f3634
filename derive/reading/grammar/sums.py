"""Sums, products and means: how far each reaches, and whether it is over rows or values."""

from collections.abc import Callable, Set
from itertools import pairwise

from derive.reading.conventions import ROW_LETTERS
from derive.reading.copying import replace
from derive.reading.grammar.events import event, joined
from derive.reading.grammar.extremes import Extreme
from derive.reading.grammar.paths import along_a_path, note_values, within_reach
from derive.reading.grammar.ranges import KINDS, bound_by, is_over_values, summed, weighted
from derive.reading.grammar.reader import Reader
from derive.reading.grammar.sets import member
from derive.reading.grammar.values import check_unindexed
from derive.reading.limits import Unreadable
from derive.reading.names.differentials import differential
from derive.reading.names.heads import barred
from derive.reading.names.indices import (
    free_letters,
    letters_under,
    limits_of,
    summand_start,
    unclear,
)
from derive.reading.names.scope import Scope, columns_at
from derive.reading.names.subscripts import stem, whole_names
from derive.reading.syntax.atoms import Atom, Row, label, names_in, split, walk
from derive.reading.vocabulary import TIMES
from derive.terms import (
    ONE,
    Add,
    Binder,
    Entry,
    Mean,
    Mul,
    Range,
    Sym,
    Term,
    fresh,
    rewrite,
    substitute,
)


def read_sum(reader: Reader, row: Row, k: int, tight: bool) -> tuple[Term, int]:
    """A summand runs to the end of the product, or to a sum that does not use its index."""
    big, rest = row[k], row[k + 1 :]
    if values := _values(big, rest):
        end = _end_for_values(values, rest, _letters if limits_of(big).is_odd else whole_names)
        return _over_values(reader, big, values, rest[:end]), k + 1 + end
    letters = bound_by(big, rest, reader.scope, reader.free, reader.bound)
    indices = [Sym(letter) for letter in letters]
    end = len(summand_start(rest))
    while end < len(rest) and _reaches(reader, rest, end, set(letters)):
        end += len(summand_start(rest[end:]))
    if end < len(rest) and rest[end - 1].sign in (*TIMES, "/"):
        end -= 1
    if big.text == "∏":
        end = _end_of_product(reader, big, rest[:end], set(letters))
    summand = rest[:end]
    shown = _uses(summand, set(letters), reader.scope)
    pieces, signs = split(summand, (*TIMES, "/"))
    is_extreme = issubclass(KINDS[big.text], Extreme)
    if (
        (tight or is_extreme)
        and signs
        and free_letters(pieces[-1], reader.scope).isdisjoint(letters)
    ):
        raise Unreadable("put brackets round this, to show where it ends", big.at)
    if end < len(rest) and rest[end].kind == "big" and signs and signs[-1].sign == "/":
        raise Unreadable("this could be above or below the slash: use brackets", rest[end].at)
    at_row = indices[0] if len(indices) == 1 and not shown else None
    inner = replace(reader, bound=reader.bound.union(letters), row=at_row)
    body = inner.signed(summand, big.end)
    if at_row and not letters_under(big):
        check_unindexed(body, at_row, reader.scope, big.at)
    elif at_row in body.free and not reader.scope.rowwise and _is_constant(reader, big):
        body = replace(inner, row=None).signed(summand, big.end)
    if is_extreme:
        _check_extreme(big, indices, body, reader.scope)
    limits = limits_of(big)
    if limits.among and is_extreme:
        raise Unreadable(f"a {big.text} is not read over some of the rows", big.at)
    if listed := _written_out(reader, big, tuple(indices), body):
        return listed, k + 1 + end
    if limits.among:
        body = weighted(big, _chosen(replace(inner, row=None), big, tuple(indices)), body)
    elif not (limits.upper or limits.lower or indices[1:]) and is_over_values(indices[0], body):
        reader.scope.choices.doubt("values", name := indices[0])
        index = fresh(body.free | set(map(Sym, inner.bound | inner.free)))
        body = substitute(body, {name: Entry(name, (index,))})
        return KINDS[big.text](Range(index, ONE, Sym("n", name.base)), body), k + 1 + end
    plain = replace(reader, row=None)
    lower, upper = (plain.term(r) if r else None for r in (limits.lower, limits.upper))
    return summed(big, indices, lower, upper, body, reader.scope), k + 1 + end


def _is_constant(reader: Reader, big: Atom) -> bool:
    """Whether a column's bare name is one more constant, under a sum that shows its index."""
    return not reader.scope.choices.second("column", "a name here", at=big.at)


def _end_of_product(reader: Reader, big: Atom, row: Row, letters: set[str]) -> int:
    """The last factors may stand outside it if they lack its index, as a prior's density does."""
    uses = [k for k in range(len(row)) if _uses(row[k : k + 1], letters, reader.scope)]
    end = uses[-1] + 1 if uses else len(row)
    is_factor = end < len(row) and (row[end].sign in TIMES or not row[end].sign)
    is_factor = is_factor and not (row[end].is_bracket and row[end - 1].kind == "name")
    is_open = (
        a.kind == "big" or a.sign == "/" or (a.kind == "function" and not b.is_bracket)
        for a, b in pairwise(row[: end + 1])
    )
    if not is_factor or any(is_open):
        return len(row)
    is_prior = row[-2].text in "pPπ" and row[-1].is_bracket
    is_apart = is_prior or any(atom.kind == "big" for atom in walk(row[end:]))
    return end if reader.scope.choices.second("factors", "what follows") != is_apart else len(row)


def _chosen(reader: Reader, big: Atom, subjects: tuple[Term, ...]) -> Term:
    """The event that a term is one of those that the sum takes."""
    among = limits_of(big).among
    if label(among[1:2]) == ":":
        return event(reader, among[2:], big.at)
    _, *sets = split(among, "∈")[0]
    if not sets and any(atom.sign for atom in among):
        return event(reader, among, big.at)
    where = sets[0] if sets else tuple(atom for atom in among if atom.upright)
    if limits_of(big).values:
        return member(reader, subjects, where)
    return joined("and", [member(reader, (subject,), where) for subject in subjects])


def _written_out(reader: Reader, big: Atom, names: tuple[Term, ...], body: Term) -> Term | None:
    """The sum over `{0, 1}`, term by term."""
    *_, where = sides = split(limits_of(big).among, "∈")[0]
    if not (sides[1:] and len(where) == 1 and where[0].text == r"\{" and where[0].plain):
        return None
    values = reader.listed(where[0])
    if names[1:] or not isinstance(names[0], Sym) or any(value.free for value in values):
        return None
    terms = tuple(substitute(body, {names[0]: value}) for value in dict.fromkeys(values))
    return (Mul if big.text == "∏" else Add)(terms) if terms[1:] else terms[0]


def _values(big: Atom, rest: Row) -> Row:
    """The names that it runs over, unless they pick rows."""
    limits = limits_of(big)
    letter = limits.among[:1] if label(limits.among[1:2]) in ("∈", ":") else ()
    is_value = letter and letter[0].is_letter and letter[0].text not in ROW_LETTERS
    return letter if is_value and not _is_in_scripts(letter, rest) else limits.values


def _is_in_scripts(values: Row, row: Row) -> bool:
    scripts = {part.text for name in names_in(row) for part in walk(name.below)}
    return any(value.text in scripts for value in values)


def _letters(row: Row) -> set[str]:
    return {atom.text for atom in walk(row) if atom.kind == "name"}


def _end_for_values(values: Row, rest: Row, spelt: Callable[[Row], Set[object]]) -> int:
    """Up to the next sum that does not use them, or that runs over them again."""
    end, names = len(summand_start(rest)), spelt(values)
    while end < len(rest) and (
        not rest[end - 1].is_operand
        or (names & spelt(rest[end + 1 :]) and not names & spelt(rest[end].below[:1]))
    ):
        end += len(summand_start(rest[end:]))
    return end


def _over_values(reader: Reader, big: Atom, values: Row, summand: Row) -> Term:
    """`Σ_{x ∈ D}` or `Σ_{z_i}`, as a sum over any list of values."""
    inner, limits = replace(reader, row=None), limits_of(big)
    is_odd = limits.is_odd or _is_in_scripts(values, summand)
    if big.text not in "Σ∏" or (is_odd and "text" not in reader.scope.habits):
        raise unclear(big)
    letters = sorted({value.text for value in values})
    body = replace(inner, bound=inner.bound.union(letters * is_odd)).signed(summand, big.end)
    inside = {part.over.index for part in body.walk() if isinstance(part, Binder)}
    index = fresh(body.free | inside | set(map(Sym, reader.bound | reader.free)), "rsuv")
    over = Range(index, ONE, Sym("n", "".join(letters)))
    if is_odd:
        body = along_a_path(inner, index, values, body, big.below + big.above)
        chosen = within_reach(inner, index, values, big.below + big.above)
        return KINDS[big.text](over, weighted(big, chosen, body))
    names = tuple(inner.term((value,)) for value in values)
    if limits.among and (listed := _written_out(reader, big, names, body)):
        return listed
    body = weighted(big, _chosen(inner, big, names), body) if limits.among else body
    note_values(reader, values, body)
    lists = {
        name: Entry(replace(stem(value), sup=value.mark + "val"), (index,))
        for name, value in zip(names, values, strict=True)
    }
    return KINDS[big.text](over, rewrite(body, lambda term: lists.get(term, term)))


def with_summand(reader: Reader, row: Row, cuts: list[int]) -> Row:
    """With the brackets of `Σ y_i − a − b x_i`, where nothing else could give the last i a row."""
    ends = [*cuts, len(row)]
    for start, (end, *later) in ((a, ends[k:]) for k, a in enumerate([0, *cuts[:-1]])):
        k = max(
            (j for j in range(start, end) if row[j].text == "Σ" and row[j].kind == "big"),
            default=end,
        )
        if k >= end - 1 or limits_of(row[k]).values:
            continue
        letters = set(bound_by(row[k], row[k + 1 : end], reader.scope, reader.free, reader.bound))
        letters -= reader.bound | reader.elsewhere
        strays = [
            b
            for a, b in pairwise((end, *later))
            if free_letters(row[a:b], reader.scope, "text" in reader.scope.habits) & letters
        ]
        if strays and not free_letters(row[:k], reader.scope) & letters:
            reader.scope.choices.doubt("summand", "what follows")
            return (
                *row[: k + 1],
                row[k + 1].beside("group", "(", row[k + 1 : strays[-1]]),
                *row[strays[-1] :],
            )
    return ()


def _check_extreme(big: Atom, indices: list[Sym], body: Term, scope: Scope) -> None:
    if not scope.extremes:
        raise Unreadable(f"a {big.text} over rows is read only in a lone claim", big.at)
    if not all(index.base[0] in ROW_LETTERS and columns_at(index, body) for index in indices):
        raise Unreadable(f"a {big.text} is read only over rows, as in \\{big.text}_i x_i", big.at)


def _reaches(reader: Reader, rest: Row, end: int, letters: set[str]) -> bool:
    """Whether the sum at `end` is still inside the summand."""
    before = rest[end - 1]
    operator = (found := differential(rest, end - 1)) and not found.body
    unfinished = before.kind == "function" or before.sign in ("-", "+", "√") or operator
    return bool(unfinished) or _uses(rest[end:], letters, reader.scope)


def _uses(row: Row, letters: set[str], scope: Scope) -> bool:
    """Whether one of these indices is free in the row, or is the i of a sum over `j ≠ i`."""
    compared = {c for a in walk(row) if a.kind == "big" for c in limits_of(a).condition or ()}
    return not letters.isdisjoint(free_letters(row, scope) | compared)


def read_mean(reader: Reader, atom: Atom) -> Term:
    inside = atom.parts[0]
    if barred(atom) in reader.scope.defined:
        return barred(atom)
    shown = free_letters(inside, reader.scope, as_values=False) - reader.bound
    if len(shown) > 1:
        raise Unreadable("it is unclear which index this averages: write a sum", atom.at)
    taken = set(map(Sym, free_letters(inside, reader.scope)))
    index = Sym(min(shown)) if shown else fresh(taken)
    body = replace(reader, row=None if shown else index).term(inside, atom.at)
    if not shown:
        check_unindexed(body, index, reader.scope, atom.at)
    return Mean(reader.scope.rows(index, body, atom.at), body)

"""What is written under a sum, and which index letters a row of atoms leaves free."""

import re
from functools import lru_cache
from typing import NamedTuple

from derive.reading.conventions import COUNTS, DATA, ROW_LETTERS
from derive.reading.limits import Unreadable
from derive.reading.names.scope import Scope
from derive.reading.names.subscripts import is_row, pieces_of, raised_row
from derive.reading.syntax.atoms import Atom, Row, label, products, split, walk
from derive.reading.vocabulary import RELATIONS
from derive.terms import Sym

_COUNTING = ROW_LETTERS | {"n", "m"}
_ORDER = ("<", "≤", ">", "≥", "≠")


class Limits(NamedTuple):
    """`i, j = lower` to `upper`, and a `condition` such as `i < j`. Any part may be missing."""

    letters: tuple[str, ...] = ()
    lower: Row = ()
    upper: Row = ()
    condition: tuple[str, str, str] | None = None
    among: Row = ()  # any other condition, such as `i ∈ B` or `y_i > 0`
    values: Row = ()  # the names that it runs over, where they are no indices: `x ∈ D` or `z_i`
    is_odd: bool = False  # whether nothing but those names can be read of it


@lru_cache(maxsize=1024)
def limits_of(big: Atom) -> Limits:
    try:
        return _limits(big)
    except Unreadable:
        pieces = split(split(big.below, ":|")[0][0], ",")[0]
        subjects = [split(piece, RELATIONS)[0] for piece in pieces]
        # Its variables come first, or else stand between two bounds.
        rows = (sides[len(sides) > 2] for sides in subjects)
        lists = (part for row in rows for atom in row for part in (*atom.parts, (atom,)))
        values = tuple(atom for row in lists for atom in row if atom.kind == "name")
        if not values or big.text == "∀":
            raise
        return Limits(values=values, is_odd=True)


def _limits(big: Atom) -> Limits:
    if not big.above and (listed := _listed(big.below)):
        return listed
    is_counted = label(big.below[1:2]) == "=" and not big.below[0].plain  # z_i = 1, …, k
    if is_counted and (values := _chosen(big.below[:1])):
        return values
    if big.text != "∀" and (among := _among(big.below) or (not big.above and _chosen(big.below))):
        return among._replace(upper=big.above)
    found = Limits(upper=big.above)
    pending: list[Row] = []
    for part in split(big.below, (",",))[0] if big.below else ():
        sides, signs = split(part, RELATIONS)
        is_indices = len(part) == 1 or all(atom.text in "ijkl" for atom in part)
        if part and is_indices and all(atom.is_letter for atom in part):
            pending += [(atom,) for atom in part]
        elif (
            not signs
            and len(part) == 1
            and part[0].kind == "number"
            and not (pending or found.lower)
        ):
            found = found._replace(lower=part)
        elif [sign.text for sign in signs] == ["="] and sides[1] and not found.lower:
            letters = tuple(_letter(side, big) for side in (*pending, sides[0]))
            found, pending = found._replace(letters=letters, lower=sides[1]), []
        else:
            found = _ordered(found, sides, [sign.text for sign in signs], big)
    upper = split(found.upper, ("=",))[0][-1]  # the `i = n` that some write on top
    return found._replace(letters=(*found.letters, *(p[0].text for p in pending)), upper=upper)


def _chosen(below: Row) -> Limits | None:
    """`x ∈ D`, `z_i`, `(s, a)` or `n odd`: what is summed over, and which of its values."""
    (subject, *sets), _ = split(below, ":" if label(below[1:2]) == ":" else "∈")
    is_worded = len(subject) == 2 and subject[1].upright and len(subject[1].text) > 2
    if is_worded:
        subject = subject[subject[0].upright :][:1] if subject[0].is_letter else subject[1:]
    if len(subject) == 1 and subject[0].text == "(":
        subject = subject[0].parts[0]
    pieces = split(subject, ",")[0]
    is_named = (
        len(p) == 1 and p[0].kind == "name" and label(p[0].above)[:1] in "(" for p in pieces
    )
    if sets[1:] or not all(is_named):
        return None
    names, among = tuple(piece[0] for piece in pieces), below if sets or is_worded else ()
    if all(name.is_letter and not name.bold and name.text[0] in _COUNTING for name in names):
        return Limits(tuple(name.text for name in names), among=among) if among else None
    rows = {label(name.below) for name in names}
    if among and len(rows) == 1 and rows <= ROW_LETTERS:  # (x_i, y_i) ∈ R
        return Limits(tuple(rows), among=among)
    if among and len(names) == 1 and names[0].is_letter and not names[0].bold:
        return Limits((names[0].text,), among=among)
    is_letter = all(name.is_letter and not name.bold for name in names) and subject == below
    is_letter = is_letter and not (names[1:] and DATA.issuperset(name.text for name in names))
    is_letter = is_letter and not any(name.mark or name.text[1:] for name in names[:-1])  # s′, r
    return None if is_letter or any(n.upright for n in names) else Limits(among=among, values=names)


def _among(below: Row) -> Limits | None:
    """`i : y_i > 0` or `y_i > 0`."""
    if any(atom.sign == "∈" for atom in below) and _chosen(below):
        return None
    named = len(below) > 2 and below[0].is_letter and below[1].sign in (":", "|")
    condition = below[2:] if named else below
    rows = {part.text for atom in condition for part in atom.below if part.text in ROW_LETTERS}
    is_limit = any(atom.is_letter and atom.text in ROW_LETTERS for atom in condition)
    return (
        Limits(tuple(rows), among=condition)
        if len(rows) == 1
        and (named or not is_limit)
        and any(atom.sign in RELATIONS for atom in condition)
        else None
    )


def _listed(below: Row) -> Limits | None:
    """`i = 1, …, n`, `i ∈ {1, 2, …, n}`, `i = 1:n`, `1 ≤ i, j ≤ n` or `∀i`."""
    signs = "".join(atom.sign or "#" for atom in below)
    if label(below[:1]) in ("∀", "all") and len(below) == 2 and below[1].is_letter:
        return Limits((below[1].text,))
    if signs == "#≥#" and below[0].is_letter and below[2].kind == "number":
        return Limits((below[0].text,), below[2:], (below[2].beside("name", "∞"),))
    if signs == "#≤#,#≤#" and below[2].is_letter and below[4].is_letter:
        return Limits((below[2].text, below[4].text), below[:1], below[6:])
    if signs == "#∈#" and below[0].is_letter and re.fullmatch(r"\[\w\]", label(below[2:])):
        return Limits((below[0].text,), upper=below[2].parts[0])
    if len(below) < 3 or not below[0].is_letter or below[1].sign not in ("=", "∈"):
        return None
    items = (
        below[2].parts[0]
        if len(below) == 3 and below[2].is_bracket and below[2].plain
        else below[2:]
    )
    if not re.fullmatch(r"(1(,2)?|0(,1)?|2(,3)?),?…,?[^,…:]+|\d:[^,…:]+", label(items)):
        return None
    return Limits((below[0].text,), items[:1], split(items, (",", "…", ":"))[0][-1])


def _ordered(found: Limits, sides: list[Row], signs: list[str], big: Atom) -> Limits:
    """`1 ≤ i ≤ n`, `0 ≤ i < n`, `i < j`, `1 ≤ i < j ≤ n` or `j ≠ i`."""
    if signs[:1] == ["≤"] and len(sides[0]) == 1 and sides[0][0].kind == "number":
        found, sides, signs = found._replace(lower=sides[0]), sides[1:], signs[1:]
    last = sides[-1]
    if signs and last and not found.upper:
        if signs[-1] == "≤" and (found.lower or last[0].text in ("n", "N")):
            found, sides, signs = found._replace(upper=last), sides[:-1], signs[:-1]
        elif signs[-1] == "<" and found.lower and label(last)[0] not in ROW_LETTERS:
            less_one = (Atom("sign", "-", big.at, big.at), Atom("number", "1", big.at, big.at))
            found, sides, signs = found._replace(upper=last + less_one), sides[:-1], signs[:-1]
    letters = [_letter(side, big) for side in sides]
    if not signs and not found.letters:
        return found._replace(letters=(letters[0],))
    if len(signs) != 1 or signs[0] not in _ORDER or found.condition or letters[0] == letters[1]:
        raise unclear(big)
    if Sym(letters[1]) in COUNTS and Sym(letters[0]) not in COUNTS:  # i < n is no sum over pairs
        raise unclear(big)
    return found._replace(condition=(letters[0], signs[0], letters[1]))


def _letter(side: Row, big: Atom) -> str:
    if len(side) != 1 or not side[0].is_letter:
        raise unclear(big)
    return side[0].text


def unclear(big: Atom) -> Unreadable:
    return Unreadable("write these limits as _{i=1}^{n}, _i, _{i<j} or _{j \\ne i}", big.at)


def letters_under(big: Atom) -> set[str]:
    """Every index letter under the sign."""
    limits = limits_of(big)
    return {*limits.letters, *(limits.condition or ())[::2]}


def summand_start(rest: Row) -> Row:
    """The start of a summand: up to the next sum that follows a factor."""
    first = next((k for k, atom in enumerate(rest) if atom.kind != "big"), len(rest))
    return rest[: next((k for k in range(first, len(rest)) if rest[k].kind == "big"), len(rest))]


def free_letters(row: Row, scope: Scope, as_values: bool = True) -> set[str]:
    """The index letters that the row uses and does not bind: as rows, and maybe `as_values`."""
    found = set[str]()
    for product in products(row):
        near, far = set[str](), set[str]()
        for atom in reversed(product):
            if atom.kind == "big":
                limits = limits_of(atom)
                bound = letters_under(atom) or (
                    near if len(near) == 1 and not limits.values else set()
                )
                near |= free_letters(limits.among + limits.values, scope, as_values=False)
                far = (far | near) - bound | free_letters(limits.lower + limits.upper, scope)
                near = set()
            else:
                near |= _letters(atom, scope, as_values)
        found |= near | far
    return found


def _letters(atom: Atom, scope: Scope, as_values: bool) -> set[str]:
    rows = [raised_row(atom, scope)]
    if atom.below and atom.kind != "command":
        rows += [piece for piece in pieces_of(atom.below, scope) if is_row(piece, scope)]
        if label(atom.below) == "in" and not any(size > 1 for size in scope.columns.values()):
            rows = []
    found = {a.text for row in rows for a in walk(row) if a.is_letter}
    if as_values and atom.kind == "name" and not (atom.below or atom.accent or atom.mark):
        found.add(atom.text)
    for inner in (*atom.parts, atom.above, atom.below * (atom.kind == "command")):
        found |= free_letters(inner, scope, as_values) if inner else set()
    return found & scope.indices

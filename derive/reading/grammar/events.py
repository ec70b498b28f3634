"""Events: comparisons, named events, and what is built from them."""

import re
from collections.abc import Sequence
from functools import reduce

from derive.reading.copying import replace
from derive.reading.grammar.reader import Reader
from derive.reading.grammar.sets import is_named, member, membership
from derive.reading.limits import Unreadable
from derive.reading.names.operators import is_logical, is_worded
from derive.reading.syntax.atoms import Atom, Row, label, split
from derive.reading.vocabulary import COMPARISONS
from derive.terms import ONE, ZERO, Call, E, Relation, Statement, Sym, Term, call

_OPPOSITES = dict(zip("=≠<≥>≤", "≠=≥<≤>", strict=True))


def event(reader: Reader, row: Row, at: int) -> Term:
    """`X > 0`, `0 < X ≤ 1`, `A ∩ B`, `A − B`. A bare letter is the event that it is not 0."""
    row = tuple(atom for atom in row if atom.sign != r"\quad")
    is_of_sets = not is_logical(row) and all(a.sign or a.text.isupper() for a in row)
    for word, joints in (("or", ["or", *"+" * is_of_sets]), ("and", [",", "∩"])):
        if len(pieces := split(row, joints)[0]) > 1:
            return joined(word, [event(reader, piece, at) for piece in pieces])
    if len(pieces := split(row, ["∖", *"-" * is_of_sets])[0]) == 2:
        return call("and", event(reader, pieces[0], at), _opposite(event(reader, pieces[1], at)))
    if row[1:] and row[0].sign in ("¬", "∼"):
        return _opposite(event(reader.deeper(at), row[1:], at))
    if found := _compared(reader, row, at) or _side_by_side(reader, row):
        return found
    raise Unreadable("a condition is wanted here, such as x > 0", row[0].at if row else at)


def _compared(reader: Reader, row: Row, at: int) -> Term | None:
    sides, signs = split(row, {*COMPARISONS, "∈"})
    if [sign.text for sign in signs] == ["∈"]:
        if is_named(sides[1]):
            return member(reader, (reader.term(sides[0], at),), sides[1])
        said = membership(reader, reader.term(sides[0], at), sides[1], signs[0])
        if said and len(relations := [s for s in said if isinstance(s, Relation)]) == len(said):
            return joined("and", list(map(as_event, relations)))
    elif signs and all(sign.text in COMPARISONS for sign in signs):
        terms = [reader.term(side, at) for side in sides]
        return joined("and", [call(s.text, *terms[k : k + 2]) for k, s in enumerate(signs)])
    return None


def _side_by_side(reader: Reader, row: Row) -> Term | None:
    """One event, or the `AB` of some authors. `HH` is an outcome of two trials."""
    if row[1:]:
        names = {label((atom,)) for atom in row if atom.kind == "name" and atom.text.isupper()}
        if len(names) < len(row):
            return None
        reader.scope.choices.doubt("event", label(row))
    events = [found for atom in row if (found := _single(reader, atom))]
    return joined("and", events) if events and len(events) == len(row) else None


def _single(reader: Reader, atom: Atom) -> Term | None:
    """A name or a bracket, or its complement."""
    if label(atom.above) not in ("", "c", "C", "⊤"):  # the last is a prime on a bracket
        return None
    is_barred = atom.accent == "bar" or atom.text == r"\bar"
    flips = bool(atom.above) + is_barred + (atom.mark == "'")
    if (atom.is_bracket or atom.text == r"\bar") and not atom.below and atom.mark in ("", "'"):
        found = event(reader.deeper(atom.at), atom.parts[0], atom.at)
    elif atom.kind == "name" and is_worded(atom) and atom.plain:
        reader.scope.choices.doubt("event", atom.text)
        words, is_denied = re.subn("^(?i:not?) ", "", atom.text)
        found, flips = call("≠", Sym(words), ZERO), flips + is_denied
    elif atom.kind == "name" and atom.text.isascii():
        plain = replace(atom, above=(), accent=atom.accent * (not is_barred), bold=False)
        name = reader.term((replace(plain, mark=atom.mark.strip("'")),))
        found = call("≠", Sym("e") if name == E else name, ZERO)
    else:
        return None
    return _opposite(found) if flips % 2 else found


def _opposite(event: Term) -> Term:
    if event.label in ("and", "or"):
        return call("or" if event.label == "and" else "and", *map(_opposite, event.children))
    if isinstance(event, Call) and event.name in _OPPOSITES:
        return Call(_OPPOSITES[event.name], event.args)
    return call("=", event, ZERO)


def joined(word: str, events: list[Term]) -> Term:
    return reduce(lambda left, right: call(word, left, right), events)


def as_event(relation: Relation) -> Term:
    if isinstance(relation.left, Call) and relation.left.name in ("whole", "or", "and"):
        return relation.left
    return call(relation.op, relation.left, relation.right)


def either(first: Statement, others: Sequence[Statement], at: int) -> Relation:
    """`x = 2 or x = 3`."""
    relations = [s for s in (first, *others) if isinstance(s, Relation) and s.op != "≈"]
    if len(relations) != 2 or others[1:]:
        raise Unreadable("write one relation on each side of an or", at)
    rows = tuple({row.index: row for r in relations for row in r.rows}.values())
    return Relation(joined("or", list(map(as_event, relations))), "=", ONE, rows)

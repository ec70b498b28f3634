"""Expectations, variances, probabilities, and the events that they speak of."""

from collections.abc import Sequence
from functools import partial, reduce

from derive.reading.conventions import DATA
from derive.reading.copying import replace
from derive.reading.grammar.reader import Reader, product
from derive.reading.grammar.sets import is_named, member, membership
from derive.reading.limits import Unreadable
from derive.reading.names.subscripts import stem, whole_name
from derive.reading.syntax.atoms import Atom, Row, is_binary, label, names_in, split
from derive.reading.vocabulary import COMPARISONS
from derive.terms import ONE, ZERO, Call, E, Relation, Statement, Sym, Term, call


def read_moment(reader: Reader, name: str, row: Row, k: int) -> tuple[Term, int]:
    """With no bracket, it takes the factors that follow."""
    atom, group = row[k], row[k + 1]
    inner = reader.deeper(atom.at)
    if name == "P" and (atom.accent or atom.below):
        reader.scope.choices.doubt("known function", whole_name(atom))
    if (atom.below or atom.accent) and f"laws of {atom.text}" in reader.scope.habits:
        is_several = (
            f"marks on {atom.text}" in reader.scope.habits or "text" not in reader.scope.habits
        )
        reader.scope.choices.doubt("laws" if is_several else "one law", name)
    elif atom.below and name != "P":
        reader.scope.choices.doubt("over", f"{name}_{label(atom.below)}")
    below = [c for row in split(atom.below, "|")[0][1:] for c in _given_below(inner, row)]
    if not group.is_bracket or any(part.kind == "table" for part in group.parts[0]):
        factors, k = list[Term](), k + 1
        while not factors or (reader.continues(row, k) and not reader.starts_moment(row, k)):
            value, k = inner.factor(row, k, tight=True)
            factors.append(value)
        return reader.power(_moment(name, [product(factors)], below, atom), atom.above), k
    (subject, *given), _ = split(group.parts[0], "|")
    if given[1:]:
        raise Unreadable("there is more than one bar here", group.at)
    for column in _dotted(given[0]) if given else ():
        is_own = column in map(stem, names_in(subject))  # E[x_t | x_1, …, x_{t−1}]
        if is_own or "some rows" in reader.scope.habits:
            reader.scope.choices.doubt("some rows", column)
    if name == "P":
        bare = not any(part.sign in COMPARISONS for part in subject)
        given_terms = [c for g in given for c in conditions(inner, g, bare)]
        value = Call("P", (event(inner, subject, group.at), *given_terms))
        return reader.raised(reader.power(value, atom.above), group), k + 2
    if name == "E" and not (given or below) and (end := _reach(reader, row, k + 1)):
        body = inner.signed(row[k + 1 : end], group.at)
        return reader.power(call("E", body), atom.above), end
    is_event = name == "E" and any(part.sign in COMPARISONS for part in subject)  # Iverson's
    read = partial(event, inner) if is_event else inner.term
    subjects = [read(piece, group.at) for piece in split(subject, ",")[0]]
    value = _moment(name, subjects, [c for g in given for c in conditions(inner, g)] or below, atom)
    return reader.raised(reader.power(value, atom.above), group), k + 2


def _given_below(reader: Reader, row: Row) -> list[Term]:
    """Plain variables only. A data set or a parameter goes without saying."""
    pieces = (split(piece, "=")[0][0] for piece in split(row, ",")[0])
    return [reader.term(p) for p in pieces if len(p) == 1 and p[0].text in DATA]


def _reach(reader: Reader, row: Row, k: int) -> int:
    """The end of `(X − μ)²` or `(X − μ)(Y − ν)`, if the E before it is read as taking it all."""
    group, end = row[k], k + 1
    is_sum = any(is_binary(group.parts[0], j) for j in range(len(group.parts[0])))
    while is_sum and group.text == "(" and end < len(row) and row[end].text == "(":
        end += 1
    is_raised = any(part.sign != "⊤" for part in group.above) and len(group.parts[0]) > 1
    if not (end > k + 1 or (is_raised and (is_sum or group.text == "("))):
        return 0
    second = reader.scope.choices.second("moment", "E", at=group.at)
    return end * (is_sum != second)


def _moment(name: str, subjects: list[Term], given: list[Term], atom: Atom) -> Term:
    if name == "Cov" and len(subjects) == 1:
        name = "Var"
    if name == "P" or len(subjects) != 1 + (name in ("Cov", "Corr")):
        raise Unreadable(f"{name} has the wrong number of arguments", atom.at)
    if name == "SD":
        return call("sqrt", Call("Var", (*subjects, *given)))
    return Call(name, (*subjects, *given))


def conditions(reader: Reader, row: Row, events: bool = False) -> list[Term]:
    """What stands after the bar: events and variables. `x_1, …, x_n` is the column x."""
    pieces, found = split(row, ",")[0], list[Term]()
    dotted = _dotted(row)
    for piece in pieces:
        if piece and (piece[0].sign == "…" or stem(piece[0]) in dotted):
            continue
        is_event = any(atom.sign in {*COMPARISONS, "∈", "∩", "or"} for atom in piece)
        is_event |= events and len(piece) == 1 and piece[0].text.isupper()
        at = row[0].at if row else 0
        found.append(event(reader, piece, at) if is_event else reader.term(piece, at))
    return [*dotted, *found]


def _dotted(row: Row) -> list[Sym]:
    firsts = (piece[0] for piece in split(row, ",")[0] if piece and "…" in label(row))
    return sorted({stem(atom) for atom in firsts if atom.below}, key=str)


def event(reader: Reader, row: Row, at: int) -> Term:
    """`X > 0`, `0 < X ≤ 1`, `A ∩ B`. A bare letter is the event that it is not 0."""
    row = tuple(atom for atom in row if atom.sign != r"\quad")
    for word, joints in (("or", ["or"]), ("and", [",", "∩"])):
        if len(pieces := split(row, joints)[0]) > 1:
            return joined(word, [event(reader, piece, at) for piece in pieces])
    sides, signs = split(row, {*COMPARISONS, "∈"})
    if [sign.text for sign in signs] == ["∈"] and is_named(sides[1]):
        return member(reader, (reader.term(sides[0], at),), sides[1])
    if [sign.text for sign in signs] == ["∈"]:
        said = membership(reader, reader.term(sides[0], at), sides[1], signs[0])
        if said and len(relations := [s for s in said if isinstance(s, Relation)]) == len(said):
            return joined("and", list(map(as_event, relations)))
    elif signs and all(sign.text in COMPARISONS for sign in signs):
        terms = [reader.term(side, at) for side in sides]
        return joined("and", [call(s.text, *terms[k : k + 2]) for k, s in enumerate(signs)])
    elif len(row) == 1 and row[0].is_bracket and row[0].plain:
        return event(reader.deeper(at), row[0].parts[0], at)
    elif len(row) == 1 and row[0].kind == "name" and label(row[0].above) in ("", "c", "C"):
        (atom,), is_barred = row, row[0].accent == "bar"
        opposite = atom.above or is_barred or atom.mark == "'"
        plain = replace(atom, above=(), accent=atom.accent * (not is_barred), bold=False)
        if atom.text.isascii():
            name = reader.term((replace(plain, mark=atom.mark.strip("'")),))
            return call("=" if opposite else "≠", Sym("e") if name == E else name, ZERO)
    raise Unreadable("a condition is wanted here, such as x > 0", row[0].at if row else at)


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

"""Expectations, variances and probabilities, with their conditions."""

from functools import partial

from derive.reading.conventions import DATA, DENSITIES, ROW_LETTERS
from derive.reading.copying import replace
from derive.reading.grammar.events import event
from derive.reading.grammar.reader import Reader, product
from derive.reading.limits import Unreadable
from derive.reading.names.operators import is_event_name, is_logical
from derive.reading.names.subscripts import stem, whole_name
from derive.reading.syntax.atoms import Atom, Row, is_binary, label, names_in, split
from derive.reading.vocabulary import COMPARISONS
from derive.terms import Add, Call, Neg, Num, Sym, Term, call, factors

_OF_A_LAW = DENSITIES.union("FQθϕφμσαβλη")  # its letter, or a parameter


def read_moment(reader: Reader, name: str, row: Row, k: int) -> tuple[Term, int]:
    """With no bracket, it takes the factors that follow."""
    atom, group = row[k], row[k + 1]
    own = averaged_over(atom) * ("text" in reader.scope.habits)
    inner = replace(reader.deeper(atom.at), averaged=reader.averaged + own)
    if name == "P" and (atom.accent or atom.below):
        reader.scope.choices.doubt("known function", whole_name(atom))
    habits = reader.scope.habits
    if (atom.below or atom.accent) and habits & {f"laws of {name}", f"marks on {name}"}:
        is_several = f"marks on {name}" in habits or "text" not in habits
        reader.scope.choices.doubt("laws" if is_several else "one law", name)
    elif atom.below and name != "P":
        reader.scope.choices.doubt("over", f"{name}_{label(atom.below)}")
    below = [c for row in split(atom.below, "|")[0][1:] for c in _given_below(inner, row)]
    held = (a for a in reader.averaged if own and a.text not in {b.text for b in own})
    below += (reader.term((outer,)) for outer in held if name != "P")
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
    if name == "E" and subjects[1:] and "text" in reader.scope.habits:  # E[y; θ]
        reader.scope.choices.doubt("one law", name)
        subjects = subjects[:1] if all(str(s)[0] in _OF_A_LAW for s in subjects[1:]) else subjects
    value = _moment(name, subjects, [c for g in given for c in conditions(inner, g)] or below, atom)
    return reader.raised(reader.power(value, atom.above), group), k + 2


def averaged_over(moment: Atom) -> Row:
    """The names in `E_{x, y}`, `E_{z ∼ q}` or `E_{q(z | x)}`. A law or its parameter is none."""
    row = split(moment.below, "∼|")[0][0]
    if row and row[-1].is_bracket:
        row = split(row[-1].parts[0], "|")[0][0]
    elif row == moment.below and any(atom.text in _OF_A_LAW for atom in row):
        return ()
    names = tuple(atom for atom in row if atom.sign != ",")
    is_row = not moment.below[1:] and label(names) in ROW_LETTERS | {"n"}
    return names * (all(atom.kind == "name" and not atom.above for atom in names) and not is_row)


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
        is_event = is_logical(piece)
        is_event |= events and all(is_event_name(atom, reader.scope) for atom in piece)
        at = row[0].at if row else 0
        found.append(event(reader, piece, at) if is_event else _variable(reader, piece, at))
    return [*dotted, *found]


def _variable(reader: Reader, piece: Row, at: int) -> Term:
    """In small letters, a sum or a multiple is more likely a value: `E[Y | x + 1]` is at x + 1."""
    term = reader.term(piece, at)
    is_moved = isinstance(term, Add | Neg) or any(isinstance(f, Num) for f in factors(term))
    if is_moved and not any(atom.text.isupper() for atom in names_in(piece)):
        raise Unreadable("this condition could be a value: write it as X = …", at)
    return term


def _dotted(row: Row) -> list[Sym]:
    pieces = split(row, ",")[0] if "…" in label(row) else []
    if any(atom.sign in COMPARISONS for piece in pieces for atom in piece):
        raise Unreadable("write each of these conditions, without dots", row[0].at)
    firsts = (piece[0] for piece in pieces if piece)
    return sorted({stem(atom) for atom in firsts if atom.below}, key=str)

"""Integrals, limits, extremes, cases, and a formula taken between two ends."""

from derive.reading.conventions import VARIABLES
from derive.reading.copying import replace
from derive.reading.grammar.events import as_event, event
from derive.reading.grammar.paths import along_a_path, within_reach
from derive.reading.grammar.reader import Reader
from derive.reading.grammar.sets import is_named, membership
from derive.reading.limits import Unreadable
from derive.reading.names.heads import squared
from derive.reading.names.subscripts import stem, whole_name
from derive.reading.syntax.atoms import Atom, Row, label, names_in, split
from derive.reading.syntax.tables import cells
from derive.reading.vocabulary import COMPARISONS
from derive.terms import (
    INFINITY,
    ONE,
    TWO,
    ZERO,
    Apply,
    ArgMax,
    ArgMin,
    At,
    Call,
    Entry,
    Integral,
    Limit,
    Maximum,
    Minimum,
    Mul,
    Neg,
    Pow,
    Relation,
    Sym,
    Term,
    add,
    call,
    mul,
    rewrite,
    sub,
    substitute,
)

_EXTREMES = {"min": Minimum, "max": Maximum, "argmin": ArgMin, "argmax": ArgMax}
_SIDES = {"+": ONE, "↓": ONE, "-": Neg(ONE), "↑": Neg(ONE)}
OPERATIONS = {"∫", "lim", "cases", *_EXTREMES}


def read_operation(reader: Reader, atom: Atom) -> Term:
    if atom.text == "cases":
        return _cases(reader, atom)
    body = reader.term(atom.parts[0], atom.end)
    if atom.text == "∫" and label(atom.parts[1][0].above) == "2":  # dσ²
        variable = replace(atom.parts[1][0], above=())
        body = _by_square(body, whole_name(variable))
        atom = replace(atom, parts=(atom.parts[0], (replace(variable, mark=variable.mark + "2"),)))
    if atom.text == "∫" and isinstance(entry := reader.term(atom.parts[1]), Entry):  # dz_i
        variable = replace(atom.parts[1][0], below=(), above=(), mark="val")
        body = rewrite(body, lambda term: whole_name(variable) if term == entry else term)
        if entry.name in body.free:
            raise Unreadable("the variable has to be a name", variable.at)
        atom = replace(atom, parts=(atom.parts[0], (variable,)))
    if atom.text == "∫":
        return _integral(reader, atom, body)
    usual = sorted(name for name in {n.base for n in body.free} if name in "xβθw")
    if not atom.below and atom.text.startswith("arg") and len(usual) == 1:
        reader.scope.choices.doubt("variable", atom.text)
        variables = tuple(name for name in body.free if name.base == usual[0])
        if not variables[1:]:
            return _EXTREMES[atom.text](variables, (body,))
    if atom.above or atom.mark or not atom.below:
        raise Unreadable(f"write the variable below {atom.text}", atom.at)
    return (_limit if atom.text == "lim" else _extreme)(reader, atom, body)


def _by_square(body: Term, root: Sym) -> Term:
    square = squared(root)
    body = rewrite(body, lambda term: square if term == Pow(root, TWO) else term)
    return substitute(body, {root: call("sqrt", square)})


def _variable(reader: Reader, row: Row, at: int) -> Sym:
    name = replace(reader, row=None).term(row, at)
    if not isinstance(name, Sym):
        raise Unreadable("the variable has to be a name", row[0].at)
    return name


def _end(reader: Reader, row: Row) -> Term:
    """The `a` of `x = a` too."""
    return reader.term(split(row, "=")[0][-1], row[0].at)


def _integral(reader: Reader, atom: Atom, body: Term) -> Term:
    variable = _variable(reader, atom.parts[1], atom.at)
    if variable.bold or variable in reader.scope.arrays:
        body = along_a_path(reader, step := Sym("t", variable.base), atom.parts[1], body)
        return _over(Sym(variable.base, label(atom.below) + label(atom.above)), step, body)
    if label(atom.below) == "ℝ" and not atom.above:
        return Integral((variable,), (body,), (Neg(INFINITY), INFINITY))
    if atom.below and atom.above:
        return Integral((variable,), (body,), (_end(reader, atom.below), _end(reader, atom.above)))
    if len(atom.below) == 1 and atom.below[0].kind == "name" and not atom.above:
        domain = replace(whole_name(region := atom.below[0]), sup=region.mark + label(region.above))
        reader.scope.choices.doubt("values", variable)
        return _over(domain, variable, body)
    if atom.above or (atom.below and "text" not in reader.scope.habits):
        raise Unreadable("write both ends of this integral", atom.at)
    if atom.below:
        inside = within_reach(reader, variable, atom.parts[1], atom.below)
        return _over(variable, variable, Mul((inside, body)))
    is_bound = variable.base not in reader.scope.loose
    custom = "up to a constant" if is_bound else "indefinite"
    if "text" in reader.scope.habits and is_bound != reader.scope.choices.second(custom):
        reader.scope.choices.doubt("values", variable)
        return _over(variable, variable, body)
    return call("antiderivative", body, variable)


def _over(domain: Sym, variable: Sym, body: Term) -> Term:
    """Over all values, or over any interval, which will do for what holds on every domain."""
    if domain == variable and not any(isinstance(part, Apply) for part in body.walk()):
        return Integral((variable,), (body,), (Neg(INFINITY), INFINITY))
    ends = tuple(replace(domain, sup=domain.sup + end, bold=False) for end in ("min", "max"))
    return Integral((variable,), (body,), ends)


def _limit(reader: Reader, atom: Atom, body: Term) -> Term:
    sides, arrows = split(atom.below, "→↓↑")
    if len(arrows) != 1 or not sides[1]:
        raise Unreadable("write this limit as \\lim_{x \\to a}", atom.at)
    (*target, last), side = sides[1], arrows[0].text
    if (raised := last.mark or label(last.above)) in _SIDES:
        target, side = [*target, replace(last, mark="", above=())], raised
    elif last.sign in _SIDES:
        side = last.sign
    else:
        target.append(last)
    ends = reader.term(tuple(target), atom.at), _SIDES.get(side, ZERO)
    return Limit((_variable(reader, sides[0], atom.at),), (body,), ends)


def _extreme(reader: Reader, atom: Atom, body: Term) -> Term:
    """Below it stand names, each perhaps with its bounds or its set."""
    variables, events = dict[Sym, None](), list[Term]()
    pieces = split(atom.below, (",", ":"))[0]
    if len(pieces) == 1 and pieces[0] and pieces[0][0].is_bracket:  # (a, b) ∈ ℝ²
        rest = label(pieces[0][1:])
        pieces = split(pieces[0][0].parts[0], ",")[0] if rest[:2] in ("", "∈ℝ") else pieces
    if names := _many(reader, pieces, body):
        step = Sym("t", "".join(sorted({name.text for name in names})))
        body = along_a_path(
            reader, step, names, body, atom.below * any(a.sign != "," for a in atom.below if a.sign)
        )
        return _EXTREMES[atom.text]((step,), (body,))
    for piece in pieces:
        sides, signs = split(piece, {*COMPARISONS, "∈"})
        named = sides[len(sides) > 2 or (bool(signs) and label(sides[0])[:1].isdecimal())]
        if signs and not variables and (len(named) > 1 or named[0].kind != "name"):
            # A constraint alone, as in ‖β‖ ≤ t, has the variable in it.
            named = tuple(
                replace(a, below=(), above=()) for a in names_in(named) if a.text not in "ijk"
            )[-1:]
        if len(named) == 1 or not variables:
            variables[_variable(reader, named, atom.at)] = None
        if [sign.text for sign in signs] == ["∈"] and not is_named(sides[1]):
            said = membership(reader, reader.term(sides[0], atom.at), sides[1], signs[0])
            events += [as_event(s) for s in said if isinstance(s, Relation)]
        elif signs:
            events.append(event(reader, piece, atom.at))
    return _EXTREMES[atom.text](tuple(variables), (body, *events))


def _many(reader: Reader, pieces: list[Row], body: Term) -> Row:
    """A text's variables, unless they are numbers or one vector."""
    scope = reader.scope
    subjects = (split(piece, {*COMPARISONS, "∈"})[0][0] for piece in pieces)
    names = tuple(row[0] for row in subjects if len(row) == 1 and row[0].kind == "name")
    wholes = {whole_name(name) for name in names}
    arrays = {name for name in wholes if name.bold or name in scope.arrays}
    parts = {part.name for part in body.walk() if isinstance(part, Entry | Apply)}
    is_many = (
        any(name.base.isupper() or len(wholes) > 1 for name in arrays)
        or not parts.isdisjoint(stem(name) for name in names if whole_name(name) not in arrays)
        or any(label(piece) == "…" for piece in pieces)
    )
    return names * (is_many and "text" in scope.habits)


def _cases(reader: Reader, table: Atom) -> Term:
    args: list[Term] = []
    lines = cells(table)
    for line in lines:
        row = tuple(atom for cell in line if cell for atom in (*cell, table.beside("sign", "if")))
        cut = next(k for k, atom in enumerate(row) if atom.sign in ("if", "else", ",", r"\quad"))
        when = tuple(atom for atom in row[cut:] if atom.sign not in ("if", r"\quad"))
        when = when[1:] if label(when[:1]) == "," else when
        args.append(reader.term(row[:cut], table.at))
        if label(when) != "else" or line is not lines[-1]:
            args.append(event(reader, when, row[cut].at))
    if len(args) < 2 or not table.plain:
        raise Unreadable("write each case as a value, &, and its condition", table.at)
    match args:
        case [first, Call("=" | "≠" as sign, pair), second, *last] if _is_split(
            sign, pair, last, reader
        ):
            same, apart = (first, second) if sign == "=" else (second, first)
            delta = Call("delta", pair)
            return add(mul(same, delta), mul(apart, sub(ONE, delta)))
    return Call("cases", tuple(args))


def _is_split(sign: str, pair: tuple[Term, ...], last: list[Term], reader: Reader) -> bool:
    """Whether the cases are i = j and i ≠ j."""
    other = "=" if sign == "≠" else "≠"
    is_rows = all(isinstance(side, Sym) and side.name in reader.scope.indices for side in pair)
    return is_rows and last in ([], [Call(other, pair)], [Call(other, pair[::-1])])


def between(reader: Reader, body: Term, atom: Atom) -> Term:
    """`[F]_a^b` or `F|_{x=a}^b`."""
    sides = split(atom.below, "=")[0]
    lower, upper = _end(reader, atom.below), _end(reader, atom.above)
    names = body.free - lower.free - upper.free
    candidates = names & reader.scope.integrated or (
        names if len(names) == 1 else names & VARIABLES
    )
    if not sides[1:] and len(candidates) != 1:
        raise Unreadable("write the variable below, as in |_{x=a}^b", atom.at)
    variable = _variable(reader, sides[0], atom.at) if sides[1:] else min(candidates, key=str)
    return sub(
        *(
            Limit((variable,), (body,), (end, ZERO))
            if INFINITY in end.walk()
            else At(body, (variable,), (end,))
            for end in (upper, lower)
        )
    )

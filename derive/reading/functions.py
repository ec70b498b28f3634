"""Built-in functions, the user's own, and names that only look like one."""

from dataclasses import replace
from typing import TYPE_CHECKING

from derive.reading.arithmetic import product
from derive.reading.atoms import Atom, Row, split
from derive.reading.heads import statistic
from derive.reading.limits import MAX_DEPTH, Unreadable
from derive.reading.names import named
from derive.reading.subscripts import dissect, label, whole_name
from derive.reading.vocabulary import ADVICE, STATISTICS
from derive.reading.words import undefined_function
from derive.terms import (
    FUNCTIONS,
    Apply,
    At,
    Call,
    Definition,
    Derivative,
    Sym,
    Term,
    number,
)

if TYPE_CHECKING:
    from derive.reading.expressions import Reader


def read_function(reader: "Reader", row: Row, k: int) -> tuple[Term, int]:
    """A function takes its bracket, or else the factors up to a function, sum or operator."""
    atom, name, above = row[k], row[k].text, row[k].above
    if label(above) == "-1":
        name, above = "arc" + name, ()
    if (name not in FUNCTIONS and name != "lg") or atom.mark or (atom.below and name != "log"):
        raise Unreadable(f"{atom.text} is not read with this script", atom.at)
    inner, k = reader.deeper(atom.at), k + 1
    group = row[k] if k < len(row) and row[k].is_bracket else None
    if group:
        values = [reader.term(piece, group.at) for piece in split(group.parts[0], (",",))[0]]
        k += 1
    else:
        factors: list[Term] = []
        while not factors or reader.continues(row, k):
            if factors:
                reader.check_side_by_side(row[k - 1], row[k])
            value, k = inner.factor(row, k, tight=True)
            factors.append(value)
        values = [product(factors)]
    if (len(values) > 1) != (name in ("max", "min")) or len(values) > MAX_DEPTH:
        raise Unreadable(f"{name} has the wrong number of arguments", atom.at)
    if name in ("log", "lg"):
        base = reader.term(atom.below) if atom.below else reader.scope.log_base
        name, values = "log", [values[0], number(10) if name == "lg" else base]
    value = Call(name, tuple(values[:2]))
    for other in values[2:]:
        value = Call(name, (value, other))
    value = reader.power(value, above)
    return reader.raised(value, group) if group else value, k


def read_name(reader: "Reader", row: Row, k: int) -> tuple[Term, int]:
    """A name, or a function of the user's with its arguments."""
    atom, scope = row[k], reader.scope
    name, after = whole_name(atom), row[k + 1] if k + 1 < len(row) else None
    group = after if after and after.is_bracket else None
    if group and statistic(atom, group) in scope.defined and name not in scope.functions:
        return reader.power(reader.raised(statistic(atom, group), group), atom.above), k + 2
    plain = replace(name, sup=name.sup.rstrip("'")) if name not in scope.defined else name
    if plain in scope.functions and (group or plain != name):
        return _applied(reader, atom, plain, group), k + 1 + bool(group)
    if plain != name and isinstance(found := scope.definitions.get(plain), Definition):
        variable = _variable_of(found, atom)
        slope = Derivative(plain, (variable,) * (len(name.sup) - len(plain.sup)), partial=False)
        if group:
            return reader.raised(
                At(slope, (variable,), (reader.term(group.parts[0]),)), group
            ), k + 2
        return reader.power(slope, atom.above), k + 1
    if after and (group or after.text[0] == "[") and _looks_like_function(reader, atom, after):
        if name.base == "E" or name.base.lower() in STATISTICS:
            raise Unreadable(ADVICE[r"\mathbb"], atom.at)
        raise undefined_function(name, atom.at)
    value, power = named(atom, scope, reader.row, replace(reader, row=None).term)
    return reader.power(value, power), k + 1


def _looks_like_function(reader: "Reader", atom: Atom, after: Atom) -> bool:
    name = whole_name(atom)
    word = len(name.base) > 1 and name.base.isascii() and name.base.isalpha()
    if name in reader.scope.seen | reader.scope.defined or dissect(atom, reader.scope)[1]:
        return False
    if after.kind == "name":
        return name.base in ("E", "P") and not name.sub
    return word or "'" in name.sup or (name.base in "fgEP" and not (name.sub or atom.above))


def _variable_of(definition: Definition, atom: Atom) -> Sym:
    """What the prime of `y'` differentiates by."""
    free = definition.body.free
    usual = free if len(free) == 1 else free & {Sym("x"), Sym("t")}
    if len(usual) != 1 or not isinstance(definition.head, Sym):
        raise Unreadable("write the variable of this derivative, as in dy/dx", atom.at)
    return next(iter(usual))


def _applied(reader: "Reader", atom: Atom, name: Sym, group: Atom | None) -> Term:
    parameters = reader.scope.functions[name]
    pieces = split(group.parts[0], (",",))[0] if group else []
    values = tuple([reader.term(piece, atom.end) for piece in pieces]) or parameters
    order = len(atom.mark) - len(name.sup)
    if len(values) != len(parameters) or (order and len(parameters) > 1):
        shown = Apply(name, parameters)
        raise Unreadable(f"this does not fit the function {shown}", atom.at)
    if label(atom.above).startswith(("-", "(")):
        raise Unreadable("this could be a power, an inverse or a derivative", atom.above[0].at)
    value: Term = Apply(name, values)
    if order:
        value = Derivative(Apply(name, parameters), parameters * order, partial=False)
        value = value if values == parameters else At(value, parameters, values)
    value = reader.power(value, atom.above)
    return reader.raised(value, group) if group else value

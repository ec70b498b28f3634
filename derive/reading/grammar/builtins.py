"""The functions that need no definition, and how far each reaches."""

from collections.abc import Callable
from itertools import pairwise

from derive.reading.copying import replace
from derive.reading.grammar.dots import elided
from derive.reading.grammar.extremes import Greatest, Least
from derive.reading.grammar.matrices import as_table, is_tuple, read_table, with_commas
from derive.reading.grammar.reader import Reader, product
from derive.reading.limits import MAX_DEPTH, Unreadable
from derive.reading.names.subscripts import whole_name
from derive.reading.syntax.atoms import Atom, Row, label, split
from derive.reading.vocabulary import THIN, TIMES
from derive.terms import (
    FUNCTIONS,
    ONE,
    TWO,
    Apply,
    Call,
    Div,
    E,
    Neg,
    Pow,
    Term,
    add,
    call,
    number,
    sub,
)

_DERIVED: dict[str, Callable[[Term], Term]] = {
    "lg": lambda x: call("log", x, number(10)),
    "lb": lambda x: call("log", x, TWO),
    "erfc": lambda x: sub(ONE, call("erf", x)),
    "sigmoid": lambda x: Div(ONE, add(ONE, Pow(E, Neg(x)))),
    "logit": lambda x: call("ln", Div(x, sub(ONE, x))),
    "det": lambda x: call("det", x),
    "trace": lambda x: call("trace", x),
    "diag": lambda x: call("diag", x),
    "coth": lambda x: Div(ONE, call("tanh", x)),
    "sech": lambda x: Div(ONE, call("cosh", x)),
    "csch": lambda x: Div(ONE, call("sinh", x)),
    "arcsinh": lambda x: call("ln", add(x, call("sqrt", add(Pow(x, TWO), ONE)))),
    "arccosh": lambda x: call("ln", add(x, call("sqrt", sub(Pow(x, TWO), ONE)))),
    "arctanh": lambda x: Div(call("ln", Div(add(ONE, x), sub(ONE, x))), TWO),
}
_LOGARITHMS = {"ln", "log", "lg"}
_OF_ANGLES = {"sin", "cos", "tan", "cot", "sec", "csc"}


def read_function(reader: Reader, row: Row, k: int) -> tuple[Term, int]:
    """A function takes its bracket, or else the factors up to a function, sum or operator."""
    atom, name, above = row[k], row[k].text, row[k].above
    if label(above) == "-1":
        name, above = "arc" + name, ()
    is_known = name in FUNCTIONS or name in _DERIVED
    if not is_known or atom.mark or (atom.below and name != "log"):
        raise Unreadable(f"{atom.text} is not read with this script", atom.at)
    reader = replace(reader, angle=True) if name in _OF_ANGLES else reader
    inner, k = reader.deeper(atom.at), k + 1
    group = row[k] if k < len(row) and row[k].is_bracket else None
    if group and name == "diag" and is_tuple(group):
        values, k = [read_table(inner, as_table(group, upright=True))], k + 1
    elif group and name in ("max", "min") and "…" in label(group.parts[0]):
        return reader.raised(_extreme(inner, atom, group), group), k + 1
    elif group and not is_tuple(group) and _takes_power(reader, atom, group):
        values, group, k = [inner.enclosed(group)], None, k + 1
    elif group:
        values = list(reader.listed(group))
        k += 1
    else:
        start, factors = k, list[Term]()
        while not factors or (reader.continues(row, k) and not reader.starts_moment(row, k)):
            after_name = bool(factors) and row[k].is_bracket and row[k - 1].kind == "name"
            second = after_name and reader.scope.choices.second("argument", atom.text, at=atom.at)
            if after_name and second != (name in _OF_ANGLES):
                break  # sin x (1 + cos x)
            is_weight = len(factors) == 1 and name in _LOGARITHMS and row[k - 1].is_bracket
            is_weight = (
                is_weight and "text" in reader.scope.habits and isinstance(factors[0], Apply)
            )
            if is_weight and reader.scope.choices.second("argument", atom.text):
                break  # log p(x) q(x)
            if factors:
                reader.check_side_by_side(row[k - 1], row[k])
            value, k = inner.factor(row, k, tight=True)
            factors.append(value)
        _check_end(atom, row[start:k], row[k : k + 2])
        is_slashed = k + 1 < len(row) and row[k].sign == "/" and name in (*_LOGARITHMS, "exp")
        if is_slashed and reader.scope.choices.second("quotient", atom.text):
            divisor, k = inner.factor(row, k + 1, tight=True)
            factors = [Div(product(factors), divisor)]
        if name in _LOGARITHMS and _takes_exponential(reader, row, k):
            factors, k = [*factors, inner.signed(row[k + bool(row[k].sign) :], atom.at)], len(row)
        values = [product(factors)]
    if (len(values) > 1) != (name in ("max", "min")) or len(values) > MAX_DEPTH:
        raise Unreadable(f"{name} has the wrong number of arguments", atom.at)
    if name in _OF_ANGLES and any(s.sup == "∘" for s in values[0].free):
        raise Unreadable("only a number can be in degrees: write the angle in radians", atom.at)
    if name == "log":
        values.append(reader.term(atom.below) if atom.below else reader.scope.log_base)
    name = "lb" if name == "lg" and reader.scope.choices.second("binary") else name
    value = _DERIVED[name](values[0]) if name in _DERIVED else Call(name, tuple(values[:2]))
    for other in values[2:]:
        value = Call(name, (value, other))
    value = reader.power(value, above)
    return reader.raised(value, group) if group else value, k


def _extreme(reader: Reader, function: Atom, group: Atom) -> Term:
    """`max(x_1, …, x_n)`."""
    items = split(with_commas(group.parts[0]), ",")[0]
    if reader.scope.extremes and len(items) > 2 and label(items[-2]) == "…" and not function.above:
        *before, last = (reader.term(item, group.at) for item in (*items[:-2], items[-1]))
        taken, over, body = elided(before, last, group.at)
        if taken == len(before):
            return (Greatest if function.text == "max" else Least)(over, body)
    raise Unreadable(f"write this as \\{function.text}_i x_i, in a lone claim", group.at)


def _takes_exponential(reader: Reader, row: Row, k: int) -> bool:
    """Whether it is like a text's `log c exp(u)`, which is the logarithm of a density."""
    rest = row[k + (label(row[k : k + 1]) in TIMES) :]
    is_like = rest and rest[0].text in ("exp", "∏") and "text" in reader.scope.habits
    return bool(is_like) and not reader.scope.choices.second("argument", "log")


def _takes_power(reader: Reader, function: Atom, group: Atom) -> bool:
    """`ln(x)²` is a square, but a bracket that the power needs too could belong to either."""
    is_lone = len(group.parts[0]) == 1 and group.parts[0][0].kind in ("name", "number")
    if not group.above or function.text not in (*_LOGARITHMS, "trace"):
        return False
    if is_lone and (label(group.above) == "2" or function.text == "trace"):
        return False
    return not reader.scope.choices.second("power", function.text, at=group.at)


def _check_end(function: Atom, argument: Row, after: Row) -> None:
    """Refuse `cos θ\\,r`, `log2(8)`, `ln 1/x`, `ln I_0/I` and `sin π/2`."""
    first, *rest = argument
    unclear = any(b.spaced >= THIN and a.kind == "name" for a, b in pairwise(argument))
    if function.text == "log" and first.text in ("2", "10") and rest and not function.below:
        unclear |= rest[0].is_bracket
    if len(after) == 2 and after[0].sign == "/":
        top, bottom = argument[-1], after[1]
        if function.text in _OF_ANGLES:
            unclear |= bottom.kind == "number" or any(a.text == "π" for a in argument)
        else:
            alike = top.kind == "name" and top.text == bottom.text
            unclear |= label(argument) == "1" or (alike and whole_name(top) != whole_name(bottom))
    if unclear:
        raise Unreadable(f"put brackets round all that {function.text} takes", function.at)

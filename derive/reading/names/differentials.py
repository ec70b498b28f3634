"""The spellings of a derivative: `∂S/∂a`, `\\frac{d^2}{dx^2}`, `∂_a` and `∇_w`."""

from typing import NamedTuple

from derive.reading.copying import replace
from derive.reading.limits import MAX_DEPTH, Unreadable
from derive.reading.syntax.atoms import Atom, Row, label
from derive.reading.syntax.reaches import unjoined


class Differential(NamedTuple):
    """`body` is empty for an operator, which acts on what follows. `size` counts its atoms."""

    body: Row
    variables: Row
    partial: bool
    size: int


def differential(row: Row, k: int) -> Differential | None:
    """The derivative that starts at `k`, if one does."""
    atom = row[k]
    if atom.text == r"\frac" and not atom.below:
        top, bottom = map(unjoined, atom.parts)
        if all(len(part) == 2 and label(part[:1]) == "δ" for part in (top, bottom)):
            raise Unreadable("write \\partial for a derivative, or \\cdot for a product", atom.at)
        if label(top[:1]) == "∂" and [a.kind for a in bottom] == ["name"]:  # its ∂ has been lost
            bottom = top[0], *bottom
        if top and bottom and _is_d(top[0]) and _is_d(bottom[0]):
            bottom = _by_a_function(bottom)
            variables, size = _variables(bottom)
            if size == len(bottom):
                return _ordered(top[0], top[1:], variables, 1)
    elif atom.sign in ("∂", "∇") and atom.below:
        variables = tuple(part for part in atom.below if part.sign != ",")
        if atom.sign == "∇" and len(variables) > 1 and label(variables[:1]) != label(variables[1:]):
            raise Unreadable("take a gradient by one name: a vector, if need be", atom.at)
        order = atom if atom.above else replace(atom, above=_numeral(len(variables), atom))
        return _ordered(order, (), variables, 1)
    elif atom.sign == "∇":
        return Differential((), (), True, 1)
    elif _is_d(atom):
        for slash in range(k + 1, min(k + 5, len(row) - 2)):
            body = row[k + 1 : slash]
            if row[slash].sign == "/" and _is_d(row[slash + 1]) and _is_one_thing(body):
                variables, size = _variables(row[slash + 1 : slash + 1 + 2 * MAX_DEPTH])
                if not variables and (bottom := row[slash + 1 : slash + 4])[-1].is_operand:
                    variables, size = _variables(_by_a_function(bottom))[0], len(bottom)
                if variables:
                    return _ordered(atom, body, variables, slash + 1 + size - k)
    return None


def _is_d(atom: Atom) -> bool:
    return atom.text in ("d", "∂") and not (atom.below or atom.accent or atom.mark)


def _is_one_thing(body: Row) -> bool:
    rest = body[1:] if body and body[0].kind == "function" else body
    is_call = len(rest) == 2 and rest[1].is_bracket
    return not any(a.sign for a in body) and (len(rest) < 2 or is_call)


def _by_a_function(bottom: Row) -> Row:
    """`d ln x` as `d(ln x)`."""
    if len(bottom) > 2 and bottom[1].kind == "function":
        return bottom[0], Atom("group", "(", bottom[1].at, bottom[-1].end, parts=(bottom[1:],))
    return bottom


def _variables(row: Row) -> tuple[Row, int]:
    """The variables of `∂a ∂b`, and how many atoms they take."""
    k = 0
    while k + 1 < len(row) and _is_d(row[k]) and not row[k].above:
        if row[k + 1].kind != "name" and row[k + 1].text not in "([":
            break
        k += 2
    return row[1:k:2], k


def _numeral(value: int, near: Atom) -> Row:
    return (Atom("number", str(value), near.at, near.end),)


def _is_marked(variable: Atom) -> bool:
    """Whether what is raised is a transpose or a label, and no order."""
    return variable.transposed or label(variable.above)[:1] in ("(", "[")


def _ordered(d: Atom, body: Row, variables: Row, size: int) -> Differential:
    """A power below repeats its variable, unless the order above shows that it is a σ²."""
    order = label(d.above) or "1"
    powers = ["1" if _is_marked(v) else label(v.above) or "1" for v in variables]
    if not all(power.isdecimal() and 0 < int(power) <= MAX_DEPTH for power in (order, *powers)):
        raise Unreadable(f"the order of a derivative is a number up to {MAX_DEPTH}", d.at)
    if int(order) == sum(map(int, powers)):
        pairs = zip(variables, powers, strict=True)
        variables = tuple(
            replace(v, above=v.above * _is_marked(v))
            for v, power in pairs
            for _ in range(int(power))
        )
    elif d.below and len(variables) == 1:
        variables *= int(order)
    elif int(order) != len(variables):
        raise Unreadable("the order above does not match the variables below", d.at)
    return Differential(body, variables, d.text != "d", size)

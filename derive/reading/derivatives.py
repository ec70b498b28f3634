"""The spellings of a derivative: `∂S/∂a`, `\\frac{d^2}{dx^2}`, `∂_a` and `∇_w`."""

from dataclasses import replace
from typing import NamedTuple

from derive.reading.atoms import Atom, Row
from derive.reading.limits import MAX_DEPTH, Unreadable
from derive.reading.subscripts import label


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
        top, bottom = map(_unjoined, atom.parts)
        if top and bottom and _is_d(top[0]) and _is_d(bottom[0]):
            variables, size = _variables(bottom)
            if size == len(bottom):
                return _ordered(top[0], top[1:], variables, 1)
    elif atom.sign in ("∂", "∇") and atom.below:
        variables = tuple(part for part in atom.below if part.sign != ",")
        if atom.sign == "∇" and (len(variables) > 1 or atom.above):
            raise Unreadable("a gradient is a vector: write each derivative", atom.at)
        order = atom if atom.above else replace(atom, above=_numeral(len(variables), atom))
        return _ordered(order, (), variables, 1)
    elif _is_d(atom):
        for slash in range(k + 1, min(k + 4, len(row) - 2)):
            body = row[k + 1 : slash]
            if row[slash].sign == "/" and _is_d(row[slash + 1]) and _is_one_thing(body):
                variables, size = _variables(row[slash + 1 : slash + 1 + 2 * MAX_DEPTH])
                if variables:
                    return _ordered(atom, body, variables, slash + 1 + size - k)
    return None


def _is_d(atom: Atom) -> bool:
    return atom.text in ("d", "∂") and not (atom.below or atom.accent or atom.mark)


def _is_one_thing(body: Row) -> bool:
    return not any(a.sign for a in body) and (len(body) < 2 or body[1].is_bracket)


def _unjoined(row: Row) -> Row:
    """`\\mathrm{dx}` as d and x."""
    if row and row[0].upright and len(row[0].text) == 2 and row[0].text[0] == "d":
        d = Atom("name", "d", row[0].at, row[0].at, upright=True)
        return (d, replace(row[0], text=row[0].text[1]), *row[1:])
    return row


def _variables(row: Row) -> tuple[Row, int]:
    """The variables of `∂a ∂b`, and how many atoms they take."""
    k = 0
    while k + 1 < len(row) and _is_d(row[k]) and not row[k].above:
        if row[k + 1].kind != "name" and row[k + 1].text != "(":
            break
        k += 2
    return row[1:k:2], k


def _numeral(value: int, near: Atom) -> Row:
    return (Atom("number", str(value), near.at, near.end),)


def _ordered(d: Atom, body: Row, variables: Row, size: int) -> Differential:
    """A power below repeats its variable, unless the order above shows that it is a σ²."""
    order = label(d.above) or "1"
    powers = [label(variable.above) or "1" for variable in variables]
    if not all(power.isdecimal() and 0 < int(power) <= MAX_DEPTH for power in (order, *powers)):
        raise Unreadable(f"the order of a derivative is a number up to {MAX_DEPTH}", d.at)
    if int(order) == sum(map(int, powers)):
        pairs = zip(variables, powers, strict=True)
        variables = tuple(replace(v, above=()) for v, power in pairs for _ in range(int(power)))
    elif d.below and len(variables) == 1:
        variables *= int(order)
    elif int(order) != len(variables):
        raise Unreadable("the order above does not match the variables below", d.at)
    return Differential(body, variables, d.text != "d", size)

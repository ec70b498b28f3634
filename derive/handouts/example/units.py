"""The units of the parameters, from those in the headers of the columns."""

import re
from collections.abc import Mapping
from typing import Any
from unicodedata import digit

import sympy

from derive.leastsq.model import Model
from derive.terms import Add, Call, Div, Mul, Neg, Pow, Sym, Term, constant, text

_POWERS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


def units_of(model: Model, headers: Mapping[str, str]) -> dict[Term, str]:
    """For each parameter whose unit follows from the columns' units, which go by plain name."""
    given = {
        c: _read(headers[c.name]) if headers.get(c.name) else sympy.Dummy() for c in model.columns
    }
    unknown = {name: sympy.Dummy() for name in (*model.parameters, *model.known)}
    equal: list[Any] = []

    def exponents(term: Term) -> Any:
        """The logarithm of the term's unit, so that the rules for units are linear equations."""
        if isinstance(term, Sym):
            return (given | unknown)[term]
        parts = [exponents(child) for child in term.children]
        match term:
            case Add() | Neg() | Call("abs" | "max" | "min"):
                equal.extend(part - parts[0] for part in parts)
                return parts[0]
            case Mul():
                return sum(parts)
            case Div():
                return parts[0] - parts[1]
            case Call("sqrt"):
                return parts[0] / 2
            case Pow(_, exponent) if (degree := constant(exponent)) is not None:
                return parts[0] * sympy.Rational(degree)
            case Pow() | Call("root"):
                equal.append(parts[1])
                return parts[0] and unknown.setdefault(Sym(text(term)), sympy.Dummy())
            case Call(name) if name not in ("ln", "log") and term.free - given.keys():
                equal.extend(parts)
        return sympy.S.Zero

    equal.append(exponents(model.response) - exponents(model.formula))
    return {
        parameter: _written(value.as_coefficients_dict())
        for solution in sympy.linsolve(equal, list(unknown.values()))
        for parameter, value in zip(model.parameters, solution, strict=False)
        if value and not value.atoms(sympy.Dummy)
    }


def _read(unit: str) -> Any:
    """`m/s²` has two parts, which may cancel against others. Anything stranger is one whole."""
    part = r"([^\W\d²³]+)\^?([2²3³]?)"
    if not (match := re.fullmatch(rf"{part}(?: ?/ ?{part})?", unit)):
        return sympy.Symbol(unit)
    top, up, bottom, down = match.groups()
    under = sympy.Symbol(bottom) * digit(down or "1") if bottom else 0
    return sympy.Symbol(top) * digit(up or "1") - under


def _written(powers: Mapping[Any, Any]) -> str:
    """`m/s²`, `1/bar`, or `mmol/(bar·g)`."""

    def factor(unit: str, power: Any) -> str:
        alone = len(powers) == 1 and powers[sympy.Symbol(unit)] == 1
        base = unit if alone or re.fullmatch(r"[^\W\d²³]+|°.|%", unit) else f"({unit})"
        if power == 1:
            return base
        return base + (str(power).translate(_POWERS) if power.is_integer else f"^({power})")

    ordered = sorted(powers.items(), key=lambda item: item[0].name)
    top, bottom = ([factor(u.name, s * k) for u, k in ordered if s * k > 0] for s in (1, -1))
    under = "·".join(bottom) if len(bottom) < 2 else f"({'·'.join(bottom)})"
    return ("·".join(top) or "1") + (f"/{under}" if under else "")

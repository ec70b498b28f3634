"""Integrals, limits, series and extremes, and how they print."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, TypeVar

from derive.terms import chance
from derive.terms.building import standing, substitute
from derive.terms.nodes import (
    INFINITY,
    ONE,
    ZERO,
    Add,
    Bound,
    Call,
    Neg,
    Partial,
    Printed,
    Sym,
    Term,
)
from derive.terms.statements import Relation

if TYPE_CHECKING:
    from derive.terms.printing import Notation


WORDS = "exists", "does not exist", "converges", "diverges"
B = TypeVar("B", bound=Bound)


class Integral(Bound):
    """`Integral((x,), (body,), (lower, upper))`. An end may be `INFINITY`, or its `Neg`."""


class Limit(Bound):
    """`Limit((x,), (body,), (target, side))`. The side is 1 from above, −1 from below, or 0."""


class Series(Bound):
    """`Series((k,), (body,), (first,))`: the sum from the first whole number on, without end."""


class Extremum(Bound):
    """`Minimum(variables, (body, *events))`, over the values at which the events hold."""


class Minimum(Extremum):
    """The least value."""


class Maximum(Extremum):
    """The greatest value."""


class ArgMin(Extremum):
    """The only minimiser: a column, for several variables. A core term has one entry as `outer`."""

    is_point = True


class ArgMax(Extremum):
    """The only maximiser."""

    is_point = True


def infinite(end: Term) -> int:
    """1 for ∞, −1 for −∞, and 0 for anything else."""
    return -infinite(end.arg) if isinstance(end, Neg) else int(end == INFINITY)


def exists(term: Term) -> Relation:
    """The condition that an integral, a series or a limit converges, or an extreme is attained."""
    if isinstance(term, Extremum) and term.outer:
        term = replace(term, outer=(ONE,))  # a point's entries exist together
    return Relation(Call("exists", (term,)), ">", ZERO)


def with_body(term: B, body: Term) -> B:
    return replace(term, inner=(body, *term.inner[1:]))


def shaped(term: Bound, letters: tuple[Sym, ...]) -> list[Term]:
    """The letters in the shapes of its variables: an extreme may be over a vector."""
    pairs = zip(term.variables, letters, strict=True)
    return [standing(Add(term.inner), x, letter) for x, letter in pairs]


def renamed(term: B, letters: tuple[Sym, ...]) -> B:
    """The same in other letters, which must not be free in it."""
    values = dict(zip(term.variables, shaped(term, letters), strict=True))
    return replace(term, variables=letters, inner=tuple(substitute(t, values) for t in term.inner))


def drawn(draw: Notation, item: Printed) -> str:
    match item:
        case Integral((x,), (body,), (lower, upper)):
            sign = draw.big("∫", draw(lower), draw(upper))
            return draw.row([sign, _operand(draw, body), _differential(draw, x)])
        case Call("antiderivative", (body, x)):
            return draw.row([draw.operator("∫"), _operand(draw, body), _differential(draw, x)])
        case Limit((x,), (body,), (target, side)):
            mark = "" if side == ZERO else draw.operator("+" if side == ONE else "−")
            below = draw.row([draw(x), draw.operator("→"), draw.scripts(draw(target), above=mark)])
            return draw.row([draw.scripts(draw.function("lim"), below), _operand(draw, body)])
        case Series((k,), (body,), (first,)):
            sign = draw.big("Σ", draw(Relation(k, "=", first)), draw(INFINITY))
            return draw.row([sign, _operand(draw, body)])
        case Extremum(variables, (body, *events)):
            name = draw.function("min" if isinstance(item, Minimum | ArgMin) else "max")
            below = draw.listed([*variables, *(Relation(event, "=", ONE) for event in events)])
            arg = [draw.function("arg")] if isinstance(item, ArgMin | ArgMax) else []
            whole = draw.row([*arg, draw.scripts(name, below), _operand(draw, body)])
            return draw.scripts(draw.fenced(whole), draw(*item.outer)) if item.outer else whole
        case Partial(name, args, by, subscripts) if subscripts:
            whole = draw.fenced(draw(Partial(name, item.own, by)))
            return draw.scripts(whole, draw.listed(args[-subscripts:]))
        case Partial(name, args, by):
            if len(args) == 1:
                head = [draw(replace(name, sup=name.sup + "'" * len(by)))]
            else:
                head = [draw.scripts(draw.operator("∂"), draw.numeral(str(k + 1))) for k in by]
                head.append(draw(name))
            return draw.row([draw.row(head), draw.fenced(draw.listed(args))])
        case Relation(Call("exists", (term,)), op, _):
            words = WORDS[2 * isinstance(term, Integral | Series) + (op != ">")]
            return draw.row([draw(term), draw.function(words)])
        case Call("exists", (term,)):
            return draw.row([draw.function("exists"), draw.fenced(draw(term))])
        case Call("Gamma", (arg,)):
            return draw.row([draw.letters("Γ"), draw.fenced(draw(arg))])
        case Call("cases", args):
            whens = [draw.row([draw.function("if"), chance.event(draw, e)]) for e in args[1::2]]
            whens.append(draw.function("otherwise"))
            rows = [[draw(value), when] for value, when in zip(args[::2], whens, strict=False)]
            return draw.fenced(draw.array(rows), "{.", tall=True)
    raise TypeError(f"cannot print {type(item).__name__}")


def _operand(draw: Notation, body: Term) -> str:
    return draw.bracketed(body) if isinstance(body, Add | Neg) else draw(body)


def _differential(draw: Notation, variable: Term) -> str:
    return draw.differential(draw.letters("d"), draw(variable))

"""What is random, and how laws, events and moments print."""

from __future__ import annotations

from functools import lru_cache
from typing import TYPE_CHECKING

from derive.terms.nodes import Apply, Call, Div, Entry, Matrix, Printed, Sum, Sym, Term
from derive.terms.operators import OPERATORS
from derive.terms.statements import Independent, Law

if TYPE_CHECKING:
    from derive.terms.printing import Notation


def is_moment(term: Term) -> bool:
    """Whether it is an expectation, variance, covariance, correlation or probability."""
    return isinstance(term, Call) and OPERATORS[term.name].topic == "chance"


def conditions(moment: Call) -> tuple[Term, ...]:
    """What stands after a moment's bar."""
    return moment.args[OPERATORS[moment.name].arity :]


def is_event(term: Term) -> bool:
    return isinstance(term, Call) and OPERATORS[term.name].topic == "events"


@lru_cache(maxsize=1 << 14)
def is_random(term: Term) -> bool:
    """Whether its value may depend on the outcome.

    >>> X = Sym("X", random=True)
    >>> is_random(X), is_random(Call("E", (X,))), is_random(Call("E", (X, X)))
    (True, False, True)
    """
    if not any(name.random for name in term.free):
        return False
    if isinstance(term, Call) and is_moment(term):
        return any(is_random(given) and not is_event(given) for given in conditions(term))
    own = term.name if isinstance(term, Entry | Apply | Matrix) else term
    return (isinstance(own, Sym) and own.random) or any(map(is_random, term.children))


def event(draw: Notation, term: Term) -> str:
    """An event as the statement that it holds. Any other term is drawn as it is."""
    match term:
        case Call("whole", (body,)):
            return draw.row([draw(body), draw.operator("∈"), draw.letters("ℤ")])
        case Call("and" | "or" as word, parts):
            left, right = (
                draw.fenced(event(draw, p)) if p.label in {"and", "or"} - {word} else event(draw, p)
                for p in parts
            )
            return draw.row([left, draw.function(word), right])
        case Call(sign, sides) if OPERATORS[sign].topic == "events":
            return draw.row([draw(sides[0]), draw.operator(sign), draw(sides[1])])
    return draw(term)


def drawn(draw: Notation, item: Printed) -> str:
    match item:
        case Law(subject, name, parameters, _, conditions):
            law = draw.row([draw.function(name), draw.fenced(draw.listed(parameters))])
            return draw.row([_given(draw, draw(subject), conditions), draw.operator("∼"), law])
        case Independent(subjects, _, identical):
            word = draw.function("i.i.d." if identical else "independent")
            return draw.row([draw.listed(subjects), word])
        case Call(name) if OPERATORS[name].topic == "events":
            return draw.row([draw.bold(draw.numeral("1")), draw.fenced(event(draw, item), "{}")])
        case Call(name, args):
            own = OPERATORS[name].arity
            inside = event(draw, args[0]) if name == "P" else draw.listed(args[:own])
            tall = any(isinstance(part, Sum | Div) for part in item.walk())
            fence = "[]" if name == "E" else "()"
            fenced = draw.fenced(_given(draw, inside, args[own:]), fence, tall)
            return draw.row([draw.function(name), fenced])
    raise TypeError(f"cannot print {type(item).__name__}")


def _given(draw: Notation, subject: str, conditions: tuple[Term, ...]) -> str:
    pieces = [p for c in conditions for p in (draw.operator(","), event(draw, c))][1:]
    return draw.row([subject, draw.operator("∣"), *pieces]) if pieces else subject

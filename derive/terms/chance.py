"""Laws and independence, and how they, events and moments print."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from derive.terms.nodes import Call, Printed, Range, Sym, Term
from derive.terms.operators import OPERATORS
from derive.terms.statements import Statement

if TYPE_CHECKING:
    from derive.terms.printing import Notation


@dataclass(frozen=True)
class Law(Statement):
    """`subject ~ name(parameters)`, in each of the rows, and given the conditions.

    The names are N (mean, variance), Bernoulli, Binomial, Poisson, Uniform, Exponential (rate)
    and ChiSquared.
    """

    subject: Term
    name: str
    parameters: tuple[Term, ...]
    rows: tuple[Range, ...] = ()
    conditions: tuple[Term, ...] = ()

    @property
    def terms(self) -> tuple[Term, ...]:
        return self.subject, *self.parameters, *self.conditions

    @property
    def free(self) -> frozenset[Sym]:
        return _free(self.terms, self.rows)


@dataclass(frozen=True)
class Independent(Statement):
    """The subjects, in all of the rows, are mutually independent, and perhaps alike in law."""

    subjects: tuple[Term, ...]
    rows: tuple[Range, ...] = ()
    identical: bool = False

    @property
    def terms(self) -> tuple[Term, ...]:
        return self.subjects

    @property
    def free(self) -> frozenset[Sym]:
        return _free(self.terms, self.rows)


def _free(terms: tuple[Term, ...], rows: tuple[Range, ...]) -> frozenset[Sym]:
    ends = (end for row in rows for end in (row.lower, row.upper))
    names = frozenset[Sym]().union(*(term.free for term in (*terms, *ends)))
    return names.difference(row.index for row in rows)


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
            fenced = draw.fenced(_given(draw, inside, args[own:]), "[]" if name == "E" else "()")
            return draw.row([draw.function(name), fenced])
    raise TypeError(f"cannot print {type(item).__name__}")


def _given(draw: Notation, subject: str, conditions: tuple[Term, ...]) -> str:
    pieces = [p for c in conditions for p in (draw.operator(","), event(draw, c))][1:]
    return draw.row([subject, draw.operator("∣"), *pieces]) if pieces else subject

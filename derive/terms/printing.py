"""Where brackets, dots and signs go. A notation says only how each piece is drawn.

The rules mirror the reader's, so that what is printed reads back as the same term.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest

from derive.terms import analysis, chance, matrices
from derive.terms.building import factors, number, rewrite, summands
from derive.terms.names import FUNCTION_LETTERS
from derive.terms.nodes import (
    LOG_BASE,
    ONE,
    ZERO,
    Add,
    Apply,
    At,
    Binder,
    Block,
    Bound,
    Call,
    Const,
    Derivative,
    Div,
    Entry,
    Matrix,
    Mean,
    Mul,
    Neg,
    Num,
    Partial,
    Pow,
    Printed,
    Product,
    Range,
    Stack,
    Sum,
    Sym,
    Term,
)
from derive.terms.operators import FUNCTIONS, OPERATORS
from derive.terms.statements import Data, Declaration, Definition, Independent, Law, Relation

_CLOSED = {"sqrt", "root", "abs", "binom", "delta"}  # drawn with their own fences
_BRACKETED = {"exp", "factorial", "max", "min", "erf", "Phi"}
_FENCED = {"abs", "norm", "inner", "E"}  # a power needs no further brackets
_DRAWN = {
    "matrices": matrices.drawn, "chance": chance.drawn, "events": chance.drawn,
    "analysis": analysis.drawn,
}  # fmt: skip


class Notation(ABC):
    """A way to write mathematics. `bare_sums` leaves out the limits of sums over all rows."""

    def __init__(self, bare_sums: bool = False) -> None:
        self.bare_sums = bare_sums

    @abstractmethod
    def numeral(self, digits: str) -> str: ...

    @abstractmethod
    def letters(self, letters: str, upright: bool = False) -> str:
        """Part of a name, in Unicode: `x`, `β`, `xx`, `max`, `[S]`, `*`."""

    @abstractmethod
    def operator(self, sign: str) -> str:
        """One of + − · , ! ∂ Σ Π | … or a relation."""

    @abstractmethod
    def function(self, name: str) -> str:
        """A function's name, upright."""

    @abstractmethod
    def row(self, pieces: Sequence[str]) -> str:
        """Pieces side by side."""

    @abstractmethod
    def scripts(self, base: str, below: str = "", above: str = "") -> str: ...

    @abstractmethod
    def accent(self, name: str, base: str, wide: bool = False) -> str: ...

    @abstractmethod
    def fraction(self, top: Term | str, bottom: Term | str) -> str:
        """Draw each part with `self.drawn`."""

    @abstractmethod
    def radical(self, body: str, degree: str = "") -> str: ...

    @abstractmethod
    def binomial(self, top: str, bottom: str) -> str: ...

    @abstractmethod
    def fenced(self, body: str, fence: str = "()", tall: bool = False) -> str:
        """The body between `()`, `[]`, `||` or `‖‖`."""

    def bold(self, base: str) -> str:
        return base

    def array(self, rows: Sequence[Sequence[str]]) -> str:
        """Cells in rows, without a fence."""
        comma, semicolon = self.operator(","), self.operator(";")
        lines = [self.row([p for cell in row for p in (comma, cell)][1:]) for row in rows]
        return self.row([p for line in lines for p in (semicolon, line)][1:])

    def big(self, sign: str, below: str, above: str) -> str:
        """Σ or Π with its limits."""
        return self.scripts(self.operator(sign), below, above)

    def differential(self, d: str, body: str) -> str:
        """The `∂S` or `dx` of a derivative."""
        return self.row([d, body])

    def drawn(self, part: Term | str) -> str:
        return part if isinstance(part, str) else self(part)

    def __call__(self, item: Printed) -> str:
        match item:
            case Relation(Call(name) as event, "=", right) if right == ONE and _is_event(name):
                return chance.event(self, event)
            case Relation(Call("definiteness", sides), "≥" | ">" as op, right) if right == ZERO:
                sign = self.operator("⪰" if op == "≥" else "≻")
                return self.row([self(sides[0]), sign, self(sides[1])])
            case Relation(Call("exists"), ">" | "≤", right) if right == ZERO:
                return analysis.drawn(self, item)
            case Relation(left, op, right):
                return self.row([self(left), self.operator(op), self(right)])
            case Definition(head, body):
                return self(Relation(head, "=", body))
            case Data(name, values):
                return self.row([self(name), self.operator("="), self.fenced(self.listed(values))])
            case Num(value, places):
                digits = str(int(value * 10**places)).rjust(places + 1, "0")
                return self.numeral(f"{digits[:-places]}.{digits[-places:]}" if places else digits)
            case Const(name):
                return self.letters({"pi": "π", "inf": "∞"}.get(name, name))
            case Matrix() | Block() | Stack() | Declaration():
                return matrices.drawn(self, item)
            case Bound() | Partial():
                return analysis.drawn(self, item)
            case Law() | Independent():
                return chance.drawn(self, item)
            case Call(name) if name not in FUNCTIONS:
                return _DRAWN[OPERATORS[name].topic](self, item)
            case Sym() | Entry():
                return self.named(item)
            case Apply(name, args):
                return self.row([self(name), self.fenced(self.listed(args), tall=_tall(*args))])
            case Add() | Neg():
                return self.row(self.signed(item))
            case Mul(args):
                return self.product(args)
            case Div(top, bottom):
                return self.fraction(top, bottom)
            case Pow(base, exponent):
                unclear = _reads_as_a_mark(base, exponent)
                return self.raised(base, self.bracketed(exponent) if unclear else self(exponent))
            case Call():
                return self.called(item)
            case Mean():
                return self.barred(item)
            case Binder():
                return self.summed(item)
            case Derivative():
                return self.differentiated(item)
            case At(body, variables, values):
                point = [Relation(v, "=", x) for v, x in zip(variables, values, strict=True)]
                shown = self(body) if _is_quotient(body) else self.bracketed(body)
                return self.scripts(self.fenced(shown, ".|", tall=True), self.listed(point))
        raise TypeError(f"cannot print {type(item).__name__}")

    def listed(self, items: Sequence[Printed]) -> str:
        return self.row([p for item in items for p in (self.operator(","), self(item))][1:])

    def bracketed(self, term: Term) -> str:
        return self.fenced(self(term), tall=_tall(term))

    def signed(self, term: Term) -> list[str]:
        """Each summand with its sign: the places where a long line may break."""
        pieces = []
        for k, part in enumerate(summands(term)):
            sign = "−" if isinstance(part, Neg) else "+" if k else ""
            body = part.arg if isinstance(part, Neg) else part
            shown = self.bracketed(body) if isinstance(body, Add | Neg) else self(body)
            pieces.append(self.row([self.operator(sign), shown]) if sign else shown)
        return pieces

    def product(self, args: Sequence[Term]) -> str:
        pieces, before = [], None
        for term, after, fence in zip_longest(args, args[1:], _fences(args)):
            if before is not None and _needs_dot(before, term, fence):
                pieces.append(self.operator("·"))
            if isinstance(term, Call) and term.name in FUNCTIONS and not fence:
                pieces.append(self.called(term, closed=not isinstance(after, Call | None)))
            else:
                pieces.append(self.bracketed(term) if fence else self(term))
            before = term
        return self.row(pieces)

    def named(self, term: Sym | Entry, exponent: str = "") -> str:
        name, rows = (term, ()) if isinstance(term, Sym) else (term.name, term.args)
        word = _is_word(name)
        base = self.letters(name.base, upright=word)
        if name.bold:
            base = self.bold(base)
        if name.accent:
            base = self.accent(name.accent, base, wide=word)
        upright = name.upright or (len(name.sub) > 2 and len(set(name.sub)) > 2)
        below = [self.letters(name.sub, upright and name.sub.isalpha())] if name.sub else []
        tight = all(isinstance(row, Sym) for row in rows) and not name.sub.strip("0123456789")
        for row in rows:
            below += [self.operator(","), self(row)] if below and not tight else [self(row)]
        above = self.letters(name.sup, name.sup.isalpha()) if name.sup else exponent
        return self.scripts(base, self.row(below) if below else "", above)

    def raised(self, base: Term, exponent: str) -> str:
        base = matrices.letter(base) if isinstance(base, Matrix) else base
        name = base.name if isinstance(base, Entry) else base
        if isinstance(base, Sym | Entry) and isinstance(name, Sym) and not name.sup:
            return self.named(base, exponent)
        plain = isinstance(base, Num | Const | Apply | Block | Stack) or _is_call(base, _FENCED)
        plain = plain or (isinstance(base, Mean) and isinstance(base.body, Entry))
        return self.scripts(self(base) if plain else self.bracketed(base), above=exponent)

    def called(self, term: Call, closed: bool = False) -> str:
        """`closed` keeps the brackets round a simple argument, because a factor follows."""
        arg, *rest = term.args
        match term.name:
            case "sqrt" | "root":
                return self.radical(*map(self, term.args))
            case "abs":
                return self.fenced(self(arg), "||", _tall(arg))
            case "binom":
                return self.binomial(*map(self, term.args))
            case "delta":
                return self(Entry(Sym("δ"), term.args))
            case "factorial":
                body = self(arg) if isinstance(arg, Num | Sym) else self.bracketed(arg)
                return self.row([body, self.operator("!")])
            case "max" | "min":
                return self.row([self.function(term.name), self.fenced(self.listed(term.args))])
        name = self.letters("Φ") if term.name == "Phi" else self.function(term.name)
        if rest and rest[0] != LOG_BASE:
            name = self.scripts(name, self(rest[0]))
        bare = ends_open(term) and not closed
        return self.row([name, self(arg) if bare else self.bracketed(arg)])

    def barred(self, mean: Mean) -> str:
        def column(term: Term) -> Term:
            return term.name if isinstance(term, Entry) and term.args == (mean.label,) else term

        body = rewrite(mean.body, column)
        if isinstance(body, Sym) and not body.accent:
            is_shifted = isinstance(mean.over.upper, Add) and not body.sub  # of n + 1 rows
            below = self(mean.over.upper) if is_shifted else ""
            name = self(replace(body, accent="bar"))
            return self.scripts(name, below) if below else name
        return self.accent("bar", self(body), wide=True)

    def summed(self, term: Binder) -> str:
        over, body = term.over, term.body
        sign = "Π" if isinstance(term, Product) else "Σ"
        if self.bare_sums and _all_rows(over, body):
            head = self.operator(sign)
        else:
            head = self.big(sign, self(Relation(over.index, "=", over.lower)), self(over.upper))
        ends_early = any(_is_big(f) and over.index not in f.free for f in factors(body))
        fence = isinstance(body, Add | Neg) or ends_early
        return self.row([head, self.bracketed(body) if fence else self(body)])

    def differentiated(self, term: Derivative) -> str:
        d = self.operator("∂") if term.partial else self.letters("d")
        order = len(term.variables)
        top = self.scripts(d, above=self(number(order))) if order > 1 else d
        if order > 1 and len(set(term.variables)) == 1:
            bottom = self.differential(d, self.raised(term.variables[0], self(number(order))))
        else:
            bottom = self.row([self.differential(d, self(variable)) for variable in term.variables])
        if _is_quotient(term):
            return self.fraction(self.differential(top, self(term.body)), bottom)
        body = self(term.body) if _is_big(term.body) else self.bracketed(term.body)
        return self.row([self.fraction(top, bottom), body])


def ends_open(call: Call) -> bool:
    """Whether it is written with nothing after its argument, as `ln y` is."""
    named = call.name in FUNCTIONS and call.name not in _CLOSED | _BRACKETED
    return named and isinstance(call.args[0], Sym | Entry | Num | Const)


def _is_event(name: str) -> bool:
    return OPERATORS[name].topic == "events"


def _is_big(term: Term | None) -> bool:
    return isinstance(term, Sum | Product)


def _is_call(term: Term, names: set[str]) -> bool:
    return isinstance(term, Call) and term.name in names


def _is_quotient(term: Term) -> bool:
    """Whether this is a derivative that is written with its body on top."""
    if not isinstance(term, Derivative):
        return False
    if isinstance(term.body, Apply):  # df(2)/dx would be read as f′(2)
        return any(not term.body.free.isdisjoint(variable.free) for variable in term.variables)
    return isinstance(term.body, Sym | Entry | Mean | Matrix)


def _reads_as_a_mark(base: Term, exponent: Term) -> bool:
    """Whether the power would be taken for a label, as in `β^OLS`, or for a transpose."""
    if exponent == Sym("T"):
        return any(name.base.isupper() for name in base.free)
    return isinstance(exponent, Sym) and _is_word(exponent) and not exponent.sub


def _is_word(name: Sym) -> bool:
    return len(name.base.lstrip("Δδ").rstrip("′")) > 1 and name.base[0] != "["


def _tall(*terms: Term) -> bool:
    return any(
        isinstance(t, Sum | Product | Div | Derivative | Bound | Block | Stack)
        or (not isinstance(t, Mean | Entry) and _tall(*t.children[: 1 if type(t) is Pow else None]))
        for t in terms
    )


def _all_rows(over: Range, body: Term) -> bool:
    """Whether a bare Σ says it all: rows 1 to n, by an index that the body shows, with no nest."""
    nested = any(_is_big(t) for t in body.walk())
    plain = over.lower == ONE and isinstance(over.upper, Sym)
    return plain and not nested and body.free >= {over.index} and over.index == Sym("i")


def _fences(args: Sequence[Term]) -> list[bool]:
    """Which factors need brackets. A sum ends at the next one only if that has none."""
    fences, after, used = list[bool](), None, set[Sym]()
    for term in reversed(args):
        reaches = isinstance(term, Binder) and (term.over.index in used or fences[-1:] == [True])
        loose = isinstance(term, Add | Neg | Mul) or (_is_big(term) and reaches)
        fences.append(loose or _swallows(term, after))
        after, used = term, used | term.free
    return fences[::-1]


def _swallows(term: Term, after: Term | None) -> bool:
    """Whether a reader would take the next factor into this one."""
    if after is None:
        return False
    if isinstance(term, Sum | Product):
        return not _is_big(after)
    return isinstance(term, Bound) or (isinstance(term, Derivative) and not _is_quotient(term))


def _needs_dot(before: Term, term: Term, fenced: bool) -> bool:
    """Whether two factors side by side would be read as something other than their product."""
    head = term
    while isinstance(head, Pow):
        head = head.base
    is_name = isinstance(head, Sym | Entry | Const | Mean | Matrix)
    fenced = fenced or (head is not term and not is_name)
    if isinstance(head, Num) or _is_call(term, {"factorial"}):
        return True
    if isinstance(term, Div):
        return isinstance(before, Num | Div)
    if isinstance(before, Sym) and fenced:
        return len(before.base) > 1 or before.base in FUNCTION_LETTERS
    if isinstance(before, Call) and before.name not in _CLOSED:
        return _is_call(term, _CLOSED)
    return before == Sym("Δ") or (_is_call(before, {"abs"}) and _is_call(head, {"abs"}))

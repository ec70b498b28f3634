"""Code that guesses a model's nonlinear parameters, on the scales that its data suggest.

A parameter shapes a curve only when it makes the argument of a function about 1, or one summand
about as large as another, somewhere in the data. So a wanted value is passed down the formula
until it reaches a parameter. That needs no knowledge of the model, nor of the units.
"""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from itertools import count
from math import isqrt

from derive.leastsq import Model
from derive.programs.basis import placeholder
from derive.programs.formulas import assignments, local, shown
from derive.programs.symmetries import PERIODIC
from derive.terms import (
    ONE,
    TWO,
    Add,
    Call,
    Div,
    Mul,
    Neg,
    Pow,
    Sym,
    Term,
    add,
    call,
    div,
    mul,
    neg,
    sub,
    substitute,
    summands,
)

SCALE_FREE = {"abs", "sgn", "ln", "log"}
CROSSINGS = {"max", "min", "<", "≤", ">", "≥"}


@dataclass(frozen=True)
class Aim:
    """A wanted value, how to take the size of a factor beside the parameter, and why."""

    value: Term
    measure: Callable[[Term], Term]
    reason: str

    def at(self, value: Term) -> "Aim":
        return replace(self, value=value)


class Guesser:
    """`lines` give each nonlinear parameter a value, unless it has one in `kept`."""

    def __init__(self, model: Model, positive: Collection[Sym]) -> None:
        self.model, self.positive = model, positive
        self.unset = set(model.nonlinear)
        self.lines: list[str] = []
        self.inline: dict[Sym, str] = {}
        self.primes = (p for p in count(2) if all(p % k for k in range(2, isqrt(p) + 1)))
        parts = (*model.basis, model.offset)
        for term in summands(model.offset):
            # An amplitude that is not linear, since it comes again elsewhere.
            for factor in term.args if isinstance(term, Mul) else ():
                if isinstance(factor, Sym) and sum(factor in f.free for f in term.children) > 1:
                    level = self.about(self.somewhere(model.response), 0.3)
                    self.aim(factor, Aim(level, self.somewhere, "the curve is near the data"))
        for part in parts:
            self.aim(part, None)
        if self.is_open(model.offset):
            level = self.somewhere(model.response)
            self.aim(model.offset, Aim(level, self.somewhere, "the curve is near the data"))
        for part in parts:
            self.aim(part, Aim(self.about(ONE, 2), self.somewhere, "nothing sets its scale"))

    def aim(self, term: Term, wanted: Aim | None) -> None:
        """Set the term's parameters so that it is about `wanted`.

        If any value will do, those that nothing gives a scale are left for a later call.
        """
        if not self.is_open(term):
            return
        match term:
            case Sym() if wanted:
                self.settle(term, wanted)
            case Neg(arg):
                self.aim(arg, wanted and wanted.at(neg(wanted.value)))
            case Add(parts):
                self.balance([*parts], wanted)
            case Mul(parts):
                self.scale([(part, 1) for part in parts], wanted)
            case Div(top, bottom):
                self.scale([(top, 1), (bottom, -1)], wanted)
            case Pow(base, exponent):
                self.aim(exponent, self.shaping(exponent, ONE, 0.5 if base.free else 0.8))
                if wanted and self.is_open(base):
                    root = Pow(call("abs", wanted.value), div(ONE, self.somewhere(exponent)))
                    wanted = wanted.at(root)
                self.aim(base, wanted)
            case Call("sqrt", (arg,)):
                self.aim(arg, wanted and wanted.at(Pow(wanted.value, TWO)))
            case Call(name, (left, right)) if name in CROSSINGS:
                self.balance([left, Neg(right)], wanted)
            case Call("cases" | "and" | "or", args):
                for arg in args:
                    self.aim(arg, wanted)
            case Call(name, (arg,)) if name in PERIODIC and self.varies(arg):
                turn = self.drawn("quiet_pow(fastest, draw({}))")
                self.aim(arg, Aim(turn, self.across, "the rows can follow the wave"))
            case Call(name, args):
                for arg in args:
                    if name in SCALE_FREE:
                        self.aim(arg, None)
                    self.aim(arg, self.shaping(arg, TWO, 0.8))

    def shaping(self, arg: Term, size: Term, decades: float) -> Aim:
        return Aim(self.about(size, decades), self.either, f"{shown(arg)} is of the order of 1")

    def settle(self, name: Sym, wanted: Aim) -> None:
        j = [*self.model.linear, *self.model.nonlinear].index(name)
        value = "abs(guessed)" + " if positive else guessed" * (name not in self.positive)
        if self.model.nonlinear[1:]:
            loose = f"SOURCES[batch // 2 % PLANS * TERMS + {j}] // TERMS == 1"
            near = f"towards(kept[{j}], {value}, seed, {next(self.primes)}.0)"
            value = f"{near} if SPLITS and {loose} else unless(kept[{j}], {value})"
        self.lines += [
            f"# Guess {shown(name)} so that {wanted.reason}."[:90],
            *assignments([("guessed = {}", wanted.value)], {}, self.inline, stem="v"),
            f"{local(name)} = {value}",
        ]
        self.unset.remove(name)

    def balance(self, parts: list[Term], wanted: Aim | None) -> None:
        """Make each summand cancel those before it at some row, or else compare with them."""
        first, *rest = sorted(parts, key=lambda part: (self.is_open(part), not self.varies(part)))
        self.aim(first, wanted)
        if self.is_open(first):
            for part in rest:
                self.aim(part, None)
            return
        for k, part in enumerate(rest):
            if self.is_open(part):
                done = add(first, *rest[:k])
                total = self.somewhere(done)
                value = self.about(total, 1)
                if self.varies(done):
                    near = sub(self.about(div(self.extent(done), self.code("20.0")), 1), total)
                    value = self.choice(near, 0.6, value)
                reason = f"the terms of {shown(add(done, part))} are comparable"
                self.aim(part, Aim(value, wanted.measure if wanted else self.somewhere, reason))

    def scale(self, factors: list[tuple[Term, int]], wanted: Aim | None) -> None:
        """Set the scale of a product through its simplest open factor."""
        factors.sort(key=lambda f: (self.is_open(f[0]), not self.varies(f[0]), f[1] < 0))
        *others, (last, power) = factors
        for factor, _ in others:
            self.aim(factor, None)
        if wanted:
            for factor, _ in others:
                self.aim(factor, Aim(self.about(ONE, 1), self.somewhere, "it is of the order of 1"))
            rest = mul(*(f if p > 0 else Div(ONE, f) for f, p in others))
            size = wanted.measure(rest) if self.varies(rest) else rest
            wanted = wanted.at(div(wanted.value, size) if power > 0 else div(size, wanted.value))
        self.aim(last, wanted)

    def is_open(self, term: Term) -> bool:
        return not term.free.isdisjoint(self.unset)

    def varies(self, term: Term) -> bool:
        return not term.free.isdisjoint(self.model.columns)

    def code(self, text: str) -> Sym:
        self.inline[name := placeholder("drawn", len(self.inline))] = text
        return name

    def drawn(self, text: str) -> Sym:
        """Code with a random number of its own."""
        return self.code(text.format(f"seed, {next(self.primes)}.0"))

    def about(self, size: Term, decades: float) -> Term:
        return mul(size, self.drawn(f"about({{}}, {float(decades)})"))

    def choice(self, one: Term, chance: float, other: Term) -> Term:
        heads = Call("<", (self.drawn("draw({})"), self.code(str(chance))))
        return Call("cases", (one, heads, other))

    def somewhere(self, term: Term) -> Term:
        """The term at a random row."""
        if not self.varies(term):
            return term
        row = f"any_row(data, seed, {next(self.primes)}.0)"
        columns = [*(f"data.x[{k}]" for k in range(len(self.model.predictors))), "data.y"]
        pairs = zip(self.model.columns, columns, strict=True)
        return substitute(term, {s: self.code(f"{column}[{row}]") for s, column in pairs})

    def extent(self, term: Term) -> Term:
        """How much the term changes from one random row to another."""
        return sub(self.somewhere(term), self.somewhere(term))

    def either(self, term: Term) -> Term:
        """Far from the origin, what counts may be how much a term changes and not its size."""
        return self.choice(self.somewhere(term), 0.5, self.extent(term))

    def across(self, term: Term) -> Term:
        """How much the term changes from end to end."""
        low, high = (
            substitute(
                term,
                {x: self.code(f"real({end}[{k}])") for k, x in enumerate(self.model.predictors)},
            )
            for end in ("low", "high")
        )
        return self.choice(sub(high, low), 0.9, call("max", call("abs", high), call("abs", low)))

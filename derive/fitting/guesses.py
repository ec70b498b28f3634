"""Random values for a model's nonlinear parameters, on the scales that its data suggest.

A parameter shapes a curve only when it makes the argument of a function about 1, or one summand
about as large as another, somewhere in the data. So a wanted value is passed down the formula
until it reaches a parameter. That needs no knowledge of the model, nor of the units.
"""

from typing import Any

import numpy as np

from derive.fitting.arrays import evaluate
from derive.tables import Floats
from derive.terms import ONE, Add, Call, Div, Mul, Neg, Pow, Sym, Term

PERIODIC = {"sin", "cos", "tan", "cot", "sec", "csc"}
SCALE_FREE = {"abs", "sgn", "ln", "log"}


class Guesses:
    """`count` guesses at once: `values` has each column as a row, each parameter as a column."""

    def __init__(
        self, values: dict[str, Floats], phases: Floats, count: int, random: "np.random.Generator"
    ) -> None:
        self.values, self.phases, self.count, self.random = values, phases, count, random
        self.rows = max(len(column) for column in values.values() if column.ndim == 1)
        # Most parameters in use are positive, and positive ones seldom make poles.
        self.positive = self._coin(0.5)

    def aim(self, term: Term, wanted: Floats | None) -> None:
        """Set the term's parameters so that it is about `wanted`.

        If any value will do, those that nothing gives a scale are left for a later call.
        """
        if not self._unset(term):
            return
        match term:
            case Sym() if wanted is not None:
                self.values[term.name] = np.where(self.positive, abs(wanted), wanted)
            case Neg(arg):
                self.aim(arg, None if wanted is None else -wanted)
            case Add(parts):
                self._balance(list(parts), wanted)
            case Mul(parts):
                self._scale([(part, 1) for part in parts], wanted)
            case Div(top, bottom):
                self._scale([(top, 1), (bottom, -1)], wanted)
            case Pow(base, exponent):
                self.aim(exponent, self.about(1, 0.5))
                root = None if wanted is None else abs(wanted) ** (1 / self._somewhere(exponent))
                self.aim(base, root)
            case Call("sqrt", (arg,)):
                self.aim(arg, None if wanted is None else wanted**2)
            case Call("max" | "min", args):
                self._balance([args[0], Neg(args[1])], wanted)
            case Call(name, (arg,)) if name in PERIODIC:
                self.aim(arg, self._phase())
            case Call(name, args):
                for arg in args:
                    if name in SCALE_FREE:
                        self.aim(arg, None)
                    self.aim(arg, self.about(2, 0.8))

    def about(self, size: Any, decades: float) -> Any:
        """Numbers of either sign, typically within so many decades of `size`."""
        spread = 10 ** self.random.normal(0, decades, (self.count, 1))
        return np.where(self._coin(0.5), size, -size) * spread

    def _phase(self) -> Floats:
        """How far a wave might turn across the data."""
        # Beyond half a turn a row, the rows cannot tell frequencies apart.
        blind = (np.pi * self.rows) ** self.random.random((self.count, 1))
        # A product of waves shows in the spectrum as their sum and their difference.
        one, other = self.random.choice(self.phases, (2, self.count, 1))
        mixed = abs(one + self.random.integers(-1, 2, one.shape) * other) / 2
        seen = np.where(self._coin(0.5), one, mixed) + self.random.normal(0, 0.5, one.shape)
        return np.where(self._coin(0.5), blind, seen)

    def _balance(self, parts: list[Term], wanted: Floats | None) -> None:
        """Make each summand cancel those before it at some row, or else compare with them."""
        first, *rest = sorted(parts, key=lambda part: (self._unset(part), not self._varies(part)))
        self.aim(first, wanted)
        if self._unset(first):
            for part in rest:
                self.aim(part, None)
            return
        done = [first]
        for part in rest:
            if self._unset(part):
                total = self._somewhere(Add(tuple(done)))
                if not any(map(self._varies, done)) and self._varies(part):
                    self.aim(part, self.about(total, 1))
                else:
                    near = -total + self.about(self._extent(Add(tuple(done))), 1) / 20
                    self.aim(part, np.where(self._coin(0.6), near, self.about(total, 1)))
            done.append(part)

    def _scale(self, factors: list[tuple[Term, int]], wanted: Floats | None) -> None:
        """Set the scale of a product through its simplest open factor."""
        factors.sort(key=lambda f: (self._unset(f[0]), not self._varies(f[0]), f[1] < 0))
        *others, (last, power) = factors
        for factor, _ in others:
            self.aim(factor, None)
        if wanted is None:
            self.aim(last, None)
            return
        for factor, _ in others:
            self.aim(factor, self.about(1, 1))
        rest = Mul(tuple(f if p > 0 else Div(ONE, f) for f, p in others))
        # Far from the origin, what counts may be how much the rest changes and not its size.
        size = np.where(self._coin(0.5), self._somewhere(rest), self._extent(rest))
        self.aim(last, (wanted / size) ** power)

    def _unset(self, term: Term) -> bool:
        return any(symbol.name not in self.values for symbol in term.free)

    def _varies(self, term: Term) -> bool:
        return any(np.ndim(self.values.get(symbol.name, 0)) == 1 for symbol in term.free)

    def _at(self, term: Term, rows: Any) -> Floats:
        at = {name: v[rows] if v.ndim == 1 else v for name, v in self.values.items()}
        return np.atleast_2d(evaluate(term, at))

    def _somewhere(self, term: Term) -> Floats:
        return self._at(term, self.random.integers(self.rows, size=(self.count, 1)))

    def _extent(self, term: Term) -> Floats:
        """How much the term changes over the rows, or its size if it does not."""
        values = self._at(term, np.linspace(0, self.rows - 1, 5).astype(int))
        values = np.where(np.isfinite(values), values, values[:, 2:3] if self._varies(term) else 0)
        extent = np.ptp(values, axis=1, keepdims=True)
        return np.where(extent > 0, extent, values[:, :1])

    def _coin(self, chance: float) -> Any:
        return self.random.random((self.count, 1)) < chance


def strong_phases(x: Floats, y: Floats) -> Floats:
    """The highest peaks of y's spectrum, each as the angle that it turns through along sorted x."""
    even = np.interp(np.linspace(x[0], x[-1], min(len(x), 2**15)), x, y)
    detrended = even - np.linspace(even[0], even[-1], len(even))
    power = abs(np.fft.rfft(detrended - detrended.mean(), 4 * len(even)))
    is_peak = (power >= np.roll(power, 1)) & (power >= np.roll(power, -1))
    return np.argsort(-power * is_peak)[:4] * np.pi / 2 * (1 - 1 / len(even))

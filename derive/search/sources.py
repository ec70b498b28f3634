"""Designs for probability spaces: each variable's value at each outcome, in a few parameters."""

from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import product
from math import prod

from derive.kernel.evaluation import Evaluator
from derive.kernel.outcomes import CHANCE, OUTCOMES, Place, at_outcome
from derive.kernel.spaces import Space
from derive.search.layout import Values
from derive.terms import ONE, Div, Sym, Term, add, mul, number, sub

MAX_OUTCOMES = 64
PARAMETER = "□p"


@dataclass(frozen=True)
class Source:
    """A small experiment: the chance of each result, and columns of mean 0 that span the rest."""

    chances: tuple[Fraction, ...]
    columns: tuple[tuple[Fraction | int, ...], ...] = ()


SURE = Source((Fraction(1),))
COIN = Source((Fraction(1, 2),) * 2, ((-1, 1),))
SKEWED = Source((Fraction(4, 5), Fraction(1, 5)), ((Fraction(-1, 2), 2),))
THREE = Source((Fraction(1, 3),) * 3, ((-1, 0, 1), (1, -2, 1)))
FOUR = Source((Fraction(1, 4),) * 4, ((-1, -1, 1, 1), (-1, 1, -1, 1), (1, -1, -1, 1)))


@dataclass(frozen=True)
class Design:
    """Variables share a source unless they have to be independent, or the design has them `apart`.

    The parameters are weights on the source's columns: as many as in a Cholesky factor if
    `stepped`. If `listed` they are the values themselves, and if `loaded` the chances too.
    With `parity`, each variable has one column of a single source: independent only in pairs.
    If `named`, a variable takes the values that events name for it, in every combination.
    """

    source: Source
    apart: bool = False
    stepped: bool = False
    listed: bool = False
    loaded: bool = False
    parity: bool = False
    named: bool = False


CERTAIN = Design(SURE)
NAMED, EVENTS = Design(COIN, named=True), Design(COIN, named=True, loaded=True)
PLAIN = (
    Design(COIN, listed=True),
    Design(COIN, apart=True),
    Design(COIN),
    Design(FOUR, stepped=True),
)
RICHER = (
    Design(THREE, listed=True),
    Design(SKEWED, apart=True),
    Design(COIN, listed=True, loaded=True),
    Design(FOUR, listed=True),
    Design(THREE),
    Design(FOUR, listed=True, loaded=True),
    Design(FOUR),
    Design(FOUR, parity=True),
)


class Tabulation:
    """One design for these variables. The names in `conditions` are kept on one source."""

    def __init__(self, design: Design, places: Sequence[Place], conditions: Collection[Sym]):
        self.design, self.conditions = design, conditions
        self._groups: dict[Place, dict[int, int]] = {place: {} for place in places}
        self._model: dict[Place, Place] = {}  # whose law a variable copies
        self._names: dict[Hashable, Sym] = {}

    def separate(self, space: Space, evaluator: Evaluator) -> None:
        """Give independent variables different sources, and alike ones the same parameters."""
        for which, given in enumerate(space.independences):
            groups = space.members(given, evaluator)
            groups = [[place for place in group if place[0] not in space.drawn] for group in groups]
            for k, group in enumerate(groups):
                for place in group:
                    self._groups.setdefault(place, {})[which] = k
                for place, first in zip(group, groups[0], strict=False) if given.identical else ():
                    self._model[place] = self._own(first)

    def table(self) -> Values | None:
        """The number of outcomes, their chances and the variables' values, if there are few."""
        sources: dict[Hashable, list[Place]] = {}
        for place, groups in self._groups.items():
            alone = self.design.apart and place[0] not in self.conditions
            key = tuple(pair for pair in groups.items() if pair[1] and not self.design.parity)
            sources.setdefault(place if alone else key, []).append(place)
        sides = range(len(self.design.source.chances))
        if len(sides) ** len(sources) > MAX_OUTCOMES:
            return None
        table: Values = {OUTCOMES: number(len(sides) ** len(sources))}
        for k, results in enumerate(product(sides, repeat=len(sources)), 1):
            table[CHANCE, (k,)] = mul(*map(self._chance, sources.values(), results))
            for places, result in zip(sources.values(), results, strict=True):
                for rank, place in enumerate(places):
                    # What need not be independent of anything may depend on every source.
                    is_free = self.design.listed and not self._groups[place]
                    value = self._value(place, rank, k if is_free else result)
                    table[at_outcome(place, k)] = value
        return table

    def joint_table(self, levels: Mapping[Sym, Sequence[Term]]) -> Values | None:
        """The same for a design that is `named`. A variable with no `levels` is free."""
        named = {place: levels[place[0]] for place in self._groups if place[0] in levels}
        if prod(map(len, named.values())) > MAX_OUTCOMES:
            return None
        outcomes = [dict(zip(named, values, strict=True)) for values in product(*named.values())]
        is_even = any(self._groups.values())  # and so the variables are independent
        weights = [
            self._parameter(k) if self.design.loaded else number(1 if is_even else 1 + k % 3)
            for k in range(len(outcomes))
        ]
        table: Values = {OUTCOMES: number(len(outcomes))}
        for k, (values, weight) in enumerate(zip(outcomes, weights, strict=True), 1):
            table[CHANCE, (k,)] = Div(weight, add(*weights))
            for place in self._groups:
                table[at_outcome(place, k)] = values.get(place) or self._parameter(place, k)
        return table

    def _own(self, place: Place) -> Place:
        return self._model.get(place, place)

    def _parameter(self, *key: Hashable) -> Term:
        return self._names.setdefault(key, Sym(PARAMETER, str(len(self._names))))

    def _chance(self, places: list[Place], result: int) -> Term:
        chances = self.design.source.chances
        if not self.design.loaded:
            return number(chances[result])
        loads = [self._parameter("chance", self._own(places[0]), k) for k in range(1, len(chances))]
        return loads[result - 1] if result else sub(ONE, add(*loads))

    def _value(self, place: Place, rank: int, result: int) -> Term:
        own, columns = self._own(place), self.design.source.columns
        if self.design.listed or (place[0] in self.conditions and not self.design.parity):
            return self._parameter(own, result)
        first = rank % len(columns) if self.design.parity else 0
        last = first + 1 if self.design.parity else rank + 1 if self.design.stepped else None
        used = enumerate(columns[first:last], 1)
        parts = (mul(number(column[result]), self._parameter(own, k)) for k, column in used)
        return add(self._parameter(own, 0), *parts)

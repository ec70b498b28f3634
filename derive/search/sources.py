"""Designs for probability spaces: each variable's value at each outcome, in a few parameters."""

from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import product

from derive.kernel.evaluation import Evaluator
from derive.kernel.outcomes import CHANCE, OUTCOMES, Place, at_outcome
from derive.kernel.spaces import Space
from derive.search.layout import Values
from derive.terms import ONE, ZERO, Div, Sym, Term, add, mul, number, sub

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
    With `bits`, each variable is 0 or 1, and the parameters are weights on the joint outcomes.
    """

    source: Source
    apart: bool = False
    stepped: bool = False
    listed: bool = False
    loaded: bool = False
    parity: bool = False
    bits: bool = False


CERTAIN = Design(SURE)
EVENTS = Design(COIN, bits=True)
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
        if self.design.bits:
            return self._joint() if 2 ** len(self._groups) <= MAX_OUTCOMES else None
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

    def _joint(self) -> Values:
        outcomes = list(product((ONE, ZERO), repeat=len(self._groups)))
        weights = [self._parameter(results) for results in outcomes]
        table: Values = {OUTCOMES: number(len(outcomes))}
        for k, (results, weight) in enumerate(zip(outcomes, weights, strict=True), 1):
            table[CHANCE, (k,)] = Div(weight, add(*weights))
            table |= zip((at_outcome(place, k) for place in self._groups), results, strict=True)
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

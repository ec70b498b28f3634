"""Comments that tell `derive verify` what each formula is, in the formats that it reads."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from derive.handouts.document import (
    Assume,
    Display,
    Estimates,
    Inline,
    Let,
    Prose,
    Recorded,
    inlines,
    theorems_of,
)
from derive.handouts.editions import Number
from derive.handouts.formats.renderer import Paged
from derive.handouts.written import Written
from derive.kernel import Theorem
from derive.terms import Data, Definition, Given, Relation, Sym, latex

Named = Definition | Data


class Reader:
    """What a reader of the file so far takes as given."""

    def __init__(self) -> None:
        self.named: dict[Sym, Definition | Data] = {}
        self.assumed: set[Given] = set()

    def learn(self, givens: Sequence[Given]) -> None:
        self.assumed.update(given for given in givens if not isinstance(given, Named))
        self.named.update((g.name, g) for g in givens if isinstance(g, Named))

    def cues(self, item: Display | Inline) -> Iterator[str]:
        match item:
            case Let(definitions):
                named = [given for given in definitions if isinstance(given, Named)]
                yield from self._taking("define" if named else "assume", named)
            case Definition() | Data():
                yield from self._taking("define", [item])
            case Assume(relations):
                givens = [given for given in relations if not isinstance(given, Written)]
                yield from self._taking("assume", givens)
            case Relation() | Estimates():
                yield "skip"
            case _ if (
                theorems := [item] if isinstance(item, Theorem | Recorded) else theorems_of(item)
            ):
                yield from self._entering(theorems)
                yield "claim"

    def _taking(self, cue: str, givens: Sequence[Given]) -> Iterator[str]:
        if self._clashes(givens):
            yield self._forget_all()
        self.learn(givens)
        yield cue

    def _entering(self, theorems: Sequence[Theorem]) -> Iterator[str]:
        """What has to be said for the reader's givens to be those of the theorems."""
        contexts = [theorem.context for theorem in theorems]
        lists: list[Sequence[Given]] = [
            givens for c in contexts for givens in (c.definitions, c.data, c.laws, c.hypotheses)
        ]
        needed = dict.fromkeys(given for givens in lists for given in givens)
        used = frozenset().union(*(s.free for s in (*needed, *(t.statement for t in theorems))))
        lapsed = {name for name, given in self.named.items() if given not in needed}
        if lapsed & used or self._clashes(needed):
            yield self._forget_all()
        elif not self.assumed <= needed.keys():
            self.assumed.clear()
            yield "forget"
        known = {*self.named.values(), *self.assumed}
        missing = [given for given in needed if given not in known]
        self.learn(missing)
        yield from (f"given {latex(given)}" for given in missing)

    def _clashes(self, givens: Iterable[Given]) -> bool:
        """Whether these give a new meaning to a name that an earlier definition has in it."""
        new = {g.name for g in givens if isinstance(g, Named) and self.named.get(g.name) != g}
        return any(not new.isdisjoint(earlier.free) for earlier in self.named.values())

    def _forget_all(self) -> str:
        self.named.clear()
        self.assumed.clear()
        return "forget all"


class Cued(Paged):
    @abstractmethod
    def cued(self, cues: Sequence[str], formula: str, inline: bool) -> str:
        """The formula with these comments before it."""

    @cached_property
    def _reader(self) -> Reader:
        return Reader()

    def _with_cues(self, item: Display | Inline, drawn: str, inline: bool) -> str:
        cues = [f"derive: {cue}" for cue in self._reader.cues(item)]
        return self.cued(cues, drawn, inline) if cues else drawn

    def displays(self, block: Display, number: Number | None) -> list[str]:
        return [self._with_cues(block, d, inline=False) for d in super().displays(block, number)]

    def sentence(self, words: Prose) -> str:
        return "".join(self._with_cues(p, self.inline(p), inline=True) for p in inlines(words))

"""Where competent authors differ: each custom is a row, and a reading is a choice among them.

The reader asks `Choices` whenever it meets such a place. It is first told to take the likelier
meaning, and is then run again for each other combination of the places that it met.
"""

from dataclasses import dataclass
from enum import Enum
from typing import Literal, NamedTuple

from derive.reading.limits import Unreadable

Verdicts = tuple[Literal["proved", "refuted"], ...]


class Odds(Enum):
    """How much likelier the first meaning is than the second."""

    EVEN = "where only one reading can be returned, the formula is refused"
    LIKELY = "a verdict needs both to agree"
    FAR = "a proof under the first is evidence for it, but a refutation needs both to agree"

    @property
    def unsettles(self) -> Verdicts:
        return ("refuted",) if self is Odds.FAR else ("proved", "refuted")


EVEN, LIKELY, FAR = Odds
# With the words that name the two meanings, and say what to write. {} is the place.
CUSTOMS = {
    "slash": (EVEN, "{} could be above or below the slash: write a/(2b) or (a/2)b"),
    "argument": (EVEN, "{} could take more or less: put brackets round all that it takes"),
    "logarithm": (EVEN, "this power could be inside {} or outside: write (\\ln(a))^n or \\ln(a^n)"),
    "moment": (EVEN, "what follows {} could be inside it or outside: put brackets round all of it"),
    "derivative": (EVEN, "{} could be differentiated too: put one bracket round all that is"),
    "label": (EVEN, "{} could be a power or a label: use a subscript for a label"),
    "transpose": (EVEN, "{} could be a transpose or a power: write \\top for a transpose"),
    "letters": (EVEN, "{0} could be one name: write \\mathrm{{{0}}}, or put spaces in a product"),
    "braces": (EVEN, "braces do not print: use brackets here"),
    "factor": (LIKELY, "{} could be a function: define it, or put \\cdot before its bracket"),
    "coefficient": (FAR, "{} could be a function: define it, or put \\cdot before its bracket"),
    "function": (
        FAR,
        "{} could multiply its bracket: put \\cdot before that, or define a function",
    ),
    "name": (LIKELY, "{0} could be one name: write \\mathrm{{{0}}}, or put spaces in a product"),
    "law": (LIKELY, "{}"),
    "constant": (FAR, "{} could be a constant: define it, or write what it depends on"),
    "varies": (LIKELY, "{} could say how it varies, or hold only at a point: define a function"),
    "holds": (FAR, "{} could hold only at a point: write ∂, or define a function"),
    "second": (LIKELY, "{} has two formulas, and either could be the one to differentiate"),
    "summand": (FAR, "{} could be inside the sum before it: put brackets round the summand"),
    "naturals": (LIKELY, "{} could start at 0 or at 1: write \\mathbb{{Z}}, and its bound"),
    "tuple": (FAR, "{} could be a row or a column: write a matrix"),
}


class Fork(NamedTuple):
    """A custom at one place. What is spelt alike is read alike throughout."""

    custom: str
    place: str

    @property
    def odds(self) -> Odds:
        return CUSTOMS[self.custom][0]

    @property
    def words(self) -> str:
        return CUSTOMS[self.custom][1].format(self.place)


@dataclass(frozen=True, eq=False)
class Choices:
    """The forks at which to take the second meaning, and a record of all that were met.

    With `met` as None there is one reading only.
    """

    taken: frozenset[Fork] = frozenset()
    met: dict[Fork, None] | None = None

    def second(self, custom: str, place: object, at: int = 0) -> bool:
        fork = Fork(custom, str(place))
        if self.met is not None:
            self.met[fork] = None
        elif fork.odds is EVEN:
            raise Unreadable(fork.words, at)
        return fork in self.taken


ONE_READING = Choices()

"""Where competent authors differ: each custom is a row, and a reading is a choice among them.

The reader asks `Choices` whenever it meets such a place. It is first told to take the likelier
meaning, and is then run again for each other combination of the places that it met. A doubt is a
place whose second meaning cannot be put in terms.
"""

from dataclasses import dataclass
from enum import Enum
from typing import Literal, NamedTuple

from derive.reading.limits import Unreadable

Verdicts = tuple[Literal["proved", "refuted"], ...]


class Odds(Enum):
    """How much likelier the first meaning is than the second."""

    EVEN = "a verdict needs both to agree, and where only one can be returned, neither is"
    LIKELY = "a verdict needs both to agree"
    NEAR = "a proof under the first is evidence for it, and in a step so is one under the second"
    FAR = "a proof under the first is evidence for it, but a refutation needs both to agree"
    SIGNED = "as FAR, and the second turns signs, so an edit of a sign is no evidence against it"

    @property
    def unsettles(self) -> Verdicts:
        return ("proved", "refuted") if self in (Odds.EVEN, Odds.LIKELY) else ("refuted",)


EVEN, LIKELY, NEAR, FAR, SIGNED = Odds
_STRANGER = "{0} is in no given, and could be "
_ONE_NAME = "{0} could be one name: write \\mathrm{{{0}}}, or put spaces in a product"
_FUNCTION = "{} could be a function: define it, or put \\cdot before its bracket"

# With the words that name the second meaning, and say what to write. Each {} is a place.
CUSTOMS = {
    # How far a sign reaches
    "slash": (EVEN, "{} could be above or below the slash: write a/(2b) or (a/2)b"),
    "below": (FAR, "{} could be above the slash: write a/(2b) or (a/2)b"),
    "argument": (EVEN, "{} could take more or less: put brackets round all that it takes"),
    "quotient": (NEAR, "{} could take the divisor too: put brackets round all that it takes"),
    "power": (EVEN, "this power could be inside {0} or outside: write ({0}(a))^n or {0}(a^n)"),
    "moment": (EVEN, "what follows {} could be inside it or outside: put brackets round all of it"),
    "derivative": (EVEN, "{} could be differentiated too: put one bracket round all that is"),
    "braces": (EVEN, "braces do not print: use brackets here"),
    "summand": (FAR, "{} could be inside the sum before it: put brackets round the summand"),
    "factors": (NEAR, "{} could be inside the product or after it: put brackets round its factors"),
    # What a mark or a bracket is
    "label": (EVEN, "{} could be a power or a label: use a subscript for a label"),
    "raised label": (NEAR, "{} could be a power: use a subscript for a label"),
    "case": (NEAR, "what is raised on {} could be a power: use a subscript for a case"),
    "iterate": (FAR, "{} could be a step of an iteration: put brackets round what is raised"),
    "transpose": (EVEN, "{} could be a transpose or a power: write \\top for a transpose"),
    "raised T": (NEAR, "{} could be a power or a transpose: write \\top for a transpose"),
    "factor": (LIKELY, _FUNCTION),
    "coefficient": (FAR, _FUNCTION),
    "function": (NEAR, "{} could multiply its bracket: put \\cdot before that, or define it"),
    "point": (LIKELY, "{} could be a point or a factor: write |_{{x=a}} or \\cdot"),
    "no variable": (FAR, "{} lacks the variable, so its derivative could be 0: write |_{{x=a}}"),
    "prime": (FAR, "{} could be a derivative or a name of its own: define it"),
    "unknown": (NEAR, "∇ could be by x or by the unknown beside it: write the variable below"),
    "laplacian": (NEAR, "∇² could be the Hessian or the Laplacian: write the derivatives"),
    "marked": (FAR, "{} could be a derivative or a transpose: define it"),
    "from 0": (NEAR, "the vector {} could start with its entry 0: give that another name"),
    "entry": (NEAR, "a numbered {} could be an entry or a block: declare its shape"),
    "entry of a power": (FAR, "{} could be an entry of the power: write (A^2)_{{ij}}"),
    "tuple": (NEAR, "{} could be a row or a column: write a matrix"),
    "raised row": (NEAR, "{0} could be a row of {1}: write {1}_i"),
    "logarithm": (FAR, "\\log could have another base than e: set the base, or write it out"),
    "binary": (FAR, "\\lg could have base 2, and not 10: write the base"),
    "degrees": (FAR, "{} could be in degrees: write the angle in radians, with \\pi"),
    "law": (LIKELY, "{}"),
    "naturals": (LIKELY, "{} could start at 0 or at 1: write \\mathbb{{Z}}, and its bound"),
    # Which letters are one name
    "letters": (EVEN, _ONE_NAME),
    "name": (LIKELY, _ONE_NAME),
    "potenz": (FAR, "{} could be a product: put \\cdot in it, or set its p upright"),
    "name with e": (FAR, "{0}e could be one name: write \\mathrm{{{0}e}}, or {0}_e"),
    "unit": (FAR, "{} could be a unit: set it upright, after its number"),
    "spelling": (FAR, "{} is in no given, but {} is: if they are one name, spell them alike"),
    "macro": (FAR, "{} has no definition, so it is read by its name: list the file of macros"),
    # What a text has that cannot be read
    "unread": (FAR, "{} is left unread, as an unknown function of what it holds"),
    "unpaired": (SIGNED, "a bracket {} has no partner, and is read as mended: add or remove one"),
    "remarks": (SIGNED, "the ranges or conditions after it are left unread"),
    # What a name is by custom
    "summary": (FAR, _STRANGER + "a summary of the column {1}: define it, as by \\max_i {1}_i"),
    "ranked": (FAR, _STRANGER + "a ranked row of {1}: define it"),
    "capital": (FAR, _STRANGER + "the column {1}: spell them alike"),
    "part": (FAR, _STRANGER + "a part or an inverse of {1}: define it"),
    "product": (FAR, _STRANGER + "a product: write \\prod"),
    "remark": (FAR, _STRANGER + "a remark or a known quantity: leave it out, or define it"),
    "identity": (FAR, _STRANGER + "the identity matrix: declare a shape"),
    "binomial": (FAR, _STRANGER + "a binomial coefficient: write \\binom"),
    "axis": (FAR, _STRANGER + "the unit vector of an axis: write its entries"),
    "lag": (FAR, _STRANGER + "the lag operator: write the rows"),
    "difference": (FAR, _STRANGER + "the difference operator: write the rows"),
    "operator": (FAR, _STRANGER + "a mean, a variance or a derivative: write E, Var or d/dx"),
    "change": (FAR, _STRANGER + "a change in {1}: define it"),
    "value": (FAR, _STRANGER + "a value of the formula for {1}: define it"),
    "best": (FAR, _STRANGER + "the best value of {1}: define it"),
    "known function": (FAR, "{} could be a particular function: define it"),
    "statistic": (FAR, "{} could have its usual meaning: define it"),
    "usual": (NEAR, "a name that no formula defines could have another meaning than the usual one"),
    "divisor": (EVEN, "a variance could divide by n or by n − 1: define it"),
    "order": (LIKELY, "{} could be an order of magnitude, which is no one function: define it"),
    "conjugate": (FAR, "the mark on {} could be a conjugate, but every symbol is real"),
    "angles": (FAR, "⟨…⟩ could be an expectation here, and no mean of rows: write E"),
    "percent": (NEAR, "the % could be a hundredth or only a label: write 100\\% for the factor"),
    "binomial power": (NEAR, "{} could be a binomial coefficient or a power: write \\binom"),
    "differential": (NEAR, "d could be a factor, or other names could vary: write derivatives"),
    "event": (FAR, "{} could be related to the other events: give that, or name it by a letter"),
    "constant": (FAR, "{} could be another constant each time: give each a name"),
    "repeated": (FAR, "the dots could stand for another number of terms than {}: write a \\sum"),
    "observed": (FAR, "the number given for {} could be one value of it: use another name"),
    "sample": (FAR, "{} could be that of the rows of {}: write it as a sum"),
    "pi": (NEAR, "π could be a name, and not the constant: define it, or use another letter"),
    "imaginary": (SIGNED, "{} could be the imaginary unit, but every symbol is real"),
    "complex": (LIKELY, "{} could be the imaginary unit, but every symbol is real"),
    "error": (FAR, "the e of {} could be an error: write e_i, or \\exp(1)"),
    "square": (FAR, "it may hold where {} is not negative: give that"),
    "step": (FAR, "{} could hold at every step: write a subscript, and its range"),
    "indefinite": (NEAR, "an integral with no ends could be indefinite, or over all values"),
    "up to a constant": (FAR, "an integral with no ends could leave a constant open: write them"),
    "dot": (NEAR, "{} could be a number, or a vector in an inner product: declare its shape"),
    "everywhere": (FAR, "{} could be over all values: write its ends"),
    "over": (FAR, "{} could average over only some of what is random: write a condition"),
    "laws": (LIKELY, "each subscript on {} could stand for another law: write a condition"),
    "one law": (EVEN, "{} could be under another law where it has a subscript: write a condition"),
    "some rows": (LIKELY, "only some rows of {} could be known here: write each, without dots"),
    "expectation": (FAR, "{} could be a factor, and no expectation: write \\mathbb{{E}}"),
    "variance": (FAR, "{} could be a function, and no variance: write Var"),
    "bold": (NEAR, "{} is written both bold and plain, and could be one name: spell it alike"),
    "signs": (FAR, "± could pair its signs the other way, or give an uncertainty: write each case"),
    "guess": (FAR, "{} could go on in another way: write a \\sum"),
    "values": (FAR, "nothing says what {} runs over: write its limits"),
    "set": (FAR, "nothing says what is in {}: write the condition, or the limits"),
    "listed": (LIKELY, "a defined name could vary with the {} of this sum: write its formula"),
    "variable": (FAR, "{} could be over another variable: write it below"),
    # Units
    "dimensions": (LIKELY, "its units do not match: give each number its unit"),
    "no unit": (FAR, "a number could have lost its unit: give each number its unit"),
    "milli": (FAR, "ms could be metres and seconds: write m/s, or 1/ms"),
    "thousands": (NEAR, "{} could have thousands or decimals: write 1250, or 1.25"),
    "celsius": (FAR, "degrees Celsius could be a difference: write it in kelvins"),
    "absolute": (LIKELY, "a temperature could be meant from 0 °C or from 0 K: write it in kelvins"),
    # Rows
    "column": (EVEN, "{} could be a column or a constant: write its index"),
    "undefined mean": (FAR, "it is unclear which rows {} is about: define it by a sum"),
    "whole column": (FAR, "{} could be about a whole column: write its rows, as in \\sum x_i y_i"),
    "row by row": (FAR, "{} could change from row to row of its sum: write its index"),
    "count": (FAR, "{} could be a number of rows: write it in the limits of a sum, or define it"),
    "all rows": (FAR, "the rows given could be all of {}: give {} its value"),
    "mean": (FAR, "the mean of {} could be over the rows of its sum: define it"),
    "other rows": (FAR, "{} could be for the other rows of {} too: write its rows"),
    # What varies under a derivative
    "varies": (LIKELY, "{} could say how {} varies, or hold only at a point: define a function"),
    "one point": (LIKELY, "{} could hold only at that point: write x for any point"),
    "holds": (FAR, "{} could hold only at a point: write ∂, or define a function"),
    "second": (LIKELY, "{} has two formulas, and either could be the one to differentiate"),
    "tied": (LIKELY, "{} does not say how {} varies: solve for it"),
    "at a point": (FAR, "{} holds at a point, so it does not say how {} varies"),
    "total": (LIKELY, "d could let {} vary too: write ∂, or put its formula in its place"),
    "depends": (FAR, "{} could depend on {}: define it, or spell them alike"),
    "integrand": (LIKELY, "{} could depend on {}: define it, or take it out in front"),
    "moving law": (LIKELY, "the law beneath {} may vary with {}: work the moment out first"),
    "every value": (FAR, "{0} is taken at one {1}, but may be meant for every {1}"),
    "own values": (FAR, "{} could be the values of {}, which no given says"),
    "all constant": (LIKELY, "{} could depend on {}, or each side is 0: define it"),
    "acronym": (EVEN, "{} could depend on {}: define it"),
    "script": (LIKELY, "{} could vary with the {} in its name: define it as a function"),
    "undefined": (FAR, "nothing says what {} is: define it"),
    "partial": (FAR, "{} could be {} at {}, or its derivative: define it, or write ∂"),
}


class Fork(NamedTuple):
    """A custom at one place. What is spelt alike is read alike throughout."""

    custom: str
    places: tuple[str, ...]

    @property
    def odds(self) -> Odds:
        return CUSTOMS[self.custom][0]

    @property
    def words(self) -> str:
        return CUSTOMS[self.custom][1].format(*self.places)


def fork(custom: str, *places: object) -> Fork:
    return Fork(custom, tuple(map(str, places)))


@dataclass(frozen=True, eq=False)
class Choices:
    """The forks at which to take the second meaning.

    `met` records each fork that the reader comes to, and whether its second meaning can be read.
    Where it is None, there is one reading only.
    """

    taken: frozenset[Fork] = frozenset()
    met: dict[Fork, bool] | None = None

    def second(self, custom: str, *places: object, at: int = 0) -> bool:
        return self._meet(fork(custom, *places), at, readable=True)

    def doubt(self, custom: str, *places: object, at: int = 0) -> None:
        self._meet(fork(custom, *places), at, readable=False)

    def _meet(self, found: Fork, at: int, readable: bool) -> bool:
        if self.met is not None:
            self.met[found] = readable
        elif found.odds is EVEN:
            raise Unreadable(found.words, at)
        return found in self.taken


ONE_READING = Choices()

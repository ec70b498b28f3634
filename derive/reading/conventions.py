"""What a letter suggests by custom. It decides only where the formulas themselves do not."""

from derive.terms import Sym

# Rows and columns.
INDICES = frozenset(["i", "j", "i′", "j′"])  # pick a row of whatever they stand on
ROW_LETTERS = frozenset("ijklt")  # pick a row of a column, even if no sum binds them
MARGINS = frozenset("·.+")  # stand for an index that is summed over: y_{i·}, n_{+j}
COUNTS = tuple(map(Sym, "nNmTM"))  # numbers of rows, the likeliest first
SPARE_COUNTS = tuple(map(Sym, "kmKM"))  # where n is the size of a group, or of them all
DATA = frozenset("xyzXYZ")  # columns in any sum that shows no index: Σxy
MAYBE_DATA = frozenset("uvwtdf")  # columns if they stand only in such sums
CONSTANTS = frozenset("abckmnNαβγδεζηθικλμνξπρςστυφχψω")  # beside a column, as in Σ(y − a − bx)
RESIDUALS = frozenset("eruεϵ")
SUMMARIES = frozenset(["max", "min", "avg", "ave", "av", "mean", "med", "median", "tot", "total"])
DENSITIES = frozenset("pPfqπ")  # the usual letters of densities and masses
RANDOM = frozenset("XYZUWξ")  # after an E, they make it an expectation

# Functions and derivatives.
VARIABLES = frozenset(map(Sym, "xt"))  # what a prime differentiates by
FUNCTIONAL = frozenset("FGhφϕψΨσℓ")  # if they never stand bare, their bracket may hold an argument
COEFFICIENTS = frozenset("abmwβθ")  # multiply even a bracket that holds one letter: b_1(x)
FACTORS = COEFFICIENTS | frozenset("cknNαηλπ")  # do so too, unless they are defined by something
DIFFERENTIATED = frozenset("fgy")  # a prime on these is a derivative
APPARENT = frozenset("kKα")  # a prime on these makes another constant
STATE = frozenset(map(Sym, "pPVTS"))  # tied together, so that not all can be held constant
ANY_FUNCTION = frozenset("fghuv")  # undefined, these are no particular function

# Names.
ITERATED = frozenset("θwWβμ")  # a raised t + 1 on these can count the steps of a method
ERRORS = frozenset("eruvwεϵηξν")  # as the last summand of a model
LOOKALIKES = {"ϵ": "ε", "ϕ": "φ", "ϑ": "θ", "ϱ": "ρ", "ν": "v", "ℓ": "l", "o": "0", "max": "m"}

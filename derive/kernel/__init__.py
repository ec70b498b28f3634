"""The only maker of theorems, and the judge of witnesses and counterexamples.

Other packages use the names below, and the modules `rules` and `laws`. Read it in this order:

    meaning, sorts, calculus   turn what was written into core terms
    domain                     says where those are defined
    algebra                    gives them normal forms, with `ring`, `functions`, `sums` and `signs`
    context, rules             hold what is given, and make theorems
    edges, corners             list the cases that a context leaves out
    judge, evaluation          pass points

Three theories add to each of those steps. Each is best entered at the first module named.

    matrices    with `words`, `tables`, `measures`, `definite` and `arrays`
    chance      with `moments`, `integrable`, `laws`, `independence` and `spaces`
    analysis    with `integrals`, `series`, `nearing`, `extrema` and `unknowns`
"""

from derive.kernel.algebra import INDEX, Algebra, difference
from derive.kernel.calculus import differentiate
from derive.kernel.chance import has_moment
from derive.kernel.context import Context, Theorem
from derive.kernel.domain import is_whole
from derive.kernel.edges import Case, cases
from derive.kernel.evaluation import PRECISION, Cell, Evaluator, Value, exact, name_of, precision
from derive.kernel.indefinite import holds_antiderivative
from derive.kernel.judge import Counterexample, Witness, to_be_met
from derive.kernel.limits import Exhausted, Rejected, Undefined, budget, spend
from derive.kernel.meaning import Meaning, pack
from derive.kernel.moments import Moment
from derive.kernel.outcomes import OUTCOMES
from derive.kernel.ring import Form, as_fraction
from derive.kernel.signs import ALLOWED
from derive.kernel.spaces import TIED, space
from derive.kernel.unknowns import applications

__all__ = [
    "ALLOWED",
    "INDEX",
    "OUTCOMES",
    "PRECISION",
    "TIED",
    "Algebra",
    "Case",
    "Cell",
    "Context",
    "Counterexample",
    "Evaluator",
    "Exhausted",
    "Form",
    "Meaning",
    "Moment",
    "Rejected",
    "Theorem",
    "Undefined",
    "Value",
    "Witness",
    "applications",
    "as_fraction",
    "budget",
    "cases",
    "difference",
    "differentiate",
    "exact",
    "has_moment",
    "holds_antiderivative",
    "is_whole",
    "name_of",
    "pack",
    "precision",
    "space",
    "spend",
    "to_be_met",
]

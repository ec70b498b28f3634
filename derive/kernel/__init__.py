"""The only maker of theorems, and the judge of witnesses and counterexamples.

Read it in this order: `meaning` and `calculus` turn what was written into core terms, `domain`
says where they are defined, `algebra` (with `ring`, `functions`, `sums` and `signs`) gives them
normal forms, `context` holds what is given, `rules` makes theorems, and `judge` (with
`evaluation`) passes points.

For random variables, `chance` gives the meaning, `moments` (with `variables`, `givens`,
`independence`, `laws` and `tabled`) the normal forms, and `spaces` (with `outcomes`) the points.
"""

from derive.kernel.context import Context, Theorem
from derive.kernel.judge import Counterexample, Witness
from derive.kernel.limits import Exhausted, Rejected, budget, spend

__all__ = [
    "Context",
    "Counterexample",
    "Exhausted",
    "Rejected",
    "Theorem",
    "Witness",
    "budget",
    "spend",
]

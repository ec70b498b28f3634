"""The search for certificates and counterexamples. Nothing here is trusted: the kernel checks it.

`deciding` runs the two searches against each other. `points` looks for witnesses and
counterexamples. `prover` looks for proofs by the `ways`, `cases` and `induction`. Those draw on
`equations` and `ideal` for what vanishes, and on `inequalities`, `plans` and `bounds` for what has
a sign. With random variables, `spaces` and `sources` take the place of `points`, and
`expectations` adds bounds and plans.
"""

from derive.search.deciding import (
    Cause,
    Proof,
    Undecided,
    Unproved,
    attempt,
    decide,
    follows,
    prove,
)

__all__ = ["Cause", "Proof", "Undecided", "Unproved", "attempt", "decide", "follows", "prove"]

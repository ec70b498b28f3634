"""From a document's sentences to a finding for each link.

lines      each link, with where it stands in its chain, display and sentence
roles      which lines are givens, and how long each lasts
ledger     what the text has given and found so far
bearing    which of that bears on one claim
givens     the sets of givens under which a claim is tried
usual      what the letters of regression mean, where the text does not say
estimates  objectives, and what holds at their optimum
evidence   whether a line that fails was claimed
trials     the trials of one claim under those sets
verifier   each call of the verifier
budgets    how the document's work is shared among its claims
slips      whether one of a claim's failures refutes it
changes    what a step changes
miscopies  a piece that a step carries over wrongly
neighbours a side that agrees with neither of its neighbours
claims     the verdict on one claim
outcomes   that verdict, with its cause and givens
walk       the document, link by link
"""

from derive.documents.judging.walk import findings

__all__ = ["findings"]

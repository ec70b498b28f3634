"""LaTeX and Unicode mathematics as terms. Nothing is skipped or guessed.

A formula goes through these passes, and each may refuse it as `Unreadable`:

    tokens       one spelling for each sign
    layout       atoms, nested as TeX would set them
    clauses      chains of relations, and their quantifiers
    surveying    over all the formulas: which names are words, indices, columns, functions
    expressions  terms: what each sum, function, derivative and slash reaches over
    arithmetic   the grouping of products and quotients, by latex2sympy2
    relations    the links of each chain, and the rows that they are for
    givens       data, definitions and hypotheses
    checks       what a claim and its givens leave unclear only when they stand together

Where one reading is far the likeliest, it is taken, and `doubts` names the others: with
`strangers` for the names that no given explains, and `extents` for the rows.
"""

from derive.reading.limits import Unreadable
from derive.reading.outlines import Outline, outline
from derive.reading.problems import (
    Problem,
    as_definition,
    read_chain,
    read_givens,
    read_problem,
    read_relation,
    read_term,
    survey,
)
from derive.reading.readings import Reading, read_claim
from derive.reading.relations import Link
from derive.reading.rows import relate, written_rows
from derive.reading.scope import Scope

__all__ = [
    "Link",
    "Outline",
    "Problem",
    "Reading",
    "Scope",
    "Unreadable",
    "as_definition",
    "outline",
    "read_chain",
    "read_claim",
    "read_givens",
    "read_problem",
    "read_relation",
    "read_term",
    "relate",
    "survey",
    "written_rows",
]

"""LaTeX and Unicode mathematics as terms. Nothing is skipped or guessed.

A formula goes through these passes, and each may refuse it as `Unreadable`:

    tokens       one spelling for each sign
    layout       atoms, nested as TeX would set them
    clauses      chains of relations, and their quantifiers
    surveying    over all the formulas: which names are words, indices, columns, functions
    expressions  terms: what each sum, function, derivative and slash reaches over
    arithmetic   the operators between those operands, by latex2sympy2
    relations    the rows that a relation is for
    givens       data, definitions and hypotheses
"""

from derive.reading.limits import Unreadable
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
from derive.reading.relations import Link, relate, written_rows
from derive.reading.scope import Scope

__all__ = [
    "Link",
    "Problem",
    "Scope",
    "Unreadable",
    "as_definition",
    "read_chain",
    "read_givens",
    "read_problem",
    "read_relation",
    "read_term",
    "relate",
    "survey",
    "written_rows",
]

"""LaTeX and Unicode mathematics as terms. Nothing is skipped or guessed.

A formula goes through these packages in turn, and each may refuse it as `Unreadable`:

    syntax    tokens, then atoms nested as TeX would set them, then chains of relations
    names     over all the formulas: which letters are words, indices, columns, functions, arrays
    grammar   terms and statements, as they are written
    meaning   which givens define, what varies under a derivative, what units come to
    sorts     which names are matrices, and which are random

Where authors differ, a row of `customs` names the two meanings, and `read_claim` gives a reading
for each.
"""

from derive.reading.formulas import (
    as_definition,
    read_chain,
    read_givens,
    read_relation,
    read_term,
    survey,
)
from derive.reading.grammar.relations import Link
from derive.reading.grammar.rows import relate, written_rows
from derive.reading.limits import Unreadable
from derive.reading.meaning.quantities import in_other_units, units_in
from derive.reading.meaning.variation import variations
from derive.reading.names.scope import Scope
from derive.reading.outlines import Outline, outline
from derive.reading.problems import Problem, read_problem
from derive.reading.readings import Reading, read_claim

__all__ = [
    "Link",
    "Outline",
    "Problem",
    "Reading",
    "Scope",
    "Unreadable",
    "as_definition",
    "in_other_units",
    "outline",
    "read_chain",
    "read_claim",
    "read_givens",
    "read_problem",
    "read_relation",
    "read_term",
    "relate",
    "survey",
    "units_in",
    "variations",
    "written_rows",
]

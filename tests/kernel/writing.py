"""LaTeX for the tables.

`:=` defines, `= (…)` gives data, and any other given is a hypothesis. `∀ i=2..n` sets the rows.
"""

import re
from dataclasses import replace
from functools import cache

from derive.reading import Scope, as_definition, read_givens, read_relation, read_term
from derive.terms import Range

SCOPE = Scope().after(read_term(r"\sum_{i=1}^n x_i"))


@cache
def givens(text):
    """Givens that are parted by semicolons."""
    found = []
    for latex in filter(str.strip, text.split(";")):
        scope = SCOPE.after(*found)
        if ":=" in latex:
            found.append(as_definition(latex, scope))
        elif "= (" in latex and "," in latex:
            found += [given for given in read_givens([latex], scope) if given not in found]
        else:
            found.append(_relation(latex, scope))
    return tuple(found)


@cache
def term(latex, given=""):
    return read_term(latex, SCOPE.after(*givens(given)))


@cache
def relation(latex, given=""):
    return _relation(latex, SCOPE.after(*givens(given)))


def _relation(latex, scope):
    latex, _, rows = latex.partition("∀")
    found = read_relation(latex, scope)
    if not rows:
        return found
    return replace(found, rows=(Range(*map(term, re.split(r"=|\.\.", rows))),))


def at_one_row(latex):
    """A relation whose index stands for one row, and not for all."""
    return replace(relation(latex), rows=())


def split(line):
    """The givens and the claim of `givens ⊢ claim`."""
    given, _, claim = line.rpartition("⊢")
    return givens(given), relation(claim, given)


def table(text):
    """The lines that are not blank or comments."""
    return [line for line in map(str.strip, text.splitlines()) if line and line[0] != "#"]

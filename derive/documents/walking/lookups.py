"""Reading a document's LaTeX on trial, where a failure only means "not that"."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from derive.reading import Scope, Unreadable, as_definition, read_relation, read_term, survey
from derive.terms import Definition, Entry, Sym, Term, add, sub, summands

_SUM = re.compile(r"\\sum(?:\\limits)? ?_\{[a-z] ?= ?1\} ?\^(?:\{[a-zA-Z]\}|[a-zA-Z])")
_SUBSCRIPTED = re.compile(r"(\\[a-zA-Z]+|[A-Za-z]|\}) ?_\{?([ij])(?![+,-]\w*\}|\w\})")
_OVER_ROWS = re.compile(r"\\(sum|Sigma|prod|bar|overline|[lc]?dots|partial)|[Σ∑]")
_LONE = re.compile(r"(?<![A-Za-z\\_])(?<!_\{)[A-Za-z](?![A-Za-z_])")


def foreseen(latexes: Iterable[str], counts: Iterable[str], scope: Scope) -> Scope:
    """A text may write `x_t` and `\\bar x` before any sum shows their index and their count.

    If no sum ever does, the count is the first of those that its words name.
    """
    signs = dict.fromkeys(sign for latex in latexes for sign in _SUM.findall(latex))
    said = [rf"\sum_{{i=1}}^{count}" for count in islice(counts, 1)]
    sums = [f"{sign} z" for sign in signs or said]
    return replace(survey(sums[:1], scope), indices=survey(sums, scope).indices)


def constants(chains: Iterable[Sequence[str]]) -> frozenset[Sym]:
    """The likes of K_i in `v = V/(1 + I/K_i)`: never summed, and never beside another row."""
    alone, rows = set(), set()
    for sides in chains:
        found = set(_SUBSCRIPTED.findall(latex := " ".join(sides)))
        if found and (len(found) > 1 or _OVER_ROWS.search(latex)):
            rows |= found
        elif found and sides[0] and not _SUBSCRIPTED.search(sides[0]):
            alone |= found
    stems = ((as_term(base, Scope()), index) for base, index in alone - rows)
    return frozenset(replace(stem, sub=index) for stem, index in stems if isinstance(stem, Sym))


def lone_letters(latexes: Iterable[str]) -> frozenset[str]:
    """If p and V each stand alone somewhere, `pV = nRT` defines no name pV."""
    return frozenset(letter for latex in latexes for letter in _LONE.findall(latex))


def as_term(latex: str, scope: Scope) -> Term | None:
    with suppress(Unreadable):
        return read_term(latex, scope)
    return None


def listed_terms(latexes: Iterable[str], scope: Scope) -> list[Term]:
    """The readable terms in lists such as `a, b` and `(x_i, y_i)`."""
    bare = (re.sub(r"^(\\left|\(|\\\{)+|(\\right)?\).*", "", latex) for latex in latexes)
    parts = (part for latex in bare for part in re.split(r",(?![^{]*\})", latex)[:10])
    return [term for part in parts if (term := as_term(part, scope))]


def candidate(left: str, right: str, scope: Scope) -> Definition | None:
    """The equation as a definition, if it has the shape of one, whatever its name now means."""
    latex, found = f"{left} = {right}", None
    if len(left) > 200:
        return None
    with suppress(Unreadable):
        found = as_definition(latex, scope)
    head = None if found else as_term(re.sub(r"(?<=.)(\\left)?\(.*", "", left), scope)
    with suppress(Unreadable):
        if isinstance(head, Sym) and head in scope.columns and "(" not in left:
            read = read_relation(latex, scope)
            found = None if read.rows or head in read.right.walk() else Definition(head, read.right)
        elif isinstance(head, Sym | Entry):
            name = head if isinstance(head, Sym) else head.name
            undefined = replace(scope.without(name), defined=scope.defined, used=scope.used)
            found = as_definition(latex, undefined)
    return found and (_noise(found) or found)


def _noise(model: Definition) -> Definition | None:
    """`y_i = a + b x_i + ε_i` says what ε is. The data y do not vary with a and b."""
    *rest, last = summands(model.body)
    if not (rest and isinstance(last, Entry) and isinstance(model.head, Entry)):
        return None
    is_noise = last.name.base in "εϵ" or (model.name.base in "yY" and last.name.base in "eurηνv")
    if not is_noise or last.args != model.head.args or last.name in add(*rest).free:
        return None
    return Definition(last, sub(model.head, add(*rest)))

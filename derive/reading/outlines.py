"""What a formula mentions, from its spelling alone, so that it need not be readable."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from derive.reading.copying import replace
from derive.reading.customs import Choices
from derive.reading.grammar.analysis import OPERATIONS
from derive.reading.limits import Unreadable
from derive.reading.names.differentials import differential
from derive.reading.names.heads import arguments, head_run
from derive.reading.names.indices import letters_under
from derive.reading.names.operators import moment_at
from derive.reading.names.scope import Scope
from derive.reading.names.subscripts import dissect, whole_name
from derive.reading.names.survey import surveyed
from derive.reading.names.units import GAP
from derive.reading.syntax.atoms import Atom, Row, label, rows_in, spelling, split, walk, with_next
from derive.reading.syntax.clauses import Clause, Formula
from derive.reading.syntax.layout import layout
from derive.reading.syntax.leniency import leniently
from derive.reading.vocabulary import TIMES
from derive.terms import Sym, latex


class Outline(NamedTuple):
    """Each name is in LaTeX, with no row, bar or bold."""

    names: frozenset[str]
    columns: frozenset[str]  # those of them that have a row
    head: str | None  # the name, if the side is nothing more: `y_i`, `s^2`, `Q(a, b)`
    arguments: tuple[str, ...]
    variables: frozenset[str]  # what it differentiates by
    bound: frozenset[str]  # the variables of its integrals, limits and extremes
    differentiates: bool
    key: str  # the same for sides that differ only in layout
    spellings: dict[str, str]  # each name as it is written here, in bold if it is
    counts: Counter[str]  # how often each name is written

    @property
    def once(self) -> frozenset[str]:
        return frozenset(name for name, count in self.counts.items() if count == 1)


@lru_cache(maxsize=8192)
def outline(side: str) -> Outline:
    r"""One side of a relation. It never raises.

    >>> sorted(outline(r"\sum_{i=1}^n (y_i - \hat{\beta_1} \bar x)^2").names)
    ['\\hat{\\beta}_1', 'n', 'x', 'y']
    """
    try:
        row, _ = layout(side)
    except Unreadable:
        row = ()
        with suppress(Unreadable):
            row = leniently(side.replace("%", " "))[0]
    scope = Scope(indices=frozenset("ijktn"), choices=Choices(met={}))
    with suppress(Unreadable):
        # As the left of an equation, a run such as `MSE` is one name.
        sign = Atom("sign", "=", 0, 0)
        is_run = (len(row) > 2 and label(row[:3]).isupper()) or (
            len(row) > 1 and label(row[:1]) == "S"
        )
        given = [Formula(side, (Clause("", (row, (sign.beside("number", "0"),)), (sign,)),))]
        known, (formula,) = surveyed(
            scope, *((given, []) if is_run and head_run(given[0].clauses[0]) else ([], given))
        )
        scope, row = known, formula.sides[0]
    found = dict(_names(row, scope))
    plain = {atom: _plain(name) for atom, (name, _) in found.items()}
    head, listed = None, arguments(row[1]) if len(row) == 2 else []
    if 0 < len(row) <= 2 and row[0] in plain and label(row[0].above) in ("", "2", "(i)"):
        is_mean = "bar" in row[0].accent and not found[row[0]][0].accent
        head = None if listed is None or is_mean or "'" in row[0].mark else plain[row[0]]
    slopes = list(_slopes(row))
    primed = any(
        "'" in a.mark and b and b.is_bracket and len(b.parts[0]) == 1
        for r in rows_in(row)
        for a, b in with_next(r)
    )
    return Outline(
        frozenset(plain.values()),
        frozenset(plain[atom] for atom, (_, has_row) in found.items() if has_row),
        head,
        tuple(plain[atom] for atom in listed or () if atom in plain) if head else (),
        _letters(slopes, scope),
        _letters(_bound(row), scope),
        bool(slopes) or primed,
        spelling(tuple(atom for atom in row if atom.sign not in (*TIMES, r"\quad"))).replace(
            "[", "("
        ),
        {plain[atom]: latex(name) for atom, (name, _) in found.items()},
        Counter(plain.values()),
    )


def _letters(rows: Iterable[Row], scope: Scope) -> frozenset[str]:
    atoms = (a for row in rows for a in walk(row) if a.kind == "name" and a.text not in "ij")
    return frozenset(_plain(_dissected(atom, scope)[0]) for atom in atoms)


def _bound(row: Row) -> Iterator[Row]:
    for atom in (atom for atom in walk(row) if atom.text in OPERATIONS - {"cases"}):
        yield from atom.parts[1:2] if atom.text == "∫" else [split(atom.below, "→↓↑∈")[0][0]]


def _plain(name: Sym) -> str:
    return latex(replace(name, bold=False, upright=False))


def _dissected(atom: Atom, scope: Scope) -> tuple[Sym, bool]:
    try:
        name, rows = dissect(atom, scope)
    except Unreadable:
        name, rows = whole_name(atom), ()
    is_sized = label(atom.below) == "n" and (atom.text in "IJ01" or "bar" in atom.accent)
    if is_sized or re.fullmatch("[a-hk-mo-z]{2,}", label(atom.below)):  # S_tt has no row
        name, rows = whole_name(atom), ()
    name = replace(name, sup=re.sub("['′]", "", name.sup))  # X′ and f′ are of X and f
    if name.sub in ("i", "j"):  # K_i is one name throughout, whatever stands beside it
        return replace(name, sub=""), True
    is_mean = not rows and (not name.sub or name.sub.isdecimal())  # x̄_w and ȳ_i are names
    return replace(name, accent=name.accent.replace("bar", "")) if is_mean else name, bool(rows)


def _names(row: Row, scope: Scope) -> Iterator[tuple[Atom, tuple[Sym, bool]]]:
    bound = set(scope.indices & {"i", "j"}) | {"π", "∞", "0", "1"}
    if any(_slopes(row)) or any(atom.text == "∫" for atom in walk(row)):
        bound.add("d")
    for big in (atom for atom in walk(row) if atom.kind == "big"):
        with suppress(Unreadable):
            bound |= letters_under(big)
    for inner in rows_in(row):
        for atom, after in with_next(inner):
            is_constant = (
                atom.text in bound and not (atom.below and atom.text.isalpha()) and not atom.accent
            )
            is_constant |= atom.text.startswith(GAP)  # a unit
            is_euler = atom.text == "e" and atom.above and not atom.below and not atom.transposed
            if atom.kind == "name" and not (
                is_constant or is_euler or moment_at(atom, after, scope)
            ):
                yield atom, _dissected(atom, scope)


def _slopes(row: Row) -> Iterator[Row]:
    """The variables of each derivative."""
    for inner in rows_in(row):
        for k in range(len(inner)):
            with suppress(Unreadable):
                if found := differential(inner, k):
                    yield found.variables

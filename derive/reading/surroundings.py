"""What the other formulas of a text show about its names. Nothing that they say is assumed."""

from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache

from derive.reading.conventions import COUNTS, ROW_LETTERS
from derive.reading.copying import replace
from derive.reading.customs import Choices
from derive.reading.grammar.relations import reader_for
from derive.reading.limits import Unreadable
from derive.reading.meaning.givens import stated
from derive.reading.names.scope import Scope
from derive.reading.names.subscripts import stem, whole_name
from derive.reading.names.survey import surveyed
from derive.reading.sorts.constraints import Key
from derive.reading.sorts.shapes import kinds_in
from derive.reading.sorts.sizes import Kind
from derive.reading.syntax.atoms import label, walk
from derive.reading.syntax.clauses import Formula, parsed
from derive.terms import ONE, Law, Relation, Statement, Sym

_CARRIED = frozenset(["'", "T", "t", "*", "Σ", "chance"])  # the habits that hold all through a text


@lru_cache(maxsize=8192)
def _surveyed(latex: str) -> tuple[Scope, Formula | None]:
    scope = Scope(habits=frozenset(["text"]), choices=Choices(met={}))
    try:
        known, (formula,) = surveyed(scope, [parsed(latex)], [])
    except Unreadable:
        return scope, None
    return known, formula


@lru_cache(maxsize=8192)
def _said(latex: str) -> tuple[Statement, ...]:
    scope, formula = _surveyed(latex)
    with suppress(Unreadable):
        if formula and formula.clauses[0].signs:
            return tuple(stated([formula], scope)[0])
        if formula:
            term = reader_for(formula.clauses[0], scope).term(formula.sides[0])
            return (Relation(term, "=", term),)
    return ()


@lru_cache(maxsize=64)
def _together(around: tuple[str, ...]) -> Scope:
    scopes = [_surveyed(latex)[0] for latex in around]
    return Scope(
        words=frozenset().union(*(s.words for s in scopes)),
        arrays=frozenset().union(*(s.arrays for s in scopes)),
        habits=frozenset(h for s in scopes for h in s.habits if h in _CARRIED or h[0] in "^∇"),
        indices=frozenset().union(*(s.indices for s in scopes)) & ROW_LETTERS,
        unknown=frozenset().union(*(s.unknown.union(s.functions) for s in scopes)),
        columns={name: size for s in scopes for name, size in s.columns.items()},
    ).summing([(Sym("i"), ONE, count) for s in scopes for count in s.counts])


def informed(scope: Scope, formulas: Sequence[Formula], around: tuple[str, ...]) -> Scope:
    """The scope, knowing what the text shows about the names in these formulas."""
    if not around:
        return scope
    text = _together(around)
    atoms = [atom for formula in formulas for side in formula.sides for atom in walk(side)]
    named = [atom for atom in atoms if atom.kind == "name"]
    values = {whole_name(atom) for atom in named}
    # b_1 stays a name that can be defined, though b_j is a column somewhere else.
    numbered = {stem(atom) for atom in named if label(atom.below)[:1].isdecimal()}
    stems = {stem(atom) for atom in named} - numbered
    is_summed = any(atom.kind == "big" for atom in atoms)
    columns = {
        n: size for n, size in text.columns.items() if n in stems and size == 1 and is_summed
    }
    counts = [count for count in COUNTS if count in values and count in text.counts]
    has_limits = any(atom.kind == "big" and atom.above for atom in atoms)
    arrays, is_horizon = text.arrays & values, Sym("T") in text.counts and "T" not in text.habits
    return replace(
        scope.with_habits(
            {
                **dict.fromkeys(text.habits, True),
                "arrays": arrays,
                "T counts": is_horizon,
                "text": True,
            }
        ),
        words=scope.words | {word for word in text.words if not _is_product(word, text)},
        arrays=scope.arrays | arrays,
        indices=scope.indices | text.indices & {part.text for atom in named for part in atom.below},
        called=text.unknown,
        columns=columns,
    ).summing([(Sym("i"), ONE, count) for count in counts[: not has_limits]])


@lru_cache(maxsize=64)
def counters(around: tuple[str, ...]) -> frozenset[Sym]:
    """The letters that pick a row somewhere in the text, and are no time."""
    formulas = filter(None, (_surveyed(latex)[1] for latex in around))
    scripts = {label(atom.below) for f in formulas for atom in f.atoms if atom.kind == "name"}
    return frozenset(map(Sym, scripts & ROW_LETTERS - {"t"}))


def has_arrays(around: tuple[str, ...]) -> bool:
    return bool(_together(around).arrays)


def _is_product(word: str, text: Scope) -> bool:
    """The `Ax` of `Ax = b`."""
    return len(set(word)) == len(word) == 2 and any(Sym(letter) in text.arrays for letter in word)


@lru_cache(maxsize=64)
def hints(around: tuple[str, ...]) -> dict[Key, Kind]:
    """The names that are vectors or matrices somewhere in the text."""
    shown = (latex for latex in around if "arrays" in _surveyed(latex)[0].habits)
    return {key: kind for latex in shown for s in _said(latex) for key, kind in kinds_in(s)}


@lru_cache(maxsize=64)
def with_laws(around: tuple[str, ...]) -> frozenset[Sym]:
    """The names that have a law somewhere in the text."""
    shown = (latex for latex in around if "chance" in _surveyed(latex)[0].habits)
    laws = (s for latex in shown for s in _said(latex) if isinstance(s, Law))
    return frozenset[Sym]().union(*(law.subject.free for law in laws))

"""What the formulas show of their author's habits, such as whether anything is random."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

from derive.reading.copying import replace
from derive.reading.names.changes import with_differentials
from derive.reading.names.labels import with_labels
from derive.reading.names.operators import moment_at
from derive.reading.names.scope import Scope
from derive.reading.names.spelling import dotted
from derive.reading.names.subscripts import whole_name
from derive.reading.names.transposes import with_arrays
from derive.reading.names.words import is_standard_state
from derive.reading.syntax.atoms import Row, label, products, split, walk, with_next
from derive.reading.syntax.clauses import Clause, Formula
from derive.reading.vocabulary import MOMENTS, TIMES
from derive.terms import Sym

_MOMENT = re.compile("(?:[Vv]ar|[Cc]ov|[Cc]orr|VAR|COV)(?![a-z])")


def with_habits(scope: Scope, formulas: Sequence[Formula]) -> Scope:
    """The habits that show in the atoms, before any letters are joined into names."""
    for look in (
        _with_lists,
        with_arrays,
        _with_chance,
        with_labels,
        _with_percentages,
        _with_shares,
        _with_gradients,
        with_differentials,
    ):
        scope = look(scope, formulas)
    return scope


def _with_lists(scope: Scope, formulas: Sequence[Formula]) -> Scope:
    """Where the `a_1, …, a_n` of a function is always the same, it can go without saying."""
    pairs = (pair for formula in formulas for row in formula.rows for pair in with_next(row))
    calls = ((a, b.parts[0]) for a, b in pairs if b and a.kind == "name" and b.text == "(")
    lists = {(a.text, label(dotted(row)[1])) for a, row in calls if "|" not in label(row)}
    names = [name for name, written in lists if written]
    summed = {label(a.parts[1])[:1] for f in formulas for a in f.atoms if a.text == "∫" and a.parts}
    whole = {name for name, end in lists if end and end[0] not in summed and end[-1] not in "ijt"}
    return scope.with_habits({f"{name}(…)": names.count(name) == 1 for name in whole})


def _with_percentages(scope: Scope, formulas: Sequence[Formula]) -> Scope:
    """After `a/b × 100`, the % of `25%` only labels the result."""
    if not any(atom.sign == "%" for formula in formulas for atom in formula.atoms):
        return scope
    terms = ({a.text for a in p} for f in formulas for row in f.rows for p in products(row))
    is_label = any("100" in term and "%" not in term and term & {*TIMES} for term in terms)
    return scope.with_habits({"% labels": is_label != scope.choices.second("percent")})


def _with_shares(scope: Scope, formulas: Sequence[Formula]) -> Scope:
    """A text's π is a probability if it has `1 − π`."""
    rows = (row for f in formulas if any(a.text == "π" for a in f.atoms) for row in f.rows)
    is_share = "text" in scope.habits and any(label(row) == "1-π" for row in rows)
    return scope.with_habits({"π": is_share and not scope.choices.second("pi")})


def _with_gradients(scope: Scope, formulas: Sequence[Formula]) -> Scope:
    """After `∇_θ`, a bare ∇ is by θ."""
    scripts = (atom.below for f in formulas for atom in f.atoms if atom.sign == "∇")
    return scope.with_habits({f"∇{label(script)}": True for script in scripts if script})


def _with_chance(scope: Scope, formulas: Sequence[Formula]) -> Scope:
    """Whether anything is plainly random."""
    signs = {sign.text for f in formulas for clause in f.clauses for sign in clause.signs}
    pairs = [pair for formula in formulas for row in formula.rows for pair in with_next(row)]
    means = [(atom, after) for atom, after in pairs if atom.text == "E"]
    is_value = Sym("E") in scope.seen or any(
        a.plain and not (b and b.looks_bracketed) for a, b in means
    )
    is_square = any(a.plain and b and b.text in ("[", r"\{") for a, b in means) and not is_value
    laws = {law for formula in formulas for row in formula.rows for law in _marked_moments(row)}
    counts = Counter(name for name, _ in laws)
    after_bars = (g for f in formulas for row in f.rows for g in split(row, "|")[0][1:])
    ends = {label(dotted(row)[1]) for row in after_bars} - {""}
    if means and any(re.search("langle|⟨", formula.latex) for formula in formulas):
        scope.choices.doubt("angles")
    subjects = (
        split(b.parts[0], "|")[0][0] for a, b in pairs if a.text == "p" and b and b.text == "("
    )
    chances = (b.parts[0] for a, b in pairs if a.text in ("P", "Pr") and b and b.is_bracket)
    lone = [piece[0] for row in chances for piece in split(row, ",|")[0] if len(piece) == 1]
    small = [atom for atom in lone if atom.is_letter and not atom.text.isupper()]
    habits = {
        "P densities": small,
        "P of events": any(atom.is_letter and atom.text.isupper() for atom in lone),
        "P of parameters": any(atom.kind == "name" and not atom.text.isascii() for atom in lone),
        "p densities": any(all(atom.sign in ("", ",") for atom in row) for row in subjects),
        "some rows": len(ends) > len({end[0] for end in ends}),
        "chance": is_square or signs & {"∼", "⊥"} or any(atom.operator for atom, _ in means),
        "moments": any(_MOMENT.search(label(row)) for f in formulas for row in f.rows),
        **{
            f"E_{label(a.below)}[…]": True
            for a, b in means
            if a.below and b and b.text in ("[", "E")
        },
        **{f"laws of {name}": count > 1 for name, count in counts.items()},
        **{
            f"marks on {name}": any(map(_is_a_law, marks)) and len(marks) > 1
            for name in counts
            if (marks := {m for n, m in laws if m and (n == "P") == (name == "P")})
        },
    }
    return scope.with_habits(habits)


def _marked_moments(row: Row) -> Iterator[tuple[str, str]]:
    """Each operator with its subscript and accent. The letters of `Var` may still be apart."""
    for k, (atom, after) in enumerate(pairwise(row)):
        word = "".join(letter.text for letter in row[max(k - 2, 0) : k + 1])
        name = MOMENTS.get(word.lower()) or MOMENTS.get(atom.text.lower())
        if name and after.is_bracket and (word.lower() == "cov" or atom.text not in "ev"):
            yield name, label(atom.below) + atom.accent


def _is_a_law(subscript: str) -> bool:
    """Whether it is like that of E_q, E_θ or E_t, and names no variable that is averaged over."""
    return bool(re.match("[pqPQFfθϕφπt]|[A-Z]{3}|.*∼|.*(hat|bar)$", subscript))


def with_residual(scope: Scope, formulas: Sequence[Formula]) -> Scope:
    """Among vectors or random variables, an e that is a whole summand or argument is an error."""
    rows = [row for formula in formulas for row in formula.rows]
    is_beside = not scope.habits.isdisjoint(("arrays", "chance"))
    if not (is_beside or any(moment_at(a, b, scope) for row in rows for a, b in with_next(row))):
        return scope
    pieces = (piece for row in rows for piece in split(row, "+-|,")[0])
    return scope.with_habits({"e": Sym("e") in scope.arrays or "e" in map(label, pieces)})


def with_given_words(scope: Scope, givens: list[Clause]) -> Scope:
    """A given can define Gauss's `[xy]`, and one with `p^0` in it does not mean a power."""
    lefts = (clause.sides[0] for clause in givens)
    brackets = (left[0].parts[0] for left in lefts if [atom.text for atom in left] == ["["])
    sums = {f"[{label(row)}]" for row in brackets if all(atom.is_letter for atom in row)}
    atoms = (atom for clause in givens for side in clause.sides for atom in walk(side))
    states = {replace(whole_name(a), sup=a.mark + "∘") for a in atoms if is_standard_state(a)}
    return replace(scope, words=scope.words | sums, seen=scope.seen | states)


def with_sizes(scope: Scope, formulas: Sequence[Formula]) -> Scope:
    """The `|D|` that ends a sum is one name, for the size of D."""
    ends = (end for f in formulas for big in f.atoms if big.kind == "big" for end in big.above)
    return replace(scope, words=scope.words | {end.label for end in ends if end.text == "|"})

"""A look over all the formulas before any is read: a name can be used before it is defined."""

from collections.abc import Callable, Sequence
from functools import partial

from derive.reading.conventions import ROW_LETTERS
from derive.reading.copying import replace
from derive.reading.limits import unknown_command, within
from derive.reading.names.changes import with_changes
from derive.reading.names.columns import with_columns
from derive.reading.names.differentials import differential
from derive.reading.names.habits import with_given_words, with_habits, with_residual, with_sizes
from derive.reading.names.heads import announced, head_run, solved_logarithms
from derive.reading.names.indices import letters_under, limits_of
from derive.reading.names.labels import labelled
from derive.reading.names.numerals import other_numbers, renumbered
from derive.reading.names.scope import Scope
from derive.reading.names.spelling import spelt
from derive.reading.names.subscripts import whole_name
from derive.reading.names.transposes import with_arrays, with_transposes
from derive.reading.names.units import GAP, other_uses, with_units
from derive.reading.names.unknowns import with_unknown_functions
from derive.reading.names.uses import Use, uses_in
from derive.reading.names.words import with_words
from derive.reading.syntax.atoms import Row, has_sum, label, split, walk, with_next
from derive.reading.syntax.clauses import Clause, Formula
from derive.reading.syntax.pieces import UNREAD
from derive.terms import Sym


def surveyed(
    scope: Scope, givens: Sequence[Formula], claims: Sequence[Formula]
) -> tuple[Scope, list[Formula]]:
    """The scope in which to read them, and the givens and claims with their names spelt.

    Each stage settles what the next one takes for granted: fonts, marks, words, and then roles.
    """
    formulas = _with_fonts(scope, [*givens, *claims])
    scope, formulas = _with_marks(with_habits(scope, formulas), formulas)
    givens = solved_logarithms(formulas[: len(givens)], formulas, scope)
    scope, formulas = _with_words(scope, givens, formulas[len(givens) :])
    return _with_roles(scope, formulas[: len(givens)], formulas[len(givens) :]), formulas


def _with_fonts(scope: Scope, formulas: list[Formula]) -> list[Formula]:
    """How numbers are written, which upright letters are units, and which plain ones are bold."""
    for formula in formulas:
        _check_unprinted(formula, scope)
    if digits := other_numbers(scope, formulas):
        formulas = [_respelt(partial(renumbered, digits), formula, scope) for formula in formulas]
    if any(
        atom.upright or "∘" in (atom.mark, atom.text) or atom.text in ("Ω", "min")
        for f in formulas
        for atom in f.atoms
    ):
        names = other_uses(side for formula in formulas for side in formula.sides)
        formulas = [_respelt(lambda row, _: with_units(row, names), f, scope) for f in formulas]
        if any(
            a.text == GAP + "ms" and label(a.above)[:1] == "-" for f in formulas for a in f.atoms
        ):
            scope.choices.doubt("milli")
    return _with_bold(scope, formulas) if "text" in scope.habits else formulas


def _check_unprinted(formula: Formula, scope: Scope) -> None:
    """Braces that group, and macros with no definition, leave a doubt of what the page shows."""
    with within(formula.latex):
        for braces in (atom for atom in formula.atoms if atom.hidden):
            scope.choices.doubt("braces", at=braces.at)
        for piece in (
            atom for atom in formula.atoms if atom.text == UNREAD and atom.kind == "command"
        ):
            scope.choices.doubt("unread", " ".join(formula.latex[piece.at : piece.end].split()))
        if formula.unpaired:
            scope.choices.doubt("unpaired", formula.unpaired.text)
        if formula.is_cut:
            scope.choices.doubt("remarks")
        for macro in formula.guesses:
            if "text" not in scope.habits:
                raise unknown_command(macro.text, macro.at)
            scope.choices.doubt("macro", macro.text)


def _with_marks(scope: Scope, formulas: list[Formula]) -> tuple[Scope, list[Formula]]:
    """Which raised atoms are labels or transposes, and no powers."""
    if any(habit.startswith("^") for habit in scope.habits):
        formulas = [_respelt(labelled, formula, scope) for formula in formulas]
    if scope.habits & {"arrays", "Σ"} or any(a.text == "T" for f in formulas for a in f.atoms):
        formulas = [_respelt(with_transposes, formula, scope) for formula in formulas]
        arrays = with_arrays(scope, formulas).arrays
        scope = replace(scope, arrays=arrays).with_habits({"arrays": arrays})
    return scope, formulas


def _with_words(
    scope: Scope, givens: Sequence[Formula], claims: Sequence[Formula]
) -> tuple[Scope, list[Formula]]:
    """Which runs of letters are one name."""
    formulas = [*givens, *claims]
    clauses = [clause for formula in givens for clause in formula.clauses]
    letters = with_words(scope, formulas, [run for run in map(head_run, clauses) if len(run) > 1])
    letters = with_changes(with_sizes(with_given_words(letters, clauses), formulas), givens, claims)
    scope = replace(scope, words=letters.words, products=letters.products)
    return scope, [_respelt(spelt, formula, letters) for formula in formulas]


def _with_roles(scope: Scope, givens: list[Formula], claims: list[Formula]) -> Scope:
    """Which names are indices, defined, columns, variables and functions."""
    formulas = [*givens, *claims]
    for formula in formulas:
        with within(formula.latex):
            scope = _with_indices(scope, formula)
    uses = [use for formula in formulas for use in uses_in(formula, scope)]
    scope = _with_names(scope, uses)
    clauses = [clause for formula in givens for clause in formula.clauses]
    scope = replace(scope, indices=scope.indices.union(*(_family(c, uses) for c in clauses)))
    scope = replace(scope, totals=scope.totals.union(*map(_totals, clauses)))
    scope = announced(scope, clauses, uses)
    scope = with_residual(with_columns(scope, formulas, clauses, uses), formulas)
    return with_unknown_functions(_with_variables(scope, formulas, claims), formulas)


def _with_variables(scope: Scope, formulas: list[Formula], claims: list[Formula]) -> Scope:
    integrals = [atom for f in formulas for atom in f.atoms if atom.text == "∫" and atom.parts]
    pairs = (pair for f in claims if integrals for row in f.rows for pair in with_next(row))
    means = [atom for pair in pairs if pair[0].text == "E" for atom in pair if atom]
    inside = {atom for binder in (*integrals, *means) for atom in binder.inner}
    loose = {atom.text for f in claims if integrals for atom in f.atoms if atom not in inside}
    places = (
        (row, k)
        for f in formulas
        for row in f.rows
        for k, a in enumerate(row)
        if a.text in (r"\frac", "∇", "∂")
    )
    slopes = [found for row, k in places if (found := differential(row, k))]
    return replace(
        scope,
        integrated=scope.integrated.union(whole_name(atom.parts[1][0]) for atom in integrals),
        loose=frozenset(loose),
        varied=frozenset(atom.text for found in slopes for atom in found.variables),
    )


def _with_bold(scope: Scope, formulas: list[Formula]) -> list[Formula]:
    """A text that has a name both bold and plain in one problem has mostly left out a font."""
    names = {whole_name(atom) for f in formulas for atom in f.atoms if atom.kind == "name"}
    twins = {replace(name, bold=False) for name in names if name.bold} & names
    subscripts = {whole_name(a) for f in formulas for name in f.atoms for a in name.below}
    twins = {name for name in twins - subscripts if name.base.isalpha()}
    if not twins or scope.choices.second("bold", min(twins, key=str)):
        return formulas

    def bold(row: Row, _: Scope) -> Row:
        atoms = (
            a.holding(tuple(bold(p, _) for p in a.parts), a.below, bold(a.above, _)) for a in row
        )
        return tuple(replace(a, bold=True) if whole_name(a) in twins else a for a in atoms)

    return [_respelt(bold, formula, scope) for formula in formulas]


def _respelt(spelt: Callable[[Row, Scope], Row], formula: Formula, scope: Scope) -> Formula:
    with within(formula.latex):
        clauses = tuple(
            replace(clause, sides=tuple(spelt(side, scope) for side in clause.sides))
            for clause in formula.clauses
        )
    return formula if clauses == formula.clauses else replace(formula, clauses=clauses)


def _with_indices(scope: Scope, formula: Formula) -> Scope:
    """An index is a letter that a sum binds, that a bare sum shows, or that is shifted."""
    atoms = [atom for side in (*formula.sides, formula.quantifiers) for atom in walk(side)]
    subscripts = {a.text for atom in atoms for a in walk(atom.below) if atom.kind != "big"}
    letters = {
        letter
        for big in atoms
        if big.kind == "big"
        for letter in letters_under(big)
        if big.text != "∀" or letter in subscripts | ROW_LETTERS
    }
    letters |= {
        part.text
        for atom in atoms
        if atom.kind == "name" and any(part.sign in ("+", "-") for part in atom.below[1:])
        for part in atom.below
        if part.text in ROW_LETTERS
    }
    for clause in formula.clauses[1:]:  # the t and s of `… for t ≠ s`
        pair = {label(side) for side in clause.sides}
        letters |= (
            pair if len(pair) == 2 and pair <= subscripts and clause.signs[0].text == "≠" else set()
        )
    has_rows = any(
        a.kind == "big" or "bar" in (a.accent, a.text[1:]) or a.sign == "…" for a in atoms
    )
    scope = replace(scope, indices=scope.indices | letters, has_rows=scope.has_rows or has_rows)
    sums = (limits_of(big) for big in atoms if big.kind == "big")
    sets = (split(s.among, "∈")[0][1:] for s in sums if s.letters)
    scope = scope.with_habits({f"∈{label(where)}": True for found in sets for where in found})
    scripts = (part for atom in atoms if atom.kind == "name" for part in atom.below)
    if any(part.text in scope.indices and not part.upright for part in scripts):
        scope = replace(scope, italic_rows=True)
    shown = {
        part.text
        for use in uses_in(formula, scope)
        if use.unindexed and use.sums[-1].kind == "big" and use.atom.accent != "bar"
        for part in use.atom.below[-1:]
        if part.text in ROW_LETTERS | {"n"}
        and len(label(use.atom.below).lstrip("0123456789,")) == 1
    }
    return replace(scope, indices=scope.indices | shown)


def _with_names(scope: Scope, uses: list[Use]) -> Scope:
    seen = {whole_name(use.atom) for use in uses if not use.called}
    outside = {whole_name(use.atom) for use in uses if not use.unindexed}
    return replace(scope, seen=scope.seen | seen, scalars=scope.scalars | outside)


def _totals(clause: Clause) -> set[Sym]:
    """The N of `N = Σf`, and the n of `Σf = n`. But weights are often scaled so that `Σw = n`."""
    texts = [label(side) for side in clause.sides]
    sums = [side for side in clause.sides if side and side[0].text == "Σ"]
    frequencies = any(len(side) == 2 and side[1].text in "fnO" for side in sums)
    return {Sym(n) for n, found in (("N", sums), ("n", frequencies)) if found and n in texts}


def _family(clause: Clause, uses: list[Use]) -> set[str]:
    """The k of `S_k = Σ x_i^k`, if S_2 or the like is used."""
    if len(head_run(clause)) != 1 or not has_sum(clause.sides[1]):
        return set()
    name = whole_name(clause.sides[0][0])
    powers = {
        part.text
        for atom in walk(clause.sides[1])
        for part in walk(atom.above)
        if atom.kind != "big"
    }
    if not name.sub.isalpha() or name.sub not in powers:
        return set()
    others = (whole_name(use.atom) for use in uses)
    return {name.sub for other in others if other.base == name.base and other.sub.isdecimal()}

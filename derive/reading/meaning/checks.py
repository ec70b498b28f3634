"""What is clear in each formula alone, but in doubt once a claim stands beside its givens."""

from collections.abc import Sequence

from derive.reading.limits import Unreadable
from derive.reading.names.scope import Scope
from derive.terms import Binder, Entry, Mul, Relation, Statement, Sym, Term


def check_problem(
    claims: Sequence[Relation], statements: Sequence[Statement], scope: Scope
) -> None:
    _check_columns(statements, claims, scope)
    _check_margins(statements)
    _check_count([*statements, *claims], scope)


def _check_margins(statements: Sequence[Statement]) -> None:
    """`ȳ_i` and `ȳ_t` are rows of one column, but whoever defines each by a sum means two."""
    summed: dict[Sym, Term] = {}
    for statement in statements:
        match statement:
            case Relation(Entry(name, (Sym() as index,)), "=", body):
                over = {part.over.index for part in body.walk() if isinstance(part, Binder)}
                if over and summed.setdefault(name, index) in over - {index}:
                    advice = "write y_{i\\cdot} and y_{\\cdot j}"
                    cause = f"the two margins of a table need two names: {advice}"
                    raise Unreadable(cause, 0, str(statement))


def _check_count(statements: Sequence[Statement], scope: Scope) -> None:
    """In `Σx/N`, N is probably the row count, though nothing says so."""
    parts = (part for s in statements for part in s.walk())
    uppers = {part.over.upper for part in parts if isinstance(part, Binder)}
    if Sym("N") in uppers - scope.counts and "n" not in scope.indices:
        scope.choices.doubt("count", "N")


def _check_columns(
    statements: Sequence[Statement], claims: Sequence[Relation], scope: Scope
) -> None:
    """`x > 0` says nothing about the column x, nor `i ≠ j` about the rows of the claim."""
    claimed = {part for claim in claims for part in claim.walk()}
    indices = {row.index for claim in claims for row in claim.rows}
    ends = {end for claim in claims for row in claim.rows for end in (row.lower, row.upper)}
    for statement in statements:
        if isinstance(statement, Relation) and statement.free & indices:
            sides = statement.left, statement.right
            if statement.op not in "≤≥" or ends.isdisjoint(sides):
                cause = "write the rows in the claim, as in i = 2, \\dots, n"
                raise Unreadable(cause, 0, str(statement))
        name = statement.left if isinstance(statement, Relation) else None
        if isinstance(name, Mul) and len(name.free) == 1 and name.free <= set(name.walk()):
            (name,) = name.free  # x ∈ {0, 1}
        is_bare = name in scope.columns and "arrays" not in scope.habits
        if is_bare and isinstance(name, Sym) and name not in claimed:
            others = (s for s in statements if s is not statement)
            if not any(name in s.walk() for s in others):
                cause = f"{name} is a column: write {name}_i to speak of every row"
                raise Unreadable(cause, 0, str(statement))

"""What the left side of a given announces: a name, a squared name, a bar, a function or data."""

from collections.abc import Sequence
from dataclasses import replace

from derive.reading.atoms import Atom, Row, spelling, split, walk
from derive.reading.clauses import Clause
from derive.reading.indices import loose
from derive.reading.scope import Scope
from derive.reading.subscripts import label, whole_name
from derive.reading.vocabulary import STATISTICS
from derive.reading.words import runs
from derive.terms import Sym


def head_run(clause: Clause) -> Row:
    """The letters on the left of `name = …` or `name(…) = …`."""
    if not clause.signs or clause.signs[0].text not in "=≔" or not clause.sides[0]:
        return ()
    run, *rest = runs(clause.sides[0])
    called = len(rest) == 1 and arguments(rest[0][0]) is not None
    return run if run[0].kind == "name" and (called or not rest) else ()


def arguments(group: Atom) -> list[Atom] | None:
    """The names in `(a, b, σ²)`, if it holds nothing else."""
    if group.text != "(" or not group.plain:
        return None
    pieces = split(group.parts[0], (",",))[0]
    names = [p[0] for p in pieces if len(p) == 1 and p[0].kind == "name"]
    simple = all(label(name.above) in ("", "2") for name in names)
    return names if simple and len(names) == len(pieces) else None


def listed(side: Row) -> list[Row]:
    """The values in `(1, 2, 3)`, `\\{1, 2, 3\\}` or `1, 2, 3`."""
    bracketed = len(side) == 1 and side[0].is_bracket and side[0].plain
    values = split(side[0].parts[0] if bracketed else side, (",",))[0]
    return values if len(values) > 1 else []


def squared(name: Sym) -> Sym:
    return replace(name, sup=name.sup + "2")


def barred(bar: Atom) -> Sym:
    """The name that a given can make of `\\overline{xy}`."""
    return Sym(label(bar.parts[0]), accent="bar")


def statistic(name: Atom, group: Atom) -> Sym:
    """The name that a given can make of `Var(x)` or `Cov(x, y)`."""
    return replace(whole_name(name), sub=label(name.below) + label(group.parts[0]))


def announced(scope: Scope, clauses: Sequence[Clause], uses: Sequence[tuple[Atom, Row]]) -> Scope:
    """The scope with the names that these givens are going to define."""
    equations = [c for c in clauses if c.signs and c.signs[0].text in "=≔"]
    bodies = {whole_name(c.sides[0][0]): c.sides[1] for c in equations if len(head_run(c)) == 1}
    defined, functions, columns = set(scope.defined), dict(scope.functions), dict(scope.columns)
    for clause in equations:
        left, right = clause.sides[:2]
        if len(left) == 1 and left[0].text == r"\bar" and _is_average(left[0], right, bodies):
            defined.add(barred(left[0]))
        if len(head_run(clause)) != 1:
            continue
        atom, name = left[0], whole_name(left[0])
        if len(left) == 2:
            parameters = arguments(left[1]) or []
            if _is_statistic(atom, parameters, right):
                defined.add(statistic(atom, left[1]))
            elif not atom.above and name not in map(whole_name, walk(right)):
                names = [squared(whole_name(p)) if p.above else whole_name(p) for p in parameters]
                functions.setdefault(name, tuple(names))
                defined.update([name], (p for p in names if p.sup or p == Sym("e")))
        elif listed(right):
            columns[replace(name, sub="") if name.sub in scope.indices else name] = 1
        elif label(atom.above) == "2":
            if _is_only_squared(name, uses, scope) and not loose((replace(atom, above=()),), scope):
                defined.add(squared(name))
        elif not atom.above and not _is_indexed(atom, right, uses, scope):
            if atom.accent != "bar" or atom.below or _is_average(atom, right, bodies):
                defined.add(name)
        elif atom.below and (atom.below[0].sign or atom.below[0].parts):
            defined.add(replace(name, sub="-"))
        elif atom.accent == "bar" and any(part.kind == "big" for part in walk(right)):
            defined.add(replace(name, sub=""))  # the mean of each group
    has_rows = scope.has_rows or bool(columns)
    return replace(
        scope, defined=frozenset(defined), functions=functions, columns=columns, has_rows=has_rows
    )


def _is_statistic(atom: Atom, arguments: list[Atom], body: Row) -> bool:
    """`Var(x) = Σ(x_i − x̄)²/n` and `SE(b) = s/√S` name one number each. Neither is a function."""
    values = {whole_name(part) for part in walk(body) if part.kind == "name"}
    columns = {name.base for name in values if name.sub or name.accent == "bar"}
    over_rows = all(whole_name(a) not in values and a.text in columns for a in arguments)
    return over_rows or atom.text.lower() in STATISTICS


def _is_only_squared(name: Sym, uses: Sequence[tuple[Atom, Row]], scope: Scope) -> bool:
    """Whether the root is never spoken of. If it is, `s² = …` is an equation about s."""
    powers = {label(atom.above) for atom, _ in uses if whole_name(atom) == name}
    even = all(power.lstrip("-").isdecimal() and power[-1] in "02468" for power in powers)
    return even and name not in scope.used


def _is_indexed(atom: Atom, body: Row, uses: Sequence[tuple[Atom, Row]], scope: Scope) -> bool:
    """Whether the head has a row. `S_t = Σ t` has none, though t is an index."""
    letters = loose((atom,), scope, as_values=False)
    if not letters or letters & {"i", "j", *loose(body, scope)}:
        return bool(letters)
    averaged = any(part.kind == "big" for part in walk(body))
    return not averaged and any(sums and spelling((a,)) == spelling((atom,)) for a, sums in uses)


def _is_average(bar: Atom, body: Row, bodies: dict[Sym, Row]) -> bool:
    """Whether a bar is given as a sum over its own column. `x̄ = 0` only says what the mean is."""
    names = {atom.text for atom in walk((bar,)) if atom.kind == "name"}
    atoms = list(walk(body))
    atoms += [
        a for atom in atoms for a in walk(bodies.get(whole_name(atom), ())) if not atom.accent
    ]
    if any(atom.accent == "bar" or atom.text == r"\bar" for atom in atoms):
        return False
    summed = any(atom.kind == "big" or atom.sign == "…" for atom in atoms)
    return summed and names <= {atom.text for atom in atoms}

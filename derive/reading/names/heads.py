"""What the left side of a given announces: a name, a squared name, a bar, a function or data."""

from collections.abc import Collection, Sequence

from derive.reading.conventions import DIFFERENTIATED, INDICES
from derive.reading.copying import replace
from derive.reading.names.indices import free_letters
from derive.reading.names.scope import Scope
from derive.reading.names.subscripts import dissect, is_margin, stem, whole_name, whole_names
from derive.reading.names.uses import Use
from derive.reading.names.words import runs
from derive.reading.syntax.atoms import (
    Atom,
    Row,
    has_sum,
    label,
    names_in,
    rows_in,
    spelling,
    split,
    walk,
)
from derive.reading.syntax.clauses import Clause, Formula
from derive.reading.vocabulary import MOMENTS, STATISTICS
from derive.terms import LOG_BASE, Sym


def head_run(clause: Clause) -> Row:
    """The letters on the left of `name = …` or `name(…) = …`."""
    if not clause.is_equation or not clause.sides[0]:
        return ()
    run, *rest = runs(clause.sides[0])
    called = len(rest) == 1 and arguments(rest[0][0]) is not None
    return run if run[0].kind == "name" and (called or not rest) else ()


def solved_logarithms(
    givens: Sequence[Formula], formulas: Sequence[Formula], scope: Scope
) -> list[Formula]:
    """Whoever differentiates ln L after `ln L = …` means it as a definition: `L = exp(…)`."""
    atoms = [atom for formula in formulas for atom in formula.atoms]
    is_varied = any(a.text in ("∂", "∇", "argmax", "argmin") for a in atoms)
    is_varied |= any(a.text == r"\frac" and label(a.parts[1][:1]) == "d" for a in atoms)
    heads = {c.sides[0][0].text for formula in givens for c in formula.clauses if head_run(c)}

    def solved(clause: Clause) -> Clause:
        function, *left = clause.sides[0] if clause.is_equation and clause.sides[0] else (None,)
        is_natural = (
            function
            and function.plain
            and (function.text == "ln" or (function.text == "log" and scope.log_base == LOG_BASE))
        )
        inside = (
            left[0].parts[0]
            if len(left) == 1 and left[0].is_bracket and left[0].plain
            else tuple(left)
        )
        run = head_run(replace(clause, sides=(inside, *clause.sides[1:])))
        if (
            not (function and is_natural and len(run) == 1)
            or run[0].above
            or run[0].below
            or run[0].text in heads
        ):
            return clause
        powers = (
            (replace(function, text="exp"), function.beside("group", "(", side))
            for side in clause.sides[1:]
        )
        return replace(clause, sides=(inside, *powers)) if len(clause.signs) == 1 else clause

    return [replace(f, clauses=tuple(map(solved, f.clauses))) if is_varied else f for f in givens]


def arguments(group: Atom) -> list[Atom] | None:
    """The names in `(a, b, σ²)`, if it holds nothing else."""
    if group.text != "(" or not group.plain:
        return None
    pieces = split(group.parts[0], (",",))[0]
    names = [p[0] for p in pieces if len(p) == 1 and p[0].kind == "name"]
    simple = all(label(name.above) in ("", "2", "(i)") for name in names)
    return names if simple and len(names) == len(pieces) else None


def listed(side: Row) -> list[Row]:
    """The values in `(1, 2, 3)`, `\\{1, 2, 3\\}` or `1, 2, 3`."""
    bracketed = len(side) == 1 and side[0].is_bracket and side[0].plain
    values = split(side[0].parts[0] if bracketed else side, (",",))[0]
    return values if len(values) > 1 else []


def squared(name: Sym) -> Sym:
    return replace(name, sup=name.sup + "2")


def name_of(atom: Atom) -> Sym:
    """The name, if a power 2 on it is part of it."""
    return squared(whole_name(atom)) if label(atom.above) == "2" else whole_name(atom)


def barred(bar: Atom) -> Sym:
    """The name that a given can make of `\\overline{xy}`."""
    return Sym(label(bar.parts[0]), accent="bar")


def statistic(name: Atom, group: Atom) -> Sym:
    """The name that a given can make of `Var(x)` or `Cov(x, y)`."""
    return replace(whole_name(name), sub=label(name.below) + label(group.parts[0]))


def fitted(name: Sym) -> Sym:
    """The name of the function `y(x)` where y is also a column."""
    return replace(name, sup=name.sup + "fit")


def grand_mean(name: Sym) -> Sym:
    """The name of ȳ where the means of the groups, ȳ_i, are also a column."""
    return replace(name, sub="··")


def underived(name: Sym) -> tuple[Sym, int]:
    """The name without its primes or dots, and how many there were."""
    dots, sup = {"dot": 1, "ddot": 2}.get(name.accent, 0), name.sup.rstrip("'")
    if not dots and sup == name.sup:
        return name, 0
    plain = replace(name, sup=sup, accent="" if dots else name.accent)
    return plain, dots + len(name.sup) - len(sup)


def announced(scope: Scope, clauses: Sequence[Clause], uses: list[Use]) -> Scope:
    """The scope with the names that these givens are going to define."""
    equations = [c.sides[:2] for c in clauses if c.is_equation]
    named = [c.sides[:2] for c in clauses if len(head_run(c)) == 1]
    bodies = {whole_name(left[0]): right for left, right in named}
    bars = [(left[0], right) for left, right in equations if [a.text for a in left] == [r"\bar"]]
    defined = {barred(bar) for bar, right in bars if _is_average(bar, right, bodies)}
    functions, columns, data = dict(scope.functions), dict(scope.columns), set[Sym]()
    indexed = {stem(a) for a, *_ in uses if label(a.below) in scope.indices}
    named.sort(key=lambda sides: (underived(whole_name(sides[0][0]))[1], -len(sides[0])))
    for (atom, *called), right in named:
        name = whole_name(atom)
        if _is_derivative(name, right, functions, {*bodies, *scope.definitions}):
            continue
        if called and _is_statistic(atom, arguments(called[0]) or [], right, bodies, scope):
            defined.add(statistic(atom, called[0]))
        elif called and _is_moment(atom, called[0], right, scope):
            continue
        elif called and (parameters := _parameters(atom, called[0], right, bodies, scope)):
            if atom.above and not _is_only_squared(name, uses, scope):
                continue
            if (column := dissect(atom, scope))[1]:
                functions.setdefault(column[0], parameters)  # r_i(a, b)
                continue
            name = fitted(name) if name in indexed or name in columns else name_of(atom)
            functions.setdefault(name, parameters)
            defined.update([name], (p for p in parameters if p.sup or p == Sym("e")))
        elif listed(right) and not called and name not in scope.arrays and "…" not in label(right):
            data.add(replace(name, sub="") if name.sub in scope.indices else name)
            columns |= dict.fromkeys(data, 1)
        elif not called and _is_grand_mean(atom, right, indexed | columns.keys()):
            # With no table to average, the means of the groups are a column like any other.
            has_table = Sym(atom.text) in {*columns, *(stem(use.atom) for use in uses)}
            defined.update([grand_mean(name)], [] if has_table else [name])
        elif not called:
            defined.update(_names_for(atom, right, bodies, uses, scope))
    return replace(
        scope,
        defined=scope.defined | defined,
        functions=functions,
        columns=columns,
        listed=scope.listed | data,
        has_rows=scope.has_rows or bool(columns),
    )


def _is_grand_mean(atom: Atom, body: Row, columns: set[Sym]) -> bool:
    is_bare = atom.accent == "bar" and not (atom.below or atom.above)
    return is_bare and stem(atom) in columns and has_sum(body)


def _names_for(
    atom: Atom, body: Row, bodies: dict[Sym, Row], uses: list[Use], scope: Scope
) -> list[Sym]:
    """The name that `atom = body` makes, if it would otherwise be read as something else."""
    name = whole_name(atom)
    if atom.text.isdecimal():
        return []
    if atom.above:
        is_square = label(atom.above) == "2" and not free_letters((replace(atom, above=()),), scope)
        return [squared(name)] if is_square and _is_only_squared(name, uses, scope) else []
    if not _is_indexed(atom, body, uses, scope):
        is_mean = atom.accent == "bar" and not atom.below and not _is_average(atom, body, bodies)
        return [] if is_mean else [name]
    if is_margin(atom, scope):
        return [dissect(atom, scope)[0]]
    if atom.below and (atom.below[0].sign or atom.below[0].parts):
        return [replace(name, sub="-")]  # with row i left out
    by_group = atom.accent == "bar" and has_sum(body)
    return [replace(name, sub="")] if by_group or atom.mark else []


def _is_derivative(name: Sym, body: Row, functions: Collection[Sym], heads: set[Sym]) -> bool:
    """`J'(w) = 0` is about a derivative, but `y' = ln y` and `k' = k[B]` make new names."""
    plain, order = underived(name)
    if label(body) == "0" and name.sub:
        whole = replace(name, sub="")
        if whole in functions or (whole in heads and name.sub.isalpha()):
            return True
    if not order or plain in functions:
        return bool(order)
    usual = name.base in DIFFERENTIATED or name.accent != plain.accent or label(body) == "0"
    return plain in heads and usual and plain not in whole_names(body)


def _parameters(
    atom: Atom, group: Atom, body: Row, bodies: dict[Sym, Row], scope: Scope
) -> tuple[Sym, ...]:
    """The parameters, if this defines a function. `f(a) = 0` and `x(y) = xy` do not."""
    written = arguments(group) or []
    names = whole_names(body)
    heads = {(name.base, name.accent) for name in (*bodies, *scope.definitions)}
    names |= {replace(name, sub="", bold=True) for name in names if name.sub}  # x_1 is of x
    depends = any(whole_name(p) in names for p in written) or any(
        (name.base, name.accent) in heads for name in names
    )
    if label(atom.above) not in ("", "2") or whole_name(atom) in whole_names(body) or not depends:
        return ()
    # The x_i of `f(x_i) = a + b x_i` stands for any x.
    return tuple(name_of(p) if label(p.above) == "2" else dissect(p, scope)[0] for p in written)


def _is_statistic(
    atom: Atom, arguments: list[Atom], body: Row, bodies: dict[Sym, Row], scope: Scope
) -> bool:
    """`Var(x) = Σ(x_i − x̄)²/n` and `SE(b) = s/√S` name one number each. Neither is a function."""
    values = whole_names(body)
    columns = {name.base for name in values if name.sub or name.accent == "bar"}
    over_rows = all(
        whole_name(a) not in values and a.text in columns and a.plain and not a.bold
        for a in arguments
    )
    labelled = all(len(a.text) > 1 and whole_name(a) not in values for a in arguments)  # SS(total)
    if atom.accent or atom.text.lower() not in MOMENTS or atom.text in "epv":
        return over_rows or labelled or atom.text.lower() in STATISTICS
    is_fixed = all(whole_name(a) in bodies or whole_name(a) in scope.definitions for a in arguments)
    is_plain = "chance" not in scope.habits
    return (over_rows and (is_plain or has_sum(body))) or (
        is_plain and is_fixed and atom.text in ("SD", "sd")
    )


def _is_moment(atom: Atom, group: Atom, body: Row, scope: Scope) -> bool:
    """`E(Y) = a + b E(X)` is about a mean, but `E(m) = Σ(y − mx)²` defines a function."""
    if atom.operator or len(atom.text) > 1:
        return atom.text.lower() in MOMENTS and not atom.accent
    written = {whole_name(a) for a in arguments(group) or ()}
    outside = (a for row in rows_in(body) for a in row if a.text == "E")
    is_direct = not written.isdisjoint(whole_names(body)) and not any(outside)
    return (
        atom.text in "EV"
        and not is_direct
        and ("chance" in scope.habits or label(group.parts[0]).isupper())
    )


def _is_only_squared(name: Sym, uses: list[Use], scope: Scope) -> bool:
    """Whether the root is never spoken of. If it is, `s² = …` is an equation about s."""
    powers = {label(atom.above) for atom, *_ in uses if whole_name(atom) == name}
    even = all(power.lstrip("-").isdecimal() and power[-1] in "02468" for power in powers)
    return even and name not in scope.used | scope.arrays


def _is_indexed(atom: Atom, body: Row, uses: list[Use], scope: Scope) -> bool:
    """Whether the head has a row. `S_t = Σ t` has none, though t is an index."""
    letters = free_letters((atom,), scope, as_values=False)
    if not letters or letters & (INDICES | free_letters(body, scope)):
        return bool(letters)
    summed = (use.atom for use in uses if use.sums)
    return not has_sum(body) and any(spelling((other,)) == spelling((atom,)) for other in summed)


def _is_average(bar: Atom, body: Row, bodies: dict[Sym, Row]) -> bool:
    """Whether a bar is given as a sum over its own column. `x̄ = 0` only says what the mean is."""
    names = {atom.text for atom in names_in((bar,))}
    atoms = list(walk(body))
    atoms += [
        a for atom in atoms for a in walk(bodies.get(whole_name(atom), ())) if not atom.accent
    ]
    if any(atom.accent == "bar" or atom.text == r"\bar" for atom in atoms):
        return False
    summed = any(atom.kind == "big" or atom.sign == "…" for atom in atoms)
    return summed and names <= {atom.text for atom in atoms}

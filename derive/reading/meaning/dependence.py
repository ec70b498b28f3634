"""What varies under a derivative. The order of the givens has no say in it."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import partial

from derive.reading.conventions import CONSTANTS, DATA, DIFFERENTIATED, ERRORS, RESIDUALS, STATE
from derive.reading.copying import replace
from derive.reading.customs import Choices, Fork, fork
from derive.reading.grammar.rows import rewritten
from derive.reading.names.scope import Scope
from derive.terms import (
    ONE,
    ZERO,
    Apply,
    Binder,
    Bound,
    Definition,
    Derivative,
    Entry,
    Pow,
    Relation,
    Statement,
    Sym,
    Term,
    rewrite,
    summands,
)

Formulas = Mapping[Sym, Definition]
_POINTS = ("0", "*")  # the marks of one point


def derivatives(statements: Iterable[Statement]) -> list[Derivative]:
    return [part for s in statements for part in s.walk() if isinstance(part, Derivative)]


def _variables(slopes: Iterable[Derivative]) -> frozenset[Sym]:
    variables = (variable for slope in slopes for variable in slope.variables)
    return frozenset[Sym]().union(
        *([v.name] if isinstance(v, Entry) else v.free for v in variables)
    )


def _reach(names: Iterable[Sym], formulas: Formulas, held: Iterable[Sym] = ()) -> set[Sym]:
    """These names and all that they are defined by, without looking into those that are held."""
    reached, stack, held = set[Sym](), list(names), set(held)
    while stack:
        if (name := stack.pop()) not in reached:
            reached.add(name)
            stack += formulas[name].free if name in formulas and name not in held else ()
    return reached


def is_differentiated(name: Sym, slopes: Sequence[Derivative], formulas: Formulas) -> bool:
    return name in _reach((name for slope in slopes for name in slope.body.free), formulas)


def is_at_a_point(
    new: Definition, slopes: Sequence[Derivative], formulas: Formulas, scope: Scope
) -> bool:
    """Beside `g = Σ(y − mx − b)²`, `b = ȳ − m x̄` relates names that g already has.

    Beside `g = Σ e_i²`, `e_i = y_i − m x_i` brings in others, and is a definition.
    """
    error = _error_in(new.body, formulas)
    own = _reach(new.body.free - set(new.head.children), formulas, [new.name])
    leaves = own - formulas.keys() - scope.counts - {scope.count(), error}
    for slope in slopes:
        names = _reach(slope.body.free, formulas, [new.name])
        if new.name not in names or not leaves or not leaves <= names:
            continue
        if new.name in _variables(slopes) or (
            error and new.name.base in "yY" and not new.name.accent
        ):
            return True
        if own & _variables([slope]):
            return _is_held(new, slope, scope.choices)
    return False


def _error_in(model: Term, formulas: Formulas) -> Sym | None:
    """The e of `a + b x_i + e_i`."""
    *others, last = summands(model)
    name = last.name if isinstance(last, Entry) else last
    return (
        name
        if others and isinstance(name, Sym) and name.base in ERRORS and name not in formulas
        else None
    )


def _is_held(new: Definition, slope: Derivative, choices: Choices) -> bool:
    is_data = isinstance(new.head, Entry) and new.name.base in "yY" and not new.name.accent
    if slope.partial:
        return is_data or not choices.second("varies", new, new.name)
    return is_data or choices.second("holds", new)


def with_dependents(
    claims: list[Relation], givens: list[Statement]
) -> tuple[list[Relation], list[Statement]]:
    """In `dy/dx`, a y that nothing defines is an unknown function of x, there and everywhere."""
    slopes = derivatives([*claims, *givens])
    defined = {given.name for given in givens if isinstance(given, Definition)}
    by: dict[Term, set[Term]] = {}
    for slope in slopes:
        if isinstance(slope.body, Sym) and slope.body not in defined | _variables(slopes):
            by.setdefault(slope.body, set()).update(slope.variables)
    bodies = {slope.body for slope in slopes}
    for variables in by.values():
        variables.update(
            v
            for s in slopes
            for v in s.variables
            if isinstance(v, Sym) and v not in bodies | defined
        )
    functions: dict[Term, Term] = {
        name: Apply(name, tuple(sorted(variables, key=str)))
        for name, variables in by.items()
        if isinstance(name, Sym) and all(isinstance(v, Sym) and v not in defined for v in variables)
    }
    formulas = {given.name: given for given in givens if isinstance(given, Definition)}
    functions |= _unknown_slopes(slopes, formulas, functions.keys())
    if not functions:
        return claims, givens
    applied = partial(rewritten, change=lambda term: functions.get(term, term))
    return list(map(applied, claims)), list(map(applied, givens))


def _unknown_slopes(
    slopes: Sequence[Derivative], formulas: Formulas, functions: Collection[Term]
) -> dict[Term, Term]:
    """∂E/∂yⱼ is one more name if nothing says what E is, and no other slope has to look into it."""
    found: dict[Term, Term] = {}
    for slope in slopes:
        terms = [t for t in slope.children if isinstance(t, Sym | Entry)]
        names = [t if isinstance(t, Sym) else t.name for t in terms]
        if len(names) != 2 or slope.variables[1:] or any(name.bold for name in names):
            continue
        top, bottom = names
        others = (s for s in slopes if s.body != slope.body and _variables([s]) != {top})
        is_inside = any(top in _reach(s.body.free, formulas) for s in others)
        if not (is_inside or top in formulas or top in functions or top.base == bottom.base):
            name, rows = Sym(f"∂{top}/∂{bottom}"), (*terms[0].children, *terms[1].children)
            found[slope] = Entry(name, rows) if rows else name
    return found


def dependences(
    claims: Sequence[Relation], givens: Sequence[Statement], scope: Scope
) -> Iterator[Fork]:
    """A derivative holds other names constant, though a given may tie them to its variable."""
    formulas = {given.name: given for given in givens if isinstance(given, Definition)}
    equations = [g for g in givens if isinstance(g, Relation) and g.op == "="]
    for name in sorted(scope.used, key=str):
        if _could_be_partial(scope, name):
            yield fork("partial", name, replace(name, sub=""), name.sub)
    yield from (fork("one point", f) for f in formulas.values() if _is_stretched(f, claims))
    slopes = derivatives([*claims, *givens])
    rates = derivatives(g for g in equations if g.right != ZERO)  # a slope of 0 marks a point
    for slope in slopes:
        variables = _variables([slope])
        calls = [part for part in slope.body.walk() if isinstance(part, Apply)]
        parameters = {p for name in slope.body.free for p in scope.functions.get(name, ())}
        written = {arg for call in calls for arg in call.args}
        held = variables | (
            parameters if slope.body in scope.functions or slope.body in calls else set()
        )
        names = _reach(slope.body.free, formulas, held) - scope.counts
        for name in () if slope.partial else (parameters & written) - variables:
            if name in formulas and variables & _reach([name], formulas):
                yield fork("total", name)
        if isinstance(slope.body, Apply) and _is_only_in(slope, [*claims, *givens]):
            yield fork("undefined", slope.body.name)
        if variables.isdisjoint(names | {replace(name, bold=False) for name in names}):
            yield from _absent(slope, names, [*equations, *formulas.values()], scope)
        is_used = slope in derivatives([*claims, *formulas.values()])
        if is_used or (not slope.partial and slope in rates):
            free = names - _variables(slopes) - parameters - formulas.keys()
            own = (formulas[name] for name in sorted(variables & formulas.keys(), key=str))
            changes = [Relation(formula.head, "=", formula.body) for formula in own]
            yield from (
                found
                for tie in (*equations, *changes)
                for found in _ties(tie, _reach(tie.free, formulas, held), slope, free)
                if not (scope.arrays or _error_in(tie.right, formulas))
                and (is_used or found.custom == "tied")
            )


def _is_stretched(given: Definition, claims: Sequence[Relation]) -> bool:
    """Whether it is like `f(a) = g(a)` or `f(x₀) = 0`, and a claim uses f away from that point."""
    match given.head:
        case Apply(name, (Sym() as point,)) if (
            point.base in "abc" or point.sub + point.sup in _POINTS
        ):
            calls = {t for t in given.body.walk() if isinstance(t, Apply) and point in t.free}
            rest = rewrite(given.body, lambda term: ONE if term in calls else term)
            parts = [part for claim in claims for part in claim.walk() if name in part.free]
            others = (
                t for t in parts if isinstance(t, Apply) and t.name == name and t != given.head
            )
            is_used = any(isinstance(part, Derivative) for part in parts) or any(others)
            return is_used and point not in rest.free
    return False


def _is_only_in(slope: Derivative, statements: Sequence[Statement]) -> bool:
    """Whether the function that it differentiates is spoken of nowhere else."""
    terms = [term for statement in statements for term in statement.terms]
    places = [*terms, *(child for term in terms for part in term.walk() for child in part.children)]
    return sum(isinstance(t, Apply) and t.label == slope.body.label for t in places) == 1


def _ties(tie: Relation, tied: set[Sym], slope: Derivative, names: set[Sym]) -> Iterator[Fork]:
    unknown = {part.name for part in tie.walk() if isinstance(part, Apply)} & names
    if derivatives([tie]) or not _variables([slope]) & tied:
        return
    yield from (fork("at a point", tie, name) for name in sorted(unknown, key=str))
    is_scalar = not any(isinstance(p, Binder | Entry) or p.label == "transpose" for p in tie.walk())
    for name in sorted((names & tied) - unknown, key=str):
        is_variable = name in STATE or (not slope.partial and name.base not in CONSTANTS)
        if is_scalar and is_variable:
            yield fork("tied", tie, name)
        elif name in tie.terms[:2] and name.base not in "yY":
            yield fork("at a point", tie, name)


def _absent(
    slope: Derivative, names: set[Sym], ties: Sequence[Relation | Definition], scope: Scope
) -> Iterator[Fork]:
    """Where the variable is nowhere in what is differentiated, hardly anyone means 0."""
    variables = _variables([slope])
    variable, loose = min(variables, key=str), sorted(names - scope.definitions.keys(), key=str)
    for tie in (tie for tie in ties if variables & tie.free):
        lone = {p.name if isinstance(p, Entry) else p for t in tie.terms for p in summands(t)}
        is_scalar = isinstance(tie, Relation) and not any(isinstance(p, Binder) for p in tie.walk())
        for name in (name for name in loose if name in (tie.free if is_scalar else lone)):
            is_tied = isinstance(tie, Relation) or name == _error_in(tie.body, {})
            yield fork("tied" if is_tied else "at a point", tie, name)
    squared = {part.base for part in slope.body.walk() if isinstance(part, Pow)}
    for name in loose:
        is_fitted = name in scope.columns and (name.accent or name.base in RESIDUALS)
        is_fitted = is_fitted or (name.accent == "hat" and name.base in "yY")
        is_alike = name.base == variable.base and not (name.sub and variable.sub)
        is_variable = not slope.partial and (name.base not in CONSTANTS or name in squared)
        if is_fitted or is_alike or (is_variable and name not in scope.columns):
            is_rate = is_variable and slope.body in scope.definitions
            yield fork("all constant" if is_rate or is_fitted else "depends", name, variable)


def in_scripts(claim: Relation, scope: Scope) -> Iterator[Fork]:
    """The n of `lim S_n` or the θ of `∂p_θ(x)/∂θ`. But the x of `∫ (x − μ_x) dx` is a label."""
    for part in claim.walk():
        match part:
            case Binder(over, body):
                variables = [over.index]
            case Bound(bound, (body, *_)):
                variables = list(bound)
            case Derivative(body):
                variables = sorted(_variables([part]), key=str)
            case _:
                continue
        calls = {inner.name: inner.free for inner in body.walk() if isinstance(inner, Apply)}
        names = (body.free | calls.keys()) - scope.definitions.keys()
        if isinstance(part, Derivative):  # C_V and v_r are other quantities than C and v
            names = frozenset(name for name in names if name in calls or name.accent)
        elif isinstance(part, Bound) and scope.reach(body.free).isdisjoint(variables):
            loose = (name for name in names if name.accent or name.base not in CONSTANTS)
            for name in sorted(loose, key=str):
                is_usual = (
                    name.base in DIFFERENTIATED and name in body.walk() and name in claim.free
                )
                yield fork("integrand" if is_usual else "depends", name, variables[0])
        for variable in (v for v in variables if v.base not in DATA and not (v.sub or v.accent)):
            alone = re.compile(f"(?<![A-Za-z]){re.escape(variable.base)}(?![A-Za-z])")
            for name in sorted(names, key=str):
                if variable not in calls.get(name, ()) and alone.search(f"{name.sub} {name.sup}"):
                    yield fork("script", name, variable)


def _could_be_partial(scope: Scope, name: Sym) -> bool:
    """Whether it is like `C_t`, where C is defined by t, and C_t is not in that definition."""
    own, found = (scope.definitions.get(key) for key in (name, replace(name, sub="")))
    if not name.sub or not isinstance(found, Definition) or name in scope.columns:
        return False
    names = scope.reach([found.name]) - scope.columns.keys()
    has_formula = isinstance(own, Definition) and own.body.free
    return not has_formula and name not in names and set(map(Sym, name.sub)) <= names

"""A derivative as a term: what it reaches over, and at which point it is taken."""

from derive.reading.conventions import CONSTANTS, ITERATED, STATE, VARIABLES
from derive.reading.copying import replace
from derive.reading.grammar.matrices import is_tuple
from derive.reading.grammar.reader import Reader
from derive.reading.limits import Unreadable
from derive.reading.names.differentials import Differential, differential
from derive.reading.names.heads import name_of, squared
from derive.reading.names.scope import Scope
from derive.reading.names.subscripts import whole_name, whole_names
from derive.reading.syntax.atoms import Atom, Row, label
from derive.terms import (
    LOG_BASE,
    TWO,
    ZERO,
    Add,
    Apply,
    At,
    Block,
    Call,
    Definition,
    Derivative,
    Div,
    Entry,
    Mul,
    Pow,
    Sym,
    Term,
)


def read_derivative(reader: Reader, found: Differential, row: Row, k: int) -> tuple[Term, int]:
    atom, k = row[k], k + found.size
    plain = replace(reader, row=None)
    variables = tuple([plain.term((variable,)) for variable in found.variables])
    if found.body:
        _check_top(found, reader.scope)
        body = reader.term(found.body)
        _check_varies(reader.scope, body, variables, atom.at)
        value = _derivative(body, variables, found)
        if at_point := _at_arguments(reader.scope, body, variables, found):
            is_unknown = not reader.scope.unknown.isdisjoint(body.free)
            if not (is_unknown and reader.scope.choices.second("no variable", body)):
                value = at_point
        if k < len(row) and row[k].is_bracket and (point := _point(reader, value, row[k])):
            return point, k + 1
        if k < len(row) and row[k].text == "(" and is_tuple(row[k]) and row[k].plain:
            raise Unreadable("write the point below a bar, as in |_{x=a}", atom.at)
        return reader.raised(value, atom) if atom.text == r"\frac" else value, k
    if atom.text == r"\frac" and not atom.plain:
        raise Unreadable("write the order as in \\frac{d^2}{dx^2}", atom.at)
    end = next((j for j in range(k, len(row)) if row[j].sign == "|"), len(row))
    end = k + _extent(reader, atom, row[k:end], variables)
    end -= end > k + 1 and row[end - 1].sign in ("·", "×")
    body = reader.deeper(atom.at).signed(row[k:end], atom.end)
    if not variables:
        return _gradient(reader, body, atom), end
    _check_varies(reader.scope, body, variables, atom.at)
    if (
        atom.sign == "∇"
        and isinstance(body, Call)
        and body.name == "transpose"
        and not row[k].is_bracket
    ):
        inner = _at_arguments(reader.scope, body.args[0], variables, found)
        return Call("transpose", (inner or _derivative(body.args[0], variables, found),)), end
    at_point = None if row[k].is_bracket else _at_arguments(reader.scope, body, variables, found)
    return at_point or _derivative(body, variables, found), end


def read_differential(reader: Reader, row: Row, k: int) -> tuple[Term, int]:
    """`d(u)` is the slope of u at 0 as each x moves to x + ε dx.

    In a text, a capital or a constant's letter stays as it is unless its differential is written.
    """
    scope, step = reader.scope, Sym("ε", sup="step")
    body, end = reader.factor(row, k + 1, tight=True)
    parts = [p for name in scope.reach(body.free) for p in _written(name, body, scope)]
    moving = tuple(
        name
        for name in sorted(set(parts).difference(scope.definitions, scope.counts), key=str)
        if "d" + name.base in scope.habits or not _is_constant(name, scope)
    )
    if any(isinstance(part, Entry) for part in parts + list(body.walk())):
        raise Unreadable("the differential of a column is not read", row[k].at)
    changes: dict[Term, Term] = {name: replace(name, base="d" + name.base) for name in moving}
    moved = tuple(Add((name, Mul((step, changes[name])))) for name in moving)
    slope = At(Derivative(At(body, moving, moved), (step,)), (step,), (ZERO,))
    return changes.get(body, slope), end


def _written(name: Sym, body: Term, scope: Scope) -> list[Sym]:
    """The name, if it is a value in the body or in a definition."""
    places = (body, *(side for given in scope.definitions.values() for side in given.terms[1:]))
    return [name] * any(name in place.walk() for place in places)


def _is_constant(name: Sym, scope: Scope) -> bool:
    is_usual = name.base in CONSTANTS or (name.base.isupper() and "arrays" in scope.habits)
    return name == LOG_BASE or (is_usual and "text" in scope.habits)


def _at_arguments(
    scope: Scope, body: Term, variables: tuple[Term, ...], found: Differential
) -> Term | None:
    """∂L(â, b̂)/∂a is taken at (â, b̂)."""
    if not isinstance(body, Apply) or not all(body.free.isdisjoint(v.free) for v in variables):
        return None
    arrays = {name.base for name in body.args if isinstance(name, Sym) and not name.accent}
    arrays |= {name.base for name in body.free if name.bold or name in scope.arrays}
    if all(isinstance(v, Entry) and v.name.base in arrays for v in variables):
        return None  # ∂f(x)/∂x_k
    parameters = scope.functions.get(body.name, ())
    if body.name not in scope.unknown and set(variables) <= set(parameters):
        return At(_derivative(body.name, variables, found), parameters, body.args)
    plain = {name.base: name for variable in variables for name in variable.free}
    stems = [{name.base for name in arg.free} if len(arg.free) == 1 else set() for arg in body.args]
    places = {k: plain[base] for k, bases in enumerate(stems) for base in bases if base in plain}
    if not places:
        return None
    exact = {
        k: name for k, name in places.items() if any(n.sub == name.sub for n in body.args[k].free)
    }
    if len(places := exact or places) != len(plain):
        raise Unreadable("write the point below a bar, as in |_{x=a}", found.variables[0].at)
    for square in (v for v in variables if isinstance(v, Pow) and isinstance(v.base, Sym)):
        name = squared(min(square.free, key=str))
        places = {k: name if place == square.base else place for k, place in places.items()}
        variables = tuple(name if variable == square else variable for variable in variables)
    general = Apply(body.name, tuple(places.get(k, arg) for k, arg in enumerate(body.args)))
    values = tuple(body.args[k] for k in places)
    return At(_derivative(general, variables, found), tuple(places.values()), values)


def _gradient(reader: Reader, body: Term, nabla: Atom) -> Term:
    """`∇f(x)` is by the function's parameters, and `∇(xᵀAx)` by the x, or as a ∇ near it is.

    Where x is data, it is by the one unknown. Numbers x, y and z are coordinates.
    """
    if label(nabla.above) not in ("", "2"):
        raise Unreadable("write a gradient as \\nabla_x f", nabla.at)
    order = 1 + bool(nabla.above)
    if isinstance(body, Call) and body.name == "transpose":
        return Call("transpose", (_gradient(reader, body.args[0], nabla),))
    name = body.name if isinstance(body, Apply) else body
    parameters = reader.scope.functions.get(name, ()) if isinstance(name, Sym) else ()
    names = [v for v in reader.scope.reach(body.free) if not (v.sub or v.accent)]
    usual = {v for v in names if f"∇{v.base}" in reader.scope.habits}
    if not (usual or parameters or isinstance(body, Apply)):
        parameters = _coordinates(body, names, reader.scope)
    if not (usual or parameters):
        usual = {v for v in names if v.base == "x" and v not in reader.scope.columns}
        unknowns = {v for v in names if v.base in ITERATED}
        if unknowns and (not usual or reader.scope.choices.second("unknown")):
            usual = unknowns
    if (
        not parameters
        and isinstance(body, Apply)
        and len(body.args) == 1
        and body.args[0] not in usual
    ):
        parameters = (Sym("x", sup="arg", bold=any(name.bold for name in body.args[0].free)),)
    if not (parameters or usual):  # ∇ log f(w)
        calls = {part.args for part in body.walk() if isinstance(part, Apply)}
        points = {args[0] for args in calls if isinstance(args[0], Sym) and not args[1:]}
        usual = {point for point in points if len(calls) == 1}
    variables = parameters or tuple(usual)
    if not variables or (variables[1:] and not parameters):
        raise Unreadable("write the variable of this derivative, as in \\nabla_x f", nabla.at)
    general = Apply(body.name, parameters) if parameters and isinstance(body, Apply) else body
    if len(general.children) != len(body.children):
        raise Unreadable(f"this does not fit the function {general}", nabla.at)
    slope: Term = Derivative(general, variables * order)
    is_field = not isinstance(body, Apply) and name not in reader.scope.functions
    if variables[1:] and order == 2 and reader.scope.choices.second("laplacian") != is_field:
        slope = Add(tuple(Derivative(general, (v, v)) for v in variables))
    elif variables[1:]:
        columns = [(v,) for v in variables] if order == 2 else [()]
        slope = Block(
            tuple(tuple(Derivative(general, (v, *c)) for c in columns) for v in variables)
        )
    return slope if general == body else At(slope, parameters, body.children)


def _coordinates(body: Term, names: list[Sym], scope: Scope) -> tuple[Sym, ...]:
    """x with y or z, if they are numbers and no name beside them could be the unknown."""
    axes = tuple(axis for axis in map(Sym, "xyz") if axis in names and axis not in scope.columns)
    formulas = (scope.definitions[name] for name in names if name in scope.definitions)
    labels = {part.label for item in (body, *formulas) for part in item.walk()}
    has_arrays = labels & {"norm", "transpose", "inner"} or scope.arrays.intersection(axes)
    return axes if axes[1:] and not (has_arrays or any(n.base in ITERATED for n in names)) else ()


def _check_top(found: Differential, scope: Scope) -> None:
    """`dCt/dt` could be of one name, and `dy²/dx²` a second derivative."""
    top, last = found.body, found.body[-1]
    glued = len(top) > 1 and all(a.is_letter for a in top) and not any(a.spaced for a in top[1:])
    if glued and last.text not in "xyz" and not whole_names(top) <= scope.defined:
        advice = "write C_t for one name, or d(C t) for a product"
        raise Unreadable(f"these letters could be one name: {advice}", top[0].at)
    squares = [label(atom.above) for atom in top + found.variables] == ["2", "2"]
    if (
        squares
        and whole_name(found.variables[0]) in VARIABLES
        and name_of(last) not in scope.defined
    ):
        raise Unreadable("write a second derivative as \\frac{d^2 y}{dx^2}", last.at)


def _derivative(body: Term, variables: tuple[Term, ...], found: Differential) -> Term:
    """By `ln x` or `1/T`, it is the quotient of two derivatives by x or T."""
    if all(map(_is_variable, variables)):
        return Derivative(body, variables, found.partial)
    names = tuple(variables[0].free - {LOG_BASE})
    has_rows = any(isinstance(part, Entry) for part in variables[0].walk())
    if len(variables) > 1 or len(names) != 1 or has_rows:
        cause = "the variable has to be a name, or a function of one"
        raise Unreadable(cause, found.variables[0].at)
    return Div(*(Derivative(term, names, found.partial) for term in (body, variables[0])))


def _is_variable(term: Term) -> bool:
    is_square = isinstance(term, Pow) and isinstance(term.base, Sym) and term.exponent == TWO
    is_row = isinstance(term, Call) and term.name == "transpose" and _is_variable(term.args[0])
    return is_square or is_row or isinstance(term, Sym | Entry)


def _point(reader: Reader, slope: Term, group: Atom) -> Term | None:
    """`\\frac{∂g}{∂m}(1, 2)`. With one argument it would also be a product."""
    name = slope.body if isinstance(slope, Derivative) else None
    name = name.name if isinstance(name, Apply) and name.name in reader.scope.unknown else name
    parameters = reader.scope.functions.get(name) if isinstance(name, Sym) else None
    if (
        not parameters
        and isinstance(slope, Derivative)
        and len(group.parts[0]) == 1
        and group.plain
    ):
        variables = {variable for variable in slope.variables if isinstance(variable, Sym)}
        parameters = (
            tuple(variables)
            if len(variables) == 1 and group.parts[0][0].kind in ("name", "number")
            else ()
        )
    if not parameters or len(values := reader.listed(group)) != len(parameters):
        return None
    is_unclear = (
        len(values) == 1
        and values != parameters
        and (values[0].children or name not in reader.scope.functions)
    )
    if is_unclear and reader.scope.choices.second("point", values[0]) != bool(values[0].children):
        return None
    return reader.raised(slope if values == parameters else At(slope, parameters, values), group)


def _extent(reader: Reader, operator: Atom, row: Row, variables: tuple[Term, ...]) -> int:
    """How many of the atoms after an operator it differentiates."""
    scope = reader.scope
    if len(row) < 2:
        return len(row)
    name = whole_name(row[0])
    size = 2 if name in scope.unknown.union(scope.functions) and row[1].is_bracket else 1
    is_named = size == 2 or name in scope.defined or (name.base[0] in "fJLℓ" and not name.sub)
    if operator.sign == "∇" and is_named and not row[0].is_bracket and row[size:]:
        is_sure = row[size - 1].transposed or not variables  # ∇f(x)ᵀ(y − x)
        return (
            size
            if is_sure or not scope.choices.second("derivative", "what follows", at=row[0].at)
            else len(row)
        )
    if row[0].is_bracket and not _reaches(reader, row, variables):
        return 1
    later = (j for j in range(1, len(row)) if differential(row, j) and row[j - 1].is_operand)
    end = next((j for j in later if not differential(row, j - 1)), len(row))
    if end < len(row) and scope.choices.second("derivative", "what follows", at=row[0].at):
        return len(row)
    return end


def _reaches(reader: Reader, row: Row, variables: tuple[Term, ...]) -> bool:
    """In `d/dx (u) · v`, readers differ on whether v is differentiated too."""
    if not row[0].plain or row[1].is_bracket:
        return True
    scope = reader.scope
    varying = scope.defined.union(scope.definitions, *(v.free for v in variables))
    if all(name.base not in {v.base for v in varying} for name in whole_names(row[1:])):
        return True
    is_array = "arrays" in scope.habits and not row[1].sign  # (XᵀX) b is often one product
    return scope.choices.second("derivative", "what follows", at=row[0].at) != is_array


def _check_varies(scope: Scope, body: Term, variables: tuple[Term, ...], at: int) -> None:
    """Nobody means 0 by `∂S/∂â` for an S of a."""
    found = scope.definitions.get(body) if isinstance(body, Sym) else None
    names = found.body.free if isinstance(found, Definition) else frozenset()
    for hatted in (v for v in variables if isinstance(v, Sym) and v not in names):
        if replace(hatted, accent="") in names:
            raise Unreadable(f"{body} has no {hatted} in it: write the point below a bar", at)


def is_held(atom: Atom) -> bool:
    """Whether the subscript on this bracket or bar lists constants. A point has an = in it."""
    names = [part for part in atom.below if part.sign != ","]
    is_list = bool(names) and not atom.mark and all(a.kind == "name" and not a.above for a in names)
    return is_list and (atom.is_bracket or STATE.issuperset(map(whole_name, names)))


def check_held(scope: Scope, slope: Derivative, atom: Atom) -> None:
    """`(∂P/∂T)_V` is the plain derivative only if P is written in terms of T and V."""
    held = {whole_name(part) for part in atom.below if part.sign != ","}
    varied = frozenset().union(*(variable.free for variable in slope.variables))
    tied = {
        name for name, given in scope.definitions.items() if any(t.free for t in given.terms[1:])
    }
    leaves = scope.reach(slope.body.free) - tied
    if {name.base for name in held} & {name.base for name in varied if not name.sub}:
        raise Unreadable("write the point below a bar, as in |_{x=x_0}", atom.at)
    explicit = held <= (leaves | STATE) - tied - varied and leaves & STATE <= held | varied
    if not explicit:
        names = ", ".join(sorted(map(str, varied | held)))
        raise Unreadable(f"first define {slope.body} in terms of {names} and constants", atom.at)

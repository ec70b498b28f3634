"""The user's own functions, their primes, and names that only look like one."""

import re

from derive.reading.conventions import COEFFICIENTS, RANDOM, VARIABLES
from derive.reading.copying import replace
from derive.reading.distributions import density
from derive.reading.grammar.matrices import read_element
from derive.reading.grammar.reader import Reader
from derive.reading.grammar.values import value_of
from derive.reading.limits import Unreadable, undefined_function
from derive.reading.names.heads import arguments, fitted, name_of, statistic, underived
from derive.reading.names.scope import Scope
from derive.reading.names.subscripts import dissect, raised_row, stem, whole_name
from derive.reading.names.unknowns import SPECIAL, law_of_density
from derive.reading.syntax.atoms import Atom, Row, label, products, split, walk, with_next
from derive.reading.vocabulary import STATISTICS
from derive.terms import (
    ONE,
    PI,
    TWO,
    Apply,
    At,
    Call,
    Definition,
    Derivative,
    Div,
    Entry,
    Mul,
    Neg,
    Num,
    Pow,
    Sum,
    Sym,
    Term,
    call,
    constant,
    sub,
)


def read_name(reader: Reader, row: Row, k: int) -> tuple[Term, int]:
    """A name, or a function of the user's with its arguments."""
    atom, after = row[k], row[k + 1] if k + 1 < len(row) else None
    group = after if after and after.is_bracket else None
    if group and (special := _special(reader, atom, group)):
        if label(atom.above) == "-1":
            return reader.raised(_relative(reader, atom, "-1", group), group), k + 2
        return reader.raised(reader.power(special, atom.above), group), k + 2
    scope, name = reader.scope, whole_name(atom)
    if _is_binomial(atom, scope):
        return call("binom", reader.term(atom.below), reader.term(atom.above)), k + 1
    is_function = name in scope.unknown.union(scope.functions) and not raised_row(atom, scope)
    if group and is_function and re.fullmatch(r"-1|\(.+\)", raised := label(atom.above)):
        return reader.raised(_relative(reader, atom, raised, group), group), k + 2
    is_known = underived(name)[0] in scope.defined | scope.unknown
    if not (is_known or atom.below) and (bare := _slope(reader, atom, None)):
        return bare, k + 1
    if found := _slope(reader, atom, group) or (group and _applied(reader, atom, group)):
        return found, k + 1 + bool(group)
    if after and not after.sign:
        _check_not_operator(reader.scope, atom, after)
    value, power = value_of(atom, reader.scope, reader.row, replace(reader, row=None).term)
    return reader.power(value, power), k + 1


def _is_binomial(atom: Atom, scope: Scope) -> bool:
    """Whether it is the `C_n^k` of a text, which others write with n above k."""
    is_like = atom.text == "C" and atom.below and "text" in scope.habits and not atom.bold
    is_counted = label(atom.above)[:1] in scope.indices or _is_chosen(atom)
    if not (is_like and is_counted and whole_name(atom) not in scope.defined):
        return False
    return not scope.choices.second("binomial power", label((atom,)))


def _is_chosen(atom: Atom) -> bool:
    """`C_5^2`, but not the square of a second constant."""
    of, taken = label(atom.below), label(atom.above)
    return of.isdecimal() and taken.isdecimal() and len(of + taken) < 9 and int(of) > int(taken) + 1


def _relative(reader: Reader, atom: Atom, raised: str, group: Atom) -> Term:
    """The inverse `f^{-1}(y)` or the nth derivative `f^{(n)}(x)`, as one more unknown function."""
    name = replace(whole_name(atom), sup=atom.mark + ("inv" if raised == "-1" else raised))
    reader.scope.choices.doubt("known function", name)
    return Apply(name, reader.listed(group))


def _special(reader: Reader, atom: Atom, group: Atom) -> Term | None:
    """Φ, Γ, a normal density, or a statistic such as `se(b)`, which names one number."""
    scope, name = reader.scope, whole_name(atom)
    if law := law_of_density(atom, group, scope):
        point, *values = (reader.term(piece, group.at) for piece in split(group.parts[0], ",|")[0])
        return (
            _normal_density(point, values[0], values[1], scope)
            if law == "N"
            else density(law, tuple(values), point)
        )
    if name in scope.functions or name in scope.defined:
        return None
    if name.base in ("O", "o", "Ocal") and name not in scope.seen and not atom.above:
        return Apply(name, reader.listed(group))
    if name in SPECIAL and name not in scope.seen:
        listed = reader.listed(group)
        is_own = listed[1:] or [atom.bold for atom in group.parts[0]] == [True]
        return Apply(name, listed) if is_own else Call(SPECIAL[name], listed)
    return statistic(atom, group) if name.base.lower() in STATISTICS else None


def _normal_density(point: Term, mean: Term, variance: Term, scope: Scope) -> Term:
    gap = sub(point, mean)
    if "arrays" not in scope.habits or (
        scope.arrays.isdisjoint(gap.free) and all(n.base.islower() for n in variance.free)
    ):
        return density("N", (mean, variance), point)
    square = Mul((call("transpose", gap), Pow(variance, Neg(ONE)), gap))
    scale = call("det", Mul((TWO, PI, variance)))
    return Div(call("exp", Neg(Div(square, TWO))), call("sqrt", scale))


def _applied(reader: Reader, atom: Atom, group: Atom) -> Term | None:
    """The name with its bracket, unless they are a product."""
    scope, name = reader.scope, whole_name(atom)
    if statistic(atom, group) in scope.defined and name not in scope.functions:
        return _called(reader, statistic(atom, group), atom, group)
    column, rows = dissect(atom, scope)
    if column in scope.unknown:
        rest = replace(atom, above=atom.above[bool(raised_row(atom, scope)) :])
        return _called(reader, _unknown(reader, column, rows, group), rest, group)
    if name in scope.functions and _holds_bare(group, name):
        return None  # the logistic equation's N(1 − N/K)
    if name_of(atom) != name and name_of(atom) in scope.functions:
        name, atom = name_of(atom), replace(atom, above=())
    if (name := fitted(name) if fitted(name) in scope.functions else name) in scope.functions:
        return _called(reader, Apply(name, _values(reader, name, group)), atom, group)
    if rows and column in scope.functions:
        value, values = reader.term((atom,)), _values(reader, column, group)
        parameters = scope.functions[column]
        return reader.raised(
            value if values == parameters else At(value, parameters, values), group
        )
    found = scope.definitions.get(name_of(atom)) or scope.definitions.get(name)
    if rows or not isinstance(found, Definition):
        return None
    fixed = scope.defined | scope.counts | scope.columns.keys() | {scope.count()}
    variables, written = found.body.free - fixed, set(map(whole_name, arguments(group) or ()))
    # After `E = Σ(y_i − m x_i)²`, nobody means a product by `E(m)`.
    usual = written <= VARIABLES or not found.body.free.isdisjoint(scope.columns)
    if written and written <= variables:
        is_likely = "text" in scope.habits and not name.sub.isdecimal()
        if usual or len(written) > 1 or (is_likely and not scope.choices.second("function", name)):
            return reader.term((atom,))
    # After `y = mx + b`, `y(0)` could be either. But a coefficient multiplies: `b_1(3)`.
    lone = len(group.parts[0]) == 1 and group.plain and not dissect(group.parts[0][0], scope)[1]
    if name.base not in COEFFICIENTS and (
        (variables and lone) or _is_point(group, found, variables)
    ):
        raise undefined_function(name, atom.at)
    return None


def _unknown(reader: Reader, name: Sym, rows: tuple[Row, ...], group: Atom) -> Term:
    """The outcomes `Y_i(0)` and `Y_i(1)` are two columns. Any other row is one more argument."""
    values, places = reader.listed(group), tuple(map(reader.term, rows))
    if places and all(isinstance(value, Num) for value in values):
        return Entry(replace(name, sup=name.sup + label((replace(group, above=()),))), places)
    if name.sub in reader.scope.varied and name.sub not in {n.base for v in values for n in v.free}:
        bold = Sym(name.sub, bold=True)  # the θ of f_θ(x) is one more argument
        places += (bold if bold in reader.scope.arrays else Sym(name.sub),)
    return Apply(name, (*places, *values))


def _is_point(group: Atom, found: Definition, variables: frozenset[Sym]) -> bool:
    """`y(x + h)` or `y(2a)` after `y = x²`. But `y(1 + x)` clears the fraction `y = a/(1 + x)`."""
    parts = list(found.body.walk())
    if not any(isinstance(part, Sum) for part in parts):
        variables = VARIABLES.intersection(parts)
    variables = variables.difference(*(p.variables for p in parts if isinstance(p, At)))
    below = [part.bottom for part in parts if isinstance(part, Div)]
    below += [p.base for p in parts if isinstance(p, Pow) and (constant(p.exponent) or 0) < 0]
    if not variables or not group.plain or any(variables & part.free for part in below):
        return False
    letters = {atom.text for atom in group.parts[0]}  # not those in a power, as of P(eᵗ − 1)
    is_product = len(list(products(group.parts[0]))) == 1
    return is_product or any(name.base in letters for name in variables)


def _holds_bare(group: Atom, name: Sym) -> bool:
    """Whether the bracket has this name in it with no bracket of its own."""
    pairs = with_next([*walk(group.parts[0])])
    return any(whole_name(a) == name and not (b and b.is_bracket) for a, b in pairs)


def _check_not_operator(scope: Scope, atom: Atom, after: Atom) -> None:
    """Refuse `EX`, `plim b` and `D_a S`, unless the name is known as a value."""
    name = whole_name(atom)
    if name in scope.functions and name.base.islower() and name.base[1:] and not after.is_bracket:
        raise Unreadable("put brackets round an argument, or \\cdot before a factor", atom.at)
    if name in scope.defined or dissect(atom, scope)[1]:
        return
    if atom.text == "E" and (atom.accent or atom.mark) and after.text in ("[", r"\{"):
        scope.choices.doubt("known function", name)
    if atom.text == "E" and atom.plain and name not in scope.seen and _looks_random(after, scope):
        raise Unreadable("write an expectation with brackets, as in E[X]", atom.at)
    if (atom.operator and name not in scope.used) or name.base == "plim":
        raise undefined_function(name, atom.at)
    if name.base in "sσ" and not atom.plain and after.text == r"\{":  # s²{b}
        raise undefined_function(name, atom.at)
    operand = after.is_bracket or after.text == name.sub or whole_name(after) in scope.defined
    if name.base == "D" and operand and Sym(name.sub) in scope.seen:
        raise Unreadable("write a derivative as \\frac{d}{dx}, or a product with \\cdot", atom.at)


def _looks_random(atom: Atom, scope: Scope) -> bool:
    """`X`, `β̂`, `ȳ` or `ε_i`, but not the other factor of `EI` or `Eε`."""
    has_row = bool(dissect(atom, scope)[1])
    return atom.kind == "name" and (atom.text in RANDOM or bool(atom.accent) or has_row)


def _slope(reader: Reader, atom: Atom, group: Atom | None) -> Term | None:
    """`f'(x)`, `y''` or `\\dot x`, where the name without its primes or dots is defined."""
    scope, name = reader.scope, whole_name(atom)
    plain, order = underived(name)
    dots, found = plain.accent != name.accent, scope.definitions.get(plain)
    if name in scope.defined or not (order or atom.below):
        return None
    if not order:
        return _by_subscript(reader, atom, group)
    column, rows = dissect(atom, scope)
    if rows and group and (own := underived(column)[0]) in scope.unknown:  # g′ₖ(z)
        (point,), x = reader.listed(group)[:1], Sym("x", sup="arg")
        of_row = Derivative(Apply(own, (*map(reader.term, rows), x)), (x,) * order, partial=False)
        if not reader.listed(group)[1:]:
            return _called(reader, At(of_row, (x,), (point,)), atom, group)
    if order == len(atom.below) and plain not in scope.defined | scope.unknown and not dots:
        return _by_subscript(reader, replace(atom, mark=plain.sup), group)
    if plain in scope.unknown and group:
        variables = scope.functions.get(plain) or (Sym("x"),)
        body: Term = Apply(plain, variables)
    elif plain in scope.functions:
        variables = scope.functions[plain]
        body = Apply(plain, variables)
    elif isinstance(found, Definition) and found.head == plain:
        free = found.body.free
        usual = {Sym("t")} if dots else VARIABLES
        body, variables = plain, tuple(free if len(free) == 1 and not dots else free & usual)
    elif by := _unknown_slope(name, plain, dots, scope):
        body, variables = plain, by
    else:
        return None
    if len(variables) != 1:
        raise Unreadable("write the variable of this derivative, as in dy/dx", atom.at)
    slope: Term = Derivative(body, variables * order, partial=False)
    if group and ((place := reader.term(group.parts[0], group.at)),) != variables:
        if plain not in scope.unknown.union(scope.functions) and not isinstance(place, Num | Sym):
            raise Unreadable("this could be a point or a factor: write |_{x=a} or \\cdot", group.at)
        slope = At(slope, variables, (place,))
    return _called(reader, slope, atom, group) if group else reader.power(slope, atom.above)


def _unknown_slope(name: Sym, plain: Sym, dots: bool, scope: Scope) -> tuple[Sym, ...]:
    """The variable of `y'` or `ẋ`, where nothing defines y or x."""
    usual = [v for v in map(Sym, "t" if dots else "xt") if v in scope.seen and v != plain]
    is_slope = (name.base in "fgyuv" and usual) or (dots and plain in scope.seen)
    if not is_slope or name in scope.used or not scope.columns.keys().isdisjoint((name, plain)):
        return ()
    return () if scope.choices.second("prime", name) else (*usual, Sym("t"))[:1]


def _by_subscript(reader: Reader, atom: Atom, group: Atom | None) -> Term | None:
    """`f_m`, `f'_m` and `f_{mb}`, where f is a function of m and b."""
    name = stem(atom)
    if name in reader.scope.unknown or whole_name(atom) in reader.scope.unknown:
        return None
    parameters = reader.scope.functions.get(name, ())
    variables = tuple(whole_name(part) for part in atom.below if part.sign != ",")
    if variables and not (parameters or group) and _is_partial(atom, variables, reader.scope):
        return reader.power(Derivative(name, variables), atom.above)
    if not variables or not set(variables) <= set(parameters):
        return None
    if len(parameters) == 1:
        raise Unreadable("this could be a value or a derivative: write f(t) or df/dt", atom.at)
    slope: Term = Derivative(name, variables)
    if group and (values := _values(reader, name, group)) != parameters:
        slope = At(slope, parameters, values)
    return _called(reader, slope, atom, group) if group else reader.power(slope, atom.above)


def _is_partial(atom: Atom, variables: tuple[Sym, ...], scope: Scope) -> bool:
    """`S_a` after `S = Σ(y_i − a)²`, or `f_x` after `f = xy`. But `C_t` is as often C at time t."""
    found, name = scope.definitions.get(stem(atom)), whole_name(atom)
    if not isinstance(found, Definition) or found.head != stem(atom) or len(name.base) > 1:
        return False
    names = scope.reach(found.body.free) - scope.columns.keys() - scope.counts - {scope.count()}
    usual = name.base in ("f", "g") or any(isinstance(t, Sum) for t in found.body.walk())
    return usual and names.issuperset(variables) and name not in names | scope.used


def _values(reader: Reader, name: Sym, group: Atom) -> tuple[Term, ...]:
    values, parameters = reader.listed(group), reader.scope.functions[name]
    if len(values) != len(parameters):
        raise Unreadable(f"this does not fit the function {Apply(name, parameters)}", group.at)
    return values


def _called(reader: Reader, value: Term, atom: Atom, group: Atom) -> Term:
    """With the powers of `f²(x)` and `f(x)²`."""
    if label(atom.above).startswith(("-", "(")):
        raise Unreadable("this could be a power, an inverse or a derivative", atom.above[0].at)
    if group.below:  # softmax(z)_k
        return read_element(reader, reader.power(value, atom.above), group)
    return reader.raised(reader.power(value, atom.above), group)

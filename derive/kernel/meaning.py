"""What a term means under definitions: its core term.

Core terms have numbers, π, names, entries, arithmetic, powers, sums, products, and the functions
in `CORE`. Everything else is an abbreviation.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import accumulate

from derive.kernel import chance, sorts
from derive.kernel.calculus import differentiate
from derive.kernel.evaluation import exact
from derive.kernel.indefinite import holds_antiderivative, slope
from derive.kernel.limits import Rejected, spend
from derive.kernel.piecewise import EVENTS, two_way
from derive.kernel.unknowns import slots
from derive.terms import (
    INFINITY,
    ONE,
    PI,
    TWO,
    ZERO,
    Add,
    Apply,
    At,
    Binder,
    Block,
    Bound,
    Call,
    Data,
    Definition,
    Derivative,
    Div,
    E,
    Entry,
    Extremum,
    Integral,
    Limit,
    Matrix,
    Mean,
    Mul,
    Neg,
    Num,
    Partial,
    Pow,
    Product,
    Range,
    Relation,
    Series,
    SortError,
    Sum,
    Sym,
    Term,
    add,
    call,
    element,
    fresh,
    number,
    shape,
    sub,
    substitute,
    with_index,
)
from derive.terms.analysis import exists, infinite, renamed, shaped
from derive.terms.chance import is_moment
from derive.terms.sorts import sizes, total

CORE = {"ln", "exp", "abs", "sin", "cos", "arctan", "arcsin", "erf", "Gamma"}
CORE |= {"delta", ">", "whole", "exists"}


def _plus(a: Term, b: Term) -> Term:
    return Add((a, b))


def _minus(a: Term, b: Term) -> Term:
    return Add((a, Neg(b)))


def _root(x: Term, degree: Term) -> Term:
    """An odd root of a negative number is negative."""
    exponent, k = Div(ONE, degree), exact(degree)
    if k is None or k % 2 != 1:
        return Pow(x, exponent)
    return Mul((call("sgn", x), Pow(call("abs", x), exponent)))


def _factorial(x: Term) -> Term:
    k = fresh(x.free, "k")
    return Product(Range(k, ONE, x), k)


def _binomial(n: Term, k: Term) -> Term:
    j = fresh(n.free | k.free, "j")
    return Product(Range(j, ONE, k), Div(_minus(_plus(n, ONE), j), j))


ABBREVIATIONS: dict[str, Callable[..., Term]] = {
    "sqrt": lambda x: Pow(x, Div(ONE, TWO)),
    "root": _root,
    "log": lambda x, base: Div(call("ln", x), call("ln", base)),
    "sgn": lambda x: Div(x, _plus(call("abs", x), call("delta", x, number(0)))),
    "max": lambda a, b: Div(Add((a, b, call("abs", _minus(a, b)))), TWO),
    "min": lambda a, b: Div(Add((a, b, Neg(call("abs", _minus(a, b))))), TWO),
    "factorial": _factorial,
    "binom": _binomial,
    "tan": lambda x: Div(call("sin", x), call("cos", x)),
    "cot": lambda x: Div(call("cos", x), call("sin", x)),
    "sec": lambda x: Div(ONE, call("cos", x)),
    "csc": lambda x: Div(ONE, call("sin", x)),
    "arccos": lambda x: _minus(Div(PI, TWO), call("arcsin", x)),
    "sinh": lambda x: Div(_minus(call("exp", x), call("exp", Neg(x))), TWO),
    "cosh": lambda x: Div(_plus(call("exp", x), call("exp", Neg(x))), TWO),
    "tanh": lambda x: Div(call("sinh", x), call("cosh", x)),
    "Phi": lambda x: Div(_plus(ONE, call("erf", Div(x, call("sqrt", TWO)))), TWO),
    **EVENTS,
}


class Meaning:
    """A set of definitions, and the core terms that they give.

    >>> from derive.reading import read_term
    >>> print(Meaning().unfold(read_term("tan(t) + x̄")))
    (sin t)/cos t + (Σ xᵢ)/n
    """

    def __init__(self, givens: Iterable[Definition | Data] = ()) -> None:
        self._givens = tuple(givens)
        self.definitions = {g.name: g for g in self._givens if isinstance(g, Definition)}
        self.names = frozenset[Sym]().union(*(d.free for d in self.definitions.values()))
        self._core: dict[Term, Term] = {}
        self._relations: dict[Relation, Relation] = {}
        self._without: dict[frozenset[Sym], Meaning] = {}

    def without(self, names: Iterable[Sym]) -> "Meaning":
        """The same, with these names free to vary."""
        held = frozenset(self.definitions.keys() & names)
        if held and held not in self._without:
            self._without[held] = type(self)(g for g in self._givens if g.name not in held)
            self._without[held].names = self.names
        return self._without.get(held, self)

    def unfold(self, term: Term) -> Term:
        if (core := self._core.get(term)) is None:
            spend(10)
            if (longer := self.expansion(term)) is not None:
                core = self.unfold(longer)
                if (shape(term) or shape(core)) and self._sizes(term) != sizes(core):
                    raise SortError(f"{term} does not have the shape of what it stands for")
            elif isinstance(term, Bound):
                core = self._beneath(term)
            else:
                safe = self.apart(term)
                core = safe.mapped(self.unfold)
                if isinstance(core, Pow) and (value := exact(core.exponent)) is not None:
                    core = Pow(core.base, number(value))
                if (nearer := sorts.fitted(core)) != core:
                    core = self.unfold(nearer)
            self._core[term] = core
        return core

    def _sizes(self, term: Term) -> tuple[Term, ...]:
        return tuple(total([self.unfold(size)]) for size in sizes(term))

    def _beneath(self, term: Bound) -> Bound:
        """Definitions vary with a bound variable, which then takes a letter that they lack."""
        inner, ends = self.without(term.variables), term.outer
        if isinstance(term, Integral | Limit):
            if infinite(ends[0]) == infinite(ends[1]) != 0:
                raise Rejected(f"{term} has no interval")
            endless = {1: INFINITY, -1: Neg(INFINITY)}
            ends = tuple(endless.get(infinite(end)) or self.unfold(end) for end in ends)
        else:
            ends = tuple(map(self.unfold, ends))
        core = type(term)(term.variables, tuple(map(inner.unfold, term.inner)), ends)
        if any(map(shape, core.children)):
            raise SortError(f"{term} is over a matrix, where a number is needed")
        parts = [
            t for child in core.inner for t in child.walk() if isinstance(t, Entry | Apply | Matrix)
        ]
        named = {t.name for t in parts}
        for x, form in zip(term.variables, shaped(core, term.variables), strict=True):
            if form != x:  # a vector
                named.discard(x)
                if not isinstance(term, Extremum) or term.variables[1:] or ONE not in sizes(form):
                    raise Rejected(f"only an extreme over one vector can have {x} as its variable")
            elif x in named and not any(x in child.walk() for child in core.inner):
                raise Rejected(f"say what size {x} has, as in {x} ∈ ℝᵖ")
        if self.names.union(named).isdisjoint(term.variables):
            return core
        taken, letters = {*self.names, *named, *core.free, *_bound(core)}, list[Sym]()
        for _ in term.variables:
            letters.append(fresh({*taken, *letters}, "tuvws"))
        return renamed(core, tuple(letters))

    def plain(self, relation: Relation) -> Relation:
        """Without ∞ or an indefinite integral: ∫ f dx = F + C says that f = F′."""
        left, right = relation.left, relation.right
        if infinite(left) or infinite(right):
            finite, order = right if infinite(left) else left, infinite(left) - infinite(right)
            if not isinstance(finite, Limit) and relation.op in ("<≤≠" if order < 0 else ">≥≠"):
                if isinstance(finite, Bound):  # the claim is that it exists, so that is not assumed
                    return replace(exists(finite), rows=relation.rows)
                return Relation(finite, "=", finite, relation.rows)
            return replace(relation, left=self._bounded(left), right=self._bounded(right))
        if not holds_antiderivative(both := Add((self._named(left), self._named(right)))):
            return relation
        if relation.op != "=":
            raise Rejected("an indefinite integral is known only up to a constant")
        left, right = slope(both, self.unfold).children
        return replace(relation, left=left, right=right)

    def _named(self, term: Term) -> Term:
        """What a side stands for, if it is just the head of a definition."""
        name = term.name if isinstance(term, Apply) else term
        found = self.definitions.get(name) if isinstance(name, Sym) else None
        return found.body if found and term in (found.head, found.name) else term

    def _bounded(self, side: Term) -> Term:
        """A limit is ±∞ if that of its arctangent is ±π/2."""
        if isinstance(side, Limit):
            return replace(side, inner=(call("arctan", side.body),))
        if infinite(side):
            return Div(Mul((number(infinite(side)), PI)), TWO)
        raise Rejected("only a limit can be compared with ∞")

    def relation(self, relation: Relation) -> Relation:
        """The core relation. `≈` means within half a unit of the last digit shown."""
        if (core := self._relations.get(relation)) is None:
            core = self._relations[relation] = self._relation(self.plain(relation))
        return core

    def _relation(self, relation: Relation) -> Relation:
        rows, sides = unpack(self.unfold(pack(relation)), len(relation.rows))
        left, right = sides.children
        if shape(left):
            return self.relation(_by_entries(Relation(left, relation.op, right, rows)))
        if relation.op != "≈":
            return Relation(left, relation.op, right, rows)
        units = [u for u in map(_last_digit, (relation.right, relation.left)) if u is not None]
        if not units:
            raise Rejected("≈ can be checked only against a decimal number")
        return Relation(call("abs", _minus(left, right)), "≤", number(units[0] / 2), rows)

    def apart(self, term: Term) -> Term:
        """The term, with its index renamed if a definition, limit or column has that letter.

        No other letter may have to give way to the new one: a renamed variable of an `At` would
        stand for something else in the definitions.
        """
        if not isinstance(term, Binder):
            return term
        columns = (t.name for t in term.body.walk() if isinstance(t, Entry))
        taken = self.names.union(term.free, columns)
        return with_index(term, fresh(taken | _bound(term))) if term.over.index in taken else term

    def expansion(self, term: Term) -> Term | None:
        """What the term abbreviates, one level down, or None if its head is core."""
        if (longer := sorts.expansion(term)) is not None:
            return longer
        match term:
            case Matrix():
                return self._defined_matrix(term)
            case Call(name) if name in sorts.CORE:
                return None
            case Partial(name, args, by) if name in self.definitions:
                letters = slots(len(args))
                slope = Derivative(Apply(name, letters), tuple(letters[k] for k in by))
                return At(slope, letters, args)
            case Sym() | Entry() | Apply():
                return self._defined(term)
            case Pow(base, exponent) if base == E:
                return call("exp", exponent)
            case _ if term == E:
                return call("exp", ONE)
            case Call("root", (x, degree)):
                return _root(x, self.unfold(degree))
            case Extremum(variables) if term.is_point and shape(term):
                if variables[1:]:
                    places = map(number, range(1, len(variables) + 1))
                    return Block(tuple((replace(term, outer=(k,)),) for k in places))
                across, entry = sizes(term)[0] == ONE, partial(replace, term)
                return sorts.table(
                    sizes(term), lambda i, j: entry(outer=(j if across else i,)), term
                )
            case Limit((n,), (Sum(over, body),), (target, _)) if target == INFINITY:
                steady = n not in self.without([n]).unfold(Sum(replace(over, upper=ONE), body)).free
                if steady and over.upper in (n, sub(n, ONE), add(n, ONE)):
                    return Series((over.index,), (body,), (over.lower,))
            case Call("antiderivative"):
                raise Rejected("an indefinite integral can only be added, scaled and equated")
            case Derivative(Call("antiderivative", (body, x)), (first,)) if first == x:
                return body
            case _ if term == INFINITY:
                raise Rejected("∞ can only be the end of an integral or a limit")
            case Call("cases", args):
                return two_way(args)
            case Call() if is_moment(term):
                return chance.expansion(term)
            case Call(name, args) if name not in CORE:
                return ABBREVIATIONS[name](*args)
            case Mean(over, body):
                size = over.upper if over.lower == ONE else sub(_plus(over.upper, ONE), over.lower)
                return Div(Sum(over, body), size)
            case Derivative():
                return self.derivatives(term, term.variables)[-1]
            case At(body, variables, values):
                core = self.without(variables).unfold(body)
                values = tuple(self.unfold(value) if shape(value) else value for value in values)
                return substitute(core, dict(zip(variables, values, strict=True)))
        return None

    def _defined(self, term: Sym | Entry | Apply) -> Term | None:
        name = term if isinstance(term, Sym) else term.name
        definition = self.definitions.get(name)
        if definition is None:
            return None
        head = definition.head
        if isinstance(head, Matrix):
            return _entry_of(head, term)
        return self._instance(term, head, definition)

    def _defined_matrix(self, term: Matrix) -> Term | None:
        """A matrix may be defined as a whole, or entry by entry."""
        if (definition := self.definitions.get(term.name)) is None:
            return None
        if isinstance(definition.head, Matrix):
            return self._instance(term.head, definition.head.head, definition)
        return sorts.table(sizes(term), partial(sorts.named_entry, term), term)

    def _instance(self, term: Term, head: Term, definition: Definition) -> Term:
        if term == head or (isinstance(term, Sym) and isinstance(head, Apply)):
            return definition.body
        if type(term) is type(head) and len(term.children) == len(head.children):
            pairs = list(zip(parameters(head), term.children, strict=True))
            values = dict(pairs)
            if all(values[parameter] == value for parameter, value in pairs):
                # A derivative is taken before a row is put in, or its variable might capture it.
                plain = not any(
                    isinstance(t, Derivative | At | Bound) for t in definition.body.walk()
                )
                if isinstance(head, Entry) and plain:
                    return substitute(definition.body, values)
                return At(definition.body, tuple(values), tuple(values.values()))
        raise Rejected(f"{term} does not fit the definition of {head}")

    def held(self, term: Derivative) -> "Meaning":
        """The meaning inside a derivative: its variables, and a function's parameters, are free.

        If the variables reach a function only through its parameters, the chain rule is meant.
        """
        names = {name for variable in term.variables for name in variable.free}
        for head in (definition.head for definition in self.definitions.values()):
            if isinstance(head, Apply) and term.body in (head, head.name):
                every = names.union(parameters(head))
                if names & (head.free | self.without(every).unfold(head).free):
                    names = every
        return self.without(names)

    def derivatives(self, term: Derivative, order: Iterable[Term]) -> list[Term]:
        """Each stage of differentiating the body by its variables in this order."""
        inner = self.held(term)
        core, first = inner.unfold(term.body), term.variables[0]
        lone = term.body.base if isinstance(term.body, Pow) else term.body
        if isinstance(lone, Sym | Entry) and core == term.body and _name(first) not in core.free:
            raise Rejected(f"nothing says how {lone} depends on {first}")
        inner._require_fixed_data(core, set(map(_name, term.variables)))
        return list(accumulate(order, self._derivative, initial=core))[1:]

    def _require_fixed_data(self, core: Term, varying: set[Term]) -> None:
        """No data in the term depend on what varies, either directly or through other data."""
        columns = {given.name: given for given in self._givens if isinstance(given, Data)}
        names = set(core.free)
        while data := next((columns.pop(name) for name in columns if name in names), None):
            for value in map(self.unfold, data.values):
                if value.free & varying:
                    raise Rejected(f"the data for {data.name} hold at a point, and cannot vary")
                names |= value.free

    @staticmethod
    def differentiate(term: Term, variable: Sym | Entry) -> Term:
        return differentiate(term, variable)

    def _derivative(self, core: Term, variable: Term) -> Term:
        match variable:
            case Sym() | Entry():
                return self.differentiate(core, variable)
            case Pow(Sym() as root, exponent) if exponent == TWO:
                return Div(self.differentiate(core, root), Mul((TWO, root)))
        raise Rejected(f"cannot differentiate with respect to {variable}")


def _entry_of(matrix: Matrix, term: Term) -> Term:
    """An entry, as written, of a matrix that is defined as a whole."""
    own = len(matrix.head.children)
    fits = not isinstance(matrix.head, Apply) and isinstance(term, Entry)
    if not fits or len(term.children) != own + 2 - sizes(matrix).count(ONE):
        raise SortError(f"{term} does not fit the definition of {matrix}")
    member = matrix.rebuilt((matrix.rows, matrix.columns, *term.children[:own]))
    return element(member, *term.children[own:])


def _by_entries(relation: Relation) -> Relation:
    """Matrices are equal if all of their entries are."""
    left, right, taken = relation.left, relation.right, pack(relation).free
    if relation.op == "≠":
        return Relation(sorts.gram(_minus(left, right)), "≠", ZERO, relation.rows)
    if relation.op != "=":
        raise SortError(f"{relation.op} between matrices could be about entries, or definiteness")
    rows, places = list(relation.rows), []
    for size in sizes(left):
        index = fresh(taken.union(row.index for row in rows))
        rows += [Range(index, ONE, size)] * (size != ONE)
        places.append(ONE if size == ONE else index)
    return Relation(element(left, *places), "=", element(right, *places), tuple(rows))


def _bound(term: Term) -> set[Sym]:
    """The letters that are bound anywhere in the term."""
    indices = {t.over.index for t in term.walk() if isinstance(t, Binder)}
    return indices.union(*(t.variables for t in term.walk() if isinstance(t, At | Bound)))


def _name(variable: Term) -> Term:
    """The name that varies: x in x, xᵢ and x²."""
    variable = variable.base if isinstance(variable, Pow) else variable
    return variable.name if isinstance(variable, Entry) else variable


def parameters(head: Term) -> list[Sym]:
    """The indices of a defined column, or the parameters of a defined function."""
    head = head.head if isinstance(head, Matrix) else head
    args = (arg.head if isinstance(arg, Matrix) else arg for arg in head.children)
    names = [arg for arg in args if isinstance(arg, Sym)]
    if len(names) != len(head.children):
        raise Rejected(f"{head} cannot be defined: only letters may stand for its arguments")
    return names


def pack(relation: Relation) -> Term:
    """A relation's sides as one term that binds its rows, so that term operations apply to it."""
    term: Term = Add((relation.left, relation.right))
    for row in reversed(relation.rows):
        term = Sum(row, term)
    return term


def unpack(term: Term, depth: int) -> tuple[tuple[Range, ...], Term]:
    rows = []
    for _ in range(depth):
        assert isinstance(term, Sum)
        rows.append(term.over)
        term = term.body
    return tuple(rows), term


def with_values(relation: Relation, values: Mapping[Sym, Term]) -> Relation:
    rows, sides = unpack(substitute(pack(relation), values), len(relation.rows))
    return Relation(sides.children[0], relation.op, sides.children[1], rows)


def at(relation: Relation, row: Term) -> Relation:
    """The relation with its first index fixed at one row."""
    first, *rest = relation.rows
    inner = Relation(relation.left, relation.op, relation.right, tuple(rest))
    return with_values(inner, {first.index: row})


def _last_digit(term: Term) -> Fraction | None:
    """The value of one unit in the last place of `2.14`, `−0.5` or `1.2 × 10⁻³`."""
    match term:
        case Num(_, places):
            return Fraction(1, 10**places)
        case Neg(arg):
            return _last_digit(arg)
        case Mul((digits, Pow(Num(ten)) as scale)) if ten == 10:
            unit, size = _last_digit(digits), exact(scale)
            return unit * size if unit and size else None
    return None

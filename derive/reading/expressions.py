"""Atoms as a term: what a sum, a function, a derivative and a slash each reach over."""

from dataclasses import dataclass, replace
from fractions import Fraction

from derive.reading.arithmetic import combine, product
from derive.reading.atoms import Atom, Row, is_binary, split
from derive.reading.derivatives import Differential, differential
from derive.reading.dots import elided
from derive.reading.heads import barred, statistic
from derive.reading.indices import head, limits_of, loose, named_by
from derive.reading.limits import MAX_DEPTH, Unreadable, check_depth
from derive.reading.names import check_unindexed, named
from derive.reading.scope import Scope
from derive.reading.subscripts import dissect, label, whole_name
from derive.reading.sums import bound_by, summed
from derive.reading.vocabulary import ADVICE, STATISTICS, TRANSPOSE
from derive.reading.words import undefined_function
from derive.terms import (
    FUNCTIONS,
    TWO,
    Apply,
    At,
    Call,
    Definition,
    Derivative,
    Div,
    Entry,
    Mean,
    Mul,
    Neg,
    Num,
    Pow,
    Product,
    Sum,
    Sym,
    Term,
    fresh,
    number,
)

_TIMES = ("·", "*")
Read = tuple[Term, int]  # a term, and the position after it


@dataclass(frozen=True)
class Reader:
    """Reads in one place of a formula."""

    scope: Scope
    free: frozenset[str] = frozenset()  # the index letters that the formula leaves free
    bound: frozenset[str] = frozenset()  # those of the sums round this place
    row: Sym | None = None  # where a column with no index is taken
    depth: int = 0

    def deeper(self, at: int) -> "Reader":
        check_depth(self.depth, at)
        return Reader(self.scope, self.free, self.bound, self.row, self.depth + 1)

    def term(self, row: Row, at: int = 0) -> Term:
        """Summands with + or − between. `at` is the place to name if there are none."""
        row = tuple(atom for atom in row if atom.sign != r"\quad")
        if not row:
            raise Unreadable("an expression is missing here", at)
        if len(row) == 1 and row[0].kind == "number" and row[0].plain:
            return _numeral(row[0])
        inner = self.deeper(row[0].at)
        cuts = [k for k in range(len(row)) if is_binary(row, k)]
        pieces = [row[a + 1 : b] for a, b in zip([-1, *cuts], [*cuts, len(row)], strict=True)]
        signs, terms = ["+", *(row[k].text for k in cuts)], list[tuple[str, Term]]()
        k = 0
        while k < len(pieces):
            piece, sign = pieces[k], signs[k]
            if [atom.sign for atom in piece] == ["…"] and signs[k + 1 : k + 2] == [sign]:
                k += 1
                alike = next((j for j, (s, _) in enumerate(terms[::-1]) if s != sign), len(terms))
                before = [term for _, term in terms[len(terms) - alike :]]
                taken, over, body = elided(before, inner.signed(pieces[k], at), piece[0].at)
                terms[-taken:] = [(sign, Sum(over, body))]
            else:
                terms.append((sign, inner.signed(piece, row[cuts[k - 1]].end if k else at)))
            k += 1
        return combine([term for _, term in terms], "".join(sign for sign, _ in terms[1:]))

    def signed(self, row: Row, at: int) -> Term:
        """A product, with any signs in front."""
        if not row:
            raise Unreadable("an expression is missing here", at)
        if row[0].sign in ("+", "-") and row[0].plain:
            value = self.deeper(row[0].at).signed(row[1:], row[0].end)
            return Neg(value) if row[0].sign == "-" else value
        operands, operators, k = list[Term](), "", 0
        while k < len(row):
            sign = row[k].sign if operands and row[k].sign in (*_TIMES, "/") else ""
            if sign and (k + 1 == len(row) or not row[k].plain):
                raise Unreadable("a factor is missing after this sign", row[k].at)
            k += bool(sign)
            if row[k].sign == "…" and sign != "/" and "/" not in operators and k + 1 < len(row):
                last, after = self.factor(row, k + 1 + (row[k + 1].sign in _TIMES))
                taken, over, body = elided(operands, last, row[k].at)
                operands[-taken:], k = [Product(over, body)], after
                operators = operators[: len(operands) - 1]
                continue
            if operands and not sign:
                _check_side_by_side(row[k - 1], row[k], self.scope)
            value, k = self.denominator(row, k) if sign == "/" else self.factor(row, k)
            operators += ("/" if sign == "/" else "·") * bool(operands)
            operands.append(value)
            if sign == "/":
                check_depth(self.depth + operators.count("/"), row[k - 1].at)
            if k < len(row) and row[k].sign == "|":
                operands, operators = [self.at(combine(operands, operators), row[k])], ""
                k += 1
        return combine(operands, operators)

    def denominator(self, row: Row, k: int) -> Read:
        """Letters after a slash are all below it: `E_a/RT`. After anything else, it is unclear."""
        start, factors = k, list[Term]()
        while not factors or self.continues(row, k):
            letters = row[start].kind == "name" and (
                row[k].kind == "name" or row[k].text == r"\bar"
            )
            if factors and not letters:
                advice = "write a/(2b) or (a/2)b"
                raise Unreadable(f"this could be above or below the slash: {advice}", row[k].at)
            value, k = self.factor(row, k, tight=True)
            factors.append(value)
        if k < len(row) and row[start].kind in ("big", "function") and not row[k].sign:
            raise Unreadable("this could be above or below the slash: use brackets", row[k].at)
        return product(factors), k

    def continues(self, row: Row, k: int) -> bool:
        """Whether a factor follows that is not a function, a sum or a derivative."""
        if k == len(row) or row[k].kind in ("sign", "big", "function"):
            return k < len(row) and row[k].sign == "√"
        return differential(row, k) is None

    def factor(self, row: Row, k: int, tight: bool = False) -> Read:
        """One factor. It is `tight` below a slash or after a function."""
        if k == len(row):
            raise Unreadable("something is missing after this", row[-1].at)
        atom = row[k]
        if found := differential(row, k):
            return self.derivative(found, row, k)
        if atom.kind == "big":
            return self.deeper(atom.at).sum(row, k, tight)
        if atom.sign in ("+", "-") and atom.plain:
            value, k = self.deeper(atom.at).factor(row, k + 1, tight)
            return Neg(value) if atom.sign == "-" else value, k
        if atom.sign == "√" and atom.plain:
            value, end = self.deeper(atom.at).factor(row, k + 1, tight=True)
            if not row[k + 1].is_bracket and (self.continues(row, end) or row[k + 1].kind == "big"):
                raise Unreadable("put brackets round what is under the root", atom.at)
            return Call("sqrt", (value,)), end
        if atom.kind == "function":
            value, k = self.function(row, k)
        elif atom.kind == "name":
            value, k = self.name(row, k)
        else:
            value, k = self.enclosed(atom), k + 1
        if k < len(row) and row[k].sign in ("!", "%"):
            value = Call("factorial", (value,)) if row[k].sign == "!" else Div(value, number(100))
            value, k = self.raised(value, row[k]), k + 1
        return value, k

    def enclosed(self, atom: Atom) -> Term:
        """A number, or an atom that holds its own operands."""
        value: Term
        if atom.kind == "number":
            value = _numeral(atom)
        elif atom.text in (r"\bar", "⟨"):
            value = self.mean(atom)
        elif atom.kind in ("group", "command"):
            parts = tuple([self.term(part, atom.at) for part in atom.parts])
            names = {"|": "abs", r"\binom": "binom", r"\sqrt": "root" if parts[1:] else "sqrt"}
            value = Call(names[atom.text], parts) if atom.text in names else parts[0]
            value = Div(*parts) if atom.text == r"\frac" else value
        else:
            raise Unreadable(_misplaced(atom), atom.at)
        if atom.text == "." or (atom.below and atom.is_bracket):
            return self.at(value, atom)
        return self.raised(value, atom)

    def raised(self, value: Term, atom: Atom) -> Term:
        if atom.below or atom.mark:
            cause = TRANSPOSE if "'" in atom.mark else "only a name can have this script"
            raise Unreadable(cause, atom.at)
        return self.power(value, atom.above)

    def power(self, value: Term, above: Row) -> Term:
        if label(above) == "T" and value.free:
            is_count = Sym("T") in self.scope.seen and not above[0].upright
            if not is_count or any(name.base.isupper() for name in value.free):
                raise Unreadable(TRANSPOSE, above[0].at)
        return Pow(value, self.term(above)) if above else value

    def at(self, body: Term, atom: Atom) -> Term:
        """`…|_{x = a}`."""
        variables, values = list[Sym](), list[Term]()
        for equation in split(atom.below, (",",))[0]:
            sides = [self.term(side, atom.at) for side in split(equation, ("=",))[0]]
            if len(sides) != 2 or not isinstance(sides[0], Sym) or atom.above or atom.mark:
                raise Unreadable("write the point below the bar, as in |_{x=a}", atom.at)
            variables.append(sides[0])
            values.append(sides[1])
        return At(body, tuple(variables), tuple(values))

    def name(self, row: Row, k: int) -> Read:
        """A name, or a function of the user's with its arguments."""
        atom, scope = row[k], self.scope
        name, after = whole_name(atom), row[k + 1] if k + 1 < len(row) else None
        group = after if after and after.is_bracket else None
        if group and statistic(atom, group) in scope.defined and name not in scope.functions:
            return self.power(self.raised(statistic(atom, group), group), atom.above), k + 2
        plain = replace(name, sup=name.sup.rstrip("'")) if name not in scope.defined else name
        if plain in scope.functions and (group or plain != name):
            return self.applied(atom, plain, group), k + 1 + bool(group)
        if plain != name and isinstance(found := scope.definitions.get(plain), Definition):
            variable = self.variable_of(found, atom)
            slope = Derivative(plain, (variable,) * (len(name.sup) - len(plain.sup)), partial=False)
            if group:
                return self.raised(
                    At(slope, (variable,), (self.term(group.parts[0]),)), group
                ), k + 2
            return self.power(slope, atom.above), k + 1
        if after and (group or after.text[0] == "[") and self.looks_like_function(atom, after):
            if name.base == "E" or name.base.lower() in STATISTICS:
                raise Unreadable(ADVICE[r"\mathbb"], atom.at)
            raise undefined_function(name, atom.at)
        value, power = named(atom, scope, self.row, replace(self, row=None).term)
        return self.power(value, power), k + 1

    def looks_like_function(self, atom: Atom, after: Atom) -> bool:
        name = whole_name(atom)
        word = len(name.base) > 1 and name.base.isascii() and name.base.isalpha()
        if name in self.scope.seen | self.scope.defined or dissect(atom, self.scope)[1]:
            return False
        if after.kind == "name":
            return name.base in ("E", "P") and not name.sub
        return word or "'" in name.sup or (name.base in "fgEP" and not (name.sub or atom.above))

    def variable_of(self, definition: Definition, atom: Atom) -> Sym:
        """What the prime of `y'` differentiates by."""
        free = definition.body.free
        usual = free if len(free) == 1 else free & {Sym("x"), Sym("t")}
        if len(usual) != 1 or not isinstance(definition.head, Sym):
            raise Unreadable("write the variable of this derivative, as in dy/dx", atom.at)
        return next(iter(usual))

    def applied(self, atom: Atom, name: Sym, group: Atom | None) -> Term:
        parameters = self.scope.functions[name]
        pieces = split(group.parts[0], (",",))[0] if group else []
        values = tuple([self.term(piece, atom.end) for piece in pieces]) or parameters
        order = len(atom.mark) - len(name.sup)
        if len(values) != len(parameters) or (order and len(parameters) > 1):
            shown = Apply(name, parameters)
            raise Unreadable(f"this does not fit the function {shown}", atom.at)
        if label(atom.above).startswith(("-", "(")):
            raise Unreadable("this could be a power, an inverse or a derivative", atom.above[0].at)
        value: Term = Apply(name, values)
        if order:
            value = Derivative(Apply(name, parameters), parameters * order, partial=False)
            value = value if values == parameters else At(value, parameters, values)
        value = self.power(value, atom.above)
        return self.raised(value, group) if group else value

    def function(self, row: Row, k: int) -> Read:
        """A function takes its bracket, or else the factors up to a function, sum or operator."""
        atom, name, above = row[k], row[k].text, row[k].above
        if label(above) == "-1":
            name, above = "arc" + name, ()
        if (name not in FUNCTIONS and name != "lg") or atom.mark or (atom.below and name != "log"):
            raise Unreadable(f"{atom.text} is not read with this script", atom.at)
        inner, k = self.deeper(atom.at), k + 1
        group = row[k] if k < len(row) and row[k].is_bracket else None
        if group:
            values = [self.term(piece, group.at) for piece in split(group.parts[0], (",",))[0]]
            k += 1
        else:
            factors: list[Term] = []
            while not factors or self.continues(row, k):
                if factors:
                    _check_side_by_side(row[k - 1], row[k], self.scope)
                value, k = inner.factor(row, k, tight=True)
                factors.append(value)
            values = [product(factors)]
        if (len(values) > 1) != (name in ("max", "min")) or len(values) > MAX_DEPTH:
            raise Unreadable(f"{name} has the wrong number of arguments", atom.at)
        if name in ("log", "lg"):
            base = self.term(atom.below) if atom.below else self.scope.log_base
            name, values = "log", [values[0], number(10) if name == "lg" else base]
        value = Call(name, tuple(values[:2]))
        for other in values[2:]:
            value = Call(name, (value, other))
        value = self.power(value, above)
        return self.raised(value, group) if group else value, k

    def derivative(self, found: Differential, row: Row, k: int) -> Read:
        atom, k = row[k], k + found.size
        plain = replace(self, row=None)
        variables = tuple([plain.term((variable,)) for variable in found.variables])
        for variable, written in zip(variables, found.variables, strict=True):
            root = variable.base if isinstance(variable, Pow) and variable.exponent == TWO else None
            if not isinstance(variable, Sym | Entry) and not isinstance(root, Sym):
                raise Unreadable("only a name, or its square, can be the variable", written.at)
        if found.body:
            value = Derivative(self.term(found.body), variables, found.partial)
            if k < len(row) and row[k].is_bracket and (point := self.point(value, row[k])):
                return point, k + 1
            return self.raised(value, atom) if atom.text == r"\frac" else value, k
        if atom.text == r"\frac" and not atom.plain:
            raise Unreadable("write the order as in \\frac{d^2}{dx^2}", atom.at)
        end = next((j for j in range(k, len(row)) if row[j].sign == "|"), len(row))
        body = self.deeper(atom.at).signed(row[k:end], atom.end)
        self.check_reach(row[k:end], body, variables)
        return Derivative(body, variables, found.partial), end

    def point(self, slope: Derivative, group: Atom) -> Term | None:
        """`\\frac{∂g}{∂m}(1, 2)`. With one argument it would also be a product."""
        parameters = self.scope.functions.get(slope.body) if isinstance(slope.body, Sym) else None
        pieces = split(group.parts[0], (",",))[0]
        if not parameters or len(pieces) != len(parameters):
            return None
        values = tuple([self.term(piece, group.at) for piece in pieces])
        if len(values) == 1 and values[0].children:
            raise Unreadable("this could be a point or a factor: write |_{x=a} or \\cdot", group.at)
        return self.raised(slope if values == parameters else At(slope, parameters, values), group)

    def check_reach(self, row: Row, body: Term, variables: tuple[Term, ...]) -> None:
        """In `d/dx (u) · v`, readers differ on whether v is differentiated too."""
        later = any(differential(row, k) for k in range(1, len(row)))
        closed = row[0].is_bracket and row[0].plain and len(row) > 1 and not row[1].is_bracket
        if isinstance(body, Mul) and (later or closed):
            varying = self.scope.defined.union(self.scope.definitions, *(v.free for v in variables))
            if any(not factor.free.isdisjoint(varying) for factor in body.args[1:]):
                raise Unreadable("put one bracket round all that is differentiated", row[0].at)

    def sum(self, row: Row, k: int, tight: bool) -> Read:
        """A summand runs to the end of the product, or to a sum that does not use its index."""
        big, rest = row[k], row[k + 1 :]
        letters = bound_by(big, rest, self.scope, self.free, self.bound)
        indices = [Sym(letter) for letter in letters]
        end = len(head(rest))
        while end < len(rest) and self.reaches(rest, end, set(letters)):
            end += len(head(rest[end:]))
        if end < len(rest) and rest[end - 1].sign in (*_TIMES, "/"):
            end -= 1
        summand, shown = rest[:end], bool(loose(rest[:end], self.scope) & set(letters))
        if tight and len(pieces := split(summand, (*_TIMES, "/"))[0]) > 1:
            if not loose(pieces[-1], self.scope) & set(letters):
                raise Unreadable("put brackets round this sum, to show where it ends", big.at)
        at_row = indices[0] if len(indices) == 1 and not shown else None
        inner = replace(self, bound=self.bound.union(letters), row=at_row)
        body = inner.signed(summand, big.end)
        if at_row and not named_by(big):
            check_unindexed(body, at_row, self.scope, big.at)
        limits = limits_of(big)
        plain = replace(self, row=None)
        lower, upper = (plain.term(r) if r else None for r in (limits.lower, limits.upper))
        return summed(big, indices, lower, upper, body, self.scope), k + 1 + end

    def reaches(self, rest: Row, end: int, letters: set[str]) -> bool:
        """Whether the sum at `end` is still inside the summand."""
        before = rest[end - 1]
        operator = (found := differential(rest, end - 1)) and not found.body
        compared = {c for a in rest[end:] if a.kind == "big" for c in limits_of(a).condition or ()}
        unfinished = before.kind == "function" or before.sign in ("-", "+", "√") or operator
        return bool(unfinished or letters & (loose(rest[end:], self.scope) | compared))

    def mean(self, atom: Atom) -> Term:
        inside = atom.parts[0]
        if barred(atom) in self.scope.defined:
            return barred(atom)
        shown = loose(inside, self.scope, as_values=False) - self.bound
        if len(shown) > 1:
            raise Unreadable("it is unclear which index this averages: write a sum", atom.at)
        index = Sym(min(shown)) if shown else fresh({Sym(a) for a in loose(inside, self.scope)})
        body = replace(self, row=None if shown else index).term(inside, atom.at)
        if not shown:
            check_unindexed(body, index, self.scope, atom.at)
        return Mean(self.scope.rows(index, body, atom.at), body)


def _numeral(atom: Atom) -> Term:
    return Num(Fraction(atom.text), len(atom.text.partition(".")[2]))


def _check_side_by_side(before: Atom, atom: Atom, scope: Scope) -> None:
    """Refuse the neighbours that not everybody takes for a product."""
    digits = before.kind == "number" and before.plain
    if digits and atom.text == r"\frac" and all(label(p).isdecimal() for p in atom.parts):
        raise Unreadable("this could be a mixed number: write + or \\cdot between", before.at)
    if atom.kind == "number" and (digits or (before.kind == "name" and before.plain)):
        if digits or not atom.spaced:
            raise Unreadable("write \\cdot, _ or ^ before this number", atom.at)
    unit = atom.kind == "name" and atom.upright and atom.spaced and not atom.below
    if before.kind == "number" and unit and atom.text != "e":
        if whole_name(atom) not in scope.scalars | scope.used | scope.defined:
            raise Unreadable("units are not read: leave them out, or put \\cdot", atom.at)


def _misplaced(atom: Atom) -> str:
    if atom.kind == "set":
        return ADVICE[r"\mathbf"] if atom.above else "a set can stand only after ∈"
    if atom.sign in ("∂", "∇"):
        return "write a derivative as \\frac{\\partial S}{\\partial a}"
    if atom.sign == ",":
        return "a list can stand only in data, or as the arguments of a defined function"
    return f"{atom.text} cannot stand here"

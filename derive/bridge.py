"""Terms to SymPy and back. Nothing that comes back is trusted, and no text is parsed as code.

>>> from sympy import Eq, symbols
>>> y, m, x, b = symbols("y m x beta_0")
>>> print(from_sympy(Eq(y, m / x + b)))
y = β₀ + m/x
"""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from functools import cache
from typing import Any

import sympy

from derive.errors import DeriveError
from derive.terms import (
    FUNCTIONS,
    ONE,
    PI,
    Add,
    Apply,
    At,
    Binder,
    Call,
    Const,
    Derivative,
    Div,
    E,
    Entry,
    Mean,
    Mul,
    Neg,
    Num,
    Op,
    Pow,
    Product,
    Range,
    Relation,
    Sum,
    Sym,
    Term,
    add,
    call,
    constant,
    div,
    mul,
    neg,
    number,
)
from derive.terms.names import ACCENTS, LETTERS

# The functions that SymPy calls something else.
_RENAMED = {
    "ln": "log", "abs": "Abs", "sgn": "sign", "arcsin": "asin", "arccos": "acos", "arctan": "atan",
    "root": "real_root", "binom": "binomial", "max": "Max", "min": "Min", "delta": "KroneckerDelta",
    "Gamma": "gamma",
}  # fmt: skip
_FUNCTIONS = {_RENAMED.get(name, name): name for name in FUNCTIONS if name != "log"}
_RELATIONS = {"=": "==", "≈": "==", "≠": "!=", "≤": "<=", "≥": ">="}
_SIGNS: dict[str, Op] = {"==": "=", "!=": "≠", "<=": "≤", ">=": "≥", "<": "<", ">": ">"}
_ASSUMED: dict[str, Op] = {
    "positive": ">", "negative": "<", "nonnegative": "≥", "nonpositive": "≤", "nonzero": "≠",
}  # fmt: skip


def to_sympy(item: Term | Relation) -> Any:
    """The same value in SymPy, which is free to reorder and cancel it."""

    @cache
    def visit(term: Term) -> Any:
        return _built(term, [visit(child) for child in term.children])

    if isinstance(item, Relation):
        op = _RELATIONS.get(item.op, item.op)
        return sympy.Rel(visit(item.left), visit(item.right), op, evaluate=False)
    return visit(item)


def from_sympy(expr: Any) -> Term | Relation:
    """A SymPy expression as a term, or a relation as a relation."""
    if isinstance(expr, sympy.Rel):
        return Relation(_Writer().term(expr.lhs), _SIGNS[expr.rel_op], _Writer().term(expr.rhs))
    return _Writer().term(expr)


def assumptions(expr: Any) -> list[Relation]:
    """The signs that the expression's symbols were declared with, as `positive=True` does."""
    found = []
    for letter in sympy.ordered(expr.atoms(sympy.Symbol) & expr.free_symbols):
        if signs := [op for name, op in _ASSUMED.items() if letter.assumptions0.get(name)]:
            found.append(Relation(_named(letter.name), signs[0], number(0)))
    return found


def _built(term: Term, args: list[Any]) -> Any:
    match term:
        case Num(value):
            return sympy.Rational(value.numerator, value.denominator)
        case Const(name):
            return sympy.pi if name == "pi" else sympy.E
        case Sym():
            return sympy.Symbol(term.name)
        case Entry(column):
            return sympy.Indexed(column.name, *args)
        case Apply(function):
            return sympy.Function(function.name)(*args)
        case Call("Phi"):
            return (1 + sympy.erf(args[0] / sympy.sqrt(2))) / 2
        case Call(name) if name in FUNCTIONS or name in _RENAMED:
            return getattr(sympy, _RENAMED.get(name, name))(*args)
        case Add():
            return sympy.Add(*args)
        case Mul():
            return sympy.Mul(*args)
        case Neg():
            return -args[0]
        case Div():
            return args[0] / args[1]
        case Pow():
            return args[0] ** args[1]
        case Binder(over):
            lower, upper, body = args
            kind = sympy.Product if isinstance(term, Product) else sympy.Sum
            total = kind(body, (to_sympy(over.index), lower, upper))
            return total / (upper - lower + 1) if isinstance(term, Mean) else total
        case Derivative():
            body, *variables = args
            for variable in variables:
                # By the chain rule, d/d(σ²) is d/dσ over 2σ.
                by = variable.base if variable.is_Pow else variable
                body = sympy.Derivative(body, by) / variable.diff(by)
            return body
        case At(_, names):
            return sympy.Subs(args[0], [to_sympy(name) for name in names], args[1:])
    raise DeriveError(f"{term} cannot be given to SymPy")


class _Writer:
    """Writes SymPy's sums, products and powers with minus signs, fraction bars and roots."""

    def __init__(self, bound: frozenset[Sym] = frozenset()) -> None:
        self.bound = bound

    def term(self, expr: Any) -> Term:
        match expr:
            case sympy.Rational():
                return number(Fraction(expr.p, expr.q))
            case sympy.Float():
                value = Decimal(str(expr)).normalize()
                size = Num(abs(Fraction(value)), max(0, -int(value.as_tuple().exponent)))
                return neg(size) if value < 0 else size
            case sympy.Symbol():
                name = _named(expr.name)
                row = Sym(name.sub)  # latex2sympy2 writes the x_i of a sum as one symbol
                return Entry(replace(name, sub=""), (row,)) if row in self.bound else name
            case sympy.Indexed():
                return Entry(_named(expr.base.name), tuple(map(self.term, expr.indices)))
            case sympy.Add():
                parts = self.summands(expr)
                first = next((k for k, part in enumerate(parts) if not isinstance(part, Neg)), 0)
                return add(parts.pop(first), *parts)
            case sympy.Mul():
                return self._fraction(self.factors(expr))
            case sympy.Pow() | sympy.exp():
                return self._fraction([expr])
            case sympy.Sum() | sympy.Product():
                return self._binder(expr)
            case sympy.Derivative():
                return Derivative(self.term(expr.expr), tuple(map(self.term, expr.variables)))
            case sympy.log(args=(value, base)) if base != sympy.E:
                return call("log", self.term(value), self.term(base))
            case sympy.log():
                return call("ln", self.term(expr.args[0]))
            case sympy.core.function.AppliedUndef():
                return Apply(_named(expr.name), tuple(map(self.term, expr.args)))
        if expr in (sympy.pi, sympy.E):
            return PI if expr == sympy.pi else E
        function = _FUNCTIONS.get(type(expr).__name__, "")
        if function and FUNCTIONS[function] == len(expr.args):
            return call(function, *map(self.term, expr.args))
        if expr in (sympy.true, sympy.false):
            raise DeriveError(f"SymPy has already turned this into {expr}: pass evaluate=False")
        raise DeriveError(f"SymPy's {expr} is not something that derive reads")

    def summands(self, total: Any) -> list[Term]:
        return [self.term(part) for part in total.as_ordered_terms()]

    def factors(self, product: Any) -> list[Any]:
        return sorted(product.args, key=sympy.default_sort_key)

    def _fraction(self, factors: Iterable[Any]) -> Term:
        top, bottom = list[Term](), list[Term]()
        for factor in factors:
            if factor.is_Rational:
                top.insert(0, number(factor.p))
                bottom.insert(0, number(factor.q))
            elif not isinstance(factor, sympy.Pow | sympy.exp):
                top.append(self.term(factor))
            else:
                base, exponent = self.term(factor.base), self.term(factor.exp)
                below = isinstance(exponent, Neg) and bool(base.free or not exponent.free)
                exponent = neg(exponent) if below else exponent
                root = constant(exponent) == Fraction(1, 2)
                power = call("sqrt", base) if root else Pow(base, exponent)
                (bottom if below else top).append(base if exponent == ONE else power)
        return div(mul(*top), mul(*bottom))

    def _binder(self, expr: Any) -> Term:
        indices = [_named(index.name) for index in expr.variables]
        inner = _Writer(self.bound.union(indices))
        term, kind = inner.term(expr.function), Sum if isinstance(expr, sympy.Sum) else Product
        for index, (_, lower, upper) in zip(indices, expr.limits, strict=True):
            term = kind(Range(index, inner.term(lower), inner.term(upper)), term)
        return term


class Glossary(_Writer):
    r"""Terms to SymPy and back, in the order in which they were written.

    Each name, decimal, sum over rows or other `closed` part goes as a letter, and so comes back
    untouched. Letters are taken to be positive if they are `positive`, which lets roots split.

    >>> from derive.reading import read_term
    >>> glossary = Glossary()
    >>> print(glossary.term(glossary.expr(read_term(r"(y_i - 2.5 a) \sum z_i")).expand()))
    yᵢ Σ zᵢ − 2.5 a Σ zᵢ
    """

    def __init__(
        self,
        closed: Callable[[Term], bool] = lambda _: False,
        positive: Callable[[Term], bool] = lambda _: False,
    ) -> None:
        super().__init__()
        self.closed, self.positive = closed, positive
        self.letters: dict[Term, Any] = {}
        self._terms: dict[Any, Term] = {}

    def letter(self, term: Term) -> Any:
        if term not in self.letters:
            sign = {"positive": True} if self.positive(term) else {}
            self.letters[term] = letter = sympy.Symbol(f"a{len(self.letters):05}", **sign)
            self._terms[letter] = term
        return self.letters[term]

    def expr(self, term: Term) -> Any:
        if isinstance(term, Pow) and (exponent := constant(term.exponent)) is not None:
            return self.expr(term.base) ** sympy.Rational(exponent)
        known = isinstance(term, Add | Mul | Neg | Div | Pow | Const) or (
            not term.places
            if isinstance(term, Num)
            else isinstance(term, Call) and term.name in FUNCTIONS
        )
        if not known or (not isinstance(term, Neg) and self.closed(term)):
            return self.letter(term)
        return _built(term, [self.expr(child) for child in term.children])

    def term(self, expr: Any) -> Term:
        return self._terms[expr] if expr in self._terms else super().term(expr)

    def summands(self, total: Any) -> list[Term]:
        return [self.term(part) for part in sorted(total.args, key=_first_written)]

    def factors(self, product: Any) -> list[Any]:
        return sorted(product.args, key=lambda part: (not part.is_Atom, _first_written(part)))


def _first_written(expr: Any) -> tuple[list[str], Any]:
    return sorted(letter.name for letter in expr.free_symbols), sympy.default_sort_key(expr)


def _named(name: str) -> Sym:
    r"""`beta_hat_1`, `\hat{\beta}_1` and `Gamma_{max}` are names with an accent or a subscript."""
    words = [LETTERS.get(word, word) for word in re.split(r"[\\{}_]+", name) if word]
    accent = next((word for word in words if word in ACCENTS and len(words) > 1), "")
    base, *below = [word for word in words if word != accent] or [""]
    if not (base[:1].isalpha() and all(word.isalnum() or word == "∞" for word in (base, *below))):
        raise DeriveError(f"rename the SymPy symbol {name!r}: use letters, and _ for a subscript")
    return Sym(base, "".join(below), accent)

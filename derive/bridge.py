"""Terms as SymPy expressions, under their plain names. Nothing that comes back is trusted."""

from functools import cache
from typing import Any

import sympy

from derive.terms import (
    Add,
    Apply,
    At,
    Binder,
    Call,
    Const,
    Derivative,
    Div,
    Entry,
    Mean,
    Mul,
    Neg,
    Num,
    Pow,
    Product,
    Relation,
    Sym,
    Term,
)

# The functions that SymPy calls something else.
_RENAMED = {
    "ln": "log", "abs": "Abs", "sgn": "sign", "arcsin": "asin", "arccos": "acos", "arctan": "atan",
    "root": "real_root", "binom": "binomial", "max": "Max", "min": "Min", "delta": "KroneckerDelta",
}  # fmt: skip
_RELATIONS = {"=": "==", "≈": "==", "≠": "!=", "≤": "<=", "≥": ">="}


def to_sympy(item: Term | Relation) -> Any:
    """The same value in SymPy, which is free to reorder and cancel it."""

    @cache
    def visit(term: Term) -> Any:
        return _built(term, [visit(child) for child in term.children])

    if isinstance(item, Relation):
        op = _RELATIONS.get(item.op, item.op)
        return sympy.Rel(visit(item.left), visit(item.right), op, evaluate=False)
    return visit(item)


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
        case Call(name):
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
    raise TypeError(f"not a term: {term!r}")

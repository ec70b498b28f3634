"""Terms of analysis in Python's syntax, so that these tests do not rest on the reader.

    Int(f(x), x, 0, oo)   Anti(f(x), x)   Lim(f(x), x, 0, 1)   Ser(r**k, k, 0)   Sum(x[i], i, 1, n)
    ArgMin(f(x), x, x > 0)   D(f(x), x)   At(D(f(x), x), x, 2)   e**x   f(x) is x**2 (a definition)

A line of a table is `givens ⊢ claim`, with semicolons between the givens.
"""

import ast
from fractions import Fraction

from derive import terms as t
from derive.verifying import judge

SIGNS = {ast.Eq: "=", ast.NotEq: "≠", ast.Lt: "<", ast.LtE: "≤", ast.Gt: ">", ast.GtE: "≥"}
ARITHMETIC = {
    ast.Add: lambda a, b: t.Add((*t.summands(a), b)),
    ast.Sub: lambda a, b: t.Add((*t.summands(a), t.Neg(b))),
    ast.Mult: lambda a, b: t.Mul((*t.factors(a), b)),
    ast.Div: t.Div,
    ast.Pow: t.Pow,
}
BUILDERS = {
    "Int": lambda body, x, a, b: t.Integral((x,), (body,), (a, b)),
    "Anti": lambda body, x: t.call("antiderivative", body, x),
    "Lim": lambda body, x, a, side=t.ZERO: t.Limit((x,), (body,), (a, side)),
    "Ser": lambda body, k, first: t.Series((k,), (body,), (first,)),
    "Sum": lambda body, k, a, b: t.Sum(t.Range(k, a, b), body),
    "Prod": lambda body, k, a, b: t.Product(t.Range(k, a, b), body),
    "D": lambda body, *variables: t.Derivative(body, variables),
    "At": lambda body, x, a: t.At(body, (x,), (a,)),
    "fact": lambda n: t.call("factorial", n),
}
EXTREMA = {"ArgMin": t.ArgMin, "ArgMax": t.ArgMax, "Min": t.Minimum, "Max": t.Maximum}
CONSTANTS = {"pi": t.PI, "e": t.E, "oo": t.INFINITY}
ROWS = t.Range(t.Sym("i"), t.ONE, t.Sym("n"))


def _built(node):
    match node:
        case ast.Constant(value):
            return t.number(Fraction(str(value)))
        case ast.Name(name):
            return CONSTANTS.get(name) or t.symbol(name)
        case ast.UnaryOp(ast.USub(), operand):
            return t.Neg(_built(operand))
        case ast.BinOp(left, op, right):
            return ARITHMETIC[type(op)](_built(left), _built(right))
        case ast.Subscript(name, row):
            return t.Entry(_built(name), (_built(row),))
        case ast.Compare(left, [op], [right]):
            return t.call(SIGNS.get(type(op), "is"), _built(left), _built(right))
        case ast.BoolOp(op, parts):
            return t.call(type(op).__name__.lower(), *map(_built, parts))
    name, args = node.func.id, tuple(map(_built, node.args))
    if name in EXTREMA:
        variables = tuple(arg for arg in args[1:] if isinstance(arg, t.Sym))
        return EXTREMA[name](variables, (args[0], *args[1 + len(variables) :]))
    if name in BUILDERS:
        return BUILDERS[name](*args)
    return t.Call(name, args) if name in t.OPERATORS else t.Apply(t.symbol(name), args)


def term(text):
    return _built(ast.parse(text.strip(), mode="eval").body)


def statement(text):
    """A relation, about every row from 1 to n if the index i is free in it, or a definition."""
    found = term(text)
    if found.name == "is":
        return t.Definition(*found.args)
    rows = (ROWS,) if ROWS.index in found.free else ()
    if found.name in SIGNS.values():
        return t.Relation(found.args[0], found.name, found.args[1], rows)
    return t.Relation(found, "=", t.ONE, rows)


def split(line):
    given, _, claim = line.rpartition("⊢")
    return [statement(text) for text in given.split(";") if text.strip()], statement(claim)


def verdict(line):
    givens, claim = split(line)
    return judge([claim], givens)


def table(text):
    """The lines that are not blank or comments."""
    return [line for line in map(str.strip, text.splitlines()) if line and line[0] != "#"]

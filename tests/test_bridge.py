import random

import pytest
import sympy

from derive import DeriveError
from derive.bridge import from_sympy, to_sympy
from derive.formulas import as_latex
from derive.reading import read_relation, read_term
from derive.terms import Sym

b, m, n, x, i = sympy.symbols("b m n x i")
x_i = sympy.Indexed("x", i)


@pytest.mark.parametrize(
    ("latex", "expr"),
    [
        ("m x + b", m * x + b),
        (r"-\frac{3 x}{2 b} + 0.25", -3 * x / (2 * b) + sympy.Rational(1, 4)),
        (r"\frac{1}{\sqrt{x}}", 1 / sympy.sqrt(x)),
        ("m e^{-b x}", m * sympy.exp(-b * x)),
        (r"\ln x + \log_{10} x", sympy.log(x) + sympy.log(x, 10)),
        (r"\frac{\arctan x}{\pi}", sympy.atan(x) / sympy.pi),
        (r"\sqrt[3]{-8}", -2),
        (r"\sum x_i^2", sympy.Sum(x_i**2, (i, 1, n))),
        (r"\prod x_i", sympy.Product(x_i, (i, 1, n))),
        (r"\bar x", sympy.Sum(x_i, (i, 1, n)) / n),
    ],
)
def test_a_term_keeps_its_value(latex, expr):
    assert sympy.sympify(read_term(latex)) == expr


def test_symbols_have_plain_names():
    assert to_sympy(Sym("ΔH", "max", "hat")) == sympy.Symbol("Delta_H_hat_max")


def test_derivatives_and_relations():
    by_square = read_term(r"\frac{\partial}{\partial x^2} \ln x")
    assert to_sympy(by_square).doit() == 1 / (2 * x**2)
    assert to_sympy(read_relation(r"x \ge 1")) == (x >= 1)


def random_expression(draw, depth):
    if not depth:
        return draw.choice(
            [b, m, x, sympy.Symbol("d"), sympy.pi, sympy.Rational(-2, 3), sympy.S(5)]
        )
    u, v = (random_expression(draw, draw.randrange(depth)) for _ in range(2))
    ways = [u + v, u - v, u * v, u / (v**2 + 1), sympy.exp(-u), sympy.log(u**2 + 1), u**-2]
    return draw.choice([*ways, sympy.sqrt(u**2 + 2), sympy.atan(u) * v, (u**2 + 1) ** v])


def test_an_expression_keeps_its_value_through_latex():
    draw = random.Random(1)
    point = {"b": 0.3, "m": 0.7, "x": 1.1, "d": 0.9}
    for expr in (random_expression(draw, 3) for _ in range(60)):
        if expr.is_finite is not False:
            read = to_sympy(read_term(as_latex(expr)))
            assert float(read.subs(point)) == pytest.approx(float(expr.subs(point))), expr


@pytest.mark.parametrize(
    ("expr", "text"),
    [
        (sympy.Symbol("Gamma_{max}") / sympy.Symbol(r"\hat{y}"), "Γ_max/ŷ"),
        (sympy.Sum(sympy.Symbol("x_i") ** 2, (i, 1, n)), "Σ xᵢ²"),
        (sympy.Float("-0.25") * x, "−0.25 x"),
        (sympy.Mul(x, 1 / x, evaluate=False), "x/x"),
        (sympy.log(x, 10, evaluate=False), "log₁₀ x"),
        (sympy.Ne(x, 2 * b), "x ≠ 2 b"),
    ],
)
def test_sympy_is_written_as_a_person_would(expr, text):
    assert str(from_sympy(expr)) == text


@pytest.mark.parametrize(
    "formula", [3, None, sympy.I * x, sympy.true, sympy.Symbol("a+b"), sympy.Symbol("e") ** x]
)
def test_what_would_be_misread_is_refused(formula):
    with pytest.raises(DeriveError):
        as_latex(formula)

import pytest
import sympy

from derive.bridge import to_sympy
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

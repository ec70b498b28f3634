import pytest
import sympy

from derive.bridge import from_sympy, to_sympy
from derive.errors import DeriveError
from derive.terms import ONE, Derivative, Entry, Mean, Range, Relation, Sym, call, power, symbol

a, b, c, m, n, x, i = sympy.symbols("a b c m n x i")


@pytest.mark.parametrize(
    ("expr", "written"),
    [
        (m * x + b, "m x + b"),
        (-m + b, "b − m"),
        (-3 * x / (2 * b), "−3 x/(2 b)"),
        (1 / sympy.sqrt(x), "1/√x"),
        (m * sympy.exp(-b * x), "m exp(−x b)"),
        (sympy.log(x) * m + 1, "m ln x + 1"),
        (sympy.atan(x) / sympy.pi, "arctan x/π"),
        (sympy.Sum(sympy.Indexed("x", i) ** 2, (i, 1, n)), "Σ xᵢ²"),
    ],
)
def test_there_and_back(expr, written):
    term = from_sympy(expr, map(symbol, "mxb"))
    assert str(term) == written
    assert sympy.sympify(term) == expr


def test_names_keep_their_spelling():
    name = Sym("ΔH", "max", "hat")
    assert to_sympy(name) == sympy.Symbol("Delta_H_hat_max")
    assert from_sympy(to_sympy(name), [name]) == name


def test_means_derivatives_and_relations():
    row, s = Sym("i"), Sym("x")
    mean = Mean(Range(row, ONE, Sym("n")), Entry(s, (row,)))
    assert to_sympy(mean) == sympy.Sum(sympy.Indexed("x", i), (i, 1, n)) / n
    assert to_sympy(Derivative(call("ln", s), (power(s, 2),))).doit() == 1 / (2 * x**2)
    assert to_sympy(Relation(s, "≥", ONE)) == (x >= 1)


@pytest.mark.parametrize("expr", [sympy.I * x, sympy.zoo, sympy.gamma(x)])
def test_what_has_no_real_formula_is_refused(expr):
    with pytest.raises(DeriveError, match="real formula"):
        from_sympy(expr)

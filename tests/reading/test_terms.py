"""Each spelling beside a fully bracketed one that means the same."""

from fractions import Fraction

import pytest

from derive.reading import Scope, read_givens, read_term
from derive.terms import (
    LOG_BASE,
    ONE,
    PI,
    TWO,
    Add,
    At,
    Call,
    Derivative,
    Div,
    E,
    Entry,
    Mean,
    Mul,
    Neg,
    Num,
    Pow,
    Range,
    Sum,
    Sym,
)

a, b, c, i, j, n, x, y = map(Sym, "abcijnxy")
x_i, x_j, rows = Entry(x, (i,)), Entry(x, (j,)), Range(i, ONE, n)

TERMS = {
    "a - b + c": Add((a, Neg(b), c)),
    "a - (b + c)": Add((a, Neg(Add((b, c))))),
    "-2 a b": Neg(Mul((TWO, a, b))),
    r"a b / c \cdot x": Mul((Div(Mul((a, b)), c), x)),
    "a / b / c": Div(Div(a, b), c),
    "a b c x y a b": Mul((a, b, c, x, y, a, b)),
    "(a b) c x y a b": Mul((Mul((a, b)), c, x, y, a, b)),
    "a + b - c + x - y - a + b": Add((a, b, Neg(c), x, Neg(y), Neg(a), b)),
    r"a b c x y / n \cdot a b / (a b)": Div(Mul((Div(Mul((a, b, c, x, y)), n), a, b)), Mul((a, b))),
    "c / c": Div(c, c),
    "0.50": Num(Fraction(1, 2), 2),
    r"e^{\pi}": Pow(E, PI),
    r"\exp(\ln c)": Call("exp", (Call("ln", (c,)),)),
    r"\log x": Call("log", (x, LOG_BASE)),
    r"\sum x_i": Sum(rows, x_i),
    r"\bar x": Mean(rows, x_i),
    r"\sum_{i<j} x_j": Sum(rows, Sum(Range(j, Add((i, ONE)), n), x_j)),
    "y_{t-1}": Entry(y, (Add((Sym("t"), Neg(ONE))),)),
    "x_{1i}": Entry(Sym("x", "1"), (i,)),
    "h_{ij}": Entry(Sym("h"), (i, j)),
    r"\delta_{ij}": Call("delta", (i, j)),
    r"\frac{\partial^2 y}{\partial a^2}": Derivative(y, (a, a)),
    r"\frac{\partial y}{\partial a^2}": Derivative(y, (Pow(a, TWO),)),
    r"\left. \frac{dy}{dx} \right|_{x=1}": At(Derivative(y, (x,)), (x,), (ONE,)),
}


@pytest.mark.parametrize("written", TERMS)
def test_terms_are_kept_as_written(written):
    assert read_term(written) == TERMS[written]


NAMES = {
    "b_{10}": "b_10",
    r"\Gamma_{\max}": "Gamma_max",
    "Γ_max": "Gamma_max",
    r"\Delta H": "Delta_H",
    r"K_{\mathrm{SV}}": "K_SV",
    r"\lambda": "lambda",
    r"\hat{\beta_1}": "beta_hat_1",
    "β̂₁": "beta_hat_1",
    r"\text{SSE}": "SSE",
    r"{\rm RSS}": "RSS",
    "SS_{res}": "SS_res",
    "S_xy": "S_xy",
    r"[\mathrm{S}]_0": "S_0",
    "w^*": "w_star",
    "w^+": "w_plus",
    r"y^{\text{obs}}": "y_obs",
    "slope": "slope",
    "q_t": "q_t",
    "V_{in}": "V_in",
    "I": "I",
}


@pytest.mark.parametrize("written", NAMES)
def test_names(written):
    name = read_term(written)
    assert isinstance(name, Sym)
    assert name.name == NAMES[written]


ALIKE = [
    # Sums
    (r"\sum x_i + b", r"(\sum_{i=1}^n x_i) + b"),
    (r"\sum x_i \sum y_i", r"(\sum_{i=1}^n x_i)(\sum_{i=1}^n y_i)"),
    (r"\sum x_i y_i / \sum x_i^2", r"\frac{\sum x_i y_i}{\sum x_i^2}"),
    (r"\sum_i x_i \sum_j h_{ij}", r"\sum_i (x_i (\sum_j h_{ij}))"),
    (r"\sum\sum x_i y_j", r"\sum_{i=1}^n \sum_{j=1}^n x_i y_j"),
    (r"\sum_{i,j} x_i y_j", r"\sum_{i=1}^n \sum_{j=1}^n x_i y_j"),
    (r"\sum_j \sum_{i<j} x_i", r"\sum_{j=1}^n \sum_{i=1}^{j-1} x_i"),
    (r"\sum_{1 \le i \le N} x_i", r"\sum_{i=1}^N x_i"),
    (r"\sum_{j \ne i} x_j", r"\sum_{j=1}^n (1 - \delta_{ji}) x_j"),
    (r"\sum x_k", r"\sum_{k=1}^n x_k"),
    (r"\sum xy - b \sum x", r"\sum x_i y_i - b \sum x_i"),
    (r"\Sigma_{i=1}^nx_i", r"\sum_{i=1}^n x_i"),
    (r"{\displaystyle \underset{i=1}{\overset{n}{\sum }}{x}_i}", r"\sum_{i=1}^n x_i"),
    ("∑_(i=1)^n▒x_i", r"\sum_{i=1}^n x_i"),
    ("Σ(xᵢ − x̄)²", r"\sum_{i=1}^n (x_i - \bar{x})^2"),
    (r"\sum_{i=1}^m x^{(i)} + \sum y_i", r"\sum_{i=1}^m x_i + \sum_{i=1}^m y_i"),
    (
        r"\sum_{i=1}^n x_i + \sum_{j=1}^m y_j + \sum y_i",
        r"\sum_{i=1}^n x_i + \sum_j y_j + \sum_{i=1}^m y_i",
    ),
    (r"\sum_{i=0}^{m-1} x_i + \sum x_i", r"\sum_{i=0}^{m-1} x_i + \sum_{i=0}^{m-1} x_i"),
    (r"\langle x^2 \rangle", r"\overline{x_i^2}"),
    # Dots
    (r"x_1 + \dots + x_n", r"\sum_{i=1}^n x_i"),
    (r"x_1 y_1 + x_2 y_2 + \cdots + x_N y_N + b", r"\sum_{i=1}^N x_i y_i + b"),
    (r"y - a_1 x - \ldots - a_p x^p", r"y - \sum_{i=1}^p a_i x^i"),
    (r"1^2 + 2^2 + ... + n^2", r"\sum_{i=1}^n i^2"),
    (r"x_1 x_2 \cdots x_n", r"\prod_{i=1}^n x_i"),
    # Slashes and functions
    ("E_a/RT", r"\frac{E_a}{R T}"),
    (r"1/n \sum x_i", r"\frac{1}{n} \sum x_i"),
    (r"\ln x^2", r"\ln(x^2)"),
    (r"\ln(x) y", r"(\ln x) y"),
    (r"\ln 2 x \ln y", r"(\ln(2x)) (\ln y)"),
    (r"\ln x / y", r"\frac{\ln x}{y}"),
    (r"\sin^2 x", r"(\sin x)^2"),
    (r"\tan^{-1} x", r"\arctan x"),
    (r"\lg x", r"\log_{10} x"),
    ("a*exp(b*x)", r"a \exp(b x)"),
    ("√(x + 1)", r"\sqrt{x + 1}"),
    ("|a|b|c|", r"\left|a\right| b \left|c\right|"),
    ("a(b + c)", r"a \cdot (b + c)"),
    ("[S] + S", "S + S"),
    # Derivatives
    ("∂S/∂a", r"\frac{\partial S}{\partial a}"),
    (r"\partial_a S", r"\frac{\partial S}{\partial a}"),
    (r"\frac{\mathrm{d}}{\mathrm{dx}} x y", r"\frac{d (x y)}{d x}"),
    (r"\frac{d \ln y}{d \ln x}", r"\frac{\frac{d}{dx} \ln y}{\frac{d}{dx} \ln x}"),
    (r"\frac{d a}{d + b}", r"\frac{d \cdot a}{d + b}"),
    # Numbers and layout
    (r"\frac12 + 1\,000 + 0{,}5 + 5\%", r"\frac{1}{2} + 1000 + 0.5 + 0.05"),
    ("x^10 + 10^-3 + e^(-t)", "x^{10} + 10^{-3} + e^{-t}"),
    (r"{a \over b} + {n \choose 2}", r"\frac{a}{b} + \binom{n}{2}"),
    (r"$\boxed{\big(a\big)} \label{eq:x_i} \nonumber$", "a"),
    ("𝑎 + ½𝑥", r"a + \frac{1}{2} x"),
]


@pytest.mark.parametrize(("written", "plain"), ALIKE)
def test_spellings(written, plain):
    assert read_term(written) == read_term(plain)


@pytest.mark.parametrize(
    ("given", "written", "plain"),
    [
        ("Sxy = 1", "nSxy", r"n \cdot \mathrm{Sxy}"),
        ("f(x) = x^2", "f''(x)", r"\frac{d^2 f(x)}{dx^2}"),
        ("f(x) = x^2", "f'(2)", r"\left. \frac{d f(x)}{dx} \right|_{x=2}"),
        ("x = a t^2", r"\ddot x", r"\frac{d^2 x}{dt^2}"),
        ("S(a, b) = a b", "S_{ab}", r"\frac{\partial^2 S}{\partial a \partial b}"),
        ("S = a b", "S(a, b)", "S"),
        (r"\sigma^2 = a", r"\sigma^4", r"(\sigma^2)^2"),
    ],
)
def test_spellings_that_need_a_given(given, written, plain):
    scope = Scope().after(*read_givens([given]))
    assert read_term(written, scope) == read_term(plain, scope)


def test_a_scope_can_name_words_and_forget_definitions():
    assert read_term("2 ab", Scope().naming("ab")) == Mul((TWO, Sym("ab")))
    scope = Scope().after(*read_givens(["e = 2 a"]))
    assert read_term("e", scope) == Sym("e")
    assert read_term("e", scope.without(Sym("e"))) == E

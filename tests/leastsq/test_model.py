from fractions import Fraction

import pytest
import sympy

from derive import DeriveError
from derive.leastsq import read_model
from derive.leastsq.catalogue import entries
from derive.terms import Sym


def names(symbols):
    return " ".join(symbol.name for symbol in symbols)


@pytest.mark.parametrize(
    ("spec", "options", "measured", "predictors", "parameters"),
    [
        ("line", {}, "y", "x", "m b"),
        ("Michaelis Menten", {}, "v", "S", "V_max K_M"),
        ("arrhenius", {}, "k", "T", "A E_a"),
        ("v = v_0 + a t", {}, "v", "t", "v_0 a"),
        ("y = a x + t", {}, "y", "x", "a t"),
        ("y = a (x - x_0)^2", {}, "y", "x", "a x_0"),
        ("y = b_0 + b_1 x_1 + b_2 x_2", {}, "y", "x_1 x_2", "b_0 b_1 b_2"),
        ("P = a V + b T", {"columns": ["T", "P", "V"]}, "P", "V T", "a b"),
        (r"q = a \varepsilon", {"x": r"\varepsilon"}, "q", "varepsilon", "a"),
        ("y_i = m x_i + b", {}, "y", "x", "m b"),
        (r"v = \frac{V}{1 + I/K_i}", {"x": "I"}, "v", "I", "V K_i"),
        (r"y_i = a + b x_i + \varepsilon_i", {}, "y", "x", "a b"),
        (r"y = a + b x + \varepsilon", {}, "y", "x", "a b"),
        ("y = a + b x + u", {}, "y", "x", "a b"),
        ("y = a + b x + e", {}, "y", "x", "a b"),
        ("y = a + b x + e_i", {}, "y", "x", "a b"),
        (r"E[y \mid x] = a + b x", {}, "y", "x", "a b"),
        ("v = u + a t", {}, "v", "t", "u a"),
        ("y = u x + u", {}, "y", "x", "u"),
        ("y = a x + u", {"columns": ["x", "u"]}, "y", "x u", "a"),
        ("y = d x + e", {}, "y", "x", "d e"),
        (r"y = e \log_e x + e^{k x}", {}, "y", "x", "e k"),
        (r"y = \frac{d}{1 + (x/e)^b}", {}, "y", "x", "d e b"),
        ("q = K C_e^n", {"columns": ["Ce", "q"]}, "q", "C_e", "K n"),
        ("y = g (x + a)", {"known": ["g"]}, "y", "x", "a"),
        ("f(x) = a x + b", {}, "f", "x", "a b"),
        ("v(S) = V S/(K + S)", {}, "v", "S", "V K"),
        (r"$\theta(p) = K p/(1 + K p)$", {}, "theta", "p", "K"),
        (r"C_p\left(T\right) = a + t T", {}, "C_p", "T", "a t"),
        ("[A](t) = [A]_0 e^{-k t}", {}, "A", "t", "A_0 k"),
        ("f(x; a, b) = a x^b", {}, "f", "x", "a b"),
        ("z(u, v) = a u + b v", {}, "z", "u v", "a b"),
        ("y (K x) = 1 + x", {}, "y", "x", "K"),
        (r"\ln(y) = a + b x", {}, "y", "x", "a b"),
        (r"y = \sum_{k=0}^{1+1} a_k x^k", {}, "y", "x", "a_0 a_1 a_2"),
        ("m x + b = y", {}, "y", "x", "m b"),
        (r"\ln y = a + b x", {}, "y", "x", "a b"),
        (r"\frac{I_0}{I} = 1 + K x", {}, "I", "x", "I_0 K"),
        (r"y = \sum_{k=0}^{2} a_k x^k", {}, "y", "x", "a_0 a_1 a_2"),
        (r"y = \sum_{k=0}^{p} a_k x^k", {}, "y", "x", "a"),
        (r"V = \frac{h x - W}{e}", {"known": ["e=1.6e-19"]}, "V", "x", "h W"),
        (r"y = a + b \max(x - 100, 0)", {}, "y", "x", "a b"),
        (r"y = a x + b \max(x - 1990, 0) + c |x - 2000| + d |x - 2010|", {}, "y", "x", "a b c d"),
        (r"y = a \ln(x - b)", {}, "y", "x", "a b"),
    ],
)
def test_roles(spec, options, measured, predictors, parameters):
    model = read_model(spec, **options)
    found = model.measured.name, names(model.predictors), names(model.parameters)
    assert found == (measured, predictors, parameters)


@pytest.mark.parametrize(
    ("spec", "linear"),
    [
        (r"y = a + b \sin x - \frac{c}{2 x}", "a b c"),
        ("y = 3 (a + x) + b x", "a b"),
        ("y = a e^{k x} + c", "a c"),
        (r"y = \frac{a + b x}{1 + c x}", "a b"),
        ("y = a^2 x", ""),
        ("y = a (1 + b x)", "a"),
    ],
)
def test_the_linear_parameters_rebuild_the_formula(spec, linear):
    model = read_model(spec)
    assert names(model.linear) == linear
    shares = zip(model.linear, model.basis, strict=True)
    rebuilt = sympy.sympify(model.offset) + sum(sympy.Mul(*map(sympy.sympify, s)) for s in shares)
    assert sympy.simplify(rebuilt - sympy.sympify(model.formula)) == 0
    assert not any(term.free & {*model.linear} for term in (model.offset, *model.basis))


@pytest.mark.parametrize(
    ("spec", "solved"),
    [
        ("y (K + x) = V x", "V*x/(K + x)"),
        (r"y = V - K \frac{y}{x}", "V*x/(K + x)"),
        (r"\ln(y/a) = -k x", "a*exp(-k*x)"),
    ],
)
def test_a_rearranged_model_is_solved_for_its_measurement(spec, solved):
    model = read_model(spec)
    assert model.response == model.measured
    assert sympy.simplify(sympy.sympify(model.formula) - sympy.sympify(solved)) == 0


@pytest.mark.parametrize(
    ("written", "value"),
    [("8.314", "8.314"), ("-2", "-2"), ("1.38e-23", "1.38e-23"), ("1e3", "1000"),
     ("6.022E23", "6.022e23"), (r"\frac{1}{3}", "1/3"), ("0", "0")],
)  # fmt: skip
def test_known_values_are_exact(written, value):
    model = read_model("y = a x + R", known=[f"R={written}"])
    assert sympy.sympify(model.valued(model.offset)) == Fraction(value)


@pytest.mark.parametrize(
    ("spec", "options", "message"),
    [
        ("y = a b x", {}, "a and b cannot be told apart"),
        ("y = c + a x + b x", {}, "parameters a and b cannot"),
        ("y = a e^{b + k x}", {}, "a and b cannot be told apart"),
        (r"y = a \sin^2 x + b \cos^2 x + c", {}, "a, b and c cannot"),
        (r"y = \frac{a x}{b + c x}", {}, "cannot be told apart"),
        (r"y = a \max(x, 0) + b \min(x, 0) + c x", {}, "a, b and c cannot"),
        ("y = a |b x|", {}, "a and b cannot"),
        ("y = a x + b - b", {}, "b has no effect"),
        ("y = a/0 + x", {}, "never defined"),
        (r"y = a \ln(-1 - x^2)", {}, "never defined"),
        ("langmiur", {}, "Did you mean langmuir"),
        ("michaelis", {}, "Did you mean michaelis-menten"),
        ("", {}, "no model is called"),
        ("P = a V", {}, "which symbol is the predictor"),
        (3, {}, "a model is LaTeX"),
        ("line", {"x": 3}, "x is LaTeX"),
        ("line", {"known": 3}, "known is LaTeX"),
        (r"v_i = \frac{V_{g_i} S_i}{K + S_i}", {"x": "S"}, "index of a row.*--by"),
        (r"y = V_{g(i)} x", {}, "index of a row"),
        (r"y = a \int_0^x e^{-k t} dt", {}, "one row"),
        (r"y = a \operatorname{Var}(x)", {}, "one row"),
        ("temkin", {"known": ["T=3 bar"]}, "not an absolute temperature"),
        ("a x + b", {}, "an equation with ="),
        ("y = a", {}, "needs a predictor and a parameter"),
        ("P (V) = a x", {}, "V, which is not on the right side"),
        ("v = V x/(Km + x)", {}, "If Km is one name"),
        ("y = a x + R", {"known": ["R=8,314"]}, "such as 8.314"),
        ("y = a x + R", {"known": ["R,a"]}, "Repeat --known"),
        (r"y = \sum_{k=0}^{2.5} a_k x^k", {}, "whole numbers"),
        (r"y = a \sum_{j=1}^{200} \sum_{k=1}^{200} \sum_{l=1}^{200} x^{j k l}", {}, "20000 parts"),
        ("y = 2 x", {}, "no parameter"),
        ("y = a x", {"x": "z"}, "no such symbol, only y, a, x"),
        ("y = a x", {"known": ["x"], "x": "x"}, "both a predictor and a known"),
        ("y = a x + R", {"known": ["R=nan"]}, "not a finite number"),
        ("y = a x + R", {"known": ["R=abc"]}, "not a finite number"),
        ("y = a x + R", {"known": ["R="]}, "not a finite number"),
        (r"y = a x + \ln y", {}, "y alone on the left"),
        (r"y = a (x - \bar x)", {}, "one row"),
        (r"y = \sum_{k=0}^{9999} a_k x^k", {}, "limit of 200"),
    ],
)
def test_refusals_give_the_reason(spec, options, message):
    with pytest.raises(DeriveError, match=message):
        read_model(spec, **options)


@pytest.mark.parametrize(
    ("spec", "message"), [("temkin", "--known T=VALUE"), (r"y = a \log x", r"base of \\log")]
)
def test_a_missing_value_is_named_when_it_is_needed(spec, message):
    model = read_model(spec)
    with pytest.raises(DeriveError, match=message):
        model.valued(model.formula)


@pytest.mark.parametrize("basis", ["x^k", r"\sin(k x)", r"\max(x - k, 0)"])
def test_many_parameters_are_told_apart(basis):
    assert len(read_model(rf"y = \sum_{{k=1}}^{{40}} a_k {basis}").parameters) == 40


@pytest.mark.parametrize("name", entries())
def test_every_listing_reads(name):
    model = read_model(name)
    assert model.title == entries()[name].title
    assert {s.name for s in model.symbols} >= model.quantities.keys()
    assert all(model.quantities[s.name].typical for s in (*model.predictors, *model.parameters))


@pytest.mark.parametrize(
    ("written", "kelvin"),
    [("298", "298"), ("25 °C", "298.15"), ("25°C", "298.15"), ("32 F", "273.15")],
)
def test_a_known_temperature_is_put_in_kelvin(written, kelvin):
    model = read_model("temkin", known={"T": written})
    assert (str(model.known[Sym("T")]), model.units["T"]) == (kelvin, "K")

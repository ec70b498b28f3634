"""The units of parameters, as a textbook gives them."""

import pytest

from derive.leastsq import read_model
from derive.leastsq.units import unit_of, units_of
from derive.reading import read_term
from derive.terms import Sym


@pytest.mark.parametrize(
    ("spec", "x", "y", "expected"),
    [
        ("line", "s", "m/s", ["m/s²", "m/s"]),
        ("line", "mol L-1", "", ["", ""]),
        ("line", "m", "m", ["", "m"]),
        ("line", "mg/100 mL", "a.u.", ["(a.u.)/(mg/100 mL)", "a.u."]),
        ("quadratic", "s", "m s⁻¹", ["m/s³", "m/s²", "m s⁻¹"]),
        ("langmuir", "mg/L", "mg/g", ["mg/g", "L/mg"]),
        ("langmuir", "bar", "g/g", ["g/g", "1/bar"]),
        ("exponential", "h", "", ["", "1/h"]),
        ("power", "m", "s", ["", ""]),
        ("hill", "nM", "", ["", "nM"]),
        ("pendulum", "cm", "s", ["cm/s²"]),
        ("van-t-hoff", "K", "", ["J/mol", "J/(mol·K)"]),
        ("pseudo-second-order", "min", "mg/g", ["g/(mg·min)", "mg/g"]),
        ("dose-response", "µM", "%", ["%", "%", "µM", ""]),
        ("y = a (x - 1990) + b", "yr", "t", ["t/yr", "t"]),
        ("y = A e^{-E/(8.314 x)}", "K", "1/s", ["1/s", ""]),
        (r"\ln y = a + b x", "s", "V", ["", "1/s"]),
        ("y = x + b", "m", "cm", [""]),
    ],
)
def test_units_of_parameters(spec, x, y, expected):
    model = read_model(spec)
    units = units_of(model, {model.predictors[0].name: x, model.measured.name: y})
    assert [units.get(parameter, "") for parameter in model.parameters] == expected


def test_the_unit_of_a_term():
    units = {Sym("k"): "1/min"}
    assert [unit_of(read_term(t), units) for t in (r"\frac{\ln 2}{k}", "a k")] == ["min", ""]

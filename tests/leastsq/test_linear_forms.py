"""Linear forms, judged on points of the curve that SymPy evaluates."""

import json
import random
from pathlib import Path

import numpy as np
import pytest
import sympy
from typer.main import get_command
from typer.testing import CliRunner

from derive import DeriveError, linearise
from derive.cli import app
from derive.kernel import Rejected
from derive.leastsq import find_form, read_model
from derive.leastsq.catalogue import entries
from derive.leastsq.forms.checking import Checker
from derive.leastsq.forms.straightening import straightened
from derive.leastsq.linearising import forms_if_known
from derive.reading import read_relation, read_term
from derive.terms import Relation, neg
from tests.oracle import check_theorem

TEXTBOOK = [
    pytest.param(*(cell.strip() for cell in line.split("|")[1:]), id=line.split(" |")[0])
    for line in Path(__file__).with_name("textbook_models.txt").read_text().splitlines()
    if not line.startswith("#")
]


def value(term, point):
    expr = sympy.sympify(term)
    symbols = list(expr.free_symbols)
    return sympy.lambdify(symbols, expr)(*(point[s.name] for s in symbols)) + np.zeros(5)


def on_the_curve(model, fixed=""):
    draw = random.Random(0)
    point = {s.name: draw.uniform(1.1, 1.9) for s in (*model.parameters, *model.known)}
    point |= {name: float(number) for name, number in (pair.split("=") for pair in fixed.split())}
    point[model.predictors[0].name] = np.array([0.15, 0.3, 0.45, 0.6, 0.85])
    return point | {model.measured.name: value(model.formula, point)}


def draws(forms, point, y, x):
    """Whether a form has these axes, but for scale and offset."""

    def same(found, latex):
        return (
            abs(np.corrcoef(value(found, point), value(read_term(latex), point))[0, 1]) > 1 - 1e-10
        )

    return any(same(form.y, y) and same(form.x, x) for form in forms)


@pytest.mark.parametrize(("spec", "x", "known", "fixed", "plots"), TEXTBOOK)
def test_textbook_plots_are_found_and_every_form_is_right(spec, x, known, fixed, plots):
    forms = linearise(spec, x, known.split())
    model, point = forms.model, on_the_curve(forms.model, fixed)
    assert all(draws(forms, point, *plot.split("@")) for plot in plots.split(";"))
    for form in forms:
        assert (form.x.free | form.y.free).isdisjoint(model.parameters)
        assert (form.slope.free | form.intercept.free).isdisjoint(model.columns)
        across, up, m, b = (value(t, point) for t in (form.x, form.y, form.slope, form.intercept))
        assert up == pytest.approx(m * across + b)
        line = {s.name: point[s.name] for s in model.known} | {form.m.name: m, form.b.name: b}
        for parameter, term in form.back.items():
            assert value(term, line) == pytest.approx(point[parameter.name])


@pytest.mark.parametrize("name", [name for name in entries() if entries()[name].forms])
def test_each_title_in_the_catalogue_names_a_form_that_was_found(name):
    assert {form.title for form in linearise(name)} >= entries()[name].forms.keys()


@pytest.mark.parametrize("name", ["langmuir", "hill", "pendulum"])
def test_every_line_holds_on_independent_evaluation(name):
    for form in linearise(name):
        for theorem in (*(link.theorem for link in form.steps), *form.back_theorems):
            check_theorem(theorem)


@pytest.mark.parametrize(
    "spec",
    [
        r"y = \frac{a b x}{1 + b x}",
        r"y = \frac{m x}{n + x}",
        r"y = \frac{a}{1 + \frac{1}{b x}}",
        r"y = a - \frac{a}{1 + b x}",
        r"y = a x (b + x)^{-1}",
        r"\frac{1}{y} = \frac{1}{a} + \frac{b}{a x}",
        r"\frac{x}{y} = a x + b",
        r"\frac{y}{a} = \frac{b x}{1 + b x}",
        "y + b x y = a b x",
    ],
)
def test_other_letters_and_arrangements_give_the_same_forms(spec):
    axes = {(str(form.y), str(form.x)) for form in linearise(spec)}
    assert axes == {("1/y", "1/x"), ("y", "y/x"), ("y/x", "y"), ("x/y", "x")}


@pytest.mark.parametrize(
    "bottom",
    ["(1 - x) (1 - x + C x)", "1 + (C - 2) x - (C - 1) x^2", "1 - 2 x + x^2 + C x - C x^2"],
)
def test_a_form_is_found_behind_a_multiplied_out_denominator(bottom):
    forms = linearise(rf"v = \frac{{v_m C x}}{{{bottom}}}")
    assert draws(forms, on_the_curve(forms.model), r"\frac{x}{v (1 - x)}", "x")


def test_steps_are_a_teachers():
    form = find_form(read_model("langmuir"), "eadie")
    assert [(s["reason"], s["latex"]) for s in form.as_json()["steps"]][:4] == [
        ("multiply both sides by 1 + K c", r"\Gamma (1 + K c) = \Gamma_{\max} K c"),
        ("multiply out", r"\Gamma + K c \Gamma = \Gamma_{\max} K c"),
        ("subtract Γ from both sides", r"K c \Gamma = \Gamma_{\max} K c - \Gamma"),
        ("divide both sides by K c", r"\Gamma = \frac{\Gamma_{\max} K c - \Gamma}{K c}"),
    ]
    assert list(map(str, form.data_conditions)) == ["c ≠ 0"]


@pytest.mark.parametrize(
    ("spec", "line"),
    [("thin-lens", "1/v = −1/u + b"), ("y = k x^2", "y = m x²"), ("power", "ln y = m ln x + c")],
)
def test_the_line_leaves_out_what_is_fixed_and_avoids_the_models_letters(spec, line):
    assert str(linearise(spec)[0].line) == line


def test_the_kernel_refuses_a_wrong_line_or_slope():
    model = read_model("langmuir")
    straight = next(straightened(model))
    first, second, *rest = straight.lines
    wrong = second._replace(
        equation=Relation(second.equation.left, "=", neg(second.equation.right))
    )
    for forged in ({"lines": (first, wrong, *rest)}, {"slope": neg(straight.slope)}):
        with pytest.raises(Rejected):
            Checker(model).checked(straight._replace(**forged))


@pytest.mark.parametrize(
    ("function", "branch"),
    [("sin", "|k x| ≤ π/2"), ("cos", "|k x − π/2| ≤ π/2"), ("tan", "|k x| < π/2"),
     ("csc", "|k x| ≤ π/2"), ("cot", "|k x| < π/2")],
)  # fmt: skip
def test_a_periodic_function_is_undone_on_one_branch_only(function, branch):
    form = linearise(rf"y = \{function}(k x)")[0]
    assert form.on_one_branch and branch in map(str, form.conditions)
    for link in form.steps:
        check_theorem(link.theorem)
    offered = forms_if_known(read_model(rf"y = a \{function}(k x + p)"))
    assert not any(form.on_one_branch for form in offered)


def test_a_form_whose_conditions_cannot_be_met_is_refused():
    model = read_model("y = a e^{k x}")
    straight = next(straightened(model))
    *before, last = straight.lines
    last = last._replace(needs=(read_relation("-x^2 > 0"),))
    with pytest.raises(Rejected, match="cannot be met"):
        Checker(model).checked(straight._replace(lines=(*before, last)))


@pytest.mark.parametrize(
    "spec",
    [r"y = a \sin(k x)", "y = a (1 - e^{-k x})", "y = a e^{k x} + c", "y = a x^2 + b x + c",
     "y = a e^{e^{e^{e^{k x}}}}", r"y = \sum_{k=0}^{p} a_k x^k"],
)  # fmt: skip
def test_no_false_form_is_offered(spec):
    assert linearise(spec) == []


@pytest.mark.parametrize(
    ("name", "form", "message"),
    [("langmuir", "hill", "only lineweaver-burk, eadie"), ("langmuir", "l", "only lineweaver"),
     ("logistic", "logit", "unless you give --known K=VALUE")],
)  # fmt: skip
def test_a_missing_form_says_what_there_is(name, form, message):
    with pytest.raises(DeriveError, match=message):
        find_form(read_model(name), form)


def test_commands():
    def run(*words):
        result = CliRunner().invoke(app, words)
        assert result.exit_code == 0
        return result.output

    found = json.loads(run("linearize", "k = A e^{-B/(R T)}", "--x", "T", "--known", "R", "--json"))
    assert (found["parameters"], found["known"]) == (["A", "B"], ["R"])
    assert found["forms"][0]["parameters"] == {"A": "e^b", "B": "-R m"}
    assert "if K is known" in run("linearise", "logistic")
    without = run("linearise", r"y = a \sin(k x)")
    assert "No linear" in without and "Gauss-Newton" in without
    assert run("--version").startswith("derive ")
    assert len(run("models").splitlines()) == len(json.loads(run("models", "--json"))["models"])


@pytest.mark.parametrize("command", [[], *([name] for name in get_command(app).commands)])
def test_help_has_an_example(command):
    assert "Example" in CliRunner().invoke(app, [*command, "--help"]).output


def test_forms_display_as_mathematics():
    shown = linearise("langmuir")._repr_latex_()
    assert shown.count(r"\begin{aligned}") == 4
    assert r"\text{multiply both sides by }1 + K c\text{}" in shown

"""Whole claims: the tables, generated ones, and the steps that explain a proof."""

from pathlib import Path

import pytest

import derive
from derive.kernel import standard
from derive.search import evaluating, pinned
from derive.terms import INFINITY, ZERO, Integral, Range, Series, Sum
from tests.calculus import generating, oracle
from tests.calculus.writing import table, term, verdict

STATUS = {"true": "proved", "false": "refuted", "open": "undecided"}
TABLES = {
    name: table(Path(__file__).with_name(f"{name}.txt").read_text("utf-8")) for name in STATUS
}


@pytest.mark.parametrize(
    ("name", "line"), [(name, line) for name in TABLES for line in TABLES[name]]
)
def test_tables(name, line):
    found = verdict(line)
    assert found.status == STATUS[name]
    assert all("#" not in step for step in (*found.steps(), *found.details()))


@pytest.mark.filterwarnings("ignore")
def test_random_claims_agree_with_the_oracle():
    outcomes = [outcome for seed in range(1, 30) for outcome in generating.outcomes(seed)]
    assert min(outcomes.count("proved"), outcomes.count("refuted")) > 10


ROWS = {
    "gamma": ["3/2, 2, 1", "-3, 2, -1", "2, 1/2, 3"], "beta": ["2, 3/2"],
    "Planck": ["2, 2", "3, 4"],
    "geometric": ["-1/2, 0", "1/3, 2"], "exponential": ["-2, 0", "3, 3"], "logarithmic": ["-1/3"],
    "sine": ["2"], "cosine": ["2"], "hyperbolic sine": ["2"], "hyperbolic cosine": ["2"],
    "Newton": ["1/3, -3/2"], "arctangent": ["-1/2"], "binomial": ["2, -3, 5, 2"],
}  # fmt: skip


@pytest.mark.parametrize(("name", "text"), [(name, text) for name in ROWS for text in ROWS[name]])
def test_each_standard_value_agrees_with_the_oracle(name, text):
    x = term("x")
    row = (standard.INTEGRALS | standard.SERIES)[name](x, *map(term, text.split(",")))
    if name in standard.INTEGRALS:
        whole = Integral((x,), (row.body,), (ZERO, row.end))
    else:
        finite = Sum(Range(x, ZERO, row.end), row.body)
        whole = Series((x,), (row.body,), (ZERO,)) if row.end == INFINITY else finite
    assert oracle.agree(oracle.value(whole, {}), oracle.value(row.value, {}))


LIES = [
    "x",
    "-1/x",
    "ln(abs(x))",
    "x**2/2",
    "abs(x)/x",
    "exp(x)",
    "7*(x > 1/2)",
    "x + (x > 1/2)",
    "0",
]


@pytest.mark.parametrize("lie", LIES)
def test_a_lying_proposer_proves_nothing_false(monkeypatch, lie):
    """Each claim is what the lie would give, if it were believed."""
    asked = []

    def lying(*_, **__):
        asked.append(lie)
        return term(lie)

    monkeypatch.setattr(evaluating, "by_sympy", lying)
    monkeypatch.setattr(evaluating, "by_coefficients", lambda *_: None)
    pinned._outcome.cache_clear()
    for body, start in (
        ("1/x**2", -1),
        ("exp(x**3)", 1 / 4),
        ("x/x + 0*sin(x)**2 + 0/(x + 9)", 1 / 4),
    ):
        if (lie, start) != ("x", 1 / 4) or "exp" in body:
            change = f"At({lie}, x, 1) - At({lie}, x, {start})"
            assert verdict(f"Int({body}, x, {start}, 1) == {change}").status != "proved"
    assert verdict(f"Ser(1/x**3, x, 1) == At({lie}, x, 1)").status != "proved"
    pinned._outcome.cache_clear()
    assert asked


@pytest.mark.parametrize(
    ("claim", "words"),
    [
        (r"\int_0^\pi \sin x \, dx = 2", "fundamental theorem"),
        (r"\sum_{k=0}^\infty \frac{x^k}{k!} = e^x", "exponential series"),
        (r"\sum_{k=0}^n \binom{n}{k} = 2^n", "binomial theorem"),
        (r"\lim_{x \to 0} \frac{\sin x}{x} = 1", "leading terms"),
        (r"\arg\max_x x e^{-x} = 1", "slope"),
        (r"\int_0^1 (f(x) + g(x)) dx = \int_0^1 f(x) dx + \int_0^1 g(x) dx", "linearity"),
    ],
)
def test_steps_name_the_rule(claim, words):
    assert words in "\n".join(derive.verify(claim).steps())


@pytest.mark.parametrize(
    ("claim", "given", "status"),
    [
        (r"\arg\min_\beta \|y - X\beta\|^2 = (X^\top X)^{-1} X^\top y", [], "proved"),
        (r"\arg\min_\beta \|y - X\beta\|^2 = X^\top y", [], "refuted"),
        (r"\arg\min_x (x^\top A x - 2 b^\top x) = A^{-1} b", [r"A \succ 0"], "proved"),
        (r"X^\top X b = X^\top y", [r"b = \arg\min_\beta \|y - X\beta\|^2"], "proved"),
        (r"\arg\min_x \|Ax - b\| = \arg\min_x \frac{1}{2} \|Ax - b\|^2", [], "proved"),
        (r"\arg\min_{a,b} ((a-1)^2 + (a+b-3)^2) = (1, 2)", [], "proved"),
        (r"\arg\min_{a,b} ((a-1)^2 + (a+b-3)^2) = (2, 1)", [], "refuted"),
        (r"\min_c E[(X - c)^2] = E[X^2]", [r"X \text{ is random}"], "refuted"),
        (r"\min_c E[(X - c)^2] = \operatorname{Var}(X)", [r"E[X^2] < \infty"], "proved"),
        (r"\arg\min_{a,b} (a+b-3)^2 = (1, 2)", [], "undecided"),
    ],
)
def test_extremes_over_several_variables(claim, given, status):
    assert derive.verify(claim, given).status == status


def test_a_divergent_integral_is_named():
    assert "has no finite value" in derive.verify(r"\int_0^1 \frac{dx}{x} = 1").reason

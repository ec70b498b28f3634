"""Code that is written for its model: short, with the derived formula, and nothing unreachable."""

import copy
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import erf, ndtr

from benchmarks.curves import KINDS, problem
from derive import DeriveError, codegen
from derive.kernel.evaluation import exact
from derive.leastsq import read_model
from derive.programs import closed_form, load
from derive.search import Unproved
from derive.terms import Div, neg, number, substitute


@pytest.mark.parametrize(
    ("model", "limits"),
    [("line", {"py": 250, "js": 250, "c": 350}), ("langmuir", {"py": 450, "js": 450, "c": 650})],
)
def test_a_file_is_short(model, limits):
    for language, limit in limits.items():
        lines = codegen(model, language=language).splitlines()
        assert len(lines) <= limit
        assert max(map(len, lines)) <= 100


@pytest.mark.parametrize("language", ["py", "c", "js"])
def test_a_line_shows_its_slope_and_has_nothing_of_other_models(language):
    text = codegen("line", language=language)
    assert "m = (S11*Sxy - S1y*S1x) / D" in text and "change_m = Sxy / Sxx" in text
    assert not any(word in text for word in ("POLE", "NO_START", "wide_mul", "range(1)"))


@pytest.mark.parametrize("size", [1, 2, 3])
def test_the_formula_in_the_comment_solves_the_normal_equations(size):
    rows = np.random.default_rng(size).integers(-9, 9, (7, size + 1))
    gram, every = rows.T @ rows, range(size + 1)
    sums = {closed_form.letter(j, k): number(int(gram[j, k])) for j in every for k in every}
    divisor = closed_form.determinant([*range(size)])
    terms = (Div(closed_form.numerator(size, j), divisor) for j in range(size))
    found = [float(exact(substitute(term, sums))) for term in terms]
    assert_allclose(found, np.linalg.lstsq(rows[:, :-1], rows[:, -1])[0], atol=1e-12)


def test_an_elimination_that_differs_is_not_proved(monkeypatch):
    right = closed_form.eliminated
    monkeypatch.setattr(closed_form, "eliminated", lambda size: [*map(neg, right(size))])
    with pytest.raises(Unproved):
        closed_form.prove_elimination.__wrapped__(2)


@pytest.mark.parametrize("kind", ["peak on a slope", "Gompertz", "damped oscillation", "two steps"])
def test_every_language_starts_itself(program, kind):
    _, x, y, rss = problem(kind, 7)
    found = program(KINDS[kind][0])(x, y)
    assert found.status == "OK" and found.rss <= rss * (1 + 1e-6)


def test_a_lopsided_step_is_tried_both_ways_round(program):
    x, random = np.array([0, 1, 2, 4, 8, 16, 32, 64.0]), np.random.default_rng(0)
    y = 0.65 - 0.7 * np.exp(-(((x + 1e-99) / 7) ** -0.45)) + random.normal(0, 0.003, 8)
    found = program(r"y = c + a e^{-(x/E)^b}")(x, y)
    assert found.status == "OK" and found.parameters[-1] == pytest.approx(-0.45, abs=0.05)


@pytest.mark.parametrize(
    ("kind", "seed"),
    [("three peaks", 103), *(("peak with a shoulder", k) for k in (2, 4111, 4173))],
)
def test_a_wide_peak_that_covers_two_is_split(build, kind, seed):
    model, x, y, rss = problem(kind, seed)
    found = build("c", model, "gcc", "-O2")(x, y)
    assert found.status == "OK" and found.rss <= rss * (1 + 1e-6)


@pytest.mark.parametrize("seed", [7028, 9236, 9330])
def test_a_narrow_valley_is_found_beside_a_broad_one(build, seed):
    model, x, y, rss = problem("Morse", seed)
    found = build("py", model)(x, y)
    assert found.status == "OK" and found.rss <= rss * (1 + 1e-6)


@pytest.mark.parametrize("seed", range(20))
def test_a_few_negative_readings_are_no_obstacle(seed):
    x, random = np.array([0.02, 0.05, 0.1, 0.5, 1, 2, 5, 10, 20]), np.random.default_rng(seed)
    y = 10 * x / (3 + x) + random.normal(0, 0.2, len(x))
    y[:2] = -abs(random.normal(0, 0.1, 2))
    assert_allclose(load(read_model("y = V x / (K + x)")).fit(x, y)[:2], [10, 3], rtol=0.25)


X = np.linspace(0.1, 10, 40)


@pytest.mark.parametrize(
    ("spec", "y", "wanted"),
    [
        (r"y = a \operatorname{erf}(\frac{x - m}{w})", 2 * erf((X - 4) / 1.5), [2, 4, 1.5]),
        (r"y = a \Phi(\frac{x - m}{s})", 2 * ndtr((X - 6) / 0.8), [2, 6, 0.8]),
        (r"y = a \Phi(-x) + b \operatorname{erf}(x/5)", 9 * ndtr(-X) + erf(X / 5), [9, 1]),
        (
            r"y = \begin{cases} a + b x & x < c \\ a + b c & \text{otherwise} \end{cases}",
            1 + 2 * np.minimum(X, 6.2),
            [1, 2, 6.2],
        ),
        (
            r"y = \begin{cases} a x & x \le 3 \\ b x^2 & x > 3 \end{cases}",
            np.where(X <= 3, 2 * X, 5 * X * X),
            [2, 5],
        ),
    ],
)
def test_error_functions_and_cases(program, spec, y, wanted):
    found = program(spec)(X, y, at=X[[1, -1]])
    assert_allclose(found.parameters, wanted, rtol=1e-11)
    assert_allclose(found.predicted, y[[1, -1]], atol=1e-11)


def test_odd_names_are_readable_and_distinct(program):
    spec = r"y = t_{1/2} + K_{0.5} x + k_{-1} x^2 + t_{1,2} x^3 + k_{+1} x^4"
    assert_allclose(program(spec)(X, np.polyval([5, 4, 3, 2, 1], X)).parameters, range(1, 6))
    module = load(read_model(spec))
    assert module.Parameters._fields == ("t_1_2", "K_0_5", "k_minus_1", "t_1_2_", "k_plus_1")


@pytest.mark.parametrize("spec", ["y = a x^2 + b", "y = a e^{-x/t_{1/2}}"])
def test_results_and_errors_of_a_loaded_program_pickle(spec):
    module = load(read_model(spec))
    result = module.fit(X, np.exp(-X))
    for again in (pickle.loads(pickle.dumps(result)), copy.deepcopy(result)):
        assert (again[:3], again.predict(2)) == (result[:3], result.predict(2))
    error = pickle.loads(pickle.dumps(module.FitError("NOT_FINITE", 3)))
    assert isinstance(error, module.FitError) and error.row == 3


@pytest.mark.parametrize(
    "options",
    [
        {"output": 3},
        {"language": ["c"]},
        {"form": 1.5},
        {"many": "yes"},
        {"x": 3},
        {"known": 3},
        {"language": "js", "many": True},
        {"language": "py", "single": True},
        {"language": "xlsx"},
    ],
)
def test_wrong_arguments(options):
    with pytest.raises(DeriveError):
        codegen("line", **options)

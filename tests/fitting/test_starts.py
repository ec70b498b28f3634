"""With no start, the fit reaches the minimum that SciPy finds from the true parameters."""

import numpy as np
import pytest
import sympy
from scipy.optimize import curve_fit

import derive
from benchmarks.curves import KINDS, problem
from derive.fitting.arrays import evaluate
from derive.programs import load
from derive.reading import read_term
from derive.terms import FUNCTIONS, Call

pytestmark = pytest.mark.filterwarnings("ignore::derive.fitting.FitWarning")


@pytest.mark.parametrize(("seed", "kind"), list(enumerate(KINDS)))
def test_made_up_curves_in_random_units(seed, kind):
    model, x, y, rss = problem(kind, seed)
    assert derive.fit(model, {"x": x, "y": y}).rss <= rss * (1 + 1e-6)


@pytest.mark.parametrize(
    ("model", "curve", "expected"),
    [
        (r"y = A e^{-((x - m)/w)^2}", lambda x: np.exp(-(((x - 7) / 0.004) ** 2)), [1, 7, 0.004]),
        (r"y = A \sin(w x + p)", lambda x: 2 * np.sin(700 * x + 1), [2, 700, 1]),
    ],
)
def test_fine_detail_in_long_data(model, curve, expected):
    x = np.linspace(0, 10, 100_000)
    y = curve(x) + np.random.default_rng(0).normal(0, 0.01, len(x))
    result = derive.fit(model, {"x": x, "y": y})
    assert [*result.parameters.values()] == pytest.approx(expected, rel=0.02)


@pytest.mark.parametrize("seed", range(4))
def test_valleys_that_only_all_the_rows_can_tell_apart(seed):
    model, curve, _ = KINDS["five-parameter logistic"]
    x, truth = np.geomspace(0.1, 100, 25000), [0.1, 2, 4, 3.2, 1.015]
    y = curve(x, *truth) + np.random.default_rng(seed).normal(0, 0.006, len(x))
    residuals = y - curve(x, *curve_fit(curve, x, y, truth)[0])
    assert derive.fit(model, {"x": x, "y": y}).rss <= residuals @ residuals * (1 + 1e-6)


def test_a_form_that_holds_on_one_branch_is_used_only_when_asked_for():
    model, x = r"y = \sin(k x + p)", np.linspace(0, 10, 60)
    data = {"x": x, "y": np.sin(3 * x + 0.5)}
    result = derive.fit(model, data)
    assert (result.parameters, result.forms) == (pytest.approx({"k": 3, "p": 0.5}), [])
    rise = {"x": x / 40, "y": np.sin(3 * x / 40 + 0.5)}
    assert "one rise or fall" in str(derive.fit(model, rise, form="1"))
    with pytest.raises(derive.DeriveError, match="fails for these data"):
        derive.fit(model, data, form="1")
    assert load(result.model).fit(*data.values())[:2] == pytest.approx((3, 0.5))


def test_a_frequency_is_not_mistaken_for_its_alias():
    x = np.arange(12.0)
    for frequency in (0.7, 1.9, 2.8):
        result = derive.fit(r"y = a \cos(w x)", {"x": x, "y": np.cos(frequency * x)})
        assert result.parameters["w"] == pytest.approx(frequency)


@pytest.mark.parametrize("name", FUNCTIONS)
def test_every_function_is_evaluated_as_sympy_does(name):
    arguments = ["5", "3"] if FUNCTIONS[name] == 2 or name == "factorial" else ["0.3"]
    term = Call(name, tuple(map(read_term, arguments[: FUNCTIONS[name]])))
    assert evaluate(term, {}) == pytest.approx(float(sympy.sympify(term)))


def test_a_lower_fit_with_a_pole_is_told_of_or_else_taken():
    x, model = np.arange(1.0, 9), r"y = \frac{V x}{K + x}"
    y = np.array([2.6, 3.2, 3.9, 3.8, 4.3, 4.2, 4.5, 4.3])

    def lowest(y, poles):
        shapes = x / (x - poles[:, None])
        return np.min(y @ y - (shapes @ y) ** 2 / np.vecdot(shapes, shapes))

    for y[3], y[4], said in ((-3, 12, "notes"), (-30, 40, "warnings")):
        result = derive.fit(model, {"x": x, "y": y})
        smooth, broken = (
            lowest(y, np.linspace(-9, 0.999, 9999)),
            lowest(y, np.arange(1.0001, 8, 3e-4)),
        )
        assert broken < smooth
        assert result.rss == pytest.approx(smooth if said == "notes" else broken, rel=1e-4)
        assert any("pole inside the data" in text for text in getattr(result, said))

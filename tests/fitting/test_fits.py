"""derive.fit against exact values and SciPy, and on the inputs that trip other fitters."""

import copy
import math
import multiprocessing
import pickle
import re
import warnings
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import suppress

import matplotlib
import numpy as np
import pytest
from scipy.optimize import curve_fit

import derive
from derive import DeriveError, fitting
from derive.fitting import FitWarning
from derive.fitting.plot import draw, save_plot

pytestmark = pytest.mark.filterwarnings("error")

LANGMUIR = r"y = \frac{Q K x}{1 + K x}"
PEAK = r"y = A e^{-(x - m)^2 / (2 s^2)}"
X = np.linspace(1, 10, 20)
NOISE = np.random.default_rng(0).normal(size=20)
UPTAKE = 10 * X / (2 + X) + 0.05 * NOISE


def fit(model, x, y, **options):
    return derive.fit(model, {"x": x, "y": y}, **options)


def bump(centre, width=1.0):
    return np.exp(-((X - centre) ** 2) / (2 * width**2))


@pytest.mark.parametrize(
    ("model", "x", "y", "options", "expected"),
    [
        ("line", [0, 1, 2, 3], [1, 3, 4, 10], {"sigma": [1, 1, 1, 2]}, [83 / 38, 27 / 38]),
        ("line", [0, 1, 2, 3], [1, 3, 4, 10], {"weights": [4, 4, 4, 1]}, [83 / 38, 27 / 38]),
        ("line", np.int32([10**9, 2 * 10**9]), np.float32([1, 3]), {}, [2e-9, -1]),
        ("line", [1e-200, 2e-200, 3e-200], [3e-90, 5e-90, 7e-90], {}, [2e110, 1e-90]),
        (LANGMUIR, [0, 1, 3, 4, 9], [0, 5, 7.5, 8, 9], {}, [10, 1]),
        (
            LANGMUIR,
            [25e3, 1e5, 3e5, 4e5, 9e5],
            [1e-3, 25e-4, 375e-5, 4e-3, 45e-4],
            {},
            [5e-3, 1e-5],
        ),
        (LANGMUIR, [1e150, 3e150, 4e150], [5e-99, 7.5e-99, 8e-99], {}, [1e-98, 1e-150]),
        ("power", [0, 1, 4, 9], [0, 2, 4, 6], {}, [2, 0.5]),
        (r"y = a e^{-x/R}", [0, 1], [3, 3 / math.e**0.5], {"known": ["R=2"]}, [3]),
        (r"\ln y = a + e^{k x}", X, np.exp(1 + np.exp(-X / 4)), {}, [1, -0.25]),
        (PEAK, X, -2 * bump(4, 0.7), {}, [-2, 4, 0.7]),
        (r"y = A \sin(w x + p)", X, 3 * np.sin(2 * X - 2.5), {}, [3, 2, -2.5]),
    ],
)
def test_exact_fits(model, x, y, options, expected):
    result = fit(model, x, y, **options)
    assert [*result.parameters.values()] == pytest.approx(expected, rel=1e-9, abs=0)


@pytest.mark.parametrize(("sigma", "known"), [(None, False), (0.02 * X, False), (0.02 * X, True)])
def test_a_nonlinear_fit_agrees_with_scipy(sigma, known):
    values, covariance = curve_fit(
        lambda x, q, k: q * k * x / (1 + k * x), X, UPTAKE, (10, 0.5), sigma, known
    )
    weighing = {"sigma": sigma} if known or sigma is None else {"weights": sigma**-2}
    result = fit(LANGMUIR, X, UPTAKE, **weighing)
    assert [*result.parameters.values()] == pytest.approx(values, rel=1e-6)
    assert result.covariance == pytest.approx(covariance, rel=1e-4)
    assert [*result.standard_errors.values()] == pytest.approx(covariance.diagonal() ** 0.5, 1e-4)
    assert result.rss == pytest.approx(
        sum((result.residuals / (1 if sigma is None else sigma)) ** 2)
    )


def test_a_quadratic_far_from_the_origin():
    x, y = 1_700_000_000 + np.arange(5), [0, 1, 4, 9, 16]
    result = fit("quadratic", x, y)
    assert result.parameters["a"] == pytest.approx(1, rel=1e-12)
    assert result.predict(x) == pytest.approx(y, abs=1e-9)


def test_what_is_undefined_is_not_zero():
    flat, short = fit("line", [1, 2, 3], [0.1] * 3), fit("line", [1, 2], [1, 3])
    assert math.isnan(flat.r_squared) and "R² undefined" in str(flat)
    assert all(map(math.isnan, short.standard_errors.values()))
    assert short.as_json()["standard_errors"] == {"m": None, "b": None}


@pytest.mark.parametrize(
    ("model", "x", "y", "options", "message"),
    [
        ("line", [0.1] * 3, [1, 2, 3], {}, "slope is not determined"),
        ("line", [1], [1], {}, "fewer rows"),
        ("line", [1, 2, 3], [1, math.inf, 3], {}, "row 2"),
        (r"y = a \ln x + b", [1, 0, 2], [1, 2, 3], {}, "row 2"),
        (LANGMUIR, [0.1] * 3, [1, 2, 3], {}, "not determine"),
        (LANGMUIR, X, 2 * X, {}, "not to be trusted"),
        (LANGMUIR, [0, 1, 3], [0, 5, 7.5], {"form": "1"}, "row 1"),
        (LANGMUIR, X, UPTAKE, {"start": {"k": 1}}, "the parameters are Q, K"),
        (LANGMUIR, X, UPTAKE, {"start": {"K": "one"}}, "give a finite number"),
        (LANGMUIR, X, UPTAKE, {"start": np.ones(2)}, "maps names to values"),
        ("decay-offset", 1.7e9 + X, 2 + np.exp(-X), {}, r"origin of t.*\(t - 1700000001\).*k = 1,"),
        ("bet", X, UPTAKE, {}, "fraction from 0 to 1, but row 2"),
        ("arrhenius", X - 5, UPTAKE, {}, "absolute temperature, but row 1 has -4"),
        (None, X, UPTAKE, {}, "a model is LaTeX"),
        ("line", X, UPTAKE, {"sigma": object()}, "not a column"),
        ("line", X, UPTAKE, {"confidence": 95}, "between 0 and 1"),
        ("line", X, UPTAKE, {"predict": [None]}, "finite number"),
        ("line", X, UPTAKE, {"predict": [[1, 2]]}, "for each of x"),
        ("line", X, UPTAKE, {"derived": "m c"}, "c is no parameter"),
        ("line", X, UPTAKE, {"bounds": "m >= b"}, "write it as"),
        ("line", X, UPTAKE, {"bounds": ["m > 1", "m < 0"]}, "no room"),
        ("line", X, UPTAKE, {"bounds": {"q": (0, 1)}}, "cannot bound q"),
        ("line", X, UPTAKE, {"shared": "m"}, "--by"),
        ("line", X, UPTAKE, {"sigma_x": 0.1}, "needs --sigma"),
        ("line", X, UPTAKE, {"against": r"\ln y = a x"}, "same left side"),
        ("line", X, UPTAKE, {"wieghts": X}, "no option 'wieghts'"),
    ],
)
def test_no_fit(model, x, y, options, message):
    with pytest.raises(DeriveError, match=message):
        fit(model, x, y, **options)


@pytest.mark.parametrize(
    ("model", "x", "y", "options", "message"),
    [
        (r"y = \frac{a}{x - b}", X, 1 / (X - 5.1) + 0.01 * NOISE, {}, "pole inside"),
        (LANGMUIR, X, 2 * X + 0.1 * NOISE, {}, "barely fix Q = "),
        (LANGMUIR, X, X / (15 - X) + 0.01 * NOISE, {}, "negative Q and K.* pole at x = 1[45]"),
        (r"y = a + b/x + c \ln x", 3000 + X, (-1) ** np.arange(20), {}, "barely fix b"),
        ("origin", X, 5 + 0.1 * NOISE, {}, "worse than the mean"),
        ("first-order", X, np.exp(X / 5), {}, "negative k, outside the range"),
        ("line", X, X + NOISE, {"sigma": 0.1}, "times what sigma allows"),
        ("arrhenius", 20 + X, np.exp(-90 / (20 + X)), {}, "taken to be in K"),
        (PEAK, X, bump(2, 0.6) + 0.9 * bump(8, 0.6), {"start": {"m": 8, "s": 1}}, "local minimum"),
    ],
)
def test_a_doubtful_fit_is_never_passed_as_good(model, x, y, options, message):
    with pytest.warns(FitWarning) as caught:
        result = fit(model, x, y, **options)
    assert [str(warning.message) for warning in caught] == result.as_json()["warnings"]
    assert re.search(f"Warning: .*{message}", str(result))


def test_a_parameter_near_zero_is_no_cause_for_doubt():
    assert fit("cubic", X - 5, (X - 5) ** 2 + NOISE).warnings == []
    assert fit(PEAK, X - 5, bump(5) + 0.01 * NOISE).warnings == []


def test_a_distant_origin_is_no_cause_for_doubt():
    kelvin, random = np.linspace(298, 338, 5), np.random.default_rng(1)
    for _ in range(20):
        rates = 1e12 * np.exp(-10000 / kelvin) * random.normal(1, 0.05, 5)
        assert fit("arrhenius", kelvin, rates).warnings == []
    assert fit("line", 1.7e9 + X, NOISE).warnings == []


@pytest.mark.parametrize(
    ("header", "scale", "shift"),
    [("T (°C)", 1, 0), ("temp_C", 1, 0), ("T [degF]", 1.8, 32), ("T (K)", 1, 273.15)],
)
def test_temperatures_are_put_in_kelvin(header, scale, shift):
    celsius = 20 + 5 * X
    rates = 1e9 * np.exp(-6e4 / 8.314462618 / (celsius + 273.15))
    result = derive.fit("arrhenius", {header: celsius * scale + shift, "k (1/s)": rates})
    assert result.parameters == pytest.approx({"A": 1e9, "E_a": 6e4})
    assert result.units == {"A": "1/s", "E_a": "J/mol"}
    assert ("converted" in str(result)) == ("K" not in header)


def test_a_column_that_cannot_be_the_variable_is_refused():
    for model in ("bet", "dubinin-radushkevich"):
        with pytest.raises(DeriveError, match="is in mg/L"):
            derive.fit(model, {"Ce (mg/L)": X / 20, "qe": UPTAKE})


def test_a_typed_model_warns_of_celsius_where_a_zero_matters():
    data = {"T (°C)": 20 + X, "k": np.exp(-900 / (293.15 + X))}
    with pytest.warns(FitWarning, match="T is in °C"):
        derive.fit("k = A e^{-B/T}", data)
    assert derive.fit("k = A e^{-B/(T + 273.15)}", data).parameters["B"] == pytest.approx(900)
    law = derive.fit("k = A e^{-H/(R T)}", data, known="R=8 J/(mol K)")
    assert (law.parameters["H"], law.units["H"]) == (pytest.approx(7200), "J/mol")
    assert derive.fit("k = a T + b", data).warnings == []


@pytest.mark.parametrize(
    ("start", "expected"),
    [({"T": 100, "B": 0}, [7, 100, 5, -1]), ({"h": -2}, [7, 100, 5, -1]), ({}, [100, 7, 5, 1])],
)
def test_a_start_settles_which_mirror_solution_is_reported(start, expected):
    model, y = r"y = B + \frac{T - B}{1 + 10^{(L - x) h}}", 7 + 93 / (1 + 10 ** (X - 5))
    assert [*fit(model, X, y, start=start).parameters.values()] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("model", "y", "expected"),
    [
        ("y = c x^2 + d x + e", X**2 + 7, {"c": 1, "d": 0, "e": 7}),
        ("y = N 2^{-x/t_{1/2}}", 8 * 2 ** (-X / 3), {"N": 8, "t_1/2": 3}),
        ("y = k_{-1} x/(K_{0.5} + x)", 8 * X / (3 + X), {"k_-1": 8, "K_0.5": 3}),
        (r"y = a + b x + \varepsilon", 1 + 2 * X, {"a": 1, "b": 2}),
    ],
)
def test_names_are_what_they_look_like(model, y, expected):
    assert fit(model, X, y).parameters == pytest.approx(expected, abs=1e-9)


def test_a_huge_power_gets_an_answer():
    with pytest.raises(DeriveError):
        fit("y = a x^{1000000}", X, UPTAKE)


@pytest.mark.parametrize(
    "options", [{}, {"form": "1"}, {"bounds": "K < 0.4", "predict": 3}, {"by": "g", "shared": "K"}]
)
def test_results_pickle_and_copy(options):
    result = derive.fit("langmuir", {"x": X, "y": UPTAKE, "g": [1, 2] * 10}, **options)
    report = result.as_json()
    assert copy.deepcopy(result).as_json() == pickle.loads(pickle.dumps(result)).as_json() == report


def test_a_result_comes_back_from_another_process():
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        result = pool.submit(fitting.fit, "langmuir", {"x": X, "y": UPTAKE}).result()
    assert str(result) == str(fit("langmuir", X, UPTAKE))


def test_threads_leave_no_settings_behind(tmp_path):
    def work(k):
        result = fit(LANGMUIR, X, UPTAKE + k / 10)
        if k < 2:
            save_plot(result, tmp_path / f"{k}.svg")
        return result.intervals

    def settings():
        return [*warnings.filters], dict(matplotlib.rcParams), np.geterr()

    work(0)
    before = settings()
    with ThreadPoolExecutor(4) as pool:
        assert [*pool.map(work, range(8))][2:] == [*map(work, range(2, 8))]
    assert settings() == before


def test_a_start_that_fails_is_replaced():
    result = fit(PEAK, X, bump(4), start={"m": 400, "s": 1})
    assert result.parameters == pytest.approx({"A": 1, "m": 4, "s": 1})
    assert "another was searched for" in str(result)


@pytest.mark.parametrize(("hint", "other"), [(3, 7), (7, 3)])
def test_part_of_a_start_says_which_term_is_which(hint, other):
    model = r"y = a e^{-(x - p)^2/2} + b e^{-(x - q)^2/2}"
    result = fit(model, X, bump(3) + 2 * bump(7), start={"p": hint + 0.2})
    assert [result.parameters[name] for name in "pq"] == pytest.approx([hint, other])


def test_the_rates_of_a_start_count_before_its_amplitudes():
    y, start = 3 * np.exp(-X / 5) + np.exp(-X), {"a": 1, "p": 0.1, "b": 4, "q": 2}
    result = fit("y = a e^{-p x} + b e^{-q x}", X, y, start=start)
    assert result.parameters == pytest.approx({"a": 3, "p": 0.2, "b": 1, "q": 1})


def test_linear_forms_stand_beside_the_true_fit():
    result = fit("langmuir", X, UPTAKE)
    reciprocal = next(form for form in result.forms if form.title == "Lineweaver-Burk")
    slope, intercept = np.polyfit(1 / X, 1 / UPTAKE, 1)
    assert (reciprocal.slope, reciprocal.intercept) == pytest.approx((slope, intercept))
    assert reciprocal.rss == pytest.approx(sum((UPTAKE - 1 / (slope / X + intercept)) ** 2))
    assert all(form.rss > result.rss for form in result.forms)
    alone = fit("langmuir", X, UPTAKE, form="lineweaver-burk")
    assert alone.parameters == pytest.approx(reciprocal.parameters, rel=1e-13)
    assert alone.rss == pytest.approx(reciprocal.rss, rel=1e-11)


def test_a_form_names_the_row_that_it_cannot_use():
    result = fit("langmuir", [1, 0, 3, 4, 9], [5, 0, 7.5, 8, 9])
    assert "Lineweaver-Burk cannot be used: row 2" in str(result)


def test_a_form_that_holds_on_half_a_peak_is_not_used_for_the_whole():
    result = fit(PEAK, X, bump(5, 2), known=["A=1"])
    assert result.forms and all("fails for these data" in form.problem for form in result.forms)
    with pytest.raises(DeriveError, match="fails for these data"):
        fit(PEAK, X, bump(5, 2), known=["A=1"], form="1")
    half = fit(PEAK, X, bump(-1, 4), known=["A=1"], form="1")
    assert half.parameters == pytest.approx({"m": -1, "s": 4})


def test_several_predictors_are_found_by_name():
    t = 300 + 10 * NOISE
    data = {"T (K)": t, "other": X**2, "r": 5 * X**0.5 * np.exp(-900 / t), "c": X}
    result = derive.fit(r"r = k c^n e^{-B/T}", data)
    assert result.parameters == pytest.approx({"k": 5, "n": 0.5, "B": 900})


def test_a_column_named_like_a_coefficient_does_not_displace_x():
    data = {"m": [1, 2, 3], "F": [12, 22, 32]}
    assert derive.fit("line", data).parameters == pytest.approx({"m": 10, "b": 2})
    with pytest.raises(DeriveError, match="is the predictor x, or m"):
        derive.fit("y = m x + b", data)


def test_a_header_that_the_font_lacks_gives_way_to_its_symbol():
    figure = draw(derive.fit("line", {"时间": X, "Höhe": UPTAKE}))
    assert (figure.axes[1].get_xlabel(), figure.axes[0].get_ylabel()) == ("x", "Höhe")


def test_headers_stay_text_in_a_notebook():
    shown = derive.fit("line", {r"<b>$\a$": X, "y": UPTAKE})._repr_markdown_()
    assert "<b>" not in shown and shown.count("$") == 2 and "<table>" in shown


def test_a_plateau_that_only_one_row_falls_short_of_is_never_a_good_fit():
    x = np.arange(1.0, 15)
    for seed in range(12):
        y = 3.8 + 3 * (x == 1) + np.random.default_rng(seed).normal(0, 0.2, 14) - 0.5 * (x == 2)
        with suppress(DeriveError):
            assert "barely fix" in str(fit(r"y = a + b \min(x, k)", x, y, quiet=True).warnings)

"""Intervals, bands and tests, beside statsmodels, lmfit, ODRPACK and SciPy."""

import math

import lmfit
import numpy as np
import odrpack
import pytest
import statsmodels.api as sm
from scipy import optimize, stats

import derive
from derive.fitting.plot import draw
from derive.fitting.rounding import with_error

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

X = np.linspace(0.5, 10, 14)
NOISE, OTHER = np.random.default_rng(3).normal(size=(2, 14))
LINE = 2 * X + 1 + 0.4 * NOISE
RATES = 10 * X / (2 + X) + 0.3 * NOISE
DOSES = np.geomspace(0.01, 100, 14)


def fit(model, x, y, **options):
    return derive.fit(model, {"x": x, "y": y}, quiet=True, **options)


def ends(result):
    return np.array([*result.intervals.values()])


def values(result):
    return [*result.parameters.values()]


@pytest.mark.parametrize("weights", [None, 1 / X])
@pytest.mark.parametrize("confidence", [0.95, 0.8])
def test_a_linear_model_agrees_with_statsmodels(weights, confidence):
    peer = sm.WLS(LINE, np.vander(X, 3), 1 if weights is None else weights).fit()
    result = fit("quadratic", X, LINE, weights=weights, confidence=confidence)
    assert ends(result) == pytest.approx(peer.conf_int(1 - confidence))
    at = X[[0, 5]]
    bands = peer.get_prediction(np.vander(at, 3), weights=1 if weights is None else 1 / at)
    own = result.prediction(at)
    assert np.transpose(own.confidence) == pytest.approx(bands.conf_int(False, 1 - confidence))
    assert np.transpose(own.prediction) == pytest.approx(bands.conf_int(True, 1 - confidence))


def test_bands_keep_their_digits_far_from_the_origin():
    near, far = fit("quadratic", 4 * X.round(), LINE), fit("quadratic", 4 * X.round() + 1.7e9, LINE)
    assert far.prediction(1.7e9 + 7).confidence == pytest.approx(near.prediction(7).confidence)


def test_known_sigmas_give_normal_intervals_and_chi_square():
    result, design = fit("line", X, LINE, sigma=0.5), np.vander(X, 2)
    errors = 0.5 * np.linalg.inv(design.T @ design).diagonal() ** 0.5
    assert np.ptp(ends(result), axis=1) == pytest.approx(2 * stats.norm.ppf(0.975) * errors)
    chi_square = np.linalg.lstsq(design, LINE)[1][0] / 0.25
    assert (result.chi_square, result.degrees_of_freedom) == pytest.approx((chi_square, 12))
    assert result.chi_square_probability == pytest.approx(stats.chi2.sf(chi_square, 12))
    assert math.isnan(fit("line", X, LINE, weights=X).chi_square)


@pytest.mark.parametrize(
    ("model", "curve", "x", "truth", "noise"),
    [
        ("michaelis-menten", lambda x, a, b: a * x / (b + x), X, (10, 2), 0.7),
        ("decay-offset", lambda x, a, b, c: a * np.exp(-b * x) + c, X, (5, 0.5, 0.05), 0.2),
        (
            "dose-response",
            lambda x, a, b, c, d: a + (b - a) / (1 + (x / c) ** d),
            DOSES,
            (2, 99, 1, 1),
            4,
        ),
    ],
)
def test_profile_intervals_agree_with_lmfit(model, curve, x, truth, noise):
    y = curve(x, *truth) + noise * NOISE
    result, peer = fit(model, x, y), lmfit.Model(curve)
    found = peer.fit(y, peer.make_params(**dict(zip("abcd", truth, strict=False))), x=x)
    expected = [(rows[0][1], rows[-1][1]) for rows in found.conf_interval(sigmas=[0.95]).values()]
    assert (abs(ends(result) - expected) < 1e-3 * np.ptp(expected, axis=1, keepdims=True)).all()


def test_with_known_sigmas_chi_square_rises_by_its_quantile():
    result = fit("michaelis-menten", X, RATES, sigma=0.3)
    for k in result.intervals["K_M"]:
        held = fit("michaelis-menten", X, RATES, sigma=0.3, known={"K_M": k})
        assert held.chi_square - result.chi_square == pytest.approx(stats.chi2.ppf(0.95, 1), 1e-3)


def test_a_long_table_has_the_same_profile(monkeypatch):
    x = np.linspace(0, 10, 20000)
    y = 5 * np.exp(-x / 2) + 1 + np.random.default_rng(0).normal(size=len(x))
    quick = ends(fit("decay-offset", x, y))
    monkeypatch.setattr("derive.fitting.profiles.MANY", math.inf)
    assert (abs(quick - ends(fit("decay-offset", x, y))) < 2e-3 * np.diff(quick)).all()


def test_a_prefactor_has_the_interval_of_its_logarithm():
    years, y = 1990 + X, 100 * np.exp(X / 10) + 15 * NOISE
    logarithm = fit(r"y = e^{c + k x}", years, y).intervals["c"]
    assert np.log(fit("exponential", years, y).intervals["a"]) == pytest.approx(logarithm, 1e-3)


def test_an_open_interval_says_so():
    result = fit("michaelis-menten", X, 100 * X / (90 + X) + 0.3 * NOISE)
    low, high = result.intervals["K_M"]
    assert 0 < low < result.parameters["K_M"] and high == math.inf
    assert "to open" in str(result) and result.as_json()["intervals"]["K_M"] == [low, None]


@pytest.mark.parametrize(
    ("value", "error", "expected"),
    [
        (9.99434, 0.12, ("9.99", "0.12", 0)),
        (103192.4, 996, ("103200", "1000", 0)),
        (-0.0004, 0.0996, ("0.00", "0.10", 0)),
        (1.386e14, 9.1e13, ("1.39", "0.91", 14)),
        (1700000000.1234, 0.021, ("1700000000.123", "0.021", 0)),
    ],
)
def test_rounding(value, error, expected):
    assert with_error(value, error) == expected


@pytest.mark.parametrize("readings", [[9.0], [9.0, 9.4, 9.5]])
def test_an_unknown_on_a_line_has_the_textbook_error(readings):
    line, mean = stats.linregress(X, LINE), np.mean(readings)
    scatter = np.std(LINE - line.slope * X - line.intercept, ddof=2)
    lever = (mean - LINE.mean()) ** 2 / (line.slope**2 * 14 * X.var())
    error = scatter / line.slope * math.sqrt(1 / len(readings) + 1 / 14 + lever)
    x, unknown = (mean - line.intercept) / line.slope, fit("line", X, LINE).invert(*readings)
    assert (unknown.x, unknown.standard_error) == pytest.approx((x, error))
    assert unknown.interval == pytest.approx(stats.t.interval(0.95, 12, x, error))


def test_an_unknown_on_a_curve_lies_where_the_band_meets_its_reading():
    result = fit("michaelis-menten", X, RATES)
    low, high = result.invert(6).interval
    met = result.prediction(low).prediction[1], result.prediction(high).prediction[0]
    assert met == pytest.approx((6, 6)) and not result.invert(6).extrapolated
    near_the_plateau = result.invert(0.98 * result.parameters["V_max"])
    assert near_the_plateau.extrapolated and near_the_plateau.interval[1] == math.inf
    assert "never" in result.invert(12).problem
    assert "more than once" in fit("quadratic", X, (X - 5) ** 2 + NOISE).invert(9).problem


def test_an_unknown_is_read_on_the_scale_of_the_table():
    result = fit(r"\ln y = a + b x", X, np.exp(1 + X / 2))
    assert result.invert(math.exp(3)).x == pytest.approx(4)


def test_derived_quantities_use_the_whole_covariance():
    result = derive.fit("first-order", {"t (min)": X, "A (mM)": 9 * np.exp(-X / 4) + 0.2 * NOISE})
    (start, k), half = values(result), result.derived(r"t_{1/2} = \ln 2/k")
    error = math.log(2) / k**2 * result.standard_errors["k"]
    assert half[:3] == ("t_1/2", pytest.approx(math.log(2) / k), pytest.approx(error))
    assert half.interval == pytest.approx(math.log(2) / np.flip(result.intervals["k"]))
    rate, gradient = result.derived("v_0 = k A_0"), np.array([k, start])
    assert rate.standard_error**2 == pytest.approx(gradient @ result.covariance @ gradient)
    assert (half.unit, rate.unit) == ("min", "mM/min")


@pytest.mark.parametrize(
    ("model", "curve", "y", "bounds", "limits"),
    [
        ("line", lambda x, m, b: m * x + b, LINE, "b <= 0.2", ([-9, -9], [9, 0.2])),
        ("line", lambda x, m, b: m * x + b, LINE, {"m": (0, None)}, ([0, -9], [9, 9])),
        (
            "michaelis-menten",
            lambda x, v, k: v * x / (k + x),
            RATES,
            r"3 \le K_M \le 4",
            ([0, 3], [99, 4]),
        ),
        (
            "michaelis-menten",
            lambda x, v, k: v * x / (k + x),
            2 * X,
            "0 < V_max < 50",
            ([0, 0], [50, 99]),
        ),
    ],
)
def test_bounds_agree_with_scipy(model, curve, y, bounds, limits):
    expected = optimize.curve_fit(curve, X, y, bounds=limits, xtol=1e-14, ftol=1e-14)[0]
    result = fit(model, X, y, bounds=bounds)
    assert values(result) == pytest.approx(expected, rel=1e-5)
    assert (ends(result)[:, 0] >= limits[0]).all() and (ends(result)[:, 1] <= limits[1]).all()


def test_a_bound_picks_the_peak_within_it():
    x = np.linspace(0, 10, 60)
    y = 2 * np.exp(-2 * (x - 2) ** 2) + np.exp(-2 * (x - 8) ** 2)
    assert values(fit("gaussian", x, y, bounds=["mu > 5", "0 < sigma < 1"])) == pytest.approx(
        [1, 8, 0.5]
    )


@pytest.mark.parametrize(
    ("model", "curve", "y"),
    [
        ("line", lambda x, p: p[0] * x + p[1], LINE),
        ("michaelis-menten", lambda x, p: p[0] * x / (p[1] + x), RATES),
    ],
)
@pytest.mark.parametrize("known", [True, False])
def test_errors_in_x_agree_with_odrpack(model, curve, y, known):
    x, up = X + 0.1 * OTHER, 0.2 + X / 50
    across = 0.1 + OTHER**2 / 10 if known else up / 2
    options = {"sigma": up, "sigma_x": across} if known else {"weights": up**-2, "deming": 4}
    result = fit(model, x, y, **options)
    peer = odrpack.odr_fit(
        curve, x, y, [5.0, 1.0], weight_x=across**-2, weight_y=up**-2,
        diff_scheme="central", sstol=1e-15, partol=1e-13, maxit=500,
    )  # fmt: skip
    assert [*values(result), result.rss] == pytest.approx([*peer.beta, peer.sum_square], rel=1e-5)
    assert result.covariance == pytest.approx(peer.cov_beta * (1 if known else peer.res_var), 1e-3)


def test_an_orthogonal_line_is_the_principal_axis():
    x = X + 0.5 * OTHER
    run, rise = np.linalg.eigh(np.cov(x, LINE))[1][:, 1]
    assert fit("line", x, LINE, deming=1).parameters["m"] == pytest.approx(rise / run)


def test_groups_that_share_a_slope_agree_with_statsmodels():
    group = np.arange(14) % 3
    data = {"x": X, "y": LINE + group, "lot": np.array([*"cab"])[group]}
    peer = sm.OLS(data["y"], np.column_stack([X, np.eye(3)[group]])).fit()
    groups = derive.fit("line", data, by="lot", shared="m")
    assert [*groups] == [*"cab"]
    for k, result in enumerate(groups.values(), 1):
        assert ends(result) == pytest.approx(peer.conf_int()[[0, k]])
        bands = peer.get_prediction([2, *np.eye(3)[k - 1]]).conf_int(True)[0]
        assert result.prediction(2).prediction == pytest.approx(bands)


def test_groups_that_share_a_constant_agree_with_scipy():
    group = np.arange(14) % 2
    y = RATES * (1 + group)
    expected, covariance = optimize.curve_fit(
        lambda x, a, k, b: np.where(group, b, a) * x / (k + x), X, y, (10, 2, 20)
    )
    groups = derive.fit("michaelis-menten", {"S": X, "v": y, "g": group}, by="g", shared=["K_M"])
    assert values(groups[0]) == pytest.approx(expected[:2], 1e-5)
    assert groups[0].covariance == pytest.approx(covariance[:2, :2], 1e-3)
    assert groups[0].intervals["K_M"] == pytest.approx(groups[1].intervals["K_M"])


@pytest.mark.parametrize("model", ["line", "origin", "michaelis-menten", "gaussian"])
@pytest.mark.parametrize("weighing", [{}, {"sigma": "s"}, {"weights": "s"}])
def test_many_groups_get_the_fits_that_they_would_alone(model, weighing):
    random = np.random.default_rng(0)
    g = random.permutation(np.repeat(range(20), [1, 200, *random.integers(9, 16, 18)]))
    x = random.uniform(0.5, 10, len(g))
    curve = np.exp(-((x - 5) ** 2) / 8) if model == "gaussian" else x / (2 + x)
    y = np.where(g == 5, x**2, (5 + g) * curve) + random.normal(0, 0.2, len(g))
    data = {"x": x, "y": y, "g": g, "s": random.uniform(0.15, 0.3, len(g))}
    groups = derive.fit(model, data, by="g", quiet=True, **weighing)
    warnings = []
    for k, label in enumerate(groups):
        alone = derive.fit(model, data, where={"g": label}, quiet=True, **weighing)
        expected = [*values(alone), *alone.standard_errors.values(), alone.r_squared]
        assert groups.table[k] == pytest.approx(expected, rel=1e-4, nan_ok=True)
        assert values(groups[label]) == pytest.approx(values(alone), rel=1e-4)
        warnings += [f"group {label}: {text}" for text in alone.warnings]
    assert groups.warnings[len(groups.problems) :] == warnings
    assert len(groups) + len(groups.problems) == 20 and " ± " in str(groups)
    assert len(groups.fits) < 10 or model in ("line", "origin")


def test_a_group_with_no_fit_spoils_no_other():
    data = {"x": X, "y": RATES, "g": ["a"] * 13 + ["b"]}
    groups = derive.fit("langmuir", data, by="g", quiet=True)
    assert values(groups["a"]) == pytest.approx(values(fit("langmuir", X[:13], RATES[:13])))
    assert "fewer rows" in groups.problems["b"] and "group b has no fit" in str(groups)


def test_nested_models_agree_with_statsmodels():
    small, large = (sm.OLS(LINE, np.vander(X, k)).fit() for k in (2, 4))
    line, cubic, power = fit("line", X, LINE).against("cubic", "y = a x^b + c x^3")
    assert (cubic.f, cubic.probability) == pytest.approx(large.compare_f_test(small)[:2])
    aicc = [sm.tools.eval_measures.aicc(each.llf, 14, k) for each, k in ((small, 3), (large, 5))]
    assert cubic.aicc - line.aicc == pytest.approx(aicc[1] - aicc[0])
    assert math.isnan(power.f) and line.weight + cubic.weight + power.weight == pytest.approx(1)


def test_a_rival_knows_the_constants_of_the_first_model():
    kelvin = 290 + 10 * X
    result = derive.fit("arrhenius", {"T": kelvin, "k": np.exp(-3000 / kelvin) * (1 + NOISE / 200)})
    _, rival = result.against("k = A T^n e^{-E/(R T)}")
    assert [*rival.parameters] == ["A", "n", "E"] and rival.probability > 0.01


def test_nesting_is_found_whatever_the_letters():
    _, *rivals = fit("langmuir", X, RATES).against("sips", "toth", "freundlich", "decay-offset")
    assert [math.isnan(rival.f) for rival in rivals] == [False, False, True, True]


@pytest.mark.parametrize(
    ("x", "y", "flag"),
    [
        (X, LINE + 5 * (np.arange(14) == 6), "Row 7 may be an outlier"),
        ([*X, 40], [*LINE, 81], "Row 15 has great leverage"),
        (X, LINE + 0.2 * X**2, "bend"),
        (np.arange(60), np.arange(60) + np.sin(np.arange(60) / 2), "stretches"),
    ],
)
def test_flags(x, y, flag):
    result = fit("line", x, y)
    assert [flag in text for text in result.flags] == [True]
    assert len(result.sample.rows) == len(x) and flag in str(result) and not result.warnings


def test_an_outlier_is_measured_as_statsmodels_does():
    y = LINE + 4 * (np.arange(14) == 2)
    size = sm.OLS(y, np.vander(X, 2)).fit().get_influence().resid_studentized_external[2]
    assert f"{size:.2g} standard deviations" in fit("line", X, y).flags[0]


def test_good_data_are_seldom_flagged_and_intervals_cover():
    noises = np.random.default_rng(0).normal(0, 0.4, (500, 14))
    results = [fit("michaelis-menten", X, 10 * X / (2 + X) + noise) for noise in noises]
    assert sum(bool(each.flags or each.warnings) for each in results) < 25
    assert 465 <= sum(low < 2 < high for low, high in (r.intervals["K_M"] for r in results)) <= 485


def test_the_plot_has_bands_and_a_logarithmic_axis_for_doses():
    top = draw(fit("dose-response", DOSES, 100 / (1 + DOSES) + NOISE + 20)).axes[0]
    assert (top.get_xscale(), top.get_yscale(), len(top.collections)) == ("log", "linear", 2)
    assert draw(fit("line", X, LINE)).axes[0].get_xscale() == "linear"


@pytest.mark.parametrize(
    ("model", "y", "expected"),
    [
        (
            r"y = a \operatorname{erf}((x - m)/w)",
            3 * (2 * stats.norm.cdf(X, 5, 0.5**0.5) - 1),
            [3, 5, 1],
        ),
        (r"y = \Phi\left(\frac{x - m}{s}\right)", stats.norm.cdf(X, 4, 2), [4, 2]),
        (r"y = a \operatorname{sigmoid}(k (x - m))", 2 / (1 + np.exp(6 - X)), [2, 1, 6]),
        (
            r"y = \begin{cases} a x & x < c \\ a c & \text{otherwise} \end{cases}",
            2 * np.minimum(X, 6),
            [2, 6],
        ),
    ],
)
def test_special_functions_and_cases(model, y, expected):
    result = fit(model, X, y + 1e-4 * NOISE)
    assert values(result) == pytest.approx(expected, rel=1e-3)
    assert (np.ptp(ends(result), axis=1) < 0.01).all()

"""Nonlinear fits in every language, against SciPy."""

import math

import numpy as np
import pytest
from numpy import exp
from numpy.testing import assert_allclose
from scipy.optimize import least_squares

LANGMUIR = r"y = \frac{Q K x}{1 + K x}"
DECAY = r"y = a e^{-k x} + c"
PEAK = r"y = \frac{A}{w} \exp(-\frac{(x - c)^2}{2 w^2})"

# The model, the same in NumPy, the true parameters, the range of x, and the caller's start.
CASES = [
    (LANGMUIR, lambda x, q, k: q * k * x / (1 + k * x), [9, 0.4], (0, 12), None),
    (DECAY, lambda x, a, k, c: a * exp(-k * x) + c, [5, 0.7, 1], (0, 8), {"k": 9}),
    ("y = a x^b", lambda x, a, b: a * x**b, [2, 0.6], (0, 9), None),
    (
        PEAK,
        lambda x, a, w, c: a / w * exp(-((x - c) ** 2) / (2 * w * w)),
        [8, 2, 105],
        (95, 115),
        {"w": 6, "c": 112},
    ),
    (
        r"y = a e^{-p x} + b e^{-q x}",
        lambda x, a, p, b, q: a * exp(-p * x) + b * exp(-q * x),
        [9, 0.2, 14, 2],
        (0, 12),
        {"p": 3, "q": 4},
    ),
    (
        r"y = 1 - e^{-(x/\eta)^\beta} + \eta",
        lambda x, eta, beta: 1 - exp(-((x / eta) ** beta)) + eta,
        [2, 0.7],
        (0, 9),
        {"eta": 1, "beta": 1},
    ),
    (
        r"y = \frac{L}{1 + e^{-k (x - c)}}",
        lambda x, top, k, c: top / (1 + exp(-k * (x - c))),
        [7, 1.5, 2],
        (-3, 8),
        {"k": 9, "c": 0},
    ),
    (
        r"y = \frac{A \sin(x - c)}{x - c}",
        lambda x, a, c: a * np.sin(x - c) / (x - c),
        [4, 0.37],
        (-8, 8),
        {"c": 1.1},
    ),
]


def scipy_fit(curve, x, y, sigma, start):
    def residuals(parameters):
        return (curve(x + 1e-300, *parameters) - y) / sigma

    best = least_squares(residuals, start, "cs", xtol=1e-15, ftol=None, gtol=1e-15)
    return best.x, np.linalg.inv(best.jac.T @ best.jac) * 2 * best.cost / (len(x) - len(start))


@pytest.mark.parametrize(("spec", "curve", "truth", "ends", "start"), CASES)
def test_matches_scipy(program, spec, curve, truth, ends, start):
    random = np.random.default_rng(3)
    for rows, sigma in ((25, None), (20_000, random.uniform(0.5, 2, 20_000))):
        x, scale = np.linspace(*ends, rows), np.ones(rows) if sigma is None else sigma
        y = curve(x, *truth) + 0.03 * scale * random.normal(size=rows)
        found = program(spec)(
            x, y, weights=sigma if sigma is None else sigma**-2, start=start, at=x[1:3]
        )
        parameters, covariance = scipy_fit(curve, x, y, scale, truth)
        rss = np.sum(((curve(x, *parameters) - y) / scale) ** 2)
        total = np.sum(((y - np.average(y, weights=scale**-2)) / scale) ** 2)
        assert (found.status, found.weak.any()) == ("OK", False)
        assert_allclose(found.parameters, parameters, rtol=1e-7)
        assert_allclose(found.covariance, covariance, rtol=1e-4, atol=1e-6 * covariance.max())
        assert_allclose(found.errors, np.sqrt(np.diag(covariance)), rtol=1e-6)
        assert_allclose([found.rss, found.r_squared], [rss, 1 - rss / total], rtol=1e-9)
        assert_allclose(found.predicted, curve(x[1:3], *parameters), rtol=1e-6)


@pytest.mark.parametrize(
    ("x", "y", "wanted"),
    [
        ([0, 1, 3, 4, 9], [0, 5, 7.5, 8, 9], [10, 1]),
        ([25e3, 1e5, 3e5, 4e5, 9e5], [0.001, 0.0025, 0.00375, 0.004, 0.0045], [0.005, 1e-5]),
        ([1e-90, 3e-90, 4e-90], [5e-170, 7.5e-170, 8e-170], [1e-169, 1e90]),
        ([1, 4], [5, 8], [10, 1]),
    ],
)
def test_starts_from_a_linear_form_in_any_units(program, x, y, wanted):
    found = program(LANGMUIR)(x, y)
    assert found.status == "OK"
    assert_allclose(found.parameters, wanted, rtol=1e-12)
    assert np.isnan(found.errors).all() == (len(x) == 2)


ADRIFT = "WEAK UNDETERMINED NO_CONVERGENCE"  # the best fit lies at infinity
X = np.arange(1.0, 9)
WOBBLE = np.array([1, -1, -1, 1, 1, -1, -1, 1]) / 20


@pytest.mark.parametrize(
    ("spec", "x", "y", "start", "statuses", "row"),
    [
        (LANGMUIR, [1], [2], None, "TOO_FEW_ROWS", None),
        (LANGMUIR, X, [1, 2, 3, math.nan, 5, 6, 7, 8], None, "NOT_FINITE", 3),
        (LANGMUIR, [2, 2, 2], [1, 2, 3], {"K": 1}, "UNDETERMINED", None),
        (LANGMUIR, [2, 2, 2], [1, 2, 3], None, "UNDETERMINED", None),
        (LANGMUIR, X, 0 * X, None, "UNDETERMINED", None),
        (LANGMUIR, X, X / (1 - X / 4.5) + WOBBLE, None, "POLE", None),
        (LANGMUIR, X, X + WOBBLE, None, "WEAK", None),
        (LANGMUIR, X, 2 * X, None, ADRIFT, None),
        (LANGMUIR, X, 0 * X + 3, {"K": 1}, ADRIFT, None),
        (r"y = a |x - b|^{-c}", X, abs(X - 4.4) ** -0.5, {"b": 4.5, "c": 1}, "POLE", None),
        (
            r"y = \frac{a}{x^2 + b x + c}",
            X,
            1 / (X - 4.2) / (X - 4.7),
            {"b": -8.9, "c": 19.7},
            "POLE",
            None,
        ),
        (r"y = a \ln x + e^{b x}", X - 1, X, {"b": 1}, "OUTSIDE_DOMAIN", 0),
        (r"y = a \ln x + e^{b x}", X - 1, X, None, "OUTSIDE_DOMAIN", 0),
        (r"y = \frac{a e^{b x}}{x - 3} + \sin(c x)", X, X, None, "OUTSIDE_DOMAIN", 2),
        (
            r"y = a \sin(b x)",
            np.arange(300.0),
            np.random.default_rng(0).normal(size=300),
            None,
            "NO_START",
            None,
        ),
        (DECAY, X, X, None, ADRIFT, None),
        (DECAY, 1.7e9 + 450 * X, 20 + 60 * exp(-X / 2), {"k": 3.8e-7}, ADRIFT, None),
        (DECAY, X, X, {"k": -500}, "BAD_START", None),
        (DECAY, X, [9, 1, 1.1, 1, 1.1, 1, 1.1, 1], {"k": 1}, ADRIFT, None),
        ("y = a x^b", [1, 2, -3, 4], [1, 4, 9, 16], None, "OUTSIDE_DOMAIN", 2),
    ],
)
def test_failures_are_reported(program, spec, x, y, start, statuses, row):
    found = program(spec)(x, y, start=start)
    assert found.status in statuses.split()
    assert found.row == row


def test_a_minimum_at_a_corner(program):
    x, y = np.arange(9.0), np.array([4, 3, 2, 1.3, -1, 1.2, 2, 3, 4.1])
    found = program("y = a + b x + c |x - k|")(x, y)
    assert found.status == "OK"
    wanted = np.linalg.lstsq(np.c_[np.ones(9), x, abs(x - 4)], y)[0]
    assert_allclose(found.parameters, [*wanted, 4], atol=1e-6)


def test_readings_too_large_to_add_up_are_refused(program):
    assert program(LANGMUIR)(X, np.full(8, 1.7e308) / X**0.01).status != "OK"


def test_a_row_where_the_derivative_overflows_is_used(program):
    x = np.array([-900, 0, 1, 2, 3, 5])
    y = [0, *7 / (1 + exp(-1.5 * (x[1:] - 2)))]
    found = program(r"y = \frac{L}{1 + e^{-k (x - c)}}")(x, y, start={"k": 1, "c": 1})
    assert_allclose(found.parameters, [7, 1.5, 2], rtol=1e-12)


def test_the_sign_of_a_width_follows_the_start(program):
    x = np.linspace(400, 500, 41)
    y = 0.4 * exp(-((x - 452) ** 2) / 32) + 0.001 * np.cos(x)
    for start in (452, 455):
        found = program(PEAK)(x, y, start={"w": 30, "c": start})
        assert_allclose(found.parameters, [1.6, 4, 452], rtol=0.01)


def test_a_parameter_at_zero_is_not_weak(program):
    x = np.linspace(-6, 6, 21)
    for noise in (0, 0.01):
        y = 4 * exp(-x * x / 8) + noise * np.cos(9 * x)
        found = program(PEAK)(x, y, start={"w": 1, "c": 1})
        assert (found.status, found.weak.any()) == ("OK", False)
        assert_allclose(found.parameters, [8, 2, 0], atol=1e-12 + noise)

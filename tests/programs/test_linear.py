"""Linear fits in every language, against exact fractions."""

import math
from fractions import Fraction
from functools import cache
from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from derive import linearise
from derive.leastsq import read_model
from derive.programs import load

LINE = "y = m x + b"
QUADRATIC = "y = a x^2 + b x + c"
CUBIC = "y = a x^3 + b x^2 + c x + d"
SURFACE = "y = a + b x_1 + c x_2 + d x_1 x_2 + g x_1^2"
DECIC = r"y = \sum_{k=0}^{10} a_k x^k"
BASES = {
    LINE: lambda x: [x, 1],
    QUADRATIC: lambda x: [x * x, x, 1],
    DECIC: lambda x: [x**k for k in range(11)],
    "y = a x + b x^3": lambda x: [x, x**3],
    r"y = a + \frac{b}{x} + \frac{c x^2}{3}": lambda x: [1, 1 / x, x * x / 3],
    CUBIC: lambda x: [x**3, x * x, x, 1],
    "y = a x_1 + b x_2": lambda u, v: [u, v],
    SURFACE: lambda u, v: [1, u, v, u * v, u * u],
}


def exact(spec, *columns, sigma=None, scatter=True):
    """The normal equations, solved in fractions."""
    *xs, y = ([Fraction(value) for value in np.asarray(c, float)] for c in columns)
    weights = [1] * len(y) if sigma is None else [Fraction(float(s)) ** -2 for s in sigma]
    rows = np.array([[*BASES[spec](*point), v] for *point, v in zip(*xs, y, strict=True)])
    gram, count = (rows.T * weights) @ rows * Fraction(1), rows.shape[1] - 1
    table = np.hstack([gram[:count], np.eye(count, dtype=int).astype(object)])
    for j in range(count):
        table[j] /= table[j, j]
        table -= np.outer(table[:, j] * (np.arange(count) != j), table[j])
    parameters = table[:, count]
    rss = gram[count, count] - gram[count, :count] @ parameters
    centred = 1 in BASES[spec](*[Fraction(7)] * len(xs))
    total = gram[count, count] - centred * np.dot(weights, y) ** 2 / sum(weights)
    return SimpleNamespace(
        parameters=parameters.astype(float),
        covariance=(table[:, count + 1 :] * (rss / (len(y) - count) if scatter else 1)).astype(
            float
        ),
        rss=float(rss),
        r_squared=float(1 - rss / total),
        centred=centred,
        predicted=(rows[:3, :count] @ parameters).astype(float),
    )


def check(fit, spec, *columns, sigma=None, relative=False, **options):
    options |= {"weights": sigma**-2.0} if relative else {"sigma": sigma}
    found = fit(*columns, at=np.transpose(columns[:-1])[:3], **options)
    scatter = sigma is None or relative
    wanted = exact(spec, *columns, sigma=sigma, scatter=scatter)
    assert_allclose(found.chi_square, np.nan if scatter else wanted.rss, rtol=1e-9)
    errors = np.sqrt(np.diag(wanted.covariance))
    assert (found.status, found.centred) == ("OK", wanted.centred)
    assert_allclose(found.parameters, wanted.parameters, rtol=2e-13)
    assert_allclose(found.errors, errors, rtol=1e-9)
    scale = np.outer(errors, errors)
    assert_allclose(found.covariance / scale, wanted.covariance / scale, atol=1e-9)
    assert_allclose([found.rss, found.r_squared], [wanted.rss, wanted.r_squared], rtol=1e-9)
    assert_allclose(found.predicted, wanted.predicted, atol=1e-11 * np.abs(columns[-1]).max())


def sample(spec, rows, origin, noise, seed=0):
    random = np.random.default_rng(seed)
    xs = [origin + random.uniform(0, 8, rows) for _ in range(2 if "x_1" in spec else 1)]
    return *xs, np.sin(xs[0] - origin) + xs[-1] - origin + random.normal(0, noise, rows)


CASES = [
    (LINE, 12, 0, 0.1),
    (LINE, 700, 1.7e9, 1),
    (LINE, 9, -4, 1e7),
    (QUADRATIC, 300, 1e6, 0.1),
    (DECIC, 40, -11, 0.01),
    ("y = a x + b x^3", 15, 1e5, 0.1),
    (r"y = a + \frac{b}{x} + \frac{c x^2}{3}", 14, 900, 0.1),
    (SURFACE, 30, 2e4, 0.1),
]


@pytest.mark.parametrize(("spec", "rows", "origin", "noise"), CASES)
def test_matches_exact_fractions_in_one_piece_and_in_many(program, spec, rows, origin, noise):
    fit, columns = program(spec, streaming=True), sample(spec, rows, origin, noise)
    sigma = np.random.default_rng(1).choice([0.3, 1, 7, 20], rows)
    check(fit, spec, *columns)
    check(program(spec), spec, *columns, sigma=sigma)
    check(fit, spec, *columns, sigma=sigma)
    check(fit, spec, *columns, sigma=2.0 ** (np.arange(rows) % 4), relative=True)
    pieces = [slice(5, rows), slice(0, 1), slice(1, 1), slice(1, 5)]
    order = np.argsort(columns[0])
    check(fit, spec, *(column[order] for column in columns), sigma=sigma, pieces=pieces)


@pytest.mark.parametrize("seed", range(40))
def test_the_quick_pass_is_taken_only_where_it_is_accurate(build, seed):
    random = np.random.default_rng(seed)
    x = 10 ** random.uniform(-2, 3) * (seed % 3) + random.uniform(-1, 1, random.integers(4, 90))
    spec, degree = (LINE, 1) if seed % 2 else (QUADRATIC, 2)
    curve = np.polyval(random.normal(size=degree + 1) * 10 ** random.uniform(-2, 2, degree + 1), x)
    y = curve + random.normal(0, 10 ** random.uniform(-6, 1), len(x))
    check(build("py", spec), spec, x, y)


@pytest.mark.parametrize("noise", [0.5, 0])
def test_many_blocks(program, noise):
    x = np.arange(10_001) % 4096 / 64
    y = 0.25 * x + 3 + np.random.default_rng(2).normal(0, noise, len(x)).round(3)
    found = program(LINE)(x, y)
    assert_allclose(found.parameters, exact(LINE, x, y).parameters, rtol=1e-13)


U, V, NOISE = np.random.default_rng(4).uniform(-1, 1, (3, 5000)) * [[1000], [1e5], [1e-3]]
STAMPS, REPEATED = 1.7e9 + 86.4 * np.arange(5000), np.tile(U[:10], 500)
# Data on which plain doubles cannot promise ten digits in the smallest coefficient.
DEMANDING = {
    "timestamps": (LINE, STAMPS, 0.7 * STAMPS - 3 + NOISE),
    "wide range": (CUBIC, U, np.polyval([0.3, -2, 0.5, 4], U) + NOISE),
    "coefficients near zero": (CUBIC, U / 100, 2 * (U / 100) ** 3 + NOISE),
    "a design that repeats": (QUADRATIC, REPEATED, 7 * REPEATED**2 + 0.1 + NOISE),
    "two predictors": (SURFACE, U, V, 0.1 + U + V + 3 * U * V - U * U + NOISE),
    "no intercept": ("y = a x_1 + b x_2", U, V, 1e-5 * U + 777.7 * V + NOISE),
}


@cache
def demanded(case, weighted):
    sigma = np.resize([0.5, 1, 4], 5000) if weighted else None
    return sigma, exact(*DEMANDING[case], sigma=sigma)


def check_demanding(fit, case, weighted):
    sigma, wanted = demanded(case, weighted)
    found = fit(*DEMANDING[case][1:], sigma=sigma)
    assert_allclose(found.parameters, wanted.parameters, rtol=1e-10)
    assert_allclose([found.rss, found.r_squared], [wanted.rss, wanted.r_squared], rtol=1e-9)


@pytest.mark.parametrize("case", DEMANDING)
def test_many_rows_keep_ten_digits(program, case):
    check_demanding(program(DEMANDING[case][0]), case, case == "wide range")


@pytest.mark.parametrize("case", DEMANDING)
def test_many_rows_need_no_precise_pass(monkeypatch, case):
    spec, *columns = DEMANDING[case]
    module = load(read_model(spec))
    monkeypatch.delattr(module, "precise_sums", raising=spec != LINE)
    assert module.fit(*columns).rows == 5000


@pytest.mark.parametrize("period", [31, 62])
def test_a_sample_that_misleads_costs_a_second_pass_and_no_digits(monkeypatch, period):
    x = np.arange(5000) % period + U / 1e4
    module = load(read_model(QUADRATIC))
    monkeypatch.delattr(module, "precise_sums")
    assert_allclose(module.fit(x, NOISE)[:3], exact(QUADRATIC, x, NOISE).parameters, rtol=1e-13)


def test_many_rows_that_need_the_precise_pass(program):
    x = np.tile(np.arange(1000.0, 1021), 500)
    found = program(QUADRATIC, streaming=True)(x, x * x + x + 1 + np.repeat([9, -9], 21 * 250))
    assert_allclose(found.parameters, 1, rtol=1e-14)


def test_a_form_refuses_a_slope_of_the_wrong_sign(build):
    spec, x = r"T = 2 \pi \sqrt{\frac{x}{g}}", np.array([1.0, 2, 4])
    fit = build("py", spec, form=next(f.name for f in linearise(spec) if str(f.y) == "T"))
    assert_allclose(fit(x, 2 * np.pi * np.sqrt(x / 9.81)).parameters, 9.81, rtol=1e-14)
    assert fit(x, -np.sqrt(x)).status in ("NO_WAY_BACK", "OUTSIDE_DOMAIN")


def test_sigma_is_a_standard_deviation(program):
    found = program(LINE, streaming=True)([0, 1, 2, 3], [1, 3, 4, 10], sigma=[1, 1, 1, 2])
    assert_allclose(found.parameters, [83 / 38, 27 / 38], rtol=1e-15)


def test_timestamps(program):
    x, y = 1_700_000_000 + np.arange(5), [0, 1, 4, 9, 16]
    found = program(QUADRATIC, streaming=True)(x, y, at=x)
    assert found.parameters[0] == 1
    assert_allclose(found.predicted, y, atol=1e-14)


@pytest.mark.parametrize(
    ("x", "y", "sigma", "status", "row"),
    [
        ([0.1, 0.1, 0.1], [1, 2, 3], None, "UNDETERMINED", None),
        ([1], [2], None, "TOO_FEW_ROWS", None),
        ([], [], None, "TOO_FEW_ROWS", None),
        ([1, 2, 3], [1, math.nan, 3], None, "NOT_FINITE", 1),
        ([*range(11_000), math.inf], range(11_001), None, "NOT_FINITE", 11_000),
        ([1, 2, 3], [1, 2, 4], [1, 1, 0], "BAD_SIGMA", 2),
        ([1, 2, 3], [1, 2, 4], [-1, 1, 1], "BAD_SIGMA", 0),
        ([1e-200, 2e-200, 3e-200], [1e200, 2e200, 4e200], None, "OUT_OF_RANGE", None),
    ],
)
def test_refusals(program, x, y, sigma, status, row):
    found = program(LINE)(x, y, sigma=sigma)
    assert (found.status, found.row) == (status, row)


def test_what_is_undefined_is_nan(program):
    fit = program(LINE)
    for rows in (3, 5000):
        flat = fit(np.arange(rows) / 7, [0.1] * rows)
        assert np.isnan(flat.r_squared)
        assert list(flat.parameters) == [0, 0.1]
    two = fit([1, 3], [2, 8])
    assert list(two.parameters) == [3, -1]
    assert np.isnan(two.errors).all()


@pytest.mark.parametrize("streaming", [False, True])
@pytest.mark.parametrize(("dx", "dy"), [(600, 400), (-600, -700), (0, 600), (950, 940), (-950, 0)])
def test_units_change_nothing(program, dx, dy, streaming):
    fit, (x, y) = program(LINE, streaming=streaming), sample(LINE, 12, 3, 0.1)
    dx, dy = 2.0**dx, 2.0**dy
    plain, scaled = fit(x, y), fit(x * dx, y * dy, sigma=[dy] * 12)
    plain.errors /= np.sqrt(plain.rss / 10)
    assert_allclose(scaled.parameters, plain.parameters * [dy / dx, dy], rtol=2e-13)
    assert_allclose(scaled.errors, plain.errors * [dy / dx, dy], rtol=1e-10)
    assert_allclose(scaled.r_squared, plain.r_squared, rtol=1e-10)


@pytest.mark.parametrize("unit", [1e-200, 1e200])
def test_a_form_takes_any_units(program, unit):
    c = np.array([0.5, 1, 2, 4, 9])
    found = program("langmuir", form="lineweaver-burk")(c * unit, 7 * c / (2 + c) * unit)
    assert_allclose(found.parameters, [7 * unit, 0.5 / unit], rtol=1e-13)


@pytest.mark.parametrize("heavy", [1e-6, 1e-12])
def test_a_row_of_great_weight_pins_the_line(program, heavy):
    x, y = sample(LINE, 9, 0, 0.1)
    check(program(LINE), LINE, x, y, sigma=np.array([heavy, *[1] * 8]))


@pytest.mark.parametrize("origin", [0, -3, 2.0**31 - 4, 1e13])
@pytest.mark.parametrize("rows", [11, 6000])
def test_a_small_intercept_beside_large_readings(program, origin, rows):
    x, noise = sample(LINE, rows, origin, 1e-4)
    y = 0.7 * x + 0.1 + (noise - np.sin(x - origin) - x + origin)
    assert_allclose(program(LINE)(x, y).parameters, exact(LINE, x, y).parameters, rtol=1e-11)


@pytest.mark.parametrize("kind", [np.int32, np.float32, np.uint8])
def test_narrow_columns_are_read_as_doubles(build, kind):
    x = (np.arange(9) * (30 if kind is np.uint8 else 250_000_000)).astype(kind)
    y = np.array([3, 200, 4, 1, 250, 9, 2, 6, 5], kind)
    check(build("py", QUADRATIC, streaming=True), QUADRATIC, x, y)


def test_functions_offsets_and_known_constants(program):
    fit = program(r"\ln y = a \sqrt{x} - \frac{b \ln x}{R} + \sin x + c", known=("R=8.314",))
    x, y = np.array([[0.5, 1, 2, 3, 5, 8], [1.2, 3.1, 4.9, 4.4, 2.3, 16]])
    design = np.c_[np.sqrt(x), -np.log(x) / 8.314, np.ones(6)]
    wanted = np.linalg.lstsq(design, np.log(y) - np.sin(x))[0]
    found = fit(x, y, at=x)
    assert_allclose(found.parameters, wanted, rtol=1e-11)
    assert_allclose(found.predicted, design @ wanted + np.sin(x), rtol=1e-11)
    outside = fit(x, [1, 2, 3, -4, 5, 6])
    assert (outside.status, outside.row) == ("OUTSIDE_DOMAIN", 3)


# Each form's axes, its way back to Γmax and K, and the slope of its Y in Γ.
FORMS = {
    "lineweaver-burk": (
        lambda c, g: (1 / c, 1 / g),
        lambda m, b: (1 / b, b / m),
        lambda c, g: g**-2,
    ),
    "eadie-hofstee": (lambda c, g: (g / c, g), lambda m, b: (b, -1 / m), lambda c, g: g / g),
    "scatchard": (lambda c, g: (g, g / c), lambda m, b: (-b / m, -m), lambda c, g: 1 / c),
}


@pytest.mark.parametrize("name", FORMS)
def test_linear_forms(program, name):
    axes, back, stretch = FORMS[name]
    c, g = np.array([[0.5, 1, 2, 4, 9, 15], [3.2, 5.1, 6.5, 8.1, 8.9, 9.5]])
    sigma, fit = np.array([1, 1, 2, 2, 3, 1]) / 10, program("langmuir", form=name)
    line, covariance = np.polyfit(*axes(c, g), 1, w=1 / (sigma * stretch(c, g)), cov="unscaled")
    slopes = np.transpose([np.imag(back(*line + step)) for step in 1e-20j * np.eye(2)]) * 1e20
    found = fit(c, g, sigma=sigma, at=[3])
    top, k = back(*line)
    assert_allclose(found.parameters, [top, k], rtol=1e-12)
    assert_allclose(found.covariance, slopes @ covariance @ slopes.T, rtol=1e-9)
    assert_allclose(found.predicted, top * k * 3 / (1 + k * 3), rtol=1e-12)
    unusable = fit([1, 3, 0, 4, 9], [5, 7.5, 0, 8, 9])
    assert (unusable.status, unusable.row) == ("OUTSIDE_DOMAIN", 2)

"""`fit_many` in Python and C, against SciPy and against the fit for a single set."""

import ctypes
import pickle
import tracemalloc
from functools import cache

import dask.array as da
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import curve_fit

from benchmarks.generated import library, pointers
from benchmarks.many import MODELS
from derive.leastsq import read_model
from derive.programs import load

X = np.linspace(0, 10, 25)
LINE = "y = m x + b", lambda m, x, slope, b: slope * x + b, (2, -1)
LOG = r"y = a \ln(1 + b x)", lambda m, x, a, b: a * m.log1p(b * x), (3, 2)
UPTAKE = r"y = q (1 - e^{-k x})", lambda m, x, q, k: -q * m.expm1(-k * x), (6, 0.4)
built = cache(lambda latex: library(latex, "-fopenmp", "-Wall", "-Wextra", "-Werror", many=True))


@pytest.fixture(params=["py", "c"])
def fit_many(request):
    def in_python(latex, x, y, start=None):
        return load(read_model(latex), many=True).fit_many(x, y, start)[:2]

    def in_c(latex, x, y, start=None):
        count = len(read_model(latex).parameters)
        found, status = np.empty((len(y), count)), np.empty(len(y), np.intc)
        arrays = pointers(x, y, start, found, status)
        failures = built(latex).timed_fit_many(*map(ctypes.c_size_t, y.shape), *arrays)
        assert failures == np.count_nonzero(status)
        return found, status

    return in_python if request.param == "py" else in_c


def made_up(curve, typical, sets=37, x=X):
    random = np.random.default_rng(0)
    truth = typical * random.uniform(0.7, 1.3, (sets, len(typical)))
    return truth, curve(np, x, *truth.T[..., None]) + random.normal(0, 0.05, (sets, x.shape[-1]))


def peer(curve, x, y, start, **options):
    return curve_fit(lambda x, *p: curve(np, x, *p), x, y, start, ftol=1e-14, xtol=1e-14, **options)


@pytest.mark.parametrize(("latex", "curve", "typical"), [*MODELS.values(), LINE, LOG, UPTAKE])
def test_matches_scipy_from_a_start_and_from_none(fit_many, latex, curve, typical):
    truth, y = made_up(curve, typical)
    wanted, covariances = zip(
        *(peer(curve, X, *pair) for pair in zip(y, truth, strict=True)), strict=True
    )
    errors = np.sqrt(np.diagonal(covariances, 0, 1, 2))
    for start in (truth * 1.2, None):
        found, status = fit_many(latex, X, y, start)
        assert not status.any()
        assert_allclose((found - wanted) / errors, 0, atol=1e-3)


def test_a_lopsided_step_is_found_either_way_round(fit_many):
    x, powers = X + 0.1, np.resize([2, -2, -1, 3.5, -3], 20)
    y = 1 + 3 * np.exp(-((x / 3) ** powers[:, None])) + 0.01 * np.cos(7 * x)
    found, status = fit_many(r"y = c + a e^{-(x/E)^b}", x, y)
    assert not status.any()
    assert_allclose(found[:, 3], powers, rtol=0.05)


def test_a_descent_that_is_cut_short_decides_no_sign(fit_many):
    random, x = np.random.default_rng(0), np.linspace(0.1, 10, 24)
    rates, middles = np.resize([2.7, -2.5], (150, 1)), random.uniform(3, 7, (150, 1))
    y = 1 + 3 * np.exp(-np.exp(-rates * (x - middles))) + random.normal(0, 0.003, (150, 24))
    found, status = fit_many(r"y = c + a e^{-e^{-k (x - m)}}", x, y)
    assert not status.any()
    assert_allclose(found[:, 2:3], rates, rtol=0.05)


def test_a_bad_set_has_its_own_status_and_spoils_no_other(fit_many):
    latex, curve, typical = MODELS["Langmuir"]
    truth, y = made_up(curve, typical)
    good, _ = fit_many(latex, X, y, truth)
    y[3, 7], y[4], y[20], truth[20] = np.nan, 0, X / (1 - X / 4.5), (-4.5, -1 / 4.5)
    y[21], truth[30] = X + 0.05 * np.cos(9 * X), (np.nan, np.nan)
    found, status = fit_many(latex, X, y, truth)
    assert dict(zip(status.nonzero()[0], status[status != 0], strict=True)) == {
        3: 2,
        4: 5,
        20: 11,
        21: 12,
    }
    assert np.isnan(found[3]).all()
    assert_allclose(found[status == 0], good[status == 0], rtol=1e-5)


@pytest.mark.parametrize(
    ("sets", "rows", "wanted"), [(0, 5, []), (2, 1, [1, 1]), (2, 2, [0, 0]), (2, 600, [0, 0])]
)
def test_sizes_that_the_lanes_do_not_take(fit_many, sets, rows, wanted):
    x = 1.7e9 + np.arange(rows, dtype=float)
    found, status = fit_many(LINE[0], x, np.tile(2 * x + 5, (sets, 1)))
    assert status.tolist() == wanted
    assert_allclose(found[status == 0] - [2, 5], 0, atol=1e-9)


def test_each_set_may_have_its_own_x_weights_and_length():
    latex, curve, typical = MODELS["decay"]
    module, random = load(read_model(latex), many=True), np.random.default_rng(1)
    x, weights = random.uniform(0, 10, (2, 9, 20))
    truth, y = made_up(curve, typical, 9, x)
    weights[2, 12:], y[2, 12:], weights[5, 2:], weights[6, 0] = 0, np.nan, 0, -1
    fits = pickle.loads(pickle.dumps(module.fit_many(x, y, weights=weights)))
    assert [module.STATUSES[s] for s in fits.status[4:7]] == ["OK", "TOO_FEW_ROWS", "BAD_SIGMA"]
    for k, used in ((0, 20), (2, 12)):
        wanted, covariance = peer(
            curve, x[k, :used], y[k, :used], truth[k], sigma=weights[k, :used] ** -0.5
        )
        assert_allclose(fits.parameters[k], wanted, rtol=1e-5)
        assert_allclose(fits.covariance[k], covariance, rtol=1e-3)
    absolute = module.fit_many(x, y, truth[0], sigma=0.5).standard_errors[0]
    assert_allclose(absolute, module.fit(x[0], y[0], sigma=0.5).standard_errors, rtol=1e-4)
    with pytest.raises(ValueError, match="shape"):
        module.fit_many(x[:3], y)


def test_memory_does_not_grow_with_the_sets_and_dask_can_cut_them():
    latex, curve, typical = MODELS["Langmuir"]
    x = np.linspace(0, 10, 100)
    module, (_, y) = load(read_model(latex), many=True), made_up(curve, typical, 30_000, x)
    y = y.astype(np.float32)
    y.flags.writeable = False
    extra = []
    for sets in (10_000, 30_000):
        tracemalloc.start()
        fits = module.fit_many(x, y[:sets], typical)
        extra.append(tracemalloc.get_traced_memory()[1] - sum(field.nbytes for field in fits))
        tracemalloc.stop()
    assert extra[1] < 1.1 * extra[0]
    found = fits.parameters
    stack = da.from_array(y[:900], (300, -1))
    blocks = stack.map_blocks(
        lambda y: module.fit_many(x, y, typical).parameters, chunks=(300, 2), dtype=float
    )
    assert_array_equal(blocks.compute().round(4), found[:900].round(4))

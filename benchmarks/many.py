"""`fit_many` beside a loop of `curve_fit`, and beside JAX's `vmap` if that is installed.

`python -m benchmarks.many [MODEL ROWS]…` gives CPU times for one fit, on one thread.
"""

import ctypes
import sys
import warnings
from collections.abc import Callable, Iterator
from functools import cache, partial
from importlib.util import find_spec

import numpy as np
from scipy.optimize import curve_fit

from benchmarks.generated import library, pointers
from benchmarks.timing import Row, side_by_side
from derive.leastsq import read_model
from derive.programs import load

# The model, the same with NumPy or JAX as `m`, and typical parameters for x from 0 to 10.
MODELS = {
    "peak": (
        r"y = A e^{-(x - \mu)^2 / (2 s^2)} + c",
        lambda m, x, a, mu, s, c: a * m.exp(-((x - mu) ** 2) / (2 * s**2)) + c,
        (5, 5, 1.3, 1),
    ),
    "decay": (r"y = a e^{-k x} + c", lambda m, x, a, k, c: a * m.exp(-k * x) + c, (5, 0.5, 1)),
    "Langmuir": (r"y = \frac{Q K x}{1 + K x}", lambda m, x, q, k: q * k * x / (1 + k * x), (6, 1)),
    "Hill": (
        r"y = \frac{V x^h}{K^h + x^h}",
        lambda m, x, v, h, k: v * x**h / (k**h + x**h),
        (5, 2, 3),
    ),
}  # fmt: skip
CASES = [
    ("peak", 25),
    ("peak", 8),
    ("peak", 200),
    ("decay", 25),
    ("Langmuir", 8),
    ("Hill", 25),
    ("Hill", 200),
]
LOOPED = 100  # sets that the loop is timed on


@cache
def in_c(latex: str) -> Callable[..., np.ndarray]:
    function, count = library(latex, many=True).timed_fit_many, len(read_model(latex).parameters)

    def fit_many(x: np.ndarray, y: np.ndarray, start: np.ndarray | None) -> np.ndarray:
        found, status = np.empty((len(y), count)), np.empty(len(y), np.intc)
        function(*map(ctypes.c_size_t, y.shape), *pointers(x, y, start, found, status))
        return found

    return fit_many


def in_jax(curve: Callable[..., object]) -> Callable[..., np.ndarray]:
    """Six Gauss-Newton steps in doubles, with no test of convergence."""
    import jax

    jax.config.update("jax_enable_x64", True)

    def one(x, y, start):
        def step(_, p):
            slopes = jax.jacfwd(lambda p: curve(jax.numpy, x, *p))(p)
            left = y - curve(jax.numpy, x, *p)
            return p + jax.numpy.linalg.solve(slopes.T @ slopes, slopes.T @ left)

        return jax.lax.fori_loop(0, 6, step, start)

    fit_many = jax.jit(jax.vmap(one, (None, 0, 0)))
    return lambda x, y, start: np.asarray(fit_many(x, y, start))


def compared(name: str, count: int) -> Iterator[Row]:
    """The truth varies by a fifth from set to set, a start is off by a tenth, and noise is 2%."""
    latex, curve, typical = MODELS[name]
    random, sets = np.random.default_rng(0), 200_000 // max(count, 25)
    x = np.linspace(0.2, 10, count)
    truth = typical * random.uniform(0.8, 1.2, (sets, len(typical)))
    y = curve(np, x, *truth.T[..., None]) + random.normal(0, 0.1, (sets, count))
    start = truth * random.uniform(0.9, 1.1, truth.shape)

    def loop() -> list[np.ndarray]:
        pairs = zip(y[:LOOPED], start, strict=False)
        return [curve_fit(lambda x, *p: curve(np, x, *p), x, *pair)[0] for pair in pairs]

    expected = loop()
    module = load(read_model(latex), many=True)
    jobs = {"C": (in_c(latex), 100), "Python": (lambda *a: module.fit_many(*a).parameters, 20)}
    if find_spec("jax"):
        jobs["JAX"] = in_jax(curve), None
    for language, (job, target) in jobs.items():
        for given in (start, None)[: 1 + bool(target)]:
            agrees = np.isclose(job(x, y, given)[:LOOPED], expected, rtol=1e-3, atol=1e-3).all(1)
            assert agrees.mean() > 0.95, (name, language)
            ours, peer = side_by_side(partial(job, x, y, given), loop, rounds=7)
            case = f"{language}, many of {name}, {count} rows" + ", no start" * (given is None)
            wanted = None if given is None else target
            yield Row(case, ours / sets, peer / LOOPED, "curve_fit loop", wanted)


def rows() -> Iterator[Row]:
    for case in CASES:
        yield from compared(*case)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for case in [*zip(sys.argv[1::2], map(int, sys.argv[2::2]), strict=True)] or CASES:
        for row in compared(*case):
            print(f"{row.case:50} {row.ours * 1e6:8.2f} µs {row.peer / row.ours:7.1f} times")

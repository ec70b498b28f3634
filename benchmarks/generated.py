"""Generated fit functions beside the fastest of polyfit, linregress and curve_fit."""

import ctypes
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
from scipy.optimize import curve_fit
from scipy.stats import linregress

from benchmarks.timing import Row, side_by_side
from derive.leastsq import read_model
from derive.programs import codegen, load


def langmuir(x: np.ndarray, q: float, k: float) -> np.ndarray:
    return q * k * x / (1 + k * x)


MODELS = {
    "line": ("y = m x + b", lambda x: 0.7 * x - 3),
    "line near the origin": ("y = m x + b", lambda x: 0.7 * x),
    "cubic": ("y = a x^3 + b x^2 + c x + d", lambda x: ((0.3 * x - 2) * x + 0.5) * x + 4),
    "Langmuir": (r"y = \frac{Q K x}{1 + K x}", lambda x: langmuir(x, 9, 0.4)),
}
PEERS = {
    "line": {
        "polyfit": lambda x, y: np.polyfit(x, y, 1),
        "linregress": lambda x, y: linregress(x, y)[:2],
    },
    "cubic": {"polyfit": lambda x, y: np.polyfit(x, y, 3)},
    # curve_fit is given a start close to the answer. The generated code finds its own.
    "Langmuir": {"curve_fit": lambda x, y: curve_fit(langmuir, x, y, (8, 0.5))[0]},
}
PEERS["line near the origin"] = PEERS["line"]
# Plain doubles lose digits of the intercept on the last two.
SPREADS = {
    "": lambda random, count: random.uniform(0, 10, count),
    " on timestamps": lambda _, count: 1.7e9 + np.arange(count),
    " on 0 to 1000": lambda random, count: random.uniform(0, 1000, count),
}
# The model, its x, the number of rows, and the speed-ups that are wanted of C and of Python.
CASES = [
    ("line", "", 20, None, 1),
    ("line near the origin", "", 20, None, 1),
    ("line", "", 10**4, 10, 2),
    ("line", "", 10**7, 4, 4),
    ("line", " on timestamps", 10**4, 10, 2),
    ("line", " on timestamps", 10**7, 4, 2),
    ("cubic", "", 10**6, 10, 2),
    ("cubic", " on 0 to 1000", 10**6, 10, 2),
    ("Langmuir", "", 20, 10, 1),
    ("Langmuir", "", 10**5, 5, 2),
]


def library(latex: str, *flags: str, many: bool = False) -> ctypes.CDLL:
    """The C program, whose names start with `timed_`."""
    with tempfile.TemporaryDirectory() as folder:
        source, built = Path(folder, "timed.c"), Path(folder, "timed.so")
        codegen(latex, source, many=many)
        command = ["cc", "-std=c99", "-O3", "-march=native", *flags, "-shared", "-fPIC", source]
        subprocess.run([*command, "-o", built, "-lm"], check=True)
        return ctypes.CDLL(str(built))


def pointers(*arrays: np.ndarray | None) -> list[ctypes.c_void_p]:
    return [ctypes.c_void_p(None if array is None else array.ctypes.data) for array in arrays]


def compiled(latex: str, x: np.ndarray, y: np.ndarray) -> Callable[[], object]:
    """A call of the C program on these arrays, which gives the result as doubles."""
    fit, out = library(latex).timed_fit, np.zeros(1000)
    arguments = ctypes.c_size_t(len(x)), *pointers(x, y, out)
    return lambda: fit(*arguments) or out


def rows() -> Iterator[Row]:
    random = np.random.default_rng(1)
    for name, spread, count, c_target, python_target in CASES:
        latex, curve = MODELS[name]
        x = SPREADS[spread](random, count)
        y = curve(x) + random.normal(0, 0.1, count)
        peers = {peer: partial(fit, x, y) for peer, fit in PEERS[name].items()}
        python = partial(load(read_model(latex)).fit, x, y)
        jobs = {"C": compiled(latex, x, y), "Python": python}
        if name == "Langmuir":
            jobs["Python from curve_fit's start"] = partial(python, start=(8, 0.5))
            peers["curve_fit with no start"] = partial(curve_fit, langmuir, x, y)
        expected = [*PEERS[name].values()][-1](x, y)
        slack = 0.01 if spread else 0  # for the digits that the peers lose
        for job in jobs.values():
            np.testing.assert_allclose(job()[: len(expected)], expected, rtol=1e-5, atol=slack)
        every = jobs | peers | {"reading": lambda x=x, y=y: (x.max(), y.max())}
        rounds = 100 if count < 10**6 else 10
        times = dict(zip(every, side_by_side(*every.values(), rounds=rounds), strict=True))
        peer, case = min(peers, key=times.__getitem__), f"{name}{spread}, {count:,} rows"
        for job in jobs:
            target = c_target if job == "C" else python_target
            yield Row(f"{job}, {case}", times[job], times[peer], peer, target)
        if (blind := "curve_fit with no start") in peers:
            yield Row(f"Python, {case}", times["Python"], times[blind], blind, python_target)
        if count >= 10**6 and not spread:
            yield Row(f"C, {case}", times["C"], times["reading"], "just reading")

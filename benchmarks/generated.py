"""Generated fit functions beside the fastest of polyfit, linregress and curve_fit."""

import ctypes
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
from scipy.optimize import curve_fit
from scipy.stats import linregress

from benchmarks.timing import Row, best_time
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


def cpu_time(job: Callable[[], object], repeat: int = 5) -> float:
    times = []
    for _ in range(repeat):
        start = time.process_time()
        job()
        times.append(time.process_time() - start)
    return min(times)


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
        # The clock for CPU time takes too long to read for the shortest jobs.
        clock = cpu_time if count > 10**4 else best_time
        timed = partial(clock, repeat=min(300, 3 + 10**6 // count))
        peers = {peer: partial(fit, x, y) for peer, fit in PEERS[name].items()}
        theirs, peer = min((timed(job), peer) for peer, job in peers.items())
        expected = peers[peer]()
        slack = 0.01 if spread else 0  # for the digits that the peers lose
        jobs = {
            "C": (compiled(latex, x, y), c_target),
            "Python": (partial(load(read_model(latex)).fit, x, y), python_target),
        }
        for language, (job, target) in jobs.items():
            np.testing.assert_allclose(job()[: len(expected)], expected, rtol=1e-5, atol=slack)
            case = f"{language}, {name}{spread}, {count:,} rows"
            yield Row(case, timed(job), theirs, peer, target)
        if name == "Langmuir":
            started = partial(jobs["Python"][0], start=(8, 0.5))
            case = f"Python, {name} from curve_fit's start, {count:,} rows"
            yield Row(case, timed(started), theirs, peer, python_target)
            blind = timed(partial(curve_fit, langmuir, x, y))
            case = f"Python, {name} with no start for either, {count:,} rows"
            yield Row(case, timed(jobs["Python"][0]), blind, peer, python_target)
        if count >= 10**6 and not spread:
            yield Row(f"Just reading {count:,} rows", timed(lambda x=x, y=y: (x.max(), y.max())))

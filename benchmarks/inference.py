"""`derive.fit` beside lmfit, and how often its intervals cover the truth.

`python -m benchmarks.inference [SETS]` simulates that many data sets of each model.
"""

import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import lmfit
import numpy as np
from scipy.optimize import curve_fit

import derive
from benchmarks.timing import Row, best_time, side_by_side

# For each model of the catalogue: its curve, the truth, the design and the noise.
CASES = {
    "line": (lambda x, a, b: a * x + b, (2, 1), np.linspace(0, 10, 8), 1),
    "michaelis-menten": (lambda x, a, b: a * x / (b + x), (10, 2), np.geomspace(0.25, 16, 12), 0.5),
    "decay-offset": (
        lambda x, a, b, c: a * np.exp(-b * x) + c,
        (5, 0.5, 1),
        np.linspace(0, 10, 15),
        0.2,
    ),
    "dose-response": (
        lambda x, a, b, c, d: a + (b - a) / (1 + (x / c) ** d),
        (5, 100, 1, 1.2),
        np.geomspace(0.01, 100, 10).repeat(2),
        4,
    ),
}


def rows() -> Iterator[Row]:
    for name in [*CASES][1:]:
        yield from beside_lmfit(name)
    yield from groups()


def groups() -> Iterator[Row]:
    """A thousand peaks of 25 rows. The loop gets a start, and the arrays ready split."""

    def peak(x, a, m, s, c):
        return a * np.exp(-((x - m) ** 2) / (2 * s**2)) + c

    random, x = np.random.default_rng(0), np.linspace(0, 10, 25)
    truth = random.uniform([5, 4, 0.8, 1], [10, 6, 1.5, 2], (1000, 4))
    y = peak(x, *truth.T[..., None]) + random.normal(0, 0.2, (1000, 25))
    data = {"x": np.tile(x, 1000), "y": y.ravel(), "g": np.repeat(range(1000), 25)}
    model, start = "y = a e^{-(x - m)^2/(2 s^2)} + c", {"a": 7, "m": 5, "s": 1, "c": 1}

    def loop() -> object:
        return [curve_fit(peak, x, each, [*start.values()]) for each in y]

    with TemporaryDirectory() as folder:
        path, table = Path(folder, "wells.csv"), np.transpose([*data.values()])
        np.savetxt(path, table, "%.5g,%.5g,W%d", header="x,y,g", comments="")
        fit = partial(derive.fit, model, by="g")
        jobs = {
            "from arrays and a start": lambda: fit(data, start),
            "from arrays, with no start": lambda: fit(data),
            "from a file and a start to a report": lambda: str(fit(path, start)),
            "from a file to a report, with no start": lambda: str(fit(path)),
        }
        theirs, *times = side_by_side(loop, *jobs.values(), rounds=20)
        for words, ours in zip(jobs, times, strict=True):
            yield Row(f"derive.fit, 1,000 groups, {words}", ours, theirs, "curve_fit loop", 5)
        ours = best_time(lambda: fit(path, start).as_json(), 1)
        yield Row("The same as JSON, with profile intervals", ours, theirs, "curve_fit loop")


def beside_lmfit(name: str) -> Iterator[Row]:
    """lmfit's model is made beforehand, and it gets a start 20% off the truth."""
    curve, truth, design, noise = CASES[name]
    x = np.interp(np.linspace(0, 1, 20), np.linspace(0, 1, len(design)), design)
    y = curve(x, *truth) + np.random.default_rng(0).normal(0, noise, 20)
    data, peer = {"x": x, "y": y}, lmfit.Model(curve)
    guess = [1.2 * value for value in truth]
    parameters = peer.make_params(**dict(zip("abcd", guess, strict=False)))
    start = dict(zip(derive.fit(name, data).parameters, guess, strict=True))
    theirs = best_time(lambda: peer.fit(y, parameters, x=x))
    for given, words in ((start, "from a start"), (None, "with no start")):
        ours = best_time(lambda given=given: derive.fit(name, data, given).standard_errors)
        yield Row(f"derive.fit, {name}, 20 rows, {words}", ours, theirs, "lmfit", target=2)
    ours = best_time(lambda: derive.fit(name, data).intervals)
    theirs = best_time(lambda: peer.fit(y, parameters, x=x).conf_interval(sigmas=[0.95]))
    yield Row(f"derive.fit, {name}, with profile intervals", ours, theirs, "lmfit", target=2)


def simulate(name: str, sets: int) -> str:
    curve, truth, x, noise = CASES[name]
    covered, flagged, warned = np.zeros(len(truth)), 0, 0
    for errors in np.random.default_rng(0).normal(0, noise, (sets, len(x))):
        fit = derive.fit(name, {"x": x, "y": curve(x, *truth) + errors}, quiet=True)
        low, high = np.transpose([*fit.intervals.values()])
        covered += (low <= truth) & (truth <= high)
        flagged, warned = flagged + bool(fit.flags), warned + bool(fit.warnings)
    shares = ", ".join(f"{n} {k / sets:.1%}" for n, k in zip(fit.parameters, covered, strict=True))
    return f"{name}: covers {shares}; flagged {flagged / sets:.1%}, warned {warned / sets:.1%}"


if __name__ == "__main__":
    for name in CASES:
        print(simulate(name, int(sys.argv[1]) if sys.argv[1:] else 2000), flush=True)

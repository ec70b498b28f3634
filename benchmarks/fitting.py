"""`derive fit` on arrays and on a long file, and the search for a start, each beside its peer.

`python -m benchmarks.fitting` counts the made-up problems whose minimum is found with no start.
"""

import sys
import tempfile
import warnings
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np
from scipy.optimize import curve_fit, differential_evolution

import derive
from benchmarks.curves import KINDS, problem
from benchmarks.generated import MODELS, PEERS
from benchmarks.timing import Row, best_time, process_time, side_by_side

SCRIPT = """import sys, numpy, pandas
table = pandas.read_csv(sys.argv[1], sep=sys.argv[2], decimal=sys.argv[3])
print(numpy.polyfit(table.x, table.y, 1))"""


def rows() -> Iterator[Row]:
    yield from arrays()
    yield from long_files()
    yield searches()


def arrays() -> Iterator[Row]:
    """The whole call, which also reads the model, checks the columns and judges the result.

    It gives standard errors, as each peer does but the bare `polyfit`.
    """
    random = np.random.default_rng(0)
    with_errors = {"polyfit with its covariance": partial(np.polyfit, deg=1, cov=True)}
    for name, peers in (("line", PEERS["line"] | with_errors), ("Langmuir", PEERS["Langmuir"])):
        latex, curve = MODELS[name]
        for count in (20, 10**6):
            x = random.uniform(0, 10, count)
            y = curve(x) + random.normal(0, 0.1, count)
            jobs = (partial(job, x, y) for job in peers.values())
            ours, *times = side_by_side(partial(derive.fit, latex, {"x": x, "y": y}), *jobs)
            for peer, theirs in zip(peers, times, strict=True):
                yield Row(f"derive.fit, {name}, {count:,} rows", ours, theirs, peer)
        yield Row(f"derive.codegen, {name}", best_time(partial(derive.codegen, latex)))


def long_files() -> Iterator[Row]:
    random = np.random.default_rng(0)
    x = random.uniform(0, 10, 10**6)
    table = np.column_stack([x, 2 * x + random.normal(size=len(x))]).tolist()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "long.csv")
        for digits, gap, mark in ((6, ",", "."), (17, ",", "."), (6, ";", ",")):
            lines = (f"{x:.{digits}g}{gap}{y:.{digits}g}\n" for x, y in table)
            path.write_text(f"x{gap}y\n" + "".join(lines).replace(".", mark))
            ours = process_time([sys.executable, "-m", "derive", "fit", "line", path])
            peer = process_time([sys.executable, "-c", SCRIPT, path, gap, mark])
            case = f"derive fit, a million rows of {digits} digits, split by '{gap}'"
            yield Row(case, ours, peer, "pandas and polyfit", target=0.5)


def searches() -> Row:
    """SciPy's global search gets the bounds that it needs, which `derive.fit` does without."""
    model, curve, _ = KINDS["damped oscillation"]
    x = np.linspace(0, 10, 200)
    y = curve(x, 1, 0.2, 7, 1, 0.5) + np.random.default_rng(0).normal(0, 0.02, len(x))
    bounds = [(0, 5), (0, 2), (0, 60), (-np.pi, np.pi), (-2, 2)]

    def evolve() -> object:
        return differential_evolution(lambda p: np.sum((curve(x, *p) - y) ** 2), bounds, rng=0)

    ours = best_time(lambda: derive.fit(model, {"x": x, "y": y}))
    return Row("damped oscillation with no start", ours, best_time(evolve), "SciPy evolution", 2)


def found(kind: str, seed: int) -> tuple[bool, bool]:
    """Whether `derive.fit` and `curve_fit`, with no start, reach the minimum."""
    model, x, y, rss = problem(kind, seed)
    ours = peer = np.inf
    with suppress(derive.DeriveError):
        ours = derive.fit(model, {"x": x, "y": y}).rss
    _, curve, recipe = KINDS[kind]
    with suppress(RuntimeError):
        ones = np.ones(len(recipe(lambda low, _: low, 1)) - 2)
        peer = sum((curve(x, *curve_fit(curve, x, y, ones)[0]) - y) ** 2)
    return ours <= rss * 1.0001, peer <= rss * 1.0001


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    results = {(kind, seed): found(kind, seed) for kind in KINDS for seed in range(100, 110)}
    print("missed:", [case for case, (ours, _) in results.items() if not ours])
    print(
        "derive.fit {}, curve_fit {},".format(*np.sum([*results.values()], 0)), "of", len(results)
    )

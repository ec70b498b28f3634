"""Correct digits of generated polynomial fits, beside the better of polyfit and linregress.

`python -m benchmarks.accuracy [SEED]` makes up problems, and solves each exactly as well.
"""

import sys
import warnings

import numpy as np
from flint import fmpq, fmpq_mat
from scipy.stats import linregress

from derive.leastsq import read_model
from derive.programs import load

SIZES = (7, 60), (61, 4999), (5000, 20000)
PROBLEMS = 200  # of each size


def problem(random: np.random.Generator, rows: int, degree: int) -> tuple[np.ndarray, np.ndarray]:
    """Even, skewed or repeated x, near or far from zero, and y from noisy to nearly exact."""
    spreads = np.linspace(0, 1, rows), random.lognormal(0, 1.5, rows), np.arange(rows) % 7 / 3
    u = random.choice([*spreads, random.normal(size=rows)])
    x = (u + random.choice([0, 10 ** random.uniform(0, 6 / degree)])) * 10 ** random.uniform(-3, 3)
    sizes = 10 ** random.uniform(-2, 2, degree + 1) * (random.random(degree + 1) > 0.15)
    y = np.polyval(random.normal(size=degree + 1) * sizes, random.choice([u, x]))
    return x, y + random.normal(size=rows) * (y.std() or 1) * 10 ** random.uniform(-8, 1)


def fraction(value: float) -> fmpq:
    return fmpq(*float(value).as_integer_ratio())


def digits(x: np.ndarray, y: np.ndarray, degree: int) -> tuple[float, float]:
    """The fewest correct digits in a coefficient: ours, and the better peer's."""
    powers = fmpq_mat([[u**k for k in range(degree + 1)] for u in map(fraction, x)])
    across = powers.transpose()
    exact = (across * powers).solve(across * fmpq_mat([[fraction(v)] for v in y])).entries()

    def correct(found: np.ndarray) -> float:
        errors = (abs(fraction(a) / b - 1) for a, b in zip(found, exact, strict=False) if b)
        return -np.log10(max(float(max(errors)), 1e-16))

    ours = load(read_model(rf"y = \sum_{{k=0}}^{{{degree}}} a_k x^k")).fit(x, y)
    peers = [np.polyfit(x, y, degree), *([linregress(x, y)[:2]] if degree == 1 else [])]
    return correct(ours), max(correct(peer[::-1]) for peer in peers)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    random = np.random.default_rng(int(sys.argv[1]) if sys.argv[1:] else 0)
    for low, high in SIZES:
        counts = np.geomspace(low, high, PROBLEMS).astype(int)
        cases = zip(counts, random.choice([1, 1, 1, 2, 3, 5], PROBLEMS).tolist(), strict=True)
        ours, peer = np.transpose([digits(*problem(random, n, d), d) for n, d in cases])
        print(
            f"{low} to {high} rows: median {np.median(ours):.1f} against {np.median(peer):.1f}, "
            f"fewest {ours.min():.1f} against {peer.min():.1f}; the peer leads by half a digit "
            f"in {sum(peer > ours + 0.5)} of {PROBLEMS}, and by at most {max(peer - ours):.1f}"
        )

"""Made-up fitting problems in random units, for scoring the search for a start.

Each kind has a model, the same model in NumPy, and a recipe for x and the true parameters.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy import arctan, cos, exp, log, pi, sin, sqrt, tanh
from scipy.optimize import least_squares


class Problem(NamedTuple):
    """`rss` is that of SciPy's fit from the true parameters."""

    model: str
    x: np.ndarray
    y: np.ndarray
    rss: float


def gauss(x, a, m, s):
    return a * exp(-((x - m) ** 2) / (2 * s**2))


def lorentz(x, a, m, w):
    return a / (1 + ((x - m) / w) ** 2)


# In a recipe, u(a, b) is a uniform draw and s is the unit of x. It gives x's range, then the truth.
KINDS: dict[str, tuple[str, Callable, Callable]] = {
    "peak on a slope": (
        r"y = A e^{-(x - \mu)^2 / (2 \sigma^2)} + m x + c",
        lambda x, a, m, w, k, c: gauss(x, a, m, w) + k * x + c,
        lambda u, s: (500 * s, 520 * s, 1, u(503, 517) * s, u(0.3, 2) * s, 0.02 / s, -10),
    ),
    "three peaks": (
        r"y = a e^{-((x - p)/u)^2} + b e^{-((x - q)/v)^2} + c e^{-((x - r)/w)^2}",
        lambda x, *p: gauss(x, *p[:3]) + gauss(x, *p[3:6]) + gauss(x, *p[6:]),
        lambda u, s: (0, 10 * s, *(
            v for m in (2, 5, 7) for v in (u(0.3, 1), u(m, m + 1) * s, u(0.2, 0.6) * s)
        )),
    ),
    "two Lorentzians": (
        r"y = \frac{a}{1 + ((x - p)/u)^2} + \frac{b}{1 + ((x - q)/v)^2} + c",
        lambda x, *p: lorentz(x, *p[:3]) + lorentz(x, *p[3:6]) + p[6],
        lambda u, s: (
            -5 * s, 5 * s, 1, u(-3, 0) * s, u(0.2, 1) * s, u(-1, -0.3), u(1, 3) * s, 0.3 * s, 2
        ),
    ),
    "resonance": (
        r"y = \frac{F}{\sqrt{(w^2 - x^2)^2 + g^2 x^2}}",
        lambda x, f, w, g: f / sqrt((w**2 - x**2) ** 2 + g**2 * x**2),
        lambda u, s: (s, 10 * s, s * s, u(3, 8) * s, u(0.2, 1) * s),
    ),
    "log-normal peak": (
        r"y = \frac{A}{x} \exp(-\frac{(\ln x - m)^2}{2 s^2})",
        lambda x, a, m, w: gauss(log(x), a, m, w) / x,
        lambda u, s: (0.1 * s, 10 * s, s, log(u(1, 5) * s), u(0.15, 0.6)),
    ),
    "logistic in years": (
        r"y = \frac{L}{1 + e^{a - b x}} + c",
        lambda x, top, a, b, c: top / (1 + exp(a - b * x)) + c,
        lambda u, s: (1950 * s, 2020 * s, 1, (b := u(0.1, 0.4)) * u(1970, 2000), b / s, 0.2),
    ),
    "five-parameter logistic": (
        r"y = d + \frac{a - d}{(1 + (x/c)^b)^g}",
        lambda x, d, a, c, b, g: d + (a - d) / (1 + (x / c) ** b) ** g,
        lambda u, s: (0.05 * s, 20 * s, 0.1, 2, u(2, 5) * s, u(2, 4), u(0.5, 1.5)),
    ),
    "Hill": (
        r"y = \frac{V x^n}{K + x^n}",
        lambda x, v, n, k: v * x**n / (k + x**n),
        lambda u, s: (0, 10 * s, 1, (n := u(0.8, 4)), (u(1, 5) * s) ** n),
    ),
    "Gompertz": (
        r"y = A \exp(-\exp(\frac{\mu \exp(1)}{A} (\lambda - x) + 1))",
        lambda x, a, m, lag: a * exp(-exp(m * np.e / a * (lag - x) + 1)),
        lambda u, s: (0, 24 * s, (a := 10 ** u(-4, 4)), a * u(0.1, 0.4) / s, u(2, 8) * s),
    ),
    "two steps": (
        r"y = a \tanh(k (x - p)) + b \arctan(\frac{x - q}{w}) + c",
        lambda x, a, k, p, b, q, w, c: a * tanh(k * (x - p)) + b * arctan((x - q) / w) + c,
        lambda u, s: (0, 10 * s, 1, u(1, 4) / s, u(2, 4) * s, u(0.3, 1), u(6, 8) * s, 0.3 * s, 0),
    ),
    "three decays": (
        r"y = a e^{-x/p} + b e^{-x/q} + c e^{-x/r}",
        lambda x, a, p, b, q, c, r: a * exp(-x / p) + b * exp(-x / q) + c * exp(-x / r),
        lambda u, s: (0, 20 * s, 1, u(0.2, 0.4) * s, -1.5, u(1.5, 2.5) * s, 1, u(9, 15) * s),
    ),
    "oral dose": (
        r"y = \frac{D a}{a - k} (e^{-k x} - e^{-a x})",
        lambda x, d, a, k: d * a / (a - k) * (exp(-k * x) - exp(-a * x)),
        lambda u, s: (0, 24 * s, 1, u(0.8, 3) / s, u(0.05, 0.3) / s),
    ),
    "stretched decay": (
        r"y = A e^{-(x/\tau)^\beta} + c",
        lambda x, a, t, b, c: a * exp(-((x / t) ** b)) + c,
        lambda u, s: (0, 10 * s, 1, u(1, 3) * s, u(0.5, 2.5), 0.1),
    ),
    "Vogel": (
        r"y = A e^{B/(x - T)}",
        lambda x, a, b, t: a * exp(b / (x - t)),
        lambda u, s: (280 * s, 400 * s, 1, u(300, 700) * s, u(120, 200) * s),
    ),
    "damped oscillation": (
        r"y = A e^{-g x} \cos(\omega x + \phi) + c",
        lambda x, a, g, w, p, c: a * exp(-g * x) * cos(w * x + p) + c,
        lambda u, s: (0, 10 * s, 1, u(0.05, 0.4) / s, u(1, 12) / s, u(-3, 3), 0.5),
    ),
    "two tones": (
        r"y = a \sin(2 \pi f x + p) + b \sin(2 \pi g x + q)",
        lambda x, a, f, p, b, g, q: a * sin(2 * pi * f * x + p) + b * sin(2 * pi * g * x + q),
        lambda u, s: (0, 10 * s, 1, u(0.2, 1) / s, u(-3, 3), 0.4, u(1.2, 2.5) / s, u(-3, 3)),
    ),
    "chirp": (
        r"y = A \sin(a x^2 + b x + c)",
        lambda x, top, a, b, c: top * sin(a * x**2 + b * x + c),
        lambda u, s: (0, 10 * s, 1, u(0.05, 0.3) / s**2, u(0.5, 2) / s, u(-3, 3)),
    ),
    "wave packet": (
        r"y = A e^{-((x - m)/w)^2} \cos(k (x - m))",
        lambda x, a, m, w, k: a * exp(-(((x - m) / w) ** 2)) * cos(k * (x - m)),
        lambda u, s: (20 * s, 30 * s, 1, u(23, 27) * s, u(1, 2) * s, u(3, 9) / s),
    ),
    "rational": (
        r"y = \frac{a + b x + c x^2}{1 + p x + q x^2}",
        lambda x, a, b, c, p, q: (a + b * x + c * x**2) / (1 + p * x + q * x**2),
        lambda u, s: (0, 10 * s, 1, u(-1, 1) / s, 0.3 / s**2, u(-0.55, 0) / s, 0.1 / s**2),
    ),
    "substrate inhibition": (
        r"y = \frac{V x}{K + x + x^2/J}",
        lambda x, v, k, j: v * x / (k + x + x**2 / j),
        lambda u, s: (0, 20 * s, 1, u(0.5, 2) * s, u(4, 12) * s),
    ),
    "critical point": (
        r"y = A (T - x)^\beta",
        lambda x, a, t, b: a * (t - x) ** b,
        lambda u, s: (250 * s, 300 * s, 1, u(300.2, 305) * s, u(0.2, 0.6)),
    ),
    "Planck": (
        r"y = \frac{A}{x^5 (e^{B/x} - 1)}",
        lambda x, a, b: a / (x**5 * (exp(b / x) - 1)),
        lambda u, s: (0.2 * s, 3 * s, s**5, u(2, 6) * s),
    ),
    "Morse": (
        r"y = D (1 - e^{-a (x - r)})^2 + c",
        lambda x, d, a, r, c: d * (1 - exp(-a * (x - r))) ** 2 + c,
        lambda u, s: (0.7 * s, 5 * s, 1, u(1, 2) / s, u(1, 1.4) * s, -100),
    ),
    "broken line": (
        r"y = a + b x + c |x - k|",
        lambda x, a, b, c, k: a + b * x + c * abs(x - k),
        lambda u, s: (0, 10 * s, 1, 0.2 / s, u(0.2, 1) / s, u(2, 8) * s),
    ),
    "peak with a shoulder": (
        r"y = a e^{-((x - p)/u)^2} + b e^{-((x - q)/v)^2} + m x + c",
        lambda x, *p: gauss(x, *p[:3]) + gauss(x, *p[3:6]) + p[6] * x + p[7],
        lambda u, s: (
            0, 10 * s, 1, u(4, 5) * s, u(0.4, 1) * s,
            u(0.08, 0.5), u(5.2, 6.2) * s, u(0.15, 0.6) * s, 0.02 / s, 0.2,
        ),
    ),
}  # fmt: skip


def problem(kind: str, seed: int) -> Problem:
    """Between 60 and 600 rows, evenly spaced or not, with noise of 0.1% to 3%."""
    model, curve, recipe = KINDS[kind]
    random = np.random.default_rng([seed, *kind.encode()])
    low, high, *truth = recipe(random.uniform, 10 ** random.uniform(-9, 9))
    rows = int(60 * 10 ** random.random())
    x = np.linspace(low, high, rows) if seed % 2 else random.uniform(low, high, rows)
    exact = curve(x, *truth)
    y = exact + random.normal(size=rows) * np.ptp(exact) * 10 ** random.uniform(-3, -1.5)
    sizes = np.where(np.equal(truth, 0), 1, truth)
    with np.errstate(all="ignore"):
        fitted = least_squares(lambda p: (curve(x, *p * sizes) - y) / y.std(), truth / sizes)
    unit = 10 ** random.uniform(-9, 9)
    return Problem(model, x, y * unit, 2 * fitted.cost * (y.std() * unit) ** 2)

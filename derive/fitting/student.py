"""Student's t, which every report needs. SciPy's would add a fifth to the command's start-up."""

from functools import lru_cache
from math import exp, inf, log, nan
from statistics import NormalDist

from flint import arb, ctx


@lru_cache(maxsize=256)
def t_beyond(chance: float, freedom: float = inf) -> float:
    """The t that has this chance in its two tails. With no `freedom`, that of the normal law.

    >>> round(t_beyond(0.05, 3), 6), round(t_beyond(0.05), 6)
    (3.182446, 1.959964)
    """
    z = -NormalDist().inv_cdf(chance / 2)
    if freedom > 1000:  # Abramowitz and Stegun, 26.7.5
        s, u = z * z, 1 / freedom
        last = (3 * s**3 + 19 * s**2 + 17 * s - 15) / 384
        last += u * (79 * s**4 + 776 * s**3 + 1482 * s**2 - 1920 * s - 945) / 92160
        return z * (1 + u * ((s + 1) / 4 + u * ((5 * s**2 + 16 * s + 3) / 96 + u * last)))
    if freedom < 1 or z <= 0:
        return nan if freedom < 1 else 0.0
    low, high = log(z), -log(chance)  # between the normal law's and Cauchy's
    with ctx.workprec(160):
        for _ in range(56):
            middle = (low + high) / 2
            share = freedom / (freedom + arb(exp(middle)) ** 2)
            inside = share.beta_lower(freedom / 2, 0.5, regularized=1) > chance
            low, high = (middle, high) if inside else (low, middle)
    return exp(low)

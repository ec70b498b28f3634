"""Functions that some languages lack."""


def erf_near_zero(a: float) -> float:
    """By a series whose terms have one sign."""
    total = 1.0
    for k in range(30, 0, -1):
        total = 1.0 + total * a * a / (float(k) + 0.5)
    return 2.0 / sqrt(PI) * a * exp(-a * a) * total


def error_complement(a: float) -> float:
    """1 - erf a, by Laplace's continued fraction in the tails."""
    if abs(a) < 1.5:
        return 1.0 - erf_near_zero(a)
    fraction = abs(a)
    for k in range(120, 0, -1):
        fraction = abs(a) + 0.5 * float(k) / fraction
    tail = exp(-a * a) / (sqrt(PI) * fraction)
    return tail if a > 0.0 else 2.0 - tail


def error_function(a: float) -> float:
    return erf_near_zero(a) if abs(a) < 1.5 else 1.0 - error_complement(a)

"""Double-double arithmetic. The operators on a `Wide` become calls to these functions."""


class Wide:
    """A number of about 32 digits, as the sum of two doubles."""

    hi: float
    lo: float


def exact_sum(a: float, b: float) -> Wide:
    """The rounded sum, and what rounding lost (Knuth)."""
    hi = a + b
    part = hi - a
    return Wide(hi, (a - (hi - part)) + (b - part))


def normalised(hi: float, lo: float) -> Wide:
    """The exact sum, where `hi` is the larger."""
    total = hi + lo
    return Wide(total, lo - (total - hi))


def head(a: float) -> float:
    """The leading 26 bits, whose products are exact (Veltkamp)."""
    lifted = 134217729.0 * a
    return lifted - (lifted - a)


def less(a: Wide, b: Wide, c: float) -> float:
    """a - b c, with seven more digits than doubles have before they cancel."""
    u = head(b.hi)
    v = head(c)
    return (a.hi - u * v) + (a.lo - u * (c - v) - (b.hi - u + b.lo) * c)


def wide_less(a: Wide, b: Wide, c: float) -> Wide:
    """a - b c, with seven more digits than doubles have."""
    u = head(b.hi)
    v = head(c)
    rest = exact_sum(a.hi, -v * u)
    return Wide(rest.hi, rest.lo + a.lo - u * (c - v) - (b.hi - u + b.lo) * c)


def exact_product(a: float, b: float) -> Wide:
    """The rounded product, and what rounding lost (Dekker)."""
    u = head(a)
    v = head(b)
    hi = a * b
    return Wide(hi, u * v - hi + u * (b - v) + (a - u) * v + (a - u) * (b - v))


def wide_neg(a: Wide) -> Wide:
    return Wide(-a.hi, -a.lo)


def wide_add(a: Wide, b: Wide) -> Wide:
    total = exact_sum(a.hi, b.hi)
    return normalised(total.hi, total.lo + (a.lo + b.lo))


def wide_sub(a: Wide, b: Wide) -> Wide:
    total = exact_sum(a.hi, -b.hi)
    return normalised(total.hi, total.lo + (a.lo - b.lo))


def wide_mul(a: Wide, b: Wide) -> Wide:
    product = exact_product(a.hi, b.hi)
    return normalised(product.hi, product.lo + (a.hi * b.lo + a.lo * b.hi))


def wide_div(a: Wide, b: Wide) -> Wide:
    quotient = a.hi / b.hi
    remainder = a - b * quotient
    return normalised(quotient, remainder.hi / b.hi)


def wide_scale(a: Wide, power_of_two: float) -> Wide:
    return Wide(a.hi * power_of_two, a.lo * power_of_two)

"""The linear fit in double-double, for data on which doubles lose too many digits."""


class Sums:
    """The range of each axis and of sigma, and the sums of products of the scaled columns."""

    rows: Size
    absolute: bool
    low: float[WIDTH + 1]
    high: float[WIDTH + 1]
    gram: Wide[WIDTH, WIDTH]


def frame(sums: Sums, origin: float[WIDTH], scale: float[WIDTH]):
    """Origins in the middle of the data, and powers of two that bring each column near 1."""
    extent: float[WIDTH]
    if INTERCEPT:
        extent[0] = 1.0
    for j in AXES:
        origin[j] = 0.5 * sums.low[j] + 0.5 * sums.high[j] if INTERCEPT else 0.0
        extent[j] = max(sums.high[j] - origin[j], origin[j] - sums.low[j])
    if PRODUCTS:
        for k, a, b in PRODUCTS:
            extent[k] = extent[a] * extent[b]
    for j in range(WIDTH):
        size = extent[j] / sums.low[WIDTH] if extent[j] > 0.0 else 1.0 / sums.low[WIDTH]
        scale[j] = pow(2.0, -floor(log2(min(max(size, 1e-290), 1e290))))


def measure(data: Data, sums: Sums):
    """Find the range of each axis, and the least sigma."""
    block: float[WIDTH + 1, BLOCK]
    zero: float[WIDTH]
    sums.rows = data.rows
    sums.absolute = data.absolute
    sums.low[WIDTH] = INFINITY if data.weighted else 1.0
    for j in AXES:
        sums.low[j] = INFINITY
        sums.high[j] = -INFINITY
    for first in range(0, data.rows, BLOCK):
        span = span_from(data, first, 1)
        axes(data, span, zero, block)
        for j in AXES:
            sums.low[j] = min(sums.low[j], extreme(block[j], span.count, -1.0))
            sums.high[j] = max(sums.high[j], extreme(block[j], span.count, 1.0))
        if data.weighted:
            least = extreme(block[WIDTH], span.count, -1.0)
            sums.low[WIDTH] = min(sums.low[WIDTH], max(least, 1e-290))


def precise_sums(data: Data, sums: Sums):
    """Form the columns and their sums in double-double, in the frame of the data's range."""
    block: Wide[WIDTH + 1, BLOCK]
    origin: float[WIDTH]
    scale: float[WIDTH]
    measure(data, sums)
    frame(sums, origin, scale)
    for first in range(0, data.rows, BLOCK):
        span = span_from(data, first, 1)
        axes(data, span, origin, block)
        if PRODUCTS:
            multiply_out(span, block)
        for j in range(WIDTH):
            for i in rows(span):
                block[j][i] = wide_scale(block[j][i], scale[j])
        add_products(data, span, block, sums.gram)


def solve_precisely(sums: Sums, curve: Curve, solution: Solution) -> int:
    """Solve in double-double. This uses up the sums."""
    mix: Wide[WIDTH, WIDTH]
    scale: float[WIDTH]
    frame(sums, curve.origin, scale)
    for j in range(WIDTH):
        if not isfinite(float(sums.gram[j][j])):
            return OUT_OF_RANGE
    if not eliminate(sums.gram, mix):
        return UNDETERMINED
    for j in range(TERMS):
        curve.coefficients[j] = wide_scale(mix[TERMS][j], -scale[j] / scale[TERMS])
    if INTERCEPT:
        curve.coefficients[0] += curve.origin[TERMS]
    summarise(sums.gram, mix, scale, solution)
    unshift(curve, solution)
    return OK

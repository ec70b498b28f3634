"""The linear fit in double-double, for data on which doubles lose too many digits."""


class Sums:
    """The range of each column, the largest weight, and the scaled columns' sums of products."""

    rows: Size
    absolute: bool
    low: float[WIDTH]
    high: float[WIDTH]
    heaviest: float
    gram: Wide[WIDTH, WIDTH]


def frame(sums: Sums, origin: float[WIDTH], unit: float[WIDTH]):
    """Origins in the middle of the data, and powers of two that bring each column near 1."""
    extent: float[WIDTH]
    if INTERCEPT:
        extent[0] = 1.0
    for j in AXES:
        origin[j] = 0.5 * sums.low[j] + 0.5 * sums.high[j] if INTERCEPT else 0.0
        extent[j] = max(sums.high[j] - origin[j], origin[j] - sums.low[j])
    multiply_out(extent)
    for j in range(WIDTH):
        size = sums.heaviest * (extent[j] if extent[j] > 0.0 else 1.0)
        unit[j] = pow(2.0, -floor(log2(min(max(size, 1e-290), 1e290))))


def measure(data: Data, sums: Sums):
    """Find the range of each column that comes straight from the data, and the largest weight."""
    curve: Curve
    sums.rows = data.rows
    sums.absolute = data.absolute
    sums.heaviest = 0.0 if data.weighted else 1.0
    for j in AXES:
        sums.low[j] = INFINITY
        sums.high[j] = -INFINITY
    for span in blocks(data, 1):
        column: float[WIDTH, BLOCK]
        for i, row in rows(span):
            columns()
        for j in AXES:
            sums.low[j] = min(sums.low[j], extreme(column[j], span, -1.0))
            sums.high[j] = max(sums.high[j], extreme(column[j], span, 1.0))
        if data.weighted:
            for i, row in rows(span):
                find_weight()
                column[TERMS][i] = wt
            sums.heaviest = max(sums.heaviest, extreme(column[TERMS], span, 1.0))


def wide_dot(a: Wide[BLOCK], b: Wide[BLOCK], span: Span) -> Wide:
    total: Wide = 0.0
    for i in rows(span):
        total += a[i] * b[i]
    return total


def add_products(block: Wide[WIDTH, BLOCK], span: Span, gram: Wide[WIDTH, WIDTH]):
    for j in range(WIDTH):
        for k in range(j, WIDTH):
            gram[j][k] += wide_dot(block[j], block[k], span)


@spliced
def place_curve():
    origin: float[WIDTH]
    unit: float[WIDTH]
    frame(sums, origin, unit)
    if INTERCEPT:
        curve.coefficient[0] = origin[TERMS]
        for a in FEATURES:
            curve.origin[a] = origin[a]


def precise_sums(data: Data, sums: Sums):
    """Form the columns and their sums in double-double, in the frame of the data's range."""
    curve: Curve
    measure(data, sums)
    place_curve()
    for span in blocks(data, 1):
        block: Wide[WIDTH, BLOCK]
        for i, row in rows(span):
            fine: Wide[WIDTH]
            if INTERCEPT:
                fine[0] = repeated(1.0)
            exact_columns()
            multiply_out(fine)
            for j in each(WIDTH):
                block[j][i] = wide_scale(fine[j], unit[j])
        if data.weighted:
            for i, row in rows(span):
                find_weight()
                for j in range(WIDTH):
                    block[j][i] = block[j][i] * wt
        add_products(block, span, sums.gram)


def solve_precisely(sums: Sums, curve: Curve, fit: Estimate) -> int:
    """Solve in double-double."""
    S: Wide[WIDTH, WIDTH]
    square: float[WIDTH]
    share: Wide[WIDTH, WIDTH]
    change: Wide[TERMS]
    root: Wide[TERMS, TERMS]
    values: float[TERMS]
    place_curve()
    for j in each(WIDTH):
        square[j] = float(sums.gram[j][j])
        for k in each(j, WIDTH):
            S[j][k] = sums.gram[j][k]
    if not isfinite(sum(square[j] for j in each(WIDTH))):
        return OUT_OF_RANGE
    eliminate(TERMS, 1e-25, 0)
    invert()
    explain(change)
    for j in each(TERMS):
        change[j] = wide_scale(change[j], unit[j] / unit[TERMS])
        for m in each(j, TERMS):
            root[j][m] = wide_scale(root[j][m], unit[j])
    if INTERCEPT:
        change[0] += origin[TERMS]
    for j in each(TERMS):
        curve.coefficient[j] = change[j].hi
        if CANCELS:
            curve.tail[j] = change[j].lo
    for j, k, a in SHIFTS:
        change[j] -= change[k] * curve.origin[a]
    shift_root()
    for j in each(TERMS):
        values[j] = float(change[j])
    norm = sqrt(rss) / unit[TERMS]
    report(norm)
    require_pivots()
    conclude()

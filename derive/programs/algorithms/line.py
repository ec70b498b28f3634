"""What takes the place of `linear`'s pass if one term varies, as in a line or a linear form.

About its mean such a fit cannot be ill-conditioned, so it needs no double-double to fall back on.
The model supplies `axes()`, which puts a row's term and response into `axis`.
"""

X = FIRST
Y = TERMS


class Curve:
    """The line y0 + slope (x - x0), through a point among the data."""

    x0: float
    y0: float
    slope: float


class Products:
    """Sums of products of the weighted columns, about the curve's point. Column 1 is all ones."""

    S: float[WIDTH, WIDTH]


def leftover(curve: Curve, x: float, y: float) -> float:
    """What the curve leaves of y, with seven more digits once it has been recentred."""
    d_x = head(x - curve.x0)
    d_y = y - curve.y0
    lead = head(curve.slope)
    tail = curve.slope * (x - (d_x + curve.x0)) + (curve.slope - lead) * d_x
    return d_y - lead * d_x + (y - (d_y + curve.y0) - tail)


def recentre(curve: Curve, mean: float, reach: float, scatter: float):
    """Move near the mean, to numbers so round that adding one back to a difference is exact."""
    grid = 1e6 * reach + 4.0 * abs(mean)
    x0 = mean + grid - grid
    y0 = curve.y0 + curve.slope * (x0 - curve.x0)
    height = abs(curve.slope) * reach + scatter
    grid = 1e6 * height + 4.0 * abs(y0) if height > 0.0 else 0.0
    curve.x0 = x0
    curve.y0 = y0 + grid - grid


def add_up(
    data: Data, step: Size, finely: bool, curve: Curve, unit_1: float, unit_x: float, unit_y: float
) -> Products:
    """Sum over every step-th row, with what the curve leaves of y in its place."""
    sums: Products
    for span in blocks(data, step):
        column: float[WIDTH, BLOCK]
        for i, row in rows(span):
            axis: float[WIDTH]
            axes()
            if INTERCEPT:
                column[0][i] = repeated(1.0) if NUMPY else unit_1
            column[X][i] = (1.0 if NUMPY else unit_x) * (axis[X] - curve.x0)
            column[Y][i] = (1.0 if NUMPY else unit_y) * (
                leftover(curve, axis[X], axis[Y])
                if finely
                else axis[Y]
                - curve.y0
                - curve.slope * (column[X][i] if NUMPY else axis[X] - curve.x0)
            )
        if NUMPY and ((INTERCEPT and unit_1 != 1.0) or unit_x != 1.0 or unit_y != 1.0):
            for j in each(WIDTH):
                column[j] = column[j] * (unit_y if j == Y else unit_x if j == X else unit_1)
        weigh(WIDTH)
        for j in each(WIDTH):
            for k in each(j, WIDTH):
                sums.S[j][k] += (
                    size_of(column[0])
                    if NUMPY and INTERCEPT and k == 0 and not data.weighted
                    else dot(column[j], column[k], span)
                )
    return sums


def set_line(
    intercept: float,
    slope: float,
    root_11: float,
    root_1x: float,
    root_xx: float,
    signal: float,
    norm: float,
    fit: Estimate,
) -> int:
    """Set the parameters and their errors, where root root' is the inverse normal matrix."""
    values: float[TERMS]
    root: float[TERMS, TERMS]
    if INTERCEPT:
        values[0] = intercept
        root[0][0] = root_11
        root[0][X] = root_1x
    values[X] = slope
    root[X][X] = root_xx
    r = signal / hypot(signal, norm) if signal + norm > 0.0 else NAN
    report(norm)
    fit.r_squared = r * r
    conclude()


@spliced
def solve_sums():
    sums = add_up(data, step, finely, curve, 1.0, 1.0, 1.0)
    unit: float[WIDTH]
    # Where squares leave the range of doubles, the sums are taken again in other units.
    for j in each(WIDTH):
        unit[j] = 1e153 if sums.S[j][j] < 1e-280 else 1.0 if sums.S[j][j] < 1e280 else 1e-153
    if any(unit[j] != 1.0 for j in each(WIDTH)):
        sums = add_up(data, step, finely, curve, unit[0], unit[X], unit[Y])
    S: float[WIDTH, WIDTH]
    square: float[WIDTH]
    share: float[WIDTH, WIDTH]
    change: float[TERMS]
    for j in each(WIDTH):
        square[j] = sums.S[j][j]
        for k in each(j, WIDTH):
            S[j][k] = sums.S[j][k]
    closed_form()
    eliminate(TERMS, 1e-13, FIRST)
    for j in each(TERMS):
        change[j] = change[j] * (unit[j] / unit[Y])


def refine(data: Data, step: Size, finely: bool, curve: Curve, fit: Estimate) -> int:
    """Fit what the curve leaves of every step-th row, and add that change to the curve."""
    solve_sums()
    if not INTERCEPT:
        intercept = 0.0
    else:
        intercept = change[0] - change[X] * curve.x0 - leftover(curve, 0.0, 0.0)
        curve.y0 += change[0]
    curve.slope += change[X]
    root: float[TERMS, TERMS]
    for j in each(TERMS):
        root[j][j] = unit[j] / sqrt(S[j][j])
    mean = curve.x0 + share[0][X] * (unit[0] / unit[X])
    if INTERCEPT:
        root[0][X] = -mean * root[X][X]
    # The lengths of what the slope explains, of what is left, and of what the sums had to cancel.
    signal = abs(curve.slope) * (sqrt(S[X][X]) / unit[X])
    norm = sqrt(max(S[Y][Y], 0.0)) / unit[Y]
    summed = square[X] / S[X][X] * sqrt(square[Y]) / unit[Y] - norm
    if not isfinite(summed):
        return OUT_OF_RANGE
    least = min(signal, abs(intercept) / hypot(root[0][0], root[0][X])) if INTERCEPT else signal
    # Rounding costs 1e-16 of `cancelled`. That has to leave 14 digits (11 if long), and 10 in rss.
    cancelled = (summed if step == 1 else 0.0) + (0.0 if finely else signal)
    allowed = (1e5 / sqrt(float(step)) if data.rows >= MANY else 8.0) * least
    allowed = min(allowed, (1e3 if step == 1 and summed > norm else 1e6) * norm)
    fit.accurate = root[X][X] > 0.0 and cancelled <= allowed + 1e-7 * (signal + norm)
    if INTERCEPT and (step > 1 or not fit.accurate):
        recentre(curve, mean, sqrt(square[X]) / unit[X] * root[0][0], norm * root[0][0])
    if root[X][X] == 0.0:
        return UNDETERMINED
    return set_line(intercept, curve.slope, root[0][0], root[0][X], root[X][X], signal, norm, fit)

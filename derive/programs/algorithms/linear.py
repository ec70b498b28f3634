"""Linear least squares by the normal equations, in columns that are centred on the data.

A block has a column for each of the model's `TERMS`, then one for the response, then one for
sigma. With an `INTERCEPT`, column 0 is the constant. The model supplies:

    axes(data, span, origin, block)         the columns listed in `AXES`, less their origins
    PRODUCTS                                (k, a, b): column k is column a times column b
    SHIFTS                                  (j, k, a): the steps that take the origins out again
    way_back(coefficients, root, ...)       the parameters, from the terms' coefficients
"""

WIDTH = TERMS + 1
# The first term that varies.
FIRST = 1 if INTERCEPT else 0


class Curve:
    """The fitted curve, with its coefficients about an origin that lies among the data."""

    parameters: float[PARAMETERS]
    origin: float[WIDTH]
    coefficients: Wide[TERMS]


class Solution:
    """The coefficients about zero, with root root' = inverse of the normal matrix."""

    coefficients: float[TERMS]
    root: float[TERMS, TERMS]
    norm: float
    r_squared: float


class Sums:
    """The range of each axis and of sigma, and the sums of products of the scaled columns."""

    rows: Size
    low: float[WIDTH + 1]
    high: float[WIDTH + 1]
    gram: Wide[WIDTH, WIDTH]


def multiply_out(span: Span, block: Number[WIDTH + 1, BLOCK]):
    for k, a, b in PRODUCTS:
        for i in rows(span):
            block[k][i] = block[a][i] * block[b][i]


def add_products(
    data: Data, span: Span, block: Number[WIDTH + 1, BLOCK], gram: Number[WIDTH, WIDTH]
):
    """Add the weighted sum of products of each pair of columns to the upper triangle."""
    if data.weighted:
        for j in range(WIDTH):
            for i in rows(span):
                block[j][i] /= block[WIDTH][i]
    for j in range(WIDTH):
        for k in range(j, WIDTH):
            gram[j][k] += dot(block[j], block[k], span.count)


def eliminate(gram: Number[WIDTH, WIDTH], mix: Number[WIDTH, WIDTH]) -> bool:
    """Make each column orthogonal to those before it, unless it depends on them.

    Row j of `mix` then combines the columns into the j-th orthogonal one, whose sum of squares
    is on the diagonal of `gram`. The last of them is the residual.
    """
    negligible: float[WIDTH]
    for j in range(WIDTH):
        negligible[j] = 1e-25 * float(gram[j][j])
        mix[j][j] = 1.0
    for j in range(TERMS):
        if not float(gram[j][j]) > negligible[j]:
            return False
        for k in range(j + 1, WIDTH):
            share = gram[j][k] / gram[j][j]
            for m in range(k, WIDTH):
                gram[k][m] -= share * gram[j][m]
            for m in range(j + 1):
                mix[k][m] -= share * mix[j][m]
    return True


def summarise(
    gram: Number[WIDTH, WIDTH], mix: Number[WIDTH, WIDTH], scale: float[WIDTH], solution: Solution
):
    """Read the residual, R squared and the root off the eliminated sums."""
    rss = max(float(gram[TERMS][TERMS]), 0.0)
    explained = 0.0
    for j in range(TERMS):
        norm = sqrt(float(gram[j][j]))
        for k in range(TERMS):
            solution.root[k][j] = float(mix[j][k]) / norm * scale[k]
        if j >= FIRST:
            part = float(gram[j][TERMS]) / norm
            explained += part * part
    solution.norm = sqrt(rss) / scale[TERMS]
    solution.r_squared = explained / (explained + rss) if explained + rss > 0.0 else NAN


def unshift(curve: Curve, solution: Solution):
    """Move the origin to zero. Large terms cancel here, so the coefficients stay wide."""
    coefficients: Wide[TERMS]
    for j in range(TERMS):
        coefficients[j] = curve.coefficients[j]
    if SHIFTS:
        for j, k, a in SHIFTS:
            coefficients[j] -= coefficients[k] * curve.origin[a]
            for m in range(TERMS):
                solution.root[j][m] -= solution.root[k][m] * curve.origin[a]
    for j in range(TERMS):
        solution.coefficients[j] = float(coefficients[j])


def residual_sums(
    data: Data, step: Size, origin: float[WIDTH], guess: float[TERMS], gram: float[WIDTH, WIDTH]
):
    """Sum over every `step`-th row, with what the guess leaves of the response in its place."""
    block: float[WIDTH + 1, BLOCK]
    for first in range(0, data.rows, BLOCK * step):
        span = span_from(data, first, step)
        axes(data, span, origin, block)
        if PRODUCTS:
            multiply_out(span, block)
        for j in range(FIRST, TERMS):
            for i in rows(span):
                block[TERMS][i] -= guess[j] * block[j][i]
        add_products(data, span, block, gram)


def first_guess(data: Data, origin: float[WIDTH], guess: float[TERMS]):
    """Fit a sample, so that the pass over all rows has only a small correction to find."""
    step = 1 + data.rows // SAMPLE
    if INTERCEPT:
        block: float[WIDTH + 1, BLOCK]
        span = span_from(data, 0, step)
        axes(data, span, origin, block)
        for j in AXES:
            origin[j] = dot(block[0], block[j], span.count) / span.count
    gram: float[WIDTH, WIDTH]
    mix: float[WIDTH, WIDTH]
    residual_sums(data, step, origin, guess, gram)
    if eliminate(gram, mix):
        if INTERCEPT:
            origin[TERMS] -= mix[TERMS][0]
        for j in range(FIRST, TERMS):
            guess[j] = -mix[TERMS][j]


def quick_fit(data: Data, curve: Curve, solution: Solution) -> bool:
    """Fit in plain doubles, and say whether that is accurate enough."""
    guess: float[TERMS]
    gram: float[WIDTH, WIDTH]
    mix: float[WIDTH, WIDTH]
    norms: float[WIDTH]
    unscaled: float[WIDTH]
    first_guess(data, curve.origin, guess)
    residual_sums(data, 1, curve.origin, guess, gram)
    for j in range(WIDTH):
        if not (gram[j][j] > 1e-250 and gram[j][j] < 1e250):
            return False
        norms[j] = sqrt(gram[j][j])
        unscaled[j] = 1.0
    if not eliminate(gram, mix):
        return False
    # `condition` magnifies errors in the sums. `fitted` and `corrected` are the sizes of what
    # was rounded: in the residuals, and in their sums.
    condition = 0.0
    fitted = 0.0
    corrected = norms[TERMS]
    for j in range(TERMS):
        for k in range(j + 1):
            part = mix[j][k] * norms[k]
            condition += part * part / gram[j][j]
            gram[k][TERMS] += gram[k][j] * guess[j]
        curve.coefficients[j] = exact_sum(guess[j], -mix[TERMS][j])
        fitted += abs(guess[j]) * norms[j]
        corrected += abs(mix[TERMS][j]) * norms[j]
    if INTERCEPT:
        curve.coefficients[0] += curve.origin[TERMS]
        if COMPUTED_AXES:
            # An axis that is a formula was rounded before its origin was taken off.
            for j in AXES:
                fitted += abs(curve.origin[j] * (guess[j] if j < TERMS else 1.0)) * norms[0]
    summarise(gram, mix, unscaled, solution)
    unshift(curve, solution)
    count = float(data.rows)
    roundoff = ROUNDOFF * (2.0 + sqrt(count / BLOCK))
    noise = ROUNDOFF * fitted + roundoff * sqrt(condition) * corrected
    # Wanted: 10 digits in the errors and 13 in the coefficients. From 1000 rows on, where the
    # precise fit takes time, a tiny share of a standard error will do as well.
    share = min(1e-18 * count * count, 1e-6) if data.rows >= 1000 else 0.0
    if not roundoff * condition * corrected * corrected < 1e-10 * gram[TERMS][TERMS]:
        return False
    if share == 0.0 and not noise < 1e-10 * solution.norm:
        return False
    excess = noise - share * solution.norm / sqrt(count)
    for j in range(TERMS):
        if not excess * length(solution.root[j], TERMS) <= 1e-13 * abs(solution.coefficients[j]):
            return False
    return True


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
    sums.low[WIDTH] = INFINITY if data.weighted else 1.0
    for j in AXES:
        sums.low[j] = INFINITY
        sums.high[j] = -INFINITY
    for first in range(0, data.rows, BLOCK):
        span = span_from(data, first, 1)
        axes(data, span, zero, block)
        for j in AXES:
            sums.low[j] = min(sums.low[j], smallest(block[j], span.count))
            sums.high[j] = max(sums.high[j], largest(block[j], span.count))
        if data.weighted:
            sums.low[WIDTH] = min(sums.low[WIDTH], max(smallest(block[WIDTH], span.count), 1e-290))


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


def precise_fit(sums: Sums, curve: Curve, solution: Solution) -> int:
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


def report(solution: Solution, fit: Estimate) -> int:
    """Go from the coefficients to the model's own parameters."""
    root: float[PARAMETERS, PARAMETERS]
    way_back(solution.coefficients, solution.root, fit.curve.parameters, root)
    for j in range(PARAMETERS):
        if not isfinite(fit.curve.parameters[j]):
            return NO_WAY_BACK if FORM else OUT_OF_RANGE
    set_errors(root, solution.norm, fit)
    fit.r_squared = solution.r_squared
    return OK


def fit_linear(data: Data, fit: Estimate) -> int:
    """Fit quickly where that is accurate, and precisely where it is not."""
    solution: Solution
    fit.rows = data.rows
    if data.rows < TERMS:
        return TOO_FEW_ROWS
    if COMPUTED_AXES:
        status = check_rows(data, True, fit)
    else:
        # A value that is not finite spoils the sums, so only sigma has to be checked first.
        status = check_rows(data, True, fit) if data.weighted else OK
    if status == OK and not quick_fit(data, fit.curve, solution):
        sums: Sums
        status = check_rows(data, True, fit)
        if status == OK:
            precise_sums(data, sums)
            status = precise_fit(sums, fit.curve, solution)
    if status == OK:
        status = report(solution, fit)
    if DENOMINATORS:
        if status == OK and has_pole(data, fit.curve.parameters):
            return POLE
    return status

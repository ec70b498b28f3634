"""The linear fit in doubles: a guess from a sample, corrected by a pass over all the rows.

A pass estimates its own rounding error, and a second one corrects it if that is too large.
If the axes are the caller's own columns, `PLAIN` lists (j, k): column j is predictor k.
"""


def subtract_finely(
    data: Data,
    span: Span,
    origin: float[WIDTH],
    guess: float[TERMS],
    block: float[WIDTH + 1, BLOCK],
):
    """Take the guess off the response with six more digits than doubles have.

    Each column is split into a head, whose products are exact, and a small tail.
    """
    heads: float[WIDTH, BLOCK]
    tails: float[WIDTH, BLOCK]
    for j, k in PLAIN:
        for i, row in rows(span):
            heads[j][i] = head(block[j][i])
            tails[j][i] = data.x[k][row] - (heads[j][i] + origin[j])
    if PRODUCTS:
        for k, a, b in PRODUCTS:
            for i in rows(span):
                product = heads[a][i] * heads[b][i]
                cross = heads[a][i] * tails[b][i] + tails[a][i] * block[b][i]
                heads[k][i] = head(product)
                tails[k][i] = product - heads[k][i] + cross
    constant = guess[0] if INTERCEPT else 0.0
    for i, row in rows(span):
        tails[TERMS][i] = data.y[row] - (block[TERMS][i] + origin[TERMS])
        tails[TERMS][i] -= constant
    for j in range(FIRST, TERMS):
        leading = head(guess[j])
        for i in rows(span):
            heads[j][i] *= leading
            tails[j][i] *= leading
            tails[j][i] += (guess[j] - leading) * block[j][i]
            tails[TERMS][i] -= tails[j][i]
        if j + 1 < TERMS:
            for i in rows(span):
                rest = exact_sum(block[TERMS][i], -heads[j][i])
                block[TERMS][i] = rest.hi
                tails[TERMS][i] += rest.lo
        else:
            # The last difference is small, and so is its rounding error.
            for i in rows(span):
                block[TERMS][i] = block[TERMS][i] - heads[j][i]
                block[TERMS][i] += tails[TERMS][i]


def residual_sums(
    data: Data,
    step: Size,
    finely: bool,
    origin: float[WIDTH],
    guess: float[TERMS],
    gram: float[WIDTH, WIDTH],
):
    """Sum over every `step`-th row, with what the guess leaves of the response in its place."""
    block: float[WIDTH + 1, BLOCK]
    for first in range(0, data.rows, BLOCK * step):
        span = span_from(data, first, step)
        axes(data, span, origin, block)
        if PRODUCTS:
            multiply_out(span, block)
        if PLAIN and finely:
            subtract_finely(data, span, origin, guess, block)
        else:
            for j in range(FIRST, TERMS):
                for i in rows(span):
                    block[TERMS][i] = block[TERMS][i] - guess[j] * block[j][i]
        add_products(data, span, block, gram)


def correct_guess(mix: float[WIDTH, WIDTH], origin: float[WIDTH], guess: float[TERMS]):
    """Add what a pass has found. The constant goes into the response's origin."""
    if INTERCEPT:
        origin[TERMS] += guess[0] - mix[TERMS][0]
        guess[0] = 0.0
    for j in range(FIRST, TERMS):
        guess[j] -= mix[TERMS][j]


def guess_norm(norms: float[WIDTH], guess: float[...]) -> float:
    """A bound on the norm of what the guess takes off the response."""
    size = 0.0
    for j in range(TERMS):
        size += abs(guess[j]) * norms[j]
    return size


def shorten_origin(norms: float[WIDTH], origin: float[WIDTH], guess: float[TERMS]):
    """Round each origin, so that adding it back is exact up to 2^30 times the column's spread."""
    dropped: float[WIDTH]
    for j in AXES:
        norm = norms[j] if j < TERMS else norms[TERMS] + guess_norm(norms, guess)
        grid = 1073741824.0 * norm / norms[0]
        rounded = origin[j] + grid - grid
        dropped[j] = origin[j] - rounded
        origin[j] = rounded
    guess[0] = dropped[TERMS]
    if SHIFTS:
        for j, k, a in SHIFTS:
            guess[j] -= guess[k] * dropped[a]


def is_accurate(count: float, noise: float, settled: bool, solution: Solution) -> bool:
    """Whether errors of this norm in the response leave 13 digits in each coefficient.

    With many rows the precise fit takes time. If another pass of doubles would gain nothing, ten
    digits will do then, as long as the error is also below a thousandth of the standard error.
    """
    many = count >= MANY
    if not (many or noise < 1e-10 * solution.norm):
        return False
    slight = noise * sqrt(count) < 0.001 * solution.norm
    tolerance = 1e-10 if many and settled and slight else 1e-13
    for j in range(TERMS):
        if not noise * length(solution.root[j], TERMS) <= tolerance * abs(solution.coefficients[j]):
            return False
    return True


def read_solution(
    gram: float[WIDTH, WIDTH], mix: float[WIDTH, WIDTH], curve: Curve, solution: Solution
):
    """The solution about zero, from the eliminated sums and the curve's coefficients."""
    unscaled: float[WIDTH]
    for j in range(WIDTH):
        unscaled[j] = 1.0
    summarise(gram, mix, unscaled, solution)
    unshift(curve, solution)


def doubles_will_do(
    count: float,
    norms: float[WIDTH],
    gram: float[WIDTH, WIDTH],
    mix: float[WIDTH, WIDTH],
    curve: Curve,
) -> bool:
    """Foresee `is_accurate` from a sample, with each coefficient as near zero as that allows."""
    sample: Solution
    noise = 1.5 * ROUNDOFF * guess_norm(norms, mix[TERMS])
    # This little leaves ten digits even in a coefficient that is a thirtieth of its error.
    if noise * noise * count <= 1e-23 * gram[TERMS][TERMS]:
        return True
    for j in range(TERMS):
        curve.coefficients[j] = -mix[TERMS][j] if j >= FIRST else curve.origin[TERMS]
    read_solution(gram, mix, curve, sample)
    for j in range(TERMS):
        error = sample.norm / sqrt(float(SAMPLE)) * length(sample.root[j], TERMS)
        sample.coefficients[j] = max(abs(sample.coefficients[j]) - 4.0 * error, 0.0)
    return is_accurate(count, noise, True, sample)


def first_guess(data: Data, curve: Curve, guess: float[TERMS], norms: float[WIDTH]) -> bool:
    """Fit a sample, so that the pass over all rows has only a small correction to find.

    Say whether that pass has to subtract finely. `norms` become those of the sample's columns.
    """
    # A step with no factor of 2, 3 or 5 seldom keeps time with a design that repeats.
    step = 1 + data.rows // SAMPLE if data.rows < MANY else 31 + data.rows // (30 * SAMPLE) * 30
    if INTERCEPT:
        block: float[WIDTH + 1, BLOCK]
        span = span_from(data, 0, step)
        axes(data, span, curve.origin, block)
        for j in AXES:
            curve.origin[j] = dot(block[0], block[j], span.count) / span.count
    gram: float[WIDTH, WIDTH]
    mix: float[WIDTH, WIDTH]
    residual_sums(data, step, False, curve.origin, guess, gram)
    for j in range(WIDTH):
        norms[j] = sqrt(gram[j][j])
    if not eliminate(gram, mix):
        return False
    correct_guess(mix, curve.origin, guess)
    if PLAIN and data.rows >= MANY:
        return not doubles_will_do(float(data.rows), norms, gram, mix, curve)
    return False


def condition_number(
    norms: float[WIDTH], gram: float[WIDTH, WIDTH], mix: float[WIDTH, WIDTH]
) -> float:
    """How much the elimination magnifies errors in the sums."""
    condition = 0.0
    for j in range(TERMS):
        for k in range(j + 1):
            part = mix[j][k] * norms[k]
            condition += part * part / gram[j][j]
    return condition


def apply_correction(
    guess: float[TERMS],
    gram: float[WIDTH, WIDTH],
    mix: float[WIDTH, WIDTH],
    curve: Curve,
    solution: Solution,
):
    """The solution for the response itself, from that for what the guess leaves of it."""
    for j in range(TERMS):
        curve.coefficients[j] = exact_sum(guess[j], -mix[TERMS][j])
        for k in range(j + 1):
            gram[k][TERMS] += gram[k][j] * guess[j]
    if INTERCEPT:
        curve.coefficients[0] += curve.origin[TERMS]
    read_solution(gram, mix, curve, solution)


def pass_stands(
    count: float,
    finely: bool,
    condition: float,
    norms: float[WIDTH],
    guess: float[TERMS],
    mix: float[WIDTH, WIDTH],
    origin: float[WIDTH],
    solution: Solution,
) -> bool:
    """Estimate the rounding error of a pass, and say whether it is small enough."""
    # The sizes of what was rounded: in the residuals, and in the sums.
    guessed = guess_norm(norms, guess)
    corrected = guess_norm(norms, mix[TERMS])
    if COMPUTED_AXES:
        # An axis that is a formula was rounded before its origin was taken off.
        for j in AXES:
            guessed += abs(origin[j] * (guess[j] if j < TERMS else 1.0)) * norms[0]
    if guessed + norms[TERMS] < 1e-100:
        return False
    summed = ROUNDOFF * (2.0 * norms[TERMS] + (2.0 + sqrt(count) / 16.0) * corrected)
    rounded = ROUNDOFF * guessed
    # The residual sum needs ten digits too, or all that double-double has.
    allowed = 1e-10 * solution.norm * solution.norm + 0.01 * rounded * rounded
    if not condition * summed * norms[TERMS] <= allowed:
        return False
    noise = (1e-6 * rounded if finely else rounded) + sqrt(condition) * summed
    settled = sqrt(condition) * corrected <= 0.5 * (guessed + norms[TERMS])
    return is_accurate(count, noise, settled, solution)


def solve_quickly(data: Data, curve: Curve, solution: Solution) -> bool:
    """Fit in doubles, and say whether that is accurate enough."""
    guess: float[TERMS]
    norms: float[WIDTH]
    count = float(data.rows)
    finely = first_guess(data, curve, guess, norms)
    for _ in range(2):
        gram: float[WIDTH, WIDTH]
        mix: float[WIDTH, WIDTH]
        if PLAIN:
            if INTERCEPT and finely:
                shorten_origin(norms, curve.origin, guess)
        residual_sums(data, 1, finely, curve.origin, guess, gram)
        for j in range(WIDTH):
            # Squares near the ends of the range have lost digits. The residual's may well be 0.
            square = gram[j][j]
            if not isfinite(square) or square > 1e250 or (square < 1e-250 and j < TERMS):
                return False
            norms[j] = sqrt(square)
        if not eliminate(gram, mix):
            return False
        condition = condition_number(norms, gram, mix)
        if not condition < 1e5:
            return False  # the covariance would not have ten digits
        apply_correction(guess, gram, mix, curve, solution)
        if pass_stands(count, finely, condition, norms, guess, mix, curve.origin, solution):
            return True
        correct_guess(mix, curve.origin, guess)
        if PLAIN:
            finely = True
    return False

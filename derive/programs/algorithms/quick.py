"""The linear fit in one pass of doubles, with an estimate of its own rounding error."""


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


def is_accurate(count: float, noise: float, solution: Solution) -> bool:
    """Whether errors of this norm in the response leave 13 digits in each coefficient.

    With many rows the precise fit takes time. Ten digits will do then, as long as the error is
    also below a thousandth of the standard error.
    """
    many = count >= 5000.0
    if not (many or noise < 1e-10 * solution.norm):
        return False
    tolerance = 1e-10 if many and noise * sqrt(count) < 0.001 * solution.norm else 1e-13
    for j in range(TERMS):
        if not noise * length(solution.root[j], TERMS) <= tolerance * abs(solution.coefficients[j]):
            return False
    return True


def solve_quickly(data: Data, curve: Curve, solution: Solution) -> bool:
    """Fit in plain doubles, and say whether that is accurate enough."""
    guess: float[TERMS]
    gram: float[WIDTH, WIDTH]
    mix: float[WIDTH, WIDTH]
    norms: float[WIDTH]
    unscaled: float[WIDTH]
    first_guess(data, curve.origin, guess)
    residual_sums(data, 1, curve.origin, guess, gram)
    for j in range(WIDTH):
        # Squares near the ends of the range have lost digits. The residual's are checked below.
        if not isfinite(gram[j][j]) or gram[j][j] > 1e250 or (gram[j][j] < 1e-250 and j < TERMS):
            return False
        norms[j] = sqrt(gram[j][j])
        unscaled[j] = 1.0
    if not eliminate(gram, mix):
        return False
    # `condition` magnifies errors in the sums. `guessed` and `corrected` are the sizes of what
    # was rounded: in the residuals, and in the sums.
    condition = 0.0
    guessed = 0.0
    corrected = 0.0
    for j in range(TERMS):
        for k in range(j + 1):
            part = mix[j][k] * norms[k]
            condition += part * part / gram[j][j]
            gram[k][TERMS] += gram[k][j] * guess[j]
        curve.coefficients[j] = exact_sum(guess[j], -mix[TERMS][j])
        guessed += abs(guess[j]) * norms[j]
        corrected += abs(mix[TERMS][j]) * norms[j]
    if INTERCEPT:
        curve.coefficients[0] += curve.origin[TERMS]
        if COMPUTED_AXES:
            # An axis that is a formula was rounded before its origin was taken off.
            for j in AXES:
                guessed += abs(curve.origin[j] * (guess[j] if j < TERMS else 1.0)) * norms[0]
    if guessed + norms[TERMS] < 1e-100:
        return False
    summarise(gram, mix, unscaled, solution)
    unshift(curve, solution)
    count = float(data.rows)
    summed = ROUNDOFF * (2.0 * norms[TERMS] + (2.0 + sqrt(count / BLOCK)) * corrected)
    # The residual sum and the covariance need ten digits too.
    if not (condition * summed * norms[TERMS] <= 1e-10 * gram[TERMS][TERMS] and condition < 1e5):
        return False
    return is_accurate(count, ROUNDOFF * guessed + sqrt(condition) * summed, solution)

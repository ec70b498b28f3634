"""The linear fit in doubles: a guess from a sample, corrected by a pass over all the rows.

If `rounding` finds the error of that pass too large, a second one corrects it in turn.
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


def read_solution(
    gram: float[WIDTH, WIDTH], mix: float[WIDTH, WIDTH], curve: Curve, solution: Solution
):
    """The solution about zero, from the eliminated sums and the curve's coefficients."""
    unscaled: float[WIDTH]
    for j in range(WIDTH):
        unscaled[j] = 1.0
    summarise(gram, mix, unscaled, solution)
    unshift(curve, solution)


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
    if eliminate(gram, mix):
        correct_guess(mix, curve.origin, guess)
        if PLAIN and data.rows >= MANY:
            return not doubles_will_do(float(data.rows), norms, gram, mix, curve)
    return False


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
        # Past this, the covariance would not have ten digits.
        if not condition < 1e5:
            return False
        apply_correction(guess, gram, mix, curve, solution)
        if pass_stands(count, finely, condition, norms, guess, mix, curve.origin, solution):
            return True
        correct_guess(mix, curve.origin, guess)
        if PLAIN:
            finely = True
    return False

"""The rounding error of a pass of doubles, foreseen from a sample and estimated afterwards.

`norms` are those of the pass's columns, of which the last is what the guess leaves of the response.
"""


def guess_norm(norms: float[WIDTH], guess: float[...]) -> float:
    """A bound on the norm of what the guess takes off the response."""
    size = 0.0
    for j in range(TERMS):
        size += abs(guess[j]) * norms[j]
    return size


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

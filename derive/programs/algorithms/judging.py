"""How well the data fix the parameters of a nonlinear fit."""


@spliced
def measure_response():
    # The response's length, and that about its mean, come from its fit by a constant.
    R: float[PAIR, PAIR]
    so_far = None
    for span in blocks(data, 1):
        column: float[PAIR, BLOCK]
        for i, row in rows(span):
            response()
        absorb(R, 2)
    size = hypot(R[0][1], R[1][1])
    spread = R[1][1]


def bends(data: Data, best: Trial, root: float[TERMS, TERMS], j: int, deviation: float) -> bool:
    """Whether the model is far from linear as parameter j moves by its error."""
    values: float[TERMS]
    for side in range(-1, 2, 2):
        move = float(side) * deviation / length(root[j][m] for m in each(TERMS))
        for k in each(TERMS):
            values[k] = sum(move * root[j][m] * root[k][m] for m in each(k, TERMS)) + best.values[k]
        probe = examine(data, 1, values)
        # In a linear model the residual sum would rise by the square of a row's deviation.
        norm = hypot(probe.gain, probe.R[TERMS][TERMS])
        rise = (norm - best.norm) / deviation * (norm + best.norm) / deviation
        ratio = probe.floor[j] / best.floor[j]
        if not (rise >= 0.25 and rise <= 4.0 and ratio >= 0.25 and ratio <= 4.0):
            return True
    return False


def judge(data: Data, best: Trial, noise: float, fit: Estimate) -> int:
    """Set the parameters and their errors, and mark those that the data barely fix."""
    root: float[TERMS, TERMS]
    if REORDERED:
        for j in each(TERMS):
            fit.parameters[ORDER[j]] = best.values[j]
    copy(fit.ordered if REORDERED else fit.parameters, best.values)
    determined = all(best.R[j][j] > best.floor[j] for j in each(TERMS))
    for m in each(TERMS):
        root[m][m] = 1.0 / best.R[m][m] if determined else NAN
        for j in each(m - 1, -1, -1):
            root[j][m] = -sum(best.R[j][k] * root[k][m] for k in each(j + 1, m + 1)) / best.R[j][j]
    set_errors(best.norm, root)
    # Rounding leaves some doubt even where the curve passes through every point.
    deviation = max(scale if isfinite(scale) else 0.0, (10.0 if SINGLE else 1000.0) * noise)
    hopeless = False
    for j in range(TERMS):
        # A value near zero is no fault in itself, as long as its error means what it says.
        error = deviation * length(root[j][m] for m in each(TERMS))
        fit.weak[ORDER[j] if REORDERED else j] = error > 0.5 * abs(best.values[j]) and bends(
            data, best, root, j, deviation
        )
        hopeless = hopeless or (
            fit.weak[ORDER[j] if REORDERED else j]
            and j >= LINEAR
            and error > 2.0 * abs(best.values[j])
        )
    if not determined:
        return UNDETERMINED
    return WEAK if hopeless or all(fit.weak[j] for j in each(TERMS)) else OK

"""How well the data fix the parameters of a nonlinear fit."""


def measure_response(data: Data, triangle: float[WIDTH, WIDTH]):
    """Fit a constant. Column 1 then has the response's norm, and that about its mean."""
    block: float[WIDTH, BLOCK]
    for first in range(0, data.rows, BLOCK):
        span = span_from(data, first, 1)
        response(data, span, block)
        weigh(data, span, 2, block)
        absorb(triangle, block, 2, span)


def bends(
    data: Data, best: Trial, root: float[PARAMETERS, PARAMETERS], j: int, deviation: float
) -> bool:
    """Whether the model is far from linear as column j's parameter moves by its error."""
    probe: Trial
    for side in range(-1, 2, 2):
        for k in range(PARAMETERS):
            probe.parameters[k] = best.parameters[k]
            for m in range(PARAMETERS):
                direction = root[ORDER[j]][m] / length(root[ORDER[j]], PARAMETERS)
                probe.parameters[k] += side * deviation * direction * root[k][m]
        if not factorise(data, 1, probe):
            return True
        # In a linear model the residual sum would rise by the square of a row's deviation.
        norm = column_length(probe.triangle, PARAMETERS, 0, WIDTH)
        rise = (norm - best.norm) / deviation * (norm + best.norm) / deviation
        if rise < 0.25 or rise > 4.0:
            return True
        before = column_length(best.triangle, j, 0, WIDTH)
        after = column_length(probe.triangle, j, 0, WIDTH)
        if after < 0.25 * before or after > 4.0 * before:
            return True
    return False


def judge(data: Data, best: Trial, noise: float, fit: Estimate) -> int:
    """Set the errors, and mark the parameters that the data barely fix."""
    root: float[PARAMETERS, PARAMETERS]
    if not invert(best.triangle, root):
        set_errors(root, NAN, fit)
        return UNDETERMINED
    set_errors(root, best.norm, fit)
    # Rounding leaves some doubt even where the curve passes through every point.
    deviation = max(best.norm / sqrt(max(float(data.rows - PARAMETERS), 1.0)), 1000.0 * noise)
    hopeless = False
    all_weak = True
    for j in range(PARAMETERS):
        k = ORDER[j]
        error = deviation * length(root[k], PARAMETERS)
        # A value near zero is no fault in itself, as long as its error means what it says.
        size = abs(best.parameters[k])
        fit.weak[k] = error > 0.5 * size and bends(data, best, root, j, deviation)
        hopeless = hopeless or (fit.weak[k] and j >= LINEAR and error > 2.0 * size)
        all_weak = all_weak and fit.weak[k]
    return WEAK if hopeless or all_weak else OK

"""Levenberg-Marquardt in the nonlinear parameters, with the linear ones solved at each step.

A block has a column of the Jacobian for each parameter, the `LINEAR` ones first, and then the
residual. `ORDER` gives each column's parameter. The model supplies:

    slopes(data, span, parameters, block)   the Jacobian and the residual
    response(data, span, block)             ones and the left side, in columns 0 and 1
    model(parameters, point)                the right side
    form_axes(form, data, span, block)      the terms of a linear form, and its response
    form_start(form, coefficients, ...)     the way back from them
"""


class Curve:
    """The fitted curve."""

    parameters: float[PARAMETERS]


class Trial:
    """Values of the parameters, with the triangle of the Jacobian and residual there.

    `norm` is that of the residual, `gain` that of the part which a full step would remove,
    and `noise` that of the rounding errors.
    """

    parameters: float[PARAMETERS]
    triangle: float[WIDTH, WIDTH]
    norm: float
    gain: float
    noise: float


def evaluate(curve: Curve, point: float[PREDICTORS]) -> float:
    return model(curve.parameters, point)


def copy_parameters(parameters: float[PARAMETERS], source: float[PARAMETERS]):
    for j in range(PARAMETERS):
        parameters[j] = source[j]


def take_limits(
    data: Data, span: Span, parameters: float[PARAMETERS], j: int, block: float[WIDTH, BLOCK]
):
    """Where a derivative has no value, as with 0 ln 0, use a difference quotient."""
    point: float[PREDICTORS]
    moved: float[PARAMETERS]
    copy_parameters(moved, parameters)
    nudge = 1e-8 * parameters[ORDER[j]] if abs(parameters[ORDER[j]]) > 1e-300 else 1e-8
    moved[ORDER[j]] += nudge
    for i, row in rows(span):
        for k in range(PREDICTORS):
            point[k] = data.x[k][row]
        quotient = (model(moved, point) - model(parameters, point)) / nudge
        block[j][i] = block[j][i] if isfinite(block[j][i]) else quotient


def weigh(data: Data, span: Span, count: int, block: float[WIDTH, BLOCK]):
    if data.weighted:
        for j in range(count):
            for i, row in rows(span):
                block[j][i] = block[j][i] / deviation_of(data, data.sigma[row])


def factorise(data: Data, step: Size, trial: Trial) -> bool:
    """Form the triangle from every `step`-th row, and say whether it is finite."""
    block: float[WIDTH, BLOCK]
    for j in range(WIDTH):
        for k in range(WIDTH):
            trial.triangle[j][k] = 0.0
    for first in range(0, data.rows, BLOCK * step):
        span = span_from(data, first, step)
        slopes(data, span, trial.parameters, block)
        for j in range(LINEAR, PARAMETERS):
            if not isfinite(dot(block[j], block[j], span.count)):
                take_limits(data, span, trial.parameters, j, block)
        weigh(data, span, WIDTH, block)
        absorb(trial.triangle, block, WIDTH, span)
    trial.noise = 0.0
    for j in range(PARAMETERS):
        size = column_length(trial.triangle, j, 0, j + 1)
        trial.noise += ROUNDOFF * abs(trial.parameters[ORDER[j]]) * size
    trial.norm = column_length(trial.triangle, PARAMETERS, LINEAR, WIDTH)
    trial.gain = column_length(trial.triangle, PARAMETERS, 0, PARAMETERS)
    return isfinite(trial.noise + trial.norm + trial.gain)


def project(data: Data, step: Size, trial: Trial) -> bool:
    """Solve for the linear parameters, and factorise there."""
    if LINEAR:
        change: float[PARAMETERS]
        # Once is enough, unless the old values were so far out that they drowned the data.
        for _ in range(20):
            if not factorise(data, step, trial):
                return False
            back_substitute(trial.triangle, LINEAR, change)
            # The next step can take in a change that barely moves the residual or the Jacobian.
            moved = 0.0
            slight = True
            for j in range(LINEAR):
                moved = hypot(moved, change[j] * trial.triangle[j][j])
                slight = slight and abs(change[j]) <= 0.003 * abs(trial.parameters[ORDER[j]])
            if (slight and moved <= trial.norm) or moved <= 0.01 * trial.norm + 10.0 * trial.noise:
                return True
            for j in range(LINEAR):
                trial.parameters[ORDER[j]] += change[j]
    return factorise(data, step, trial)


def propose(best: Trial, weights: float[PARAMETERS], damping: float, trial: Trial) -> float:
    """Take a damped step from the best trial. Return the norm that the Jacobian predicts."""
    step: float[PARAMETERS]
    for j in range(WIDTH):
        for k in range(WIDTH):
            trial.triangle[j][k] = best.triangle[j][k]
    for j in range(LINEAR, PARAMETERS):
        damp(trial.triangle, j, sqrt(damping) * weights[j])
    back_substitute(trial.triangle, PARAMETERS, step)
    predicted = best.triangle[PARAMETERS][PARAMETERS]
    for j in range(PARAMETERS):
        trial.parameters[ORDER[j]] = best.parameters[ORDER[j]] + step[j]
        left = best.triangle[j][PARAMETERS]
        for k in range(j, PARAMETERS):
            left -= best.triangle[j][k] * step[k]
        predicted = hypot(predicted, left)
    return predicted


def last_step(best: Trial, step: float[PARAMETERS]) -> bool:
    """Find the full step, and say whether it is too small to need a check."""
    back_substitute(best.triangle, PARAMETERS, step)
    for j in range(LINEAR, PARAMETERS):
        if not abs(step[j]) <= 1e-6 * abs(best.parameters[ORDER[j]]):
            return False
    return True


def descend(data: Data, step: Size, iterations: int, rounding: float, best: Trial) -> bool:
    """Improve the best trial on every `step`-th row, and say whether it has reached a minimum."""
    change: float[PARAMETERS]
    weights: float[PARAMETERS]
    # A start that is already near the minimum needs little damping.
    nearness = best.gain / best.norm if best.gain < best.norm else 1.0
    damping = 0.001 * nearness * nearness
    growth = 2.0
    shrinkage = 1.0
    for _ in range(iterations):
        noise = 4.0 * (best.noise + rounding)
        if best.gain <= 1e-10 * best.norm + noise:
            return True
        # Save a pass if, at the present rate, the unchecked last step will finish the job.
        close = shrinkage * best.gain <= 1e-10 * best.norm
        if close and data.rows >= MANY and last_step(best, change):
            return True
        for j in range(LINEAR, PARAMETERS):
            weights[j] = max(weights[j], column_length(best.triangle, j, LINEAR, j + 1))
        trial: Trial
        hoped = best.norm - propose(best, weights, damping, trial)
        quality = 0.0
        if project(data, step, trial):
            blur = noise + 1e-13 * best.norm
            if hoped > blur:
                quality = (best.norm - trial.norm) / hoped
            elif trial.norm <= best.norm + blur and trial.gain < best.gain:
                # Near the minimum the norm is too flat to compare, but the gain still falls.
                quality = 1.0
        if quality > 0.0001:
            centred = 2.0 * min(quality, 1.0) - 1.0
            damping *= max(1.0 - centred * centred * centred, 0.1)
            if abs(quality - 1.0) < 0.01:
                damping *= 0.01
            growth = 2.0
            shrinkage = trial.gain / best.gain
            replace(best, trial)
        elif damping > 1e20:
            break
        else:
            damping = max(damping * growth, 1e-30)
            growth *= 2.0
    # The steps have run out, as they do at a kink or where the formula loses digits. What is
    # left has to be far below a standard error, or below the tenth digit of the response.
    return best.gain <= 1e-4 * best.norm / sqrt(float(data.rows)) + 1e6 * rounding


def polish(best: Trial, converged: bool):
    """Take the last step, or else only that of the linear parameters."""
    step: float[PARAMETERS]
    count = PARAMETERS if converged and last_step(best, step) else LINEAR
    back_substitute(best.triangle, count, step)
    for j in range(count):
        best.parameters[ORDER[j]] += step[j]


def replace(best: Trial, trial: Trial):
    copy_parameters(best.parameters, trial.parameters)
    for j in range(WIDTH):
        for k in range(WIDTH):
            best.triangle[j][k] = trial.triangle[j][k]
    best.norm = trial.norm
    best.gain = trial.gain
    best.noise = trial.noise


def fit_nonlinear(data: Data, start: float[PARAMETERS], iterations: int, fit: Estimate) -> int:
    """Fit from `start`, where NaN stands for a value that the caller did not give."""
    best: Trial
    flat: float[WIDTH, WIDTH]
    fit.rows = data.rows
    fit.absolute = data.absolute
    if data.rows < PARAMETERS:
        return TOO_FEW_ROWS
    status = check_rows(data, False, fit)
    if status != OK:
        return status
    if not choose_start(data, start, best):
        return NO_START
    if not project(data, 1, best):
        status = check_rows(data, True, fit)
        return BAD_START if status == OK else status
    measure_response(data, flat)
    rounding = ROUNDOFF * column_length(flat, 1, 0, 2)
    converged = descend(data, 1, iterations, rounding, best)
    if converged:
        follow_start(data, start, 4.0 * (best.noise + rounding), best)
    polish(best, converged)
    copy_parameters(fit.curve.parameters, best.parameters)
    status = judge(data, best, best.noise + rounding, fit)
    fit.rss = best.norm * best.norm
    unexplained = best.norm / flat[1][1] if independent(flat, 1) else NAN
    fit.r_squared = 1.0 - unexplained * unexplained
    if not converged and status != UNDETERMINED:
        return NO_CONVERGENCE
    if DENOMINATORS:
        if status == OK and has_pole(data, best.parameters):
            return POLE
    return status

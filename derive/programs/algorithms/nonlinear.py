"""Levenberg-Marquardt in the nonlinear parameters, with the linear ones solved at each step.

`values` has the `LINEAR` parameters first, and `ORDER` gives each one's place in the model.
A block has a column of the Jacobian for each, and then the residual. The model supplies:

    load(values)             the parameters, under their own names
    slopes()                 a row of the Jacobian, and the residual
    response()               1 and the left side, in columns 0 and 1
    model(values, point)     the right side
"""

# the least share of a column that has to be its own
DEPENDENT = 1e-5 if SINGLE else 1e-13


class Trial:
    """Values of the parameters, with R of the QR factorisation of the Jacobian and residual.

    `norm` is the residual's length, `gain` that of what a full step removes, `noise` of rounding.
    A column depends on those before it unless its diagonal entry is above its `floor`.
    """

    values: float[TERMS]
    R: float[WIDTH, WIDTH]
    floor: float[TERMS]
    norm: float
    gain: float
    noise: float
    converged: bool


def copy(target: float[TERMS], source: float[TERMS]):
    for j in range(TERMS):
        target[j] = source[j]


def safe_length(column: float[BLOCK], span: Span) -> float:
    """Safe where the squares leave the range of doubles."""
    squares = dot(column, column, span)
    if squares > 1e-280 and squares < 1e280:
        return sqrt(squares)
    scaled: float[BLOCK]
    for i in rows(span):
        scaled[i] = column[i] * (1e-200 if squares > 1.0 else 1e200)
    return sqrt(dot(scaled, scaled, span)) * (1e200 if squares > 1.0 else 1e-200)


@spliced
def reflect(R, width):
    # Householder reflections take these rows into the triangle of those before them.
    for j in each(width - 1):
        diagonal = hypot(R[j][j], column[j] if SINGLE else safe_length(column[j], span)) + TINY
        tau = 1.0 + R[j][j] / diagonal
        for i in rows(span):
            column[j][i] *= 1.0 / (tau * diagonal)
        R[j][j] = diagonal
        for k in each(j + 1, width):
            along = tau * (R[j][k] + dot(column[j], column[k], span))
            for i in rows(span):
                column[k][i] -= along * column[j][i]
            R[j][k] = along - R[j][k]
    for j in each(width - 1, width):
        R[j][j] = hypot(R[j][j], column[j] if SINGLE else safe_length(column[j], span))


@spliced
def absorb(R, width):
    """Take a block into R. NumPy has a `triangle` of its own, and keeps its transpose."""
    weigh(width)
    if NUMPY:
        so_far = triangle(so_far, *(column[j] for j in each(width)))
        for j in each(width):
            for k in each(j, width):
                R[j][k] = so_far[k][j]
    else:
        reflect(R, width)


def quotient(values: float[TERMS], j: int, point: float[PREDICTORS]) -> float:
    """A difference quotient, for a row where a derivative has no value, as with 0 ln 0."""
    moved: float[TERMS]
    copy(moved, values)
    nudge = sqrt(ROUNDOFF) * (values[j] if abs(values[j]) > TINY else 1.0)
    moved[j] += nudge
    return (model(moved, point) - model(values, point)) / nudge


@spliced
def take_limits():
    for j in each(LINEAR, TERMS):
        if not isfinite(dot(column[j], column[j], span)):
            for i, row in rows(span):
                point_of_row()
                column[j][i] = (
                    column[j][i] if isfinite(column[j][i]) else quotient(values, j, point)
                )


def examine(data: Data, step: Size, values: float[TERMS]) -> Trial:
    """The trial of these values on every step-th row. Its norm is infinite if the model fails."""
    trial: Trial
    load(values)
    so_far = None
    for span in blocks(data, step):
        column: float[WIDTH, BLOCK]
        for i, row in rows(span):
            # The model's derivative by each parameter, and then the residual.
            slopes()
        if LIMITS:
            take_limits()
        absorb(trial.R, WIDTH)
    copy(trial.values, values)
    reach: float[TERMS]
    for j in each(TERMS):
        reach[j] = length(trial.R[k][j] for k in each(j + 1))
    for j in each(TERMS):
        trial.floor[j] = DEPENDENT * reach[j] + TINY / DEPENDENT
    trial.noise = ROUNDOFF * sum(abs(values[j]) * reach[j] for j in each(TERMS))
    trial.gain = length(trial.R[k][TERMS] for k in each(TERMS))
    norm = length(trial.R[k][TERMS] for k in each(LINEAR, WIDTH))
    trial.norm = norm if isfinite(norm + trial.gain + trial.noise) else INFINITY
    return trial


@spliced
def back_substitute(R, least, count):
    """Fit the last column by the first `count` columns, leaving out any that is dependent."""
    for j in each(count - 1, -1, -1):
        change[j] = (
            (R[j][TERMS] - sum(R[j][k] * change[k] for k in each(j + 1, count))) / R[j][j]
            if R[j][j] > least[j]
            else 0.0
        )


def project(data: Data, step: Size, values: float[TERMS]) -> Trial:
    """Solve for the linear parameters among these values, and return their trial."""
    trial = examine(data, step, values)
    if LINEAR:
        # Once is enough, unless the old values were so far out that they drowned the data.
        for _ in range(20):
            change: float[TERMS]
            back_substitute(trial.R, trial.floor, LINEAR)
            slight = all(abs(change[j]) <= 0.05 * abs(values[j]) for j in each(LINEAR))
            moved = length(change[j] * trial.R[j][j] for j in each(LINEAR))
            if not moved > (10.0 if slight else 0.01) * trial.norm + 10.0 * trial.noise:
                break
            for j in each(LINEAR):
                values[j] += change[j]
            trial = examine(data, step, values)
    return trial


def propose(
    best: Trial, weight: float[TERMS], damping: float, boost: float, values: float[TERMS]
) -> float:
    """Take a damped step from the best trial. Return the norm that the Jacobian predicts."""
    R: float[WIDTH, WIDTH]
    change: float[TERMS]
    for j in each(TERMS):
        for k in each(j, WIDTH):
            R[j][k] = boost * best.R[j][k] if k == TERMS and j >= LINEAR else best.R[j][k]
    for n in each(LINEAR, TERMS):
        pull: float[WIDTH]
        pull[n] = sqrt(damping) * weight[n]
        for j in each(n, TERMS):
            diagonal = hypot(R[j][j], pull[j]) + TINY
            cosine = R[j][j] / diagonal
            sine = pull[j] / diagonal
            R[j][j] = diagonal
            for k in each(j + 1, WIDTH):
                if j + 1 < TERMS:
                    above = R[j][k]
                    R[j][k] = cosine * above + sine * pull[k]
                    pull[k] = cosine * pull[k] - sine * above
                else:
                    R[j][k] = cosine * R[j][k] + sine * pull[k]
    back_substitute(R, best.floor, TERMS)
    for j in each(TERMS):
        values[j] = best.values[j] + change[j]
    return length(
        best.R[j][TERMS] - sum(best.R[j][k] * change[k] for k in each(j, TERMS))
        for j in each(LINEAR, WIDTH)
    )


def descend(
    data: Data, step: Size, start: float[TERMS], iterations: int, tolerance: float, size: float
) -> Trial:
    """Go downhill on every step-th row, until the gain is this share of the norm."""
    best = project(data, step, start)
    values: float[TERMS]
    weight: float[TERMS]
    # A start that is already near the minimum needs little damping.
    nearness = best.gain / best.norm if best.gain < best.norm else 1.0
    damping = 0.001 * nearness * nearness
    growth = 2.0
    shrinkage = 1.0
    boost = 1.0
    for _ in range(iterations):
        if damping > 1e20 or not isfinite(best.norm):
            break
        noise = 4.0 * (best.noise + ROUNDOFF * size)
        for j in each(LINEAR, TERMS):
            weight[j] = max(weight[j], length(best.R[k][j] for k in each(LINEAR, j + 1)))
        # A last step that is small enough needs no check, which saves a pass over many rows.
        if min(shrinkage * best.gain, best.gain - noise) <= tolerance * best.norm:
            propose(best, weight, 0.0, boost, values)
            slight = (
                1e-3 if SINGLE else 1e-6 if data.rows >= MANY else 5e-11 if RUGGED else tolerance
            )
            moves: float[TERMS]
            for j in each(TERMS):
                moves[j] = abs(values[j] - best.values[j])
            small = all(moves[j] <= slight * abs(values[j]) for j in each(TERMS))
            if small:
                copy(best.values, values)
            best.converged = small or best.gain <= tolerance * best.norm + noise
            if best.converged:
                return best
        hoped = best.norm - propose(best, weight, damping, boost, values)
        trial = project(data, step, values)
        # Near the minimum the norm is too flat to compare, but the gain still falls.
        blur = noise + DEPENDENT * best.norm
        better = trial.norm <= best.norm + blur and trial.gain < best.gain
        quality = (best.norm - trial.norm) / hoped if hoped > blur else 1.0 if better else 0.0
        if quality > 0.0001:
            merit = 2.0 * min(quality, 1.0) - 1.0
            damping *= 0.001 if abs(quality - 1.0) < 0.01 else max(1.0 - merit * merit * merit, 0.1)
            growth = 2.0
            shrinkage = trial.gain / best.gain
            # Near the minimum each step lags by a like share, so the next is made longer.
            lag = sum(trial.R[j][TERMS] * best.R[j][TERMS] for j in each(LINEAR, TERMS)) / (
                sum(best.R[j][TERMS] * best.R[j][TERMS] for j in each(LINEAR, TERMS)) + TINY
            )
            close = best.gain < 0.3 * best.norm and damping < 1e-4 and abs(lag) < 0.7
            boost = min(boost / (1.0 - lag), 1.9) if close else 1.0
            best = trial
        else:
            damping = max(damping * growth, 1e-30)
            growth *= 2.0
            boost = 1.0
    if KINKED and damping > 1e20:
        # A corner is a minimum too, if no step of the one nonlinear parameter leads down.
        best.gain = length(best.R[k][TERMS] for k in each(LINEAR))
        best.converged = best.gain <= tolerance * best.norm
    return best


def fit_nonlinear(data: Data, given: float[PARAMETERS], iterations: int, fit: Estimate) -> int:
    """Fit from the given start, where NaN stands for a value that is to be searched for."""
    fit.rows = data.rows
    fit.absolute = data.absolute
    status = TOO_FEW_ROWS if data.rows < TERMS else check_rows(data, False, fit)
    if status != OK:
        return status
    measure_response()
    best: Trial
    for j in each(TERMS):
        best.values[j] = given[ORDER[j]] if j >= LINEAR or isfinite(given[ORDER[j]]) else 0.0
    searched = not all(isfinite(best.values[j]) for j in each(LINEAR, TERMS))
    tolerance = 1e-5 if SINGLE else 4e-12 if data.rows < MANY else 1e-11 if RUGGED else 2e-11
    if RUGGED:
        if searched and not search(data, size, spread, best.values):
            status = NO_START
    elif searched:
        best = scan(data, tolerance, size, best.values)
    if not SINGLE and data.rows >= 4 * MANY:
        # Steps are cheap on a large sample, and a few digits of its minimum will do.
        rehearsal = descend(data, 1 + data.rows // (2 * MANY), best.values, 20, 0.001, size)
        if rehearsal.converged:
            copy(best.values, rehearsal.values)
    if RUGGED or not best.converged:
        best = descend(data, 1, best.values, iterations, tolerance, size)
    if not isfinite(best.norm):
        if STRICT and check_rows(data, True, fit) != OK:
            return OUTSIDE_DOMAIN
        return NO_START if searched else BAD_START
    # Where the steps run out, what is left has to be far below a standard error.
    settled = (
        best.gain
        <= (0.01 if SINGLE else 1e-4) * best.norm / sqrt(float(data.rows))
        + (30.0 if SINGLE else 1e6) * ROUNDOFF * size
    )
    if TWINS and (best.converged or settled):
        best = plainest(data, given, 4.0 * (best.noise + ROUNDOFF * size), best)
    left = best.norm / spread if spread > DEPENDENT * size else NAN
    fit.r_squared = 1.0 - left * left
    if WAVES and not THOROUGH and searched and not fit.r_squared > 0.3:
        status = NO_START
    if RUGGED and status != OK:
        return status
    status = judge(data, best, best.noise + ROUNDOFF * size, fit)
    if not (best.converged or settled) and status != UNDETERMINED:
        return NO_CONVERGENCE
    return POLE if POLES and status == OK and has_pole(data, best.values) else status

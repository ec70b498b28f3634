"""The start of a nonlinear fit: the caller's values, or else those of a linear form."""


def fit_form(form: int, data: Data, step: Size, parameters: float[PARAMETERS]):
    """Fit a linear form to those rows of a sample that it can use, and go back to parameters."""
    block: float[WIDTH, BLOCK]
    triangle: float[WIDTH, WIDTH]
    coefficients: float[PARAMETERS]
    span = span_from(data, 0, step)
    form_axes(form, data, span, block)
    for i in rows(span):
        total = 0.0
        for j in range(WIDTH):
            total += block[j][i]
        for j in range(WIDTH):
            block[j][i] = block[j][i] if isfinite(total) else 0.0
    absorb(triangle, block, WIDTH, span)
    back_substitute(triangle, PARAMETERS, coefficients)
    form_start(form, coefficients, parameters)


def complete(start: float[PARAMETERS], parameters: float[PARAMETERS]) -> bool:
    """Put the caller's values first, and say whether each nonlinear parameter now has one."""
    for j in range(PARAMETERS):
        k = ORDER[j]
        if isfinite(start[k]):
            parameters[k] = start[k]
        elif not isfinite(parameters[k]):
            if j >= LINEAR:
                return False
            parameters[k] = 1.0
    return True


def rehearse(data: Data, best: Trial):
    """Move the start to the minimum of a large sample, where steps are cheap."""
    trial: Trial
    step = 1 + data.rows // (2 * MANY)
    copy_parameters(trial.parameters, best.parameters)
    # The sample's minimum is not quite that of all the rows, so a few digits of it will do.
    if project(data, step, trial) and descend(data, step, 20, 0.001 * trial.norm, trial):
        copy_parameters(best.parameters, trial.parameters)


def choose_start(data: Data, start: float[PARAMETERS], best: Trial) -> bool:
    """The caller's start, or else the linear form's that fits a sample of the rows best."""
    copy_parameters(best.parameters, start)
    if FORMS:
        if complete(start, best.parameters):
            return True
        # A sample at a second spacing guards against data that repeat at the first.
        for attempt in range(2):
            step = 1 + attempt + data.rows // SAMPLE if data.rows > SAMPLE else 1
            least = INFINITY
            for form in range(FORMS):
                trial: Trial
                fit_form(form, data, step, trial.parameters)
                if complete(start, trial.parameters):
                    norm = trial.norm if factorise(data, step, trial) else INFINITY
                    if norm <= least:
                        least = norm
                        copy_parameters(best.parameters, trial.parameters)
            if least < INFINITY:
                if data.rows >= 4 * MANY:
                    rehearse(data, best)
                return True
    return complete(start, best.parameters)


def try_twin(data: Data, j: int, k: int, noise: float, best: Trial):
    """Swap two parameters, or change the sign of one, if that leaves the curve as it is."""
    twin: Trial
    copy_parameters(twin.parameters, best.parameters)
    twin.parameters[k] = best.parameters[j]
    twin.parameters[j] = -best.parameters[j] if j == k else best.parameters[k]
    if project(data, 1, twin) and twin.norm <= best.norm + 1e-13 * best.norm + noise:
        replace(best, twin)


def follow_start(data: Data, start: float[PARAMETERS], noise: float, best: Trial):
    """Of minima that differ by a symmetry, such as the sign of a width, take the start's."""
    for j in range(LINEAR, PARAMETERS):
        a = ORDER[j]
        if isfinite(start[a]) and start[a] * best.parameters[a] < 0.0:
            try_twin(data, a, a, noise, best)
        for k in range(LINEAR, j):
            b = ORDER[k]
            agreement = (start[a] - start[b]) * (best.parameters[a] - best.parameters[b])
            if isfinite(agreement) and agreement < 0.0:
                try_twin(data, a, b, noise, best)

"""Whether the fitted curve runs off to infinity between two rows.

The model supplies `model(parameters, point)` and `denominator(which, parameters, point)`.
"""


def row_with_sign(data: Data, parameters: float[PARAMETERS], which: int, sign: float) -> Size:
    """The first row at which a denominator has this sign, or -1."""
    point: float[PREDICTORS]
    for first in range(0, data.rows, BLOCK):
        span = span_from(data, first, 1)
        for _, row in rows(span):
            for k in range(PREDICTORS):
                point[k] = data.x[k][row]
            if sign * denominator(which, parameters, point) > 0.0:
                return row
    return -1


def grows_between(
    parameters: float[PARAMETERS], which: int, start: float[PREDICTORS], end: float[PREDICTORS]
) -> bool:
    """Close in on a denominator's zero. At a pole the curve keeps growing; sin(u)/u does not."""
    point: float[PREDICTORS]
    sign = 1.0 if denominator(which, parameters, start) > 0.0 else -1.0
    if sign * denominator(which, parameters, end) > 0.0:
        return False
    low = 0.0
    high = 1.0
    far = max(abs(model(parameters, start)), abs(model(parameters, end)))
    near = 0.0
    for halving in range(32):
        # Off centre, so as not to land on the zero when it lies at a round number.
        share = low + 0.47 * (high - low)
        for k in range(PREDICTORS):
            point[k] = (1.0 - share) * start[k] + share * end[k]
        if sign * denominator(which, parameters, point) > 0.0:
            low = share
        else:
            high = share
        height = abs(model(parameters, point))
        if not isfinite(height):
            return True
        if halving < 16:
            far = max(far, height)
        else:
            near = max(near, height)
    return near > 1.3 * far


def has_pole_in_range(data: Data, parameters: float[PARAMETERS], which: int) -> bool:
    """Walk along the one predictor, since two zeros between neighbouring rows leave no sign."""
    block: float[1, BLOCK]
    start: float[PREDICTORS]
    end: float[PREDICTORS]
    low = data.x[0][0]
    high = low
    for first in range(0, data.rows, BLOCK):
        span = span_from(data, first, 1)
        for i, row in rows(span):
            block[0][i] = data.x[0][row]
        low = min(low, extreme(block[0], span.count, -1.0))
        high = max(high, extreme(block[0], span.count, 1.0))
    end[0] = low
    for k in range(1, SAMPLE):
        start[0] = end[0]
        end[0] = low + (high - low) * k / (SAMPLE - 1)
        if grows_between(parameters, which, start, end):
            return True
    return False


def has_pole(data: Data, parameters: float[PARAMETERS]) -> bool:
    start: float[PREDICTORS]
    end: float[PREDICTORS]
    for which in range(DENOMINATORS):
        negative = row_with_sign(data, parameters, which, -1.0)
        positive = row_with_sign(data, parameters, which, 1.0) if negative >= 0 else -1
        if positive >= 0:
            for k in range(PREDICTORS):
                start[k] = data.x[k][negative]
                end[k] = data.x[k][positive]
            if grows_between(parameters, which, start, end):
                return True
        if CURVED_DENOMINATOR:
            if has_pole_in_range(data, parameters, which):
                return True
    return False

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
    data: Data, parameters: float[PARAMETERS], which: int, negative: Size, positive: Size
) -> bool:
    """Close in on a denominator's zero. At a pole the curve keeps growing; sin(u)/u does not."""
    point: float[PREDICTORS]
    low = 0.0
    high = 1.0
    far = 0.0
    near = 0.0
    for halving in range(32):
        # Off centre, so as not to land on the zero when it lies at a round number.
        share = low + 0.47 * (high - low)
        for k in range(PREDICTORS):
            point[k] = (1.0 - share) * data.x[k][negative] + share * data.x[k][positive]
        if denominator(which, parameters, point) < 0.0:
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
    return near > 4.0 * far


def has_pole(data: Data, parameters: float[PARAMETERS]) -> bool:
    for which in range(DENOMINATORS):
        negative = row_with_sign(data, parameters, which, -1.0)
        positive = row_with_sign(data, parameters, which, 1.0) if negative >= 0 else -1
        if positive >= 0 and grows_between(data, parameters, which, negative, positive):
            return True
    return False

"""Whether the fitted curve runs off to infinity between two rows.

The model supplies `model(values, point)` and `denominator(which, values, point)`. A zero of a
denominator may be `REMOVABLE`, and a `CURVED` one can have two between neighbouring rows.
Otherwise `first_signs()` notes their signs at row 0, and `check_signs()` returns where one differs.
"""


@spliced
def point_of_row():
    point: float[PREDICTORS]
    for k in each(PREDICTORS):
        point[k] = data.x[k][row]


def grows_between(
    values: float[PARAMETERS], which: int, start: float[PREDICTORS], end: float[PREDICTORS]
) -> bool:
    """Close in on a denominator's zero. At a pole the curve keeps growing; sin(u)/u does not."""
    sign = 1.0 if denominator(which, values, start) > 0.0 else -1.0
    if sign * denominator(which, values, end) > 0.0:
        return False
    if not REMOVABLE:
        return True
    point: float[PREDICTORS]
    low = 0.0
    high = 1.0
    far = max(abs(model(values, start)), abs(model(values, end)))
    near = 0.0
    for halving in range(16 if SINGLE else 32):
        # Off centre, so as not to land on the zero when it lies at a round number.
        share = low + 0.47 * (high - low)
        for k in each(PREDICTORS):
            point[k] = (1.0 - share) * start[k] + share * end[k]
        if sign * denominator(which, values, point) > 0.0:
            low = share
        else:
            high = share
        height = abs(model(values, point))
        if not isfinite(height):
            return True
        if halving < (8 if SINGLE else 16):
            far = max(far, height)
        else:
            near = max(near, height)
    return near > 1.3 * far


def end_of_range(data: Data, k: int, sign: float) -> float:
    """The value of a predictor that lies furthest to one side."""
    most = -INFINITY
    for span in blocks(data, 1):
        column: float[BLOCK]
        for i, row in rows(span):
            column[i] = data.x[k][row]
        most = max(most, sign * (column if BLOCK == 1 else extreme(column, span, sign)))
    return sign * most


@rowwise
def row_beyond(data: Data, values: float[PARAMETERS], which: int) -> Size:
    """The first row at which a denominator has changed its sign, or else row 0."""
    start: float[PREDICTORS]
    for k in each(PREDICTORS):
        start[k] = data.x[k][0]
    sign = 1.0 if denominator(which, values, start) > 0.0 else -1.0
    for span in blocks(data, 1):
        for i, row in rows(span):
            point_of_row()
            if sign * denominator(which, values, point) < 0.0:
                return row
    return 0


@rowwise
def has_pole(data: Data, values: float[PARAMETERS]) -> bool:
    """Whether the curve runs off to infinity inside the data."""
    if not (REMOVABLE or CURVED):
        load(values)
        sign: float[DENOMINATORS]
        first_signs()
        for span in blocks(data, 1):
            for i, row in rows(span):
                check_signs()
        return False
    start: float[PREDICTORS]
    end: float[PREDICTORS]
    for which in range(DENOMINATORS):
        beyond = row_beyond(data, values, which)
        for k in each(PREDICTORS):
            start[k] = data.x[k][0]
            end[k] = data.x[k][beyond]
        if beyond > 0 and grows_between(values, which, start, end):
            return True
        if CURVED:
            low = end_of_range(data, 0, -1.0)
            stride = (end_of_range(data, 0, 1.0) - low) / 255.0
            crossing = crossing_of(values, which, low, stride)
            start[0] = crossing
            end[0] = crossing + stride
            if isfinite(crossing) and grows_between(values, which, start, end):
                return True
    return False


def crossing_of(values: float[PARAMETERS], which: int, low: float, stride: float) -> float:
    """Where a step along the predictor changes a denominator's sign, or NaN."""
    found = NAN
    least = 0.0
    for seed in together(255):
        before: float[PREDICTORS]
        after: float[PREDICTORS]
        before[0] = low + counted(seed) * stride
        after[0] = before[0] + stride
        product = sgn(denominator(which, values, before)) * denominator(which, values, after)
        if product < least:
            least = chosen(product)
            found = chosen(before[0])
    return found

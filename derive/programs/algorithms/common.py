"""What every fit shares: the data, the walk over them in blocks, and the estimate."""

# The number of rows from which a first guess is made.
SAMPLE = 256
# The number of rows from which a pass over them all is worth saving.
MANY = 5000
# The relative error of one rounding.
ROUNDOFF = 1.1102230246251565e-16


class Span:
    """The rows of one block: `count` of them, `step` apart."""

    first: Size
    step: Size
    count: int


class Estimate:
    """What a fit finds. `row` is the row at fault, if the status names one."""

    curve: Curve
    errors: float[PARAMETERS]
    covariance: float[PARAMETERS, PARAMETERS]
    weak: bool[PARAMETERS]
    rss: float
    r_squared: float
    rows: Size
    row: Size
    absolute: bool


def span_from(data: Data, first: Size, step: Size) -> Span:
    left = (data.rows - first + step - 1) // step
    return Span(first, step, int(left) if left < BLOCK else BLOCK)


@formula
def deviation_of(data: Data, given: float) -> float:
    return given if data.absolute else 1.0 / sqrt(given)


def dot(a: Number[BLOCK], b: Number[BLOCK], count: int) -> Number:
    total: Number = 0.0
    for i in range(count):
        total += a[i] * b[i]
    return total


def extreme(column: float[BLOCK], count: int, sign: float) -> float:
    """The entry that lies furthest to one side. Independent lanes allow vector instructions."""
    lanes: float[32]
    most = sign * column[0]
    for k in range(32):
        lanes[k] = most
    for i in range(0, count - 31, 32):
        for k in range(32):
            lanes[k] = lanes[k] if lanes[k] > sign * column[i + k] else sign * column[i + k]
    for k in range(32):
        most = most if most > lanes[k] else lanes[k]
    for i in range(count // 32 * 32, count):
        most = max(most, sign * column[i])
    return sign * most


def length(vector: float[...], count: int) -> float:
    """The Euclidean length of the first `count` entries, safe from overflow."""
    total = 0.0
    for j in range(count):
        total = hypot(total, vector[j])
    return total


def check_rows(data: Data, strict: bool, fit: Estimate) -> int:
    """Find a row that cannot be used. Unless `strict`, a limit of the model may stand in for it."""
    for first in range(0, data.rows, BLOCK):
        span = span_from(data, first, 1)
        for k in range(PREDICTORS):
            for _, row in rows(span):
                if not (isfinite(data.x[k][row]) and isfinite(data.y[row])):
                    fit.row = row
                    return NOT_FINITE
        if data.weighted:
            for _, row in rows(span):
                if not (data.sigma[row] > 0.0 and isfinite(data.sigma[row])):
                    fit.row = row
                    return BAD_SIGMA
        if GUARDED:
            fit.row = outside_domain(data, span, strict)
            if fit.row >= 0:
                return OUTSIDE_DOMAIN
    return OK


def set_errors(root: float[PARAMETERS, TERMS], norm: float, fit: Estimate):
    """From the residuals' norm, and a matrix with root root' = inverse of J'J."""
    freedom = fit.rows - TERMS
    deviation = norm / sqrt(float(freedom)) if freedom > 0 else NAN
    if fit.absolute and isfinite(norm):
        deviation = 1.0
    fit.rss = norm * norm
    for j in range(PARAMETERS):
        fit.errors[j] = deviation * length(root[j], TERMS)
        for k in range(j + 1):
            total = 0.0
            for m in range(TERMS):
                total += (deviation * root[j][m]) * (deviation * root[k][m])
            fit.covariance[j][k] = total
            fit.covariance[k][j] = total

"""What every fit shares: the checks of the rows, their weights, and the estimate.

The model supplies `check_row()`, which returns where a formula has no value, and `stretch()`,
which carries a row's weight `wt` to the response of a linear form.
"""

WIDTH = TERMS + 1
POLES = DENOMINATORS > 0
# the relative error of one rounding
ROUNDOFF = 6e-8 if SINGLE else 1.1e-16
# keeps a divisor from zero
TINY = 1e-35 if SINGLE else 1e-290
# rows that make a table long, so that passes over it are worth saving
MANY = 5000


class Estimate:
    """What a fit finds. `row` is the row at fault, if the status names one."""

    curve: Curve
    ordered: float[PARAMETERS]
    parameters: float[PARAMETERS]
    errors: float[PARAMETERS]
    covariance: float[PARAMETERS, PARAMETERS]
    weak: bool[PARAMETERS]
    rss: float
    r_squared: float
    rows: Size
    row: Size
    absolute: bool
    accurate: bool


def dot(a: float[BLOCK], b: float[BLOCK], span: Span) -> float:
    total = 0.0
    for i in rows(span):
        total += a[i] * b[i]
    return total


def extreme(column: float[BLOCK], span: Span, sign: float) -> float:
    """The entry that lies furthest to one side."""
    most = -INFINITY
    for i in rows(span):
        most = most if most > sign * column[i] else sign * column[i]
    return sign * most


@rowwise
def check_rows(data: Data, strict: bool, fit: Estimate) -> int:
    """Find a row that cannot be used."""
    for span in blocks(data, 1):
        for i, row in rows(span):
            if not (
                all(isfinite(data.x[k][row]) for k in each(PREDICTORS)) and isfinite(data.y[row])
            ):
                fit.row = row
                return NOT_FINITE
        for i, row in rows(span):
            wt = data.weights[row] if data.weighted else 1.0
            if data.weighted and not (wt > 0.0 and isfinite(wt)):
                fit.row = row
                return BAD_SIGMA
        for i, row in rows(span):
            check_row()
    return OK


@spliced
def find_weight():
    wt = 1.0 / data.weights[row] if data.absolute else sqrt(data.weights[row])
    stretch()


@spliced
def weigh(count):
    if data.weighted:
        for i, row in rows(span):
            find_weight()
            for j in each(count):
                column[j][i] = column[j][i] * wt


@spliced
def eliminate(count, dependent, sure):
    """Solve the normal equations `S` of the first `count` columns for the next one.

    A column that depends on those before it gets an infinite pivot, and so drops out. The first
    `sure` columns cannot.
    """
    for j in each(count):
        if not (sure and j < sure):
            S[j][j] = (
                S[j][j]
                if float(S[j][j]) > (dependent * square[j] if j else 0.0) + (0.0 if sure else TINY)
                else INFINITY
            )
        for m in each(j + 1, count):
            share[j][m] = S[j][m] / S[j][j]
            for n in each(m, count + 1):
                S[m][n] -= share[j][m] * S[j][n]
        change[j] = S[j][count] / S[j][j]
        S[count][count] -= change[j] * S[j][count]
    for j in each(count - 1, -1, -1):
        for m in each(j + 1, count):
            change[j] -= share[j][m] * change[m]


@spliced
def set_errors(norm, root):
    """From the residuals' norm, and a matrix with root root' = the inverse of J'J."""
    scale = (
        1.0 if fit.absolute else norm / sqrt(float(fit.rows - TERMS)) if fit.rows > TERMS else NAN
    )
    for j in each(PARAMETERS):
        fit.errors[ORDER[j]] = scale * length(root[j][m] for m in each(TERMS))
    for j in each(PARAMETERS):
        fit.covariance[j][j] = fit.errors[j] * fit.errors[j]
    for j in each(PARAMETERS):
        for k in each(j):
            product = scale * sum(scale * root[j][m] * root[k][m] for m in each(TERMS))
            fit.covariance[ORDER[j]][ORDER[k]] = product
            fit.covariance[ORDER[k]][ORDER[j]] = product
    fit.rss = norm * norm

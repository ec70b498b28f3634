"""Linear least squares by the normal equations, in columns that are centred on the data.

A block has a column for each of the model's `TERMS`, then one for the response, then one for
sigma. With an `INTERCEPT`, column 0 is the constant. The model supplies:

    axes(data, span, origin, block)         the columns listed in `AXES`, less their origins
    PRODUCTS                                (k, a, b): column k is column a times column b
    SHIFTS                                  (j, k, a): the steps that take the origins out again
    way_back(coefficients, root, ...)       the parameters, from the terms' coefficients
"""

WIDTH = TERMS + 1
# The first term that varies.
FIRST = 1 if INTERCEPT else 0


class Curve:
    """The fitted curve, with its coefficients about an origin that lies among the data."""

    parameters: float[PARAMETERS]
    origin: float[WIDTH]
    coefficients: Wide[TERMS]


class Solution:
    """The coefficients about zero, with root root' = inverse of the normal matrix."""

    coefficients: float[TERMS]
    root: float[TERMS, TERMS]
    norm: float
    r_squared: float


def multiply_out(span: Span, block: Number[WIDTH + 1, BLOCK]):
    for k, a, b in PRODUCTS:
        for i in rows(span):
            block[k][i] = block[a][i] * block[b][i]


def add_dots(block: Number[WIDTH + 1, BLOCK], count: int, gram: Number[WIDTH, WIDTH]):
    for j in range(WIDTH):
        for k in range(j, WIDTH):
            gram[j][k] += dot(block[j], block[k], count)


def add_products(
    data: Data, span: Span, block: Number[WIDTH + 1, BLOCK], gram: Number[WIDTH, WIDTH]
):
    """Add the weighted sum of products of each pair of columns to the upper triangle."""
    if data.weighted:
        for j in range(WIDTH):
            for i in rows(span):
                block[j][i] = block[j][i] / block[WIDTH][i]
    add_dots(block, span.count, gram)


def eliminate(gram: Number[WIDTH, WIDTH], mix: Number[WIDTH, WIDTH]) -> bool:
    """Make each column orthogonal to those before it, unless it depends on them.

    Row j of `mix` then combines the columns into the j-th orthogonal one, whose sum of squares
    is on the diagonal of `gram`. The last of them is the residual.
    """
    negligible: float[WIDTH]
    for j in range(WIDTH):
        negligible[j] = 1e-25 * float(gram[j][j])
        mix[j][j] = 1.0
    for j in range(TERMS):
        if not float(gram[j][j]) > negligible[j]:
            return False
        for k in range(j + 1, WIDTH):
            share = gram[j][k] / gram[j][j]
            for m in range(k, WIDTH):
                gram[k][m] -= share * gram[j][m]
            for m in range(j + 1):
                mix[k][m] -= share * mix[j][m]
    return True


def summarise(
    gram: Number[WIDTH, WIDTH], mix: Number[WIDTH, WIDTH], scale: float[WIDTH], solution: Solution
):
    """Read the residual, R squared and the root off the eliminated sums."""
    rss = max(float(gram[TERMS][TERMS]), 0.0)
    explained = 0.0
    for j in range(TERMS):
        norm = sqrt(float(gram[j][j]))
        for k in range(TERMS):
            solution.root[k][j] = float(mix[j][k]) / norm * scale[k]
        if j >= FIRST:
            part = float(gram[j][TERMS]) / norm
            explained += part * part
    solution.norm = sqrt(rss) / scale[TERMS]
    solution.r_squared = explained / (explained + rss) if explained + rss > 0.0 else NAN


def unshift(curve: Curve, solution: Solution):
    """Move the origin to zero. Large terms cancel here, so the coefficients stay wide."""
    coefficients: Wide[TERMS]
    for j in range(TERMS):
        coefficients[j] = curve.coefficients[j]
    if SHIFTS:
        for j, k, a in SHIFTS:
            coefficients[j] -= coefficients[k] * curve.origin[a]
            for m in range(TERMS):
                solution.root[j][m] -= solution.root[k][m] * curve.origin[a]
    for j in range(TERMS):
        solution.coefficients[j] = float(coefficients[j])


def report(solution: Solution, fit: Estimate) -> int:
    """Go from the coefficients to the model's own parameters."""
    root: float[PARAMETERS, TERMS]
    way_back(solution.coefficients, solution.root, fit.curve.parameters, root)
    for j in range(PARAMETERS):
        if not isfinite(fit.curve.parameters[j]):
            return NO_WAY_BACK if FORM else OUT_OF_RANGE
    set_errors(root, solution.norm, fit)
    fit.r_squared = solution.r_squared
    return OK


def fit_linear(data: Data, fit: Estimate) -> int:
    """Fit quickly where that is accurate, and precisely where it is not."""
    solution: Solution
    fit.rows = data.rows
    fit.absolute = data.absolute
    if data.rows < TERMS:
        return TOO_FEW_ROWS
    if COMPUTED_AXES:
        status = check_rows(data, True, fit)
    else:
        # A value that is not finite spoils the sums, so only sigma has to be checked first.
        status = check_rows(data, True, fit) if data.weighted else OK
    if status == OK and not solve_quickly(data, fit.curve, solution):
        sums: Sums
        status = check_rows(data, True, fit)
        if status == OK:
            precise_sums(data, sums)
            status = solve_precisely(sums, fit.curve, solution)
    if status == OK:
        status = report(solution, fit)
    if DENOMINATORS:
        if status == OK and has_pole(data, fit.curve.parameters):
            return POLE
    return status

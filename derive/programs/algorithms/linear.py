"""Linear least squares by the normal equations, about an origin among the data, and refined.

A block has a column for each of the model's `TERMS`, then one for the response. With an
`INTERCEPT`, column 0 is the constant. The model supplies:

    columns(), exact_columns()   the columns listed in `FEATURES`, and the response, less the origin
    first_origin()               an origin at the middle row
    PRODUCTS                     (k, a, b): column k is column a times column b
    SHIFTS                       (j, k, a): the steps that take the origin out again
    closed_form()                a comment with the formula that `eliminate` is proved to equal
    way_back()                   the parameters and their errors' root, from those of the `values`

A model is `PRECISE` if its terms can cancel one another, so that it may need double-double.
Any other in doubles has the `refine` of `line`.
"""

FIRST = 1 if INTERCEPT else 0
Fine = "float" if SINGLE else "Wide"


class Curve:
    """The fitted curve, about an origin among the data."""

    origin: float[WIDTH]
    coefficient: float[TERMS]
    tail: float[TERMS]


@spliced
def multiply_out(columns):
    for k, a, b in PRODUCTS:
        columns[k] = columns[a] * columns[b]


@spliced
def invert():
    """`root`, with root root' = the inverse of the normal matrix."""
    for m in each(TERMS):
        root[m][m] = 1.0 / sqrt(float(S[m][m]))
        for j in each(m - 1, -1, -1):
            for k in each(j + 1, m + 1):
                root[j][m] -= share[j][k] * root[k][m]


@spliced
def explain(coefficients):
    rss = max(float(S[TERMS][TERMS]), 0.0)
    part: float[TERMS]
    for j in each(FIRST, TERMS - 1):
        total = coefficients[j]
        for k in each(j + 1, TERMS):
            total += share[j][k] * coefficients[k]
        part[j] = float(total)
    part[TERMS - 1] = float(coefficients[TERMS - 1])
    explained = sum(part[j] * float(S[j][j]) * part[j] for j in each(FIRST, TERMS))
    fit.r_squared = explained / (explained + rss) if explained + rss > 0.0 else NAN


@spliced
def shift_root():
    for j, k, a in SHIFTS:
        for m in each(TERMS):
            root[j][m] -= root[k][m] * curve.origin[a]


@spliced
def report(norm):
    carried: float[PARAMETERS, TERMS]
    way_back()
    set_errors(norm, carried)


@spliced
def require_pivots():
    if not isfinite(sum(float(S[j][j]) for j in each(TERMS))):
        return UNDETERMINED


@spliced
def conclude():
    return (
        OK
        if isfinite(sum(fit.parameters[j] for j in each(PARAMETERS)))
        else NO_WAY_BACK
        if FORM
        else OUT_OF_RANGE
    )


@spliced
def add_up():
    for span in blocks(data, 1 if SINGLE else step):
        column: float[WIDTH, BLOCK]
        for i, row in rows(span):
            columns()
            for k, a, b in PRODUCTS:
                column[k][i] = column[a][i] * column[b][i]
            for j in each(FIRST, TERMS):
                column[TERMS][i] = column[TERMS][i] - curve.coefficient[j] * column[j][i]
        if not SINGLE and FIRST < TERMS and finely:
            for i, row in rows(span):
                fine: Wide[WIDTH]
                exact_columns()
                multiply_out(fine)
                for j in each(FIRST, TERMS - 1):
                    fine[TERMS] = wide_less(fine[TERMS], fine[j], curve.coefficient[j])
                column[TERMS][i] = less(fine[TERMS], fine[TERMS - 1], curve.coefficient[TERMS - 1])
        weigh(WIDTH)
        for j in each(WIDTH):
            for k in each(j, WIDTH):
                S[j][k] += dot(column[j], column[k], span)


@spliced
def take_origin_out():
    whole: Fine[TERMS]
    values: float[TERMS]
    for j in each(TERMS):
        whole[j] = (
            curve.coefficient[j] + change[j]
            if SINGLE
            else exact_sum(curve.coefficient[j], change[j])
        )
    for j in each(TERMS):
        curve.coefficient[j] = float(whole[j])
    for j, k, a in SHIFTS:
        whole[j] -= whole[k] * curve.origin[a]
    for j in each(TERMS):
        values[j] = float(whole[j])
    shift_root()


@spliced
def judge_rounding():
    # Rounding in the residuals and in the sums has to leave 13 digits, or 11 of many rows.
    rounded = (1e-7 if finely else 1.0) * ROUNDOFF * size
    summed = 2.0 * ROUNDOFF * condition * sqrt(square[TERMS]) if step == 1 else 0.0
    noise = (rounded + summed) * (1e11 * sqrt(float(step)) if data.rows >= MANY else 1e13)
    sound = condition < 1e5 and rounded * norm + summed * sqrt(square[TERMS]) <= 1e-10 * rss
    error: float[TERMS]
    for j in each(TERMS):
        error[j] = noise * length(root[j][m] for m in each(TERMS))
    fit.accurate = sound and all(error[j] <= abs(values[j]) for j in each(TERMS))


@spliced
def move_origin():
    # The origin moves to the mean, where the next pass loses least. The move is taken as rounded.
    move: float[WIDTH]
    for a in FEATURES:
        move[a] = curve.origin[a] + share[0][a] - curve.origin[a]
        curve.origin[a] += share[0][a]
    for j, k, a in SHIFTS:
        curve.coefficient[j] += curve.coefficient[k] * move[a]


def refine(data: Data, step: Size, finely: bool, curve: Curve, fit: Estimate) -> int:
    """Fit what the curve leaves of the rows, and add that change to the curve."""
    S: float[WIDTH, WIDTH]
    add_up()
    square: float[WIDTH]
    share: float[WIDTH, WIDTH]
    change: float[TERMS]
    root: float[TERMS, TERMS]
    for j in each(WIDTH):
        square[j] = S[j][j]
    closed_form()
    eliminate(TERMS, 1e-5 if SINGLE else 1e-13, 0)
    invert()
    condition = sum(
        square[j] * sum(root[j][m] * root[j][m] for m in each(j, TERMS)) for j in each(TERMS)
    )
    take_origin_out()
    explain(curve.coefficient)
    norm = sqrt(rss)
    report(norm)
    size = sum(abs(curve.coefficient[j]) * sqrt(square[j]) for j in each(FIRST, TERMS))
    if PRECISE and COMPUTED and INTERCEPT:
        # A column that is a formula was rounded before its origin was taken off.
        size += sqrt(square[0]) * (
            abs(curve.coefficient[0])
            + sum(abs(curve.origin[a] * curve.coefficient[a]) for a in FEATURES)
        )
    if not SINGLE:
        judge_rounding()
    if SHIFTS:
        move_origin()
    # Squares near the ends of the range have lost digits.
    if SINGLE:
        extent = sum(abs(curve.coefficient[j]) / root[j][j] for j in each(TERMS))
    else:
        extent = size + abs(curve.coefficient[0]) * sqrt(square[0]) if INTERCEPT else size
    if not isfinite(sum(square[j] for j in each(WIDTH))) or (
        extent > 0.0 and extent < (1e-14 if SINGLE else 1e-130)
    ):
        return OUT_OF_RANGE
    require_pivots()
    conclude()


def fit_linear(data: Data, fit: Estimate) -> int:
    """Start from one row, and refine the curve until it is accurate."""
    fit.rows = data.rows
    fit.absolute = data.absolute
    if SINGLE or COMPUTED:
        status = check_rows(data, True, fit)
    else:
        # A value that is not finite spoils the sums, so it need not be looked for until then.
        status = check_rows(data, True, fit) if data.weighted else OK
    if status != OK or data.rows < TERMS:
        return TOO_FEW_ROWS if data.rows < TERMS else status
    first_origin()
    if SINGLE:
        for _ in range(3):
            status = refine(data, 1, False, fit.curve, fit)
    else:
        # Of many rows a sample goes first. A step prime to 30 seldom keeps time with the design.
        step = 31 + data.rows // 7680 * 30 if data.rows >= MANY else 1
        for turn in range(3 if PRECISE else 4):
            finely = turn > 0 and not fit.accurate
            status = refine(data, step, finely, fit.curve, fit)
            if status == OUT_OF_RANGE or (status == OK and fit.accurate and step == 1):
                break
            step = 1
    if not (SINGLE or COMPUTED) and status == OUT_OF_RANGE and check_rows(data, True, fit) != OK:
        return NOT_FINITE
    if PRECISE and not (status == OK and fit.accurate):
        sums: Sums
        precise_sums(data, sums)
        status = solve_precisely(sums, fit.curve, fit)
    if POLES and status == OK and has_pole(data, fit.parameters):
        return POLE
    return status

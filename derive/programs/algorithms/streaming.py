"""The linear fit in one pass: sums that can be updated and merged in any order."""


def add_sums(part: Sums, origin: float[WIDTH], unit: float[WIDTH], gram: Wide[WIDTH, WIDTH]):
    """Add a part's sums to `gram`, after moving them from its own frame to this one."""
    own_origin: float[WIDTH]
    own_unit: float[WIDTH]
    moved: Wide[WIDTH, WIDTH]
    frame(part, own_origin, own_unit)
    for j in range(WIDTH):
        for k in range(j, WIDTH):
            rescaled = wide_scale(part.gram[j][k], unit[j] / own_unit[j])
            moved[j][k] = wide_scale(rescaled, unit[k] / own_unit[k])
            moved[k][j] = moved[j][k]
    if INTERCEPT:
        # Each step adds a multiple of column j to column k.
        for j, k, a in MOVES:
            distance = wide_scale(exact_sum(own_origin[a], -origin[a]), unit[k] / unit[j])
            for m in range(WIDTH):
                moved[k][m] += distance * moved[j][m]
            for m in range(WIDTH):
                moved[m][k] += distance * moved[m][j]
    for j in range(WIDTH):
        for k in range(j, WIDTH):
            gram[j][k] += moved[j][k]


def copy_sums(sums: Sums, source: Sums):
    sums.rows = source.rows
    sums.absolute = source.absolute
    sums.heaviest = source.heaviest
    for j in AXES:
        sums.low[j] = source.low[j]
        sums.high[j] = source.high[j]
    for j in range(WIDTH):
        for k in range(j, WIDTH):
            sums.gram[j][k] = source.gram[j][k]


def merge_sums(sums: Sums, other: Sums):
    """Take the other's rows into the sums."""
    if sums.rows == 0:
        copy_sums(sums, other)
    elif other.rows > 0:
        both: Sums
        origin: float[WIDTH]
        unit: float[WIDTH]
        both.rows = sums.rows + other.rows
        both.absolute = sums.absolute and other.absolute
        both.heaviest = max(sums.heaviest, other.heaviest)
        for j in AXES:
            both.low[j] = min(sums.low[j], other.low[j])
            both.high[j] = max(sums.high[j], other.high[j])
        frame(both, origin, unit)
        add_sums(sums, origin, unit, both.gram)
        add_sums(other, origin, unit, both.gram)
        copy_sums(sums, both)


def update_sums(sums: Sums, data: Data, fit: Estimate) -> int:
    """Take in more rows, or none of them if one cannot be used."""
    status = check_rows(data, True, fit)
    if status == OK and data.rows > 0:
        part: Sums
        precise_sums(data, part)
        merge_sums(sums, part)
    return status


def fit_sums(sums: Sums, fit: Estimate) -> int:
    """The fit to the rows so far."""
    fit.rows = sums.rows
    fit.absolute = sums.absolute
    return TOO_FEW_ROWS if sums.rows < TERMS else solve_precisely(sums, fit.curve, fit)

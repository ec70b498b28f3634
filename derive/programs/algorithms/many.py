"""Many data sets at once: damped Gauss-Newton steps on the normal equations, one set a lane.

A set that does not settle, or that leaves any doubt, is left to the fit for a single set.
`values` are in the model's own order. The model supplies:

    lane_slopes()    a row of the Jacobian, the residual, and each denominator's `sign`
    hoist_from_rows(), hoist_from_lanes()    its parts of the parameters, or data, alone
    restore_factors()    `scale_sums` by each factor that `lane_slopes` leaves out
    lane_basis()     a row of the linear parameters' columns, and what they have to fit
    tabulate()       put a guess into `table`
    TURNS            for each parameter, the turn after which its sign is changed, or -1
    OFFSET           whether what the linear parameters have to fit depends on the guess
    SIZED            the nonlinear parameters that have to stand clear of zero
"""

SIDES = PARAMETERS + 1
# a set that needs more is fitted on its own
STEPS = 25


class Group:
    """Where each lane stands. Its `state` is 0 while it moves, 1 if it is done, and 2 in doubt."""

    trial: float[PARAMETERS, LANES]
    best: float[PARAMETERS, LANES]
    inverse: float[PARAMETERS, PARAMETERS, LANES]
    least: float[LANES]
    ceiling: float[LANES]
    damping: float[LANES]
    state: float[LANES]
    shared: float[SHARED, LONGEST]


@spliced
def add_row(count):
    if NUMPY and sets.weighted:
        for j in each(count):
            column[j] = column[j] * sets.weights[row][lane]
    for j in each(count):
        for k in each(j, count):
            sums[j][k][lane] += column[j] * column[k]


@spliced
def scale_sums(column, factor):
    for j in each(column + 1):
        sums[j][column][lane] *= factor
    for k in each(column, SIDES):
        sums[column][k][lane] *= factor


@spliced
def read_sums(count):
    for j in each(count):
        for k in each(j, count):
            S[j][k] = sums[j][k][lane]
        square[j] = S[j][j]


@unrolled
def scan_lanes(data: Data, sets: Sets, batch: int, group: Group):
    """Move each lane to the best of a batch of guesses, if that beats its best so far."""
    table: float[TERMS, GUESSES]
    kept: float[TERMS]
    positive = batch % 2 == (0 if RUGGED else 1)
    for j in each(LINEAR, TERMS):
        kept[j] = NAN
    for seed in together(1 + batch * GUESSES, 1 + (batch + 1) * GUESSES):
        guess()
        tabulate()
    for tried in among(GUESSES):
        sums: float[SIFTED, SIFTED, LANES]
        for row in across(sets.rows):
            for lane in lanes():
                column: float[SIFTED]
                lane_basis()
                add_row(SIFTED)
        for lane in lanes():
            S: float[SIFTED, SIFTED]
            square: float[SIFTED]
            share: float[SIFTED, SIFTED]
            change: float[SIFTED]
            read_sums(SIFTED)
            eliminate(LINEAR, 1e-10, 0)
            misfit = S[LINEAR][LINEAR]
            pick = lowest_of(misfit)
            lower = picked(misfit, pick) < group.least[lane]
            group.least[lane] = picked(misfit, pick) if lower else group.least[lane]
            for j in each(TERMS):
                group.trial[ORDER[j]][lane] = (
                    picked(change[j] if j < LINEAR else table[j][tried], pick)
                    if lower
                    else group.trial[ORDER[j]][lane]
                )
            if RUGGED:
                # Among several valleys, trust only one that is far below the worst guess.
                half = 0.5 * (highest_of(misfit) if NUMPY else misfit)
                group.ceiling[lane] = half if half > group.ceiling[lane] else group.ceiling[lane]


@spliced
def make_ready(damping):
    for lane in lanes():
        group.least[lane] = INFINITY
        group.damping[lane] = damping if ITERATES else 0.0
        group.state[lane] = 0.0
        for j in each(PARAMETERS):
            if SEARCHED[j] == 0:
                value = group.trial[j][lane]
                group.trial[j][lane] = value if isfinite(value) else 0.0


@unrolled
def race(sets: Sets, turned: bool, record: float[LANES], group: Group):
    """Go down until each lane has settled, or has no hope of beating its record."""
    make_ready(0.03)
    for step in range(STEPS):
        advance(sets, turned and step == 0, group)
        hopes = 0.0
        for lane in lanes():
            near = step < 3 or group.least[lane] < (30.0 if step < 9 else 2.0) * record[lane]
            hopes += 1.0 if near and group.state[lane] == 0.0 else 0.0
        if (total_of(hopes) if NUMPY else hopes) == 0.0:
            break
    for lane in lanes():
        # A valley that may be the lowest, and whose floor was not reached, leaves doubt.
        unsure = group.state[lane] == 0.0 and group.least[lane] < 2.0 * record[lane]
        group.ceiling[lane] = 0.0 if unsure else group.ceiling[lane]


@unrolled
def try_signs(sets: Sets, group: Group):
    """Go down, then again with each sign turned that may matter. If that helps, turn them anew."""
    lowest: float[PARAMETERS, LANES]
    record: float[LANES]
    wins = 0.0
    for lane in lanes():
        record[lane] = INFINITY
    for turn in range(2 * FLIPS + 1):
        race(sets, turn > 0, record, group)
        for lane in lanes():
            lower = group.least[lane] < 0.999 * record[lane]
            wins += 1.0 if lower and turn > 0 else 0.0
            record[lane] = group.least[lane] if lower else record[lane]
            for j in each(PARAMETERS):
                lowest[j][lane] = group.best[j][lane] if lower else lowest[j][lane]
        last = turn == 2 * FLIPS or (turn == FLIPS and (total_of(wins) if NUMPY else wins) == 0.0)
        for lane in lanes():
            for j in each(PARAMETERS):
                sign = -1.0 if TURNS[j] == turn % FLIPS and not last else 1.0
                group.trial[j][lane] = sign * lowest[j][lane]
        if last:
            break


def start_lanes(data: Data, sets: Sets, started: bool, group: Group):
    """Make the lanes ready, and find values for them unless they have been `started`."""
    if SHARED:
        for row in across(sets.rows):
            hoist_from_lanes()
    for lane in lanes():
        group.least[lane] = INFINITY
        group.ceiling[lane] = 0.0 if SCANS and RUGGED and not started else INFINITY
    if SCANS and not started:
        for batch in range(SCANS):
            scan_lanes(data, widened(sets) if NUMPY else sets, batch, group)
        if FLIPS:
            try_signs(sets, group)
    make_ready(0.0 if SCANS and FLIPS and not started else 0.03)


@spliced
def invert_lane():
    mix: float[PARAMETERS, PARAMETERS]
    for m in each(PARAMETERS):
        mix[m][m] = 1.0
        for j in each(m - 1, -1, -1):
            mix[j][m] = -sum(share[j][k] * mix[k][m] for k in each(j + 1, m + 1))
    for j in each(PARAMETERS):
        for k in each(j, PARAMETERS):
            inverse[j][k] = sum(mix[j][m] * mix[k][m] / S[m][m] for m in each(k, PARAMETERS))
            if NUMPY:
                group.inverse[j][k][lane] = inverse[j][k]
                if j < k:
                    group.inverse[k][j][lane] = inverse[j][k]


@spliced
def judge_lane():
    inverse: float[PARAMETERS, PARAMETERS]
    invert_lane()
    sound = (
        isfinite(sum(S[j][j] for j in each(PARAMETERS)))
        and rss < group.ceiling[lane]
        and rss + noise > 1e-250
    )
    if ITERATES:
        variance = rss / float(sets.rows - PARAMETERS) + noise
        doubt: float[PARAMETERS]
        for j in each(PARAMETERS):
            doubt[j] = variance * inverse[j][j] / (value[j] * value[j])
        sound = (
            sound
            and all(doubt[j] < 4.0 for j in SIZED)
            and any(doubt[j] < 0.25 for j in each(PARAMETERS))
        )
    for j in each(DENOMINATORS):
        sound = sound and abs(signs[j][lane]) == float(sets.rows)


@unrolled
def advance(sets: Sets, linear: bool, group: Group):
    """One step in each lane, or in its `linear` parameters. One that went uphill is cut short."""
    sums: float[SIDES, SIDES, LANES]
    signs: float[DENOMINATORS, LANES]
    hoist_from_rows()
    for row in across(sets.rows):
        for lane in lanes():
            column: float[SIDES]
            lane_slopes()
            add_row(SIDES)
    for lane in lanes():
        S: float[SIDES, SIDES]
        square: float[SIDES]
        share: float[SIDES, SIDES]
        change: float[PARAMETERS]
        value: float[PARAMETERS]
        restore_factors()
        read_sums(SIDES)
        for j in each(PARAMETERS):
            value[j] = group.trial[j][lane]
        rss = square[PARAMETERS]
        noise = 1e-29 * sum(value[j] * value[j] * square[j] for j in each(PARAMETERS))
        least = group.least[lane]
        better = rss <= least + 1e-12 * least + noise
        damping = group.damping[lane]
        damping = (0.1 * damping if damping > 0.001 else 0.0) if better else 4.0 * damping + 0.1
        for j in each(PARAMETERS):
            S[j][j] = square[j] * (INFINITY if linear and SEARCHED[j] == 1 else 1.0 + damping)
        eliminate(PARAMETERS, 1e-9, 0)
        gain = sum(change[j] * sums[j][PARAMETERS][lane] for j in each(PARAMETERS))
        settled = better and damping == 0.0 and gain <= 1e-8 * rss + noise
        judge_lane()
        moving = group.state[lane] == 0.0
        state = (1.0 if sound else 2.0) if settled else 0.0 if better or isfinite(least) else 2.0
        group.state[lane] = state if moving else group.state[lane]
        group.least[lane] = rss if better else least
        group.damping[lane] = damping
        for j in each(PARAMETERS):
            base = value[j] if better else group.best[j][lane]
            moved = base + (change[j] if better else 0.3 * (value[j] - base))
            group.best[j][lane] = base
            group.trial[j][lane] = (
                (copysign(moved, base) if MIRRORED[j] == 1 else moved) if moving else value[j]
            )

"""The search for a start: of many guesses at the nonlinear parameters, the best go downhill.

The model supplies:

    guess()       guess number `seed` at each nonlinear parameter that has no value in `kept`
    choose()      put the chosen guess into `values`
    basis()       a row of the linear parameters' columns, and what they have to fit
    aliased()     for a model with `WAVES`: whether one turns too fast for the rows
    SOURCES       in rows of `TERMS`: whose best value a round keeps for each, or -1 for a guess.
                  `TERMS` more asks for a guess near that value, and twice that for its negative
    SPLITS, FLIPS    whether any round is of the first kind, and how many are of the second
    ALIKE         pairs of linear parameters that scale terms which can be split
    SIGNS, SWAPS, PHASES    changes of the parameters that may leave the curve as it is

A model is `RUGGED` unless one scan of a single parameter is enough to find its lowest valley.
"""

SIFTED = LINEAR + 1
PAIR = 2
INTRICATE = TERMS > LINEAR + 2
FEW = RUGGED and not (INTRICATE or WAVES)


@remembered
def draw(nth: int, prime: float) -> float:
    """Numbers that cover 0 to 1 evenly as nth counts up, and unlike those of another prime."""
    turns = counted(nth) * sqrt(prime)
    return turns - quiet_floor(turns)


@remembered
def about(nth: int, prime: float, decades: float) -> float:
    """A number of either sign, most often within so many decades of 1."""
    u = 4.0 * draw(nth, prime) - 2.0
    z = abs(u) - 1.0
    return quiet_sgn(u) * quiet_exp(decades * z * (2.5 + 3.5 * z * z))


def unless(kept: float, guessed: float) -> float:
    """The guess, unless there is a value to keep."""
    return real(kept) if isfinite(kept) else guessed


def towards(kept: float, guessed: float, nth: int, prime: float) -> float:
    """Part of the way from a value, if there is one, to a guess. Most often it is a small part."""
    share = draw(nth, prime)
    return kept + share * share * (guessed - kept) if isfinite(kept) else guessed


def any_row(data: Data, nth: int, prime: float) -> Size:
    return index(draw(nth, prime) * (float(data.rows) - 0.01))


@spliced
def find_ends():
    if WAVES:
        low: float[PREDICTORS]
        high: float[PREDICTORS]
        for k in each(PREDICTORS):
            low[k] = end_of_range(data, k, -1.0)
            high[k] = end_of_range(data, k, 1.0)
        # Beyond half a turn a row, the rows cannot tell frequencies apart.
        fastest = PI * float((data.rows - 1) // step)


@rowwise
def sift(
    data: Data,
    step: Size,
    batch: int,
    bold: bool,
    unit: float,
    kept: float[TERMS],
    values: float[TERMS],
):
    """Find the best of a batch of guesses, each with its linear parameters solved for."""
    least = INFINITY
    positive = batch % 2 == (0 if RUGGED else 1)
    find_ends()
    for seed in together(1 + batch * GUESSES, 1 + (batch + 1) * GUESSES):
        guess()
        S: float[SIFTED, SIFTED]
        square: float[SIFTED]
        share: float[SIFTED, SIFTED]
        change: float[SIFTED]
        for span in blocks(data, step):
            column: float[SIFTED, BLOCK]
            for i, row in rows(span):
                basis()
            weigh(SIFTED)
            for j in each(SIFTED):
                for k in each(j, SIFTED):
                    S[j][k] += (
                        dots(column[j], column[k]) if NUMPY else dot(column[j], column[k], span)
                    )
        for j in each(LINEAR):
            square[j] = S[j][j]
        eliminate(LINEAR, 1e-4 if SINGLE else 1e-10, 0)
        for j, k in ALIKE:
            # A wide peak that a negative one trims is a deep valley, and seldom the right one.
            trimmed = positive and change[j] * change[k] < 0.0
            S[LINEAR][LINEAR] = INFINITY if trimmed else S[LINEAR][LINEAR]
        if FEW and bold:
            # The best guesses keep leading to one broad valley, so take any that has a value.
            S[LINEAR][LINEAR] = draw(seed, 6.0) if isfinite(S[LINEAR][LINEAR]) else INFINITY
        if S[LINEAR][LINEAR] < (INFINITY if NUMPY else least):
            least = chosen(S[LINEAR][LINEAR])
            for j in each(LINEAR):
                values[j] = chosen(change[j] / unit)
            choose()


def attempt(
    data: Data, step: Size, batch: int, bold: bool, size: float, kept: float[TERMS]
) -> Trial:
    """Go downhill from the best of a batch of guesses."""
    values: float[TERMS]
    for j in each(TERMS):
        values[j] = NAN
    sift(data, step, batch, bold, 1.0 / size if size > TINY else 1.0, kept, values)
    trial = descend(data, step, values, 40, 0.001, size)
    if POLES and not THOROUGH and isfinite(trial.norm) and has_pole(data, trial.values):
        trial.norm = 1.4 * trial.norm
    if INTRICATE and SMOOTH and not trial.converged:
        # A term can narrow to a spike on one row, which gains a little and has no minimum.
        trial.norm = trial.norm * (1.0 + 5.0 * float(step) / float(data.rows))
    if WAVES:
        find_ends()
        load(trial.values)
        aliased()
    return trial


def search(data: Data, size: float, spread: float, start: float[TERMS]) -> bool:
    """Fill in the start's missing values, and say whether its valley was found more than once.

    As a rule, a curve with a pole inside the data has to fit much better than any without.
    """
    step = 1 + data.rows // SAMPLE
    kept: float[TERMS]
    best: Trial
    second: Trial
    best.norm = INFINITY
    second.norm = INFINITY
    idle = 0
    hits = 0
    for batch in range(20 * PATIENCE):
        plan = batch // 2 % PLANS if best.norm < INFINITY and not (FEW and hits > 5) else 0
        for j in each(LINEAR, TERMS):
            source = SOURCES[plan * TERMS + j]
            kept[j] = start[j] if source < 0 or isfinite(start[j]) else best.values[source % TERMS]
            if FLIPS:
                kept[j] = -kept[j] if source >= 2 * TERMS and not isfinite(start[j]) else kept[j]
        trial = attempt(data, step, batch, hits > 5, size, kept)
        blur = 1e-5 * trial.norm + 1e3 * ROUNDOFF * size
        idle = 0 if trial.norm + 100.0 * blur < best.norm else idle + 1
        if trial.norm + blur < best.norm:
            second = best
            best = trial
            hits = 1
        elif trial.norm < best.norm + blur:
            hits += 1
        elif trial.norm < second.norm:
            second = trial
        if INTRICATE:
            # A curve that leaves much unexplained may have missed a feature of the data. Where
            # another valley is nearly as low, a term may have been spent on the noise.
            poor = best.norm * sqrt(float(step)) > 0.1 * spread
            rivalled = second.norm < best.norm * (1.0 + 15.0 * float(step) / float(data.rows))
            if idle < 4 * PATIENCE and (poor or rivalled):
                continue
        elif not (WAVES or THOROUGH):
            # With so few parameters, a curve that explains the data and is found at once stands.
            # Not so if its columns are alike, as where it has flattened into a parabola.
            at_once = batch == 2 + 2 * FLIPS and idle == batch and hits > 2
            apart = all(DEPENDENT * best.R[j][j] > 0.1 * best.floor[j] for j in each(LINEAR, TERMS))
            if at_once and apart and best.norm * sqrt(float(step)) < 0.2 * spread:
                break
        if idle >= PATIENCE and hits > 1:
            break
    if step > 1 and second.norm < 1.02 * best.norm:
        # Only more rows can tell which of these two valleys is the lower.
        best = descend(data, 1 + data.rows // (20 * MANY), best.values, 40, 1e-5, size)
        second = descend(data, 1 + data.rows // (20 * MANY), second.values, 40, 1e-5, size)
    for j in each(TERMS):
        start[j] = (
            second.values[j] if second.norm < best.norm else best.values[j] if hits > 0 else NAN
        )
    return hits > (0 if THOROUGH else 1)


def scan(data: Data, tolerance: float, size: float, kept: float[TERMS]) -> Trial:
    """Descend from the best guesses. A curve with a pole in the data has to fit much better."""
    step = 1 + data.rows // SAMPLE
    best: Trial
    values: float[TERMS]
    for batch in range(6):
        sift(data, step, batch, False, 1.0 / size if size > TINY else 1.0, kept, values)
        trial = descend(data, step, values, 40, tolerance if step == 1 else 0.001, size)
        if POLES and has_pole(data, trial.values):
            trial.norm *= 1.4
            trial.converged = False
        best = trial if batch == 0 or trial.norm < best.norm else best
        if trial.converged:
            break
    best.converged = best.converged and step == 1
    return best


def twin(data: Data, best: Trial, noise: float, j: int, a: float, k: int, b: float) -> Trial:
    """The trial with a for parameter j and b for k, if that leaves the curve as it is."""
    values: float[TERMS]
    copy(values, best.values)
    values[k] = b
    values[j] = a
    trial = project(data, 1, values)
    trial.converged = True
    if trial.norm <= best.norm + DEPENDENT * best.norm + noise:
        return trial
    return best


def plainest(data: Data, given: float[PARAMETERS], noise: float, found: Trial) -> Trial:
    """Of minima that differ by a symmetry, take the start's, or else the one that people write."""
    best = found
    for j, k in SIGNS:
        if (given[ORDER[j]] if isfinite(given[ORDER[j]]) else 1.0) * best.values[j] < 0.0:
            best = twin(data, best, noise, j, -best.values[j], k, -best.values[k])
    for j, k in SWAPS:
        if (given[ORDER[j]] - given[ORDER[k]]) * (best.values[j] - best.values[k]) < 0.0:
            best = twin(data, best, noise, j, best.values[k], k, best.values[j])
    for j, k in PHASES:
        phase = best.values[j] + (PI if k < LINEAR and best.values[k] < 0.0 else 0.0)
        phase -= 2.0 * PI * floor(phase / (2.0 * PI) + 0.5)
        if not isfinite(given[ORDER[j]]) and phase != best.values[j]:
            best = twin(data, best, noise, j, phase, j, phase)
    return best

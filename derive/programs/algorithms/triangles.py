"""QR factorisation a block at a time, and what is solved with its triangle."""

WIDTH = PARAMETERS + 1


def column_norm(column: float[BLOCK], count: int) -> float:
    squares = dot(column, column, count)
    if squares > 1e-280 and squares < 1e280:
        return sqrt(squares)
    return length(column, count)


def absorb(triangle: float[WIDTH, WIDTH], block: float[WIDTH, BLOCK], width: int, span: Span):
    """Rotate the first `width` columns of a block into the triangle of the rows before it."""
    for j in range(width):
        below = column_norm(block[j], span.count)
        above = triangle[j][j]
        triangle[j][j] = hypot(above, below)
        if j + 1 < width and below > 1e-300:
            inverse = 1.0 / below
            if below < 1e-20 or below > 1e20:
                # Products with this column could leave the range of doubles.
                for i in rows(span):
                    block[j][i] = inverse * block[j][i]
                inverse = 1.0
            cosine = above / triangle[j][j]
            sine = below / triangle[j][j]
            for k in range(j + 1, width):
                along = inverse * dot(block[j], block[k], span.count)
                change = inverse * (cosine * along - sine * triangle[j][k] - along)
                triangle[j][k] = cosine * triangle[j][k] + sine * along
                for i in rows(span):
                    total = change * block[j][i]
                    total += block[k][i]
                    block[k][i] = total


def damp(triangle: float[WIDTH, WIDTH], column: int, weight: float):
    """Rotate in one more row, which pulls a column's step towards zero."""
    extra: float[WIDTH]
    extra[column] = weight
    for j in range(column, PARAMETERS):
        diagonal = hypot(triangle[j][j], extra[j])
        if diagonal > 0.0:
            cosine = triangle[j][j] / diagonal
            sine = extra[j] / diagonal
            for k in range(j, WIDTH):
                above = triangle[j][k]
                triangle[j][k] = cosine * above + sine * extra[k]
                extra[k] = cosine * extra[k] - sine * above


def column_length(triangle: float[WIDTH, WIDTH], column: int, start: int, stop: int) -> float:
    """The length of a column's entries from row `start` up to row `stop`."""
    total = 0.0
    for j in range(start, stop):
        total = hypot(total, triangle[j][column])
    return total


def independent(triangle: float[WIDTH, WIDTH], column: int) -> bool:
    """Whether a column has more than rounding errors that the columns before it lack."""
    return triangle[column][column] > 1e-300 + 1e-13 * column_length(triangle, column, 0, column)


def back_substitute(triangle: float[WIDTH, WIDTH], count: int, step: float[PARAMETERS]):
    """Fit the last column by the first `count` columns, leaving out any that is dependent."""
    for j in range(count - 1, -1, -1):
        rest = triangle[j][PARAMETERS]
        for k in range(j + 1, count):
            rest -= triangle[j][k] * step[k]
        step[j] = rest / triangle[j][j] if independent(triangle, j) else 0.0


def invert(triangle: float[WIDTH, WIDTH], root: float[PARAMETERS, PARAMETERS]) -> bool:
    """The inverse of the Jacobian's triangle, with its rows in the order of the parameters."""
    for j in range(PARAMETERS - 1, -1, -1):
        if not independent(triangle, j):
            return False
        for m in range(j, PARAMETERS):
            rest = 1.0 if m == j else 0.0
            for k in range(j + 1, m + 1):
                rest -= triangle[j][k] * root[ORDER[k]][m]
            root[ORDER[j]][m] = rest / triangle[j][j]
    return True

"""The independent evaluator, taught matrices: NumPy arrays of fractions, and Gauss's method."""

from fractions import Fraction
from functools import reduce
from itertools import combinations, product

import numpy as np

from derive import terms as t
from tests.oracle import FUNCTIONS, STEP, Undefined, World


def grid(value):
    return value if isinstance(value, np.ndarray) else np.array([[value]], dtype=object)


def plain(value):
    return value[0, 0] if isinstance(value, np.ndarray) and value.size == 1 else value


def eye(size):
    return np.array([[Fraction(i == j) for j in range(size)] for i in range(size)], dtype=object)


def eliminate(matrix):
    """The determinant, and the inverse if there is one."""
    size, det = len(matrix), Fraction(1)
    rows = np.hstack([matrix, eye(size)])
    for k in range(size):
        pivot = next((i for i in range(k, size) if rows[i, k]), None)
        if pivot is None:
            return Fraction(0), None
        rows[[k, pivot]] = rows[[pivot, k]]
        det *= rows[k, k] * (1 if pivot == k else -1)
        rows[k] = rows[k] / rows[k, k]
        for i in set(range(size)) - {k}:
            rows[i] = rows[i] - rows[i, k] * rows[k]
    return det, rows[:, size:]


def inverse(matrix):
    if (found := eliminate(grid(matrix))[1]) is None:
        raise Undefined
    return found


def times(a, b):
    a, b = plain(a), plain(b)
    return a @ b if isinstance(a, np.ndarray) and isinstance(b, np.ndarray) else a * b


def definiteness(matrix):
    """By Sylvester: the principal minors."""
    places = range(len(matrix))
    chosen = (c for k in places for c in combinations(places, k + 1))
    least = min(eliminate(matrix[np.ix_(c, c)])[0] for c in chosen)
    return Fraction(-1 if (matrix != matrix.T).any() or least < 0 else int(least > 0))


OPERATORS = {
    "transpose": np.transpose,
    "trace": np.trace,
    "det": lambda a: eliminate(a)[0],
    "inverse": inverse,
    "matmul": lambda *factors: reduce(np.matmul, factors),
    "inner": lambda a, b: (a * b).sum(),
    "diag": lambda a: eye(len(a)) * a,
    "identity": lambda n: eye(int(plain(n))),
    "ones": lambda r, c: np.full((int(plain(r)), int(plain(c))), Fraction(1)),
    "zeros": lambda r, c: np.full((int(plain(r)), int(plain(c))), Fraction(0)),
    "definiteness": lambda a, b: definiteness(a - b),
}


class MatrixWorld(World):
    def compute(self, term, local):
        return plain(self.array(term, local))

    def array(self, term, local):
        def value(part):
            return self.value(part, local)

        match term:
            case t.Matrix() if term.name in self.definitions:
                return value(self.definitions[term.name].body)
            case t.Matrix():
                height, width = (self.whole(size, local) for size in (term.rows, term.columns))
                keys = self.keys(term, local)
                return np.array([self.cell(key, local) for key in keys]).reshape(height, width)
            case t.Block(rows):
                return np.block([[grid(value(cell)) for cell in row] for row in rows])
            case t.Stack(over, body):
                return np.vstack([grid(self.value(body, row)) for row in self.rows(over, local)])
            case t.Mul(args):
                return reduce(times, map(value, args))
            case t.Div(top, bottom) if t.shape(top):
                return value(top) * value(t.Div(t.ONE, bottom))
            case t.Pow(t.Call("norm", (body,)), t.TWO):
                return (grid(value(body)) ** 2).sum()
            case t.Call("norm", (body,)):
                return FUNCTIONS["sqrt"]((grid(value(body)) ** 2).sum())
            case t.Pow(base, exponent) if t.shape(base):
                k = int(value(exponent))
                return reduce(times, [value(base) if k > 0 else inverse(value(base))] * abs(k))
            case t.Call("element", (body, *places)):
                i, j = (self.whole(place, local) - 1 for place in places)
                if min(i, j) < 0 or i >= len(whole := grid(value(body))) or j >= len(whole.T):
                    raise Undefined
                return whole[i, j]
            case t.Call(name, args) if name in OPERATORS:
                return OPERATORS[name](*(grid(value(arg)) for arg in args))
            case t.Derivative(body, (t.Matrix() as variable,)):
                value(body)

                def slope(key):
                    here = self.cell(key, local)
                    up, down = (self.value(body, local | {key: here + h}) for h in (STEP, -STEP))
                    return (up - down) / (2 * STEP)

                slopes = np.array([slope(key) for key in self.keys(variable, local)])
                return slopes.reshape(grid(value(variable)).shape)
        return super().compute(term, local)

    def keys(self, matrix, local):
        sizes = (s for s in (matrix.rows, matrix.columns) if s != t.ONE)
        family = tuple(self.whole(arg, local) for arg in matrix.head.children)
        places = product(*(range(1, self.whole(size, local) + 1) for size in sizes))
        return [(matrix.name, family + place) for place in places]

    def holds(self, relation, local=None, rows=None):
        if not t.shape(relation.left):
            return super().holds(relation, local, rows)
        gap = grid(self.value(relation.left)) - grid(self.value(relation.right))
        return (abs(gap).max() < Fraction(1, 10**30)) == (relation.op == "=")

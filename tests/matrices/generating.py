"""Random claims about matrices, true by construction or mutated, held against the oracle."""

from contextlib import suppress
from fractions import Fraction
from random import Random

import numpy as np

from derive.errors import DeriveError
from derive.kernel import Context, budget
from derive.terms import (
    ONE,
    TWO,
    ZERO,
    Add,
    Block,
    Call,
    Derivative,
    Entry,
    Matrix,
    Mul,
    Neg,
    Pow,
    Range,
    Relation,
    Stack,
    Sum,
    Sym,
    call,
    shape,
)
from derive.terms.sorts import sizes
from derive.verifying import Cause, judge
from tests.matrices.oracle import MatrixWorld, eye, inverse
from tests.oracle import Undefined

a, n, p = map(Sym, "anp")
WORK = 60_000
LETTERS = {(n, n): "AB", (p, p): "C", (n, p): "XZ", (n, ONE): "xy", (p, ONE): "b", (TWO, ONE): "u"}
A, X, x = Matrix(Sym("A"), n, n), Matrix(Sym("X"), n, p), Matrix(Sym("x"), n, ONE)


def T(term):
    return call("transpose", term)


def inv(term):
    return Pow(term, Neg(ONE))


def times(*factors):
    return factors[0] if len(factors) == 1 else Mul((factors[0], times(*factors[1:])))


def positive(term, op="≥"):
    return Relation(call("definiteness", term, call("zeros", *sizes(term))), op, ZERO)


def named(rng, rows, columns, indices):
    if (rows, columns) in LETTERS:
        family = [i for i, size in indices if (rows, columns, size) == (p, ONE, n)]
        if family and rng.random() < 0.5:
            return Matrix(Entry(Sym(rng.choice("Xf")), (rng.choice(family),)), p, ONE)
        return Matrix(Sym(rng.choice(LETTERS[rows, columns])), rows, columns)
    if (columns, rows) in LETTERS:
        return T(named(rng, columns, rows, indices))
    if rows == TWO:
        return Block(tuple((term(rng, ONE, columns, 0, indices),) for _ in range(2)))
    return T(named(rng, columns, rows, indices))


def term(rng, rows, columns, depth, indices=()):
    def inner(r=rows, c=columns):
        return term(rng, r, c, depth - 1, indices)

    def over(size, r, c, kind):
        index = Sym("ijklm"[len(indices)])
        return kind(Range(index, ONE, size), term(rng, r, c, depth - 1, (*indices, (index, size))))

    def entry():
        (i, r), (j, c) = (rng.choice([*indices, (ONE, rng.choice([n, p, ONE]))]) for _ in "ij")
        return call("element", inner(r, c), i, j)

    size, is_number = rng.choice([n, n, n, p, p, ONE, TWO]), rows == columns == ONE
    if depth <= 0:
        if not is_number:
            return named(rng, rows, columns, indices)
        return entry() if indices and depth > -2 else rng.choice([a, TWO, n])
    ways = [
        *[lambda: Mul((inner(rows, size), inner(size, columns)))] * 5,
        lambda: Add((inner(), inner())),
        lambda: Add((inner(), Neg(inner()))),
        lambda: Mul((inner(ONE, ONE), inner())),
        lambda: T(inner(columns, rows)),
        lambda: term(rng, rows, columns, 0, indices),
        lambda: over(rng.choice([n, p]), rows, columns, Sum),
    ]
    if is_number:
        ways += [entry, lambda: Pow(call("norm", inner(size, rng.choice([ONE, p]))), TWO)]
        ways += [lambda: call(rng.choice(["trace", "trace", "det"]), inner(size, size))] * 2
    else:
        ways += [lambda: call("ones", rows, columns)]
        ways += [lambda: over(rows, ONE, columns, Stack)] * (rows != ONE)
    if rows == columns != ONE:
        ways += [lambda: inv(inner()), lambda: call("identity", rows), lambda: inv(inner())]
        ways += [lambda: call("diag", inner(rows, ONE))]
    if ONE in (rows, columns) and columns == ONE and rows in (n, p) and not indices:
        variable = Matrix(Sym(LETTERS[rows, ONE][0]), rows, ONE)
        ways += [lambda: Derivative(Mul((T(inner()), variable)), (variable,))]
    return rng.choice(ways)()


def rewritings(t):
    """The laws that an author might use, and some that hold only for numbers."""
    match t:
        case Call("transpose", (Mul((u, v)),)):
            yield from (Mul((T(v), T(u))), Mul((T(u), T(v))))
        case Pow(Mul((u, v)), Neg()):
            yield from (Mul((inv(v), inv(u))), Mul((inv(u), inv(v))))
        case Pow(Call("transpose", (u,)), Neg()):
            yield T(inv(u))
        case Call("trace" | "det" as name, (Mul((u, v)),)):
            yield from (call(name, Mul((v, u))), Mul((call(name, u), call(name, v))))
        case Mul((u, Add(parts))):
            yield Add(tuple(Mul((u, part)) for part in parts))
        case Mul((Mul((u, v)), w)):
            yield Mul((u, Mul((v, w))))
        case Mul((u, Sum(over, body))):
            yield Sum(over, Mul((u, body)))
    if isinstance(t, Add | Mul):
        yield t.rebuilt(t.args[::-1])
    yield T(T(t)) if shape(t) else T(t)
    if isinstance(t, Matrix) and t.rows == t.columns:
        yield from (T(t), Mul((t, t)), Mul((t, Mul((inv(t), t)))))
    if shape(t) and sizes(t)[0] == n:
        yield from (times(A, T(A), t), times(X, T(X), t), times(A, t))
    if shape(t) and sizes(t)[0] == p:
        yield times(T(X), X, t)


def changed(rng, t):
    if isinstance(t, Matrix | Entry | Derivative) or t.label in ("ones", "identity"):
        places = []
    else:
        places = [k for k, child in enumerate(t.children) if child.children]
    if places and rng.random() < 0.6:
        k = rng.choice(places)
        return t.rebuilt((*t.children[:k], changed(rng, t.children[k]), *t.children[k + 1 :]))
    return rng.choice(list(rewritings(t)))


def rotation(rng, size):
    upper = np.triu(draw(rng, size, size), 1)
    return (eye(size) - upper + upper.T) @ inverse(eye(size) + upper - upper.T)


def draw(rng, rows, columns):
    return np.array([[Fraction(rng.randint(-2, 3)) for _ in range(columns)] for _ in range(rows)])


def hat(matrix):
    return matrix @ inverse(matrix.T @ matrix) @ matrix.T


# Each given, with a name and the way that the oracle makes it hold for sizes n and p.
GIVENS = [
    (Relation(T(A), "=", A), "A", lambda r, n, p: (m := draw(r, n, n)) + m.T),
    (positive(A), "A", lambda r, n, p: (m := draw(r, n, p)) @ m.T),
    (positive(A, ">"), "A", lambda r, n, p: (m := draw(r, n, p)) @ m.T + eye(n)),
    (Relation(times(A, A), "=", A), "A", lambda r, n, p: hat(draw(r, n, p))),
    (Relation(times(T(A), A), "=", call("identity", n)), "A", lambda r, n, p: rotation(r, n)),
    (
        Relation(times(T(X), X), "=", call("identity", p)),
        "X",
        lambda r, n, p: rotation(r, max(n, p))[:n, :p],
    ),
    (Relation(times(A, x), "=", times(a, x)), "x", lambda r, n, p: draw(r, n, 1)[:, 0] * 0),
]


def claim(seed):
    rng = Random(seed)
    givens = rng.sample(GIVENS, rng.choice([0, 0, 1, 1]))
    rows, columns = rng.choice([(ONE, ONE), (ONE, ONE), (n, n), (n, ONE), (p, ONE), (n, p)])
    left = right = term(rng, rows, columns, rng.choice([2, 3]))
    if rows == columns and rng.random() < 0.25:
        half = term(rng, n, rows, 1)
        form = rng.choice([times(T(half), half), times(T(half), A, half), left])
        form = rng.choice([form, Add((form, left)), inv(form)])
        op = rng.choice("≥≥>")
        return positive(form, op) if rows != ONE else Relation(form, op, ZERO), givens
    for _ in range(rng.randint(1, 3)):
        right = changed(rng, right)
    return Relation(left, "=", right), givens


def worlds(rng, givens):
    """Points of unequal sizes, and of size 1, that meet the givens."""
    for height, width in ((3, 2), (2, 3), (2, 1), (1, 1), (2, 2)):
        with suppress(Undefined):
            point = {n: height, p: width}
            for _, name, make in givens:
                cells = np.ndenumerate(make(rng, height, width))
                point |= {(Sym(name), tuple(k + 1 for k in at)): v for at, v in cells}
            world = MatrixWorld(point, draw=lambda cell: rng.randint(-2, 3))
            if all(world.holds(given) for given, *_ in givens):
                yield world


def check(seed):
    """The status of one claim, after asserting that the oracle contradicts nothing."""
    statement, givens = claim(seed)
    hypotheses = [given for given, *_ in givens]
    with budget(WORK):
        verdict = judge([statement], hypotheses)
    if verdict.cause == Cause.MEANING:
        return "ill-formed"
    if verdict.status == "refuted":
        world = MatrixWorld(verdict.failure.point, draw=lambda cell: 1)
        assert all(map(world.holds, hypotheses)), "a given fails"
        assert not world.holds(statement), "it holds"
    normal = None
    with suppress(DeriveError), budget(WORK):
        if not shape(statement.left):
            context = Context(hypotheses).about(statement)
            normal = context.algebra.form(context.unfold(statement.left)).term
    for world in worlds(Random(seed), givens) if verdict.status == "proved" or normal else ():
        try:
            holds = world.holds(statement)
        except Undefined:
            continue
        assert holds or verdict.status != "proved", world.point
        with suppress(Undefined):
            assert not normal or world.holds(Relation(statement.left, "=", normal)), normal
    return verdict.status

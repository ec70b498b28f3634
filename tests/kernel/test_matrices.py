import re
from contextlib import suppress
from functools import cache
from pathlib import Path
from random import Random

import pytest

from derive.kernel import (
    Algebra,
    Context,
    Evaluator,
    Meaning,
    Rejected,
    Undefined,
    budget,
    rules,
    unknowns,
)
from derive.kernel.evaluation import signs
from derive.reading import read_claim
from derive.search.prover import Prover
from derive.terms import (
    ONE,
    TWO,
    ZERO,
    Add,
    Apply,
    Block,
    Derivative,
    Div,
    Entry,
    Matrix,
    Mul,
    Neg,
    Partial,
    Pow,
    Product,
    Range,
    Relation,
    Stack,
    Sum,
    Sym,
    call,
    number,
    shape,
    sub,
)
from derive.terms.sorts import sizes
from tests import oracle
from tests.matrices.oracle import MatrixWorld

LINES = Path(__file__).with_name("matrices.txt").read_text("utf-8").splitlines()
ROWS = [line.split(" | ") for line in LINES if line.startswith(("yes", "no"))]
PLAIN = [row for row in ROWS if not row[2:] and not re.search(r"f\(|_x\^2|partial", row[1])]
SHAPES = {
    "AB": "n \\times n", "XZ": "n \\times p", "C": "p \\times p", "xy": "n", "b": "p",
    "VW": "2 \\times 2", "uv": "2", "K": "5 \\times 5",
}  # fmt: skip


@cache
def problem(*latex):
    """The claim and its givens, with the shapes of the letters in them."""
    text = " ".join(latex)
    used = (
        rf"{letter} \in \mathbb{{R}}^{{{size}}}"
        for letters, size in SHAPES.items()
        for letter in letters
        if letter in re.sub(r"\\(begin|end|operatorname|text)\{\w+\}|\\[a-zA-Z]+", "", text)
    )
    (statement,), givens, *_ = next(iter(read_claim(latex[0], [*used, *latex[1:]])))
    return statement, givens


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row[1])
def test_normal_forms_show_only_what_is_true(row):
    statement, givens = problem(*row[1:])
    theorem = None
    with suppress(Rejected), budget(1_000_000):
        theorem = Prover(Context(givens).about(statement)).show(statement, 0)
    assert bool(theorem) == (row[0] == "yes")


@cache
def values(side):
    """Points of unequal sizes, each with one entry of the side and the oracle's value for it."""
    found, random = [], Random(0)
    number_of = call("element", side, sizes(side)[0], ONE) if shape(side) else side
    for height, width in ((3, 2), (2, 3), (3, 2)):
        point = {n: height, p: width, Sym("k"): 2}
        world = MatrixWorld(point, draw=lambda cell: random.randint(-3, 4))
        with suppress(oracle.Undefined):
            found.append((world, number_of, world.value(number_of)))
    return found


@pytest.mark.parametrize("row", PLAIN, ids=lambda row: row[1])
def test_forms_signs_and_values_agree_with_the_oracle(row):
    statement, _ = problem(row[1])
    agrees(statement)


def agrees(statement):
    points = [*values(statement.left), *values(statement.right)]
    assert points
    context = Context().about(statement)
    for world, term, value in points:
        core, cells = context.unfold(term), {c: number(v) for c, v in world.point.items()}
        assert abs(float(Evaluator(cells).value(core)) - value) < 1e-9
        with suppress(oracle.Undefined):
            if world.holds(statement) is not None:
                assert abs(world.value(context.algebra.form(core).term) - value) < 1e-9
                assert signs(round(value, 9)) <= context.algebra.evident(core)


n, p, i, a = map(Sym, "npia")
A, X, x, b = (
    Matrix(Sym(s), *size)
    for s, size in zip("AXxb", [(n, n), (n, p), (n, ONE), (p, ONE)], strict=True)
)
ROW, EACH = call("transpose", x), Range(i, ONE, n)
MISFITS = [
    Add((A, X)), Add((A, a)), Mul((X, A)), Mul((x, x)), call("matmul", X, A), Div(a, A), Div(A, A),
    call("trace", X), call("det", X), call("inverse", X), call("diag", A), call("inner", x, b),
    call("inner", A, X), call("definiteness", A, X), call("definiteness", X, X), call("ln", A),
    call("definiteness", A, a), call("element", A, x, ONE), call("element", a, x, ONE),
    Pow(A, a), Pow(A, Div(ONE, TWO)), Pow(A, ZERO), Pow(A, number(13)), Pow(X, TWO), Pow(a, A),
    Block(((A, b),)), Block(((A,), (X,))), Block(((a, a), (a,))), Stack(EACH, x),
    Stack(Range(i, TWO, n), a), Stack(Range(i, ONE, ROW), a), Stack(EACH, call("ones", ONE, i)),
    Sum(EACH, call("ones", i, i)), Sum(Range(i, ONE, x), x), Product(EACH, A), Entry(a, (x,)),
    call("Cov", A, x), call("Cov", x, ROW), call("delta", x, x), call("P", x), call("ln", a, x),
    Derivative(A, (x,)), Derivative(x, (x, x)), Matrix(Entry(a, (x,)), n, ONE),
    Matrix(a, sub(TWO, ONE), ONE), call("inner", a, A), Derivative(x, (A,)),
    Derivative(ROW, (X,)), Derivative(X, (b,)),
    Partial(a, (x,), (0,)), Matrix(Partial(a, (x,), (0,)), n, ONE),
    Matrix(Partial(a, (x, p, i), (1,), 1), n, ONE),
]  # fmt: skip


@pytest.mark.parametrize("term", MISFITS, ids=repr)
def test_parts_that_do_not_fit_are_refused(term):
    with pytest.raises(Rejected):
        Meaning().unfold(term)


j, k, z = Sym("j"), Sym("k"), Sym("z")
COUNTS, LATER, LONGER = frozenset({n, p, k}), Range(i, TWO, n), Add((n, ONE))
Z, BIG = Matrix(Sym("Z"), n, p), Matrix(Sym("M"), LONGER, LONGER)


def cell(matrix, *places):
    return Entry(matrix.name, places)


def table(body):
    return Stack(EACH, call("transpose", Stack(Range(j, ONE, n), body)))


def beside(matrix, body):
    """A sum over the rows, where the matrix has been met, so that its entries can be words."""
    return Add((call("trace", matrix), Sum(EACH, body)))


@pytest.mark.parametrize(
    "term",
    [
        Mul((ROW, Stack(EACH, call("delta", i, Add((k, TWO)))))),
        Mul((ROW, table(call("max", i, j)), x)),
        beside(A, Mul((cell(A, Add((k, TWO)), i), cell(x, i)))),
        beside(A, Mul((cell(A, i, Add((k, TWO))), cell(x, i)))),
        beside(A, Mul((cell(A, sub(LONGER, i), ONE), cell(x, i)))),
        beside(BIG, Mul((cell(BIG, i, ONE), cell(BIG, i, TWO)))),
        Sum(EACH, call("inner", *(Matrix(Entry(s, (i,)), Add((i, ONE)), ONE) for s in (z, a)))),
        Add((call("ones", ONE, ONE), call("zeros", ONE, ONE), call("identity", ONE))),
        Sum(
            EACH,
            Mul((call("element", Mul((A, x)), ONE, ONE), call("element", Mul((A, x)), i, ONE))),
        ),
    ],
    ids=str,
)
def test_tables_that_only_look_like_matrices_agree_with_the_oracle(term):
    agrees(Relation(term, "=", term))


SHORT, SHIFTED = Matrix(z, sub(n, TWO), ONE), Add((A, Mul((i, call("identity", n)))))
WEIGHTS = [call("diag", Stack(EACH, w)) for w in (cell(x, i), Div(ONE, cell(x, i)))]
FAMILY = [Entry(z, (i, j)), Div(ONE, Entry(z, (i, j)))]
DOUBTFUL = [
    ([], call("inverse", A)),
    ([], Block(((SHORT,), (x,)))),
    ([], Sum(LATER, call("inner", *[Block(((Matrix(z, Add((i, ONE)), ONE),), (x,)))] * 2))),
    ([Relation(call("det", SHIFTED), "≠", ZERO, (LATER,))], Sum(LATER, call("inverse", SHIFTED))),
    ([], Mul((*WEIGHTS, A))),
    (
        [Relation(FAMILY[0], ">", ZERO, (LATER, Range(j, ONE, n)))],
        Sum(LATER, Mul((*(call("diag", Stack(Range(j, ONE, n), w)) for w in FAMILY), A))),
    ),
    ([Relation(call("definiteness", A, call("zeros", n, n)), "≥", Neg(ONE))], A),
    ([Relation(cell(x, i), "=", cell(b, i), (Range(i, ONE, sub(n, ONE)),))], A),
    ([Relation(cell(A, k, j), "=", ZERO, (Range(k, ONE, n), Range(j, ONE, k)))], A),
]


@pytest.mark.parametrize(("facts", "term"), DOUBTFUL, ids=str)
def test_what_may_be_undefined_or_vacuous_gives_no_rule(facts, term):
    matrices = Algebra(facts, COUNTS).matrices
    matrices.form(Meaning().unfold(term))
    assert all(list(rest) == [lead[::-1]] for lead, rest in matrices.words.rules.items())


@pytest.mark.parametrize(
    "matrix",
    [
        *(
            Add((Mul((a, call("identity", n))), Mul((u, call("transpose", v)))))
            for u, v in [(x, x), (X, Z)]
        ),
        Add((Mul((a, call("identity", p))), Mul((call("transpose", X), Z)))),
        Add((Mul((a, A, A)), A)),
    ],
    ids=str,
)
def test_a_determinant_is_not_divided_by_what_may_be_zero(matrix):
    core = Meaning().unfold(call("det", matrix))
    assert Algebra(counts=COUNTS).is_defined(Algebra(counts=COUNTS).form(core).term)


def point(**cells):
    """With n = 2, and A row by row."""
    found = {n: TWO, a: number(cells.pop("a", 1))}
    for k, value in enumerate(cells.pop("A", (1, 0, 0, 1))):
        found[Sym("A"), (k // 2 + 1, k % 2 + 1)] = (
            number(value) if isinstance(value, int) else value
        )
    return Evaluator(found)


ROOT, NOTHING = Pow(TWO, Div(ONE, TWO)), call("zeros", n, n)


@pytest.mark.parametrize(
    ("term", "at"),
    [
        (call("trace", call("inverse", A)), point(A=(1, 2, 2, 4))),
        (call("trace", call("inverse", A)), point(A=(ROOT, 2, 1, ROOT))),
        (call("element", A, a, ONE), point(a=0)), (call("element", A, a, ONE), point(a=3)),
        (call("element", A, ONE, a), point(a=0)), (call("element", A, ONE, a), point(a=3)),
        (call("det", call("identity", a)), point(a=0)),
        (call("definiteness", A, NOTHING), point(A=(ROOT, 0, 0, 1))),
    ],
)  # fmt: skip
def test_a_value_that_does_not_exist_or_cannot_be_told_is_refused(term, at):
    with pytest.raises(Undefined):
        at.value(term)


@pytest.mark.parametrize(
    ("cells", "kind"),
    [((2, 1, 1, 1), 1), ((1, 1, 1, 1), 0), ((1, 2, 2, 1), -1), ((2, 1, 0, 2), -1)],
)
def test_definiteness_at_a_point(cells, kind):
    assert point(A=cells).value(call("definiteness", A, NOTHING)) == kind


def test_a_function_of_a_vector_has_the_slope_of_its_formula():
    """The formula t² reads x as t = 2x₁ + 5x₂."""
    f = Apply(Sym("f"), (Mul((a, x)),))
    at = {unknowns.cell(f): Pow(*unknowns.slots(1), TWO), n: TWO, a: ONE}
    at |= {(x.name, (row,)): ONE for row in (1, 2)}
    assert Evaluator(at).value(Meaning().unfold(Derivative(f, (a,)))) == 98


def test_only_an_equation_is_cancelled():
    unit = call("identity", n)
    with pytest.raises(Rejected, match="only an equation"):
        rules.cancel(Context().about(A), Relation(A, "≠", A), unit, unit)


def test_fractions_and_balls_mix():
    product = call("trace", call("matmul", A, call("ones", n, n), call("inverse", A)))
    assert float(point(A=(ROOT, 1, 0, 1)).value(product)) == pytest.approx(2)

from contextlib import suppress
from fractions import Fraction
from pathlib import Path

import pytest
from scipy import stats

from derive.kernel import Context, Rejected, budget, judge, rules, sorts
from derive.kernel.algebra import Algebra
from derive.kernel.evaluation import Evaluator
from derive.kernel.outcomes import CHANCE, OUTCOME, OUTCOMES, at_outcome
from derive.kernel.spaces import SQUARED, TIED
from derive.kernel.variables import named
from derive.reading import read_claim, read_term
from derive.search.prover import Prover
from derive.terms import (
    ONE,
    TWO,
    ZERO,
    Apply,
    Block,
    Data,
    Definition,
    Div,
    Entry,
    Independent,
    Law,
    Matrix,
    Mul,
    Partial,
    Range,
    Relation,
    Sum,
    Sym,
    add,
    call,
    mul,
    number,
    sub,
    substitute,
)

LINES = Path(__file__).with_name("moments.txt").read_text("utf-8").splitlines()
ROWS = [line.split(" | ") for line in LINES if line.startswith(("yes", "no"))]
X, Y = Sym("X", random=True), Sym("Y", random=True)
a, i = Sym("a"), Sym("i")


def problem(claim, *givens):
    (statement,), givens, *_ = next(iter(read_claim(claim, givens)))
    return Context(givens).about(statement), statement


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row[1])
def test_normal_forms_show_only_what_is_true(row):
    (statement,), givens, *_ = next(iter(read_claim(row[1], row[2:])))
    theorem = None
    with suppress(Rejected), budget(1_000_000):
        theorem = Prover(Context(givens).about(statement)).show(statement, 0)
    assert bool(theorem) == (row[0] == "yes")


@pytest.mark.parametrize("row", [line.split(" | ") for line in LINES if line.startswith("open")])
def test_a_moment_that_nothing_gives_is_not_worked_out(row):
    context, statement = problem(f"{row[1]} = 0", *row[2:])
    with suppress(Rejected):
        assert context.algebra.form(context.unfold(statement.left)).atom.kind == "moment"


LAWS = {
    "N(1, 4)": stats.norm(1, 2),
    "Bernoulli(1/3)": stats.bernoulli(1 / 3),
    "Binomial(4, 1/3)": stats.binom(4, 1 / 3),
    "Poisson(2)": stats.poisson(2),
    "Geometric(2/3)": stats.geom(2 / 3),
    "Failures(2/3)": stats.geom(2 / 3, loc=-1),
    "Uniform(-1, 3)": stats.uniform(-1, 4),
    "Exponential(2)": stats.expon(scale=1 / 2),
    "Gamma(3, 2)": stats.gamma(3, scale=1 / 2),
    "ChiSquared(3)": stats.chi2(3),
    "Beta(2, 3)": stats.beta(2, 3),
}


@pytest.mark.parametrize("law", LAWS)
def test_the_table_agrees_with_scipy(law):
    name, _, written = law[:-1].partition("(")
    context = Context([Law(X, name, tuple(map(read_term, written.split(","))))])
    peer, checked = LAWS[law], 0
    atom = peer.pmf if hasattr(peer, "pmf") else lambda x: 0
    expected = {call("E", mul(*[X] * k)): peer.moment(k) for k in range(1, 5)}
    expected[call("E", mul(X, call("exp", mul(number(-1), X))))] = peer.expect(
        lambda x: x * 2.718281828459045**-x, lb=peer.ppf(1e-15), ub=peer.ppf(1 - 1e-15)
    )
    for x in (-2, 0, Fraction(1, 2), 1, 2, 5):
        events = {"≤": peer.cdf(float(x)), "=": atom(float(x)), ">": peer.sf(float(x))}
        events["<"] = events["≤"] - events["="]
        expected |= {call("P", call(sign, X, number(x))): p for sign, p in events.items()}
    between = call("and", call(">", X, ZERO), call("<", X, number(3)), call("<", X, number(2)))
    expected[call("P", between)] = peer.cdf(2) - atom(2) - peer.cdf(0)
    for moment, value in expected.items():
        with suppress(Rejected):  # the table does not give it
            found = Evaluator({}).value(context.algebra.form(context.unfold(moment)).term)
            checked += 1
            assert float(found) == pytest.approx(value, abs=1e-6), moment
    assert checked >= (15 if name in ("Gamma", "ChiSquared", "Beta") else 26)


def space(chances=(1, 1), tied=False, **values):
    """Tuples are random: `u_2=(0, 1)`. The chances are in proportion."""
    point = {OUTCOMES: number(len(chances))} | ({TIED: ONE} if tied else {})
    for k, chance in enumerate(chances, 1):
        point[CHANCE, (k,)] = number(Fraction(chance, sum(chances)))
    for name, value in values.items():
        base, *rows = name.split("_")
        if not isinstance(value, tuple):
            point[(Sym(base), (int(rows[0]),)) if rows else Sym(base)] = number(value)
        for k, cell in enumerate(value, 1) if isinstance(value, tuple) else ():
            point[at_outcome((Sym(base, random=True), tuple(map(int, rows))), k)] = number(cell)
    return point


FOUR, COIN, OTHER = (1, 1, 1, 1), (0, 0, 1, 1), (0, 1, 0, 1)
N = r"X \sim N(0, 1)"
POINTS = [
    (True, ["E[X] = 1"], space((1, 2), X=(3, 0))),
    (False, ["E[X] = 1"], space(X=(3, 0))),
    (False, ["E[X] = 2"], space((2, -1), X=(1, 0))),
    (False, ["E[X] = 1"], space(X=(1, 1)) | {(CHANCE, (2,)): ZERO, (CHANCE, (1,)): ONE}),
    (False, ["E[X] = 2"], space(X=(1, 1)) | {(CHANCE, (2,)): ONE, (CHANCE, (1,)): ONE}),
    (False, ["E[X] = 1"], {X: ONE}),
    (False, [r"X > 0", "E[X] = 1"], space(X=(2, 0))),
    (True, [r"E[Y \mid X] = X"], space(FOUR, X=COIN, Y=(-1, 1, 0, 2))),
    (False, [r"E[Y \mid X] = 1/2"], space(FOUR, X=COIN, Y=(-1, 1, 0, 2))),
    (True, [r"X \perp Y"], space(FOUR, X=COIN, Y=OTHER)),
    (False, [r"X \perp Y"], space(FOUR, X=COIN, Y=COIN)),
    (False, [r"X \perp Y"], space((1, 2, 1, 1), X=COIN, Y=OTHER)),
    (False, [r"X, Y, Z \text{ are independent}"], space(FOUR, X=COIN, Y=OTHER, Z=(0, 1, 1, 0))),
    (False, [r"X + Y \perp Z", r"X, Y \text{ are random}"], space(X=(0, 1), Y=(0, 0), Z=(0, 1))),
    (True, [r"u_i \text{ are i.i.d.}"], space(FOUR, n=2, u_1=COIN, u_2=OTHER)),
    (False, [r"u_i \text{ are i.i.d.}"], space(FOUR, n=2, u_1=COIN, u_2=(0, 2, 0, 2))),
    (False, [r"X + 1, Y \text{ are i.i.d.}"], space(FOUR, X=COIN, Y=OTHER)),
    (True, [r"u_i \text{ are independent}"], space(FOUR, n=2, u_1=COIN, u_2=(0, 2, 0, 2))),
    (True, [N, r"X \perp Y", "E[X Y] = 0"], space(Y=(0, 1))),
    (False, [N, "E[X] = 1"], {X: ONE}),
    (False, [N, "E[X] = 1"], space(X=(1, 1))),
    (False, [N, "X > 0"], space(X=(1, 1))),
    (False, [N, r"X \perp 2 X"], space()),
    (False, [N, r"X \sim N(1, 1)"], space()),
    (True, [N, r"X \sim N(a, 1)"], space(a=0)),
    (False, [N, r"X \sim U(0, 1)"], space()),
    (False, [N, r"Y \sim N(1, 1)", r"X, Y \text{ are i.i.d.}"], space()),
    (False, [N, r"X, Y \text{ are i.i.d.}"], space(Y=(0, 0))),
    (False, [r"X \sim N(0, v)"], space(v=-1)),
    (False, [r"X \sim \text{Cauchy}(0, 1)"], space()),
    (False, [r"X^2 \sim N(0, 1)"], space()),
    (False, [r"X \sim N(x_i, 1)", r"x_i \text{ are constants}"], space(n=2, x_1=0, x_2=1)),
    (False, [r"u_i \sim N(0, 1)", r"u_1 \sim N(1, 1)"], space(n=1)),
    (False, [r"u_i \overset{iid}{\sim} N(x_i, 1)"], space(n=2, x_1=0, x_2=1)),
    (True, [r"u_i \overset{iid}{\sim} N(x_i, 1)"], space(n=2, x_1=1, x_2=1)),
    (False, [r"Y \mid X \sim N(X, 1)", r"X \perp Y"], space(X=(0, 1))),
    (True, [r"Y \mid X \sim N(X, 1)", r"X \perp Y"], space(X=(1, 1))),
    (False, [r"x \sim N_2(0, \Sigma)", r"x_1 \perp x_2"], space()),
    (True, [N, r"Y \sim N(0, 4)", "E[X Y] = 2"], space(tied=True)),
    (False, [N, r"Y \sim N(0, 4)", "E[X Y] = 2"], space()),
    (False, [N, r"Y \sim N(0, 1)", r"X \perp Y", "E[X Y] = 1"], space(tied=True)),
    (False, [r"X \sim U(0, 1)", r"Y \sim U(0, 2)", "E[Y] = 1/2"], space(tied=True)),
    (True, [r"X \sim U(0, 1)", r"Y \sim U(0, 1)", "E[X Y] = 1/3"], space(tied=True)),
    (False, [r"X \sim U(0, 1)", r"Y \sim \text{Beta}(1, 2)", "E[Y] = 1/2"], space(tied=True)),
    (True, [r"X \sim \text{Bernoulli}(1/2)"], space(tied=True, X=(0, 1))),
    (False, [r"X \sim \text{Bernoulli}(1/2)"], space(tied=True, X=(1, 1))),
    (False, [r"X \sim \text{Bernoulli}(1/2)"], space(tied=True, X=(-1, 2))),
    (True, [r"X \sim \text{Bernoulli}(1/2)", "E[X] = 1/2"], space()),
    (
        False,
        [r"X \sim N(0, 1)", r"u_i \sim U(0, 1)", r"v_i \sim U(0, 1)", "E[u_i v_i] = 1/3"],
        space(tied=True, n=1),
    ),
    (False, [N, r"Y \sim N(0, 1)", "E[X e^Y] = 0"], space(tied=True)),
    (False, [r"X \sim U(1, 2)", r"Y \sim \text{Gamma}(1, 2)", "E[X Y] = 1"], space(tied=True)),
    (True, [r"X \sim U(0, 1)", r"Y \sim \text{Gamma}(1, 2)", "E[X Y] = 1/4"], space(tied=True)),
    (True, [r"x \sim N_2(0, I)", r"y \sim N_2(0, I)", "E[x^T y] = 0"], space(tied=True)),
    (
        False,
        [r"E[g(X)] = 1"],
        space(X=(0, 1)) | {at_outcome((Sym("g", random=True), ()), k): ONE for k in (1, 2)},
    ),
    (True, [r"X \sim N(a, 1)", r"X \sim N(b, 1)"], space(a=1, b=1)),
    (True, [r"u_1 \sim N(0, 1)", r"u_2 \sim N(1, 1)", r"\sum_{i=1}^2 E[u_i] = 1"], space()),
    (
        False,
        [r"u_1 \sim N(0, 1)", r"u_2 \sim N(1, 1)", r"u_1, \ldots, u_n \text{ are i.i.d.}"],
        space(n=2),
    ),
    (False, [r"u_i \sim U(0, 1)", r"X \sim U(0, 1)", r"E[X u_i] = 0"], space(tied=True, n=1)),
    (True, [r"X \sim U(0, 1)", r"Y \sim \text{Beta}(1, 2)", "E[Y] = 1/3"], space(tied=True)),
    (False, [r"X \sim U(0, 1)", r"Y \sim \text{Beta}(1, 1)", "E[X Y] = 1/3"], space(tied=True)),
    (
        False,
        [r"X \sim \text{Beta}(1, 2)", r"Y \sim \text{Gamma}(1, 2)", "E[Y] = 1/3"],
        space(tied=True),
    ),
    (False, [N, r"Y \sim \text{Gamma}(1, 1)", "E[X Y] = 1"], space(tied=True)),
    (True, [N, r"Y \sim N(0, 1)", r"E[X^2 Y^2] = 3"], space(tied=True)),
    (False, [r"X \sim U(0, 1)", r"X > a"], space(a=2)),
    (False, [r"X \sim N(a, 1)"], space()),
    (False, [r"x \sim N_2(0, I)", r"x \sim N_2(0, 2 I)"], space()),
    (True, [r"x \sim N_2(0, I)", r"x \sim N_2(0, a I)"], space(a=1)),
    (False, [r"x \sim N_n(0, I)", r"x_i \text{ are independent}"], space(n=2)),
    (True, [r"x \sim N_2(0, I)", r"Y \in \mathbb{R}", r"x \perp Y"], space(Y=(0, 1))),
    (
        True,
        [r"x \in \mathbb{R}^2", r"Y \in \mathbb{R}", r"E[Y \mid x] = Y"],
        space(Y=(0, 1), x_1=(0, 0), x_2=(0, 1)),
    ),
    (
        False,
        [r"x \in \mathbb{R}^2", r"Y \in \mathbb{R}", r"E[Y \mid x] = Y"],
        space(Y=(0, 1), x_1=(0, 0), x_2=(1, 1)),
    ),
    (
        True,
        [r"\hat f(a) \perp Y", r"E[\hat f(a)] = 0"],
        space(Y=(0, 1), a=1)
        | {at_outcome((Sym("f", accent="hat", random=True), ()), k): ZERO for k in (1, 2)},
    ),
    (
        False,
        [r"\hat f(a) \perp Y"],
        space(Y=(0, 1), a=1)
        | {at_outcome((Sym("f", accent="hat", random=True), ()), k): number(k) for k in (1, 2)},
    ),
    (True, [r"E[\sum_{i=1}^K 1] = 2", r"K \text{ is random}"], space(K=(1, 3))),
    (True, [r"E[u_i] = x_i", r"x_i \text{ are constants}"], space(n=1, x_1=1, u_1=(0, 2))),
    (False, [r"X \sim \text{Poisson}(1)"], space(tied=True, X=(0, 2)) | {OUTCOMES: ZERO}),
]


@pytest.mark.parametrize(("meets", "givens", "point"), POINTS)
def test_a_point_is_passed_only_if_it_meets_the_givens(meets, givens, point):
    context, passed = problem("1 = 1", *givens)[0], False
    with suppress(Rejected):
        passed = bool(judge.witness(context, point))
    assert passed == meets


@pytest.mark.parametrize(
    ("body", "finite"),
    [
        ("Y^4 |Y|", True), ("e^Y", True), (r"\sin(e^{Y^2})", True), ("Y / 2", True),
        ("e^{Y^3}", False), ("1 / U", False), ("U^{-2}", False), (r"|1 / U - 3|", False),
        (r"\sqrt{1 / U + 1}", False), ("e^{Y^3} / 2", False), ("2^{Y^2}", False),
        ("(1 + U)^{Y^2}", False),
        (r"\sin(E[1 / U])", False), (r"\sum_{i=1}^n Y", True),  (r"\sum_{i=1}^K e^{i^2}", False),
    ],
)  # fmt: skip
def test_a_witness_shows_that_each_moment_is_finite(body, finite):
    laws = N, r"Y \sim N(0, 1)", r"U \sim U(0, 1)", r"K \sim \text{Geometric}(1/2)"
    context, passed = problem(f"E[X {body}] = 0", *laws)[0], False
    with suppress(Rejected):
        passed = bool(judge.witness(context, space(n=1)))
    assert passed == finite


def test_a_witness_is_for_the_moments_of_its_own_context():
    wider, claim = problem("E[e^{X^3}] > 0", N)
    witness = judge.witness(Context(wider.laws), space())
    assert not witness.meets(wider) and witness.meets(Context(wider.laws))
    assert not judge.witness(Context(), {}).meets(Context([Independent((X, Y))]))
    assert claim in wider.subjects


def test_a_counterexample_says_where_it_fails():
    found = judge.counterexample(*problem("X = E[X]"), space(X=(1, 3)))
    assert (found.rows, found.left, found.right) == ({OUTCOME: 1}, 1, 2)
    found = judge.counterexample(*problem("X = 2 X", N), space())
    assert (found.rows, found.left) == ({SQUARED: 1}, 1)
    for true in (
        "X = X + 0",
        r"X^2 \ge 0",
        r"-X^2 \le 0",
        "E[X^2] = 1",
        r"E[E[X^2 \mid X^3]^2] = 3",
    ):
        with pytest.raises(Rejected):
            judge.counterexample(*problem(true, N), space())


def test_a_variable_at_a_random_row_is_none_of_those_that_a_given_names():
    assert named(Entry(X, (ONE,))) and not named(Entry(X, (Y,)))


def test_a_theorem_needs_the_laws_of_its_context():
    context, claim = problem("E[X Y] = E[X] E[Y]", r"X \perp Y")
    with pytest.raises(Rejected):
        rules.restate(Context(), claim, rules.combine(context, claim))


def test_no_variable_takes_the_place_of_a_fixed_name_in_a_moment():
    with pytest.raises(Rejected):
        substitute(call("E", mul(a, X)), {a: Y})
    for given in (Definition(a, Y), Data(a, (Y,)), Data(X, (ONE,))):
        with pytest.raises(Rejected):
            Context([given])
    assert Context([Definition(a, call("E", Y)), Definition(X, Y)])
    for row in (Range(X, ONE, a), Range(i, ONE, X)):
        with pytest.raises(Rejected):
            Context().about(Sum(Range(i, ONE, a), ONE), Sum(Range(i, ONE, X), ONE)).fixing(row)
        with pytest.raises(Rejected):
            Context().about(Sum(row, call("E", Y)))


@pytest.mark.parametrize(
    ("claim", "givens"),
    [(r"X E[X] \ge 0", []), ("X = 0", ["E[X] = 0"]), ("X = 0", [N]), (r"X^2 \ge 0", ["E[Y] = 0"])],
)
def test_cases_on_an_outcome_are_for_claims_without_moments(claim, givens):
    context, statement = problem(claim, *givens, r"X \text{ is random}")
    with pytest.raises(Rejected, match="the cases are random"):
        rules.cases(context, statement, X, [])
    with pytest.raises(Rejected, match="a case is missing"):
        rules.cases(context.about(mean(X)), statement, mean(X), [])
    with pytest.raises(Rejected, match="a case is missing"):
        rules.cases(Context(), Relation(X, "=", X), X, [])


u, n, Z = Sym("u", random=True), Sym("n"), Sym("Z", random=True)
EACH, STANDARD = (Range(i, ONE, n),), (ZERO, ONE)
ROWS_OF_U = Law(Entry(u, (i,)), "N", STANDARD, EACH)
PAIR = Block(((X, Y),))


def mean(*factors):
    return call("E", mul(*factors))


@pytest.mark.parametrize(
    ("left", "right", "givens"),
    [
        (mean(Y), mean(X), [Law(Y, "N", (X, ONE))]),
        (mean(Entry(u, (X,))), ZERO, [ROWS_OF_U, Relation(X, "≤", n)]),
        (mean(Entry(u, (ONE, ONE))), ZERO, [ROWS_OF_U]),
        (mean(Entry(u, (a,))), ZERO, [Law(Entry(u, (n,)), "N", STANDARD)]),
        (mean(Z, Entry(a, (X,))), mul(mean(Z), mean(Entry(a, (X,)))), [Independent((Y, Z))]),
        (
            mean(call("exp", X), call("exp", Y)), call("exp", ONE),
            [*(Law(v, "N", STANDARD) for v in (X, Y)), Relation(mean(X, Y), "=", ZERO),
             Independent((PAIR, Z))],
        ),
        (mean(X), mean(Z), [Independent((Block(((X, ONE),)), Block(((ONE, Z),))), identical=True)]),
        (mean(X), mean(Z), [Independent((PAIR, Z), identical=True)]),
        (mean(X), ZERO, [Law(PAIR, "N", (ZERO, ONE))]),
    ],
)  # fmt: skip
def test_terms_that_no_reader_writes_show_no_falsehood(left, right, givens):
    statement = Relation(left, "=", right)
    with pytest.raises(Rejected):
        rules.combine(Context(givens).about(statement), statement)


COLUMN, SQUARE, WIDE = Matrix(u, n, ONE), Matrix(a, n, n), Matrix(u, n, n)
NOUGHT = call("zeros", n, ONE)


@pytest.mark.parametrize(
    "law",
    [
        Law(X, "N", (ONE,)), Law(X, "Cauchy", (ONE,), conditions=(Sym("#"),)),
        Law(X, "Uniform", (NOUGHT, NOUGHT)), Law(COLUMN, "Gamma", (NOUGHT, SQUARE)),
        Law(WIDE, "N", (SQUARE, SQUARE)), Law(COLUMN, "N", (NOUGHT,)),
        Law(COLUMN, "N", (ZERO, SQUARE)), Law(COLUMN, "N", (NOUGHT, ONE)),
    ],
)  # fmt: skip
def test_a_law_has_parameters_that_fit_it(law):
    with pytest.raises(Rejected):
        list(Context([law]).facts)


def test_the_trials_of_a_binomial_law_are_a_count():
    assert Context([Law(X, "Binomial", (n, a))]).counts == {n}


def test_the_names_of_a_space_are_its_own():
    for name in (CHANCE, Sym("X", sup="@")):
        with pytest.raises(Rejected, match="kept for"):
            judge.witness(Context([Relation(name, "=", mean(X))]), space(X=(1, 1)) | {name: ONE})


def test_irrational_values_are_told_apart():
    root, context = call("sqrt", number(2)), Context([Independent((X, Y))])
    point = space(X=(0, 1), Y=(0, 0))
    judge.witness(context, point | {at_outcome((Y, ()), k): root for k in (1, 2)})
    with pytest.raises(Rejected):
        judge.witness(context, point | {at_outcome((Y, ()), 1): root})


def test_a_law_is_for_the_rows_that_its_subject_has():
    context = Context([Law(X, "N", (Entry(a, (i,)), ONE), EACH)])
    assert context.about(mean(X)).algebra.form(mean(X)).atom.kind == "moment"
    with pytest.raises(Rejected):
        judge.witness(context, space(n=2, a_1=0, a_2=1))


def entry(index, name=u):
    return Entry(name, (index,))


@pytest.mark.parametrize(
    "cell",
    [
        lambda j, k: call("sin", mul(entry(j), entry(k))),
        lambda j, k: call("E", mul(entry(j), entry(k)), entry(j, X)),
        lambda j, k: call("E", Mul((Entry(u, (j, k)), Entry(u, (k, k))))),
        lambda j, k: call("E", call("element", gram(WIDE), j, ONE)),
        lambda j, k: call("E", call("element", gram(Matrix(entry(j), n, n)), j, k)),
    ],
)  # fmt: skip
def test_only_a_table_of_second_moments_is_semidefinite(cell):
    matrix = sorts.table((n, n), cell)
    statement = Relation(call("definiteness", matrix, call("zeros", n, n)), "≥", ZERO)
    with pytest.raises(Rejected):
        rules.combine(Context().about(statement), statement)


def gram(matrix):
    return call("matmul", matrix, call("transpose", matrix))


j = Sym("j")
ALL_J = Range(j, ONE, n)


@pytest.mark.parametrize(
    ("second", "weight", "is_entry"),
    [
        (ALL_J, ONE, True),
        (Range(j, ZERO, n), ONE, False),
        (Range(j, ONE, i), ONE, False),
        (Range(j, ONE, ONE), ONE, False),
        (ALL_J, call("sin", Div(ONE, entry(j))), False),
    ],
)
def test_a_moment_is_an_entry_only_of_a_whole_table(second, weight, is_entry):
    algebra = Algebra(counts=frozenset({n}), rows=(*EACH, second))
    atom = algebra.form(mean(entry(i), entry(j, X), weight)).atom
    assert bool(algebra.matrices.tables.word(atom)) == is_entry


def test_only_what_is_evidently_alike_or_independent_is_taken_so():
    f, k = Sym("f", random=True), Sym("k")
    pair = Block(((Matrix(entry(i), n, ONE),), (entry(i, X),)))
    below = Range(j, ONE, sub(i, ONE))
    square = add(mul(i, i), i)
    for given, rows, moment in [
        (Independent((Apply(f, (a,)), Z)), (), mean(Partial(f, (a,), (0,)), Z)),
        (Independent((pair,), EACH, True), (*EACH, ALL_J), mean(Entry(u, (i, j)), entry(i, X))),
        (
            Independent((Entry(u, (i, j)),), (*EACH, below), True),
            (*EACH, below),
            mean(Entry(u, (i, j))),
        ),
        (
            Independent((entry(k),), (Range(k, ONE, add(mul(n, n), n)),)),
            EACH,
            mean(entry(square), entry(TWO)),
        ),
    ]:
        algebra = Algebra(counts=frozenset({n}), rows=rows, laws=Context([given]).core_laws)
        assert algebra.form(moment).atom and not algebra.moments.found


def test_a_fixed_column_may_have_a_variable_for_a_subscript():
    context = Context([Relation(mean(Entry(a, (X,))), "=", ONE)])
    judge.witness(context, space(X=(1, 2), a_1=0, a_2=2))
    length = call("norm", Matrix(Entry(a, (X,)), TWO, ONE))
    point = space(X=(1, 1)) | {(a, (1, 1)): ONE, (a, (1, 2)): ZERO}
    judge.witness(Context([Relation(mean(length), "=", ONE)]), point)
    counting = Context().about(mean(Sum(Range(i, ONE, X), i)))
    with pytest.raises(Rejected):  # a limit is whole at every outcome
        judge.witness(counting, space(X=(Fraction(1, 2), 2)))

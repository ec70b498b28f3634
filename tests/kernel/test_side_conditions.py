"""The side conditions where the scalar core meets matrices, chance and analysis."""

from dataclasses import replace

import pytest

from derive.kernel import Algebra, Context, Meaning, Rejected, Witness, differentiate, judge, rules
from derive.kernel.evaluation import Evaluator, Undefined
from derive.search.pinned import solution
from derive.terms import (
    ONE,
    TWO,
    ZERO,
    Add,
    Apply,
    ArgMin,
    Block,
    Definition,
    Entry,
    Integral,
    Limit,
    Matrix,
    Minimum,
    Partial,
    Pow,
    Range,
    Relation,
    SortError,
    Sym,
    call,
    number,
    subterms,
)
from tests.calculus.writing import split, statement, table, term

a, b, f, i, j, k, m, n, x = map(Sym, "abfijkmnx")
A, V = Matrix(Sym("A"), n, n), Matrix(x, n, ONE)
X = Sym("X", random=True)


def is_evident(givens, claim):
    try:
        return bool(rules.combine(Context(givens).about(claim), claim))
    except Rejected:
        return False


@pytest.mark.parametrize("line", table("""
    sin(a*pi/2) == 0
    whole(k) == 1 ⊢ sin(k*pi/2) == 0
    (a**n)**2*0 + a**n*a**n == 1 + 0*y[n]
    erf(1) == pi/2
    erf(1/2) == pi/6
    Gamma(1/3) == sqrt(pi)
    a > 0 ⊢ Gamma(a)*(a + 1) - Gamma(a + 2)/a + cases(1, a > 1, 0) == 1
    cases(a/a, a != 0, 0) + cases(0*ln(a - a), a > a, 0) == 1
    abs(a)**2 + abs(a) < 2 ⊢ a > 5
    b*abs(a) < 1 ⊢ b*a < 1
    abs(a) > 1 ⊢ a > 1
    abs(a) > 1 ⊢ -a + 1 < 0
    abs(a)/(abs(a) + b) < 0 ⊢ a/(a + b) < 0
    abs(a - b)*0 + abs(a) <= 0 ⊢ a < 0
    Prod(k + a, k, 1, n) > 0
    Prod(-k - 1, k, 1, n) > 0
    Prod(0*k, k, 1, n - 1) == 0
    Sum(delta(k, 2*k - 3)*k, k, 1, n) == 3
    D(Int(x, x, 0, x), x) == 0
    D(At(Int(x*t, t, 0, 1), x, a), a) == 0
    Lim(Sum(2**(-k), k, 1, 2*n), n, oo) == Lim(Sum(2**(-k), k, 1, 3), n, oo)
"""))  # fmt: skip
def test_a_falsehood_is_not_evident(line):
    assert not is_evident(*split(line))


@pytest.mark.parametrize("line", table("""
    D(Int(x, x, 0, x), x) == x
    D(Int(a[1]*x, x, 0, 2), a[1]) == 2
    Prod(n + 2 - k, k, 1, n) == fact(n + 1)
    Prod(-k - 1, k, 1, n) == (-1)**n*fact(n + 1)
    Lim(Sum(a**k, k, 1, n), n, oo) == Ser(a**k, k, 1)
    D(Anti(f(x), x), x) == f(x)
    whole(k) == 1 ⊢ whole(2*k) + whole(1/2) == 1
    delta(a, b)**2 == delta(a, b)
    f(x) is x**2 ⊢ Anti(2*x, x) == f(x) + C
"""))  # fmt: skip
def test_a_truth_is_evident(line):
    assert is_evident(*split(line))


@pytest.mark.parametrize(("body", "passes"), [
    ("Int(exp(a*x), x, 0, 1)", True), ("Int(a*ln(x), x, 0, 1)", True),
    ("Int(a*(x > 1), x, 0, 2)", True), ("Int(a*(x > 1), x, 0, a)", False),
    ("Int(abs(x - a), x, 0, 1)", False), ("Int(exp(-a*x), x, 0, oo)", False),
    ("Int(a*y[x]*exp(a), x, 0, 1)", False),
    ("Int(1/(x + a), x, 0, 1)", False), ("Int(sin(a*x)/x, x, 0, oo)", False),
])  # fmt: skip
def test_a_derivative_passes_beneath_an_integral_only_where_it_may(body, passes):
    assert passes == (not subterms(Limit, differentiate(Meaning().unfold(term(body)), a)))


@pytest.mark.parametrize(("body", "variable"), [
    (call("trace", call("identity", n)), n),
    (call("element", A, k, ONE), k),
    (Partial(f, (V, k, ONE), (0,), 2), k),
    (Apply(f, (x,)), f),
    (term("Int(abs(x - a[1]), x, 0, 1)"), term("a[1]")),
])  # fmt: skip
def test_nothing_has_a_derivative_in_a_size_a_row_or_its_own_name(body, variable):
    with pytest.raises(Rejected):
        differentiate(body, variable)


@pytest.mark.parametrize(("written", "needs"), [
    (term("cases(1, 1/a > 0, 0)"), "a ≠ 0"),
    (term("Int(x/a, x, 0, 1)"), "a ≠ 0"),
    (term("Int(x, x, 0, 1/a)"), "a ≠ 0"),
    (term("Int(1, x, 0, oo)"), "converges"),
    (term("Ser(1, k, a)"), "a ∈ ℤ"),
    (term("(-1)**a"), "a ∈ ℤ"),
    (term("Int(a**x, x, 0, 1)"), "a > 0"),
    (term("Lim(a**x, x, 0)"), "a > 0"),
    (Matrix(Sym("A"), term("n - 1"), ONE), "n − 1 ≥ 1"),
    (Matrix(Entry(Sym("A"), (term("k[1]"),)), n, n), "k₁ ∈ ℤ"),
    (call("element", A, k, ONE), "k ∈ ℤ"),
    (call("element", A, TWO, ONE), "n − 2 ≥ 0"),
])  # fmt: skip
def test_a_term_has_its_condition(written, needs):
    assert any(needs in str(condition) for condition in Context().conditions_of(written))


@pytest.mark.parametrize(("written", "counts"), [
    (term("Int(y[n], x, 0, 1)"), {n}), (term("Ser(y[k], k, 1)"), set()),
    (call("identity", n), {n}), (Matrix(Apply(f, (x,)), n, ONE), {n}),
    (Matrix(Entry(f, (k,)), n, ONE), {k, n}),
])  # fmt: skip
def test_the_counts_of_a_term(written, counts):
    assert Context().about(written).counts == counts


@pytest.mark.parametrize(("givens", "written"), [
    ([], term("Int(x, x, oo, oo)")),
    ([], Integral((x,), (A,), (ZERO, ONE))),
    ([], Integral((x,), (call("trace", Matrix(x, n, n)),), (ZERO, ONE))),
    ([], Integral((x,), (call("inner", V, V),), (ZERO, ONE))),
    ([], Minimum((x,), (call("trace", Matrix(x, n, n)),))),
    ([], ArgMin((x, a), (call("inner", V, V),))),
    ([], term("Min(x[1]**2, x)")),
    ([], term("oo + 1")),
    ([], term("D(Anti(x*a, x), a)")),
    ([], call("exists", a)),
    ([], statement("Anti(x, x) < x")),
    ([], statement("a > oo")),
    ([], statement("oo < a")),
    ([], Relation(A, "<", A)),
    ([Definition(A, call("identity", n))], Sym("A")),
    ([Definition(A, call("identity", n))], Entry(Sym("A"), (ONE,))),
    ([Definition(A, call("identity", m))], A),
    ([Definition(a, A)], a),
    (split("y is x/x ⊢ 1 == 1")[0], term("Min(D(ln(y*x), x), x)*Min(At(1, t, 1/x), x)")),
])  # fmt: skip
def test_a_term_with_no_meaning_is_rejected(givens, written):
    with pytest.raises((Rejected, SortError)):
        Context(givens).about(written)


def test_a_limit_that_is_below_infinity_is_bounded_and_need_not_exist():
    assert Meaning().relation(statement("Lim(f(x), x, oo) < oo")).op == "<"
    assert Meaning().relation(statement("oo > a")) == statement("a == a")


def test_only_an_index_is_whole_among_the_standard_letters():
    algebra = Algebra(counts=frozenset({n}))
    real, index = algebra.letter("real", 0), algebra.index(Range(i, ONE, n), frozenset())
    assert statement("a > 0") in algebra.conditions(Pow(a, real))
    assert statement("a > 0") not in algebra.conditions(Pow(a, index))


def test_a_fact_about_rows_that_may_be_none_says_nothing_outside_them():
    maybe, both = Range(i, TWO, m), (Range(j, ONE, n), Range(k, ONE, n))
    beside = term("0*Sum(y[i], i, 2, m)")
    whole = Relation(call("whole", a), "=", ONE, (maybe,))
    assert not is_evident([whole], Relation(Add((beside, term("sin(a*pi)"))), "=", ZERO))
    zero = Relation(call("element", A, j, k), "=", ZERO, (maybe, *both))
    assert not is_evident([zero], Relation(Add((beside, call("det", A))), "=", ZERO))


def test_a_sum_over_part_of_a_matrix_is_no_product():
    part = term("Sum(x[i]**2, i, 2, n)")
    assert not is_evident([], Relation(call("inner", V, V), "=", part))


def test_a_moment_is_finite_only_in_the_rows_that_write_it():
    def square(row):
        return call("E", Pow(Entry(X, (row,)), TWO))

    rows = Context().about(term("y[n]"), term("y[m]"))
    one = rows.fixing(Range(i, ONE, n)).about(square(i))
    every = rows.about(replace(term("Sum(0, i, 1, n)"), body=square(i)))
    every.require_defined(square(ONE))
    every.fixing(Range(j, ONE, n)).require_defined(square(j))
    for context, row in ((one, ONE), (every.fixing(Range(j, ONE, m)), j)):
        with pytest.raises(Rejected, match="to be finite"):
            context.require_defined(square(row))


def test_a_point_is_passed_only_by_the_judge_and_for_its_own_question():
    claim, other = statement("a == 1"), statement("a == 2")
    with pytest.raises(Rejected):
        Witness({}, Context(), object())
    found = judge.counterexample(Context(), claim, {a: TWO})
    assert found.refutes(claim, Context()) and not found.refutes(other, Context())
    assert not found.refutes(claim, Context([statement("a < 0")]))
    assert not found.meets(Context().about(term("y[n]")))


def test_the_sides_of_a_rounded_claim_are_its_own():
    found = judge.counterexample(Context(), Relation(a, "≈", TWO), {a: number(5)})
    assert (found.left, found.right) == (5, 2)


def test_a_real_power_keeps_its_domain_at_a_whole_exponent():
    """Among positive x there is no least (x + 1)² + xᵃ, though there is among all x at a = 2."""
    context = Context().about(term("Min((x + 1)**2 + x**a, x)"))
    with pytest.raises(Rejected):
        judge.witness(context, {a: TWO}, solution)


def test_a_value_that_is_not_plain_is_no_value():
    def same(bound):
        return rules.combine(Context(), Relation(bound, "=", bound))

    with pytest.raises(Rejected, match="gives no value"):
        judge.witness(Context([statement("Int(exp(x), x, 0, 1) > 0")]), {}, same)


def test_a_ball_round_a_whole_number_is_not_taken_for_either():
    assert Evaluator({}).value(call("whole", term("pi"))) == 0
    with pytest.raises(Undefined):
        Evaluator({}).value(call("whole", term("exp(ln(3))")))


@pytest.mark.parametrize(("name", "matrix"), [
    ("first block", Block(((a, b, a, b),))), ("first block", call("matmul", A, A, A, A)),
    ("determinants", Add((A, A))), ("determinants", call("transpose", A)), ("minors", A),
])  # fmt: skip
def test_a_fact_about_determinants_is_for_its_own_kind_of_matrix(name, matrix):
    with pytest.raises(Rejected):
        rules.FACTS[name](matrix)


@pytest.mark.parametrize(("name", "minors"), [("minors", 7), ("leading minors", 3)])
def test_a_semidefinite_matrix_needs_all_its_principal_minors(name, minors):
    premises, _ = rules.FACTS[name](Matrix(Sym("A"), number(3), number(3)))
    assert sum(premise.op != "=" for premise in premises) == minors


@pytest.mark.parametrize("pair", [(A, X), (X, A)])
def test_cauchy_schwarz_is_for_numbers(pair):
    with pytest.raises(Rejected, match="not a number"):
        rules.cauchy_schwarz(Context(), *pair)

"""Normal forms and evident signs, against the oracle."""

import random
from contextlib import suppress
from pathlib import Path

import pytest

from derive.kernel import Context, Exhausted, Rejected, budget, rules
from derive.kernel.algebra import difference
from derive.kernel.meaning import at
from derive.terms import (
    ONE,
    TWO,
    ZERO,
    Add,
    Entry,
    Mul,
    Neg,
    Pow,
    Range,
    Relation,
    Sum,
    Sym,
    call,
    fresh,
)
from tests import oracle
from tests.kernel import sampling
from tests.kernel.sampling import A, B, N, X
from tests.kernel.writing import givens, relation, split, table, term

EVIDENT, FALSE = (
    table(Path(__file__).with_name(name).read_text("utf-8"))
    for name in ("evident.txt", "false.txt")
)


def evident(context, statement):
    """The theorem, with no certificate."""
    if not statement.rows:
        return rules.combine(context, statement)
    core, row = context.meaning.relation(statement), fresh(context.names | statement.free)
    inside = context.fixing(Range(row, core.rows[0].lower, core.rows[0].upper))
    return rules.generalise(context, statement, row, evident(inside, at(core, row)))


@pytest.mark.parametrize("line", EVIDENT)
def test_a_truth_is_evident(line):
    given, claim = split(line)
    context = Context(given).about(claim)
    assert evident(context, claim).statement == claim
    assert next(sampling.worlds(context, 200)).holds(claim)


@pytest.mark.parametrize("line", FALSE)
def test_a_falsehood_is_not(line):
    given, claim = split(line)
    context = Context(given).about(claim)
    with pytest.raises(Rejected):
        evident(context, claim)
    assert not all(world.holds(claim) for world in sampling.worlds(context, 400))
    if not claim.rows:
        sampling.check(difference(claim), given, tries=20)


@pytest.mark.parametrize("seed", range(5))
def test_random_terms_keep_their_values_and_signs(seed):
    rng, compared = random.Random(seed), 0
    for _ in range(30):
        written = sampling.term(rng, 3)
        given = [sampling.hypothesis(rng) for _ in range(rng.randrange(3))]
        with suppress(Rejected, Exhausted), budget(50_000):
            compared += sampling.check(written, given, tries=6)
    assert compared > 30


def test_a_real_power_is_an_exponential():
    assert evident(Context(), relation(r"((a - b)^2 + 1)^c = e^{c \ln((a - b)^2 + 1)}"))


ROW, FIRST, SECOND = Sym("i"), Entry(X, (ONE,)), Entry(X, (TWO,))
SIGN = Pow(Neg(ONE), ROW)


# Givens, and a claim that fails at the point.
@pytest.mark.parametrize(("given", "claim", "point"), [
    ("", Relation(Sum(Range(ROW, FIRST, FIRST), SIGN), "=", ONE), {(X, (1,)): 1}),
    ("", Relation(Sum(Range(ROW, ONE, FIRST), Pow(A, Neg(ROW))), "≥", ZERO), {(X, (1,)): 1, A: -1}),
    ("x = (|a|, 1)", Relation(SIGN, "=", ONE, (Range(ROW, ONE, FIRST),)), {A: 1}),
    ("x = (a/b, -1) ; a > 0 ; b < 0", Relation(ROW, ">", ZERO, (Range(ROW, SECOND, FIRST),)),
     {A: 1, B: -1}),
])  # fmt: skip
def test_a_limit_may_be_whole_without_looking_it(given, claim, point):
    context = Context(givens(given)).about(claim)
    world = oracle.World(point, context.data)
    assert all(map(world.holds, context.hypotheses)) and not world.holds(claim)
    with pytest.raises(Rejected):
        evident(context, claim)


def test_a_row_is_whole_before_any_fact_about_it_is_read():
    rows = Range(ROW, ONE, FIRST)
    context = Context(givens("x = (|a|, 1)")).about(Sum(rows, ROW)).fixing(rows)
    context = context.given(Relation(ROW, ">", TWO))
    assert evident(context, Relation(Mul((SIGN, SIGN)), "=", ONE))
    with pytest.raises(Rejected):
        evident(context, Relation(SIGN, "=", ONE))


@pytest.mark.parametrize("pair", [(B, ZERO), (A, B)])
def test_a_size_and_a_delta_may_vanish_together(pair):
    assert 0 in Context().algebra.evident(Add((call("abs", A), call("delta", *pair))))


def test_a_delta_picks_no_row_that_depends_on_the_index():
    total = Sum(Range(ROW, ZERO, N), Mul((call("delta", Mul((ROW, A)), ZERO), Entry(X, (ROW,)))))
    context = Context([relation("a = 1")]).about(total, term("a!"))
    assert context.algebra.form(total).free <= {A, N, X}


def test_an_index_of_another_algebra_has_no_form():
    with pytest.raises(Rejected):
        Context().algebra.form(Sym("#", "0"))


def test_running_out_of_work_leaves_the_algebra_right():
    """The search goes on in the same context after a budget has stopped it at any point."""
    true = relation(r"\sum_{i=1}^n \sum_{j=1}^n x_i x_j = \left(\sum_{i=1}^n x_i\right)^2")
    false = relation(r"\sum_{i=1}^n \sum_{j=1}^n x_i x_j = n \sum_{i=1}^n x_i^2")
    for work in range(0, 400, 20):
        context = Context().about(true, false)
        with suppress(Exhausted), budget(work):
            context.algebra.form(true.left)
        assert evident(context, true)
        with pytest.raises(Rejected):
            evident(context, false)


@pytest.mark.parametrize("latex", [
    r"a^{5000}",
    r"(a + b + c + d)^{90}",
    r"\sum_{i=1}^{4000} x_i",
    r"\frac{(a^{900} - 1)(b^{900} - 1)(c^{900} - 1)}{(a - 1)(b - 1)(c - 1)}",
])  # fmt: skip
def test_work_past_the_limits_is_refused(latex):
    with pytest.raises(Exhausted), budget(10**9), budget(50_000):
        Context().algebra.form(term(latex))


def test_a_long_range_of_numbers_is_not_written_out():
    with budget(5000):
        assert evident(Context(), relation(r"\sum_{i=1}^{6000} i = 18003000"))
        assert Context().about(long := term(r"\sum_{i=1}^{n+6000} x_i")).algebra.form(long).atom


def test_time_past_the_limit_is_refused():
    with pytest.raises(Exhausted, match="clock"), budget(10**6, seconds=-1):
        Context().algebra.form(term("a + b"))


@pytest.mark.parametrize("latex", [r"\frac{1}{a - a}", r"\ln(a - a)", r"(a - a)^{-1/2}"])
def test_a_term_that_is_nowhere_defined_has_no_form(latex):
    with pytest.raises(Rejected):
        Context().algebra.form(Context().unfold(term(latex)))

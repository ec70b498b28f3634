"""Each rule gives the line that a person would write, with a reason that is true of it."""

import pytest

from derive import DeriveError, Lesson, rules
from derive.handouts.document import inlines
from derive.reading import read_relation, read_term


def last_step(lesson):
    *_, step = [step for block in lesson.document().blocks for step in getattr(block, "steps", ())]
    return step.statement, "".join(map(str, inlines(step.reason)))


@pytest.mark.parametrize(
    ("start", "rule", "result", "reason"),
    [
        ("(a - b)^2", rules.expand, "a^2 - 2 a b + b^2", "multiply out"),
        ("(p + q)(p - q)", rules.expand, "p^2 - q^2", "multiply out"),
        ("3 (v + 2 (u - 1))", rules.expand, "3 v + 6 u - 6", "multiply out"),
        ("3 (v + 2 (u - 1))", rules.multiply_out, "3 v + 6 (u - 1)", "multiply out"),
        ("c - (a - b)", rules.multiply_out, "c - a + b", "multiply out"),
        ("e^{-x} (e^{-2 x} + 1)", rules.multiply_out, "e^{-3 x} + e^{-x}", "multiply out"),
        (r"\sqrt{x} (\sqrt{x} - 1)", rules.multiply_out, r"x - \sqrt{x}", "multiply out"),
        ("k ((a + b) - c)^2", rules.expand_powers, "k ((a + b)^2 - 2 c (a + b) + c^2)",
         "expand the square"),
        (r"n \sum x_i^2 - (\sum x_i)^2", rules.sum_of_squares, r"n \sum (x_i - \bar x)^2",
         "complete the square"),
        ("2 a + b - 3 a", rules.collect, "-a + b", "collect like terms"),
        (r"\sum x_i y_i - \sum_{j=1}^n y_j x_j", rules.collect, "0", "collect like terms"),
        (r"\frac{6 a^2 b}{3 a}", rules.collect, "2 a b", "combine the factors"),
        ("m x + c - m z", rules.gather("m"), "m (x - z) + c", "factor out m"),
        ("c - m x - m z", rules.gather("m"), "c - m (x + z)", "factor out m"),
        (r"\sum (y_i - m x_i - b)", rules.split_sums, r"\sum y_i - m \sum x_i - n b",
         "split the sum; m and b are constants"),
        (r"c - \sum (x_i + y_i)", rules.split_sums, r"c - (\sum x_i + \sum y_i)", "split the sum"),
        (r"\sum_{k=0}^{p} (a_k + c)", rules.split_sums, r"\sum_{k=0}^{p} a_k + c (p + 1)",
         "split the sum; c is a constant"),
        (r"\sum 2 x_i (-k)", rules.pull_constants, r"-2 k \sum x_i",
         "take the constant factors outside"),
        (r"b \sum x_i", rules.use_means, r"n b \bar x", "a total is the count times the mean"),
        (r"\frac{\partial}{\partial a} \sum (y_i - a x_i)^2", rules.differentiate,
         r"\sum 2 (y_i - a x_i)(-x_i)", "chain rule, term by term"),
        (r"\frac{d}{dt} (3 t + 1)^3", rules.differentiate, r"3 (3 t + 1)^2 \cdot 3", "chain rule"),
        (r"\frac{d}{dt} (a e^{k t})", rules.differentiate, "a k e^{k t}", "differentiate"),
        (r"\frac{d}{dt} (t \sin t)", rules.differentiate, r"t \cos t + \sin t", "differentiate"),
        (r"\frac{\partial}{\partial a} \sum a x_i", rules.differentiate, r"\sum x_i",
         "differentiate, term by term"),
    ],
)  # fmt: skip
def test_a_rule_rewrites_a_term(start, rule, result, reason):
    lesson = Lesson("Rules")
    lesson.chain(start, rule)
    statement, said = last_step(lesson)
    assert (str(statement.right), said) == (str(read_term(result)), reason)


@pytest.mark.parametrize(
    ("start", "rule", "result", "reason"),
    [
        ("2 x + 3 = y", rules.subtract(3), "2 x = y - 3", "subtract 3 from both sides"),
        ("x - c = y", rules.add("c"), "x = y + c", "add c to both sides"),
        ("k x = k y + k", rules.divide_by("k"), "x = y + 1", "divide both sides by k"),
        ("k x = y + 1", rules.divide_by("k"), r"x = \frac{y + 1}{k}", "divide both sides by k"),
        ("-2 x < 6", rules.divide_by(-2), "x > -3", "divide both sides by −2"),
        (r"\frac{x}{k} \le y", rules.multiply_by("k"), r"x \le k y", "multiply both sides by k"),
        ("x < y", rules.swap_sides, "y > x", "swap sides"),
        ("y - m x - b = 0", rules.isolate("m", "b"), "m x + b = y",
         "put the terms in m and b on one side"),
        ("2 - x < y", rules.isolate("x"), "x > 2 - y", "put the term in x on one side"),
        ("k = e^x", rules.take_logs, r"\ln k = \ln(e^x)", "take logarithms"),
        (r"y = \ln(2 k^3 e^x)", rules.log_laws, r"y = \ln 2 + 3 \ln k + x", "laws of logarithms"),
    ],
)  # fmt: skip
def test_a_rule_rewrites_a_relation(start, rule, result, reason):
    lesson = Lesson("Rules")
    _, given = lesson.assume("k > 0", start)
    lesson.deduce(given, rule)
    assert last_step(lesson) == (read_relation(result), reason)


@pytest.mark.parametrize(
    "rule",
    [rules.expand, rules.multiply_out, rules.split_sums, rules.pull_constants, rules.name_sums,
     rules.differentiate, rules.swap_sums, rules.gather("a"), rules.unfold(), rules.log_laws,
     rules.collect],
)  # fmt: skip
def test_a_rule_with_nothing_to_do_gives_no_line(rule):
    lesson = Lesson("Rules")
    lesson.chain(r"z a + \sum y_i x_i", rule, rules.to(r"\sum y_i x_i + z a", "swap the terms"))
    assert len(lesson.document().blocks[-1].steps) == 1


@pytest.mark.parametrize(
    ("start", "rule", "result"),
    [
        (r"(A v + w)^\top", rules.transposes, "vᵀ Aᵀ + wᵀ"),
        (r"\|A v\|^2", rules.transposes, "(A v)ᵀ (A v)"),
        ("(A + B)^2", rules.expand, "A A + A B + B A + B B"),
        ("A B - B A + 2 A B", rules.collect, "3 A B − B A"),
        (r"v^\top A w + w^\top A^\top v", rules.turn_numbers, "2 vᵀ A w"),
        ("B (A B)^{-1} A B v", rules.cancel_inverses, "B v"),
        (r"\operatorname{tr}(A A B)", rules.cycle_trace, "tr(B A A)"),
        (r"\nabla_v (v^\top A v - 2 w^\top v)", rules.gradient, "A v + Aᵀ v − 2 w"),
        (r"\nabla_v (v^\top A^\top A v)", rules.differentiate, "2 Aᵀ A v"),
    ],
)
def test_matrices_keep_their_order(start, rule, result):
    lesson = Lesson("Rules")
    lesson.let(r"A, B \in \mathbb{R}^{n \times n}", r"v, w \in \mathbb{R}^n")
    lesson.chain(start, rule)
    assert str(last_step(lesson)[0].right) == result


@pytest.mark.parametrize(
    ("start", "rule", "result"),
    [
        ("E[a X - 2 Y + c]", rules.linearity, "a E[X] − 2 E[Y] + c"),
        (r"\operatorname{Var}(a X + c)", rules.variance_of_sum, "a² Var(X)"),
        (r"\operatorname{Var}(X - 2 Y)", rules.variance_of_sum, "Var(X) + 4 Var(Y) − 4 Cov(X, Y)"),
        (r"\operatorname{Var}(X + Z)", rules.variance_of_sum, "Var(X) + Var(Z)"),
    ],
)
def test_moments(start, rule, result):
    lesson = Lesson("Rules")
    lesson.assume(r"X \text{ and } Z \text{ are independent}", r"Y \sim N(0, 1)")
    lesson.chain(start, rule)
    assert str(last_step(lesson)[0].right) == result


def test_the_rows_of_a_sum_have_to_be_uncorrelated():
    lesson = Lesson("Rules")
    lesson.assume("E[u_i] = 0")
    with pytest.raises(DeriveError, match="step 1"):
        lesson.chain(r"\operatorname{Var}(\sum u_i)", rules.variance_of_sum)


def test_sums_whose_limits_depend_on_each_other_are_not_swapped():
    with pytest.raises(DeriveError, match="inner limits"):
        Lesson("Rules").chain(r"\sum_{i=1}^n \sum_{j=1}^i x_j", rules.swap_sums)


def test_words_that_give_no_hypothesis_are_refused_with_advice():
    with pytest.raises(DeriveError, match="fixed unless"):
        Lesson("Rules").assume(r"c \text{ is a constant}")

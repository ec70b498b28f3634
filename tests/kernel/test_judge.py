"""The judge passes only true witnesses and counterexamples, and evaluates rigorously."""

import random
from contextlib import suppress
from fractions import Fraction

import pytest

from derive.kernel import Context, Rejected, judge, rules
from derive.kernel.evaluation import ANY, Evaluator, Undefined, exact, signs
from derive.terms import ONE, TWO, Range, Sym, number
from tests import oracle
from tests.kernel import sampling
from tests.kernel.writing import givens, relation, split, table, term


def point(text):
    """`a = 1, x_1 = 2` as cells."""
    cells = {}
    for pair in filter(str.strip, text.split(",")):
        name, value = pair.split("=")
        name, _, row = name.strip().partition("_")
        cells[(Sym(name), (int(row),)) if row else Sym(name)] = term(value)
    return cells


# Givens, a point that meets them, and one that does not.
WITNESSES = table(r"""
    a > 0                   & a = 1                     & a = 0
    a > 0                   & a = 1                     &
    a = b^2                 & a = 2, b = \sqrt{2}       & a = 2, b = \sqrt{2} + 10^{-200}
    a \ne b^2               & a = 2, b = 1              & a = 2, b = \sqrt{2}
    \sqrt{a}^2 < 5          & a = 4                     & a = -4
    a^b > 0                 & a = 2, b = 2              & a = -2, b = 2
    x_i > 0                 & n = 2, x_1 = 1, x_2 = 1   & n = 2, x_1 = 1, x_2 = 0
    x_i > 0                 & n = 1, x_1 = 1            & n = 0
    x_i > 0                 & n = 1, x_1 = 1            & n = 3/2, x_1 = 1, x_2 = 1, x_3 = 1
    \sum_{i=3}^n i = 0      & n = 2                     & n = 1
    x = (1, a) ; x_i > 0    & a = 1                     & a = -1, x_2 = 1
    S := a ; S > 0          & a = 1                     & a = 1, S = -1
    r_i := a ; a > 0        & a = 1                     & a = 1, r_1 = -1
    a \ge 0                 & a = \ln 2                 & a = 0 \cdot \binom{1}{-2}
    a \ge 0                 & a = 1                     & a = 1, b = c
    a \approx 2.0           & a = 2.04                  & a = 2.06
""")


@pytest.mark.parametrize("line", WITNESSES)
def test_a_witness_meets_the_givens(line):
    given, good, bad = line.split("&")
    context = Context(givens(given))
    assert judge.witness(context, point(good)).point.keys() >= point(good).keys()
    with pytest.raises(Rejected):
        judge.witness(context, point(bad))


# A claim, a point where it fails, and one where it holds, is undefined or breaks a given.
COUNTEREXAMPLES = table(r"""
    a^2 > 0                 & a = 0                     & a = 1
    a^2 \ne 2               & a = \sqrt{2}              & a = \sqrt{2} + 10^{-200}
    a^2 = 2                 & a = \sqrt{3}              & a = \sqrt{2}
    \frac{d}{da}\ln a > 1   & a = 1                     & a = -1
    a > 0 ⊢ a > 1           & a = 1                     & a = 0
    x_i > 0                 & n = 2, x_1 = 1, x_2 = 0   & n = 1, x_1 = 1, x_2 = 0
    \sum_{i=1}^n 1 > 1      & n = 1                     & n = 0
    a \approx 3.1           & a = 3                     & a = \pi
""")


@pytest.mark.parametrize("line", COUNTEREXAMPLES)
def test_a_counterexample_meets_the_givens_and_fails(line):
    claim, good, bad = line.split("&")
    given, claim = split(claim)
    assert judge.counterexample(Context(given), claim, point(good)).statement == claim
    with pytest.raises(Rejected):
        judge.counterexample(Context(given), claim, point(bad))


def test_a_counterexample_gives_its_row_and_both_sides():
    found = judge.counterexample(Context(givens("x = (1, 5)")), relation("x_i < 2i"), {})
    assert (found.rows, found.left, found.right) == ({Sym("i"): 2}, 5, 4)


def test_no_point_is_judged_inside_a_proof():
    context = Context(givens("a = 1"))
    row, equation = Range(Sym("i"), ONE, TWO), rules.assumption(context, relation("a = 1"))
    for inner in (context.fixing(row), context.rewriting(equation)):
        with pytest.raises(Rejected, match="outside proofs"):
            judge.witness(inner, point("a = 1, i = 7"))


def test_random_terms_are_evaluated_as_the_oracle_does():
    rng, compared = random.Random(0), 0
    for _ in range(80):
        with suppress(Rejected, oracle.OutOfRange):  # a ball may not tell a value from zero
            context = Context().about(written := sampling.term(rng, 3))
            for world in sampling.worlds(context, 2):
                expected = world.value(core := context.unfold(written))
                found = Evaluator({c: number(v) for c, v in world.point.items()}).value(core)
                assert float(found) == pytest.approx(expected), (written, world.point)
                compared += 1
    assert compared > 50


def value(latex):
    return Evaluator({}).value(Context().unfold(term(latex)))


@pytest.mark.parametrize("latex", table(r"""
    \frac{1}{0}
    \frac{1}{\pi - \pi}
    0^{-1}
    \ln 0
    \sqrt{-4}
    (-2)^{\pi}
    \arcsin 2
    \operatorname{sgn}(\pi - \pi)
    \sum_{i=1}^{\pi} i
    a
"""))  # fmt: skip
def test_a_value_that_cannot_be_enclosed_is_undefined(latex):
    with pytest.raises(Undefined):
        value(latex)


@pytest.mark.parametrize(("latex", "expected"), [
    (r"\sqrt{2} - 1.4142", {1}), (r"\sqrt{\frac{9}{4}} - 1.5", {0}), (r"\pi - \pi", ANY),
    (r"2^{\sqrt{2}} - 2.67", {-1}), ("0^0 - 1", {0}),
    (r"\operatorname{sgn}(-\pi)", {-1}), (r"(-3)^{40001}", {-1}), (r"(-\pi)^3", {-1}),
])  # fmt: skip
def test_the_signs_of_a_value(latex, expected):
    assert signs(value(latex)) == expected


@pytest.mark.parametrize(("latex", "expected"), [
    ("2^{-1} + 1", Fraction(3, 2)), ("4^{1/2}", 2), ("2^{1/2}", None), ("1/0", None), ("a", None),
    (r"\sqrt{4}", None),
])  # fmt: skip
def test_exact_values(latex, expected):
    assert exact(term(latex)) == expected

"""Other formulas of a text show what a name is, and are never assumed."""

import pytest

from derive import verify
from derive.reading import outline
from tests.reading.test_habits import EXPECTED, cases


@pytest.mark.parametrize(
    ("claim", "around", "alone", "in_text"),
    [
        ("A B = B A", [r"A, B \in \mathbb{R}^{n \times n}"], "proved", "refuted"),
        (r"m \bar x = \sum x_i", [r"S = \sum_{i=1}^m x_i^2"], "refuted", "proved"),
        ("E(X - 1)^2 = E(X^2) - 2 E(X) + 1", ["a = b"], "undecided", "proved"),
        (r"\|v\|^2 = v' v", ["Q = X'X"], "proved", "proved"),
        ("a = b", ["a = b"], "refuted", "refuted"),
        ("x + 1 > x", [r"x \in \mathbb{R}^n", r"\unknown{"], "proved", "proved"),
    ],
)
def test_evidence(claim, around, alone, in_text):
    assert (verify(claim).status, verify(claim, around=around).status) == (alone, in_text)


def test_an_outline_names_what_a_side_mentions():
    found = outline(r"\frac{\partial}{\partial \hat{\boldsymbol\beta}} \sum_j E[y_j - \bar x]")
    assert (found.names, found.columns) == ({r"\hat{\beta}", "x", "y"}, {"y"})
    assert (found.variables, found.head) == ({r"\hat{\beta}"}, None)
    head = outline(r"\mathrm{RSS}(a, b)")
    assert (head.head, head.arguments) == (r"\mathrm{RSS}", ("a", "b"))


def test_an_outline_ignores_layout_and_faults():
    assert outline(r"\left[ a \cdot \hat{b_1} \right]").key == outline(r"(a \cdot \hat b_1)").key
    assert outline(r"u + \wr (v_i").names == {"u", "v"}


@pytest.mark.parametrize(("truth", "claim", "givens"), list(cases("texts.txt")))
def test_habits_that_only_a_text_is_allowed(truth, claim, givens):
    assert verify(claim, givens, around=[claim, *givens]).status in EXPECTED[truth]

"""A misreading shows as a wrong verdict on a claim whose truth is known."""

from itertools import permutations
from pathlib import Path

import pytest

from derive import verify

EXPECTED = {"T": {"proved"}, "F": {"refuted"}, "N": {"undecided", "unreadable"}}


def cases(table):
    text = Path(__file__).with_name(table).read_text(encoding="utf-8")
    for paragraph in text.split("\n\n")[1:]:
        shared = []
        for line in paragraph.splitlines():
            formulas = line[2:].split(" ;; ")
            if line[0] == "G":
                shared += formulas
            else:
                yield line[0], formulas[0], shared + formulas[1:]


@pytest.mark.parametrize(
    ("truth", "claim", "givens"), [*cases("habits.txt"), *cases("notation.txt")]
)
def test_claims_in_other_authors_habits(truth, claim, givens):
    assert verify(claim, givens).status in EXPECTED[truth]


@pytest.mark.parametrize(
    ("claim", "givens", "status"),
    [
        (r"\frac{dA}{dx} = 10 - 2x", ["A = xy", "y = 10 - x"], "proved"),
        (r"\frac{dA}{dx} = y", ["A = xy", "y = 10 - x"], "undecided"),
        (r"\partial_x A = y", ["A = xy", "y = 10 - x"], "undecided"),
        (r"\partial_x A = 7", ["A = xy", "y = 10 - x"], "refuted"),
        (r"\frac{dy}{dx} = 2x", ["y = x^2", "y = 3x - 2"], "undecided"),
        (r"\frac{d}{dx} (x + y) = 1", ["x^2 + y^2 = 1", "y > 0"], "undecided"),
        (r"\partial_m S = -2 \sum x_i e_i", [r"S = \sum e_i^2", "e_i = y_i - m x_i"], "proved"),
        (
            r"\partial_b S = -2 \sum x_i e_i",
            [r"S = \sum (y_i - b x_i)^2", "y_i = b x_i + e_i"],
            "proved",
        ),
        (
            r"\partial^2_m g = 2 \sum x_i^2",
            [r"g = \sum (y_i - m x_i - b)^2", r"b = \bar y - m \bar x", r"\partial_b g = 0"],
            "proved",
        ),
    ],
)
def test_the_order_of_the_givens_changes_no_verdict(claim, givens, status):
    assert {str(verify(claim, order).status) for order in permutations(givens)} == {status}

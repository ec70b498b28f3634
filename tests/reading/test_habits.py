"""A misreading shows as a wrong verdict on a claim whose truth is known."""

from pathlib import Path

import pytest

from derive import verify

EXPECTED = {"T": {"proved"}, "F": {"refuted"}, "N": {"undecided", "unreadable"}}


def cases():
    text = Path(__file__).with_name("habits.txt").read_text(encoding="utf-8")
    for paragraph in text.split("\n\n")[1:]:
        shared = []
        for line in paragraph.splitlines():
            formulas = line[2:].split(" ;; ")
            if line[0] == "G":
                shared += formulas
            else:
                yield line[0], formulas[0], shared + formulas[1:]


@pytest.mark.parametrize(("truth", "claim", "givens"), list(cases()))
def test_claims_in_other_authors_habits(truth, claim, givens):
    assert verify(claim, givens).status in EXPECTED[truth]

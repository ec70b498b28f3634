"""The claims in edges.txt are model-labelled. Each that is undecided fails on an edge."""

from pathlib import Path

import pytest

import derive
from derive.search import Undecided

LINES = Path(__file__).with_name("edges.txt").read_text("utf-8").splitlines()
EDGES = [line.split(" ; ") for line in LINES]


@pytest.mark.parametrize("row", EDGES, ids=lambda row: row[1])
def test_a_case_that_the_conditions_leave_out_is_proved_too(row):
    status, claim, *givens = row
    assert derive.verify(claim, givens).status == status


def test_the_theorem_for_each_other_case_is_kept():
    verdict = derive.verify(r"\sum_{k=0}^n k = n(n+1)/2")
    ((words, theorem),) = verdict.cases
    assert words == "at n = 0" and list(map(str, theorem.context.definitions)) == ["n = 0"]
    assert verdict.steps()[-1].startswith("at n = 0")
    assert [words for words, _ in derive.verify("x^a x^b = x^{a + b}").cases] == [
        "where x > 0 fails"
    ]
    assert not derive.verify(r"\ln(p^y) = y \ln p").cases


def test_a_case_without_a_theorem_withholds_the_proof(monkeypatch):
    monkeypatch.setattr("derive.verifying.cases.attempt", lambda *args: Undecided("none"))
    assert derive.verify(r"\sum_{k=0}^n k = n(n+1)/2").reason == "it is proved, except at n = 0"
    assert derive.verify(r"\frac1n \sum_{k=0}^n k = (n+1)/2").status == "proved"  # no value at 0

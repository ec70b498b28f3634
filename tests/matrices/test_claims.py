from collections import Counter
from pathlib import Path

import pytest

import derive
from derive.kernel import Context, Rejected, rules
from derive.reading import read_claim
from tests.matrices.generating import check
from tests.matrices.oracle import MatrixWorld

ROWS = [
    line.split(" | ")
    for line in Path(__file__).with_name("claims.txt").read_text().splitlines()[1:]
]
SQUARE = r"A, B, C \in \mathbb{R}^{n \times n}"


@pytest.mark.parametrize("row", ROWS, ids=lambda row: " ⊢ ".join(row[:0:-1]))
def test_a_claim_gets_its_verdict(row):
    status, claim, *givens = row
    verdict = derive.verify(claim, givens)
    assert verdict.status == status, verdict
    if verdict.failure and "f(" not in claim:
        world = MatrixWorld(verdict.failure.point, verdict.givens, draw=lambda cell: 1)
        assert all(map(world.holds, verdict.context.hypotheses))
        assert not world.holds(verdict.failure.statement)


def test_random_claims_agree_with_the_oracle():
    statuses = Counter(map(check, range(250)))
    assert statuses["proved"] > 80 and statuses["refuted"] > 100


@pytest.mark.parametrize(
    ("claim", "edit"),
    [
        ("(A B)^T = A^T B^T", "swapped"),
        ("(A B)^T = B^T A", "Aᵀ in place of A"),
        ("(A B)^{-1} = B^{-1} A", "A⁻¹ in place of A"),
    ],
)
def test_a_slip_gets_its_repair(claim, edit):
    assert edit in derive.verify(claim, SQUARE).suggestion


def test_a_verdict_shows_its_shapes_matrices_and_steps():
    refuted = derive.verify("A B = B A", SQUARE)
    assert refuted.sorts == ["A, B are n×n"] and "in entry (" in refuted.reason
    assert str(refuted.counterexample["A"]).count(";") == refuted.counterexample["n"] - 1
    steps = "\n".join(derive.verify("H H = H", "H = X (X^T X)^{-1} X^T").steps())
    assert "put in the definitions" in steps and "cancel inverses" in steps and "#" not in steps


def test_sizes_that_cannot_fit_are_named():
    verdict = derive.verify("A A = A", r"A \in \mathbb{R}^{2 \times 3}")
    assert verdict.status == "unreadable" and "sizes in A A do not fit" in verdict.reason


def problem(claim, *givens):
    (statement,), givens, *_ = next(read_claim(claim, [SQUARE, *givens]))
    return Context(givens).about(statement), statement


def test_only_a_matrix_with_an_inverse_cancels():
    context, statement = problem("B = C", "A B = A C")
    factor = context.hypotheses[0].left.args[0]
    with pytest.raises(Rejected, match="defined only if det"):
        rules.cancel(context, statement, factor, factor)


def test_what_cancels_has_to_be_equal():
    context, statement = problem("A B = B A", r"\det C \ne 0")
    factor = context.hypotheses[0].left.args[0]
    with pytest.raises(Rejected, match="not evidently equal"):
        rules.cancel(context, statement, factor, factor)


def test_a_multiplier_is_the_same_in_every_row():
    context, statement = problem(r"x_i x_i^T = x_i x_i^T", r"\det(x_i x_i^T) \ne 0")
    context = context.fixing(statement.rows[0])
    with pytest.raises(Rejected, match="varies with the row"):
        rules.cancel(context, statement, statement.left, statement.left)


def test_an_inverse_that_may_not_exist_gives_no_rule():
    context, _ = problem("B = C", "A B = A C")
    context.algebra.matrices.form(context.unfold(problem("A^{-1} = B")[1].left))
    gap = context.algebra.matrices.form(context.unfold(problem("B - C = A")[1].left))
    assert gap

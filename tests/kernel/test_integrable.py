"""The claims in finite.txt are model-labelled. In each that is undecided, it may be infinite."""

from pathlib import Path

import pytest

import derive
from derive.kernel import Context, Rejected, rules
from derive.kernel.moments import Moment
from derive.reading import read_problem
from derive.terms import ZERO, Relation, Sym, call, sub

LINES = Path(__file__).with_name("finite.txt").read_text("utf-8").splitlines()


@pytest.mark.parametrize("line", LINES)
def test_a_moment_is_finite_only_if_the_givens_show_it(line):
    status, claim, *givens = line.split(" ; ")
    assert derive.verify(claim, givens).status == status


@pytest.mark.parametrize(
    ("body", "given", "is_finite"),
    [
        ("X^4", r"X \sim N(0, 1)", True),
        ("X (X + 1)", r"X \sim N(0, 1)", True),
        (r"\sqrt{X} |X|", "E[X^2] = 1", True),
        ("X e^X", "E[X] = 0", False),
        ("1 / X", r"X \sim N(0, 1)", False),
        ("e^{X^2}", r"X \sim N(0, 1)", False),
        ("X^4", r"X \sim (0, 1)", False),
        ("X^4", r"X \sim t(3)", False),
        ("X (X + 1)", "E[X] = 0", False),
    ],
)
def test_a_body_has_a_mean_only_if_its_factors_show_it(body, given, is_finite):
    (claim,), givens = read_problem(f"E[{body}] = 0", [given])
    context = Context(givens)
    moment = Moment(context.algebra.inner(context.unfold(claim.left.args[0])), ())
    assert context.algebra.integrable.is_finite(moment) == is_finite


def test_a_sum_of_moments_says_nothing_of_a_row_outside_it():
    (claim,), _ = read_problem(r"\sum_{i=2}^n E[X_i] = 0")
    context = Context().about(claim)
    with pytest.raises(Rejected, match="to be finite"):
        context.algebra.integrable.require(context.unfold(claim.left).body)


def test_no_rule_takes_the_mean_of_what_may_have_none():
    """With it, 0 = E[UX] + E[VY] = c would follow."""
    (claim,), givens = read_problem(r"U X + V Y = c", [r"E[U \mid X] = 0", r"E[V \mid Y] = 0"])
    context, hole = Context([*givens, claim]), Sym("H", random=True)
    mean = Relation(call("E", sub(claim.left, claim.right)), "=", ZERO)
    with pytest.raises(Rejected, match="to be finite"):
        rules.congruence(context, rules.assumption(context, claim), hole, call("E", hole))
    with pytest.raises(Rejected, match="to be finite"):
        rules.combine(context, mean)
    finite = context.about(mean)
    assert rules.congruence(finite, rules.assumption(finite, claim), hole, call("E", hole))
    with pytest.raises(Rejected, match="to be finite"):
        context.use(rules.combine(finite, Relation(ZERO, "=", ZERO)))


def test_a_proof_says_that_it_takes_each_term_to_be_finite():
    """Without that, UX + VY may be 1."""
    verdict = derive.verify("E[U X + V Y] = 0", [r"E[U \mid X] = 0", r"E[V \mid Y] = 0"])
    assert verdict.status == "proved" and "finite, term by term" in str(verdict)
    assert not derive.verify("x + x = 2x").sorts

"""The claims in finite.txt are model-labelled. In each that is undecided, it may be infinite."""

from pathlib import Path

import pytest

import derive
from derive.kernel import Context, Rejected, rules
from derive.reading import read_problem
from derive.terms import ZERO, Relation, Sym, call, sub

LINES = Path(__file__).with_name("finite.txt").read_text("utf-8").splitlines()


@pytest.mark.parametrize("line", LINES)
def test_a_moment_is_finite_only_if_the_givens_show_it(line):
    status, claim, *givens = line.split(" ; ")
    assert derive.verify(claim, givens).status == status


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

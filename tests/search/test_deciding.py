from pathlib import Path

import pytest

from derive.kernel import Context, Counterexample
from derive.reading import read_problem, read_relation
from derive.search import Proof, Undecided, Unproved, decide, follows, prove
from tests.oracle import World, check_theorem


def cases(name):
    lines = Path(__file__).with_name(name).read_text(encoding="utf-8").splitlines()
    return [line for line in lines if not line.startswith("#")]


def problem(line):
    givens, _, claim = line.rpartition("⊢")
    return read_problem(claim, [given for given in givens.split(" ; ") if given])


@pytest.mark.parametrize("line", cases("true.txt"))
def test_true_claims_are_proved(line):
    read = problem(line)
    for statement in read.statements:
        proof = decide(statement, Context(read.givens))
        assert isinstance(proof, Proof)
        world = World(proof.witness.point, read.givens, draw=lambda unread: 1)
        assert all(map(world.holds, (*proof.theorem.context.hypotheses, statement)))
        check_theorem(proof.theorem, wanted=1, witness=proof.witness)


@pytest.mark.parametrize("line", cases("false.txt"))
def test_false_claims_are_refuted(line):
    read = problem(line)
    context = Context(read.givens)
    found = decide(read.statements[0], context)
    assert isinstance(found, Counterexample)
    world = World(found.point, read.givens)
    assert all(map(world.holds, context.hypotheses))
    assert not world.holds(read.statements[0])


@pytest.mark.parametrize(
    "line", [r"x > 1 ; x < 1 ⊢ x = 2", r"\sqrt{-1 - x^2} = 3", r"\frac{1}{a - a} = \frac{1}{a - a}"]
)
def test_nothing_is_proved_of_an_empty_case(line):
    read = problem(line)
    assert isinstance(decide(read.statements[0], Context(read.givens)), Undecided)


def test_a_false_step_comes_with_its_counterexample():
    step = read_relation("(a + b)^2 = a^2 + b^2")
    assert not follows(step)
    with pytest.raises(Unproved, match="with a = 1, b = 1: the left side is 4, the right side 2"):
        prove(step)


@pytest.mark.parametrize(
    "line",
    [
        r"x > 0 ⊢ 10^{400} (x^6 - 3 x^5 + 70 + x^7/10) \ge 0",
        r"x_i > 0 ⊢ e^{x_i} \ge 1 + x_i + x_i^2/2, \quad i = 5, \dots, n",
    ],
)
def test_a_walk_downhill_copes_with_huge_gaps_and_with_no_rows(line):
    read = problem(line)
    assert not isinstance(decide(read.statements[0], Context(read.givens)), Counterexample)

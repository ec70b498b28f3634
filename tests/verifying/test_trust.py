"""Whatever the search returns, no false claim is proved and no true one refuted."""

from itertools import cycle
from random import Random

import pytest

import derive
from derive.kernel import Context, rules
from derive.kernel.evaluation import Evaluator
from derive.reading import read_relation
from derive.search import Proof, decide, ideal
from derive.search.points import Points, Trial
from derive.terms import number
from derive.verifying import claims

FALSE = [
    ("(a + b)^2 = a^2 + b^2", []),
    (r"\sum x_i^2 \le n \bar x^2", []),
    ("a = b", ["a^2 = b^2"]),
    (r"\sum x_i y_i = 0", [r"\sum x_i = 0"]),
    ("(A B)^T = A^T B^T", []),
    ("E[X^2] = E[X]^2", []),
]
TRUE = [("(a + b)^2 = a^2 + 2 a b + b^2", []), ("a = b", ["a^3 = b^3"]), ("a/a = 1", [])]


def answers(statement, context):
    """Honest answers, each to some other question."""
    yield decide(read_relation("1 = 1"), context)
    yield decide(read_relation("1 = 2"), context)
    yield decide(statement, Context(context.definitions))
    assumed = context.given(statement)
    yield Proof(
        rules.assumption(assumed, statement), decide(read_relation("1 = 1"), context).witness
    )
    yield Proof(object(), decide(read_relation("1 = 1"), context).witness)


@pytest.mark.parametrize(("claim", "given"), FALSE + TRUE)
@pytest.mark.parametrize("turn", range(5))
def test_an_answer_to_another_question_is_no_verdict(monkeypatch, claim, given, turn):
    def other(statement, context, using, plainly):
        return list(answers(statement, context))[turn]

    monkeypatch.setattr(claims, "decide", other)
    wrong = "proved" if (claim, given) in FALSE else "refuted"
    assert derive.verify(claim, given).status != wrong


def test_a_proof_needs_a_witness_for_its_own_givens(monkeypatch):
    def vacuous(statement, context, using, plainly):
        witness = decide(read_relation("1 = 1"), Context()).witness
        return Proof(rules.assumption(context, statement), witness)

    monkeypatch.setattr(claims, "decide", vacuous)
    assert derive.verify("a > 1", ["a > 1", "a < 0"]).status == "undecided"


@pytest.mark.parametrize(("claim", "given"), FALSE)
def test_rubbish_certificates_prove_nothing(monkeypatch, claim, given):
    rng, calls = Random(0), []

    def nothing_left(self, item):
        calls.append(item)
        added = {t: item.form**0 * rng.randint(-2, 2) for z in self.basis for t in z.added}
        return ideal.Tracked(item.form * 0, added)

    monkeypatch.setattr(ideal.Ideal, "reduce", nothing_left)
    monkeypatch.setattr(Points, "counterexample", lambda *args, **options: None)
    monkeypatch.setattr("derive.search.samples.Samples.signs", lambda self, form: set())
    assert derive.verify(claim, given).status != "proved"
    assert calls or not given


@pytest.mark.parametrize(("claim", "given"), TRUE)
def test_rubbish_points_refute_nothing(monkeypatch, claim, given):
    values = cycle(map(number, (0, 1, -1, 2, 0)))
    monkeypatch.setattr("derive.search.prover.Prover.show", lambda *args: None)
    monkeypatch.setattr("derive.search.points.Trial.fails", True)
    monkeypatch.setattr(
        "derive.search.points.Points._solved",
        lambda self, layout, cells, turn, *edges: (
            Trial(layout, {cell: next(values) for cell in cells}, Evaluator({}), turn),
            [],
        ),
    )
    assert derive.verify(claim, given).status == "undecided"

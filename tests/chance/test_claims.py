from collections import Counter
from fractions import Fraction
from pathlib import Path

import pytest

import derive
from tests.chance.generating import SETTINGS, check

LINES = Path(__file__).with_name("claims.txt").read_text("utf-8").splitlines()
NAMED = dict(line.split(" ", 1) for line in LINES if line[0] == "@")
ROWS = [line.split(" ; ") for line in LINES if line[0] not in "#@"]
SLOPE = [r"y_i = \beta x_i + u_i", r"E[u_i] = 0", r"b = \frac{\sum x_i y_i}{\sum x_i^2}"]


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row[1])
def test_a_claim_gets_its_verdict(row):
    status, claim, *givens = row
    verdict = derive.verify(
        claim, [g for given in givens for g in NAMED.get(given, given).split(" ; ")]
    )
    assert verdict.status == status, verdict


def test_the_oracle_never_contradicts_a_verdict():
    statuses = Counter(map(check, range(10 * len(SETTINGS))))
    assert statuses["proved"] > 60 and statuses["refuted"] > 40


def test_a_moment_that_only_the_proof_writes_may_not_exist():
    """On a path of outcomes, X pairs each even one with the next, and Y with the one before.

    Parts A = UX and B = VY add up to 1, though each has mean 0 within its pairs. X and Y can
    grow so fast that U and V are bounded. The first 40 outcomes are checked here.
    """
    chances, a = [Fraction(1, 2**k) for k in range(1, 41)], [Fraction(1)]
    for k in range(39):  # each next chance is half the last
        a.append(3 - 2 * a[k] if k % 2 else -2 * a[k])
    for k in range(39):
        part = [1 - value for value in a] if k % 2 else a
        assert chances[k] * part[k] + chances[k + 1] * part[k + 1] == 0
    givens = [r"U X + V Y \ge c", r"E[U \mid X] = 0", r"E[V \mid Y] = 0"]
    verdict = derive.verify(r"E[U] + c \le 0", givens)
    assert verdict.status == "undecided"


def test_a_counterexample_is_a_small_law():
    verdict = derive.verify("E[X Y] = E[X] E[Y]")
    half = Fraction(1, 2)
    assert verdict.counterexample == {"X": (0, 1), "Y": (0, 1), "chances": (half, half)}
    assert (
        "on 2 equally likely outcomes: the left side is 1/2, the right side 1/4" in verdict.reason
    )


@pytest.mark.parametrize(
    ("claim", "givens", "words"),
    [
        ("Var(X + Y) = Var(X) + Var(Y)", [], "it holds if X and Y are uncorrelated"),
        ("Var(X + Y + Z) = Var(X) + Var(Y) + Var(Z)", [], "if X, Y and Z are uncorrelated"),
        ("E[X^2 Y] = E[X^2] E[Y]", [], "it holds if X and Y are independent"),
        ("Var(u) = E[u^2]", [], "it holds if u has mean 0"),
        (r"Var(b) = \frac{\sum x_i^2 Var(u_i)}{(\sum x_i^2)^2}", SLOPE, "the uᵢ are uncorrelated"),
        (r"Var(u + v) = Var(u) + Var(v)", [r"u, v \in \mathbb{R}^n"], "u and v are uncorrelated"),
        ("Var(X) = E[X^2] + E[X]^2", [], "it holds with − in place of +"),
        ("Var(a X + b) = a Var(X)", [], "it holds with a² in place of a"),
        ("Var(X) = n p (1 + p)", [r"X \sim Bin(n, p)"], "with − in place of + before p"),
    ],
)
def test_a_refuted_claim_is_told_what_it_lacks(claim, givens, words):
    assert words in derive.verify(claim, givens).suggestion


def test_the_steps_are_named():
    givens = [*SLOPE, r"u_i \overset{iid}{\sim} N(0, \sigma^2)"]
    steps = "\n".join(derive.verify(r"Var(b) = \sigma^2 / \sum x_i^2", givens).steps())
    for words in ("by definition, Var", "by linearity of expectation", "by independence", "law's"):
        assert words in steps
    assert "#" not in steps and "§" not in steps
    assert "by the tower rule" in "\n".join(derive.verify(r"E[E[Y \mid X]] = E[Y]").steps())


@pytest.mark.parametrize(
    ("claim", "givens", "random"),
    [
        ("E[a X + b] = a E[X] + b", [], "X"),
        (r"Var(X + Y) \ge Var(X)", [], "X Y"),
        ("E[X Y] = Y E[X]", [], "X"),
        ("E[c] = c", [], ""),
        (r"Cov(\alpha, Z) = 0", [], "Z"),
        (r"E[b] = \beta", SLOPE, "b u y"),
        (r"Var(y_i) = \sigma^2", [r"y_i = a + b x_i + \varepsilon_i"], "y varepsilon"),
        (r"E[u_i \mid x_i] = 0", [], "u x"),
        (r"E[(\hat\theta - \theta)^2] \ge 0", [], "theta_hat"),
        (r"E[X \mid X + N] = X", [], "X N"),
        (r"Var(\mu \mid x) = 0", [], "mu x"),
        (r"m = E[m]", ["m = E[X]"], "X"),
    ],
)
def test_which_names_are_random(claim, givens, random):
    verdict = derive.verify(claim, givens)
    names = {name for item in (*verdict.statements, *verdict.givens) for name in item.free}
    assert {name.name for name in names if name.random} == set(random.split())


@pytest.mark.parametrize(
    ("claim", "givens"),
    [
        (r"Var(X) = \sigma^2", [r"X \sim N(\mu, \sigma)"]),
        (r"E[X] = 1 / \lambda", [r"X \sim \text{Exp}(\lambda)"]),
        (r"E[X] = 1 / p", [r"X \sim \text{Geometric}(p)"]),
        (r"\sqrt{Var(X)} = \sigma", [r"Var(X) = \sigma^2"]),
        (r"Var(X + \varepsilon) = Var(X)", []),
        (r"E[X] = \sum_{i=1}^n x_i p_i", []),
        (r"\frac{d}{d\mu} E[X - \mu] = -1", [r"E[X] = \mu"]),
    ],
)
def test_readings_that_disagree_give_no_verdict(claim, givens):
    assert derive.verify(claim, givens).cause == "its readings disagree"

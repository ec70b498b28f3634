import json
import pickle
from fractions import Fraction

import pytest

import derive
from derive.verifying.claims import judge

SLOPE = r"b = \frac{\sum (x_i - \bar x)(y_i - \bar y)}{\sum (x_i - \bar x)^2}"
SUMMARY = ["n = 250", r"\bar x = 5", r"\sum x_i^2 = 6499"]
MODEL = "y_i = a + b x_i + e_i"


def test_a_proof_lists_its_conditions_and_steps():
    verdict = derive.verify(r"\ln \bar x \ge \frac1n \sum \ln x_i")
    assert verdict.status == "proved"
    assert list(map(str, verdict.conditions)) == ["xᵢ > 0"]
    assert "tangent" in "".join(verdict.steps())
    assert "#" not in "".join(verdict.steps())


def test_an_induction_shows_its_first_case_and_its_step():
    steps = derive.verify(r"\prod p_i \le 1", [r"0 \le p_i \le 1"]).steps()
    assert "by induction" in steps[-1]
    assert any("if Πᵢ₌₁^j pᵢ ≤ 1: Πᵢ₌₁^(j + 1) pᵢ ≤ 1" in line for line in steps)


def test_a_refutation_has_plain_values():
    verdict = derive.verify(r"\sum (x_i - \bar x)^2 = \sum x_i^2 - \bar x^2")
    assert verdict.counterexample["n"] == 2
    assert sorted(verdict.counterexample["x"]) == [Fraction(0), Fraction(1)]
    assert verdict.reason.endswith("the left side is 1/2, the right side 3/4")
    assert json.loads(json.dumps(verdict.as_json()))["counterexample"]["n"] == "2"


@pytest.mark.parametrize(
    ("claim", "given", "edit"),
    [
        (r"\sum x_i y_i = n \bar x (\bar y + b \bar x) + b \sum x_i^2", [SLOPE], "− in place of +"),
        (r"\sum (x_i - \bar x)^2 = \sum x_i^2 - \bar x^2", [], "n x̄² in place of x̄²"),
        ("u = a b c", ["u a = b c", "a > 0"], "b c/a in place of a b c"),
        ("d = 1 - g", ["d = h - 1", "h + g = 2 g"], "g − 1 in place of 1 − g"),
        (r"\sum x_i = (n - 1) \bar x", [], "n in place of n − 1"),
        (r"\sum (a x_i)^2 = a \sum x_i^2", [], "a² in place of a"),
        (r"\sum x_i^2 > n \bar x^2", [], "≥ in place of >"),
        ("K = m/b", ["m = 1/(Q K)", "b = 1/Q"], "b/m in place of m/b"),
        (r"\bar x \approx 2.34", ["x = (1, 2, 4)"], "2.33 in place of 2.34"),
        ("1/3 = 0.33", [], "≈ in place of ="),
        (r"\ln N = \ln N_1 - k t", ["N = N_0 e^{-k t}", "N_1 = N_0 e^{-k}"], "N₀ in place of N₁"),
        (r"\sum (x_i + y_i) = n \bar x + \sum x_i", [], "yᵢ"),
        (r"\sum (x_i - \bar x)^2 = \sum x_i^2 - \frac{\sum x_i^2}{n}", [], "(Σ xᵢ)² in place of"),
        (r"\sum x_i y_i = n \bar x \bar y", [], "x̄ in place of xᵢ"),
        ("(a + b)^2 = a^2 + 2 a b + b^2 + c", [], "without the term c"),
    ],
)
def test_a_small_slip_gets_its_repair(claim, given, edit):
    assert edit in derive.verify(claim, given).suggestion


@pytest.mark.parametrize(
    ("claim", "given", "status"),
    [
        (r"\log (a b) = \log a + \log b", [], "proved"),
        (r"\log 100 = 2", [], "undecided"),
        (r"\log 100 = 3", [], "refuted"),
        (r"\partial_b \sum (y_i - a - b x_i)^2 = -2 \sum x_i (y_i - a - b x_i)", [MODEL], "proved"),
        (r"\partial_b \sum (y_i - a - b x_i)^2 = 2 \sum x_i (y_i - a - b x_i)", [MODEL], "refuted"),
        (r"\partial_b \sum e_i^2 = -2 \sum x_i e_i", [MODEL], "undecided"),
        (r"\frac{d}{dx} (x u) = u + 2 x^2", ["u > 0", "u = x^2"], "proved"),
        (r"\frac{d}{dx} (x u) = u + 2 x^2", ["x^2 = u"], "undecided"),
        (r"\frac{d}{dx} (2 y) = 0", ["y^3 = x"], "undecided"),
        (r"\frac{dQ}{db} = 0", [], "undecided"),
        ("9^{9^{9}} = 9^{9^{9}} + 1", [], "undecided"),
        ("(a + b + c)^{5000} = a^{5000}", [], "refuted"),
        (r"\sum (x_i - \bar x)^2 = 249", SUMMARY, "proved"),
        (r"\sum (x_i - \bar x)^2 = 250", SUMMARY, "refuted"),
        ("20000! < 10^{70000}", [], "refuted"),
        ("1000000! < 1", [], "undecided"),
        (r"x^k \ge 0", [], "undecided"),
        ("(x^a)^b = x^{a b}", [], "undecided"),
        ("(x^a)^b = x^{a b}", ["x > 0"], "proved"),
        ("x^a x^b = x^{a + b}", [], "proved"),
        (r"12345 \approx 12000", [], "undecided"),
        (r"12645 \approx 12000", [], "refuted"),
        (r"\partial_w L = (y - t) x", [r"L(y, t) = (y - t)^2 / 2", "y = w x + b"], "proved"),
        (r"\sum_{i=1}^k \sum_{j=1}^{n_i} 1 \ge k", [], "proved"),
        (r"\sum x_i \cdot x_i! \ge n", [], "refuted"),
        (r"\sum \epsilon_i = 0", [r"\varepsilon_i = y_i - \bar y"], "undecided"),
        ("(a + b", [], "unreadable"),
    ],
)
def test_status(claim, given, status):
    assert derive.verify(claim, given).status == status


def test_no_repair_rounds_a_value_to_zero():
    assert derive.verify("1/2 = 0").suggestion is None
    assert derive.verify("E[W] = k", ["k > 0"]).suggestion is None


def test_no_repair_is_offered_that_would_itself_be_in_doubt():
    """With ≥ it is proved only for a positive base, and fails at x = −2, k = 3."""
    assert "≥" not in (derive.verify(r"x^k \le 0").suggestion or "")


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        (r"\sum_{j=1}^m q^j > 0", ["q^m = 1"]),
        (r"j \cdot j! \ge 1", []),
        (r"\frac{d}{du} (u^3 |u|) > 0", []),
        (r"\frac{d}{dc} \prod_{i=1}^n c^2 \ne 0", []),
        (r"\sum_{j=0}^m j > 0", []),
        (r"\sum_{j=1}^m j > 0", [r"m \ge 0"]),
        ("m > 0", [r"S = \sum_{j=0}^m q^j"]),
        ("P(M = 0) = 0", [r"M \sim \mathrm{Poisson}(c)", r"S = \sum_{j=1}^M j"]),
        ("O(h) - O(h) = 0", []),
        (r"\arg\min_c (\mathrm{SSE} + c^2) = 0", []),
        ("b^c > 0", ["c > 5"]),
        (r"u^{\pi} \ne 0", []),
    ],
)
def test_no_condition_hides_a_case_that_has_a_value(claim, given):
    assert derive.verify(claim, given).status != "proved"


@pytest.mark.parametrize(
    ("claim", "given"),
    [("v_i > 0", [r"w_i = \ln v_i"]), (r"c \ne 0", [r"w_i = (v_i - \bar v)/c"])],
)
def test_a_counterexample_gives_each_defined_column_a_value(claim, given):
    assert derive.verify(claim, given).status == "proved"


def test_a_verdict_pickles_with_all_that_it_shows():
    for claim in ("(a + b)^2 = a^2 - 2 a b + b^2", "a/a = 1"):
        verdict = derive.verify(claim)
        copy = pickle.loads(pickle.dumps(verdict))
        assert (copy.as_json(), copy.steps()) == (verdict.as_json(), verdict.steps())


def test_a_repair_has_a_value_where_the_claim_failed():
    """With −c under one root it would be proved, but only since c is then 0."""
    assert derive.verify(r"\sqrt{c} + c^3 = 7 \sqrt{c}").repair(["sign"]) is None


def test_a_claim_that_is_nowhere_defined_names_the_condition():
    verdict = derive.verify(r"\frac{\sum x_i y_i}{\sum (x_i - \bar x)} = 1")
    assert verdict.status == "undecided"
    assert verdict.reason.endswith("Σ (xᵢ − x̄) ≠ 0 is never true")


def test_an_empty_claim_is_not_proved():
    assert judge([], []).status == "undecided"


def test_a_counterexample_has_the_fewest_rows_that_fail():
    assert derive.verify(r"\sum_{i=1}^n 1/i \le 3").counterexample == {"n": 11}


def test_the_base_of_log_can_be_set():
    assert derive.verify(r"\log 100 = 2", log_base="10").status == "proved"


def test_a_verdict_shows_in_a_notebook():
    shown = derive.verify(r"\frac{a}{b} b = a")._repr_markdown_()
    assert shown.startswith("**proved**")
    assert r"b \neq 0" in shown


def test_sides_that_nearly_agree_are_shown_to_where_they_differ():
    reason = derive.verify(r"\frac12 = \frac{\sqrt{1 + 10^{-8}}}{2}").reason
    assert reason == "the left side is 1/2, the right side about 0.500000002500"


@pytest.mark.parametrize(
    ("claim", "given", "cause"),
    [
        (r"(k+1)! \ge 2", [], "may hold for k ≥ 1"),
        (r"\sum_{i=m}^n 1 \le n", [r"m \ge 0"], "may hold for m ≥ 1"),
        (r"\frac{d}{dt} g(m,t) = 12 t^2", ["m = 2t", "g(m,t) = m^2 t"], "could let m vary"),
        (r"\frac{d}{dt} g(m,t) = 4 t^2", ["m = 2t", "g(m,t) = m^2 t"], "could let m vary"),
        (r"\frac{d}{dx}(x y) = z", ["x + y = 10", "y = z"], "how z varies"),
        ("y = z", ["x + y = 10", r"\frac{d}{dx}(x y) = z"], "how y varies"),
        (r"\partial_t (a b) = -b \partial_t (2 a)", [], "or each side is 0"),
        ("A^T = 8", ["A = 2", "T = 3"], "a transpose or a power"),
        (r"\sum_{i=1}^3 x_i = 3", ["x = (1, 2)"], "row 3 of x"),
        (r"s = \sqrt{\sum x_i^2}", [r"s^2 = \sum x_i^2"], "leaves the sign open"),
    ],
)
def test_a_verdict_that_rests_on_a_convention_is_withheld(claim, given, cause):
    verdict = derive.verify(claim, given)
    assert verdict.status == "undecided"
    assert cause in verdict.reason


@pytest.mark.parametrize(
    ("claim", "expected"),
    [
        (r"\sum_{i=m}^n 1 = n - m + 1", ["m ∈ ℤ", "n ≥ m − 1"]),
        (r"\sum_{i=1}^k \sum_{j=1}^{n_i} 1 \ge k", ["nᵢ ≥ 1", "nᵢ ∈ ℤ"]),
    ],
)
def test_the_conditions_say_where_a_count_starts(claim, expected):
    assert [str(condition) for condition in derive.verify(claim).conditions] == expected


@pytest.mark.parametrize("work", [2_000, 4_000, 8_000, 25_000])
def test_no_budget_lets_a_proof_stand_that_fails_on_an_edge(work):
    assert derive.verify(r"\sqrt{x^{2a}} = x^a", work=work).status == "undecided"

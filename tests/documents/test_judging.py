"""True lines are never refuted, slips never pass, and stated estimates are derived.

The notes are model-written and model-labelled, after the kinds of line that real chapters have.
"""

# ruff: noqa: E501

import pytest

import derive
from benchmarks.documents import chapter
from derive.documents.findings import Cause
from derive.documents.judging import budgets, verifier
from derive.documents.prose.cues import Cues
from derive.reading import read_claim
from tests.documents.outcomes import found_in, outcomes

LINE = r"The model is $y_i = \alpha + \beta x_i + \varepsilon_i$. "
SLOPE = r"\frac{\sum (x_i - \bar x)(y_i - \bar y)}{\sum (x_i - \bar x)^2}"
SOUND = [
    # Example values, cases, labels and equations to solve.
    r"A switch has $s = 0$ when off and $s = 1$ when on.",
    r"Let $w = 4$. Then $2 w = 8$. Now solve $3 w = 21$.",
    r"We get $f = u - w$ if $u > w$, and $f = w - u$ if $u \le w$.",
    r"Test $H_0: \mu = 5$ against $H_1: \mu > 5$.",
    r"The update is $w = w - h g$.",
    r"Suppose not. Then $1 = 0$.",
    r"The circle $u^2 + w^2 = 1$ meets the line $u + w = 1$.",
    r"\begin{align} u + w &= 2 \\ u - w &= 4 \end{align}",
    r"Let $k = 2 m$ and $m = 3$. A lone case has $k = 1$.",
    r"Let $d = g n$. Then the ratio $g_n = d/n$ is large.",
    # Properties, which are one edit from saying nothing.
    r"A projector has $P^2 = P$.",
    r"The function is odd: $g(-u) = -g(u)$.",
    r"For a dummy, $\sum d_i^2 - n \bar d^2 = \sum d_i - n \bar d^2$.",
    # Givens that are in words, or on another page.
    r"The cross term vanishes, so $\sum (f_i + e_i)^2 = \sum f_i^2 + 2 \sum f_i e_i + \sum e_i^2 = \sum f_i^2 + \sum e_i^2$.",
    r"The shares add up to one, so $\sum p_i (c + x_i) = c + \sum p_i x_i$.",
    r"By the last chapter, $\operatorname{Var}(X + Y) = \operatorname{Var}(X) + \operatorname{Var}(Y)$.",
    r"The noise averages out, so $E[(U - E[U])^2] = E[U^2]$.",
    r"The weights are normalised: $q = \sum p_i = \left(\sum p_i\right)^2$.",
    r"After centring, $\sum (u_i - \bar u)^2 = \sum u_i^2$.",
    # Definitions that are left over, or that authors differ in.
    r"\section{One} Here $v = \frac1n \sum (x_i - \bar x)^2$. \section{Two} We get $v = \frac{1}{n-1} \sum (x_i - \bar x)^2$.",
    r"\section{One} Let $u = 3$ and $a = 2 u$. \section{Two} A rod of 7 cm has $a = 2 \cdot 7 = 14$.",
    r"Take $f(u) = u^2$. Another choice is $f(u) = u^3$.",
    r"One kind has $z_k = \sqrt{k}$. A second kind has $z_k = k$.",
    r"The square loss is $L(a, b) = (a - b)^2$. The other, also in use, is $L(a, b) = |a - b|$.",
    r"Take $k = 3$. Now a wide case, with $m = 1 < 4 = k$.",
    r"Rising waves have $0 < f < c$, and falling waves have $-c < f < 0$.",
    r"We know $\mathrm{SD}(Z) = 8$. One draw gave $Z = 3$. So $s = \mathrm{SD}(Z)/4 = 2$.",
    # A given that turns a sign, however far back it stands.
    r"Let $S$ be a matrix. Assume $S^\top = -S$. "
    + "It is of use. " * 20
    + r"$q = u^\top S^\top u = -u^\top S u$",
    # An operator or a label that could be read as a number.
    r"$0 = \delta [A^{-1} A] = \delta [A^{-1}] A + A^{-1} \delta A$",
    r"$p^{k+1} = p^k T = p^1 T^k$",
    r"$w = \overline{\cos u + i \sin u} = \cos(-u) + i \sin(-u)$",
    r"The mixture has the weight $\pi = 0$.",
    r"Since $2^{10} \approx 1000$, the doubling time is $\approx 30/10 = 3$.",
    r"$q = (1 + a)(1 + b) = 1 + a b + a + b = 1 + a + b$, to first order.",
    r"On the circle, $q = (u + w)^2 = u^2 + w^2 + 2 u w = 1 + 2 u w$.",
    r"The signs are plus or minus one: $q = s^2 - 2 s f + f^2 = 1 - 2 s f + f^2 = (1 - s f)^2$.",
    r"In percent, $r = 1 - \frac{1}{5} = 80$.",
    r"It decays as $c = e^{-k t}$. Its pH is $p = -\log(0.01) = 2$.",
    r"The share of the digit $7 = \frac{90}{100}$.",
    r"$a = 140.5 - 1.9 \cdot 72.5 = 0.8$",
    r"$c = \mathcal{O}(2 k^2) = \mathcal{O}(k^2)$",
    r"A coin has $E[W] = p$. Then $E[W^2] = p \cdot 1 + (1 - p) \cdot 0$.",
    r"If $t > 1$, then $p = \mathbb{P}(W = 1) > 1$, which cannot be.",
    r"Take $w = (1, 2)$ and $c = 3$. Now suppose $\bar w = 4$. So $a = c \bar w = 5 \cdot 4$.",
    # Rounding along the way.
    r"$m = 12.5 + 0.002 \cdot 3000 = 17.3$",
    r"So $\frac{5.3}{0.67} = 7.95$ and $\frac23 = 0.66$.",
    # Another language.
    r"Legyen $u = 2 w$ és $u + w = 6$. Ekkor $w = 2$.",
]


@pytest.mark.parametrize(
    ("words", "formula"),
    [
        ("Hours add modulo twelve", "t = 7 + 8 = 3"),
        ("In base two", "t = 101 + 11 = 1000"),
        ("In Boolean algebra", "(a + b)(a + c) = a + b c"),
        ("True or false", r"\sum (x_i - \bar x)^2 = \sum x_i^2 + n \bar x^2"),
    ],
)
def test_words_may_allow_for_a_line_that_fails(words, formula, tmp_path):
    assert "-" in outcomes(f"Thus ${formula}$.", tmp_path)
    assert "-" not in outcomes(f"{words}. Thus ${formula}$.", tmp_path)


def test_a_formula_that_is_yet_to_come_refutes_nothing(tmp_path):
    text = r"A gauge has $G(c u) = c G(u)$. It is convex. One example follows. Let $G(u) = u^2$."
    assert "-" not in outcomes(text, tmp_path)


@pytest.mark.parametrize("text", SOUND)
@pytest.mark.parametrize("table", [None, Cues({})], ids=["cues", "no cues"])
def test_a_true_line_is_not_refuted_with_the_cue_phrases_or_without(text, table, tmp_path):
    assert "-" not in outcomes(text, tmp_path, table=table)


@pytest.mark.parametrize("table", [None, Cues({})], ids=["cues", "no cues"])
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"With $z_i \sim \mathrm{Odd}(m)$, $\sum (z_i - m)^2 = \sum z_i^2 + 2 m \sum z_i + n m^2$.", "-"),
        (r"\begin{align} 0 &= \frac{n}{r} - \sum t_i \\ \frac{2 n}{r} &= \sum t_i \end{align}", "-"),
        (r"$q = g(u) (a - b) = a g(u) + b g(u) = g(u) (a + b)$", "-+"),
        (r"$(y - X b)^\top (y - X b) = y^\top y + 2 b^\top X^\top y + b^\top X^\top X b$", "-"),
        (r"$E[(X - c)^2] = E[X^2] - 2 c E[X] + c^3$", "-"),
        (r"$q = c - 2 n m^2 + n m^2 = c + n m^2$", "-"),
        (r"$\sum (w_i - a)^2 = \sum (w_i - c + (a - c))^2$", "-"),
        (r"$12 \cdot 0.25 + 2 = 3 + 2 = 6$", "+-"),
    ],
)  # fmt: skip
def test_structure_and_algebra_locate_a_slip(text, expected, table, tmp_path):
    assert outcomes(text, tmp_path, table=table).endswith(expected)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (LINE + rf"The least-squares slope is $\hat\beta = {SLOPE}$.", "D+"),
        (LINE + rf"The least-squares slope is $\hat\beta = -{SLOPE}$.", "D-"),
        (LINE + r"The least-squares slope is $\hat\beta = \sum x_i y_i / \sum x_i^2$.", "D?"),
        (r"Let $y = X \beta + u$. The OLS estimator is $\hat\beta = (X^\top X)^{-1} X^\top y$.", "D+"),
        (r"Let $k_i \sim \mathrm{Poisson}(\lambda)$. The maximum likelihood estimate is $\hat\lambda = \bar k$.", "A+"),
        (r"Let $z_i \sim N(\mu, \sigma^2)$. The MLE is $\hat\sigma^2 = \frac1n \sum (z_i - \bar z)^2$.", "A+"),
        (r"Let $z_i \sim N(\mu, \sigma^2)$. The MLE is $\hat\sigma^2 = \frac{1}{n-1} \sum (z_i - \bar z)^2$.", "A-"),
    ],
)  # fmt: skip
def test_a_stated_estimate_is_derived_and_compared(text, expected, tmp_path):
    assert outcomes(text, tmp_path) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"Suppose $u^2 - 7 u + 12 = 0$. Then $u = 3$ or $u = 4$.", "A++"),
        (r"Suppose $u^2 - 7 u + 12 = 0$. Then $u = 3$ or $u = 5$.", "A??"),
        (r"Let $A$ and $B$ be invertible square matrices. Then $A B = B A$.", "?"),
        (r"Let $A$ and $B$ be invertible square matrices. Then $(A B)^{-1} = B^{-1} A^{-1}$.", "+"),
        (r"Let $M$ be a symmetric matrix. Then $(M + M^\top) b = 2 M b$.", "+"),
        (r"Let $X$ and $Y$ be independent. Then $E[X Y] = E[X] E[Y]$.", "+"),
        (r"Let $X$ be a variable with mean $m$ and variance $v$. Then $E[X^2] = v + m^2$.", "+"),
        (r"Let $s_x^2$ be the sample variance. Then $\sum (x_i - \bar x)^2 = (n - 1) s_x^2$.", "+"),
        (r"$q = c + \underbrace{\sum e_i}_{= 0} = c$", "D+"),
        (r"$q = 2 (a + b) = \text{multiply it out} = 2 a + 2 b$", "D+"),
    ],
)  # fmt: skip
def test_what_is_said_in_words_is_given(text, expected, tmp_path):
    assert outcomes(text, tmp_path) == expected


def chain(*sides):
    return r"\begin{align} q &= " + r" \\ &= ".join(sides) + r"\end{align}"


USUAL = [
    ("A regression", r"(X^\top X)^{-1} X^\top y", r"\beta ± (X^\top X)^{-1} X^\top \varepsilon"),
    ("A regression", r"\sum c_i Y_i", r"\sum c_i (\beta_0 + \beta_1 X_i ± u_i)"),
    ("A regression", r"A E[y] + X \beta", r"A X \beta ± X \beta"),
    ("A regression", r"c + A E[u u^\top] A^\top", r"c ± \sigma_u^2 A A^\top"),
    ("A regression", r"c + z^\top Var(\hat\beta) z", r"c ± \sigma^2 z^\top (X^\top X)^{-1} z"),
    ("A projection", r"v^\top P_1^\top P_1 v + c", r"v^\top P_1 v ± c"),
    ("The SVD", r"(V D^2 V^\top + \lambda I) w", r"V (D^2 ± \lambda I) V^\top w"),
    ("The bias", r"E[(y - \hat f(x))^2]", r"E[(f(x) + \epsilon ± (-\hat f(x)))^2]"),
]  # fmt: skip


@pytest.mark.parametrize(("topic", "before", "after"), USUAL)
def test_letters_have_their_usual_meanings_in_a_text_on_their_topic(topic, before, after, tmp_path):
    sound, slipped = (chain(before, after.replace("±", sign)) for sign in "+-")
    assert outcomes(f"{topic}. {sound}", tmp_path) == "D+"
    assert any(found.is_usual for found in found_in(f"{topic}. {sound}", tmp_path))
    assert derive.verify_files(tmp_path / "note.tex").exit_status == 3
    assert outcomes(f"{topic}. {slipped}", tmp_path) == "D-"
    assert outcomes(f"Some algebra. {sound}", tmp_path) == "D?"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"A regression has $\operatorname{Var}(u) = \Omega$, and $\sigma > 0$. " + chain(r"A \operatorname{Var}(u) A^\top", r"\sigma^2 A A^\top"), "?"),
        (r"A regression with no intercept has $\hat y_i = \hat\beta x_i$. " + chain(r"\sum (y_i - \hat y_i)", "0"), "?"),
        (r"Ridge regression. " + chain(r"A \hat\beta", r"A (X^\top X)^{-1} X^\top y"), "?"),
        (r"A regression with endogeneity. " + chain(r"\beta + A E[u]", r"\beta"), "?"),
        # No step shows these formulas, and the fit may be another.
        (r"A regression. " + chain(r"X^\top X \hat\beta - X^\top y", "0"), "?"),
        (r"A regression has $X$, $y$ and $u$. " + chain(r"E[\hat\beta]", r"\beta"), "?"),
        (r"Let $s_x^2 = \frac{1}{n-1} \sum (x_i - \bar x)^2$. " + chain(r"\sum (x_i - \bar x)^2", "n s_x^2"), "-"),
    ],
)  # fmt: skip
def test_what_the_text_says_overrules_the_usual(text, expected, tmp_path):
    assert outcomes(text, tmp_path).endswith(expected)


@pytest.mark.parametrize(
    "text",
    [
        # A law or a formula that the step has no need of, and that is hard to meet.
        r"Let $w \sim \mathrm{Dir}(a)$. " + chain(r"E[2 w + c]", r"2 E[w] + c"),
        r"Let $t = \int_0^\infty g(u, t) du$ and $p = t + 1$. " + chain(r"p^2 - t^2", "2 t + 1"),
        # A supposition that has ended, where the step itself brings its name in.
        r"If $c = 2 k$, good." "\n\n" + chain("c^2 + 1", "4 k^2 + 1"),
        # The first of two formulas for a name, and one that brings in a name with a value.
        r"Let $s = u + v$. Later we let $s = w^2$. " + chain("2 s + c", "2 u + 2 v + c"),
        r"Let $y = A b + e$, and assume $E[e] = 0$. " + chain("c E[y]", "c A b"),
        # Its reason follows it.
        chain(r"2 \sum w_i + c", "2 + c") + r" since $\sum w_i = 1$.",
        chain(r"v^\top B^\top B v", r"v^\top B B v") + r" Here $B$ is symmetric.",
        r"Here $W \in \mathbb{R}^{n \times n}$ is orthogonal. " + chain(r"a^\top W^\top W a", r"a^\top a"),
        r"With $I$ the identity matrix, or the matrix $I$, " + chain(r"A^\top I A", r"A^\top A"),
    ],
)  # fmt: skip
def test_a_step_is_proved_with_just_what_it_needs(text, tmp_path):
    assert outcomes(text, tmp_path).rstrip("A").endswith("+")


@pytest.mark.parametrize(
    ("after", "change"),
    [
        (r"a + 2 \sum c u_i^2 + \sum k_i", "the step turns wᵢ into uᵢ²; "),
        (r"a + 2 \sum c w_i", "the step drops Σ kᵢ; "),
    ],
)
def test_a_step_that_is_not_proved_has_its_change_named(after, change, tmp_path):
    _, step = found_in(chain(r"a + 2 \sum c w_i + \sum k_i", after), tmp_path)
    assert step.verdict.reason.startswith(change)


MODEL = (
    r"Let $w_i = m + u_i$, where $E[u_i] = 0$ and $\operatorname{Var}(u_i) = s^2$. \section{Next} "
)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"So $E[\bar w] = m$.", "+"),
        (r"Now assume $E[u_i] = c$. So $E[\bar w] = m + c$.", "A+"),
        (r"Now assume $E[u_i] = c$. So $E[\bar w] = m$.", "A?"),
        (r"Our sample has $\bar w = 4.5$.", "A"),
    ],
)
def test_what_a_model_assumes_lasts_until_the_text_assumes_otherwise(text, expected, tmp_path):
    assert outcomes(MODEL + text, tmp_path) == "DAA" + expected


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        (r"\sum w_i (x_i - c)^2", r"k \sum (x_i + c)^2", "-"),
        (r"u \cdot (a - b)^2", r"w \cdot (a - b)^3", "-"),
        (r"u (1 - p) + v (1 - p)", r"w (1 - p) + v (1 + p)", "-"),
        (r"a + g(u) + c", r"h + g(u) - c", "-"),
        (r"a + b + g(u) + c", r"h + g(u) - c", "-"),
        (r"s^2 + E[(U - c)^2]", r"s^3 + M", "-"),
        # With a given from another page, each of these is true.
        (r"E[X^2] - 2 \mu E[X] + \mu^2", r"E[X^2] - \mu^2", "?"),
        (r"\operatorname{Cov}(W, X - Y)", r"\operatorname{Cov}(X + Y, X - Y)", "?"),
        (r"\frac{1}{n^2} v", r"\frac{1}{n^3} s", "?"),
        (r"c^2 x_2 + c w", r"c^3 x_3 + c^2 v + c w", "?"),
        (r"k \int_0^a x^2 dx", r"\frac{x^3}{3}", "?"),
    ],
)
def test_a_miscopied_piece_is_a_slip_whatever_else_the_step_needs(
    before, after, expected, tmp_path
):
    assert outcomes(chain(before, after), tmp_path).endswith(expected)


def test_a_result_with_no_check_refutes_no_other(tmp_path):
    text = r"It follows that $\operatorname{Var}(b) = s/k$. So $\operatorname{Var}(b) = s^2/k$."
    assert "-" not in outcomes(text, tmp_path)


@pytest.mark.parametrize(
    ("words", "cause"), [("", Cause.USUAL), (r"Assume $U^\top U = I$. ", None)]
)
def test_a_proof_by_a_customary_meaning_is_doubtful_until_it_is_stated(words, cause, tmp_path):
    *_, step = found_in(words + chain(r"A U^\top U B", "A B"), tmp_path)
    assert (step.outcome, step.cause) == ("proved", cause)


def test_a_sign_that_only_a_given_saves_is_doubtful(tmp_path):
    text = r"Assume $\sum e_i = 0$. " + chain(r"\sum e_i (w_i - m)", r"\sum e_i w_i + m \sum e_i")
    assert outcomes(text, tmp_path) == "AD?"


@pytest.mark.parametrize("tie", ["Suppose that $u + w = 10$.", "Let $w = 10 - u$."])
def test_a_name_that_the_text_ties_to_the_variable_is_no_constant(tie, tmp_path):
    assert "+" not in outcomes(tie + r" Then $\frac{d}{du} (u w) = w$.", tmp_path)


def test_a_side_has_one_reading_in_both_of_its_links(tmp_path):
    text = chain(r"\frac{a}{2 b}", "a/2b", r"\frac{a b}{2}")
    assert outcomes(text, tmp_path) == "D+?"


def test_a_decimal_is_proved_when_rounded(tmp_path):
    (found,) = found_in(r"$\frac{5.3}{0.67} = 7.91$", tmp_path)
    assert (found.outcome, found.verdict.reason) == ("proved", "when rounded")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (r"\begin{theorem} $c = \sum u_i^3$ \end{theorem} \begin{proof} Clearly $c = \sum u_i^3$. \end{proof}", Cause.UNCHECKED_RESULT),
        (r"Let $c = \sum u_i^2$. Also $c = \max(p, q)$.", Cause.SECOND_MEANING),
        (r"$q = \sum (u_i - \bar u)^2 = (n - 1) w$", Cause.UNDEFINED_NAME),
        (r"Let $c = \sum (u_i - \bar u)^2$. If $\bar u = 0$, fine." "\n\n" r"So $2 c = 2 \sum u_i^2$.", Cause.DOES_NOT_FOLLOW),
        (r"Let $u = 2$ and $w = 3 u$. So $w = 5$ and $2 w = 10$.", Cause.CARRIED),
    ],
)  # fmt: skip
def test_a_line_that_is_left_undecided_has_its_cause(text, cause, tmp_path):
    assert [found.cause for found in found_in(text, tmp_path) if found.cause] == [cause]


def test_a_document_that_runs_out_of_budget_still_has_each_line_glanced_at(tmp_path, monkeypatch):
    for fund in ("STEPS", "OTHERS"):
        monkeypatch.setattr(budgets, fund, getattr(budgets, fund)._replace(work=0))
    found = found_in(r"$(a + b)^2 = (a + b)(a + b) = a^2 + 2 a b + b^2$", tmp_path)
    assert [(link.outcome, link.cause) for link in found] == [
        ("proved", None),
        ("proved", None),
    ]
    monkeypatch.setattr(budgets, "OVERDRAFT", 0)
    assert [link.cause for link in found_in("$(a + b)^2 = (a + b)(a + b)$", tmp_path)] == [
        Cause.OUT_OF_BUDGET
    ]
    assert found_in(chain("(a + b)^2", "(a + b)(a + b)"), tmp_path)[-1].cause is Cause.OUT_OF_BUDGET


@pytest.mark.parametrize(
    ("formula", "refuted"),
    [
        (r"0.3^2 \times 100 = 9\%", False),
        (r"0.123^2 \times 100 = 1.5\%", False),
        (r"0.3^2 \times 100 = 30\%", True),
        (r"V = (u + w)^T (u + w) - w^T w = u^T u + u^T w + w^T u = u^T u", False),
    ],
)
def test_a_label_or_a_vanishing_term_is_no_slip(formula, refuted, tmp_path):
    path = tmp_path / "note.md"
    path.write_text(f"We find that\n\n$$ {formula} $$\n", encoding="utf-8")
    found = [finding.outcome for finding in derive.verify_files(path).findings]
    assert found and ("refuted" in found) == refuted


def test_a_long_sound_chapter_is_checked_to_its_end(tmp_path):
    assert derive.verify_files(chapter(tmp_path / "long.tex", 200, 2, "-")).exit_status == 0


@pytest.mark.parametrize(
    "text",
    [
        r"The height $y$ varies with $x$. Then $$\int_0^1 y\,dx = y$$",
        r"Let $u = x^2$. Then $$\int_0^1 x u\,dx = u/2$$",
        r"Let $u = 1/n$. Then $$\lim_{n \to \infty} (u + 1/n) = u$$",
        r"Let $u = 2x$. Then $$\min_x (x^2 + u) = u$$",
        r"Suppose $u + x = 3$. Then $$\int_0^1 x u\,dx = u/2$$",
    ],
)
def test_a_name_that_varies_is_not_held_constant_beneath_an_integral_or_a_limit(tmp_path, text):
    (path := tmp_path / "note.md").write_text(text, "utf-8")
    assert derive.verify_files(path).findings[-1].outcome == "undecided"


@pytest.mark.parametrize(("name", "expected"), [("c_j", "D+"), ("c", "D?")])
def test_a_letter_that_picks_a_row_is_a_whole_power(name, expected, tmp_path):
    step = r"u^j \sum_{k=0}^m u^k = \sum_{k=0}^m u^{k + j}"
    assert outcomes(f"Let ${name} = {step}$.", tmp_path) == expected


def test_a_comment_that_forgets_ends_the_sentence_before_it(tmp_path):
    lines = ["% derive: given q = 2 u", "So", r"\[ q = u + u \]", "% derive: forget all"]
    text = "\n".join([*lines, "% derive: given q = 5", r"\[ 2 q = 10 \]"])
    assert outcomes(text, tmp_path) == "++"


def test_two_integrals_with_no_ends_may_differ_by_a_constant(tmp_path):
    text = r"So $q = A - \int f(t)\,dt = B - \int f(t)\,dt$."
    assert outcomes(text, tmp_path) == "D?"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("(u - m)^2", r"(u \underbrace{- c + c}_{\text{nothing}} - m)^2"),
        ("u - m", r"(u \overbrace{- c) + (c}^\text{nothing} - m)"),
        (r"\sum_i \underbrace{-u_i + w_i}_{d}", r"\sum_i w_i - \sum_i u_i"),
        (r"E[E[Y \,{|}\, X]]", "E[Y]"),
        (r"\mathrm{Cov}(U, W \rvert Z)", r"\mathrm{Cov}(W, U \lvert Z)"),
        (r"E\left[\left. a Y \right| X\right]", r"a E[Y \left| X \right.]"),
        (r"\lvert u \rvert^2", "u^2"),
        (r"\int_1^2 t\,dt", r"\frac12 t^2 \Big]^2_1"),
    ],
)
def test_a_brace_or_a_bar_is_read_as_it_prints(before, after, tmp_path):
    assert outcomes(f"So $q = {before} = {after}$.", tmp_path) == "D+"


def test_a_bare_gradient_is_by_the_variable_of_its_neighbours(tmp_path):
    chain = r"q = \nabla_w (x^T w + x^T w) = \nabla (2 x^T w) = 2 x"
    assert outcomes(f"So ${chain}$.", tmp_path) == "D++"


def test_a_divisor_that_is_not_written_shows_no_slip(tmp_path):
    text = r"Let $y_i = a + b x_i + e_i$, where $s_z$ is the standard deviation of variable $z$. "
    assert "-" not in outcomes(
        text + r"$c = \frac{cov(x, y)}{var(x)} = \frac{cov(x, y)}{s_x s_x}$", tmp_path
    )


def test_a_chain_goes_on_past_a_row_of_dots(tmp_path):
    rows = r"q &= (a + b)^2 \\ &\;\;\vdots \\ &= a^2 + 2 a b + b^2"
    assert outcomes(rf"\begin{{align}} {rows} \end{{align}}", tmp_path) == "D+"


def test_a_row_of_dots_inside_a_sum_is_one_of_its_terms(tmp_path):
    rows = r"q &= \sum_{i=1}^n x_i \\ &= x_1 + x_2 \\ &\quad \vdots \\ &\quad + x_n"
    assert outcomes(rf"\begin{{align}} {rows} \end{{align}}", tmp_path) == "D+"


def test_a_name_that_is_declared_a_vector_leaves_its_old_formula(tmp_path):
    old = r"Let $y = w_0 + w_1 x_1 + ... + w_d x_d$. Now $y \in \mathbb{R}^n$ and $X \in \mathbb{R}^{n \times d}$. "
    step = r"$q = \nabla_w (X w - y)^\top (X w - y) = 2 X^\top X w - 2 X^\top y$"
    assert outcomes(old + step, tmp_path).endswith("+")


def test_the_first_link_of_a_chain_is_a_step_too(tmp_path):
    chain = r"X^\top y = X^\top (X \beta + \varepsilon) = X^\top X \beta + X^\top \varepsilon"
    first, second = found_in(f"In a regression, ${chain}$.", tmp_path)[-2:]
    assert (first.cause, second.outcome) == (Cause.USUAL, "proved")


def test_a_number_under_a_condition_in_words_excuses_no_later_slip(tmp_path):
    case = r"If the coin is fair, then $E[W] = 0$." + "\n\n"
    assert outcomes(case + "Now $q = E[(W - E[W])^2] = E[W^2] + E[W]^2$.", tmp_path) == "?D-"


def test_a_doubtful_result_refutes_no_other(tmp_path):
    doubtful = r"So $\sum (u_i + w_i)^2 = \sum u_i^2 + \sum w_i^2$. "
    assert (
        outcomes(doubtful + r"Hence $q = \sum u_i (u_i + w_i) = 2 \sum u_i^2$.", tmp_path) == "???"
    )


def test_a_reason_in_brackets_may_end_with_a_formula(tmp_path):
    rows = r"q &= a + b + d \\ &= a + b \quad \text{(by rule (c): $d = 0$)} \\ &= b + a"
    assert outcomes(rf"\begin{{align}} {rows} \end{{align}}", tmp_path) == "D++D"


def test_a_lost_bracket_after_a_minus_is_one_slip(tmp_path):
    step = r"\gamma - (\mu - \tau)^2 = \gamma - \mu^2 - 2 \mu \tau + \tau^2"
    assert "with brackets round" in found_in(f"$q = {step}$", tmp_path)[-1].verdict.suggestion


def test_the_side_that_agrees_with_neither_neighbour_is_blamed(tmp_path):
    text = r"So $q = g + (u - w)^2 = h + (u + w)^2 = h + u^2 - 2 u w + w^2$."
    assert outcomes(text, tmp_path) == "D-?"


def test_a_raised_zero_marks_a_case(tmp_path):
    assert outcomes(r"So $W_i = S_i W_i^1 + (1 - S_i) W_i^0$.", tmp_path) in "AD?"


@pytest.mark.parametrize(
    ("value", "expected"), [(r"8 \cdot 10^{-5}", "?"), (r"8 \cdot 10^{-4}", "-")]
)
def test_rounding_moves_a_difference_of_close_decimals_far(value, expected, tmp_path):
    assert outcomes(chain(r"3 \cdot (1 - 0.99997)", value), tmp_path).endswith(expected)


@pytest.mark.parametrize(
    ("opening", "expected"),
    [
        ("If $a + b = 0$, good.\n\nA new paragraph starts.\n\nNext, ", "-"),
        ("Assume $a + b = 0$. ", "?"),
    ],
)
def test_only_a_given_in_force_saves_a_wrong_sign(opening, expected, tmp_path):
    step = chain("u - 2 (a + b) + (a + b)", "u + (a + b)")
    assert outcomes(opening + step, tmp_path).endswith(expected)


def test_a_slip_among_events_with_named_values_is_found(tmp_path):
    left = r"P(V = 3 \mid U = 1) - P(V = 3 \mid U = 2)"
    right = r"\frac{P(V = 3, U = 1)}{P(U = 1)} %s \frac{P(V = 3, U = 2)}{P(U = 2)}"
    assert [outcomes(chain(left, right % sign), tmp_path)[-1] for sign in "-+"] == ["+", "-"]


def test_a_word_before_a_defining_sign_is_its_left_side(tmp_path):
    again = r"Then \begin{align}\text{Cost} &:= u (1 - r) \\ &= v (1 - r)^2\end{align}"
    assert outcomes("$$u := v (1 - r)$$ " + again, tmp_path) == "DD+"


def table(*rows):
    return (
        r"\begin{bmatrix}"
        + r" \\ ".join(" & ".join(row.split()) for row in rows)
        + r"\end{bmatrix}"
    )


@pytest.mark.parametrize(
    ("left", "right", "expected"),
    [
        (table("0 7", "3 0") + "^{-1}", table("0 0.33", "0.14 0"), "+"),
        (table("0 7", "3 0") + "^{-1}", table("0 0.34", "0.14 0"), "?"),
        (table("0 7", "3 0") + "^{-1}", table("0 0.33", "0.41 0"), "-"),
        (r"\frac{2.5}{0.007}", "357", "+"),
        (r"2.4 + 0.2", "3", "?"),
        (r"\frac{2.5\,\mathrm{km}}{7.0\,\mathrm{m/s}}", r"5.95\,\mathrm{min}", "+"),
        (r"\frac{2.5\,\mathrm{km}}{7.0\,\mathrm{m/s}}", r"9.55\,\mathrm{min}", "-"),
        (r"3 \cdot 5\,\mathrm{mg}", r"15\,\mathrm{g}", "-"),
        (r"\frac{0.6\,\mathrm{mol}}{0.20}", r"3.0\,\mathrm{M}", "?"),  # the litres went unsaid
    ],
)  # fmt: skip
def test_worked_numbers_are_judged_entry_by_entry_and_in_their_units(
    left, right, expected, tmp_path
):
    assert outcomes(chain(left, right), tmp_path) == "D" + expected


def test_a_miscalculation_is_shown_at_the_entry_that_is_off(tmp_path):
    step = chain(table("3 0", "0 7") + "^{-1}", table("0.33 0", "0 0.41"))
    assert found_in(step, tmp_path)[-1].verdict.reason.startswith("in entry (2, 2)")


def test_a_remark_under_a_moment_gives_its_value(tmp_path):
    step = chain(r"c + 2 \underbrace{E[u]}_{a - b}", "c + 2 a - 2 b")
    assert outcomes(step, tmp_path) == "D+"


def test_a_formula_of_nothing_but_dots_claims_nothing(tmp_path):
    assert outcomes(r"Let $u = 2 v$, $\cdots$ and so on.", tmp_path) == "D"


def test_a_fault_in_reading_one_given_spares_the_rest(tmp_path, monkeypatch):
    def read(latex, givens, *rest):
        assert not any("w" in given for given in givens)
        return read_claim(latex, givens, *rest)

    monkeypatch.setattr(verifier, "read_claim", read)
    assert outcomes("Let $w = 2 v$. " + chain("(a + 1)^2", "a^2 + 2 a + 1"), tmp_path) == "dD+"


def test_one_value_of_a_variable_shows_no_slip_in_its_moment(tmp_path):
    law = r"Let $w = k$ with probability $1/k$, and $w = 0$ otherwise. "
    assert "-" not in outcomes(
        law + r"Then $E[(w - 0)^2] = k \cdot k/k + 0 = k \nrightarrow 0$.", tmp_path
    )


def test_the_word_table_is_no_table(tmp_path):
    assert outcomes(r"Let $u = f(\text{table})$.", tmp_path) == "D"


@pytest.mark.parametrize(
    "text",
    [
        r"In a compression $w < 0$. The gas expands here, and therefore $w > 0$.",
        r"Let $h = c t$, where $c = k$ and $z = 0$. The law says $h = k t + p v$, with $v = r t - z$. "
        r"Substituting gives $h = k t + p (r t - z)$.",
    ],
)
def test_another_case_of_a_name_is_no_slip(text, tmp_path):
    assert "-" not in outcomes(text, tmp_path)


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("$A$ and $B$ are uncorrelated with $V$", "+"),
        ("$V$ is independent of $A$ and $B$", "+"),
        ("$V$ is independent of $A$ and $B$ given $C$", "?"),
        ("$A$ and $B$ are uncorrelated", "?"),
    ],
)
def test_words_relate_each_subject_to_each_partner(words, expected, tmp_path):
    step = chain("Cov(V, A) - k Cov(V, B)", "0")
    assert outcomes(f"Here {words}. {step}", tmp_path) == "D" + expected


@pytest.mark.parametrize(
    "text",
    [
        chain(r"s^2 (A u - c)^\top (A u - c)", r"s^2 (c^\top c - u^\top A^\top A u)"),
        r"$$\|v\| = v^\top v = 1$$",
        r"Let $\gamma = \frac{k}{R^2}$. " + chain(r"1 - \gamma(R)", r"1 - \frac{k}{R^2}"),
    ],
)
def test_an_edit_that_only_happens_to_fit_shows_no_slip(text, tmp_path):
    assert "-" not in outcomes(text, tmp_path)


@pytest.mark.parametrize(
    "text",
    [
        r"We have $c/w + k = 0$ and so $k = -1/n$, and thus $w = c/n$.",
        r"Knots: $$b = t_{r+1} < t_{r+2} < t_{r+k+1}.$$ Or else $$b = t_{r+1} = t_{r+k+1}.$$",
        chain(r"s u + (1 - s) v", "1 + s"),
        r"Let $v = g(u)$. " + "So it goes. " * 30 + r"So $P(v < g(u)) = P(v \ge g(u)) = 0.5$.",
        r"$$2 \cdot 4 = 8$$ Next, $$\text{from four take two} = 4 \cdot 3 = 12$$",
        r"For a motor, $g = a/b = u/v$. For a pump, $g = a/b = v/u$.",
    ],
)
def test_what_went_unsaid_or_unchecked_may_explain_a_failure(text, tmp_path):
    assert "-" not in outcomes(text, tmp_path)


@pytest.mark.parametrize(
    "text",
    [
        chain("P(V < -c) + P(V > c)", "P(V > c) + P(V > c)"),
        r"Thus $\exp(9) = 8102$.",
        r"Let $s = (y - x b)^2$. Thus $\frac{\sum_{i=1}^n (y - x b)^2}{k} = \frac{s}{k}$.",
    ],
)
def test_symmetry_rounding_and_unwritten_rows_are_no_slips(text, tmp_path):
    assert "-" not in outcomes(text, tmp_path)


@pytest.mark.parametrize(
    ("words", "left", "right"),
    [
        ("In this regression", r"2 (\hat\beta - \beta)", r"2 (X^\top X)^{-1} X^\top u"),
        ("In this regression", r"k + Cov(X, u)", r"k + 0 \cdot k"),
        ("By its eigenvectors", r"Q D Q^\top + c I", r"Q (D + c I) Q^\top"),
    ],
)
def test_a_usual_fact_proves_a_step_and_is_shown(words, left, right, tmp_path):
    last = found_in(f"{words}, {chain(left, right)}", tmp_path)[-1]
    assert (last.outcome, last.cause.name) == ("proved", "USUAL")


@pytest.mark.parametrize(
    "text",
    [
        r"Let $g(t) = t^3 (1 - t)$. " + chain(r"\frac{d}{dt} g(t)", r"\frac{d}{dt} (t^3 (1 + t))"),
        chain(r"\frac{0.5 e^{-4/8}}{3 + e^{2}}", r"\frac{0.5 e^{-1/2}}{3 - e^{4/2}}"),
    ],
)
def test_a_slip_is_found_beneath_a_derivative_and_among_exact_numbers(text, tmp_path):
    assert outcomes(text, tmp_path).endswith("-")


def test_a_declaration_that_does_not_fit_spares_the_formula_that_is_needed(tmp_path):
    said = r"Take $Z \in \mathbb{R}^K$, and let $G = E[Z_i Z_i^\top]$. "
    assert outcomes(said + chain("2 G", r"2 E[Z_i Z_i^\top]"), tmp_path).endswith("+")


@pytest.mark.parametrize(
    ("left", "right", "is_proved"),
    [
        (r"\frac{.2}{.3}", ".67", True),
        (r"\frac{2}{3}", "0{,}67", True),
        (r"1000 (\frac{1}{3} - 0.333)", "1000 (0.33 - 0.333)", False),
        (r"1 - \frac{2}{7}", "1 - 0.287", False),
        (r"u - \frac{2}{7}", "v - 0.286", False),
        (r"\frac{d}{dt} (t^2 \cdot t)", r"\frac{d}{dt} (1.0 \cdot t)", False),
    ],
)
def test_a_step_may_round_only_its_whole_value(left, right, is_proved, tmp_path):
    text = rf"Let $t = 1$. {chain(left, right)}"
    assert outcomes(text, tmp_path).endswith("+") is is_proved


@pytest.mark.parametrize(
    ("left", "right"),
    [
        (r"w^\top w", r"w^\top P^\top P w + w^\top (I - P)^\top (I - P) w"),
        (r"(A w + (I - A) w)^\top w", r"(A w)^\top (A w) + ((I - A) w)^\top ((I - A) w)"),
        (r"w^\top (A - B) (A - B) w", r"w^\top (A - B) w"),
        ("A - A B - B A + B", "A - B"),
        (r"T - 2 c C + c^2 V", r"T - c^2 V"),
        (r"g(u) + g(-u)", "2 g(u)"),
        (r"P(W > 0)", "1 - P(W = 0)"),
    ],
)
def test_a_projection_a_symmetry_or_an_optimum_may_go_unsaid(left, right, tmp_path):
    assert outcomes(f"So {chain(left, right)}", tmp_path).endswith("?")


def test_a_letter_is_of_the_family_that_was_last_spoken_of(tmp_path):
    said = "Its eigenvalues are real. That is all on them. Now take a projection. "
    step = chain(r"(P w)^\top (P w) + c", r"w^\top P w + c")
    found = found_in(said + step, tmp_path)
    assert found[-1].outcome == "proved"
    assert not any("= I" in finding.latex for finding in found)


def test_a_display_may_list_two_formulas_for_one_function(tmp_path):
    rows = r"G(u, v) = (u - v)^2 \\ s = u - v \\ G(u, v) = \mid u - v \mid"
    assert "-" not in outcomes(rf"\begin{{align}} {rows} \end{{align}}", tmp_path)


def test_a_code_block_that_is_never_closed_is_reported(tmp_path):
    path = tmp_path / "open.Rmd"
    path.write_text("$a = b$\n\n````{r}\nx <- 1\n```\n\n$$(a + 1)^2 = a^2 + 1$$\n")
    assert "no closing ````" in str(derive.verify_files(path))


def test_a_name_that_has_had_a_new_formula_is_not_held_to_its_old_one(tmp_path):
    first = r"Integrate by parts with $w = t$, so $w' = 1$. That gives the mean. "
    assert "-" not in outcomes(first + r"Do it again with $w = t^2$, so $w' = 2 t$.", tmp_path)


@pytest.mark.parametrize("label", ["(2)", r"\left( 2\right)", r"\left( 2\right) \ "])
def test_a_number_before_a_row_is_its_label(label, tmp_path):
    row, column = r"\begin{bmatrix} 1 & 3 \end{bmatrix}", r"\begin{bmatrix} 2 \\ 4 \end{bmatrix}"
    assert outcomes(f"$${label} {row} {column} = 14$$", tmp_path) == "+"

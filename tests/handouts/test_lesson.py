"""A lesson holds only what has been proved, and says where it went wrong."""

import pytest
import sympy

import derive
from derive import DeriveError, Lesson, rules
from derive.handouts import Handout
from derive.handouts.document import Table
from derive.kernel import Theorem


@pytest.fixture
def lesson():
    lesson = Lesson("The spread of x")
    lesson.let(r"S_x = \sum x_i", r"S_{xx} = \sum x_i^2")
    return lesson


SPREAD = r"n \sum (x_i - \bar x)^2", rules.expand, rules.split_sums, rules.collect


def test_the_last_routine_steps_to_the_expected_result_are_filled_in(lesson):
    with lesson.part(r"Show that $n S_{xx} - S_x^2 \ge 0$."):
        spread = lesson.chain(*SPREAD, expect="n S_{xx} - S_x^2")
        lesson.show(r"n S_{xx} - S_x^2 \ge 0", using=spread)
    assert str(spread) == "n Σ (xᵢ − x̄)² = n S_xx − S_x²"


def test_a_wrong_expectation_gets_a_counterexample(lesson):
    with pytest.raises(
        DeriveError, match=r"chain from n Σ.*was expected.*with .*x = \(.*left side"
    ):
        lesson.chain(*SPREAD, expect="n S_{xx} + S_x^2")


def test_an_equation_cannot_make_a_wrong_expectation_pass(lesson):
    given = lesson.assume("a + b = 1")
    with pytest.raises(DeriveError, match="was expected"):
        lesson.deduce(given, rules.subtract("b"), expect="b = 1 - a")
    with pytest.raises(DeriveError, match="was expected"):
        lesson.deduce(given, rules.subtract("b"), expect=r"a \le 1 - b")


@pytest.mark.parametrize(
    "slip",
    [
        r"\sum x_i^2 + 2 c \sum x_i + n c^2",  # a sign
        r"\sum x_i^2 - c \sum x_i + n c^2",  # a factor
        r"\sum x_i^2 - 2 c \sum x_i + c^2",  # the count
        r"\sum x_i^2 - 2 c \sum_{i=2}^n x_i + n c^2",  # a limit
        r"\sum x_i^2 - 2 c \sum_{i=1}^n x_1 + n c^2",  # an index
        r"> \sum x_i^2 - 2 c \sum x_i",  # a strict sign
    ],
)
def test_a_wrong_step_is_named(lesson, slip):
    with pytest.raises(DeriveError, match=r"step 2, after Σ \(xᵢ² − .* is false: with "):
        lesson.chain(r"\sum (x_i - c)^2", rules.expand, rules.to(slip, "split the sum"))


@pytest.mark.parametrize(
    ("start", "rule", "condition"),
    [
        ("m S_x = 1 - m", rules.divide_by("S_x"), r"S_x \ne 0"),
        ("c u = c v", rules.divide_by("c"), r"c \ne 0"),
        ("u = v", rules.take_logs, "u > 0"),
        ("u = v", rules.to(r"\sqrt{u} = \sqrt{v}", "take roots"), r"u \ge 0"),
        ("u < v", rules.multiply_by("c"), "c > 0"),
    ],
)
def test_a_step_is_rejected_until_its_condition_is_assumed(lesson, start, rule, condition):
    given = lesson.assume(start)
    with pytest.raises(DeriveError, match="step 1"):
        lesson.deduce(given, rule)
    lesson.assume(condition)
    assert isinstance(lesson.deduce(given, rule), Theorem)


def test_a_result_is_rejected_until_its_condition_is_assumed(lesson):
    lesson.assume("m S_{xx} = S_x")
    with pytest.raises(DeriveError, match="needs S_xx ≠ 0"):
        lesson.show(r"m = \frac{S_x}{S_{xx}}")
    lesson.assume(r"S_{xx} \ne 0")
    lesson.show(r"m = \frac{S_x}{S_{xx}}")


def test_assumptions_that_contradict_each_other_are_refused(lesson):
    lesson.assume("c > 1")
    with pytest.raises(DeriveError, match="contradict"):
        lesson.assume("c < 0")


def test_what_an_aside_assumes_ends_with_it(lesson):
    with lesson.aside():
        zero = lesson.assume("S_x = 0")
        lesson.show(r"\bar x = 0")
    with pytest.raises(DeriveError):
        lesson.show(r"\bar x = 0", using=zero)


def test_prose_and_questions_are_checked(lesson):
    lesson.say(r"Here $S_{xx} \ge 0$, but {} need not hold.", lesson.read(r"S_x \ge 0"))
    with pytest.raises(DeriveError, match="is false"):
        lesson.say(r"Here $S_x \ge 0$.")
    with pytest.raises(DeriveError, match="is false"), lesson.part("Show that $S_{xx} = S_x^2$."):
        lesson.show(r"S_{xx} \ge 0")


def test_a_paragraph_may_suppose_a_bound(lesson):
    lesson.say(r"If $u > 0$, then $|u| = u$.")
    assert "supposes" in lesson.unchecked[-1].reason
    with pytest.raises(DeriveError, match="is false"):
        lesson.say(r"If $u > 0$, then $|u| = -u$.")


def test_a_paragraph_may_set_an_equation_to_solve(lesson):
    lesson.say(r"Solving $3 u + 1 = 7$ gives $u = 2$.")
    with pytest.raises(DeriveError, match="is false"):
        lesson.say(r"To solve it, use $(u + 1)^2 = u^2 + 1$.")


def test_the_cases_of_a_name_stay_labels(lesson):
    lesson.let("W = S W^1 + (1 - S) W^0")
    lesson.chain("W - W^0", expect="S (W^1 - W^0)")
    with pytest.raises(DeriveError):
        lesson.show("W^1 = W")


def test_only_a_false_claim_can_be_refuted(lesson):
    lesson.refute("S_{xx} = S_x^2")
    assert "is false" in str(Handout(lesson.document()))
    with pytest.raises(DeriveError, match="no counterexample"):
        lesson.refute(r"S_{xx} \ge 0")


def test_a_display_is_numbered_when_it_is_cited_or_boxed(lesson):
    cited = lesson.show(r"S_{xx} \ge 0", box=False)
    lesson.show(r"S_x^2 \ge 0", box=False)
    lesson.show(r"S_{xx} + 1 > 0")
    lesson.say(r"See {}; it costs \$5.", cited)
    given, then, *shown, _ = lesson.document().blocks
    assert [bool(block.label) for block in (given, *shown)] == [0, 1, 0, 1]
    assert then.words == ("Then",)
    assert "See (1); it costs $5." in str(Handout(lesson.document()))


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda lesson: lesson.say("It costs $5."), "without its partner"),
        (lambda lesson: lesson.say("By {} and {}.", 1), "2 {} for 1"),
        (lambda lesson: lesson.let("S_x + 1 = 2"), "use `assume`"),
        (
            lambda lesson: [
                lesson.assume("A B = C"),
                lesson.let(r"A, B \in \mathbb{R}^{n \times n}"),
            ],
            "declare A before",
        ),
        (lambda lesson: lesson.chain("a + b", rules.expand), "no rule changes it"),
        (lambda lesson: lesson.chain("a + b", rules.divide_by(2)), "belongs in `deduce`"),
        (lambda lesson: lesson.chain("a + b", "b + a"), "is not a rule"),
        (lambda lesson: lesson.chain("a (b + 1)", rules.gather), "is not a rule"),
        (lambda lesson: lesson.deduce("a = a", rules.divide_by(0)), "by 0"),
        (lambda lesson: lesson.chain("0", rules.to("< 2", ""), rules.to("> 1", "")), "two ends"),
    ],
)
def test_misuse_is_explained(lesson, misuse, message):
    with pytest.raises(DeriveError, match=message):
        misuse(lesson)


def test_data_that_contradict_an_assumption_are_refused(lesson):
    lesson.assume("S_x = 1")
    with pytest.raises(DeriveError, match="contradict"):
        lesson.let("x = (2, 5)")


@pytest.mark.parametrize("use", [Lesson.show, Lesson.deduce])
def test_a_theorem_ends_with_its_aside(lesson, use):
    with lesson.aside():
        lesson.assume("S_x = 0")
        level = lesson.show(r"\bar x = 0")
    with pytest.raises(DeriveError, match="other givens"):
        use(lesson, level)


def test_a_question_holds_by_lasting_assumptions_or_by_its_own(lesson):
    def ask(question):
        with lesson.part(question), lesson.aside():
            lesson.assume("c = 1")
            lesson.show("c S_x = S_x")

    ask("Suppose that $c = 1$. Show that $c S_x = S_x$.")
    with pytest.raises(DeriveError, match="is false"):
        ask("Show that $c S_x = S_x$.")


FALSE = "$S_{xx} = S_x^2$"


def hinted(lesson):
    with lesson.part("Try it.", hint=FALSE):
        pass


@pytest.mark.parametrize(
    "write",
    [
        lambda lesson: lesson.heading(FALSE),
        lambda lesson: lesson.chain("a + a", rules.to("2 a", FALSE)),
        lambda lesson: lesson.deduce("a = a", because=FALSE),
        lambda lesson: lesson.say(r"So $0 \le S_{xx} = S_x^2$."),
        lambda lesson: lesson.add(Table(["a"], [["b"]], lesson.words(FALSE))),
        hinted,
    ],
)
def test_a_false_relation_is_caught_wherever_it_stands(lesson, write):
    with pytest.raises(DeriveError, match=r"test_lesson\.py:\d+: S_xx = S_x² is false"):
        write(lesson)
        lesson.document()


@pytest.mark.parametrize("text", ["$R^2 = 0.9$", "$0 < t < 1$", r"$\ln z = p + q t$", "$c = 2$"])
def test_what_could_be_so_is_listed(lesson, text):
    lesson.assume("c > 0")
    lesson.say(text)
    assert len(lesson.unchecked) == 1


@pytest.mark.parametrize("text", ["$c < 0$", "$p q = 0$", "$S_x = 3$", r"$\sqrt{t^2} = t$"])
def test_what_could_not_be_so_or_is_a_claim_stops(lesson, text):
    lesson.assume("c > 0")
    with pytest.raises(DeriveError, match="is false"):
        lesson.say(text)


def test_a_heading_may_announce_its_result(lesson):
    lesson.heading("Why $T = 2 S_x$")
    lesson.let(r"T = \sum 2 x_i")
    lesson.document()
    assert not lesson.unchecked


def test_what_claims_nothing_prints_and_relations_among_it_are_listed(lesson):
    lesson.say(r"At $\nu = 40$, test $H_1: \mu \ne 3$ on $(t_i, z_i)$, and report $12 \pm 4$.")
    page = " ".join(str(Handout(lesson.document())).split())
    assert "At ν = 40, test H₁: μ ≠ 3 on (tᵢ, zᵢ), and report 12 ± 4." in page
    assert [entry.latex for entry in lesson.unchecked] == [r"\nu = 40", r"H_1: \mu \ne 3"]


def test_a_chain_states_its_conditions_and_is_in_doubt_where_verify_is(lesson):
    lesson.chain(r"\frac{c^2}{c}", rules.collect)
    assert "provided that c ≠ 0" in str(Handout(lesson.document()))
    with pytest.raises(DeriveError):
        lesson.chain("u^v", rules.to("> 0", "it is a power"))
    with pytest.raises(DeriveError, match="no counterexample"):
        lesson.refute(r"\log 1000 = 3")


def test_sympy_stands_wherever_latex_does():
    a, b, c = sympy.symbols("a b c")
    lesson = Lesson("")
    lesson.let(sympy.Eq(c, a + b))
    lesson.chain(c**2, rules.unfold(c), rules.to(sympy.expand((a + b) ** 2), "multiply out"))
    with pytest.raises(DeriveError, match="is false"):
        lesson.show(sympy.Eq(c**2, a**2 + b**2))


@pytest.mark.parametrize(
    "write",
    [
        lambda lesson: lesson.chain(r"\frac{d}{dx}(x y)", rules.differentiate, expect="y"),
        lambda lesson: lesson.chain(r"\frac{d}{dx}(x y)", expect="y"),
        lambda lesson: lesson.chain("y", rules.to(r"\frac{d}{dx}(x y)", ""), rules.to("1 y", "")),
        lambda lesson: lesson.deduce(lesson.assume(r"\frac{d}{dx}(x y) = z"), rules.differentiate),
        lambda lesson: lesson.deduce(
            lesson.assume("y > 1"), rules.to(r"\frac{d}{dx}(x y) > 1", "")
        ),
    ],
)
def test_a_step_does_not_hold_constant_what_a_given_ties_to_the_variable(write):
    write(Lesson(""))
    (tied := Lesson("")).assume("x + y = 10")
    with pytest.raises(DeriveError, match="varies"):
        write(tied)


@pytest.mark.parametrize("claim", [r"\frac{d}{dx}(x y) = y", r"\partial_x (x y) = y"])
def test_an_assumed_formula_for_a_name_is_not_held_constant(claim):
    (lesson := Lesson("")).assume("y = 10 - a x")
    with pytest.raises(DeriveError, match="may make a name vary"):
        lesson.show(claim)


def test_a_claim_is_not_refuted_in_a_row_that_its_givens_are_meant_for():
    lesson = Lesson("Doubling")
    lesson.assume("a_{k+1} = 2 a_k")
    with pytest.raises(DeriveError, match="what its givens imply"):
        lesson.refute("a_3 = 4 a_1")


def test_a_matrix_keeps_the_shape_that_it_was_assumed_with():
    lesson = Lesson("Skew")
    lesson.assume("A^T = -A")
    with pytest.raises(DeriveError, match="another shape"):
        lesson.let(r"A \in \mathbb{R}^{3 \times 3}")


def test_a_name_for_a_square_ties_its_root():
    lesson = Lesson("Roots")
    lesson.let("c^2 = g")
    with pytest.raises(DeriveError, match="how c varies"):
        lesson.show(r"\int_0^1 c g \, dg = c/2")


@pytest.mark.parametrize(
    "text", ["Solve $3 u + 1 = 7$.", "Angenommen $u^2 + u = 2$.", "$u^2 + u = 2$ has $u = 1$."]
)
def test_a_cue_or_a_solution_shows_that_an_equation_is_posed(lesson, text):
    lesson.say(text)
    assert lesson.unchecked


@pytest.mark.parametrize(
    "text", ["The equation $u^2 + u = 2$ is an identity.", "So $3 u + 1 = 7$, and $u = 5$."]
)
def test_an_equation_that_is_not_posed_is_a_claim(lesson, text):
    with pytest.raises(DeriveError, match="is false"):
        lesson.say(text)


@pytest.mark.parametrize("given", ["a is random", r"a \text{ and } Y \text{ are random}"])
def test_a_name_may_be_said_to_be_random(given, tmp_path):
    claim = r"E[a X] = a E[X]"
    Lesson("Fixed").show(claim)
    lesson = Lesson("Random")
    lesson.say("By {},", lesson.assume(given))
    lesson.show(r"E[a + X] = E[a] + E[X]")
    assert derive.verify(claim, given=[given]).status == "refuted"
    with pytest.raises(DeriveError, match="false"):
        lesson.say(f"${claim}$")
    lesson.refute(claim)
    assert "a is random" in str(Handout(lesson.document()))
    for suffix in (".pdf", ".html", ".tex"):
        Handout(lesson.document()).save(tmp_path / f"lesson{suffix}")
    assert [
        f.outcome for f in derive.verify_files(tmp_path / "lesson.tex").findings if f.verdict
    ] == ["proved"]


def test_a_name_that_was_fixed_cannot_become_random():
    lesson = Lesson("Late")
    lesson.assume("c > 0")
    with pytest.raises(DeriveError, match="before it is used"):
        lesson.assume("c is random")


def test_a_formula_cannot_make_a_fixed_name_random():
    lesson = Lesson("Later")
    lesson.assume("W = 2 X")
    with pytest.raises(DeriveError, match="is random before it is used"):
        lesson.show(r"\operatorname{Var}(W) = 4 \operatorname{Var}(X)")

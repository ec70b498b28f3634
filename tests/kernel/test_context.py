"""What a context lets in: givens, rows, rewrites, and theorems from other contexts."""

from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest

import derive
from derive.kernel import Context, Rejected, Theorem, Witness, rules
from derive.terms import ONE, TWO, Definition, Entry, Range, Sum, Sym
from tests.kernel.writing import at_one_row, givens, relation, term

a, i, n = map(Sym, "ain")
COUNT, FALSE = term(r"\sum x_i"), relation("1 = 2")
ROWS = Range(i, ONE, n)
RESERVED = Sym("#", "0")


def proved(given, claim):
    statement = relation(claim, given)
    return rules.combine(Context(givens(given)).about(statement), statement)


def rewritten(context, *equations):
    context = context.given(*map(relation, equations))
    for equation in map(relation, equations):
        context = context.rewriting(rules.assumption(context, equation))
    return context


# The givens and claim of a theorem, givens that let it be used, and givens that do not.
@pytest.mark.parametrize(("home", "claim", "enough", "short"), [
    ("a > 0", "2a > 0", "a > 1", r"a \ge 0"),
    ("a > 0", "2a > 0", "a := 3", "a := -3"),
    ("", "a/a = 1", "a < 0", ""),
    ("", "0a = 0", "a := 1/b ; b > 0", "a := 1/b"),
    (r"a^2 \ge 0", "1 = 1", "a := 1/b ; b > 0", "a := 1/b"),
    ("S := a^2", r"S \ge 0", "S := a^2 ; b := 1", "S := a^3"),
    ("x = (1, 2)", "x_1 = 1", "x = (1, 2) ; b := 1", "x = (2, 1)"),
    ("", r"\sum_{i=1}^n 1 \ge 1", "n := 2", "n := 0"),
    ("", r"n^2 + 2 \ge 2 + \sum_{i=1}^n 1", r"\sum x_i = 0", "n > 0"),
    (r"\sum_{i=1}^n 1 \ge 0", r"n \ge 1", "n := 1", "n := 3/2"),
    ("x_i > 0", "x_1 > 0", "x_i > 1", r"x_i > 0 ∀ i=2..n"),
])  # fmt: skip
def test_a_theorem_is_used_only_where_its_context_holds(home, claim, enough, short):
    theorem, there = proved(home, claim), Context(givens(enough))
    assert there.use(theorem) == there.meaning.relation(theorem.statement)
    with pytest.raises(Rejected):
        Context(givens(short)).use(theorem)


def test_a_count_is_never_given_a_fraction_later():
    theorem = rules.combine(Context().about(COUNT), relation(r"n \ge 1"))
    with pytest.raises(Rejected, match="positive integer"):
        Context(givens("n := 3/2")).use(theorem)


def test_a_theorem_about_a_fixed_row_stays_with_that_row():
    context = Context().about(COUNT)
    theorem = rules.combine(context.fixing(ROWS), at_one_row("i > 0"))
    assert context.fixing(ROWS).use(theorem)
    for other in (context, context.fixing(Range(i, term("0"), n))):
        with pytest.raises(Rejected):
            other.use(theorem)


def test_a_fact_reaches_only_the_fixed_rows_of_its_own_range():
    context = Context(givens("x_i > 0"))
    assert rules.assumption(context.fixing(ROWS), at_one_row("x_i > 0"))
    with pytest.raises(Rejected):
        rules.combine(context.fixing(Range(i, term("0"), n)), at_one_row("x_i > 0"))


def test_a_fact_reaches_no_row_between_the_whole_numbers():
    context = Context(givens(r"c + (2i - 3)^2 > 0 ∀ i=1..2"))
    context.algebra.form(Entry(a, (term("3/2"),)))
    with pytest.raises(Rejected):
        rules.combine(context, relation("c > 0"))


def test_a_range_with_an_undefined_limit_shows_no_row_to_exist():
    """With n = 1 and a = b = c = 0 the givens hold, though 2 ≤ n − b/a ≤ n wherever a ≠ 0."""
    context = Context(givens(r"a \ge 0 ; b \ge 0 ; a(n - 2) - b \ge 0 ; c > 0 ∀ i=2..n"))
    context.algebra.form(Sum(Range(i, TWO, term("n - b/a")), i))
    with pytest.raises(Rejected):
        rules.combine(context, relation("c > 0"))


def test_a_lemma_goes_down_to_later_contexts_and_never_up():
    context, claim = Context(), relation("a^2 - ab + b^2 > 0")
    inner = context.given(relation(r"b \ne 0"))
    inner.learn(rules.combine(inner, claim, rest=term("(a - b/2)^2 + 3b^2/4")))
    assert rules.combine(inner.given(relation("c > 0")), claim)
    with pytest.raises(Rejected):
        rules.combine(context, claim)


def test_a_later_definition_brings_its_conditions_to_earlier_hypotheses():
    context = Context(givens("a < 0")).given(*givens(r"a := \frac{d}{db}\ln b"))
    assert relation("b > 0") in context.facts


def test_a_rewrite_reaches_inside_functions():
    context = rewritten(Context().about(COUNT), "a = 2b", "n = 2")
    assert rules.combine(context, relation(r"\arctan a + \sum x_i = \arctan(2b) + x_1 + x_2"))


COUNTED = Context().about(COUNT)


def rewrite(context, statement):
    context = context.given(statement)
    return context.rewriting(rules.assumption(context, statement))


@pytest.mark.parametrize(("attempt", "cause"), [
    (lambda: Context(givens("a := 1")).given(*givens("a := 2")), "defined twice"),
    (lambda: Context(givens("a := b")).given(*givens("b := a + 1")), "in terms of itself"),
    (lambda: Context(givens("x = (a, 2)")).given(*givens("a := x_1 + 1")), "in terms of itself"),
    (lambda: Context([Definition(Entry(a, (ONE,)), TWO)]), "only letters"),
    (lambda: Context([Definition(a, RESERVED)]), "is kept for"),
    (lambda: COUNTED.fixing(ROWS).given(*givens("i := 0")), "inside a proof"),
    (lambda: rewritten(COUNTED, "a = 1").given(*givens("a := 0")), "inside a proof"),
    (lambda: COUNTED.fixing(ROWS).fixing(ROWS), "in use"),
    (lambda: Context(givens("a < 0")).fixing(Range(a, ONE, TWO)), "in use"),
    (lambda: COUNTED.fixing(Range(RESERVED, ONE, n)), "is kept for"),
    (lambda: COUNTED.fixing(Range(i, ONE, a)), "a ∈ ℤ"),
    (lambda: COUNTED.fixing(Range(i, a, n)), "a ∈ ℤ"),
    (lambda: COUNTED.fixing(Range(i, ONE, Entry(a, (n,)))), "defined only if"),
    (lambda: rewrite(COUNTED, relation("a > b")), "only an equation"),
    (lambda: rewrite(COUNTED, relation("2a = b")), "only an equation"),
    (lambda: rewrite(COUNTED, replace(relation("a = 1"), rows=(ROWS,))), "only an equation"),
    (lambda: rewritten(COUNTED, "a = a^2"), "circles"),
    (lambda: rewritten(COUNTED, "a = b", "b = a"), "circles"),
    (lambda: rewritten(COUNTED, "a = b", "a = c"), "circles"),
    (lambda: rewritten(COUNTED, "n = b"), "whole number"),
    (lambda: rewrite(COUNTED.fixing(ROWS), at_one_row("i = 1")), "whole number"),
    (lambda: rewritten(COUNTED, r"a = \sqrt{2}"), "core terms"),
    (lambda: rewritten(Context(givens("S := a")), "S = 1"), "core terms"),
    (lambda: rewritten(COUNTED, "a = b/2").about(term(r"\sum_{i=1}^a i")), "cannot become a count"),
])  # fmt: skip
def test_a_context_refuses_what_would_break_it(attempt, cause):
    with pytest.raises(Rejected, match=cause):
        attempt()


TRUE = rules.combine(Context(), relation("1 = 1"))
FORGERY = SimpleNamespace(context=TRUE.context, statement=FALSE)


@pytest.mark.parametrize("forge", [
    lambda: Theorem(Context(), FALSE, "combine", (), (), object()),
    lambda: Witness({}, object()),
    lambda: replace(TRUE, statement=FALSE),
    lambda: setattr(TRUE, "statement", FALSE),
    lambda: rules.restate(Context(), FALSE, FORGERY),
    lambda: setattr(Context(), "hypotheses", (FALSE,)),
    lambda: Context().facts.update({FALSE: None}),
    lambda: Context().values.update({a: ONE}),
])  # fmt: skip
def test_no_theorem_is_made_outside_the_rules(forge):
    with pytest.raises((Rejected, AttributeError, TypeError, ValueError)):
        forge()


def test_nothing_outside_the_kernel_holds_the_seal_or_teaches_a_context():
    """Python hides nothing, so the source is read for the ways round the rules."""
    ways = ("SEAL", ".algebra.learn", ".table.learn", "_lemmas[", "._but(")
    for path in Path(derive.__file__).parent.rglob("*.py"):
        if path.parent.name != "kernel":
            source = path.read_text("utf-8")
            assert not [way for way in ways if way in source], path

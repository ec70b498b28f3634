"""Each rule accepts a right use, and rejects each wrong one."""

from dataclasses import replace

import pytest

from derive.kernel import Context, Rejected, rules
from derive.kernel.meaning import with_values
from derive.terms import ONE, Add, Entry, Mul, Neg, Product, Range, Relation, Sum, Sym
from tests.kernel.sampling import worlds
from tests.kernel.writing import at_one_row, givens, relation, term

COUNT = term(r"\sum x_i")


def setting(given):
    """A context in which n is a count, and a theorem for each of its hypotheses."""
    context = Context(givens(given)).about(COUNT)
    return context, [rules.assumption(context, h) for h in context.hypotheses]


def assumption(given, claim):
    return rules.assumption(setting(given)[0], relation(claim, given))


def restate(given, claim):
    context, theorems = setting(given)
    return rules.restate(context, relation(claim, given), theorems[-1])


def evaluate(given, claim):
    return rules.evaluate(Context(givens(given)), relation(claim, given))


def combine(given, claim, multiplier=None, rest=None):
    context, theorems = setting(given)
    equations = [(term(multiplier), theorems[0])] if multiplier else []
    return rules.combine(context, relation(claim, given), equations, rest and term(rest))


def using(given, lemma, rest, claim):
    context = setting(given)[0]
    theorem = rules.combine(context, relation(lemma), rest=term(rest))
    return rules.combine(context, relation(claim), using=[theorem])


def congruence(given, template):
    context, theorems = setting(given)
    return rules.congruence(context, theorems[0], Sym("h"), term(template))


def instance(given, row):
    context, theorems = setting(given)
    return rules.instance(context, theorems[0], term(row))


def generalise(given, claim, shown, index="i", rows=r"\sum_{i=1}^n 1"):
    context = setting(given)[0]
    inside = context.fixing(replace(term(rows).over, index=Sym(index)))
    theorem = rules.combine(inside, at_one_row(shown))
    return rules.generalise(context, relation(claim), Sym(index), theorem)


def row_by_row(given, claim):
    context, theorems = setting(given)
    return rules.row_by_row(context, relation(claim), theorems)


def add_rows(given, op=None):
    context, theorems = setting(given)
    theorem = rules.add_rows(context, theorems[0])
    assert theorem.statement.op == op
    return theorem


def interchange(outer, inner, kind=Sum):
    """Each range is written as a sum of 1."""
    body = Entry(Sym("h"), (Sym("j"),))
    total = Sum(term(outer).over, kind(term(inner).over, Mul((body, Sym("i")))))
    return rules.interchange(Context().about(total), total)


def induction(given, claim, rows=r"\sum_{i=1}^n 1", start="1", stride="1", assumed=None):
    """The first case and the step are evident, or else follow from the claim at the row before."""
    context, over, claim = setting(given)[0], term(rows).over, at_one_row(claim)
    first = rules.combine(context, with_values(claim, {over.index: term(start)}))
    earlier = replace(over, upper=Add((over.upper, Neg(ONE))))
    inside = context.fixing(earlier).given(at_one_row(assumed) if assumed else claim)
    following = with_values(claim, {over.index: Add((over.index, term(stride)))})
    equations = [(ONE, rules.assumption(inside, h)) for h in inside.hypotheses if h.op == "="]
    return rules.induction(context, over, claim, first, rules.combine(inside, following, equations))


def induction_over_rows():
    """A claim about every row is refused, as its own index could be taken for the induction's."""
    context, claim = setting("x_i > 0")[0], relation("x_i > 0")
    theorem = rules.assumption(context, claim)
    return rules.induction(context, Range(Sym("k"), ONE, Sym("n")), claim, theorem, theorem)


def cases(given, claim, subject, ops, assumed=None, shown=None):
    context, subject = setting(given)[0], term(subject, given)
    branches = []
    for op, used in zip(ops, assumed or ops, strict=True):
        branch = context.given(Relation(subject, used, term("0")))
        branches.append((op, rules.combine(branch, relation(shown or claim))))
    return rules.cases(context, relation(claim), subject, branches)


def cases_on_an_empty_sum():
    """At n = 1 the sum is defined as written even if a = 0, though Σ 1/a would say that a ≠ 0."""
    subject, claim = term(r"\sum_{i=2}^n 1/r_i", "r_i := a"), relation(r"a \ne 0")
    context = Context(givens("r_i := a")).about(subject)
    sides = {op: context.given(Relation(context.unfold(subject), op, term("0"))) for op in "<≥"}
    branches = [(op, rules.combine(side, claim)) for op, side in sides.items()]
    return rules.cases(context, claim, subject, branches)


def absurd(given):
    context, theorems = setting(given)
    return rules.absurd(context, relation("1 = 2"), theorems[0])


def fact(given, name, subject="a"):
    context, theorems = setting(given)
    return rules.fact(context, name, term(subject), theorems[:1])


FROM_0, FROM_1, FROM_2 = (rf"\sum_{{i={k}}}^n 1" for k in range(3))
TWO_ROWS, LATER_ROWS = r" ∀ i=1..2", r" ∀ i=2..n"
SIZE = r"|a| - a \ge 0"

RIGHT = [
    (assumption, "a > b", "a > b"),
    (restate, "S := a + b ; a + b > 0", "S > 0"),
    (evaluate, "", r"e^{\pi} > \pi^e"),
    (evaluate, "x = (1, 2, 6)", r"\sum x_i^2 = 41"),
    (evaluate, "", r"\frac{1}{801} \approx 1.2 \times 10^{-3}"),
    (combine, "a + b = 1", "2a = 2 - 2b", "2"),
    (combine, "a = b", "a^2 + c^2 \\ge b^2", "a + b", "c^2"),
    (combine, "", r"a^2 + b^2 \ge 2ab", None, "(a - b)^2"),
    (using, "", r"a^2 - ab + b^2 \ge 0", "(a - b/2)^2 + 3b^2/4", "a^2 - ab + b^2 + 1 > 0"),
    (congruence, "a = b", r"\sin h"),
    (instance, "x_i > 0", "n"),
    (generalise, "x_i > 0", "2x_i > 0", "2x_i > 0"),
    (row_by_row, "x_1 > 0 ; x_2 > 0", "x_i > 0" + TWO_ROWS),
    (add_rows, "x_i > y_i", ">"),
    (add_rows, "x_i > y_i" + LATER_ROWS, "≥"),
    (add_rows, "x_i < y_i" + LATER_ROWS, "≤"),
    (add_rows, "x_i = y_i" + LATER_ROWS, "="),
    (interchange, FROM_2, r"\sum_{j=1}^m 1"),
    (induction, "", r"\sum_{k=1}^i \frac{1}{k(k+1)} = \frac{i}{i+1}"),
    (induction, r"n \ge 2", "i > 1", FROM_2, "2"),
    (cases, "", SIZE, "a", "<≥"),
    (cases, r"a \ne 0", SIZE, "a", "<>"),
    (fact, "", "tangent", "e^a"),
    (fact, r"e^a \ne 1", "strict tangent", "e^a"),
    (fact, r"|a| \le \frac{\pi}{2} ; 1 - \sin^2 a \ge 0", "arcsine"),
    (fact, r"|a| < \frac{\pi}{2} ; \cos a \ne 0", "arctangent"),
    (fact, r"|a| \le \frac{\pi}{2}", "cosine"),
    (fact, r"|a| < \frac{\pi}{2}", "strict cosine"),
    (fact, "", "chord"),
    (fact, "", "root", "a^2"),
]

WRONG = [
    (assumption, "a > b", "a < b"),
    (restate, "S := a + b ; a + b > 0", "S < 0"),
    (restate, "x_i > 0" + LATER_ROWS, "x_i > 0"),
    (evaluate, "", r"e^{\pi} < \pi^e"),
    (evaluate, "", r"\pi = \pi + 10^{-200}"),
    (evaluate, "", "a = 0"),
    (evaluate, "", r"\frac{1}{800} \approx 1.4 \times 10^{-3}"),
    (evaluate, "", r"3.15 \approx \pi"),
    (evaluate, "", r"\sum_{i=3}^1 i = 0"),
    (evaluate, "x = (1, 2, 6)", r"\sum x_i^2 = 42"),
    (combine, "a + b = 1", "2a = 2 + 2b", "2"),
    (combine, "a + b = 1", "2a = 2 - 2b", "3", "0"),
    (combine, r"a \ge b", "a = b", "1"),
    (combine, "ab = 0", "b = 0", "1/a"),
    (combine, "x_i = 0" + LATER_ROWS, "0 = 0", "0"),
    (combine, "i > 5", "i > 5" + TWO_ROWS),
    (combine, "", r"a^2 + b^2 \ge 3ab", None, "(a - b)^2"),
    (combine, "", r"a^2 + b^2 > 2ab", None, "(a - b)^2"),
    (combine, "", r"a^2 + b^2 \le 2ab", None, "(a - b)^2"),
    (combine, "", r"a \ge 0", None, r"\sqrt{a}^2"),
    (combine, "", "a^2 > 0", None, "1/(1/a)^2"),
    (combine, "", "a = 0", None, "a"),
    (combine, "", "a/a = 1"),
    (combine, "", "a < a"),
    (congruence, "a > b", "-h"),
    (congruence, "a = b", r"\ln h"),
    (congruence, "x_i = i", "h"),
    (instance, "a > 0", "1"),
    (instance, "x_i > 0", "0"),
    (instance, "x_i > 0", "2"),
    (instance, "x_i > 0", "n + 1"),
    (instance, r"i^2 + 2 \ge 3i" + TWO_ROWS, "3/2"),
    (instance, r"i^2 + 2 \ge 3i" + TWO_ROWS, "(n + 2)/(n + 1)"),
    (instance, r"i^2 + 2 \ge 3i" + TWO_ROWS + r" ; a \ge 1 ; a \le 2", "a"),
    (instance, "b > 0" + TWO_ROWS, "a/a"),
    (generalise, "x_i > 0", "2x_i > 1", "2x_i > 0"),
    (generalise, "", "a^2 \\ge 0", "a^2 \\ge 0"),
    (generalise, "", r"i > 1 ∀ i=1..n", "i > 1", "i", FROM_2),
    (generalise, "", r"j = i ∀ j=1..n", "i = i"),
    (generalise, "a > 5", r"i > 5 ∀ i=1..n", "a > 5", "a"),
    (row_by_row, "x_1 > 0", "x_i > 0" + TWO_ROWS),
    (row_by_row, "x_1 > 0 ; x_3 > 0", "x_i > 0" + TWO_ROWS),
    (row_by_row, "x_1 > 0", "x_i > 0"),
    (row_by_row, "x_1 > 0", r"x_i > 0 ∀ i=n..n"),
    (row_by_row, "n = 1 ; x_1 > 0", r"x_i > 0 ∀ i=n..1"),
    (row_by_row, "x_1 > 0", "x_1 > 0"),
    (add_rows, r"x_i \ne y_i"),
    (add_rows, "a > b"),
    (add_rows, "x_i > y_j"),
    (interchange, FROM_1, r"\sum_{j=1}^i 1"),
    (interchange, FROM_1, r"\sum_{n=1}^2 1"),
    (interchange, FROM_1, FROM_2),
    (interchange, FROM_1, r"\sum_{j=1}^m 1", Product),
    (induction, "", "i > 1", FROM_2, "2"),
    (induction, "", "i > 1", FROM_1, "2"),
    (induction, "", "i < 2", FROM_1, "1", "0"),
    (induction, "", "i < 2", FROM_1, "1", "1", "i < 1"),
    (induction, "", r"(i - 2) a + 0 a^{i/2} \ge 0", r"\sum_{i=2}^4 1", "2"),
    (induction_over_rows,),
    (cases_on_an_empty_sum,),
    (cases, "", "a^2 > 0", "a", "<>"),
    (cases, "", "a^2 > 0", "a", "<≥", "<>"),
    (cases, "", "a^2 > 0", "a", "<≥", None, SIZE),
    (cases, "", "a^2 > 0", "1/a", "<>"),
    (cases, "", "1 = 2", "1/0", ""),
    (cases, "", "a^2 \\ge 0", "a", "≈"),
    (cases, "", "a > 0", r"\frac{\partial}{\partial x_a}(2b)", "="),
    (absurd, "a > 0"),
    (absurd, r"a^2 \le 0"),
    (absurd, "0 > 1" + LATER_ROWS),
    (fact, "", "tangent"),
    (fact, "", "root"),
    (fact, "", "cosine"),
    (fact, r"|a| \le \pi ; 1 - \sin^2 a \ge 0", "arcsine"),
    (fact, r"|a| < \pi ; \cos a \ne 0", "arctangent"),
    (fact, r"|a| \le \frac{\pi}{2}", "strict cosine"),
]


def label(case):
    return " | ".join(getattr(part, "__name__", str(part)) for part in case)


@pytest.mark.parametrize("case", RIGHT, ids=label)
def test_a_right_use_gives_a_truth(case):
    rule, *arguments = case
    theorem = rule(*arguments)
    verdicts = [world.holds(theorem.statement) for world in worlds(theorem.context, 40)]
    assert verdicts and all(verdicts)


@pytest.mark.parametrize("case", WRONG, ids=label)
def test_a_wrong_use_is_rejected(case):
    rule, *arguments = case
    with pytest.raises(Rejected):
        rule(*arguments)


def test_anything_follows_from_a_contradiction():
    assert absurd("a^2 < 0").statement == relation("1 = 2")

"""Unknown functions, events, cases, erf and Γ."""

from fractions import Fraction

import pytest

from derive.kernel import Algebra, Context, Rejected, judge, rules, to_be_met
from derive.kernel.unknowns import cell, is_entire, require_formula, slots
from derive.terms import ONE, Apply, Div, Num, Pow, call
from tests.calculus.writing import split, statement, table, term, verdict

TRUE = """
(f(x) + g(x))**2 == f(x)**2 + 2*f(x)*g(x) + g(x)**2
f(x + y) == f(y + x)
Sum(y[i] - f(x[i]), i, 1, n) == Sum(y[j], j, 1, n) - Sum(f(x[k]), k, 1, n)
ln(Prod(p(x[i], a), i, 1, n)) == Sum(ln(p(x[i], a)), i, 1, n)
L(a) is Prod(p(x[i], a), i, 1, n) ⊢ D(ln(L(a)), a) == Sum(D(p(x[i], a), a)/p(x[i], a), i, 1, n)
D(f(g(x)), x) == At(D(f(u), u), u, g(x))*D(g(x), x)
D(f(x)*g(x), x, x) == D(f(x), x, x)*g(x) + 2*D(f(x), x)*D(g(x), x) + f(x)*D(g(x), x, x)
D(f(x, y), x, y) == D(f(x, y), y, x)
D(Sum((y[i] - f(x[i], b))**2, i, 1, n), b) == -2*Sum((y[i] - f(x[i], b))*D(f(x[i], b), b), i, 1, n)
f(0) == 1; f(1) == 3 ⊢ f(1) - f(0) == 2
a == b ⊢ f(a, c) == f(b, c)
y[i] == f(x[i]) + u[i] ⊢ Sum(y[i] - f(x[i]), i, 1, n) == Sum(u[i], i, 1, n)
f(x) > 0; f(x) < 1 ⊢ ln(f(x)/(1 - f(x))) == ln(f(x)) - ln(1 - f(x))
Phi(-x) == 1 - Phi(x)
D(Phi(x), x) == exp(-x**2/2)/sqrt(2*pi)
(x > a)*(x > a) == (x > a)
(x > a) + (x < a) + (x == a) == 1
cases(x, x >= 0, -x) == abs(x)
x > 1 ⊢ cases(ln(x), x > 0, 0) == ln(x)
exp(cases(ln(x), x > 0, 0)) == cases(x, x > 0, 1)
cases(1/x, y == 1, sqrt(x)) == cases(sqrt(x), y != 1, 1/x)
s > 0 ⊢ Gamma(s + 2) == (s + 1)*s*Gamma(s)
Gamma(5/2) == 3*sqrt(pi)/4
Gamma(n + 1) == fact(n)
a**y/fact(y) == exp(y*ln(a) - ln(fact(y)))
Min(Sum((y[i] - f(x[i], b))**2, i, 1, n), b) == Min(Sum((f(x[i], c) - y[i])**2, i, 1, n), c)
ArgMin(abs(y - f(x, b))/2 + c, b) == ArgMin(abs(y - f(x, b)), b)
Int(h(y)*exp(y*t - A(t)), y, -oo, oo) == exp(-A(t))*Int(h(y)*exp(y*t), y, -oo, oo)
Int(p**a*exp(-p*f(x)), x, 0, oo) == p**a*Int(exp(-p*f(x)), x, 0, oo)
"""
FALSE = """
f(x + y) == f(x) + f(y)
f(x, y) == f(y, x)
D(f(2*x), x) == At(D(f(u), u), u, 2*x)
D(f(x)*g(x), x) == D(f(x), x)*D(g(x), x)
D(f(x, y), x, y) == D(f(x, y), x, x)
D(f(x), x, x, x, x, x) == 0
Sum(f(x[i]), i, 1, n) == f(Sum(x[i], i, 1, n))
ln(Sum(p(x[i], a), i, 1, n)) == Sum(ln(p(x[i], a)), i, 1, n)
f(0) == 1; f(1) == 3 ⊢ f(2) == 5
f(a) == f(b) ⊢ a == b
Phi(-x) == Phi(x)
(x > a) + (x < a) == 1
cases(x, x >= 1, -x) == abs(x)
Gamma(s + 1) == Gamma(s)
"""
OPEN = """
f(-x) == f(x) ⊢ f(-2) == f(2)
D(f(x), x) == k*f(x) ⊢ D(f(x), x, x) == k**2*f(x)
Y(1) - Y(0) == Y
2*k == n ⊢ Lim(k/n, n, oo) == 0
k >= n ⊢ Lim(k/n, n, oo) == 0
P*V == c ⊢ Int(P*V, V, 0, 1) == P/2
Int(1/x - 1/(x*(1 + x)), x, 0, 1) == Int(1/x, x, 0, 1) - Int(1/(x*(1 + x)), x, 0, 1)
a > 0 ⊢ Int(a/x**2, x, -1, 1) == -2*a
a > 0 ⊢ Int(a/x**2, x, -1, 1) >= 0
a > 0 ⊢ ArgMin(a*x, x) == 0
"""


@pytest.mark.parametrize(
    ("line", "status"),
    [
        (line, status)
        for lines, status in ((TRUE, "proved"), (FALSE, "refuted"), (OPEN, "undecided"))
        for line in table(lines)
    ],
)
def test_verdicts(line, status):
    assert verdict(line).status == status


def test_a_counterexample_shows_the_polynomial():
    assert "f(t) = " in verdict("f(x + y) == f(x) + f(y)").reason


def test_a_theorem_about_a_smooth_function_does_not_pass_to_a_later_definition():
    givens, claim = split("f(x) is abs(x) ⊢ D(f(x), x) == D(f(x), x)")
    with pytest.raises(Rejected, match="unknown"):
        Context(givens).about(claim).use(rules.combine(Context(), claim))


@pytest.mark.parametrize("formula", [call("abs", *slots(1)), Div(ONE, *slots(1)), term("y")])
def test_a_point_gives_a_function_only_a_smooth_formula_of_its_arguments(formula):
    point = {cell(term("f(1)")): formula, term("y"): ONE}
    with pytest.raises(Rejected, match="formula"):
        judge.counterexample(Context(), statement("f(1) == 5"), point)


@pytest.mark.parametrize(
    "body",
    [
        "Int(exp(-x*t), t, 0, oo)", "exp(1/x)", "abs(x)/2", "abs(x)**2", "-abs(x)",
        "Sum(1, k, 1, x)", "Sum(abs(x), k, 1, n)", "Int(1, t, 0, abs(x))", "Int(x/t, t, -1, 1)",
    ],
)  # fmt: skip
def test_what_may_have_a_corner_or_a_pole_is_not_entire(body):
    assert not is_entire(term(body), [term("x")])


def test_an_integral_of_what_is_entire_is_so_too():
    assert is_entire(term("Int(exp(x*t), t, 0, x)"), [term("x")])
    assert not is_entire(Pow(term("x"), Num(Fraction(1, 2), 1)), [term("x")])


def test_a_formula_is_for_all_arguments_and_uses_no_unknown_function():
    for head, formula in [(term("f(1)"), ONE), (cell(term("f(1)")), Apply(*slots(1), slots(1)))]:
        with pytest.raises(Rejected, match="formula"):
            require_formula(head, formula)


def test_sympy_is_not_asked_about_an_event():
    assert verdict("Int((x > 1)/(1 + x**2), x, a, b) == pi/4").status != "proved"


@pytest.mark.parametrize(
    "other",
    [
        "Max(x**2, x)", "Min(x**2, x, x >= 1)", "Min(x**2 + 0*sqrt(x - 1), x)", "ArgMin(x**2, x)",
        "Min(x**2 + 0/(x - 1), x)", "Min(x**2 + 0*Sum(ln(x - y[i]), i, 1, n), x)",
    ],
)  # fmt: skip
def test_extremes_with_one_body_differ_if_other_values_compete(other):
    algebra, plain = Algebra(counts=frozenset({term("n")})), Context().unfold
    known = [
        "Min(x**2, x)",
        "Min(x**2 + 0*ln(x - 1), x)",
        "Min(x**2 + 0*Sum(ln(x - y[i]), i, 2, n), x)",
    ]
    forms = [algebra.form(plain(term(text))) for text in (*known, other)]
    assert len(set(forms)) == 4
    assert algebra.form(plain(term("Min(t*t + 0*ln(2*t - t - 1), t)"))) == forms[1]


def test_only_a_rewriting_is_spared_a_point_at_which_it_exists():
    claim = statement("Int(2*f(x), x, 0, oo) == 2*Int(f(x), x, 0, oo)")
    context = Context().about(claim, term("1/a"))
    assert to_be_met(rules.combine(context, claim), context).conditions == (statement("a != 0"),)
    context.learn(rules.assumption(context, context.conditions[0]))
    assert to_be_met(rules.combine(context, claim), context) is context


def test_cases_choose_by_events_only():
    with pytest.raises(Rejected, match="not a condition"):
        Context().unfold(term("cases(1, x, 0)"))

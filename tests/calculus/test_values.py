"""The kernel's own answers in analysis, with no search in between."""

import math
from contextlib import suppress

import pytest

from derive.kernel import (
    Algebra,
    Context,
    Evaluator,
    Meaning,
    Rejected,
    extrema,
    integrals,
    nearing,
    rules,
    standard,
)
from derive.kernel.piecewise import is_continuous, stated
from derive.kernel.standard import SERIES, Part
from derive.terms import INFINITY, ONE, TWO, ZERO, Apply, Relation
from tests.calculus.writing import split, statement, table, term

x, n = term("x"), term("n")
core = Meaning().unfold

# `none` is a limit that is shown not to exist, and `open` one that the rule must not settle.
LIMITS = """
Lim(x**(-2)*(1 - cos(x)), x, 0) == 1/2
Lim(abs(x)/x, x, 0) == none
Lim(abs(x)/x, x, 0, 1) == 1
Lim(cases(1/x, x > 0, 2), x, 0) == none
Lim(cases(2, x > 0, 1/x), x, 0) == none
Lim(cases(1, x > 0, 2), x, 0, -1) == 2
Lim(abs(x - x), x, 0) == 0
Lim(x**(1/2), x, 0) == 0
Lim((x + 4)**(1/2), x, 0) == 2
Lim((x - 2)**n, x, 0) == (-2)**n
Lim((-1)**x, x, oo) == open
Lim((-1)**(1/x), x, 0, 1) == open
Lim((x - x)**x, x, oo) == 0
Lim((x - x)**(1/x), x, oo) == open
Lim(x*arctan(x) - x*pi/2, x, oo) == -1
Lim(x*(erf(x) - 1), x, oo) == 0
Lim(erf(x), x, -oo) == -1
Lim(sin(x)/x, x, oo) == 0
Lim(f(a, x) + f(x, a), x, 0) == f(a, 0) + f(0, a)
Lim((arcsin(x) - x)/x**3, x, 0) == 1/6
Lim(x*exp(-exp(x)), x, oo) == 0
Lim(exp(-ln(x)**(1/2))*x, x, oo) == open
Lim(x*exp(-ln(x)**a), x, oo) == open
Lim(fact(x)/fact(x + 1), x, oo) == 0
Lim(Prod(1, k, 1, x), x, oo) == 1
Lim(Prod(k, k, 2, x)/fact(x), x, oo) == open
Lim(Prod(k, k, 0, x)/fact(x), x, oo) == open
Lim(fact(-x), x, oo) == open
Lim(Sum(k, k, 1, x)/x**2, x, oo) == 1/2
Lim(Sum(x*y[k], k, 1, n), x, 0) == 0
Lim(Sum(abs(x), k, 1, n)/x, x, 0, -1) == -n
Lim(Sum(1, k, 1, x), x, 0, 1) == open
Lim(Sum(1/k, k, 1, x), x, oo) == open
Lim((sin(x)**2 + cos(x)**2 - 1)/x, x, oo) == 0
Lim(1/(sin(x) + 1), x, oo) == open
Lim(x/(x*sin(x) + 1), x, oo) == open
Lim(cases(1, x > 0, -1/x), x, 0) == none
Lim(Sum(sin(pi*x), k, 1, n), x, oo) == open
Lim(x**a*sin(x) + sin(x)/x, x, oo) == open
a >= 0 ⊢ Lim(sin(x)/x + x**(a - 1), x, oo) == open
a >= 0 ⊢ Lim(sin(x)/ln(x) + x**(-a)*ln(x), x, oo) == open
1 - a**2 >= 0 ⊢ Lim((arcsin(a + x) - arcsin(a))*sqrt(1 - a**2)/x, x, 0) == open
a >= 0 ⊢ Lim(x**(-a)*sin(x) + 1/x, x, oo) == open
a >= 0 ⊢ Lim(x**(-a)*sin(x)/x + 1, x, oo) == 1
"""


@pytest.mark.parametrize("line", table(LIMITS))
def test_a_limit_has_its_value(line):
    givens, claim = split(line)
    context, found = Context(givens).about(term("y[n]")), "open"
    with suppress(Rejected):
        shown = nearing.limit(context, claim.left, x).statement
        found = context.algebra.form(shown.right) if shown.op == "=" else "none"
    word = str(claim.right)
    assert found == (word if word in ("open", "none") else context.algebra.form(core(claim.right)))


@pytest.mark.parametrize(
    "line",
    table("""
    Int(f(x), x, a, a) == 0
    Int(f(x)/a/(1 + x), x, 0, 1) == Int(f(t)/(1 + t), t, 0, 1)/a
    Int(abs(x), x, 0, 1) == 1/2
    Int(Int(f(x) + g(t), t, 0, 1), x, 0, 1) == Int(f(x), x, 0, 1) + Int(g(x), x, 0, 1)
    Lim(a + f(x), x, 0) == a + Lim(f(x), x, 0)
    Lim(a + 1/x, x, oo) == a + Lim(1/x, x, oo)
    Lim(a + ln(x), x, 1, 1) == a + Lim(ln(x), x, 1, 1)
    Ser(abs(k), k, 0) == Ser(k, k, 0)
    cases(1, a > 0, 2, a < 0, 3) == (a > 0) + (a <= 0)*(3 - (a < 0))
    Int(abs(x), x, -1, 1) != Int(x, x, -1, 1)
    Int(abs(x), x, -oo, 0) != Int(x, x, -oo, 0)
    Lim(abs(x), x, -1, 1) != Lim(x, x, -1, 1)
    Int(Int(x*t, t, 0, 1), x, 0, 1) != Int(Int(t*t, t, 0, 1), x, 0, 1)
    Int(1/(1 + x), x, 0, 1) != 1
    Int(1, x, 0, oo) != 1
    Lim(x, x, 0, 1) != 1/2
    Min(abs(x), x) != Min(x, x)
    Lim(Sum(f(x), k, 1, x), x, oo) != Lim(Sum(f(x), k, 1, x), x, -oo)
    Min(f(x) + g(x), x) != Min(f(x), x) + Min(g(x), x)
    Lim(sqrt(x) + f(x), x, 0) != Lim(sqrt(x), x, 0) + Lim(f(x), x, 0)
    """),
)
def test_which_terms_share_a_normal_form(line):
    claim = statement(line)
    algebra = Algebra()
    assert (algebra.form(core(claim.left)) == algebra.form(core(claim.right))) == (claim.op == "=")


@pytest.mark.parametrize(
    ("text", "signs"),
    [
        ("Int(f(x)**2, x, 1, 0)", {0, -1}), ("Int(f(x)**2, x, 0, oo)", {0, 1}),
        ("Int(f(x)**2, x, oo, 0)", {0, -1}), ("Ser(f(k)**2, k, 0)", {0, 1}),
        ("ArgMin(f(x)**2, x)", {-1, 0, 1}),
    ],
)  # fmt: skip
def test_signs(text, signs):
    assert Algebra().evident(core(term(text))) == signs


@pytest.mark.parametrize(
    ("body", "value"),
    [
        ("x + x**2", 23 / 6), ("x**(-2)", 1 / 2), ("x**x", 2.050446234534731),
        ("exp(x)*3", 3 * (math.e**2 - math.e)), ("(x - 3)**2", 7 / 3), ("arctan(x)", None),
        ("Sum(x, k, 1, x)", None), ("cases(x, x > 0, 0)", None), ("exp(-1/(x - 3/2)**2)", None),
        ("(1/(x - 3/2))**0", None), ("1/(x - 1)", None),
    ],
)  # fmt: skip
def test_quadrature_gives_a_value_only_to_what_it_can_enclose(body, value):
    found = None
    with suppress(Rejected):
        found = float(Evaluator({}).value(core(term(f"Int({body}, x, 1, 2)"))))
    assert found == (value and pytest.approx(value))


@pytest.mark.parametrize(
    "line",
    table("""
    Anti(x, x) == Anti(t, t)
    Anti(x, x)*Anti(x, x) == x
    x/Anti(x, x) == x
    Anti(x, x)/x == x
    exp(Anti(x, x)) + Anti(x, x) == x
    Anti(x, x) == y
    """),
)
def test_an_indefinite_integral_is_only_added_and_scaled(line):
    with pytest.raises(Rejected):
        Meaning().relation(statement(line))


@pytest.mark.parametrize(
    ("text", "continuous"),
    [
        ("abs(x)", True), ("Sum(abs(x), k, 1, n)", True), ("abs(Int(t, t, 0, x))", True),
        ("Lim(x**t, t, oo)", False), ("Sum(1, k, 1, x)", False), ("y[x]", False), ("x > 0", False),
    ],
)  # fmt: skip
def test_what_is_visibly_continuous(text, continuous):
    assert is_continuous(core(term(text)), x) == continuous


@pytest.mark.parametrize("event", ["abs(x)", "2 - (x > 0)", "1 - x", "(x > 0)*x"])
def test_only_an_event_chooses(event):
    with pytest.raises(Rejected, match="not a condition"):
        core(term(f"cases(1, {event}, 0)"))


def test_an_event_is_stated_as_what_it_says():
    events = "x > 0 and x <= 1 and x != 2 and x == 3", "2 - (x > 0)"
    said = [str(relation) for event in events for relation in stated(core(term(event)))]
    assert said[:4] == ["x > 0", "x ≤ 1", "x ≠ 2", "x = 3"] and said[4].endswith("= 1")


@pytest.mark.parametrize(
    ("text", "value", "defined"),
    [
        ("cases(ln(x), x > 1, 0)", -1, True), ("cases(ln(x), x < 1, 0)", -1, False),
        ("cases(0, x < 1, ln(x))", -1, True), ("cases(0, x > 1, ln(x))", -1, False),
        ("cases(1/x, x < 1, 0)", -1, True), ("cases(1, x > 1)", -1, False),
    ],
)  # fmt: skip
def test_only_the_case_that_is_chosen_has_to_be_defined(text, value, defined):
    context, point = Context().about(term(text)), Evaluator({x: term(str(value))})
    assert all(point.value(c.left) == 1 for c in context.conditions) == defined


@pytest.mark.parametrize(
    ("name", "ratio", "converges"),
    [("logarithmic", "-1", True), ("logarithmic", "-2", False), ("arctangent", "1", True),
     ("arctangent", "2", False)],
)  # fmt: skip
def test_a_series_has_a_value_at_the_edge_of_its_interval_and_not_beyond(name, ratio, converges):
    found = None
    with suppress(Rejected):
        found = standard.total(Context(), SERIES, [Part(ONE, name, (term(ratio),))], INFINITY)
    assert bool(found) == converges


@pytest.mark.parametrize("domain", ["x**2 > 1", "x - 0/x > -1", "x + 2*(x > 0)*(x < 1) > 1"])
def test_slopes_are_compared_only_on_an_interval(domain):
    with pytest.raises(Rejected):
        extrema.stretches(Context(), core(term(f"Min(x**2, x, {domain})")), x, [TWO])


@pytest.mark.parametrize("text", ["ArgMin(x, x, (x >= 0) > 0)", "ArgMin(x + 0*sqrt(x), x)"])
def test_a_slope_need_not_vanish_at_the_edge_of_the_domain(text):
    place = term(text)
    with pytest.raises(Rejected):
        extrema.stationary(Context().about(place), place, (x,))


@pytest.mark.parametrize(("name", "op"), [("Min", "≤"), ("Max", "≥")])
def test_an_extreme_bounds_its_body_on_the_right_side(name, op):
    best = term(f"{name}(f(x), x)")
    assert extrema.optimal(Context().about(best), best, (x,), [ONE]).statement.op == op


def test_a_minimiser_is_put_into_the_body_before_it_is_compared():
    best = term("ArgMin(f(x), x)")
    found = extrema.optimal(Context().about(best), best, (x,), [ONE])
    assert found.statement.left == Apply(term("f"), (best,))


@pytest.mark.parametrize(
    ("start", "end", "bounds"), [("2", "1", ["x > 1", "x < 2", "x > 0"]), ("a", "b", [])]
)
def test_a_point_lies_between_the_ends_whichever_is_first(start, end, bounds):
    inside = integrals.between(Context(), x, term(start), term(end))
    assert list(map(str, inside.hypotheses)) == bounds


def test_the_table_of_integrals_starts_at_zero():
    parts, integral = [Part(ONE, "gamma", (ONE, ONE, ONE))], term("Int(exp(-x), x, 1, oo)")
    inside = integrals.between(Context(), x, ZERO, INFINITY)
    same = Relation(integral.body, "=", standard.combination(standard.INTEGRALS, parts, x))
    with pytest.raises(Rejected, match="starts at 0"):
        integrals.standard(Context(), integral, x, parts, rules.combine(inside, same))


def test_parts_that_hold_in_every_row_are_not_joined():
    parts = [statement(f"Int(abs(i), x, {ends}) == i") for ends in ("0, 1", "1, 2")]
    context = Context(parts)
    with pytest.raises(Rejected, match="needs a value"):
        integrals.adjacent(context, *(rules.assumption(context, part) for part in parts))


def test_an_unknown_function_does_not_narrow_a_domain():
    found = extrema.domain(Context(), core(term("Min(ln(f(t)) + ln(t) + ln(a), t)")), (x,))
    assert list(map(str, found)) == ["x > 0"]

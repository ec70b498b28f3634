"""Each side condition of the rules of analysis, with a use that only that condition stops."""

from dataclasses import replace

import pytest

from derive.kernel import (
    Context,
    Rejected,
    extrema,
    integrals,
    judge,
    nearing,
    premises,
    rules,
    series,
)
from derive.kernel.analysis import at
from derive.kernel.standard import INTEGRALS, SERIES, Part, combination
from derive.search import prove
from derive.search.pinned import solution
from derive.terms import (
    INFINITY,
    ONE,
    ZERO,
    Matrix,
    Relation,
    add,
    call,
    number,
    shape,
    sub,
    substitute,
)
from derive.terms.analysis import renamed
from tests.calculus.writing import split, statement, term

x, k, N = map(term, "xkN")
TRIVIAL = rules.combine(Context(), statement("1 == 1"))


def given(text="", about=""):
    return Context(split(f"{text} ⊢ 1 == 1")[0]).about(*map(term, filter(None, about.split(";"))))


def shown(context, claim):
    """A theorem for the claim, which assumes what the claim needs in order to be defined."""
    return prove(claim, context)


def fundamental(text, antiderivative, context=None, slope=None, marks=()):
    context, integral = context or Context(), term(text)
    claim = Relation(at(integral, x), "=", integrals.derivative(term(antiderivative), x))
    inside = Context() if x in context.names else integrals.between(context, x, *integral.outer)
    slope = slope or shown(inside, claim)
    return integrals.fundamental(context, integral, x, term(antiderivative), slope, marks)


def swap(text):
    return integrals.interchange(Context(), term(text))


def parts_of(*rows):
    return [Part(term(c), name, tuple(map(term, values))) for c, name, *values in rows]


def standard_integral(text, *rows, same=None):
    integral, parts = term(text), parts_of(*rows)
    claim = Relation(at(integral, x), "=", combination(INTEGRALS, parts, x))
    same = same or shown(integrals.between(Context(), x, *integral.outer), claim)
    return integrals.standard(Context(), integral, x, parts, same)


def standard_series(text, *rows, skipped=0, same=None, context=None):
    context, parts = context or Context(), parts_of(*rows)
    inside, body = series.any_row(context, term(text), k, N)
    claim = Relation(body, "=", combination(SERIES, parts, add(k, number(skipped))))
    return series.standard(
        context, term(text), (k, N), parts, skipped, same or shown(inside, claim)
    )


def telescope(text, partial, step=None):
    inside, body = series.any_row(Context(), term(text), k, N)
    change = sub(substitute(term(partial), {k: term("k + 1")}), term(partial))
    step = step or shown(inside, Relation(body, "=", change))
    return series.telescope(Context(), term(text), (k, N), term(partial), step)


def limit(text, context=None, simpler=None, nearby=""):
    relations = split(f"{nearby} ⊢ 1 == 1")[0]
    theorem = simpler and shown(Context(relations), statement(simpler))
    return nearing.limit(context or Context(), term(text), x, theorem, relations)


def adjacent(first, second, context=None):
    context = context or Context()
    return integrals.adjacent(context, *(shown(context, statement(t)) for t in (first, second)))


def attained(text, value, strict=False, best=None, context=None, letter=x):
    context = context or Context()
    core = context.unfold(term(text) if isinstance(text, str) else text)
    best = best or shown(*extrema.elsewhere(context, core, (letter,), [term(value)], strict))
    return extrema.attained(context, core, (letter,), [term(value)], best)


def turning(text, points, ops, best=0, slopes=None):
    core, points = Context().unfold(term(text)), [term(p) for p in points.split(",")]
    claims = [Relation(integrals.derivative(at(core, x), x), op, ZERO) for op in ops]
    pairs = zip(extrema.stretches(Context(), core, x, points), claims, strict=False)
    slopes = slopes or [_slope(*pair) for pair in pairs]
    return extrema.turning(Context(), core, x, points, best, slopes)


def _slope(inside, claim):
    try:
        return rules.absurd(inside, claim, rules.assumption(inside, inside.hypotheses[-1]))
    except Rejected:
        return shown(inside, claim)


def stationary(text, assumed=True):
    return extrema.stationary(given(about=text * assumed), term(text), (x,))


def monotone(first, second, c="1", d="0", name="itself", assumed=True, same=None):
    context = given(about=f"{first};{second}" * assumed)
    one, two = (context.unfold(term(text)) for text in (first, second))
    scaled = term(f"({c})*Z + ({d})")
    scaled = substitute(scaled, {term("Z"): renamed(two, (x,)).body})
    claim = Relation(extrema.RISING[name](renamed(one, (x,)).body), "=", scaled)
    how = name, term(c), term(d)
    return extrema.monotone(context, (one, two), (x,), how, same or shown(Context(), claim))


def tends(text):
    return nearing.tends(Context(), Context().unfold(term(text)), x, INFINITY, 1)


def in_rows(text):
    theorem = prove(statement(text))
    return theorem.context, theorem


def entry(text, place):
    return replace(term(text), outer=(number(place),))


def lone(text):
    inside, claim = extrema.elsewhere(Context(), Context().unfold(term(text)), (x,), [ZERO], True)
    return attained(
        text, "0", best=rules.absurd(inside, claim, rules.assumption(inside, inside.hypotheses[-1]))
    )


def entries(text):
    same = prove(statement("f(x, k) == 1*f(x, k) + 0"))
    pair, how = (entry(text, 1), entry(text, 2)), ("itself", ONE, ZERO)
    return extrema.monotone(given(about=text), pair, (x, k), how, same)


def shared(*terms):
    context = Context().about(*terms)
    one, two = (context.unfold(replace(t, outer=(ONE,) * bool(shape(t)))) for t in terms)
    return extrema.shared(context, one, two, (x,))


def witness(text, solve):
    return judge.witness(given(about=text), {}, solve)


ALLOWED = {
    "∫₀¹ 2 x dx = 1": lambda: fundamental("Int(2*x, x, 0, 1)", "x**2"),
    "∫₀¹ 1/x dx diverges": lambda: fundamental("Int(1/x, x, 0, 1)", "ln(x)"),
    "∫₀¹ 1 dx = 1": lambda: fundamental("Int(1, x, 0, 1)", "x + (x > 0)"),  # it jumps at the end
    "∫₋₁⁻² 1/x² dx = −1/2": lambda: fundamental("Int(1/x**2, x, -1, -2)", "-1/x"),
    "∫₀^∞ x exp(−x) dx = 1": lambda: standard_integral(
        "Int(x*exp(-x), x, 0, oo)", ("1", "gamma", "2", "1", "1")
    ),
    "Σₖ₌₀^∞ (1/2)^k = 2": lambda: standard_series(
        "Ser((1/2)**k, k, 0)", ("1", "geometric", "1/2", "0")
    ),
    "Σₖ₌₀^∞ 2^k diverges": lambda: standard_series("Ser(2**k, k, 0)", ("1", "geometric", "2", "0")),
    "Σₖ₌₀^∞ 1 diverges": lambda: telescope("Ser(1, k, 0)", "k"),
    "lim_{x → 0}|x|/x does not exist": lambda: limit("Lim(abs(x)/x, x, 0)"),
    "min_x x² ≤ 1²": lambda: extrema.optimal(
        given(about="Min(x**2, x)"), term("Min(x**2, x)"), (x,), [ONE]
    ),
    "min_x x² = 0": lambda: attained("Min(x**2, x)", "0"),
    "arg min_x x² = 0": lambda: turning("ArgMin(x**2, x)", "0", "<>"),
    "arg min_x x² = arg max_x(−x²)": lambda: monotone("ArgMin(x**2, x)", "ArgMax(-x**2, x)", "-1"),
}


@pytest.mark.parametrize("expected", ALLOWED)
def test_a_right_use_is_allowed(expected):
    assert str(ALLOWED[expected]()).replace(" ", "") == expected.replace(" ", "")


VECTOR = Matrix(term("y"), number(2), ONE)
REFUSED = {
    "a wrong antiderivative": lambda: fundamental("Int(x, x, 0, 1)", "x", slope=TRIVIAL),
    "a pole inside": lambda: fundamental("Int(1/x**2, x, -1, 1)", "-1/x"),
    "a jump inside": lambda: fundamental("Int(1, x, -1, 1)", "x + (x > 0)"),
    "a pole that may be inside": lambda: fundamental("Int(1/x**2, x, a, 1)", "-1/x"),
    "a pole that may be an end": lambda: fundamental(
        "Int(1/x**2, x, a, b)", "-1/x", given("a >= 0; b > 0")
    ),
    "a pole on the other side of a mark": lambda: fundamental(
        "Int(1/(x - 1)**2, x, 0, 2)", "-1/(x - 1)", marks=[ONE]
    ),
    "a variable that is known": lambda: fundamental("Int(x, x, 0, 1)", "x**2/2", given("x == 1")),
    "a variable that is a constant of the body": lambda: fundamental("Int(t*x, t, 0, 1)", "x**3/3"),
    "a mark that moves": lambda: integrals.between(Context(), x, ZERO, ONE, [term("x + 1")]),
    "a mark with no value": lambda: integrals.between(Context(), x, ZERO, ONE, [term("ln(a)")]),
    "a term of another kind": lambda: integrals.fundamental(
        Context(), term("Lim(x, x, 0)"), x, x, TRIVIAL
    ),
    "another body than the table's": lambda: standard_integral(
        "Int(x, x, 0, oo)", ("1", "gamma", "1", "1", "1"), same=TRIVIAL
    ),
    "another start than the table's": lambda: standard_integral(
        "Int(exp(-x), x, 1, oo)", ("1", "gamma", "1", "1", "1")
    ),
    "another end than the table's": lambda: standard_integral(
        "Int(exp(-x), x, 0, 1)", ("1", "gamma", "1", "1", "1")
    ),
    "a coefficient that varies": lambda: standard_integral(
        "Int(x*exp(-x), x, 0, oo)", ("x", "gamma", "1", "1", "1")
    ),
    "parts that diverge and cancel": lambda: standard_integral(
        "Int(0, x, 0, oo)", ("1", "gamma", "1", "0", "1"), ("-1", "gamma", "1", "0", "1")
    ),
    "none of a part that diverges": lambda: standard_integral(
        "Int(0, x, 0, oo)", ("0", "gamma", "1", "0", "1")
    ),
    "a row that is not sharp": lambda: standard_integral(
        "Int(sin(-x)/x, x, 0, oo)", ("1", "Dirichlet", "-1")
    ),
    "a rate of unknown sign": lambda: standard_integral(
        "Int(exp(-a*x), x, 0, oo)", ("1", "gamma", "1", "a", "1")
    ),
    "a power that Planck lacks": lambda: INTEGRALS["Planck"](x, ONE, number(3)),
    "an order that is no whole numeral": lambda: SERIES["geometric"](k, x, term("1/2")),
    "intervals that do not meet": lambda: adjacent(
        "Int(x, x, 0, 1) == 1/2", "Int(x, x, 2, 4) == 6"
    ),
    "bodies that differ": lambda: adjacent("Int(x, x, 0, 1) == 1/2", "Int(1, x, 1, 2) == 1"),
    "a triangle for a rectangle": lambda: swap("Int(Int(f(x, y), y, 0, x), x, 0, 1)"),
    "an end that the other variable captures": lambda: swap("Int(Int(f(x, y), y, 0, 1), x, 0, y)"),
    "a strip for a rectangle": lambda: swap("Int(Int(f(x, y), y, 0, oo), x, 0, 1)"),
    "a pole in the rectangle": lambda: swap("Int(Int((x - y)/(x + y)**3, y, 0, 1), x, 0, 1)"),
    "one variable twice": lambda: swap("Int(Int(f(x), x, 0, 1), x, 0, 2)"),
    "a bound for a value": lambda: adjacent("Int(x, x, 0, 1) < 5", "Int(x, x, 1, 3) == 4"),
    "other rows than the table's": lambda: standard_series(
        "Ser(k, k, 0)", ("1", "geometric", "1/2", "0"), same=TRIVIAL
    ),
    "a weight that varies": lambda: standard_series(
        "Ser(k*(1/2)**k, k, 0)", ("k", "geometric", "1/2", "0")
    ),
    "rows before the table's first": lambda: standard_series(
        "Ser((1/2)**(k - 1), k, 0)", ("1", "geometric", "1/2", "0"), skipped=-1
    ),
    "a finite sum for a series": lambda: standard_series(
        "Sum((1/2)**k, k, 0, n)", ("1", "geometric", "1/2", "0"), context=given(about="y[n]")
    ),
    "a binomial sum that stops short": lambda: standard_series(
        "Sum(binom(5, k), k, 0, 3)", ("1", "binomial", "1", "1", "5", "0")
    ),
    "a binomial sum with no rows": lambda: standard_series(
        "Sum(binom(-1, k), k, 0, -1)", ("1", "binomial", "1", "1", "-1", "0")
    ),
    "a row letter that is known": lambda: series.any_row(
        given("N == 1"), term("Ser(k, k, 0)"), k, N
    ),
    "a first row that is not whole": lambda: series.any_row(Context(), term("Ser(k, k, a)"), k, N),
    "wrong partial sums": lambda: telescope("Ser(1, k, 0)", "0*k", TRIVIAL),
    "partial sums that know the last row": lambda: telescope("Ser(0, k, 0)", "N"),
    "a limit's variable that is known": lambda: limit("Lim(x, x, 0)", given("x == 1")),
    "a side that is none": lambda: limit("Lim(x, x, 0, 2)"),
    "a body that is nowhere defined": lambda: limit("Lim(ln(-x**2), x, 0)"),
    "a body that divides by zero": lambda: limit("Lim((x - x)/(x - x), x, 0)"),
    "a constant that may be undefined": lambda: limit("Lim(cases(x*ln(a), x > 0, 0), x, 0)"),
    "a leading term that may vanish": lambda: limit("Lim(a*x/(1 + a*x), x, oo)"),
    "a rate that may have either sign": lambda: limit("Lim(exp(a*x), x, oo)"),
    "two rates that may be in either order": lambda: limit(
        "Lim(exp(a*x)/(exp(a*x) + exp(b*x)), x, oo)", given("a > 0; b > 0")
    ),
    "sides that may agree": lambda: limit("Lim(a*abs(x)/x, x, 0)"),
    "a wave": lambda: limit("Lim(sin(x), x, oo)"),
    "a wave in an exponent": lambda: limit("Lim(exp(x**2 + x*sin(x))/exp(x**2)/x**9, x, oo)"),
    "a double logarithm": lambda: limit("Lim(ln(ln(x)), x, oo)"),
    "a double exponential": lambda: limit("Lim(exp(exp(x)), x, oo)"),
    "a slow decay": lambda: limit("Lim(x*exp(-ln(x)**a), x, oo)", given("a > 0; a < 1")),
    "an unknown function far out": lambda: limit("Lim(f(x), x, oo)"),
    "two arguments that vary": lambda: limit("Lim(f(x, x + 1), x, 0)"),
    "an argument that is undefined": lambda: limit("Lim(f(x, ln(a)), x, 0)"),
    "an arcsine at its edge": lambda: limit("Lim(arcsin(a + x), x, 0)"),
    "a real power of a negative number": lambda: limit("Lim((x - 1/2)**(1/x), x, 0, 1)"),
    "a real power of zero": lambda: limit("Lim((x - x)**x, x, 0, 1)"),
    "a factorial that does not grow": lambda: tends("fact(x - x + 3)/x"),
    "a factorial of what is not whole": lambda: tends("1/fact(x + a)"),
    "a negative power of zero": lambda: tends("(x - x)**(-x)"),
    "a term with no value": lambda: premises.evaluated(
        Context(), term("Int(ln(a), x, 0, 1)"), ZERO, ""
    ),
    "a value that is undefined": lambda: premises.evaluated(Context(), ONE, term("a/a"), ""),
    "the existence of one in every row": lambda: premises.existence(
        *in_rows("Int(x, x, 0, y[i]) == y[i]**2/2")
    ),
    "parts in every row": lambda: adjacent(
        "Int(y[i], x, 0, 1) == y[i]", "Int(y[i], x, 1, 2) == y[i]", given(about="y[n]")
    ),
    "a relation nearby in every row": lambda: limit(
        "Lim(x, x, oo)", given(about="y[n]"), nearby="x > y[i]"
    ),
    "an order that is a name": lambda: SERIES["geometric"](k, x, N),
    "a negative order": lambda: SERIES["geometric"](k, x, term("-1")),
    "a bound that may be undefined": lambda: extrema.require_evident(
        Context(), statement("a/a > 0")
    ),
    "an entry that a point lacks": lambda: attained(entry("ArgMin(x**2, x)", 2), "0", strict=True),
    "a lone point where the body may be undefined": lambda: lone("ArgMin(ln(f(x)), x, x == 0)"),
    "a slope that runs on downwards": lambda: turning("ArgMin(-x, x)", "0", "<<"),
    "a value for the first minimiser": lambda: monotone("Min(f(x), x)", "ArgMin(f(x), x)"),
    "a value for the second minimiser": lambda: monotone("ArgMin(f(x), x)", "Min(f(x), x)"),
    "two entries of one minimiser": lambda: entries("ArgMin(f(x, k), x, k)"),
    "a vector for a number": lambda: shared(
        term("ArgMin(1, y)"), term("ArgMin(1, y)").rebuilt([call("norm", VECTOR)])
    ),
    "a sum that may be undefined": lambda: limit(
        "Lim(Sum((x - y[i])/(x - y[i])/(i - 1)*(i - 1), i, 1, x), x, oo)"
    ),
    "a sum that stays": lambda: limit("Lim(Sum(exp(x*y[i]), i, 1, n), x, 0)", given(about="y[n]")),
    "a simpler body that is another": lambda: limit("Lim(x + 1, x, 0)", simpler="x == x"),
    "a simpler body that holds elsewhere": lambda: limit(
        "Lim(x > 1, x, 0)", simpler="(x > 1) == 1", nearby="x > 1"
    ),
    "a relation nearby that may be undefined": lambda: premises.supposing(
        Context(), statement("ln(x) > 0")
    ),
    "a relation nearby that makes a count": lambda: premises.supposing(
        given("whole(n)"), statement("y[n] > 0")
    ),
    "the existence of what is no integral": lambda: premises.existence(Context(), TRIVIAL),
    "a minimum outside the domain": lambda: attained("Min(x**2, x, x > 1)", "0"),
    "a minimum over nothing": lambda: attained("Min(x**2, x, a > 0)", "0"),
    "a minimum that is not shown": lambda: attained("Min(x**2, x)", "1", best=TRIVIAL),
    "a minimum at a point that moves": lambda: attained("Min(t, t)", "x"),
    "a minimum at a point with no value": lambda: attained(
        "Min(0*x, x)", "1/a", best=shown(Context(), statement("0 >= 0"))
    ),
    "a minimum over a letter that is known": lambda: attained(
        "Min(t, t)", "1", context=given("x == 1")
    ),
    "a minimiser that may have rivals": lambda: attained("ArgMin(0*x, x)", "1"),
    "a number for a vector": lambda: at(term("Min(Z, y)").rebuilt([VECTOR]), ONE),
    "a slope that is not shown": lambda: turning(
        "ArgMin(x, x)",
        "0",
        "<>",
        slopes=[shown(Context(), statement(t)) for t in ("0 < 1", "1 > 0")],
    ),
    "a slope that may vanish": lambda: turning("ArgMin(x + abs(x), x)", "0", "≤>"),
    "a slope that runs on": lambda: turning("ArgMin(x, x)", "0", ">>"),
    "a turn outside the domain": lambda: turning("ArgMin(x**2, x, x > 0)", "0", "<>"),
    "a best point that is none": lambda: turning("ArgMin(x**2, x)", "0", "<>", best=5),
    "turns out of order": lambda: turning("ArgMin(x**2, x)", "0, 0", "<<>", best=1),
    "a better rival": lambda: turning("ArgMin(x**2 - 2*abs(x), x)", "-1, 0, 1", "<><>"),
    "a jump at the turn": lambda: turning("ArgMin(x**2 + (x == 0), x)", "0", "<>"),
    "a gap in the domain": lambda: turning("ArgMin(x**2, x, x != 1)", "0", "<>"),
    "a minimiser that may not exist": lambda: stationary("ArgMin(x, x)", assumed=False),
    "a value for a minimiser": lambda: stationary("Min(x**2 + 1, x)"),
    "a minimiser that may be at an edge": lambda: stationary("ArgMin(x, x, x >= 0)"),
    "a domain with no inside": lambda: stationary("ArgMin(x, x, x == 1)"),
    "a minimiser that may be at a corner": lambda: stationary("ArgMin(abs(x) + x/2, x)"),
    "a bound from outside the domain": lambda: extrema.optimal(
        given(about="Min(x, x, x >= 0)"), term("Min(x, x, x >= 0)"), (x,), [term("-1")]
    ),
    "a bound from what may not exist": lambda: extrema.optimal(
        Context(), term("Min(x, x)"), (x,), [ZERO]
    ),
    "bodies that are not shown alike": lambda: monotone(
        "ArgMin(x**2, x)", "ArgMin((x - 1)**2, x)", same=TRIVIAL
    ),
    "least for greatest": lambda: monotone("ArgMin(f(x), x)", "ArgMax(f(x), x)"),
    "a scale of unknown sign": lambda: monotone("ArgMin(a*f(x), x)", "ArgMin(f(x), x)", "a"),
    "a shift that varies": lambda: monotone("ArgMin(f(x) + x, x)", "ArgMin(f(x), x)", d="x"),
    "domains that differ": lambda: monotone("ArgMin(f(x), x)", "ArgMin(f(x), x, x > 0)"),
    "domains that differ the other way": lambda: monotone(
        "ArgMin(f(x), x, x > 0)", "ArgMin(f(x), x)"
    ),
    "values for minimisers": lambda: monotone("Min(f(x) + 1, x)", "Min(f(x), x)", d="1"),
    "minimisers that may not exist": lambda: monotone(
        "ArgMin(x, x)", "ArgMin(x + 1, x)", d="-1", assumed=False
    ),
    "the square of what may be negative": lambda: monotone(
        "ArgMin(f(x), x)", "ArgMin(f(x)**2, x)", name="square"
    ),
    "a value that assumes its own existence": lambda: witness(
        "Int(1/x - 1/x, x, 0, oo)", lambda t: prove(Relation(t, "=", ZERO))
    ),
    "a value for another term": lambda: witness(
        "Int(1/x, x, 0, oo)", lambda _: solution(term("Int(exp(-x), x, 0, oo)"))
    ),
    "a value that the point gives": lambda: judge.witness(
        Context(), {term("Int(1/x, x, 0, 1)"): ONE}
    ),
    "quadrature across a pole": lambda: witness("Int(1/(3*x - 1), x, 0, 1)", None),
    "quadrature where the body is undefined": lambda: witness(
        "Int(sqrt(x**2 - 1/4), x, -1, 1)", None
    ),
    "a constant that is later defined": lambda: given("c is x").use(
        prove(statement("Int(c, x, 0, 1) == c"))
    ),
}


@pytest.mark.parametrize("use", REFUSED)
def test_a_wrong_use_is_refused(use):
    with pytest.raises(Rejected):
        REFUSED[use]()

"""What terms mean, and where they are defined."""

import pytest

from derive.kernel import Context, Rejected, rules
from derive.kernel.domain import is_whole
from derive.terms import (
    ONE,
    TWO,
    ZERO,
    Add,
    Apply,
    At,
    Data,
    Definition,
    Derivative,
    Entry,
    Mean,
    Mul,
    Neg,
    Pow,
    Product,
    Range,
    Relation,
    Sum,
    Sym,
    call,
    number,
    with_index,
)
from tests.kernel.writing import givens, relation, table, term

a, b, g, i, j, k, n, x = map(Sym, "abgijknx")
FIRST = Entry(x, (ONE,))


def parts(line):
    """The context and the term of `givens ⊢ term`."""
    given, _, latex = line.rpartition("⊢")
    return Context(givens(given)), term(latex, given)


# A term, a given that is too weak to make it defined, and one that is enough.
DOMAINS = table(r"""
    \frac{1}{a}                                 & a \ge 0       & a < 0
    \frac{a}{0}                                 &               & 0 \ne 0
    1 + \frac{1}{a}                             & a \le 0       & a > 0
    \ln a                                       & a \ge 0       & a > 0
    \ln a                                       & a \ne 0       & a > 1
    \log_a 2                                    & a > 0         & a > 1
    \arcsin a                                   & a^2 \ne 1     & a^2 \le 1
    \tan a                                      &               & \cos a > 0
    \sqrt{a}                                    & a \ne 0       & a \ge 0
    \sqrt[4]{a}                                 & a \ne 0       & a \ge 0
    a^{-1/2}                                    & a \ge 0       & a > 0
    a^{-1/2}                                    & a \ne 0       & a > 0
    a^b                                         & a \ge 0       & a > 0
    a^b                                         & a \ne 0       & a > 0
    a^{-2}                                      & a \ge 0       & a < 0
    a^{n-2} \sum x_i                            &               & a \ne 0
    a^{n-2} \sum x_i                            &               & n \ge 2
    a^{n/2} \sum x_i                            & a \ne 0       & a > 0
    a^{n^{-1}} \sum x_i                         & a \ne 0       & a > 0
    a^{n^{0.5}} \sum x_i                        & a \ne 0       & a > 0
    a^{b^2}                                     & a \ne 0       & a > 0
    a^{b + 1}                                   & a \ne 0       & a > 0
    \sum_{i=3}^n x_i                            &               & n \ge 2
    \sum_{i=n}^1 x_i                            &               & n \le 2
    \sum_{i=1}^n \frac{1}{x_i}                  & x_1 > 0       & x_i > 0
    \sum_{i=1}^n \frac{x_i}{a}                  &               & a > 0
    \sum_{i=2-n}^0 \sum_{j=1}^i 1               & n \le 3       & n \le 2
    \frac{d}{da}|a|                             & a \ge 0       & a < 0
    \frac{d}{da}\sqrt{a}                        & a \ge 0       & a > 0
    \frac{d}{da}\ln a                           & a \ne 0       & a > 0
    \frac{d}{da}\operatorname{sgn}(a)           & a \ge 0       & a > 0
    \frac{\partial^2}{\partial b \partial a}|a| & a \ge 0       & a < 0
    \frac{\partial^2}{\partial a \partial b}|a| & a \ge 0       & a < 0
    \frac{d}{d\sigma^2}(2\sigma)                &               & \sigma > 0
    S := 1/a ⊢ S                                &               & a > 0
    r_i := \ln x_i ⊢ \sum r_i                   & x_i \ge 0     & x_i > 0
    g(a) := \ln a ⊢ g'(b)                       & b \ne 0       & b > 0
    g(a) := 1 + b + 0a ⊢ g'(1/c)                &               & c > 0
    g(c) := \frac{d}{db}(b + a^c) ⊢ g(1/2)      & a \ne 0       & a > 0
    \sum_{i=2}^n \frac{x_i}{a}                  & a \ne 0 ∀ i=2..n & a > 0
    g(n) := a^n ⊢ g(b) \sum x_i                 & a \ne 0       & a > 0
""")


@pytest.mark.parametrize("line", DOMAINS)
def test_a_term_is_defined_only_under_its_conditions(line):
    written, weak, enough = line.split("&")
    context, written = parts(written)
    context = context.about(term(r"\sum x_i"))
    with pytest.raises(Rejected, match="defined only if"):
        context.given(*givens(weak)).require_defined(written)
    context.given(*givens(enough)).require_defined(written)
    context.about(written).require_defined(written)


def test_an_index_that_hides_a_count_is_not_positive():
    hiding = with_index(term(r"\sum_{k=-2}^0 \sum_{j=1}^k 1"), Sym("n"))
    with pytest.raises(Rejected, match="defined only if"):
        Context().about(term(r"\sum x_i")).require_defined(hiding)


@pytest.mark.parametrize(("latex", "listed"), [
    (r"\frac{a}{2} + a^2 + \sqrt{2}", []), (r"\frac{d}{da}a^0", []), (r"n! \sum_{i=0}^n x_i", []),
    (r"\bar{x}", ["n ≠ 0"]),
])  # fmt: skip
def test_no_condition_is_listed_that_says_nothing(latex, listed):
    assert [str(c) for c in Context().conditions_of(term(latex))] == listed


def test_the_sign_function_and_odd_roots_are_defined_everywhere():
    Context().require_defined(term(r"\operatorname{sgn}(a) + \sqrt[3]{a}"))


def test_rows_are_counted_from_one_and_factors_from_zero():
    context = Context().about(term(r"j! + \sum x_i"))
    assert context.counts == {n}
    assert list(map(str, context.written_conditions)) == ["j ∈ ℤ", "j ≥ 0"]


def test_a_root_of_a_count_is_not_whole():
    assert is_whole(term("n^2"), {n}) and not is_whole(term("n^{0.5}"), {n})


@pytest.mark.parametrize("written", [Sum(Range(i, ONE, FIRST), i), Entry(g, (FIRST,))])
def test_an_entry_that_counts_rows_has_to_be_whole(written):
    assert not Context().about(written).counts
    Context(givens("x = (3, 1/2)")).require_defined(written)
    with pytest.raises(Rejected, match="defined only if"):
        Context(givens("x = (1/2, 3)")).require_defined(written)


def test_a_size_that_is_whole_only_by_a_condition_is_no_exponent():
    """With a = 2 the product has one factor, though its size a/2 has no whole part."""
    statement = Relation(Product(Range(i, ONE, FIRST), b), "=", ONE)
    context = Context(givens("x = (a/2, 1) ; a > 0 ; b < 0")).about(statement)
    with pytest.raises(Rejected):
        rules.combine(context, statement)


def test_a_step_has_no_derivative_where_its_argument_jumps():
    step = call("delta", call("delta", a, ZERO), ZERO)
    with pytest.raises(Rejected):
        Context(givens("a = 0")).require_defined(Derivative(step, (a,)))


def test_a_decimal_on_the_left_also_sets_the_digits():
    assert rules.evaluate(Context(), relation(r"3.14 \approx \pi"))


HALF = term("1/2")
X_AT_I, ROWS = Entry(x, (i,)), Range(i, ONE, n)
COLUMN, FUNCTION = Definition(Entry(g, (i,)), i), Definition(Apply(g, (a,)), a)


@pytest.mark.parametrize(("given", "written", "cause"), [
    ([], Entry(x, (HALF,)), "not a whole number"),
    ([], Sum(Range(i, HALF, n), i), "not a whole number"),
    ([], Sum(Range(i, ONE, HALF), i), "not a whole number"),
    ([COLUMN], Entry(g, (HALF,)), "not a whole number"),
    ([], Sum(Range(i, ONE, Entry(x, (HALF,))), i), "not a whole number"),
    ([], Sum(Range(i, ONE, Mul((HALF, X_AT_I))), i), "not a whole number"),
    ([], Derivative(Neg(FIRST), (Entry(x, (HALF,)),)), "not a whole number"),
    ([COLUMN], g, "does not fit"),
    ([COLUMN], Apply(g, (ONE,)), "does not fit"),
    ([FUNCTION], Apply(g, (a, b)), "does not fit"),
    ([Definition(Entry(g, (i, i)), i)], Entry(g, (ONE, TWO)), "does not fit"),
    ([], Derivative(b, (a,)), "nothing says how"),
    ([], Derivative(Pow(b, TWO), (a,)), "nothing says how"),
    ([], Derivative(Entry(b, (i,)), (X_AT_I,)), "nothing says how"),
    (givens("x = (a, 2a)"), Derivative(Sum(ROWS, X_AT_I), (a,)), "cannot vary"),
    ([*givens("y = (a, 1)"), Data(x, (Entry(Sym("y"), (ONE,)),))], Derivative(Neg(FIRST), (a,)),
     "cannot vary"),
    ([], Derivative(Sum(ROWS, X_AT_I), (n,)), "no derivative"),
    ([], Derivative(Neg(X_AT_I), (i,)), "counts rows"),
    ([], Derivative(Neg(X_AT_I), (x,)), "is a column"),
    ([], Derivative(Neg(X_AT_I), (Entry(x, (i, j)),)), "is a column"),
    ([], Derivative(Neg(a), (Pow(a, number(3)),)), "cannot differentiate"),
    ([], Sym("#", "0"), "is kept for"),
    ([], relation(r"a \approx b"), "decimal number"),
    ([], relation(r"a \approx 2 \cdot 10^b"), "decimal number"),
    ([], relation(r"a \approx 2 \cdot 3^2"), "decimal number"),
    ([], relation(r"a \approx b \cdot 10^2"), "decimal number"),
])  # fmt: skip
def test_a_term_with_no_meaning_is_rejected(given, written, cause):
    with pytest.raises(Rejected, match=cause):
        Context(given).about(written).require_defined(written)
        Context(given).meaning.relation(written)


G_AT_I, ONCE = Entry(g, (i,)), Range(i, ONE, ONE)
PRODUCT, TIED = Mul((k, i)), givens(r"a := 2b ; g(a, b) := a \cdot b")


@pytest.mark.parametrize(("given", "left", "right"), [
    # An index is not the scalar of the same letter in a definition, a limit or an argument.
    ([Definition(a, i)], Sum(Range(i, ONE, TWO), a), Add((i, i))),
    ([Definition(i, number(5))], Sum(Range(i, ONE, TWO), i), number(3)),
    ([], Sum(Range(n, ONE, n), ONE), n),
    ([], At(Sum(Range(i, ONE, TWO), a), (a,), (i,)), Add((i, i))),
    ([Definition(Entry(g, (i,)), Sum(Range(j, ONE, TWO), i))], Entry(g, (j,)), Add((j, j))),
    ([Definition(Entry(g, (i,)), Derivative(PRODUCT, (k,)))], Entry(g, (k,)), k),
    ([], Derivative(Add((x, Entry(x, (ONE,)))), (Entry(x, (ONE,)),)), ONE),
    # Renaming an index leaves alone what a point does to a definition.
    ([Definition(a, PRODUCT)], Sum(ONCE, At(Mul((i, a)), (j,), (TWO,))), PRODUCT),
    ([Definition(a, PRODUCT)], Sum(ONCE, Sum(Range(j, ONE, ONE), At(Mul((i, j, a)), (k,), (TWO,)))),
     Add((i, i))),
    # A function's own parameters vary alone, whatever else they stand for.
    (TIED, Derivative(g, (b,)), a),
    (TIED, Derivative(Apply(g, (a, b)), (b,)), a),
    (TIED, Derivative(Apply(g, (b, a)), (b,)), Add((a, a))),
    (givens(r"a := 2x ; g(a, b) := a \cdot b"), Derivative(g, (x,)), Add((b, b))),
    (givens(r"a := 2x ; g(a) := a \cdot x"), Derivative(g, (x,)), a),
    (givens(r"a := 2b ; g(a, b) := a^2"), Derivative(g, (b,)), ZERO),
    ([COLUMN, Definition(i, k)], Derivative(Entry(g, (i,)), (k,)), ONE),
    ([Definition(G_AT_I, PRODUCT), Definition(i, k)], Derivative(G_AT_I, (k,)), Add((k, k))),
    ([], Mean(Range(i, ZERO, TWO), i), ONE),
    (givens("x = (1, 2) ; y = (a, a)"), Derivative(Mul((a, Entry(x, (TWO,)))), (a,)), TWO),
])  # fmt: skip
def test_a_term_means_what_it_says(given, left, right):
    statement = Relation(left, "=", right)
    assert rules.combine(Context(given).about(statement), statement)

"""What has no single reading is refused, with the place and what to write."""

import random
from contextlib import suppress

import pytest

from derive.reading import Unreadable, read_problem, read_term
from tests.reading.fuzz import SEEDS, mutated, read

# The formula, with ‸ at the place of the trouble, and a part of the message.
REFUSED = {
    "1/2‸x": "a/(2b)",
    "a/b‸(c + 1)": "slash",
    r"1/\sum x_i ‸\sum y_i": "slash",
    r"a/‸\sum x_i \cdot b": "where it ends",
    r"‸2\frac{1}{2}": "mixed number",
    "x‸2": "before this number",
    "‸2e-3": r"\times",
    r"‸9.8\,\mathrm{m}": "unit",
    "2‸{a + b}": "braces do not print",
    r"\ln‸{x} y": "braces do not print",
    "‸√2π": "root",
    "a + ‸(b": "not closed",
    "a + b‸)": "never opened",
    "a +‸": "missing",
    "x^2^‸3": "second script",
    r"a ‸\pm b": "on its own",
    r"a + ‸\foo": r"\foo",
    "5 ‸% of it": "comment",
    r"a \quad ‸\text{(OLS)}": "remark",
    r"a ‸\text{ or } b": "a relation",
    "a ‸mod b": "words",
    "‸alpha": r"\alpha",
    "‸xbar": r"\bar{x}",
    "‸(a b)'": "transpose",
    r"‸\nabla J": "derivative",
    r"‸\sum x_i y_j": "i or j",
    r"‸\sum p q": "column or a constant",
    r"\sum x_i + \sum ‸x_{2i}": "two readings",
    r"x_1 + x_3 + ‸\dots + x_n": "count up by one",
    r"1 + 2 + ‸\dots + 2^n": "count up by one",
    r"\frac{d}{dx} ‸(x^2) \sin x": "differentiated too",
    r"\frac{‸\partial^3 S}{\partial a^2}": "order",
    r"‸\sin x^\circ": "radians",
    "a ‸-^2 b": "script",
    "f(a‸,_1 b)": "script",
    "a/2‸b": "slash",
    r"x^2/2\,‸y": "slash",
    "e^‸kt": "braces",
    "x^‸1/2": "braces",
    "a^‸-b": "braces",
    "a‸**b": "write ^",
    "1.5 ‸x 10^3": r"\times",
    "1 + ‸frac{a}{x}": "backslash",
    "1 + ‸\frac{a}{x}": "raw string",
    "2 ‸\theta": "raw string",
    "‸KC + KC^n": r"\mathrm{KC}",
    r"‸SE_i^2 / SE_i": r"\mathrm{SE}",
    r"‸\max_i x_i": "lone claim",
}


@pytest.mark.parametrize("marked", REFUSED)
def test_refused_terms(marked):
    with pytest.raises(Unreadable) as refusal:
        read_term(marked.replace("‸", ""))
    assert refusal.value.at == marked.index("‸")
    assert REFUSED[marked] in str(refusal.value)


@pytest.mark.parametrize(
    ("claim", "givens", "advice"),
    [
        ("a + b", [], "no relation"),
        ("a = b, x > 0", [], "condition"),
        (r"\sum x_i > 0", ["x > 0"], "x_i"),
        ("a = 0", [r"a x = 0 \quad \forall x"], "not for all x"),
        (r"\bar x = \bar y", ["x = (1, 2)", "y = (1, 2, 3)"], "3 values"),
        (r"\bar x = 2", ["x = (1,5; 2,5)"], "commas"),
        (r"\max_j |x_j - x_i| \ge 0", [], "second index"),
        (r"\max_i x_i \cdot c \ge 0", [], "where it ends"),
        ("f(0) = f(1)", [r"f(a) = \max_i |x_i - a|"], "defined function"),
        (r"(\partial P/\partial T)_S = R/V", ["P = RT/V"], "in terms of S, T"),
        (r"(\partial H/\partial T)_V = c", ["H = cT + PV"], "in terms of T, V"),
        (r"(\partial z/\partial x)_u = 1", ["z = x + y", "u = x - y"], "in terms of u, x"),
        (r"(\partial z/\partial x)_{x_0} = 0", ["z = (x - x_0)^2"], "point"),
        (r"x_i = 0, \quad i = 1, 2, 4, \dots, n", [], "up by one"),
        ("a, " * 200 + "b = " + "1 + " * 100 + "1", [], "20,000 characters"),
        ("a > 1000", ["a = 1,250"], "commas"),
    ],
)
def test_refused_problems(claim, givens, advice):
    with pytest.raises(Unreadable) as refusal:
        read_problem(claim, givens)
    assert advice in refusal.value.cause


@pytest.mark.parametrize(
    ("opening", "closing"), [("(a + b", ")"), (r"\frac{1}{1 + ", "}"), ("2^{", "}"), (r"\ln ", "")]
)
def test_a_hundred_levels_are_read_and_no_more(opening, closing):
    assert str(read_term(opening * 100 + "x" + closing * 100))
    with pytest.raises(Unreadable, match="100 levels"):
        read_term(opening * 101 + "x" + closing * 101)


@pytest.mark.parametrize("piece", ["(", "-", "√", "Σ", "a/", r"\hat", r"\frac{d}{dx}"])
def test_every_kind_of_nesting_counts(piece):
    with pytest.raises(Unreadable, match="100 levels"):
        read_term(piece * 1000 + " x")


def test_twenty_thousand_characters_are_read_and_no_more():
    longest = "10" + " + 100" * 3333
    assert len(read_term(longest).args) == 3334
    with pytest.raises(Unreadable, match="20,000 characters"):
        read_term(longest + "0")


@pytest.mark.parametrize("piece", ["^3", "_q", "'", "!", "7", r"\hat ", r"\sqrt "])
def test_nothing_is_skipped(piece):
    """Wherever a piece is put in, the formula reads differently or not at all."""
    tokens = [
        r"\sum_{i=1}^n",
        r"(",
        r"x_i",
        r"-",
        r"a",
        r")",
        r"/",
        r"b",
        r"+",
        r"\ln",
        r"c",
        r"\cdot",
        r"|",
        r"d",
        r"|",
        r"\le",
        r"\max",
        r"(",
        r"a",
        r",",
        r"2",
        r")",
        r"+",
        r"e^{-t}",
    ]
    plain = read_problem(" ".join(tokens))
    for k in range(len(tokens) + 1):
        with suppress(Unreadable):
            assert read_problem(" ".join([*tokens[:k], piece, *tokens[k:]])) != plain


def test_mangled_input_is_read_or_refused():
    rng = random.Random(0)
    for seed in rng.sample(SEEDS, 300):
        read(mutated(seed, rng))

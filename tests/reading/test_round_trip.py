"""What the printer writes reads back as the same term."""

import random
from fractions import Fraction

import pytest

from derive.reading import Scope, read_claim, read_term
from derive.terms import (
    FUNCTIONS,
    LOG_BASE,
    ONE,
    PI,
    TWO,
    Add,
    Apply,
    At,
    Call,
    Definition,
    Derivative,
    Div,
    E,
    Entry,
    Mean,
    Mul,
    Neg,
    Num,
    Pow,
    Product,
    Range,
    Sum,
    Sym,
    latex,
)
from tests.reading.test_habits import cases

a, b, n, i, j = map(Sym, "abnij")
SCALARS = [
    *map(Sym, ["a", "b", "d", "f", "m", "E", "T", "Δ", "λ", "SSE", "ΔH", "[S]"]),
    Sym("β", "1", "hat"),
    Sym("Γ", "max"),
    Sym("S", "xx"),
    Sym("K", "SV", upright=True),
    Sym("w", sup="*"),
    Sym("k", sup="'"),
    Sym("β", accent="hat", sup="OLS"),
    Sym("χ", sup="2"),
    Sym("t", "1/2"),
]
COLUMNS = [Sym("x"), Sym("y"), Sym("e"), Sym("y", accent="hat"), Sym("z", "1")]
NUMBERS = [ONE, TWO, Num(Fraction(10)), Num(Fraction(1, 2), 2), PI, E]
GIVENS = [
    Definition(Apply(Sym("g"), (a, b)), Mul((a, b))),
    Sum(Range(i, ONE, n), Mul(tuple(Entry(column, (i,)) for column in COLUMNS))),
]


def random_term(rng, depth, indices=()):
    def inner(count=1, indices=indices):
        return tuple(random_term(rng, depth - 1, indices) for _ in range(count))

    def leaf():
        rows = [*indices, *indices, ONE, n, *(Add((k, Neg(ONE))) for k in indices)]
        entry = Entry(rng.choice(COLUMNS), (rng.choice(rows),))
        mean = Mean(Range(i, ONE, n), Entry(rng.choice(COLUMNS), (i,)))
        return rng.choice([entry, entry, mean, rng.choice(NUMBERS), *rng.sample(SCALARS, 3)])

    def call():
        name = rng.choice(sorted(FUNCTIONS.keys() - {"delta"}))
        if name == "log" and rng.random() < 0.5:
            return Call(name, (*inner(), LOG_BASE))
        return Call(name, inner(FUNCTIONS[name]))

    def big():
        index = rng.choice([i, j])
        over = Range(index, rng.choice([ONE, ONE, TWO]), n)
        return rng.choice([Sum, Sum, Product])(over, *inner(1, (*indices, index)))

    def derivative():
        variables = rng.choice([(a,), (a,), (a, a), (a, b), (a, a, b), (Pow(b, TWO),)])
        return Derivative(*inner(), variables, rng.random() < 0.7)

    makers = [
        leaf,
        call,
        big,
        derivative,
        lambda: Add(inner(rng.choice([2, 3, 7]) if depth == 1 else 2)),
        lambda: Mul(inner(rng.choice([2, 3, 7]) if depth == 1 else 2)),
        lambda: Mul(inner(3)),
        lambda: Neg(*inner()),
        lambda: Div(*inner(2)),
        lambda: Pow(*inner(2)),
        lambda: Apply(Sym("g"), inner(2)),
        lambda: At(derivative(), (a,), inner()),
    ]
    return rng.choice(makers)() if depth else leaf()


@pytest.mark.parametrize(
    ("written", "shown"),
    [(r"\frac{a \ln y}{x}", "(a ln y)/x"), (r"\frac{\ln(y + 1)}{x}", "ln(y + 1)/x")],
)
def test_a_slash_is_not_taken_into_a_function(written, shown):
    assert str(read_term(written)) == shown


@pytest.mark.parametrize("bare_sums", [False, True])
@pytest.mark.parametrize("depth", [1, 2, 3])
def test_printed_terms_read_back(depth, bare_sums):
    rng, scope = random.Random(depth), Scope().after(*GIVENS, *SCALARS)
    for _ in range(400):
        term = random_term(rng, depth)
        printed = latex(term, bare_sums)
        assert read_term(printed, scope) == term, printed


@pytest.mark.parametrize(("claim", "givens"), [c[1:] for c in cases("notation.txt") if c[0] != "N"])
def test_printed_matrices_moments_and_integrals_read_back(claim, givens):
    first = next(read_claim(claim, givens))
    for statement in first.statements:
        (again,) = next(read_claim(latex(statement), givens)).statements
        assert str(again) == str(statement), latex(statement)

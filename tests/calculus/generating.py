"""Random claims of analysis, true and mutated, whose verdicts are checked against the oracle.

A true claim's right side is whatever value the search gives the left under some signs. Its mutants
change the right side, keep it while the left changes, or drop a sign that it may need.
"""

from contextlib import suppress
from dataclasses import replace
from random import Random

from derive import terms as t
from derive.errors import DeriveError
from derive.kernel import Context, budget
from derive.search.evaluating import Diverges, Evaluating
from derive.search.prover import Prover
from derive.search.tidying import plain
from derive.verifying import judge
from tests.calculus import oracle
from tests.calculus.writing import statement, term

WORK = 400_000  # for one claim
CONSTANTS = ["1", "2", "3", "(1/2)", "(-1)", "(-2)", "a", "a", "b"]
SIGNS = ["a > 0; b > 0", "a > 0; b > 0", "a < 0; b > 0", "a > 1; b < 0", "a > 0; a < 1; b > 1"]
FACTORS = [
    "x",
    "x**2",
    "(x+C)",
    "(C-x)",
    "1/x",
    "1/x**2",
    "1/(x+C)",
    "1/(x+C)**2",
    "1/(1+x**2)",
    "exp(C*x)",
    "exp(-x)",
    "exp(-C*x**2)",
    "sin(C*x)",
    "cos(C*x)",
    "ln(x)",
    "sqrt(x)",
    "1/sqrt(x)",
    "x**a",
    "abs(x-C)",
    "exp(-abs(x))",
    "(x>C)",
    "(1-x)**b",
    "C",
]
FUNCTIONS = [
    "exp(U)",
    "ln(U)",
    "ln(1+U)",
    "sin(U)",
    "cos(U)",
    "arctan(U)",
    "sqrt(U)",
    "abs(U)",
    "(U)**2",
    "(U)**a",
    "1/(U)",
    "erf(U)",
    "(U+U)",
    "(U-U)",
    "(U*U)",
    "(U/U)",
    "(U/U)",
    "(U-U)/U",
    "(U)**(U)",
    "(exp(U)-1)",
    "(1+U)",
    "(U>U)",
]
ROWS = [
    "C**k",
    "(1/3)**k",
    "(-1/2)**k",
    "a**k",
    "exp(-C*k)",
    "a**(2*k)",
    "k",
    "(k+C)",
    "k**2",
    "1/fact(k)",
    "1/fact(k)",
    "1/(k+1)",
    "(-1)**k",
    "1/fact(2*k)",
    "1/fact(2*k+1)",
    "binom(C,k)",
]
PEAKS = [
    "(x-C)**2",
    "C*x**2",
    "C*x",
    "x**3",
    "x**4",
    "abs(x-C)",
    "ln(x)",
    "C/x",
    "exp(C*x)",
    "x*exp(-x)",
    "-x**2",
    "ln(C-x)",
    "x**2*exp(-x)",
    "sqrt(x)",
]


def _filled(text, rng, depth=0):
    """With a constant for each C, and a random function of x for each U."""
    leaves = ["x", "x", "(C*x)", "C", "(1/x)", "(x**2)"]
    choices = {"C": CONSTANTS, "U": FUNCTIONS if depth and rng.random() < 0.7 else leaves}
    return "".join(
        f"({_filled(rng.choice(choices[c]), rng, max(0, depth - 1))})" if c in choices else c
        for c in text
    )


def _some(pool, joint, rng, most):
    return joint.join(f"({_filled(rng.choice(pool), rng)})" for _ in range(rng.randint(1, most)))


def _left(kind, rng):
    """The text of a term with a hole for its ends, and the ends that may fill it."""
    if kind == "integral":
        ends = [
            "0,1",
            "0,oo",
            "1,oo",
            "-oo,oo",
            "-1,1",
            "1,2",
            "0,b",
            "a,b",
            "2,-1",
            "-oo,0",
            "0,pi",
        ]
        return f"Int({_some(FACTORS, '*', rng, 2)}, x, @)", ends
    if kind == "limit":
        return f"Lim({_filled('U', rng, 3)}, x, @)", [
            "0",
            "0",
            "0,1",
            "0,-1",
            "oo",
            "oo",
            "-oo",
            "1",
            "a",
        ]
    if kind == "series":
        return f"Ser({_some(ROWS, '*', rng, 3)}, k, @)", ["0", "1", "2"]
    if kind == "sum":
        weight = _filled(rng.choice(["1", "k", "k**2", "(k+C)"]) + "*C**k*C**(n-k)", rng)
        return f"Sum(binom(n, k)*{weight}, k, @)", ["0,n", "0,n", "1,n", "0,n-1"]
    if kind == "slope":
        body = _some(FACTORS, "*", rng, 2)
        return f"D(Int(a*{body}, x, @), a)", ["0,1", "1,2", "0,a", "1,a**2", "0,oo", "a,2"]
    name = rng.choice(["ArgMin", "ArgMax", "Min", "Max"])
    return f"{name}({_some(PEAKS, '+', rng, 2)}, x@)", [
        "",
        ",x>0",
        ",x>=1",
        ",x>=-1,x<=2",
        ",x>0,x<1",
    ]


def _value(left, givens):
    with suppress(DeriveError, Diverges), budget(WORK):
        context = Context(givens).about(left)
        found = Evaluating().simplified(Prover(context), context.unfold(left))
        right = found and found.statement.right
        return right and not any(isinstance(p, t.Bound) for p in right.walk()) and plain(right)
    return None


def claims(seed):
    """A true claim and its mutants, each with its givens."""
    rng = Random(seed)
    kind = rng.choice(
        ["integral"] * 3 + ["limit"] * 3 + ["series", "series", "sum", "slope", "peak", "peak"]
    )
    text, ends = _left(kind, rng)
    left = term(text.replace("@", rng.choice(ends)))
    givens = [g for g in map(statement, rng.choice(SIGNS).split(";")) if g.free <= left.free]
    if right := _value(left, givens):
        true = t.Relation(left, "=", right)
        yield givens, true
        wrong = rng.choice([t.Neg(right), t.mul(t.TWO, right), t.add(right, t.ONE)])
        yield givens, replace(true, right=wrong)
        yield givens, replace(true, left=term(text.replace("@", rng.choice(ends))))
        if givens:
            yield givens[1:], true


def check(givens, claim):
    """The claim's status, and whether the oracle could confirm it. It fails if they disagree."""
    names = sorted(claim.free.union(*(given.free for given in givens)), key=str)
    with budget(WORK):
        verdict = judge([claim], givens)
    if verdict.status == "refuted":
        cells = verdict.failure.point.items()
        point = dict.fromkeys(names, 1)  # a derivative may not need every name
        point |= {c: oracle.value(v, {}) for c, v in cells if isinstance(c, t.Sym)}
        with suppress(oracle.Unsure):
            assert all(oracle.holds(given, point) for given in givens), claim
            assert oracle.agree(oracle.value(claim.left, point), float(verdict.failure.left), 10), (
                claim,
                point,
            )
            return verdict.status, True
    rng, met = Random(0), 0
    for _ in range(30 if claim.free else 1) if verdict.status == "proved" else ():
        point = {s: rng.choice([-2, -1, -0.5, 0, 0.25, 0.5, 1, 1.5, 2, 3]) for s in names}
        point[t.Sym("n")] = rng.randint(1, 5)
        with suppress(oracle.Unsure):
            shown = (
                c
                for c in verdict.conditions
                if c.left.label not in ("exists", "whole") and not c.rows
            )
            if met < 4 and all(oracle.holds(r, point) for r in (*givens, *shown)):
                assert oracle.holds(claim, point), (claim, givens, point)
                met += 1
    return verdict.status, met > 0


def outcomes(seed):
    for givens, claim in claims(seed):
        status, confirmed = check(givens, claim)
        yield status if confirmed or status == "undecided" else f"{status}, with the oracle unsure"

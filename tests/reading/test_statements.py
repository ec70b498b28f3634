"""Chains, the rows that a relation is for, and the three kinds of given."""

import pytest

from derive.reading import (
    Scope,
    as_definition,
    read_chain,
    read_givens,
    read_problem,
    read_relation,
    survey,
)
from derive.terms import Data, Definition, Relation, Sym

KINDS = {Definition: "let", Relation: "if", Data: "data"}


def test_links_know_their_places():
    source = r"a &= b + 1 \\ &\overset{(3)}{\le} c, \quad d := 2."
    chain = read_chain(source)
    assert [str(link.relation) for link in chain] == ["a = b + 1", "b + 1 ≤ c", "d = 2"]
    assert [source[link.at : link.end] for link in chain] == ["b + 1", "c", "2"]
    assert [(link.continues, link.defines) for link in chain] == [(0, 0), (1, 0), (0, 1)]
    assert read_chain("a + b") == []


ROWS = {
    "x_i > 0": ["i 1 n"],
    r"\sum_{j=1}^N h_{ij} = 1": ["i 1 N"],
    r"w_k > 0 \quad \forall k": ["k 1 n"],
    r"\forall i,\ w_i > 0": ["i 1 n"],
    "w_i > 0 for all i": ["i 1 n"],
    r"u_t = 0 \quad (t = 2, \dots, T)": ["t 2 T"],
    r"u_i = 0, \; i \in \{1, 2, \ldots, m\}": ["i 1 m"],
    r"u_i = 0 \text{ for } 1 \le i \le n - 1": ["i 1 n − 1"],
    r"a_k \le \sum_{k=0}^p a_k": ["k 0 p"],
    "y_t - y_{t-1} = x_{t+1}": ["t 2 n − 1"],
    "K_i = 2 K_m": [],
    r"\sum v_i = K_\mathrm{i} + v_\mathrm{k}": [],
    r"\sum_\text{i} v_\text{i} = v_\text{i}": ["i 1 n"],
    "q_t = k t": [],
}


@pytest.mark.parametrize("written", ROWS)
def test_free_indices_mean_every_row(written):
    assert [f"{r.index} {r.lower} {r.upper}" for r in read_relation(written).rows] == ROWS[written]


SLOPE = r"\frac{dS}{dm} = 0"
GIVENS = [
    (SLOPE, ["S = (y - m x - b)^2", "b = y - m x"], "let let"),
    (r"\partial_m S = 0", ["b = y - m x", "S = (y - m x - b)^2"], "if let"),
    (SLOPE, [r"S = \sum e_i^2", "e_i = y_i - m x_i"], "let let"),
    (SLOPE, ["S = p^2", "p = e^z", "z = m x"], "let let let"),
    (SLOPE, ["S = 0", "S = m^2"], "if let"),
    (SLOPE, ["S(m) = m^2", "S'(m) = 0"], "let if"),
    (SLOPE, ["S_m = 0", "S(m, b) = m b"], "if let"),
    ("a = 1", ["a = 2 b", "b = a + 1"], "let if"),
    ("a = 1", ["a = 2 b = c"], "let if"),
    ("a = 1", ["a, b > 0"], "if if"),
    ("a = 1", [r"a \in (0, \infty)", r"b \in \mathbb{R}"], "if"),
    ("P = 1", ["PV = nRT"], "if"),
    ("a = 1", ["RSS = 2 a"], "let"),
    ("s^2 = 1", ["s^2 = a"], "let"),
    ("s = 1", ["s^2 = a"], "if"),
    (r"\sum x_i = 0", [r"\bar x = 0"], "if"),
    (r"\sum x_i = 0", [r"\bar x = \sum w_i x_i"], "let"),
    (r"\sum y_t = 0", ["y_t = a y_{t-1}"], "if"),
    (r"\sum y_i = 0", [r"y_i = 0, i = 2, \dots, n"], "if"),
    (r"\sum y_i = 0", ["n = 2 k"], "if"),
    (r"\bar x = 2", ["x = (1, 2, 3)", "n = 3"], "let data"),
    (r"\bar x = 2", ["(x, y) = (1, 2), (3, 4)"], "let data data"),
]


@pytest.mark.parametrize(("claim", "givens", "kinds"), GIVENS)
def test_kinds_of_given(claim, givens, kinds):
    assert " ".join(KINDS[type(given)] for given in read_problem(claim, givens).givens) == kinds


@pytest.mark.parametrize(
    ("claim", "givens", "added"),
    [
        (r"\sum_{i=1}^N x_i > x_3", [], ["N ≥ 3"]),
        (r"\bar x > x_{n-1}", [], ["n ≥ 2"]),
        (r"x_1 + x_2 + \dots + x_n = 0", [], []),
        (r"x + 1/x \ge 2 \text{ for } x > 0", [], ["x > 0"]),
        (r"a = b \implies a^2 = b^2", [], ["a = b"]),
        (r"\sum d = 0", ["d = x - y", r"\bar x = \bar y"], ["dᵢ = xᵢ − yᵢ", "x̄ = ȳ"]),
        (r"\sum_{t=1}^T x_t = 3", ["x = 1, 2"], ["T = 2", "x = (1, 2)"]),
        ("f(2) = 4", ["f(x_i) = x_i^2"], ["f(x) = x²"]),
    ],
)
def test_what_the_kernel_is_given(claim, givens, added):
    assert list(map(str, read_problem(claim, givens).givens)) == added


def test_the_base_of_a_bare_log_can_be_set():
    (statement,) = read_problem(r"\log x = 1", log_base="10").statements
    assert statement == read_relation(r"\log_{10} x = 1")


def test_an_index_keeps_its_rows_in_an_exponent():
    givens = [r"Q = \sum_{k=0}^p a_k x^k", r"\partial Q / \partial a_j = 0"]
    (claim,) = read_problem("x^j = 0", givens).statements
    assert [f"{r.index} {r.lower} {r.upper}" for r in claim.rows] == ["j 0 p"]
    assert read_relation("x^j = 0", Scope().after(*read_givens(givens))) == claim


def test_a_name_in_use_does_not_become_a_row():
    scope = Scope().after(*read_givens([r"\hat A_i = A_0 t_i"]))
    assert read_relation("A_0 = A_i", scope).left == Sym("A", "0")


@pytest.mark.parametrize("order", [1, -1])
def test_a_column_and_a_table_keep_their_names_whichever_comes_first(order):
    scope, heads = Scope(), []
    for written in ["h_i = x_i^2", "h_{ij} = x_i x_j"][::order]:
        scope = survey([written], scope)
        (given,) = read_givens([written], scope)
        scope, heads = scope.after(given), [*heads, given.name]
    claim = read_relation("h_1 = h_{11}", scope)
    assert heads[0] != heads[1]
    assert [claim.left.name, claim.right.name] == heads[::order]


def test_a_text_is_read_one_formula_at_a_time():
    scope = survey([r"\sum_{t=1}^T y_t = 0", r"\unknown"])
    loss = as_definition(r"\chi^2 = \sum (y_t - \mu)^2 = 0", scope)
    assert (loss.name, loss.body.over.upper) == (Sym("χ", sup="2"), Sym("T"))
    scope = scope.after(loss)
    assert as_definition(r"\chi^2 = 1", scope) is None
    assert [type(given) for given in read_givens([r"\mu = \bar y"], scope)] == [Relation]
    assert [type(given) for given in read_givens([r"\mu = \bar y"], Scope())] == [Definition]

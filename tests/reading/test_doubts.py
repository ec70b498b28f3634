"""A failure is doubted only where a name or a spelling has a customary second meaning."""

import pytest

from derive import verify
from derive.reading import read_claim


def doubted(problem):
    claim, *givens = problem.split(" ;; ")
    return " ".join(other.words for other in read_claim(claim, givens) if not other.statements)


DOUBTED = {
    r"\sum \epsilon_i = 0 ;; \varepsilon_i = y_i - \bar y": "spell them alike",
    r"S_{yx} = 1 ;; S_{xy} = 1": "spell them alike",
    r"Sxx \ge 0 ;; S_{xx} = \sum x_i^2": "spell them alike",
    r"SS_{Res} \ge 0 ;; SS_{res} = \sum e_i^2": "spell them alike",
    r"C_o = 1 ;; C_0 = 1": "spell them alike",
    r"V_m = 1 ;; V_{max} = 1": "spell them alike",
    r"\sum h_i = \sum x_i^2 ;; h_{ij} = x_i x_j": "spell them alike",
    r"\sum (x_i - x_{avg}) = 0": "summary of the column x",
    r"x_{\max} \ge \bar x": r"\max_i",
    r"\sum_i \sum_j y_{ij} = y_{..}": "summary",
    r"x = x^+ - x^-": "a part",
    r"\ln \Pi x_i = \sum \ln x_i": r"\prod",
    r"A A^{-1} = I": "identity",
    r"C_t = C_0 e^{-kt} ;; C = C_0 e^{-kt}": "C at t, or its derivative",
    r"a = \bar y ;; S_a = 0 ;; S = \sum (y_i - a)^2": "derivative",
    r"\ln q = n \ln Ce ;; q = Ce^n ;; C > 0": r"\mathrm{Ce}",
    r"\sum_{i=1}^m x^i = m \bar x": "a row of x",
    r"i^2 = -1": "imaginary",
    r"(1 + j)^4 = -4": "imaginary",
    r"z z^* = |z|^2": "conjugate",
    r"\mathbf{i} \cdot \mathbf{j} = 0": "unit vector",
    r"C_5^2 = 10": "binomial",
    r"\arctan 1 = 45": "degrees",
    r"1 km = 1000 m": "unit",
    r"\sin 30 = 0.5": "degrees",
    r"\sum (y_i - \hat y) = \sum (y_i - \hat y_i)": "ŷ could change from row to row",
    r"\sum (Y_i - Y_c) = 0 ;; Y_c = b X ;; b = \bar Y / \bar X": "Y_c could change",
}


@pytest.mark.parametrize("problem", DOUBTED)
def test_doubted(problem):
    assert DOUBTED[problem] in doubted(problem)


@pytest.mark.parametrize(
    "problem",
    [
        r"S_{xy} = S_{yx}",
        r"\sum_{j=0}^\infty r^{2j} = 1",
        r"X = x ;; x > 0",
        r"\beta = \hat\beta ;; \hat\beta = \bar y",
        r"S_{xy} = S_{yx} ;; S_{xy} = 1 ;; S_{yx} = 2",
        r"y_{\max} = 1 ;; y_i = y_{\max} x_i",
        r"I^2 R = -R",
        r"K = K_m ;; K = K_m m",
        r"q_t = q ;; q = k t ;; q_t = 2 k",
        r"\sum (x_i - x)^2 = 0",
        r"\sum (y_i - a) = 0 ;; a = \bar x",
        r"y = A e ;; y = B e^x",
        r"\sin 1 = 1",
    ],
)
def test_not_doubted(problem):
    assert not doubted(problem)


@pytest.mark.parametrize("problem", [r"\lg 8 = 3", r"E[X] = a/(a + b) ;; X \sim B(a, b)"])
def test_what_holds_under_another_custom_is_not_refuted(problem):
    claim, *givens = problem.split(" ;; ")
    assert verify(claim, givens).status == "undecided"

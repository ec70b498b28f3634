"""Mistakes that lessons on least squares really make, each beside what is true. Model-labelled."""

import pytest

import derive

SXY, SXX, SYY = (
    r"\sum (x_i - \bar x)(y_i - \bar y)",
    r"\sum (x_i - \bar x)^2",
    r"\sum (y_i - \bar y)^2",
)
MISS, OTHER = "(y_i - m x_i - b)", "(y_i - p x_i - q)"
BEST = rf"m = \frac{{{SXY}}}{{{SXX}}} ; b = \bar y - m \bar x"
R = rf"r = \frac{{{SXY}}}{{\sqrt{{{SXX} {SYY}}}}}"
SPREADS = rf"s_x = \sqrt{{\frac1n {SXX}}} ; s_y = \sqrt{{\frac1n {SYY}}}"
ISOTHERM = r"\Gamma = \frac{Q K c}{1 + K c}"
AXES = r"u_i = 1/c_i ; v_i = 1/\Gamma_i ; w_i = c_i/\Gamma_i"
# 1/Q is the slope of c/Γ against c, and the intercept of 1/Γ against 1/c.
SAME_CAPACITY = (
    r"\frac{\sum (c_i - \bar c)(w_i - \bar w)}{\sum (c_i - \bar c)^2}"
    r" = \bar v - \bar u \frac{\sum (u_i - \bar u)(v_i - \bar v)}{\sum (u_i - \bar u)^2}"
)
CUBIC = r"Q = \sum (\sin x_i - a x_i - b x_i^3)^2 ; \partial_a Q = 0 ; \partial_b Q = 0"
TAYLOR = r"\sum (\sin x_i - x_i + x_i^3/6)^2"
LOGS = r"Q = \sum (\ln y_i - \ln a - b x_i)^2 ; \partial_a Q = 0 ; \partial_b Q = 0"
NORMAL = r"m = \tan a ; d = \frac{|y - m x - b|}{\sqrt{1 + m^2}}"
STANDARDISED = r"\frac1n \sum \left(\frac{x_i - \bar x}{s}\right)^2 = 1"

ERRATA = {
    "signed errors that cancel mark the best line": (
        rf"\sum {MISS} = 0 ⊢ \sum {MISS}^2 \le \sum {OTHER}^2",
        rf"b = \bar y - m \bar x ⊢ \sum {MISS} = 0",
    ),
    "absolute errors cancel at the best line": (
        rf"{BEST} ⊢ \sum |y_i - m x_i - b| = 0",
        r"\sum |y_i - m x_i - b| = 0 ⊢ y_i = m x_i + b",
    ),
    "fourth powers give the same line": (
        rf"{BEST} ⊢ \sum {MISS}^4 \le \sum {OTHER}^4",
        rf"F = \sum {MISS}^4 ; \partial_m F = 0 ⊢ \sum x_i {MISS}^3 = 0",
    ),
    "the isotherm is a parabola": (
        rf"{ISOTHERM} ⊢ \frac{{d^3 \Gamma}}{{dc^3}} = 0",
        rf"{ISOTHERM} ⊢ (Q - \Gamma)(c + 1/K) = Q/K",
    ),
    "linear forms agree on scattered data": (
        f"{AXES} ⊢ {SAME_CAPACITY}",
        rf"\Gamma_i = \frac{{Q K c_i}}{{1 + K c_i}} ; {AXES} ⊢ {SAME_CAPACITY}",
    ),
    "a Taylor polynomial is the best fit": (
        rf"{CUBIC} ⊢ Q = {TAYLOR}",
        rf"{CUBIC} ⊢ Q \le {TAYLOR}",
    ),
    "an exponential's first normal equation has y": (
        rf"{LOGS} ⊢ n \ln a + b \sum x_i = \sum y_i",
        rf"{LOGS} ⊢ n \ln a + b \sum x_i = \sum \ln y_i",
    ),
    "an exponential's second normal equation has x y": (
        rf"{LOGS} ⊢ \ln a \sum x_i + b \sum x_i^2 = \sum x_i y_i",
        rf"{LOGS} ⊢ \ln a \sum x_i + b \sum x_i^2 = \sum x_i \ln y_i",
    ),
    "a correlation loses its sign": (
        f"x = (1, 2, 3) ; y = (1, 1.1, 0.9) ; {R} ⊢ r = 0.5",
        f"x = (1, 2, 3) ; y = (1, 1.1, 0.9) ; {R} ⊢ r = -0.5",
    ),
    "the vertical distance has a sine": (
        rf"{NORMAL} ⊢ |y - m x - b| = \frac{{d}}{{\sin a}}",
        rf"{NORMAL} ⊢ |y - m x - b| = \frac{{d}}{{|\cos a|}}",
    ),
    "normal distances give the same line": (
        rf"{BEST} ⊢ \frac{{\sum {MISS}^2}}{{1 + m^2}} \le \frac{{\sum {OTHER}^2}}{{1 + p^2}}",
        rf"{BEST} ⊢ \sum {MISS}^2 \le \sum {OTHER}^2",
    ),
    "a standard deviation lacks its root": (
        rf"s = \frac1n {SXX} ⊢ {STANDARDISED}",
        rf"s = \sqrt{{\frac1n {SXX}}} ⊢ {STANDARDISED}",
    ),
    "a correlation lacks its 1/n": (
        rf"{SPREADS} ; {R} ⊢ r = \frac{{{SXY}}}{{s_x s_y}}",
        rf"{SPREADS} ; {R} ⊢ r = \frac{{{SXY}}}{{n s_x s_y}}",
    ),
}


def status(line):
    givens, _, claim = line.partition(" ⊢ ")
    return derive.verify(claim, givens.split(" ; ")).status


@pytest.mark.parametrize(("wrong", "right"), ERRATA.values(), ids=ERRATA)
def test_the_mistake_is_refuted_and_the_truth_proved(wrong, right):
    assert (status(wrong), status(right)) == ("refuted", "proved")

"""A broken formula is still the same formula."""

import random
from fractions import Fraction

import pytest

from derive.handouts.formats.tex import LatexDisplay
from derive.reading import read_term
from derive.terms import symbol
from tests.oracle import value

SUM = "a^2 + 3 a b + b^2 + 2 a c + 5 b c + c^2 + 7 a b c + a^3 + b^3 + c^3"


@pytest.mark.parametrize("room", [9, 14, 20])
@pytest.mark.parametrize(
    "latex",
    [
        SUM,
        f"-2 a ({SUM})",
        f"a - ({SUM})^2",
        f"({SUM}) (a - b) (-c) ({SUM})",
        rf"a - \frac{{{SUM}}}{{a + b}}",
        rf"\frac{{a + b}}{{{SUM}}} + c",
        rf"\frac{{1}}{{{SUM}}}",
        rf"\left( \frac{{{SUM}}}{{b}} \right)^2",
        rf"c \cdot \frac{{{SUM}}}{{1 + {SUM}}} \cdot b",
        rf"\sqrt{{{SUM}}} b",
        rf"(\sqrt{{{SUM}}})^3",
        rf"\ln({SUM}) a",
        rf"e^{{{SUM}}}",
        rf"|a - ({SUM})|",
    ],
)
def test_lines_fit_and_read_back(latex, room):
    term, draw = read_term(latex), LatexDisplay(room=room)
    lines = draw.lines(term)
    assert len(lines) > 1
    assert all(line.count("{") == line.count("}") for line in lines)
    rng = random.Random(1)
    point = {symbol(name): Fraction(rng.randint(1, 9), 11) for name in "abc"}
    assert value(read_term(" ".join(lines)), point) == pytest.approx(value(term, point), rel=1e-30)


@pytest.mark.parametrize(
    "latex, inline",
    [
        (r"\frac{1}{a} - \frac{a + b}{2 c}", "1 / a - (a + b) / (2 c)"),
        (r"\frac{1}{a} + \frac{1}{2} b", r"\frac{1}{a} + \frac{1}{2} b"),
        (r"\frac{\ln a}{b}", r"(\ln a) / b"),
        (r"\ln(\frac{a}{b c})", r"\ln \left( a / (b c) \right)"),
        (r"\frac{1}{2} e^{-\frac{a}{b c}}", r"\frac{1}{2} e^{-a / (b c)}"),
        (r"\frac{\frac{a}{b}}{c}", r"\frac{\frac{a}{b}}{c}"),
    ],
)
def test_a_sentence_has_slashes_only_where_they_cannot_be_misread(latex, inline):
    assert LatexDisplay().inline(read_term(latex)) == inline

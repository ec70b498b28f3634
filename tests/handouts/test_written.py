"""Mathematics that prints as it was typed loses nothing, and runs nothing."""

from io import BytesIO
from xml.etree import ElementTree
from zipfile import ZipFile

import pytest

from derive import DeriveError
from derive.handouts import Handout
from derive.handouts.document import Document, Paragraph
from derive.handouts.formats.typst import TypstDisplay
from derive.handouts.written import Written

FORMULAS = {
    r"\begin{pmatrix} a & b \end{pmatrix}^\top": "(a, b)ᵀ",
    r"\begin{bmatrix} 1 & \\ & 2 \end{bmatrix}": "2",
    r"\|y - X b\|_2^2 + |c|": "‖y − X b‖₂² + |c|",
    r"P(A | B) + P(C | D)": "P (A | B) + P (C | D)",
    r"-20\,\mathrm{kJ\,mol^{-1}}": "kJ",
    r"\left. \frac{a + b}{2} \right|_{x=0}": "(a + b)/2|",
    r"\begin{aligned}[t] a &= b \\ &= c \end{aligned}": "a = b\n  = c",
    r"\#\{i : x_i > 0\} \text{ of 5\% <b>}": "of 5% <b>",
    r"\frac{100 cm}{2 ex} + 1{,}5": "(100 c m)/(2 e x) + 1,5",
    r"\underbrace{x + y}_{z} \binom{n}{k} \arg\min_m": "x + y",
}


@pytest.mark.parametrize(("latex", "text"), FORMULAS.items())
def test_every_part_is_printed(latex, text):
    assert text in str(Written(latex))


@pytest.mark.parametrize(
    ("latex", "drawn"),
    [
        (r"\boxed{x}", "#boxed("),
        (r"\cancel{n} x", "cancel(n)"),
        (r"\underbrace{a + b}_{c}", "attach(limits(underbrace(a + b)), b: c)"),
        (r"[\mathrm{A}]", "upright(A)"),
        (r"\overset{d}{\to}", "attach(limits(→), t: d)"),
        (r"\text{for all $i$ here}", '" i "'),
        (r"a \not= b", "≠"),
    ],
)
def test_marks_reach_the_pdf(latex, drawn):
    assert drawn in TypstDisplay()(Written(latex))


def test_typst_and_the_web_set_them_all():
    formulas = list(map(Written, FORMULAS))
    handout = Handout(Document("", [*formulas, Paragraph(tuple(formulas))]))
    assert handout.render(".pdf").startswith(b"%PDF") and "<b>" not in handout.render(".html")


@pytest.mark.parametrize("latex", [r"\input{a}", r"\text{\input{a}}", r"\frac{a}{", "a}", r"\nope"])
def test_what_is_not_known_is_refused(latex):
    with pytest.raises(DeriveError):
        Written(latex)


def test_word_has_an_equation_for_each_with_its_brackets_paired():
    formulas = [*map(Written, [*FORMULAS, r"\sum (x_i - a)^2 + |z|", r"{}^{-1}", r"a \& b"])]
    file = Handout(Document("", [*formulas, Paragraph(tuple(formulas))])).render(".docx")
    body = ElementTree.fromstring(ZipFile(BytesIO(file)).read("word/document.xml"))
    equations = body.findall(".//{*}oMath")
    assert len(equations) == 2 * len(formulas)  # pandoc leaves as text what it cannot convert
    for run in (run for equation in equations for run in equation.iterfind(".//{*}r")):
        assert run.find(".//{*}nor") is not None or not {*"".join(run.itertext())} & {*"()|&"}

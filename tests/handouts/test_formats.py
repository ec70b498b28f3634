"""Each format, read back by the program that its users would open it with."""

import json
import os
import re
import shutil
import subprocess
import sys
from dataclasses import replace
from html import unescape
from zipfile import ZipFile

import pypandoc
import pytest
from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin

import derive
from derive import DeriveError
from derive.handouts import Handout
from derive.handouts.document import (
    Chain,
    Document,
    Figure,
    Heading,
    Let,
    Paragraph,
    Part,
    Plot,
    Ref,
    Result,
    Series,
    Step,
    Table,
)
from derive.handouts.handout import FORMATS
from derive.reading import read_relation
from derive.search import prove
from derive.terms import Data, number, symbol

AWKWARD = r"50% & _x_ #1 <b> \input{a} $ *y* [z](w) @k ~ ^ | `q` --"
DATA = {"t (s)": [0.5, 1.0, 1.5, 2.0, 2.5], "v (m/s)": [2.1, 3.9, 6.2, 7.8, 10.3]}

_POWERS = [f"a_{{{k}}} x_i^{{{k + 2}}}" for k in range(14)]
LONG = [
    rf"\sum ({' - '.join(_POWERS)}) y_i",
    " - ".join(rf"\sum {power} y_i" for power in _POWERS),
    r"\frac{" + " - ".join(rf"n \sum {power} y_i" for power in _POWERS) + "}{n}",
]


def needs(*programs):
    missing = [program for program in programs if not shutil.which(program)]
    return pytest.mark.skipif(bool(missing), reason=f"{', '.join(missing)} is not installed")


def run(*command, cwd=None):
    options = {"capture_output": True, "encoding": "utf-8", "errors": "replace", "timeout": 120}
    done = subprocess.run(command, cwd=cwd, **options)
    assert done.returncode == 0, done.stdout[-2000:]
    return done.stdout


def step(left, right, reason=""):
    return Step(prove(read_relation(f"{left} = {right}")), reason)


@pytest.fixture(scope="module")
def handout():
    """A whole worksheet, then the awkward text in each place that takes text, and long lines."""
    sheet = derive.worksheet("v = v_0 + a t", DATA).document
    plot = Plot(AWKWARD[:28], "y", [Series("points", [(0, 1e-9), (2e7, 3e-9)], AWKWARD[:9])])
    solution = [
        Chain([step(*LONG[:2], AWKWARD), step(*LONG[1:], "over n")], "long", boxed=True),
        Table([AWKWARD, "b"], [["*1", "[2]"], None], AWKWARD, "table"),
        Figure([plot], AWKWARD, "figure"),
        Paragraph(("See ", Ref("long"), ", ", Ref("table"), ", ", Ref("figure"), " or ", Ref("p"))),
    ]
    column = Let([Data(symbol("z"), tuple(map(number, range(100, 140))))])
    more = [
        Heading(AWKWARD),
        Paragraph(AWKWARD),
        Part(AWKWARD, solution, AWKWARD, label="p"),
        column,
    ]
    return Handout(replace(sheet, title=AWKWARD, course=AWKWARD, blocks=[*sheet.blocks, *more]))


def pdf_text(path):
    return run("pdftotext", "-raw", path, "-")


def from_tex(path):
    for _ in range(2):
        log = run("pdflatex", "-interaction=nonstopmode", "-halt-on-error", path, cwd=path.parent)
    assert not re.findall(r"Overfull.*|LaTeX Warning.*", log)
    return pdf_text(path.with_suffix(".pdf"))


def without_tags(markup):
    return unescape(re.sub(r"<!--.*?-->|<[^>]*>", "", markup))


def from_html(path):
    return without_tags(path.read_text(encoding="utf-8"))


def from_md(path):
    reader = MarkdownIt().enable("table").use(dollarmath_plugin)
    return without_tags(reader.render(path.read_text(encoding="utf-8")))


def from_docx(path):
    return without_tags(ZipFile(path).read("word/document.xml").decode())


def from_txt(path):
    return path.read_text(encoding="utf-8")


READERS = [
    pytest.param(".pdf", pdf_text, marks=needs("pdftotext")),
    pytest.param(".tex", from_tex, marks=needs("pdflatex", "pdftotext")),
    (".html", from_html),
    (".md", from_md),
    (".docx", from_docx),
    (".txt", from_txt),
]


def squeezed(text):
    return re.sub(r"\s", "", text)


@pytest.mark.parametrize("suffix, read", READERS)
def test_text_numbers_and_references_survive(handout, tmp_path, suffix, read):
    handout.save(path := tmp_path / f"sheet{suffix}")
    text = squeezed(read(path))
    # The title, course, heading, paragraph, question, hint, header and both captions.
    assert text.count(squeezed(AWKWARD)) >= 9
    equation, part = re.search(r"See\((\d+)\),Table3,Figure2orpart\((\w)\)", text).groups()
    assert text.count(f"({equation})") + text.count(rf"\tag{{{equation}}}") == 2
    assert f"({part}){squeezed(AWKWARD)}" in text


@pytest.mark.parametrize("suffix", FORMATS)
def test_the_same_handout_gives_the_same_bytes(handout, suffix):
    assert handout.render(suffix) == handout.render(suffix)


@pytest.mark.parametrize("suffix", [".tex", ".md"])
def test_our_own_files_verify(handout, tmp_path, suffix):
    handout.save(path := tmp_path / f"sheet{suffix}")
    findings = json.loads(run(sys.executable, "-m", "derive", "verify", path, "--json"))["findings"]
    claims = [finding["status"] for finding in findings if finding["role"] == "claim"]
    assert set(claims) == {"proved"}
    assert len(claims) > 0.8 * len([*handout.document.theorems()])


@needs("pdftotext", "pdfinfo")
@pytest.mark.parametrize("paper, width", [("a4", 595), ("letter", 612)])
def test_nothing_in_a_pdf_runs_into_the_margin(handout, tmp_path, paper, width):
    replace(handout, paper=paper).save(path := tmp_path / "sheet.pdf")
    assert re.search(rf"Page size: +{width}\b", run("pdfinfo", path))
    edges = [float(x) for x in re.findall(r'xM..="(.*?)"', run("pdftotext", "-bbox", path, "-"))]
    assert max(abs(edge - width / 2) for edge in edges) < 8.15 / 2.54 * 72


@needs("pdftotext")
def test_a_table_in_many_pieces_goes_on_over_the_page(tmp_path):
    rows = [[f"cell{row:02}x{column:02}" for column in range(20)] for row in range(20)]
    Handout(Document("", [Table(rows[0], rows[1:])])).save(path := tmp_path / "table.pdf")
    feet = re.findall(r'yMax="([^"]*)">cell', run("pdftotext", "-bbox", path, "-"))
    assert len(feet) >= 400 and max(map(float, feet)) < (29.7 - 1.6) / 2.54 * 72


def pages_of(tmp_path, filler, *blocks, **edition):
    """The text of each page, after so many lines."""
    lines = [Paragraph("A line.")] * filler
    Handout(Document("", [*lines, *blocks, *lines]), **edition).save(tmp_path / "pages.pdf")
    return pdf_text(tmp_path / "pages.pdf").split("\f")


@pytest.fixture
def six_lines():
    links = [prove(read_relation(latex)) for latex in ("a + b = b + a", "b + a = a + b")]
    return Chain([Step(link, "because") for link in links * 3])


@needs("pdftotext")
def test_no_line_of_a_chain_is_left_alone_on_a_page(tmp_path, six_lines):
    splits = {pages_of(tmp_path, k, six_lines)[0].count("because") for k in range(28, 39)}
    assert splits == {0, 2, 3, 4, 6}


@needs("pdftotext")
def test_two_long_chains_with_a_word_between_them_get_a_slide_each(tmp_path, six_lines):
    slides = pages_of(tmp_path, 0, six_lines, Paragraph("and"), six_lines, slides=True)
    assert max(slide.count("because") for slide in slides) == 6


@needs("pdftotext")
def test_data_stay_on_the_page_with_their_question(tmp_path):
    blocks = Table(["x"], [["datum"]]), Part("Fit it.")
    assert "datum" in next(p for p in pages_of(tmp_path, 25, *blocks, student=True) if "Fit" in p)


def test_the_terminal_keeps_to_its_width(handout):
    assert max(map(len, str(handout).splitlines())) <= 100


def test_word_has_native_equations_boxes_and_pictures(handout, tmp_path):
    handout.save(path := tmp_path / "sheet.docx")
    body = ZipFile(path).read("word/document.xml").decode()
    assert body.count("<m:oMath>") > 100 and '"Boxed"' in body and body.count("<w:drawing>") == 3
    assert r"\frac" not in body
    assert r"\frac{\partial" in pypandoc.convert_file(path, "latex")


def test_word_without_its_extra_says_what_to_install(handout, monkeypatch):
    monkeypatch.setitem(sys.modules, "pypandoc", None)
    with pytest.raises(DeriveError, match="pip install pypandoc-binary"):
        handout.render(".docx")


_MEASURE = """<script>onload = () => {
  const page = document.querySelector("iframe").contentDocument;
  const all = s => [...page.querySelectorAll(s)];
  const lines = () => all(".step").filter(e => e.checkVisibility()).length, folded = lines();
  all("details").forEach(e => e.open = true);
  document.title = JSON.stringify({
    folded, unfolded: lines(),
    scrolls: all("html, .display").filter(e => e.scrollWidth > e.clientWidth + 1).length,
    clipped: all(".display").filter(e => e.scrollHeight > e.clientHeight + 3).length,
    pictures: all("img").filter(e => e.naturalWidth).length,
    fractions: all("mfrac").filter(e => e.checkVisibility()).every(e =>
      e.children[0].getBoundingClientRect().top < e.children[1].getBoundingClientRect().top),
  });
}</script>"""


@needs("chromium")
@pytest.mark.parametrize("width", [1000, 375])
def test_the_page_in_a_browser(handout, tmp_path, width):
    page = replace(handout, detail="key").render(".html")
    assert not re.search(r"<script|<link|(src|href)=\"(?!data:|#)|url\(", page)
    inner = page.replace("&", "&amp;").replace('"', "&quot;")
    frame = f'<meta charset="utf-8">{_MEASURE}<iframe width="{width}" srcdoc="{inner}"></iframe>'
    (path := tmp_path / "frame.html").write_text(frame, encoding="utf-8")
    flags = """--headless --disable-gpu --disable-quic --no-first-run --disable-sync --dump-dom
        --disable-background-networking --disable-component-update --hide-scrollbars"""
    root = ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    dom = run("chromium", *flags.split(), *root, f"--user-data-dir={tmp_path}/own", path.as_uri())
    seen = json.loads(re.search(r"<title>(\{.*?)</title>", dom)[1])
    assert seen.pop("unfolded") > seen.pop("folded") > 10
    assert seen == {"scrolls": 0, "clipped": 0, "pictures": 3, "fractions": True}


@needs("pdflatex", "pdftotext")
def test_latex_sets_accents_greek_and_units(tmp_path):
    Handout(Document("Ångström, Łódź: Γ in µmol·m⁻², CO₂ ≤ 5 °C", [])).save(tmp_path / "a.tex")
    assert "Ångström" in from_tex(tmp_path / "a.tex")


def test_latex_refuses_a_script_that_it_cannot_set():
    with pytest.raises(DeriveError, match="pdflatex cannot set 'М'"):
        Handout(Document("Метод", [])).render(".tex")


def test_tall_brackets_match_in_html_where_a_line_may_break_between_them():
    page = derive.worksheet("line").render(".html")
    sized = re.findall(r'<mo minsize="([^"]+)" maxsize="\1">([()])</mo>', page)
    assert sized and sized.count((sized[0][0], "(")) == sized.count((sized[0][0], ")"))


def test_control_characters_do_not_reach_the_terminal():
    assert "\x1b" not in str(Handout(Document("a\x1b[2Jb", [Paragraph("c\x1b[2J")])))


@pytest.mark.parametrize(
    "make, message",
    [
        (lambda: Step(read_relation("1 = 2")), "theorem made by the kernel"),
        (lambda: Result([read_relation("1 = 2")]), "theorem made by the kernel"),
        (lambda: Chain([step("a + a", "2a"), step("b + b", "2b")]), "does not continue"),
        (lambda: str(Handout(Document("", [Paragraph((Ref("gone"),))]))), "no such label"),
        (lambda: str(Handout(Document("", [Part("", label="a")] * 2))), "used twice"),
    ],
)
def test_what_a_document_refuses(make, message):
    with pytest.raises(DeriveError, match=message):
        make()

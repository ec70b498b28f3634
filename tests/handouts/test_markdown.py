"""Lessons in Markdown, built as a teacher builds them."""

import base64
import re
import subprocess
from shutil import which

import pytest

from derive import DeriveError, Lesson
from derive.handouts import Handout
from derive.handouts.building import build
from derive.handouts.document import Chain, walk
from derive.handouts.handout import FORMATS
from derive.handouts.markdown import read_lesson
from tests.lessons import check_document

DOT = "R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7"

WEEK = r"""---
title: Sums of $x$
course: Statistics 1
---

\newcommand{\total}{S_x}

Take *each* pair $(x_i, y_i)$ at \$3, and **report** $12 \pm 4$ with `lm()`.

1. Let $\total = \sum x_i$.
   - nested

| Symbol | Meaning |
|---|---|
| $\bar x$ | the mean |

![A dot](dot.gif)

::: question 3 marks
Show that
$$ \sum (x_i - c)^2 = \sum x_i^2 - 2 c \total + n c^2. $$
:::

::: hint
Multiply out.
:::

::: solution
$$ \sum (x_i - c)^2 = \sum x_i^2 - 2 c \total + n c^2 $$
A secret remark, and $\begin{pmatrix} 1 & 2 \\ 3 & 4 \end{pmatrix}$.
:::

::: example line
| t (s) | v (m/s) |
|---|---|
| 1 | 2.10 |
| 2 | 3.90 |
| 3 | 6.40 |
:::
"""


def lesson_of(tmp_path, text):
    (tmp_path / "dot.gif").write_bytes(base64.b64decode(DOT))
    (path := tmp_path / "week.md").write_bytes(text if isinstance(text, bytes) else text.encode())
    return read_lesson(path)[0]


def page(lesson, **edition):
    return " ".join(str(Handout(lesson.document(), **edition)).split())


def test_both_editions_in_every_format(tmp_path):
    lesson = lesson_of(tmp_path, WEEK)
    key, sheet = page(lesson), page(lesson, student=True)
    for words in ("Sums of x", "pair (xᵢ, yᵢ) at $3", "Let S_x = Σ xᵢ", "[3 marks]", "2.10"):
        assert words in key and words in sheet
    for words in ("secret", "split the sum", "m = (2.15 ± 0.20) m/s²"):
        assert words in key and words not in sheet
    names = [suffix[1:] for suffix in FORMATS]
    written = build(tmp_path / "week.md", tmp_path / "out", names, slides=True)
    assert len(written) == 2 * len(names) + 2  # the slides, and the picture that LaTeX needs
    assert not [p for p in written if "student" in p.name and b"secret" in p.read_bytes()]


@pytest.mark.parametrize(
    "encoding, end", [("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("utf-8", "\r")]
)
def test_a_file_as_windows_saves_it(tmp_path, encoding, end):
    text = WEEK[: WEEK.index("::: example")]
    saved = text.replace("\n", end).encode(encoding)
    assert page(lesson_of(tmp_path, saved)) == page(lesson_of(tmp_path, text))


@pytest.mark.parametrize(
    ("claim", "reason"),
    [
        (r"\sum (x_i - \bar x)^2 = \sum x_i^2 - n \bar x^2", "split the sum"),
        (r"\sum x_i^2 - 2 c \sum x_i + n c^2 = \sum (x_i - c)^2", "write it as one sum"),
        (r"\frac{d}{dm} \sum (y_i - m x_i)^2 = -2 \sum x_i (y_i - m x_i)", "chain rule"),
        (r"\frac{1}{u} - \frac{1}{v} = \frac{v - u}{u v}", "common denominator"),
        (r"\frac{a x + b}{x} = a + \frac{b}{x}", "split the fraction"),
    ],
)
def test_the_steps_between_two_ends_are_filled_in(tmp_path, claim, reason):
    lesson = lesson_of(tmp_path, f"::: steps\nExpanding, we get\n$$ {claim} $$\n:::\n")
    check_document(lesson.document())
    assert reason in page(lesson)
    script = Lesson("")
    start, end = claim.split(" = ")
    script.chain(start, expect=end)
    ours, theirs = (
        [s.statement for b in walk(one.document().blocks) if isinstance(b, Chain) for s in b.steps]
        for one in (lesson, script)
    )
    assert ours == theirs


@pytest.mark.parametrize(
    ("setting", "claim", "reason"),
    [
        (
            "Let $Y = a + b W + c Z$, for random variables $W$ and $Z$.",
            r"\operatorname{Cov}(W, Y) = b \operatorname{Var}(W) + c \operatorname{Cov}(W, Z)",
            "covariance is linear",
        ),
        (
            r"Assume $E[\mathbf{u}] = 0$. Let $\mathbf{v} = \mathbf{c} + \mathbf{A}' \mathbf{u}$.",
            r"E[\mathbf{v}] = \mathbf{c}",
            "A′ E[u] expectation is linear",
        ),
        (r"Let $k = A \exp(-B/T)$.", r"\frac{d \ln k}{dT} = \frac{B}{T^2}", "laws of logarithms"),
    ],
)
def test_steps_are_filled_in_from_what_the_text_gives(tmp_path, setting, claim, reason):
    lesson = lesson_of(tmp_path, f"{setting}\n\n::: steps\nThen\n$$ {claim} $$\n:::\n")
    check_document(lesson.document())
    assert reason in page(lesson)


@pytest.mark.parametrize(
    ("typed", "printed"),
    [
        (r"\ce{2H2 + O2 -> 2H2O}", "2 H₂ + O₂ ⟶ 2 H₂ O"),
        (r"$\SI{3e8}{\metre\per\second}$", "3 × 10⁸ m s⁻¹"),
        ("CO~2~ or CO<sub>2</sub> in m^3^", "CO₂ or CO₂ in m³"),
        (r"\textbf{Safety} <i>first</i>, and `\textbf{x}`", r"Safety first, and \textbf{x}"),
        ("Which?\n(a) this\n(b) that", "Which?\n\n(a) this\n\n(b) that"),
        (
            "::: {.callout-note}\nMind.\n:::\n::: definition Bias\nSo.\n:::",
            "Definition (Bias). So.",
        ),
        ("$$ p = q $$ {#eq-a}\n\nSee @eq-a, and me@eq-b.org.", "See (1), and me@eq-b.org."),
        ("$$\n\\begin{aligned}\n\np &= q\n\n\\end{aligned}\n$$", "p = q"),
        (r"Take $ x \in \R $ or $y_1 $, for $5 or $ 6.", "x ∈ ℝ or y₁, for $5 or $ 6."),
        (
            '<center><img src="dot.gif" alt="A dot"></center>\n\n<br>\n\\vspace{1cm}',
            "[Picture: A dot]",
        ),
        (
            "$$p = q$$ and so\n\nOne.\n$$\nr = s\n+ t\n$$ (7)\n---",
            "and so\n\nOne.\n\n    r = s + t ",
        ),
        ("1. Let\n\\begin{align*}\np = q\n\\end{align*}\nhold.", "p = q\n\n   hold."),
        ("> Let $$p\n> = q$$", "    p = q"),
        ("::: columns\n::: column\nSo.\n:::\n:::", "So."),
        ("::: {note} Goals\nSo.\n:::", "Note (Goals). So."),
        ("::: {#exr-a}\nWhy?\n:::\n::: {#sol-a}\nSo.\n:::", "(a) Why?\n\nSolution. So."),
        ("Text.\n\n##\xa0Next", "Next\n────"),
        ("::: example\nA coin.\n:::", "Example. A coin."),
        ("::: form arrhenius\nmarks: 4\n:::", "Total: 4 marks"),
        ("---\nauthor:\n  - A\n  - B\ndate: May\n---\nText.", "A, B · May"),
        ("::: {.question #q1 marks=4}\nA\n:::\n::: question (2 points)\nB\n:::", "Total: 6 marks"),
        ("| $|z|$ | cost |\n|---|---|\n| $5 | $6 |", "|z|  cost"),
        ("![A dot](dot.gif){width=50%}\n\n~~old~~", "[Picture: A dot]\n\n~~old~~"),
    ],
)
def test_what_teachers_type(tmp_path, typed, printed):
    assert printed in str(Handout(lesson_of(tmp_path, typed).document()))


def test_a_solutions_footnote_reaches_no_student(tmp_path):
    text = "::: exercise\nWhy?\n:::\n::: answer\nSo.[^n]\n:::\n\n[^n]: A secret.\n"
    lesson = lesson_of(tmp_path, text)
    assert "So. (A secret.)" in page(lesson) and "secret" not in page(lesson, student=True)


def test_no_two_equations_have_the_same_number(tmp_path):
    text = (
        "$$ p = q \\tag{2} $$\n\n$$ r = s \\label{r} $$\n\nSee \\eqref{r}.\n\n::: form power\n:::"
    )
    handout = Handout(lesson_of(tmp_path, text).document())
    assert re.findall(r"(?m)  \((\d)\)$", str(handout)) == ["2", "3", "4", "5"]
    assert "See (3)." in str(handout) and r"\setcounter{equation}{2}" in handout.render(".tex")
    assert all(handout.render(suffix) for suffix in FORMATS)


def test_what_could_not_be_checked_is_listed(tmp_path):
    lesson = lesson_of(tmp_path, "Text.\n\nHence\n$$ \\oint_C f = (a + b)^2 = a \\oplus b $$\n")
    assert {entry.place.rpartition(":")[2] for entry in lesson.unchecked} == {"4"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "One.\n\nExpanding,\n$$ (a + b)^2 = (a + b)(a + b) = a^2 + b^2 $$",
            r"week\.md:4: refuted",
        ),
        ("::: question\nWhy?\n:::\n::: solutoin\nSo.\n:::", "4: .*Did you mean solution"),
        ("::: solution\nSo.\n:::", "1: .*in a ::: question"),
        ("\n::: question\nWhy?", "2: .*never closed"),
        ("Text.\n:::", "2: .*closes no block"),
        ("::: question\n::: derivation line\n:::\n:::", "2: .*inside another block"),
        ("::: example line\n:::", "needs data"),
        ("::: example line\ndatum: a.csv\n:::", "takes model"),
        ("![x](../elsewhere.png)", "only files in its own project"),
        ("![x](missing.png)", "No such file"),
        ("\n\nSee $\\write{x}$.", r"3: .*\\write cannot be printed"),
        ("$$\np\n= q\n$$\n\n$\\nope$", r"6: .*\\nope"),
        ("<table></table>", "not HTML"),
        (r"As in \cite{ols}.", r"\\cite is LaTeX"),
        (r"\ce{A@B}", "@ cannot be printed"),
    ],
)
def test_a_fault_is_named_with_its_line(tmp_path, text, message):
    with pytest.raises(DeriveError, match=message):
        lesson_of(tmp_path, text)


def test_a_build_never_replaces_its_lesson(tmp_path):
    (path := tmp_path / "week.md").write_text("Text.")
    with pytest.raises(DeriveError, match="also an input"):
        build(path, tmp_path, ["md", "txt"])
    assert [*tmp_path.iterdir()] == [path] and path.read_text() == "Text."


def test_an_answer_that_counts_as_a_given_is_listed(tmp_path):
    answer = r"\operatorname{Var}(\hat\beta) = \frac{\sigma}{\sum x_i^2}"
    text = f"Let $z = 2 x$.\n\n::: question\nFind it.\n:::\n::: solution\n$$ {answer} $$\n:::\n"
    (listed,) = lesson_of(tmp_path, text).unchecked
    assert str(listed).endswith(f"week.md:7: not checked: {answer} (it is taken on trust)")


def test_the_teacher_is_told_how_the_data_were_read_and_of_a_poor_fit(tmp_path):
    rows = "".join(f"| {k} | {y} |\n" for k, y in enumerate((1.1, 1.9, 3.2, 3.9, 4.9), 1))
    (path := tmp_path / "week.md").write_text(f"::: example langmuir\n| dose | load |\n{rows}:::\n")
    said = []
    build(path, tmp_path / "out", ["txt"], said.append)
    assert said[0].endswith(
        "week.md:1: note: No column is named c or Gamma, so the left one is taken as c."
    )
    assert len(said) > 1 and "note" not in (tmp_path / "out" / "week.txt").read_text()


@pytest.mark.parametrize(
    ("words", "is_listed"),
    [
        ("The variance is", True),
        ("", True),
        ("Suppose that", False),
        ("<!-- derive: assume -->", False),
    ],
)
@pytest.mark.parametrize(
    "formula",
    [
        r"\operatorname{Var}(\hat\beta) = \frac{\sigma^2}{\sum x_i}",
        r"\operatorname{Var}(b) = v/n^2",
    ],
)
def test_a_given_that_no_word_supposes_is_listed(tmp_path, words, is_listed, formula):
    listed = lesson_of(tmp_path, f"A slope.\n\n{words}\n$$ {formula} $$\n").unchecked
    assert [entry.reason for entry in listed] == ["it is taken on trust"] * is_listed


NUMBERED = r"""
::: question
First.
:::
::: solution
$$ a + a = 2 a \label{inside} $$
$$ b + b = 2 b \tag{7} $$

::: figure line
| x | y |
|---|---|
| 1 | 2 |
| 2 | 3 |
| 3 | 5 |
:::
:::

$$ c + c = 2 c \label{outside} $$
See \eqref{outside} here.

::: example line
| x | y |
|---|---|
| 1 | 2 |
| 2 | 3 |
| 3 | 5 |
:::

::: figure line
caption: Last
| x | y |
|---|---|
| 1 | 2 |
| 2 | 3 |
| 3 | 5 |
:::
"""


@pytest.mark.parametrize("suffix", [".txt", ".pdf", ".tex"])
@pytest.mark.parametrize("room", [None, 0])
def test_a_sheet_has_the_numbers_of_its_key(tmp_path, suffix, room):
    if suffix != ".txt" and not (which("pdftotext") and which("pdflatex")):
        pytest.skip("needs pdflatex and pdftotext")
    document = lesson_of(tmp_path, NUMBERED).document()
    for student in (False, True):
        Handout(document, student, room=room).save(path := tmp_path / f"page{suffix}")
        commands = [["pdflatex", "-halt-on-error", path.name]] * 2 * (suffix == ".tex")
        for command in commands + [["pdftotext", "page.pdf"]] * (suffix != ".txt"):
            subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
        page = " ".join((tmp_path / "page.txt").read_text().split())
        assert "See (9) here" in page and "Figure 3. Last" in page
        assert ("2b" in page.replace(" ", "").replace("𝑏", "b")) != student


def test_the_units_of_a_quantity_stay_apart(tmp_path):
    page = Handout(lesson_of(tmp_path, r"Take \SI{8.3}{J/(mol K)}.").document()).render(".md")
    assert r"mol\,K" in page

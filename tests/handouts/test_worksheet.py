"""`worksheet` and `build` as teachers use them: editions, variants, and what is refused."""

import os
import re
import subprocess
import sys
from contextlib import suppress

import numpy as np
import pytest

import derive
from derive import DeriveError
from derive.handouts import Handout
from derive.handouts.building import build
from derive.handouts.document import Document, Part, Table, walk
from derive.terms import latex
from tests.oracle import value

CSV = "time (s),speed (m/s)\n1,2.1\n2,3.9\n3,\n4,8.3\n5,9.8\n"
LESSON = r"""
from derive import Lesson, rules
lesson = Lesson("Squares")
with lesson.part("Multiply out the square."):
    lesson.chain("(a + b)^2", rules.expand, rules.collect, expect="{}")
code = {{"note.txt": "made"}}
"""


def command(*words, cwd, flags=()):
    argv = [sys.executable, *flags, "-m", "derive", *words]
    return subprocess.run(argv, cwd=cwd, capture_output=True, encoding="utf-8", timeout=120)


@pytest.fixture
def table(tmp_path):
    (path := tmp_path / "cart.txt").write_text(CSV)
    return path


def test_the_command_writes_a_sheet_and_says_how_it_read_the_data(table):
    words = "worksheet", "v = u + a t", "--data", table.name, "--author", "A. N. Other"
    done = command(*words, "-o", "a.md", cwd=table.parent)
    assert done.returncode == 0 and "row 4" in done.stderr
    page = (table.parent / "a.md").read_text(encoding="utf-8")
    slope = np.polyfit([1, 2, 4, 5], [2.1, 3.9, 8.3, 9.8], 1)[0]
    assert f"a = ({slope:.3f} \\pm" in page and "m/s²" in page and "A. N. Other" in page


def test_a_sheet_without_data_loads_no_plotting_or_arrays(tmp_path):
    done = command("worksheet", "line", "-o", "a.pdf", cwd=tmp_path, flags=["-Ximporttime"])
    assert (tmp_path / "a.pdf").read_bytes().startswith(b"%PDF")
    assert not re.search(r"\| +(matplotlib|numpy)$", done.stderr, re.MULTILINE)


@pytest.mark.parametrize("model", ["v = u + a t", "langmuir"])
def test_students_get_no_step_or_answer(model, table):
    key, sheet = (derive.worksheet(model, table, student=student) for student in (False, True))
    source = sheet.render(".tex")
    parts = Document("", [block for block in key.document.blocks if isinstance(block, Part)])
    lines = {latex(theorem.statement.right, True) for theorem in parts.theorems()}
    stated = re.findall(r"\\question.*?\\nopagebreak|% derive: define.*?\\end", source, re.DOTALL)
    for part in stated:
        source = source.replace(part, "")
    assert not [line for line in lines if len(line) > 28 and line in source]
    numbers = set(re.findall(r"\d\.\d{3,}", str(key)))
    for suffix in (".tex", ".md", ".html", ".txt"):
        page = sheet.render(suffix)
        assert "Hint" in page and not re.search(r'\\boxed|"[^"]*boxed"|┌|<img|addplot|!\[', page)
        assert numbers and not [number for number in numbers if number in page]


def test_students_get_every_formula_that_stands_outside_a_part():
    lesson = derive.Lesson("")
    square = lesson.chain("(a + b)^2", derive.rules.expand, derive.rules.collect)
    with lesson.part("Use {} to square 101.", square):
        lesson.show("101^2 = 10201")
    page = str(Handout(lesson.document(), student=True))
    assert "2 a b" in page and "Use (1)" in page and "Name: __" in page and "10201" not in page


def test_detail_adds_lines_and_loses_no_reason():
    pages = [str(derive.worksheet("line", detail=level)) for level in ("key", "normal", "full")]
    signs = [page.count(" = ") for page in pages]
    assert signs[0] < signs[1] <= signs[2]
    assert all("chain" in page and page.count("┌") == pages[0].count("┌") for page in pages)


def columns(handout):
    (data,) = (b for b in walk(handout.document.blocks) if isinstance(b, Table))
    return [np.array([float(value(cell[0], {})) for cell in row[1:]]) for row in data.rows]


def straightened(x, y):
    slope, intercept = np.polyfit(1 / x, 1 / y, 1)
    return slope, intercept, 1 / intercept, slope / intercept


@pytest.mark.parametrize(
    "model, options, fit, whole",
    [
        ("line", {}, lambda x, y: np.polyfit(x, y, 1), True),
        ("line", {"sums": "centred"}, lambda x, y: np.polyfit(x, y, 1), True),
        ("line", {"weighted": True}, lambda x, y, w: np.polyfit(x, y, 1, w=w**0.5), True),
        ("y = m x", {}, lambda x, y: [x @ y / (x @ x)], True),
        ("y = a x^2 + b x + c", {}, lambda x, y: np.polyfit(x, y, 2), True),
        (r"\ln y = a/x + b", {}, lambda x, y: np.polyfit(1 / x, np.log(y), 1), False),
        (r"y = \frac{V x}{K + x}", {}, straightened, False),
    ],
)
def test_each_variant_differs_and_the_key_fits_it(model, options, fit, whole):
    made = derive.worksheet(model, variants=20, **options)
    key = next(b for b in made.key.document.blocks if isinstance(b, Table))
    answers = [tuple(float(value(cell[0], {})) for cell in row[1:]) for row in key.rows]
    assert len(set(answers)) == 20
    for sheet, expected in zip(made.students, answers, strict=True):
        data = columns(sheet)
        assert sheet.student and fit(*data) == pytest.approx(expected, rel=6e-4)
        assert not whole or all(number % 1 == 0 for number in np.concatenate([*data, expected]))


def test_variants_can_imitate_the_classs_data(table):
    made = derive.worksheet("line", table, variants=3)
    assert all(list(columns(sheet)[0]) == [1, 2, 4, 5] for sheet in made.students)
    assert "(m/s)" in str(made.students[0])


@pytest.mark.parametrize(
    ("model", "exact"), [("y = a + x/k", True), ("y = a e^{k x}", False), ("langmuir", False)]
)
def test_the_introduction_says_whether_a_straight_line_is_the_best_fit(model, exact):
    text = " ".join(str(derive.worksheet(model)).split())
    assert ("That line gives the best fit" in text) == exact == ("the residual itself" in text)
    assert ("quick estimates" in text) != exact


def test_a_terminal_sees_a_sign_of_life_and_a_pipe_does_not(tmp_path):
    screen, terminal = pytest.importorskip("pty").openpty()
    argv = [sys.executable, "-m", "derive", "worksheet", "line", "-o", "a.txt"]
    with subprocess.Popen(argv, cwd=tmp_path, stderr=terminal, env=os.environ | {"TERM": "xterm"}):
        os.close(terminal)
        shown = b""
        with suppress(OSError):  # how Linux ends a terminal's output
            while more := os.read(screen, 4096):
                shown += more
    os.close(screen)
    assert b"Deriving" in shown
    assert command(*argv[3:], cwd=tmp_path).stderr == ""


def test_the_same_seed_gives_the_same_files(tmp_path):
    def files(folder, seed):
        words = "worksheet", "line", "--variants", "3", "--seed", seed, "-o", f"{folder}/q.pdf"
        said = command(*words, cwd=tmp_path).stdout
        assert re.fullmatch(r"Wrote ..q-01.pdf to ..q-03.pdf, and ..q-key.pdf\n", said)
        return {path.name: path.read_bytes() for path in (tmp_path / folder).iterdir()}

    first = files("a", "1")
    assert sorted(first) == ["q-01.pdf", "q-02.pdf", "q-03.pdf", "q-key.pdf"]
    assert first == files("b", "1") != files("c", "2")


@pytest.mark.parametrize(
    "model, options, message",
    [
        ("line", {"output": "a.rtf"}, "ends in one of"),
        ("line", {"detail": "all"}, "key, normal, full"),
        ("line", {"sums": "mean"}, "raw or centred"),
        ("line", {"ridge": -1}, "positive"),
        ("line", {"variants": 0}, "from 1 to 1000"),
        ("line", {"rows": "1-3"}, "no data"),
        ("line", {"data": {"x": [1, 2], "y": [1, 3]}, "weighted": True}, "--sigma"),
        ("langmuir", {"ridge": 1}, "linear in its parameters"),
        ("y = a e^{k x} + c", {"variants": 2}, "no linear form"),
    ],
)
def test_bad_options(model, options, message):
    with pytest.raises(DeriveError, match=message):
        derive.worksheet(model, **options)


def test_an_input_is_never_replaced_and_a_failure_loses_nothing(table):
    with pytest.raises(DeriveError, match="also an input"):
        derive.worksheet("line", table, table)
    (old := table.with_name("a.tex")).write_text("mine")
    with pytest.raises(DeriveError):
        derive.worksheet("line", table, old, title="Метод")
    assert (table.read_text(), old.read_text()) == (CSV, "mine")


def test_build_writes_both_editions_and_the_code(tmp_path):
    (tmp_path / "squares.py").write_text(LESSON.format("a^2 + 2 a b + b^2"))
    names = [path.name for path in build(tmp_path, tmp_path / "out", ["md"])]
    assert names == ["squares.md", "squares-student.md", "note.txt"]
    assert ["2 a b" in (tmp_path / "out" / name).read_text() for name in names[:2]] == [True, False]


@pytest.mark.parametrize(
    "script, message",
    [
        (LESSON.format("a^2 + b^2"), r"(?s)wrong\.py:5.*a = "),
        ("\n\nlesson = Lesson()", r"wrong\.py:3: NameError"),
        ("lesson = (", "SyntaxError"),
        ("", "variable named `lesson`"),
    ],
)
def test_one_wrong_lesson_stops_the_build(tmp_path, script, message):
    (tmp_path / "right.py").write_text(LESSON.format("a^2 + 2 a b + b^2"))
    (tmp_path / "wrong.py").write_text(script)
    with pytest.raises(DeriveError, match=message):
        build(tmp_path, tmp_path / "out")
    assert not (tmp_path / "out").exists()

"""Choosing the questions, a laboratory's numbers, class sets, and the course's quiz system."""

import copy
import csv
import io
import pickle
import re
import subprocess
import sys
import unicodedata
from concurrent.futures import ThreadPoolExecutor
from html import unescape
from pathlib import Path
from xml.etree import ElementTree
from zipfile import ZipFile

import numpy as np
import pytest
from scipy.stats import linregress

import derive
from derive import DeriveError
from derive.handouts import Handout
from derive.handouts.document import Chain, Document, Figure, Paragraph, Part, Plot, Series, walk
from tests.oracle import value

RATES = "T (K),k (1/s)\n300,1.50e-3\n310,5.6e-3\n320,2.00e-2\n330,6.3e-2\n340,1.96e-1\n"
DATA = {"x": [1.0, 2.0, 3.5, 5.0, 7.0, 9.0], "y": [2.3, 3.1, 4.9, 5.8, 8.4, 9.6]}


@pytest.fixture
def rates(tmp_path):
    (path := tmp_path / "rates.csv").write_text(RATES)
    return path


def text(handout):
    return " ".join(str(handout).split())


def parts(handout):
    return [block for block in handout.document.blocks if isinstance(block, Part)]


@pytest.mark.parametrize(
    ("model", "chosen", "there", "absent"),
    [
        ("line", "example", "The sums", "Differentiate"),
        ("line", "minimum", "global minimum", "Solve the normal"),
        ("line", "derivation", "Solve the normal", "global minimum"),
        ("langmuir", "scatchard", "Scatchard", "Lineweaver"),
        ("langmuir", ["eadie", "example"], "Γ against Γ/c", "Scatchard"),
        ("langmuir", "derivation", "Gauss-Newton", "Scatchard"),
    ],
)
def test_parts_are_chosen(model, chosen, there, absent):
    page = text(derive.worksheet(model, DATA, parts=chosen))
    assert there in page and absent not in page


def test_hints_marks_and_room():
    sheet = derive.worksheet("line", DATA, parts="example", marks=[4, 1], hints=False, student=True)
    page = text(sheet)
    assert "Total: 5 marks" in page and "[4 marks]" in page and "[1 mark]" in page
    assert "Hint" not in page
    assert r"{0pt}{1.8cm}" in derive.worksheet("line", student=True, room=2).render(".tex")
    with pytest.raises(DeriveError, match="3 marks for 2 parts"):
        derive.worksheet("line", DATA, parts="example", marks="1,2,3")


def test_estimates_have_units_and_errors_and_data_keep_their_digits(rates):
    page = text(derive.worksheet("arrhenius", rates, parts="example"))
    kelvin, k = np.loadtxt(rates, delimiter=",", skiprows=1).T
    line = linregress(1 / kelvin, np.log(k))
    energy, error = (8.314462618e-3 * v for v in (-line.slope, line.stderr))
    assert f"E_a = ({energy:.2f} ± {error:.2f}) kJ/mol" in page
    assert "1.50 · 10⁻³ 5.6 · 10⁻³" in page and "true fit" not in page.lower()
    assert "decide this unweighted fit" in page
    commas = text(derive.worksheet("arrhenius", rates, parts="example", decimal_comma=True))
    assert "1,50 · 10⁻³" in commas and not re.search(r"\d\.\d", commas)


@pytest.mark.parametrize(
    ("model", "options"),
    [
        ("line", {}),
        ("line", {"sums": "centred", "weights": [1, 2, 1, 3, 1, 2]}),
        ("line", {"sigma": [0.1, 0.2, 0.1, 0.3, 0.2, 0.2]}),
        (r"y = \frac{g x^2}{2}", {}),
        ("y = a + b x + c x^2", {"sums": "centred"}),
        (r"y = a + b x + c x^2 + \frac{d x^3}{2}", {}),
        ("y = a e^{k x}", {}),
        (r"y = \frac{V x}{K + x}", {"weights": [1, 2, 1, 3, 1, 2]}),
    ],
)
def test_the_errors_that_are_worked_by_hand_are_those_of_the_fit(model, options):
    sheet = derive.worksheet(model, DATA, parts="example", uncertainty=True, **options)
    picks = {name: given for name, given in options.items() if name != "sums"}
    form = None if "x}" not in model else "1"
    wanted = list(derive.fit(model, DATA, form=form, **picks).standard_errors.values())
    chains = [block for block in parts(sheet)[1].solution if isinstance(block, Chain)]
    worked = [float(value(c.steps[-1].statement.right, {})) for c in chains[-len(wanted) :]]
    assert worked == pytest.approx(wanted, rel=0.01)


def test_a_form_is_not_worked_where_the_data_break_its_condition():
    x = np.arange(-2.25, 3.9, 0.75)
    peak = {"x": x + 20, "y": (0.98 * np.exp(-(x**2) / 4)).round(3)}
    page = text(derive.worksheet(r"y = e^{-(x - c)^2/w^2}", peak, parts="example"))
    assert "cannot be used: it needs x − c" in page and re.search(r"c = (20\.0|19\.9)", page)


def test_a_warning_goes_to_the_teacher_and_not_on_the_sheet():
    straight = {"x": [1, 2, 3, 4, 5], "y": [1.1, 1.9, 3.2, 3.9, 4.9]}
    sheet = derive.worksheet("langmuir", straight, parts="example")
    warnings = derive.fitting.fit_sample(*derive.fitting.load("langmuir", straight)).warnings
    assert warnings and all(w in sheet.notes and w not in text(sheet) for w in warnings)


def test_variants_are_physical(rates):
    for made in derive.worksheet("arrhenius", variants=8).key.examples:
        assert 290 <= made.sample.x[0].min() < made.sample.x[0].max() <= 340
    given = np.loadtxt(rates, delimiter=",", skiprows=1)[:, 1]
    quiz = derive.worksheet("arrhenius", rates, variants=8)
    for made in quiz.key.examples:
        assert np.abs(np.log(made.sample.response.values / given)).max() < np.log(2.2)
    assert len(parts(quiz.students[0])) == 1 and "Differentiate" not in text(quiz.students[0])


def test_variants_keep_a_gentle_slope_and_estimates_of_betas_have_hats():
    x = np.arange(58.0, 73)
    data = {"x": x, "y": 3.45 * x + 900 + np.resize([1, -1, 0], 15)}
    quiz = derive.worksheet(r"y = \beta_0 + \beta_1 x", data, variants=10)
    for made in quiz.key.examples:
        assert 2 < linregress(*made.sample.x, made.sample.response.values).slope < 5
    assert "Fit ŷ = β̂₀ + β̂₁ x" in unicodedata.normalize("NFC", text(quiz.students[0]))


def test_a_derivation_keeps_the_error_term_of_its_model():
    page = text(derive.worksheet(r"y = a + b x + \varepsilon", sums="centred", uncertainty=True))
    assert "Var(εᵢ) = σ²" in page and "ε²" not in page and "σ²(1/n + (x₀ − x̄)²/S_xx)" in page


def by_hand(example):
    """The line's answers, and those of each mistake."""
    (x,), y = example.sample.x, example.sample.response.values
    line, swapped, n = linregress(x, y), linregress(y, x), len(x)
    wrong = (n * x @ y - x.sum() * y.sum()) / ((n - 1) * x.sum() ** 2)
    return {
        "m": line.slope, "b": line.intercept, "error of m": line.stderr,
        "m: x and y swapped": swapped.slope, "m: (Σx)² for Σx²": wrong,
        "error of m: n for n − 2": line.stderr * np.sqrt((n - 2) / n),
    }  # fmt: skip


@pytest.fixture(scope="module")
def quiz():
    return derive.worksheet("line", variants=4, uncertainty=True, title="<b> & {1:SA:=x} \\( a/b")


def test_the_key_as_a_table(quiz):
    rows = list(csv.DictReader(io.StringIO(quiz.key.render(".csv").decode("utf-8-sig"))))
    for row, example in zip(rows, quiz.key.examples, strict=True):
        wanted = {key: number for key, number in by_hand(example).items() if row[key]}
        assert len(wanted) > 4
        assert {key: float(row[key]) for key in wanted} == pytest.approx(wanted, rel=1e-5, abs=1e-9)


def test_a_quiz_on_paper_has_room_for_a_table_of_sums(quiz):
    assert str(quiz.students[0].render(".html")).count("height: 9cm") == 2


@pytest.mark.parametrize("lines, pages", [(30, 1), (38, 1), (42, 2)])
def test_a_last_page_that_is_nearly_empty_is_saved_if_it_can_be(lines, pages):
    handout = Handout(Document("", [Paragraph("A line.")] * lines))
    assert len(re.findall(rb"/Type ?/Page\b", handout.render(".pdf"))) == pages


def test_moodle(quiz, tmp_path):
    quiz.save(tmp_path / "quiz.xml")
    assert [path.name for path in tmp_path.iterdir()] == ["quiz.xml"]
    category, *questions = ElementTree.parse(tmp_path / "quiz.xml").getroot()
    assert category.findtext("category/text").endswith(r"<b> & {1:SA:=x} \( a//b")
    number = r"-?\d+\.?\d*(?:e[-+]?\d+)?"
    gap = rf"\{{1:NUMERICAL:=({number}):({number})((?:~%0%{number}:{number}#[^~}}#]+)*)\}}"
    for question, example in zip(questions, quiz.key.examples, strict=True):
        task, wanted = question.findtext("questiontext/text"), by_hand(example)
        gaps = re.findall(gap, task)
        assert question.get("type") == "cloze" and len(gaps) == task.count(":NUMERICAL:") == 4
        for (right, tolerance, _), key in zip(gaps, ("m", "b", "error of m"), strict=False):
            assert abs(float(right) - wanted[key]) < float(tolerance) / 10
        assert "swapped" in gaps[0][2] and "The sums" in question.findtext("generalfeedback/text")
        assert all(rf"\({y:g}\)" in task for y in example.sample.response.values)


def test_qti(quiz):
    package = ZipFile(io.BytesIO(quiz.key.render(".zip")))
    (file,) = ElementTree.fromstring(package.read("imsmanifest.xml")).iterfind(".//{*}file")
    slopes, *others = ElementTree.fromstring(package.read(file.get("href"))).iterfind(
        "{*}assessment/{*}section/{*}section"
    )
    assert len(others) == 3 and slopes.findtext(".//{*}selection_number") == "1"
    for item, example in zip(slopes.iterfind("{*}item"), quiz.key.examples, strict=True):
        low, high = (float(item.findtext(f".//{{*}}{end}")) for end in ("vargte", "varlte"))
        assert low < by_hand(example)["m"] < high < low + 0.03 * abs(low)
        assert "swapped" in item.findtext("{*}itemfeedback//{*}mattext")


def test_a_header_stays_text_in_a_quiz():
    header = r"<i>{1:SA:=x} \(a\) $$b$$"
    made = derive.worksheet("line", {header: DATA["x"], "y": DATA["y"]})
    task = ElementTree.fromstring(made.render(".xml")).findtext("question/questiontext/text")
    assert not re.search(r"<i>|\{1:SA|\\\(a|\$\$", task)
    assert "<i>{1:SA:=x}" in unescape(task).replace("\N{WORD JOINER}", "")


def test_a_class_set_replaces_the_whole_of_the_last_or_nothing(tmp_path, monkeypatch):
    def files():
        return {path.name: path.read_bytes() for path in tmp_path.iterdir()}

    derive.worksheet("line", output=tmp_path / "q.txt", variants=3)
    (tmp_path / "q-2024.txt").write_text("mine")
    before, smaller, moved = files(), derive.worksheet("line", variants=2, seed=5), Path.replace

    def failing(path, target):
        if path.name == "new" and target.name == "q-key.txt":
            raise OSError(28, "No space left on device")
        return moved(path, target)

    with monkeypatch.context() as patch, pytest.raises(DeriveError, match="No space"):
        patch.setattr(Path, "replace", failing)
        smaller.save(tmp_path / "q.txt")
    assert files() == before
    smaller.save(tmp_path / "q.txt")
    assert sorted(files()) == ["q-01.txt", "q-02.txt", "q-2024.txt", "q-key.txt"]


def test_results_pickle_and_copy(quiz):
    sheet, forms = derive.worksheet("langmuir", DATA), derive.linearise("logistic")
    for clone in (lambda item: pickle.loads(pickle.dumps(item)), copy.deepcopy):
        assert clone(sheet).render(".tex") == sheet.render(".tex")
        assert clone(quiz).key.render(".csv") == quiz.key.render(".csv")
        assert str(clone(forms)) == str(forms)


def test_threads_agree():
    def made(_):
        return derive.worksheet("y = a e^{k x}", DATA, parts="example").render(".html")

    with ThreadPoolExecutor(3) as pool:
        assert len(set(pool.map(made, range(3)))) == 1


def test_plots_leave_matplotlib_alone():
    code = "import sys, derive; derive.worksheet('line', dict(x=[1,2,3], y=[1,3,4])).render('.pdf')"
    code += "; assert 'matplotlib' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True, timeout=120)


@pytest.mark.parametrize(
    "options",
    [{"model": 3}, {"title": None}, {"variants": "3"}, {"output": 7}, {"ridge": "1"}, {"data": 5},
     {"colour": 1}, {"parts": 2}, {"marks": 1.5}, {"room": 99}, {"seed": None}, {"known": 4}],
)  # fmt: skip
def test_a_wrong_argument_is_our_error(options):
    with pytest.raises(DeriveError):
        derive.worksheet(**{"model": "line", **options})


def test_a_character_with_no_font_is_refused_in_a_pdf():
    with pytest.raises(DeriveError, match="no font"):
        Handout(Document("\U00016fe4\U0001b170", [])).render(".pdf")


def test_an_axis_far_from_zero_is_counted_from_a_round_number():
    plot = Plot("t", "y", [Series("points", [(1.7e9, 1), (1.7e9 + 90, 2)])])
    source = Handout(Document("", [Figure([plot])])).render(".tex")
    assert "(0,1) (90,2)" in source and "$1700000000$" in source


def test_slides_show_a_line_at_a_time_and_formulas_have_alternative_text():
    slides = derive.worksheet("y = m x", parts="derivation", slides=True)
    steps = sum(len(getattr(block, "steps", ())) for block in walk(slides.document.blocks))
    pdf = slides.render(".pdf")
    assert len(re.findall(rb"/Type\s*/Page\b", pdf)) > steps and b"pdfuaid" in pdf


def test_the_fit_has_its_units_where_the_errors_are_a_part_of_their_own(rates):
    sheet = derive.worksheet("arrhenius", rates, parts="example", uncertainty=True)
    fit, errors = text(sheet).split("(b) Find the standard errors")
    assert re.search(r"E_a ≈ 103\.\d kJ/mol", fit) and "±" not in fit and "±" in errors


def test_a_worked_error_rounds_to_the_one_that_is_reported():
    data = {"x": [2, 3.5, 5, 6.5, 8, 9.5, 11], "y": [52, 58, 61, 70, 74, 79, 88]}
    page = text(derive.worksheet("line", data, parts="example", sums="centred", uncertainty=True))
    assert "≈ 0.1949" in page and "3.88 ± 0.19" in page
    assert "b = ȳ − m x̄ = 68.857 − 3.881 · 6.5 ≈ 43.63" in unicodedata.normalize("NFC", page)


def test_the_sums_of_columns_with_words_for_names_are_named_as_in_a_textbook():
    data = {"educ": [10, 12, 12, 14, 17], "exper": [4, 6, 2, 10, 5], "wage": [11, 14, 13, 19, 22]}
    model = r"\ln(wage) = a + b educ + c exper"
    page = text(derive.worksheet(model, data, parts="example", sums="centred"))
    assert "with 1 for educᵢ, 2 for experᵢ and y for ln wageᵢ" in page
    assert "S₁₂" in page and "ȳ for mean(ln wage)" in unicodedata.normalize("NFC", page)


def test_the_key_has_true_sums_under_their_formulas():
    key = derive.worksheet("michaelis-menten", variants=2).key
    assert "Σ uᵢ²" in text(key)
    assert all(f" {np.sum(e.sample.x[0] ** -2):.6g} " in text(key) for e in key.examples)


@pytest.mark.parametrize(
    "column, printed",
    [([0.00672, 0.011, 0.2], "0.00672 0.0110 0.200"), ([6, 80, 100], "yᵢ 6 80 100"),
     ([0.000953, 0.0123, 0.376], "9.53 · 10⁻⁴ 1.23 · 10⁻² 3.76 · 10⁻¹")],
)  # fmt: skip
def test_the_numbers_of_a_column_print_alike(column, printed):
    assert printed in text(derive.worksheet("line", {"x": [1, 2, 3], "y": column}, parts="example"))


def test_a_hint_in_a_quiz_is_called_one(quiz):
    assert "Hint. Make a table" in quiz.key.render(".xml").decode()


def test_the_mean_of_the_squared_residuals_is_worked_out():
    page = text(derive.worksheet("line", parts="uncertainty"))
    assert "= Σ Var(m̂ xᵢ + b̂)" in page and "the last part" not in page


def test_mistakes_are_named_in_the_letters_of_the_question(rates):
    def header(*given, **options):
        return derive.worksheet(*given, variants=2, **options).key.render(".csv").decode()

    assert "a: t and v swapped" in (line := header("v = v_0 + a t")) and "(Σt)² for Σt²" in line
    assert "1/T and ln k swapped" in header("arrhenius", rates)


def test_variants_copy_the_scatter_and_the_decimals_of_a_file(tmp_path):
    x = np.arange(1, 31)
    for noise, places in ((0.004, 3), (4, 1)):
        y = (2 * x + 30 + np.random.default_rng(0).normal(0, noise, 30)).round(places)
        np.savetxt(path := tmp_path / "a.csv", np.c_[x, y], f"%d,%.{places}f", header="x,y")
        made = [e.sample for e in derive.worksheet("line", path, variants=40).key.examples]
        variances = [np.polyfit(*s.x, s.response.values, 1, full=True)[1] / 6 for s in made]
        wanted = np.polyfit(x, y, 1, full=True)[1][0] / 28
        assert np.mean(variances) == pytest.approx(wanted, rel=0.3)
        cells = [cell for sample in made for cell in sample.response.typed.values()]
        assert {len(cell.partition(".")[2]) for cell in cells} == {places}


def test_variants_over_decades_copy_a_relative_scatter_and_the_digits(rates):
    def variance(kelvin, k):
        return np.polyfit(1 / kelvin, np.log(k), 1, full=True)[1][0]

    made = [e.sample for e in derive.worksheet("arrhenius", rates, variants=40).key.examples]
    wanted = variance(*np.loadtxt(rates, delimiter=",", skiprows=1).T)
    found = np.mean([variance(*sample.x, sample.response.values) for sample in made])
    assert found == pytest.approx(wanted, rel=0.4)
    assert all(re.fullmatch(r"\d\.\d\de-\d", c) for s in made for c in s.response.typed.values())

"""Workbooks with data pasted in, recalculated by LibreOffice and compared with NumPy."""

import shutil
import subprocess

import numpy as np
import pytest
from numpy.testing import assert_allclose
from openpyxl import load_workbook

from derive import DeriveError, codegen

X, Y = np.array([[0.5, 1, 2, 4, 9, 15], [3.2, 5.1, 6.5, 8.1, 8.9, 9.5]])
SIGMA = np.array([1, 1, 2, 2, 3, 1]) / 10
LINE, SIGNED = "y = m x + b", r"y = a e^{-x^2} + b \ln x + \frac{c}{R} - x^2"
# The model, the options, and the rows to paste.
BOOKS = {
    "line": (LINE, {}, [*zip(X, Y, strict=True)]),
    "stamps": (LINE, {}, [*zip(X + 1.7e9, Y, SIGMA, strict=True)]),
    "origin": ("y = m x", {}, [*zip(X, Y, strict=True)]),
    "signed": (SIGNED, {"known": ["R=8"]}, [*zip(X, Y, strict=True)]),
    "quartic": ("y = a x^4 + b x^3 + c x^2 + d x + g", {}, [*zip(X, Y, strict=True)]),
    "form": ("langmuir", {"form": "lineweaver-burk"}, [*zip(X, Y, SIGMA, strict=True)]),
    "empty": (LINE, {}, []),
    "flat": (LINE, {}, [(0.1, 1), (0.1, 2), (0.1, 4)]),
    "text": (LINE, {}, [(1, 1), (2, "2,5"), (3, 4), (4, 4)]),
    "half": (LINE, {}, [(1, 1, 0.1), (2, 3, 0.1), (3, 4)]),
    "zero": ("langmuir", {"form": "lineweaver-burk"}, [(0, 0), (1, 3), (2, 4)]),
    "long": (LINE, {}, [(k, k) for k in range(1001)]),
}


@pytest.fixture(scope="module")
def sheets(tmp_path_factory):
    """For each book, the rows of its results by label."""
    if not shutil.which("soffice"):
        pytest.skip("LibreOffice is not installed")
    folder = tmp_path_factory.mktemp("books")
    for name, (model, options, rows) in BOOKS.items():
        codegen(model, path := folder / f"{name}.xlsx", **options)
        book = load_workbook(path)
        for j, row in enumerate(rows, 5):
            for k, value in enumerate(row, 1):
                book["Fit"].cell(j, k, value)
        book.save(path)
    office = "soffice", f"-env:UserInstallation={(folder / 'profile').as_uri()}", "--headless"
    job = "--convert-to", "xlsx", "--outdir", folder / "done", *folder.glob("*.xlsx")
    subprocess.run([*office, *job], check=True, capture_output=True, timeout=300)
    done = {n: load_workbook(folder / f"done/{n}.xlsx", data_only=True)["Fit"] for n in BOOKS}
    rows = {n: [*sheet.iter_rows(5, 40, 5, 7, values_only=True)] for n, sheet in done.items()}
    return {name: {label: rest for label, *rest in rows[name]} for name in BOOKS}


def solved(design, y, sigma=None):
    weights = np.ones(len(y)) if sigma is None else 1 / sigma
    root = np.linalg.pinv(np.transpose(design) * weights[:, None])
    values = root @ (y * weights)
    rss = np.sum(((y - values @ design) * weights) ** 2)
    return values, root @ root.T * (rss / (len(y) - len(values)) if sigma is None else 1), rss


@pytest.mark.parametrize(
    ("book", "names", "design", "y"),
    [
        ("line", "mb", [X, X**0], Y),
        ("origin", "m", [X], Y),
        ("signed", "abc", [np.exp(-X * X), np.log(X), X**0 / 8], Y + X * X),
        ("quartic", "abcdg", [X**k for k in range(4, -1, -1)], Y),
    ],
)
def test_estimates_and_errors(sheets, book, names, design, y):
    values, covariance, _ = solved(design, y)
    wanted = np.transpose([values, np.sqrt(np.diag(covariance))])
    assert_allclose([sheets[book][name] for name in names], wanted, rtol=1e-8)


def test_sigma_is_absolute_and_timestamps_lose_nothing(sheets):
    values, covariance, rss = solved([X, X**0], Y, SIGMA)
    assert_allclose(sheets["stamps"]["m"], [values[0], covariance[0, 0] ** 0.5], rtol=1e-9)
    assert_allclose(sheets["stamps"]["χ²"][0], rss, rtol=1e-6)
    assert_allclose(sheets["line"]["R²"][0], np.corrcoef(X, Y)[0, 1] ** 2)


def test_the_way_back(sheets):
    (m, b), covariance, _ = solved([1 / X, X**0], 1 / Y, SIGMA / Y**2)
    slopes = np.array([[0, -1 / b**2], [-b / m**2, 1 / m]])
    errors = np.sqrt(np.diag(slopes @ covariance @ slopes.T))
    found = [row for label, row in sheets["form"].items() if str(label).startswith(("K =", "Γ"))]
    assert_allclose(found, np.transpose([[1 / b, b / m], errors]), rtol=1e-10)


@pytest.mark.parametrize(
    ("book", "words"),
    [
        ("line", "fitted"),
        ("empty", "fewer rows"),
        ("flat", "do not determine"),
        ("text", "row 6 needs numbers"),
        ("half", "row 7 needs numbers"),
        ("zero", "c ≠ 0"),
        ("long", "below row 1004"),
    ],
)
def test_the_status_says_what_is_wrong(sheets, book, words):
    assert words in sheets[book]["Status"][0]
    assert (sheets[book]["R²"][0] is None) == (book != "line")


def test_an_empty_book_shows_no_errors(sheets):
    assert not any(str(cell).startswith("#") for row in sheets["empty"].values() for cell in row)


def test_words_stay_words(tmp_path):
    codegen(r"-y = a x + b", path := tmp_path / "=1+1.xlsx")
    words = [c for sheet in load_workbook(path) for row in sheet["A1:E4"] for c in row if c.value]
    assert {cell.data_type for cell in words} == {"s"}


def test_a_nonlinear_model_needs_a_form(tmp_path):
    with pytest.raises(DeriveError, match="--form"):
        codegen("langmuir", tmp_path / "a.xlsx")

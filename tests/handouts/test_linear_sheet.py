"""The worksheet of any linear model: true, tidy, in the model's letters, and right on data."""

import re
from functools import cache

import numpy as np
import pytest

from derive import DeriveError, Lesson, verify_files, worksheet
from derive.handouts import Handout, fit_parts
from derive.handouts.document import Chain, Deduction, walk
from derive.leastsq.model import read_model
from derive.terms import ONE, ZERO, Add, Entry, Mul, Neg, Pow, Sym, symbol
from tests.lessons import check_document
from tests.oracle import value

SHEETS = [
    ("y = m x + b", ""),
    (r"y = \beta_0 + \beta_1 x", "centred weights"),
    ("v = v_0 + a t", "ridge"),
    (r"s = u t - \frac{1}{2} g t^2", ""),
    (r"\ln y = p + q \ln x", "centred"),
    (r"y = \frac{a + b x}{1 + x}", "weights"),
    ("y = k (x - 3) + x^2", ""),
    ("S = n t + D", ""),
    ("y = c_0 + c_1 x_1 + c_2 x_2", "centred ridge"),
    (r"y = a \sin x + b \cos x + c", ""),
    ("cubic", ""),
    (r"y = \sum_{k=0}^{p} a_k x^k", ""),
]


@cache
def sheet(model, options=""):
    named = {"centred": ("sums", "centred"), "weights": ("weighted", True), "ridge": ("ridge", 1)}
    return worksheet(model, **dict(named[option] for option in options.split())).document


def lines(document, kind=Chain | Deduction):
    return [block for block in walk(document.blocks) if isinstance(block, kind)]


@pytest.mark.parametrize(("model", "options"), SHEETS)
def test_the_oracle_agrees_with_every_theorem(model, options):
    check_document(sheet(model, options))


@pytest.mark.parametrize(("model", "options"), SHEETS)
def test_the_latex_verifies(model, options, tmp_path):
    Handout(sheet(model, options)).save(tmp_path / "sheet.tex")
    report = verify_files([tmp_path / "sheet.tex"])
    assert report.exit_status == 0, str(report)


@pytest.mark.parametrize(("model", "options"), SHEETS)
def test_no_line_is_untidy_or_repeated_or_without_a_reason(model, options):
    for block in lines(sheet(model, options)):
        shown = [str(step.statement) for step in block.steps]
        assert len(set(shown)) == len(shown)
        assert all(step.reason for step in block.steps)
        assert not re.search(r"[+−] \(?−|\b[a-mo-z] n\b", " ".join(shown))
        for term in (t for s in block.steps for side in s.statement.terms for t in side.walk()):
            assert not (isinstance(term, Mul) and {ZERO, ONE} & {*term.args}), term
            assert not (isinstance(term, Add) and ZERO in term.args), term
            assert not (isinstance(term, Neg) and isinstance(term.arg, Neg)), term
            assert not (isinstance(term, Pow) and term.exponent in (ZERO, ONE)), term


def test_the_line_is_derived_as_in_a_textbook():
    first = lines(sheet("y = m x + b"), Chain)[0]
    assert [str(step.statement.right).replace(" ", "") for step in first.steps] == [
        "∂/∂mΣ(yᵢ−mxᵢ−b)²",
        "Σ2(yᵢ−mxᵢ−b)(−xᵢ)",
        "−2Σxᵢ(yᵢ−mxᵢ−b)",
        "−2Σ(xᵢyᵢ−mxᵢ²−bxᵢ)",
        "−2(Σxᵢyᵢ−mΣxᵢ²−bΣxᵢ)",
        "−2(S_xy−mS_xx−bS_x)",
    ]


def test_the_sheets_own_letters_avoid_the_models():
    document = sheet("S = n t + D")
    defined = {d.name.base for t in document.theorems() for d in t.context.definitions}
    counts = {count.base for t in document.theorems() for count in t.context.counts}
    assert defined and counts and (defined | counts).isdisjoint("SntD")


X, Y, W = np.array([1, 2, 4, 5, 7]), np.array([3, 4, 9, 8, 15]), np.array([1, 3, 2, 1, 4])


@pytest.mark.parametrize(
    ("model", "options", "design", "target"),
    [
        ("y = m x + b", "", [X, X**0], Y),
        ("y = m x + b", "weights ridge", [X, X**0], Y),
        ("y = m x", "ridge", [X], Y),
        ("y = a + b x + c x^2", "", [X**0, X, X**2], Y),
        ("y = a + b x + c x^2", "centred weights", [X**0, X, X**2], Y),
        (r"\ln y = x - \frac{a}{2 x} + 3 b", "centred", [-1 / (2 * X), 3 * X**0], np.log(Y) - X),
    ],
)
def test_the_boxed_formulas_give_what_numpy_does(model, options, design, target):
    design, parameters = np.array(design, float), read_model(model).parameters
    weighted = design * (W if "weights" in options else 1)
    penalty = np.diag([2.0 * ("ridge" in options and np.ptp(column) > 0) for column in design])
    wanted = np.linalg.solve(weighted @ design.T + penalty, weighted @ target)
    point = {symbol("n"): len(X), Sym("λ"): 2}
    for name, column in {"x": X, "y": Y, "w": W}.items():
        point |= {(symbol(name), (k,)): int(cell) for k, cell in enumerate(column, 1)}
    for block in reversed(lines(sheet(model, options), Deduction)):
        theorem = block.steps[-1].theorem
        if block.boxed and (name := theorem.statement.left) in parameters:
            point[name] = value(theorem.statement.right, point, theorem.context.definitions)
    assert [float(point[name]) for name in parameters] == pytest.approx(wanted)


def test_a_large_model_gets_each_row_of_its_system():
    theorems = sheet(r"y = \sum_{k=0}^{10} a_k x^k").theorems()
    rights = {str(theorem.statement.right) for theorem in theorems}
    assert {"Σ yᵢ", "Σ xᵢ yᵢ", "Σ xᵢ⁵ yᵢ", "Σ xᵢ¹⁰ yᵢ"} <= rights


def test_each_predictor_of_a_series_has_its_rows():
    derivative = lines(sheet(r"y = \sum_{k=1}^{p} b_k x_k"), Chain)[0].steps[-1].statement.right
    assert {
        len(t.args) for t in derivative.walk() if str(t).startswith("x") and type(t) is Entry
    } == {2}


@pytest.mark.parametrize(
    ("model", "options", "message"),
    [
        ("y = m x", "centred", "need a constant term"),
        (r"y = \sum_{k=0}^{p} a_k x^k", "centred", "need a constant term"),
        (r"y = \sum_{k=0}^{p} a_k^2 x^k", "", "times a function"),
        (r"y = \sum_{k=0}^{25} a_k x^k", "", "at most 25 parameters"),
    ],
)
def test_what_is_refused(model, options, message):
    with pytest.raises(DeriveError, match=message):
        sheet(model, options)


def test_the_parts_of_a_linear_fit_refuse_a_curve():
    with pytest.raises(DeriveError, match="not linear in b"):
        fit_parts(Lesson("Growth"), "y = a e^{b x}")

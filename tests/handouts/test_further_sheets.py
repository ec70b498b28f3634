"""The matrix form and the uncertainty of a model, with NumPy as the judge of what is boxed."""

import numpy as np
import pytest

import derive
from derive.handouts import Handout
from derive.handouts.document import Document, Paragraph, Result, walk
from derive.handouts.handout import FORMATS
from derive.reading import read_relation
from derive.terms import Block, Call, Definition, Sym, symbol
from tests.lessons import check_document
from tests.oracle import value

X = [1, 2, 4, 7]


def at_the_data(term, definitions=()):
    point = {(symbol("x"), (k,)): x for k, x in enumerate(X, 1)}
    return float(value(term, point | {symbol("n"): 4, Sym("σ"): 1}, definitions))


@pytest.mark.parametrize(
    ("model", "columns"),
    [("line", [X, [1] * 4]), (r"y = a + \frac{b}{2 x}", [[1] * 4, 0.5 / np.array(X)])],
)
def test_the_models_own_design_matrix(model, columns):
    blocks = walk(derive.worksheet(model, matrix=True).document.blocks)
    gram = next(b for b in blocks if isinstance(b, Result)).theorems[0].statement.right
    assert isinstance(gram, Block)
    design = np.array(columns, float)
    found = [[at_the_data(cell) for cell in row] for row in gram.rows]
    assert np.array(found) == pytest.approx(design @ design.T)


@pytest.mark.parametrize("sums", ["raw", "centred"])
def test_the_boxed_variances_are_the_inverse_of_the_normal_equations(sums):
    sheet = derive.worksheet("line", parts="uncertainty", sums=sums).document
    check_document(sheet)
    blocks = walk(sheet.blocks)
    boxed = [b.steps for b in blocks if getattr(b, "boxed", False) and hasattr(b, "steps")][:3]
    assert all(isinstance(steps[0].statement.left, Call) for steps in boxed)
    last = [steps[-1].theorem for steps in boxed]
    found = [at_the_data(t.statement.right, t.context.definitions) for t in last]
    design = np.array([X, [1] * 4], float)
    assert found == pytest.approx(np.linalg.inv(design @ design.T)[np.triu_indices(2)])


@pytest.mark.parametrize(
    ("model", "options", "words"),
    [
        ("y = m x", {"matrix": True, "weighted": True}, "(Xᵀ W X)⁻¹ Xᵀ W y"),
        ("quadratic", {"matrix": True, "ridge": 1}, "(Xᵀ X + λ P)⁻¹"),
        ("quadratic", {"parts": "uncertainty"}, "(n − p) σ²"),
        ("arrhenius", {"parts": "uncertainty"}, "R² Vₘₘ"),
        ("thin-lens", {"parts": "uncertainty"}, "(n − 1) σ²"),
        ("y = a e^{k x} + c", {"parts": "uncertainty"}, "holds roughly"),
    ],
)
def test_other_models(model, options, words):
    assert words in " ".join(str(derive.worksheet(model, **options)).split())


TERMS = [
    r"\begin{bmatrix} a & b \\ c & d \end{bmatrix}^{-1}", r"\|\mathbf{X} \boldsymbol\beta\|^2",
    r"E[X \mid Y]", r"P(X \le 1)", r"\int_0^\infty e^{-x} dx", r"\lim_{x \to 0} \frac{\sin x}{x}",
    r"\sum_{k=0}^\infty r^k", r"\arg\min_m (m - 1)^2", r"\langle u, v \rangle",
    r"\begin{cases} 1 & \text{if } x > 0 \\ 0 & \text{otherwise} \end{cases}",
    r"\operatorname{tr}(A^T A)",
]  # fmt: skip


@pytest.mark.parametrize("suffix", FORMATS)
def test_matrices_moments_and_integrals_print_in_every_format(suffix):
    terms = [read_relation(f"q = {latex}").right for latex in TERMS]
    named = [Definition(Sym("q", str(k)), term) for k, term in enumerate(terms)]
    blocks = [Paragraph(tuple(terms)), derive.handouts.document.Let(named)]
    page = Handout(Document("Terms", blocks)).render(suffix)
    signs = {".txt": "∫", ".html": "<mtable>", ".md": r"\lim", ".tex": r"\begin{matrix}"}
    assert signs[suffix] in page if suffix in signs else page[:2] in (b"%P", b"PK")

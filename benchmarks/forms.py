"""The search for linear forms, with its proofs, beside SymPy checking forms that it is handed.

No library searches for linear forms, so the peer gets the answers and only has to confirm them.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import count

import sympy

from benchmarks.timing import Row, best_time, side_by_side
from derive.leastsq import LinearForm, linearise, read_model

# Each run has a new subscript in place of #, which keeps it from reusing the run before.
MODELS = {
    "saturation": r"y = \frac{a_{#} b x}{1 + b x}",
    "sigmoid": r"y = \frac{1}{1 + a_{#} e^{-k x}}",
    "two logarithms": r"y = 1 - e^{-(x/a_{#})^k}",
    "root of a sum": r"y = \frac{a_{#}}{\sqrt{1 + (x/b)^2}}",
    "two brackets": r"y = \frac{a_{#} C x}{(1 - x)(1 + (C - 1) x)}",
}
_RUNS = count()


def on_a_background(terms: int) -> tuple[str, list[str]]:
    """A decay above a known polynomial, and the names of its coefficients."""
    latex = rf"y = a_{{#}} e^{{-b x}} + \sum_{{k=1}}^{{{terms}}} c_k x^k"
    return latex, [f"c_{k + 1}" for k in range(terms)]


def _search(latex: str, known: Sequence[str]) -> list[LinearForm]:
    return linearise(latex.replace("#", str(next(_RUNS))), known=known)


def _read(latex: str) -> None:
    read_model(latex.replace("#", str(next(_RUNS))))


def _simplify(forms: list[LinearForm]) -> None:
    """Put the model into each line, and simplify what is left."""
    sympy.core.cache.clear_cache()
    for form in forms:
        model = {sympy.sympify(form.model.measured): sympy.sympify(form.model.formula)}
        for line in (link.theorem.statement for link in form.steps):
            sympy.simplify((sympy.sympify(line.left) - sympy.sympify(line.right)).subs(model))


def rows() -> Iterator[Row]:
    cases = {name: (latex, list[str]()) for name, latex in MODELS.items()}
    cases |= {f"a background of {terms} terms": on_a_background(terms) for terms in (3, 30)}
    for name, case in cases.items():
        forms = _search(*case)
        assert forms, name
        ours, peer = side_by_side(partial(_search, *case), partial(_simplify, forms))
        yield Row(f"linear forms, {name}", ours, peer, "SymPy simplify", 2)
    for size in (10, 100):
        job = partial(_read, rf"y = b_{{#}} + \sum_{{k=1}}^{{{size - 1}}} a_k x^k")
        yield Row(f"read a model of {size} parameters", best_time(job, repeat=3))

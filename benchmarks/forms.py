"""The search for linear forms, with its proofs, beside SymPy checking forms that it is handed.

No library searches for linear forms, so the peer gets the answers and only has to confirm them.
"""

from collections.abc import Iterator
from itertools import count

import sympy

from benchmarks.timing import Row, best_time
from derive.leastsq import LinearForm, linearise, read_model
from derive.terms import Relation

MODELS = {
    "saturation": r"y = \frac{a_{#} b x}{1 + b x}",
    "sigmoid": r"y = \frac{1}{1 + a_{#} e^{-k x}}",
    "two logarithms": r"y = 1 - e^{-(x/a_{#})^k}",
    "root of a sum": r"y = \frac{a_{#}}{\sqrt{1 + (x/b)^2}}",
    "two brackets": r"y = \frac{a_{#} C x}{(1 - x)(1 + (C - 1) x)}",
}


def _simplify(forms: list[LinearForm]) -> None:
    """Put the model into each line, and simplify what is left."""
    sympy.core.cache.clear_cache()
    for form in forms:
        model = {sympy.sympify(form.model.measured): sympy.sympify(form.model.formula)}
        for line in (link.theorem.statement for link in form.steps):
            sympy.simplify(_gap(line).subs(model))


def _gap(line: Relation) -> sympy.Expr:
    return sympy.sympify(line.left) - sympy.sympify(line.right)


def rows() -> Iterator[Row]:
    # A new subscript on each run keeps a run from reusing the one before.
    runs = count()
    for name, latex in MODELS.items():

        def search(latex: str = latex) -> list[LinearForm]:
            return linearise(latex.replace("#", str(next(runs))))

        forms = search()
        peer = best_time(lambda forms=forms: _simplify(forms), repeat=3)
        yield Row(f"linear forms, {name}", best_time(search, repeat=3), peer, "SymPy simplify")
    for size in (10, 100):
        latex = rf"y = \sum_{{k=1}}^{{{size}}} a_k x^k"
        yield Row(f"read a model of {size} parameters", best_time(lambda s=latex: read_model(s), 3))

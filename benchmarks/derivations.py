"""`derive.worksheet`, with every line proved, beside SymPy giving only the normal equations.

The peer differentiates, takes the constants out of the sums, solves up to three equations as a
worksheet does, and prints. It shows no steps and proves nothing. Each side runs once on each model.
"""

from collections.abc import Iterator
from functools import partial

import sympy

import derive
from benchmarks.timing import Row, best_time


def ours(count: int) -> str:
    return derive.worksheet(rf"y = \sum_{{k=0}}^{{{count - 1}}} a_k x^k").render(".tex")


def peer(count: int) -> str:
    i, n, a = sympy.Symbol("i"), sympy.Symbol("n"), sympy.symbols(f"a:{count}")
    x, y = sympy.Indexed("x", i), sympy.Indexed("y", i)
    error = sympy.Sum((y - sum(a[k] * x**k for k in range(count))) ** 2, (i, 1, n))
    equations = [sympy.factor_terms(error.diff(unknown).expand()).expand() for unknown in a]
    if count > 3:
        return sympy.latex(equations)
    # `solve` finds nothing until each sum has a name.
    names = {total: sympy.Dummy("S") for e in equations for total in e.atoms(sympy.Sum)}
    solution = sympy.solve([equation.xreplace(names) for equation in equations], a)
    assert len(solution) == count
    return sympy.latex([equations, solution])


def rows() -> Iterator[Row]:
    derive.worksheet("y = c x").render(".tex")  # these two pay for the imports
    peer(1)
    for count in (2, 3, 10, 20):
        times = (best_time(partial(run, count), repeat=1) for run in (ours, peer))
        yield Row(f"worksheet for a polynomial of {count} parameters", *times, "SymPy, no steps")

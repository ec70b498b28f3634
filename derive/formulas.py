"""The one door for a formula that a caller hands over: LaTeX, or a SymPy expression or relation."""

import sys
from typing import Any

from derive.errors import DeriveError
from derive.terms import Sym, latex


def as_latex(formula: Any, what: str = "a formula", signs: bool = False) -> str:
    r"""Text stays as it is, and SymPy is written out. `what` names the argument in an error.

    With `signs`, for a claim, the signs that its symbols were declared with become its conditions.

    >>> import sympy
    >>> x = sympy.Symbol("x", positive=True)
    >>> print(as_latex(x + 1 / x >= 2, signs=True))
    x + \frac{1}{x} \ge 2 \quad \text{for } x > 0
    """
    if isinstance(formula, str):
        return formula
    sympy = sys.modules.get("sympy")  # whoever has a SymPy expression has imported SymPy
    if not (sympy and isinstance(formula, sympy.Basic)):
        raise DeriveError(f"{what} is LaTeX or a SymPy expression, not a {type(formula).__name__}")
    from derive.bridge import assumptions, from_sympy

    item = from_sympy(formula)
    if clashes := item.free & {Sym("e"), Sym("π")}:
        name = min(map(str, clashes))
        raise DeriveError(f"the SymPy symbol {name} would be read as the number {name}: rename it")
    conditions = ", ".join(map(latex, assumptions(formula) if signs else ()))
    return latex(item) + (rf" \quad \text{{for }} {conditions}" if conditions else "")

"""Fit programs for a model, in Python, C and JavaScript.

Each algorithm is written once, in `algorithms/`, in the program form of `compiler.form`.

- The model's part: `linear`, `nonlinear` and `many` add its formulas, which `proving`, `basis` and
  `closed_form` take from theorems, and `parts` and `formulas` write out. `guessing` and
  `symmetries` read off where its parameters may lie.
- The `compiler` specialises the algorithms for that model, and the `printers` write them out.
- `workbook` lays a linear fit out as a spreadsheet, with formulas from `cells`.
"""

from derive.programs.generating import codegen, load
from derive.programs.symmetries import is_periodic

__all__ = ["codegen", "is_periodic", "load"]

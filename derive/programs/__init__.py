"""Fit programs for a model, in Python, C and JavaScript.

Each algorithm is written once, in `algorithms/`, in the program form that `form` describes.
`linear` and `nonlinear` add the model's own formulas, which `proving` and `basis` take from
theorems and `parts` and `formulas` write out. `linking` gives the whole its types, and one printer
a language writes it into the interface in `templates/`.
"""

from derive.programs.generating import codegen, load

__all__ = ["codegen", "load"]

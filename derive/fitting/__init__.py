"""Run a generated fit program on a table.

`sample` matches the table's columns to a model. `guesses`, `landscape` and `starts` search for a
start, and `running` runs the program from it. `fits` holds the result, which `doubts` judges
and `report` and `plot` show.
"""

from derive.fitting.fits import Fit, FitWarning, FormFit, fit, fit_sample
from derive.fitting.sample import Choices, Sample, Series, load

__all__ = [
    "Choices",
    "Fit",
    "FitWarning",
    "FormFit",
    "Sample",
    "Series",
    "fit",
    "fit_sample",
    "load",
]

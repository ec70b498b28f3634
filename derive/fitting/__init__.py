"""Fits and their uncertainty.

- From a table to a `Sample`: `choices`, `matching`, `loading` and `scales`.
- To the minimum: `running` runs the generated program, again from other `starts` if that leaves
  doubt, and `mirrors` chooses among equal curves in the `landscape`. `refits` goes on to
  `bounds`, errors in x and `groups`, on an `objective`. `batches` fits many groups at once.
- From the `minimum`: `profiles`, `predictions`, `calibration`, `derived` and `comparing`.
- `fits` holds the result, which `doubts` and `flags` judge, and `report` and `plot` show.
"""

from derive.fitting.api import FitWarning, fit
from derive.fitting.choices import Choices
from derive.fitting.estimates import FormFit
from derive.fitting.fits import Fit, fit_sample
from derive.fitting.groups import Groups
from derive.fitting.loading import load
from derive.fitting.sample import Sample, Series

__all__ = [
    "Choices",
    "Fit",
    "FitWarning",
    "FormFit",
    "Groups",
    "Sample",
    "Series",
    "fit",
    "fit_sample",
    "load",
]

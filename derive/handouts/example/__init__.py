"""The worked example: a model fitted to numbers, as a student would do it by hand.

`parts` has its questions. `tally` makes the table of sums, and `working` puts its totals into the
formulas. `comparison` sets the linear forms beside the curve, and `variants` gives each student
other data, from `datasets`. `errors` works the standard errors, and `answers` reports the results.
"""

from derive.handouts.example.parts import Example, estimated, worked_example

__all__ = ["Example", "estimated", "worked_example"]

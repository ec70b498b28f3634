"""The rules, each with the reason that stands beside its line. None of them is trusted.

A rule about terms acts on both sides of a relation. Terms may be given as LaTeX.
"""

from derive.steps.algebra import (
    collect,
    common_denominator,
    differentiate,
    expand,
    expand_powers,
    gather,
    log_laws,
    multiply_out,
)
from derive.steps.matrices import cancel_inverses, cycle_trace, gradient, transposes, turn_numbers
from derive.steps.moments import bilinearity, linearity, variance_of_sum
from derive.steps.names import bound, fold, name_sums, substitute, to, unfold
from derive.steps.sides import add, divide_by, isolate, multiply_by, subtract, swap_sides, take_logs
from derive.steps.sums import (
    pull_constants,
    split_sums,
    sum_of_squares,
    swap_sums,
    use_means,
    write_out_means,
)

__all__ = [
    "add", "bilinearity", "bound", "cancel_inverses", "collect", "common_denominator",
    "cycle_trace", "differentiate", "divide_by", "expand", "expand_powers", "fold", "gather",
    "gradient", "isolate", "linearity", "log_laws", "multiply_by", "multiply_out", "name_sums",
    "pull_constants", "split_sums", "substitute", "subtract", "sum_of_squares", "swap_sides",
    "swap_sums", "take_logs", "to", "transposes", "turn_numbers", "unfold", "use_means",
    "variance_of_sum", "write_out_means",
]  # fmt: skip

"""Models, their normal equations and minimum, and their linear forms."""

from derive.leastsq.linear_form import LinearForm
from derive.leastsq.linearising import find_form, linearise
from derive.leastsq.model import Model, read_model

__all__ = ["LinearForm", "Model", "find_form", "linearise", "read_model"]

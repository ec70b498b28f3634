"""Lessons as data, and one renderer a format.

`document` has the data, which `lesson` and the sheets fill. `example` adds a fit to the class's
numbers, and `variants` one for each student. `editions` chooses what to show, `layout` and
`breaking` fit it to a page, and `formats` draws it.
"""

from derive.handouts.forms_sheet import distortion_part, form_part
from derive.handouts.handout import Handout
from derive.handouts.lesson import Lesson
from derive.handouts.linear_sheet import fit_parts
from derive.handouts.sheets import worksheet

__all__ = ["Handout", "Lesson", "distortion_part", "fit_parts", "form_part", "worksheet"]

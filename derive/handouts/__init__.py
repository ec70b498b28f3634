"""Lessons as data, and one renderer a format.

`document` has the data, which `lesson`, `markdown` and the `sheets` fill, and `example` adds a
fit to the class's numbers. `worksheets` puts those together. `editions` chooses what to show,
`formats` draws it, and `quizzes` packs it for a course's quiz system.
"""

from derive.handouts.handout import Handout
from derive.handouts.lesson import Lesson
from derive.handouts.sheets.forms import distortion_part, form_part
from derive.handouts.sheets.linear import fit_parts
from derive.handouts.worksheets import worksheet

__all__ = ["Handout", "Lesson", "distortion_part", "fit_parts", "form_part", "worksheet"]

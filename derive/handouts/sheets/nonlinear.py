"""The worksheet for a model that is not linear in its parameters."""

from dataclasses import replace

from derive.handouts.document import Document
from derive.handouts.lesson import Lesson, Sheet
from derive.handouts.sheets.curve import Curve
from derive.handouts.sheets.forms import distortion_part, form_part, line_reminder, worth_showing
from derive.handouts.sheets.phrases import task
from derive.leastsq import Model
from derive.leastsq.linear_form import Forms
from derive.leastsq.linearising import forms_if_known, linearise
from derive.leastsq.problem import LeastSquares


def nonlinear_sheet(model: Model, centred: bool = False, weights: bool = False) -> Document:
    """Its linear forms and what each minimises, then true least squares by Gauss and Newton."""
    lesson, problem = Sheet(""), LeastSquares(model, weights)
    forms = Forms(model, linearise(model) or forms_if_known(model))
    _introduce(lesson, problem, forms)
    if shown := worth_showing(forms):
        if known := forms.taken_as_known:
            lesson.heading("A straight line, if {} is known", known)
        else:
            lesson.heading("Straight-line plots")
        line_reminder(lesson, shown, centred)
        for form in shown:
            form_part(lesson, form)
        distortion_part(lesson, shown)
        lesson.heading("Least squares on the curve itself")
    Curve(lesson, problem).write(started=bool(forms))
    kind = "Weighted least squares" if weights else "Least squares"
    title = (f"{model.title}: {kind.lower()}",) if model.title else (f"{kind} for ", model.equation)
    return replace(lesson.document(), title=title)


def _introduce(lesson: Lesson, problem: LeastSquares, forms: Forms) -> None:
    model = problem.model
    text = "{} The model is not linear in {}, so elimination does not give the best fit. "
    items: list[object] = [task(lesson, problem), list(model.nonlinear)]
    ending = "The curve itself is fitted by improving a guess, step by step."
    if forms.taken_as_known:
        text += "If {} is known, it can still be rearranged into a straight line. "
        items.append(forms.taken_as_known)
    elif any(f.y == model.response and model.measured not in f.x.free for f in forms):
        text = "{} The model is not linear in {}, but it can be written as a straight line. "
        ending = "That line gives the best fit, and so does improving a guess, step by step."
    elif forms:
        text += "It can be rearranged into a straight line, which gives quick estimates. "
    else:
        text += "No way was found to rearrange it into a straight line. "
    lesson.say(text + ending, *items)

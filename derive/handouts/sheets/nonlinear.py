"""The worksheet for a model that is not linear in its parameters."""

from dataclasses import replace

from derive.handouts.document import Document, Heading, prose
from derive.handouts.lesson import Lesson
from derive.handouts.sheets.curve import Curve
from derive.handouts.sheets.forms import distortion_part, form_part, line_reminder
from derive.leastsq import LinearForm, Model
from derive.leastsq.linear_form import Forms
from derive.leastsq.linearising import forms_if_known, linearise
from derive.leastsq.problem import LeastSquares
from derive.terms import (
    Call,
    Pow,
    Relation,
)

MOST_FORMS = 4


def nonlinear_sheet(model: Model, centred: bool = False, weights: bool = False) -> Document:
    """Its linear forms and what each minimises, then true least squares by Gauss and Newton."""
    lesson, problem = Lesson(""), LeastSquares(model, weights)
    forms = Forms(model, linearise(model) or forms_if_known(model))
    _introduce(lesson, problem, forms)
    if shown := _worth_showing(forms):
        known = forms.taken_as_known
        lesson.add(
            Heading(
                prose("A straight line, if {} is known", known) if known else "Straight-line plots"
            )
        )
        line_reminder(lesson, shown, centred)
        for form in shown:
            form_part(lesson, form)
        distortion_part(lesson, shown)
        lesson.heading("Least squares on the curve itself")
    Curve(lesson, problem).write(started=bool(forms))
    kind = "Weighted least squares" if weights else "Least squares"
    title = (f"{model.title}: {kind.lower()}",) if model.title else (f"{kind} for ", model.equation)
    return replace(lesson.document(), title=title)


def _worth_showing(forms: Forms) -> list[LinearForm]:
    """Those with titles, or else the simplest and any others that need only division."""

    def plain(form: LinearForm) -> bool:
        return not any(isinstance(term, Call | Pow) for term in form.y.walk())

    titled = [form for form in forms if form.title]
    return (titled or [*forms[:1], *filter(plain, forms[1:])])[:MOST_FORMS]


def _introduce(lesson: Lesson, problem: LeastSquares, forms: Forms) -> None:
    model = problem.model
    columns, parameters = list(map(problem.column, model.columns)), list(model.parameters)
    text = "We have {} rows of data, {}, and want to choose {} so that the model {} fits them best."
    items: list[object] = [problem.rows.upper, columns, parameters, model.equation]
    if known := [k if v is None else Relation(k, "=", v) for k, v in model.known.items()]:
        text, items = text + " We take {} as known.", [*items, known]
    text += " The model is not linear in {}, so elimination does not give the best fit. "
    items.append(list(model.nonlinear))
    if forms.taken_as_known:
        text += "If {} is known, it can still be rearranged into a straight line. "
        items.append(forms.taken_as_known)
    elif forms:
        text += "It can be rearranged into a straight line, which gives quick estimates. "
    else:
        text += "No way was found to rearrange it into a straight line. "
    lesson.say(text + "The curve itself is fitted by improving a guess, step by step.", *items)

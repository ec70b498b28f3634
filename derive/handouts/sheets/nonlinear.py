"""The worksheet for a model that is not linear in its parameters."""

from collections.abc import Sequence

from derive.handouts.lesson import Lesson
from derive.handouts.sheets.curve import Curve
from derive.handouts.sheets.forms import distortion_part, form_part, line_reminder, worth_showing
from derive.handouts.sheets.phrases import task
from derive.handouts.sheets.plan import Plan
from derive.leastsq.linear_form import Forms, LinearForm
from derive.leastsq.linearising import forms_if_known, linearise
from derive.leastsq.problem import LeastSquares
from derive.steps.arithmetic import less


def nonlinear_parts(lesson: Lesson, plan: Plan) -> None:
    """Its linear forms and what each minimises, then least squares by Gauss and Newton."""
    model, topics = plan.model, plan.topics
    problem = LeastSquares(model, plan.weighted)
    forms = Forms(model, linearise(model) or forms_if_known(model))
    shown = plan.forms or (worth_showing(forms) if "forms" in topics else [])
    if "derivation" in topics:
        _introduce(lesson, problem, forms if shown else None)
    else:
        lesson.say("{}", task(lesson, problem))
    if shown:
        if known := forms.taken_as_known:
            lesson.heading("A straight line, if {} is known", known)
        elif "derivation" in topics:
            lesson.heading("Straight-line plots")
        if "forms" in topics:
            line_reminder(lesson, shown)
        for form in shown:
            form_part(lesson, form)
        if "forms" in topics:
            distortion_part(lesson, shown)
    if "derivation" in topics:
        if shown:
            lesson.heading("Least squares on the curve itself")
        Curve(lesson, problem).write(started=bool(shown))
    if "uncertainty" in topics:
        _uncertainty(lesson, plan, plan.forms or worth_showing(linearise(model)))


def _uncertainty(lesson: Lesson, plan: Plan, forms: Sequence[LinearForm]) -> None:
    from derive.handouts.sheets.matrix import MatrixForm
    from derive.handouts.sheets.uncertainty import Uncertainty, line_of, way_back_part

    lesson.heading("How precise are the estimates?")
    if not forms:
        matrices = MatrixForm(lesson, LeastSquares(plan.model, plan.weighted))
        lesson.say(matrices.tex(
            "Near the best fit the curve is almost linear in small changes of its parameters. So "
            "what follows holds roughly, where the design $<X>$ has their derivatives in each row."
        ))  # fmt: skip
        with lesson.aside():
            matrices.uncertainty()
        return
    form, line = forms[0], line_of(forms[0])
    target = less(form.y, form.line.offset)
    lesson.say("Write {} for {}, and {} for {}.", *line.predictors, form.x, line.measured, target)
    Uncertainty(lesson, line, plan.centred and len(line.parameters) > 1, plan.weighted).write()
    way_back_part(lesson, form)


def _introduce(lesson: Lesson, problem: LeastSquares, forms: Forms | None) -> None:
    model = problem.model
    text = "{} The model is not linear in {}, so elimination does not give the best fit. "
    items: list[object] = [task(lesson, problem), list(model.nonlinear)]
    ending = "The curve itself is fitted by improving a guess, step by step."
    if forms is None and linearise(model):
        pass  # the sheet leaves its straight lines out
    elif not forms:
        text += "No way was found to rearrange it into a straight line. "
    elif forms.taken_as_known:
        text += "If {} is known, it can still be rearranged into a straight line. "
        items.append(forms.taken_as_known)
    elif any(f.y == model.response and model.measured not in f.x.free for f in forms):
        text = "{} The model is not linear in {}, but it can be written as a straight line. "
        ending = "That line gives the best fit, and so does improving a guess, step by step."
    else:
        text += "It can be rearranged into a straight line, which gives quick estimates. "
    lesson.say(text + ending, *items)

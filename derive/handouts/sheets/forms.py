"""The parts of a worksheet that turn a model into straight lines, and say what that costs."""

from collections.abc import Sequence

from derive.handouts.document import Assume, Chain, Deduction, Let, Result, Step
from derive.handouts.lesson import Lesson
from derive.handouts.narrative import Words
from derive.handouts.sheets.phrases import set_to_zero
from derive.kernel import Context, Theorem
from derive.leastsq import LinearForm, Model
from derive.leastsq.distortion import distortion, predicted_name
from derive.leastsq.normal import System, centred_system, raw_system
from derive.leastsq.problem import LeastSquares
from derive.reading import read_relation
from derive.search import follows, prove
from derive.steps import Setting, chain, rules
from derive.steps.chains import blaming
from derive.terms import (
    ONE,
    ZERO,
    Add,
    Call,
    Definition,
    Neg,
    Op,
    Pow,
    Relation,
    Sym,
    Term,
    add,
    mul,
    substitute,
)

MOST_FORMS = 4


def worth_showing(forms: Sequence[LinearForm]) -> list[LinearForm]:
    """Those with titles, or else the simplest and any others that need only division."""

    def plain(form: LinearForm) -> bool:
        return not any(isinstance(term, Call | Pow) for term in form.y.walk())

    titled = [form for form in forms if form.title]
    return (titled or [*forms[:1], *filter(plain, forms[1:])])[:MOST_FORMS]


def line_reminder(lesson: Lesson, forms: Sequence[LinearForm]) -> None:
    """The least-squares line, with its slope or its intercept fixed where a form needs that."""
    m, b = forms[0].m, forms[0].b
    x, y = letters_for(model := forms[0].model)
    for free in dict.fromkeys(form.line.parameters for form in forms):
        rest = dict.fromkeys(model.symbols.union([m, b]).difference(free))
        problem = LeastSquares(Model(y, add(mul(m, x), b), y, (x,), free, rest))
        problem.error_name = problem.letters.take("LHG")
        fixed = "" if free[1:] else f" If the {'intercept' if m in free else 'slope'} is fixed, it"
        with lesson.aside():
            lesson.say(
                "A reminder: a line has the slope {} and the intercept {}.{} misses points with "
                "coordinates {} and {} by the error",
                m, b, fixed or " It", problem.column(x), problem.column(y),
            )  # fmt: skip
            lesson.let(problem.built_error())
            _best_line(lesson, problem, set_to_zero(lesson, *problem.stationary))


def _best_line(lesson: Lesson, problem: LeastSquares, zero: Sequence[Theorem]) -> None:
    """Its normal equations and their solution, in raw sums and then in centred ones."""
    systems = [raw_system(problem), *map(centred_system, [problem] * (len(problem.shares) > 1))]

    def written_out(system: System, left: Term, op: Op, right: Term) -> Relation:
        sums = {named.name: named.body for named in system.sums}
        return Relation(substitute(left, sums), op, substitute(right, sums))

    raw = systems[0]
    lesson.say("That gives the normal equation{}", "s" * len(zero[1:]))
    equations = [written_out(raw, e.left, "=", e.right) for e in raw.equations]
    lesson.show(*equations, using=zero, box=False)
    lesson.require([written_out(raw, raw.solution[0].bottom, "≠", ZERO)], "We assume that")
    for system in systems:
        lesson.say("With sums about the means, that is" if system.centres else "The solution is")
        found: list[tuple[Term, Term]] = [*zip(system.unknowns, system.solution, strict=True)]
        found += [system.intercept] if system.centres else []
        lesson.show(
            *(written_out(system, p, "=", value) for p, value in found), using=zero, box=False
        )


def letters_for(model: Model) -> tuple[Sym, Sym]:
    """For the two axes of any line."""
    return model.letter("X", "U", "xi"), model.letter("Y", "V", "eta")


def form_part(lesson: Lesson, form: LinearForm, expect: str = "") -> None:
    """One form: its steps, its axes, slope and intercept, and the way back to the parameters.

    With `expect`, the question asks for that equation, and the form has to end in it.
    """
    model, fitted = form.model, list(form.line.parameters)
    if expect:
        wanted = read_relation(expect)
        with blaming(f"the form ends in {form.equation}, but {wanted} was expected"):
            for ours, theirs in zip(form.equation.terms, wanted.terms, strict=True):
                prove(Relation(ours, "=", theirs))
        goal = lesson.words("{}, which plots as", wanted)
    else:
        goal = lesson.words("a plot of {} against {} is", form.y, form.x)
    with lesson.part(
        "{}{} that {} a straight line. Find its slope {} and its intercept {}, and from them {}.",
        f"The {form.title} form. " if form.title else "",
        "Rearrange the model, one operation at a time, to show" if form.steps else "Show",
        goal, form.m, form.b, list(model.parameters),
        hint=_hint(lesson, form),
    ):  # fmt: skip
        valued = {name for name, value in model.known.items() if value is not None}
        needed = [c for c in form.conditions if not (c.free <= valued and _is_met(model, c))]
        lesson.say("We assume that the model holds{}:", ", with these conditions" * bool(needed))
        lesson.add(Assume([model.equation, *needed]))
        steps = [Step(s.theorem, lesson.words(s.move.reason, *s.move.items)) for s in form.steps]
        if steps:
            lesson.add(Deduction(steps, lesson.label(), boxed=True))
        line = {form.m: form.slope, form.b: form.intercept}
        lesson.say(
            "This is a straight line with {} on the vertical axis and {} on the horizontal axis. "
            "Let {} be its slope and {} its intercept:", form.y, form.x, form.m, form.b,
        )  # fmt: skip
        lesson.add(Let([Definition(letter, term) for letter, term in line.items()]))
        if len(fitted) < len(line):
            lesson.say("Only {} has to be fitted. Solving for {} gives", fitted, list(form.back))
        else:
            lesson.say("Solving for {} gives", list(form.back))
        lesson.add(Result(form.back_theorems, lesson.label()))


def _is_met(model: Model, condition: Relation) -> bool:
    left, right = map(model.valued, condition.terms)
    return follows(Relation(left, condition.op, right), Context())


def _hint(lesson: Lesson, form: LinearForm) -> Words:
    if not form.steps:
        return lesson.words("Treat {} as a single variable.", form.x)
    reason, items = form.steps[0].move.reason, form.steps[0].move.items
    return lesson.words("Aim for {} alone on the left. First step: " + reason + ".", form.y, *items)


def distortion_part(lesson: Lesson, forms: Sequence[LinearForm]) -> None:
    """Which error each form really minimises."""
    model = forms[0].model
    measured, predicted = model.measured, predicted_name(model)
    residual = Add((measured, Neg(predicted)))
    with lesson.part(
        "A measurement {} differs from the value {} that the model predicts by the residual {}. "
        "How far is its point from the straight line, and so which error does "
        + ("each form" if len(forms) > 1 else "the form") + " really minimise?",
        measured, predicted, residual,
        hint="The point for the predicted value lies exactly on the line.",
    ):  # fmt: skip
        lesson.say(
            "The point for {} lies exactly on the line, and least squares adds up the squares of "
            "the vertical distances from that line.", predicted,
        )  # fmt: skip
        for form in forms:
            _distorted(lesson, form, predicted)


def _distorted(lesson: Lesson, form: LinearForm, predicted: Sym) -> None:
    miss, exact, identity, weight = distortion(form, predicted)
    plot = lesson.words("plot of {} against {}", form.y, form.x)
    plot = lesson.words("{} form", form.title) if form.title else plot
    if weight == ONE:
        lesson.say(
            "In the {} the distance is the residual itself, so this line gives the "
            "least-squares fit of the curve.", plot,
        )  # fmt: skip
        return
    if exact:
        lesson.say("In the {} the distance is", plot)
    else:
        text = (
            "In the {} the distance is {}. For a small residual, that is about the residual times"
        )
        lesson.say(text, plot, miss)
    working = [rules.common_denominator, rules.to(identity.statement.right, "factorise")]
    working = working if exact else [rules.to(identity.statement.right, "differentiate")]
    links = chain(identity.statement.left, working, Setting(identity.context))
    lesson.add(Chain([Step(link.theorem, link.move.reason) for link in links]))
    roughly = "" if exact else "roughly "
    lesson.say("So it {}minimises the squared residuals, each weighted by {}.", roughly, weight)

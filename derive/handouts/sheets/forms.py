"""The parts of a worksheet that turn a model into straight lines, and say what that costs."""

from collections.abc import Mapping, Sequence

from derive.handouts.document import Assume, Chain, Deduction, Let, Result, Step
from derive.handouts.lesson import Lesson
from derive.handouts.narrative import Words
from derive.kernel import Context, Theorem
from derive.leastsq import LinearForm, Model
from derive.leastsq.distortion import distortion, predicted_name
from derive.leastsq.problem import LeastSquares
from derive.reading import read_relation
from derive.search import follows, prove
from derive.steps import Setting, chain, rules
from derive.steps.calculus import derivative
from derive.steps.chains import blaming
from derive.terms import (
    ONE,
    TWO,
    ZERO,
    Add,
    Call,
    Definition,
    Derivative,
    Div,
    Mean,
    Neg,
    Pow,
    Relation,
    Sum,
    Sym,
    Term,
    add,
    mul,
    neg,
    power,
    sub,
)

MOST_FORMS = 4


def worth_showing(forms: Sequence[LinearForm]) -> list[LinearForm]:
    """Those with titles, or else the simplest and any others that need only division."""

    def plain(form: LinearForm) -> bool:
        return not any(isinstance(term, Call | Pow) for term in form.y.walk())

    titled = [form for form in forms if form.title]
    return (titled or [*forms[:1], *filter(plain, forms[1:])])[:MOST_FORMS]


def line_reminder(lesson: Lesson, forms: Sequence[LinearForm], centred: bool) -> None:
    """The least-squares line, with its slope or its intercept fixed where a form needs that."""
    problem, m, b = LeastSquares(forms[0].model), forms[0].m, forms[0].b
    rows = problem.rows
    x, y = (problem.column(problem.letters.take(wishes)) for wishes in ("XUuξ", "YVvη"))
    error = Definition(problem.letters.take("LHG"), problem.squares(add(y, neg(mul(m, x)), neg(b))))

    def total(*factors: Term) -> Term:
        return Sum(rows, mul(*factors))

    def best_slope(free: Sequence[Sym]) -> Div:
        if b not in free:
            return Div(total(x, sub(y, b)), total(power(x, 2)))
        if centred:
            across, up = (sub(column, Mean(rows, column)) for column in (x, y))
            return Div(total(across, up), total(power(across, 2)))
        return Div(
            sub(mul(rows.upper, total(x, y)), mul(total(x), total(y))),
            sub(mul(rows.upper, total(power(x, 2))), power(total(x), 2)),
        )

    with lesson.aside():
        lesson.say(
            "A reminder first. For points with coordinates {} and {}, let the error of the line "
            "with slope {} and intercept {} be", x, y, m, b,
        )  # fmt: skip
        lesson.let(error)
        for free in dict.fromkeys(form.line.parameters for form in forms):
            slope = best_slope(free)
            fixed = (
                "" if len(free) > 1 else f" with a fixed {'intercept' if m in free else 'slope'}"
            )
            zero = [Relation(Derivative(error.head, (letter,)), "=", ZERO) for letter in free]
            with lesson.aside():
                lesson.say("To find the best line{}, we assume that", fixed)
                lesson.assume(*zero, *[Relation(slope.bottom, "≠", ZERO)] * (m in free))
                _solved_line(lesson, error, {letter: letter == m for letter in free}, slope)


def _solved_line(lesson: Lesson, error: Definition, free: Mapping[Sym, bool], slope: Div) -> None:
    """`free` says of each fitted letter whether it is the slope. The intercept goes first."""
    assert isinstance(error.body, Sum)
    found: list[Theorem] = []
    for letter in sorted(free, key=free.__getitem__):
        lesson.say("By the chain rule, the derivative with respect to {} gives", letter)
        rate = derivative(error.body.body.children[0], letter, Context())
        start = Sum(error.body.over, mul(neg(rate), error.body.body.children[0]))
        count = error.body.over.upper
        steps = [rules.isolate(letter), rules.divide_by(count)]
        if free[letter]:
            steps = [rules.substitute(*found), rules.multiply_by(count), rules.expand] * bool(found)
            steps += [rules.isolate(letter), rules.gather(letter)]
            steps += [rules.to(Relation(letter, "=", slope), "solve for {}", letter)]
        found.append(lesson.deduce(
            Relation(start, "=", ZERO), rules.multiply_out, rules.split_sums, *steps,
            because=lesson.words("after dividing by {}", neg(TWO)),
        ))  # fmt: skip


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

"""The worksheet for a model that is linear in its parameters. Each formula comes from the model."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace

from derive.errors import DeriveError
from derive.handouts.lesson import Lesson
from derive.handouts.sheets.minimum import minimum_parts
from derive.handouts.sheets.phrases import CHAIN_RULE, set_to_zero, standing_for, task
from derive.handouts.sheets.plan import Plan, usual_parts
from derive.handouts.sheets.solution import cancel, solution_parts
from derive.kernel import Theorem
from derive.leastsq.model import Model, read_model
from derive.leastsq.normal import CLOSED_FORM, System, centred_system, raw_system
from derive.leastsq.problem import LeastSquares, Share
from derive.steps import Rule, rules
from derive.steps.chains import combined
from derive.terms import ONE, ZERO, Add, Div, Relation, add, mul, neg

MAX_PARAMETERS = 25  # the system has their square in sums, and already fills twenty pages

_DIFFERENTIATE = rules.differentiate, rules.pull_constants
_INTO_SUMS = rules.multiply_out, rules.split_sums, rules.swap_sums, rules.name_sums


def fit_parts(
    lesson: Lesson,
    model: str | Model,
    centred: bool = False,
    weights: bool = False,
    ridge: bool = False,
) -> None:
    """Add the error, its derivatives, the normal equations, their solution and the minimum."""
    model = read_model(model)
    if not model.is_linear:
        raise DeriveError(f"{model} is not linear in {model.nonlinear[0]}")
    plan = Plan.of(model, usual_parts(model), centred=centred, weighted=weights, ridge=ridge)
    linear_parts(lesson, plan)


def linear_parts(lesson: Lesson, plan: Plan) -> None:
    model = plan.model
    if len(model.parameters) > MAX_PARAMETERS:
        raise DeriveError(
            f"a worksheet has at most {MAX_PARAMETERS} parameters. For the general equation, "
            r"leave the number of terms open, as in y = \sum_{k=0}^{p} a_k x^k"
        )
    if plan.topics & {"derivation", "minimum"}:
        with lesson.aside() if plan.topics & {"matrix", "uncertainty"} else nullcontext():
            _by_sums(lesson, plan)
    if plan.topics & {"matrix", "uncertainty"}:
        _further(lesson, plan)


def _further(lesson: Lesson, plan: Plan) -> None:
    from derive.handouts.sheets.matrix import MatrixForm
    from derive.handouts.sheets.uncertainty import Uncertainty

    model, by_sums = plan.model, bool(plan.topics & {"derivation", "minimum"})
    matrices = MatrixForm(lesson, LeastSquares(model, plan.weighted, plan.ridge))
    in_matrices = "matrix" in plan.topics or bool(model.series) or len(model.parameters) > 2
    if in_matrices:
        if by_sums:
            lesson.heading("In matrix form")
        matrices.introduce()
    elif not by_sums:
        lesson.say("{}", task(lesson, matrices.problem))
    if "matrix" in plan.topics:
        with lesson.aside():
            matrices.declare()
            matrices.derive()
    if "uncertainty" in plan.topics:
        lesson.heading("How precise are the estimates?")
        with lesson.aside():
            if in_matrices:
                matrices.uncertainty()
            else:
                Uncertainty(lesson, model, plan.centred, plan.weighted).write(calibrating=True)


def _by_sums(lesson: Lesson, plan: Plan) -> None:
    problem = LeastSquares(plan.model, plan.weighted, plan.ridge)
    system = centred_system(problem) if plan.centred else raw_system(problem)
    _introduce(lesson, problem)
    if "derivation" not in plan.topics:
        lesson.say("The normal equations say that its derivatives are zero:")
        lesson.assume(*problem.stationary)
    elif problem.each:
        _series_parts(lesson, problem)
    else:
        equations = (_centred_parts if plan.centred else _raw_parts)(lesson, system)
        solution_parts(lesson, system, equations)
    if "minimum" in plan.topics:
        minimum_parts(lesson, problem)


def _introduce(lesson: Lesson, problem: LeastSquares) -> None:
    items: list[object] = [task(lesson, problem)]
    text = "{} The residual of a row is its measured value less the predicted one."
    if problem.weight != ONE:
        text += " Each row has a weight {}, which is larger where the measurement is more precise."
        items.append(problem.weight)
    text += " Let the error be the sum of the squared residuals"
    if problem.penalised:
        text += ", plus a penalty of strength {} on the size of {}"
        items += [problem.strength, [share.parameter for share in problem.penalised]]
    lesson.say(text + ":", *items)
    problem.error = problem.built_error()
    lesson.let(problem.error)
    scales = [Relation(share.scale, "≠", ZERO) for share in problem.shares]
    conditions = [*problem.signs, *lesson.context.conditions_of(problem.error.body), *scales]
    lesson.require(conditions, "Throughout, we assume that")


def _raw_parts(lesson: Lesson, system: System) -> list[Theorem]:
    problem = system.problem
    if system.sums:
        lesson.say("To keep the formulas short, {}let", standing_for(system))
        lesson.let(*system.sums)
    shown = _worked(system.shares)
    with _differentiating(lesson, problem):
        slopes = {j: _slope(lesson, problem, system.shares[j], *_INTO_SUMS) for j in shown}
        if rest := [j for j in range(len(system.shares)) if j not in shown]:
            lesson.say("The same steps give the other derivatives:")
            lesson.show(*(system.gradient[j] for j in rest), box=False)
    with _setting_to_zero(lesson, problem):
        zero = set_to_zero(lesson, *problem.stationary)
        equations = {
            j: _vanishing(lesson, problem, j, slopes[j], zero[j], *_arrange(system, j))
            for j in shown
        }
        if rest:
            lesson.say("In the same way, the other derivatives give")
            for j in rest:
                factor = Div(neg(ONE), problem.vanishing(system.shares[j]))
                equation = combined(system.equations[j], lesson.context, (factor, zero[j]))
                equations[j] = lesson.show(equation)
    return [equations[j] for j in sorted(equations)]


def _centred_parts(lesson: Lesson, system: System) -> list[Theorem]:
    problem = system.problem
    if system.means:
        lesson.say("Let the weighted means be")
        lesson.let(*system.means)
    else:
        lesson.say("A bar marks the mean over the {} rows.", problem.rows.upper)
    if system.sums:
        lesson.say("Measuring from the means, {}let", standing_for(system))
        lesson.let(*system.sums)
    with _differentiating(lesson, problem):
        slopes = [_slope(lesson, problem, share) for share in problem.shares]
    with _setting_to_zero(lesson, problem):
        zero = set_to_zero(lesson, *problem.stationary)
        balanced = {
            share.parameter: _vanishing(lesson, problem, j, slopes[j], zero[j])
            for j, share in enumerate(problem.shares)
        }
    constant, centres = system.constant, system.centres[:-1]
    level = balanced[constant.parameter]
    with lesson.part(
        "Write {} in terms of the means and the other parameters.", constant.parameter,
        hint=lesson.words("Split the sum in the equation for {}.", constant.parameter),
    ):  # fmt: skip
        own, value = system.intercept
        intercept = lesson.deduce(
            level,
            rules.multiply_out,
            rules.split_sums,
            rules.to(Relation(add(value, neg(own)), "=", ZERO), "divide both sides by {}",
                     problem.total(ONE)),
            rules.to(Relation(own, "=", value), "put {} on one side", own),
            cancel(constant.scale),
            box=True,
        )  # fmt: skip
    with lesson.part(
        "Remove {} from the other equations, and write them in centred sums.", constant.parameter,
        hint="The residuals add up to zero, so any multiple of their sum can be subtracted.",
    ):  # fmt: skip
        fitted = map(mul, system.unknowns, (share.column for share in system.shares))
        residual = Add((*system.target, *map(neg, fitted)))
        equations = []
        for j, (share, mean) in enumerate(zip(system.shares, centres, strict=True)):
            first, pull = balanced[share.parameter], neg(system.pulls[j])
            grouped = add(problem.total(share.column, residual), pull)
            lesson.say("In the equation for {}:", share.parameter)
            equations.append(lesson.deduce(
                Relation(add(problem.total(share.column, problem.residual), pull), "=", ZERO),
                rules.substitute(intercept),
                rules.to(Relation(grouped, "=", ZERO), "pair each column with its mean"),
                *_INTO_SUMS,
                *_arrange(system, j),
                because=lesson.words("{} minus {} times {}", first, mean, level),
                using=[first, level],
                box=True,
                brief=j not in _worked(system.shares),
            ))  # fmt: skip
    return equations


def _series_parts(lesson: Lesson, problem: LeastSquares) -> None:
    (share,) = problem.shares
    with _differentiating(lesson, problem):
        slope = _slope(lesson, problem, share, *_INTO_SUMS)
    with _setting_to_zero(lesson, problem):
        (zero,) = set_to_zero(lesson, *problem.stationary)
        _vanishing(lesson, problem, 0, slope, zero, rules.isolate(share.parameter))
        (each,) = problem.each
        lesson.say(
            "There is one such equation for each {} from {} to {}: as many as there are unknowns.",
            each.index, each.lower, each.upper,
        )  # fmt: skip


def _worked(shares: Sequence[Share]) -> Sequence[int]:
    """The equations that are worked in full: all of a few, or else one that is typical."""
    return range(len(shares)) if len(shares) <= CLOSED_FORM else [int(shares[0].column == ONE)]


def _differentiating(lesson: Lesson, problem: LeastSquares) -> AbstractContextManager[None]:
    parameters = [share.parameter for share in problem.shares]
    limits = [end for over in problem.each for end in (over.index, over.lower, over.upper)]
    return lesson.part(
        "Differentiate {} with respect to {}" + ", for any {} from {} to {}" * bool(limits) + ".",
        problem.error_name, parameters, *limits,
        hint=CHAIN_RULE,
    )  # fmt: skip


def _setting_to_zero(lesson: Lesson, problem: LeastSquares) -> AbstractContextManager[None]:
    several = "s" * bool(len(problem.shares) > 1 or problem.each)
    return lesson.part(
        f"Set the derivative{several} to zero to find the normal equation{several}.",
        hint="A constant factor that is not zero can be divided out.",
    )


def _slope(lesson: Lesson, problem: LeastSquares, share: Share, *more: Rule) -> Theorem:
    if len(problem.shares) > 1:
        lesson.say("With respect to {}:", share.parameter)
    slope, unfold = problem.slope(share.parameter), rules.unfold(problem.error_name)
    return lesson.chain(slope, unfold, *_DIFFERENTIATE, *more, rows=problem.each)


def _vanishing(
    lesson: Lesson, problem: LeastSquares, j: int, slope: Theorem, zero: Theorem, *more: Rule
) -> Theorem:
    """From a derivative that is zero to a normal equation."""
    share = problem.shares[j]
    lesson.say("For {} this gives", share.parameter)
    start = Relation(slope.statement.right, "=", ZERO, problem.each)
    return lesson.deduce(
        combined(start, lesson.context, (neg(ONE), slope), (ONE, zero)),
        cancel(problem.vanishing(share)),
        *more,
        because=lesson.words("by {} and {}", slope, zero),
        box=bool(more),
    )


def _arrange(system: System, j: int) -> list[Rule]:
    """From a sum that is zero to the row of the system."""
    equation, unknown = system.equations[j], system.unknowns[j]
    apart = replace(equation, left=add(system.left(system.gram[j]), system.pulls[j]))
    moved = rules.to(apart, "put the unknown" + "s" * (len(system.shares) > 1) + " on one side")
    return [moved, rules.to(equation, "factor out {}", unknown)]

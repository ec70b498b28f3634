"""The parts of a worksheet that show that the solution is the minimum, and when it is unique."""

from derive.handouts.lesson import Lesson
from derive.kernel import Context
from derive.kernel.rules import restate
from derive.leastsq.minimum import Change
from derive.leastsq.problem import LeastSquares
from derive.search import prove
from derive.steps import rules
from derive.terms import ONE, Add, add


def minimum_parts(lesson: Lesson, problem: LeastSquares) -> None:
    change = Change(problem)
    lesson.say(
        "A zero derivative does not by itself mark a minimum. So take a solution of the normal "
        "equations, and change it to {}. Let {} be the residual before the change, and {} the "
        "change in the prediction:",
        [Add(pair) for pair in change.amounts.items()], change.residual.head, change.shift.head,
    )  # fmt: skip
    lesson.let(change.residual, change.shift)
    _least(lesson, problem, change)
    _unique(lesson, problem, change)


def _least(lesson: Lesson, problem: LeastSquares, change: Change) -> None:
    r, d, error = change.residual.head, change.shift.head, problem.error_name
    with lesson.part(
        "Show that no change makes the error smaller.",
        hint=lesson.words(
            "Write the new error with {} and {}. What do the normal equations say about {}?",
            r, d, change.cross,
        ),
    ):  # fmt: skip
        lesson.say(
            "The chain rule wrote each derivative with the residuals. In that form, the normal "
            "equations are"
        )
        balanced = change.balanced(lesson.context)
        lesson.show(*balanced, box=False)
        lesson.say("Therefore")
        cross = lesson.chain(
            change.cross,
            rules.unfold(d), rules.multiply_out, rules.split_sums, rules.pull_constants,
            rules.swap_sums,
            rules.to(change.pull, "by {}", balanced, using=change.weighed(balanced)),
        )  # fmt: skip
        lesson.say("After the change, the error is")
        lesson.chain(
            change.moved,
            rules.to(change.split, "by {}", change.residual),
            rules.expand, rules.split_sums, rules.substitute(cross), rules.collect,
            rules.to(add(error, change.excess), "by {} and {}", problem.error, change.residual),
            rules.bound("≥", error, "no square is negative"),
        )  # fmt: skip
        lesson.say("So every solution of the normal equations is a global minimum of the error.")


def _unique(lesson: Lesson, problem: LeastSquares, change: Change) -> None:
    amounts = list(change.amounts.values())
    with lesson.part(
        "When is the best fit the only one?",
        hint="A sum of squares is zero only if each square is zero.",
    ), lesson.aside(afresh=True):  # fmt: skip
        lesson.say("Suppose that the changed values fit just as well, so that")
        lesson.assume(change.tie)
        lesson.say("No term on the left is negative, so each is zero. In every row, then,")
        # This holds whatever d stands for, and is much quicker to prove without knowing.
        unnamed = Context([*problem.signs, change.tie])
        zeros = [prove(zero, unnamed) for zero in change.unchanged]
        lesson.show(*(restate(lesson.context, z.statement, z) for z in zeros), box=False)
        if problem.penalised:
            lesson.say("So nothing has changed: with a penalty the best fit is always unique.")
        else:
            lesson.say(
                "So the best fit is unique exactly when this, with {}, forces {} to be zero. "
                "That is, {}.",
                change.shift,
                lesson.words("every {}", *amounts) if problem.each else amounts,
                _independence(lesson, problem),
            )


def _independence(lesson: Lesson, problem: LeastSquares) -> object:
    columns = [share.column for share in problem.shares]
    varying = [column for column in columns if column != ONE]
    if not problem.each and len(columns) == 1:
        return lesson.words("{} must not be zero in every row", *columns)
    if not problem.each and len(varying) == 1:
        return lesson.words("{} must take at least two different values", *varying)
    if polynomial := problem.polynomial:
        return lesson.words(
            "{} must take more than {} different values, since only the zero polynomial has more "
            "roots than its degree", *polynomial,
        )  # fmt: skip
    return lesson.words("none of the columns {} may be a linear combination of the rest", columns)

"""The parts of a worksheet that fit a curve itself: the normal equations, and Gauss-Newton."""

from dataclasses import replace

from derive.handouts.lesson import Lesson
from derive.handouts.sheets.phrases import CHAIN_RULE, set_to_zero
from derive.kernel.rules import combine
from derive.leastsq.distortion import predicted_name
from derive.leastsq.forms.products import HALF
from derive.leastsq.jacobian import worked_derivative
from derive.leastsq.problem import LeastSquares
from derive.search import prove
from derive.steps import rules
from derive.terms import (
    TWO,
    ZERO,
    Definition,
    Derivative,
    Mul,
    Neg,
    Relation,
    Sum,
    Term,
    add,
    factors,
    mul,
    neg,
    sub,
)

MOST_EQUATIONS = 4  # past this, one stands for them all


class Curve:
    def __init__(self, lesson: Lesson, problem: LeastSquares) -> None:
        self.lesson, self.problem = lesson, problem
        model, take = problem.model, problem.letters.take
        self.parameters = list(model.parameters)
        plain = model.response == model.measured
        self.predicted = problem.column(predicted_name(model) if plain else take("pzu"))
        self.residual = problem.column(take("rRρ"))
        slope, step = take("JDU"), take("hszu")
        several = len(self.parameters) > 1
        numbers = [str(k + 1) * several for k in range(len(self.parameters))]
        self.slopes = [problem.column(replace(slope, sub=k)) for k in numbers]
        self.steps = [replace(step, sub=k) for k in numbers]
        self.worked = [worked_derivative(model, parameter) for parameter in self.parameters]
        self.plural = "s" * several

    def write(self, started: bool) -> None:
        """`started` says that a straight line has given a first guess."""
        with self.lesson.aside():
            self._define()
            self._differentiate()
            self._normal_equations()
        with self.lesson.aside():
            self._gauss_newton(started)

    def _define(self) -> None:
        lesson, problem, model = self.lesson, self.problem, self.problem.model
        lesson.say("In row {}, let the prediction and the residual be", problem.rows.index)
        lesson.let(
            Definition(self.predicted, problem.at_row(model.formula)),
            Definition(self.residual, sub(problem.at_row(model.response), self.predicted)),
        )
        each = lesson.words(", each with its weight {}", problem.weight) if problem.signs else ()
        lesson.say("Let the error be the sum of the squared residuals{}:", each)
        lesson.let(Definition(problem.error_name, problem.squares(self.residual)))
        terms = [self.residual, *(Derivative(self.predicted, (p,)) for p in self.parameters)]
        terms += [problem.at_row(line) for lines in self.worked for line, _ in lines]
        conditions = lesson.context.conditions_of(Sum(problem.rows, add(*terms)))
        strict_first = sorted(conditions, key=lambda condition: condition.op != ">")
        text = "For these and their derivatives to exist, we assume that"
        lesson.require([*problem.signs, *strict_first], text)

    def _differentiate(self) -> None:
        lesson, problem = self.lesson, self.problem
        slopes = [Derivative(self.predicted, (parameter,)) for parameter in self.parameters]
        with lesson.part(
            "Differentiate the prediction {} with respect to {}.", self.predicted, self.parameters,
            hint="Hold the data and any other parameter constant.",
        ):  # fmt: skip
            for slope, lines in zip(slopes, self.worked, strict=True):
                steps = (rules.to(problem.at_row(line), reason) for line, reason in lines)
                lesson.chain(slope, *steps, rows=(problem.rows,))
        lesson.say("For short, let")
        lesson.let(*map(Definition, self.slopes, slopes))

    def _normal_equations(self) -> None:
        lesson, problem, residual = self.lesson, self.problem, self.residual
        totals = [Sum(problem.rows, mul(problem.weight, residual, slope)) for slope in self.slopes]
        first, *others = gradient = [
            Relation(problem.slope(parameter), "=", neg(mul(TWO, total)))
            for parameter, total in zip(self.parameters, totals, strict=True)
        ]
        parameter, outer = self.parameters[0], factors(mul(TWO, problem.weight, residual))

        def times(inner: Term) -> Term:
            return Sum(problem.rows, Mul((*outer, inner)))

        with lesson.part(
            f"Differentiate {{}}, and find the normal equation{self.plural}.", problem.error_name,
            hint=CHAIN_RULE,
        ):  # fmt: skip
            found = lesson.chain(
                first.left,
                rules.to(times(Derivative(residual, (parameter,))), "chain rule, term by term"),
                rules.to(times(Neg(self.slopes[0])), "only {} depends on {}", self.predicted,
                         parameter),
                rules.to(first.right, "take the constant factor out"),
            )  # fmt: skip
            theorems = [found, *(prove(other, lesson.context) for other in others)]
            if others:
                lesson.say("In the same way,")
                lesson.show(*theorems[1:], box=False)
            zero = set_to_zero(lesson, *(Relation(line.left, "=", ZERO) for line in gradient))
            lesson.say(f"Dividing by {{}} gives the normal equation{self.plural}", neg(TWO))
            lesson.show(*(
                combine(lesson.context, Relation(total, "=", ZERO), [(HALF, a), (neg(HALF), b)])
                for total, a, b in zip(totals, theorems, zero, strict=True)
            ))  # fmt: skip
            lesson.say(
                "The residuals and the derivatives depend on {}, so in general no formula gives "
                "the solution.", self.parameters,
            )  # fmt: skip

    def _gauss_newton(self, started: bool) -> None:
        lesson, problem, slopes, steps = self.lesson, self.problem, self.slopes, self.steps
        changes = list(map(mul, steps, slopes))
        left = problem.squares(add(self.residual, *map(neg, changes)))
        error = Definition(problem.letters.take("QGH"), left)
        lesson.say(
            "Take a guess{}, and work out {} for it: they are now just numbers. If {} "
            + ("change" if self.plural else "changes") + " a little, by {}, the prediction "
            "changes by about {}. So let the estimated error after the change be",
            ", such as a straight line's estimate" * started,
            [self.residual, *slopes], self.parameters, steps, add(*changes),
        )  # fmt: skip
        lesson.let(error)
        shown = len(steps) if len(steps) <= MOST_EQUATIONS else 1
        with lesson.part(
            f"Find the equation{self.plural} for the change that makes {{}} least. This is the "
            "Gauss-Newton step.", error.head,
            hint=lesson.words("This is linear least squares in {}.", steps),
        ):  # fmt: skip
            lesson.chain(
                Derivative(error.head, (steps[0],)),
                rules.unfold(error.head), rules.differentiate, rules.pull_constants,
                rules.multiply_out, rules.split_sums,
            )  # fmt: skip
            flat = (Relation(Derivative(error.head, (step,)), "=", ZERO) for step in steps[:shown])
            zero = set_to_zero(lesson, *flat)
            lesson.say(f"With the unknown{self.plural} on one side, that is")
            equations = [
                Relation(add(*map(mul, steps, (problem.total(slope, other) for other in slopes))),
                         "=", problem.total(slope, self.residual))
                for slope in slopes[:shown]
            ]  # fmt: skip
            lesson.show(*equations, using=zero)
            if shown < len(steps):
                lesson.say("Each other parameter gives such an equation, with its own derivative.")
            lesson.say(
                "Solve for {}, move to {}, and repeat. If the error rises, try half the step. The "
                f"step is zero exactly when the guess solves the normal equation{self.plural}.",
                steps, list(map(add, self.parameters, steps)),
            )  # fmt: skip

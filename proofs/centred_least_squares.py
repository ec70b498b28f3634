"""Least squares as statisticians write it: the intercept first, and sums taken about the means."""

from derive import Lesson, rules
from derive.handouts.example import worked_example
from derive.handouts.figures import residual_figure

model = r"y = \hat\beta_0 + \hat\beta_1 x"
pictured = {"x": [1, 2, 4, 5, 7, 8], "y": [3, 6, 4, 9, 7, 11]}

lesson = Lesson("Least squares about the means")
lesson.say(
    r"We fit the line {} to $n$ points. The hats mark the intercept $\hat\beta_0$ and the slope "
    r"$\hat\beta_1$ as estimates, made from the data. Let the residual $e_i$ be the height of a "
    "point above the line, which is negative for a point below it:",
    lesson.read(model),
)
lesson.let(r"e_i = y_i - \hat\beta_0 - \hat\beta_1 x_i")
lesson.add(residual_figure(model, pictured, caption="A residual is measured straight up or down."))
lesson.say("Squaring stops residuals of opposite sign from cancelling. So let the total error be")
lesson.let(r"\mathrm{SSE} = \sum_{i=1}^n e_i^2")

with lesson.part(
    r"Differentiate $\mathrm{SSE}$ with respect to $\hat\beta_0$ and $\hat\beta_1$.",
    hint="You need the sum rule, the power rule and the chain rule.",
):
    lesson.say(
        "By the sum rule, a sum or a difference is differentiated term by term. By the power rule, "
        r"$\frac{d}{du} u^2 = 2 u$. The chain rule multiplies that by the derivative of $u$, "
        "which here is the residual."
    )
    steps = rules.unfold("SSE"), rules.unfold("e_i"), rules.differentiate, rules.pull_constants
    by_intercept = lesson.chain(r"\frac{\partial \mathrm{SSE}}{\partial \hat\beta_0}", *steps)
    lesson.say("Likewise,")
    by_slope = lesson.chain(r"\frac{\partial \mathrm{SSE}}{\partial \hat\beta_1}", *steps)

lesson.say("At the minimum both derivatives are zero, so from here on we assume that")
level, flat = lesson.assume(
    r"\frac{\partial \mathrm{SSE}}{\partial \hat\beta_0} = 0",
    r"\frac{\partial \mathrm{SSE}}{\partial \hat\beta_1} = 0",
)

with lesson.part(
    r"Show that $\hat\beta_0 = \bar y - \hat\beta_1 \bar x$, where a bar marks a mean. "
    "What does that say about the line?",
    hint=r"Split the sum, and use $\sum x_i = n \bar x$.",
):
    intercept = lesson.deduce(
        level,
        rules.substitute(by_intercept), rules.divide_by(-2), rules.split_sums, rules.use_means,
        rules.divide_by("n"), rules.isolate(r"\hat\beta_0"),
        expect=r"\hat\beta_0 = \bar y - \hat\beta_1 \bar x", box=True,
    )  # fmt: skip
    lesson.say(r"So the line passes through the point with coordinates $\bar x$ and $\bar y$.")

with lesson.part(
    r"Put this intercept into the second equation, and collect the terms in $\hat\beta_1$.",
    hint="The means are constants, so they come out of a sum.",
):
    raw = lesson.deduce(
        flat,
        rules.substitute(by_slope), rules.divide_by(-2), rules.substitute(intercept), rules.expand,
        rules.split_sums, rules.isolate(r"\hat\beta_1"), rules.gather(r"\hat\beta_1"),
        expect=r"\hat\beta_1 (\sum x_i^2 - \bar x \sum x_i) = \sum x_i y_i - \bar y \sum x_i",
    )  # fmt: skip
    lesson.say("Dividing would give the slope, but not yet in the form that textbooks print.")

with lesson.part(
    r"Show that $\sum (x_i - \bar x)(y_i - \bar y) = \sum x_i y_i - \bar y \sum x_i$.",
    hint="Multiply out and split the sum. Two of the four terms cancel.",
):
    top = lesson.chain(
        r"\sum (x_i - \bar x)(y_i - \bar y)",
        rules.expand,
        rules.split_sums,
        rules.to(r"\sum x_i y_i - \bar y \sum x_i - n \bar x \bar y + n \bar x \bar y",
                 r"the $y_i$ add up to $n \bar y$"),
        rules.collect,
        expect=r"\sum x_i y_i - \bar y \sum x_i",
    )  # fmt: skip

with lesson.part(
    r"In the same way, show that $\sum (x_i - \bar x)^2 = \sum x_i^2 - \bar x \sum x_i$."
):
    bottom = lesson.chain(
        r"\sum (x_i - \bar x)^2",
        rules.expand_powers,
        rules.split_sums,
        rules.to(r"\sum x_i^2 - 2 \bar x \sum x_i + \bar x \sum x_i",
                 r"the $x_i$ add up to $n \bar x$"),
        rules.collect,
        expect=r"\sum x_i^2 - \bar x \sum x_i",
    )  # fmt: skip

with lesson.part("Write the slope with these centred sums. When does the formula fail?"):
    lesson.say(
        "The sum of squares in {} is zero only when all the $x_i$ are alike, and then no slope "
        "fits better than another. So we assume that",
        bottom,
    )
    lesson.assume(r"\sum (x_i - \bar x)^2 \ne 0")
    lesson.deduce(
        raw,
        rules.to(r"\hat\beta_1 \sum (x_i - \bar x)^2 = \sum (x_i - \bar x)(y_i - \bar y)",
                 "by {} and {}", top, bottom),
        rules.divide_by(r"\sum (x_i - \bar x)^2"),
        expect=r"\hat\beta_1 = \frac{\sum (x_i - \bar x)(y_i - \bar y)}{\sum (x_i - \bar x)^2}",
        box=True,
    )  # fmt: skip
    lesson.say("To fit a line, work out this slope first, and then the intercept by {}.", intercept)

lesson.add(*worked_example(model, {"x": [2, 3, 5, 7, 8], "y": [4, 8, 7, 13, 13]}, centred=True))

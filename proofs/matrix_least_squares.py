"""Least squares in matrix form: the normal equations, the hat matrix, and the minimum."""

from derive import Lesson, rules

lesson = Lesson("Least squares in matrix form")
lesson.say(
    "Stack the $n$ measurements in a column $y$. Give the design matrix $X$ a row for each "
    r"measurement and a column for each of the $p$ parameters, which form the column $\beta$:"
)
lesson.let(r"X \in \mathbb{R}^{n \times p}", r"y \in \mathbb{R}^n", r"\beta \in \mathbb{R}^p")
lesson.say(r"The predictions are $X \beta$. Let the error be the squared length of what they miss:")
lesson.let(r"S = (y - X \beta)^\top (y - X \beta)")

with lesson.part(
    r"Multiply out $S$, and find its gradient with respect to $\beta$.",
    hint=r"The two middle terms are numbers. The gradient of $a^\top \beta$ is $a$.",
):
    opened = lesson.chain(
        "S", rules.unfold("S"), rules.transposes, rules.expand, rules.turn_numbers
    )
    lesson.say(r"The matrix $X^\top X$ in the last term is symmetric, so")
    slope = lesson.chain(r"\nabla_\beta S", rules.substitute(opened), rules.gradient)

lesson.say(r"From here on no column of $X$ is a combination of the others, so that")
lesson.assume(r"\det(X^\top X) \ne 0")

with lesson.part("Set the gradient to zero, and solve the normal equations."), lesson.aside():
    lesson.say("At a minimum we set")
    zero = lesson.assume(r"\nabla_\beta S = 0")
    lesson.deduce(
        zero,
        rules.substitute(slope),
        rules.to(r"X^\top X \beta = X^\top y", "divide by 2, and put the unknown on one side"),
        rules.to(r"\beta = (X^\top X)^{-1} X^\top y", "multiply by the inverse, from the left"),
        box=True,
    )

lesson.heading("The hat matrix")
lesson.say(
    r"Call that solution $b$. The matrix $H$ turns the measurements into the fitted values "
    r"$X b$, and $e$ holds the residuals. Let"
)
names = lesson.let(r"b = (X^\top X)^{-1} X^\top y", r"H = X (X^\top X)^{-1} X^\top", "e = y - X b")

with lesson.part(
    r"Show that $H^\top = H$ and $H H = H$, so that $H$ is a projection.",
    hint=r"In $H H$, an inverse stands beside $X^\top X$.",
):
    lesson.chain(r"H^\top", rules.unfold("H"), rules.transposes, rules.fold("H"))
    lesson.say("Projecting twice changes nothing more:")
    lesson.chain("H H", rules.unfold("H"), rules.cancel_inverses, rules.fold("H"))

with lesson.part(r"Show that $X^\top e = 0$. What does that say about the residuals?"):
    balanced = lesson.chain(
        r"X^\top e",
        rules.unfold("e"), rules.expand, rules.unfold("b"), rules.cancel_inverses,
        rules.to("0", "the two terms cancel"),
    )  # fmt: skip
    lesson.say(
        "The residuals are at right angles to every column of $X$. If one column is all ones, "
        "they add up to zero."
    )

with lesson.part(
    r"The diagonal entries of $H$ are the leverages. Show that $\operatorname{tr}(H) = p$.",
    hint="Move the last factor to the front.",
):
    lesson.chain(
        r"\operatorname{tr}(H)",
        rules.unfold("H"), rules.cycle_trace, rules.cancel_inverses,
        rules.to("p", "the identity has $p$ ones"),
    )  # fmt: skip
    lesson.say("So the leverages have the mean $p/n$, and a row with much more deserves a look.")

with lesson.part(
    r"Show that no $\beta$ has a smaller error than $b$ has.",
    hint=r"Write $y - X \beta$ as $e + X d$, where $d$ is $b - \beta$.",
):
    lesson.say("Let the step from any other values to the solution be")
    step = lesson.let(r"d = b - \beta")
    turned = lesson.deduce(balanced, rules.to(r"e^\top X = 0", "transpose both sides"))
    lesson.chain(
        "S",
        rules.to(r"(e + X d)^\top (e + X d)", "by {} and {}", names, step),
        rules.transposes, rules.expand, rules.turn_numbers,
        rules.to(r"e^\top e + d^\top X^\top X d", "by {}", turned),
        rules.to(r"e^\top e + \|X d\|^2", "a row times its column is a squared length"),
        rules.to(r"\ge e^\top e", "no square is negative"),
    )  # fmt: skip
    lesson.say("They tie only if $X d$ is zero, and with independent columns $d$ is then zero too.")

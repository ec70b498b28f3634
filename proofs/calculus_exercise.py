"""The regression line as an exercise in calculus, with a proof that it is the minimum."""

from derive import Lesson, codegen, rules
from derive.handouts.example import worked_example
from derive.handouts.figures import error_surface, residual_figure

pictured = {"x": [1, 2, 3, 5, 6, 7], "y": [3, 2, 6, 5, 9, 8]}

lesson = Lesson("The regression line by calculus")
lesson.say(
    "An experiment gives $n$ points with coordinates $x_i$ and $y_i$, and we want a line {} to "
    "describe them. A line misses each point by a vertical distance, called its residual. "
    "We choose $m$ and $b$ to make the squares of the residuals add up to as little as possible. "
    "So let",
    lesson.read("y = m x + b"),
)
g = lesson.let(r"g(m, b) = \sum_{i=1}^n (y_i - m x_i - b)^2")
lesson.add(residual_figure("line", pictured, caption="Six points, a line, and their residuals."))
lesson.say("Four sums will keep coming back. Let")
lesson.let(r"S_x = \sum x_i", r"S_y = \sum y_i", r"S_{xx} = \sum x_i^2", r"S_{xy} = \sum x_i y_i")

with lesson.part(
    "Show that both partial derivatives of $g$ are zero exactly when "
    "$m S_{xx} + b S_x = S_{xy}$ and $m S_x + n b = S_y$. These are the normal equations.",
    hint="Use the chain rule on each term. The data are constants.",
):
    steps = (rules.unfold("g"), rules.differentiate, rules.pull_constants, rules.multiply_out,
             rules.split_sums, rules.name_sums)  # fmt: skip
    by_m = lesson.chain(
        r"\frac{\partial g}{\partial m}", *steps, expect="-2 (S_{xy} - m S_{xx} - b S_x)"
    )
    lesson.say("Likewise,")
    by_b = lesson.chain(r"\frac{\partial g}{\partial b}", *steps, expect="-2 (S_y - m S_x - n b)")
    lesson.say("Each derivative is zero exactly when its bracket is. So we set")
    zero = lesson.assume(r"\frac{\partial g}{\partial m} = 0", r"\frac{\partial g}{\partial b} = 0")
    lesson.say("and {} and {} become", by_m, by_b)
    first = lesson.show("m S_{xx} + b S_x = S_{xy}", using=zero)
    second = lesson.show("m S_x + n b = S_y", using=zero)

with (
    lesson.part(
        r"Show that $n S_{xx} - S_x^2 \ge 0$, with equality if and only if all $x_i$ are alike.",
        hint=r"Expand $\sum (x_i - \bar x)^2$, where $\bar x$ is the mean of the $x_i$.",
    ),
    lesson.aside(afresh=True),
):
    spread = lesson.chain(
        r"n \sum (x_i - \bar x)^2",
        rules.expand_powers, rules.split_sums, rules.write_out_means, rules.name_sums,
        rules.multiply_out, rules.collect,
        expect="n S_{xx} - S_x^2",
    )  # fmt: skip
    lesson.say("Read backwards, that is")
    lesson.chain(
        "n S_{xx} - S_x^2", rules.sum_of_squares, rules.to(r"\ge 0", "it adds up squares"), box=True
    )
    with lesson.aside():
        lesson.say("For one direction, suppose that every point has the same first coordinate:")
        alike = lesson.assume("x_i = c")
        lesson.chain(
            "n S_{xx} - S_x^2",
            rules.unfold(),
            rules.substitute(alike),
            rules.to("n (n c^2) - (n c)^2", "each sum has $n$ equal terms"),
            rules.collect,
            expect="0",
        )
    with lesson.aside():
        lesson.say("For the other direction, suppose that")
        level = lesson.assume("n S_{xx} - S_x^2 = 0")
        lesson.deduce(
            r"n \sum (x_i - \bar x)^2 = 0",
            rules.divide_by("n"),
            rules.to(r"x_i - \bar x = 0", "each square has to be zero"),
            rules.add(r"\bar x"),
            because=lesson.words("by {} and {}", spread, level),
        )
        lesson.say("That holds in every row, so all the $x_i$ are alike.")

with lesson.part(
    "Suppose that the $x_i$ are not all alike. Show that the normal equations have exactly one "
    r"solution, $m = \frac{n S_{xy} - S_x S_y}{n S_{xx} - S_x^2}$ and $b = \frac{S_y - m S_x}{n}$.",
    hint="Solve the second equation for $b$, and put the result into $n$ times the first.",
):
    lesson.say("By the last part, we are assuming that")
    varied = lesson.assume("n S_{xx} - S_x^2 > 0")
    intercept = lesson.deduce(second, rules.subtract("m S_x"), rules.divide_by("n"), box=True)
    lesson.say("Now put this into the first equation:")
    slope = lesson.deduce(
        first,
        rules.substitute(intercept), rules.multiply_by("n"), rules.expand, rules.isolate("m"),
        rules.gather("m"), rules.divide_by("n S_{xx} - S_x^2"),
        expect=r"m = \frac{n S_{xy} - S_x S_y}{n S_{xx} - S_x^2}", box=True,
    )  # fmt: skip
    lesson.say("So there is at most one solution. To see that it is one, suppose only that")
    with lesson.aside(afresh=True):
        formulas = lesson.assume(slope.statement, intercept.statement)
        lesson.say("Each step above can be undone, which leads back to")
        lesson.show(first.statement, second.statement, using=formulas, box=False)

lesson.say(
    "So far we know only that $g$ is level at one point. It could still be a maximum or a saddle. "
    "The next two parts settle that in two ways."
)
lesson.add(
    error_surface("line", pictured, caption=lesson.words("Contours of $g$ for the six points."))
)

with lesson.part(
    "Let $m$ and $b$ solve the normal equations. By completing the square, show that any other "
    "values $m + h$ and $b + k$ make $g$ larger.",
    hint="Write each new residual as the old one less $h x_i + k$.",
):
    lesson.say("Let $r_i$ be the residual of the solution, and $d_i$ the change in the line:")
    names = lesson.let("r_i = y_i - m x_i - b", "d_i = h x_i + k")
    cross = lesson.chain(
        r"\sum r_i d_i",
        rules.unfold("d_i"), rules.multiply_out, rules.split_sums,
        rules.to("h (S_{xy} - m S_{xx} - b S_x) + k (S_y - m S_x - n b)", "as in the first part"),
        rules.to("0", "by {}", [first, second]),
    )  # fmt: skip
    lesson.say("So the cross term of the square drops out:")
    lesson.chain(
        "g(m + h, b + k)",
        rules.to(r"\sum (r_i - d_i)^2", "by {} and {}", g, names),
        rules.expand_powers, rules.split_sums, rules.substitute(cross),
        rules.to(r"g(m, b) + \sum (h x_i + k)^2", "by {} and {}", g, names),
        rules.expand_powers, rules.split_sums, rules.name_sums,
        rules.to(r"g(m, b) + n \left(k + \frac{h S_x}{n}\right)^2 + \frac{n S_{xx} - S_x^2}{n} h^2",
                 "complete the square in $k$"),
        rules.to(r"\ge g(m, b)", "by {}; no square is negative", varied),
    )  # fmt: skip
    lesson.say(
        "The last term is zero only if $h$ is, and then the term before it is zero only if $k$ is. "
        "So the solution is the global minimum of $g$, and no other point ties with it."
    )

with lesson.part(
    "Confirm the minimum with the second derivative test.",
    hint="Differentiate the results of the first part once more.",
):
    lesson.say("Differentiating {} and {} once more gives", by_m, by_b)
    hessian = lesson.show(
        r"\frac{\partial^2 g}{\partial m^2} = 2 S_{xx}",
        r"\frac{\partial^2 g}{\partial m \partial b} = 2 S_x",
        r"\frac{\partial^2 g}{\partial b^2} = 2 n",
        box=False,
    )
    lesson.say("The last of these is positive, and so is the determinant of the Hessian:")
    lesson.chain(
        r"\frac{\partial^2 g}{\partial m^2} \cdot \frac{\partial^2 g}{\partial b^2}"
        r" - \left(\frac{\partial^2 g}{\partial m \partial b}\right)^2",
        rules.to(r"2 S_{xx} \cdot 2 n - (2 S_x)^2", "by {}", hessian),
        rules.gather(4),
        rules.to("> 0", "by {}", varied),
    )
    lesson.say(
        "That is the test for a minimum. None of the second derivatives depends on $m$ or $b$, "
        "so the surface is a bowl everywhere, and the minimum is global."
    )

lesson.add(*worked_example("line", {"x": [1, 2, 3, 4, 6], "y": [2, 5, 4, 8, 9]}))

code = {f"line.{suffix}": codegen("line", language=suffix) for suffix in ("py", "c", "js")}

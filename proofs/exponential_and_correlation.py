"""Which distance to square, how to fit an exponential, and what the correlation measures."""

from derive import Lesson, rules
from derive.handouts.document import Figure, Plot, Series
from derive.handouts.example import worked_example

lesson = Lesson("Exponential fits and correlation")

lesson.heading("Which distance?")
with lesson.aside():
    lesson.say(
        "Take $n$ points, and a line of slope $m$ and intercept $b$. Let $e_i$ be the height of a "
        "point above the line. Let the variance $V$ about the line be the mean of the squares, "
        "and the standard deviation $s$ its square root:"
    )
    lesson.let("e_i = y_i - m x_i - b", r"V = \frac{1}{n} \sum e_i^2", r"s = \sqrt{V}")
    lesson.say(
        "Heights of opposite sign would cancel if we did not square them, and absolute values have "
        r"corners where calculus fails. The line that makes $\sum e_i^2$ least also makes $V$ and "
        "$s$ least."
    )
    with lesson.part(
        "Find the shortest distance from a point to the line, and compare it with $e_i$.",
        hint="Go a distance $t$ sideways to a point of the line, and complete the square in $t$.",
    ):
        lesson.say("The point of the line that lies $t$ to the right is at the squared distance")
        lesson.chain(
            "t^2 + (m t - e_i)^2",
            rules.expand, rules.gather("t^2"),
            rules.to(r"(1 + m^2) \left(t - \frac{m e_i}{1 + m^2}\right)^2 + \frac{e_i^2}{1 + m^2}",
                     "complete the square"),
            rules.to(r"\ge \frac{e_i^2}{1 + m^2}", "no square is negative"),
        )  # fmt: skip
        lesson.say("One $t$ makes the square zero. So let the perpendicular distance be")
        lesson.let(r"p_i = \frac{|e_i|}{\sqrt{1 + m^2}}")
        with lesson.aside():
            lesson.say(r"Suppose that the line rises at the angle $\alpha$, so that")
            lesson.assume(r"m = \tan \alpha")
            lesson.say(r"Then $1 + m^2 = \frac{1}{\cos^2 \alpha}$, and the vertical distance is")
            lesson.show(r"|e_i| = \frac{p_i}{|\cos \alpha|}")

with lesson.aside():
    lesson.say("Let $V$ and $W$ be the mean squares of the vertical and perpendicular distances:")
    lesson.let(
        r"V(m, b) = \frac{1}{n} \sum (y_i - m x_i - b)^2", r"W(m, b) = \frac{V(m, b)}{1 + m^2}"
    )
    lesson.say("and let the points be")
    lesson.let("x = (0, 1, 2, 3)", "y = (0, 2, 1, 3)")
    with lesson.part(
        "Compare the line of slope 0.8 and intercept 0.3 with that of slope 1 and intercept 0. "
        "Do both distances choose the same line?"
    ):
        lesson.show("V(0.8, 0.3) = 0.45", "V(1, 0) = 0.5", box=False)
        lesson.show(r"W(0.8, 0.3) \approx 0.274", "W(1, 0) = 0.25", box=False)
        lesson.say(
            "They do not: $V$ prefers the first line, and $W$ the second. The factor between the "
            "two distances depends on the slope, so it moves the minimum. We go on with vertical "
            "distances, which suit data whose errors are in $y$."
        )

lesson.heading("Exponential growth")
with lesson.aside():
    lesson.say("Suppose that a quantity grows or decays exponentially:")
    with lesson.aside():
        model, _ = lesson.assume("y = a e^{b x}", "a > 0")
        with lesson.part("Turn the model into a straight line."):
            lesson.deduce(model, rules.take_logs, rules.log_laws, expect=r"\ln y = \ln a + b x")
    lesson.say(r"Write $c$ for $\ln a$. We fit the line to the logarithms, so we assume that")
    lesson.assume("y_i > 0")
    lesson.say("and let the error be")
    lesson.let(r"L = \sum_{i=1}^n (\ln y_i - c - b x_i)^2")
    with lesson.part("Find the normal equations.", hint=r"Treat $\ln y_i$ as the measured value."):
        steps = (rules.unfold("L"), rules.differentiate, rules.pull_constants, rules.multiply_out,
                 rules.split_sums)  # fmt: skip
        slopes = [lesson.chain(rf"\frac{{\partial L}}{{\partial {p}}}", *steps) for p in "bc"]
        lesson.say("At the minimum we set")
        level = lesson.assume(
            r"\frac{\partial L}{\partial b} = 0", r"\frac{\partial L}{\partial c} = 0"
        )
        lesson.say("and {} become", slopes)
        normal = lesson.show(r"b \sum x_i^2 + c \sum x_i = \sum x_i \ln y_i", using=level)
        second = lesson.show(r"b \sum x_i + n c = \sum \ln y_i", using=level)
        lesson.say("It is easy to copy the equations of a line and forget the logarithms.")
        lesson.refute(r"b \sum x_i + n c = \sum y_i")
    with lesson.part("Solve them, and recover $a$.", hint="Remove $c$ first."):
        lesson.say("Unless all the $x_i$ are alike, we may assume that")
        lesson.assume(r"n \sum x_i^2 - \left(\sum x_i\right)^2 \ne 0")
        intercept = lesson.deduce(second, rules.isolate("c"), rules.divide_by("n"), box=True)
        lesson.say("Now put this into the first equation:")
        lesson.deduce(
            normal,
            rules.substitute(intercept), rules.multiply_by("n"), rules.expand, rules.isolate("b"),
            rules.gather("b"), rules.divide_by(r"n \sum x_i^2 - \left(\sum x_i\right)^2"),
            box=True,
        )  # fmt: skip
        lesson.say(
            "Then $a$ is $e^c$. This fit makes the errors in the logarithm least, not those in "
            "$y$, so a miss by a given percentage counts the same at every height."
        )

lesson.heading("Correlation")
with lesson.aside():
    lesson.say("A bar marks a mean. Let the variances of the two columns, and their covariance, be")
    moments = lesson.let(
        r"V_x = \frac{1}{n} \sum (x_i - \bar x)^2",
        r"V_y = \frac{1}{n} \sum (y_i - \bar y)^2",
        r"C = \frac{1}{n} \sum (x_i - \bar x)(y_i - \bar y)",
    )
    lesson.say("Let the standard deviations and the correlation coefficient be")
    names = lesson.let(r"s_x = \sqrt{V_x}", r"s_y = \sqrt{V_y}", r"r = \frac{C}{s_x s_y}")
    with lesson.aside():
        lesson.say("We assume that neither column is constant:")
        lesson.assume("V_x > 0", "V_y > 0")
        lesson.say("To measure each value from its mean, in standard deviations, let")
        scores = lesson.let(r"u_i = \frac{x_i - \bar x}{s_x}", r"v_i = \frac{y_i - \bar y}{s_y}")
        with lesson.part(
            r"Show that $r \ge -1$ and $r \le 1$.", hint="Add up the squares of $u_i - v_i$."
        ):
            lesson.say("From {}, {} and {},", moments, names, scores)
            totals = lesson.show(
                r"\sum u_i^2 = n", r"\sum v_i^2 = n", r"\sum u_i v_i = n r", box=False
            )
            lesson.say("These give two sums of squares:")
            squares = [
                lesson.chain(
                    rf"\sum (u_i {sign} v_i)^2",
                    rules.expand_powers, rules.split_sums,
                    rules.to(f"n {sign} 2 n r + n", "by {}", totals),
                    rules.to(f"2 n (1 {sign} r)", "factor out $2 n$"),
                )
                for sign in "+-"
            ]  # fmt: skip
            lesson.say("No sum of squares is negative, so")
            lesson.show(r"r \ge -1", r"r \le 1", using=squares)
            lesson.say("An end is reached only if every square is zero: the points lie on a line.")
        lesson.say(
            r"Let $m$ be the slope of the least-squares line, and $\hat y_i$ its prediction:"
        )
        line = lesson.let(r"m = \frac{C}{V_x}", r"\hat y_i = \bar y + m (x_i - \bar x)")
        lesson.say("Let the total, the regression and the error sums of squares be")
        sums = lesson.let(
            r"\mathrm{SST} = \sum (y_i - \bar y)^2",
            r"\mathrm{SSR} = \sum (\hat y_i - \bar y)^2",
            r"\mathrm{SSE} = \sum (y_i - \hat y_i)^2",
        )
        with lesson.part(
            r"Show that $\mathrm{SST} = \mathrm{SSR} + \mathrm{SSE}$ and "
            r"$r^2 = \frac{\mathrm{SSR}}{\mathrm{SST}}$.",
            hint="Write each sum with $V_x$, $V_y$ and $C$.",
        ):
            explained = lesson.chain(
                "SSR",
                rules.unfold("SSR"), rules.unfold(r"\hat y_i"), rules.collect, rules.pull_constants,
                rules.to("n m^2 V_x", "by {}", moments), rules.to("n m C", "by {}", line),
            )  # fmt: skip
            lesson.say("For the error,")
            lesson.chain(
                "SSE",
                rules.unfold("SSE"),
                rules.to(r"\sum ((y_i - \bar y) - m (x_i - \bar x))^2", "by {}", line),
                rules.expand_powers, rules.split_sums,
                rules.to("n V_y - 2 n m C + n m^2 V_x", "by {}", moments),
                rules.to("n V_y - n m C", "$m V_x$ is $C$, by {}", line),
                rules.to("SST - SSR", "by {} and {}", sums, explained),
            )  # fmt: skip
            lesson.say("For the ratio,")
            lesson.chain(
                r"\frac{SSR}{SST}",
                rules.to(r"\frac{n m C}{n V_y}", "by {} and {}", sums, explained),
                rules.to(r"\frac{C^2}{V_x V_y}", "by {}; cancel $n$", line),
                rules.to("r^2", "by {}", names),
            )
            lesson.say("Together,")
            lesson.show("SST = SSR + SSE", r"r^2 = \frac{SSR}{SST}")
            lesson.say("So $r^2$ is the share of the variation in $y$ that the line accounts for.")

    samples = [
        ((1, 2, 3), (2, 3, 4.1), ("0.8165", "0.8576", "0.7000", "0.9996"),
         "These points are almost on a rising line."),
        ((1, 2, 3), (1, 1.1, 0.9), ("0.8165", "0.0816", "-0.0333", "-0.5000"),
         "The sign is that of the slope, and this line falls."),
        ((1, 1.2, 1.4, 1.7, 2, 2.5, 3, 3.3, 3.6), (2, 1, 4, 0.4, 3, 3, 4.1, 2, 0.4),
         ("0.8987", "1.3387", "-0.0265", "-0.0221"), "A line accounts for almost none of this."),
    ]  # fmt: skip
    for x, y, values, comment in samples:
        with lesson.aside():
            lesson.say("Let the data be")
            lesson.let(f"x = {x}", f"y = {y}")
            with lesson.part("Work out the correlation coefficient of these data."):
                answers = zip(("s_x", "s_y", "C", "r"), values, strict=True)
                lesson.show(*(rf"{name} \approx {value}" for name, value in answers), box=False)
                lesson.say(comment)
    x_axis, y_axis = lesson.words("$x$"), lesson.words("$y$")
    plots = [
        Plot(x_axis, y_axis, [Series("points", [*zip(x, y, strict=True)])]) for x, y, *_ in samples
    ]
    lesson.add(Figure(plots, "The three sets of data, in order."))

lesson.add(
    *worked_example(r"\ln y = c + b x", {"x": [0, 1, 2, 3, 4], "y": [2.1, 3.2, 5.6, 8.8, 15.1]})
)

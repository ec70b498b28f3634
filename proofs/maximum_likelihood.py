"""Least squares as maximum likelihood, for errors that are normal."""

from derive import Lesson, rules

lesson = Lesson("Least squares as maximum likelihood")
lesson.say(
    "Why squares? Suppose that each measurement $y_i$ scatters about a line, independently of the "
    "others, by a normal law of variance $v$. We assume that"
)
lesson.assume("v > 0")
lesson.say("Let $r_i$ be the residual from the line, and $f_i$ the density of that measurement:")
lesson.let("r_i = y_i - m x_i - b", r"f_i = \frac{1}{\sqrt{2 \pi v}} e^{-r_i^2/(2 v)}")
lesson.say(
    "Independent densities multiply. Their product is the likelihood $L$, which says how well "
    "$m$, $b$ and $v$ account for the data. Let"
)
names = lesson.let(r"L = \prod_{i=1}^n f_i", r"Q = \sum_{i=1}^n r_i^2")

with lesson.part(
    r"Show that $\ln L = -\frac{n}{2} \ln(2 \pi v) - \frac{Q}{2 v}$.",
    hint="The logarithm of a product is the sum of the logarithms.",
):
    logged = lesson.chain(
        r"\ln L",
        rules.to(r"\sum \ln f_i", "by {}; laws of logarithms", names),
        rules.to(r"\sum \left(-\frac{1}{2} \ln(2 \pi v) - \frac{r_i^2}{2 v}\right)",
                 "laws of logarithms, in each $f_i$"),
        rules.split_sums, rules.name_sums,
        box=True,
    )  # fmt: skip

with lesson.part(
    "Which line makes the likelihood greatest?", hint="Where do $m$ and $b$ occur in the result?"
):
    lesson.say("They occur only in $Q$, so")
    lesson.show(
        r"\frac{\partial}{\partial m} \ln L = -\frac{1}{2 v} \frac{\partial Q}{\partial m}",
        r"\frac{\partial}{\partial b} \ln L = -\frac{1}{2 v} \frac{\partial Q}{\partial b}",
        box=False,
    )
    lesson.say(
        "The factor is negative. So whatever $v$ is, the likeliest line is the one that makes $Q$ "
        "least: the least-squares line."
    )

lesson.say("Unless the points lie exactly on the line, we may assume that")
lesson.assume("Q > 0")

with lesson.part("Find the variance at which the likelihood is level."), lesson.aside():
    score = lesson.chain(
        r"\frac{\partial}{\partial v} \ln L", rules.substitute(logged), rules.differentiate
    )
    lesson.say("We set")
    level = lesson.assume(r"\frac{\partial}{\partial v} \ln L = 0")
    lesson.deduce(
        level,
        rules.substitute(score), rules.multiply_by("2 v^2"), rules.expand, rules.isolate("v"),
        rules.divide_by("n"),
        expect=r"v = \frac{Q}{n}", box=True,
    )  # fmt: skip

with lesson.part(
    "Show that no other variance is likelier.",
    hint=r"Use $\ln t \le t - 1$, with $t$ the ratio of $Q/n$ to $v$.",
):
    lesson.say("Let")
    ratio = lesson.let(r"t = \frac{Q}{n v}")
    lesson.chain(
        r"\ln L",
        rules.to(r"-\frac{n}{2} \ln\left(\frac{2 \pi Q}{n}\right) + \frac{n}{2} (\ln t - t)",
                 "by {} and {}", logged, ratio),
        rules.to(r"\le -\frac{n}{2} \ln\left(\frac{2 \pi Q}{n}\right) - \frac{n}{2}",
                 r"$\ln t \le t - 1$"),
    )  # fmt: skip
    lesson.say(
        "The bound is reached where $t$ is 1. This estimate divides by $n$, and so is a little too "
        "small on average: the unbiased one divides by $n - 2$."
    )

with (
    lesson.part(
        r"Now let each row have its own known variance $\sigma_i^2$. What should be made least?"
    ),
    lesson.aside(),
):
    lesson.say("We assume that")
    lesson.assume(r"\sigma_i > 0")
    lesson.chain(
        r"\ln \prod_{i=1}^n \frac{1}{\sqrt{2 \pi \sigma_i^2}} e^{-r_i^2/(2 \sigma_i^2)}",
        rules.to(r"\sum (-\frac{1}{2} \ln(2 \pi \sigma_i^2) - \frac{r_i^2}{2 \sigma_i^2})",
                 "laws of logarithms"),
        rules.split_sums,
    )  # fmt: skip
    lesson.say(r"Only the last sum depends on the line. It weights each square by $1/\sigma_i^2$.")

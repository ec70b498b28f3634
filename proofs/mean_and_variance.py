"""The mean and the variance of the estimators, s², and the theorem of Gauss and Markov."""

from derive import Lesson, rules

lesson = Lesson("How good are the least-squares estimates?")
lesson.say(
    "Repeat an experiment, and the fitted line changes. We ask where it lies on average, how far "
    "it scatters, and whether another method would scatter less."
)

lesson.heading("The slope of a line")
with lesson.aside():
    lesson.say("Take the $x_i$ as exact. Each measurement has its own error $u_i$, and we assume")
    mean, spread = lesson.assume(r"E[u_i] = 0", r"\operatorname{Var}(u_i) = \sigma^2")
    lesson.assume(r"u_i \text{ are independent}")
    lesson.say(r"With the true intercept $\alpha$ and the true slope $\beta$, let")
    model = lesson.let(r"y_i = \alpha + \beta x_i + u_i")
    sums = lesson.let(r"S = \sum (x_i - \bar x)^2")
    lesson.say("Unless all the $x_i$ are alike, we may assume that")
    lesson.assume("S > 0")
    lesson.say("The least-squares slope is a weighted sum of the measurements. Let")
    weights = lesson.let(r"c_i = \frac{x_i - \bar x}{S}", r"m = \sum c_i y_i")

    with lesson.part(
        r"Show that $m = \beta + \sum c_i u_i$.",
        hint=r"First work out $\sum c_i$ and $\sum c_i x_i$.",
    ):
        lesson.say("Deviations from the mean add up to zero, so {} and {} give", sums, weights)
        none = lesson.show(r"\sum c_i = 0", box=False)
        one = lesson.show(r"\sum c_i x_i = 1", box=False)
        slope = lesson.chain(
            "m",
            rules.unfold("m"), rules.unfold("y_i"), rules.multiply_out, rules.split_sums,
            rules.substitute(none, one),
            expect=r"\beta + \sum c_i u_i",
        )  # fmt: skip

    with lesson.part(r"Show that $E[m] = \beta$: the slope is unbiased."):
        lesson.chain(
            "E[m]", rules.substitute(slope), rules.linearity, rules.to(r"\beta", "by {}", mean),
            box=True,
        )  # fmt: skip

    with lesson.part(
        r"Show that $\operatorname{Var}(m) = \sigma^2/S$. How should the $x_i$ be chosen?",
        hint="The variances of independent terms add up.",
    ):
        lesson.chain(
            r"\operatorname{Var}(m)",
            rules.substitute(slope), rules.variance_of_sum,
            rules.to(r"\sigma^2 \sum c_i^2", "by {}", spread),
            rules.to(r"\frac{\sigma^2}{S}", "by {} and {}", sums, weights),
            box=True,
        )  # fmt: skip
        lesson.say("The wider the $x_i$ are spread, the larger $S$ and the better the slope.")

lesson.heading("Any linear model")
lesson.say(r"In matrix form, the design $X$ is exact, and the true parameters form a column:")
lesson.let(r"X \in \mathbb{R}^{n \times p}", r"\beta \in \mathbb{R}^p", r"u \in \mathbb{R}^n")
lesson.say("We assume uncorrelated errors of equal variance, and independent columns:")
mean, spread, _ = lesson.assume(
    "E[u] = 0", r"\operatorname{Var}(u) = \sigma^2 I", r"\det(X^\top X) \ne 0"
)
lesson.say("Let the measurements, and the least-squares estimates from them, be")
model = lesson.let(r"y = X \beta + u", r"A = (X^\top X)^{-1} X^\top", "b = A y")

with lesson.part(
    r"Show that $E[b] = \beta$ and $\operatorname{Var}(b) = \sigma^2 (X^\top X)^{-1}$.",
    hint="Write $b$ in terms of $u$.",
):
    undoes = lesson.chain("A X", rules.unfold("A"), rules.cancel_inverses)
    error = lesson.chain(
        "b", rules.unfold("b"), rules.unfold("y"), rules.expand, rules.substitute(undoes)
    )
    lesson.say("So the estimates are right on average:")
    lesson.chain(
        "E[b]",
        rules.substitute(error),
        rules.linearity,
        rules.to(r"\beta", "by {}", mean),
        box=True,
    )
    lesson.say("Their variances and covariances are")
    precision = lesson.chain(
        r"\operatorname{Var}(b)",
        rules.substitute(error), rules.variance_of_sum,
        rules.to(r"\sigma^2 A A^\top", "by {}", spread),
        rules.unfold("A"), rules.transposes, rules.cancel_inverses,
        box=True,
    )  # fmt: skip

lesson.say("The matrix $M$ turns the measurements into the residuals $e$. Let")
names = lesson.let("M = I - X A", "e = y - X b")

with lesson.part(
    r"Show that $E[e^\top e] = (n - p) \sigma^2$, and find an unbiased estimate of $\sigma^2$.",
    hint="A number is its own trace, and the factors in a trace may go round.",
):
    lesson.say("By {} and {},", undoes, names)
    facts = lesson.show("e = M u", r"M^\top M = M", box=False)
    lesson.chain(
        r"E[e^\top e]",
        rules.to(r"E[u^\top M u]", "by {}", facts),
        rules.to(r"\operatorname{tr}(M E[u u^\top])", "take the trace, and move $u$ round"),
        rules.to(r"\sigma^2 \operatorname{tr}(M)", "by {}", spread),
        rules.to(r"\sigma^2 (n - \operatorname{tr}(A X))", "by {}; move $A$ round", names),
        rules.to(r"(n - p) \sigma^2", "by {}", undoes),
    )
    with lesson.aside():
        lesson.say("We assume that there are more rows than parameters,")
        lesson.assume("n > p")
        lesson.say("and let")
        lesson.let(r"s^2 = \frac{e^\top e}{n - p}")
        lesson.show(r"E[s^2] = \sigma^2")

lesson.heading("Could another method do better?")
lesson.say("Any other linear method has its own matrix in place of $A$. Call the difference")
lesson.let(r"D \in \mathbb{R}^{p \times n}")
lesson.say(r"The estimates $(A + D) y$ are unbiased for every $\beta$ only if")
unbiased = lesson.assume("D X = 0")

with lesson.part(
    "Prove the theorem of Gauss and Markov: no combination of the other estimates has a smaller "
    "variance than the same combination of $b$.",
    hint=r"Show first that $D A^\top$ is zero.",
):
    cross = lesson.chain(
        r"D A^\top", rules.unfold("A"), rules.transposes, rules.to("0", "by {}", unbiased)
    )
    lesson.say("So the mixed terms drop out:")
    other = lesson.chain(
        r"\operatorname{Var}((A + D) y)",
        rules.to(r"\sigma^2 (A + D) (A + D)^\top", "by {} and {}", spread, model),
        rules.transposes, rules.expand,
        rules.to(r"\sigma^2 A A^\top + \sigma^2 D D^\top", "by {} and its transpose", cross),
        rules.to(r"\operatorname{Var}(b) + \sigma^2 D D^\top", "by {}", precision),
    )  # fmt: skip
    lesson.say("Let a combination have the coefficients")
    lesson.let(r"a \in \mathbb{R}^p")
    lesson.chain(
        r"\operatorname{Var}(a^\top (A + D) y)",
        rules.to(r"\operatorname{Var}(a^\top b) + \sigma^2 \|D^\top a\|^2", "by {}", other),
        rules.to(r"\ge \operatorname{Var}(a^\top b)", "no square is negative"),
        box=True,
    )

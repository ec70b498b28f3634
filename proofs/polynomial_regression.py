"""Polynomials of any degree, a basis of waves, and how a fit differs from a Taylor polynomial."""

import numpy as np

from derive import Lesson, fit, rules
from derive.handouts import fit_parts
from derive.handouts.document import Table
from derive.handouts.example import worked_example
from derive.handouts.figures import curves

lesson = Lesson("Polynomial regression", bare_sums=False)
lesson.say(
    "A straight line cannot follow data that bend. A polynomial can, and although its graph is "
    "curved, it is still linear in its coefficients. So least squares works as it does for a line."
)
into_sums = rules.differentiate, rules.pull_constants, rules.multiply_out, rules.split_sums

lesson.heading("Any degree")
with lesson.aside():
    lesson.say(
        "Take $n$ points, and a polynomial of degree $k$ with coefficients $a_l$. Let $e_i$ be the "
        "observed value less the predicted one, and let $Q$ be the mean square error:"
    )
    lesson.let(r"e_i = y_i - \sum_{l=0}^k a_l x_i^l", r"Q = \frac{1}{n} \sum_{i=1}^n e_i^2")
    with lesson.part(
        "Differentiate $Q$ with respect to one coefficient $a_j$, for any $j$ from 0 to $k$.",
        hint="Only one term of the polynomial contains $a_j$.",
    ):
        slope = lesson.chain(
            r"\frac{\partial Q}{\partial a_j}",
            rules.unfold("Q"), rules.unfold("e_i"), *into_sums, rules.swap_sums,
        )  # fmt: skip
    with lesson.part(
        "Find the normal equations. Does it matter that $Q$ is a mean and not a total?",
        hint="Set the derivative to zero.",
    ):
        lesson.say("At the minimum, for each $j$, we set")
        level = lesson.assume(r"\frac{\partial Q}{\partial a_j} = 0")
        lesson.deduce(
            level,
            rules.substitute(slope), rules.divide_by(r"-\frac{2}{n}"), rules.isolate("a_j"),
            expect=r"\sum_{l=0}^k a_l \sum_{i=1}^n x_i^{j + l} = \sum_{i=1}^n x_i^j y_i", box=True,
        )  # fmt: skip
        lesson.say(
            "These are $k + 1$ linear equations in $k + 1$ unknowns. The factor that makes $Q$ a "
            "mean has been divided out, so the mean and the total have the same minimum."
        )

lesson.heading("The quadratic in full")
with lesson.aside():
    fit_parts(lesson, "y = a_0 + a_1 x + a_2 x^2")

lesson.heading("Waves in place of powers")
with lesson.aside():
    lesson.say(
        "Nothing above needed the columns to be powers. For data that repeat, sines and cosines "
        "serve better. Let the mean square error of a single wave be"
    )
    lesson.let(r"Q = \frac{1}{n} \sum_{i=1}^n (y_i - a - b \cos x_i - c \sin x_i)^2")
    with lesson.part("Find the normal equations for $a$, $b$ and $c$."):
        lesson.chain(r"\frac{\partial Q}{\partial b}", rules.unfold("Q"), *into_sums)
        lesson.say("The other two derivatives go the same way. At the minimum we set")
        level = lesson.assume(*(rf"\frac{{\partial Q}}{{\partial {p}}} = 0" for p in "abc"))
        lesson.say("which gives")
        lesson.show(
            r"n a + b \sum \cos x_i + c \sum \sin x_i = \sum y_i",
            r"a \sum \cos x_i + b \sum \cos^2 x_i + c \sum \sin x_i \cos x_i = \sum y_i \cos x_i",
            r"a \sum \sin x_i + b \sum \sin x_i \cos x_i + c \sum \sin^2 x_i = \sum y_i \sin x_i",
            using=level,
        )
    with lesson.part(
        "Solve them for four points that are spread evenly over one period, starting at 0.",
        hint="Most of the sums on the left are zero.",
    ):
        lesson.say("Let the points be a quarter of a turn apart:")
        lesson.let("n = 4", r"x_i = \frac{(i - 1) \pi}{2}")
        lesson.say(
            r"Then $\sum \cos x_i = 0$, $\sum \sin x_i = 0$ and $\sum \sin x_i \cos x_i = 0$, "
            r"while $\sum \cos^2 x_i = 2$ and $\sum \sin^2 x_i = 2$. "
            "Each equation keeps one unknown:"
        )
        lesson.show(
            r"a = \frac{y_1 + y_2 + y_3 + y_4}{4}",
            r"b = \frac{y_1 - y_3}{2}",
            r"c = \frac{y_2 - y_4}{2}",
            using=level,
        )

lesson.heading("A Taylor polynomial is not a fit")
terms = ["x", r"- \frac{x^3}{3!}", r"+ \frac{x^5}{5!}", r"- \frac{x^7}{7!}"]
taylor = {2 * k + 1: " ".join(terms[: k + 1]) for k in range(4)}
with lesson.aside():
    lesson.say("Let the Taylor polynomials of the sine about 0, of orders 1, 3, 5 and 7, be")
    lesson.let(*(f"T_{order}(x) = {formula}" for order, formula in taylor.items()))
    with lesson.part(
        "The second derivative of the sine is minus the sine. What is that of $T_7(x)$?"
    ):
        lesson.chain(
            r"\frac{d^2 T_7(x)}{d x^2}",
            rules.unfold(),
            rules.to(r"\frac{d}{dx} (1 - \frac{x^2}{2!} + \frac{x^4}{4!} - \frac{x^6}{6!})",
                     "power rule"),
            rules.to(r"-x + \frac{x^3}{3!} - \frac{x^5}{5!}", "power rule"),
            rules.to("-T_5(x)", "by definition"),
        )  # fmt: skip
        lesson.say(
            "So the polynomials copy the sine's derivatives at the one point 0, up to their order. "
            "They take no notice of any other point."
        )

grid = np.arange(-np.pi, np.pi, 0.01)
sine = {"x": grid, "y": np.sin(grid)}
series = np.polynomial.Polynomial([0, 1, 0, -1 / 6, 0, 1 / 120, 0, -1 / 5040])
fits = {order: fit(rf"y = \sum_{{k=0}}^{order} a_k x^k", sine) for order in taylor}
lesson.say(
    "A least-squares polynomial weighs every point alike. Below, both kinds are set against the "
    r"sine at steps of 0.01 from $-\pi$ to $\pi$."
)
fitted = {
    order: " + ".join(f"({a:.10f}) x^{k}" for k, a in enumerate(found.parameters.values()))
    for order, found in fits.items()
}
lesson.add(*(
    curves(
        {"sine": r"\sin x"} | {f"degree {order}": formula for order, formula in formulas.items()},
        "x", (-np.pi, np.pi), y_range=(-1.6, 1.6), caption=caption,
    )
    for formulas, caption in [
        (taylor, "Taylor polynomials are best near 0. A higher order stays close for longer."),
        (fitted, "Least-squares polynomials share their error out over the whole interval."),
    ]
))  # fmt: skip
rows = [
    [str(order), f"{np.sqrt(np.mean((series.cutdeg(order)(grid) - sine['y']) ** 2)):#.3g}",
     f"{np.sqrt(found.rss / len(grid)):#.3g}"]
    for order, found in fits.items()
]  # fmt: skip
lesson.add(Table(["degree", "Taylor", "least squares"], rows, "Root mean square errors."))

lesson.add(
    *worked_example("y = a_0 + a_1 x + a_2 x^2", {"x": [0, 1, 2, 3, 4], "y": [3, 1, 2, 5, 11]})
)

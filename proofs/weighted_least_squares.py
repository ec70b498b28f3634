"""Weighted least squares, and what each linear form of the Langmuir isotherm does to the errors."""

import numpy as np

from derive import Lesson, fit, linearise, rules
from derive.handouts import distortion_part, fit_parts
from derive.handouts.document import Figure, Plot, Series, Table
from derive.handouts.example import worked_example
from derive.leastsq import read_model

lesson = Lesson("Weighted least squares")
lesson.say(
    "Ordinary least squares trusts every point alike. When some measurements are more precise than "
    "others, they should have more say. We find the best line for that case, and then use the idea "
    "to see what a change of axes does to a fit."
)

lesson.heading("Where weights come from")
lesson.say(
    r"Suppose that each $y_i$ has a standard deviation $\sigma_i$. A miss of one $\sigma_i$ is "
    r"equally likely in every row, so we measure each residual in units of its own $\sigma_i$."
)
with lesson.aside():
    lesson.say("Each is positive, so we assume that")
    lesson.assume(r"\sigma_i > 0")
    lesson.say("and let the weights be")
    weights = lesson.let(r"w_i = \frac{1}{\sigma_i^2}")
    with lesson.part(
        "Write the sum of the squares of the scaled residuals with the weights $w_i$. How much "
        "does a point count if its standard deviation is twice that of the others?",
        hint="Square the numerator and the denominator separately.",
    ):
        lesson.chain(
            r"\sum \left(\frac{y_i - m x_i - b}{\sigma_i}\right)^2",
            rules.to(r"\sum \frac{(y_i - m x_i - b)^2}{\sigma_i^2}", "square top and bottom"),
            rules.to(r"\sum w_i (y_i - m x_i - b)^2", "by {}", weights),
        )
        lesson.say(
            "Twice the standard deviation gives a quarter of the weight. Only the ratios of the "
            "weights matter, since a common factor scales the whole sum and does not move its "
            "minimum."
        )

lesson.heading("The weighted line")
with lesson.aside():
    fit_parts(lesson, read_model("line"), centred=True, weights=True)

lesson.heading("What the Langmuir forms do to the errors")
forms = linearise("langmuir")
lesson.say(
    r"The isotherm {} plots as a straight line in four ways: $1/\Gamma$ against $1/c$ "
    r"(Lineweaver-Burk), $\Gamma$ against $\Gamma/c$ (Eadie-Hofstee), $c/\Gamma$ against $c$ "
    r"(Langmuir linear) and $\Gamma/c$ against $\Gamma$ (Scatchard). Suppose that every $\Gamma$ "
    "is measured equally well. After a change of axes, that is no longer so.",
    forms.model.equation,
)
distortion_part(lesson, forms)

# Invented measurements, a few per cent off the curve with Γmax = 4 and K = 0.5.
c = np.array([0.5, 1, 2, 4, 8, 16])
gamma = np.array([0.7, 1.4, 2.1, 2.6, 3.3, 3.5])


def with_bars(x, axis, *labels):
    """The points on these axes, each with a bar for an error of 0.15 in Γ."""
    ends = zip(x, axis(gamma - 0.15), axis(gamma + 0.15), strict=True)
    bars = [point for at, low, high in ends for point in ((at, low), (at, high))]
    points = list(zip(x, axis(gamma), strict=True))
    return Plot(*map(lesson.words, labels), [Series("segments", bars), Series("points", points)])


lesson.add(
    Figure(
        [
            with_bars(c, lambda amount: amount, "$c$", r"$\Gamma$"),
            with_bars(1 / c, lambda amount: 1 / amount, "$1/c$", r"$1/\Gamma$"),
        ],
        "Six invented points with equal error bars, and the same points and bars as reciprocals.",
    )
)

with lesson.part(
    r"Which weights make the plots of $1/\Gamma$ and of $c/\Gamma$ give nearly the curve's fit?",
    hint=r"Near a good fit, $\hat\Gamma$ is close to $\Gamma$.",
):
    lesson.say(
        r"Each weight has to undo the factor found above. We do not know $\hat\Gamma$ yet, so we "
        r"put $\Gamma$ in its place. That gives the weights $\Gamma^4$ and $\Gamma^4/c^2$:"
    )
    lesson.chain(
        r"\frac{\Gamma^4}{c^2} \left(\frac{c}{\Gamma} - \frac{c}{\hat\Gamma}\right)^2",
        rules.to(r"\Gamma^4 \left(\frac{1}{\Gamma} - \frac{1}{\hat\Gamma}\right)^2",
                 "cancel $c^2$"),
        rules.to(r"\Gamma^4 \left(\frac{\hat\Gamma - \Gamma}{\Gamma \hat\Gamma}\right)^2",
                 "use a common denominator"),
        rules.to(r"\left(\frac{\Gamma}{\hat\Gamma}\right)^2 (\Gamma - \hat\Gamma)^2",
                 r"cancel $\Gamma^2$"),
    )  # fmt: skip
    lesson.say(
        "So the two weighted plots minimise the same sum. Near a good fit the first factor is "
        r"close to 1, which leaves the true squared residual. The other two plots have $\Gamma$ on "
        "both axes, so their factor depends on $K$, and no fixed weights undo it."
    )
    data = {"c": c, "Gamma": gamma}
    fits = {form.title: fit("langmuir", data, form=form.name) for form in forms}
    # `fit` carries equal errors in Γ over to the form's axis, which gives just these weights.
    fits[lesson.words(r"Lineweaver-Burk, weights $\Gamma^4$")] = fit(
        "langmuir", data, form="lineweaver-burk", sigma=np.ones(len(c))
    )
    fits["The curve itself"] = fit("langmuir", data)
    rows = [
        [name, *(f"{value:.3f}" for value in found.parameters.values()),
         f"{np.sum((gamma - found.predict(c)) ** 2):.4f}"]
        for name, found in fits.items()
    ]  # fmt: skip
    header = ["fit", *map(lesson.words, (r"$\Gamma_{\max}$", "$K$")), "squared residuals"]
    lesson.add(
        Table(header, rows, "Each fit of the six points, and its error in the original units.")
    )

line = {"x": [0, 1, 2, 3], "y": [1, 3, 4, 10], "sigma": [1, 1, 1, 2]}
lesson.add(*worked_example("line", line, centred=True, sigma="sigma"))

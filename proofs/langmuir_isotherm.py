"""Why errors are squared, the least-squares line, and four lines from the Langmuir isotherm."""

from derive import Lesson, codegen, rules
from derive.handouts import distortion_part, form_part
from derive.handouts.example import worked_example
from derive.leastsq import find_form, read_model

lesson = Lesson("Linear regression and the Langmuir isotherm")
lesson.say(
    "An adsorption experiment gives a curve, and two constants have to be read from it. We first "
    "find the best straight line through any set of points, then turn the curve into a straight "
    "line in four ways, and at last ask why the four give different answers."
)

lesson.heading("What makes a line the best?")
lesson.say(
    "Take $n$ points with coordinates $x_i$ and $y_i$. The line {} misses each by its residual, "
    "$y_i - m x_i - b$. To compare lines we need one number that sums up all the residuals.",
    lesson.read("y = m x + b"),
)

with (
    lesson.part(
        "Why not simply add the residuals, and look for a total of zero?",
        hint=r"Try any line through the point with coordinates $\bar x$ and $\bar y$, the means.",
    ),
    lesson.aside(),
):
    lesson.say("Take a line of any slope through the centre of the data, so suppose that")
    centre = lesson.assume(r"b = \bar y - m \bar x")
    lesson.chain(
        r"\sum (y_i - m x_i - b)",
        rules.split_sums, rules.use_means, rules.substitute(centre), rules.expand, rules.collect,
        expect="0",
    )  # fmt: skip
    lesson.say(
        "Misses above the line cancel misses below it. Every line through the centre gets a total "
        "of zero, however badly it fits, so this total cannot choose among them."
    )

with (
    lesson.part(
        "Absolute values cannot cancel. Try them on the four corners of a rectangle, with "
        "$x$ at 0 and 1, and $y$ at 0 and 2. Do they pick out one line?",
        hint="Compare the bottom edge, the level line through the middle, and a diagonal.",
    ),
    lesson.aside(),
):
    lesson.say("Let the points be")
    lesson.let("x = (0, 0, 1, 1)", "y = (0, 2, 0, 2)")
    lesson.say("The bottom edge, the level line through the middle and a diagonal give")
    lesson.show(r"\sum |y_i| = 4", r"\sum |y_i - 1| = 4", r"\sum |y_i - 2 x_i| = 4", box=False)
    lesson.say(
        "No line does better, since it misses the two points at each end by at least 2 together. "
        "So the best line is not unique, and its total is not zero: that happens only when every "
        "point is on the line. The absolute value also has a corner at zero, where it has no "
        "derivative, so calculus gives no formula for the best line."
    )

with lesson.part(
    "Fourth powers are smooth and cannot cancel. Would they serve as well as squares?",
    hint="Differentiate with respect to $b$. What kind of equation do you get?",
):
    lesson.chain(
        r"\frac{\partial}{\partial b} \sum (y_i - m x_i - b)^4",
        rules.differentiate, rules.pull_constants,
        expect=r"-4 \sum (y_i - m x_i - b)^3",
    )  # fmt: skip
    lesson.say(
        "Setting that to zero gives a cubic equation in $m$ and $b$, which is hard to solve. The "
        "answer is also another line, since one far point counts for much more. Let"
    )
    with lesson.aside():
        lesson.let("x = (-1, 0, 1)", "y = (0, 3, 0)")
        lesson.say("Squares prefer the level line at height 1 to the one at height 1.3:")
        lesson.show(r"\sum (y_i - 1)^2 = 6", r"\sum (y_i - 1.3)^2 = 6.27", box=False)
        lesson.say("Fourth powers prefer the higher one:")
        lesson.show(r"\sum (y_i - 1)^4 = 18", r"\sum (y_i - 1.3)^4 = 14.0643", box=False)

lesson.heading("The least-squares line")
with lesson.aside():
    lesson.say(
        "Squares do not cancel, they are smooth, and their derivatives are linear. So let the "
        "error of a line be"
    )
    lesson.let(r"\varepsilon^2 = \sum_{i=1}^n (y_i - m x_i - b)^2")
    lesson.say("To keep the formulas short, let")
    lesson.let(
        r"S_x = \sum x_i", r"S_y = \sum y_i", r"S_{xy} = \sum x_i y_i", r"S_{xx} = \sum x_i^2"
    )

    with lesson.part(
        r"Differentiate $\varepsilon^2$ with respect to $m$ and to $b$.",
        hint="Use the chain rule on each term of the sum. The data are constants.",
    ):
        steps = (rules.unfold(r"\varepsilon^2"), rules.differentiate, rules.pull_constants,
                 rules.multiply_out, rules.split_sums, rules.name_sums)  # fmt: skip
        by_m = lesson.chain(
            r"\frac{\partial \varepsilon^2}{\partial m}", *steps,
            expect="-2 (S_{xy} - m S_{xx} - b S_x)",
        )  # fmt: skip
        by_b = lesson.chain(
            r"\frac{\partial \varepsilon^2}{\partial b}", *steps, expect="-2 (S_y - m S_x - n b)"
        )

    with lesson.part(
        "Set both derivatives to zero, and solve for $m$ and $b$.",
        hint="Solve the equation from $b$ first, and put the result into the other.",
    ):
        lesson.say("At the least error, no small change in $m$ or $b$ lowers it. So we set")
        flat = lesson.assume(
            r"\frac{\partial \varepsilon^2}{\partial m} = 0",
            r"\frac{\partial \varepsilon^2}{\partial b} = 0",
        )
        lesson.say("Then the brackets in {} and {} are zero, which gives", by_m, by_b)
        first = lesson.show("m S_{xx} + b S_x = S_{xy}", using=flat, box=False)
        second = lesson.show("m S_x + n b = S_y", using=flat, box=False)
        intercept = lesson.deduce(
            second, rules.subtract("m S_x"), rules.divide_by("n"),
            expect=r"b = \frac{S_y - m S_x}{n}", box=True,
        )  # fmt: skip
        lesson.say("Unless all the $x_i$ are alike, we may assume that")
        lesson.assume(r"n S_{xx} - S_x^2 \ne 0")
        slope = lesson.deduce(
            first,
            rules.substitute(intercept), rules.multiply_by("n"), rules.expand, rules.isolate("m"),
            rules.gather("m"), rules.divide_by("n S_{xx} - S_x^2"),
            expect=r"m = \frac{n S_{xy} - S_x S_y}{n S_{xx} - S_x^2}", box=True,
        )  # fmt: skip
        lesson.say("Putting {} into {} gives $b$ from the sums alone:", slope, intercept)
        lesson.deduce(
            intercept,
            rules.substitute(slope),
            rules.to(r"b = \frac{S_y (n S_{xx} - S_x^2) - S_x (n S_{xy} - S_x S_y)}"
                     r"{n (n S_{xx} - S_x^2)}", "use a common denominator"),
            rules.to(r"b = \frac{n S_{xx} S_y - n S_x S_{xy}}{n (n S_{xx} - S_x^2)}",
                     "multiply out; two terms cancel"),
            rules.to(r"b = \frac{S_{xx} S_y - S_x S_{xy}}{n S_{xx} - S_x^2}", "cancel $n$"),
            box=True,
        )  # fmt: skip

lesson.heading("Four straight lines from one curve")
isotherm = read_model("langmuir")
lesson.say(
    r"Langmuir's model, {}, gives the amount $\Gamma$ that a surface adsorbs from a solution of "
    r"concentration $c$. The surface holds at most $\Gamma_{\max}$, and $K$ says how strongly it "
    "binds. The graph is a rectangular hyperbola, so the formulas above do not apply until the "
    "model has been rearranged.",
    isotherm.equation,
)
expected = {
    "lineweaver-burk": r"\frac{1}{\Gamma} = \frac{1}{\Gamma_{\max}} + \frac{1}{\Gamma_{\max} K c}",
    "eadie-hofstee": r"\Gamma = \Gamma_{\max} - \frac{\Gamma}{K c}",
    "scatchard": r"\frac{\Gamma}{c} = K \Gamma_{\max} - K \Gamma",
    "langmuir-linear": r"\frac{c}{\Gamma} = \frac{c}{\Gamma_{\max}} + \frac{1}{K \Gamma_{\max}}",
}
forms = [find_form(isotherm, name) for name in expected]
for form in forms:
    form_part(lesson, form, expect=expected[form.name])

lesson.heading("Why the four disagree")
lesson.say(
    r"If every point lay on the curve, all four lines would give the same $K$ and $\Gamma_{\max}$. "
    "Real points do not, and the best line in one plot is not the best curve through the data."
)
distortion_part(lesson, forms)
lesson.say("The invented measurements below show how far apart the four answers can be.")

# Invented measurements, a few per cent off the curve with Γmax = 4 and K = 0.5.
data = {"c (mmol/L)": [0.5, 1, 2, 4, 8, 16], "Gamma (mmol/g)": [0.7, 1.4, 2.1, 2.6, 3.3, 3.5]}
lesson.add(*worked_example(isotherm, data))

code = {"langmuir.py": codegen("langmuir", language="py")} | {
    f"{name.replace('-', '_')}.py": codegen("langmuir", language="py", form=name)
    for name in expected
}

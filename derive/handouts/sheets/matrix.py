"""A linear model in matrix form: its own design matrix, the derivation, and its uncertainty."""

from dataclasses import replace

from derive.handouts.lesson import Lesson
from derive.handouts.sheets.phrases import task
from derive.leastsq.normal import raw_system
from derive.leastsq.problem import LeastSquares
from derive.steps import rules
from derive.terms import (
    ONE,
    ZERO,
    Block,
    Definition,
    Entry,
    Matrix,
    Relation,
    Stack,
    Sym,
    Term,
    add,
    call,
    latex,
    mul,
    number,
)

WIDEST = 5  # parameters: past this, the sums do not fit a page as a matrix


class MatrixForm:
    """The general steps are typed as LaTeX, in bold letters that the model leaves free."""

    def __init__(self, lesson: Lesson, problem: LeastSquares) -> None:
        self.lesson, self.problem, model = lesson, problem, problem.model
        target = problem.target
        self.names = {
            "X": model.letter("X", "Z", "A"),
            "y": target.name if isinstance(target, Entry) else model.letter("y", "z", "v"),
            "β": model.letter("beta", "theta", "gamma"),
        }
        own = model.noise.base if model.noise and model.noise.base != "e" else ""
        wishes = {"u": own + "uη", "W": "WΩ", "P": "PΛ", "H": "HG", "e": "rd", "d": "dh", "a": "ac"}
        for key, letters in wishes.items():
            free = (Sym(c) for c in letters + "FGJKLQUV" if Sym(c) not in model.symbols)
            self.names[key] = next(name for name in free if name not in self.names.values())
        self.names["b"] = replace(self.names["β"], accent="hat")
        self.weighted, self.ridge = problem.weight != ONE, bool(problem.penalised)

    def tex(self, template: str) -> str:
        """Each <X> as that matrix. <W> and <+P> are nothing without weights or a penalty."""
        strength, rows = latex(self.problem.strength), latex(self.problem.rows.upper)
        template = template.replace("<N><", "<N> <" if self.ridge else "<X>' <W> <X> <")
        template = template.replace("<N>", r"(<X>' <W> <X> <+P>)").replace("'", r"^\top")
        template = template.replace("<+P>", f"+ {strength} <P>" * self.ridge)
        template = template.replace("<W>", "<W>" * self.weighted).replace("<n>", rows)
        template = template.replace("<S>", latex(self.problem.error_name))
        for key, name in self.names.items():
            template = template.replace(
                f"<{key}>", latex(Matrix(name, self.problem.rows.upper, ONE, True))
            )
        return template

    def introduce(self) -> None:
        lesson, problem = self.lesson, self.problem
        lesson.say(
            "{} The design matrix has a row for each measurement, and a column for each parameter.",
            task(lesson, problem),
        )
        if problem.each:
            (share,), j = problem.shares, problem.each[0].index
            lesson.say(
                self.tex("In row {} and column {}, $<X>$ has {}. The column $<y>$ holds the {}, ")
                + self.tex("and $<β>$ the {}."),
                problem.rows.index, j, mul(share.scale, share.column), problem.target,
                share.parameter,
            )  # fmt: skip
        else:
            with lesson.aside():
                self._own()

    def _own(self) -> None:
        lesson, problem, rows = self.lesson, self.problem, self.problem.rows
        size, times = number(len(problem.shares)), problem.arithmetic.times
        columns = [times(share.scale, share.column) for share in problem.shares]
        x, y = (
            Matrix(self.names[k], rows.upper, wide, True) for k, wide in (("X", size), ("y", ONE))
        )
        conditions = lesson.context.conditions_of(problem.squares(problem.residual))
        lesson.require([*problem.signs, *conditions], "We assume that")
        stacked = Definition(y, Stack(rows, problem.target))
        named = [Definition(x, Stack(rows, _block([columns])))]
        named += [] if isinstance(problem.target, Entry) else [stacked]
        beta: Term = problem.shares[0].parameter
        if size != ONE:
            beta = Matrix(self.names["β"], size, ONE, True)
            named.append(Definition(beta, _block([[s.parameter] for s in problem.shares])))
        lesson.say("For this model, let")
        lesson.let(*named)
        if isinstance(problem.target, Entry):
            lesson.say("The column {} holds the {}.", y, problem.target)
        left: Term = call("transpose", x)
        if self.weighted:
            weights = Matrix(self.names["W"], rows.upper, rows.upper, True)
            lesson.say("Put the weights on the diagonal of a matrix:")
            lesson.let(Definition(weights, call("diag", Stack(rows, problem.weight))))
            left = mul(left, weights)
        if len(columns) > WIDEST:
            return
        with lesson.part(
            "Write {} and {} in terms of sums over the rows.", mul(left, x), mul(left, y),
            hint="Each entry is one column times another, added up over the rows.",
        ):  # fmt: skip
            gram = [[problem.total(a, b) for b in columns] for a in columns]
            right = [
                [add(*(problem.total(a, t) for t in raw_system(problem).target))] for a in columns
            ]
            lesson.show(Relation(mul(left, x), "=", _block(gram)))
            lesson.show(Relation(mul(left, y), "=", _block(right)))

    def declare(self) -> None:
        lesson, tex = self.lesson, self.tex
        lesson.say("What follows holds for any design, with $p$ columns:")
        shapes = [
            r"<X> \in \mathbb{R}^{<n> \times p}",
            r"<y> \in \mathbb{R}^<n>",
            r"<β> \in \mathbb{R}^p",
        ]
        shapes += [r"<W> \in \mathbb{R}^{<n> \times <n>}"] * self.weighted
        shapes += [r"<P> \in \mathbb{R}^{p \times p}"] * self.ridge
        lesson.let(*map(tex, shapes))
        if self.weighted:
            lesson.say(
                "The weights are positive, so their matrix is symmetric and positive definite:"
            )
            lesson.assume(tex(r"<W> \succ 0"))
        if self.ridge:
            lesson.say(
                tex("The diagonal matrix $<P>$ has 1 for {}, and 0 for any other parameter. So"),
                [share.parameter for share in self.problem.penalised],
            )
            lesson.assume(tex(r"<P> \succeq 0"), Relation(self.problem.strength, ">", ZERO))

    def derive(self) -> None:
        lesson, tex = self.lesson, self.tex
        penalty = rf" + {latex(self.problem.strength)} <β>' <P> <β>" * self.ridge
        lesson.say("Let the error be")
        lesson.let(tex(f"<S> = (<y> - <X> <β>)' <W> (<y> - <X> <β>){penalty}"))
        slope = tex(r"\nabla_{<β>} <S>")
        with lesson.part(
            tex("Multiply out $<S>$, and find its gradient with respect to $<β>$."),
            hint="The two middle terms are numbers, and each is the transpose of the other.",
        ):
            opened = lesson.chain(
                tex("<S>"), rules.unfold(), rules.transposes, rules.expand,
                rules.to(tex(f"<y>' <W> <y> - 2 <y>' <W> <X> <β> + <β>' <X>' <W> <X> <β>{penalty}"),
                         "a number is its own transpose"),
            )  # fmt: skip
            lesson.say("Each matrix between the two factors of a quadratic form is symmetric, so")
            found = lesson.chain(
                slope, rules.substitute(opened),
                rules.to(tex("-2 <X>' <W> <y> + 2 <N><β>"),
                         "the gradient of a linear and of a quadratic form"),
            )  # fmt: skip
        self.invertible()
        with (
            lesson.part("Set the gradient to zero, and solve the normal equations."),
            lesson.aside(),
        ):
            lesson.say("At a minimum we set")
            zero = lesson.assume(f"{slope} = 0")
            lesson.deduce(
                tex("-2 <X>' <W> <y> + 2 <N><β> = 0"),
                rules.to(tex("<N><β> = <X>' <W> <y>"), "divide by 2; put the unknown on one side"),
                rules.to(tex("<β> = <N>^{-1} <X>' <W> <y>"), "multiply by the inverse"),
                because=lesson.words("by {} and {}", found, zero),
                using=[found, zero],
                box=True,
            )
        with lesson.aside():
            self._minimum(penalty)

    def invertible(self) -> None:
        self.lesson.say("If no column of the design is a combination of the others, we may assume")
        self.lesson.assume(self.tex(r"\det <N> \ne 0"))

    def _minimum(self, penalty: str) -> None:
        lesson, tex = self.lesson, self.tex
        lesson.say(tex("Call that solution $<b>$, and let $<d>$ lead from it to any other values:"))
        names = lesson.let(tex("<b> = <N>^{-1} <X>' <W> <y>"), tex("<d> = <β> - <b>"))
        least = tex(f"(<y> - <X> <b>)' <W> (<y> - <X> <b>){penalty.replace('<β>', '<b>')}")
        missed = "((<y> - <X> <b>) - <X> <d>)"
        moved = tex(f"{missed}' <W> {missed}{penalty.replace('<β>', '(<b> + <d>)')}")
        with lesson.part(
            tex("Show that no $<β>$ has a smaller error than $<b>$ has."),
            hint="Multiply out. The normal equations remove the mixed terms.",
        ):
            lesson.chain(
                tex("<S>"),
                rules.to(moved, "by {}", names),
                rules.to(least + tex("+ <d>' <N><d>"), "multiply out; the mixed terms vanish"),
                rules.to(rf"\ge {least}", "the last term is a sum of squares"),
            )

    def uncertainty(self) -> None:
        """In letters of its own, since the measurements are now random."""
        lesson, tex = self.lesson, self.tex
        lesson.say(
            tex("Let $<β>$ be the true parameters, $<u>$ the errors, and $<a>'$ any further row:")
        )
        lesson.let(
            tex(r"<X> \in \mathbb{R}^{<n> \times p}"),
            tex(r"<β>, <a> \in \mathbb{R}^p"),
            tex(r"<u> \in \mathbb{R}^<n>"),
        )
        scatter = "<W>^{-1}" if self.weighted else "I"
        if self.weighted:
            lesson.let(tex(r"<W> \in \mathbb{R}^{<n> \times <n>}"))
            lesson.assume(tex(r"<W> \succ 0"))
        lesson.say("We assume that they have mean zero and are uncorrelated:")
        moments = lesson.assume(
            tex("E[<u>] = 0"), tex(rf"\operatorname{{Var}}(<u>) = \sigma^2 {scatter}")
        )
        self.invertible()
        lesson.say("Let the measurements, the estimates and the residuals be")
        names = lesson.let(
            *map(tex, ["<y> = <X> <β> + <u>", "<b> = <N>^{-1} <X>' <W> <y>", "<e> = <y> - <X> <b>"])
        )
        with lesson.part(
            tex("Find the mean and the covariance matrix of $<b>$."),
            hint=tex("Write it in terms of $<u>$."),
        ):
            error = lesson.chain(
                tex("<b>"),
                rules.unfold(tex("<b>")),
                rules.unfold(tex("<y>")),
                rules.multiply_out,
                rules.cancel_inverses,
            )
            lesson.chain(
                tex("E[<b>]"),
                rules.substitute(error),
                rules.linearity,
                rules.to(tex("<β>"), "by {}", moments[0]),
                box=True,
            )
            lesson.chain(
                tex(r"\operatorname{Var}(<b>)"), rules.substitute(error), rules.variance_of_sum,
                rules.to(tex(r"\sigma^2 <N>^{-1}"), "by {}; the inverse cancels", moments[1]),
                box=True,
            )  # fmt: skip
            lesson.say("The standard errors are the square roots of its diagonal.")
        with lesson.part(
            r"Find an unbiased estimate of $\sigma^2$.", hint="A number is its own trace."
        ):
            left = lesson.chain(
                tex("<e>"), rules.to(tex("<X> <β> + <u> - <X> <b>"), "by {}", names),
                rules.to(tex("<u> - <X> <N>^{-1} <X>' <W> <u>"), "by {}", error),
            )  # fmt: skip
            lesson.chain(
                tex("E[<e>' <W> <e>]"),
                rules.to(tex("E[<u>' <W> <u>] - E[<u>' <W> <X> <N>^{-1} <X>' <W> <u>]"),
                         "by {}; multiply out, and cancel the inverse", left),
                rules.to(tex(r"\sigma^2 (<n> - \operatorname{tr}(<N>^{-1} <X>' <W> <X>))"),
                         "take traces; by {}", moments[1]),
                rules.to(tex(r"(<n> - p) \sigma^2"), "the identity has $p$ ones"),
                box=True,
            )  # fmt: skip
            lesson.say(tex("So $s^2$ is the sum of the squared residuals over $<n> - p$."))
        with lesson.part(
            tex("A new row of the design is $<a>'$. Find the variance of its prediction.")
        ):
            lesson.chain(
                tex(r"\operatorname{Var}(<a>' <b>)"), rules.variance_of_sum,
                rules.to(tex(r"\sigma^2 <a>' <N>^{-1} <a>"), "by the covariance matrix"), box=True,
            )  # fmt: skip
            lesson.say(
                "A new measurement there differs from the prediction by its own error as well."
            )


def _block(rows: list[list[Term]]) -> Term:
    return rows[0][0] if len(rows) == len(rows[0]) == 1 else Block(tuple(map(tuple, rows)))

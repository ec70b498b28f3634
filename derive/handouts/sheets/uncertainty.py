"""How precise a fit of one or two parameters is, and so the errors of what follows from it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import combinations_with_replacement
from typing import cast

from derive.handouts.lesson import Lesson
from derive.handouts.sheets.forms import letters_for
from derive.handouts.sheets.phrases import standing_for
from derive.kernel import Theorem
from derive.leastsq import LinearForm, Model
from derive.leastsq.normal import System, centred_system, raw_system
from derive.leastsq.problem import LeastSquares
from derive.leastsq.solution import Elimination
from derive.leastsq.variances import covariances, names_for, propagated, slopes
from derive.steps import rules
from derive.terms import (
    ONE,
    TWO,
    ZERO,
    Definition,
    Derivative,
    Div,
    Entry,
    Independent,
    Neg,
    Pow,
    Relation,
    Sum,
    Sym,
    Term,
    add,
    call,
    div,
    mul,
    number,
    rewrite,
    sub,
    summands,
)


class Uncertainty:
    """Each estimate is a sum Σ cᵢ yᵢ, whose mean and variance follow from those of the errors."""

    def __init__(self, lesson: Lesson, model: Model, centred: bool, weighted: bool) -> None:
        self.lesson, self.model = lesson, model
        self.problem = problem = LeastSquares(model, weighted)
        self.system: System = centred_system(problem) if centred else raw_system(problem)
        self.elimination = Elimination(self.system) if self.system.shares[1:] else None
        self.shares = covariances(self.system, self.elimination)
        times = problem.arithmetic.times
        self.basis = {cast(Sym, s.parameter): times(s.scale, s.column) for s in problem.shares}
        self.error = problem.column(_random(problem.noise()))
        self.variance = Pow(problem.letters.take("στ"), TWO)
        self.hats = {
            p: _random(replace(p, accent="tilde" if p.accent else "hat")) for p in model.parameters
        }

    def write(self, calibrating: bool = False) -> None:
        """If it is `calibrating`, a straight line also has an unknown read off it."""
        with self.lesson.aside():
            self._suppose()
            spreads = self._variances()
            self._scatter(spreads)
            self._prediction(spreads, calibrating)

    def _suppose(self) -> None:
        lesson, problem, u, rows = self.lesson, self.problem, self.error, (self.problem.rows,)
        conditions = lesson.context.conditions_of(Sum(problem.rows, add(*self.basis.values())))
        lesson.require([*problem.signs, *conditions], "We assume that")
        lesson.say(
            "Another run of the experiment would give other estimates. Take {} as exact, and {} as "
            "the true values. Each row has its own error {}, and we assume that",
            [problem.column(x) for x in self.model.predictors], list(self.hats), u,
        )  # fmt: skip
        self.mean, self.spread, _ = lesson.assume(
            Relation(call("E", u), "=", ZERO, rows),
            Relation(call("Var", u), "=", div(self.variance, problem.weight), rows),
            Independent((u,), rows),
        )
        plain = isinstance(problem.target, Entry)
        name = self.model.measured if plain else problem.letters.take("zvq")
        self.measured = problem.column(_random(name))
        lesson.say(
            "So let the measured value{} be",
            () if plain else lesson.words(" of {}", problem.target),
        )
        self.truth = add(*(problem.arithmetic.times(p, x) for p, x in self.basis.items()))
        lesson.let(Definition(self.measured, add(self.truth, u)))
        named = [*self.system.means, *self.system.sums]
        named = [d for d in named if all(self.model.measured not in t.free for t in d.terms)]
        named = [d for d in named if not any(m.name in d.body.free for m in self.system.means[-1:])]
        named += [self.elimination.determinant] if self.elimination else []
        if named:
            lesson.say("To keep the formulas short, {}let", standing_for(self.system))
            lesson.let(*named)
        divisors = lesson.context.conditions_of(add(*self.shares.values()))
        lesson.require(divisors, "The data have to fix the parameters, so we assume that")

    def _variances(self) -> list[Theorem]:
        lesson, problem, u = self.lesson, self.problem, self.error
        arithmetic, letters = self.system.arithmetic, problem.letters
        weights = {p: problem.column(letters.take("cdkh")) for p in self.hats}
        lesson.say(
            "The solution of the normal equations is a weighted sum of the measurements. Let"
        )
        blends = {p: _plus_first(arithmetic.collect(self._blend(p, self.basis))) for p in weights}
        named = lesson.let(
            *(Definition(c, mul(problem.weight, blends[p])) for p, c in weights.items())
        )
        lesson.say("so that the estimates are")
        estimates = (Sum(problem.rows, mul(c, self.measured)) for c in weights.values())
        lesson.let(*map(Definition, self.hats.values(), estimates))
        totals = {
            p: {q: arithmetic.summed(problem.rows, mul(c, x)) for q, x in self.basis.items()}
            for p, c in weights.items()
        }
        errors, known = {}, {}
        with lesson.part(
            "Show that each estimate is unbiased.",
            hint=lesson.words("Write it in terms of the errors {}.", u),
        ):
            for p, c in weights.items():
                lesson.say("For {}, the definitions give", p)
                sums = (Relation(total, "=", number(int(q == p))) for q, total in totals[p].items())
                known[p] = lesson.show(*sums, box=False)
                errors[p] = lesson.chain(
                    self.hats[p], rules.unfold(self.hats[p]), rules.unfold(self.measured),
                    rules.multiply_out, rules.split_sums,
                    rules.to(add(p, Sum(problem.rows, mul(c, u))), "by {}", known[p]),
                )  # fmt: skip
                lesson.chain(
                    call("E", self.hats[p]), rules.substitute(errors[p]), rules.linearity,
                    rules.to(p, "by {}", self.mean),
                )  # fmt: skip
        found = []
        with lesson.part(
            "Find the variance of each estimate"
            + ", and their covariance." * (len(weights) > 1)
            + "." * (len(weights) == 1),
            hint="The variances of independent terms add up.",
        ):
            for p, q in combinations_with_replacement(weights, 2):
                total = arithmetic.summed(
                    problem.rows, div(mul(weights[p], weights[q]), problem.weight)
                )
                opened = Sum(problem.rows, mul(weights[p], blends[q]))
                own = [rules.substitute(errors[p]), rules.variance_of_sum] * (p == q)
                reason = "by {}" if own else "by {}; different rows are uncorrelated"
                found.append(lesson.chain(
                    self._moment(p, q), *own,
                    rules.to(mul(self.variance, total), reason, self.spread),
                    rules.to(mul(self.variance, opened), "by {}", named),
                    rules.to(mul(self.variance, self._blend(q, totals[p])), "split the sum"),
                    rules.to(arithmetic.times(self.variance, self.shares[p, q]), "by {}", known[p]),
                    box=True,
                ))  # fmt: skip
            lesson.say("The square root of an estimate's variance is its standard error.")
        return found

    def _blend(self, p: Sym, terms: Mapping[Sym, Term]) -> Term:
        """A term for each parameter, times that one's covariance with p."""
        if self.system.centres and all(share.scale == ONE for share in self.problem.shares):
            slope, level = sorted(terms, key=lambda q: self.basis[q] == ONE)
            away = sub(terms[slope], mul(self.system.centres[0], terms[level]))
            mean = [div(terms[level], self.problem.total(ONE))] * (p == level)
            return add(*mean, mul(self.shares[p, slope], away))
        return _plus_first(add(*(mul(self.shares[p, q], term) for q, term in terms.items())))

    def _moment(self, p: Sym, q: Sym) -> Term:
        return call("Var", self.hats[p]) if p == q else call("Cov", self.hats[p], self.hats[q])

    def _scatter(self, spreads: Sequence[Theorem]) -> None:
        lesson, problem, u, n = self.lesson, self.problem, self.error, self.problem.rows.upper
        r, g = (problem.column(_random(problem.letters.take(wishes))) for wishes in ("rρ", "dhkq"))
        count = number(len(self.hats))
        lesson.say("Let {} be the residual, and {} the error of the fitted value:", r, g)
        shifts = add(*(mul(sub(self.hats[p], p), x) for p, x in self.basis.items()))
        names = lesson.let(Definition(g, shifts), Definition(r, sub(u, g)))
        with lesson.part(
            "Find an unbiased estimate of {}.", self.variance,
            hint="The fit follows the errors a little, so the residuals are smaller than they are.",
        ):  # fmt: skip
            lesson.say("By {} and the normal equations,", names)
            split = lesson.show(
                Relation(problem.squares(r), "=", sub(problem.squares(u), problem.squares(g))),
                box=False,
            )
            lesson.say("The estimates are unbiased, so each {} has a mean of zero, and", g)
            fit = add(*(mul(self.hats[p], x) for p, x in self.basis.items()))
            own, whole = (Sum(problem.rows, mul(problem.weight, call("Var", t))) for t in (g, fit))
            fitted = lesson.chain(
                call("E", problem.squares(g)), rules.to(own, "the mean square is the variance"),
                rules.to(whole, "by {}; a constant adds no variance", names),
                rules.variance_of_sum, rules.split_sums, rules.substitute(*spreads),
                rules.to(mul(count, self.variance), "write out the sums, and cancel"),
            )  # fmt: skip
            lesson.chain(
                call("E", problem.squares(r)), rules.substitute(split),
                rules.to(sub(*(call("E", problem.squares(t)) for t in (u, g))),
                         "expectation is linear"),
                rules.to(sub(mul(n, self.variance), mul(count, self.variance)),
                         "by {}", [self.spread, fitted]),
                rules.to(mul(sub(n, count), self.variance), "factor out {}", self.variance),
                box=True,
            )  # fmt: skip
            scatter = Pow(self.model.letter("s", "z", "q"), TWO)
            lesson.say(
                "So {} takes the place of {} in the variances.",
                Relation(scatter, "=", Div(problem.squares(r), sub(n, count))), self.variance,
            )  # fmt: skip

    def _prediction(self, spreads: Sequence[Theorem], calibrating: bool) -> None:
        lesson, model = self.lesson, self.model
        new = {x: replace(x, sub=x.sub + "0") for x in model.predictors}
        if not model.symbols.isdisjoint(new.values()):
            new = {x: replace(x, sup="*") for x in model.predictors}
        at = {
            p: rewrite(x, lambda t: new.get(t.name, t) if isinstance(t, Entry) else t)
            for p, x in self.basis.items()
        }
        predicted = add(*(mul(self.hats[p], x) for p, x in at.items()))
        with lesson.part(
            "Find the variance of the prediction {} at {}.", predicted, list(new.values()),
            hint="The estimates may be correlated.",
        ), lesson.aside():  # fmt: skip
            lesson.require(lesson.context.conditions_of(predicted), "We assume that")
            steps = [rules.variance_of_sum, rules.substitute(*spreads)]
            if self.system.centres:
                (share,), ((spread,),) = self.system.shares, self.system.matrix
                away = sub(div(at[cast(Sym, share.parameter)], share.scale), self.system.centres[0])
                about = add(Div(ONE, self.problem.total(ONE)), Div(Pow(away, TWO), spread))
                steps.append(rules.to(mul(self.variance, about), "complete the square"))
            lesson.chain(call("Var", predicted), *steps, box=True)
            lesson.say("A new measurement there also has its own variance, which adds to this.")
        if calibrating and len(at) == 2 and {*at.values()} == {ONE, *new.values()}:
            with lesson.aside():
                slope, level = sorted(at, key=lambda p: at[p] == ONE)
                self._unknown(slope, level, *new.values())

    def _unknown(self, slope: Sym, level: Sym, x: Sym) -> None:
        lesson, reading = self.lesson, self.model.letter("Y", "R", "Z")
        lesson.say(
            "An unknown gives the reading {}, of variance {}. We assume that",
            reading,
            self.variance,
        )
        lesson.assume(Relation(slope, "≠", ZERO))
        lesson.say("and read the unknown off the line:")
        found = lesson.let(Definition(x, Div(sub(reading, level), slope)))
        named = names_for(self.model, [slope, level])
        with lesson.part(
            "Find the variance of {}, to the first order in the errors.", x,
            hint="The reading is independent of the line.",
        ):  # fmt: skip
            rates = _rates(lesson, found, [reading, slope, level])
            own = mul(Pow(rates.pop(reading), TWO), self.variance)
            lesson.say(
                "With {} for the variances and the covariance of the line, they give",
                list(named.values()),
            )
            spread = add(self.variance, propagated({slope: x, level: ONE}, named))
            lesson.chain(
                add(own, propagated(rates, named)),
                rules.to(Div(spread, Pow(slope, TWO)), "by {}", found),
            )  # fmt: skip
            lesson.say(
                "That is the variance of a new measurement at {}, over the squared slope.", x
            )


def line_of(form: LinearForm) -> Model:
    """The form's line with a letter for each axis, as the horizontal one is taken to be exact."""
    x, y = letters_for(form.model)
    formula = add(*(mul(p, x if p == form.m else ONE) for p in form.line.parameters))
    return Model(y, formula, y, (x,), form.line.parameters)


def way_back_part(lesson: Lesson, form: LinearForm) -> None:
    """The errors of the model's parameters, from those of a form's slope and intercept."""
    letters = list(form.line.parameters)
    named = names_for(form.model, letters)
    with lesson.part(
        "For the plot of {} against {}, write {} for the variances and any covariance of {}. Find "
        "the variance of {}, to the first order in the errors.",
        form.y, form.x, list(named.values()), letters, list(form.back),
        hint="A small error in the line is multiplied by the derivative.",
    ):  # fmt: skip
        for parameter, formula in form.back.items():
            with lesson.aside():
                lesson.require(lesson.context.conditions_of(formula), "We assume that")
                lesson.say("The way back to {} is", parameter)
                found = lesson.let(Definition(parameter, formula))
                rates = _rates(lesson, found, letters)
                lesson.say("So its variance is about {}.", propagated(rates, named))


def _rates(lesson: Lesson, found: object, letters: list[Sym]) -> dict[Sym, Term]:
    assert isinstance(found, Definition)
    rates = slopes(found.body, letters)
    lesson.require(
        lesson.context.conditions_of(add(*rates.values())), "For its derivatives, we assume that"
    )
    lesson.say("Its derivatives are" if len(rates) > 1 else "Its derivative is")
    lesson.show(
        *(Relation(Derivative(found.head, (k,)), "=", rate) for k, rate in rates.items()), box=False
    )
    return rates


def _plus_first(total: Term) -> Term:
    return add(*sorted(summands(total), key=lambda part: isinstance(part, Neg)))


def _random(name: Sym) -> Sym:
    return replace(name, random=True)

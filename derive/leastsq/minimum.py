"""Why a solution of the normal equations is the minimum: any change adds a sum of squares."""

from collections.abc import Sequence
from dataclasses import replace

from derive.kernel import Context, Theorem
from derive.kernel.rules import add_rows, assumption
from derive.leastsq.problem import LeastSquares
from derive.search import prove
from derive.steps.arithmetic import replaced
from derive.steps.chains import combined
from derive.terms import ONE, ZERO, Add, Definition, Div, Entry, Neg, Relation, Sum, Term, add, mul


class Change:
    """The parameters moved by any amounts h, which moves each prediction by d.

    `moved` is the error afterwards, `split` is the same in d and the residual r, and `excess` is
    what it gains. The normal equations make the `cross` term of the square equal to `pull`.
    In a `tie` there is no excess, which leaves some things `unchanged`.
    """

    def __init__(self, problem: LeastSquares) -> None:
        self.problem, shares = problem, problem.shares
        r, d = (problem.column(problem.letters.take(wishes)) for wishes in ("rRρ", "dsz"))
        self.amounts = h = _amounts(problem)
        self.residual = Definition(r, problem.residual)
        shifts = (problem.arithmetic.times(s.scale, h[s.parameter], s.column) for s in shares)
        self.shift = Definition(d, problem.over_terms(shifts))

        penalised = [share.parameter for share in problem.penalised]
        self.moved = replaced(problem.error.body, self._moved)
        penalty = replaced(problem.penalty(penalised), self._moved)
        self.split = add(problem.squares(Add((r, Neg(d)))), penalty)
        self.excess = add(problem.squares(d), problem.penalty(h[p] for p in penalised))
        self.cross = Sum(problem.rows, mul(problem.weight, r, d))
        self.pull = mul(problem.strength, problem.over_terms(mul(h[p], p) for p in penalised))
        self.tie = Relation(self.excess, "=", ZERO)
        self.unchanged = [Relation(d, "=", ZERO, (problem.rows,))]
        self.unchanged += [Relation(h[p], "=", ZERO, problem.each) for p in penalised]

    def _moved(self, term: Term) -> Term | None:
        if isinstance(term, Entry) and term.name in self.problem.model.parameters:
            (amount,) = self.amounts.values()
            return Add((term, amount.rebuilt(term.args)))
        return Add((term, self.amounts[term])) if term in self.amounts else None

    def balanced(self, context: Context) -> list[Theorem]:
        """The normal equations in the residuals, in a context where the derivatives are zero."""
        problem, theorems = self.problem, []
        for share, zero in zip(problem.shares, problem.stationary, strict=True):
            total = Sum(problem.rows, mul(problem.weight, share.column, self.residual.head))
            equation = Relation(total, "=", problem.pull(share), problem.each)
            factor = Div(ONE, problem.vanishing(share))
            theorems.append(combined(equation, context, (factor, assumption(context, zero))))
        return theorems

    def weighed(self, balanced: Sequence[Theorem]) -> list[Theorem]:
        """For a series: each of those equations times its amount, added up."""
        if not self.problem.each:
            return []
        (theorem,), (amount,) = balanced, self.amounts.values()
        one = theorem.statement
        times = replace(one, left=mul(amount, one.left), right=mul(amount, one.right))
        each = prove(times, theorem.context, balanced)
        return [add_rows(each.context, each)]


def _amounts(problem: LeastSquares) -> dict[Term, Term]:
    """A name for each parameter's change, numbered like the parameters where they are."""
    letter, parameters = problem.letters.take("hkq"), [s.parameter for s in problem.shares]
    if problem.each:
        return {parameter: Entry(letter, parameter.children) for parameter in parameters}
    subs = [parameter.sub for parameter in problem.model.linear]
    if len(set(subs)) < len(subs) or not all(map(str.isdigit, subs)):
        subs = [str(k + 1) * (len(subs) > 1) for k in range(len(subs))]
    return {p: replace(letter, sub=sub) for p, sub in zip(parameters, subs, strict=True)}

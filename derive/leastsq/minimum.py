"""Why a solution of the normal equations is the minimum: any change adds a sum of squares."""

from dataclasses import replace

from derive.leastsq.problem import LeastSquares
from derive.steps.arithmetic import replaced
from derive.terms import Add, Definition, Entry, Neg, Relation, Sum, Sym, Term, add, mul


class Change:
    """The parameters moved by any amounts h, which moves each prediction by d.

    `moved` is the error afterwards, `split` is the same in r and d, and `excess` is what it gains.
    The normal equations, `balanced`, make the `cross` term equal to `pull`.
    """

    def __init__(self, problem: LeastSquares) -> None:
        shares, letters, arithmetic = problem.shares, problem.letters, problem.arithmetic
        r, d = (problem.column(letters.take(wishes)) for wishes in ("rRρ", "dsz"))
        letter = letters.take("hkq")
        subs = [getattr(share.parameter, "sub", "") for share in shares]
        if len(set(subs)) < len(subs) or not all(map(str.isdigit, subs)):
            subs = [str(k + 1) * (len(subs) > 1) for k in range(len(subs))]
        self.amounts: dict[Term, Term] = {
            share.parameter: Entry(letter, share.parameter.children)
            if problem.each
            else replace(letter, sub=sub)
            for share, sub in zip(shares, subs, strict=True)
        }
        amounts, names = self.amounts, set(problem.model.parameters)
        shift = (arithmetic.times(s.scale, amounts[s.parameter], s.column) for s in shares)
        self.residual = Definition(r, problem.residual)
        self.shift = Definition(d, problem.over_terms(shift))

        def moved(term: Term) -> Term | None:
            if isinstance(term, Entry) and term.name in names:
                return Add((term, Entry(letter, term.args)))
            return Add((term, amounts[term])) if isinstance(term, Sym) and term in names else None

        penalised = [share.parameter for share in problem.penalised]
        self.moved = replaced(problem.error.body, moved)
        penalty = replaced(problem.penalty(penalised), moved)
        self.split = add(problem.squares(Add((r, Neg(d)))), penalty)
        self.excess = add(problem.squares(d), problem.penalty(amounts[p] for p in penalised))
        pulls = problem.over_terms(mul(amounts[p], p) for p in penalised)
        self.cross = Sum(problem.rows, mul(problem.weight, r, d))
        self.pull = mul(problem.strength, pulls)
        self.balanced = [
            Relation(
                Sum(problem.rows, mul(problem.weight, s.column, r)),
                "=",
                problem.pull(s),
                problem.each,
            )
            for s in shares
        ]

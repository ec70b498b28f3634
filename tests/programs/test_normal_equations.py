"""The generated solver, run on formulas in place of numbers, is judged by the kernel."""

from dataclasses import dataclass, replace

import pytest

from derive.leastsq import read_model
from derive.leastsq.normal import raw_system
from derive.leastsq.problem import LeastSquares
from derive.programs import load
from derive.search import follows
from derive.terms import ONE, ZERO, Add, Div, Mul, Neg, Relation, Term, substitute


@dataclass
class Formula:
    term: Term

    def __add__(self, other):
        return Formula(Add((self.term, other.term)))

    def __sub__(self, other):
        return Formula(Add((self.term, Neg(other.term))))

    def __mul__(self, other):
        return self if other == 1.0 else Formula(Mul((self.term, other.term)))

    def __truediv__(self, other):
        return Formula(Div(self.term, other.term))

    def __rmul__(self, _tolerance):
        return Formula(ZERO)

    def __gt__(self, _negligible):
        return True  # a theorem holds only where its denominators are not zero


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("spec", ["y = a x", "y = m x + b", "y = a x_1 + b x_2 + c x_3"])
def test_the_elimination_solves_the_normal_equations(monkeypatch, spec, weighted):
    model = read_model(spec)
    program, system = load(model), raw_system(problem := LeastSquares(model, weighted))
    columns = [*(share.column for share in system.shares), *system.target]
    gram, mix = ([[Formula(ZERO) for _ in columns] for _ in columns] for _ in range(2))
    monkeypatch.setattr(program, "dot", lambda a, b, _: Formula(problem.total(a, b)))

    program.add_dots(columns, None, gram)
    program.eliminate(gram, mix)

    def holds(equation, values):
        return follows(replace(equation, left=substitute(equation.left, values)), system.context)

    solution = {name: Neg(mix[-1][j].term) for j, name in enumerate(system.unknowns)}
    assert all(holds(equation, solution) for equation in system.equations)
    assert holds(Relation(problem.error.body, "=", gram[-1][-1].term), solution)
    assert not holds(system.equations[0], solution | {system.unknowns[0]: ONE})

"""A model rewritten as a straight line, with the theorems that say so."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from derive.kernel import Theorem
from derive.leastsq.model import Model
from derive.terms import Relation, Sym, Term, latex


class Move(NamedTuple):
    """One operation on the equation. The reason is prose, with mathematics between dollars."""

    reason: str
    theorem: Theorem


@dataclass(frozen=True, repr=False)
class LinearForm:
    """`y = slope · x + intercept`, where the axes hold no parameter and the rest holds no data.

    `line` is the model to fit, in the letters `m` and `b`, less the one that the form may fix.
    `back` gives each parameter from those.
    """

    model: Model
    name: str
    title: str
    x: Term
    y: Term
    slope: Term
    intercept: Term
    m: Sym
    b: Sym
    line: Model
    back: Mapping[Sym, Term]
    back_theorems: tuple[Theorem, ...]
    steps: tuple[Move, ...]
    theorem: Theorem
    conditions: tuple[Relation, ...]

    @property
    def equation(self) -> Relation:
        return self.theorem.statement

    @property
    def data_conditions(self) -> tuple[Relation, ...]:
        """The conditions that each row has to meet."""
        columns, parameters = self.model.columns, self.model.parameters
        return tuple(
            c for c in self.conditions
            if c.free.isdisjoint(parameters) and not c.free.isdisjoint(columns)
        )  # fmt: skip

    def as_json(self) -> dict[str, object]:
        """Everything about the form, with its mathematics in LaTeX."""
        terms = {"x": self.x, "y": self.y, "slope": self.slope, "intercept": self.intercept}
        return {
            "name": self.name,
            "title": self.title,
            **{key: latex(term) for key, term in terms.items()},
            "equation": latex(self.equation),
            "steps": [{"reason": r, "latex": latex(t.statement)} for r, t in self.steps],
            "conditions": [latex(condition) for condition in self.conditions],
            "letters": {"slope": latex(self.m), "intercept": latex(self.b)},
            "parameters": {name.name: latex(term) for name, term in self.back.items()},
        }

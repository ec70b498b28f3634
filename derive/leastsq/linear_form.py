"""A model rewritten as a straight line, with the theorems that say so."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from derive.kernel import Theorem
from derive.leastsq.model import Model
from derive.steps import Link
from derive.terms import Relation, Sym, Term, latex, text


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
    steps: tuple[Link, ...]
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
            "steps": [
                {"latex": latex(link.theorem.statement), "reason": _reason(link, text)}
                for link in self.steps
            ],
            "conditions": [latex(condition) for condition in self.conditions],
            "letters": {"slope": latex(self.m), "intercept": latex(self.b)},
            "parameters": {name.name: latex(term) for name, term in self.back.items()},
        }

    @property
    def heading(self) -> str:
        return f"{self.title + ': ' if self.title else ''}{self.y} against {self.x}"

    def __repr__(self) -> str:
        return f"LinearForm({self.equation})"

    def __str__(self) -> str:
        lines = [(str(self.model), "the model")]
        lines += [(str(link.theorem), _reason(link, text)) for link in self.steps]
        width = max(len(line) for line, _ in lines)
        facts = {
            "slope": [Relation(self.m, "=", self.slope)],
            "intercept": [Relation(self.b, "=", self.intercept)],
            "parameters": self.back_theorems,
            "provided": self.conditions,
        }
        return "\n".join([
            self.heading,
            *(f"    {line:{width}}    {reason}" for line, reason in lines),
            *(f"  {key:11} {',  '.join(map(str, items))}" for key, items in facts.items() if items),
        ])  # fmt: skip

    def _repr_latex_(self) -> str:
        def words(reason: str) -> str:
            return rf"\text{{{reason}}}"

        def inline(term: Term) -> str:
            return rf"}}{latex(term)}\text{{"

        rows = [(self.model.equation, words(self.title or "the model"))]
        rows += [(link.theorem.statement, words(_reason(link, inline))) for link in self.steps]
        rows += [(Relation(self.m, "=", self.slope), words("slope"))]
        rows += [(Relation(self.b, "=", self.intercept), words("intercept"))]
        rows += [(theorem.statement, "") for theorem in self.back_theorems]
        lines = [f"{latex(row.left)} &= {latex(row.right)} && {note}" for row, note in rows]
        if self.conditions:
            lines += [words("provided") + r" &\quad " + r",\ ".join(map(latex, self.conditions))]
        return r"$$\begin{aligned}" + r" \\ ".join(lines) + r"\end{aligned}$$"


def _reason(link: Link, show: Callable[[Term], str]) -> str:
    return link.move.reason.format(*(show(t) for t in link.move.items if isinstance(t, Term)))

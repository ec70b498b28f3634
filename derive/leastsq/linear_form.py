"""A model rewritten as a straight line, with the theorems that say so."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from derive.kernel import Theorem
from derive.leastsq.model import Model
from derive.steps import Link
from derive.terms import Relation, Sym, Term, latex, text


@dataclass(frozen=True, repr=False)
class LinearForm:
    """`y = slope · x + intercept`, where the axes hold no parameter and the rest holds no data.

    `line` is the model to fit, in the letters `m` and `b`, less the one that the form may fix.
    `back` gives each parameter from those. A form that undoes a sine, a cosine or a tangent holds
    only `on_one_branch`, which no test of a row can confirm.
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
    back_theorems: tuple[Theorem, ...]
    steps: tuple[Link, ...]
    theorem: Theorem
    conditions: tuple[Relation, ...]
    on_one_branch: bool

    @property
    def back(self) -> Mapping[Sym, Term]:
        pairs = zip(self.model.parameters, self.back_theorems, strict=True)
        return {parameter: theorem.statement.right for parameter, theorem in pairs}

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

    def __reduce__(self) -> tuple[Any, ...]:
        """Only the kernel makes theorems, so a copy is found and checked afresh."""
        from derive.leastsq.linearising import find_form

        return find_form, (self.model, self.name)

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


class Forms(list[LinearForm]):
    """A model's linear forms: a list that prints, and displays in a notebook."""

    def __init__(self, model: Model, forms: Iterable[LinearForm]) -> None:
        super().__init__(forms)
        self.model = model

    @property
    def taken_as_known(self) -> Sym | None:
        """The model's parameter that these forms need to be known, if there is one."""
        return next((p for p in self.model.parameters if self and p in self[0].model.known), None)

    @property
    def _summary(self) -> str:
        if not self and self.model.is_linear:
            return (
                f"{self.model} is no straight line, but needs none: it is linear in its parameters."
            )
        if not self:
            return f"No linear form of {self.model} was found."
        count = f"{len(self)} linear form{'s' * (len(self) > 1)}"
        known = f", if {self.taken_as_known} is known" if self.taken_as_known else ""
        return f"{self.model} has {count}{known}."

    def as_json(self) -> dict[str, object]:
        model = self[0].model if self else self.model
        roles = {"x": model.predictors, "parameters": model.parameters, "known": model.known}
        return {
            "model": latex(model.equation),
            **{role: [symbol.name for symbol in symbols] for role, symbols in roles.items()},
            "forms": [form.as_json() for form in self],
        }

    def __str__(self) -> str:
        return "\n\n".join([self._summary, *(f"{k}. {form}" for k, form in enumerate(self, 1))])

    def _repr_latex_(self) -> str | None:
        return "\n\n".join(form._repr_latex_() for form in self) or None


def _reason(link: Link, show: Callable[[Term], str]) -> str:
    return link.move.reason.format(*(show(t) for t in link.move.items if isinstance(t, Term)))

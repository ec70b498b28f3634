"""Which parts a worksheet has, and the writing of those that need no data."""

from collections.abc import Sequence
from dataclasses import dataclass

from derive.errors import DeriveError
from derive.handouts.document import Prose
from derive.handouts.lesson import Lesson
from derive.leastsq import LinearForm, Model, find_form

TOPICS = ("derivation", "minimum", "matrix", "forms", "uncertainty", "example")
EXAMPLE = "A numerical example"  # its heading, which students get too


@dataclass(frozen=True)
class Plan:
    """`forms` are those asked for by name. The topic `forms` stands for the usual ones."""

    model: Model
    topics: frozenset[str]
    forms: Sequence[LinearForm] = ()
    centred: bool = False
    weighted: bool = False
    ridge: bool = False

    @classmethod
    def of(cls, model: Model, parts: Sequence[str], **options: bool) -> "Plan":
        names = [name for name in parts if name not in TOPICS]
        if names and model.is_linear:
            raise DeriveError(f"no part is called {names[0]!r}: choose from {', '.join(TOPICS)}")
        try:
            forms = [find_form(model, name) for name in dict.fromkeys(names)]
        except DeriveError as error:
            raise DeriveError(f"{error}. The other parts are {', '.join(TOPICS)}") from None
        plan = cls(model, frozenset(parts).intersection(TOPICS), forms, **options)
        linear = [f"the {t} part" for t in ("minimum", "matrix") if t in plan.topics]
        if not model.is_linear and (needs := linear + ["a ridge penalty"] * plan.ridge):
            raise DeriveError(f"{model}: {needs[0]} needs a model that is linear in its parameters")
        if plan.ridge and "uncertainty" in plan.topics:
            raise DeriveError("a ridge fit is biased, so its uncertainty is not derived")
        return plan

    @property
    def title(self) -> Prose:
        kind = "Weighted least squares" if self.weighted else "Least squares"
        if self.model.title and not self.model.is_linear:
            return f"{self.model.title}: {kind.lower()}"
        return f"{'Ridge regression' if self.ridge else kind} for ", self.model.equation

    def write(self, lesson: Lesson) -> None:
        if not (self.topics - {"example"} or self.forms):
            return
        if self.model.is_linear:
            from derive.handouts.sheets.linear import linear_parts

            linear_parts(lesson, self)
        else:
            from derive.handouts.sheets.nonlinear import nonlinear_parts

            nonlinear_parts(lesson, self)


def usual_parts(model: Model) -> list[str]:
    return ["derivation", "minimum" if model.is_linear else "forms", "example"]

"""What is said of a claim, and how that is shown."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from html import escape
from typing import Any

from derive.kernel import Context, Counterexample, Theorem
from derive.reading import Reading, units_in
from derive.search import Cause, describe
from derive.terms import Data, Definition, Given, Relation, latex
from derive.verifying.assumptions import missing_assumption
from derive.verifying.explaining import conditions_of, explain
from derive.verifying.repairs import KINDS, TELLING, Edit, suggest
from derive.verifying.rounding import miscalculation
from derive.verifying.sorts import sorts_in

FINITE = "each moment is finite, term by term"


class Status(StrEnum):
    PROVED = "proved"
    REFUTED = "refuted"
    UNDECIDED = "undecided"
    UNREADABLE = "unreadable"


@dataclass(frozen=True, repr=False)
class Verdict:
    """A claim's status, with how it was read and the grounds for it."""

    status: Status
    statements: tuple[Relation, ...] = ()
    reason: str = ""
    givens: tuple[Given, ...] = ()
    theorems: tuple[Theorem, ...] = ()
    failure: Counterexample | None = None
    context: Context | None = None
    cause: Cause | None = None
    read: Reading | None = None  # the one that it is the verdict on
    withheld: Verdict | None = None  # a refutation, where other readings have no verdict
    cases: tuple[tuple[str, Theorem], ...] = ()  # those that the conditions leave out

    @property
    def reading(self) -> str:
        """The claim as it was understood, in LaTeX."""
        return r", \quad ".join(map(latex, self.statements))

    @cached_property
    def sorts(self) -> list[str]:
        """What each name was taken for, unless that is a fixed number, and what is finite."""
        is_averaged = any(theorem.context.averaged for theorem in self.theorems)
        return sorts_in([*self.statements, *self.givens]) + [FINITE] * is_averaged

    @cached_property
    def conditions(self) -> tuple[Relation, ...]:
        """What a proved claim needs in order to be defined."""
        found = (c for theorem in self.theorems for c in conditions_of(theorem, self.givens))
        return tuple(dict.fromkeys(found))

    @cached_property
    def counterexample(self) -> dict[str, Any] | None:
        """The values that refute the claim, by plain name. A column is a tuple."""
        return describe.values(self.failure) if self.failure else None

    @cached_property
    def suggestion(self) -> str | None:
        """An assumption or a small edit that makes a refuted claim provable."""
        return self.assumption or (edit.words if (edit := self.repair()) else None)

    @cached_property
    def assumption(self) -> str | None:
        """What a refuted claim about moments takes for granted, if that is all that it lacks."""
        if not (self.failure and self.context):
            return None
        # Var(X) = E[X²] + E[X]² holds if X has mean 0, but is a slip.
        words = missing_assumption(self.failure.statement, self.context)
        return None if words and self.repair(TELLING) else words

    def repair(
        self, kinds: Iterable[str] = KINDS, is_wanted: Callable[[Relation], bool] = bool
    ) -> Edit | None:
        """The first edit of these kinds that makes a refuted claim provable."""
        if self.failure and self.context:
            return suggest(self.context, self.failure, kinds, is_wanted)
        return None

    def miscalculation(self) -> str | None:
        """Where the numbers of a refuted claim differ by more than rounding could explain."""
        return miscalculation(self.failure, self.context) if self.failure and self.context else None

    def __getstate__(self) -> dict[str, Any]:
        """All that is shown. Theorems stay in the process whose kernel made them."""
        shown = {
            key: getattr(self, key)
            for key in ("sorts", "conditions", "counterexample", "assumption", "suggestion")
        }
        grounds = {
            "theorems": (),
            "cases": (),
            "failure": None,
            "context": None,
            "withheld": None,
            "_steps": self._steps,
        }
        return vars(self) | shown | grounds

    @property
    def _said(self) -> list[Given]:
        """The givens but those that give the units their sizes."""
        return [g for g in self.givens if not (isinstance(g, Definition) and units_in(g.head))]

    def details(self) -> list[str]:
        """The lines that stand under the status."""
        lines = [f"read as {statement}" for statement in self.statements]
        lines += [
            f"{'defining' if isinstance(g, Definition | Data) else 'assuming'} {g}"
            for g in self._said
        ]
        if self.sorts:
            lines.append("where " + "; ".join(self.sorts))
        if self.conditions:
            lines.append("provided that " + "; ".join(map(str, self.conditions)))
        return lines + [line for line in (self.reason, self.suggestion) if line]

    def steps(self) -> list[str]:
        """Why a proved claim holds."""
        return list(self._steps)

    @cached_property
    def _steps(self) -> list[str]:
        lines = [line for theorem in self.theorems for line in explain(theorem)]
        return lines + [f"{words}: {line}" for words, case in self.cases for line in explain(case)]

    def as_json(self) -> dict[str, Any]:
        values = self.counterexample
        return {
            "status": str(self.status),
            "reading": self.reading or None,
            "givens": [latex(given) for given in self._said],
            "sorts": self.sorts,
            "conditions": [latex(condition) for condition in self.conditions],
            "counterexample": values and {
                name: list(map(str, value)) if isinstance(value, tuple) else str(value)
                for name, value in values.items()
            },
            "reason": self.reason or None,
            "suggestion": self.suggestion,
        }  # fmt: skip

    def __str__(self) -> str:
        return "\n  ".join([self.status, *self.details()])

    __repr__ = __str__

    def _repr_markdown_(self) -> str:
        lines = [f"**{self.status}**" + (f": ${self.reading}$" if self.statements else "")]
        if self.conditions:
            lines.append("provided that " + ", ".join(f"${latex(c)}$" for c in self.conditions))
        words = (escape(line) for line in (self.reason, self.suggestion) if line)
        return "\n\n".join([*lines, *(f"<pre>{line}</pre>" for line in words)])

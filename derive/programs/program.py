"""A fit program for one model, and the statuses that it can return."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from derive.leastsq.linear_form import LinearForm
from derive.leastsq.model import Model
from derive.programs.formulas import shown
from derive.terms import Relation

# In the order of their numbers in C.
STATUSES = {
    "OK": "the fit succeeded",
    "TOO_FEW_ROWS": "there are fewer rows than parameters",
    "NOT_FINITE": "a value is NaN or infinite",
    "BAD_SIGMA": "sigma or a weight has to be positive and finite",
    "OUTSIDE_DOMAIN": "the fit needs {conditions}",
    "UNDETERMINED": "{undetermined}",
    "OUT_OF_RANGE": "the numbers are out of range: choose other units",
    "NO_WAY_BACK": "no values of the parameters give the fitted straight line",
    "NO_START": "the search found no sure minimum: give starting values for {nonlinear}",
    "BAD_START": "the model or a derivative is not finite at the start",
    "NO_CONVERGENCE": "the fit did not converge: try other starting values",
    "POLE": "the fitted curve has a pole inside the data",
    "WEAK": "the data barely fix the parameters",
}
ROW_STATUSES = "NOT_FINITE", "BAD_SIGMA", "OUTSIDE_DOMAIN"


@dataclass(frozen=True)
class Options:
    streaming: bool = False
    many: bool = False
    single: bool = False  # precision
    thorough: bool = False  # search in full for the lowest valley, even one in doubt or with a pole


@dataclass(frozen=True)
class Program:
    """The sources in the program form, and what its header and interface have to say."""

    model: Model
    form: LinearForm | None
    options: Options
    sources: tuple[str, ...]
    labels: Mapping[str, Sequence[str]]  # for a length such as WIDTH, what each index stands for
    conditions: tuple[Relation, ...]  # on each row
    centred: bool
    note: str  # on the estimator
    straight: bool = False  # whether it has the pass of `algorithms/line.py`

    @property
    def iterates(self) -> bool:
        return not (self.form or self.model.is_linear)

    @property
    def with_result(self) -> tuple[str, ...]:
        """The statuses that come with an estimate."""
        return "OK", "POLE", *("UNDETERMINED", "NO_CONVERGENCE", "WEAK") * self.iterates

    @property
    def reasons(self) -> dict[str, str]:
        """What each status means for this model."""
        model = self.model
        undetermined = "the data do not determine the parameters"
        if not self.iterates:
            line = len(model.predictors) == 1 and len(model.parameters) == 2 and self.centred
            lack = (
                f"{shown(self.form.x if self.form else model.predictors[0])} does not vary enough"
            )
            cause = lack if len(model.predictors) == 1 else "the terms depend on one another"
            undetermined = f"{'the slope is not determined' if line else undetermined}: {cause}"
        words = {
            "conditions": " and ".join(map(shown, self.conditions)),
            "nonlinear": ", ".join(map(shown, model.nonlinear)),
            "undetermined": undetermined,
        }
        return {status: reason.format(**words) for status, reason in STATUSES.items()}

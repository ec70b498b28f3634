"""What the linear and the nonlinear sheets say alike."""

from derive.handouts.document import prose, series
from derive.handouts.lesson import Lesson
from derive.handouts.narrative import Words
from derive.kernel import Theorem
from derive.leastsq.model import Model
from derive.leastsq.normal import System
from derive.leastsq.problem import LeastSquares
from derive.terms import Entry, Relation

CHAIN_RULE = "Use the chain rule on each term of the sum. The data are constants."


def task(lesson: Lesson, problem: LeastSquares) -> Words:
    """The opening sentences: the data, the model, and what is wanted."""
    model = problem.model
    entries = [part for part in problem.at_row(model.formula).walk() if isinstance(part, Entry)]
    columns = [
        next((entry for entry in entries if entry.name == name), problem.column(name))
        for name in model.columns
    ]
    wanted: object = list(model.parameters)
    if model.series:
        wanted = lesson.words("the coefficients {}", problem.shares[0].parameter)
    words = lesson.words(
        "We have {} rows of data, {}, and want to choose {} so that the model {} fits them best.",
        problem.rows.upper, columns, wanted, model.equation,
    )  # fmt: skip
    known = series([*valued(model), *(k for k, v in model.known.items() if v is None)])
    return words + prose(" We take {} as known.", known) if known else words


def valued(model: Model) -> list[Words]:
    """Each known constant that has a value, with its unit."""
    return [
        (Relation(name, "=", value), *[f"\N{NO-BREAK SPACE}{unit}"] * bool(unit))
        for name, value in model.known.items()
        for unit in [model.units.get(name.name)]
        if value is not None
    ]


def standing_for(system: System, text: str = "write {} in the names of the sums, and ") -> Words:
    """What the new letters in the names of the sums mean, if there are any."""
    pairs = [prose("{} for {}", letter, column) for letter, column in system.tags.letters.items()]
    return prose(text, series(pairs)) if pairs else ()


def set_to_zero(lesson: Lesson, *conditions: Relation) -> tuple[Theorem, ...]:
    """Assume that these derivatives of the error vanish."""
    lesson.say("At a minimum no small change lowers the error, so we set")
    zero = lesson.assume(*conditions)
    return zero if isinstance(zero, tuple) else (zero,)

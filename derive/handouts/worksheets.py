"""From a model, and perhaps data, to a worksheet or to one for each student."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields, replace
from math import inf
from numbers import Integral, Real
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from derive import files
from derive.errors import DeriveError
from derive.handouts.document import Block, Document, Heading, inlines
from derive.handouts.editions import marked
from derive.handouts.formats.renderer import Paper
from derive.handouts.handout import ClassSet, Handout, Level, require_format
from derive.handouts.lesson import Sheet
from derive.handouts.sheets.plan import EXAMPLE, Plan, usual_parts
from derive.leastsq.arguments import Kinds, require_kinds
from derive.leastsq.model import Known, Model, read_model
from derive.search import Unproved
from derive.steps.chains import WrongStep
from derive.terms import Sym

if TYPE_CHECKING:
    from derive.fitting import Sample
    from derive.handouts.example import Example

Sums = Literal["raw", "centred"]

_KINDS: Kinds = {
    "title course author detail paper": (str, "text"),
    "student weighted matrix uncertainty hints slides decimal_comma": (bool, "True or False"),
    "seed": (Integral, "a whole number"),
    "variants room": (Integral | None, "a whole number"),
    "ridge": (Real | None, "a number"),
    "parts": (str | list | tuple, "a list of names"),
    "marks": (Integral | str | list | tuple | None, "a number, or one for each part"),
}


def worksheet(
    model: str | Model,
    data: Any = None,
    output: str | PathLike[str] | None = None,
    *,
    student: bool = False,
    detail: Level = "normal",
    paper: Paper = "a4",
    title: str = "",
    course: str = "",
    author: str = "",
    sums: Sums | None = None,
    weighted: bool = False,
    ridge: float | None = None,
    parts: str | Sequence[str] = (),
    matrix: bool = False,
    uncertainty: bool = False,
    hints: bool = True,
    marks: int | str | Sequence[int] | None = None,
    room: int | None = None,
    slides: bool = False,
    decimal_comma: bool = False,
    variants: int | None = None,
    seed: int = 1,
    x: str | Sequence[str] | None = None,
    known: Known = (),
    start: Mapping[str, Any] | None = None,
    **choices: Any,
) -> Handout | ClassSet:
    """The derivation of a model's least-squares fit, with a worked example if there are data.

    `data` is a file, a mapping of columns or a data frame. `start` and `choices` are as in `fit`.
    The result prints, displays in Jupyter, and has `save(path)`, which `output` calls.

    >>> "m = 2" in str(worksheet("y = m x", {"x": [1, 2], "y": [2, 4]}, parts="example"))
    True
    """
    _require_sound(locals())
    model, sample = _inputs(model, data, x, known, choices)
    if weighted and sample and sample.weights is None and variants is None:
        raise DeriveError("a weighted example needs a column of the data: add --sigma or --weights")
    chosen = [parts] if isinstance(parts, str) else list(map(str, parts))
    if "example" in chosen and not sample and variants is None:
        raise DeriveError("the example needs numbers: add --data, or --variants")
    theory = not chosen and variants is None
    chosen += usual_parts(model) if theory and not matrix else ["example"] * (not chosen)
    chosen += ["matrix"] * matrix + ["uncertainty"] * (uncertainty and theory)
    weighted = weighted or bool(sample and sample.weights is not None)
    plan = Plan.of(model, chosen, centred=sums == "centred", weighted=weighted, ridge=bool(ridge))
    sheet = replace(_derivation(plan), course=course, author=author, decimal_comma=decimal_comma)
    inputs = [Path(data)] if isinstance(data, str | PathLike) else []
    notes = list(sample.notes) if sample else []
    edition = Handout(sheet, student, detail, paper, inputs, notes, hints, room, slides)

    def handout(more: Iterable[Block], suffix: str = "", **changes: Any) -> Handout:
        name = (*inlines(title or plan.title), suffix)
        document = replace(sheet, title=name, blocks=[*sheet.blocks, *more])
        return replace(edition, document=document, **changes)

    def example_of(sample: "Sample") -> "Example":
        from derive.handouts.example import Example

        derived = model.is_linear and "derivation" in plan.topics  # so the example follows it
        return Example(
            model, sample, plan.centred if sums or derived else None, ridge or 0, start=start,
            form=plan.forms[0].name if plan.forms else "",
            errors=(uncertainty or "uncertainty" in plan.topics) and not ridge,
        )  # fmt: skip

    def with_marks(made: Handout) -> Handout:
        return replace(made, document=marked(made.document, marks))

    result: Handout | ClassSet
    heading = [Heading(EXAMPLE)] * bool(sheet.blocks)
    if variants is not None:
        from derive.handouts.example import datasets, estimated, imitation
        from derive.handouts.example import variants as drawing

        inventor = (
            imitation.Imitator(estimated(model), sample, weighted)
            if sample
            else datasets.Inventor(estimated(model), weighted)
        )
        pattern = example_of(sample or inventor.blank)
        drawn = drawing.variants(pattern, inventor, variants, seed)
        copies = [
            with_marks(handout([*heading, *example.quiz()], f" (variant {k})", student=True))
            for k, example in enumerate(drawn, 1)
        ]
        result = ClassSet(copies, handout(drawing.key(drawn), student=False, examples=drawn))
    elif sample and "example" in plan.topics:
        example = example_of(sample)
        result = with_marks(handout([*heading, *example.blocks(notes.append)], examples=[example]))
    else:
        result = with_marks(handout(()))
    if output is not None:
        result.save(output)
    return result


def _require_sound(options: Mapping[str, Any]) -> None:
    require_kinds(options, _KINDS)
    if options["output"] is not None:
        require_format(path := files.as_path(options["output"]), quizzes=True)
        if options["slides"] and path.suffix.lower() != ".pdf":
            raise DeriveError(f"{path}: slides are a PDF, so their name ends in .pdf")
    if options["sums"] not in ("raw", "centred", None):
        raise DeriveError("sums is raw or centred")
    if options["ridge"] is not None and not 0 < options["ridge"] < inf:
        raise DeriveError("the strength of a ridge penalty is a positive number")


def _inputs(
    model: str | Model,
    data: Any,
    x: str | Sequence[str] | None,
    known: Known,
    choices: dict[str, Any],
) -> "tuple[Model, Sample | None]":
    if data is None and not choices:
        return read_model(model, x, known), None
    from derive.fitting import Choices, load

    if strangers := choices.keys() - {field.name for field in fields(Choices)}:
        raise DeriveError(f"a worksheet has no option called {min(strangers)}")
    if data is not None:
        return load(model, data, x, known, Choices(**choices))
    if given := [name for name, value in choices.items() if value]:
        raise DeriveError(f"{given[0]} picks from a table, but there are no data")
    return read_model(model, x, known), None


def _derivation(plan: Plan) -> Document:
    # A bare Σ is taken to run to n, so limits are written where n means something else.
    lesson = Sheet("", bare_sums=not (plan.model.series or Sym("n") in plan.model.symbols))
    try:
        plan.write(lesson)
    except (Unproved, WrongStep) as error:  # ours, and no slip of the teacher's
        raise DeriveError(
            "a step of this model's worksheet could not be checked, but `derive fit` may still "
            f"fit it: {error}"
        ) from error
    return lesson.document()

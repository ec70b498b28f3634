"""From a model, and perhaps data, to a worksheet or to one for each student."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from math import inf
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from derive.errors import DeriveError
from derive.handouts.document import Block, Document, inlines
from derive.handouts.formats.renderer import Paper
from derive.handouts.handout import ClassSet, Handout, Level, require_format
from derive.leastsq.model import Known, Model, read_model
from derive.search import Unproved
from derive.steps.chains import WrongStep

if TYPE_CHECKING:
    from derive.fitting import Sample

Sums = Literal["raw", "centred"]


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
    sums: Sums = "raw",
    weighted: bool = False,
    ridge: float | None = None,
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
    """
    if output is not None:
        require_format(Path(output))
    if sums not in ("raw", "centred"):
        raise DeriveError("sums is raw or centred")
    if ridge is not None and not 0 < ridge < inf:
        raise DeriveError("the strength of a ridge penalty is a positive number")
    model, sample = _inputs(model, data, x, known, choices)
    if weighted and sample and sample.weights is None and variants is None:
        raise DeriveError("a weighted example needs a column of the data: add --sigma or --weights")
    weighted = weighted or bool(sample and sample.weights is not None)
    centred, penalty = sums == "centred", ridge or 0
    try:
        sheet = _derivation(model, centred, weighted, bool(ridge))
    except (Unproved, WrongStep) as error:  # ours, and no slip of the teacher's
        raise DeriveError(
            "a step of this model's worksheet could not be checked, but `derive fit` may still "
            f"fit it: {error}"
        ) from error
    sheet = replace(sheet, title=title or sheet.title, course=course, author=author)
    inputs = [Path(data)] if isinstance(data, str | PathLike) else []

    def handout(more: Iterable[Block], student: bool, suffix: str = "") -> Handout:
        name = (*inlines(sheet.title), suffix)
        document = replace(sheet, title=name, blocks=[*sheet.blocks, *more])
        return Handout(document, student, detail, paper, inputs, sample.notes if sample else ())

    result: Handout | ClassSet
    if variants is not None:
        from derive.handouts.example.variants import Variants

        maker = Variants(model, sample, weighted, centred, penalty)
        drawn = maker.drawn(variants, seed)
        copies = [
            handout(maker.question(v), True, f" (variant {k})") for k, v in enumerate(drawn, 1)
        ]
        result = ClassSet(copies, handout(maker.key(drawn), False))
    elif sample:
        from derive.handouts.example import Example

        result = handout(Example(model, sample, centred, penalty, start=start).blocks(), student)
    else:
        result = handout((), student)
    if output is not None:
        result.save(output)
    return result


def _inputs(
    model: str | Model,
    data: Any,
    x: str | Sequence[str] | None,
    known: Known,
    choices: dict[str, Any],
) -> "tuple[Model, Sample | None]":
    if data is None:
        if given := [name for name, value in choices.items() if value]:
            raise DeriveError(f"{given[0]} picks from a table, but there are no data")
        return read_model(model, x, known), None
    from derive.fitting import Choices, load

    return load(model, data, x, known, Choices(**choices))


def _derivation(model: Model, centred: bool, weighted: bool, ridge: bool) -> Document:
    if model.is_linear:
        from derive.handouts.sheets.linear import linear_sheet

        return linear_sheet(model, centred, weighted, ridge)
    if ridge:
        raise DeriveError(
            f"{model}: a ridge penalty needs a model that is linear in its parameters"
        )
    from derive.handouts.sheets.nonlinear import nonlinear_sheet

    return nonlinear_sheet(model, centred, weighted)
